"""Tells whether a sentence goes on with the order above it: it does if it only fills in what that left empty."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass

from grammar.prose.order_text import OrderText
from grammar.prose.sentences import Sentence
from grammar.reading import Action

_MOST_SENTENCES = 12


def is_in_reach(text: OrderText, sentence: Sentence) -> bool:
    """Whether a sentence stands close enough to an order to go on with it, and is no plan, question or the like.

    The order's first roll may stand in the next paragraph.
    """
    own = text.sentences
    is_first_roll = sentence.has("DICE") and not any(each.has("DICE") for each in own)
    gaps = sentence.paragraph - own[-1].paragraph - (own[-1].is_heading or is_first_roll)
    return gaps <= 0 and len(text.more) < _MOST_SENTENCES and sentence.mood in (None, "past")


def _keeps(old: object, new: object) -> bool:
    """Whether a value has all that an older one had."""
    if old == new or not old:
        return True
    if is_dataclass(old):
        return type(old) is type(new) and all(_keeps(getattr(old, f.name), getattr(new, f.name)) for f in fields(old))
    if isinstance(old, tuple) and isinstance(new, tuple):
        return len(old) <= len(new) and all(map(_keeps, old, new))
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return old.items() <= new.items()
    return isinstance(old, frozenset) and isinstance(new, frozenset) and old <= new


def adds_to(old: Sequence[Action], new: Sequence[Action], on_its_line: bool) -> bool:
    """Whether an order says more with a sentence than without. Only one on its own line may change what it said."""
    before, after = (tuple((a.thing, a.price, a.roll, a.links, a.order) for a in actions) for actions in (old, new))
    return before != after and (on_its_line or _keeps(before, after))
