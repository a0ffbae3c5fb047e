"""The order of a Norbayne round: checks against its opening, moves and musters, battles, upkeep."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

from engine.deed import Deed
from engine.dice.throws import RoundDice
from engine.findings import Finding, Verdict
from engine.judged import JudgedTurn
from engine.ledger import Ledger, Row
from engine.pack import Pack
from engine.packs.norbayne import armies, claims, crowns, goods, learning, musters, projects, rulers, tactics, upkeep
from engine.packs.norbayne.act import Act
from engine.packs.norbayne.holdings import Holdings
from engine.packs.norbayne.war import fight_all
from engine.packs.norbayne.wording import order_wording
from engine.pen import Pen
from engine.rulings import Ruling
from engine.sitting import Sitting
from engine.turn import Entry, Turn
from grammar.vocabulary import OTHER, PROJECT

_ACTS: dict[str, type[Act]] = {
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


class Round(Sitting):
    def __init__(
        self, pack: Pack, ledger: Ledger, turns: Sequence[Turn], dice: RoundDice, rulings: Sequence[Ruling]
    ) -> None:
        self.holdings = {turn.realm.player: Holdings(ledger, turn) for turn in turns}
        turns = [
            replace(t, realm=replace(t.realm, title=self.holdings[t.realm.player].realm.text("title"))) for t in turns
        ]
        if pack.chosen("late_edit_voids") == "turn":
            turns = list(map(_voided_whole, turns))
        for turn in turns:
            self.holdings[turn.realm.player].turn = turn
        super().__init__(pack, ledger, turns, dice, rulings)

    def deed(self, turn: Turn, entry: Entry) -> Deed:
        kind, action = _ACTS.get(entry.action.id, Act), entry.action
        line = order_wording(action.text, action.more, self.pack.vocabulary)
        if action.id in (OTHER, "alliance") and line.says("trade"):
            kind = goods.Trade
        elif action.id in (OTHER, "fortify") and line.says("works") and line.says("same"):
            kind = projects.Project
        return kind(self, turn, entry)

    @cached_property
    def acts(self) -> list[Act]:
        return [deed for deed in self.deeds if isinstance(deed, Act)]

    def acts_of(self, player: str) -> list[Act]:
        return [deed for deed in self.deeds_of[player] if isinstance(deed, Act)]

    @cached_property
    def fronts(self) -> list[armies.Front]:
        """Those of the orders that passed their checks."""
        return [f for act in self.acts if isinstance(act, armies.Deploy) and act.stands for f in act.fronts if f.region]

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

    def station(self, pen: Pen, region: Row, arm: str, units: int) -> None:
        """Adds units to a region, or takes them away. A table with no column for an arm has none of it."""
        if units and self.ledger.has(region):
            if arm not in pen.now(region).facts and pen.now(region).number("land") is not None:
                replace(pen, sure=True).set(region, arm, 0)
            pen.add(region, arm, units)

    def shift(self, pen: Pen, origin: Row, target: Row, arm: str, units: int) -> None:
        for region, change in ((origin, -units), (target, units)):
            self.station(pen, region, arm, change)
            if self.ledger.has(region):
                pen.set(region, "away", (pen.now(region).number("away") or 0) - change)

    def check(self, deed: Deed) -> None:
        if "agents" in dict(deed.throw.parts):
            deed.unchecked.append("whether the agents' skill fits this roll")
        if isinstance(deed, Act) and deed.entry.counted:
            deed.check_attribute()
            if deed.entry.rule.special:
                deed.check_special()
            goods.check_stockpile(deed)
            if not deed.is_barred:
                deed.check()

    def land(self) -> None:
        orders = [act for act in self.acts if isinstance(act, armies.Deploy)]
        self.each(orders, self.land_deed)
        # Battles come before musters, so that new troops take no part in them or in their losses.
        if not any(act.alone for act in self.acts):
            self.guard("battle", partial(fight_all, self))
            self.judge()
        self.each((act for act in self.acts if act not in orders), self.land_deed)

    def _review(self, judged: JudgedTurn) -> None:
        held = self.holdings[judged.player]
        found = [finding for check in claims.CLAIMS for finding in check(held)] + list(rulers.check_ruler(self, judged))
        if held.drift:
            found.append(Finding("bookkeeping-differs", "info", f"The post gives {'; '.join(held.drift)}."))
        if judged.growth and all(reading.growth is None for reading in judged.turn.readings):
            found.append(Finding("growth-mismatch", "info", "The post should list its increases at its end."))
        for finding in found:
            self.note(judged.player, finding)

    def upkeep(self) -> None:
        for judged in self.judged.values():
            self.guard("post", partial(self._review, judged))
            rulers.succeed(self, judged)
        for step in (upkeep.decay, upkeep.first_populations, upkeep.idle_projects, upkeep.titles):
            self.guard(step.__name__, partial(step, self))
