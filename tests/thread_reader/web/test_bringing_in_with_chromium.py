import threading

from playwright.sync_api import expect

from tests.support.desk import served
from tests.support.forum import FAULTS

PAGE = "".join(
    f"<h3>{author}</h3><div>Posted <time datetime='2025-01-0{day}T12:00:00Z'>long ago</time></div><p>{text}</p>"
    "<div data-role='memberSignature'>[Faith] Convert 99</div>"
    for author, day, text in (
        ("Gm", 6, "Round 1: Begin!"),
        ("Ann", 7, "<blockquote class='ipsQuote'>[Ind] Hoard treasure</blockquote>[Mil] Raise a unit"),
    )
)


def test_a_block_shows_with_no_reload_and_a_copied_page_takes_its_place(live, forum, tab):
    asked, answer = threading.Event(), threading.Event()
    forum.fault, forum.before_reply = FAULTS["bot check"], lambda _: asked.set() or answer.wait(60)
    tab.set_content(PAGE)
    tab.keyboard.press("Control+a")
    tab.keyboard.press("Control+c")
    with served(live.home, "serve") as address:
        # A reading that begins after a page has opened is routine, and does not show.
        assert asked.wait(60)
        tab.goto(address)
        expect(tab.locator("#reading")).to_contain_text("Reading page 1", timeout=60_000)
        tab.get_by_text("Paste a post or a page").click()
        tab.locator("[name=post]").press("Control+v")
        answer.set()
        expect(tab.locator("#forum-fault")).to_contain_text("bot check", timeout=60_000)
        tab.get_by_role("button", name="Bring them in").click()
        tab.get_by_role("button", name="Store them").click()
        tab.wait_for_url("**/round/1*")
    (post,) = live.folder.snapshot().judged(1).turns[0].turn.posts
    history = live.folder.snapshot().game.posts[post.id]
    assert (history.posted_at.isoformat(), history.latest.version.body.text) == (
        "2025-01-07T12:00:00+00:00",
        "[Mil] Raise a unit",
    )
