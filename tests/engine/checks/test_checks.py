import pytest

from engine.pack_loading import load_pack
from engine.verdicts import verdicts as judging
from tests.support.games import alarms, codes, turn, verdicts
from thread_reader import check_post
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

UNIT, HOARD = "[Mil] Raise a unit", "[Ind] Hoard treasure"
CITY, POST = "[Ind] Special 5: Raise City in region 3", "[Ind] Create Trading Post in region 3"


def sheet(table, rows, number=1):
    text = f"Player,Realm,Title,Diplomacy,Military,Industry,Faith,Intrigue,Aliases,State faith\n{rows}"
    store_plan(table.folder, plan_import(table.folder, SheetInput(text.encode(), "realms.csv"), number))


def play(table, *turns, first=1):
    for number, text in enumerate(turns, first):
        table.open(number)
        table.forum.post("Ann", text)
        table.close(number)
    table.save()
    return table.turn()


@pytest.mark.parametrize(
    ("line", "verdict", "found"),
    [
        ("[Ind] Buyout 7.1 - 12", "success", []),
        ("[Ind] Buyout 7.1 - 11", "failure", ["target-missed"]),
        ("[Ind] Buyout 7.1 - 11, success", "failure", ["target-missed", "false-claim"]),
        ("[Ind] Buyout 7.1 - 17, great success", "success", []),
        ("[Ind] Buyout 7.1 - success", "success", []),
        ("[Ind] Buyout 7.1", "pending", ["roll-missing"]),
        ("[Ind] Buyout 7.1 - 14, but Slag rolled higher so failure", "gm-decides", []),
        ("[Ind] Expedition north - 16", "great-success", []),
        ("[Ind] Expedition north - 15, great success", "success", ["false-claim"]),
        ("[Dip] New capital in region 4 - 16", "success", []),
        ("[Dip] Raise reputation with the Guild 2->3, rolled 13", "failure", ["target-missed"]),
        ("[Dip] Raise reputation with the Guild -2 -> -1, rolled 14", "success", []),
        ("[Dip] Raise reputation with the Guild, 11, success", "success", []),
        ("[Dip] Press claim on 9 (2/2)", "success", []),
        ("[Mil] Purge the holy order in region 9 - 15", "failure", ["target-missed"]),
        ("[Mil] Sack the city in region 9 - 13", "failure", ["target-missed"]),
        ("[Mil] Sack TP 1 in region 9 - 13", "pending", []),
        ("[Mil] Attack region 9 with 3 units", "pending", []),
        ("[Int] Raid 9.1 - 9", "pending", []),
        ("[Int] Investigate the bells - 15", "gm-decides", []),
        ("[Faith] Count the stars", "success", []),
        ("[Faith] Raise a unit", "gm-decides", ["wrong-attribute"]),
        ("[Faith] Host a vigil for the drowned", "success", []),
        ("[Faith] Create an artifact", "invalid", ["score-too-low"]),
        ("[Ind] Buyout 7.1 - 2d6+5 = 19", "gm-decides", ["roll-tampered"]),
        ("[Ind] Buyout 7.1 - 2d6 (2, 3) + 5 = 13", "gm-decides", ["total-mismatch"]),
        ("[Ind] Buyout 7.1 - 27", "gm-decides", ["modifier-unexplained"]),
    ],
)
def test_one_action(line, verdict, found):
    judged = check_post(turn(line))
    assert (verdicts(judged), [code for code in codes(judged) if code != "unused-actions"]) == ([verdict], found)


def test_a_second_secret_action_is_invalid_and_the_first_trains_intrigue():
    judged = check_post(turn("[Faith] Secret action", "[Int] Investigate the bells - 9", "[Int] Secret action"))
    assert (alarms(judged), verdicts(judged)[2], judged["growth"]) == (["second-secret"], "invalid", {"intrigue": 1})


@pytest.mark.parametrize(
    ("scores", "declared", "raised"),
    [
        ("Mil 3", "+1 Mil", []),
        ("Mil 3", "+2 Mil", ["growth-mismatch"]),
        ("Mil 3", "No increases", ["growth-mismatch"]),
        ("Mil 3", "", []),
        ("Mil 10", "+1 Mil", []),
        ("Mil 10", "No increases", []),
    ],
)
def test_increases(scores, declared, raised):
    assert alarms(check_post(turn(UNIT, UNIT, HOARD, declared, scores=f"Dip 1 {scores} Ind 1"))) == raised


@pytest.mark.parametrize(
    ("title", "lines", "last"),
    [
        ("", [UNIT] * 6, ["success", "gm-decides"]),
        ("", [UNIT] * 8, ["gm-decides", "invalid"]),
        ("none", [UNIT] * 6, ["success", "invalid"]),
        ("Great Kingdom", [UNIT] * 6, ["success", "success"]),
        ("Merchant Prince", [UNIT] * 6, ["success", "invalid"]),
        ("Merchant Prince", [HOARD] + [UNIT] * 5, ["success", "success"]),
        ("Empire", [UNIT] * 8, ["success", "invalid"]),
    ],
)
def test_the_budget_follows_the_title(table, title, lines, last):
    sheet(table, f"Ann,Slag,{title}")
    assert verdicts(play(table, turn(*lines)))[-2:] == last


