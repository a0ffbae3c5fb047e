"""Text that only the GM can see counts, and stays out of all that players see."""

import pytest

from engine.setup import PRIVATE_TEXT_CODE
from tests.support.forum import ACTIONS
from tests.support.games import alarms, turn
from thread_reader.closing.closers import closer_data, closer_warnings
from thread_reader.closing.finalizing import finalize
from thread_reader.importing.paste import store_paste
from thread_reader.rulings import RulingMaker, undo
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

OPEN, RAID = "1. [Mil] Raise a unit", "[Int] Raid TP 1 in region 9 - 16"


def public(table, number=None):
    return "".join(table.report(name, form, number) for name in ("notes", "closer") for form in ("text", "json"))


def ruling_maker(table, number=1):
    return RulingMaker(table.folder, number, None, "a test")


def paste(table, forum, text):
    table.open(1)
    table.save()
    store_paste(table.folder, str(ACTIONS), "Ann", forum.now, text, forum.now)


@pytest.mark.parametrize(
    "hidden",
    [
        f"[private=Gm]{RAID}[/private]",
        f"[b][PRIVATE=Gm;Bo]For you:[/b]\n[spoiler]{RAID}[/spoiler][/PRIVATE]",
        f"[whisper]{RAID}[/whisper]",
    ],
)
def test_bbcode_with_private_tags_needs_no_question(table, forum, hidden):
    paste(table, forum, turn(OPEN, hidden))
    assert [action["action"] for action in table.turn()["actions"]] == ["recruit-unit", "raid"]
    assert not table.summary()["questions"]
    assert "raises a unit" in public(table) and "region 9" not in public(table)


@pytest.mark.parametrize("text", [turn(OPEN, f"[private=Gm]{RAID}"), f"<p>{OPEN}</p><div class='gm-only'>{RAID}</div>"])
def test_marked_text_stays_private_whatever_the_answer(table, forum, text):
    paste(table, forum, text)
    ruling_maker(table).answer(PRIVATE_TEXT_CODE, "no")
    assert "raises a unit" in public(table) and "region 9" not in public(table)


def test_a_members_page_is_withheld_until_the_gm_answers_once_for_the_game(table, forum):
    for number in (1, 2):
        table.open(number)
        forum.post("Ann", turn(OPEN))
        table.close(number)
    table.save(member=True)
    assert [question["code"] for question in table.summary()["questions"]] == [PRIVATE_TEXT_CODE]
    assert "private text" in closer_warnings(table.folder.snapshot(), 2)[0]
    assert "raises a unit" not in public(table) and "No word came" not in public(table)
    answer = ruling_maker(table, 2).answer(PRIVATE_TEXT_CODE, "no")
    assert all("raises a unit" in public(table, n) and not table.summary(n)["questions"] for n in (1, 2))
    undo(table.folder, answer.id, None)
    assert "raises a unit" not in public(table, 1)


def test_where_players_use_private_text_each_post_needs_a_guests_copy_or_the_gms_word(table, forum):
    table.open(1)
    post = forum.post("Ann", turn(OPEN))
    table.save(member=True)
    ruling_maker(table).answer(PRIVATE_TEXT_CODE, "yes")
    assert alarms(table.turn()) == ["private-text"] and "raises a unit" not in public(table)
    ruling_maker(table).settle("waive", "Ann", ["private-text"], None)
    assert "raises a unit" in public(table)
    forum.edit(post, OPEN, f"{OPEN}\n{{private}}{RAID}")
    table.save(member=True)
    assert alarms(table.turn()) == ["private-text"] and "region 9" not in public(table)
    table.save(after=2)
    assert "private-text" not in alarms(table.turn()) and len(table.turn()["actions"]) == 2
    assert "raises a unit" in public(table) and "region 9" not in public(table)


def test_a_private_order_fills_the_secret_action_and_takes_no_slot_of_its_own(table, forum):
    table.open(1)
    forum.post("Ann", turn(*["[Mil] Raise a unit"] * 4, "[Int] Secret action", f"{{private}}{RAID}"))
    table.close(1)
    table.save(member=True)
    table.save(after=2)
    actions = table.turn()["actions"]
    assert [(a["action"], a["entered"]) for a in actions[4:]] == [("raid", True)] and not alarms(table.turn())
    ruling_maker(table).verdict("Ann", 5, "success")
    assert "region 9" not in public(table)
    (question,) = table.summary()["questions"]
    assert "Unknown raiders have seized trading post 1 in region 9" in question["text"]
    ruling_maker(table).answer(question["code"], "publish")
    assert "Unknown raiders" in public(table) and "someone" in public(table)


def test_a_changed_line_of_private_text_is_marked_so(table, forum):
    table.open(1)
    post = forum.post("Ann", turn(OPEN, f"[private=Gm]{RAID}[/private]"))
    table.close(1)
    table.save(member=True)
    ruling_maker(table).answer(PRIVATE_TEXT_CODE, "no")
    forum.edit(post, f"a unit\n[private=Gm]{RAID}", f"a hero\n[private=Gm]{RAID.replace('9', '8')}")
    table.save(member=True)
    (edit,) = table.folder.snapshot().judged(1).turns[0].edits
    assert [line.private for line in edit.lines] == [False, True]


def units_as_told(table, number):
    rows = [row for changed in closer_data(table.folder.snapshot(), number).tables for row in changed.rows]
    return [cell for row in rows for cell in row[1:]]


@pytest.mark.parametrize("way", ["finalized, then answered", "never confirmed", "never confirmed, then a sheet"])
def test_a_withheld_post_leaves_no_wrong_figure_in_a_later_closer(table, forum, way):
    def sheet(units, number):
        offer = SheetInput(f"Player,Units\nAnn,{units}\n".encode(), "sheet.csv")
        store_plan(table.folder, plan_import(table.folder, offer, number))

    sheet(1, 1)
    table.open(1)
    forum.post("Ann", f"Actions:\n{OPEN}")
    table.close(1)
    forum.post("Cy", "Hello.")
    forum.post("Cy", "Goodbye.")
    table.save(member=True)
    if way.startswith("finalized"):
        finalize(table.folder, 1, None, confirmed=True)
    table.open(2)
    forum.post("Ann", f"Actions:\n{OPEN}")
    table.close(2)
    table.save(skip=[(ACTIONS, 1)])
    ruling_maker(table, 2).answer(PRIVATE_TEXT_CODE, "no" if way.startswith("finalized") else "yes")
    if way.endswith("sheet"):
        sheet(2, 2)
    assert units_as_told(table, 2) == ([] if way == "never confirmed" else ["2 → 3"])
