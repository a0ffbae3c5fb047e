"""The GM can list and correct the stored pages, and a time that the evidence contradicts accuses nobody."""

import json
import os
import re
from datetime import timedelta

import pytest

from tests.support.commands import cli
from tests.support.forum import ACTIONS, Forum
from tests.support.games import turn, verdicts
from thread_reader import UserError
from thread_reader.fetching.polling import poll
from thread_reader.importing import paste
from thread_reader.importing.pages import import_pages
from thread_reader.rulings import RulingMaker, undo
from thread_reader.stored_pages.changing import CopySelection, put_back, set_time, take_back, withdraw_time
from thread_reader.stored_pages.listing import listed_copies
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

ORDERS = turn("[Ind] Buyout 7.1 - 13")
RETARGET = ("7.1", "8.1")


@pytest.fixture(params=["vbulletin", "invision"])
def forum(request):
    return Forum(request.param)


only_vbulletin = pytest.mark.parametrize("forum", ["vbulletin"], indirect=True)


def copies(table):
    return listed_copies(table.folder, table.folder.snapshot())


def doubts(table):
    return sorted({re.sub(r"^page \d+ of the \w+ thread ", "", c.doubt.reason) for c in copies(table) if c.doubt})


def chat(forum, count):
    for number in range(count):
        forum.post(("Cy", "Di")[number % 2], "What a lovely lake.")


def stale_first_page(table, forum, silent=False):
    """Ann edits in time, after the GM saved page 1. Returns that save and its time; the thread's end is on page 2."""
    table.open(1)
    post = forum.post("Ann", ORDERS)
    chat(forum, 4)
    forum.wait(hours=1)
    old, at = table.write_pages(skip=[(ACTIONS, 2)]), forum.now
    forum.wait(hours=2)
    forum.edit(post, *RETARGET, silent=silent)
    table.close(1)
    table.save()
    forum.wait(hours=5)
    return old, at


def cheat(table, forum):
    table.open(1)
    post = forum.post("Ann", ORDERS)
    table.close(1)
    table.save()
    forum.edit(post, *RETARGET, silent=True)
    table.save()
    assert verdicts(table.turn()) == ["invalid"]


def test_an_old_inner_page_given_as_just_now_is_questioned_and_voids_nothing(table, forum):
    old, _ = stale_first_page(table, forum)
    result = import_pages(table.folder, [old], forum.now)
    assert "count as undated, since page 1 of the actions thread lacks an edit of" in result.doubts[-1]
    assert (verdicts(table.turn()), table.turn()["actions"][0]["region"]) == (["success"], "8")


@only_vbulletin
def test_the_gm_is_asked_where_a_verdict_hangs_on_a_time_and_can_confirm_it(table, forum):
    old, _ = stale_first_page(table, forum, silent=True)
    import_pages(table.folder, [old], forum.now)
    (question,) = table.summary()["questions"]
    assert "really loaded then?" in question["text"] and verdicts(table.turn()) == ["success"]
    ruling = RulingMaker(table.folder, 1, None, "I was there.").answer(question["code"], "yes")
    assert (verdicts(table.turn()), table.summary()["questions"]) == (["invalid"], [])
    undo(table.folder, ruling.id, None)
    RulingMaker(table.folder, 1, None, "An old tab.").answer(question["code"], "no")
    assert (verdicts(table.turn()), table.summary()["questions"], table.summary()["needs_gm"]) == (["success"], [], [])


def test_a_contradicted_time_on_which_no_verdict_hangs_is_not_asked_about(table, forum):
    table.open(1)
    forum.post("Ann", ORDERS)
    old = table.write_pages()
    chat(forum, 2)
    table.close(1)
    table.save()
    import_pages(table.folder, [old], forum.now + timedelta(hours=1))
    assert doubts(table) and (table.summary()["questions"], table.summary()["needs_gm"]) == ([], [])


def test_an_inner_page_that_counts_too_few_pages_is_contradicted(table, forum):
    table.open(1)
    chat(forum, 6)
    old = table.write_pages(skip=[(ACTIONS, 2)])
    chat(forum, 6)
    table.save()
    import_pages(table.folder, [old], forum.now + timedelta(hours=1))
    assert doubts(table)[0].startswith("shows the thread without a post of")


