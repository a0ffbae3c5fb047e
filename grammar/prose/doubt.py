"""Decides what to ask about in a game of plain sentences."""

from collections.abc import Sequence

from grammar.prose.choice import Choice
from grammar.prose.neighbours import targets_of
from grammar.scoring.doubt import Doubt, close_call


def _is_same_order(passed: Choice, taken: Choice) -> bool:
    """Whether two mentions are of one order: in one clause, or one bare and one with figures, as under a heading."""
    own, other = passed.mention, taken.mention
    is_alike = own.action is other.action and own.thing in (other.thing, None)
    differs = bool(targets_of(own) and targets_of(other) - targets_of(own))
    is_one = passed.clause is taken.clause or len({each.segment.has("DICE", "CURRENCY") for each in (own, other)}) > 1
    return is_alike and is_one and not differs


def _doubt(choice: Choice, near: Sequence[Choice]) -> str | None:
    """Returns why to ask about a mention, unless it only repeats an order that is `near`."""
    reason = close_call(choice.score, (choice.rival.mention.action.name, choice.rival.score) if choice.rival else None)
    repeats = reason and not choice.is_taken and any(other.is_taken and _is_same_order(choice, other) for other in near)
    return None if repeats else reason


def questions(own: Sequence[Choice], near: Sequence[Choice]) -> tuple[list[str | None], Choice | None]:
    """Returns why to ask about each of a sentence's orders, or if it has none the mention that may be one.

    `near` are the choices in it and in the sentences on either side.
    """
    reasons = [_doubt(choice, near) for choice in own if choice.is_taken]
    passed = (choice for choice in own if not choice.is_taken and _doubt(choice, near))
    likeliest = max(passed, key=lambda choice: choice.score, default=None)
    if likeliest and reasons and not any(reasons):
        reasons[-1] = Doubt.MAY_ALSO_ORDER.format(likeliest.mention.action.name)
    return reasons, None if reasons else likeliest
