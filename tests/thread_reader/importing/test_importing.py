import io
import os
import plistlib
import quopri
import zipfile
from datetime import UTC, timedelta

import pytest

from tests.support.commands import cli
from tests.support.forum import ACTIONS
from tests.support.games import turn
from tests.support.pages import NEW_FORUM
from thread_reader import UserError
from thread_reader.importing import saved
from thread_reader.importing.copied_page import split_page
from thread_reader.importing.pages import import_pages


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def mhtml(html):
    head = (
        "Date: Mon, 6 Jan 2025 13:00:00 +0000\r\nMIME-Version: "
        '1.0\r\nContent-Type: multipart/related;\r\n\tboundary="cut"\r\n\r\n'
    )
    part = "--cut\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    return (head + part).encode() + quopri.encodestring(html.encode()) + b"\r\n--cut--\r\n"


@pytest.fixture
def html(table, forum):
    table.open(1)
    forum.post("Zoë", turn("[Mil] Raise a unit – “the Herons”"))
    return forum.page(ACTIONS, 1)


def bring(table, name, data, seen_at=None):
    path = table.home / name
    path.write_bytes(data)
    return import_pages(table.folder, [path], seen_at)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a page é.htm", lambda html: html.encode("cp1252")),
        ("p.html", lambda html: html.encode("utf-16")),
        ("p.html", lambda html: html.replace("\n", "\r\n").encode("utf-8-sig")),
        ("p.mhtml", mhtml),
        (
            "p.webarchive",
            lambda html: plistlib.dumps(
                {"WebMainResource": {"WebResourceData": html.encode()}}, fmt=plistlib.FMT_BINARY
            ),
        ),
        (
            "p.zip",
            lambda html: zipped(**{"r/p.html": html, "r/p_files/frame.html": "<p>ad</p>", "__MACOSX/._p.html": "x"}),
        ),
        ("p.zip", lambda html: zipped(**{"inner.zip": zipped(**{"p.mht": mhtml(html)})})),
    ],
)
def test_a_page_reads_the_same_however_it_was_saved(table, html, name, save):
    result = bring(table, name, save(html))
    assert (result.pages, result.refused) == (1, [])
    assert table.turn("Zoë")["actions"][0]["text"] == "[Mil] Raise a unit – “the Herons”"


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("p.html", lambda html: html[: len(html) // 2].encode(), "cut short"),
        ("p.html", lambda html: html.replace("?71-", "?99-").encode(), "thread 99, which is not in the config"),
        ("p.html", lambda html: b"", "No posts were found"),
        ("p.html", lambda html: b" " * (saved.MAX_PAGE + 1), "limit of 20 MB"),
        ("p.zip", lambda html: zipped(**{"p.html": " " * (saved.MAX_PAGE + 1)}), "limit of 20 MB"),
        ("p.zip", lambda html: zipped(**{"p.html": html})[:-30], "damaged"),
        (
            "p.zip",
            lambda html: zipped(**{"a.zip": zipped(**{"b.zip": zipped(**{"c.zip": zipped(**{"p.html": html})})})}),
            "nested",
        ),
    ],
)
def test_what_cannot_be_imported_is_refused_and_stores_nothing(table, html, name, make, message):
    assert message in str(bring(table, name, make(html)).refused[0].error)
    assert not table.folder.snapshot().game.histories


def test_an_archive_that_unpacks_past_the_limit_is_refused_unopened(table, html, monkeypatch):
    monkeypatch.setattr(saved, "MAX_ARCHIVE", 50_000)
    result = bring(table, "p.zip", zipped(**{f"{n}.html": html + " " * 20_000 for n in range(3)}))
    assert result.pages == 0 and "unpacks to more than" in str(result.refused[0].error)