def test_a_title_won_in_one_round_counts_in_the_next(table):
    scores = "Dip 10 Mil 1 Ind 1"
    assert not alarms(
        play(table, turn("[Dip] Elevate to Great Kingdom", scores=scores), turn(*[UNIT] * 6, scores=scores))
    )


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (turn(CITY), turn(POST), "invalid"),
        (turn(CITY, "New ruler next round: D2 M2 E5 F2 I2"), turn(POST), "success"),
        ("Ruler: Queen Ada\n" + turn(CITY), "Ruler: King Bo\n" + turn(POST), "gm-decides"),
        (turn(CITY, scores="Dip 1 Mil 1 Ind 10"), turn(POST, scores="Dip 1 Mil 1 Ind 10"), "success"),
        (
            turn("[Int] Assassinate Bo - 8, failure", scores="Dip 1 Mil 1 Int 5"),
            turn("[Int] Kidnap Bo - 8, failure", scores="Dip 1 Mil 1 Int 5"),
            "failure",
        ),
    ],
)
def test_a_special_is_spent_once_by_each_ruler(table, first, second, verdict):
    assert verdicts(play(table, first, second)) == [verdict]


def test_the_sheet_beats_the_post_and_increases_carry_forward(table):
    sheet(table, "ann,Slag,none,4,3,4,2,3")
    second = play(table, turn(CITY, HOARD, HOARD), turn(CITY))
    assert alarms(table.turn(number=1)) == ["score-too-low"]
    assert (second["realm"], verdicts(second), alarms(second)) == ("Slag", ["success"], [])


@pytest.mark.parametrize(("other", "wanted"), [(14, "failure"), (13, "gm-decides"), (12, "success")])
def test_the_highest_total_gains_a_shared_target(table, forum, other, wanted):
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout 7.1 - 13, success"))
    forum.post("Bo", turn(f"[Ind] Buyout TP 1 in region 007 - {other}"))
    table.save()
    assert (verdicts(table.turn()), alarms(table.turn())) == ([wanted], [])


def test_realms_and_faiths_are_named_through_the_sheet(table):
    sheet(
        table,
        "Ann,Ferry,,,,,,,,Still Water / STW\nBo,North "
        "Slag,,,,,,,NSL\nCy,South Slag,,,,,,,Slag\nDi,East Slag,,,,,,,Slag",
    )
    judged = play(
        table, turn("[Int] Steal treasure from NSL - 9", "[Faith] Convert 9 to STW - 9", "[Int] Slander Slag - 9")
    )
    assert [(a["target_realm"], a["faith"]) for a in judged["actions"]] == [
        ("North Slag", None),
        (None, "Still Water"),
        (None, None),
    ]
    assert "name-unclear" in codes(judged)


def test_a_check_that_breaks_becomes_a_finding_and_the_others_run(monkeypatch):
    def broken(turn):
        raise KeyError("x")

    monkeypatch.setattr(judging, "CHECKS", {broken: None, **judging.CHECKS})
    assert alarms(check_post(turn("[Faith] Create an artifact"))) == ["check-failed", "score-too-low"]


@pytest.mark.parametrize(
    "rule", [rule for rule in load_pack("mw-alpha").actions.values() if rule.cues], ids=lambda rule: rule.id
)
def test_each_action_is_known_by_its_own_name(rule):
    assert check_post(f"[{rule.attribute or 'Faith'}] {rule.name}")["actions"][0]["action"] == rule.id


def test_a_forgotten_increase_does_not_void_a_special(table):
    assert verdicts(
        play(
            table,
            turn(UNIT, UNIT, scores="Dip 1 Mil 4 Ind 1"),
            turn("[Mil] Recruit a hero", scores="Dip 1 Mil 4 Ind 1"),
        )
    ) == ["success"]


def test_an_heir_with_a_like_name_is_not_taken_for_the_same_ruler(table):
    assert verdicts(play(table, "King Odo II\n" + turn(CITY), "King Odo III\n" + turn(POST))) == ["gm-decides"]


@pytest.mark.parametrize(
    "line",
    [
        "[Dip] Sign a treaty with the Great Kingdom of Slag",
        "[Mil] Hold a war game",
        "[Faith] Study the artifact",
        "[Ind] Build a road to the city",
        "[Int] Set up a spy base",
    ],
)
def test_a_game_word_in_a_flavour_action_accuses_nobody(line):
    judged = check_post(turn(line))
    assert (judged["actions"][0]["action"], alarms(judged)) == ("other", [])
