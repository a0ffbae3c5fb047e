"""Finds the battles of a round, and gives each order its verdict."""

from engine.findings import Verdict
from engine.packs.norbayne.actions.deployments import Deploy, all_fronts, battles_of
from engine.packs.norbayne.actions.maneuvers import Maneuver
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.lookups.realm_view import REGIONS
from engine.packs.norbayne.phases.battle import Battle
from engine.packs.norbayne.state import State
from engine.rules.table_schema import NOBODY
from engine.verdicts.results import TOLD_AS_NEWS


def fight_all(round_: State) -> None:
    """An order with several battles succeeds if it wins any. A streak that is not continued ends."""
    writer, results = round_.writer("a new round"), dict[Deploy, list[Verdict]]()
    for region in (row for row in round_.opening.rows(REGIONS) if row.text("won_by") or row.text("won_against")):
        writer.fill(region, won_by=NOBODY, won_against=NOBODY)
    for name in sorted({front.region.name for front in all_fronts(round_) if front.region and front.attacks}):
        here = [front for front in all_fronts(round_) if front.region and front.region.name == name]
        sides = [front for front in here if front.attacks], [front for front in here if not front.attacks]
        for order, verdict in Battle(round_, round_.opening.row(REGIONS, name), *sides).resolve().items():
            results.setdefault(order, []).append(verdict)
    for act in (act for act in round_.handlers(NorbayneHandler) if isinstance(act, Deploy) and act.may_succeed):
        verdicts = results.get(act, [Verdict.SUCCESS if round_.closed or act.action.id == "move" else Verdict.PENDING])
        verdict = next(v for v in (Verdict.PENDING, Verdict.SUCCESS, Verdict.FAILURE) if v in verdicts)
        act.decide(verdict, "the battle, which the GM rolls")
        act.sentence_key = TOLD_AS_NEWS if act in results and verdict is not Verdict.PENDING else None
    for maneuver in (
        act
        for act in round_.handlers(NorbayneHandler)
        if isinstance(act, Maneuver) and act.may_succeed and round_.closed
    ):
        fought = [front.region.key for front in battles_of(round_, maneuver.player) if front.region]
        if not (maneuver.region and maneuver.region.key in fought):
            maneuver.decide(Verdict.FAILURE)
