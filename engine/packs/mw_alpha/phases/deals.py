"""Gifts and trades between two realms. Both must post them, at an event or through an embassy."""

import re
from dataclasses import dataclass

from engine.findings import Finding, Severity
from engine.ledger.name_lookup import named_rows
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import hand_region
from engine.packs.mw_alpha.state import State
from engine.rules.table_schema import NOBODY
from engine.turns.standing_orders import StandingOrder
from grammar.phrases.order_terms import Amount, read_terms

_IN_RETURN = re.compile(r"(?i)\b(?:in (?:exchange|return) for|for|and (?:receive|get|accept)s?)\b")
_COUNTED = {"treasure": "treasure", "units": "unit", "naval_units": "naval unit"}
_COUNTED_BY = {
    "treasure": {"treasure", "treasures"},
    "naval_units": {"naval", "navy"},
    "units": {"unit", "units", "land"},
}
# In "send envoys to talk about region 2" or "give the TP in region 2", the region is only a place.
_AS_A_PLACE = re.compile(r"(?i)\b(?:in|at|on|to|about|over|near|from|through|across|(?<!control )of) regions? [\w.]+")


@dataclass(frozen=True)
class Good:
    """`kind` is a counted column of the realms table, or the table in which `name` is a row."""

    kind: str
    name: str = ""
    count: int = 0

    def __str__(self) -> str:
        if self.kind in _COUNTED:
            return f"{self.count} {_COUNTED[self.kind]}{'s' * (self.count != 1 and self.kind != 'treasure')}"
        return f"region {self.name}" if self.kind == "regions" else self.name


@dataclass(frozen=True)
class Offer:
    """One that is not whole hangs on a condition, or on something in return that was not understood."""

    order: StandingOrder
    other: str
    gives: tuple[Good, ...]
    gets: tuple[Good, ...]
    is_whole: bool = True


def counted_in(amount: Amount) -> str | None:
    return next((column for column, words in _COUNTED_BY.items() if amount.words & words), None)


def _goods(state: State, text: str) -> tuple[Good, ...]:
    vocabulary, things = (
        state.pack.vocabulary,
        (*state.held.known_technologies(), *state.opening.rows("artifacts")),
    )
    goods = [Good(row.table, row.name) for row in named_rows(text, things)]
    for amount in read_terms(text, vocabulary).amounts:
        if amount.count and (column := counted_in(amount)):
            goods.append(Good(column, count=amount.count))
    rest = read_terms(_AS_A_PLACE.sub("", text), vocabulary)
    if re.search(r"(?i)\bregions?\b", rest.text) and not rest.slots and not re.search(r"(?i)\b(?:tp|post)\b", text):
        goods += [Good("regions", region) for region in rest.regions]
    return tuple(goods)


def _is_taking(state: State, text: str, other: str) -> bool:
    """Whether the goods come to the writer, as in "Receive Pottery" and in "Slag gives us Pottery"."""
    words = text.split()
    for length, word in enumerate(words, 1):
        verb = read_terms(word, state.pack.vocabulary).says & {"give", "receive"}
        if verb:
            subject = " ".join(words[: length - 1])
            told_of = (word.endswith("s") or subject.endswith("will")) and subject[-1:].isalpha()
            return ("receive" in verb) != (told_of and other in state.names.all_players(subject))
    return True


def _offer(state: State, order: StandingOrder, other: str) -> Offer:
    first, *in_return = _IN_RETURN.split(order.terms.text, 1)
    gives, gets = _goods(state, first), _goods(state, " ".join(in_return))
    is_whole = bool(gets or not in_return or not order.says("swap")) and not order.says("if")
    if _is_taking(state, first, other):
        gives, gets = gets, gives
    return Offer(order, other, gives, gets, is_whole)


