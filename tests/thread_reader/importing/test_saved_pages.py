"""Pages as add-ons, themes and other savers change them. All markup is invented."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.commands import cli
from tests.support.forum import ACTIONS, START
from tests.support.games import turn
from thread_reader import UserError
from thread_reader.config.settings import load_config
from thread_reader.forums.detect import read_page
from thread_reader.forums.markup import text_of
from thread_reader.forums.page import Clock
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.importing.saved import saved_page

SAVED = "<!--\n Page saved with SingleFile \n-->"
NOON = '<time datetime="2025-01-06T12:00:00+0000"></time>'
LATER = '<time datetime="2025-01-09T12:00:00+0000"></time>'


def read(html, now=START + timedelta(days=900), order=None):
    return read_page(html, Clock(now, zone=UTC, date_order=order))


def xenforo_post(number, above=f'<header class="message-attribution">{NOON}</header>', text="Hi", below="", tag="div"):
    return f'<{tag} data-author="Ann" id="js-post-{number}">{above}<div class="bbWrapper">{text}</div>{below}</{tag}>'


def xenforo(*posts, above=""):
    return f'<html id="XF"><body>{above}<div>{"".join(posts)}</div></body></html>'


def three_posts(forum, software="vbulletin", middle="second"):
    """Returns a page with no sign of who is looking."""
    if software == "xenforo":
        return xenforo(*(xenforo_post(n, text=text) for n, text in enumerate(("first", middle, "third"), 1001)))
    forum.software = software
    for author, text in (("Gm", "first"), ("Ann", "MIDDLE"), ("Bo", "third")):
        forum.post(author, text)
    return re.sub(r"<script>.*?</script>|<form.*?</form>", "", forum.page(ACTIONS, 1)).replace("MIDDLE", middle)


def as_singlefile(html):
    html = re.sub(r"""=(["'])([\w/.-]+)\1(?=[ >])""", r"=\2", re.sub(r"</?head>|</body>|</html>", "", html))
    return re.sub(r"(<html[^>]*>)", rf"\1{SAVED}", html)


def import_page(table, html, at=None):
    (table.home / "page.html").write_text(html, "utf-8")
    return import_pages(table.folder, [table.home / "page.html"], at)


@pytest.mark.parametrize(
    ("software", "above", "viewer"),
    [
        ("vbulletin", '<a href="login.php?s=1&amp;do=logout">Leave</a>', "member"),
        ("vbulletin", '<ul class="isuser"></ul>', "member"),
        ("vbulletin", '<form id="navbar_loginform"></form>', "guest"),
        ("vbulletin", "<script>var LOGGEDIN = 0 > 0;</script>", "guest"),
        ("invision", '<a id="elUserLink">Gm</a>', "member"),
        ("invision", '<a href="/logout/?csrfKey=1">Leave</a><a href="/login/">In</a>', "member"),
        ("invision", '<a id="elUserSignIn">In</a>', "guest"),
        ("invision", "<style>#elUserSignIn, #elUserLink {}</style>", "unknown"),
        ("invision", '<script type="application/ld+json">{"text": "memberID: 0"}</script>', "unknown"),
        ("xenforo", '<div class="p-navgroup p-navgroup--member"></div>', "member"),
        ("xenforo", '<a href="/login/">In</a>', "guest"),
    ],
)
def test_a_page_says_who_saw_it_or_that_it_does_not_show(forum, software, above, viewer):
    html = three_posts(forum, software, '<a href="/login/login.php?do=login">memberID: 0 LOGGEDIN = 0</a>')
    assert read(html).viewer == "unknown"
    html = re.sub(r"(<body[^>]*>)", rf"\1{above}", html)
    assert read(html).viewer == read(as_singlefile(html)).viewer == viewer


@pytest.mark.parametrize("software", ["vbulletin", "invision", "xenforo"])
def test_singlefile_is_read_like_the_page_unless_it_is_cut_short(forum, software):
    html = three_posts(forum, software)
    saved = as_singlefile(html)
    assert read(saved) == read(html) and read(saved).whole
    for end in range(saved.index("first"), saved.index("third") + 12):
        with pytest.raises(UserError, match="cut short"):
            read(saved[:end])


def test_a_spoiler_stripped_by_singlefile_gets_its_lines_back(table, forum):
    spoiler = '<div class="spoiler"><div style="display:none">one\ntwo &lt;3</div></div>'
    html = as_singlefile(three_posts(forum, middle=spoiler))
    assert text_of(read(html).posts[1].markup) == "one\ntwo <3"
    assert "out of the spoilers of Ann" in import_page(table, html).doubts[0]


def test_a_post_whose_spoiler_singlefile_emptied_is_neither_changed_nor_gone(table, forum):
    forum.software = "invision"
    table.open(1)
    forum.post("Ann", "SPOILER")
    table.close(1)
    box = '<div class="ipsSpoiler"><div class="ipsSpoiler_contents{}">{}</div></div>'
    orders = turn("[Mil] Raise a unit").replace("\n", "<br>")
    forum.wait(hours=1)
    import_page(table, forum.page(ACTIONS, 1).replace("SPOILER", box.format("", orders)), forum.now)
    before = table.turn()
    forum.wait(days=1)
    emptied = as_singlefile(forum.page(ACTIONS, 1).replace("SPOILER", box.format(" sf-hidden", "\n")))
    assert "emptied the spoilers of Ann" in import_page(table, emptied, forum.now).doubts[0]
    assert table.turn() == before and not read(emptied).whole


@pytest.mark.parametrize("advert_id", ["1002", "0", "", "77777"])
@pytest.mark.parametrize("before", [1002, 1003])
def test_an_advert_among_the_posts_is_left_out(forum, advert_id, before):
    html = three_posts(forum)
    advert = (
        f'<li class="postbitlegacy" id="post_{advert_id}"><span class="date">Today</span><b class="username">Ads</b>'
        f'<div id="post_message_{advert_id}">Buy</div><p class="lastedited">Last edited by Ads; Today</p></li>'
    )
    start = f'<li class="postbitlegacy postcontainer" id="post_{before}"'
    assert read(html.replace(start, advert + start)) == read(html)


def test_an_opening_post_repeated_on_a_later_page_is_not_of_that_page(forum):
    pager = '<li class="pageNav-page pageNav-page--current">3</li>'
    opening = xenforo_post(1, f'{NOON}<a href="/threads/a.71/post-1"> #1 </a>')
    assert [post.id for post in read(xenforo(opening, xenforo_post(50), above=pager)).posts] == ["50"]
    assert [post.id for post in read(xenforo(opening, xenforo_post(50))).posts] == ["1", "50"]


@pytest.mark.parametrize(
    ("above", "posted_at"),
    [
        ('<meta itemprop="datePublished" content="2025-01-06T12:00:00Z">', START),
        (f'<div class="message-userExtras">Joined {LATER}</div><p>{NOON}</p>', START),
        (f'<p><time data-timestamp="{START.timestamp():.0f}"></time></p>', START),
        (f'<div class="message-userExtras">Joined {LATER}</div>', None),
    ],
)
def test_a_xenforo_theme_may_move_the_time_of_posting(above, posted_at):
    post = read(xenforo(xenforo_post(1, above, LATER, f'<div class="message-lastEdit">{LATER}</div>'))).posts[0]
    assert (post.posted_at, post.edited_at.day) == (posted_at, 9)


def test_an_empty_edit_box_is_no_edit():
    assert not read(xenforo(xenforo_post(1, below='<div class="message-lastEdit">\n</div>'))).posts[0].edited


def dated(forum, *days, marker=""):
    html, days = three_posts(forum), iter(days)
    html = re.sub(r'(?<=class="date">)[^,]*', lambda _: next(days), html)
    return html.replace('after_content">', f'after_content"><p class="lastedited">{marker}</p>', 1)


@pytest.mark.parametrize(
    ("days", "marker", "saved", "order", "first"),
    [
        (("02-03-2025", "04-03-2025", "13-03-2025"), "", "2026-01-01", "month-first", (3, 2)),
        (("02/03/25", "02/04/25", "02/13/25"), "", "2026-01-01", None, (2, 3)),
        (("02-03-2025", "11-03-2025", "01-04-2025"), "", "2026-01-01", None, (3, 2)),
        (("02-03-2025", "04-03-2025", "09-03-2025"), "", "2025-03-20", None, (3, 2)),
        (("02-03-2025",) * 3, "Last edited by Gm; 20-03-2025 at 10:00", "2026-01-01", None, (3, 2)),
        (("02-03-2025",) * 3, "Last edited by Gm; 01-04-2025 at 10:00", "2026-01-01", None, (3, 2)),
        (("02-03-2025",) * 3, "", "2026-01-01", "day-first", (3, 2)),
        (("02-03-2025",) * 3, "", "2026-01-01", "month-first", (2, 3)),
        (("03-03-2025",) * 3, "", "2026-01-01", None, (3, 3)),
    ],
)
def test_the_order_of_day_and_month_comes_from_the_evidence(forum, days, marker, saved, order, first):
    page = read(dated(forum, *days, marker=marker), datetime.fromisoformat(f"{saved}T00:00Z"), order)
    assert (page.posts[0].posted_at.month, page.posts[0].posted_at.day) == first


def test_an_unknown_order_is_asked_and_the_answer_works(table, forum):
    html = dated(forum, "02-03-2025", "04-03-2025", "09-03-2025", marker="Last edited by Gm. Reason: see 30-03-2025")
    [refused] = import_page(table, html, datetime(2025, 12, 1, tzinfo=UTC)).refused
    assert "2 March or 3 February?" in str(refused.error)
    assert cli("read", "page.html", cwd=table.home).returncode == 1
    table.configure('date_order = "Day first"')
    assert import_page(table, html, datetime(2025, 12, 1, tzinfo=UTC)).pages == 1
    assert table.folder.snapshot().game.evidence.copies[0].versions[0].posted_at.month == 3
    assert "2025-03-02" in cli("read", "page.html", "--format", "json", cwd=table.home).stdout


@pytest.mark.parametrize(
    ("listed", "second", "field"),
    [
        ("games/7100-lakes.html", "games/7100-lakes-2.html", ""),
        ("games/lakes.html", "games/lakes-2.html", ""),
        ("games/lakes/", "games/lakes/index2.html", '<input name="t" value="7100">'),
        ("lakes-t7100.html", "lakes-t7100-30.html", '<a href="printthread.php?t=7100&amp;pp=30">Print</a>'),
    ],
)
def test_a_thread_with_rewritten_addresses(table, forum, listed, second, field):
    for _ in range(7):
        forum.post("Ann", "Hello")
    table.configure(dice=True)
    config = table.home / "config.toml"
    config.write_text(config.read_text().replace("showthread.php?71-t", listed))
    table.folder = GameFolder(load_config(config), lambda: forum.now)
    for number, link in ((1, listed), (2, second)):
        html = forum.page(ACTIONS, number).replace(f"showthread.php?71-thread/page{number}", link)
        assert not import_page(table, html.replace("<body>", f"<body>{field}")).refused
    assert len(table.folder.snapshot().game.histories) == 7


def test_pages_stored_under_an_address_that_now_gives_a_number_are_kept(table, forum):
    table.open(1)
    table.save()
    with table.folder.database.writing() as connection:
        connection.exec_driver_sql("UPDATE pages SET thread = 'threads/71-Lakes'")
    assert len(GameFolder(table.folder.config).snapshot().game.histories) == 1


FORUM = '<html id="vbulletin_html"><body>{}<a href="terms.php">Terms of Service</a></body></html>'


@pytest.mark.parametrize(
    ("html", "message"),
    [
        ("<title>Making sure you&#39;re not a bot!</title>", "bot check"),
        ('<script src="/.within.website/x/main.mjs"></script>', "bot check"),
        ("<title>DDoS-Guard</title>", "bot check"),
        ("<script>sucuri_cloudproxy_js=''</script>", "bot check"),
        ('<iframe src="/_Incapsula_Resource?a=1"></iframe>', "bot check"),
        ("<h1>Please verify that you are a human</h1>", "bot check"),
        ("<title>Captcha</title>", "bot check"),
        (FORUM.format('<script src="/_Incapsula_Resource"></script>'), "not a page of a thread"),
        (FORUM.format('<li class="threadbit"><h2>Forum rules</h2></li>'), "not a page of a thread"),
        (as_singlefile(FORUM.format("<div>Index</div>")), "not a page of a thread"),
        (FORUM.format("<h2>Terms of Use</h2>"), "accept them in your browser"),
        (FORUM.format('<input type="submit" value="I agree">'), "accept them in your browser"),
        (FORUM.format('<table id="post12"><td>You do not have permission</td></table>'), "thread of vBulletin 3"),
        (FORUM.format("<div>Index of</div>")[:50], "cut short"),
    ],
)
def test_a_page_without_posts_is_named(html, message):
    with pytest.raises(UserError, match=message):
        read(html)


def test_running_out_of_memory_is_one_sentence(monkeypatch):
    from thread_reader import cli as commands

    def exhaust(**_):
        raise MemoryError

    monkeypatch.setattr(commands, "app", exhaust)
    monkeypatch.setattr(commands.gc, "set_threshold", lambda _: None)
    with pytest.raises(SystemExit, match="ran out of memory"):
        commands.main()


def test_an_mhtml_file_may_have_any_letters_in_its_headers(forum):
    headers = "Date: Lun, 6 févr 2025\nSnapshot-Content-Location: https://example.org/é\n"
    archive = f"{headers}Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\n"
    saved = saved_page("a.mhtml", f"{archive}{three_posts(forum)}\n--B--\n".encode(), START)
    assert (saved.url, saved.saved_at, len(read(saved.html).posts)) == ("https://example.org/é", START, 3)
