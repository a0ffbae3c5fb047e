"""Reads the orders of one clause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.packs.fable.clauses import MAKING, Clause, terrains
from engine.packs.fable.tallies import count_of, tally, thing_of
from grammar.amounts import Amount, find_amounts, total
from grammar.phrases import Phrase
from grammar.reading import Money

_MAKES = {"RESEARCH": ("technology",), "TRAIN": ("unit",), "BUILD": ("building", "unit")}
_ANYTHING = ("technology", "unit", "building")
_ACTION = {"technology": "research", "unit": "train", "building": "build"}


@dataclass
class Order:
    action: str
    thing: str | None = None
    price: Money = field(default_factory=dict)
    terms: dict[str, Any] = field(default_factory=dict)


def _made(clause: Clause, item: Phrase, kind: str, verb: int) -> Order:
    thing = "town-centre" if item.name == "town" else thing_of(item, kind)
    terms: dict[str, Any] = {"at": clause.place(item.end)}
    if kind == "building":
        terms["terrain"] = next((t for t in terrains(clause.words[item.end :]) if t != "road"), None) or next(
            iter(terrains(clause.words[: max(verb, 0)])), None
        )
        terms["new"] = (
            any(phrase.name == "town" and phrase.get("FRESH", "A") for phrase in clause.phrases) or item.name == "town"
        )
        terms["name"] = clause.name_after(item.end)
    at_market = any(word.means("BUILDING") == "market" for word in clause.words)
    two_currencies = any(len(run) > 1 for run in clause.prices)
    hired = (
        kind == "unit"
        and (clause.has("HIRE") or thing != "caravan")
        and (at_market or (two_currencies and clause.has("HIRE")))
    )
    return Order("hire" if hired else _ACTION[kind], thing, terms=terms)


def _priced(clause: Clause, objects: Sequence[tuple[Phrase, str]], verb: int) -> Iterator[Order]:
    """A price may be one thing's, or that of all since the last price: `covers` says how many that is."""
    unpriced = 0
    for index, (item, kind) in enumerate(objects):
        last = index + 1 == len(objects)
        end = len(clause.words) if last else objects[index + 1][0].start
        runs = [run for run in clause.prices if item.end <= run[0].start < end]
        runs += [run for run in clause.prices if last and run[0].start < objects[0][0].start]
        orders = [_made(clause, item, kind, verb) for _ in range(count_of(item))]
        unpriced += len(orders)
        if runs and orders:
            orders[-1].price, orders[-1].terms["covers"], unpriced = total(runs[0]), unpriced, 0
        yield from orders


def _making(clause: Clause) -> list[Order]:
    verbs = [verb for kinds in (*zip(MAKING), ("PAY",)) if (verb := clause.verb(*kinds)) is not None]
    for verb in sorted(verbs, key=lambda verb: (clause.is_at(verb, "PAY"), verb)):
        kinds = next((kinds for kind, kinds in _MAKES.items() if clause.is_at(verb, kind)), _ANYTHING)
        if objects := list(clause.objects(verb, kinds)):
            return list(_priced(clause, objects, verb))
    return []


def _bare(clause: Clause) -> list[Order]:
    """A thing and its price with no verb before, like "Barracks: Militia (1 food)" or "Loom researched, 1 wealth"."""
    if not clause.prices or clause.has("DENIES"):
        return []
    start = clause.prices[0][0].start
    items = [item for item in clause.phrases if item.name == "item" and item.end <= start]
    kinds = ("unit",) if "food" in total(clause.prices[0]) else ("technology", "building")
    first = next((item for item in items if any(thing_of(item, kind) for kind in kinds)), None)
    if first is None or first.start > 6 or any(word.is_a("HAS") for word in clause.words[:start]):
        return []
    return list(_priced(clause, list(clause.objects(first.start - 1, kinds)), first.start - 1))


