"""Reads a turn of Fable: tells its orders from its story, and leaves the rest to the notes."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import ClassVar

from engine.packs.fable.reading.accounts import Accounts
from engine.packs.fable.reading.clauses import MAKING, VERBS, OrderClause, proper_name, split_clauses
from engine.packs.fable.reading.context import with_context
from engine.packs.fable.reading.filling import OrderWords, fill_order, posted_price, spoils_in
from engine.packs.fable.reading.finding import ACTION_FOR, CONQUESTS, FoundOrder, orders_in, strike_in
from engine.packs.fable.reading.notes import figures_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, has_word
from grammar.limits import limit_orders
from grammar.markup.body import Body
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
    orders: list[FoundOrder]
    firm: bool

    @property
    def signature(self) -> _Signature:
        return frozenset((order.action, order.thing) for order in self.orders)


def _has_capitals(sentence: Sentence) -> bool:
    """Returns whether it writes a thing's name as the rules do."""
    return any(w.is_a("UNIT", "BUILDING", "TECHNOLOGY", "AGE") and w.text[0].isupper() for w in sentence.words[1:])


def _has_figures(orders: list[FoundOrder]) -> bool:
    return any(
        order.action in ("strike", "exchange", "cargo")
        or (order.clause.tiles_moved if order.action == "move" else _is_priced(order))
        for order in orders
    )


def _is_priced(order: FoundOrder) -> bool:
    has_price = order.clause.prices or any(part.is_only_a_price for part in order.more[:_SHORT])
    return order.action.upper() in (*MAKING, "ADVANCE", "EXCHANGE") and bool(has_price)


def _is_firm(sentence: Sentence, orders: list[FoundOrder]) -> bool:
    if sentence.is_listed or _has_figures(orders):
        return True
    lead = sentence.words[: min(sentence.where(*VERBS, "PAY"), default=0)]
    is_terse = len(sentence.letter_words) < _SHORT and all(word.is_a(*_MAY_PRECEDE_VERB) for word in lead)
    return not lead or lead[-1].is_a("COLON", "DASH") or (is_terse and _has_capitals(sentence))


def _opens_as_a_price(sentence: Sentence) -> bool:
    """Returns whether a line is like "Cost: 3 food" or "(3 food)", and no total of the turn."""
    opens = sentence.text.startswith("(") or has_kind(sentence.letter_words[:2], "PAY", "SPENDING")
    return opens and not sentence.has_word("total", "spent", "spending")


def _strike_of(attack: FoundOrder, clause: OrderClause) -> list[FoundOrder]:
    """Returns the claim of dice that a later sentence makes for the unit that attacks."""
    verb = attack.clause.verb("ATTACK", "DEFEND") or 0
    is_own_unit = has_kind(attack.clause.words[:verb], "UNIT") and not attack.clause.is_enemys(verb)
    return strike_in(attack.clause, clause) if is_own_unit else []


def _has_a_name(heading: Sentence) -> bool:
    """Returns whether a heading may name a realm, as "My turn", "Notes" and "Economy" do not."""
    words = takewhile(lambda word: not word.is_a("ROUND"), heading.letter_words)
    return heading.has("POLITY") or any(word.kinds == ("WORD",) for word in words)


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
        self.found.append(_SentenceOrders(sentence, orders, _is_firm(sentence, orders)))
        for phrase in (phrase for phrase in figures_in(sentence.words) if phrase.name == "xp"):
            self.accounts.opening.figures.setdefault("xp", phrase.value("QUANTITY"))
        if self.found[-1].firm:
            limit_orders(next(self._firm_so_far))
            self.accounts.note_order()
        return Role.STORY

    def _orders(self, sentence: Sentence) -> list[FoundOrder]:
        words = sentence.letter_words
        orders: list[FoundOrder] = []
        for clause in split_clauses(sentence.words):
            if found := orders_in(clause):
                orders += found
            elif orders:
                orders[-1].more.append(clause)
        if sentence.mood:
            # What to do with a town can only be said before the battle is settled.
            awaited = has_word(words[:1], "if", "when", "once", "should")
            if sentence.mood == "proposal" and any(map(_is_priced, orders)):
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
        order, clause = last.orders[-1], OrderClause(sentence.words)
        lines_below = sentence.place.line - last.sentence.place.line
        of_spoils = sentence.has("THEY", "TAKE", "HAS") and "after" not in sentence.cues and any(spoils_in(clause))
        of_battle = (
            sentence.cues & _FIRST_BLOW or clause.figures("rounds") or (not lines_below and clause.has("TERRAIN"))
        )
        of_ground = sentence.has("TERRAIN") and sentence.has("TILE") and not sentence.amounts
        is_own = lines_below == 0 or (lines_below == 1 and _opens_as_a_price(sentence))
        continues = {"pillage": of_spoils, "attack": of_battle, "strike": of_battle, "move": of_ground}
        lacks_price = order.action.upper() in (*MAKING, "ADVANCE") and not _is_priced(order)
        if order.action == "attack" and not sentence.has("THEY") and (strike := _strike_of(order, clause)):
            self.found.append(_SentenceOrders(sentence, strike, firm=True))
        elif is_own and clause.is_only_a_price and lacks_price:
            last.firm = True
            self.accounts.note_order()
        elif not (continues.get(order.action) or (order.action == "build" and of_ground)):
            return None
        order.more.append(clause)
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
        if any(_is_priced(order) for other in firm for order in other.orders):
            return beside and (_has_capitals(sentence) or sentence.has("WE")) and not sentence.has("DONE")
        return _has_capitals(sentence) or ((beside or not firm) and not sentence.has("THEY", "DONE"))

    def _add_first_town(self) -> None:
        """Adds the order that places the first town, which costs nothing however it is worded."""
        for sentence in (s for s in self.sentences if s.mood is None and s.has("FROM") and not s.has("MOVE")):
            if (clause := OrderClause(sentence.words)).figures("tiles"):
                self.found.append(_SentenceOrders(sentence, [FoundOrder("settle", clause)], firm=True))
        for found in (found for found in self.found if "first_town" in found.sentence.cues):
            found.orders = [order for order in found.orders if order.thing != "town-centre" or _is_priced(order)]
        self.found.sort(key=lambda found: (found.sentence.place.line, found.sentence.place.start))

    def _add_orders(self, found: _SentenceOrders) -> None:
        """Adds an action for each thing that a sentence orders. The last of several alike has their price."""
        sentence, is_divided = found.sentence, len({order.clause for order in found.orders}) > 1
        for each in found.orders:
            words = OrderWords(each.action, each.clause, each.more, each.thing_at, self.vocabulary)
            wording, order = each.clause.wording(sentence) if is_divided else sentence.wording, fill_order(words)
            for price in (*[{}] * (each.count - 1), posted_price(words)):
                self.roles[sentence] = self.add_order(
                    each.action, sentence, wording=wording, thing=each.thing, price=price, order=order
                )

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
        for found in taken:
            self._add_orders(found)
        self.actions = list(with_context(self.actions, self.sentences))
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
        headings = (each for each in header[:1] if self.roles[each] is Role.HEADING and _has_a_name(each))
        return super().names(list(headings))
