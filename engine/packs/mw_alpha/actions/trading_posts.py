"""Trading posts changing hands: buyouts, raids, sacks, exchanges and trade routes."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import zip_longest

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.unknowns import all_of, any_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId, Attribute
from engine.packs.mw_alpha.lookups.holdings import POSTS, is_hidden, post_holder, slots
from engine.packs.mw_alpha.orders import ExchangeOrder, RouteOrder, TradingPostOrder
from engine.packs.mw_alpha.state import State, regions_in
from engine.resolve.rivals import outbid
from engine.rules.table_schema import NOBODY
from engine.turns.outcome import verdict_for_total
from grammar.inflection import counted

_GREAT_SACK_TN, _GREAT_SACK_MARGIN = 18, 6


class TradingPostAction(MwAlphaHandler):
    """The base of actions on one trading post. A line with no number for it means the only one that fits."""

    order: TradingPostOrder

    def prepare(self) -> None:
        if self.slot is not None or self.order.is_on_city:
            return
        holders = {slot: post_holder(self.place, slot) for slot in slots(self.place)}
        posts = [slot for slot in holders if holders[slot] != self.player]
        public = [slot for slot in posts if not is_hidden(self.place, f"post_{slot}")]
        named = [slot for slot in public if self.other_player and holders[slot] == self.other_player]
        owned = [slot for slot in posts if holders[slot] and self.action.id != ActionId.BUYOUT]
        if len(fitting := named[:1] or owned or posts) == 1:
            self.take_slot(fitting[0])

    def take_slot(self, slot: int) -> None:
        self.slot = slot
        self.details["where"] = self.where

    @property
    def where(self) -> str:
        return f"the city in region {self.region}" if self.order.is_on_city else super().where

    @property
    def column(self) -> str | None:
        return POSTS[self.slot - 1] if self.region and self.slot and self.slot <= len(POSTS) else None

    @property
    def holder(self) -> str | None:
        return post_holder(self.place, self.slot)

    @property
    def is_holder_hidden(self) -> bool:
        return is_hidden(self.place, self.column or "")

    @property
    def contested_target(self) -> Hashable | None:
        return (self.action.id, self.region, self.slot) if self.region and self.slot else None

    @property
    def asset(self) -> Hashable | None:
        return (self.region, self.column) if self.column else None

    def keeper(self, attribute: Attribute) -> str | None:
        """Returns who resists for the post: its holder, or for a trade route the anchor with the better score."""
        anchors = self.holdings.anchors(self.opening.find("routes", (self.holder or "",)))
        return max(anchors, key=lambda player: self.state.score(player, attribute) or 0, default=self.holder)

    def require_post(self) -> None:
        posts = self.place.number("posts")
        fact = f"region {self.region} has {counted(posts or 0, 'trading post')}"
        if posts is None:
            self.unchecked.append("whether the region has that trading post, by the Posts column of Regions")
        else:
            self.require((self.slot or 1) <= posts, "the region has that trading post", fact=fact)
        if self.order.is_on_city and self.place.text("city"):
            self.require(False, "the post is not a city's", sure=False, fact=self.described(self.place, "city"))

    def require_not_own(self) -> None:
        self.require(
            self.holder != self.player, "the realm does not hold the post already", fact=f"it holds {self.where}"
        )

    def on_success(self, writer: LedgerWriter) -> None:
        if self.column:
            writer.set(self.place, self.column, self.player)


class Buyout(TradingPostAction):
    def supporters(self) -> list[str] | None:
        if self.owner is None:
            return None
        of_region = [self.owner] if self.owner == self.player or not self.holder else []
        return [player for player in (*of_region, self.holder) if player]

    def check(self) -> None:
        self.require_explored()
        self.require_post()
        self.require_not_own()
        self.require_language(self.region)

    def contest(self) -> None:
        keeper, hidden = self.keeper(Attribute.INDUSTRY), self.is_holder_hidden
        if keeper and keeper != self.player and self.find_defender(keeper):
            resisted = self.is_resisted_by(keeper, hidden)
            if resisted is None:
                self.wait("the answer of the post's holder")
            elif resisted:
                self.decide_against(self.resisting_roll(keeper, Attribute.INDUSTRY, hidden=hidden))


def share_open_posts(state: State) -> None:
    """Gives a region's open posts to the buyouts that name none, the highest total first."""
    unplaced = defaultdict(list)
    for buyout in state.handlers(Buyout):
        if buyout.won and buyout.slot is None and slots(buyout.place):
            unplaced[buyout.region].append(buyout)
    for region, bids in unplaced.items():
        taken = {each.slot for each in state.handlers(MwAlphaHandler) if each.may_succeed and each.region == region}
        free = [slot for slot in slots(bids[0].place) if not post_holder(bids[0].place, slot) and slot not in taken]
        bids.sort(key=lambda bid: -(bid.roll.total or 0))
        for buyout, slot in zip_longest(bids, free[: len(bids)]):
            if slot:
                buyout.take_slot(slot)
            elif not free or len({bid.player for bid in bids}) == 1:
                buyout.mark_unclear("the number of the trading post")
        if free:
            outbid(bids, len(free))


