"""Trading posts changing hands: buyouts, raids, sacks and exchanges."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import zip_longest

from engine.findings import Verdict
from engine.ledger.unknowns import any_of, negated
from engine.ledger.writer import LedgerWriter
from engine.packs.mw_alpha.actions.lands import destroy_post
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.holdings import POSTS, holder, is_hidden, slots
from engine.resolve.rivals import outbid
from engine.rules.table_schema import NOBODY

_GREAT_SACK, _MARGIN = 18, 6


class OnPost(MwAlphaHandler):
    def prepare(self) -> None:
        """With no number, the line means the only post that fits."""
        posts = [slot for slot in slots(self.place) if holder(self.place, slot) != self.player]
        open_to_see = [slot for slot in posts if not is_hidden(self.place, f"post_{slot}")]
        named = [slot for slot in open_to_see if self.other_player and holder(self.place, slot) == self.other_player]
        owned = [slot for slot in posts if holder(self.place, slot) and self.action.id != "buyout"]
        if self.slot is None and not self.of_city and len(fitting := named[:1] or owned or posts) == 1:
            self.take_slot(fitting[0])

    def take_slot(self, slot: int) -> None:
        self.slot = slot
        self.details["where"] = self.where

    @property
    def of_city(self) -> bool:
        """In "TP 2, near the city", the city is only scenery."""
        return self.says("city") and self.action.slot is None

    @property
    def where(self) -> str:
        return f"the city in region {self.region}" if self.of_city else super().where

    @property
    def column(self) -> str | None:
        return POSTS[self.slot - 1] if self.region and self.slot and self.slot <= len(POSTS) else None

    @property
    def holder(self) -> str | None:
        return holder(self.place, self.slot)

    @property
    def is_veiled(self) -> bool:
        return is_hidden(self.place, self.column or "")

    @property
    def contested_target(self) -> Hashable | None:
        return (self.action.id, self.region, self.slot) if self.region and self.slot else None

    @property
    def asset(self) -> Hashable | None:
        return (self.region, self.column) if self.column else None

    def keeper(self, attribute: str) -> str | None:
        """Who resists for the post. For a trade route's, the anchor with the better score."""
        anchors = self.held.anchors(self.opening.find("routes", (self.holder or "",)))
        return max(anchors, key=lambda player: self.state.score(player, attribute) or 0, default=self.holder)

    def need_post(self) -> None:
        posts = self.place.number("posts")
        self.require(None if posts is None else (self.slot or 1) <= posts, "the region has that trading post")
        if self.of_city and self.place.text("city"):
            self.require(False, "the post is not a city's", sure=False)

    def need_not_own(self) -> None:
        if self.holder == self.player:
            self.require(False, "the realm does not hold the post already")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.column:
            writer.set(self.place, self.column, self.player)


class Buyout(OnPost):
    def supporters(self) -> list[str] | None:
        if self.owner is None:
            return None
        of_region = [self.owner] if self.owner == self.player or not self.holder else []
        return [player for player in (*of_region, self.holder) if player]

    def check(self) -> None:
        self.need_explored()
        self.need_post()
        self.need_not_own()
        self.need_language(self.region)

    def contest(self) -> None:
        keeper = self.keeper("industry")
        if keeper and self.held.is_player(keeper) and keeper != self.player:
            resisted = self.is_resisted(keeper, self.is_veiled)
            if resisted is None:
                self.wait("the answer of the post's holder")
            elif resisted:
                self.against(self.defence(keeper, "industry", hidden=self.is_veiled))
        elif keeper and keeper != self.player:
            self.defender(keeper)


def share_open_posts(acts: Sequence[MwAlphaHandler]) -> None:
    """Buyouts that name no post take the region's open ones, the highest total first."""
    unplaced = defaultdict(list)
    for act in acts:
        if isinstance(act, Buyout) and act.won and act.slot is None and slots(act.place):
            unplaced[act.region].append(act)
    for region, bids in unplaced.items():
        taken = {act.slot for act in acts if act.may_succeed and act.region == region}
        free = [slot for slot in slots(bids[0].place) if not holder(bids[0].place, slot) and slot not in taken]
        bids.sort(key=lambda act: -(act.roll.total or 0))
        for act, slot in zip_longest(bids, free[: len(bids)]):
            if slot:
                act.take_slot(slot)
            elif not free or len({bid.player for bid in bids}) == 1:
                act.unclear("the number of the trading post")
        if free:
            outbid(bids, len(free))


