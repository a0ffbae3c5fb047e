import io
import re
import zipfile
from datetime import date

import pytest
from openpyxl import load_workbook
from openpyxl.styles import Font

from tests.support.commands import cli
from tests.support.sheets import (
    REALMS,
    bring,
    export,
    ledger,
    paste,
    plan,
    rule,
    value,
    workbook,
)
from thread_reader import UserError
from thread_reader.spreadsheets.exporting import formula_warnings

PLAYERS = [["Player", "Realm", "Dip", "Treasure"], ["Ann", "Slag", 4, 7]]
SHEET = "xl/worksheets/sheet1.xml"


def rewritten(data, pattern, new, part=""):
    out, count = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out, "w") as target:
        for name in source.namelist():
            text, found = re.subn(pattern, new, old := source.read(name).decode())
            target.writestr(name, text if part in name else old)
            count += found * (part in name)
    assert count
    return out.getvalue()


def merged(rows, *spans):
    cells = "".join(f'<mergeCell ref="{span}"/>' for span in spans)
    return rewritten(workbook(Mine=rows), "</sheetData>", f"</sheetData><mergeCells>{cells}</mergeCells>")


def with_cell(name, xml):
    return rewritten(workbook(Mine=PLAYERS), f'<c r="{name}".*?</c>', f'<c r="{name}" {xml}</c>', SHEET)


def ann(table):
    return [value(table, "realms", "Ann", column) for column in ("realm", "diplomacy", "treasure")]


@pytest.mark.parametrize(
    ("pattern", "new"),
    [
        (r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/", r"purl.oclc.org/ooxml/\1/"),
        ("<fill>.*?</fill>", "<fill/>"),
        ('<family val="2" ?/>', '<family val="99"/>'),
        ("<cellXfs.*</cellXfs>", ""),
        ('<dimension ref="A1:D2"', '<dimension ref="A1"'),
        ("<pageMargins ", '<pageMargins odd="1" '),
        ("<workbookView ", '<workbookView odd="1" '),
        (r"\d{4}-\d\d-\d\dT[\d:]+Z", "last week"),
        (r' r="[A-D]?\d"', ""),
        ("<v>4</v>", "<v>3.9999999999999996</v>"),
        ("<v>4</v>", "<f>2+2</f><v>4</v>"),
        ("<t>Slag</t>", '<r><rPr><b val="on"/><odd/></rPr><t>Sl</t></r><r><t>ag_x000D_</t></r>'),
    ],
)
def test_what_other_programs_write_is_read(table, pattern, new):
    assert not bring(table, rewritten(workbook(Mine=PLAYERS), pattern, new)).notes
    assert ann(table) == ["Slag", 4, 7]


def test_escaped_letters_are_read(table):
    bring(table, rewritten(workbook(Mine=PLAYERS), "Slag", "Old_x000D__x000A_Slag_xD83D__xDC51_"))
    assert ann(table)[0] == "Old Slag👑"


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        ("><f>C2+3</f>", "Cell D2 of the tab Mine of s.csv holds a formula whose value was not saved"),
        ("><f>C2+3</f><v>0</v>", "Cell D2 .* not saved"),
        ('t="e"><v>#SPILL!</v>', "Cell D2 .* #SPILL!"),
        ('t="e"><v>#N/A</v>', "“#N/A” was taken for unknown in D2"),
        ('t="d"><v>2025-03-05</v>', "Cell D2 .* date"),
        ('t="str"><v>-</v>', "“-” was taken for unknown in D2"),
        ('t="str"><f>""</f><v></v>', "^$"),
    ],
)
def test_a_cell_without_a_value_is_named(table, xml, words):
    assert re.search(words, " ".join(bring(table, with_cell("D2", xml)).notes))
    assert ann(table) == ["Slag", 4, None]


