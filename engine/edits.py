"""The edit evidence: what a post's copies prove about changes after the close, and no more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from engine.changes import ChangedLine, changed_lines, gravest
from engine.evidence import Evidence, Revision, Version
from engine.findings import WORST_FIRST, Change, Finding, Severity, Verdict
from engine.history import History, Sighting
from engine.readings import reading_of
from engine.setup import Setup
from grammar.reading import Reading

_CONSEQUENCES: dict[Change, tuple[Severity, Verdict | None]] = {
    "mechanical": ("error", Verdict.INVALID),
    "unknown": ("warning", Verdict.GM_DECIDES),
    "story": ("info", None),
}
_ASK = "If you know when the undated copy was saved, import it again with --seen-at."


@dataclass(frozen=True)
class Edit:
    """`before_at` and `after_at` are when the two texts were seen; `marker_at` is the forum's own edit time."""

    finding: Finding
    lines: tuple[ChangedLine, ...] = ()
    before_at: datetime | None = None
    after_at: datetime | None = None
    marker_at: datetime | None = None
    editor: str | None = None
    before: Reading | None = None


def of_superseded_post(edit: Edit) -> Edit:
    message = f"{edit.finding.message} A later post had replaced this one, so the turn is not affected."
    return replace(edit, finding=replace(edit.finding, severity="info", effect=None, message=message))


