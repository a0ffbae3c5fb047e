"""Whether a post is part of a turn, and whether it was on time, edited or deleted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from hashlib import sha256

from engine import remedies
from engine.crashes import crash_finding
from engine.evidence.comparison import ChangedLine
from engine.evidence.copies import Evidence, Text, Version
from engine.evidence.coverage import Gap, describe_gap
from engine.evidence.edits import Edit, EditCheck
from engine.evidence.history import History, Sighting
from engine.evidence.judged_copy import copies_of_the_text, copy_of
from engine.evidence.readings import reading_of
from engine.findings import Finding, Verdict
from engine.rulings import EDIT_CODES, Ruling, line_key
from engine.setup import Setup
from engine.turns.merge_posts import retractions
from engine.turns.turn import TurnPost
from grammar.limits import LIMITS
from grammar.markup.body import Body
from grammar.reading import Reading, Role


def version_readings(history: History, setup: Setup) -> list[Reading]:
    """Returns the reading of each version of a post that can be read."""
    return [reading for version in history.versions if (reading := reading_of(version.text, setup.pack))]


def is_turn(history: History, setup: Setup, is_gm: bool, plays: bool) -> bool:
    """Whether a post is part of a turn. Less is needed for that if its author already `plays`."""
    versions = version_readings(history, setup)
    if is_gm:
        # Organizations post in the players' format, so a GM's post is a turn only with a ruler's scores on it.
        return any(reading.actions and reading.scores for reading in versions)
    if any(reading.actions or (reading.unread and reading.scores) for reading in versions):
        return True
    non_actions = (p.role is Role.NON_ACTION and not p.guess for reading in versions for p in reading.passages)
    may_give_orders = (each.unread or each.has_changes or retractions(each, setup.pack) for each in versions)
    return plays and (len(versions) < len(history.versions) or any(non_actions) or any(may_give_orders))


def _digest(version: Version, evidence: Evidence) -> str:
    """Returns a digest of a version's words and links. Rulings on edits are stored with it, so it must not change."""
    lines = body.lines if (body := version.body) else ()
    words = line_key(" ".join(line.text for line in lines))
    links = [evidence.address(link.href).post for line in lines for link in line.links]
    return sha256(f"{words} {links}".encode()).hexdigest()


def _voiding_story_edit(edit: Edit) -> Edit:
    """Applies the house rule that voids any edit. Only the author's marker proves one: a forum may reword a post."""
    if edit.marker_at is not None and edit.editor is None:
        message = "The post was edited after the close. Only its story changed, but this game voids any edit."
        return replace(edit, finding=replace(edit.finding, severity="error", effect=Verdict.INVALID, message=message))
    message = "The post's story changed after the close, perhaps by no edit of the player's. This game voids any edit."
    return replace(edit, finding=replace(edit.finding, severity="warning", effect=Verdict.GM_DECIDES, message=message))


def _faults_of_text(post: str, text: Text, reading: Reading | None, is_pasted: bool) -> Iterator[Finding]:
    if reading is None:
        message = (
            f"The post is not counted: it has more than {LIMITS}, its formatting is too deep, or the reader broke."
        )
        yield Finding("post-unreadable", "warning", message, post=post)
    elif is_pasted and (body := text.body):
        yield from unclear_quotes(post, body, reading)


def unclear_quotes(post: str, body: Body, reading: Reading) -> Iterator[Finding]:
    """Yields a question if pasted text does not show whether some of its orders are quoted."""
    places = [order.place for order in reading.actions] + [order.place for order in reading.non_actions]
    if any(body.lines[place.line].may_be_quoted for place in places):
        message = (
            "This pasted post may quote another, and the copy does not show which lines are quoted. "
            "Are its orders the player's own? If only some are, paste it again without the quote."
        )
        yield Finding("quote-unclear", "warning", message, effect=Verdict.GM_DECIDES, post=post)


def _as_removed(reading: Reading) -> tuple[ChangedLine, ...]:
    """Returns each line of a deleted post as one that was taken out."""
    story = (Role.STORY, Role.HEADING, Role.BOOKKEEPING)
    return tuple(ChangedLine(p.text, "", "story" if p.role in story else "mechanical") for p in reading.passages)


