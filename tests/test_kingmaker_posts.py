"""Turns of Kingmaker in varied wording, checked with no ledger. See twins.py for the format."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar.phrases import Grammar
from tests.twins import Twins, alarms
from thread_reader.demo import play

POSTS = Twins("kingmaker")


@pytest.mark.parametrize(("steps", "text"), POSTS.legal)
def test_a_legal_turn_is_read_in_full_and_raises_nothing(steps, text):
    judged = POSTS.checked(text)
    assert " ".join(a.entry.action.id for a in judged.actions if a.entry.action.id != "skip") == steps
    assert not alarms(judged)


@pytest.mark.parametrize(("code", "text"), POSTS.faulty)
def test_its_faulty_twin_is_caught(code, text):
    assert code in alarms(POSTS.checked(text))


def test_the_grammar_has_no_conflict():
    assert Grammar("figures", strict=True, package="engine.packs.kingmaker")._parser.rules


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(POSTS.pieces) | st.sampled_from(POSTS.lines).map("{}\n".format), max_size=30).map("".join)
)
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(text))


def test_the_demo_tells_a_month_in_order_and_keeps_its_secret(tmp_path):
    _, *reports = "".join(play(tmp_path, "kingmaker")).split("# $ thread-reader ")
    notes, first, summary, second, _ = (
        " ".join(report.partition("\n#")[2].split("\n\n#")[0].split()) for report in reports
    )
    assert "the limit is 3 Labor to 1 Wealth" in notes
    assert "reedwarbler" not in notes
    assert first.index("pays 3 BP") < first.index("builds an Exotic Craftsman") < first.index("brings 4 Wealth")
    assert "from 30 to 28" in summary
    assert "fails its Stability check" in second
    assert not re.search(r"(?i)secret|cult|\b28\b", notes + first + second)
