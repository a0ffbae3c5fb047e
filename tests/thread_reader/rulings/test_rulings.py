import json
from datetime import timedelta

import pytest

from engine.findings import Verdict
from tests.support.commands import cli
from tests.support.games import RAID, UNIT, alarms, play, queue, turn, verdicts
from thread_reader import UserError
from thread_reader.rulings import RulingMaker


@pytest.fixture
def maker(table):
    return lambda: RulingMaker(table.folder, None, None, "hush-hush reason")


def test_a_verdict_follows_its_line_and_comes_back_when_that_changes(table, forum, maker):
    post = play(table, f"1. {RAID}", f"2. {UNIT}")
    maker().verdict("ann", 1, Verdict.SUCCESS)
    assert "seizes trading post 1 in region 9" in table.report("closer")
    forum.edit(post, f"1. {RAID}\n2. {UNIT}", f"1. [Int] Slander Bo - 9\n2. {RAID}")
    table.save()
    assert (verdicts(table.turn()), queue(table)) == (["pending", "success"], [])
    forum.edit(post, "9.1", "9.2")
    table.save()
    assert (verdicts(table.turn()), queue(table)) == (["pending", "pending"], ["ruling-stale"])


def test_whether_an_investigation_succeeded_stays_with_the_gm(table, maker):
    play(table, "[Int] Investigate the bells - 9")
    maker().verdict("Ann", 1, Verdict.FAILURE)
    assert "fail" not in table.report("notes", "json") and "what they learn" in table.report("closer")


def test_a_verdict_on_one_of_two_identical_lines(table, maker):
    play(table, UNIT, UNIT)
    maker().verdict("Ann", 2, Verdict.INVALID)
    assert (verdicts(table.turn()), table.turn()["growth"]) == (["success", "invalid"], {})


def test_a_reading_is_corrected_added_or_taken_away(table, maker):
    play(table, f"1. {UNIT}", "2. Shuffle the ministers about", "3. [Ind] Hoard treasure", "We also want that quarry.")
    maker().reading("Ann", "shuffle the", "[Dip] Stabilize region 4 - 13")
    maker().reading("Ann", "quarry", "Buyout 7.1 - 9")
    maker().reading("Ann", "1", "none")
    judged = table.turn()
    assert [(a["action"], a["verdict"]) for a in judged["actions"]] == [
        ("stabilize", "success"),
        ("hoard-treasure", "success"),
        ("buyout", "failure"),
    ]
    assert not queue(table)


def test_a_post_read_as_story_becomes_a_turn(table, forum, maker):
    play(table, UNIT)
    forum.post("Bo", "We shall want more spears this year.")
    table.save()
    maker().reading("Bo", "spears", UNIT)
    assert verdicts(table.turn("Bo")) == ["success"]


def test_a_waived_special_stands_and_is_spent(table, forum, maker):
    play(table, "[Faith] Create an artifact")
    maker().settle("waive", "Ann", ["score-too-low"], None)
    assert (verdicts(table.turn()), queue(table)) == (["success"], [])
    assert "needs Faith" not in table.report("notes")
    table.close(1)
    table.open(2)
    forum.post("Ann", turn("[Faith] Create an artifact", scores="Dip 4 Mil 3 Ind 5 Fai 5 Int 3"))
    table.save()
    assert queue(table) == ["special-used"]


def test_a_doubt_reaches_the_player_only_once_upheld_and_the_reason_never(table, maker):
    play(table, "[Ind] Buyout 7.1 - 3d6+5 = 14")
    assert "3d6" not in table.report("notes", "json")
    maker().settle("uphold", "Ann", ["wrong-dice"], None)
    assert (verdicts(table.turn()), queue(table)) == (["invalid"], [])
    assert "Buyout takes 2d6" in table.report("notes")
    assert ["hush-hush" in table.report(name, "json") for name in ("summary", "notes", "closer")] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("choice", "actions", "told"),
    [
        ("allow", [("hoard-treasure", "success")], "lays up 1 treasure"),
        ("void", [("hoard-treasure", "invalid")], "were edited after the close"),
        ("restore", [("recruit-unit", "success")], "raises a unit"),
    ],
)
def test_a_ruling_on_a_late_edit_covers_that_edit_and_not_the_next(table, forum, maker, choice, actions, told):
    post = play(table, UNIT)
    table.close(1)
    table.save()
    forum.edit(post, UNIT, "[Ind] Hoard treasure")
    table.save()
    maker().edit("Ann", choice, None)
    table.save()
    assert ([(a["action"], a["verdict"]) for a in table.turn()["actions"]], queue(table)) == (actions, [])
    assert told in table.report("closer") and "(ruling 1)" in table.report("edits")
    forum.edit(post, "treasure", "treasure x2")
    table.save()
    assert queue(table) == ["edited-after-close"]


