"""The GM's rolls: listed, typed in, or rolled here."""

from dataclasses import asdict
from random import Random, SystemRandom
from typing import Any

from engine.gm_requests import RequestedRoll, dice_parts, dice_range
from engine.rulings import Ruling
from grammar.reading import Roll
from reports.gm.rolls import rolls_report
from thread_reader import remedies
from thread_reader.errors import UsageError
from thread_reader.forums.adapters import vbulletin
from thread_reader.game_folder import Snapshot
from thread_reader.rulings.base import RulingBase
from thread_reader.rulings.lookup import RoundLookup, later_rolls

# Wide, since what a battle roll lacks may take in its other modifiers.
MAX_SCORE = 99
TYPED, ROLLED = "Rolled by the GM and typed in.", "Rolled by Thread Reader."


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


class RollRulings(RulingBase):
    def _store_roll(self, code: str, roll: Roll) -> Ruling:
        return self._store("roll", None, code=code, value=asdict(roll))

    def enter_roll(
        self, code: str, dice: int | None = None, total: int | None = None, score: int | None = None
    ) -> Ruling:
        """Stores a roll that the GM made. `dice` is what the dice alone showed; `score` is what the roll lacks."""
        wanted = self.lookup.roll(code)
        return self._store_roll(wanted.code, typed_roll(wanted, dice, total, score))

    def roll(self, code: str, score: int | None = None, chance: Random | None = None) -> Ruling:
        wanted = self.lookup.roll(code)
        return self._store_roll(wanted.code, thrown_roll(wanted, score, chance or SystemRandom()))

    def roll_all(self, chance: Random | None = None) -> list[Ruling]:
        """Makes every owed roll, and those that follow from them, until only rolls that lack a score are left."""
        made: list[Ruling] = []
        while True:
            self.lookup = RoundLookup(self.folder.snapshot(), self.number)
            if not (due := [roll.code for roll in self.lookup.judged.rolls_owed if not roll.lacks]):
                return made
            made += [self.roll(code, chance=chance) for code in due]
