"""Gifts and trades between two realms. Both must post them, at an event or through an embassy."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from engine.findings import Finding, Severity, Verdict
from engine.ledger.unknowns import any_of
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.lookups.facts import unit_noun
from engine.packs.mw_alpha.orders import Acceptance, Deal, Fealty, Goods, Places, UnlistedOrder
from engine.packs.mw_alpha.shared.effects import transfer_artifact, transfer_region
from engine.packs.mw_alpha.state import State, regions_in
from engine.resolve.handler import ActionHandler
from engine.resolve.names import PlayerNames
from engine.rules.table_schema import REALMS
from engine.turns.standing_orders import StandingOrder
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.inflection import counted


@dataclass(frozen=True)
class Good:
    """A thing that is given. `kind` is a counted column of the realms table, or the table in which `name` is a row."""

    kind: str
    name: str = ""
    count: int = 0

    @property
    def is_counted(self) -> bool:
        return self.kind == "treasure" or self.kind.endswith("units")

    def __str__(self) -> str:
        if self.is_counted:
            return f"{self.count} treasure" if self.kind == "treasure" else counted(self.count, unit_noun(self.kind))
        return f"region {self.name}" if self.kind == "regions" else self.name


FEALTY = Good("fealty", "fealty")


def in_words(goods: Sequence[Good]) -> str:
    return " and ".join(map(str, goods))


@dataclass(frozen=True)
class _Offer:
    """One realm's side of a deal. One that is not clear hangs on a condition, or on a return that was not read."""

    order: StandingOrder[Deal]
    other: str
    gives: tuple[Good, ...]
    gets: tuple[Good, ...]
    is_clear: bool


def _goods(goods: Goods, names: PlayerNames, state: State, party: Collection[str]) -> tuple[Good, ...]:
    """Returns the things on one side of a deal. A name that stands for the `party` is no region of that name."""
    realms = (row.name for each in state.names.find(goods.regions.names, REALMS) for row in each.rows.values())
    places = goods.regions if set(party).isdisjoint(realms) else Places(goods.regions.numbers)
    return (
        *(Good(row.table, row.name) for row in names.rows(goods.things, "technologies", "artifacts")),
        *(Good(amount.column, count=amount.count or 0) for amount in goods.amounts),
        *(Good("regions", region) for region in regions_in(places, names)),
    )


