"""Reads a turn of Fable: tells its orders from its story, and leaves the rest to the notes."""

from dataclasses import dataclass, replace
from itertools import count
from typing import ClassVar

from engine.packs.fable.reading.accounts import Accounts
from engine.packs.fable.reading.army_orders import CONQUESTS, read_spoils, read_strike
from engine.packs.fable.reading.clauses import (
    MAKING,
    VERBS,
    OrderClause,
    ParsedOrder,
    proper_name,
    split_clauses,
    terrains_in,
)
from engine.packs.fable.reading.notes import figures_in
from engine.packs.fable.reading.orders import ACTION_FOR, orders_in
from engine.packs.fable.reading.tallies import tally
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, has_word
from grammar.limits import limit_orders
from grammar.markup.body import Body
from grammar.phrases.amounts import total_price
from grammar.prose.reader import PlainReader
from grammar.prose.sentences import Sentence
from grammar.reading import Role

_SHORT = 12
_MAY_PRECEDE_VERB = ("FILLER", "MARK", "QUANTITY", "THE", "UNIT", "BUILDING", "ARMY", "TOWN", "FRESH", "GARRISON")
_FIRST_BLOW = frozenset(("we_first", "they_first", "attacker_first", "defender_first"))
# The action and the thing of each order in a sentence.
_Signature = frozenset[tuple[str, str | None]]


@dataclass
class _SentenceOrders:
    """A sentence's orders. They might be story unless `firm`: with a price or a bullet, or worded as a command."""

    sentence: Sentence
    orders: list[ParsedOrder]
    firm: bool

    @property
    def signature(self) -> _Signature:
        return frozenset((order.action, order.thing) for order in self.orders)


def _has_capitals(sentence: Sentence) -> bool:
    """Returns whether it writes a thing's name as the rules do."""
    return any(w.is_a("UNIT", "BUILDING", "TECHNOLOGY", "AGE") and w.text[0].isupper() for w in sentence.words[1:])


def _has_figures(orders: list[ParsedOrder]) -> bool:
    return any(order.price or order.terms.get("tiles") or order.terms.get("dice") for order in orders)


def _take_from_before(order: ParsedOrder, earlier: list[Sentence]) -> None:
    """Adds what the sentences just above give of a new town's ground, or of what a pillage's victim holds."""
    for sentence in (sentence for sentence in reversed(earlier) if sentence.mood in (None, "past")):
        ground = [terrain for terrain in terrains_in(sentence.words) if terrain not in ("road", "water")]
        if order.thing == "town-centre" and len(ground) == 1 and sentence.has("TILE"):
            order.terms["terrain"] = order.terms.get("terrain") or ground[0]
        if order.action == "pillage" and sentence.has("HAS") and not has_kind(sentence.letter_words[:2], "WE"):
            order.terms.setdefault("theirs", read_spoils(OrderClause(sentence.words)).get("theirs"))


def _is_firm(sentence: Sentence, orders: list[ParsedOrder]) -> bool:
    if sentence.is_listed or _has_figures(orders):
        return True
    lead = sentence.words[: min(sentence.where(*VERBS, "PAY"), default=0)]
    is_terse = len(sentence.letter_words) < _SHORT and all(word.is_a(*_MAY_PRECEDE_VERB) for word in lead)
    return not lead or lead[-1].is_a("COLON", "DASH") or (is_terse and _has_capitals(sentence))


