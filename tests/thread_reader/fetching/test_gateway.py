import json
from contextlib import closing

import pytest
import responses

from tests.support.forum import Quiet, serve
from thread_reader import UserError
from thread_reader.errors import BlockedError, ChallengeError, LoginWallError
from thread_reader.fetching import gateway
from thread_reader.fetching.cookies import login_cookies

HOME = "https://forums.example.org"
THREAD = f"{HOME}/threads/lakes.71/"
PAGE = (200, {}, "the thread")


@pytest.fixture
def get(table, monkeypatch):
    monkeypatch.setattr(gateway.time, "sleep", lambda _: None)

    def get(url=THREAD, cookies=None, others=()):
        path, folder = table.home / "cookies.txt", table.folder
        if cookies:
            path.write_text(cookies, encoding="utf-8")
        with closing(gateway.Gateway([url, *others], folder.notes, folder.clock, 0, path)) as opened:
            return opened.get(url).html

    return get


@pytest.fixture
def mock():
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        yield mock


@pytest.fixture
def site():
    """A loopback server whose `answer` takes a path and the cookies sent."""

    class Handler(Quiet):
        def do_GET(self):
            robots = self.path == "/robots.txt"
            status, headers, text = (404, {}, "") if robots else server.answer(self.path, self.headers["Cookie"] or "")
            self.send_response(status)
            for name, value in {"Content-Length": len(text), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

    server = serve(Handler)
    server.url = f"http://127.0.0.1:{server.server_port}/t"
    yield server
    server.shutdown()
    server.server_close()


def moved(mock, url, to, **headers):
    mock.get(url, status=302, headers={"Location": to, **headers})


def row(name, value, domain="forums.example.org", subdomains="FALSE"):
    return f"{domain}\t{subdomains}\t/\tTRUE\t1900000000\t{name}\t{value}\n"


@pytest.mark.parametrize(
    "text",
    [
        "id = 7",
        "# mine\nCookie: id=7; stray",
        row("id", "7") + row("", "x") + row("pin", "9", "bank.example") + row("old", "1", "example.org"),
        "#HttpOnly_" + row("id", "7", ".example.org", "TRUE"),
        row("id", "7", "www.forums.example.org").replace("\t", "    "),
        row("id", "7") + row("id", "8", ".example.org", "TRUE") + row("bell", "a\x07"),
        row("id", "7").replace("1900000000", ""),
        row("id", "7").replace("1900000000", "1.9E+09").replace("\t", " \t "),
        json.dumps([{"domain": ".example.org", "name": "id", "value": "7"}, {"name": "pin", "value": "9"}]),
        json.dumps({"cookies": [{"domain": "example.org", "hostOnly": False, "name": "id", "value": "7"}]}),
        json.dumps([{"Host raw": "https://.example.org/", "Name raw": "id", "Content raw": "7", "Path raw": "/"}]),
    ],
)
def test_each_form_of_export_gives_the_forums_cookies_and_no_others(tmp_path, text):
    (tmp_path / "c").write_text(text)
    assert login_cookies(tmp_path / "c", "forums.example.org").get_dict() == {"id": "7"}


@pytest.mark.parametrize("text", ['[{"name": "s3cret"', row("s3cret", "a=b", "bank.example"), "s3cret"])
def test_a_useless_cookie_file_is_refused_without_being_quoted(tmp_path, text):
    (tmp_path / "c").write_text(text)
    with pytest.raises(UserError, match="export") as caught:
        login_cookies(tmp_path / "c", "forums.example.org")
    assert "s3cret" not in str(caught.value)


def test_odd_cookies_go_as_a_browser_sends_them(get, site):
    site.answer = lambda _, cookies: (200, {}, ascii(sorted(cookies.encode("latin-1").decode().split("; "))))
    assert get(site.url, 'a={"b": 1}\nc=Ω\nd=') == ascii(['a={"b": 1}', "c=Ω", "d="])


def test_a_cookie_that_a_redirect_sets_takes_the_place_of_the_exported_one(get, site):
    renew = (302, {"Set-Cookie": "session=new", "Location": "/t"}, "")
    site.answer = lambda _, cookies: PAGE if sorted(cookies.split("; ")) == ["id=7", "session=new"] else renew
    assert get(site.url, "id=7; session=old") == "the thread"


@pytest.mark.parametrize(("encoding", "path"), [("utf-8", "/Zo%C3%AB%20II"), ("latin-1", "/Zo%EB%20II")])
def test_a_redirect_may_hold_any_letters_and_its_body_is_not_read(get, site, encoding, path):
    headers = {"Location": "/Zoë II".encode(encoding).decode("latin-1"), "Content-Length": 10**10}
    site.answer = lambda asked, _: PAGE if asked == path else (301, headers, "")
    assert get(site.url) == "the thread"


@pytest.mark.parametrize("target", ["/t", "ftp://127.0.0.1/t", "http://[bad/", "http://127.0.0.1:port/"])
def test_a_redirect_that_leads_nowhere_is_the_forums_fault(get, site, target):
    site.answer = lambda *_: (302, {"Location": target}, "")
    with pytest.raises(UserError, match="fault of its own"):
        get(site.url)


@pytest.mark.parametrize("other", ["http://forums.example.org", "https://dice.forums.example.org", f"{HOME}:8443"])
def test_a_login_follows_no_redirect_off_its_host_or_off_https_even_once_renewed(get, mock, other):
    for host in (HOME, other):
        mock.get(f"{host}/robots.txt", status=404)
    moved(mock, THREAD, f"{other}/t", **{"Set-Cookie": "id=8; Domain=forums.example.org; Path=/"})
    mock.get(f"{other}/t", body="the thread")
    assert get(cookies="id=7", others=[other]) == "the thread"
    assert [call.request.headers.get("Cookie") for call in mock.calls] == ["id=7", "id=7", None, None]


def test_robots_txt_holds_for_where_a_redirect_leads(get, mock):
    mock.get(f"{HOME}/robots.txt", body="User-agent: *\nDisallow: /private")
    moved(mock, THREAD, "/private/71")
    with pytest.raises(gateway.RobotsError):
        get()


def test_robots_txt_is_followed_to_another_host_without_cookies(get, mock):
    moved(mock, f"{HOME}/robots.txt", "https://static.example.net/r")
    mock.get("https://static.example.net/r", body="User-agent: *\nDisallow: /threads\n" + "#\n" * 400_000)
    with pytest.raises(gateway.RobotsError):
        get(cookies="id=7")
    assert "Cookie" not in mock.calls[-1].request.headers


@pytest.mark.parametrize("answer", [204, 400, 401, 403, 406, 451, "/robots.txt", "http://printer.local/robots.txt"])
def test_an_unavailable_robots_txt_forbids_nothing(get, mock, answer):
    if isinstance(answer, int):
        mock.get(f"{HOME}/robots.txt", status=answer)
    else:
        moved(mock, f"{HOME}/robots.txt", answer)
    mock.get(THREAD, body="the thread")
    assert get() == "the thread"


@pytest.mark.parametrize(("status", "message"), [(500, "robots.txt"), (429, "slow down")])
def test_no_page_is_asked_for_while_robots_txt_is_unreachable(get, mock, status, message):
    mock.get(f"{HOME}/robots.txt", status=status)
    with pytest.raises(UserError, match=message):
        get()
    assert len(mock.calls) == 1


@pytest.mark.parametrize(
    ("status", "headers", "error"),
    [
        (202, {}, ChallengeError),
        (405, {"x-amzn-waf-action": "captcha"}, ChallengeError),
        (429, {"x-vercel-mitigated": "challenge"}, ChallengeError),
        (403, {"X-DataDome": "protected"}, ChallengeError),
        (403, {"Server": "ddos-guard"}, ChallengeError),
        (307, {"Location": "https://guard.example.net/.within.website/?redir=x"}, ChallengeError),
        (302, {"Location": "https://accounts.example.net/login?next=x"}, LoginWallError),
        (302, {"Location": "/index.php?/login/"}, LoginWallError),
        (406, {}, BlockedError),
    ],
)
def test_a_refusal_is_named_by_its_status_and_headers(get, mock, status, headers, error):
    mock.get(f"{HOME}/robots.txt", status=404)
    mock.get(THREAD, status=status, headers=headers)
    with pytest.raises(UserError) as caught:
        get()
    assert caught.type is error


@pytest.mark.parametrize("title", ["login-wars", "captcha-kings", "signing-the-peace", "login"])
def test_a_threads_title_or_its_firewall_is_no_refusal(get, mock, title):
    mock.get(f"{HOME}/robots.txt", status=404)
    moved(mock, THREAD, f"/threads/{title}.71/")
    mock.get(f"{HOME}/threads/{title}.71/", body="the thread", headers={"Server": "ddos-guard"})
    assert get() == "the thread"
