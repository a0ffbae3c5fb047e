"""Only a real notice moves a round, and a doubtful one is asked about."""

import json
import re

import pytest

from tests.support.commands import cli
from tests.support.games import alarms, turn, verdicts
from tests.support.paths import DATA
from thread_reader.closing.finalizing import finalize
from thread_reader.closing.notices import listed_notices
from thread_reader.rulings import RulingMaker, undo

_, *PARTS = re.split(r"(?m)^@@ (\S+) (\S+)\n", (DATA / "side_posts.txt").read_text("utf-8"))
CASES = list(zip(PARTS[::3], PARTS[1::3], PARTS[2::3], strict=True))
UNIT = turn("[Mil] Raise a unit")
TURNS = {
    "mw-alpha": UNIT,
    "norbayne": "Actions:\n[Military] Raise a unit",
    "fable": "Orders:\nBuild a farm.",
    "kingmaker": "Improvement\nFarm in F12: 1 Wealth + 1 Labor.",
    "birthright": "Action 1: Rule province Abbey",
}


def cases(kind):
    return pytest.mark.parametrize(
        ("pack", "text"), [pytest.param(pack, text, id=text[:40]) for pack, does, text in CASES if does == kind]
    )


def begin(table, pack="mw-alpha"):
    table.configure(f'rules = "{pack}"')
    table.open(8)
    table.forum.post("Ann", TURNS[pack])


def players(table, number=None):
    return [turn["player"] for turn in table.summary(number)["turns"] if turn["actions"]]


@cases("nothing")
def test_a_side_post_in_an_open_round_moves_nothing(table, forum, pack, text):
    begin(table, pack)
    forum.post("Gm", text)
    forum.post("Bo", TURNS[pack])
    table.save()
    assert (table.summary()["round"], table.summary()["closed"], players(table)) == (8, False, ["Ann", "Bo"])
    table.close(8)
    table.open(9)
    table.save()
    assert (players(table, 8), "posted-after-close" in alarms(table.turn("Bo", 8))) == (["Ann", "Bo"], False)
    assert not [question for question in table.summary(8)["questions"] if "this post" in question["text"]]


@cases("nothing")
def test_a_side_post_after_the_close_opens_nothing(table, forum, pack, text):
    begin(table, pack)
    table.close(8)
    forum.post("Gm", text)
    forum.post("Bo", TURNS[pack])
    table.save()
    assert table.summary()["round"] == 8


@cases("opens")
def test_a_real_opener_needs_no_question(table, forum, pack, text):
    begin(table, pack)
    table.close(8)
    forum.post("Gm", text)
    forum.post("Bo", TURNS[pack])
    table.save()
    assert (table.summary()["round"], players(table), table.summary()["questions"]) == (9, ["Bo"], [])


@cases("closes")
def test_a_real_close_needs_no_question(table, forum, pack, text):
    begin(table, pack)
    forum.post("Gm", text)
    forum.post("Bo", TURNS[pack])
    table.save()
    assert "posted-after-close" in alarms(table.turn("Bo"))


WARNINGS = "Famine Watch\nRound 9\nRegion 31 (VEL, Grain)"


def answer(table, option, number=None):
    (question,) = table.summary(number)["questions"]
    return RulingMaker(table.folder, number, None, "So it is.").answer(question["code"], option)


def test_a_doubtful_opener_accuses_nobody_until_it_is_answered_and_the_answer_can_be_undone(table, forum):
    begin(table)
    table.close(8)
    forum.post("Gm", WARNINGS)
    forum.post("Bo", UNIT)
    table.save()
    waiting = table.summary()
    assert waiting["questions"][0]["text"].startswith("Does this post open round 9? Gm, ")
    assert (waiting["needs_gm"], verdicts(table.turn("Bo"))) == ([], ["pending"])
    assert table.turn("Bo")["actions"][0]["waits_for"] == "the GM's answer on its round"
    ruling = answer(table, "yes")
    assert (table.summary()["round"], verdicts(table.turn("Bo"))) == (9, ["success"])
    undo(table.folder, ruling.id, None)
    assert table.summary() == waiting
    answer(table, "no")
    assert (table.summary()["questions"], alarms(table.turn("Bo"))) == ([], ["posted-after-close"])


def test_a_turn_after_a_doubtful_opener_does_not_replace_the_one_before(table, forum):
    table.open(8)
    forum.post("Ann", turn(*["[Mil] Raise a unit"] * 5))
    forum.post("Gm", WARNINGS)
    forum.post("Ann", turn(*["[Ind] Hoard treasure"] * 5))
    table.save()
    assert (verdicts(table.turn())[4:6], table.summary()["needs_gm"]) == (["success", "pending"], [])


