"""Reads the orders of one clause."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import Any

from engine.packs.fable.reading.army_orders import army_orders, read_move, read_strike
from engine.packs.fable.reading.clauses import MAKING, VERBS, OrderClause, ParsedOrder, proper_name, terrains_in
from engine.packs.fable.reading.tallies import count_of, thing_of
from grammar.lexer.words import Words, has_kind
from grammar.phrases.amounts import Amount, total_price
from grammar.phrases.scanner import Phrase

_MAKES = {"RESEARCH": ("technology",), "TRAIN": ("unit",), "BUILD": ("building", "unit")}
_ANYTHING = ("technology", "unit", "building")
ACTION_FOR = {"building": "build", "unit": "train", "technology": "research"}


def _ground(words: Words) -> str | None:
    return next((terrain for terrain in terrains_in(words) if terrain != "road"), None)


def _order_for(clause: OrderClause, item: Phrase, kind: str, verb: int) -> ParsedOrder:
    thing = "town-centre" if item.name == "town" else thing_of(item, kind)
    terms: dict[str, Any] = {"at": clause.place(item.end)}
    if kind == "building":
        before_verb = terrains_in(clause.words[: max(verb, 0)])
        terms["terrain"] = _ground(clause.words[item.end :]) or next(iter(before_verb), None)
        terms["new"] = item.name == "town" or any(p.name == "town" and p.get("FRESH", "A") for p in clause.phrases)
        terms["name"] = clause.name_after(item.end)
    at_market = "market" in clause.ids_of("BUILDING")
    two_currencies = any(len(run) > 1 for run in clause.prices)
    hired = kind == "unit" and (at_market or two_currencies if clause.has("HIRE") else at_market and thing != "caravan")
    return ParsedOrder("hire" if hired else ACTION_FOR[kind], thing, terms=terms)


def _with_prices(clause: OrderClause, objects: Sequence[tuple[Phrase, str]], verb: int) -> Iterator[ParsedOrder]:
    """Yields an order for each thing. A price may be that of all since the last: `covers` says of how many."""
    unpriced = 0
    for index, (item, kind) in enumerate(objects):
        last = index + 1 == len(objects)
        end = len(clause.words) if last else objects[index + 1][0].start
        runs = [run for run in clause.prices if item.end <= run[0].start < end]
        runs += [run for run in clause.prices if last and run[0].start < objects[0][0].start]
        orders = [_order_for(clause, item, kind, verb) for _ in range(count_of(item))]
        unpriced += len(orders)
        if runs and orders:
            orders[-1].price, orders[-1].terms["covers"], unpriced = total_price(runs[0]), unpriced, 0
        yield from orders


def _making_orders(clause: OrderClause) -> list[ParsedOrder]:
    verbs = [verb for kinds in (*zip(MAKING), ("PAY",)) if (verb := clause.verb(*kinds)) is not None]
    for verb in sorted(verbs, key=lambda verb: (clause.is_at(verb, "PAY"), verb)):
        kinds = next((kinds for kind, kinds in _MAKES.items() if clause.is_at(verb, kind)), _ANYTHING)
        if objects := list(clause.objects(verb, kinds)):
            return list(_with_prices(clause, objects, verb))
    return []


def _verbless_orders(clause: OrderClause) -> list[ParsedOrder]:
    """Reads a thing and its price with no verb before: "Barracks: Militia (1 food)", "Loom researched, 1 wealth"."""
    if not clause.prices or clause.has("DENIES"):
        return []
    start = clause.prices[0][0].start
    items = [item for item in clause.phrases if item.name == "item" and item.end <= start]
    kinds = ("unit",) if "food" in total_price(clause.prices[0]) else ("technology", "building")
    first = next((item for item in items if any(thing_of(item, kind) for kind in kinds)), None)
    if first is None or first.start > 6 or has_kind(clause.words[:start], "HAS"):
        return []
    if not clause.is_at(start - 1, "MARK", "IN", "SPENDING") or clause.has("SITS"):
        return []
    return list(_with_prices(clause, list(clause.objects(first.start - 1, kinds)), first.start - 1))


def _advance(clause: OrderClause) -> list[ParsedOrder]:
    verb = clause.verb("ADVANCE") or clause.verb("ADVANCE", "RESEARCH", "MOVE", "PAY")
    rest = clause.words[verb or 0 :]
    ages = [age for word in rest if (age := word.means("AGE"))]
    ages_up = any(word.is_a("ERA") or (word.is_a("ADVANCE") and word.key.startswith("ag")) for word in rest[:5])
    ages_up = ages_up or (clause.is_at(verb or 0, "ADVANCE") and any(len(run) > 1 for run in clause.prices))
    if verb is None or not (ages or ages_up):
        bare = clause.prices and len(clause.prices[0]) > 1 and has_kind(clause.words[:3], "AGE")
        bracketed = bare and clause.words[clause.prices[0][0].start - 1].text == "("
        if verb is not None or not bracketed or clause.has("HAS", "NEED", "XP", "DENIES"):
            return []
    price = total_price(clause.prices[0]) if clause.prices else {}
    goal = ages[-1] if len(ages) == 2 and clause.has("FROM") else next(iter(ages), None)
    return [ParsedOrder("advance", goal, price)]


def _exchange(clause: OrderClause) -> list[ParsedOrder]:
    pair = clause.amounts[:2]
    if len({amount.currency for amount in pair}) < 2 or clause.has("UNIT", "AGE"):
        return []
    joint = clause.words[pair[0].end : pair[1].start]
    turned = has_kind(joint, "IN", "WITH", "ARROW", "EQUALS", "GAINS")
    verb = clause.verb("EXCHANGE", "PAY", "HIRE", "TAKE", "TECHNOLOGY")
    if not turned or verb is None or clause.has("PILLAGE", "REFILL") or any(w.key.startswith("leav") for w in joint):
        return []
    if clause.verb("RESEARCH", "BUILD") is not None and _making_orders(clause):
        return []
    paid, got = sorted(pair, key=lambda amount: -amount.value)
    return [ParsedOrder("exchange", None, total_price([paid]), {"got": total_price([got])})]


def _cargo(clause: OrderClause) -> list[ParsedOrder]:
    verb = clause.verb("LOAD")
    caravan = "caravan" in clause.ids_of("UNIT") or clause.is_at((verb or 0) + 1, "IT")
    if verb is None or not caravan or not clause.amounts:
        return []
    return [ParsedOrder("cargo", None, total_price(_first_of_each(clause.amounts)))]


def _first_of_each(amounts: Sequence[Amount]) -> list[Amount]:
    return list({amount.currency: amount for amount in reversed(amounts)}.values())[::-1]


def _founding(clause: OrderClause) -> list[ParsedOrder]:
    """Reads a town that is founded by its name alone: "found Newmarket (2 wealth)"."""
    verb = clause.verb("BUILD")
    if verb is None or not clause.prices or not clause.words[verb].key.startswith(("found", "settle")):
        return []
    terms = {"new": True, "name": proper_name(clause.words[verb + 1 :]), "terrain": _ground(clause.words)}
    founds = terms["name"] and not clause.tells_of_a_find
    return [ParsedOrder("build", "town-centre", total_price(clause.prices[0]), terms)] if founds else []


def _unlisted_thing(clause: OrderClause) -> list[ParsedOrder]:
    """Reads a priced order for something that is not in the catalogue."""
    verb = clause.verb(*MAKING)
    if verb is None or verb > 4 or not clause.prices or clause.is_at(verb, "DONE") or clause.tells_of_a_find:
        return []
    rest = dropwhile(lambda word: word.is_a("A", "THE", "COLON", "FRESH", "QUANTITY"), clause.words[verb + 1 :])
    name = list(takewhile(lambda word: not word.is_a("MARK", "IN", "FROM", "QUANTITY", "CURRENCY", "NONE"), rest))
    if not name or has_kind(name, "SPENDING", "WE", "ROUND", "AND", *VERBS):
        return []
    action = next(kind for kind in MAKING if clause.is_at(verb, kind)).lower()
    terms = {"name": " ".join(word.text for word in name[:4])}
    return [ParsedOrder(action, None, total_price(clause.prices[0]), terms)]


def orders_in(clause: OrderClause) -> list[ParsedOrder]:
    if alone := _exchange(clause) or ([] if clause.has(*MAKING) else read_strike(clause)):
        return alone
    if made := _making_orders(clause) or _founding(clause):
        return [*read_move(clause), *made] if clause.figures("tiles") and clause.has("MOVE") else made
    others = _advance(clause) or [*_cargo(clause), *army_orders(clause)]
    return others or _unlisted_thing(clause) or _verbless_orders(clause)
