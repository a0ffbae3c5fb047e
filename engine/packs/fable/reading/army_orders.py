"""Reads the orders of a clause that are for armies: marches, attacks and what to do with a town."""

from itertools import pairwise
from typing import Any

from engine.packs.fable.reading.clauses import OrderClause, ParsedOrder, proper_name, terrains_in
from engine.packs.fable.reading.tallies import count_of, tally, thing_of
from grammar.lexer.words import has_kind
from grammar.phrases.amounts import find_amounts
from grammar.reading import Money

CONQUESTS = ("capture", "pillage", "destroy")
_ONTO = ("onto", "into", "across", "through", "over", "cross", "crosses")


def read_spoils(clause: OrderClause) -> dict[str, Money]:
    """Returns what a pillage's victim holds (`theirs`) and what is taken (`loot`), by the word before each amount."""
    found: dict[str, dict[str, Any]] = {}
    for amount in find_amounts(clause.words):
        before = clause.words[: amount.start]
        cue_words = [w for w in before if w.is_a("TAKE", "HAS", "THEY", "OF", "PILLAGE", "ARROW") or w.key == "so"]
        side = "theirs" if cue_words and cue_words[-1].is_a("HAS", "THEY", "OF") else "loot"
        if amount.currency in found.get(side, ()):
            side = "loot"
        if cue_words and (side == "theirs" or amount.most is None):
            found.setdefault(side, {}).setdefault(amount.currency, amount.value)
    return dict(found)


def _conquest(clause: OrderClause) -> list[ParsedOrder]:
    for kind in map(str.upper, CONQUESTS):
        verb = clause.verb(kind)
        town = None if verb is None else clause.name_after(verb + 1)
        if verb is not None and (town or clause.has("TOWN", "IT") or kind == "PILLAGE"):
            spoils = read_spoils(clause) if kind == "PILLAGE" else {}
            return [ParsedOrder(kind.lower(), terms={"town": town, **spoils})]
    return []


def read_strike(clause: OrderClause) -> list[ParsedOrder]:
    """Reads a unit's attack dice. A sum may be spelt out, so the claim is its result, or else the greatest figure."""
    units = [item for item in clause.phrases if item.name == "item" and thing_of(item, "unit")]
    dice = [phrase for phrase in clause.phrases if phrase.name == "dice"]
    counts = [p for p in dice if not clause.is_at(p.start - 1, "PLUS", "GAINS") and p.value("QUANTITY")]
    if not counts or not units or has_kind(clause.words[: units[0].start], "THEY"):
        return []
    sums = [p for p in counts if clause.is_at(p.start - 1, "EQUALS", "ARROW") or clause.words[p.start - 1].key == "so"]
    foes = [word for word in clause.words[units[0].end :] if word.is_a("UNIT", "ARM")]
    terms = {
        "dice": (sums[-1] if sums else max(counts, key=lambda p: p.value("QUANTITY") or 0)).value("QUANTITY"),
        "count": count_of(units[0]),
        "foe": next((word.means("UNIT") for word in foes if word.is_a("UNIT")), None),
        "foe_arm": next((word.means("ARM") for word in foes if word.is_a("ARM")), None),
        "terrain": next(iter(terrains_in(clause.words)), None),
    }
    return [ParsedOrder("strike", thing_of(units[0], "unit"), terms=terms)]


def _attack(clause: OrderClause) -> list[ParsedOrder]:
    verb = clause.verb("ATTACK", "DEFEND")
    if verb is None or clause.is_at(verb - 1, "QUANTITY"):
        return []
    if clause.is_at(verb + 1, "QUANTITY", "DIE") and not clause.is_at(verb + 2, "UNIT"):
        return []
    theirs = has_kind(clause.words[:verb], "THEY") or clause.is_at(verb + 1, "WE")
    foes = list(tally(clause.words[verb:], "unit")) if not theirs else []
    terms = {
        "defending": theirs != clause.is_at(verb, "DEFEND"),
        "town": clause.name_after(verb + 1),
        "terrain": next(iter(terrains_in(clause.words[verb:]) or terrains_in(clause.words)), None),
        "foe": foes[0] if len(foes) == 1 else None,
        "own_unit": not theirs and bool(tally(clause.words[:verb], "unit")),
        "rounds": max(clause.figures("rounds"), default=0),
    }
    return [ParsedOrder("attack", terms=terms)]


def _tiles(clause: OrderClause, verb: int) -> int:
    """Returns how far it goes, not how far off something is. "2 tiles (1 tile of road)" gives the whole first."""
    legs = [p for p in clause.phrases if p.name == "tiles" and p.start > verb and not clause.is_at(p.end, "AWAY")]
    legs = [p for p in legs if p.start < verb + 4 or (p.get("QUANTITY") and not clause.is_at(p.end, "FROM"))]
    if legs and (first := legs[0].value("QUANTITY") or 1) > 1:
        return first
    return sum(p.value("QUANTITY") or 1 for p in legs if not clause.depths[p.start] or p is legs[0])


def read_move(clause: OrderClause) -> list[ParsedOrder]:
    verb, words = clause.verb("MOVE", "ADVANCE", "LOAD"), clause.words
    if verb is None or has_kind(words[:verb], "THEY"):
        return []
    tiles = _tiles(clause, verb)
    troops = has_kind(words[max(0, verb - 3) : verb + 4], "ARMY", "UNIT")
    if not (tiles or (clause.is_at(verb, "MOVE") and troops and clause.has("DIRECTION", "TERRAIN"))):
        return []
    wades = any(
        word.means("TERRAIN") == "water" and any(w.key in _ONTO for w in words[max(0, n - 3) : n])
        for n, word in enumerate(words)
    )
    over = [terrain for terrain in terrains_in(words) if terrain != "water" or wades]
    return [ParsedOrder("move", terms={"tiles": tiles, "over": over, "along": terrains_in(words, beside=True)})]


def _army_name(clause: OrderClause) -> str | None:
    """Returns the name in "an army called Vanguard" or "the Northern Army". Any other may be a town's."""
    words = clause.words
    called = (proper_name(words[n + 1 :]) for n in clause.where("NAMED"))
    titled = (
        f"{before.text} {word.text}"
        for before, word in pairwise(words[1:])
        if word.is_a("ARMY") and word.text[0].isupper() and before.text[0].isupper() and not before.is_a("A", "THE")
    )
    return next(filter(None, (*called, *titled)), None)


def _muster(clause: OrderClause) -> list[ParsedOrder]:
    if clause.verb("FORM") is None or not clause.has("ARMY"):
        return []
    return [ParsedOrder("muster", terms={"army": _army_name(clause)})]


def army_orders(clause: OrderClause) -> list[ParsedOrder]:
    return [*_muster(clause), *read_move(clause), *_attack(clause), *_conquest(clause)]