class Raid(TradingPostAction):
    def check(self) -> None:
        self.require_post()
        self.require_not_own()
        is_held, advice = negated(self.place.is_one_of(self.column or "", NOBODY)), "An open post is won by a Buyout."
        self.require(is_held, "another realm holds the post", fact=f"{self.where} is open", advice=advice)

    def contest(self) -> None:
        if self.slot is None and slots(self.place):
            self.mark_unclear("the number of the trading post")
        else:
            self.oppose(self.keeper(Attribute.INTRIGUE), Attribute.INTRIGUE, hidden=self.is_holder_hidden)


class Sack(TradingPostAction):
    def prepare(self) -> None:
        if self.order.is_on_city and self.region is None:
            self.infer_region(self.holdings.cities(self.other_player or "-"))
        super().prepare()

    @property
    def asset(self) -> Hashable | None:
        return (self.region, "city") if self.order.is_on_city and self.region else super().asset

    def check(self) -> None:
        atlas = self.state.atlas
        near = any_of((atlas.touches(self.player, self.region), atlas.shares_coast(self.player, self.region)))
        fact = f"region {self.region} borders none of the realm's regions"
        self.require(near, "the region is the realm's, a neighbour or on a shared coast", fact=fact)
        if self.order.is_on_city:
            self.require_cell("city", "standing", "the region has a city that stands")
        else:
            self.require_post()
            self.set_target_number(self.entry.rule.tn)

    def contest(self) -> None:
        city, rule = self.order.is_on_city, self.entry.rule
        keeper = self.owner if city else self.keeper(Attribute.MILITARY)
        if not city and self.slot is None and slots(self.place):
            self.mark_unclear("the number of the trading post")
        elif keeper is not None and (keeper == self.player or not self.holdings.is_player(keeper)):
            self.set_target_number(rule.harder["tn"] if city else rule.tn, None if city else _GREAT_SACK_TN)
            if self.roll.total is not None and (verdict := verdict_for_total(self.entry, self.roll.total)):
                self.decide(verdict)
        elif defender := self.find_defender(keeper):
            defence = self.resisting_roll(defender, Attribute.MILITARY, hidden=self.is_holder_hidden)
            if defence and not city:
                self.set_target_number(rule.tn, max(_GREAT_SACK_TN, defence.total + _GREAT_SACK_MARGIN))
            self.decide_against(defence)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.realm, "treasure", 1)
        if self.order.is_on_city:
            self.write_region(writer, city="sacked")
        elif self.column:
            writer.set(self.place, self.column, NOBODY)
            self.destroys = [self.slot] if self.is_great and self.slot else []