@pytest.mark.parametrize(("minutes", "dated"), [(2, True), (300, False)])
def test_a_files_time_counts_only_where_the_pages_clock_agrees(table, forum, html, minutes, dated):
    path = table.home / "p.html"
    path.write_text(html, "utf-8")
    stamp = (forum.now + timedelta(minutes=minutes)).timestamp()
    os.utime(path, (stamp, stamp))
    assert bool(import_pages(table.folder, [path]).undated) != dated


def test_a_time_that_the_page_contradicts_is_refused_or_queried(table, forum, html):
    old = html.replace("Today", "2025-01-07").encode()
    assert "cannot have been saved" in str(bring(table, "p.html", old, forum.now - timedelta(days=1)).refused[0].error)
    assert "read 12:02 in the game's time zone" in bring(table, "p.html", old, forum.now + timedelta(hours=3)).doubts[0]


def test_a_described_forum_is_tried_with_read_and_then_imported(table):
    selectors = '[forum]\npost = ".p"\nauthor = ".who"\ntime = "time"\nbody = ".text"\nid_attribute = "data-id"\n'
    table.configure(more=f'{selectors}[characters]\n"Queen Ada" = "Ann"\n')
    assert bring(table, "p.html", NEW_FORUM.encode()).pages == 1
    assert "Queen Ada, 2025-01-06 12:00 UTC, post 12" in cli("read", "p.html", cwd=table.home).stdout
    assert table.turn("Ann")["actions"][0]["action"] == "recruit-unit"


VBULLETIN_COPY = """Forum > Lakes
2025-01-06, 01:00 PM - Top - End - #1
Gm
Troll in the Playground
Join Date
Mar 2011
Re: Lakes
Round 1: Begin!
2025-01-07, 09:30 AM - Top - End - #2
Ann
Re: Lakes
[Mil] Raise a unit
Last edited by Ann; 2025-01-07 at 10:00 AM.
my signature: [Faith] Convert 9
"""


def test_a_copied_page_is_cut_into_posts(forum):
    text = (
        "Gm\nMembers\nPosted January 6, 2025 1:00 PM\nRound 1: Begin!\nAnn\nMembers\nPosted Tuesday\n[Mil] Raise a unit"
    )
    guesses = split_page(text, ["Gm"], UTC, forum.now)
    assert [(g.author, g.posted_at and g.posted_at.hour, g.text) for g in guesses] == [
        ("Gm", 13, "Round 1: Begin!"),
        ("Ann", None, "[Mil] Raise a unit"),
    ]


def test_a_copied_page_is_stored_only_once_confirmed(table):
    (table.home / "copy.txt").write_text(VBULLETIN_COPY)
    assert cli("paste", "copy.txt", "--page", cwd=table.home).returncode == 1
    assert cli("paste", "copy.txt", "--page", cwd=table.home, stdin="\n\nAnnika\n\nyes\n").returncode == 0
    assert (
        cli(
            "paste",
            "-",
            "--author",
            "Bo",
            "--posted-at",
            "2025-01-08 9:00",
            cwd=table.home,
            stdin="[Ind] Hoard treasure",
        ).returncode
        == 0
    )
    summary = table.summary()
    assert [(t["player"], [a["action"] for a in t["actions"]]) for t in summary["turns"]] == [
        ("Annika", ["recruit-unit"]),
        ("Bo", ["hoard-treasure"]),
    ]
    assert not summary["needs_gm"]


def test_saves_from_different_days_under_one_time_are_refused(table, forum, html):
    early = table.write_pages()
    forum.post("Bo", "Hello.")
    with pytest.raises(UserError, match="different copies of one page"):
        import_pages(table.folder, [early, table.write_pages()], forum.now)
    assert not table.folder.snapshot().game.histories


def test_a_close_seen_only_on_an_undated_page_is_called_a_guess(table, forum, html):
    table.close(1)
    table.save(dated=False)
    assert "Closed, at a time that is not known for sure." in table.report("notes")
    forum.wait(days=5)
    table.save()
    assert (table.summary()["close_sure"], table.summary()["needs_gm"]) == (True, [])
