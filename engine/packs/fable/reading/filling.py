"""Fills in an order whose action is known, from its own words alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, dropwhile, pairwise

from engine.packs.fable import orders
from engine.packs.fable.orders import Side
from engine.packs.fable.reading import prices
from engine.packs.fable.reading.places import ground_in, is_by_water, proper_name, terrains_in
from engine.packs.fable.reading.tallies import count_of, order_phrases, tally
from grammar.lexer.cues import cues_in
from grammar.lexer.span import WordSpan, joined, leading, words_before
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, has_kind, has_word, respell
from grammar.phrases.dice import find_rolls
from grammar.phrases.scanner import Phrase
from grammar.prose.order_text import OrderText
from grammar.reading import Action, Money, Order
from grammar.scoring.doubt import Doubt

_MAKES = {"build": "BUILDING", "train": "UNIT", "hire": "UNIT", "research": "TECHNOLOGY"}
_MAKING = tuple(map(str.upper, _MAKES))
_NEAR = 8
_ONTO = ("onto", "into", "across", "through", "over", "cross", "crosses")


class _OrderWords(WordSpan):
    """An order's own words. The one `at` names it or its thing, and `more` are the sentences that go on with it."""

    def __init__(self, text: OrderText, vocabulary: Vocabulary) -> None:
        super().__init__(list(prices.with_sums_spelt_out(text.words, vocabulary)))
        self.text, self.at = text, min(max(0, text.at - text.start), len(self.words) - 1)
        self.more = [WordSpan(list(prices.with_sums_spelt_out(each.words, vocabulary))) for each in text.more]
        self.cues = cues_in(text.words, vocabulary).union(*(each.cues for each in text.more))
        self.parts = (self, *self.more)
        # In a later sentence that speaks of no tile, a terrain may be mere scenery.
        self.about_tiles = [part for part in self.more if part.has("TILE") or part.has_word("terrain")]

    @cached_property
    def phrases(self) -> list[Phrase]:
        return order_phrases(self.words)

    def count_at(self, at: int) -> int | None:
        """Returns how many there are of the thing at an index, if it says."""
        item = next((item for item in self.phrases if item.name == "item" and item.start <= at < item.end), None)
        if has_word(words_before(self.words, at), "both"):
            return 2
        return count_of(item) if item and item.get("QUANTITY", "TWICE", "A") else None

    def place(self) -> str | None:
        """Returns the name after "in" or "at", by preference behind the thing, or else that of its label."""
        order = (*range(self.at, len(self.words)), *range(self.at))
        names = (proper_name(self.words[n + 1 :]) for n in order if self.words[n].key in ("in", "at", "@"))
        is_labelled = has_word(self.words[: self.at][:4], ":", "|") and not self.is_at(0, "SECTION", *_MAKING)
        return next(filter(None, names), proper_name(self.words) if is_labelled else None)

    def target_name(self) -> str | None:
        """Returns what a new town, or a town that is attacked, is called."""
        later = (
            n
            for n in range(self.at + 1, len(self.words))
            if not has_kind(self.words[max(self.at + 1, n - 2) : n], "BESIDE", "DIRECTION")
        )
        names = (proper_name(self.words[n:]) for n in (*(n + 1 for n in self.where("NAMED")), *later))
        return next((name for name in names if name and not name.endswith(("'s", "’s"))), None)

    def unlisted_name(self) -> str | None:
        """Returns what it makes, where that is not in the catalogue."""
        verb = max((n for n in self.where(*_MAKING) if n <= self.at), default=self.at)
        rest = dropwhile(lambda word: word.is_a("A", "THE", "COLON", "FRESH", "QUANTITY"), self.words[verb + 1 :])
        name = leading(rest, lambda word: not word.is_a("MARK", "IN", "BESIDE", "AND", "QUANTITY", "CURRENCY"))
        return joined(name[:4]) or None

    @property
    def founds_town(self) -> bool:
        """Whether it is like "build a new town" or "found Newmarket", with no word of the Town Centre."""
        by_name = self.words[self.at].key.startswith(("found", "settl")) and proper_name(self.words[self.at + 1 :])
        return self.text.thing is None and (self.is_at(self.at, "TOWN") or bool(by_name))

    @property
    def own_unit(self) -> int | None:
        """The index of the unit that strikes, if it names just one before the dice, and that is no enemy's."""
        ours = [n for n in self.where("UNIT") if n < self.at and not _is_foe(self.words, n)]
        return ours[0] if len({self.words[n].means("UNIT") for n in ours}) == 1 else None


def _is_foe(words: Words, at: int) -> bool:
    """Returns whether a unit follows words like "against the" or "their"."""
    return has_kind(words_before(words, at, 3, since=lambda word: word.is_mark), "VERSUS", "ATTACK", "THEY")


