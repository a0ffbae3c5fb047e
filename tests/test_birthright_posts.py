"""Seasons of Birthright in varied wording, checked with no ledger.

In birthright_posts.txt a post starts with `@@ title | its orders | the breach's code`. `<<this::that>>` is this in the
legal post, and that in its faulty twin.
"""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.alone import judge_post
from engine.pack import load_pack
from grammar.phrases import Grammar
from grammar.post import read_post
from thread_reader.demo import play
from thread_reader.forums.markup import as_html, body_of

_, *PARTS = re.split(r"(?m)^@@ (.*)\n", Path(__file__).with_name("birthright_posts.txt").read_text("utf-8"))
POSTS = [(*map(str.strip, heading.split("|")), text) for heading, text in zip(PARTS[::2], PARTS[1::2], strict=True)]


def checked(text, twin=r"\1"):
    pack = load_pack("birthright")
    return judge_post(read_post(body_of(as_html(re.sub(r"(?s)<<(.*?)::(.*?)>>", twin, text))), pack.vocabulary), pack)


def alarms(judged):
    return {finding.code for finding in judged.findings if finding.severity != "info"}


@pytest.mark.parametrize(("orders", "text"), [pytest.param(p[1], p[3], id=p[0]) for p in POSTS])
def test_a_legal_season_is_read_in_full_and_raises_nothing(orders, text):
    judged = checked(text)
    assert " ".join(a.entry.action.thing or a.entry.action.id for a in judged.actions) == orders
    assert not alarms(judged), [finding.message for finding in judged.findings]


@pytest.mark.parametrize(("code", "text"), [pytest.param(p[2], p[3], id=p[0]) for p in POSTS if p[2]])
def test_its_faulty_twin_is_caught(code, text):
    assert code in alarms(checked(text, r"\2"))


@pytest.mark.parametrize("name", ["figures", "places"])
def test_the_grammars_have_no_conflict(name):
    assert Grammar(name, strict=True, package="engine.packs.birthright")._parser.rules


PIECES = sorted({piece for *_, text in POSTS for piece in re.findall(r"[\w'-]+ ?|[^<>\w]", text)})


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=50).map("".join))
def test_no_jumble_of_a_season_breaks_a_check(text):
    assert "check-failed" not in alarms(checked(f"Action: {text}\n{text}"))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    out = " ".join("".join(play(tmp_path, "birthright")).split())
    for words in ("Only one lieutenant may act", "builds a stone Bridge in Tarn", "expands Osk to level 4"):
        assert words in out
