"""Seasons of Birthright in varied wording, checked with no ledger. See twins.py for the format."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammar.phrases import Grammar
from tests.twins import Twins, alarms
from thread_reader.demo import play

POSTS = Twins("birthright")


@pytest.mark.parametrize(("orders", "text"), POSTS.legal)
def test_a_legal_season_is_read_in_full_and_raises_nothing(orders, text):
    judged = POSTS.checked(text)
    assert " ".join(a.entry.action.thing or a.entry.action.id for a in judged.actions) == orders
    assert not alarms(judged)


@pytest.mark.parametrize(("code", "text"), POSTS.faulty)
def test_its_faulty_twin_is_caught(code, text):
    assert code in alarms(POSTS.checked(text))


@pytest.mark.parametrize("name", ["figures", "places"])
def test_the_grammars_have_no_conflict(name):
    assert Grammar(name, strict=True, package="engine.packs.birthright")._parser.rules


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(POSTS.pieces), max_size=50).map("".join))
def test_no_jumble_of_a_season_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(f"Action: {text}\n{text}"))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    out = " ".join("".join(play(tmp_path, "birthright")).split())
    for words in ("Only one lieutenant may act", "builds a stone Bridge in Tarn", "expands Osk to level 4"):
        assert words in out
