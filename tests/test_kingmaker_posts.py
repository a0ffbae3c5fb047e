"""Turns of Kingmaker in varied wording, checked with no ledger. See test_fable_posts.py for the format."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.alone import judge_post
from engine.pack import load_pack
from grammar.phrases import Grammar
from grammar.post import read_post
from tests.test_fable_posts import alarms
from thread_reader.demo import play
from thread_reader.forums.markup import as_html, body_of

_, *PARTS = re.split(r"(?m)^@@ (.*)\n", Path(__file__).with_name("kingmaker_posts.txt").read_text("utf-8"))
POSTS = [(*map(str.strip, heading.split("|")), text) for heading, text in zip(PARTS[::2], PARTS[1::2], strict=True)]


def checked(text, twin=r"\1"):
    pack = load_pack("kingmaker")
    text = re.sub(r"(?s)<<(.*?)::(.*?)>>", twin, text)
    return judge_post(read_post(body_of(as_html(text)), pack.vocabulary), pack)


@pytest.mark.parametrize(("steps", "text"), [pytest.param(p[1], p[3], id=p[0]) for p in POSTS])
def test_a_legal_turn_is_read_in_full_and_raises_nothing(steps, text):
    judged = checked(text)
    assert " ".join(a.entry.action.id for a in judged.actions if a.entry.action.id != "skip") == steps
    assert not alarms(judged), [finding.message for finding in judged.findings]


@pytest.mark.parametrize(("code", "text"), [pytest.param(p[2], p[3], id=p[0]) for p in POSTS if p[2]])
def test_its_faulty_twin_is_caught(code, text):
    assert code in alarms(checked(text, r"\2"))


def test_the_grammar_has_no_conflict():
    assert Grammar("figures", strict=True, package="engine.packs.kingmaker")._parser.rules


PIECES = sorted({piece for *_, text in POSTS for piece in re.findall(r"[\w'-]+ ?|[^<>\w]", text)})
LINES = sorted({line + "\n" for *_, text in POSTS for line in re.sub(r"<<|::|>>", " ", text).splitlines()})


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(LINES), max_size=30).map("".join))
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(checked(text))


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
