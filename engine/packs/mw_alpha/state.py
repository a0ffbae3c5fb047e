"""What MW Alpha's handlers and phases share within a round."""

import re
from functools import cached_property
from typing import Any

from engine.ledger.unknowns import any_of
from engine.packs.mw_alpha.lookups.atlas import Atlas
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.lookups.modifiers import Modifiers
from engine.packs.mw_alpha.lookups.stances import best_order, is_general
from engine.resolve.handler import ActionHandler
from engine.resolve.spending import Spending
from engine.resolve.state import RoundState
from engine.turns.standing_orders import StandingOrder


def without_origin(text: str) -> str:
    """Leaves out the faith that is left, as in "away from the Tide Song"."""
    return re.sub(r"(?i)\b(?:from|conversions? of)\b.*?(?=\b(?:to|into|except)\b|$)", "", text)


class State(RoundState):
    def begin(self) -> None:
        super().begin()
        self.held = Holdings(self.opening, self.pack, self.names, self.posts.author)
        self.held_after = Holdings(self.closing, self.pack, self.names, self.posts.author)
        self.atlas, self.modifiers = Atlas(self.held), Modifiers(self.held, self.rulings)
        self.purse = Spending(self.opening)
        self.fallen: set[str] = set()
        self.freed: set[str] = set()

    def acts(self, action: str, player: str | None = None) -> list[Any]:
        return [handler for handler in self.handlers(ActionHandler, player) if handler.action.id == action]

    @cached_property
    def may_support(self) -> list[str]:
        """Those with an order that could come to that, as "Resist all but Slag's" does."""
        return [
            player
            for player, orders in self.orders.items()
            if any(order.stance == "support" or order.says("except") for order in orders)
        ]

    def order_on(self, handler: Any, player: str | None, slot: int | None = None) -> StandingOrder | None:
        standing = [order for order in self.orders.get(player or "", ()) if order.stance]
        orders = [
            (order, self.named_in(order) or self._believers(order))
            for order in standing
            if handler.action.id in order.terms.actions or is_general(order)
        ]
        return best_order(orders, handler.action.id, handler.player, handler.region, slot)

    def _believers(self, order: StandingOrder) -> list[str]:
        """Those meant by "conversions to the Ember Choir". A faith with no followers still narrows the order."""
        converts = "convert" in order.terms.actions
        meant = self.names.faiths(without_origin(order.terms.text)) if converts else []
        return [name for each in meant for name in self.held.followers(each) or [each]]

    def have_embassy(self, player: str, other: str | None) -> bool | None:
        ours, theirs = (self.held.realm(a).lists("embassies", b or "") for a, b in ((player, other), (other, player)))
        known = [listed for listed in (ours, theirs) if listed is not None]
        return any(known) if known and other is not None else None

    def have_venue(self, player: str, other: str) -> bool | None:
        at_event = all(any(act.may_succeed for act in self.acts("event", each)) for each in (player, other))
        return any_of((at_event, self.have_embassy(player, other)))

    def has_claimed(self, player: str, how: str) -> bool:
        return bool(self.held.realm(player).lists("claims_made", how)) and not self.turns[player].realm.newly_crowned
