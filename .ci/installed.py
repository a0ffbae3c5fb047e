"""Uses an installed program as a new GM would, in an empty folder: every demo, the map, the site and the desk."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PROGRAM = sys.argv[1]
DEMOS = sorted(path.stem for path in (Path(__file__).parent.parent / "thread_reader/demo/games").glob("*.toml"))
# This demo imports a map.
MAPPED = "mw-alpha"


def run(*words):
    return subprocess.run([PROGRAM, *words], cwd=home, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def links_in(page):
    """Returns the addresses in a page that lead to no other host."""
    return {link.replace("&amp;", "&") for link in re.findall(r'(?:href|src)="([^"#:]+)["#]', page)}


def check_map():
    run("map", "draw", "--config", MAPPED, "--output", "map.png")
    assert Path(home, "map.png").read_bytes().startswith(b"\x89PNG")


def check_site():
    run("publish", "site", "--config", MAPPED)
    site = Path(home, "site")
    links = {link for page in site.glob("*.html") for link in links_in(page.read_text("utf-8"))}
    assert {".html", ".css", ".png"} <= {Path(link).suffix for link in links}
    for link in links:
        assert (site / link).stat().st_size, link


def check_desk():
    command = [PROGRAM, "serve", "--config", MAPPED, "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE, text=True) as desk:
        try:
            address = re.search(r"http://[\d.:]+", desk.stderr.readline())[0]
            browser = build_opener(ProxyHandler({}))
            links = [link for link in links_in(browser.open(address).read().decode()) if link.startswith("/")]
            assert len(links) > 10
            for link in links:
                browser.open(address + link).close()
        finally:
            desk.terminate()


with tempfile.TemporaryDirectory(prefix="a GM's földer ") as home:
    for rules in DEMOS:
        assert "Needs you" in run("demo", "--rules", rules, "--keep", rules), rules
    check_map()
    check_site()
    check_desk()
    print(f"{run('--version').strip()} runs {len(DEMOS)} demos, the map, the site and the desk.")
