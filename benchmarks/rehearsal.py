"""Holds what the product said of each round against what was planted in it."""

from dataclasses import dataclass

from benchmarks.season import Fault, Season
from thread_reader.closing.agenda import queue_length


@dataclass(frozen=True)
class Rehearsal:
    """`queued` counts what the desk asks of the GM: findings, outcomes, questions, and each round's list of rolls.

    That list is one item, since one click or one paste settles it. `rolls` counts what is on those lists.
    """

    missed: list[Fault]
    false_alarms: list[str]
    honest_turns: int
    queued: int
    rolls: int
    actions: int


def rehearse(season: Season) -> Rehearsal:
    turns = {(summary["round"], turn["player"]): turn for summary in season.summaries for turn in summary["turns"]}
    alarms = {key: [f for f in turn["findings"] if f["severity"] != "info"] for key, turn in turns.items()}
    honest = turns.keys() - {(fault.round, fault.player) for fault in season.faults}
    return Rehearsal(
        missed=[
            fault
            for fault in season.faults
            if all(finding["code"] != fault.code for finding in alarms.get((fault.round, fault.player), ()))
        ],
        false_alarms=[
            f"Round {number}, {player}: {finding['code']}: {finding['message']}"
            for number, player in sorted(honest)
            for finding in alarms[number, player]
        ],
        honest_turns=len(honest),
        queued=sum(queue_length(summary) for summary in season.summaries),
        rolls=sum(len(summary["rolls_owed"]) for summary in season.summaries),
        actions=sum(len(turn["actions"]) for turn in turns.values()),
    )
