"""Fills in an order whose action is known, from its own words alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, pairwise

from engine.packs.fable import orders
from engine.packs.fable.orders import Side, Stores
from engine.packs.fable.reading.clauses import MAKING, OrderClause, ground_in, proper_name, terrains_in
from engine.packs.fable.reading.tallies import count_of, tally
from grammar.lexer.cues import cues_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, has_word
from grammar.phrases.amounts import Amount, find_amounts, total_price
from grammar.reading import Money, Order

_ONTO = ("onto", "into", "across", "through", "over", "cross", "crosses")
_THINGS = ("technology", "unit", "building")


@dataclass
class OrderWords:
    """One order: its action, its clause, the clauses and sentences that continue it, and where its thing is named."""

    action: str
    clause: OrderClause
    more: Sequence[OrderClause]
    thing_at: int | None
    vocabulary: Vocabulary

    @property
    def parts(self) -> tuple[OrderClause, ...]:
        return self.clause, *self.more

    @property
    def about_tiles(self) -> list[OrderClause]:
        """The later parts that speak of a tile. In any other, a terrain may be mere scenery."""
        return [part for part in self.more if part.has("TILE")]

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset().union(*(cues_in(part.words, self.vocabulary) for part in self.parts))


def is_by_water(cues: frozenset[str]) -> bool | None:
    return "dry" not in cues if cues & {"dry", "wet"} else None


def _purchase(words: OrderWords) -> orders.Purchase:
    clause, at = words.clause, words.thing_at
    return orders.Purchase(town=clause.place(at or 0), name=clause.unlisted_name if at is None else None)


def _build(words: OrderWords) -> orders.Build:
    clause, at = words.clause, words.thing_at
    after = 0 if at is None else at + 1
    places = (clause.words[after:], clause.words[: at or 0], *(part.words for part in words.about_tiles))
    is_fresh = any(phrase.name == "town" and phrase.get("FRESH", "A") for phrase in clause.phrases)
    is_town = at is not None and clause.words[at].means("BUILDING") in (None, "town-centre")
    own_name = clause.name_after(after) if is_town else None
    return orders.Build(
        town=clause.place(after),
        name=(clause.founded_name or clause.unlisted_name) if at is None else own_name,
        terrain=next(filter(None, map(ground_in, places)), None),
        is_new_town=is_fresh or at is None or not clause.is_at(at, "BUILDING"),
        by_water=is_by_water(words.cues),
    )


def _settle(words: OrderWords) -> orders.Settle:
    return orders.Settle(distance=min(words.clause.figures("tiles"), default=None))


def _exchanged(clause: OrderClause) -> list[Amount]:
    """Returns what is paid and what is got. No rate is better than one for one, so the greater is paid."""
    return sorted(clause.amounts[:2], key=lambda amount: -amount.value)


def _exchange(words: OrderWords) -> orders.Exchange:
    return orders.Exchange(got=tuple(total_price(_exchanged(words.clause)[1:]).items()))


def _muster(words: OrderWords) -> orders.Muster:
    """Takes the name in "an army called Vanguard" or "the Northern Army". Any other may be a town's."""
    clause = words.clause
    called = (proper_name(clause.words[n + 1 :]) for n in clause.where("NAMED"))
    titled = (
        f"{before.text} {word.text}"
        for before, word in pairwise(clause.words[1:])
        if word.is_a("ARMY") and word.text[0].isupper() and before.text[0].isupper() and not before.is_a("A", "THE")
    )
    return orders.Muster(army=next(filter(None, (*called, *titled)), None))


def _move(words: OrderWords) -> orders.Move:
    clause = words.clause
    wades = any(
        word.means("TERRAIN") == "water" and has_word(clause.words[max(0, n - 3) : n], *_ONTO)
        for n, word in enumerate(clause.words)
    )
    over = [terrain for terrain in terrains_in(clause.words) if terrain != "water" or wades]
    ends = (terrain for part in words.about_tiles for terrain in terrains_in(part.words))
    return orders.Move(
        terrain=next(ends, over[-1] if over else None),
        tiles=clause.tiles_moved,
        over=frozenset(over),
        along=frozenset(each for part in (clause, *words.about_tiles) for each in terrains_in(part.words, beside=True)),
        is_off_road="off_road" in words.cues,
        is_diagonal="diagonal" in words.cues,
    )