@pytest.mark.parametrize("name", ["A1", "A2", "C2"])
def test_an_unsaved_formula_for_a_player_or_a_score_stops_the_import(table, name):
    data = workbook(Mine=[["Player", "Title", "Dip"], ["Ann", "none", 4]])
    with pytest.raises(UserError, match=f"Cell {name} .* not saved"):
        plan(table, rewritten(data, f'<c r="{name}".*?</c>', f'<c r="{name}"><f>X9</f></c>', SHEET))


def test_a_date_or_a_percentage_is_no_region_and_no_number(table):
    book, out = load_workbook(io.BytesIO(workbook(Mine=PLAYERS))), io.BytesIO()
    sheet = book.active
    sheet["E1"], sheet["E2"], sheet["D2"].number_format = "Claims", date(2025, 3, 5), "0%"
    book.save(out)
    notes = " ".join(bring(table, out.getvalue()).notes)
    assert (value(table, "realms", "Ann", "claims"), ann(table)[2]) == (None, None)
    assert "Cell E2" in notes and "“700%”" in notes


def test_a_merged_name_holds_for_each_row_and_other_merges_are_named(table):
    rows = [["Region", "Owner", "Posts", "TP 1", "TP 2"], ["The 3 isles"], [7, "Ann", 2, "open"], [8], [9]]
    notes = " ".join(bring(table, merged(rows, "A2:E2", "B3:B4", "C3:C4", "D3:E3")).notes)
    found = {row.name: [row.value(c) for c in ("owner", "posts", "post_2")] for row in ledger(table).rows("regions")}
    assert found == {"7": ["Ann", 2, None], "8": ["Ann", None, None], "9": [None] * 3}
    assert re.findall(r"\w+:\w+", notes) == ["A2:E2", "C3:C4", "D3:E3"]


def test_a_merged_key_holds_for_each_of_its_rows(table):
    bring(table, REALMS)
    bring(table, merged([["Realm", "Org", "Rank"], ["Slag", "Guild", 2], [None, "Choir", 1]], "A2:A3"))
    assert value(table, "reputations", "Ann/Choir", "rank") == 1


def test_a_hidden_tab_does_not_lead_and_far_cells_are_mentioned(table):
    data = workbook(Old=[[*PLAYERS[0], "Mil"], ["Ann", "Slag", 1, 1, 1]], Now=[*PLAYERS, {"DZ": "far"}])
    notes = " ".join(bring(table, rewritten(data, '(name="Old"[^>]*)visible', r"\1hidden")).notes)
    assert ann(table) == ["Slag", 4, 7] and "Old is hidden" in notes and "100 columns of the tab Now" in notes


@pytest.mark.parametrize(
    "data",
    [
        workbook(Mine=PLAYERS)[:900],
        rewritten(workbook(Mine=PLAYERS), "</sheetData>", ""),
        rewritten(workbook(Mine=PLAYERS, More=PLAYERS), "sheet2.xml", "gone.xml"),
        with_cell("A2", 't="s"><v>99</v>'),
    ],
    ids=["cut", "broken", "tab missing", "text missing"],
)
def test_a_damaged_workbook_gets_advice(table, data):
    with pytest.raises(UserError, match="save or export it as XLSX"):
        plan(table, data)


