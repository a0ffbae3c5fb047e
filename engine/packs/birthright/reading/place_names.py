"""Reads a line of prose again where the name of a province in the ledger was taken for an order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from engine.ledger.ledger import Ledger
from engine.rules.pack import Pack
from grammar.lexer.vocabulary import Vocabulary
from grammar.markup.body import Body, Line
from grammar.reading import Action, Reading, Role
from grammar.tagged.reader import read_post


@lru_cache(maxsize=64)
def _with_places(vocabulary: Vocabulary, names: frozenset[str]) -> Vocabulary:
    return replace(vocabulary, names={**vocabulary.names, "KNOWN_PLACE": {name: [name] for name in sorted(names)}})


@lru_cache(maxsize=1024)
def _orders_in(text: str, vocabulary: Vocabulary) -> tuple[Action, ...]:
    return read_post(Body((Line(text),)), vocabulary).actions


def _without_false_orders(
    old: Sequence[Action], names: frozenset[str], vocabulary: Vocabulary
) -> tuple[Action, ...] | None:
    """Returns a line's orders with each of the names as one word, or None if no name was mistaken for an order."""
    found = _orders_in(old[0].text, _with_places(vocabulary, names))
    if len(found) == len(old) and any(a.is_unsure for a in old) and not any(a.is_unsure for a in found):
        return found if [a.id for a in found] == [a.id for a in old] and not any(a.more for a in old) else None
    cut_at_name = sum((action.clause or "").casefold().startswith(tuple(names)) for action in old)
    is_cause = len(found) == len(old) - cut_at_name or len(found) < len(_orders_in(old[0].text, vocabulary))
    return found if is_cause and len(found) < len(old) else None


def with_places_known(reading: Reading, ledger: Ledger, pack: Pack) -> Reading:
    """Returns the reading without the orders that are only part of a name, like a muster of pikes in "Pike Fen"."""
    rows = ledger.rows("provinces")
    names = {row.key[-1].casefold() for row in rows if " " in row.key[-1]}
    for place in dict.fromkeys(action.place for action in reading.actions if names and not action.by_gm):
        old = [action for action in reading.actions if action.place == place]
        text = old[0].text
        named = frozenset(name for name in names if name in text.casefold())
        if not named or any(action.by_gm for action in old):
            continue
        if (found := _without_false_orders(old, named, pack.vocabulary)) is None:
            continue
        # The line is read by itself, so the GM confirms an order that went on in later sentences.
        guess = "the sentences after it were not read with it" if any(action.more for action in old) else None
        new = [replace(action, text=text, place=place, links=old[0].links) for action in found]
        new = [replace(action, guess=guess, is_unsure=True) for action in new] if guess else new
        at, rest = reading.actions.index(old[0]), [action for action in reading.actions if action.place != place]
        passages = (replace(p, role=Role.UNREAD) if p.place == place and not new else p for p in reading.passages)
        reading = replace(reading, actions=(*rest[:at], *new, *rest[at:]), passages=tuple(passages))
    return reading
