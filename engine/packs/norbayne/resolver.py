"""The order of a Norbayne round: checks against its opening, moves and musters, battles, upkeep."""

from dataclasses import replace
from functools import cached_property, partial

from engine.findings import Finding, Verdict
from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne import armies, claims, crowns, goods, learning, musters, projects, rulers, tactics, upkeep
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.holdings import Holdings
from engine.packs.norbayne.war import fight_all
from engine.packs.norbayne.wording import order_wording
from engine.resolve.handler import ActionHandler
from engine.resolve.inputs import RoundInputs
from engine.resolve.unsplit import Unsplit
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


def _voided_whole(turn: Turn) -> Turn:
    """Spreads a late edit over the other posts of the turn."""
    numbers = tuple(entry.number for entry in turn.entries)
    late = [f for f in turn.findings if f.code == "edited-after-close" and f.effect]
    return replace(turn, findings=[replace(f, actions=numbers) if f in late else f for f in turn.findings])


class Resolver(Unsplit):
    def __init__(self, inputs: RoundInputs) -> None:
        pack, ledger, turns = inputs.pack, inputs.opening, inputs.turns
        self.holdings = {turn.realm.player: Holdings(ledger, turn) for turn in turns}
        turns = [
            replace(t, realm=replace(t.realm, title=self.holdings[t.realm.player].realm.text("title"))) for t in turns
        ]
        if pack.chosen("late_edit_voids") == "turn":
            turns = list(map(_voided_whole, turns))
        for turn in turns:
            self.holdings[turn.realm.player].turn = turn
        super().__init__(replace(inputs, turns=turns))

    def handler_type(self, turn: Turn, entry: Entry) -> type[ActionHandler]:
        kind, action = _ACTS.get(entry.action.id, NorbayneHandler), entry.action
        line = order_wording(action.text, action.more, self.pack.vocabulary)
        if action.id in (OTHER, "alliance") and line.says("trade"):
            kind = goods.Trade
        elif action.id in (OTHER, "fortify") and line.says("works") and line.says("same"):
            kind = projects.Project
        return kind

    @cached_property
    def acts(self) -> list[NorbayneHandler]:
        return [handler for handler in self.all_handlers if isinstance(handler, NorbayneHandler)]

    def acts_of(self, player: str) -> list[NorbayneHandler]:
        return [handler for handler in self.handlers_of[player] if isinstance(handler, NorbayneHandler)]

    @cached_property
    def fronts(self) -> list[armies.Front]:
        """Those of the orders that passed their checks."""
        return [
            f for act in self.acts if isinstance(act, armies.Deploy) and act.may_succeed for f in act.fronts if f.region
        ]

    def battles_of(self, player: str) -> list[armies.Front]:
        attacked = {front.region.key for front in self.fronts if front.region and front.attacks}
        return [f for f in self.fronts if f.order.player == player and f.region and f.region.key in attacked]

    def is_invaded(self, player: str) -> bool:
        orders = (
            act
            for act in self.acts
            if isinstance(act, armies.Deploy) and act.verdict is not Verdict.INVALID and not act.is_barred
        )
        return any(f.attacks and f.region and f.region.text("owner") == player for act in orders for f in act.fronts)

    def station(self, writer: LedgerWriter, region: Row, arm: str, units: int) -> None:
        """Adds units to a region, or takes them away. A table with no column for an arm has none of it."""
        if units and self.opening.has(region):
            if arm not in writer.current(region).facts and writer.current(region).number("land") is not None:
                replace(writer, sure=True).set(region, arm, 0)
            writer.add(region, arm, units)

    def shift(self, writer: LedgerWriter, origin: Row, target: Row, arm: str, units: int) -> None:
        for region, change in ((origin, -units), (target, units)):
            self.station(writer, region, arm, change)
            if self.opening.has(region):
                writer.set(region, "away", (writer.current(region).number("away") or 0) - change)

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
        orders = [act for act in self.acts if isinstance(act, armies.Deploy)]
        self.for_each(orders, self.apply_result)
        # Battles come before musters, so that new troops take no part in them or in their losses.
        if not any(act.is_single_post for act in self.acts):
            self.guard("battle", partial(fight_all, self))
            self.judge()
        self.for_each((act for act in self.acts if act not in orders), self.apply_result)

    def _review(self, judged: JudgedTurn) -> None:
        held = self.holdings[judged.player]
        found = [finding for check in claims.CLAIMS for finding in check(held)] + list(rulers.check_ruler(self, judged))
        if held.drift:
            found.append(Finding("bookkeeping-differs", "info", f"The post gives {'; '.join(held.drift)}."))
        if judged.growth and all(reading.growth is None for reading in judged.turn.readings):
            found.append(Finding("growth-mismatch", "info", "The post should list its increases at its end."))
        for finding in found:
            self.add_note(judged.player, finding)

    def upkeep(self) -> None:
        for judged in self.judged.values():
            self.guard("post", partial(self._review, judged))
            rulers.succeed(self, judged)
        for step in (upkeep.decay, upkeep.first_populations, upkeep.idle_projects, upkeep.titles):
            self.guard(step.__name__, partial(step, self))
