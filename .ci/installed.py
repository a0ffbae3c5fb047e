"""Uses an installed program as a new GM would, in an empty folder: every demo, and the desk with its files."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

PROGRAM = sys.argv[1]
DEMOS = sorted(path.stem for path in (Path(__file__).parent.parent / "thread_reader/demo/games").glob("*.toml"))


def run(*words):
    return subprocess.run([PROGRAM, *words], cwd=home, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


with tempfile.TemporaryDirectory(prefix="a GM's földer ") as home:
    for rules in DEMOS:
        assert "Closer" in run("demo", "--rules", rules, "--keep", rules), rules
    command = [PROGRAM, "serve", "--config", DEMOS[0], "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE, text=True) as desk:
        try:
            address = re.search(r"http://[\d.:]+", desk.stderr.readline())[0]
            browser = build_opener(ProxyHandler({}))
            links = re.findall(r'(?:href|src)="(/[^"#]*)', browser.open(address).read().decode())
            assert len(links) > 10
            for link in dict.fromkeys(links):
                browser.open(address + link.replace("&amp;", "&")).close()
        finally:
            desk.terminate()
    print(f"{run('--version').strip()} runs {len(DEMOS)} demos and the desk.")
