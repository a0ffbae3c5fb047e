"""The order of a Norbayne round: checks against its opening, moves and musters, battles, upkeep."""

from functools import partial

from engine.findings import Finding
from engine.packs.norbayne.actions import deployments as armies
from engine.packs.norbayne.actions import maneuvers as tactics
from engine.packs.norbayne.actions import musters, projects
from engine.packs.norbayne.actions import resources as goods
from engine.packs.norbayne.actions import technologies as learning
from engine.packs.norbayne.actions import titles as crowns
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.phases import post_claims as claims
from engine.packs.norbayne.phases import succession as rulers
from engine.packs.norbayne.phases import upkeep
from engine.packs.norbayne.phases.war import fight_all
from engine.packs.norbayne.reading.parsed_line import order_wording
from engine.packs.norbayne.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.resolver import RoundResolver
from engine.turns.turn import Entry, Turn
from engine.verdicts.results import JudgedTurn
from grammar.lexer.vocabulary import OTHER, PROJECT

_ACTS: dict[str, type[NorbayneHandler]] = {
    "acquire-region": crowns.AcquireRegion,
    "vassalize": crowns.Vassalize,
    "coup": crowns.Coup,
    "stabilize": crowns.Stabilize,
    "great-kingdom": crowns.GreatKingdom,
    "empire": crowns.Empire,
    "trading-post": crowns.TradingPost,
    "recruit-unit": musters.Recruit,
    "train-militia": musters.TrainMilitia,
    "agents": musters.Agents,
    "winning-tactic": musters.WinningTactic,
    **dict.fromkeys(armies.WAR_ACTIONS, armies.Deploy),
    "maneuver": tactics.Maneuver,
    "take-technology": learning.TakeTechnology,
    "technology": learning.Technology,
    PROJECT: projects.Project,
    "trade": goods.Trade,
    "resource": goods.NewResource,
    "magic-resource": goods.MagicResource,
}


class Resolver(RoundResolver):
    state: State
    state_type = State
    handler_types = _ACTS

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        kind, action = _ACTS.get(entry.action.id, NorbayneHandler), entry.action
        line = order_wording(action.text, action.more, self.pack.vocabulary)
        if action.id in (OTHER, "alliance") and line.says("trade"):
            kind = goods.Trade
        elif action.id in (OTHER, "fortify") and line.says("works") and line.says("same"):
            kind = projects.Project
        return kind

    def check(self, handler: ActionHandler) -> None:
        if "agents" in dict(handler.roll.parts):
            handler.unchecked.append("whether the agents' skill fits this roll")
        if isinstance(handler, NorbayneHandler) and handler.entry.counted:
            handler.check_attribute()
            if handler.entry.rule.special:
                handler.check_special()
            goods.check_stockpile(handler)
            if not handler.is_barred:
                handler.check()

    def apply_results(self) -> None:
        orders = [act for act in self.state.handlers(NorbayneHandler) if isinstance(act, armies.Deploy)]
        self.for_each(orders, self.apply_result)
        # Battles come before musters, so that new troops take no part in them or in their losses.
        if not any(act.is_single_post for act in self.state.handlers(NorbayneHandler)):
            self.guard("battle", partial(fight_all, self.state))
            self.judge()
        self.for_each((act for act in self.state.handlers(NorbayneHandler) if act not in orders), self.apply_result)

    def _review(self, judged: JudgedTurn) -> None:
        held = self.state.holdings[judged.player]
        found = [finding for check in claims.CLAIMS for finding in check(held)] + list(
            rulers.check_ruler(self.state, judged)
        )
        if held.drift:
            found.append(Finding("bookkeeping-differs", "info", f"The post gives {'; '.join(held.drift)}."))
        if judged.growth and all(reading.growth is None for reading in judged.turn.readings):
            found.append(Finding("growth-mismatch", "info", "The post should list its increases at its end."))
        for finding in found:
            self.state.add_note(judged.player, finding)

    def upkeep(self) -> None:
        for judged in self.state.judged.values():
            self.guard("post", partial(self._review, judged))
            rulers.succeed(self.state, judged)
        for step in (upkeep.decay, upkeep.first_populations, upkeep.idle_projects, upkeep.titles):
            self.guard(step.__name__, partial(step, self.state))
