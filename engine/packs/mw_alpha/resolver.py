"""The handler of each MW Alpha action, and the order of a round: checks, contests, war, deals, results, upkeep."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from engine.findings import Verdict
from engine.packs.mw_alpha.actions import (
    armies,
    courts,
    described,
    exploring,
    faith,
    intrigue,
    lands,
    reputation,
    titles,
    trading_posts,
    works,
)
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId, BonusId
from engine.packs.mw_alpha.lookups.holdings import Holdings
from engine.packs.mw_alpha.lookups.wording import faith_finder
from engine.packs.mw_alpha.orders import ActionOrder, UnlistedOrder
from engine.packs.mw_alpha.phases import (
    clashes,
    deals,
    event_contests,
    non_actions,
    outlook,
    requests,
    succession,
    unread_deals,
    upkeep,
    war,
)
from engine.packs.mw_alpha.shared.effects import destroy_post
from engine.packs.mw_alpha.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.outlook import Outlook
from engine.resolve.resolver import RoundResolver
from engine.resolve.rivals import settle_clashes, settle_rivals
from engine.resolve.state import RoundState
from engine.rules.table_schema import REALMS
from engine.turns.standing_orders import StandingOrder
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.reading import SideOrder

_OPPOSED_FLOOR = 12
# When a result is written, where 0 is the usual time. Calm comes first, so that new unrest shows as a clash. A
# permanent identity may be one that the round creates, an exchange is of posts not lost, a quest loses no hero who is
# dead or captured, a renamed faith keeps the round's converts, and a conquest takes a region as the round has left it.
_STAGE: Mapping[str, int] = {
    **dict.fromkeys((ActionId.STABILIZE, ActionId.SUPPRESS_UNREST), -1),
    **dict.fromkeys((ActionId.PERMANENT_IDENTITY, ActionId.EXCHANGE_POST, ActionId.QUEST, ActionId.ORGANIZE_FAITH), 1),
    ActionId.ATTACK: 2,
}


class Resolver(RoundResolver):
    state: State
    state_type = State
    default_handler = described.DescribedAction
    handler_types: ClassVar[Mapping[str, type[ActionHandler]]] = {
        "event": courts.Event,
        "diplomatic-mission": exploring.DiplomaticMission,
        "raise-reputation": reputation.RaiseReputation,
        "stabilize": lands.Stabilize,
        "colonize": lands.Colonize,
        "establish-claim": lands.EstablishClaim,
        "press-claim": lands.PressClaim,
        "new-capital": lands.NewCapital,
        "cultural-identity": courts.CulturalIdentity,
        "embassy": courts.Embassy,
        "permanent-identity": courts.PermanentIdentity,
        **dict.fromkeys(("great-kingdom", "empire", "economic-unity", "religious-unity"), titles.TakeTitle),
        "recruit-unit": works.RecruitUnit,
        "attack": armies.Invasion,
        "defend": armies.Defend,
        "break-vassalage": courts.BreakVassalage,
        "destroy-base": reputation.DestroyBase,
        "purge": faith.Purge,
        "sack": trading_posts.Sack,
        "suppress-unrest": lands.SuppressUnrest,
        "quest": exploring.Quest,
        "recruit-hero": works.RecruitHero,
        "tactical-doctrine": works.TacticalDoctrine,
        "military-technology": works.Invention,
        "buyout": trading_posts.Buyout,
        "exchange-post": trading_posts.ExchangePost,
        "expedition": exploring.Expedition,
        "create-post": works.CreatePost,
        "upgrade-resource": works.UpgradeResource,
        "raise-city": works.RaiseCity,
        "technology": works.CivilianTechnology,
        "trade-route": trading_posts.EstablishRoute,
        "convert": faith.Convert,
        "seek-aid": faith.SeekAid,
        "become-head": faith.BecomeHead,
        "cast-out": faith.CastOut,
        "set-bonus": faith.SetBonus,
        "adopt-faith": faith.AdoptFaith,
        "holy-order": faith.HolyOrder,
        "artifact": works.CreateArtifact,
        "organize-faith": faith.OrganizeFaith,
        "miracle": faith.Miracle,
        "investigate": intrigue.Investigate,
        "foment-unrest": intrigue.FomentUnrest,
        "theft": intrigue.Theft,
        "raid": trading_posts.Raid,
        "slander": reputation.Slander,
        "assassinate": intrigue.Assassinate,
        "sabotage-base": reputation.SabotageBase,
        "spark-rebellion": intrigue.SparkRebellion,
        "incite-betrayal": intrigue.InciteBetrayal,
        "project": works.Project,
    }

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        """Returns the class for the action's id, or for what is in no list of actions but is posted as one."""
        player, holdings, order = turn.realm.player, self.state.holdings, entry.action.order
        if isinstance(order, ActionOrder) and order.raises_rebels and holdings.is_landless(player):
            return intrigue.RaiseRebels
        if isinstance(order, UnlistedOrder):
            if order.regains_title and holdings.realm(player).text("lapsed_title") in titles.ACTIONS_TO_REGAIN:
                return titles.TakeTitle
            if entry.counted and not entry.secret_cover:
                self.state.orders[player] += [StandingOrder(player, entry.post.id, o, entry) for o in order.side_orders]
        return super().handler_type(turn, entry)

    def check(self, handler: ActionHandler) -> None:
        handler.check()
        if not isinstance(handler, MwAlphaHandler):
            return
        rule = handler.entry.rule
        described.DescribedRules(handler).check()
        if self.pack.chosen("opposed_floor") == "all" and rule.roll == "opposed" and not rule.tn:
            handler.set_target_number(_OPPOSED_FLOOR)
        if handler.entry.secret_cover:
            intrigue.check_secrecy(handler)
        if handler.needs_region and not handler.region and self.state.holdings.tracks("owner"):
            handler.mark_unclear("its region")

    def settle_contests(self) -> None:
        state, handlers = self.state, self.state.handlers(MwAlphaHandler)
        upkeep.clear_expired(state)
        settle_rivals(self.all_handlers)
        reputation.settle_seats(state)
        self.judge()
        trading_posts.share_open_posts(state)
        self.guard("war", war.War(state).resolve)
        state.front = None
        self.judge()
        settle_clashes([(handler, handler.asset) for handler in handlers])

    def apply_results(self) -> None:
        state = self.state
        for handler in state.handlers(MwAlphaHandler):
            self._pay_for_roll(handler)
            described.DescribedRules(handler).pay()
            if handler.entry.is_hidden and handler.region:
                handler.details.setdefault("where", handler.where)
        for hero in state.opening.where("heroes", "status", "lost"):
            state.writer("a hero's return").set(hero, "status", "free")
        self.guard("deal", self._settle_deals)
        handlers = sorted(self._without_repeats(), key=lambda handler: _STAGE.get(handler.action.id, 0))
        first = len(state.news)
        self.for_each(handlers, self.apply_result)
        # In the order of the players, the effects of secret actions would hint at their authors.
        state.news[first:] = sorted(state.news[first:], key=lambda news: (news.pattern, sorted(news.values.items())))
        self.guard("result", partial(clashes.settle_cells, state))
        # Destroying a post renumbers those after it, so it comes last, from the highest down.
        destroyed = {(slot, str(handler.region)): handler for handler in handlers for slot in handler.destroys}
        for (slot, _), handler in sorted(destroyed.items(), key=lambda item: item[0], reverse=True):
            writer = handler.writer().uncertain_if(len(handler.destroys) > 1)
            self.guard(handler.entry.rule.name, partial(destroy_post, writer, handler.place, slot), handler.player)
        for order in state.all_standing(SideOrder):
            self.guard("non-action", partial(non_actions.carry_out, state, order), order.player)
        for player in state.turns:
            self.guard("release", partial(non_actions.release_prisoners, state, player), player)
        self.guard("event", partial(event_contests.hold_contests, state))
        self.guard("request", partial(requests.settle_requests, state))

    def _settle_deals(self) -> None:
        made = deals.Deals(self.state)
        made.settle()
        unread_deals.ask_about_unread_deals(made)
        made.tell()

    def apply_result(self, handler: ActionHandler) -> None:
        super().apply_result(handler)
        if isinstance(handler, MwAlphaHandler):
            described.DescribedRules(handler).apply()

    def _pay_for_roll(self, handler: MwAlphaHandler) -> None:
        """Pays for the treasure on a roll, whether the post names it or only the roll's modifier shows it."""
        named = handler.treasure_spent
        spent = named or dict(handler.roll.parts).get(BonusId.TREASURE, 0)
        paid = named or (spent and self.state.spending.draw(handler.player, "treasure", spent) is not False)
        if paid and handler.verdict is not Verdict.INVALID:
            writer = self.state.writer("treasure on a roll", handler.entry.post.id)
            replace(writer, hidden=handler.entry.is_hidden).add(handler.realm, "treasure", -spent)

    def _without_repeats(self) -> list[MwAlphaHandler]:
        """Returns the handlers whose results count. An action that is repeated on one target has its effect once."""
        seen: dict[Hashable, MwAlphaHandler] = {}
        counted = []
        for handler in self.state.handlers(MwAlphaHandler):
            target = handler.asset or handler.contested_target
            key = handler.player, handler.action.id, target
            twin = seen.setdefault(key, handler) if handler.won and target else handler
            if twin is handler:
                counted.append(handler)
            else:
                handler.sentence_key = TOLD_AS_NEWS
                handler.add_finding("repeat-target", "info", f"Action {twin.entry.number} has gained the same already.")
        return counted

    def outlook(self, player: str) -> Outlook:
        return outlook.outlook(self.state, player)

    def copy_public_results(self, true: RoundState, handlers: Sequence[ActionHandler], rest: bool) -> None:
        if isinstance(true, State):
            victims = {handler.victim for handler in handlers if isinstance(handler, intrigue.Assassinate)}
            known = self.state.fallen_rulers | victims
            self.state.fallen_rulers = {player for player in true.fallen_rulers if rest or player in known}

    def upkeep(self) -> None:
        # Told only now, so that the GM is never asked to publish a secret deal that came to nothing.
        for values in self.state.lapsed_deals:
            self.state.add_news("deal-lapsed", (), **values)
        state = self.state
        # The round may have brought new faiths, so the names are looked up afresh.
        state.closing_holdings = Holdings(state.closing, self.pack, faith_finder(state.closing), state.posts.author)
        playing = [row.name for row in state.closing.sorted_rows(REALMS) if not row.flag("retired")]
        for route in (row for row in state.closing.rows("routes") if not row.is_one_of("status", "ended")):
            self.guard("trade route", partial(upkeep.review_route, state, route))
        for judged in (each for each in state.judged.values() if not each.turn.realm.is_organization):
            self.guard("ruler", partial(succession.check_first_ruler, state, judged), judged.player)
            self.guard("ruler", partial(succession.check_new_ruler, state, judged), judged.player)
            self.guard("succession", partial(succession.replace_ruler, state, judged), judged.player)
        steps = upkeep.review_title, upkeep.pay_income, upkeep.apply_caps, succession.lead_rebels, upkeep.warn_of_unrest
        for step in (upkeep.report_lost_capital, *steps):
            for player in playing:
                self.guard(step.__name__, partial(step, state, player), player)
        for player in state.turns:
            self.guard("bookkeeping", partial(upkeep.compare_bookkeeping, state, player), player)
