"""Turns of Fable in varied wording, checked with no ledger. See twins.py for the format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammar.limits import TooLongError
from tests.support.twins import Twins, TwinTests, alarms

POSTS = Twins("fable")


class TestFable(TwinTests):
    posts = POSTS
    grammars = ("orders", "notes")


def test_orders_are_mechanics_and_notes_and_story_are_not():
    text = "Build a Farm (1 wealth). The queen is pleased.\n\nTown 1:\n--Ash--\nTown Centre, Mine."
    assert [passage.role.is_mechanical for passage in POSTS.read(text).passages] == [True, False, False, False, False]


@given(st.lists(st.sampled_from(POSTS.pieces), max_size=50).map("".join))
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(text))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    out = POSTS.demo(tmp_path)
    for words in (
        "That makes 5 units, and the cap is 4",
        "enters the Feudal Age",
        "pillages Eelmouth, and carries off",
    ):
        assert words in out


def test_a_post_with_too_many_orders_is_refused():
    with pytest.raises(TooLongError, match="500 orders"):
        POSTS.read("Train 30 Militia\n" * 17)
