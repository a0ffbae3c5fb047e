"""What MW Alpha's handlers and phases share within a round."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from engine.ledger.ledger import Fact, Row, Source
from engine.ledger.name_lookup import RULERS, Naming, stems_of_name
from engine.ledger.unknowns import any_of
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.atlas import Atlas
from engine.packs.mw_alpha.lookups.holdings import POSTS, Holdings
from engine.packs.mw_alpha.lookups.modifiers import Modifiers, RollContext
from engine.packs.mw_alpha.lookups.stances import best_order, row_id
from engine.packs.mw_alpha.lookups.wording import faith_aliases, faith_finder
from engine.packs.mw_alpha.orders import ActionOrder, EventOrder, Places, Position, Remarks, UnlistedOrder
from engine.resolve.handler import ActionHandler
from engine.resolve.names import PlayerNames
from engine.resolve.spending import Spending
from engine.resolve.state import RoundState
from engine.rules.table_schema import ORGANIZATIONS, REALMS, REGIONS
from engine.turns.standing_orders import StandingOrder
from engine.turns.turn import Entry
from grammar.reading import Mention, Reading, SideOrder
from grammar.scoring.doubt import Doubt


def remarks_in(readings: Iterable[Reading]) -> list[Remarks]:
    return [reading.remarks for reading in readings if isinstance(reading.remarks, Remarks)]


_ACTORS = (REALMS, RULERS, ORGANIZATIONS, "faiths")


def regions_in(places: Places, names: PlayerNames) -> list[str]:
    """Returns the regions that an order gives, first those by number and then those by name."""
    return list(dict.fromkeys((*places.numbers, *(row.name for row in names.rows(places.names, REGIONS)))))


class State(RoundState):
    """Adds the pack's look-ups, which read the opening ledger. Only `closing_holdings` reads the closing one.

    `fallen_rulers` are the players whose rulers are killed, captured or overthrown in this round, and `freed_regions`
    are those whose rebels an army has beaten. `lapsed_deals` has the values of the news on each, for the round's end.
    """

    # The heir of a ruler who falls is rolled in the next round.
    clearing_step = "the ruler's fall"

    def begin(self) -> None:
        faiths = faith_finder(self.opening)
        self.holdings = Holdings(self.opening, self.pack, faiths, self.posts.author)
        super().begin()
        self.closing_holdings = Holdings(self.closing, self.pack, faiths, self.posts.author)
        self.turns = {p: replace(turn, entries=list(map(self._aimed, turn.entries))) for p, turn in self.turns.items()}
        entries = (entry for turn in self.turns.values() for entry in turn.entries if not entry.is_hidden)
        hosted = (entry.action.order.hosted for entry in entries if isinstance(entry.action.order, EventOrder))
        self._events = {name: stems_of_name(name) - {"the", "of"} for name in hosted if name}
        self.turns = {p: replace(t, entries=list(map(self._at_event, t.entries))) for p, t in self.turns.items()}
        for player in filter(self.holdings.organization, self.turns):
            turn = self.turns[player]
            self.turns[player] = replace(turn, entries=list(map(self._of_organization, turn.entries)))
        self.atlas, self.modifiers = Atlas(self.holdings), Modifiers(self.holdings, self.rulings)
        self.spending = Spending(self.opening)
        self.fallen_rulers: set[str] = set()
        self.freed_regions: set[str] = set()
        self.lapsed_deals: list[dict[str, str]] = []

    def score(self, player: str, attribute: str) -> int | None:
        if self.holdings.organization(player):
            return int(self.pack.figures["organizations"]["score"])
        return super().score(player, attribute)

    def is_blank_by_rule(self, row: Row, column: str) -> bool:
        posts = row.number("posts") if row.table == REGIONS else None
        return posts is not None and column in POSTS[posts:]

    def unlisted_rows(self) -> Iterator[Row]:
        ledger = self.opening
        yield from (*self.holdings.known_technologies(), *self.holdings.organizations())
        yield from (ledger.find("doctrines", (name,)) for row in ledger.rows(REALMS) for name in row.items("doctrines"))
        for faith, aliases in faith_aliases(ledger).items():
            yield Row("faiths", (faith,), {"aliases": Fact(tuple(aliases), None, Source("rules", 0))})

    def event_named(self, mention: Mention, in_full: bool = False) -> str | None:
        """Returns the one event that is hosted in this round, and whose name or its head noun a mention has."""
        words = stems_of_name(mention.text)
        named = [name for name, stems in self._events.items() if stems <= words]
        if not (named or in_full):
            named = [name for name in self._events if stems_of_name(name.split(" of ")[0].split()[-1]) <= words]
        return named[0] if len(named) == 1 else None

    def _at_event(self, entry: Entry) -> Entry:
        """Returns as an event a Diplomacy action that is a guess or in no list, if it names one of the round's."""
        action, order = entry.action, entry.action.order
        is_open = action.guess == Doubt.MAY_BE_FLAVOUR or (isinstance(order, UnlistedOrder) and order.may_attend)
        is_open = is_open and action.attribute == Attribute.DIPLOMACY and not (action.by_gm or action.claimed_total)
        if not (is_open and isinstance(order, ActionOrder) and self.event_named(order.details, in_full=True)):
            return entry
        action = replace(action, id=ActionId.EVENT, region=None, guess=None, is_unsure=False)
        return replace(entry.resolved_as(action), rule=self.pack.actions[action.id])

    def _of_organization(self, entry: Entry) -> Entry:
        """Returns an organization's entry. It has no usual count of actions, and no rank to raise by courting."""
        if (entry.action.guess or "").startswith(Doubt.COUNT_IS_ODD.partition("{")[0]):
            entry = entry.resolved_as(replace(entry.action, guess=None, is_unsure=False))
        if entry.action.id != ActionId.RAISE_REPUTATION:
            return entry
        action = replace(entry.action, id=ActionId.OTHER, guess=None, is_unsure=False)
        return replace(entry.resolved_as(action), rule=self.pack.actions[action.id])

    def _aimed(self, entry: Entry) -> Entry:
        """Returns an entry whose loose number was taken for its region with the region that it names instead.

        That must be settled before rolls are matched, since a roll's label may give the right number.
        """
        order = entry.action.order
        if isinstance(order, ActionOrder) and order.loose_number and not order.loose_number.was_read_as_total:
            named = [
                row for each in self.names.find(order.place, REGIONS) if each.is_clear for row in each.rows.values()
            ]
            if len(named) == 1:
                return entry.resolved_as(replace(entry.action, region=named[0].name))
        return entry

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
            (order, self.parties(order) or self._followers_meant(order), self.targets_of(order))
            for order in self.standing(Position, player)
            if roll.kind in order.terms.actions or order.terms.is_general
        ]
        return best_order(orders, roll, slot)

    def targets_named(self, mention: Mention, actions: Collection[str] = ()) -> list[Naming]:
        """Returns the namings of regions, and of the other rows that some actions, or with none any, are aimed at."""
        tables = {rule.table for rule in self.pack.actions.values() if rule.table and rule.id in (actions or [rule.id])}
        if not (namings := self.names.find(mention, REGIONS, *sorted(tables))):
            return []
        actors = self.names.find(mention, *sorted({*_ACTORS} - tables))
        return [each for each in namings if not any(each.words in actor.words for actor in actors if actor.is_clear)]

    def targets_of(self, order: StandingOrder[Position]) -> list[str]:
        """Returns the `row_id` of each target that a position names, or may name while the GM has yet to say."""
        names, terms = self.names_in(order), order.terms
        rows = list(names.settled(self.targets_named(terms.targets, terms.actions)).values())
        rows += [row for naming in names.doubts for row in naming.rows.values() if row.table not in _ACTORS]
        return list(dict.fromkeys((*self.regions_of(order, terms.regions), *map(row_id, rows))))

    def parties(self, order: StandingOrder[Position]) -> list[str]:
        """Returns the realms and the organizations that a position names."""
        return sorted(
            {*self.named_in(order, order.terms.party), *self.names_in(order).organizations(order.terms.clause)}
        )

    def _followers_meant(self, order: StandingOrder[Position]) -> list[str]:
        """Returns the players meant by "conversions to the Ember Choir". A faith with none still narrows the order."""
        names = self.names_in(order)
        faiths = [*(row.name for row in names.rows(order.terms.faith, "faiths")), *names.maybe("faiths")]
        return [name for faith in faiths for name in self.holdings.followers(faith) or [faith]]

    def is_in_doubt(self, order: StandingOrder[Position]) -> bool:
        """Returns whether a name in a position's clause waits for the GM. An exception may have turned its stance."""
        same = (each for each in self.standing(Position, order.player) if each.terms.clause == order.terms.clause)
        return any(self.names_in(each).doubts for each in same)

    def regions_of(self, order: StandingOrder[SideOrder], places: Places) -> list[str]:
        """Returns the regions that a standing order gives, or may give while the GM has yet to say."""
        names = self.names_in(order)
        return [*regions_in(places, names), *names.maybe(REGIONS)]

    def is_for_region(self, order: StandingOrder[SideOrder], places: Places, region: str | None) -> bool:
        """Returns whether a standing order gives that region, or gives none and so holds for all."""
        regions = self.regions_of(order, places)
        return region in regions or not regions

    def can_deal(self, player: str, other: str) -> bool | None:
        """Returns whether two realms both attend an event, or share an embassy. An organization needs neither."""
        if self.holdings.organization(player) or self.holdings.organization(other):
            return True
        events = (self.handlers_for(ActionId.EVENT, each) for each in (player, other))
        at_event = all(any(event.may_succeed for event in own) for own in events)
        return any_of((at_event, self.holdings.have_embassy(player, other)))

    def may_meet(self, *players: str) -> bool:
        """Returns whether each of some realms attends an event, or has a Diplomacy action that is in no list."""
        found = (*self.handlers_for(ActionId.EVENT), *self.handlers_for(ActionId.OTHER))
        return set(players) <= {h.player for h in found if h.may_succeed and h.entry.attribute == Attribute.DIPLOMACY}

    def has_claimed(self, player: str, how: str) -> bool:
        """Returns whether the present ruler has made the one claim that "marriage" or a "mission" allows."""
        made = self.holdings.realm(player).has_item("claims_made", how)
        return bool(made) and not self.turns[player].realm.newly_crowned

    def named_score(self, player: str, attribute: str) -> tuple[str, int | None]:
        """Returns an attribute's name and the ruler's score in it, as the base of a roll."""
        attribute = self.pack.replaced.get(attribute, attribute)
        return self.pack.attribute_name(attribute), self.score(player, attribute)
