import pytest

from tests.support.desk import Tab
from tests.support.games import UNIT, turn, verdicts
from tests.support.sheets import bring, paste, value
from thread_reader.rulings import RulingMaker
from thread_reader.spreadsheets.grids import as_text, text_readings
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

OWN = "Member,Nation,Army,My notes\nAnn,Slag,2,likes boats\nBo,The Ferry,1,\n"


def opened(table, path):
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: table.forum.now))).open(path)


@pytest.fixture
def game(table, forum):
    bring(table, OWN)
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.close(1)
    table.save()
    return table


def test_cells_from_after_the_results_come_in_the_gms_layout_and_go_back_to_that_moment(game):
    tab = opened(game, "/round/1/ledger?at=after").press("Cells to paste")
    cells = tab.page.pre.text
    assert cells.splitlines()[:2] == ["Member\tNation\tArmy\tMy notes", "Ann\tSlag\t3\tlikes boats"]
    tab.open(tab.page.find("a", string="Back to the ledger")["href"]).press("Preview the changes", cells=cells)
    assert "as round 2 opens" in tab.press("Store the sheet").text(".said")
    assert [value(game, "realms", "Ann", "units", number) for number in (1, 2)] == [2, 3]


def test_results_pasted_as_the_round_opens_are_asked_about(game):
    tab = opened(game, "/round/1/ledger?at=opens").press("Preview the changes", cells="Player\tUnits\nAnn\t5\n")
    assert "count twice" not in tab.text()
    tab.open("/round/1/ledger?at=opens").press("Preview the changes", cells="Player\tUnits\nAnn\t3\nBo\t4\n")
    assert "count twice" in tab.text()
    tab.open(tab.page.find("a", string="Take them as round 2 opens")["href"]).press("Store the sheet")
    assert [value(game, "realms", player, "units", 2) for player in ("Ann", "Bo")] == [3, 4]
    tab.press("Undo")
    assert value(game, "realms", "Bo", "units", 2) == 1


def test_taking_a_sheet_back_restores_the_one_before_and_can_be_undone(game):
    bring(game, OWN.replace("Slag,2", "Slag,6"))
    tab = opened(game, "/round/1/ledger").press("Take it back")
    assert value(game, "realms", "Ann", "units") == 2
    assert "Sheets in force 1" in tab.press("Undo").text()
    assert value(game, "realms", "Ann", "units") == 6


def test_a_preview_that_is_out_of_date_stores_nothing(game):
    tab = opened(game, "/round/1/ledger").press("Preview the changes", cells="Player\tUnits\nAnn\t5\n")
    paste(game, "Player|Units\nAnn|9\n")
    assert "has changed since this preview" in tab.press("Store the sheet").text(".said.failed")
    assert value(game, "realms", "Ann", "units") == 9


@pytest.mark.parametrize(
    ("open_table", "cells", "stored"),
    [
        ("heroes", "Name\tRealm\nBrenn\tSlag\n", "Heroes"),
        ("reputations", "Realm\tSalt Guild\nSlag\t2\n", "Reputations"),
        ("reputations", "Realm\tTreasure\nSlag\t2\n", "Realms"),
        ("realms", "Region\tPlayer\tUnrest\n2\tAnn\tunrest\n", "Regions"),
        ("realms", "Bo\tThe Ferry\t7\tno headings\n", "Realms"),
    ],
)
def test_a_paste_is_taken_for_the_open_table_unless_it_fits_another_better(game, open_table, cells, stored):
    tab = opened(game, f"/round/1/ledger?table={open_table}").press("Preview the changes", cells=cells)
    assert f"Stored {stored}," in tab.press("Store the sheet").text(".said")