class Reader(PlainReader):
    """Finds each sentence's orders in `role`, and decides in `finish` which of them are more than story."""

    makes: ClassVar = {kind.upper(): verb for kind, verb in ACTION_FOR.items()}

    def __init__(self, body: Body, vocabulary: Vocabulary) -> None:
        super().__init__(body, vocabulary)
        self.found: list[_SentenceOrders] = []
        self._firm_so_far = count(1)
        self.accounts = Accounts(self.sentences, vocabulary)
        self.cues = frozenset().union(*(sentence.cues for sentence in self.sentences if sentence.mood is None))

    def role(self, sentence: Sentence) -> Role | None:
        if role := self.accounts.read_heading(sentence):
            return role
        if sentence.mood in ("speech", "question"):
            return None
        if not (orders := self._orders(sentence)):
            role = self._read_follow_up(sentence)
            return role or (None if self.looks_like_order(sentence) else self.accounts.read(sentence))
        for order in orders:
            _take_from_before(order, self.sentences[max(0, len(self.roles) - 2) : len(self.roles)])
            order.terms |= {"says": sentence.cues, "post_says": self.cues, "troops": tally(sentence.words, "unit")}
        self.found.append(_SentenceOrders(sentence, orders, _is_firm(sentence, orders)))
        for phrase in (phrase for phrase in figures_in(sentence.words) if phrase.name == "xp"):
            self.accounts.opening.figures.setdefault("xp", phrase.value("QUANTITY"))
        if self.found[-1].firm:
            limit_orders(next(self._firm_so_far))
            self.accounts.note_order()
        return Role.STORY

    def _orders(self, sentence: Sentence) -> list[ParsedOrder]:
        words = sentence.letter_words
        parts = [(clause, found) for clause in split_clauses(sentence.words) if (found := orders_in(clause))]
        orders = [
            replace(order, wording=clause.wording(sentence) if len(parts) > 1 else "")
            for clause, found in parts
            for order in found
        ]
        if sentence.mood:
            # What to do with a town can only be said before the battle is settled.
            awaited = has_word(words[:1], "if", "when", "once", "should")
            if sentence.mood == "proposal" and any(order.price for order in orders):
                self.set_aside.append(sentence)
            return [order for order in orders if awaited and order.action in CONQUESTS]
        labelled = has_kind(words[:2], "TECHS", "BUILDINGS")
        in_list = self.accounts.current.listing and not any(word.is_a(*VERBS) and not word.meanings for word in words)
        return [] if (labelled or in_list) and not _has_figures(orders) else orders

    def _read_follow_up(self, sentence: Sentence) -> Role | None:
        """Reads a sentence that says more of the order before it. Returns None for any other."""
        last = self.found[-1] if self.found else None
        if not last or sentence.mood or self.accounts.in_notes or last.sentence.paragraph + 1 < sentence.paragraph:
            return None
        order, clause, terms = last.orders[-1], OrderClause(sentence.words), last.orders[-1].terms
        same_line = last.sentence.place.line == sentence.place.line
        of_spoils = sentence.has("THEY", "TAKE", "HAS") and "after" not in sentence.cues
        of_dice = order.action == "attack" and terms["own_unit"] and not sentence.has("THEY")
        of_battle = sentence.cues & _FIRST_BLOW or clause.figures("rounds") or (same_line and sentence.has("TERRAIN"))
        of_price = (sentence.has("PAY", "SPENDING") or len(sentence.letter_words) < 4) and clause.prices
        of_ground = sentence.has("TERRAIN") and sentence.has("TILE") and not sentence.amounts
        if order.action == "pillage" and of_spoils and read_spoils(clause):
            order.terms = read_spoils(clause) | {name: term for name, term in terms.items() if term is not None}
        elif of_dice and (dice := read_strike(OrderClause([*last.sentence.words, *sentence.words]))):
            dice[0].terms["says"], terms["says"] = frozenset(), terms["says"] | sentence.cues
            self.found.append(_SentenceOrders(sentence, dice, firm=True))
        elif order.action in ("attack", "strike") and of_battle:
            terms["says"] |= sentence.cues
            terms["rounds"] = max((terms.get("rounds", 0), *clause.figures("rounds")))
            terms["terrain"] = terms["terrain"] or next(iter(terrains_in(sentence.words)), None)
        elif same_line and not order.price and of_price:
            order.price, terms["covers"], last.firm = total_price(clause.prices[0]), len(last.orders), True
            self.accounts.note_order()
        elif order.action in ("move", "build") and of_ground:
            terms["says"] |= sentence.cues
            terms["along"] = [*terms.get("along", ()), *terrains_in(sentence.words, beside=True)]
            terms["terrain"] = terms.get("terrain") or next(iter(terrains_in(sentence.words)), None)
        else:
            return None
        return Role.DETAIL

    def looks_like_order(self, sentence: Sentence) -> bool:
        first = next((word for word in sentence.letter_words if not word.is_a("FILLER")), None)
        commands = first is not None and first.is_a(*MAKING) and not first.is_a("DONE", "TECHS")
        no_order = sentence.has("NONE", "DENIES", "LEFT_OPEN") or not 1 < len(sentence.letter_words) < _SHORT
        if sentence.mood is not None or not commands or no_order:
            return False
        clause = OrderClause(sentence.words)
        return not clause.tells_of_a_find and (sentence.is_listed or bool(clause.prices))

    def _is_real_order(self, found: _SentenceOrders, firm: list[_SentenceOrders], seen: set[_Signature]) -> bool:
        """Returns whether orders count. Prose does, unless it repeats one or the post's firm orders look unlike it."""
        sentence = found.sentence
        if found.firm:
            return True
        if any(map(found.signature.issubset, seen)) and not sentence.has("FRESH"):
            return False
        beside = any(other.sentence.paragraph == sentence.paragraph for other in firm)
        if not any(order.thing for order in found.orders):
            return beside or not firm or sentence.has("WE", "ARMY")
        if any(order.price for other in firm for order in other.orders):
            return beside and (_has_capitals(sentence) or sentence.has("WE")) and not sentence.has("DONE")
        return _has_capitals(sentence) or ((beside or not firm) and not sentence.has("THEY", "DONE"))

    def _add_first_town(self) -> None:
        """Adds the order that places the first town, which costs nothing however it is worded."""
        for sentence in (s for s in self.sentences if s.mood is None and s.has("FROM") and not s.has("MOVE")):
            if tiles := OrderClause(sentence.words).figures("tiles"):
                order = ParsedOrder("settle", terms={"tiles": min(tiles)})
                self.found.append(_SentenceOrders(sentence, [order], firm=True))
        for found in (found for found in self.found if "first_town" in found.sentence.cues):
            found.orders = [order for order in found.orders if order.thing != "town-centre" or order.price]
        self.found.sort(key=lambda found: (found.sentence.place.line, found.sentence.place.start))

    def finish(self) -> None:
        if "first_town" in self.cues and self.round(self.sentences) in (None, 0, 1):
            self._add_first_town()
        taken: list[_SentenceOrders] = []
        firm = [found for found in self.found if found.firm]
        limit_orders(len(firm))
        seen = {found.signature for found in firm}
        for found in self.found:
            if self._is_real_order(found, firm, seen):
                taken.append(found)
                seen.add(found.signature)
                limit_orders(len(taken))
            elif any(order.thing for order in found.orders):
                self.set_aside.append(found.sentence)
        ground = foe = None
        for sentence, order in ((found.sentence, order) for found in taken for order in found.orders):
            terms = order.terms
            if order.action in ("move", "attack", "strike"):
                # A battle's ground and enemy need be named only once.
                terms["terrain"] = ground = terms.get("terrain") or next(reversed(terms.get("over", ())), ground)
                terms["foe"] = foe = terms.get("foe") or (None if terms.get("foe_arm") else foe)
            wording = order.wording or sentence.wording
            self.roles[sentence] = self.add_order(
                order.action, sentence, wording=wording, thing=order.thing, price=order.price, terms=terms
            )
        for fact in self.accounts.stated(self.actions):
            self.add_fact(fact.table, fact.column, fact.text, *fact.key, after=fact.after)

    def names(self, header: list[Sentence]) -> tuple[str | None, str | None]:
        """Returns the realm's name from a title like "Osric the King of Brackenholt", or else from a heading."""
        for words in (sentence.words for sentence in header[:3]):
            for index in range(len(words) - 2):
                article, start = ("The ", index + 3) if words[index + 2].is_a("THE") else ("", index + 2)
                titled = words[index].is_a("TITLE") and words[index + 1].is_a("OF")
                if titled and (realm := proper_name(words[start:])):
                    return article + realm, None
        return super().names([sentence for sentence in header[:1] if self.roles[sentence] is Role.HEADING])