def test_a_count_of_pages_is_contradicted_by_counts_alone(table, forum):
    table.open(1)
    chat(forum, 6)
    forum.wait(days=3)
    old = table.write_pages(skip=[(ACTIONS, 2)])
    chat(forum, 10)
    table.save(skip=[(ACTIONS, page) for page in (2, 3, 4)])
    import_pages(table.folder, [old], forum.now + timedelta(days=1, minutes=-30))
    assert doubts(table)[0].startswith("shows a shorter thread")


@only_vbulletin
def test_the_pages_own_clock_contradicts_a_time_only_if_something_happened_since(table, forum):
    table.open(1)
    forum.post("Ann", ORDERS)
    table.save()
    forum.wait(hours=1)
    old = table.write_pages()
    import_pages(table.folder, [old], forum.now + timedelta(hours=3))
    assert not doubts(table)
    table.configure(more=f"[[rounds]]\nnumber = 1\ncloses = {forum.now + timedelta(hours=1):%Y-%m-%d %H:%M}\n")
    assert "by its own clock" in doubts(table)[0]


@only_vbulletin
def test_a_footer_clock_that_never_moves_does_not_shield_a_late_edit(table, forum):
    page = forum.page
    forum.page = lambda *args: re.sub(r"(time now is.*?)\d\d:\d\d [AP]M", r"\g<1>03:00 AM", page(*args))
    table.open(1)
    assert "03:00 AM" in forum.page(ACTIONS, 1, False)
    post = forum.post("Ann", ORDERS)
    table.close(1)
    forum.wait(days=3)
    table.save()
    forum.edit(post, *RETARGET, silent=True)
    table.save()
    assert (doubts(table), verdicts(table.turn())) == ([], ["invalid"])


def test_too_early_a_time_is_contradicted_by_an_edit_on_the_page(table, forum):
    table.open(1)
    post, at = forum.post("Ann", ORDERS), forum.now
    forum.wait(days=4)
    forum.edit(post, *RETARGET)
    forum.wait(days=4)
    import_pages(table.folder, [table.write_pages()], at)
    assert doubts(table)[0].startswith("holds a post or an edit from later")


def test_a_deleted_post_puts_no_honest_time_in_doubt(table, forum):
    table.open(1)
    chat(forum, 4)
    post = forum.post("Ann", ORDERS)
    table.save()
    forum.delete(post)
    table.save()
    assert not doubts(table)


def test_a_time_can_be_withdrawn_and_given_again(table, forum):
    cheat(table, forum)
    lines = withdraw_time(table.folder, CopySelection(batch=2))
    assert lines[-1] == "In round 1, the results change for Ann." and copies(table)[0].seen_at is None
    assert "invalid" not in verdicts(table.turn())
    with pytest.raises(UserError, match="Nothing was changed: copy 2 is undated already"):
        withdraw_time(table.folder, CopySelection([2]))
    set_time(table.folder, CopySelection([2]), forum.now)
    assert verdicts(table.turn()) == ["invalid"]


def test_a_page_that_is_taken_back_stays_out_until_it_is_put_back(table, forum):
    cheat(table, forum)
    before = table.summary()
    take_back(table.folder, CopySelection([2]))
    assert "still left out" in import_pages(table.folder, [table.home / "saved 2"], forum.now).doubts[0]
    assert verdicts(table.turn()) == ["success"]
    put_back(table.folder, CopySelection(batch=2))
    assert table.summary() == before


def test_the_same_files_with_an_earlier_time_need_no_tick_box(table, forum):
    old, at = stale_first_page(table, forum)
    import_pages(table.folder, [old], forum.now)
    assert "in place of" in import_pages(table.folder, [old], at).doubts[0]
    assert (copies(table)[0].seen_at, doubts(table)) == (at, [])


def test_bringing_files_in_again_with_no_time_says_what_became_of_the_old_one(table, forum):
    cheat(table, forum)
    again = import_pages(table.folder, [table.home / "saved 2"])
    assert "still dated" in again.doubts[0] and not again.undated
    assert "no longer dated" in import_pages(table.folder, [table.home / "saved 2"], redate=True).doubts[0]
    assert "invalid" not in verdicts(table.turn())


@only_vbulletin
def test_a_new_time_moves_the_dates_that_a_page_gives_as_today(table, forum):
    table.open(1)
    forum.post("Ann", ORDERS)
    at = forum.now
    import_pages(table.folder, [table.write_pages()], at + timedelta(days=3))
    set_time(table.folder, CopySelection(batch=1), at)
    assert table.folder.snapshot().game.histories[-1].posted_at == at


