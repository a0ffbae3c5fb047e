"""Rulings, rolls and closer text hold when the reader changes, or come back to the GM by name."""

import json

import pytest

from engine.evidence.readings import reading_of
from engine.findings import Verdict
from engine.pack_loading import load_pack, pack_names
from engine.packs import mw_alpha
from engine.resolve.resolver import RoundResolver
from engine.rulings import Anchor, Ruling
from engine.turns.apply_rulings import actions_in
from grammar.prose import reader
from tests.support.commands import cli
from tests.support.desk import Tab
from tests.support.games import UNIT, turn, verdicts
from tests.thread_reader.store.test_upgrade import stored_by
from thread_reader import UserError
from thread_reader.closing import closers, finalizing, narrating
from thread_reader.closing.round_reports import round_report
from thread_reader.game_folder import GameFolder
from thread_reader.rulings import RulingMaker, undo
from thread_reader.rulings.effects import orders_replaced
from thread_reader.rulings.record import record
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

BOTH = "Build a Farm (1 wealth) and build a Mine (1 wealth)."
# Each game's sentence of two orders, and a correction of the second. An order is named by its thing, or its kind.
SENTENCES = {
    "fable": (BOTH, "farm", "mine", "Research Loom (1 wealth)", "loom"),
    "birthright": (
        "Build a bridge in Wexley (6 GB) and build a lighthouse in Orme (5 GB).",
        *("bridge", "lighthouse", "Build a keelboat (1 GB)", "keelboat"),
    ),
    "kingmaker": ("We build a Monument and build a Brewery.", "monument", "brewery", "Build a House", "house"),
}


def summary(folder, number=None):
    return json.loads(round_report(folder.snapshot(), "summary", number, "json"))


def results(folder, player="Ann"):
    own = next(each for each in summary(folder)["turns"] if each["player"] == player)
    return {action["thing"] or action["action"]: action["verdict"] for action in own["actions"]}


def asked(folder, *codes):
    codes = codes or ("ruling-unplaced", "ruling-stale")
    return [(item["player"], item["message"]) for item in summary(folder)["needs_gm"] if item["code"] in codes]


def maker(folder, number=None):
    return RulingMaker(folder, number, None, "as agreed")


def desk(folder):
    return Tab(create_app(Desk(folder.config.path, clock=folder.clock))).open()


@pytest.fixture
def refit(monkeypatch, tmp_path):
    """Replaces the weights: a mention scores what is given for its thing or its kind, and is else no order."""

    def with_scores(**scores):
        def score(mention, _):
            is_named = mention.sign != "open" and mention.action.id != "hire"
            return scores.get(mention.thing or mention.action.id, -9) if is_named else -20

        monkeypatch.setattr(reader, "by_weights", lambda _: score)
        reading_of.cache_clear()
        for cache in tmp_path.glob("*-cache*"):
            cache.unlink()

    yield with_scores
    reading_of.cache_clear()


@pytest.fixture
def post(table, forum):
    def in_game(text, rules="fable"):
        table.configure(game=f'rules = "{rules}"')
        table.open(2)
        forum.post("Ann", f"Turn 2\n{text}")
        table.close(2)
        table.save()
        return table.folder

    return in_game


@pytest.fixture
def released(tmp_path, refit):
    """A game of an earlier release, whose reader took "moves and attacks" for one order and a threat for another."""
    refit(move=9, attack=9, loom=9, farm=9, villager=9)
    return GameFolder.open(stored_by("0003-fable", tmp_path) / "config.toml")


def test_of_a_releases_rulings_only_that_on_a_line_with_more_orders_comes_back(released):
    [(player, message)] = asked(released)
    assert player == "Ann" and "ruling 2 (the verdict “invalid”)" in message
    assert results(released) == {"move": "gm-decides", "attack": "gm-decides", "loom": "failure"}
    assert results(released, "Bo") == {"farm": "success", "attack": "success", "militia": "success"}
    assert results(released, "Cy") == {"villager": "success", "loom": "invalid"}


def test_one_press_puts_a_releases_ruling_on_its_action_for_every_later_reader(released, refit):
    desk(released).press("It is on action 2, Attack")
    assert (results(released), asked(released)) == ({"move": "success", "attack": "invalid", "loom": "failure"}, [])
    refit(attack=9, loom=9, farm=9, villager=9)
    assert (results(released), asked(released)) == ({"attack": "invalid", "loom": "failure"}, [])


