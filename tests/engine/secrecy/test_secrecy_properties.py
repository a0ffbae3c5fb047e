"""Games that differ only in secrets with no public effect give the same public output, in that round and the next."""

import os
import re
from dataclasses import replace
from random import Random

import pytest

from engine.ledger.sheets import Sheet
from engine.setup import Setup
from reports.closer.draft import draft_closer
from reports.closer.narration import narrated
from reports.context import Context
from reports.formats.render import render
from reports.gm.rolls import rolls_report
from reports.players.message import advice_for
from reports.players.notes import notes_report
from reports.public import public_view
from tests.support.replays import PACKS, Replay, drawn, other_lines, posts_of, with_post
from tests.support.rulebook import BOOK, Case

SEEDS = range(int(os.environ.get("DRAWS", "12")))
WORLD = (BOOK / "mw-alpha" / "three-realms.world").read_text("utf-8")


def public_output(judged):
    view, pack = public_view(judged), judged.turns[0].turn.pack
    context = Context("Lakes", Setup(pack), str)
    return {
        "closer": render("closer", narrated(draft_closer(view, context), {}), "text"),
        "closer's data": render("closer", narrated(draft_closer(view, context), {}), "json"),
        "notes": render("notes", notes_report(view, context), "json"),
        "messages": [advice_for(view, turn.player, pack.attribute_names) for turn in view.turns],
        "dice post": rolls_report(judged, True)["post"],
    }


def open_results(judged):
    """Returns how the actions that players can read came out."""
    actions = ((turn, action) for turn in judged.turns for action in turn.actions)
    return [
        (turn.player, action.verdict, action.sentence_key, dict(action.details))
        for turn, action in actions
        if not (action.entry.secret or action.entry.private)
    ]


def has_public_effect(plain, secretive):
    """Whether a secret changes how an open action or a battle comes out, what is rolled for, or takes an increase."""
    rolls = [{(roll.code, roll.lacks) for roll in j.rolls_owed if not roll.private} for j in (plain, secretive)]
    gains = zip(plain.turns, secretive.turns, strict=True)
    loses = any(gain > other.growth.get(name, 0) for one, other in gains for name, gain in one.growth.items())
    return (
        open_results(plain) != open_results(secretive) or secretive.known.news_withheld or rolls[0] - rolls[1] or loses
    )


def assert_alike(plain, secretive, rounds, roll=Replay.judge):
    """Plays the rounds in both games, for as long as no secret has a public effect. Returns how many it compared."""
    for number, pair in enumerate(rounds):
        first, second = plain.round(pair[0]), secretive.round(pair[1])
        for _ in ("as the round closes", "once it is rolled for"):
            if has_public_effect(first, second):
                return number
            assert public_output(first) == public_output(second)
            first, second = roll(plain), roll(secretive)
    return len(rounds)


def rolled(play):
    """Makes every roll that is owed, with dice that depend on its label alone."""
    while (judged := play.judge()).rolls_owed:
        for roll in judged.rolls_owed:
            count, sides = map(int, re.match(r"(\d+)d(\d+)", roll.dice).groups())
            dice = Random(roll.label)
            only_this = replace(judged, rolls_owed=[roll])
            play.rule(f"roll {roll.label} = {sum(dice.randint(1, sides) for _ in range(count))}", only_this)
    return judged


