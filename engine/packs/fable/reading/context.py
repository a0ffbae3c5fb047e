"""Completes a post's orders with what it says apart from them, or says only once for several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.packs.fable.orders import Battle, Build, Capture, Move, Pillage, Strike
from engine.packs.fable.reading.clauses import OrderClause, terrains_in
from engine.packs.fable.reading.filling import is_by_water, spoils_in
from engine.packs.fable.reading.tallies import tally
from grammar.lexer.words import has_kind
from grammar.prose.sentences import Sentence
from grammar.reading import Action


def _ground_of_new_town(above: Sequence[Sentence]) -> str | None:
    for sentence in (sentence for sentence in above if sentence.has("TILE")):
        if len(ground := [each for each in terrains_in(sentence.words) if each not in ("road", "water")]) == 1:
            return ground[0]
    return None


def _with_victims_stores(order: Pillage, above: Sequence[Sentence]) -> Pillage:
    of_others = (each for each in above if each.has("HAS") and not has_kind(each.letter_words[:2], "WE"))
    stores = (spoils_in(OrderClause(sentence.words))[0] for sentence in of_others)
    return replace(order, victim_has=order.victim_has or next(stores, ()))


def _in_same_battle(order: Battle, last: Battle) -> Battle:
    """Returns an order with the enemy of the one before. A strike drops the claims that are checked there."""
    order = replace(order, foe=order.foe or (None if order.foe_arm else last.foe))
    if isinstance(order, Strike) and (order.strikes_first, order.rounds) == (last.strikes_first, last.rounds):
        return replace(order, strikes_first=frozenset(), rounds=0)
    return order


def with_context(actions: Sequence[Action], sentences: Sequence[Sentence]) -> Iterator[Action]:
    """Yields each action with its gaps filled from its sentence, the two above it, and the orders before it."""
    index = {sentence.place: n for n, sentence in enumerate(sentences)}
    by_water = is_by_water(frozenset().union(*(sentence.cues for sentence in sentences if sentence.mood is None)))
    ground, battle = None, Battle()
    for action in actions:
        order, n = action.order, index[action.place]
        above = [sentence for sentence in reversed(sentences[max(0, n - 2) : n]) if sentence.mood in (None, "past")]
        if isinstance(order, Build):
            terrain = order.terrain or (_ground_of_new_town(above) if action.thing == "town-centre" else None)
            order = replace(order, terrain=terrain, by_water=by_water if order.by_water is None else order.by_water)
        elif isinstance(order, Pillage):
            order = _with_victims_stores(order, above)
        elif isinstance(order, Capture):
            order = replace(order, troops=order.troops or frozenset(tally(sentences[n].words, "unit")))
        elif isinstance(order, Move):
            order = replace(order, terrain=(ground := order.terrain or ground))
            battle = Battle()
        elif isinstance(order, Battle) and action.id != "destroy":
            order = battle = _in_same_battle(replace(order, terrain=(ground := order.terrain or ground)), battle)
        yield replace(action, order=order)
