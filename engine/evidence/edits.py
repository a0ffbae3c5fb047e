"""The edit evidence: what a post's copies prove about changes after the close, and no more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from engine import remedies
from engine.evidence.comparison import ChangedLine, PostCopy, PostDiff, compare, gravest
from engine.evidence.copies import CLOCK_SLACK, Evidence
from engine.evidence.history import History, Sighting
from engine.evidence.judged_copy import copy_of
from engine.findings import WORST_FIRST, EditKind, Finding, Severity, Verdict
from engine.setup import Setup
from grammar.inflection import counted

_CONSEQUENCES: dict[EditKind, tuple[Severity, Verdict | None]] = {
    "mechanical": ("error", Verdict.INVALID),
    "unknown": ("warning", Verdict.GM_DECIDES),
    "story": ("info", None),
}
_ASK_FOR_TIME = f"If you know when the undated copy was saved, give its time {remedies.WITH_SET_TIME}."


@dataclass(frozen=True)
class Edit:
    """A change to a post after the close, or one that may be.

    `before` and `after` are the two texts, and `before_at` and `after_at` are when they were seen. `marker_at` is the
    forum's own edit time. One that `may_be_private` may be no edit, but text that only some viewers see. One that is
    `quiet` is not worth reporting, unless it turns out to change a result.
    """

    finding: Finding
    lines: tuple[ChangedLine, ...] = ()
    before_at: datetime | None = None
    after_at: datetime | None = None
    marker_at: datetime | None = None
    editor: str | None = None
    before: PostCopy | None = None
    after: PostCopy | None = None
    may_be_private: bool = False
    quiet: bool = False


def changing_a_result(edit: Edit) -> Edit:
    """Returns an edit that looked like story, as one for the GM to decide."""
    severity, effect = _CONSEQUENCES["unknown"]
    message = "The post has changed since the close, or near it. That looks like story, but it changes a result."
    finding = replace(edit.finding, severity=severity, effect=effect, change="unknown", message=message)
    return replace(edit, finding=finding, lines=tuple(replace(n, change="unknown") for n in edit.lines), quiet=False)


def of_superseded_post(edit: Edit) -> Edit:
    message = f"{edit.finding.message} A later post had replaced this one, so the turn is not affected."
    return replace(edit, finding=replace(edit.finding, severity="info", effect=None, message=message))


def _before_or_after(offset: timedelta) -> str:
    """Returns "5 minutes before" or "3 days after"."""
    minutes, side = int(abs(offset).total_seconds() // 60), "after" if offset > timedelta() else "before"
    unit, length = ("minute", 1) if minutes < 120 else ("hour", 60) if minutes < 2880 else ("day", 1440)
    return f"{counted(minutes // length, unit)} {side}"


def _undate_stale(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Returns the sightings, with no time for a copy that lacks the marker of an edit made before that time.

    On some forums a silent edit clears the marker, so a bare copy that follows all the marked ones keeps its time.
    """
    last_seen = {s.version.edited_at: s.sort_time for s in sightings if s.version.edited_at and s.version.times_sure}

    def is_stale(sighting: Sighting) -> bool:
        version, earliest = sighting.version, sighting.earliest
        unread = version.edited and not version.edited_at
        if earliest is None or unread or not version.times_sure or sighting.is_pasted:
            return False
        own = version.edited_at
        return any(
            at < earliest and (at > own if own else seen >= sighting.sort_time) for at, seen in last_seen.items()
        )

    return [replace(sighting, at=None) if is_stale(sighting) else sighting for sighting in sightings]


