"""What MW Alpha's handlers and phases share within a round."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from engine.ledger.unknowns import any_of
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.lookups.atlas import Atlas
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.lookups.modifiers import Modifiers, RollContext
from engine.packs.mw_alpha.lookups.stances import best_order
from engine.packs.mw_alpha.lookups.wording import faith_finder
from engine.packs.mw_alpha.orders import Position, Remarks
from engine.resolve.handler import ActionHandler
from engine.resolve.spending import Spending
from engine.resolve.state import RoundState
from engine.turns.standing_orders import StandingOrder
from grammar.reading import Reading


def remarks_in(readings: Iterable[Reading]) -> list[Remarks]:
    return [reading.remarks for reading in readings if isinstance(reading.remarks, Remarks)]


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
    def possible_supporters(self) -> list[str]:
        """The players with an order that could mean support, as even "Resist all but Slag's" could."""
        orders = (o for o in self.all_standing(Position) if o.terms.stance == "support" or o.terms.has_exception)
        return list(dict.fromkeys(order.player for order in orders))

    def order_on(
        self, roll: RollContext, player: str | None, slot: int | None = None
    ) -> StandingOrder[Position] | None:
        """Returns the standing order by which a player resists, supports or allows an action's roll."""
        orders = [
            (order, self.named_in(order) or self._followers_meant(order))
            for order in self.standing(Position, player)
            if roll.kind in order.terms.actions or order.terms.is_general
        ]
        return best_order(orders, roll, slot)

    def _followers_meant(self, order: StandingOrder[Position]) -> list[str]:
        """Returns the players meant by "conversions to the Ember Choir". A faith with none still narrows the order."""
        faiths = self.faiths_named(order.terms.faith.text)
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