class Raid(OnPost):
    def check(self) -> None:
        self.need_post()
        self.need_not_own()
        self.require(negated(self.place.holds(self.column or "", NOBODY)), "another realm holds the post")

    def contest(self) -> None:
        if self.slot is None and slots(self.place):
            self.unclear("the number of the trading post")
        elif defender := self.defender(self.keeper("intrigue")):
            self.against(self.defence(defender, "intrigue", hidden=self.is_veiled))


class Sack(OnPost):
    def prepare(self) -> None:
        if self.of_city:
            self.only_region(self.held.cities(self.other_player or "-"))
        super().prepare()

    @property
    def asset(self) -> Hashable | None:
        return (self.region, "city") if self.of_city and self.region else super().asset

    def check(self) -> None:
        atlas = self.state.atlas
        near = any_of((atlas.touches(self.player, self.region), atlas.shares_coast(self.player, self.region)))
        self.require(near, "the region is the realm's, a neighbour or on a shared coast")
        if self.of_city:
            self.require(self.place.holds("city", "standing"), "the region has a city that stands")
        else:
            self.need_post()
            self.set_target_number(self.entry.rule.tn)

    def contest(self) -> None:
        city = self.of_city
        keeper = self.owner if city else self.keeper("military")
        if not city and self.slot is None and slots(self.place):
            self.unclear("the number of the trading post")
        elif keeper is not None and (keeper == self.player or not self.held.is_player(keeper)):
            self.set_target_number(
                self.entry.rule.harder["tn"] if city else self.entry.rule.tn, None if city else _GREAT_SACK
            )
            self.unopposed()
        elif defender := self.defender(keeper):
            defence = self.defence(defender, "military", hidden=self.is_veiled)
            if defence and not city:
                self.set_target_number(self.entry.rule.tn, max(_GREAT_SACK, defence.total + _MARGIN))
            self.against(defence)

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.realm, "treasure", 1)
        if self.of_city:
            self.put(writer, city="sacked")
        elif self.column and self.slot:
            writer.set(self.place, self.column, NOBODY)

    def destroy(self, writer: LedgerWriter) -> None:
        if self.verdict is Verdict.GREAT_SUCCESS and self.column and self.slot:
            destroy_post(writer, self, self.slot)


class Exchange(MwAlphaHandler):
    def posts_of(self, player: str | None) -> list[tuple[str, int]]:
        """The posts on the line that a realm holds. A region with no number stands for the first."""
        posts = []
        for name, stated in zip_longest(self.terms.regions, self.terms.slots[: len(self.terms.regions)]):
            region = self.held.region(name)
            held = [slot for slot in slots(region) if stated in (None, slot) and holder(region, slot) == player]
            posts += [(name, slot) for slot in held[:1]]
        return posts

    @property
    def posts(self) -> list[tuple[str, int]]:
        return self.posts_of(self.player)

    def is_met_by(self, answer: "Exchange") -> bool:
        """Whether the other realm gives all that this one asks for."""
        return set(self.posts_of(self.other_player)) <= set(answer.posts)

    @property
    def answer(self) -> "Exchange | None":
        theirs = (act for act in self.state.acts(self.action.id, self.other_player or "-") if isinstance(act, Exchange))
        return next((act for act in theirs if act.other_player == self.player and act.may_succeed), None)

    def check(self) -> None:
        self.require(self.state.have_embassy(self.player, self.other_player), "the two realms share an embassy")

    def contest(self) -> None:
        if self.other_player and self.answer:
            known = self.held.maps(POSTS[0])
            self.require(
                bool(self.posts or self.answer.posts) if known else None, "one of the realms holds a post that is named"
            )
            if self.is_met_by(self.answer) and self.answer.is_met_by(self):
                self.decide(Verdict.SUCCESS)
            else:
                self.unclear("the posts that both realms agree on")
        elif self.other_player:
            self.tell_other(
                self.other_player, "offers an exchange of trading posts, which takes an action of yours as well."
            )
            turn = self.state.turns.get(self.other_player)
            unread = turn is not None and any(post.reading.unread for post in turn.posts)
            self.by_consent(
                False if self.state.closed and not unread else None, self.opening.realm_name(self.other_player)
            )

    def on_success(self, writer: LedgerWriter) -> None:
        given = " and ".join(f"trading post {slot} in region {name}" for name, slot in self.posts)
        self.tell_of(given)
        for name, slot in self.posts if self.other_player else ():
            if holder(writer.current(region := self.held.region(name)), slot) == self.player:
                writer.set(region, POSTS[slot - 1], self.other_player)
