"""The rolls that the GM owes, and the post that makes them."""

from dataclasses import asdict
from typing import Any

from engine.judged import JudgedRound
from engine.owed import OwedRoll
from grammar.reading import Roll
from reports.styles import STYLES


def _dice(roll: OwedRoll) -> str:
    return str(Roll(roll.dice, roll.modifier, None))


def roll_data(roll: OwedRoll) -> dict[str, Any]:
    return asdict(roll) | {"roll": _dice(roll)}


def _line(roll: OwedRoll, tags: bool) -> str:
    dice = f"{_dice(roll)}+SCORE" if roll.lacks else _dice(roll)
    label = STYLES["bbcode"].escape(" ".join(roll.label.split()))
    # The code comes last, so that it labels this roll even if a realm's name reads like another.
    return f"{label} ({roll.code}): " + (f"[roll]{dice}[/roll]" if tags else f"{dice} =")


def rolls_report(judged: JudgedRound, tags: bool) -> dict[str, Any]:
    """`tags` is whether the forum rolls [roll] tags. `post` leaves out what is private or lacks a score."""
    rolls = judged.rolls_owed
    return {
        "round": judged.round.number,
        "closed": judged.closed,
        "tags": tags,
        "post": "".join(f"{_line(roll, tags)}\n" for roll in rolls if not roll.private and not roll.lacks),
        "rolls": [roll_data(roll) | {"line": None if roll.private else _line(roll, tags)} for roll in rolls],
        "questions": [asdict(question) for question in judged.questions],
    }
