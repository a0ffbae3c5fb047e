"""Posts in varied wording, each with a faulty twin, to be checked with no ledger.

In PACK_posts.txt a post starts with `@@ title | its orders | the breach's code`. `<<this::that>>` is this in the legal
post, and that in its twin.
"""

import re
from pathlib import Path

import pytest

from engine.alone import judge_post
from engine.pack import load_pack
from grammar.post import read_post
from thread_reader.forums.markup import as_html, body_of

_CHOICE = re.compile(r"(?s)<<(.*?)::(.*?)>>")


def alarms(judged):
    return {finding.code: finding.message for finding in judged.findings if finding.severity != "info"}


class Twins:
    """`legal` and `faulty` are parameters for tests; `pieces` and `lines` are for making jumbles."""

    def __init__(self, pack):
        self.pack = load_pack(pack)
        _, *parts = re.split(r"(?m)^@@ (.*)\n", Path(__file__).with_name(f"{pack}_posts.txt").read_text("utf-8"))
        self.legal, self.faulty, texts = [], [], parts[1::2]
        for heading, text in zip(parts[::2], texts, strict=True):
            title, orders, code = map(str.strip, heading.split("|"))
            self.legal.append(pytest.param(orders, _CHOICE.sub(r"\1", text), id=title))
            self.faulty += [pytest.param(code, _CHOICE.sub(r"\2", text), id=title)] * bool(code)
        self.pieces = sorted({p for text in texts for p in re.findall(r"\[\w+ ?\d*\] |[\w'-]+ ?|[^<>\w]", text)})
        self.lines = sorted({line for text in texts for line in re.sub(r"<<|>>|::", " ", text).splitlines()})

    def read(self, text):
        return read_post(body_of(as_html(text)), self.pack.vocabulary)

    def checked(self, text):
        return judge_post(self.read(text), self.pack)