def _age(span: timedelta) -> str:
    minutes = int(span.total_seconds() // 60)
    count, unit = (
        (minutes, "minute")
        if minutes < 120
        else (minutes // 60, "hour")
        if minutes < 2880
        else (minutes // 1440, "day")
    )
    return f"{count} {unit}{'s' * (count != 1)}"


class _Case:
    def __init__(
        self, history: History, close: datetime, evidence: Evidence, setup: Setup, is_author: Callable[[str], bool]
    ) -> None:
        self.history, self.close, self.evidence, self.setup, self.is_author = history, close, evidence, setup, is_author
        sightings = [s for s in history.sightings(close) if reading_of(s.version.text, setup.pack) is not None]
        dated = [s for s in sightings if s.at is not None]
        self.undated = [s for s in sightings if s.at is None]
        self.marked = [s for s in sightings if self._late(s)]
        self.after = [
            s
            for s in dated
            if (s.earliest and s.earliest >= close) or (self._late(s) and s.version.times_sure and s.version.edited_at)
        ]
        early = [s for s in dated if s not in self.after and not self._late(s)]
        certain = [s for s in early if s.order <= close]
        self.prior = certain[-1] if certain else early[0] if early else None
        self.straddling = early[-1] if early and early[-1].order > close else None
        # A silent edit can clear the marker, so a bare copy that follows a marked one is no baseline.
        self.baseline = self.after[0] if self.after and not self._late(self.after[0]) else None

    def _late(self, sighting: Sighting) -> bool:
        version = sighting.version
        if version.edited_at is not None:
            return version.edited_at > self.close and (sighting.at is None or sighting.at > self.close)
        seen_in_time = any(v.edited and copy.loads and copy.loads[0] <= self.close for v, copy in self.history.seen)
        return version.edited and not seen_in_time

    def _reading(self, version: Version | Revision) -> Reading:
        return reading_of(version.text, self.setup.pack) or Reading()

    def _compare(self, old: Sighting, new: Sighting) -> tuple[Change | None, list[ChangedLine]]:
        if old.version is new.version:
            return None, []
        pasted = (old.copy.route == "paste") != (new.copy.route == "paste")
        alike = old.copy.viewer == new.copy.viewer and not pasted
        before, after = self._reading(old.version), self._reading(new.version)
        both_linked = all(any(passage.links for passage in reading.passages) for reading in (before, after))
        lines = changed_lines(before, after, self.evidence.address, links=alike or (both_linked and not pasted))
        change = gravest(line.change for line in lines)
        if alike or change is None:
            return change, lines
        # A member sees private text that a guest does not, and a paste loses formatting.
        guest_is_old = old.copy.viewer == "guest"
        only_private = not pasted and all(not (line.before if guest_is_old else line.after) for line in lines)
        if (only_private or change == "story") and old.version.edited_at == new.version.edited_at:
            return None, []
        return ("unknown" if change == "mechanical" and (pasted or only_private) else change), lines

    def _gravest(self, old: Sighting, others: Sequence[Sighting]) -> tuple[Change | None, Sighting, list[ChangedLine]]:
        """The latest of the gravest changes, so that a second edit is shown too, at its first sighting."""
        firsts = {(other.version, other.copy.viewer): other for other in reversed(others)}.values()
        compared = [(*self._compare(old, other), other) for other in sorted(firsts, key=lambda other: other.order)]
        worst = gravest(change for change, _, _ in compared)
        return next(
            ((change, other, lines) for change, lines, other in reversed(compared) if change == worst), (None, old, [])
        )

    def _edit(
        self,
        change: Change,
        message: str,
        old: Sighting | None,
        new: Sighting,
        lines: Sequence[ChangedLine],
        code: str = "edited-after-close",
    ) -> Edit:
        marker = (
            new.version
            if self._late(new)
            else self.marked[-1].version
            if self.marked and change != "mechanical"
            else None
        )
        editor = marker.editor if marker and marker.editor and not self.is_author(marker.editor) else None
        severity, effect = _CONSEQUENCES[change]
        if editor:
            message += f" The forum names {editor}, not the author, as the editor."
            severity, effect = _CONSEQUENCES["unknown" if change == "mechanical" else change]
        finding = Finding(
            code,
            severity,
            message,
            effect=effect,
            post=self.history.post,
            change=change if code == "edited-after-close" else None,
            undated=change == "unknown" and (new.at is None or not new.version.times_sure),
        )
        before_at, was = (old.at, self._reading(old.version)) if old else (None, None)
        return Edit(finding, tuple(lines), before_at, new.at, marker.edited_at if marker else None, editor, was)

    def _marker(self, sighting: Sighting) -> str:
        if not self._late(sighting):
            return "The post changed after the close, with no edit marker"
        at = sighting.version.edited_at
        return (
            f"The post was edited {self.setup.when(at)}, after the close"
            if at
            else "The post has an edit marker whose time could not be read"
        )

    def judge(self) -> Edit | None:
        # Private text can hide a change between a guest's copy and a member's, but not between two of a kind.
        alike = [
            [s for s in self.after if s.copy.viewer == viewer] for viewer in sorted({s.copy.viewer for s in self.after})
        ]
        found = (*map(self._among_later_copies, (self.after, *alike)), self._across_the_close(), self._undated())
        edits = [edit for edit in found if edit]
        return min(edits, key=lambda edit: WORST_FIRST.index(edit.finding.severity), default=None)

    def _among_later_copies(self, copies: Sequence[Sighting]) -> Edit | None:
        if not copies:
            return None
        first = copies[0]
        change, new, lines = self._gravest(first, copies[1:])
        if change == "mechanical":
            back = self._compare(first, copies[-1])[0] in (None, "story")
            return self._edit(
                change,
                f"{self._marker(new)}, and its mechanics differ{' (they were later changed back)' * back}.",
                first,
                new,
                lines,
            )
        if change == "unknown":
            return self._edit(
                change, f"{self._marker(new)}, in a line that may or may not be mechanical.", first, new, lines
            )
        marked = [sighting for sighting in self.marked if sighting.at is not None]
        if self.baseline and (change or marked):
            new = marked[-1] if marked else new
            return self._edit(
                "story",
                f"{self._marker(new)}. Its mechanics match the copy from the close, so it stands.",
                first,
                new,
                self._compare(first, new)[1],
            )
        return None

    def _across_the_close(self) -> Edit | None:
        if self.baseline is None and self.marked:
            return self._late_marker()
        later = self.baseline or self.straddling
        if self.prior is None or self.prior.at is None or later is None or later.at is None:
            return None
        change, lines = self._compare(self.prior, later)
        was, now = self.prior.version, later.version
        if change in (None, "story") or (now.edited_at and (was.edited_at is None or now.edited_at > was.edited_at)):
            return None
        when = self.setup.when
        message = (
            f"The actions changed with no edit marker between {when(self.prior.at)} and "
            f"{when(later.at)}, so perhaps before the close and perhaps after."
        )
        return self._edit("unknown", message, self.prior, later, lines, "edit-time-unknown")

    def _late_marker(self) -> Edit:
        last = self.marked[-1]
        if recovered := self._from_edit_history(last):
            return recovered
        unsure = "" if last.at and last.version.times_sure else f" {_ASK}"
        if self.prior is None:
            return self._edit(
                "unknown", f"{self._marker(last)}, and there is no earlier copy to compare.{unsure}", None, last, []
            )
        change, new, lines = self._gravest(self.prior, self.marked)
        age = _age(abs(self.close - self.prior.order)) + (" before" if self.prior.order <= self.close else " after")
        if change in (None, "story"):
            return self._edit(
                "story",
                f"{self._marker(last)}. Its mechanics match the copy from {age} the close, so it stands.",
                self.prior,
                new,
                lines,
            )
        message = (
            f"{self._marker(last)}. Its mechanics differ from the copy from "
            f"{age} the close, but that change may have been made in time.{unsure}"
        )
        return self._edit("unknown", message, self.prior, new, lines)

    def _from_edit_history(self, last: Sighting) -> Edit | None:
        in_time = [
            revision for revision in self.evidence.revisions.get(self.history.post, ()) if revision.since <= self.close
        ]
        if not in_time or last.at is None:
            return None
        revision, address = max(in_time, key=lambda revision: revision.since), self.evidence.address
        at_close = self._reading(revision)
        if self.prior and self.prior.earliest and self.prior.earliest > revision.since:
            # The history leaves out silent edits, which a later copy of ours can give away.
            drift = changed_lines(at_close, self._reading(self.prior.version), address)
            if gravest(line.change for line in drift) not in (None, "story"):
                return None
        lines = changed_lines(at_close, self._reading(last.version), address)
        change = gravest(line.change for line in lines) or "story"
        outcome = {
            "mechanical": "its mechanics changed",
            "story": "its mechanics are as they were, so it stands",
            "unknown": "a line that may be mechanical changed",
        }
        message = f"{self._marker(last)}. By the forum's edit history, {outcome[change]}."
        return replace(self._edit(change, message, None, last, lines), before=at_close)

    def _undated(self) -> Edit | None:
        """An undated copy voids nothing, but the GM is asked where its date would decide."""
        reference = self.baseline or self.prior or next(iter(self.undated), None)
        if reference is None or (self.marked and not self.baseline):
            return None
        marker = reference.version.edited_at or reference.version.posted_at
        doubtful = [
            sighting
            for sighting in self.undated
            if self._late(sighting)
            or (sighting.order > self.close and (sighting.version.edited_at or sighting.version.posted_at) == marker)
        ]
        change, new, lines = self._gravest(reference, doubtful)
        if change in (None, "story"):
            marked = next((sighting for sighting in doubtful if self._late(sighting)), None)
            if marked is None:
                return None
            return self._edit(
                "story",
                f"{self._marker(marked)}. Its mechanics match the copy from the close, so it stands.",
                reference,
                marked,
                lines,
            )
        code = "edited-after-close" if self._late(new) else "edit-time-unknown"
        return self._edit(
            "unknown", f"An undated copy of the post shows different actions. {_ASK}", reference, new, lines, code
        )


def late_edit(
    history: History, close: datetime, evidence: Evidence, setup: Setup, is_author: Callable[[str], bool]
) -> Edit | None:
    return _Case(history, close, evidence, setup, is_author).judge()