class Deals:
    def __init__(self, state: State) -> None:
        self.state, self.held, self.name = state, state.held, state.opening.realm_name
        self.offers: list[Offer] = []
        for order in (order for orders in state.orders.values() for order in orders):
            if order.says("give", "receive") and order.stance != "resist" and (named := state.named_in(order)):
                self._read(order, named)

    def _read(self, order: StandingOrder, named: list[str]) -> None:
        offer = _offer(self.state, order, named[0])
        terms = (offer.gives, offer.gets)
        if len(named) > 1 or order.says("not", "later"):
            if any(terms):
                self._note(offer, "order-unclear", "Nothing moves: a deal must be for this round, with one realm.")
        elif any(terms) and terms in ((each.gives, each.gets) for each in self._between(order.player, offer.other)):
            self._note(offer, "repeat-target", "The post has this deal twice. It counts once.")
        else:
            self.offers.append(offer)

    def _note(self, offer: Offer, code: str, message: str) -> None:
        severity: Severity = "warning" if code == "needs-unmet" else "info"
        self.state.add_note(offer.order.player, Finding(code, severity, message, line=offer.order.line))

    def _between(self, giver: str, taker: str) -> list[Offer]:
        return [offer for offer in self.offers if (offer.order.player, offer.other) == (giver, taker)]

    def _welcomes(self, order: StandingOrder, offer: Offer) -> bool:
        """Whether words like "Accept all gifts" take the offer in."""
        about_else = order.terms.actions or order.says("passage", "duel", "vassal")
        named = self.state.named_in(order)
        if (
            about_else
            or not order.is_firm
            or not order.says("receive", "allow")
            or named not in ([], [offer.order.player])
        ):
            return False
        goods = _goods(self.state, order.terms.text)
        return set(goods) >= set(offer.gives) if goods else bool(named) or order.says("everything", "give")

    def _is_answered(self, offer: Offer) -> bool:
        giver, taker = offer.order.player, offer.other
        own, answers = self._between(giver, taker), self._between(taker, giver)
        given = {good for answer in answers for good in answer.gives}
        wanted = {good for answer in answers for good in answer.gets}
        offered = {good for each in own for good in each.gives}
        matched = set(offer.gets) <= given and wanted <= offered and all(each.is_whole for each in (*own, *answers))
        welcome = any(self._welcomes(order, offer) for order in self.state.orders.get(taker, ()))
        return matched and bool(given or wanted or welcome)

    def _holds(self, giver: str, good: Good) -> bool | None:
        if good.kind in _COUNTED:
            return self.state.purse.has(giver, good.kind, good.count)
        if good.kind == "technologies":
            return self.held.realm(giver).lists(good.kind, good.name)
        return self.state.opening.row(good.kind, good.name).holds("owner" if good.kind == "regions" else "realm", giver)

    def _move(self, writer: LedgerWriter, giver: str, taker: str, good: Good) -> None:
        if good.kind in _COUNTED:
            self.state.purse.draw(giver, good.kind, good.count)
            writer.add(self.held.realm(giver), good.kind, -good.count)
            writer.add(self.held.realm(taker), good.kind, good.count)
        elif good.kind == "technologies":
            writer.include(self.held.realm(taker), good.kind, good.name)
            if good.name == "Writing":
                writer.fill(self.held.realm(taker), script=self.held.realm(giver).text("script"))
        elif good.kind == "regions":
            hand_region(writer, self.held.region(good.name), taker)
        else:
            row = self.state.opening.row(good.kind, good.name)
            writer.fill(row, realm=taker, **{column: NOBODY for column in ("hero", "order") if row.text(column)})

    def _stands(self, offer: Offer) -> bool | None:
        """None for a deal that is still open."""
        state, giver, taker = self.state, offer.order.player, offer.other
        goods = " and ".join(map(str, offer.gives))
        if lacking := next((good for good in offer.gives if self._holds(giver, good) is False), None):
            self._note(offer, "needs-unmet", f"By the tables, the realm does not have {lacking} to give.")
            return False
        if any(self._holds(taker, good) is False for good in offer.gets):
            self._note(offer, "deal-unconfirmed", f"{self.name(taker)} cannot give its side of this deal.")
            return False
        if state.have_venue(giver, taker) is False:
            self._note(
                offer,
                "deal-unconfirmed",
                f"A deal with {self.name(taker)} needs an embassy, or both realms at an event.",
            )
            return False
        if self._is_answered(offer):
            return True
        self._note(offer, "deal-unconfirmed", f"{self.name(taker)} has not confirmed the deal for {goods}.")
        if not state.closed:
            state.add_note(
                taker,
                Finding(
                    "unanswered", "info", f"{self.name(giver)} offers you {goods}. To take it, say so in your post."
                ),
            )
        if any_of(self._holds(giver, good) for good in offer.gives) is None:
            return False
        question = (
            f"{self.name(giver)} gives {goods} to {self.name(taker)}, which has not confirmed it. Does it go through?"
        )
        answer = state.gm_requests.ask(("deal", giver, taker, goods), question, "yes", "no")
        return None if answer is None else answer == "yes"

    def settle(self) -> None:
        """Every deal is weighed before any goods move, so that neither half of a trade depends on the other."""
        for offer in self.offers:
            offered = any(other.gives for other in self._between(offer.other, offer.order.player))
            if offer.gets and not offer.gives and not offered:
                self._note(offer, "deal-unconfirmed", f"{self.name(offer.other)} has not posted its side of this deal.")
        weighed = [(offer, self._stands(offer)) for offer in self.offers if offer.gives]
        for offer, stands in (pair for pair in weighed if pair[1] is not False):
            giver = offer.order.player
            if any(self._holds(giver, good) is False for good in offer.gives):
                self._note(offer, "needs-unmet", "The realm has promised these goods twice over.")
                continue
            for good in offer.gives:
                self._move(
                    self.state.writer("a deal", offer.order.post).uncertain_if(not stands), giver, offer.other, good
                )
            if stands:
                self.state.add_news(
                    "deal",
                    realm=self.name(giver),
                    other=self.name(offer.other),
                    goods=" and ".join(map(str, offer.gives)),
                )