UNNOTICED = [
    "Steal Irrigation from Birch - 19",
    "Steal Irrigation from Birch, spending 1 treasure - 19",
    "Steal 1 treasure from Cedar - 19",
    "Steal the Clay Drum from Cedar - 3",
    "Raid TP 1 in region 3, spending 1 treasure - 3",
    "Foment unrest in region 7 - 3",
    "Assassinate Sir Tam - 3",
    "Incite Betrayal in Sir Tam - 3",
    "Slander Cedar with the Guild of Tallies - 3",
    "Investigate the lights in the marsh - 14",
    "[Industry] Hoard treasure",
    "[Faith] Project: the Hidden Shrine [1/5]",
    "Raid TP 1 in region 3",
]
OPEN = {
    "Ann": [
        "[Industry] Buyout TP 2 in region 3 - 15",
        "[Industry] Buyout TP 1 in region 4, spending 1 treasure - 16",
        "[Industry] Hoard treasure",
        "[Diplomacy] Stabilize region 1 - 15",
        "[Military] Attack region 3 with 2 units",
        "[Intrigue] Steal Irrigation from Birch - 18",
        "[Intrigue] Assassinate Sir Tam - 20",
        "[Faith] Convert region 4 - 8",
    ],
    "Bo": [
        "[Industry] Buyout TP 1 in region 1 - 19",
        "[Intrigue] Steal 1 treasure from Amber - 19",
        "[Intrigue] Steal Sailing from Amber - 4",
        "[Military] Defend region 3 with 3 units",
        "[Military] Recruit a unit",
    ],
}


@pytest.mark.parametrize("secret", UNNOTICED)
@pytest.mark.parametrize("seed", SEEDS[: max(2, len(SEEDS) // 6)])
def test_a_secret_action_with_no_public_effect_changes_nothing_that_players_see(secret, seed):
    dice, case = Random(f"{secret} {seed}"), Case("mw-alpha", "", WORLD)

    def posts(*more):
        turns = {player: dice.sample(lines, 3) for player, lines in OPEN.items()}
        turns["Ann"] += [*more, "Treasure: 2"]
        return [("post", player, lines) for player, lines in turns.items()]

    def compared():
        first, second = [*case.rounds[0], *posts("[Intrigue] Secret Action")], posts()
        allowed = ["verdict Ann 4 = success"] if secret.startswith("[") else []
        entered, secretive = [*first, ("gm", "", [f"secret Ann 4 = {secret}", *allowed])], Replay(case)
        rounds = assert_alike(Replay(case), secretive, [(first, entered), (second, second)], rolled)
        assert any(ruling.kind == "secret" for ruling in secretive.rulings)
        return rounds

    assert any(compared() == 2 for _ in range(10))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pack", PACKS)
def test_private_text_changes_nothing_that_players_see(pack, seed):
    dice, case = drawn(pack, seed)
    blocks = [block for block in case.rounds[0] if block[0] != "gm"]
    again = [block for block in blocks if block[0] == "post"]

    def compared():
        index, hidden = dice.choice(posts_of(blocks)), dice.sample(other_lines(pack), dice.randint(1, 2))
        lines = [*blocks[index][2], "[private=Gm]" + "\n".join(hidden) + " zzsecret[/private]"]
        secretive = Replay(case)
        rounds = assert_alike(Replay(case), secretive, [(blocks, with_post(blocks, index, lines)), (again, again)])
        assert "zzsecret" not in str(public_output(secretive.judge()))
        return rounds

    assert any(compared() == 2 for _ in range(20))


SECRET_ROWS = {
    "mw-alpha": ("regions", {"region": "9", "kind": "unexplored"}, {"resource": "Mithril", "natives": 4, "posts": 1}),
    "kingmaker": ("secrets", {"modifier": "The cult"}, {"stat": "economy", "value": -1, "since": 1, "rate": 10}),
    "birthright": ("realms", {"player": "Ann"}, {"secrets": ("Smuggling Network",)}),
    "fable": ("realms", {"player": "Ann"}, {"objective": "Hold five towns"}),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pack", SECRET_ROWS)
def test_what_only_the_gms_tables_hold_changes_nothing_that_players_see(pack, seed):
    _, case = drawn(pack, seed)
    blocks, (table, row, hidden) = [block for block in case.rounds[0] if block[0] != "gm"], SECRET_ROWS[pack]
    again, games = [block for block in blocks if block[0] == "post"], (Replay(case), Replay(case))
    for play, cells in zip(games, (row, row | hidden), strict=True):
        play.sheets.append(replace(Sheet(1, "case", table, [cells]), whole=False))
    assert assert_alike(*games, [(blocks, blocks), (again, again)]) == 2
    assert games[1].judge().opening.rows(table) != games[0].judge().opening.rows(table)
