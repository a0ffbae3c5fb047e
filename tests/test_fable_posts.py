"""Turns of Fable in varied wording, checked with no ledger.

In fable_posts.txt a post starts with `@@ title | its orders | the breach's code`. `<<this::that>>` is this in the legal
post, and that in its faulty twin.
"""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.alone import judge_post
from engine.pack import load_pack
from grammar.phrases import Grammar
from grammar.post import TooLongError, read_post
from thread_reader.demo import play
from thread_reader.forums.markup import as_html, body_of

_, *PARTS = re.split(r"(?m)^@@ (.*)\n", Path(__file__).with_name("fable_posts.txt").read_text("utf-8"))
POSTS = [(*map(str.strip, heading.split("|")), text) for heading, text in zip(PARTS[::2], PARTS[1::2], strict=True)]


def reading(text):
    return read_post(body_of(as_html(text)), load_pack("fable").vocabulary)


def checked(text, twin=r"\1"):
    return judge_post(reading(re.sub(r"(?s)<<(.*?)::(.*?)>>", twin, text)), load_pack("fable"))


def alarms(judged):
    return {finding.code for finding in judged.findings if finding.severity != "info"}


@pytest.mark.parametrize(("orders", "text"), [pytest.param(p[1], p[3], id=p[0]) for p in POSTS])
def test_a_legal_turn_is_read_in_full_and_raises_nothing(orders, text):
    judged = checked(text)
    assert " ".join(a.entry.action.thing or a.entry.action.id for a in judged.actions) == orders
    assert not alarms(judged), [finding.message for finding in judged.findings]


@pytest.mark.parametrize(("code", "text"), [pytest.param(p[2], p[3], id=p[0]) for p in POSTS if p[2]])
def test_its_faulty_twin_is_caught(code, text):
    assert code in alarms(checked(text, r"\2"))


def test_orders_are_mechanics_and_notes_and_story_are_not():
    text = "Build a Farm (1 wealth). The queen is pleased.\n\nTown 1:\n--Ash--\nTown Centre, Mine."
    assert [passage.role.mechanical for passage in reading(text).passages] == [True, False, False, False, False]


@pytest.mark.parametrize("name", ["orders", "notes"])
def test_the_grammars_have_no_conflict(name):
    assert Grammar(name, strict=True, package="engine.packs.fable")._parser.rules


PIECES = sorted({piece for *_, text in POSTS for piece in re.findall(r"[\w'-]+ ?|[^<>\w]", text)})


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=50).map("".join))
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(checked(text))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    out = " ".join("".join(play(tmp_path, "fable")).split())
    for words in (
        "That makes 5 units, and the cap is 4",
        "enters the Feudal Age",
        "pillages Eelmouth, and carries off",
    ):
        assert words in out


def test_a_post_with_too_many_orders_is_refused():
    with pytest.raises(TooLongError, match="500 orders"):
        reading("Train 30 Militia\n" * 17)