@dataclass(frozen=True)
class PlayerPosts:
    """Reads one player's posts of a round. `close` is None while the round is open. `rulings` are on that player."""

    close: datetime | None
    gaps: Sequence[Gap]
    evidence: Evidence
    setup: Setup
    rulings: Sequence[Ruling]
    is_author: Callable[[str], bool]

    def _digest(self, same: Sequence[Sighting]) -> str:
        """Returns the digest of a copy, by choice one that was ruled on: a ruling covers all renderings of a text."""
        digests = [_digest(version, self.evidence) for version in dict.fromkeys(s.version for s in same)]
        ruled = (ruling.anchor.line for ruling in reversed(self.rulings) if ruling.code in EDIT_CODES)
        return next((digest for digest in ruled if digest in digests), None) or digests[0]

    def _with_edit(self, post: TurnPost, history: History, same: Sequence[Sighting], close: datetime) -> TurnPost:
        edit = EditCheck(history, same[0], close, self.evidence, self.setup, self.is_author).gravest_edit()
        if edit is None:
            return post
        if edit.finding.change == "story" and not edit.quiet and self.setup.pack.chosen("late_edit") == "any":
            edit = _voiding_story_edit(edit)
        before = reading_of(edit.before.text, self.setup.pack) if edit.before else None
        return replace(post, edit=edit, before_edit=before, digest=self._digest(same))

    def _deletion(self, history: History, replaced: bool) -> Finding:
        assert history.gone is not None
        seen, missed = history.gone
        deleted = partial(Finding, "post-deleted", post=history.post)
        message = f"The post was last seen {self.setup.when(seen)} and was gone by {self.setup.when(missed)}"
        if self.close is None or missed <= self.close:
            return deleted("info" if replaced else "warning", f"{message}. Its actions do not count.")
        after = history.seen_after(self.close)
        message += (
            ", so it was deleted after the close." if after else ", so perhaps before the close and perhaps after."
        )
        if replaced and not after:
            return deleted("info", f"{message} A later post takes its place.")
        message += " Its actions are shown as last seen."
        return deleted("error" if after else "warning", message, effect=Verdict.GM_DECIDES)

    def _lateness(self, history: History, close: datetime, reading: Reading) -> Finding:
        if gap := next((gap for gap in self.gaps if gap.before and gap.overlaps(close, history.posted_at)), None):
            pages = describe_gap(gap, self.evidence)
            message = f"This post may belong to a later round, whose opener is not stored. Fetch or save {pages}."
            return Finding("page-missing", "warning", message, effect=Verdict.GM_DECIDES, post=history.post)
        late = partial(Finding, "posted-after-close", post=history.post)
        message = f"Posted {self.setup.when(history.posted_at)}, after the close at {self.setup.when(close)}."
        if not history.times_sure:
            message += f" That time is a guess: give its page's time {remedies.WITH_SET_TIME}."
            return late("warning", message, effect=Verdict.GM_DECIDES, undated=True)
        return late(
            "error" if reading.actions and not reading.is_unsure else "warning", message, effect=Verdict.INVALID
        )

    def _post(self, history: History, replaced: bool) -> TurnPost:
        close, pack = self.close, self.setup.pack
        same = copies_of_the_text(history, close, pack, self.evidence.address)
        reading = reading_of(text := same[0].version.text, pack)
        faults = tuple(_faults_of_text(history.post, text, reading, same[0].is_pasted))
        post = TurnPost(history.post, reading or Reading(), faults, sighting=same[0])
        if close is not None and history.posted_at > close:
            late = self._lateness(history, close, post.reading)
            has_orders = post.reading.actions or post.reading.non_actions
            return replace(post, late=True, faults=(*faults, late) if has_orders else faults)
        if history.gone:
            deletion = self._deletion(history, replaced)
            edit = Edit(deletion, _as_removed(post.reading), *history.gone, before=copy_of(same[0]))
            return replace(post, edit=edit, withdrawn=deletion.effect is None)
        return post if close is None else self._with_edit(post, history, same, close)

    def _guarded(self, history: History, replaced: bool) -> TurnPost:
        try:
            return self._post(history, replaced)
        except Exception as error:
            fault = replace(crash_finding("post", error), effect=Verdict.GM_DECIDES, post=history.post)
            reading = reading_of(history.latest.version.text, self.setup.pack)
            return TurnPost(history.post, reading or Reading(), (fault,), sighting=history.latest)

    def read(self, posts: Sequence[History]) -> list[TurnPost]:
        """Returns the posts in order, without those that were both late and deleted."""
        in_time = [self.close is None or history.posted_at <= self.close for history in posts]
        last = max((n for n, history in enumerate(posts) if in_time[n] and not history.gone), default=-1)
        return [self._guarded(post, n < last) for n, post in enumerate(posts) if in_time[n] or not post.gone]