class Deals:
    """The round's deals. `waiting` are the pairs of players whose deals may hang on a name that is in doubt.

    `moved` are the regions and artifacts that have changed hands, which they do once a round. `dealt` has, for a
    pair of players, the goods that have been moved, refused or asked about, and `questioned` each player's lines
    that the GM is asked about.
    """

    def __init__(self, state: State) -> None:
        self.state, self.holdings, self.name = state, state.holdings, state.opening.realm_name
        self.offers: list[_Offer] = []
        self.moved: set[Good] = set()
        self.waiting: set[frozenset[str]] = set()
        self._given = defaultdict[tuple[str, str], list[Good]](list)
        self.dealt = defaultdict[frozenset[str], set[Good]](set)
        self.questioned = defaultdict[str, set[str]](set)
        for oath in state.all_standing(Fealty):
            if len(named := state.names.all_players(oath.terms.clause.text, oath.player)) == 1:
                self.dealt[frozenset((oath.player, *named))].add(FEALTY)
        for order in state.all_standing(Deal):
            self._add_offer(order)

    def settle(self) -> None:
        """Checks every deal before any goods move, so that neither half of a trade depends on the other."""
        settled = [offer for offer in self.offers if {offer.order.player, offer.other} not in self.waiting]
        for offer in settled:
            theirs = self._offers(offer.other, offer.order.player)
            if offer.gets and not offer.gives and not any(other.gives for other in theirs):
                self._note_unmatched(offer, has_posted=bool(theirs))
        for offer in self.offers:
            if offer.gives or offer not in settled or self._offers(offer.other, offer.order.player):
                self.dealt[frozenset((offer.order.player, offer.other))] |= {*offer.gives, *offer.gets}
        checked = [(offer, self._check(offer)) for offer in settled if offer.gives]
        for offer, goes_through in (pair for pair in checked if pair[1] is not False):
            giver, taker = offer.order.player, offer.other
            # The GM's word stands for the half of a trade that the other realm has not posted.
            in_return = () if any(each.gives for each in self._offers(taker, giver)) else offer.gets
            writer = self.state.writer("a deal", offer.order.post).uncertain_if(not goes_through)
            self.hand_over(giver, taker, offer.gives, in_return, writer, offer.order.terms.line)

    def hand_over(
        self, giver: str, taker: str, goods: Sequence[Good], price: Sequence[Good], writer: LedgerWriter, line: str
    ) -> None:
        """Moves goods one way and their price the other, unless either realm no longer has its part."""
        moves = [*((giver, taker, good) for good in goods), *((taker, giver, good) for good in price)]
        if lacking := [good for owner, _, good in moves if self._has(owner, good) is False or good in self.moved]:
            message = f"Nothing moves: {in_words(lacking)} is not at hand, or is promised twice over."
            self.state.add_note(giver, Finding("needs-unmet", "warning", message, line=line))
            return
        for move in moves:
            self._move(writer, *move)
        if writer.sure:
            self.moved |= {good for *_, good in moves if good.kind in ("regions", "artifacts")}
            for owner, other, good in moves:
                self._given[owner, other].append(good)

    def tell(self) -> None:
        """Adds the news of all that has changed hands, with the two halves of a trade in one sentence."""
        self._leave_to_news()
        things = {pair: [good for good in goods if good != FEALTY] for pair, goods in self._given.items()}
        for (giver, taker), goods in self._given.items():
            names = {"realm": self.name(giver), "other": self.name(taker)}
            if FEALTY in goods:
                self.state.add_news("vassal", (), **names)
            if given := things.pop((giver, taker), None):
                price = {"price": in_words(back)} if (back := things.pop((taker, giver), None)) else {}
                self.state.add_news("trade" if price else "deal", (), **names, **price, goods=in_words(given))

    def _leave_to_news(self) -> None:
        """Keeps the closer from retelling an action that is a deal, whether or not that goes through."""
        made = [offer.order.terms for offer in self.offers if offer.gives or offer.gets]
        for handler in self.state.handlers(ActionHandler):
            order, in_doubt = handler.action.order, self.questioned[handler.player]
            own = order.side_orders if isinstance(order, UnlistedOrder) else ()
            if any(each in made or each.line in in_doubt for each in own):
                handler.sentence_key = TOLD_AS_NEWS

    def _add_offer(self, order: StandingOrder[Deal]) -> None:
        state, deal, names = self.state, order.terms, self.state.names_in(order)
        party = state.names.all_players(deal.clause.text, order.player)
        if deal.is_implied and not party:
            return
        gives, gets = (_goods(goods, names, state, party) for goods in (deal.goods, deal.in_return))
        if deal.is_implied and not (gives or names.doubts):
            return
        has_goods = gives or gets or names.doubts
        named = state.named_in(order, deal.party) if has_goods else party
        if names.doubts:
            self.questioned[order.player].add(deal.line)
            self.waiting |= {frozenset((order.player, other)) for other in named}
        elif has_goods and not named and (unknown := state.names.unknown_name(deal.party)):
            message = f"Nothing moves: no realm is known as “{unknown}”."
            advice = "Give the other realm's name as the tables have it."
            effect = Verdict.GM_DECIDES if REALMS in state.opening.kept else None
            lost = Finding("order-unclear", "info", message, effect=effect, line=deal.line, advice=advice)
            state.add_note(order.player, lost)
            self.questioned[order.player].add(deal.line)
        if names.doubts or not named:
            return
        is_clear = bool(gets or not deal.expects_return) and not deal.is_conditional
        if deal.receives != (named[0] in state.names.all_players(deal.subject.text)):
            gives, gets = gets, gives
        offer = _Offer(order, named[0], gives, gets, is_clear)
        if not (has_goods or deal.receives) and (unknown := state.names.unknown_name(deal.goods.regions.names)):
            self._note(offer, "order-unclear", f"Nothing moves: the tables have nothing called “{unknown}”.")
        terms = (offer.gives, offer.gets)
        if len(named) > 1 or not order.terms.is_for_now:
            if any(terms):
                self._note(offer, "order-unclear", "Nothing moves: a deal must be for this round, with one realm.")
        elif any(terms) and terms in ((each.gives, each.gets) for each in self._offers(order.player, offer.other)):
            self._note(offer, "repeat-target", "The post has this deal twice. It counts once.")
        else:
            self.offers.append(offer)

    def _note(self, offer: _Offer, code: str, message: str) -> None:
        severity: Severity = "warning" if code == "needs-unmet" else "info"
        self.state.add_note(offer.order.player, Finding(code, severity, message, line=offer.order.terms.line))

    def _note_unmatched(self, offer: _Offer, has_posted: bool) -> None:
        """Tells of goods that nobody gives. If the giver has posted a deal with this realm, that may be misread."""
        other, goods = self.name(offer.other), in_words(offer.gets)
        if not has_posted:
            self._note(offer, "deal-unconfirmed", f"{other} has not posted its side of this deal.")
            return
        message = f"{other} has posted a deal with this realm, but it was not read as giving {goods}, so that stays."
        unclear = Finding("order-unclear", "info", message, effect=Verdict.GM_DECIDES, line=offer.order.terms.line)
        self.state.add_note(offer.order.player, unclear)

    def _lapse(self, offer: _Offer, why: str) -> None:
        if self.state.closed:
            names = {"realm": self.name(offer.order.player), "other": self.name(offer.other)}
            self.state.lapsed_deals.append(names | {"goods": in_words(offer.gives), "why": why})

    def _offers(self, giver: str, taker: str) -> list[_Offer]:
        return [offer for offer in self.offers if (offer.order.player, offer.other) == (giver, taker)]

    def _accepts(self, order: StandingOrder[Acceptance], offer: _Offer) -> bool:
        """Returns whether words like "Accept all gifts" cover an offer."""
        named = self.state.named_in(order)
        if named not in ([], [offer.order.player]):
            return False
        goods = _goods(order.terms.goods, self.state.names_in(order), self.state, named)
        return set(goods) >= set(offer.gives) if goods else bool(named) or order.terms.covers_all

    def _is_confirmed(self, offer: _Offer) -> bool:
        giver, taker = offer.order.player, offer.other
        own, answers = self._offers(giver, taker), self._offers(taker, giver)
        given = {good for answer in answers for good in answer.gives}
        wanted = {good for answer in answers for good in answer.gets}
        offered = {good for each in own for good in each.gives}
        matched = set(offer.gets) <= given and wanted <= offered and all(each.is_clear for each in (*own, *answers))
        accepted = any(self._accepts(order, offer) for order in self.state.standing(Acceptance, taker))
        return matched and bool(given or wanted or accepted)

    def _has(self, giver: str, good: Good) -> bool | None:
        if good == FEALTY:
            return True
        if good.is_counted:
            return self.state.spending.has(giver, good.kind, good.count)
        if good.kind == "technologies":
            return self.holdings.realm(giver).has_item(good.kind, good.name)
        holder = "owner" if good.kind == "regions" else "realm"
        return self.state.opening.row(good.kind, good.name).is_one_of(holder, giver)

    def _move(self, writer: LedgerWriter, giver: str, taker: str, good: Good) -> None:
        if good.is_counted:
            self.state.spending.draw(giver, good.kind, good.count)
            writer.add(self.holdings.realm(giver), good.kind, -good.count)
            writer.add(self.holdings.realm(taker), good.kind, good.count)
        elif good == FEALTY:
            writer.set(self.holdings.realm(giver), "liege", taker)
        elif good.kind == "technologies":
            writer.add_item(self.holdings.realm(taker), good.kind, good.name)
            if good.name == "Writing":
                writer.set_known(self.holdings.realm(taker), script=self.holdings.realm(giver).text("script"))
        elif good.kind == "regions":
            transfer_region(writer, self.holdings.region(good.name), taker)
        else:
            transfer_artifact(writer, self.state.opening.row(good.kind, good.name), taker)

    def _ask_if_met(self, *players: str) -> bool | None:
        """Returns whether two realms meet at an event though one was not read so, or None until the GM has said."""
        first, second = map(self.name, pair := sorted(players))
        question = (
            f"{first} and {second} have a deal, but were not both read as attending an event. Do they meet at one?"
        )
        return self.state.may_meet(*pair) and self.state.gm_requests.confirm(("meet", *pair), question)

    def _check(self, offer: _Offer) -> bool | None:
        """Returns whether an offer goes through, or None while that is open."""
        state, giver, taker = self.state, offer.order.player, offer.other
        goods, ours, theirs = in_words(offer.gives), self.name(giver), self.name(taker)
        if lacking := next((good for good in offer.gives if self._has(giver, good) is False), None):
            self._note(offer, "needs-unmet", f"By the tables, the realm does not have {lacking} to give.")
            return False
        if any(self._has(taker, good) is False for good in offer.gets):
            self._note(offer, "deal-unconfirmed", f"{theirs} cannot give its side of this deal.")
            self._lapse(offer, "what is asked in return cannot be given")
            return False
        meet = True if state.can_deal(giver, taker) is not False else self._ask_if_met(giver, taker)
        if meet is None:
            return None
        if not meet:
            self._note(offer, "deal-unconfirmed", f"A deal with {theirs} needs an embassy, or both realms at an event.")
            self._lapse(offer, "they have no embassy, and do not meet at an event")
            return False
        if self._is_confirmed(offer):
            return True
        if not state.closed:
            message = f"{ours} offers you {goods}. To take it, say so in your post."
            state.add_note(taker, Finding("unanswered", "info", message))
        is_held = any_of(self._has(giver, good) for good in offer.gives) is not None
        price = f" for {in_words(offer.gets)}" if offer.gets else ""
        question = f"{ours} gives {goods}{price} to {theirs}, which has not confirmed it. Does it go through?"
        goes_through = is_held and state.gm_requests.confirm(("deal", giver, taker, goods), question)
        allowed = ", but the GM lets it go through" if goes_through else ""
        self._note(offer, "deal-unconfirmed", f"{theirs} has not confirmed the deal for {goods}{allowed}.")
        if goes_through is False:
            self._lapse(offer, "the offer is not taken up")
        return goes_through
