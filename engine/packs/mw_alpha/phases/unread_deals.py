"""Asks the GM about each sentence that names another realm and something that can change hands, but made no deal."""

from engine.ledger.name_lookup import RULERS
from engine.packs.mw_alpha import orders
from engine.packs.mw_alpha.orders import Goods, Handover
from engine.packs.mw_alpha.phases.deals import FEALTY, Deals, Good, in_words
from engine.packs.mw_alpha.state import remarks_in
from engine.rules.table_schema import REALMS, REGIONS
from engine.rulings import line_key
from grammar.reading import Mention

_LONGEST_QUOTE = 200
_NOTHING = "nothing changes hands"
# The orders that explain why a line names a realm with its land, posts, units or treasure.
_OTHER_SENSES = (orders.FreePassage, orders.ClaimForfeit, orders.BaseAbandoned, orders.FullAction, orders.BonusClaim)


class _Sentence:
    """One sentence of a player's. Only clear names count, so that it raises no question but its own."""

    def __init__(self, deals: Deals, player: str, handover: Handover) -> None:
        self.deals, self.state, self.player, self.handover = deals, deals.state, player, handover
        self.text = handover.sentence.text

    def _named(self, mention: Mention, *kinds: str) -> list[Good]:
        clear = (each for each in self.state.names.find(mention, *kinds) if each.is_clear)
        return [Good(row.table, row.name) for each in clear for row in each.rows.values()]

    def _others(self) -> list[str]:
        """Returns the other players whom it names, or else whom its line or its action does."""
        for mention in (self.handover.sentence, *self.handover.context):
            found = self.state.names.find(mention, REALMS, RULERS)
            named = {
                row.name for each in found if each.is_clear or self.handover.is_order for row in each.rows.values()
            }
            if named := named - {self.player}:
                return sorted(named)
        return []

    def _has_other_sense(self) -> bool:
        own = (each.terms for each in self.state.orders.get(self.player, ()) if self.text in each.terms.line)
        return any(
            isinstance(each, _OTHER_SENSES) or (isinstance(each, orders.Position) and (each.actions or each.is_general))
            for each in own
        )

    def _goods(self, goods: Goods, counts_land: bool) -> list[Good]:
        found = self._named(goods.things, "technologies", "artifacts")
        amounts = (each for each in goods.amounts if counts_land or each.column == "treasure")
        found += [Good(each.column, count=each.count or 0) for each in amounts]
        if counts_land:
            found += [Good(REGIONS, number) for number in goods.regions.numbers]
            found += self._named(goods.regions.names, REGIONS) if not self._named(goods.regions.names, REALMS) else []
        return list(dict.fromkeys(found))

    def _is_bound_to(self, other: str) -> bool:
        realm = self.state.holdings.realm
        return any(realm(a).is_one_of("liege", b) for a, b in ((self.player, other), (other, self.player)))

    def ask(self) -> None:
        handover, deals, player = self.handover, self.deals, self.player
        if any(self.text in line or line in self.text for line in deals.questioned[player]):
            return
        has_other_sense = self._has_other_sense()
        if has_other_sense and not handover.gives:
            return
        counts_land = not has_other_sense and (handover.gives or (handover.has_verb and handover.is_order))
        first, in_return = (self._goods(each, counts_land) for each in (handover.goods, handover.in_return))
        kinds = {kind for kind in handover.kinds if kind != "post" or counts_land}
        kinds -= {good.kind for good in (*first, *in_return)}
        if not (first or in_return or kinds):
            return
        others = self._others()
        if not others:
            # "Give 1 treasure to the host" has no name, but is plainly meant for somebody.
            is_meant = handover.gives and handover.is_order
            first, in_return, kinds = (
                [g for g in first if is_meant and g.kind in ("treasure", "technologies")],
                [],
                set(),
            )
        if FEALTY.kind in kinds and not any(map(self._is_bound_to, others)):
            first.append(FEALTY)
        dealt = {good for pair, goods in deals.dealt.items() for good in goods if {player, *others[:1]} <= pair}
        if len(others) > 1:
            dealt = {good for other in others for good in deals.dealt[frozenset((player, other))]}
        kinds -= {FEALTY.kind, *(good.kind for good in dealt)}
        first, in_return = ([good for good in goods if good not in dealt] for goods in (first, in_return))
        if first or in_return or kinds:
            self._put_question(others, first or in_return, in_return if first else [], is_whole=not kinds)

    def _put_question(self, others: list[str], goods: list[Good], in_return: list[Good], is_whole: bool) -> None:
        deals, player, ask = self.deals, self.player, self.state.gm_requests.ask
        for other in others:
            deals.dealt[frozenset((player, other))] |= {*goods, *in_return}
        quote = " ".join(self.text.split())[:_LONGEST_QUOTE]
        key, wrote = ("unread deal", player, line_key(self.text)), f"{deals.name(player)} wrote “{quote}”"
        if len(others) != 1 or not is_whole:
            question = f"{wrote}, which was not read as a deal. If something changes hands, enter it in the tables."
            ask(key, question, _NOTHING, "entered")
            return
        other, price = others[0], f" for {in_words(in_return)}" if in_return else ""
        question = (
            f"{wrote}, which made no deal with {deals.name(other)}. Does it give {in_words(goods)}{price}, "
            "or receive that? Enter any other terms in the tables."
        )
        if (answer := ask(key, question, "gives", "receives", _NOTHING)) in ("gives", "receives"):
            giver, taker = (player, other) if answer == "gives" else (other, player)
            deals.hand_over(giver, taker, goods, in_return, self.state.writer("a deal"), self.text)


def ask_about_unread_deals(deals: Deals) -> None:
    for player, turn in deals.state.turns.items():
        for remarks in remarks_in(post.reading for post in turn.posts if not (post.late or post.withdrawn)):
            for handover in remarks.handovers:
                _Sentence(deals, player, handover).ask()