class ExchangePost(MwAlphaHandler):
    order: ExchangeOrder

    @property
    def needs_other_player(self) -> bool:
        return True

    def prepare(self) -> None:
        self.regions = [*self.order.regions.numbers] or regions_in(self.order.regions, self.names)

    def posts_of(self, player: str | None) -> list[tuple[str, int]]:
        """Returns the posts on the line that a realm holds. A region with no number stands for the first of them."""
        posts = []
        for name, stated in zip_longest(self.regions, self.order.slots[: len(self.regions)]):
            region = self.holdings.region(name)
            held = [slot for slot in slots(region) if stated in (None, slot) and post_holder(region, slot) == player]
            posts += [(name, slot) for slot in held[:1]]
        return posts

    @property
    def given(self) -> list[tuple[str, int]]:
        return self.posts_of(self.player)

    def is_met_by(self, answer: "ExchangePost") -> bool:
        """Returns whether the other realm gives all that this one asks for."""
        return set(self.posts_of(self.other_player)) <= set(answer.given)

    def check(self) -> None:
        shared = self.holdings.have_embassy(self.player, self.other_player)
        self.require_embassy(shared, "the two realms share an embassy", self.described(self.realm, "embassies"))

    def contest(self) -> None:
        if not (other := self.other_player):
            return
        theirs = self.state.handlers(ExchangePost, other)
        if answer := next((each for each in theirs if each.other_player == self.player and each.may_succeed), None):
            holds_one = bool(self.given or answer.given) if self.holdings.tracks(POSTS[0]) else None
            self.require(holds_one, "one of the realms holds a post that is named", fact="neither does")
            if self.is_met_by(answer) and answer.is_met_by(self):
                self.decide(Verdict.SUCCESS)
            else:
                self.mark_unclear("the posts that both realms agree on")
        else:
            self.notify(other, "offers an exchange of trading posts, which takes an action of yours as well.")
            unread = other in self.state.turns and self.state.turns[other].has_unread_lines
            self.decide_by_consent(False if self.state.closed and not unread else None, self.opening.realm_name(other))

    def on_success(self, writer: LedgerWriter) -> None:
        self.name_in_closer(" and ".join(f"trading post {slot} in region {name}" for name, slot in self.given))
        for name, slot in self.given:
            region = self.holdings.region(name)
            if self.other_player and post_holder(writer.current(region), slot) == self.player:
                writer.set(region, POSTS[slot - 1], self.other_player)


class EstablishRoute(MwAlphaHandler):
    order: RouteOrder

    @property
    def course(self) -> list[Row]:
        return [self.holdings.region(name) for name in regions_in(self.order.course, self.names)]

    def check(self) -> None:
        course, atlas = self.course, self.state.atlas
        if len(course) < 2:
            self.require(None, "it links two cities overland")
            return
        ends = (course[0], course[-1])
        cities, holders = (
            " and ".join(filter(None, (self.described(end, c) for end in ends))) for c in ("city", "owner")
        )
        self.require(all_of(end.is_one_of("city", "standing") for end in ends), "both ends are cities", fact=cities)
        has_own = any_of(end.is_one_of("owner", self.player) for end in ends)
        self.require(has_own, "one of the cities is the realm's", fact=holders)
        steps, joined = atlas.follow_course([course[0].name], [region.name for region in course])
        owners = [owner for end in ends if (owner := end.text("owner"))]
        passable = (step.border != "deep" and atlas.is_open(owner, step) for step in steps for owner in owners)
        condition = "the course is unbroken, overland and open to both cities' realms"
        fact = "it has a gap" if joined is False else "a border on it is deep water, or closed to one of them"
        self.require(all_of((joined, *passable)), condition, fact=fact)

    def contest(self) -> None:
        owners = {region.text("owner") for region in self.course} | {self.other_player}
        others = sorted(str(owner) for owner in owners - {self.player} if self.holdings.is_player(owner))
        agreed = all_of([self.ask_consent(owner, "a trade route") for owner in others])
        self.decide_by_consent(agreed, "the realms on the route")
        if agreed:
            question = f"Do you approve the course of this route of {self.realm_name}: “{self.action.wording}”?"
            self.decide_by_answer(self.confirm("approve", question), "the GM's approval")

    def on_success(self, writer: LedgerWriter) -> None:
        course = self.course
        if len(course) < 2 or not self.won:
            return
        name = f"Route {course[0].name}-{course[-1].name}"
        self.name_in_closer(f"from region {course[0].name} to region {course[-1].name}")
        route = self.opening.row("routes", name)
        writer.set_known(route, regions=tuple(region.name for region in course), status="open")
        for region in map(writer.current, course):
            free = [slot for slot in slots(region) if not post_holder(region, slot)][:1] or slots(region)
            question = f"Which trading post in region {region.name} does {self.realm_name} give to its route?"
            if free and (chosen := self.ask(f"post {region.name}", question, *map(str, free))):
                writer.set(region, POSTS[int(chosen) - 1], name)
