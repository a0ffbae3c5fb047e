import re
from itertools import cycle
from random import Random

import pytest

from engine.gm_requests import dice_range
from tests.support.commands import cli
from tests.support.desk import HOSTILE, Tab
from tests.support.games import turn
from tests.support.sheets import bring
from thread_reader import UserError
from thread_reader.rulings import RulingMaker, undo
from thread_reader.rulings.dice import owed_rolls
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

WORLD = """Player,Realm,Title,Dip,Mil,Ind,Fai,Int,Ruler,Capital,Units,Naval units,Technologies,Doctrines
Ann,Amber,none,4,3,5,2,3,Queen Maud,1,6,3,Sailing,none
Bo,Birch,none,4,3,5,2,3,Duke Osric,2,6,0,Masonry,none

Regions
Region,Name,Owner,Kind,Unrest,Borders,Natives,Coastal
1,Holm,Amber,populated,stable,"2 river, 5, 20 deep",0,yes
2,Orm,Birch,populated,stable,"1 river, 5",0,no
5,Tarn,none,populated,stable,"1, 2",0,no
20,The Gulf,none,ocean,stable,"1 deep, 21 deep",0,yes
21,Skerry,none,populated,stable,"20 deep, 22",1,yes
22,Ness,none,populated,stable,21,2,yes

Heroes
Hero,Realm,Hero score,Status
Brenn,Amber,9,free
"""
NORBAYNE = """Player,Realm,Title,Dip,Mil,Cur,Mag,Luck,Capital,Technologies,Tactic
Ann,Amber,none,5,6,5,5,2,1,none,none
Bo,Birch,none,4,6,3,2,2,2,none,none

Regions
Region,Owner,Kind,Population,Land,Stable,Borders,Defence
1,Amber,land,10000,6,yes,2,0
2,Birch,land,6000,6,yes,1,1
"""
ATTACK, DEFENCE = "[Mil] Attack region 2 with 4 units", "[Mil] Defend region 2 with 3 units"


def war(table, attack=ATTACK, defence=DEFENCE, closed=True, rules="mw-alpha"):
    table.configure(f'rules = "{rules}"', dice=True)
    bring(table, WORLD if rules == "mw-alpha" else NORBAYNE)
    table.open(1)
    table.forum.roll("Ann", "To war.")
    for player, order in (("Ann", attack), ("Bo", defence)):
        table.forum.post(player, turn(order) if rules == "mw-alpha" else order)
    if closed:
        table.close(1)
    table.save()


def maker(table):
    return RulingMaker(table.folder, None, None, "so it was meant")


def army(table, player="Ann"):
    return next(a for front in table.summary()["fronts"] for a in front["armies"] if a["player"] == player)


def terms(table, player="Ann"):
    return {term["name"]: term["value"] for term in army(table, player)["terms"] if term["takes"]}


def sums(table):
    maker(table).roll_all(Random(3))
    return "\n".join(made["text"] for news in table.summary()["news"] for made in news["sums"])


def test_a_front_is_shown_as_read_before_the_close_and_each_note_repeats_its_own_orders(table):
    war(table, f"{ATTACK}, led by Brenn\nDoctrine: Skirmishing\nDuel: challenge", closed=False)
    assert terms(table) == {
        "side": "attacks",
        "units": "4",
        "naval units": "0",
        "commander": "Brenn",
        "score": "9",
        "route": "2",
        "border": "river",
        "doctrine": "Skirmishing",
        "duel": "challenges",
    }
    assert "The defence adds 2 (river)." in cli("fronts", cwd=table.home).stdout
    ann, bo = table.report("notes").split("Bo (Birch)")
    assert "Attacks Orm (region 2). Units: 4; commander: Brenn; score: 9" in ann
    assert "Defends Orm (region 2). Units: 3; commander: Duke Osric, the ruler" in bo
    assert "Brenn" not in bo


