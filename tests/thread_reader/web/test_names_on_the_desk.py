"""A doubtful name is one question on the desk, and its answer lasts."""

import pytest

from tests.support.desk import Tab
from tests.support.games import codes, turn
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
