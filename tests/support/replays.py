"""Plays a case of the rule book again with a post changed, or seen a second time, for the property tests."""

from dataclasses import replace
from datetime import timedelta
from functools import cache
from random import Random

from engine.evidence.copies import PageCopy, Text
from engine.pack_loading import pack_names
from tests.support.rulebook import Case, Play, cases
from thread_reader.forums.markup import body_if_readable

PACKS = pack_names()


@cache
def _book(pack):
    """The cases whose first round closes by itself, and has a post and no edit."""
    plain = (case for case in cases() if case.pack == pack)
    return [
        case
        for case in plain
        if (kinds := {kind for kind, _, _ in case.rounds[0]}) >= {"post"} and not kinds & {"still", "close", "edit"}
    ]


def drawn(pack, seed):
    """Returns seeded dice, and the blocks of a case that they draw."""
    dice = Random(f"{pack} {seed}")
    return dice, dice.choice(_book(pack))


def posts_of(blocks):
    return [index for index, (kind, _, _) in enumerate(blocks) if kind == "post"]


def other_lines(pack):
    return sorted(
        {line for c in _book(pack) for kind, _, lines in c.rounds[0] if kind == "post" for line in lines} - {""}
    )


def with_post(blocks, index, lines):
    return [(kind, rest, lines if n == index else old) for n, (kind, rest, old) in enumerate(blocks)]


class Replay(Play):
    """`markup` is given each post's number and HTML before it is stored."""

    def __init__(self, case: Case, markup=lambda _, html: html):
        super().__init__(case)
        self.markup, self.later_copies = markup, []

    def post(self, author, text, thread="actions"):
        super().post(author, text, thread)
        version = self.posts[thread][-1]
        html = self.markup(version, version.text.markup) if thread == "actions" and author != "Gm" else None
        self.posts[thread][-1] = replace(version, text=Text(html or version.text.markup, body_if_readable))

    def rule(self, line, judged=None):
        """A case's roll or question may not come up once a post is changed."""
        try:
            super().rule(line, judged)
        except (AssertionError, IndexError, StopIteration):
            return

    def see_again(self, change, viewer="guest", route="import", marked=False):
        """Keeps the pages as they are, and takes a copy a day later in which `change` has had each version."""
        self.earlier_copies += self.copies()
        self.now += timedelta(days=1)
        for index, version in enumerate(self.posts["actions"]):
            if (html := change(version)) not in (None, version.text.markup):
                marker = {"edited": True, "edited_at": self.now - timedelta(hours=2)} if marked else {}
                self.posts["actions"][index] = replace(version, text=Text(html, body_if_readable), **marker)
        self.seen_as = {"viewer": viewer, "route": route}

    def copies(self) -> list[PageCopy]:
        return [replace(copy, **getattr(self, "seen_as", {})) for copy in super().copies()]


def results(judged):
    """Returns all that a round comes to."""
    changes = judged.closing.changes_since(judged.opening)
    return (
        {turn.player: [(a.entry.action.id, a.verdict, a.roll.total) for a in turn.actions] for turn in judged.turns},
        {turn.player: dict(turn.growth) for turn in judged.turns},
        {(change.table, change.key, change.column): change.after.value for change in changes},
    )


def edits_for_the_gm(judged):
    return [f for turn in judged.turns for f in turn.findings if "edit" in f.code and f.needs_gm]
