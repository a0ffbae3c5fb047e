"""Projects: which one a line means, and its one step a round."""

import re
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from grammar.lexer.cues import stem

PROJECTS = "projects"
_ANY_PROJECT = (
    "great project work continue begin start finish complete build construct construction step part stage phase action "
    "round more further another again second same the a an of on our with and to in for at this it up keep push"
)
_PLAIN = frozenset(map(stem, _ANY_PROJECT.split()))
_OPENING = re.compile(r"(?i)^(?:\W|(?:begin|start|continue|finish|complete|work|on|a|the|new|great|project)\b)+")
_COUNTER = re.compile(r"(?i)\W*(?:\(|\d|\b(?:step|part)\b).*")
_LABEL = re.compile(r"(?i)^[^:]*project[^:]*:|^\W*\d ?/ ?\d")


def _telling(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in re.findall(r"[^\W\d_]{2,}", name.casefold())) - _PLAIN


def _alike(one: str, other: str) -> bool:
    ours, theirs = _telling(one), _telling(other)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


class Project(NorbayneHandler):
    @cached_property
    def title(self) -> str:
        return _COUNTER.sub("", _OPENING.sub("", _LABEL.sub("", self.action.wording)))

    @cached_property
    def row(self) -> Row:
        own = [row for row in self.held.known.rows(PROJECTS) if row.name == self.player]
        alike = [row for row in own if _alike(row.key[1], self.title) and self._fits(row.number("needed"))]
        exact = (row for row in alike if _telling(row.key[1]) == _telling(self.title))
        return next(exact, None) or next(iter(alike), None) or self.opening.row(PROJECTS, self.player, self.title)

    def _fits(self, length: int | None) -> bool:
        return not (length and self.action.step) or length == self.action.step[1]

    @property
    def length(self) -> int | None:
        if self.line.says("great-project"):
            return int(self.figures["great_project"])
        return self.row.number("needed") or (self.action.step[1] if self.action.step else None)

    @property
    def done(self) -> int | None:
        """The steps that it has had before this round. A count that only the post gives may take this one in."""
        counted, step = self.row.number("done"), self.action.step
        if step and (counted is None or (counted == step[0] and not self.opening.has(self.row))):
            return step[0] - 1
        return counted if counted is not None else 0 if self.line.says("begins") else None

    def _proper(self) -> set[str]:
        places = dict(self.held.mentions(self.line))
        return {name.text for name in self.line.names if name.at and name not in places}

    def is_twin_of(self, other: "Project") -> bool:
        ours, theirs = self.action.step, other.action.step
        if not self._fits(theirs[1] if theirs else None):
            return False
        if self.action.place == other.action.place or _telling(self.title) == _telling(other.title) != frozenset():
            return True
        follows = bool(ours and theirs and ours[0] == theirs[0] + 1)
        if ours and theirs and not follows:
            return False
        unnamed = not _telling(self.title) and (follows or self.line.says("same"))
        shared = self._proper() & other._proper()
        # Two roads may start from one town, so a name of one word is too little.
        by_name = (follows and any(" " in name for name in shared)) or (bool(shared) and self.line.says("same"))
        return unnamed or by_name or _alike(self.title, other.title)

    def _takes_two_steps(self) -> bool:
        steps = self.line.all("step")
        between = (
            [word for word in self.line.words[steps[0].end : steps[1].start] if word.is_a("WORD", "AND")]
            if steps[1:]
            else []
        )
        return len(between) == 1 and between[0].is_a("AND")

    def check(self) -> None:
        step, great = self.action.step, self.figures["great_project"]
        earlier = (act for act in self.earlier(*self.pack.actions) if isinstance(act, Project))
        if twin := next(filter(self.is_twin_of, earlier), None):
            message = f"A project takes one action a round, and action {twin.entry.number} is on the same one."
            self.add_finding("over-limit", "error", message, Verdict.INVALID)
        elif self._takes_two_steps():
            self.violation("A project takes one action a round, and this line has two steps.", False, code="over-limit")
        elif step and self.line.says("great-project") and step[1] < great:
            self.add_finding("wrong-sum", "warning", f"A Great Project takes {great} rounds, not {step[1]}.")
        elif step and self.done is not None and step[0] > self.done + 1:
            # A round of the thread may be missing, so a count from earlier posts alone proves nothing.
            sure = not self.opening.has(self.row) or any(f.source.by_gm for f in self.row.facts["done"].history)
            message = f"The project has had {self.done} of its steps, so this is step {self.done + 1}, not {step[0]}."
            self.add_finding("wrong-sum", "warning" if sure else "info", message)
        elif step and step[0] < step[1] and self.line.says("completes") and not self.line.says("conditional", "later"):
            self.add_finding(
                "wrong-sum", "warning", f"The project takes {step[1]} rounds, and this is only step {step[0]}."
            )

    def on_success(self, writer: LedgerWriter) -> None:
        if self.done is None or not self.row.key[1]:
            return
        writer.fill(self.row, done=self.done + 1, needed=self.length)
        if self.length:
            self.sentence_key = "finished" if self.done + 1 >= self.length else "step"
            self.details |= {"thing": f"“{self.row.key[1]}”", "done": str(self.done + 1), "needed": str(self.length)}
