"""Decides which orders a clause gives: the action of each, its thing and how many."""

from dataclasses import dataclass, field

from engine.packs.fable.reading.clauses import MAKING, OrderClause
from engine.packs.fable.reading.tallies import count_of, thing_of
from grammar.lexer.words import has_kind
from grammar.phrases.amounts import total_price
from grammar.phrases.scanner import Phrase

CONQUESTS = ("capture", "pillage", "destroy")
ACTION_FOR = {"building": "build", "unit": "train", "technology": "research"}
_MAKES = {"RESEARCH": ("technology",), "TRAIN": ("unit",), "BUILD": ("building", "unit")}
_ANYTHING = ("technology", "unit", "building")


@dataclass
class FoundOrder:
    """An order before it is filled in. `more` are the clauses and sentences that continue it."""

    action: str
    clause: OrderClause
    thing: str | None = None
    thing_at: int | None = None
    count: int = 1
    more: list[OrderClause] = field(default_factory=list)


def _order_for(clause: OrderClause, item: Phrase, kind: str) -> FoundOrder:
    thing = "town-centre" if item.name == "town" else thing_of(item, kind)
    at = next(n for n in range(item.start, item.end) if clause.is_at(n, kind.upper(), "TOWN"))
    at_market = "market" in clause.ids_of("BUILDING")
    two_currencies = any(len(run) > 1 for run in clause.prices)
    hired = kind == "unit" and (at_market or two_currencies if clause.has("HIRE") else at_market and thing != "caravan")
    return FoundOrder("hire" if hired else ACTION_FOR[kind], clause, thing, at, count_of(item))


def _orders_for(clause: OrderClause, verb: int, kinds: tuple[str, ...]) -> list[FoundOrder]:
    return [_order_for(clause, item, kind) for item, kind in clause.objects(verb, kinds) if count_of(item)]


def _making_orders(clause: OrderClause) -> list[FoundOrder]:
    verbs = [verb for kinds in (*zip(MAKING), ("PAY",)) if (verb := clause.verb(*kinds)) is not None]
    for verb in sorted(verbs, key=lambda verb: (clause.is_at(verb, "PAY"), verb)):
        kinds = next((kinds for kind, kinds in _MAKES.items() if clause.is_at(verb, kind)), _ANYTHING)
        if orders := _orders_for(clause, verb, kinds):
            return orders
    return []


def _verbless_orders(clause: OrderClause) -> list[FoundOrder]:
    """Finds a thing and its price with no verb before: "Barracks: Militia (1 food)", "Loom researched, 1 wealth"."""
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
    return _orders_for(clause, first.start - 1, kinds)


def _advance(clause: OrderClause) -> list[FoundOrder]:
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
    goal = ages[-1] if len(ages) == 2 and clause.has("FROM") else next(iter(ages), None)
    return [FoundOrder("advance", clause, goal)]


def _is_exchange(clause: OrderClause) -> bool:
    pair = clause.amounts[:2]
    if len({amount.currency for amount in pair}) < 2 or clause.has("UNIT", "AGE"):
        return False
    joint = clause.words[pair[0].end : pair[1].start]
    turned = has_kind(joint, "IN", "WITH", "ARROW", "EQUALS", "GAINS")
    verb = clause.verb("EXCHANGE", "PAY", "HIRE", "TAKE", "TECHNOLOGY")
    if not turned or verb is None or clause.has("PILLAGE", "REFILL") or any(w.key.startswith("leav") for w in joint):
        return False
    return clause.verb("RESEARCH", "BUILD") is None or not _making_orders(clause)


def _is_cargo(clause: OrderClause) -> bool:
    verb = clause.verb("LOAD")
    caravan = "caravan" in clause.ids_of("UNIT") or clause.is_at((verb or 0) + 1, "IT")
    return verb is not None and caravan and bool(clause.amounts)


def _is_move(clause: OrderClause) -> bool:
    verb = clause.verb("MOVE", "ADVANCE", "LOAD")
    if verb is None or has_kind(clause.words[:verb], "THEY"):
        return False
    troops = has_kind(clause.words[max(0, verb - 3) : verb + 4], "ARMY", "UNIT")
    return bool(clause.tiles_moved) or (clause.is_at(verb, "MOVE") and troops and clause.has("DIRECTION", "TERRAIN"))


def _is_attack(clause: OrderClause) -> bool:
    verb = clause.verb("ATTACK", "DEFEND")
    if verb is None or clause.is_at(verb - 1, "QUANTITY"):
        return False
    return not clause.is_at(verb + 1, "QUANTITY", "DIE") or clause.is_at(verb + 2, "UNIT")


def _is_conquest(clause: OrderClause, action: str) -> bool:
    verb = clause.verb(action.upper())
    return verb is not None and bool(clause.name_after(verb + 1) or clause.has("TOWN", "IT") or action == "pillage")


def _army_orders(clause: OrderClause) -> list[FoundOrder]:
    gives = {
        "cargo": _is_cargo(clause),
        "muster": clause.verb("FORM") is not None and clause.has("ARMY"),
        "move": _is_move(clause),
        "attack": _is_attack(clause),
    }
    conquests = [action for action in CONQUESTS if _is_conquest(clause, action)]
    return [FoundOrder(action, clause) for action in (*filter(gives.get, gives), *conquests[:1])]


def strike_in(clause: OrderClause, *more: OrderClause) -> list[FoundOrder]:
    """Finds a claim of dice for the first unit of a clause. The dice may be in the sentences that follow it."""
    at = next(iter(clause.where("UNIT")), None)
    if at is None or not any(part.dice for part in (clause, *more)) or has_kind(clause.words[:at], "THEY"):
        return []
    return [FoundOrder("strike", clause, clause.words[at].means("UNIT"), at, more=list(more))]


def _unlisted_thing(clause: OrderClause) -> list[FoundOrder]:
    """Finds a priced order for something that is not in the catalogue."""
    verb = clause.verb(*MAKING)
    if verb is None or verb > 4 or not clause.prices or clause.is_at(verb, "DONE") or clause.tells_of_a_find:
        return []
    action = next(kind for kind in MAKING if clause.is_at(verb, kind)).lower()
    return [FoundOrder(action, clause)] if clause.unlisted_name else []


def orders_in(clause: OrderClause) -> list[FoundOrder]:
    if _is_exchange(clause):
        return [FoundOrder("exchange", clause)]
    if not clause.has(*MAKING) and (strike := strike_in(clause)):
        return strike
    founds = clause.prices and clause.founded_name and not clause.tells_of_a_find
    if made := _making_orders(clause) or ([FoundOrder("build", clause, "town-centre")] if founds else []):
        moves = clause.figures("tiles") and clause.has("MOVE") and _is_move(clause)
        return [FoundOrder("move", clause), *made] if moves else made
    return _advance(clause) or _army_orders(clause) or _unlisted_thing(clause) or _verbless_orders(clause)