def _battle(words: OrderWords) -> orders.Battle:
    clause = words.clause
    verb = clause.verb(*(("ATTACK", "DEFEND") if words.action in ("attack", "strike") else (words.action.upper(),)))
    verb = -1 if verb is None else verb
    theirs = words.action == "attack" and clause.is_enemys(verb)
    is_defending = theirs != clause.is_at(verb, "DEFEND")
    us, them = (Side.DEFENDER, Side.ATTACKER) if is_defending else (Side.ATTACKER, Side.DEFENDER)
    first = {"we_first": us, "they_first": them, "attacker_first": Side.ATTACKER, "defender_first": Side.DEFENDER}
    rounds = [count for part in words.parts for count in part.figures("rounds")]
    places = (clause.words[verb + 1 :], *(part.words for part in words.parts))
    foes = [] if theirs else list(tally(clause.words[verb + 1 :], "unit"))
    return orders.Battle(
        terrain=next((terrain for place in places for terrain in terrains_in(place)), None),
        town=None if words.action == "strike" else clause.name_after(verb + 1),
        is_defending=is_defending,
        strikes_first=frozenset(side for cue, side in first.items() if cue in words.cues),
        rounds=max((*rounds, 3 if "third_round" in words.cues else 0)),
        foe=foes[0] if len(foes) == 1 and words.action == "attack" else None,
    )


def _strike(words: OrderWords) -> orders.Strike:
    clause, at = words.clause, words.thing_at or 0
    rest = OrderClause(clause.words[at + 1 :])
    foe, foe_arm = (next(iter(rest.ids_of(kind)), None) for kind in ("UNIT", "ARM"))
    return orders.Strike(
        **vars(replace(_battle(words), foe=foe, foe_arm=foe_arm)),
        dice=next((part.dice for part in words.parts if part.dice), None),
        count=count_of(item) if (item := clause.item_at(at)) else 1,
    )


def _capture(words: OrderWords) -> orders.Capture:
    return orders.Capture(**vars(_battle(words)), troops=frozenset(tally(words.clause.words, "unit")))


def spoils_in(clause: OrderClause) -> tuple[Stores, Stores]:
    """Returns what a pillage's victim holds and what is taken, by the word before each amount."""
    theirs, loot = dict[str, Fraction](), dict[str, Fraction]()
    for amount in find_amounts(clause.words):
        before = clause.words[: amount.start]
        cue_words = [w for w in before if w.is_a("TAKE", "HAS", "THEY", "OF", "PILLAGE", "ARROW") or w.key == "so"]
        if cue_words and cue_words[-1].is_a("HAS", "THEY", "OF") and amount.currency not in theirs:
            theirs[amount.currency] = amount.value
        elif cue_words and amount.most is None:
            loot.setdefault(amount.currency, amount.value)
    return tuple(theirs.items()), tuple(loot.items())


def _pillage(words: OrderWords) -> orders.Pillage:
    theirs, loot = (next(filter(None, side), ()) for side in zip(*map(spoils_in, words.parts), strict=True))
    return orders.Pillage(**vars(_battle(words)), victim_has=theirs, loot=loot)


_FILLERS: dict[str, Callable[[OrderWords], Order]] = {
    **dict.fromkeys(("train", "hire", "research", "advance"), _purchase),
    **dict.fromkeys(("attack", "destroy"), _battle),
    "build": _build,
    "settle": _settle,
    "exchange": _exchange,
    "muster": _muster,
    "move": _move,
    "strike": _strike,
    "capture": _capture,
    "pillage": _pillage,
}


def fill_order(words: OrderWords) -> Order:
    """Returns the typed order. A cargo has nothing but its price, and is a bare `Order`."""
    return _FILLERS[words.action](words) if words.action in _FILLERS else Order()


def _prices_of_thing(action: str, clause: OrderClause, at: int) -> Iterator[list[Amount]]:
    """Yields the prices between a thing and the next of its list. The last thing also has one that leads the list."""
    kinds = ("unit",) if action == "train" and not clause.has("PAY") else _THINGS
    following = next((item.start for item, _ in islice(clause.objects(at - 1, kinds), 1, None)), None)
    yield from (run for run in clause.prices if at < run[0].start < (following or len(clause.words)))
    verb = min(clause.where(*MAKING, "PAY"), default=0)
    for run in clause.prices if following is None else ():
        if run[0].start < at and not has_kind(clause.words[verb : run[0].start], *map(str.upper, kinds)):
            yield run


def posted_price(words: OrderWords) -> Money:
    """Returns the price that an order gives. It may be that of the unpriced orders before it in its sentence too."""
    clause, at = words.clause, words.thing_at
    if words.action == "exchange":
        return total_price(_exchanged(clause)[:1])
    if words.action == "cargo":
        firsts = {amount.currency: amount for amount in reversed(clause.amounts)}
        return total_price(sorted(firsts.values(), key=lambda amount: amount.start))
    if words.action.upper() not in (*MAKING, "ADVANCE"):
        return {}
    own = clause.prices if at is None or words.action == "advance" else _prices_of_thing(words.action, clause, at)
    later = (part.prices[0] for part in words.more if part.is_only_a_price)
    return total_price(next(iter((*own, *later)), ()))
