"""The order of an MW Alpha round: spending and checks, contests, war, deals, results, upkeep."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from engine.findings import Verdict
from engine.ledger.name_lookup import NameLookup
from engine.packs.mw_alpha.actions import (
    courts,
    exploring,
    faith,
    intrigue,
    lands,
    reputation,
    titles,
    trade_routes,
    trading_posts,
    works,
)
from engine.packs.mw_alpha.actions.armies import Attack, Defend
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.phases import upkeep
from engine.packs.mw_alpha.phases.deals import Deals
from engine.packs.mw_alpha.phases.non_actions import carry_out, hold_contests
from engine.packs.mw_alpha.phases.succession import check_first_ruler, lead_rebels, succeed
from engine.packs.mw_alpha.phases.war import War
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.resolver import RoundResolver
from engine.resolve.rivals import settle_clashes, settle_rivals
from engine.resolve.state import RoundState
from engine.rules.table_schema import REALMS
from engine.turns.standing_orders import StandingOrder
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
    "sack": trading_posts.Sack,
    "suppress-unrest": lands.Suppress,
    "quest": exploring.Quest,
    "recruit-hero": works.RecruitHero,
    "tactical-doctrine": works.Doctrine,
    "fortress": works.Fortress,
    "military-technology": works.Invention,
    "buyout": trading_posts.Buyout,
    "exchange-post": trading_posts.Exchange,
    "hoard-treasure": works.Hoard,
    "expedition": exploring.Expedition,
    "repair-city": works.RepairCity,
    "create-post": works.CreatePost,
    "upgrade-resource": works.UpgradeResource,
    "raise-city": works.RaiseCity,
    "technology": works.Invention,
    "economic-unity": titles.Elevation,
    "trade-route": trade_routes.TradeRoute,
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
    "raid": trading_posts.Raid,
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


class Resolver(RoundResolver):
    state: State
    state_type = State
    handler_types = HANDLERS
    default_handler = MwAlphaHandler

    @cached_property
    def _all(self) -> list[MwAlphaHandler]:
        return [handler for handler in self.all_handlers if isinstance(handler, MwAlphaHandler)]

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        player, kind = turn.realm.player, super().handler_type(turn, entry)
        terms = read_terms(entry.action.wording, self.pack.vocabulary)
        may_regain = self.state.held.realm(player).text("lapsed_title") in titles.REGAIN_ACTIONS
        if "rebels" in terms.says and self.state.held.is_landless(player):
            kind = intrigue.RaiseRebels
        elif entry.action.id == OTHER and "regain" in terms.says and may_regain:
            kind = titles.Elevation
        elif entry.action.id == OTHER and entry.counted and not entry.secret_cover:
            # Swearing vassalage and the like are in no list of actions, but may be posted as one.
            self.state.orders[player].append(StandingOrder(player, entry.post.id, entry.action.wording, terms, entry))
        return kind

    def check(self, handler: ActionHandler) -> None:
        handler.check()
        if not isinstance(handler, MwAlphaHandler):
            return
        handler.check_floor()
        if handler.entry.secret_cover:
            intrigue.check_secrecy(handler)
        if handler.needs_region and not handler.region and self.state.held.maps("owner"):
            handler.unclear("its region")

    def settle_contests(self) -> None:
        for player, row in ((player, self.state.held.realm(player)) for player in self.state.turns):
            ended = {column: () for column in _FOR_ONE_ROUND if row.items(column) or row.is_undecided(column)}
            ended |= (
                {"claims_made": ()} if self.state.turns[player].realm.newly_crowned and row.items("claims_made") else {}
            )
            self.state.writer("a new round").fill(row, **ended, head_bid="" if row.text("head_bid") else None)
        settle_rivals(self.all_handlers)
        reputation.settle_seats(self._all, self.state.held)
        self.judge()
        trading_posts.share_open_posts(self._all)
        self.guard("war", War(self.state).resolve)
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
        paid = act.treasure or (spent and self.state.purse.draw(act.player, "treasure", spent) is not False)
        if paid and act.verdict is not Verdict.INVALID:
            writer = replace(self.state.writer("treasure on a roll", act.entry.post.id), hidden=act.entry.is_hidden)
            writer.add(act.realm, "treasure", -spent)

    def apply_results(self) -> None:
        for act in self._all:
            self._pay(act)
            if act.entry.is_hidden and act.region:
                act.details.setdefault("where", act.where)
        for hero in self.state.opening.where("heroes", "status", "lost"):
            self.state.writer("a hero's return").set(hero, "status", "free")
        self.guard("deal", Deals(self.state).settle)
        acts = sorted(self._firsts(), key=lambda act: act.action.id in _LAND_LAST)
        first = len(self.state.news)
        self.for_each(acts, self.apply_result)
        # In the order of the players, the effects of secret actions would hint at their authors.
        self.state.news[first:] = sorted(
            self.state.news[first:], key=lambda news: (news.pattern, sorted(news.values.items()))
        )
        # Destroying a post renumbers those after it, so it comes last, from the highest down.
        for sack in sorted(
            (act for act in acts if isinstance(act, trading_posts.Sack)), key=lambda act: -(act.slot or 0)
        ):
            self.guard("Sack", partial(sack.destroy, sack.writer()), sack.player)
        for order in (order for orders in self.state.orders.values() for order in orders):
            self.guard("non-action", partial(carry_out, self.state, order), order.player)
        self.guard("event", partial(hold_contests, self.state))

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        if isinstance(true, State):
            victims = {handler.victim for handler in handlers if isinstance(handler, intrigue.Assassinate)}
            self.state.fallen = {
                player for player in true.fallen if rest or player in self.state.fallen or player in victims
            }

    def upkeep(self) -> None:
        self.state.held_after = Holdings(
            self.state.closing, self.pack, NameLookup(self.state.closing), self.state.posts.author
        )
        playing = [row.name for row in self.state.closing.sorted_rows(REALMS) if not row.flag("retired")]
        for route in (row for row in self.state.closing.rows("routes") if not row.holds("status", "ended")):
            self.guard("trade route", partial(trade_routes.review_route, self.state, route))
        for judged in self.state.judged.values():
            self.guard("ruler", partial(check_first_ruler, self.state, judged), judged.player)
            self.guard("succession", partial(succeed, self.state, judged), judged.player)
        steps: Sequence[Callable[[State, str], None]] = (
            titles.review_title,
            upkeep.pay_income,
            upkeep.apply_caps,
            lead_rebels,
            upkeep.warn_of_unrest,
        )
        for step in steps:
            for player in playing:
                self.guard(step.__name__, partial(step, self.state, player), player)
        for player in self.state.turns:
            self.guard("bookkeeping", partial(upkeep.compare_bookkeeping, self.state, player), player)