def _figures(span: WordSpan, name: str) -> list[Phrase]:
    return [phrase for phrase in order_phrases(span.words) if phrase.name == name]


def _purchase(words: _OrderWords) -> orders.Purchase:
    return orders.Purchase(town=words.place(), name=None if words.text.thing else words.unlisted_name())


def _build(words: _OrderWords) -> orders.Build:
    near = words.words[words.at + 1 :][: 2 * _NEAR], words_before(words.words, words.at, _NEAR)
    places = (*near, *(part.words for part in words.about_tiles))
    is_fresh = any(town.get("FRESH", "A") for town in _figures(words, "town"))
    is_town = words.founds_town or words.text.thing == "town-centre"
    return orders.Build(
        town=words.place(),
        name=words.target_name() if is_town else _purchase(words).name,
        terrain=next(filter(None, map(ground_in, places)), None),
        is_new_town=is_town and (is_fresh or words.founds_town),
        by_water=is_by_water(words.cues),
    )


def _settle(words: _OrderWords) -> orders.Settle:
    """Returns the first town's placing, with the least distance that it gives from anything but a terrain."""
    distances = (
        tiles.value("QUANTITY") or 1
        for part in words.parts
        for tiles in _figures(part, "tiles")
        if part.is_at(tiles.end, "FROM", "AWAY") and not has_kind(part.words[tiles.end : tiles.end + 4], "TERRAIN")
    )
    return orders.Settle(distance=min(distances, default=None))


def _exchange(words: _OrderWords) -> orders.Exchange:
    return orders.Exchange(got=tuple(prices.exchanged(words)[1].items()))


def _muster(words: _OrderWords) -> orders.Muster:
    """Returns a muster, named as in "an army called Vanguard" or "the Northern Army". Other names may be towns'."""
    called = (proper_name(words.words[n + 1 :]) for n in words.where("NAMED"))
    titled = (
        f"{before.text} {word.text}"
        for before, word in pairwise(words.words[1:])
        if word.is_a("ARMY") and word.text[0].isupper() and before.text[0].isupper() and not before.is_a("A", "THE")
    )
    return orders.Muster(army=next(filter(None, (*called, *titled)), None))


def _tiles_moved(words: _OrderWords) -> int:
    """Returns how far it goes, not how far off something is. "2 tiles (1 tile of road)" gives the whole first."""
    legs = [p for p in _figures(words, "tiles") if p.end > words.at and not words.is_at(p.end, "AWAY")]
    legs = [p for p in legs if p.start < words.at + 4 or (p.get("QUANTITY") and not words.is_at(p.end, "FROM"))]
    if legs and (first := legs[0].value("QUANTITY") or 1) > 1:
        return first
    return sum(p.value("QUANTITY") or 1 for p in legs if not words.depths[p.start] or p is legs[0])


def _move(words: _OrderWords) -> orders.Move:
    wades = any(
        word.means("TERRAIN") == "water" and has_word(words_before(words.words, n, 3), *_ONTO)
        for n, word in enumerate(words.words)
    )
    over = [terrain for terrain in terrains_in(words.words) if terrain != "water" or wades]
    ends = (terrain for part in words.about_tiles for terrain in terrains_in(part.words))
    return orders.Move(
        terrain=next(ends, over[-1] if over else None),
        tiles=_tiles_moved(words),
        over=frozenset(over),
        along=frozenset(each for part in (words, *words.about_tiles) for each in terrains_in(part.words, beside=True)),
        is_off_road="off_road" in words.cues,
        is_diagonal="diagonal" in words.cues,
    )


def _battle(words: _OrderWords) -> orders.Battle:
    action, before, after = words.text.action, words.words[: words.at], words.words[words.at + 1 :]
    theirs = action == "attack" and (has_kind(before[-4:], "THEY") or has_kind(after[:1], "WE"))
    is_defending = theirs != has_kind(words.words[: words.at + 1], "DEFEND")
    us, them = (Side.DEFENDER, Side.ATTACKER) if is_defending else (Side.ATTACKER, Side.DEFENDER)
    first = {"we_first": us, "they_first": them, "attacker_first": Side.ATTACKER, "defender_first": Side.DEFENDER}
    rounds = [phrase.value("QUANTITY") or 0 for part in words.parts for phrase in _figures(part, "rounds")]
    on_its_line = (each for each in words.text.more if not each.opens_line)
    places = (after, before, *(part.words for part in (*on_its_line, *words.about_tiles)))
    foes = [] if theirs else list(tally(after, "unit"))
    return orders.Battle(
        terrain=next((terrain for place in places for terrain in terrains_in(place)), None),
        town=None if action == "strike" else words.target_name(),
        aim="" if action == "strike" else joined(leading(after, lambda w: not w.is_a("MARK", "BESIDE", "DIRECTION"))),
        is_defending=is_defending,
        strikes_first=frozenset(side for cue, side in first.items() if cue in words.cues),
        rounds=max((*rounds, 3 if "third_round" in words.cues else 0)),
        foe=foes[0] if len(foes) == 1 and action == "attack" else None,
    )


