import re
from random import Random

import pytest

from engine.packs import mw_alpha
from engine.resolve.resolver import RoundResolver
from engine.verdicts.results import News
from reports.formats.render import render
from tests.support.commands import cli
from tests.support.forum import ACTIONS, DICE
from tests.support.games import turn
from thread_reader import UserError
from thread_reader.rulings import TYPED, RulingMaker, undo
from thread_reader.rulings.dice import owed_rolls

ODD_NAME = "[roll]1d4[/roll] 2d6 = 12 Forgot"


class Staged(RoundResolver):
    """A procedure with one of each thing that a GM can owe."""

    def settle_contests(self):
        owed = self.state.gm_requests
        first = [
            owed.request_roll([name], f"Attack on region 14, round 2, {name}", "2d6", [("Military", 3)])
            for name in ("Ann", ODD_NAME)
        ]
        owed.request_roll(["hush"], "Poison", "2d6", [("Intrigue", 2)], private=True)
        owed.request_roll(["guard"], "Guard", "2d6", [("walls", 1)], lacks="Bo's Military")
        if all(first) and (fate := owed.request_roll(["fate"], "Fate", "1d20", [("rout", -2)])):
            end = owed.ask(["end"], "Slain or taken?", "slain", "taken alive")
            self.state.news.append(News("war", "The hero is {end}, {gm:how}.", {"end": end or "lost"}, (*first, fate)))


@pytest.fixture
def game(table, forum, monkeypatch):
    monkeypatch.setattr(mw_alpha, "RESOLVER", Staged)
    table.configure(dice=True)
    table.open(1)
    forum.roll("Ann", "Here we go.")
    forum.post("Ann", turn("[Mil] Raise a unit"))
    table.close(1)
    table.save()
    return table


def owed(table):
    return owed_rolls(table.folder.snapshot(), None)


def code_of(table, label):
    return next(roll["code"] for roll in owed(table)["rolls"] if roll["label"].endswith(label))


def labels(table):
    return [roll["label"] for roll in owed(table)["rolls"]]


def maker(table):
    return RulingMaker(table.folder, None, None, TYPED)


def as_rolled(post, *totals):
    """What vBulletin makes of the tags."""
    left = list(totals)
    return re.sub(r"\[roll\](.*?)\[/roll\]", lambda tag: f"({tag[1]})[[b]{left.pop(0)}[/b]]", post)


@pytest.mark.parametrize("thread", [DICE, ACTIONS])
def test_posted_rolls_are_read_back_stage_by_stage_and_are_no_turn_or_notice(game, forum, thread):
    before = game.summary()
    for totals in ((9, 14), (15,)):
        forum.post("Gm", as_rolled(owed(game)["post"], *totals), thread)
        game.save()
    after = game.summary()
    assert [made["total"] for made in after["news"][0]["sums"]] == [9, 14, 15]
    assert "Fate: 17 (1d20) − 2 (rout) = 15" in game.report("summary")
    assert [after[name] for name in ("round", "closed_at", "turns")] == [1, before["closed_at"], before["turns"]]
    assert (len(game.folder.snapshot().game.rounds), owed(game)["post"], after["needs_gm"]) == (1, "", [])


def test_on_a_forum_without_roll_tags_the_gm_writes_the_totals_in(table, forum, monkeypatch):
    forum.software = "invision"
    monkeypatch.setattr(mw_alpha, "RESOLVER", Staged)
    table.configure(dice=True)
    table.open(1)
    forum.post("Ann", turn("[Mil] Raise a unit"))
    table.close(1)
    table.save()
    post = owed(table)["post"]
    assert "[roll]" not in post
    forum.roll("Gm", post.replace("=\n", "= 11\n"))
    table.save()
    assert labels(table) == ["Poison", "Guard", "Fate"]


def test_what_is_private_or_lacks_a_score_stays_out_of_the_post(game):
    report = owed(game)
    assert "Poison" not in report["post"] and "Guard" not in report["post"]
    rest = render("rolls", report, "text")
    assert "Poison, 2d6+2" in rest and "2d6+1+SCORE" in rest and "Bo's Military" in rest and "more may follow" in rest


