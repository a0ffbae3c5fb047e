"""Posts in varied wording, each with a faulty twin, to be checked with no ledger.

In PACK_posts.txt a post starts with `@@ title | its orders | the breach's code`. `<<this::that>>` is this in the legal
post, and that in its twin.
"""

import re

import pytest

from engine.pack_loading import load_pack
from engine.single_post import judge_post
from grammar.phrases.scanner import Grammar
from grammar.tagged.reader import read_post
from tests.support.demos import played_demo
from tests.support.paths import DATA
from thread_reader.forums.markup import as_html, body_of

_CHOICE = re.compile(r"(?s)<<(.*?)::(.*?)>>")


def alarms(judged):
    """Returns the messages of a turn's errors and warnings, by code."""
    return {finding.code: finding.message for finding in judged.findings if finding.severity != "info"}


class Twins:
    """A pack's posts. `legal` and `faulty` are parameters for tests; `pieces` and `lines` are for making jumbles."""

    def __init__(self, pack):
        self.pack = load_pack(pack)
        _, *parts = re.split(r"(?m)^@@ (.*)\n", (DATA / f"{pack}_posts.txt").read_text("utf-8"))
        self.legal, self.faulty, texts = [], [], parts[1::2]
        for heading, text in zip(parts[::2], texts, strict=True):
            title, orders, code = map(str.strip, heading.split("|"))
            self.legal.append(pytest.param(orders, _CHOICE.sub(r"\1", text), id=title))
            if code:
                self.faulty.append(pytest.param(code, _CHOICE.sub(r"\2", text), id=title))
        self.pieces = sorted({p for text in texts for p in re.findall(r"\[\w+ ?\d*\] |[\w'-]+ ?|[^<>\w]", text)})
        self.lines = sorted({line for text in texts for line in re.sub(r"<<|>>|::", " ", text).splitlines()})

    def read(self, text):
        return read_post(body_of(as_html(text)), self.pack.vocabulary)

    def checked(self, text):
        return judge_post(self.read(text), self.pack)

    def demo(self, home):
        return played_demo(home, self.pack.name)


class TwinTests:
    """The tests that every such pack takes. A subclass gives its `posts`, and the names of its `grammars`."""

    def pytest_generate_tests(self, metafunc):
        if "orders" in metafunc.fixturenames:
            metafunc.parametrize(("orders", "text"), self.posts.legal)
        elif "code" in metafunc.fixturenames:
            metafunc.parametrize(("code", "text"), self.posts.faulty)
        elif "grammar" in metafunc.fixturenames:
            metafunc.parametrize("grammar", self.grammars)

    def named(self, actions):
        """Returns the actions' names as a post's heading lists them."""
        return [action.thing or action.id for action in actions]

    def test_a_legal_post_is_read_in_full_and_raises_nothing(self, orders, text):
        judged = self.posts.checked(text)
        assert " ".join(self.named(each.entry.action for each in judged.actions)) == orders
        assert not alarms(judged)

    def test_its_faulty_twin_is_caught(self, code, text):
        assert code in alarms(self.posts.checked(text))

    def test_the_grammar_has_no_conflict(self, grammar):
        assert Grammar(grammar, strict=True, package=f"{self.posts.pack.package}.reading")._parser.rules
