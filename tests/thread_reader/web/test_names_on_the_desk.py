"""A doubtful name is one question on the desk, and its answer lasts."""

import pytest

from tests.support.desk import Tab
from tests.support.games import codes, turn, verdicts
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

SLANDER = turn("[Int] Slander Slag - 15")


@pytest.fixture
def desk_tab(table, forum):
    sheet = SheetInput(b"Player,Realm\nAnn,Ferry\nBo,Slag Hills\nCy,Duchy of Slag", "realms.csv")
    store_plan(table.folder, plan_import(table.folder, sheet, 1))
    table.open(1)
    forum.post("Ann", SLANDER)
    table.save()
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))).open()


def test_a_tie_is_asked_while_the_round_is_open(table, desk_tab):
    assert "by “Slag”? It fits Duchy of Slag and Slag Hills." in desk_tab.text()
    assert "name-unclear" in codes(table.turn())


def test_one_press_answers_it_for_later_rounds_too(table, forum, desk_tab):
    desk_tab.press("Slag Hills")
    table.close(1)
    table.open(2)
    forum.post("Ann", SLANDER)
    table.save()
    assert table.summary()["round"] == 2
    assert table.summary()["questions"] == []
    assert table.turn()["actions"][0]["target_realm"] == "Slag Hills"


def test_an_organization_that_no_table_has_is_asked_about_and_may_be_new(table, forum, desk_tab):
    forum.post("Bo", turn("[Dip] Raise reputation with the Salt Guild - 11"))
    table.save()
    assert "mean by “Salt Guild”? No table has that name." in desk_tab.open().text()
    desk_tab.press("An organization called Salt Guild")
    assert verdicts(table.turn("Bo")) == ["success"]
    assert table.folder.snapshot().judged(1).closing.row("reputations", "Bo", "Salt Guild").number("rank") == 1


def test_an_action_that_a_note_holds_up_is_in_the_queue_after_the_close(table, desk_tab):
    desk_tab.press("Slag Hills")
    assert "What does Ferry mean by “Slag”? The answer is: Slag Hills." in desk_tab.text(".said")
    assert "Nothing needs you yet" in desk_tab.text()
    table.close(1)
    table.save()
    assert "The line does not make the organization clear." in desk_tab.open().text(".queue")
    desk_tab.press("Failure")
    assert verdicts(table.turn()) == ["failure"]
