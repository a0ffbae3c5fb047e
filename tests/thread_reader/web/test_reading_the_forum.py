import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.desk import Tab
from tests.support.forum import FAULTS
from tests.support.games import UNIT, turn
from thread_reader.watcher.watch import Watcher
from thread_reader.web import forum as forum_pages
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk


@pytest.fixture
def app(live, forum, monkeypatch):
    monkeypatch.setattr(forum_pages, "ANSWER_SECONDS", 60)
    live.open(1)
    forum.post("Ann", turn(UNIT))
    return create_app(Desk(live.home / "config.toml", clock=lambda: forum.now))


def test_a_block_at_the_first_poll_shows_once_on_every_page_and_goes_with_a_good_read(app, live, forum):
    forum.fault = FAULTS["bot check"]
    (watcher := Watcher(live.folder, lambda _: None)).tick()
    tab = Tab(app)
    for path in ("/", "/settings"):
        assert tab.open(path).text().count("bot check") == 1
        assert [link["href"] for link in tab.page.select("#forum-fault a[target]")] == [forum.url(71)]
    assert not watcher.complaint
    assert tab.press("Try the forum again").text(".said.failed")
    forum.fault = None
    assert "1 of 1 players" in tab.press("Try the forum again").text() and not tab.page.select("#forum-fault")


def test_a_block_asks_for_no_page_that_is_saved_and_can_be_put_away(app, live, forum):
    forum.fault = FAULTS["asks for a login"]
    tab = Tab(app).open().press("Read the forum now")
    assert "cookies" not in tab.text()
    live.close(1)
    live.save()
    forum.wait(days=1)
    assert "no page to save" in tab.open().text("#forum-fault")
    assert not tab.press("I will save or paste").page.select("#forum-fault")


def test_a_hanging_forum_shows_progress_and_freezes_no_page(app, forum):
    asked, answer = threading.Event(), threading.Event()
    forum.before_reply = lambda _: (asked.set(), answer.wait(60))
    action, data = Tab(app).open().form("Read the forum now")
    with ThreadPoolExecutor() as pool:
        clicks = [pool.submit(app.test_client().post, action, data=data) for _ in range(2)]
        assert asked.wait(60)
        assert app.test_client().get("/progress").json["reading"] == "Reading page 1 of the actions thread"
        other = Tab(app).open("/settings")
        assert "Reading page 1" in other.text("#reading") and "saved" in other.press("Save these").text(".said")
        assert not any(click.done() for click in clicks)
        answer.set()
    assert [Tab(app).open(click.result().location).text(".said p") for click in clicks] == [
        "Thread Reader read 1 page, and found 2 new or changed posts."
    ] * 2
    assert sum("showthread" in path for path, _ in forum.requests) == 1
