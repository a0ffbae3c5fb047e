"""The order of an MW Alpha round: spending and checks, contests, war, deals, results, upkeep."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from engine.deed import Deed
from engine.directory import Directory
from engine.findings import Verdict
from engine.judged import TOLD_AS_NEWS
from engine.ledger import Ledger
from engine.orders import Order, best_order
from engine.packs.mw_alpha import (
    courts,
    exploring,
    faith,
    intrigue,
    lands,
    posts,
    reputation,
    routes,
    titles,
    upkeep,
    works,
)
from engine.packs.mw_alpha.act import Act
from engine.packs.mw_alpha.armies import Attack, Defend
from engine.packs.mw_alpha.atlas import Atlas
from engine.packs.mw_alpha.deals import Deals
from engine.packs.mw_alpha.holdings import Holdings
from engine.packs.mw_alpha.modifiers import Modifiers
from engine.packs.mw_alpha.non_actions import carry_out, hold_contests
from engine.packs.mw_alpha.succession import check_first_ruler, lead_rebels, succeed
from engine.packs.mw_alpha.war import War
from engine.purse import Purse
from engine.rivals import settle_clashes, settle_rivals
from engine.sitting import Sitting
from engine.tables import REALMS
from engine.turn import Entry, Turn
from engine.unknowns import any_of
from grammar.orders import read_terms
from grammar.vocabulary import OTHER

ACTS: dict[str, type[Act]] = {
    "diplomatic-mission": exploring.Mission,
    "raise-reputation": reputation.RaiseReputation,
    "stabilize": lands.Stabilize,
    "colonize": lands.Colonize,
    "establish-claim": lands.EstablishClaim,
    "press-claim": lands.PressClaim,
    "new-capital": lands.NewCapital,
    "cultural-identity": courts.Identity,
    "embassy": courts.Embassy,
    "permanent-identity": courts.PermanentIdentity,
    "great-kingdom": titles.Elevation,
    "empire": titles.Elevation,
    "recruit-unit": works.Recruit,
    "attack": Attack,
    "defend": Defend,
    "break-vassalage": courts.BreakVassalage,
    "destroy-base": reputation.DestroyBase,
    "purge": faith.Purge,
    "sack": posts.Sack,
    "suppress-unrest": lands.Suppress,
    "quest": exploring.Quest,
    "recruit-hero": works.RecruitHero,
    "tactical-doctrine": works.Doctrine,
    "fortress": works.Fortress,
    "military-technology": works.Invention,
    "buyout": posts.Buyout,
    "exchange-post": posts.Exchange,
    "hoard-treasure": works.Hoard,
    "expedition": exploring.Expedition,
    "repair-city": works.RepairCity,
    "create-post": works.CreatePost,
    "upgrade-resource": works.UpgradeResource,
    "raise-city": works.RaiseCity,
    "technology": works.Invention,
    "economic-unity": titles.Elevation,
    "trade-route": routes.TradeRoute,
    "convert": faith.Convert,
    "seek-aid": faith.SeekAid,
    "become-head": faith.BecomeHead,
    "cast-out": faith.CastOut,
    "set-bonus": faith.SetBonus,
    "adopt-faith": faith.AdoptFaith,
    "holy-order": faith.HolyOrder,
    "artifact": works.Artifact,
    "organize-faith": faith.OrganizeFaith,
    "miracle": faith.Miracle,
    "religious-unity": titles.Elevation,
    "investigate": intrigue.Investigate,
    "foment-unrest": intrigue.Foment,
    "theft": intrigue.Theft,
    "raid": posts.Raid,
    "slander": reputation.Slander,
    "assassinate": intrigue.Assassinate,
    "sabotage-base": reputation.SabotageBase,
    "spark-rebellion": intrigue.SparkRebellion,
    "incite-betrayal": intrigue.InciteBetrayal,
    "project": works.Project,
}
_FOR_ONE_ROUND = ("pressing", "follow_ups", "renewing", "wary")
# A permanent identity may be one that the same round creates, and an exchange is of posts not lost.
_LAND_LAST = ("permanent-identity", "exchange-post", "suppress-unrest")


class Round(Sitting):
    @cached_property
    def fallen(self) -> set[str]:
        """The players whose rulers are killed, captured or overthrown in this round."""
        return set()

    @cached_property
    def freed(self) -> set[str]:
        """The regions whose rebels a defence has beaten."""
        return set()

    def _holdings(self, ledger: Ledger, directory: Directory) -> Holdings:
        timeline = self.dice.timeline
        return Holdings(
            ledger,
            self.pack,
            directory,
            lambda post: timeline.author(timeline.posts[post]) if post in timeline.posts else None,
        )

    @cached_property
    def held(self) -> Holdings:
        return self._holdings(self.ledger, self.directory)

    @cached_property
    def held_after(self) -> Holdings:
        return self._holdings(self.closing, self.directory)

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.held)

    @cached_property
    def modifiers(self) -> Modifiers:
        return Modifiers(self.held, self.rulings)

    @cached_property
    def purse(self) -> Purse:
        return Purse(self.ledger)

    @cached_property
    def _all(self) -> list[Act]:
        return [deed for deed in self.deeds if isinstance(deed, Act)]

    @cached_property
    def _by_kind(self) -> defaultdict[tuple[str, str | None], list[Act]]:
        index = defaultdict[tuple[str, str | None], list[Act]](list)
        for act in self._all:
            index[act.action.id, None].append(act)
            index[act.action.id, act.player].append(act)
        return index

    def acts(self, action: str, player: str | None = None) -> list[Act]:
        return self._by_kind[action, player]

    def deed(self, turn: Turn, entry: Entry) -> Deed:
        player, kind = turn.realm.player, ACTS.get(entry.action.id, Act)
        terms = read_terms(entry.action.deed, self.pack.vocabulary)
        may_regain = self.held.realm(player).text("lapsed_title") in titles.REGAIN_ACTIONS
        if "rebels" in terms.says and self.held.is_landless(player):
            kind = intrigue.RaiseRebels
        elif entry.action.id == OTHER and "regain" in terms.says and may_regain:
            kind = titles.Elevation
        elif entry.action.id == OTHER and entry.counted and not entry.veil:
            # Swearing vassalage and the like are in no list of actions, but may be posted as one.
            self.orders[player].append(Order(player, entry.post.id, entry.action.deed, terms, entry))
        return kind(self, turn, entry)

    @cached_property
    def may_support(self) -> list[str]:
        """Those with an order that could come to that, as "Resist all but Slag's" does."""
        return [
            player
            for player, orders in self.orders.items()
            if any(order.stance == "support" or order.says("except") for order in orders)
        ]

    def order_on(self, deed: Deed, player: str | None, slot: int | None = None) -> Order | None:
        standing = [order for order in self.orders.get(player or "", ()) if order.stance]
        orders = [
            (order, self.named_in(order) or self._believers(order))
            for order in standing
            if deed.action.id in order.terms.actions or order.is_general
        ]
        region = deed.region if isinstance(deed, Act) else deed.action.region
        return best_order(orders, deed.action.id, deed.player, region, slot)

    def _believers(self, order: Order) -> list[str]:
        """Those meant by "conversions to the Ember Choir". A faith with no followers still narrows the order."""
        converts = "convert" in order.terms.actions
        meant = self.directory.faiths(faith.without_origin(order.terms.text)) if converts else []
        return [name for each in meant for name in self.held.followers(each) or [each]]

    def have_embassy(self, player: str, other: str | None) -> bool | None:
        ours, theirs = (self.held.realm(a).lists("embassies", b or "") for a, b in ((player, other), (other, player)))
        known = [listed for listed in (ours, theirs) if listed is not None]
        return any(known) if known and other is not None else None

    def have_venue(self, player: str, other: str) -> bool | None:
        at_event = all(any(act.stands for act in self.acts("event", each)) for each in (player, other))
        return any_of((at_event, self.have_embassy(player, other)))

    def has_claimed(self, player: str, how: str) -> bool:
        return bool(self.held.realm(player).lists("claims_made", how)) and not self.turns[player].realm.newly_crowned

    def check(self, deed: Deed) -> None:
        deed.check()
        if not isinstance(deed, Act):
            return
        deed.check_floor()
        if deed.entry.veil:
            intrigue.check_secrecy(deed)
        if deed.needs_region and not deed.region and self.held.maps("owner"):
            deed.unclear("its region")

    def contests(self) -> None:
        for player, row in ((player, self.held.realm(player)) for player in self.turns):
            ended = {column: () for column in _FOR_ONE_ROUND if row.items(column) or row.is_undecided(column)}
            ended |= {"claims_made": ()} if self.turns[player].realm.newly_crowned and row.items("claims_made") else {}
            self.pen("a new round").fill(row, **ended, head_bid="" if row.text("head_bid") else None)
        settle_rivals(self.deeds)
        reputation.settle_seats(self._all, self.held)
        self.judge()
        posts.share_open_posts(self._all)
        self.guard("war", War(self).resolve)
        self.judge()
        settle_clashes([(act, act.asset) for act in self._all])

    def _firsts(self) -> list[Act]:
        """Of an action repeated on one target, the effect comes once."""
        seen: dict[Hashable, Act] = {}
        firsts = []
        for act in self._all:
            target = act.asset or act.prize
            twin = seen.setdefault((act.player, act.action.id, target), act) if act.won and target else act
            if twin is act:
                firsts.append(act)
            else:
                act.tell = TOLD_AS_NEWS
                act.find("repeat-target", "info", f"Action {twin.entry.number} has gained the same already.")
        return firsts

    def _pay(self, act: Act) -> None:
        spent = act.treasure or dict(act.throw.parts).get("treasure", 0)
        paid = act.treasure or (spent and self.purse.draw(act.player, "treasure", spent) is not False)
        if paid and act.verdict is not Verdict.INVALID:
            pen = replace(self.pen("treasure on a roll", act.entry.post.id), hidden=act.entry.is_hidden)
            pen.add(act.realm, "treasure", -spent)

    def land(self) -> None:
        for act in self._all:
            self._pay(act)
            if act.entry.is_hidden and act.region:
                act.details.setdefault("where", act.where)
        for hero in self.ledger.where("heroes", "status", "lost"):
            self.pen("a hero's return").set(hero, "status", "free")
        self.guard("deal", Deals(self).settle)
        acts = sorted(self._firsts(), key=lambda act: act.action.id in _LAND_LAST)
        first = len(self.news)
        self.each(acts, self.land_deed)
        # In the order of the players, the effects of secret actions would hint at their authors.
        self.news[first:] = sorted(self.news[first:], key=lambda news: (news.pattern, sorted(news.values.items())))
        # Destroying a post renumbers those after it, so it comes last, from the highest down.
        for sack in sorted((act for act in acts if isinstance(act, posts.Sack)), key=lambda act: -(act.slot or 0)):
            self.guard("Sack", partial(sack.destroy, sack.pen()), sack.player)
        for order in (order for orders in self.orders.values() for order in orders):
            self.guard("non-action", partial(carry_out, self, order), order.player)
        self.guard("event", partial(hold_contests, self))

    def follow(self, true: Sitting, deeds: Sequence[Deed], rest: bool) -> None:
        if isinstance(true, Round):
            victims = {deed.victim for deed in deeds if isinstance(deed, intrigue.Assassinate)}
            self.fallen = {player for player in true.fallen if rest or player in self.fallen or player in victims}

    def upkeep(self) -> None:
        self.held_after = self._holdings(self.closing, Directory(self.closing))
        playing = [row.name for row in self.closing.sorted_rows(REALMS) if not row.flag("retired")]
        for route in (row for row in self.closing.rows("routes") if not row.holds("status", "ended")):
            self.guard("trade route", partial(routes.review_route, self, route))
        for judged in self.judged.values():
            self.guard("ruler", partial(check_first_ruler, self, judged), judged.player)
            self.guard("succession", partial(succeed, self, judged), judged.player)
        steps: Sequence[Callable[[Round, str], None]] = (
            titles.review_title,
            upkeep.pay_income,
            upkeep.apply_caps,
            lead_rebels,
            upkeep.warn_of_unrest,
        )
        for step in steps:
            for player in playing:
                self.guard(step.__name__, partial(step, self, player), player)
        for player in self.turns:
            self.guard("bookkeeping", partial(upkeep.compare_bookkeeping, self, player), player)
