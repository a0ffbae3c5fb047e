"""What MW Alpha's handlers and phases share within a round."""

from collections import defaultdict
from functools import cached_property

from engine.ledger.unknowns import any_of
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.lookups.atlas import Atlas
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.lookups.modifiers import Modifiers, RollContext
from engine.packs.mw_alpha.lookups.stances import best_order, is_general
from engine.packs.mw_alpha.lookups.wording import faith_finder, without_former_faith
from engine.resolve.handler import ActionHandler
from engine.resolve.spending import Spending
from engine.resolve.state import RoundState
from engine.turns.standing_orders import StandingOrder


class State(RoundState):
    """Adds the pack's look-ups, which read the opening ledger. Only `closing_holdings` reads the closing one.

    `fallen_rulers` are the players whose rulers are killed, captured or overthrown in this round, and `freed_regions`
    are those whose rebels an army has beaten.
    """

    def begin(self) -> None:
        super().begin()
        self.faiths_named = faith_finder(self.opening)
        self.holdings = Holdings(self.opening, self.pack, self.faiths_named, self.posts.author)
        self.closing_holdings = Holdings(self.closing, self.pack, self.faiths_named, self.posts.author)
        self.atlas, self.modifiers = Atlas(self.holdings), Modifiers(self.holdings, self.rulings)
        self.spending = Spending(self.opening)
        self.fallen_rulers: set[str] = set()
        self.freed_regions: set[str] = set()

    @cached_property
    def _by_action(self) -> defaultdict[str, list[ActionHandler]]:
        by_action = defaultdict[str, list[ActionHandler]](list)
        for handler in self.handlers(ActionHandler):
            by_action[handler.action.id].append(handler)
        return by_action

    def handlers_for(self, action: str, player: str | None = None) -> list[ActionHandler]:
        """Returns the handlers of the actions with an id, of one player or of all."""
        return [handler for handler in self._by_action[action] if player in (None, handler.player)]

    @cached_property
    def all_orders(self) -> list[StandingOrder]:
        return [order for orders in self.orders.values() for order in orders]

    @cached_property
    def possible_supporters(self) -> list[str]:
        """The players with an order that could mean support, as even "Resist all but Slag's" could."""
        orders = (order for order in self.all_orders if order.stance == "support" or order.has_cue("except"))
        return list(dict.fromkeys(order.player for order in orders))

    def order_on(self, roll: RollContext, player: str | None, slot: int | None = None) -> StandingOrder | None:
        """Returns the standing order by which a player resists, supports or allows an action's roll."""
        orders = [
            (order, self.named_in(order) or self._followers_meant(order))
            for order in self.orders.get(player or "", ())
            if order.stance and (roll.kind in order.terms.actions or is_general(order))
        ]
        return best_order(orders, roll, slot)

    def _followers_meant(self, order: StandingOrder) -> list[str]:
        """Returns the players meant by "conversions to the Ember Choir". A faith with none still narrows the order."""
        converts = ActionId.CONVERT in order.terms.actions
        faiths = self.faiths_named(without_former_faith(order.terms.text)) if converts else []
        return [name for faith in faiths for name in self.holdings.followers(faith) or [faith]]

    def can_deal(self, player: str, other: str) -> bool | None:
        """Returns whether two realms both attend an event, or share an embassy."""
        events = (self.handlers_for(ActionId.EVENT, each) for each in (player, other))
        at_event = all(any(event.may_succeed for event in own) for own in events)
        return any_of((at_event, self.holdings.have_embassy(player, other)))

    def has_claimed(self, player: str, how: str) -> bool:
        """Returns whether the present ruler has made the one claim that "marriage" or a "mission" allows."""
        made = self.holdings.realm(player).has_item("claims_made", how)
        return bool(made) and not self.turns[player].realm.newly_crowned

    def named_score(self, player: str, attribute: str) -> tuple[str, int | None]:
        """Returns an attribute's name and the ruler's score in it, as the base of a roll."""
        return self.pack.attribute_name(attribute), self.score(player, attribute)
