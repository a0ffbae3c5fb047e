import pytest

from tests.support.rulebook import Play, cases, describe, misses


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: f"{case.pack} {case.title}")
def test_a_round_goes_as_its_case_says(case):
    play = Play(case)
    assert {kind for blocks in case.rounds for kind, _, _ in blocks} & {"verdicts", "findings", "after", "news"}
    for blocks in case.rounds:
        judged = play.round(blocks)
        assert not list(misses(judged, blocks)), f"Round {play.number}:\n{describe(judged)}"
