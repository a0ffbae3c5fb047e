"""The rolls that the GM owes, and the post that makes them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from engine.gm_requests import RequestedRoll
from engine.verdicts.results import JudgedRound
from grammar.reading import Roll
from reports.formats.styles import STYLES
from reports.public import public_view

_IF_NEEDED = "The rest count only where they come to be needed. Their modifiers are added afterwards."


def _dice(roll: RequestedRoll) -> str:
    return str(Roll(roll.dice, roll.modifier, None))


def roll_data(roll: RequestedRoll) -> dict[str, Any]:
    return asdict(roll) | {"roll": _dice(roll)}


def _post_line(roll: RequestedRoll, tags: bool) -> str:
    dice = f"{_dice(roll)}+SCORE" if roll.lacks else _dice(roll)
    label = STYLES["bbcode"].escape(" ".join(roll.label.split()))
    # The code comes last, so that it labels this roll even if a realm's name reads like another.
    return f"{label} ({roll.code}): " + (f"[roll]{dice}[/roll]" if tags else f"{dice} =")


def rolls_to_make(judged: JudgedRound) -> list[RequestedRoll]:
    """Returns the rolls owed. One that may be posted has the label and the modifier that the players know.

    Only its dice are read back, so the true modifier still counts.
    """
    public = public_view(judged).rolls if judged.rolls_owed else {}

    def to_make(roll: RequestedRoll) -> RequestedRoll:
        known = None if roll.private else public.get(roll.code)
        is_alike = known and (known.dice, known.lacks) == (roll.dice, roll.lacks)
        # A roll that lacks a score is taken with all that the GM adds to it.
        if known and is_alike and (not roll.lacks or known.modifier == roll.modifier):
            return known
        return replace(roll, private=True)

    return list(map(to_make, judged.rolls_owed))


def rolls_ahead(judged: JudgedRound, looked_ahead: JudgedRound) -> list[RequestedRoll]:
    """Returns the public rolls that the owed ones may lead to. They are bare, as their modifiers are not settled."""
    owed = {roll.code for roll in judged.rolls_owed}
    later = (roll for roll in rolls_to_make(looked_ahead) if roll.code not in owed)
    return [replace(roll, modifier=0) for roll in later if not roll.private and not roll.lacks]


def rolls_report(judged: JudgedRound, tags: bool, ahead: Sequence[RequestedRoll] = ()) -> dict[str, Any]:
    """Returns the rolls owed, and a `post` of those that are public and complete. `tags`: the forum rolls [roll]."""
    rolls = rolls_to_make(judged)
    lines = [_post_line(roll, tags) for roll in rolls if not roll.private and not roll.lacks]
    lines += [_IF_NEEDED, *(_post_line(roll, tags) for roll in ahead)] if ahead else []
    return {
        "round": judged.round.number,
        "closed": judged.closed,
        "open_for": dict(judged.open_for),
        "tags": tags,
        "post": "".join(f"{line}\n" for line in lines),
        "ahead": list(map(roll_data, ahead)),
        "fronts": len(judged.fronts),
        "rolls": [roll_data(roll) | {"line": None if roll.private else _post_line(roll, tags)} for roll in rolls],
        "questions": [asdict(question) for question in judged.questions],
    }
