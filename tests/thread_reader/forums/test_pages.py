from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup

from tests.support.forum import ACTIONS, START
from tests.support.games import alarms, turn
from tests.support.pages import NEW_FORUM
from thread_reader import UserError
from thread_reader.forums.addresses import address, page_url, post_url
from thread_reader.forums.dates import PageDates
from thread_reader.forums.described import Selectors
from thread_reader.forums.detect import read_page
from thread_reader.forums.markup import body_if_readable, body_of
from thread_reader.forums.page import Clock
from thread_reader.importing.pages import import_pages

XENFORO = """<html id="XF" data-content-key="thread-71" data-logged-in="true"><head><title>t</title></head><body>
<li class="pageNav-page">1</li><li class="pageNav-page pageNav-page--current">2</li><li class="pageNav-page">9</li>
<article class="message" data-author="Ann" id="js-post-5"><a data-user-id="3">Ann</a>
<header class="message-attribution"><time datetime="2025-01-06T13:00:00+0100"></time></header>
<article class="message-body"><div class="bbWrapper"><blockquote class="bbCodeBlock--quote">[Mil] Attack 4</blockquote>
Dip 1 Mil 1 Ind 5<br><div class="bbCodeSpoiler"><button class="bbCodeSpoiler-button">Spoiler: Actions</button>
<div>[Ind] Buyout 7.1<br><span style="text-decoration: line-through">[Ind] Hoard treasure</span></div></div></div>
<fieldset class="dice_container">Ann threw 2 6-faced dice. Reason: Buyout. Total: 8
<svg><title>3</title></svg></fieldset>
</article><div class="message-lastEdit">Last edited: <time datetime="2025-01-06T14:00:00+0100"></time></div>
<aside class="message-signature">[Faith] Convert 9</aside></article></body></html>"""
SELECTORS = Selectors(".p", ".who", "time", ".text", "data-id", ".ed", "q", "nav a", "nav .on")


@pytest.mark.parametrize("software", ["vbulletin", "invision"])
@pytest.mark.parametrize(
    "broken",
    ["<table><tr><td>", "</div></blockquote></div>", "<div>" * 900, "<!-- ", "<textarea>", "<ul><li>"],
    ids=lambda text: text[:8],
)
def test_one_posts_broken_markup_harms_no_other(forum, software, broken):
    forum.software = software
    for text in ("first", "BROKEN rest", "third"):
        forum.post("Ann", text)
    page = read_page(forum.page(ACTIONS, 1).replace("BROKEN", broken), Clock(forum.now))
    assert [body_of(post.markup).text for post in page.posts[::2]] == ["first", "third"]
    assert len(page.posts) == 3 and page.whole


@pytest.mark.parametrize("software", ["vbulletin", "invision"])
@pytest.mark.parametrize("broken", ["<table><tr><td>", "</div>"])
def test_a_post_with_a_stray_tag_keeps_its_text_and_marker(forum, software, broken):
    forum.software = software
    forum.edit(forum.post("Ann", "start\nBROKEN\nend"), "start", "begin")
    post = read_page(forum.page(ACTIONS, 1).replace("BROKEN", broken), Clock(forum.now)).posts[0]
    assert (body_of(post.markup).text, post.edited_at, post.editor) == ("begin\nend", forum.now, "Ann")


@pytest.mark.parametrize(
    "markup",
    [
        """<p title='say "hi"' class=" b  a" data-x="it's &quot;so&quot;">1 &lt; 2 &amp; é</p>\n\n  <p></p>""",
        "<pre> <b>  </b>\n\n</pre>x<br>\t<img src=a.png alt><hr/><style>p > b {}</style>",
        "<table><tr><td>a<td>b</table><ul><li>one<li><i>two</ul>&nbsp;",
    ],
    ids=["attributes", "spaces", "unclosed"],
)
def test_a_post_is_stored_in_the_form_that_earlier_releases_gave_it(forum, markup):
    forum.software = "invision"
    forum.post("Ann", "BODY")
    (post,) = read_page(forum.page(ACTIONS, 1).replace("BODY", markup), Clock(forum.now)).posts
    assert post.markup == BeautifulSoup(f"<div>{markup}</div>", "lxml").div.decode_contents().strip()


def test_text_after_a_stray_end_of_the_page_is_kept(forum):
    forum.post("Ann", "first BROKEN last")
    (post,) = read_page(forum.page(ACTIONS, 1).replace("BROKEN", "</body></html>"), Clock(forum.now)).posts
    assert body_of(post.markup).text == "first last"


def test_a_post_that_the_parser_cuts_short_in_a_quote_is_not_taken_for_whole(forum):
    forum.post("Ann", "first DEEP last")
    deep = f"<div class='bbcode_quote'>{'<b>' * 3000}{'</b>' * 3000}</div>"
    (post,) = read_page(forum.page(ACTIONS, 1).replace("DEEP", deep), Clock(forum.now)).posts
    assert body_if_readable(post.markup) is None


def test_a_post_too_deep_to_read_is_reported(table, forum):
    table.configure('players = ["Ann"]')
    table.open(1)
    forum.post("Ann", "[indent]" * 300 + turn("[Mil] Raise a unit") + "[/indent]" * 300)
    table.save()
    assert alarms(table.turn()) == ["post-unreadable"]


