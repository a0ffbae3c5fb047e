"""A shared desk as it is really met: in Chromium over HTTPS, and behind nginx as the docs set it up."""

import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import expect
from requests.adapters import HTTPAdapter, Retry
from werkzeug.serving import make_server

from tests.support.desk import shared_app, stop_workers
from tests.support.games import turn
from tests.support.paths import ROOT

expect.set_options(timeout=60_000)
DRAFT = turn("[Mil] Raise a unit", "[Ind] Buyout TP 1 in region 14")


@pytest.fixture
def certificate(table, forum):
    """Sets up a closed round for two GMs, and returns the files of a certificate for 127.0.0.1."""
    if not shutil.which("openssl"):
        pytest.skip("no openssl on PATH")
    config = table.home / "config.toml"
    config.write_text(config.read_text().replace('["Gm"]', '["Gm", "Hal"]'))
    table.open(1)
    for player in ("Ann", "Bo"):
        forum.post(player, turn(*["[Mil] Raise a unit"] * 6))
    table.close(1)
    table.save()
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    words += " -out fullchain.pem -keyout privkey.pem"
    subprocess.run(words.split(), cwd=table.home, check=True, capture_output=True)
    return str(table.home / "fullchain.pem"), str(table.home / "privkey.pem")


def test_two_gms_rule_at_once_while_a_player_checks_a_draft_on_a_phone(table, certificate, tab, request):
    server = make_server("127.0.0.1", 0, None, True, ssl_context=certificate)
    server.app = app = shared_app(table, address := f"https://127.0.0.1:{server.port}")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for end in (server.server_close, server.shutdown, lambda: stop_workers(app)):
        request.addfinalizer(end)
    faults, phone_size = [], {"viewport": {"width": 360, "height": 740}, "is_mobile": True}
    browser = tab.context.browser
    gm, hal, phone = (browser.new_context(ignore_https_errors=True, **o).new_page() for o in ({}, {}, phone_size))
    for page in (gm, hal, phone):
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))

    def sign_in(page, link, name):
        page.goto(link)
        page.get_by_role("button", name=f"Sign in as {name}").click()
        expect(page.locator("header")).to_contain_text(f"Signed in as {name}")

    sign_in(gm, app.extensions["desk"].team.invite("Gm"), "Gm")
    gm.get_by_text("Signed in as Gm").click()
    gm.get_by_role("link", name="Team and invitations").click()
    gm.get_by_role("button", name="Invite Hal").click()
    sign_in(hal, gm.locator("#said p").last.inner_text(), "Hal")
    gm.goto(f"{address}/round/1")
    phone.goto(address)
    phone.get_by_role("link", name="Go to the players' site").click()
    phone.get_by_role("link", name="Check a draft").first.click()
    phone.get_by_label("Your name").fill("Ann")
    phone.get_by_label("Your draft").fill(DRAFT)

    def allow(page, player):
        return page.locator(f"form:has([name=player][value={player}])").get_by_role("button", name="Allow it").first

    # Both rulings wait at the desk's lock, and the player is answered meanwhile.
    with app.extensions["desk"].lock:
        for button in (allow(gm, "Ann"), allow(hal, "Bo")):
            button.evaluate("button => setTimeout(() => button.click())")
        phone.get_by_role("button", name="Check it").click()
        expect(phone.locator("#answer")).to_contain_text("2d6")
    for page in (gm, hal):
        expect(page.locator(".said")).to_contain_text("Ruling")
    assert {(each["gm"], each["player"]) for each in table.summary()["rulings"]} == {("Gm", "Ann"), ("Hal", "Bo")}
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    assert not faults


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as bound:
        return bound.getsockname()[1]


def start_nginx(home, plain, secure, desk):
    """Starts nginx with the docs' file, in which only the ports, the host's name and the folders are changed."""
    site = (ROOT / "docs/hosting/nginx.conf").read_text()
    for old, new in {
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        "http://127.0.0.1:8642": desk,
        "/etc/letsencrypt/live/game.example.org": str(home),
        "game.example.org": "127.0.0.1",
    }.items():
        site = site.replace(old, new)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (home / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} http {{{folders}{site}}}")
    return subprocess.Popen(["nginx", "-p", home, "-c", "nginx.conf", "-e", "stderr"])


@pytest.mark.skipif(not shutil.which("nginx"), reason="no nginx on PATH")
def test_behind_nginx_as_the_docs_set_it_up(table, certificate):
    plain, secure = free_port(), free_port()
    address = f"https://127.0.0.1:{secure}"

    def browser():
        session = stack.enter_context(requests.Session())
        session.trust_env, session.verify = False, certificate[0]
        session.mount("https://", HTTPAdapter(max_retries=Retry(connect=10, read=0, backoff_factor=0.1)))
        return session

    words = "-m", "thread_reader", "serve", "--share", address, "--port", "0", "--no-open", "--no-watch"
    with ExitStack() as stack:
        desk = subprocess.Popen([sys.executable, *words], cwd=table.home, stderr=subprocess.PIPE, text=True)
        stack.callback(stack.enter_context(desk).terminate)
        told = "".join(desk.stderr.readline() for _ in range(4))
        nginx = start_nginx(table.home, plain, secure, re.search(r"http://[\d.:]+", told)[0])
        stack.callback(stack.enter_context(nginx).terminate)

        gm, stranger, link = browser(), browser(), re.search(r"\S+/sign-in/\S+", told)[0]
        page = gm.post(link, headers={"Origin": address}).text
        assert "Signed in as Gm" in page
        token = re.search(r'name="token" value="(.*?)"', page)[1]
        backup = gm.post(f"{address}/settings/backup/download", {"token": token}, headers={"Origin": address})
        assert backup.content.startswith(b"SQLite")
        assert [stranger.post(link).status_code, stranger.get(f"{address}/round/1").status_code] == [403, 403]
        assert stranger.get(f"http://127.0.0.1:{plain}/", allow_redirects=False).next.url.startswith("https://")
        assert "Lakes" in stranger.get(f"{address}/public").text

        def check(player):
            return player.post(f"{address}/public/check", {"player": "Ann", "draft": DRAFT})

        with ThreadPoolExecutor(40) as players:
            replies = list(players.map(check, [browser() for _ in range(40)]))
        assert all('id="answer"' in reply.text for reply in replies)
        assert any(check(stranger).status_code == 429 for _ in range(100))
        assert gm.get(f"{address}/round/1").ok
        desk.terminate()
        assert desk.wait(60) == 0 and "Traceback" not in desk.stderr.read()