@pytest.mark.parametrize(
    "headings",
    [
        "Realm,Guild,,Choir,\n,Favors,Rep,Favors,Rep",
        ",Guild,,Choir,\nRealm,Favors,Rep,Favors,Rep",
        "Realm,Guild,Guild,Choir,Choir\n,Favors,Rank,Favors,Rank",
    ],
)
def test_a_grid_under_two_rows_of_headings_is_read_and_written_back(table, headings):
    bring(table, REALMS)
    bring(table, f"Reputations\n{headings}\nSlag,1,2,3,-1\n")
    rule(table, "reputations", "Ann/Mint", "favors", 4, after=False)
    bring(table, export(table, ["reputations"], 1, own_layout=True).text())
    rows = {row.key[1]: (row.value("rank"), row.value("favors")) for row in ledger(table).rows("reputations")}
    assert rows == {"Guild": (2, 1), "Choir": (-1, 3), "Mint": (None, 4)}


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Player,Scores,,Treasure\n,Dip,Mil,\nAnn,4,3,7", {"diplomacy": 4, "military": 3, "treasure": 7}),
        (",Land,Naval\nPlayer,Units,Units\nAnn,4,3", {"units": 4, "naval_units": 3}),
        (",Naval\nPlayer,Units\nAnn,3", {"naval_units": 3}),
        ("Player,Dip,,Mil,\n,Gain,Score,Gain,Score\nAnn,1,4,0,3", {"diplomacy": 4, "military": 3}),
        ("Player,Dip,,Treasure\n,Last round,Now,\nAnn,3,4,7", {"treasure": 7}),
        ("Round 3,Scores,\nPlayer,Dip,Mil\nAnn,4,3", {"diplomacy": 4, "military": 3}),
        ("Player,Realm,Dip,Notes\nAnn,,,Faith", {}),
        ("Region,Trading posts,\n,1,2\n7,Ann,open", {"post_1": "Ann", "post_2": ""}),
    ],
)
def test_a_list_under_two_rows_of_headings(table, text, cells):
    (read,) = plan(table, text).tables[0].read.rows.values()
    assert {name: cell for name, cell in read.items() if name not in ("player", "region")} == cells


def test_values_under_no_heading_are_mentioned(table):
    assert "have no heading, and were not used: C." in plan(table, "Player,Dip,,Mil\nAnn,4,5,3").notes[0]


def test_pasted_cells_keep_their_quotation_marks(table):
    paste(table, 'Player|Realm|Techs\nAnn|"Free" Slag|"Sailing\n""Deep"" Mining"\n')
    assert (ann(table)[0], value(table, "realms", "Ann", "technologies")) == (
        '"Free" Slag',
        ("Sailing", '"Deep" Mining'),
    )


def test_an_export_in_the_gms_layout_names_the_formulas_that_it_would_overwrite(table):
    bring(table, workbook(Mine=PLAYERS))
    assert not formula_warnings(table.folder, export(table, number=1, own_layout=True))
    bring(table, with_cell("D2", "><f>C2+3</f><v>7</v>"))
    assert "Mine has formulas in D2" in cli("ledger", "export", "--round", "1", "--own-layout", cwd=table.home).stderr
    bring(table, "Player,Dip,Share\nAnn,4,-2.5\n")
    made = export(table, number=1, own_layout=True)
    assert "overwrites formulas" in formula_warnings(table.folder, made)[0]
    assert made.text().endswith(",-2.5\n") and load_workbook(io.BytesIO(made.workbook())).active["C2"].value == -2.5


@pytest.mark.parametrize("column", ["Claims", "Capital"])
@pytest.mark.parametrize("cell", [14.15, 14.1, "14 15", "14 and 15", "14-16", "14-Mar", "3/5/2025"])
def test_regions_that_run_together_are_named_and_not_read_as_the_first(table, column, cell):
    assert_named(table, workbook(Mine=[["Player", column], ["Ann", cell]]), "realms", "Ann", column.lower())


@pytest.mark.parametrize("cell", [14.15, 14150, "12, 14 15 river"])
def test_borders_that_run_together_are_named(table, cell):
    assert_named(table, workbook(Mine=[["Region", "Borders"], [9, cell]]), "regions", "9", "borders")


def assert_named(table, data, *cell):
    assert "was not used" in " ".join(plan(table, data).notes)
    bring(table, data)
    assert value(table, *cell) is None


def test_a_list_of_regions_may_have_remarks(table):
    bring(table, workbook(Mine=[["Player", "Claims"], ["Ann", "14.0; Orm (15); 16 (since round 2)"]]))
    assert value(table, "realms", "Ann", "claims") == ("14", "15", "16")


def test_a_cell_that_is_struck_through_is_named_and_not_used(table):
    book, data = load_workbook(io.BytesIO(workbook(Mine=PLAYERS))), io.BytesIO()
    book["Mine"]["D2"].font = Font(strike=True)
    book.save(data)
    assert_named(table, data.getvalue(), "realms", "Ann", "treasure")