def _advance(clause: Clause) -> list[Order]:
    verb = clause.verb("ADVANCE", "RESEARCH", "MOVE", "PAY")
    rest = clause.words[verb or 0 :]
    ages = [age for word in rest if (age := word.means("AGE"))]
    if verb is None or not (
        ages or any(word.is_a("ERA") or word.key.startswith("ag") for word in rest[:5] if word.is_a("ERA", "ADVANCE"))
    ):
        return []
    price = total(clause.prices[0]) if clause.prices else {}
    return [Order("advance", ages[-1] if len(ages) == 2 and clause.has("FROM") else next(iter(ages), None), price)]


def _exchange(clause: Clause) -> list[Order]:
    pair = clause.amounts[:2]
    if len({amount.currency for amount in pair}) < 2 or clause.has("UNIT", "AGE"):
        return []
    joint = clause.words[pair[0].end : pair[1].start]
    turned = any(word.is_a("IN", "WITH", "ARROW", "EQUALS", "GAINS") for word in joint)
    if (
        not turned
        or clause.verb("EXCHANGE", "PAY", "HIRE", "TAKE", "TECHNOLOGY") is None
        or clause.has("PILLAGE", "REFILL")
    ):
        return []
    paid, got = sorted(pair, key=lambda amount: -amount.value)
    return [Order("exchange", None, total([paid]), {"got": total([got])})]


def _cargo(clause: Clause) -> list[Order]:
    carried = any(word.means("UNIT") == "caravan" for word in clause.words) and clause.amounts
    if not carried or clause.verb("LOAD", "MOVE") is None:
        return []
    return [Order("cargo", None, total(_first_of_each(clause.amounts)))]


def _first_of_each(amounts: Sequence[Amount]) -> list[Amount]:
    return list({amount.currency: amount for amount in reversed(amounts)}.values())[::-1]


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
    for kind in ("CAPTURE", "PILLAGE", "DESTROY"):
        if (verb := clause.verb(kind)) is not None and (
            clause.name_after(verb + 1) or clause.has("TOWN", "IT") or kind == "PILLAGE"
        ):
            terms = {"town": clause.name_after(verb + 1), **(spoils(clause) if kind == "PILLAGE" else {})}
            return [Order(kind.lower(), terms=terms)]
    return []


def _strike(clause: Clause) -> list[Order]:
    """ "My Archers roll 4 dice against the Militia". A sum may be spelt out, so the total is the greatest figure."""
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
        "rounds": max(clause.figures("rounds"), default=0),
    }
    return [Order("attack", terms=terms)]


def _move(clause: Clause) -> list[Order]:
    verb, tiles = clause.verb("MOVE", "ADVANCE", "LOAD"), clause.figures("tiles")
    if verb is None or not (
        tiles or (clause.is_at(verb, "MOVE") and clause.has("ARMY", "UNIT") and clause.has("DIRECTION", "TERRAIN"))
    ):
        return []
    # "2 tiles (1 tile of road, 1 of plains)" gives the whole first.
    terms = {
        "tiles": tiles[0] if tiles and tiles[0] > 1 else sum(tiles),
        "over": terrains(clause.words),
        "along": terrains(clause.words, beside=True),
    }
    return [Order("move", terms=terms)]


def _muster(clause: Clause) -> list[Order]:
    if clause.verb("FORM") is None or not clause.has("ARMY"):
        return []
    return [Order("muster")]


def orders_in(clause: Clause) -> list[Order]:
    if alone := _exchange(clause) or (_strike(clause) if not clause.has(*MAKING) else []):
        return alone
    made = _making(clause)
    if made and not clause.is_at(clause.verb("PAY", "LOAD", *MAKING) or 0, "LOAD"):
        return [*_move(clause), *made] if clause.figures("tiles") and clause.has("MOVE") else made
    war = [*_muster(clause), *_move(clause), *_attack(clause), *_conquest(clause)]
    return _advance(clause) or [*_cargo(clause), *war] or _bare(clause)