def test_a_confirmation_needs_an_action_of_the_line_and_can_be_undone(released):
    for number, action, error in ((2, None, "1 or 2"), (2, 3, "not on that line"), (3, 3, "No ruling 3 waits")):
        with pytest.raises(UserError, match=error):
            maker(released).confirm(number, action)
    undo(released, maker(released).confirm(2, 2).id, None)
    assert "thread-reader ruling confirm 2 2" in round_report(released.snapshot(), "summary", 2, "text")
    desk(released).press("Let the ruling go")
    assert (results(released)["move"], results(released)["attack"], asked(released)) == ("success", "pending", [])


@pytest.mark.parametrize("words", [(), ("--round", 2)])
def test_a_releases_ruling_is_confirmed_by_command(tmp_path, words):
    home = stored_by("0003-fable", tmp_path)
    assert "ruling 2 is confirmed" in cli("ruling", "confirm", 2, 2, *words, cwd=home).stderr
    assert results(GameFolder.open(home / "config.toml"))["attack"] == "invalid"


def test_a_releases_ruling_on_what_is_no_order_today_is_named(released, refit):
    refit(move=9, loom=9, farm=9, villager=9)
    assert "ruling 4 (the verdict “success”)" in dict(asked(released))["Bo"]


def test_a_releases_closer_text_finds_its_order_in_a_sentence_of_two(released):
    assert "Di gives battle at Wick. the walls hold" in round_report(released.snapshot(), "closer", 2, "text")
    assert not closers.narration(released.snapshot(), 2).unplaced


def test_a_finalized_round_keeps_its_results_and_shows_where_a_ruling_would_go(released):
    frozen = summary(released, 1)
    assert verdicts(frozen["turns"][0]) == ["invalid"]
    changes = [(each["was"], each["now"]) for each in frozen["corrections"] if each["about"] == "action"]
    assert changes == [("invalid by ruling 1", "pending"), (None, "invalid by ruling 1")]
    finalizing.reopen(released, 1, None)
    assert [item["code"] for item in summary(released, 1)["needs_gm"]] == ["ruling-unplaced"]


def test_another_thing_in_a_finalized_round_is_a_correction(post, refit):
    refit(farm=9)
    finalizing.finalize(folder := post(BOTH), 2, None, confirmed=True)
    refit(mine=9)
    changes = [(each["was"], each["now"]) for each in summary(folder)["corrections"] if each["about"] == "action"]
    assert changes == [("success", None), (None, "success")]


def test_a_verdict_stays_on_its_order_while_others_come_and_go(post, refit):
    refit(mine=9)
    maker(folder := post(BOTH)).verdict("Ann", 1, Verdict.INVALID)
    refit(farm=9, mine=9)
    assert (results(folder), asked(folder)) == ({"farm": "success", "mine": "invalid"}, [])
    refit(farm=9)
    assert results(folder) == {"farm": "gm-decides"} and "It was on “build mine”" in asked(folder)[0][1]


def test_an_unrecorded_verdict_does_not_pass_from_a_dropped_order_to_the_next(post, refit):
    refit(mine=9)
    folder = post(BOTH)
    anchor = Anchor(summary(folder)["turns"][0]["posts"][0], BOTH)
    record(folder, Ruling(0, 2, "verdict", "Gm", "old", "Ann", anchor, value="invalid"), frozenset())
    assert results(folder) == {"mine": "gm-decides"}
    maker(folder).confirm(1)
    assert results(folder) == {"mine": "invalid"}


@pytest.mark.parametrize(("kind", "later"), [("waive", {}), ("waive", {"mine": 0.5}), ("uphold", {"farm": 9})])
def test_a_ruling_on_a_guess_is_not_lost_with_the_guess(post, refit, kind, later):
    refit(farm=0.5)
    maker(folder := post(f"{BOTH}\nResearch Loom (1 wealth).")).settle(kind, "Ann", ["reading-guessed"], None)
    assert not asked(folder)
    refit(loom=9, **later)
    title = "letting a fault pass" if kind == "waive" else "that a fault stands"
    assert f"uling 1 ({title})" in asked(folder)[0][1]


def test_a_correction_whose_words_are_read_otherwise_comes_back(post, refit):
    refit(loom=9, farm=9)
    maker(folder := post("Research Loom (1 wealth).")).reading("Ann", "1", BOTH)
    refit(loom=9, farm=9, mine=9)
    assert results(folder) == {"loom": "gm-decides"} and "“build farm” and “build mine”" in asked(folder)[0][1]
    desk(folder).press("That is right")
    assert (list(results(folder)), asked(folder)) == (["farm", "mine"], [])


def test_a_correction_of_a_clause_that_is_cut_otherwise_is_confirmed_on_the_new_one(post, refit):
    refit(villager=9, mine=9, loom=9)
    maker(folder := post(f"Train a Villager (1 food), {BOTH}")).reading("Ann", "1", "Research Loom (1 wealth)")
    refit(villager=9, farm=9, mine=9, loom=9)
    maker(folder).confirm(1, 1)
    assert (list(results(folder)), asked(folder)) == (["loom", "farm", "mine"], [])


