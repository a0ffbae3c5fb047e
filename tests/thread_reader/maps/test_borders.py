"""The map's borders in the ledger, and the commands that bring them in."""

import json
import subprocess
import sys

import pytest

from tests.support.commands import cli
from tests.support.games import turn
from tests.support.maps import POINTS, bring_in_map, eight_regions
from tests.support.sheets import REALMS, bring, export, ledger, value, workbook
from thread_reader.closing.finalizing import finalize
from thread_reader.errors import UserError
from thread_reader.maps.borders import GameBorders, name_colours
from thread_reader.maps.drafts import draft_from_map
from thread_reader.maps.game_map import load_map
from thread_reader.maps.importing import import_map
from thread_reader.maps.points import Mark, read_points
from thread_reader.rulings import RulingMaker
from thread_reader.store.database import Database


def cell(table, region, number=1):
    return value(table, "regions", region, "borders", number)


def settle(table, one, other, kind):
    return GameBorders(table.folder).settle({(one, other): kind}, lambda n: RulingMaker(table.folder, n, None, "so"))


def play(table, number, *lines):
    table.open(number)
    table.forum.post("Ann", turn(*lines or ["[Ind] Hoard treasure"]))
    table.close(number)
    table.save()


def test_the_borders_fill_the_ledger_also_of_a_game_that_starts_in_a_later_round(table):
    bring_in_map(table.folder)
    assert cell(table, "1") == ("2 river", "5 mountain") and cell(table, "6") == ("2", "5", "7")
    play(table, 12)
    assert cell(table, "1", 12) == ("2 river", "5 mountain")


@pytest.mark.parametrize("map_first", [True, False])
def test_a_whole_sheet_keeps_the_map_and_gets_no_rows_from_it(table, map_first):
    steps = [lambda: bring_in_map(table.folder), lambda: bring(table, "Region,Owner\n1,Ann\n2,none\n", 2)]
    play(table, 1)
    play(table, 2)
    for step in steps if map_first else reversed(steps):
        step()
    assert [row.name for row in ledger(table, 2).sorted_rows("regions")] == ["1", "2"]
    assert cell(table, "2", 2) == ("1 river", "3", "6")


def test_the_map_switches_on_adjacency_also_for_regions_that_the_sheet_leaves_out(table):
    bring(table, REALMS)
    bring(table, "Region,Owner,Kind\n1,Ann,populated\n")
    play(table, 1, "[Ind] Explore region 2 - 15", "[Ind] Explore region 8 - 15")
    assert table.turn()["actions"][1]["verdict"] != "invalid"
    bring_in_map(table.folder)
    assert [action["verdict"] for action in table.turn()["actions"]] == ["success", "invalid"]


def test_an_army_marches_by_the_maps_borders_and_unlisted_land_on_the_way_is_unchecked(table):
    bring(table, "Player,Title,Dip,Mil,Ind,Fai,Int,Units,Technologies\nAnn,none,4,3,5,2,3,4,none\n")
    bring(table, "Region,Owner,Kind,Natives\n1,Ann,populated,0\n4,none,populated,1\n")
    bring_in_map(table.folder)
    play(table, 1, "[Mil] Attack region 4 with 3 units")
    assert table.turn()["actions"][0]["unchecked"] == [f"whether the army can enter region {each}" for each in "23"]


def test_the_ledgers_own_borders_stand_until_the_gm_settles_each_difference(table):
    bring(table, 'Region,Borders\n1,"2 light blue, 6"\n2,\n5,\n6,\n')
    bring_in_map(table.folder)
    assert [cell(table, region) for region in "1256"] == [
        ("2 light blue", "6"),
        ("1 river", "3", "6"),
        ("6",),
        ("1", "2", "5", "7"),
    ]
    assert list(map(str, GameBorders(table.folder).differences)) == [
        "1 and 5: no border in the ledger, mountain on the map",
        "1 and 6: plain in the ledger, no border on the map",
    ]
    assert len(settle(table, "1", "5", "mountain")) == 1 and not settle(table, "1", "6", "")
    assert cell(table, "1") == ("2 light blue", "6", "5 mountain") and not GameBorders(table.folder).differences
    assert len(settle(table, "1", "6", None)) == 1 and cell(table, "6") == ("2", "5", "7")


def test_an_old_export_does_not_undo_a_correction_and_a_new_value_in_a_sheet_stands(table):
    bring(table, "Region,Owner\n1,Ann\n2,none\n")
    bring_in_map(table.folder)
    exported = export(table, ["regions"]).text()
    settle(table, "1", "2", "hill")
    bring(table, exported.replace("2,,none", "2,Fens,none"))
    assert cell(table, "1") == ("2 hill", "5 mountain") and value(table, "regions", "2", "name") == "Fens"
    bring(table, "Region,Owner,Borders\n1,Ann,3\n")
    assert cell(table, "1") == ("3",)