def test_the_battle_is_fought_as_the_gm_corrects_it_and_an_undo_takes_that_back(table):
    war(table)
    ruling = maker(table).army("Amber", "Orm", {"units": "5", "commander": "bre", "route": "5-2"})
    assert "route: 5, 2 (distance 2) (set by the GM); border: plain" in table.report("notes")
    maker(table).army("Bo", "2", {"score": "7"})
    rolled = sums(table)
    assert "9 (commander) + 5 (units)" in rolled and "7 (commander) + 3 (units) =" in rolled
    undo(table.folder, ruling.id, None)
    assert "3 (units) + 2 (river)" in sums(table)


@pytest.mark.parametrize(
    ("values", "owed"),
    [({"doctrine": "reckless"}, "Maneuvering"), ({"duel": "challenges"}, "Duel")],
)
def test_a_corrected_doctrine_or_challenge_brings_its_rolls(table, values, owed):
    war(table, defence=f"{DEFENCE}\nDuel: accept")
    assert owed not in table.report("summary")
    maker(table).army("Ann", "2", values)
    assert f"{owed}, region 2: Amber" in table.report("summary")


@pytest.mark.parametrize("order", ["[Mil] Attack region 2 with 40 units", "[Mil] Attack region 2"])
def test_an_order_that_cannot_fight_is_shown_and_fights_once_its_count_is_set(table, order):
    war(table, order)
    assert not table.summary()["rolls_owed"]
    maker(table).army("Ann", "2", {"units": "4"})
    assert "4 (units)" in sums(table)


def test_an_attacker_can_be_made_a_defender(table):
    war(table)
    maker(table).army("Ann", "2", {"side": "defends"})
    assert [front["quiet"] for front in table.summary()["fronts"]] == [True]


def test_a_new_commander_or_reading_outdates_what_was_set_before(table):
    war(table)
    maker(table).army("Ann", "2", {"score": "5", "units": "2"})
    maker(table).army("Ann", "2", {"commander": "Brenn"})
    assert (terms(table)["score"], terms(table)["units"]) == ("9", "2")
    maker(table).reading("Ann", "1", "[Mil] Attack region 2 with 6 units")
    assert (terms(table)["score"], terms(table)["units"]) == ("3", "6")


@pytest.mark.parametrize(
    ("region", "values", "message"),
    [
        ("5", {"units": "2"}, "the orders read are for Orm"),
        ("2", {}, "Change one or more of these: side, units"),
        ("2", {"morale": "2"}, "Change one or more"),
        ("2", {"units": "-1"}, "a number from 0"),
        ("2", {"route": "77"}, "regions that the ledger has"),
        ("2", {"commander": "Oda"}, "the ruler; a lesser commander; Brenn"),
    ],
)
def test_a_correction_that_fits_nothing_is_refused(table, region, values, message):
    war(table)
    with pytest.raises(UserError, match=message):
        maker(table).army("Ann", region, values)


def test_private_orders_and_corrections_of_them_reach_no_note(table):
    war(table, f"{ATTACK}\n[private=Gm]Commander: Brenn[/private]", closed=False)
    maker(table).army("Ann", "2", {"doctrine": "Skirmishing", "commander": "Brenn"})
    assert (terms(table)["commander"], terms(table)["doctrine"]) == ("Brenn", "Skirmishing")
    notes = table.report("notes", "json")
    assert "Attacks Orm" in notes and "Brenn" not in notes and "Skirmishing" not in notes


def test_a_secret_attack_is_on_the_gms_front_and_in_no_note(table):
    war(table, "[Mil] Secret action", closed=False)
    maker(table).secret("Ann", "Attack region 2 with 4 units")
    assert "secret" in army(table)["standing"]
    assert "Attacks" not in table.report("notes", "json")