def _dice(words: _OrderWords) -> int | None:
    """Returns the dice that it claims. A sum may be spelt out, so that is its result, or else the greatest figure."""
    counts = [p for p in _figures(words, "dice") if not words.is_at(p.start - 1, "PLUS")]
    sums = [p for p in counts if words.is_at(p.start - 1, "EQUALS", "ARROW") or words.words[p.start - 1].key == "so"]
    rolled = (int(roll.dice.partition("d")[0]) for _, roll in find_rolls(words.words))
    bare = (word.value for word in words.words[words.at + 1 : words.at + 3] if word.is_a("QUANTITY"))
    return max((p.value("QUANTITY") or 0 for p in sums[-1:] or counts), default=next(chain(rolled, bare), None))


def _strike(words: _OrderWords) -> orders.Strike:
    at = words.own_unit
    rest = WordSpan(words.words[words.at if at is None else at + 1 :])
    battle = replace(_battle(words), foe=rest.id_of("UNIT"), foe_arm=rest.id_of("ARM"))
    return orders.Strike(**vars(battle), dice=_dice(words), count=None if at is None else words.count_at(at))


def _capture(words: _OrderWords) -> orders.Capture:
    return orders.Capture(**vars(_battle(words)), troops=frozenset(tally(words.words, "unit")))


def _pillage(words: _OrderWords) -> orders.Pillage:
    about_spoils = (part for part in words.more if part.has("THEY", "TAKE", "HAS") and not part.has("LEFT", "REFILL"))
    sides = zip(*(prices.spoils_in(part.words) for part in (words, *about_spoils)), strict=True)
    theirs, loot = (next(filter(None, side), ()) for side in sides)
    return orders.Pillage(**vars(_battle(words)), victim_has=theirs, loot=loot)


_FILLERS: dict[str, Callable[[_OrderWords], Order]] = {
    **dict.fromkeys(("train", "hire", "research"), _purchase),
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


def _price(words: _OrderWords) -> Money:
    """Returns the price that an order gives. It may be that of the unpriced orders before it on its line too."""
    text = words.text
    if text.action == "exchange":
        return prices.exchanged(words)[0]
    if text.action == "cargo":
        return next(filter(None, map(prices.cargo_in, words.parts)), {})
    if text.action not in (*_MAKES, "advance"):
        return {}
    # In "spend 2 wealth on a Farm and a Mine", the price is not the Farm's alone.
    is_shared = (rest := text.sentence.words[text.end :]) and not has_kind(rest, "CURRENCY")
    own = prices.price_after(words, words.at), {} if is_shared else prices.price_before(words, words.at)
    lines = (each.place.line == text.sentence.place.line for each in text.more)
    return next(filter(None, (*own, *map(prices.price_alone, words.more, lines))), {})


def _thing(words: _OrderWords) -> str | None:
    if words.text.action == "strike":
        return None if words.own_unit is None else words.words[words.own_unit].means("UNIT")
    if words.text.action == "advance" and words.has("FROM"):
        return next(reversed(words.ids_of("AGE")), None)
    return "town-centre" if words.text.action == "build" and words.founds_town else words.text.thing


def _misspelt_thing(words: _OrderWords, vocabulary: Vocabulary) -> tuple[str, str] | None:
    """Returns the id and the name of the one thing of the catalogue that an unknown name is a typo for."""
    things = vocabulary.names.get(_MAKES.get(words.text.action, ""), {})
    known = {names[0].casefold(): (key, names[0]) for key, names in things.items()}
    return known.get(respell((words.unlisted_name() or "").casefold(), list(known)) or "")


def actions_of(text: OrderText, vocabulary: Vocabulary) -> Iterator[Action]:
    """Yields an action for each thing that an order makes, or else one. The last of several has their price."""
    words = _OrderWords(text, vocabulary)
    if _thing(words) is None and (meant := _misspelt_thing(words, vocabulary)):
        text = replace(text, thing=meant[0], doubt=text.doubt or Doubt.MAY_BE_MISSPELT.format(meant[1]))
        words = _OrderWords(text, vocabulary)
    order = _FILLERS[text.action](words) if text.action in _FILLERS else None
    count = words.count_at(words.at) if text.action in ("build", "train", "hire") else None
    yield from [text.as_action(thing=_thing(words), order=order)] * ((count or 1) - 1)
    yield text.as_action(thing=_thing(words), order=order, price=_price(words))