def test_a_posted_total_that_the_dice_cannot_show_stays_owed(game, forum):
    forum.roll("Gm", f"Attack ({code_of(game, 'Ann')}): 2d6 = 17")
    game.save()
    assert any(label.endswith("Ann") for label in labels(game))


def test_a_players_roll_with_the_code_does_not_count(game, forum):
    before = labels(game)
    forum.roll("Ann", as_rolled(owed(game)["post"], 15, 5))
    game.save()
    assert labels(game) == before


@pytest.mark.parametrize(
    ("label", "given", "total"),
    [("Poison", {"dice": 7}, 9), ("Poison", {"total": 14}, 14), ("Guard", {"dice": 7, "score": 4}, 12)],
)
def test_a_typed_result_is_recorded_and_can_be_undone(game, label, given, total):
    ruling = maker(game).enter_roll(code_of(game, label).lower(), **given)
    assert (ruling.terms["total"], label in labels(game)) == (total, False)
    undo(game.folder, ruling.id, None)
    assert label in labels(game)


@pytest.mark.parametrize(
    ("label", "given", "message"),
    [
        ("Poison", {"dice": 13}, "shows 2 to 12"),
        ("Poison", {"total": 3}, "gives 4 to 14"),
        ("Poison", {"dice": 7, "total": 9}, "either"),
        ("Poison", {"dice": 7, "score": 2}, "lacks no score"),
        ("Guard", {"total": 9}, "Bo's Military"),
        ("Guard", {"dice": 7, "score": 400}, "a score from"),
    ],
)
def test_an_impossible_or_unclear_result_is_refused(game, label, given, message):
    with pytest.raises(UserError, match=message):
        maker(game).enter_roll(code_of(game, label), **given)
    assert not game.summary()["rulings"]


def test_rolling_all_goes_through_the_stages_and_up_to_a_question(game):
    made = maker(game).roll_all(Random(1))
    assert (len(made), labels(game)) == (4, ["Guard"])
    assert all(r.terms["total"] == sum(r.terms["faces"]) + r.terms["modifier"] for r in made)
    (question,) = game.summary()["questions"]
    with pytest.raises(UserError, match="slain; taken alive"):
        maker(game).answer(question["code"], "a")
    maker(game).answer(question["code"], "Taken")
    text = game.report("summary")
    assert "The hero is taken alive, [how]." in text and "Slain or taken? The answer is: taken alive." in text


def test_a_roll_made_in_another_tab_is_not_rolled_over(game):
    one, other, code = maker(game), maker(game), code_of(game, "Poison")
    first = one.roll(code, chance=Random(1))
    for late in (other, maker(game)):
        with pytest.raises(UserError, match=f"Ruling {first.id}, by Gm, has settled"):
            late.roll(code)


def test_a_secret_action_is_rolled_in_private_from_the_command_line(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Int] Secret action"))
    table.close(1)
    table.save()
    RulingMaker(table.folder, None, None, "by message").secret("Ann", "Investigate the bells")
    listed = cli("rolls", cwd=table.home)
    assert (listed.stdout, "secret Investigation, 2d6+3" in listed.stderr) == ("", True)
    assert "No roll is owed" in cli("roll", "all", cwd=table.home).stderr
    assert 5 <= table.turn()["actions"][0]["total"] <= 15


def test_a_real_battle_is_fought_from_one_post_in_the_dice_thread(table, forum):
    table.configure(dice=True)
    table.open(1)
    forum.roll("Ann", "To war.")
    forum.post("Ann", turn("[Mil] Attack region 14 with 4 units, led by my ruler, using Reckless Attack"))
    forum.post("Bo", turn("[Mil] Defend region 14 with 3 units, led by my ruler, Skirmishing"))
    table.close(1)
    table.save()
    maker(table).ledger("regions", ["14"], "owner", "Bo", new=True)
    maker(table).modifier("Winter", -1, "battle", name="Ann")
    # Two rolls each for maneuvering, the battle and the commanders' fates.
    forum.roll("Gm", as_rolled(owed(table)["post"], 7, 13, 19, 11, 20, 18))
    table.save()
    assert (labels(table), table.turn()["actions"][0]["verdict"]) == ([], "success")
    assert "19 (2d10) + 3 (commander) + 4 (units) − 1 (Winter) = 25" in table.report("summary")
