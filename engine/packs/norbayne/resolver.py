"""The order of a Norbayne round: checks against its opening, moves, battles, the other actions, upkeep."""

from functools import partial

from engine.packs.norbayne.actions import deployments, maneuvers, musters, projects, resources, statecraft, technologies
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.ids import ActionId, BonusId
from engine.packs.norbayne.orders import Act, Export, ProjectWork
from engine.packs.norbayne.phases import outlook, post_claims, succession, told_changes, upkeep, war
from engine.packs.norbayne.state import State
from engine.resolve.handler import ActionHandler
from engine.resolve.outlook import Outlook
from engine.resolve.resolver import RoundResolver
from engine.turns.turn import Entry, Turn

_HANDLERS: dict[str, type[NorbayneHandler]] = {
    "marriage": statecraft.Marriage,
    "acquire-region": statecraft.AcquireRegion,
    "vassalize": statecraft.Vassalize,
    "coup": statecraft.Coup,
    "stabilize": statecraft.StabilizeRegion,
    "great-kingdom": statecraft.FormGreatKingdom,
    "empire": statecraft.FormEmpire,
    "trading-post": statecraft.LeftToGm,
    "recruit-unit": musters.RaiseUnit,
    "train-militia": musters.TrainMilitia,
    "agents": musters.IntroduceAgents,
    "winning-tactic": musters.WinningTactic,
    **dict.fromkeys(("attack", "defend", "move"), deployments.Deploy),
    "maneuver": maneuvers.Maneuver,
    "take-technology": technologies.TakeTechnology,
    "technology": technologies.NewTechnology,
    "project": projects.ProjectStep,
    "trade": resources.Trade,
    "resource": resources.NewResource,
    "magic-resource": resources.MagicResource,
}


class Resolver(RoundResolver):
    state: State
    state_type = State
    handler_types = _HANDLERS
    default_handler = NorbayneHandler

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        """Returns the action's handler. A vaguer action may hold a trade, a project's next step or a better grade."""
        if isinstance(entry.action.order, Export):
            return resources.Trade
        if isinstance(entry.action.order, ProjectWork):
            return projects.ProjectStep
        order, view = entry.action.order, self.state.views[turn.realm.player]
        if entry.action.id == ActionId.OTHER and isinstance(order, Act) and resources.resources_to_grow(view, order):
            return resources.GrowResource
        return super().handler_type(turn, entry)

    def check(self, handler: ActionHandler) -> None:
        if BonusId.AGENTS in dict(handler.roll.parts):
            handler.unchecked.append("whether the agents' skill fits this roll")
        if isinstance(handler, NorbayneHandler) and handler.entry.counted:
            handler.settle_guess()
            handler.check_attribute()
            handler.check_is_no_battle()
            if handler.entry.rule.special:
                handler.check_special()
            resources.check_stockpile(handler)
            if not handler.is_barred:
                handler.check()
                handler.check_all_is_used()

    def apply_results(self) -> None:
        handlers, marches = self.state.handlers(NorbayneHandler), self.state.handlers(deployments.Deploy)
        self.for_each(marches, self.apply_result)
        # Battles come before musters, so that new troops take no part in them or in their losses.
        if not any(handler.is_single_post for handler in handlers):
            self.guard("battle", partial(war.fight_battles, self.state))
            self.judge()
        self.for_each((handler for handler in handlers if handler not in marches), self.apply_result)
        self.guard("alliance", partial(statecraft.tell_alliances_once, handlers))

    def outlook(self, player: str) -> Outlook:
        return outlook.outlook(self.state, player)

    def upkeep(self) -> None:
        for judged in self.state.judged.values():
            self.guard("post", partial(post_claims.check_claims, self.state, judged))
            view = self.state.views[judged.player]
            self.guard("post", partial(told_changes.ask_about_told_changes, self.state, view))
            succession.change_ruler(self.state, judged)
        self.guard("decay", partial(upkeep.decay_armies, self.state))
        self.guard("units_away", partial(upkeep.settle_units_away, self.state))
        self.guard("militia", partial(upkeep.disband_militia, self.state))
        self.guard("first_populations", partial(upkeep.roll_first_populations, self.state))
        self.guard("idle_projects", partial(upkeep.reset_idle_projects, self.state))
        self.guard("titles", partial(upkeep.demote_titles, self.state))
