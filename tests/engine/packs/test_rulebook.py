import pytest

from engine.resolve.handler import UNDECIDED
from engine.setup import Setup
from reports.context import Context
from reports.gm.summary import summary_report
from tests.support.rulebook import Play, cases, describe, misses
from thread_reader.closing.agenda import to_decide


def stranded(judged):
    """The undecided actions of a closed round for which the queue has nothing, and which the closer does not tell."""
    undecided = {(t.player, a.entry.number) for t in judged.turns for a in t.actions if a.verdict in UNDECIDED}
    if not (undecided and judged.closed) or judged.open_for or judged.rolls_owed or judged.questions:
        return set()
    summary = summary_report(judged, Context("", Setup(judged.turns[0].turn.pack), str))
    told = [item for item in summary["to_resolve"] if item["told_in_closer"]]
    queued = {(item["player"], item["action"]) for item in (*to_decide(summary), *told)}
    return undecided - queued - {(item["player"], n) for item in summary["needs_gm"] for n in item["actions"]}


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: f"{case.pack} {case.title}")
def test_a_round_goes_as_its_case_says(case):
    play = Play(case)
    assert {kind for blocks in case.rounds for kind, _, _ in blocks} & {"verdicts", "findings", "after", "news"}
    for blocks in case.rounds:
        judged = play.round(blocks)
        assert not list(misses(judged, blocks)), f"Round {play.number}:\n{describe(judged)}"
        assert not stranded(judged)