def test_one_time_is_refused_for_two_copies_of_a_page_or_for_before_its_posts(table, forum):
    cheat(table, forum)
    with pytest.raises(UserError, match="different copies of page 1"):
        set_time(table.folder, CopySelection([1, 2]), forum.now + timedelta(hours=1))
    with pytest.raises(UserError, match="cannot have been saved"):
        set_time(table.folder, CopySelection([1]), forum.now - timedelta(days=30))
    with pytest.raises(UserError, match="No stored copy has the number 9"):
        take_back(table.folder, CopySelection([1, 9]))
    assert verdicts(table.turn()) == ["invalid"]


def test_polls_of_a_page_are_one_row_and_later_ones_count_after_it_is_taken_back(live, forum):
    live.open(1)
    for _ in range(3):
        forum.post("Ann", ORDERS)
        forum.wait(hours=1)
        poll(live.folder, lambda _: None)
    (row,) = copies(live)
    assert row.loads >= 3 and row.batch is None
    with pytest.raises(UserError, match="from the forum itself"):
        withdraw_time(live.folder, CopySelection([1]))
    take_back(live.folder, CopySelection([1]))
    forum.wait(hours=1)
    poll(live.folder, lambda _: None)
    assert [copy.taken_back for copy in copies(live)] == [True, False] and live.folder.snapshot().game.histories


@only_vbulletin
def test_an_unpasted_post_can_be_put_back_or_pasted_again(table, forum):
    def pasted():
        paste.store_paste(table.folder, str(ACTIONS), "Ann", forum.now, ORDERS, None)

    pasted()
    for restore in (pasted, lambda: put_back(table.folder, CopySelection([1]))):
        paste.take_back_paste(table.folder, *paste.describe_pastes(table.folder))
        assert not table.folder.snapshot().game.histories and copies(table)[0].what.startswith("Pasted post: Ann")
        restore()
        assert len(table.folder.snapshot().game.histories) == len(copies(table)) == 1


@only_vbulletin
def test_the_commands(table, forum):
    old, at = stale_first_page(table, forum, silent=True)
    import_pages(table.folder, [old], forum.now)

    def pages(*words):
        return cli("pages", *words, cwd=table.home)

    assert "3. Page 1 of the actions thread (71-1.html): saved" in pages("list").stdout
    assert "The answer is: yes" in pages("confirm-time", 3).stderr and verdicts(table.turn()) == ["invalid"]
    assert "the results change for Ann" in pages("set-time", "--batch", 2, "--seen-at", at.isoformat()).stderr
    assert pages("take-back").returncode == 2 and pages("take-back", 3).returncode == 0
    listed = json.loads(pages("list", "--format", "json").stdout)["copies"]
    assert [(copy["id"], copy["taken_back"]) for copy in listed] == [("3", True), ("1", False), ("2", False)]


@only_vbulletin
def test_the_desk_shows_each_change_at_once(table, forum):
    cheat(table, forum)
    desk = Desk(table.home / "config.toml", clock=lambda: forum.now)
    client = create_app(desk).test_client()

    def press(how, **fields):
        form = {"token": desk.token, "back": "/pages/stored", "how": how, "copy": 2, **fields}
        return client.post("/pages/stored", data=form, follow_redirects=True).text

    assert "Put it back" in press("take-back") and "Void the post" not in client.get("/round/1").text
    assert "Put back copy 2" in press("put-back") and "Void the post" in client.get("/round/1").text
    assert "time not known" in press("withdraw-time")
    assert "Give the date and the time" in press("set-time")
    assert "Dated copy 2" in press("set-time", seen_at=f"{forum.now:%Y-%m-%dT%H:%M}")


def test_a_post_of_yesterday_on_an_undated_page_stays_in_its_round(table, forum):
    forum.size = 2
    table.open(1)
    table.save()
    forum.post("Ann", turn("[Mil] Raise a unit"))
    forum.wait(days=1)
    old = table.write_pages()
    table.close(1)
    table.open(2)
    forum.wait(days=5)
    table.save(skip=[(ACTIONS, 1)])
    for path in old.iterdir():
        os.utime(path, (forum.now.timestamp() + 5000,) * 2)
    import_pages(table.folder, [old], None)
    assert verdicts(table.turn(number=1)) == ["success"]