def test_a_post_by_an_ignored_member_is_not_deleted(table, forum):
    table.open(1)
    post = forum.post("Ann", turn("[Mil] Raise a unit"))
    table.save()
    forum.wait(days=1)
    (table.home / "p.html").write_text(forum.page(ACTIONS, 1).replace(f"post_message_{post}", "hidden"))
    assert import_pages(table.folder, [table.home / "p.html"], forum.now).pages == 1
    assert not alarms(table.turn())


@pytest.mark.parametrize(
    ("footer", "shown", "wanted", "sure"),
    [
        ("GMT -5", "2024-03-09, 07:05 PM", "2024-03-10 00:05", True),
        ("GMT +5.5", "03-14-2024, 12:05 AM", "2024-03-13 18:35", True),
        ("GMT.", "25-04-2024, 13:05", "2024-04-25 13:05", True),
        ("WEZ +1", "03.04.2024, 13:05", "2024-04-03 12:05", True),
        ("GMT", "February 28th 2009, 01:00 PM", "2009-02-28 13:00", True),
        ("GMT", "Apr 12, 2020", "2020-04-12 00:00", False),
        ("GMT -5. The time now is 07:00 AM", "Yesterday, 11:00 PM", "2025-01-06 04:00", True),
        ("GMT +12. The time now is 11:58 PM", "Today, 11:00 PM", "2025-01-06 11:00", True),
        ("GMT", "2 Days Ago", "2025-01-04 12:00", False),
        ("", "2024-03-09, 07:05 PM", "2024-03-09 19:05", False),
    ],
)
def test_dates(footer, shown, wanted, sure):
    assert PageDates(footer, [shown], Clock(START, zone=UTC)).read(shown) == (
        datetime.fromisoformat(f"{wanted}Z"),
        sure,
    )


@pytest.mark.parametrize(
    ("url", "second", "link"),
    [
        ("showthread.php?71-A-(B)!/page4&s=ab#post9", "showthread.php?71-A-(B)!/page2", "showthread.php?p=9#post9"),
        ("showthread.php?s=ab&t=71&page=4", "showthread.php?t=71&page=2", "showthread.php?p=9#post9"),
        (
            "index.php?/topic/71-a/page/7/#comment-3",
            "index.php?/topic/71-a/page/2/",
            "index.php?/topic/71-a/&do=findComment&comment=9",
        ),
        ("topic/71-a/", "topic/71-a/page/2/", "topic/71-a/?do=findComment&comment=9"),
        ("threads/2024-a.71/page-5", "threads/2024-a.71/page-2", "threads/2024-a.71/post-9"),
    ],
)
def test_addresses(url, second, link):
    base = "https://forums.example.org/"
    assert (address(base + url).thread, page_url(base + url, 2), post_url(base + url, "9")) == (
        "71",
        base + second,
        base + link,
    )
    assert address(link).post == "9"


def test_xenforo_with_a_dice_box(table):
    page = read_page(XENFORO, Clock(START))
    post = page.posts[0]
    assert (page.thread_id, page.number, page.pages, page.viewer) == ("71", 2, 9, "member")
    assert (post.author, post.author_id, post.posted_at, post.edited_at.hour) == ("Ann", "3", START, 13)
    (table.home / "p.html").write_text(XENFORO)
    import_pages(table.folder, [table.home / "p.html"])
    assert [(action["action"], action["total"], action["verdict"]) for action in table.turn()["actions"]] == [
        ("buyout", 13, "success")
    ]


@pytest.mark.parametrize(
    ("text", "footer", "hour"),
    [
        ("", "All times are <b>UTC+02:00</b>", 13),
        ("All times are UTC+2", "", 15),
        ("", "All times are UTC + 2 [ DST ]", 15),
    ],
)
def test_a_described_forums_footer_gives_its_zone(text, footer, hour):
    html = NEW_FORUM.replace("not mine", text).replace("</body>", f"{footer}</body>")
    assert read_page(html, Clock(START, zone=UTC), SELECTORS).posts[0].edited_at.hour == hour


def test_a_described_page_is_whole_only_if_it_is_seen_to_end():
    bare = NEW_FORUM.removesuffix("</body></html>")
    boxed = bare.replace("<nav>", "<div><nav>")
    pages = (NEW_FORUM, f"{boxed}</div>", boxed, bare)
    assert [read_page(html, Clock(START, zone=UTC), SELECTORS).whole for html in pages] == [True, True, False, False]


def test_a_forum_described_with_selectors():
    page = read_page(NEW_FORUM, Clock(START, zone=UTC), SELECTORS)
    post = page.posts[0]
    assert (page.number, page.pages, post.id, post.author, post.posted_at) == (1, 2, "12", "Queen Ada", START)
    assert (body_of(post.markup).text, post.edited_at) == (
        "[Mil] Raise a unit",
        datetime(2025, 1, 7, 15, 5, tzinfo=UTC),
    )
    with pytest.raises(UserError, match="nothing matches `author`"):
        read_page(NEW_FORUM.replace("who", "by"), Clock(START), SELECTORS)
