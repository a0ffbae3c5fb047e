"""Unknown is not illegal: the case book's honest turns, judged by their posts alone."""

import pytest

from tests.support.rulebook import BOOK, Play, cases, describe

WORLD = (BOOK / "mw-alpha" / "three-realms.world").read_text("utf-8")
# Without tables nobody knows the realm's title, or whether a contested special was refunded.
EXCUSED = ("no-post", "over-budget", "special-used")


def is_faultless(case):
    """Whether a case has only players' honest turns. A GM's organizations are rightly asked about without a table."""
    kinds = {kind for blocks in case.rounds for kind, _, _ in blocks}
    return "\npost Gm" not in case.text and not kinds & {"findings", "rules", "close", "edit"}


@pytest.mark.parametrize(
    "case", [case for case in cases() if WORLD in case.text and is_faultless(case)], ids=lambda case: case.title
)
def test_an_honest_turn_raises_nothing_without_tables(case):
    play = Play(case)
    for blocks in case.rounds:
        judged = play.round([block for block in blocks if block[0] not in ("before", "gm")])
        raised = [f.code for turn in judged.turns for f in turn.findings if f.needs_gm and f.code not in EXCUSED]
        voided = [a for turn in judged.turns for a in turn.actions if a.verdict == "invalid"]
        assert not raised, describe(judged)
        assert not voided, describe(judged)
        answers = sum(line.startswith("answer") for kind, _, lines in blocks if kind == "gm" for line in lines)
        assert len(judged.questions) <= max(1, answers), describe(judged)