def test_a_line_of_the_restored_text_can_be_read_anew(table, forum, maker):
    post = play(table, "[Industry] Fill the cellars")
    table.close(1)
    table.save()
    forum.edit(post, "[Industry] Fill the cellars", UNIT)
    table.save()
    maker().edit("Ann", "restore", None)
    maker().reading("Ann", "the cellars", "[Industry] Hoard treasure")
    assert [action["action"] for action in table.turn()["actions"]] == ["hoard-treasure"]


def test_a_late_post_that_is_forgiven_counts_in_full(table, forum, maker):
    table.open(1)
    table.close(1)
    forum.post("Ann", turn(UNIT, UNIT))
    table.save()
    maker().settle("waive", "Ann", ["posted-after-close"], None)
    assert (verdicts(table.turn()), table.turn()["growth"]) == (["success"] * 2, {"military": 1})


def test_bonus_actions(table, maker):
    play(table, *[UNIT] * 7)
    maker().bonus("Ann", 2)
    assert (verdicts(table.turn()), queue(table)) == (["success"] * 7, [])


def test_an_excused_absence(table, maker):
    table.configure('players = ["Bo"]')
    play(table, UNIT)
    maker().excuse("Bo")
    table.close(1)
    table.save()
    assert not queue(table) and "No word" not in table.report("closer")


@pytest.mark.parametrize(("who", "others"), [("Ann", ["posted-after-close"]), (None, [])])
def test_the_edit_checks_follow_a_later_deadline(table, forum, maker, who, others):
    post = play(table, UNIT)
    table.close(1)
    table.save()
    maker().deadline(who, forum.now + timedelta(days=1))
    forum.edit(post, "a unit", "a unit x2")
    forum.post("Bo", turn(UNIT))
    table.save(after=25 * 60)
    assert (alarms(table.turn()), alarms(table.turn("Bo"))) == ([], others)
    forum.edit(post, "x2", "x3", silent=True)
    table.save()
    assert alarms(table.turn()) == ["edited-after-close"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda maker: maker.excuse("Anne"), "did you mean Ann"),
        (lambda maker: maker.verdict("Ann", 9, Verdict.SUCCESS), "no action 9"),
        (lambda maker: maker.reading("Ann", "create", "none"), "2 of Ann's lines"),
        (lambda maker: maker.reading("Ann", "1", "whatever it was"), "cannot be read as an action"),
        (lambda maker: maker.settle("waive", "Ann", ["rerolled"], None), "no such finding"),
        (lambda maker: maker.settle("waive", "Ann", ["score-too-low"], None), "add --on"),
    ],
)
def test_a_ruling_that_points_at_nothing_or_at_two_things_is_refused(table, maker, rule, message):
    play(table, "[Faith] Create an artifact", "[Dip] Create an embassy")
    with pytest.raises(UserError, match=message):
        rule(maker())
    assert not table.summary()["rulings"]


def test_a_ruling_is_made_listed_and_undone_from_the_command_line(table):
    play(table, RAID)
    assert cli("ruling", "verdict", "Ann", 1, "failure", cwd=table.home).returncode == 2
    assert cli("ruling", "verdict", "Ann", 1, "failure", "--reason", "Bo rolled 14", cwd=table.home).returncode == 0
    (listed,) = json.loads(cli("ruling", "list", "--format", "json", cwd=table.home).stdout)["rulings"]
    assert (listed["gm"], listed["reason"], verdicts(table.turn())) == ("Gm", "Bo rolled 14", ["failure"])
    assert [cli("ruling", "undo", listed["id"], cwd=table.home).returncode for _ in range(2)] == [0, 1]
    assert verdicts(table.turn()) == ["pending"]