@pytest.mark.parametrize(
    "text", ['"Iron" Ida', '"Ida"', 'Ida "the Red"', "+1 to Buyout", "- a note", "@Ann", "'Tis", 'two\n"lines"']
)
def test_a_text_cell_goes_to_a_spreadsheet_and_back_as_it_is(text):
    cells = as_text([["Hero", "Note"], ["Brenn", text]], "\t")
    assert "\t'" not in cells.replace("'Tis", "") and not cells.split("\t")[2].startswith(("@", "+", "-"))
    assert [["Hero", "Note"], ["Brenn", text]] in [tab.lines for tab in text_readings(cells, "a paste")]


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ('Hero\tRealm\n"Ida"\tSlag\n', '"Ida"'),
        ('"Hero"\t"Realm"\n"Ida"\t"Slag"\n', "Ida"),
        ('Hero,Realm\n"Iron" Ida,Slag\n', '"Iron" Ida'),
    ],
)
def test_quotation_marks_that_belong_to_a_name_stay(table, cells, name):
    paste(table, cells)
    assert value(table, "heroes", name, "realm") == "Slag"


def test_a_cells_history_says_who_ruled_when_and_why(game):
    RulingMaker(game.folder, 1, None, "A bribe.").ledger("realms", ["Ann"], "units", "4")
    tab = opened(game, '/round/1/ledger?row=["Ann"]&column=units')
    assert "4 ruling 1 in round 1 Gm, Thu 9 Jan 2025, 12:23 UTC: A bribe." in tab.text("section ul")


def test_a_hero_is_renamed_by_choosing_the_name(game):
    paste(game, "Hero|Realm|Score\nBrenn|Slag|9\n")
    tab = opened(game, "/round/1/ledger?table=heroes")
    tab.open(tab.page.select_one("tbody th a")["href"]).press("Rename it", name="Brenn Ironhand")
    assert tab.text("tbody") == "Brenn Ironhand Slag 9 Brenn"


def test_a_town_is_renamed_by_choosing_its_name(table, forum):
    table.configure('rules = "fable"')
    table.open(1)
    forum.post("Ann", "Research Loom (1 wealth)")
    table.save()
    paste(table, "Empire|Town|Garrison|Buildings\nAnn|Town 2|Archers|Town Centre\n")
    tab = opened(table, "/round/1/ledger?table=towns")
    tab.open(tab.page.select_one("tbody th a")["href"]).press("Rename it", name="Saltmarket")
    assert tab.text("tbody").startswith("Ann Saltmarket Town Centre Archers")


def test_a_price_that_is_entered_as_the_queue_asks_settles_the_action(table, forum):
    table.configure('rules = "birthright"')
    table.open(1)
    forum.post("Ann", "Action 1: Muster 1 unit of archers")
    table.close(1)
    table.save()
    tab = opened(table, "/")
    assert "Enter it in the ledger's Prices table" in tab.text(".queue")
    tab.open(tab.page.find("a", string="The Prices table")["href"].replace("at=opens", "at=after"))
    tab.press("Add it", key="Archers", column="gb", value="2")
    assert verdicts(table.turn()) == ["success"]


@pytest.mark.parametrize(
    ("player", "column", "typed", "opens_with"),
    [("Ann", "units", "6", 5), ("Bo", "units", "4", 4), ("Ann", "units", "0", 2)],
)
def test_a_corrected_result_is_the_value_that_was_typed(game, player, column, typed, opens_with):
    tab = opened(game, f'/round/1/ledger?at=after&row=["{player}"]&column={column}')
    tab.press("Correct a mistake", value=typed)
    assert tab.page.select_one("[name=value]")["value"] == typed
    assert value(game, "realms", player, column, 1) == opens_with


def test_a_value_that_was_set_after_the_results_is_corrected_there(game):
    tab = opened(game, '/round/1/ledger?at=after&row=["Ann"]&column=units').press("Set it", value="7")
    assert "yours takes their place" in tab.press("Correct a mistake", value="8").text(".said")
    assert [value(game, "realms", "Ann", "units", number) for number in (1, 2)] == [2, 8]


def test_a_history_does_not_show_the_forums_id_of_a_post(game):
    assert "3 a post in round 1" in opened(game, '/round/1/ledger?at=after&row=["Ann"]&column=units').text()
