"""The GM's rolls: listed, typed in, or rolled here."""

from random import Random
from typing import Any

from engine.game import Game
from engine.gm_requests import RequestedRoll, dice_parts, dice_range
from grammar.reading import Roll
from reports.gm.rolls import rolls_ahead, rolls_report
from thread_reader import remedies
from thread_reader.errors import UsageError
from thread_reader.forums.adapters import vbulletin
from thread_reader.game_folder import Snapshot

# Wide, since what a battle roll lacks may take in its other modifiers.
MAX_SCORE = 99


def later_rolls(game: Game, number: int) -> list[RequestedRoll]:
    """Returns the rolls of a war's later stages, which can be made together with those that are owed now."""
    judged = game.judge(number)
    return rolls_ahead(judged, game.look_ahead(number)) if judged.fronts and judged.rolls_owed else []


def owed_rolls(snapshot: Snapshot, number: int | None) -> dict[str, Any]:
    """Returns the JSON of `rolls`. The forum of the newest stored dice thread, or of any other, sets the form."""
    threads = sorted((t for t in snapshot.threads if t.id in snapshot.forums), key=lambda t: t.role == "dice")
    judged = snapshot.judged(number)
    ahead = later_rolls(snapshot.game, judged.round.number)
    return rolls_report(judged, bool(threads) and snapshot.forums[threads[-1].id] == vbulletin.NAME, ahead)


def _full_modifier(wanted: RequestedRoll, score: int | None) -> int:
    if wanted.lacks and score is None:
        raise UsageError(
            f"Roll {wanted.code} lacks a score that the ledger does not have ({wanted.lacks}); ",
            remedies.GIVE_SCORE,
            ".",
        )
    if score is not None and not wanted.lacks:
        raise UsageError(f"Roll {wanted.code} lacks no score; leave --score out.")
    if abs(score or 0) > MAX_SCORE:
        raise UsageError(f"Give a score from -{MAX_SCORE} to {MAX_SCORE}.")
    return wanted.modifier + (score or 0)


def typed_roll(wanted: RequestedRoll, dice: int | None, total: int | None, score: int | None) -> Roll:
    """Returns the roll that the GM typed: `dice` is what the dice alone showed, and `total` has the modifier in it."""
    modifier, (low, high) = _full_modifier(wanted, score), dice_range(wanted.dice)
    if dice is not None and total is None:
        if not low <= dice <= high:
            raise UsageError(f"{wanted.dice} shows {low} to {high}, not {dice}; ", remedies.DICE_OR_TOTAL, ".")
        return Roll(wanted.dice, modifier, dice + modifier, label=wanted.label)
    if total is None or dice is not None:
        raise UsageError("Give either --dice, for what the dice alone showed, or --total, with the modifier added.")
    roll = Roll(wanted.dice, modifier, total, label=wanted.label)
    if not low <= total - modifier <= high:
        raise UsageError(
            f"{roll} gives {low + modifier} to {high + modifier}, not {total}; for the dice alone, use --dice."
        )
    return roll


def thrown_roll(wanted: RequestedRoll, score: int | None, chance: Random) -> Roll:
    modifier, (count, sides, kept) = _full_modifier(wanted, score), dice_parts(wanted.dice)
    faces = tuple(chance.randint(1, sides) for _ in range(count))
    return Roll(wanted.dice, modifier, sum(sorted(faces)[-kept:]) + modifier, faces, label=wanted.label)