def test_a_target_given_to_one_realm_is_lost_to_its_rival(table, forum, maker):
    play(table, "[Ind] Buyout 7.1 - 13")
    forum.post("Bo", turn("[Ind] Buyout 7.1 - 15"))
    table.save()
    maker().verdict("Ann", 1, Verdict.SUCCESS)
    assert (verdicts(table.turn()), verdicts(table.turn("Bo"))) == (["success"], ["failure"])
    assert "by the GM's ruling" in table.report("notes")


def test_of_a_verdict_and_an_upheld_finding_the_later_holds(table, maker):
    play(table, "[Ind] Buyout 7.1 - 3d6+5 = 14")
    maker().verdict("Ann", 1, Verdict.SUCCESS)
    maker().settle("uphold", "Ann", ["wrong-dice"], None)
    assert verdicts(table.turn()) == ["invalid"]
    maker().verdict("Ann", 1, Verdict.SUCCESS)
    assert verdicts(table.turn()) == ["success"] and "3d6" not in table.report("notes")


def test_a_second_edit_is_shown(table, forum):
    post = play(table, UNIT, RAID)
    table.close(1)
    table.save()
    for edit in ((UNIT, "[Ind] Hoard treasure"), ("9.1", "9.2")):
        forum.edit(post, *edit)
        table.save()
    assert "{+9.2+}" in table.report("edits") and "Hoard" in table.report("edits")


def test_an_absence_is_excused_before_its_round_opens(table):
    play(table, UNIT)
    RulingMaker(table.folder, 2, None, "away").excuse("Ann")
    table.close(1)
    table.open(2)
    table.close(2)
    table.save()
    assert not table.summary(2)["needs_gm"]


def test_a_total_that_the_gm_gives_is_final(table, forum, maker):
    table.configure(dice=True)
    forum.roll("Ann", "Buyout 7: (2d6+5)[10]")
    play(table, "[Ind] Buyout 7.1")
    maker().reading("Ann", "1", "Buyout 7.1 - 13")
    assert (verdicts(table.turn()), queue(table)) == (["success"], [])


def test_a_realm_with_a_new_player_is_pointed_out_and_not_called_silent(table, forum, maker):
    for number, player in ((1, "Ann"), (2, "Bo"), (3, "Bo")):
        table.open(number)
        forum.post(player, "Realm: Amber\n" + turn(UNIT))
        table.close(number)
    table.save()
    assert "Bo posts as Amber, which is Ann's realm" in table.report("summary")
    assert "No word came" not in table.report("closer")
    with pytest.raises(UserError, match="hand it over as round 2 opens, by naming that round"):
        maker().hand_over("Ann", "Bo")


@pytest.mark.parametrize(("faith", "noted"), [(4, False), (5, True)])
def test_a_leap_in_a_posted_score_is_noted_with_no_sheet(table, forum, faith, noted):
    for number, score in ((1, 2), (2, faith)):
        table.open(number)
        forum.post("Ann", f"Dip 4, Mil 3, Ind 5, Faith {score}, Int 3\n{UNIT}")
        table.close(number)
    table.save()
    assert ("scores-differ" in [finding["code"] for finding in table.turn()["findings"]]) == noted


def test_a_verdict_on_a_defended_attack_reminds_the_gm_of_the_losses(table, forum):
    table.open(1)
    forum.post("Cy", turn("[Mil] Attack region 12 with 3 units"))
    forum.post("Di", turn("[Mil] Defend region 12 with 2 units"))
    table.close(1)
    table.save()
    RulingMaker(table.folder, 1, None, "fought by hand").verdict("Cy", 1, Verdict.SUCCESS)
    assert any("Enter any losses" in item["message"] for item in table.summary()["needs_gm"])
