"""The order of an MW Alpha round: spending and checks, contests, war, deals, results, upkeep."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from engine.findings import Verdict
from engine.ledger.ledger import Ledger
from engine.ledger.name_lookup import NameLookup
from engine.ledger.unknowns import any_of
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
from engine.packs.mw_alpha.armies import Attack, Defend
from engine.packs.mw_alpha.atlas import Atlas
from engine.packs.mw_alpha.deals import Deals
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.holdings import Holdings
from engine.packs.mw_alpha.modifiers import Modifiers
from engine.packs.mw_alpha.non_actions import carry_out, hold_contests
from engine.packs.mw_alpha.succession import check_first_ruler, lead_rebels, succeed
from engine.packs.mw_alpha.war import War
from engine.resolve.handler import ActionHandler
from engine.resolve.rivals import settle_clashes, settle_rivals
from engine.resolve.spending import Spending
from engine.resolve.state import RoundState
from engine.resolve.unsplit import Unsplit
from engine.rules.table_schema import REALMS
from engine.turns.standing_orders import StandingOrder, best_order
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.lexer.vocabulary import OTHER
from grammar.phrases.order_terms import read_terms

HANDLERS: dict[str, type[MwAlphaHandler]] = {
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


class Resolver(Unsplit):
    @cached_property
    def fallen(self) -> set[str]:
        """The players whose rulers are killed, captured or overthrown in this round."""
        return set()

    @cached_property
    def freed(self) -> set[str]:
        """The regions whose rebels a defence has beaten."""
        return set()

    def _holdings(self, ledger: Ledger, directory: NameLookup) -> Holdings:
        return Holdings(ledger, self.pack, directory, self.posts.author)

    @cached_property
    def held(self) -> Holdings:
        return self._holdings(self.opening, self.names)

    @cached_property
    def held_after(self) -> Holdings:
        return self._holdings(self.closing, self.names)

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.held)

    @cached_property
    def modifiers(self) -> Modifiers:
        return Modifiers(self.held, self.rulings)

    @cached_property
    def purse(self) -> Spending:
        return Spending(self.opening)

    @cached_property
    def _all(self) -> list[MwAlphaHandler]:
        return [handler for handler in self.all_handlers if isinstance(handler, MwAlphaHandler)]

    @cached_property
    def _by_kind(self) -> defaultdict[tuple[str, str | None], list[MwAlphaHandler]]:
        index = defaultdict[tuple[str, str | None], list[MwAlphaHandler]](list)
        for act in self._all:
            index[act.action.id, None].append(act)
            index[act.action.id, act.player].append(act)
        return index

    def acts(self, action: str, player: str | None = None) -> list[MwAlphaHandler]:
        return self._by_kind[action, player]

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        player, kind = turn.realm.player, HANDLERS.get(entry.action.id, MwAlphaHandler)
        terms = read_terms(entry.action.wording, self.pack.vocabulary)
        may_regain = self.held.realm(player).text("lapsed_title") in titles.REGAIN_ACTIONS
        if "rebels" in terms.says and self.held.is_landless(player):
            kind = intrigue.RaiseRebels
        elif entry.action.id == OTHER and "regain" in terms.says and may_regain:
            kind = titles.Elevation
        elif entry.action.id == OTHER and entry.counted and not entry.secret_cover:
            # Swearing vassalage and the like are in no list of actions, but may be posted as one.
            self.orders[player].append(StandingOrder(player, entry.post.id, entry.action.wording, terms, entry))
        return kind

    @cached_property
    def may_support(self) -> list[str]:
        """Those with an order that could come to that, as "Resist all but Slag's" does."""
        return [
            player
            for player, orders in self.orders.items()
            if any(order.stance == "support" or order.says("except") for order in orders)
        ]

    def order_on(self, handler: ActionHandler, player: str | None, slot: int | None = None) -> StandingOrder | None:
        standing = [order for order in self.orders.get(player or "", ()) if order.stance]
        orders = [
            (order, self.named_in(order) or self._believers(order))
            for order in standing
            if handler.action.id in order.terms.actions or order.is_general
        ]
        region = handler.region if isinstance(handler, MwAlphaHandler) else handler.action.region
        return best_order(orders, handler.action.id, handler.player, region, slot)

    def _believers(self, order: StandingOrder) -> list[str]:
        """Those meant by "conversions to the Ember Choir". A faith with no followers still narrows the order."""
        converts = "convert" in order.terms.actions
        meant = self.names.faiths(faith.without_origin(order.terms.text)) if converts else []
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

    def check(self, handler: ActionHandler) -> None:
        handler.check()
        if not isinstance(handler, MwAlphaHandler):
            return
        handler.check_floor()
        if handler.entry.secret_cover:
            intrigue.check_secrecy(handler)
        if handler.needs_region and not handler.region and self.held.maps("owner"):
            handler.unclear("its region")

    def settle_contests(self) -> None:
        for player, row in ((player, self.held.realm(player)) for player in self.turns):
            ended = {column: () for column in _FOR_ONE_ROUND if row.items(column) or row.is_undecided(column)}
            ended |= {"claims_made": ()} if self.turns[player].realm.newly_crowned and row.items("claims_made") else {}
            self.writer("a new round").fill(row, **ended, head_bid="" if row.text("head_bid") else None)
        settle_rivals(self.all_handlers)
        reputation.settle_seats(self._all, self.held)
        self.judge()
        posts.share_open_posts(self._all)
        self.guard("war", War(self).resolve)
        self.judge()
        settle_clashes([(act, act.asset) for act in self._all])

    def _firsts(self) -> list[MwAlphaHandler]:
        """Of an action repeated on one target, the effect comes once."""
        seen: dict[Hashable, MwAlphaHandler] = {}
        firsts = []
        for act in self._all:
            target = act.asset or act.contested_target
            twin = seen.setdefault((act.player, act.action.id, target), act) if act.won and target else act
            if twin is act:
                firsts.append(act)
            else:
                act.sentence_key = TOLD_AS_NEWS
                act.add_finding("repeat-target", "info", f"Action {twin.entry.number} has gained the same already.")
        return firsts

    def _pay(self, act: MwAlphaHandler) -> None:
        spent = act.treasure or dict(act.roll.parts).get("treasure", 0)
        paid = act.treasure or (spent and self.purse.draw(act.player, "treasure", spent) is not False)
        if paid and act.verdict is not Verdict.INVALID:
            writer = replace(self.writer("treasure on a roll", act.entry.post.id), hidden=act.entry.is_hidden)
            writer.add(act.realm, "treasure", -spent)

    def apply_results(self) -> None:
        for act in self._all:
            self._pay(act)
            if act.entry.is_hidden and act.region:
                act.details.setdefault("where", act.where)
        for hero in self.opening.where("heroes", "status", "lost"):
            self.writer("a hero's return").set(hero, "status", "free")
        self.guard("deal", Deals(self).settle)
        acts = sorted(self._firsts(), key=lambda act: act.action.id in _LAND_LAST)
        first = len(self.news)
        self.for_each(acts, self.apply_result)
        # In the order of the players, the effects of secret actions would hint at their authors.
        self.news[first:] = sorted(self.news[first:], key=lambda news: (news.pattern, sorted(news.values.items())))
        # Destroying a post renumbers those after it, so it comes last, from the highest down.
        for sack in sorted((act for act in acts if isinstance(act, posts.Sack)), key=lambda act: -(act.slot or 0)):
            self.guard("Sack", partial(sack.destroy, sack.writer()), sack.player)
        for order in (order for orders in self.orders.values() for order in orders):
            self.guard("non-action", partial(carry_out, self, order), order.player)
        self.guard("event", partial(hold_contests, self))

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        if isinstance(true, Resolver):
            victims = {handler.victim for handler in handlers if isinstance(handler, intrigue.Assassinate)}
            self.fallen = {player for player in true.fallen if rest or player in self.fallen or player in victims}

    def upkeep(self) -> None:
        self.held_after = self._holdings(self.closing, NameLookup(self.closing))
        playing = [row.name for row in self.closing.sorted_rows(REALMS) if not row.flag("retired")]
        for route in (row for row in self.closing.rows("routes") if not row.holds("status", "ended")):
            self.guard("trade route", partial(routes.review_route, self, route))
        for judged in self.judged.values():
            self.guard("ruler", partial(check_first_ruler, self, judged), judged.player)
            self.guard("succession", partial(succeed, self, judged), judged.player)
        steps: Sequence[Callable[[Resolver, str], None]] = (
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
