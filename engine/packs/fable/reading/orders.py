"""Reads the orders of one clause."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import Any

from engine.packs.fable.reading.army_orders import field_orders, move, strike
from engine.packs.fable.reading.clauses import MAKING, VERBS, Clause, Order, proper_name, terrains
from engine.packs.fable.reading.tallies import count_of, thing_of
from grammar.lexer.words import Words
from grammar.phrases.amounts import Amount, total
from grammar.phrases.scanner import Phrase

_MAKES = {"RESEARCH": ("technology",), "TRAIN": ("unit",), "BUILD": ("building", "unit")}
_ANYTHING = ("technology", "unit", "building")
ACTION_FOR = {"building": "build", "unit": "train", "technology": "research"}


def _ground(words: Words) -> str | None:
    return next((terrain for terrain in terrains(words) if terrain != "road"), None)


def _made(clause: Clause, item: Phrase, kind: str, verb: int) -> Order:
    thing = "town-centre" if item.name == "town" else thing_of(item, kind)
    terms: dict[str, Any] = {"at": clause.place(item.end)}
    if kind == "building":
        terms["terrain"] = _ground(clause.words[item.end :]) or next(iter(terrains(clause.words[: max(verb, 0)])), None)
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
    return Order("hire" if hired else ACTION_FOR[kind], thing, terms=terms)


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
    if not clause.is_at(start - 1, "MARK", "IN", "SPENDING") or clause.has("SITS"):
        return []
    return list(_priced(clause, list(clause.objects(first.start - 1, kinds)), first.start - 1))


def _advance(clause: Clause) -> list[Order]:
    verb = clause.verb("ADVANCE") or clause.verb("ADVANCE", "RESEARCH", "MOVE", "PAY")
    rest = clause.words[verb or 0 :]
    ages = [age for word in rest if (age := word.means("AGE"))]
    ages_up = any(word.is_a("ERA") or (word.is_a("ADVANCE") and word.key.startswith("ag")) for word in rest[:5])
    ages_up = ages_up or (clause.is_at(verb or 0, "ADVANCE") and any(len(run) > 1 for run in clause.prices))
    if verb is None or not (ages or ages_up):
        bare = clause.prices and len(clause.prices[0]) > 1 and any(word.is_a("AGE") for word in clause.words[:3])
        if (
            verb is not None
            or not bare
            or clause.has("HAS", "NEED", "XP", "DENIES")
            or clause.words[clause.prices[0][0].start - 1].text != "("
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
    if any(word.key.startswith("leav") for word in joint) or (
        clause.verb("RESEARCH", "BUILD") is not None and _making(clause)
    ):
        return []
    paid, got = sorted(pair, key=lambda amount: -amount.value)
    return [Order("exchange", None, total([paid]), {"got": total([got])})]


def _cargo(clause: Clause) -> list[Order]:
    verb = clause.verb("LOAD")
    caravan = any(word.means("UNIT") == "caravan" for word in clause.words) or clause.is_at((verb or 0) + 1, "IT")
    if verb is None or not caravan or not clause.amounts:
        return []
    return [Order("cargo", None, total(_first_of_each(clause.amounts)))]


def _first_of_each(amounts: Sequence[Amount]) -> list[Amount]:
    return list({amount.currency: amount for amount in reversed(amounts)}.values())[::-1]


def _founding(clause: Clause) -> list[Order]:
    """A town that is founded by its name alone: "found Newmarket (2 wealth)"."""
    verb = clause.verb("BUILD")
    if verb is None or not clause.prices or not clause.words[verb].key.startswith(("found", "settle")):
        return []
    if clause.tells_of_a_find:
        return []
    terms = {"new": True, "name": proper_name(clause.words[verb + 1 :]), "terrain": _ground(clause.words)}
    return [Order("build", "town-centre", total(clause.prices[0]), terms)] if terms["name"] else []


def _unknown(clause: Clause) -> list[Order]:
    """A priced order for something that is not in the catalogue."""
    verb = clause.verb(*MAKING)
    if verb is None or verb > 4 or not clause.prices or clause.is_at(verb, "DONE") or clause.tells_of_a_find:
        return []
    rest = dropwhile(lambda word: word.is_a("A", "THE", "COLON", "FRESH", "QUANTITY"), clause.words[verb + 1 :])
    name = list(takewhile(lambda word: not word.is_a("MARK", "IN", "FROM", "QUANTITY", "CURRENCY", "NONE"), rest))
    if not name or any(word.is_a("SPENDING", "WE", "ROUND", "AND", *VERBS) for word in name):
        return []
    action = next(kind for kind in MAKING if clause.is_at(verb, kind)).lower()
    return [Order(action, None, total(clause.prices[0]), {"name": " ".join(word.text for word in name[:4])})]


def orders_in(clause: Clause) -> list[Order]:
    if alone := _exchange(clause) or ([] if clause.has(*MAKING) else strike(clause)):
        return alone
    if made := _making(clause) or _founding(clause):
        return [*move(clause), *made] if clause.figures("tiles") and clause.has("MOVE") else made
    return _advance(clause) or [*_cargo(clause), *field_orders(clause)] or _unknown(clause) or _bare(clause)
