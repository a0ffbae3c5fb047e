import pytest
import responses

from tests.support.commands import cli
from tests.support.forum import ACTIONS, FAULTS, Forum, serve_forum
from tests.support.games import Table, alarms, turn, verdicts
from thread_reader import UserError
from thread_reader.fetching import gateway
from thread_reader.fetching.polling import poll

UNIT = turn("[Mil] Raise a unit")


def paths(forum):
    found = [path for path, _ in forum.requests]
    forum.requests.clear()
    return found


def rounds(table, count, posts=3):
    for number in range(1, count + 1):
        table.open(number)
        for player in range(posts):
            table.forum.post(f"P{player}", UNIT)
        table.close(number)
    table.forum.wait(hours=1)


@pytest.mark.parametrize("software", ["vbulletin", "invision"])
def test_a_quiet_poll_reads_only_the_last_two_rounds_and_older_ones_weekly(live, forum, software):
    forum.software = software
    live.configure()
    rounds(live, 5)
    assert poll(live.folder).new_versions == 25
    assert all(headers["User-Agent"].startswith("ThreadReader/") for _, headers in forum.requests)
    paths(forum)
    assert (poll(live.folder).new_versions, len(paths(forum))) == (0, 2)
    forum.wait(days=8)
    assert poll(live.folder).pages == 5


@pytest.mark.parametrize("message", FAULTS)
def test_each_fault_has_its_own_message_and_changes_no_verdict(live, forum, message, monkeypatch):
    rounds(live, 1)
    poll(live.folder)
    before = live.report("summary")
    forum.wait(hours=1)
    forum.fault = FAULTS[message]
    monkeypatch.setattr(gateway, "REPLY_SECONDS", 1 if forum.fault == "drip" else 40)
    with pytest.raises(UserError, match=message):
        poll(live.folder)
    assert live.report("summary") == before


def test_retry_after_is_remembered_across_runs(live, forum):
    rounds(live, 1)
    forum.fault = FAULTS["slow down"]
    assert cli("poll", cwd=live.home).returncode == 1
    forum.fault = None
    paths(forum)
    again = cli("poll", cwd=live.home)
    assert (again.returncode, "another 20 minutes" in again.stderr, paths(forum)) == (1, True, [])


def test_robots_txt_is_obeyed(live, forum):
    rounds(live, 1)
    forum.robots = "User-agent: *\nDisallow: /showthread.php"
    with pytest.raises(UserError, match=r"robots\.txt"):
        poll(live.folder)
    assert paths(forum) == ["/robots.txt"]


@responses.activate
def test_a_real_host_gets_the_polite_delay_whatever_the_config_says(tmp_path, forum, monkeypatch):
    table, slept = Table(tmp_path, forum), []
    rounds(table, 1)
    responses.get(f"{forum.base}robots.txt", status=404)
    responses.get(forum.url(ACTIONS), body=forum.page(ACTIONS, 1))
    monkeypatch.setattr(gateway.time, "sleep", slept.append)
    monkeypatch.setattr(gateway.time, "monotonic", lambda: 0)
    assert (poll(table.folder).pages, slept) == (1, [3])


@pytest.mark.parametrize("software", ["vbulletin", "invision"])
@pytest.mark.parametrize("moment", range(1, 5))
def test_posts_that_shift_between_pages_mid_poll_are_not_lost(live, forum, software, moment):
    forum.software = software
    live.configure()
    live.open(1)
    chatter = forum.post("Cy", "Hello.")
    for player in range(12):
        forum.post(f"P{player}", UNIT)
    live.close(1)
    forum.wait(hours=1)
    forum.before_reply = lambda _: len(forum.requests) == moment + 1 and forum.delete(chatter)
    poll(live.folder)
    assert [(alarms(turn), verdicts(turn)) for turn in live.summary()["turns"]] == [([], ["success"])] * 12


def test_a_game_is_followed_into_its_second_thread(live, forum):
    rounds(live, 1)
    forum.post("Bo", f"We continue [url={forum.url(74)}]here[/url]")
    forum.post("Gm", f"This thread is full, so the game continues [url={forum.url(73)}]in a new thread[/url].")
    forum.post("Gm", "Round 2: Begin!", 73)
    forum.post("P0", UNIT, 73)
    poll(live.folder)
    assert (live.summary()["round"], verdicts(live.turn("P0"))) == (2, ["success"])
    assert not any("74-" in path for path in paths(forum))


@pytest.mark.parametrize(("robots", "verdict"), [("", "success"), ("User-agent: *\nDisallow: /*do=", "gm-decides")])
def test_the_edit_history_is_read_once_where_robots_txt_allows(live, forum, robots, verdict):
    forum.software, forum.robots = "invision", robots
    live.configure()
    live.open(1)
    post = forum.post("Ann", f"{UNIT}\nThey drill.")
    live.close(1)
    forum.edit(post, "drill", "doze")
    poll(live.folder)
    poll(live.folder)
    assert (verdicts(live.turn()), sum("editlog" in path for path in paths(forum))) == ([verdict], int(not robots))


@pytest.mark.parametrize(
    "cookies",
    [
        "Cookie: key=good; b=2",
        "# Netscape\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tkey\tgood\nbank.example\tFALSE\t/\tTRUE\t0\tpin\t9",
    ],
)
def test_cookies_reach_only_their_host_and_are_never_stored(live, forum, cookies):
    (live.home / "cookies.txt").write_text(cookies)
    live.open(1)
    forum.post("Ann", f"{UNIT}\n{{private}}[Ind] Hoard treasure")
    assert not poll(live.folder).as_guest and len(live.turn()["actions"]) == 2
    assert not any("pin" in headers["Cookie"] for _, headers in forum.requests)
    elsewhere = Forum()
    server = serve_forum(elsewhere)
    forum.fault = (302, {"Location": elsewhere.url(ACTIONS)}, "")
    with pytest.raises(UserError, match="not in the config"):
        poll(live.folder)
    server.shutdown()
    server.server_close()
    assert not elsewhere.requests
    assert not any(b"key=good" in path.read_bytes() for path in live.home.glob("game.sqlite*"))


def test_stale_cookies_are_noticed(live, forum):
    (live.home / "cookies.txt").write_text("key=stale")
    rounds(live, 1)
    assert poll(live.folder).as_guest


def test_an_edit_history_is_asked_for_again_after_a_passing_fault(live, forum):
    forum.software = "invision"
    live.configure()
    live.open(1)
    post = forum.post("Ann", f"{UNIT}\nThey drill.")
    live.close(1)
    forum.edit(post, "drill", "doze")
    forum.before_reply = lambda path: setattr(forum, "fault", (502, {}, "") if "editlog" in path else None)
    poll(live.folder)
    forum.before_reply = forum.fault = None
    poll(live.folder)
    assert verdicts(live.turn()) == ["success"]
