"""Applies to an action only what the GM has changed in its line."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import zip_longest
from typing import Any

from grammar.reading import Action

_OF_THE_ROLL = ("claimed_total", "claimed_result", "corrected", "roll", "dice_posts")


def _merged(posted: Any, unchanged: Any, typed: Any) -> Any:
    """Returns the posted value, with each part that differs between the other two as it was typed."""
    if typed == unchanged:
        return posted
    if not type(posted) is type(unchanged) is type(typed):
        return typed
    if type(typed) is tuple and len(posted) == len(unchanged) == len(typed):
        return tuple(map(_merged, posted, unchanged, typed))
    if is_dataclass(typed) and not isinstance(typed, type):
        names = (field.name for field in fields(typed))
        values = {name: _merged(*(getattr(each, name) for each in (posted, unchanged, typed))) for name in names}
        return replace(typed, **values)
    return typed


def amended(posted: Sequence[Action], unchanged: Sequence[Action], typed: Sequence[Action]) -> list[Action]:
    """Returns the actions that the GM `typed`, with all that the GM left alone as it was `posted`.

    `unchanged` is how the player's line reads by itself, without the rest of the post. The player's roll stays unless
    the GM gives another total, and a total that the player claimed remains a claim, which the dice may contradict.
    """
    claims, actions = {action.claimed_total for action in (*posted, *unchanged)}, []
    for new, old, alone in zip_longest(typed, posted[: len(typed)], unchanged[: len(typed)]):
        action = new
        if old and alone and old.id == alone.id == new.id and len(posted) == len(unchanged) == len(typed):
            action = replace(_merged(old, alone, new), guess=None, is_unsure=False)
        if new.claimed_total is None or new.claimed_total in claims:
            has_its_roll = old and len(posted) == len(typed) and new.claimed_total in (None, old.claimed_total)
            roll = {name: getattr(old, name) for name in _OF_THE_ROLL} if has_its_roll else {}
            action = replace(action, has_ruled_total=False, **roll)
        else:
            action = replace(action, has_ruled_total=True)
        actions.append(action)
    return actions
