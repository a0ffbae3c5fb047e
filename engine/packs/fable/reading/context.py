"""Completes a post's orders with what it says apart from them, or says only once for several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.packs.fable.orders import Battle, Build, Capture, Move, Pillage, Strike
from engine.packs.fable.reading.places import ground_in, is_by_water, proper_name
from engine.packs.fable.reading.prices import spoils_in
from engine.packs.fable.reading.tallies import tally
from grammar.lexer.span import words_before
from grammar.lexer.words import has_kind, skip_kinds
from grammar.prose.sentences import Sentence
from grammar.reading import Action


def _ground_of_new_town(above: Sequence[Sentence]) -> str | None:
    """Returns the terrain of "reached the swamp tile". One that is only named may lie on the way."""
    tiles = (words_before(each.words, at, 3) for each in above for at in each.where("TILE"))
    return next(filter(None, (ground_in(lead) for lead in tiles if has_kind(lead[-1:], "TERRAIN"))), None)


def _name_of_new_town(sentence: Sentence) -> str | None:
    """Returns the one name in "a new town, Saltmarket, on the plains" or "a town called saltmarket"."""
    words = sentence.words
    fresh = (at for at in sentence.where("TOWN") if has_kind(words_before(words, at, 2), "FRESH", "A"))
    names = {proper_name(words[skip_kinds(words, "COMMA", "COLON", "DASH", "OPEN", start=at + 1) :]) for at in fresh}
    called = (words[at + 1 :] for at in sentence.where("NAMED"))
    names |= {proper_name(rest) or rest[0].text.title() for rest in called if rest and rest[0].kinds == ("WORD",)}
    names.discard(None)
    return names.pop() if len(names) == 1 else None


def _with_victims_stores(order: Pillage, above: Sequence[Sentence]) -> Pillage:
    of_others = (each for each in above if each.has("HAS") and not has_kind(each.letter_words[:2], "WE"))
    stores = (spoils_in(sentence.words)[0] for sentence in of_others)
    return replace(order, victim_has=order.victim_has or next(stores, ()))


def _attacker_in(sentence: Sentence) -> str | None:
    """Returns the one unit that is the subject of "attack"."""
    units = list(tally(sentence.words[: sentence.first("ATTACK")], "unit"))
    return units[0] if len(units) == 1 else None


def _in_same_battle(order: Battle, last: Battle) -> Battle:
    """Returns an order with the enemy of the one before. A strike drops the claims that are checked there."""
    order = replace(order, foe=order.foe or (None if order.foe_arm else last.foe))
    if isinstance(order, Strike) and (order.strikes_first, order.rounds) == (last.strikes_first, last.rounds):
        return replace(order, strikes_first=frozenset(), rounds=0)
    return order


def _with_each_town_once(actions: Sequence[Action]) -> Iterator[Action]:
    """Yields the actions, with one for both halves of "found a new town, and build its Town Centre"."""
    rest = list(actions)
    while rest:
        action = rest.pop(0)
        is_pair = rest and action.place == rest[0].place and action.thing == rest[0].thing == "town-centre"
        if is_pair and [isinstance(a.order, Build) and a.order.is_new_town for a in (action, rest[0])] == [True, False]:
            centre = rest.pop(0)
            action = replace(action, price=centre.price or action.price)
        yield action


def with_context(actions: Sequence[Action], sentences: Sequence[Sentence]) -> Iterator[Action]:
    """Yields each action with its gaps filled from its sentence, the two above it, and the orders before it."""
    index = {sentence.place: n for n, sentence in enumerate(sentences)}
    by_water = is_by_water(frozenset().union(*(sentence.cues for sentence in sentences if sentence.mood is None)))
    ground, attacker, battle = None, None, Battle()
    for action in _with_each_town_once(actions):
        order, thing, n = action.order, action.thing, index[action.place]
        above = [sentence for sentence in reversed(sentences[max(0, n - 2) : n]) if sentence.mood in (None, "past")]
        if isinstance(order, Build):
            terrain = order.terrain or (_ground_of_new_town(above) if action.thing == "town-centre" else None)
            if action.thing == "town-centre" and (name := _name_of_new_town(sentences[n])):
                order = replace(order, name=name)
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
            if isinstance(order, Strike) and not sentences[n].has("UNIT", "BUILDING"):
                thing = attacker
            elif not isinstance(order, Strike):
                attacker = None if order.is_defending else _attacker_in(sentences[n])
        yield replace(action, order=order, thing=thing)