def test_a_doubtful_opener_that_no_turn_follows_is_not_asked_about(table, forum):
    begin(table)
    table.close(8)
    forum.post("Gm", WARNINGS)
    table.save()
    assert (table.summary()["questions"], table.folder.snapshot().game.rounds[-1].number) == ([], 8)


@pytest.mark.parametrize(("heading", "closed", "number"), [(9, True, 9), (8, False, 8)])
def test_the_players_headings_settle_a_doubt(table, forum, heading, closed, number):
    begin(table)
    if closed:
        table.close(8)
    forum.post("Gm", WARNINGS)
    for name in ("Bo", "Cy", "Di"):
        forum.post(name, f"Round {heading}\n{UNIT}")
    table.save()
    assert (table.summary()["round"], table.summary()["questions"]) == (number, [])


def test_a_firm_opener_is_asked_about_when_the_old_round_goes_on(table, forum):
    begin(table)
    forum.post("Gm", "Round 9 begins! Or it will have, by the time that you read this.")
    forum.post("Bo", UNIT)
    table.close(8)
    table.open(9)
    table.save()
    assert (players(table, 8), len(table.summary(8)["questions"])) == (["Ann", "Bo"], 1)


def test_a_gm_who_heads_openers_with_the_number_alone_is_not_asked_each_round(table, forum):
    for number in (1, 2, 3):
        forum.post("Gm", f"ROUND {number}\nThe ice breaks, and the herring come in.")
        forum.post("Ann", UNIT)
        table.close(number)
    table.save()
    assert [(players(table, n), table.summary(n)["questions"]) for n in (1, 2, 3)] == [(["Ann"], [])] * 3


def test_an_opener_in_unknown_words_is_asked_about_before_anyone_is_late(table, forum):
    begin(table)
    table.close(8)
    forum.post("Gm", "Four more winters pass. You know what to do.")
    forum.post("Bo", f"Round 9\n{UNIT}")
    table.save()
    assert verdicts(table.turn("Bo")) == ["pending"]
    answer(table, "yes")
    assert (table.summary()["round"], players(table)) == (9, ["Bo"])


def test_a_later_opener_keeps_its_number_while_an_earlier_one_is_in_doubt(table, forum):
    begin(table)
    forum.post("Gm", WARNINGS)
    forum.post("Bo", UNIT)
    table.open(10)
    forum.post("Cy", UNIT)
    table.save()
    assert players(table, 10) == ["Cy"]
    answer(table, "yes", 8)
    assert [players(table, number) for number in (8, 9, 10)] == [["Ann"], ["Bo"], ["Cy"]]


def test_a_doubtful_close_leaves_the_round_open_until_it_is_answered(table, forum):
    begin(table)
    forum.post("Gm", "Tides of Brass\nEnd of Round 8")
    forum.post("Bo", UNIT)
    table.save()
    assert (table.summary()["closed"], alarms(table.turn("Bo"))) == (False, [])
    answer(table, "yes")
    assert (table.summary()["closed"], alarms(table.turn("Bo"))) == (True, ["posted-after-close"])


def test_a_time_in_the_config_leaves_nothing_to_ask(table, forum):
    begin(table)
    forum.post("Gm", "Tides of Brass\nEnd of Round 8")
    forum.post("Bo", UNIT)
    table.configure(more=f"[[rounds]]\nnumber = 8\ncloses = {forum.now:%Y-%m-%d %H:%M:%S}\n")
    table.save()
    assert (table.summary()["closed"], table.summary()["questions"]) == (True, [])


def test_a_doubtful_opener_after_a_finalized_round_is_asked_about_in_its_own(table, forum):
    begin(table)
    table.close(8)
    table.save()
    finalize(table.folder, 8, None, confirmed=True)
    forum.post("Gm", WARNINGS)
    forum.post("Bo", UNIT)
    table.save()
    assert (table.summary()["round"], len(table.summary()["questions"])) == (9, 1)
    assert not table.summary(8)["corrections"]


@pytest.mark.parametrize("text", ["Round 9: Begin!", "End of Round 8"])
def test_the_gm_can_say_that_a_sure_notice_is_none(table, forum, text):
    begin(table)
    forum.post("Gm", text)
    forum.post("Bo", UNIT)
    table.save()
    taken = json.loads(cli("notices", "--format", "json", cwd=table.home).stdout)["notices"][0]
    assert (taken["words"], taken["standing"]) == (text, "sure")
    assert cli("ruling", "answer", taken["code"], "no", "--reason", "A slip.", cwd=table.home).returncode == 0
    assert (table.summary()["closed"], players(table), table.summary()["needs_gm"]) == (False, ["Ann", "Bo"], [])
    assert listed_notices(table.folder.snapshot())[0].taken_for.startswith("Does not")