MISSED = "At last the Wick Brothers take their vows before Odo."
FOUND = "Sister Maud converts the holy site in region 4 (Faith, 16)."


@pytest.mark.parametrize("paragraph", [f"{MISSED} {FOUND}", f"{FOUND} {MISSED}"])
def test_an_order_that_the_gm_adds_to_a_paragraph_leaves_its_others(post, paragraph):
    folder = post(f"{turn(UNIT)}\n{paragraph}", "mw-alpha")
    maker(folder).reading("Ann", "Wick Brothers", "[Faith 10] Create Holy Order in region 1")
    assert (list(results(folder)), asked(folder)) == (["recruit-unit", "convert", "holy-order"], [])
    maker(folder).reading("Ann", "Sister Maud", "none")
    assert (list(results(folder)), asked(folder)) == (["recruit-unit", "holy-order"], [])


def test_a_correction_names_the_order_that_it_takes_away(post):
    folder = post(turn(UNIT), "mw-alpha")
    before = folder.snapshot().judged(number := summary(folder)["round"])
    ruling = maker(folder).reading("Ann", "1", "[Industry] Hoard treasure")
    said = orders_replaced(before, folder.snapshot().judged(number), ruling)
    assert list(said) == ["This is no longer an action: Recruit a Unit."]


def test_closer_text_does_not_pass_to_another_order_of_its_kind(post, refit):
    refit(mine=9)
    slots = closers.narration((folder := post(BOTH)).snapshot(), 2).slots
    narrating.narrate(folder, 2, next(slot.code for slot in slots if "Mine" in slot.draft), "Ore at last.")
    refit(farm=9, mine=9)
    assert list(closers.narration(folder.snapshot(), 2).unplaced.values()) == ["Ore at last."]


def test_a_roll_and_an_answer_that_are_asked_for_under_other_codes_are_used_again(post, monkeypatch):
    class Asking(RoundResolver):
        place = 0

        def settle_contests(self):
            self.state.gm_requests.request_roll(("line", self.place), "Ann, ambush", "2d6")
            self.state.gm_requests.ask(("post", self.place), "Which post?", "1", "2")

    monkeypatch.setattr(mw_alpha, "RESOLVER", Asking)
    folder = post(turn(UNIT), "mw-alpha")
    maker(folder).roll_all()
    maker(folder).answer(summary(folder)["questions"][0]["code"], "2")
    assert not asked(folder)
    Asking.place = 1
    assert [message[:8] for _, message in asked(folder)] == ["Ruling 1", "Ruling 2"]
    desk(folder).press("Use it again").press("Use it again")
    assert (asked(folder), summary(folder)["questions"], summary(folder)["rolls_owed"]) == ([], [], [])
    given = [ruling.value for ruling in folder.snapshot().game.setup.rulings]
    assert given[2:] == given[:2]


@pytest.mark.parametrize("rules", SENTENCES)
@pytest.mark.parametrize(
    ("score", "button", "counted"),
    [(0.5, "That is right", 1), (0.5, "It is no action", 0), (-0.5, "Read it so", 1), (-0.5, "It is no action", 0)],
)
def test_one_press_settles_a_doubtful_sentence(post, refit, rules, score, button, counted):
    text, first, second, other, third = SENTENCES[rules]
    refit(**{third: 9, first: score})
    folder = post(f"{other}.\n\n{text.partition(' and ')[0]}.", rules)
    tab = desk(folder)
    assert tab.page.select_one("input[name=meant]")["placeholder"] == load_pack(rules).example
    tab.press(button)
    assert (list(results(folder)), asked(folder, "unread-line", "reading-guessed")) == (
        [third, first][: 1 + counted],
        [],
    )
    assert second not in results(folder) and not asked(folder)


@pytest.mark.parametrize("rules", SENTENCES)
@pytest.mark.parametrize("button", ["That is right", "It is no action", "Read it so"])
def test_one_press_settles_one_clause_of_two(post, refit, rules, button):
    text, first, second, other, third = SENTENCES[rules]
    refit(**{first: 9, second: 0.5, third: 9})
    desk(folder := post(text, rules)).press(button, typed={"meant": other} if button == "Read it so" else None)
    expected = {"That is right": [first, second], "It is no action": [first], "Read it so": [first, third]}[button]
    assert (list(results(folder)), asked(folder, "reading-guessed"), asked(folder)) == (expected, [], [])


@pytest.mark.parametrize("rules", pack_names())
def test_each_games_example_is_read_as_one_order(rules):
    assert len(actions_in(load_pack(rules).example, load_pack(rules))) == 1
