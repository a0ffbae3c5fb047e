"""The action of working on a project: which one a line means, and its one step a round."""

from collections.abc import Sequence
from functools import cached_property

from engine.findings import Verdict
from engine.ledger.ledger import Row
from engine.ledger.name_lookup import stems_of_name
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.handler import NorbayneHandler
from engine.packs.norbayne.lookups.realm_view import PROJECTS
from engine.packs.norbayne.orders import ProjectWork

_LONGEST = 99
_COMMON_WORDS = (
    "great project work continue begin start finish complete build construct construction step part stage phase action "
    "round more further another again second same the a an of on our with and to in for at this it up keep push"
)
_COMMON_STEMS = stems_of_name(_COMMON_WORDS)


def _keywords(title: str) -> frozenset[str]:
    """Returns the stems that tell one project's title from another's."""
    return stems_of_name(title) - _COMMON_STEMS


def _are_alike(title: str, other: str) -> bool:
    ours, theirs = _keywords(title), _keywords(other)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


class ProjectStep(NorbayneHandler):
    order: ProjectWork

    @cached_property
    def row(self) -> Row:
        """The realm's project that the line means, or a new row."""
        own = self.view.known.rows_of(PROJECTS, self.player)
        alike = [
            row for row in own if _are_alike(row.key[1], self.order.title) and self._may_take(row.number("needed"))
        ]
        exact = (row for row in alike if _keywords(row.key[1]) == _keywords(self.order.title))
        known = next(exact, None) or next(iter(alike), None) or self._continued(own)
        return known or self.opening.row(PROJECTS, self.player, "" if self.order.is_title_unclear else self.order.title)

    def _continued(self, own: Sequence[Row]) -> Row | None:
        """Returns the unfinished project that a line with another title goes on with. The GM may be asked."""
        step, said = self.action.step, _keywords(self.order.words.text)
        if self.is_single_post or self.order.begins or (step and step[0] == 1):
            return None
        under_way = [row for row in own if (row.number("done") or 0) < (row.number("needed") or _LONGEST)]
        fitting = [row for row in under_way if self._may_take(row.number("needed"))]
        named = [row for row in fitting if said >= _keywords(row.key[1]) != frozenset()]
        due = [row for row in fitting if not step or row.number("done") == step[0] - 1]
        if len(sure := named or ([] if _keywords(self.order.title) else due)) == 1:
            return sure[0]
        rows = {row.key[1]: row for row in due if step or not said.isdisjoint(_keywords(row.key[1]))}
        return self.names.choose(self.order.title or self.action.wording, rows, "another project") if rows else None

    def _may_take(self, steps: int | None) -> bool:
        return not (steps and self.action.step) or steps == self.action.step[1]

    @property
    def length(self) -> int | None:
        if self.order.is_great:
            return int(self.figures["great_project"])
        return self.row.number("needed") or (self.action.step[1] if self.action.step else self.order.length)

    @property
    def done(self) -> int | None:
        """The steps that it has had before this round. A count that only the post gives may take this one in."""
        counted, step = self.row.number("done"), self.action.step
        if step and (counted is None or (counted == step[0] and not self.opening.has(self.row))):
            return step[0] - 1
        is_new = self.order.begins or (PROJECTS in self.opening.kept and not self.opening.has(self.row))
        return counted if counted is not None else 0 if is_new else None

    def _is_same_project(self, other: "ProjectStep") -> bool:
        ours, theirs = self.action.step, other.action.step
        if not self._may_take(theirs[1] if theirs else None):
            return False
        if (
            self.action.place == other.action.place
            or _keywords(self.order.title) == _keywords(other.order.title) != frozenset()
        ):
            return True
        follows = bool(ours and theirs and ours[0] == theirs[0] + 1)
        if ours and theirs and not follows:
            return False
        unnamed = not _keywords(self.order.title) and (follows or self.order.is_same_as_above)
        shared = set(self.view.other_names(self.order.sites)) & set(self.view.other_names(other.order.sites))
        # Two roads may start from one town, so a name of one word is too little.
        by_name = (follows and any(" " in name for name in shared)) or (bool(shared) and self.order.is_same_as_above)
        return unnamed or by_name or _are_alike(self.order.title, other.order.title)

    def check(self) -> None:
        if not self.row.key[1] and self.view.has_map and not (self.awaits_name or self.earlier(ProjectStep)):
            self.leave_to_gm("The project's name is not clear. Correct the reading, with it in quotation marks.")
        if same := next(filter(self._is_same_project, self.earlier(ProjectStep)), None):
            message = f"A project takes one action a round, and this is a second (see action {same.entry.number})."
            self.add_finding("over-limit", "error", message, Verdict.INVALID)
        elif self.order.takes_two_steps:
            message = "A project takes one action a round, and this line has two steps."
            self.violation(message, sure=False, code="over-limit")
        elif self.action.step:
            self._check_count(*self.action.step)

    def _check_count(self, step: int, steps: int) -> None:
        if self.order.is_great and steps < (great := self.figures["great_project"]):
            self.warn(f"A Great Project takes {great} rounds, not {steps}.")
        elif self.done is not None and step > self.done + 1:
            # A round of the thread may be missing, so a count from earlier posts alone proves nothing.
            sure = not self.opening.has(self.row) or is_from_gm(self.row, "done")
            message = f"The project has had {self.done} of its steps, so this is step {self.done + 1}, not {step}."
            self.add_finding("wrong-sum", "warning" if sure else "info", message)
        elif step < steps and self.order.finishes:
            self.warn(f"The project takes {steps} rounds, and this is only step {step}.")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.done is None or not self.row.key[1] or self.awaits_name:
            return
        writer.set_known(self.row, done=self.done + 1, needed=self.length)
        self.sentence_key, self.details["thing"] = "named", f"“{self.row.key[1]}”"
        if self.length:
            self.sentence_key = "finished" if self.done + 1 >= self.length else "step"
            self.details |= {"done": str(self.done + 1), "needed": str(self.length)}
