"""The chances of a roll that has yet to be made."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from engine.findings import Verdict
from engine.gm_requests import Parts, RequestedRoll, dice_parts
from engine.turns.outcome import verdict_for_total
from engine.turns.turn import Entry


@dataclass(frozen=True)
class Chances:
    """How likely a roll is to give at least a `success`, and a `great` one, each from 0 to 1."""

    success: float
    great: float


@dataclass(frozen=True)
class DueCheck:
    """A roll against a `dc` that a handler judges itself. `parts` is None while its modifier is not known.

    With `has_naturals`, the die's highest face always passes and its lowest always fails.
    """

    dc: int
    parts: Parts | None = None
    has_naturals: bool = False


@cache
def distribution(dice: str) -> Mapping[int, float]:
    """Returns the chance of each total of dice like "2d6" or "3d6b2"."""
    count, sides, kept = dice_parts(dice)
    ways = Counter[tuple[int, ...]]({(): 1})
    for _ in range(count):
        before, ways = ways, Counter()
        for held, times in before.items():
            for face in range(1, sides + 1):
                ways[tuple(sorted((*held, face))[-kept:]) if kept < count else (sum(held) + face,)] += times
    totals = Counter[int]()
    for held, times in ways.items():
        totals[sum(held)] += times
    return {total: times / ways.total() for total, times in sorted(totals.items())}


def chances(entry: Entry, dice: str, modifier: int, defence: RequestedRoll | None) -> Chances | None:
    """Returns an action's chances, or None if they rest on a number that is not known. A defender takes a tie."""
    success = great = 0.0
    for natural, chance in distribution(dice).items():
        verdict = verdict_for_total(entry, natural + modifier)
        if (defence and defence.lacks) or (verdict is None and not defence):
            return None
        if defence:
            to_beat = natural + modifier - defence.modifier
            chance *= sum(each for rolled, each in distribution(defence.dice).items() if rolled < to_beat)
        success += chance * (verdict is not Verdict.FAILURE)
        great += chance * (verdict is Verdict.GREAT_SUCCESS)
    return Chances(round(success, 6), round(great, 6))


def check_chances(check: DueCheck, dice: str, modifier: int) -> Chances:
    faces = distribution(dice)
    passes = {face: face + modifier >= check.dc for face in faces}
    passes |= {min(faces): False, max(faces): True} if check.has_naturals else {}
    return Chances(round(sum(chance for face, chance in faces.items() if passes[face]), 6), 0)
