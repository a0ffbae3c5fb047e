"""Finds the battles of a round, and gives each order its verdict."""

from collections import defaultdict

from engine.findings import Verdict
from engine.packs.norbayne.actions.maneuvers import Maneuver
from engine.packs.norbayne.actions.troop_orders import Front, TroopHandler
from engine.packs.norbayne.ids import ActionId
from engine.packs.norbayne.lookups.regions import region_name
from engine.packs.norbayne.phases.battle import RegionBattle
from engine.packs.norbayne.phases.fronts import fronts_as_read
from engine.packs.norbayne.state import State
from engine.rules.table_schema import NOBODY, REGIONS
from engine.verdicts.results import TOLD_AS_NEWS


def fight_battles(state: State) -> None:
    """Fights a battle in each region that is attacked. A run of wins that is not continued ends."""
    for region in (row for row in state.opening.rows(REGIONS) if row.text("won_by") or row.text("won_against")):
        state.writer("a new round").set_known(region, won_by=NOBODY, won_against=NOBODY)
    handlers = [handler for handler in state.handlers(TroopHandler) if handler.may_succeed]
    fronts = _fronts_in_battle(handlers)
    state.fronts = fronts_as_read(state, fronts)
    verdicts: defaultdict[TroopHandler, list[Verdict]] = defaultdict(list)
    battles = [RegionBattle(state, state.opening.row(REGIONS, name), fronts) for name in sorted(fronts)]
    for battle in battles:
        for handler, verdict in battle.resolve().items():
            verdicts[handler].append(verdict)
    for battle in battles:
        battle.settle_retreat()
    for handler in handlers:
        _decide_order(handler, verdicts[handler])
        guarded = (f.region for f in handler.fronts if f.region and not f.attacks and f.region.name in fronts)
        if names := dict.fromkeys(map(region_name, guarded)):
            handler.details["guarded"] = "\n".join(names)
    for maneuver in (each for each in state.handlers(Maneuver) if each.may_succeed and state.closed):
        there = fronts.get(maneuver.region.name, []) if maneuver.region else []
        if all(front.handler.player != maneuver.player for front in there):
            maneuver.decide(Verdict.FAILURE)


def _fronts_in_battle(handlers: list[TroopHandler]) -> dict[str, list[Front]]:
    """Returns the fronts of both sides, by the name of each region that is attacked."""
    by_region = defaultdict(list)
    for front in (front for handler in handlers for front in handler.fronts):
        if front.region:
            by_region[front.region.name].append(front)
    return {name: fronts for name, fronts in by_region.items() if any(front.attacks for front in fronts)}


def _decide_order(handler: TroopHandler, battles: list[Verdict]) -> None:
    """Sets an order's verdict from those of its battles. It succeeds if it wins any, or has none by the close."""
    unopposed = Verdict.SUCCESS if handler.state.closed or handler.action.id == ActionId.MOVE else Verdict.PENDING
    verdict = next((each for each in (Verdict.PENDING, Verdict.SUCCESS, Verdict.FAILURE) if each in battles), unopposed)
    handler.decide(verdict, "the battle, which the GM rolls")
    handler.sentence_key = TOLD_AS_NEWS if battles and verdict is not Verdict.PENDING else None