@dataclass
class EditCheck:
    """Compares the copies of one post. `judged` is the copy whose text counts.

    Of the sightings, those `marked` show an edit marker from after the close, and those `after` are certainly from
    after it. `baseline` is the first of those, if it has no such marker. `prior` is the last one by the close, or else
    the first that may be. `straddling` was loaded after the close, but the forum's cache may make it older.
    """

    history: History
    judged: Sighting
    close: datetime
    evidence: Evidence
    setup: Setup
    is_author: Callable[[str], bool]

    def __post_init__(self) -> None:
        self.sightings = _undate_stale(self.history.sightings(self.close))
        dated = [s for s in self.sightings if s.at is not None]
        self.undated = [s for s in self.sightings if s.at is None]
        self.marked = [s for s in self.sightings if self._marked_late(s)]
        self.after = [s for s in dated if self._is_after_close(s)]
        early = [s for s in dated if s not in self.after and not self._marked_late(s)]
        certain = [s for s in early if s.sort_time <= self.close]
        self.prior = certain[-1] if certain else early[0] if early else None
        self.straddling = early[-1] if early and early[-1].sort_time > self.close else None
        # A silent edit can clear the marker, so a bare copy that follows a marked one is no baseline.
        self.baseline = self.after[0] if self.after and not self._marked_late(self.after[0]) else None

    def _is_after_close(self, sighting: Sighting) -> bool:
        if sighting.earliest and sighting.earliest >= self.close:
            return True
        return self._marked_late(sighting) and sighting.version.times_sure and sighting.version.edited_at is not None

    def _marked_late(self, sighting: Sighting) -> bool:
        version, at = sighting.version, sighting.at
        if edited_at := version.edited_at:
            return edited_at > self.close and (at is None or at > self.close or edited_at > at + CLOCK_SLACK)
        seen_in_time = any(v.edited and copy.loads and copy.loads[0] <= self.close for v, copy in self.history.seen)
        return version.edited and not seen_in_time

    def _compare_copies(self, old: PostCopy, new: PostCopy, marked: bool) -> PostDiff:
        return compare(old, new, marked, self.setup.pack, self.evidence.address)

    def _was_there_all_along(self, fuller: Sighting, other: Sighting) -> bool:
        """Whether a copy like the fuller one is from the other's time, or from its far side."""
        mine = copy_of(fuller)
        for twin in (s for s in self.sightings if copy_of(s).viewer == mine.viewer != copy_of(other).viewer):
            if twin.at is None or twin.earliest is None or other.at is None or other.earliest is None:
                continue
            spans = twin.earliest <= other.at if fuller.sort_time >= other.sort_time else twin.at >= other.earliest
            if spans and self._compare_copies(copy_of(twin), mine, False).is_harmless:
                return True
        return False

    def _compare(self, old: Sighting, new: Sighting) -> PostDiff:
        same_marker = old.version.edited_at == new.version.edited_at and self._marked_late(old)
        marked = self._marked_late(new) and not same_marker
        found = self._compare_copies(copy_of(old), copy_of(new), marked)
        is_judged = copy_of(new).text == self.judged.version.text and self.judged.sort_time > old.sort_time
        if found.is_same and not marked and (found.change == "story" or not is_judged):
            # Another rendering of the same words, which is not judged or is read the same.
            return PostDiff()
        fuller, other = (old, new) if found.sees_more == copy_of(old) else (new, old)
        # Private text that stood after the close was in time, and a guest's copy says nothing more about it.
        unseen = found.marked_private and fuller is old and old in self.after and copy_of(new).viewer == "guest"
        return PostDiff() if found.sees_more and (unseen or self._was_there_all_along(fuller, other)) else found

    def _gravest_change(self, old: Sighting, others: Sequence[Sighting]) -> tuple[PostDiff, Sighting]:
        """Returns the latest of the gravest changes, so that a second edit is shown too, with its first sighting."""
        firsts = {(other.version, copy_of(other).viewer): other for other in reversed(others)}.values()
        compared = [(self._compare(old, other), other) for other in sorted(firsts, key=lambda other: other.sort_time)]
        worst = gravest(found.change for found, _ in compared)
        equals = [pair for pair in reversed(compared) if pair[0].change == worst]
        return min(equals, key=lambda pair: pair[0].sees_more is not None, default=(PostDiff(), old))

    def _make_edit(
        self,
        change: EditKind,
        message: str,
        old: Sighting | None,
        new: Sighting,
        found: PostDiff,
        code: str = "edited-after-close",
    ) -> Edit:
        last_marked = self.marked[-1].version if self.marked and change != "mechanical" else None
        marker = new.version if self._marked_late(new) else last_marked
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
        return Edit(
            finding,
            found.lines,
            old.at if old else None,
            new.at,
            marker.edited_at if marker else None,
            editor,
            copy_of(old) if old else None,
            copy_of(new),
            may_be_private=found.sees_more is not None,
        )

    def _marker_text(self, sighting: Sighting) -> str:
        if not self._marked_late(sighting):
            return "Copies of the post from after the close differ, with no edit marker"
        if at := sighting.version.edited_at:
            return f"The post was edited {self.setup.when(at)}, after the close"
        return "The post has an edit marker whose time could not be read"

    def gravest_edit(self) -> Edit | None:
        """Returns the gravest thing that the copies show."""
        # Private text can hide a change between a guest's copy and a member's, but not between two of a kind.
        viewers = sorted({s.copy.viewer for s in self.after})
        by_viewer = [[s for s in self.after if s.copy.viewer == viewer] for viewer in viewers]
        found = (
            *map(self._among_later_copies, (self.after, *by_viewer)),
            self._across_the_close(),
            self._among_undated_copies(),
            self._missing_from_the_latest(),
        )
        return min(
            (edit for edit in found if edit),
            key=lambda edit: (WORST_FIRST.index(edit.finding.severity), edit.may_be_private, edit.quiet),
            default=None,
        )

    def _private_or_edited(self, old: Sighting, new: Sighting, found: PostDiff) -> Edit:
        which, edit = ("earlier", "taken out") if found.sees_more == copy_of(old) else ("later", "added")
        message = (
            f"The {which} of two copies has orders that the other lacks, with no edit marker. "
            f"They may be private text that only one viewer could see, or may have been {edit} in between."
        )
        return self._make_edit("unknown", message, old, new, found, "edit-time-unknown")

    def _missing_from_the_latest(self) -> Edit | None:
        """Reports orders that only a logged-in viewer's copy shows: they count, but may have been edited out."""
        if self.judged.version is (latest := self.history.latest).version:
            return None
        body = self.judged.version.body
        if body and any(line.private for line in body.lines) and copy_of(latest).viewer != "member":
            return None
        found = self._compare(self.judged, latest)
        return self._private_or_edited(self.judged, latest, found) if found.sees_more else None

    def _has_lost_its_marker(self, sighting: Sighting) -> bool:
        marked_in_time = any(s.version.edited and not self._marked_late(s) for s in self.sightings)
        return marked_in_time and not sighting.version.edited

    def _among_later_copies(self, copies: Sequence[Sighting]) -> Edit | None:
        """Reports a change between copies that are all from after the close, which proves it late."""
        if not copies:
            return None
        first = copies[0]
        found, new = self._gravest_change(first, copies[1:])
        if found.sees_more:
            return self._private_or_edited(first, new, found)
        if found.change == "mechanical" and self._has_lost_its_marker(new):
            message = (
                "A copy shows other mechanics, and lacks an edit marker that an earlier copy has. "
                "Either it is older than its time says, or the post was edited silently after the close."
            )
            return self._make_edit("unknown", message, first, new, found)
        if found.change == "mechanical":
            back = ", and were later changed back" if self._compare(first, copies[-1]).is_harmless else ""
            message = f"{self._marker_text(new)}. Its mechanics changed{back}."
            return self._make_edit("mechanical", message, first, new, found)
        if found.change == "unknown":
            return self._make_edit("unknown", f"{self._marker_text(new)}. {found.doubt}", first, new, found)
        marked = [sighting for sighting in self.marked if sighting.at is not None]
        if self.baseline and (found.change or marked):
            new = marked[-1] if marked else new
            message = f"{self._marker_text(new)}. Its mechanics match the copy from the close, so it stands."
            edit = self._make_edit("story", message, first, new, self._compare(first, new))
            # Viewers see different story, and a paste takes in more than the post.
            return replace(edit, quiet=not marked and copy_of(first).viewer != copy_of(new).viewer)
        return None

    def _across_the_close(self) -> Edit | None:
        """Reports a change between a copy from before the close and a later one, which may have been in time."""
        if self.baseline is None and self.marked:
            return self._from_late_marker()
        later = self.baseline or self.straddling
        if self.prior is None or self.prior.at is None or later is None or later.at is None:
            return None
        was, now = self.prior.version, later.version
        if now.edited_at and (was.edited_at is None or now.edited_at > was.edited_at):
            return None
        found, when = self._compare(self.prior, later), self.setup.when
        if found.change is None:
            return None
        if found.sees_more:
            return self._private_or_edited(self.prior, later, found)
        message = (
            f"The actions changed with no edit marker between {when(self.prior.at)} and "
            f"{when(later.at)}, so perhaps before the close and perhaps after."
        )
        if found.change == "story":
            return replace(self._make_edit("story", message, self.prior, later, found), quiet=True)
        return self._make_edit("unknown", message, self.prior, later, found, "edit-time-unknown")

    def _from_late_marker(self) -> Edit:
        last = self.marked[-1]
        if recovered := self._from_edit_history(last):
            return recovered
        advice = "" if last.at and last.version.times_sure else f" {_ASK_FOR_TIME}"
        if self.prior is None:
            message = f"{self._marker_text(last)}, and there is no earlier copy to compare.{advice}"
            return self._make_edit("unknown", message, None, last, PostDiff())
        found, new = self._gravest_change(self.prior, self.marked)
        age = _before_or_after(self.prior.sort_time - self.close)
        if found.is_harmless:
            message = f"{self._marker_text(last)}. Its mechanics match the copy from {age} the close, so it stands."
            return self._make_edit("story", message, self.prior, new, found)
        message = (
            f"{self._marker_text(last)}. Its mechanics differ from the copy from "
            f"{age} the close, but that change may have been made in time.{advice}"
        )
        return self._make_edit("unknown", message, self.prior, new, found)

    def _from_edit_history(self, last: Sighting) -> Edit | None:
        revisions = self.evidence.revisions.get(self.history.post, ())
        in_time = [revision for revision in revisions if revision.since <= self.close]
        if not in_time or last.at is None:
            return None
        revision = max(in_time, key=lambda revision: revision.since)
        at_close = PostCopy(revision.text, copy_of(last).viewer)
        # The history leaves out silent edits, which a later copy of ours can give away.
        later = self.prior if self.prior and self.prior.earliest and self.prior.earliest > revision.since else None
        if later and not self._compare_copies(at_close, copy_of(later), False).is_harmless:
            return None
        found = self._compare_copies(at_close, copy_of(last), True)
        change = found.change or "story"
        outcome = {
            "mechanical": "its mechanics changed",
            "story": "its mechanics are as they were, so it stands",
            "unknown": "a line that may be mechanical changed",
        }
        message = f"{self._marker_text(last)}. By the forum's edit history, {outcome[change]}."
        return replace(self._make_edit(change, message, None, last, found), before=at_close)

    def _among_undated_copies(self) -> Edit | None:
        """Reports an undated copy whose date would decide. It voids nothing, but the GM is asked."""
        reference = self.baseline or self.prior or next(iter(self.undated), None)
        if reference is None or (self.marked and not self.baseline):
            return None
        marker = reference.version.changed_at
        doubtful = [
            s
            for s in self.undated
            if self._marked_late(s) or (s.sort_time > self.close and s.version.changed_at == marker)
        ]
        found, new = self._gravest_change(reference, doubtful)
        if found.sees_more:
            return self._private_or_edited(reference, new, found)
        if found.is_harmless:
            marked = next((sighting for sighting in doubtful if self._marked_late(sighting)), None)
            if marked is None:
                return None
            message = f"{self._marker_text(marked)}. Its mechanics match the copy from the close, so it stands."
            return self._make_edit("story", message, reference, marked, found)
        code = "edited-after-close" if self._marked_late(new) else "edit-time-unknown"
        message = f"An undated copy of the post shows different actions. {_ASK_FOR_TIME}"
        return self._make_edit("unknown", message, reference, new, found, code)
