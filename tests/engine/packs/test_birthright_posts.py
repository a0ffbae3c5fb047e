"""Seasons of Birthright in varied wording, checked with no ledger. See support/twins.py for the format."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.twins import Twins, TwinTests, alarms

POSTS = Twins("birthright")


class TestBirthright(TwinTests):
    posts = POSTS
    grammars = ("figures", "places")


@given(st.lists(st.sampled_from(POSTS.pieces), max_size=50).map("".join))
def test_no_jumble_of_a_season_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(f"Action: {text}\n{text}"))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    out = POSTS.demo(tmp_path)
    for words in ("Only one lieutenant may act", "builds a stone Bridge in Tarn", "expands Osk to level 4"):
        assert words in out