def test_a_finalized_round_keeps_the_borders_that_it_was_judged_by(table):
    bring_in_map(table.folder)
    play(table, 1)
    finalize(table.folder, 1, None, confirmed=True)
    settle(table, "1", "2", None)
    assert (cell(table, "1", 1), cell(table, "1", 2)) == (("2 river", "5 mountain"), ("5 mountain",))
    draft_from_map(table.folder, remove=True)
    assert not ledger(table, 2).rows("regions")


def test_the_gms_answers_outlast_a_new_import_and_a_confirmed_border_follows_its_colour(table):
    bring_in_map(table.folder)
    settle(table, "1", "8", "deep")
    settle(table, "1", "2", "river")
    import_map(table.folder, "again.png", eight_regions(), [Mark(*each) for each in POINTS.items()])
    assert cell(table, "1") == ("2 river", "5 mountain", "8 deep")
    name_colours(table.folder, {"#1040e0": "deep"})
    assert cell(table, "1") == ("2 deep", "5", "8 deep")


def test_rules_that_know_no_kinds_of_border_get_bare_neighbours_under_the_gms_own_keys(table):
    table.configure(game='rules = "norbayne"')
    bring(table, "Region,Owner\nRegion 01,Ann\n")
    bring_in_map(table.folder)
    assert [row.value("borders") for row in ledger(table).rows("regions")] == [("2", "5")]


def test_the_commands_import_list_and_correct_and_a_refusal_or_a_backup_loses_nothing(table):
    (table.home / "map.png").write_bytes(eight_regions())
    rows = "Region,X,Y\n" + "".join(f"{region},{x},{y}\n" for region, (x, y) in POINTS.items())
    (table.home / "points.csv").write_text(rows)
    (table.home / "twice.csv").write_text(f"{rows}9,20,20\n")
    bring(table, "Region,Borders\n4,none\n")
    words = ("map", "import", "map.png", "--border", "1040e0=Deep Water", "--border", "red=lava", "--points")
    done = cli(*words, "points.csv", "--prefer", "map", cwd=table.home)
    assert "8 regions and 10 borders" in done.stderr and "count these kinds of border as plain: lava" in done.stdout
    refused = cli(*words, "twice.csv", cwd=table.home)
    assert refused.returncode == 1 and "1 and 9 lie in one region" in refused.stderr
    assert cli("map", "border", "5", "01", "none", cwd=table.home).returncode == 0
    borders = json.loads(cli("map", "borders", "--format", "json", cwd=table.home).stdout)["borders"]
    assert len(borders) == 9
    assert borders[:2] == [{"regions": ["1", "2"], "kind": "deep water"}, {"regions": ["2", "3"], "kind": None}]
    copy = Database(table.folder.back_up(None)).read(load_map)
    assert (copy.picture, copy.points, copy.shapes[150, 350]) == (eight_regions(), POINTS, 8)


def test_judging_a_game_with_a_map_loads_no_picture_library(table):
    bring_in_map(table.folder)
    play(table, 1)
    script = "import sys, thread_reader.cli, thread_reader.web.app; thread_reader.summarize(sys.argv[1]); "
    script += "sys.exit(bool({'PIL', 'numpy', 'scipy'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", script, table.home / "config.toml"]).returncode == 0


@pytest.mark.parametrize(
    "data",
    [
        "Region,X,Y\n7,1200,30\n47A,5,6\n",
        "My map\r\n\r\n y (px) ;Notes; X;REGION\r\n30,4;hilly;1 200;007\r\n;;;\r\n6;;5,0;Region 47a\r\n".encode(
            "utf-16"
        ),
        workbook(Notes=[["none"]], Points=[["Region", "X", "Y"], [7.0, 1200.4, 30], ["47A", 5, 6], ["47A", 5, 6]]),
    ],
    ids=["plain", "as typed", "workbook"],
)
def test_a_file_of_points_is_read_as_people_save_it(table, data):
    assert read_points(data, "p", table.folder.config.pack) == [("7", (1200, 30)), ("47A", (5, 6))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,20,30\n", "needs a row with the headings"),
        ("Region,X,Y\n1,20,\n", "Row 2 of p: Y is empty"),
        ("Region,X,Y\n1,2,3\nOrm,20,30\n", "Row 3 of p: “Orm” is no region's number"),
        ("Region,X,Y\n1,1.200,30\n", "decimals or thousands"),
        ("Region,X,Y\n1,1,200,30\n", "more cells than headings"),
        ("Region,X,Y\n" + "".join(f"{n},{n},1\n" for n in range(2001)), "limit of 2,000 points"),
    ],
    ids=range(6),
)
def test_a_file_of_points_that_could_be_misread_is_refused(table, text, message):
    with pytest.raises(UserError, match=message):
        read_points(text, "p", table.folder.config.pack)
