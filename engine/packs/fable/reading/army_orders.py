"""Reads the orders of a clause that are for armies: marches, attacks and what to do with a town."""

from itertools import pairwise
from typing import Any

from engine.packs.fable.reading.clauses import Clause, Order, proper_name, terrains
from engine.packs.fable.reading.tallies import count_of, tally, thing_of
from grammar.phrases.amounts import find_amounts
from grammar.reading import Money

CONQUESTS = ("capture", "pillage", "destroy")
_ONTO = ("onto", "into", "across", "through", "over", "cross", "crosses")


def spoils(clause: Clause) -> dict[str, Money]:
    """What the victim of a pillage holds, and what is taken of it, by the last telling word before each amount."""
    found: dict[str, dict[str, Any]] = {}
    for amount in find_amounts(clause.words):
        telling = [
            word
            for word in clause.words[: amount.start]
            if word.is_a("TAKE", "HAS", "THEY", "OF", "PILLAGE", "ARROW") or word.key == "so"
        ]
        side = "theirs" if telling and telling[-1].is_a("HAS", "THEY", "OF") else "loot"
        if amount.currency in found.get(side, ()):
            side = "loot"
        if telling and (side == "theirs" or amount.most is None):
            found.setdefault(side, {}).setdefault(amount.currency, amount.value)
    return dict(found)


def _conquest(clause: Clause) -> list[Order]:
    for kind in map(str.upper, CONQUESTS):
        if (verb := clause.verb(kind)) is not None and (
            clause.name_after(verb + 1) or clause.has("TOWN", "IT") or kind == "PILLAGE"
        ):
            terms = {"town": clause.name_after(verb + 1), **(spoils(clause) if kind == "PILLAGE" else {})}
            return [Order(kind.lower(), terms=terms)]
    return []


def strike(clause: Clause) -> list[Order]:
    """A unit's attack dice. A sum may be spelt out, so the claim is what it comes to, or else the greatest figure."""
    units = [item for item in clause.phrases if item.name == "item" and thing_of(item, "unit")]
    dice = clause.figures("dice")
    if not dice or not units or any(word.is_a("THEY") for word in clause.words[: units[0].start]):
        return []
    signed = [
        p
        for p in clause.phrases
        if p.name == "dice" and not clause.is_at(p.start - 1, "PLUS", "GAINS") and p.value("QUANTITY")
    ]
    totals = [
        p for p in signed if clause.is_at(p.start - 1, "EQUALS", "ARROW") or clause.words[p.start - 1].key == "so"
    ]
    if not signed:
        return []
    foes = [word for word in clause.words[units[0].end :] if word.is_a("UNIT", "ARM")]
    terms = {
        "dice": (totals[-1] if totals else max(signed, key=lambda p: p.value("QUANTITY") or 0)).value("QUANTITY"),
        "count": count_of(units[0]),
        "foe": next((word.means("UNIT") for word in foes if word.is_a("UNIT")), None),
        "foe_arm": next((word.means("ARM") for word in foes if word.is_a("ARM")), None),
        "terrain": next(iter(terrains(clause.words)), None),
    }
    return [Order("strike", thing_of(units[0], "unit"), terms=terms)]


def _attack(clause: Clause) -> list[Order]:
    verb = clause.verb("ATTACK", "DEFEND")
    if (
        verb is None
        or clause.is_at(verb - 1, "QUANTITY")
        or (clause.is_at(verb + 1, "QUANTITY", "DIE") and not clause.is_at(verb + 2, "UNIT"))
    ):
        return []
    theirs = any(word.is_a("THEY") for word in clause.words[:verb]) or any(
        w.is_a("WE") for w in clause.words[verb + 1 : verb + 2]
    )
    foes = list(tally(clause.words[verb:], "unit")) if not theirs else []
    terms = {
        "defending": theirs != clause.is_at(verb, "DEFEND"),
        "town": clause.name_after(verb + 1),
        "terrain": next(iter(terrains(clause.words[verb:]) or terrains(clause.words)), None),
        "foe": foes[0] if len(foes) == 1 else None,
        "own_unit": not theirs and bool(tally(clause.words[:verb], "unit")),
        "rounds": max(clause.figures("rounds"), default=0),
    }
    return [Order("attack", terms=terms)]


def _tiles(clause: Clause, verb: int) -> int:
    """How far it goes, and not how far off something is. "2 tiles (1 tile of road)" gives the whole first."""
    said = [p for p in clause.phrases if p.name == "tiles" and p.start > verb and not clause.is_at(p.end, "AWAY")]
    said = [p for p in said if p.start < verb + 4 or (p.get("QUANTITY") and not clause.is_at(p.end, "FROM"))]
    tiles = [phrase.value("QUANTITY") or 1 for phrase in said]
    return (
        tiles[0]
        if tiles and tiles[0] > 1
        else sum(p.value("QUANTITY") or 1 for p in said if not clause.depths[p.start] or p is said[0])
    )


def move(clause: Clause) -> list[Order]:
    verb, words = clause.verb("MOVE", "ADVANCE", "LOAD"), clause.words
    if verb is None or any(word.is_a("THEY") for word in words[:verb]):
        return []
    tiles = _tiles(clause, verb)
    troops = any(word.is_a("ARMY", "UNIT") for word in words[max(0, verb - 3) : verb + 4])
    if not (tiles or (clause.is_at(verb, "MOVE") and troops and clause.has("DIRECTION", "TERRAIN"))):
        return []
    wades = any(
        word.means("TERRAIN") == "water" and any(w.key in _ONTO for w in words[max(0, n - 3) : n])
        for n, word in enumerate(words)
    )
    over = [terrain for terrain in terrains(words) if terrain != "water" or wades]
    return [Order("move", terms={"tiles": tiles, "over": over, "along": terrains(words, beside=True)})]


def _army_name(clause: Clause) -> str | None:
    """Returns the name in "an army called Vanguard" or "the Northern Army". Any other may be a town's."""
    words = clause.words
    called = (proper_name(words[n + 1 :]) for n, word in enumerate(words) if word.is_a("NAMED"))
    titled = (
        f"{before.text} {word.text}"
        for before, word in pairwise(words[1:])
        if word.is_a("ARMY") and word.text[0].isupper() and before.text[0].isupper() and not before.is_a("A", "THE")
    )
    return next(filter(None, (*called, *titled)), None)


def _muster(clause: Clause) -> list[Order]:
    if clause.verb("FORM") is None or not clause.has("ARMY"):
        return []
    return [Order("muster", terms={"army": _army_name(clause)})]


def field_orders(clause: Clause) -> list[Order]:
    return [*_muster(clause), *move(clause), *_attack(clause), *_conquest(clause)]