def test_an_army_is_corrected_on_the_desk_and_all_its_dice_are_rolled_in_one_step(table, forum):
    war(table, f"[Mil] Attack region 22 with 4 units and 2 naval units {HOSTILE}")
    tab = Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))).open()
    assert "onerror" in tab.text(".army blockquote") and not tab.page.select("main img, main script")
    tab.press("Correct the army", typed={"set:commander": "Brenn", "set:duel": "refuses"})
    assert "Ann's army for region 22 has commander: Brenn; duel: refuses." in tab.text()
    tab.press("Enter these, and roll the rest")
    assert not table.summary()["rolls_owed"]


@pytest.mark.parametrize("leaning", [(0,), (1,), (0, 1), (1, 0), (0, 0, 1), (1, 1, 0)])
@pytest.mark.parametrize(
    ("rules", "attack", "defence"),
    [
        ("mw-alpha", "[Mil] Attack region 22 with 6 units and 3 naval units\nDoctrine: Skirmishing", DEFENCE),
        ("norbayne", "[Mil] Attack region 2 with 6 units", "[Mil] Defend region 2 with 6 units"),
    ],
)
def test_one_dice_post_serves_every_stage_however_the_dice_fall(table, forum, rules, attack, defence, leaning):
    war(table, attack, defence, rules=rules)
    ends, report = cycle(leaning), owed_rolls(table.folder.snapshot(), None)
    assert report["ahead"]

    def rolled(tag):
        return f"({tag[1]}{tag[2] or ''})[[b]{dice_range(tag[1])[next(ends)] + int(tag[2] or 0)}[/b]]"

    forum.roll("Gm", re.sub(r"\[roll\](\d+d\d+)([+-]\d+)?\[/roll\]", rolled, report["post"]))
    table.save()
    summary = table.summary()
    assert (summary["rolls_owed"], summary["needs_gm"]) == ([], [])
    assert table.turn()["actions"][0]["verdict"] in ("success", "failure")


def test_the_later_stages_are_read_back_from_a_forum_without_roll_tags(table, forum):
    forum.software = "invision"
    war(table, f"{ATTACK}\nRoute: 5 - 2", "[Mil] Intercept Amber's army in region 5 with 3 units")
    post = owed_rolls(table.folder.snapshot(), None)["post"]
    forum.roll("Gm", post.replace("=\n", "= 6\n", 1).replace("=\n", "= 12\n"))
    table.save()
    assert not table.summary()["rolls_owed"]
    assert "Battle, region 5: Birch: 12 (2d10)" in table.report("summary")


def test_a_norbayne_army_is_shown_corrected_and_repeated(table):
    war(table, rules="norbayne")
    assert terms(table) == {"side": "attacks", "units": "4", "commander": "the ruler"}
    maker(table).army("Ann", "2", {"units": "5", "commander": "lesser"})
    assert "Units: 5 (set by the GM); from: region 1; commander: a lesser commander" in table.report("notes")
    assert "3 (half Military) + 5 (units)" in sums(table)


def test_a_battle_keeps_its_dice_and_its_commander_when_the_realms_and_the_hero_are_renamed(table):
    war(table, f"{ATTACK}\nDuel: challenge", f"{DEFENCE}\nDuel: accept")
    maker(table).army("Ann", "2", {"commander": "Brenn"})
    before = re.findall(r"= \d+", sums(table))
    for name, key, column, new in [
        ("realms", "Ann", "realm", "Copper"),
        ("realms", "Bo", "realm", "Alder"),
        ("heroes", "Brenn", "hero", "Ironhand"),
    ]:
        maker(table).ledger(name, [key], column, new)
    assert terms(table)["commander"] == "Ironhand"
    assert (table.summary()["rolls_owed"], table.summary()["needs_gm"]) == ([], [])
    assert re.findall(r"= \d+", sums(table)) == before


def test_the_front_of_a_region_with_a_name_shows_what_came_of_it(table, forum):
    war(table)
    tab = Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now)))
    front = tab.open().press("Roll them all here").text(".front")
    assert "Orm (region 2)" in front and "What came of it" in front
