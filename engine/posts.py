"""Whether a post is part of a turn, and whether it was on time, edited or deleted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256

from engine.coverage import Gap, describe
from engine.edits import Edit, late_edit
from engine.evidence import Evidence
from engine.findings import Finding, Verdict
from engine.history import History
from engine.readings import reading_of
from engine.rulings import line_key
from engine.setup import Setup
from engine.turn import TurnPost
from grammar.limits import LIMITS
from grammar.reading import Reading


def readings(history: History, setup: Setup) -> list[Reading]:
    return [reading for version in history.versions if (reading := reading_of(version.text, setup.pack))]


def is_turn(history: History, setup: Setup, is_gm: bool, plays: bool) -> bool:
    """Organizations post in the players' format, so a GM's post is a turn only with a ruler's scores on it."""
    versions = readings(history, setup)
    if is_gm:
        return any(reading.actions and reading.scores for reading in versions)
    if plays and (
        not versions
        or any(
            reading.unread or any(not p.guess for p in reading.passages if p.role == "non-action")
            for reading in versions
        )
    ):
        return True
    return any(reading.actions or (reading.unread and reading.scores) for reading in versions)


def _deletion(history: History, close: datetime | None, replaced: bool, setup: Setup) -> Finding:
    assert history.gone is not None
    seen, missed = history.gone
    message = f"The post was last seen {setup.when(seen)} and was gone by {setup.when(missed)}"
    if close is None or missed <= close:
        return Finding(
            "post-deleted",
            "info" if replaced else "warning",
            f"{message}. Its actions do not count.",
            post=history.post,
        )
    after = history.seen_after(close)
    message += ", so it was deleted after the close." if after else ", so perhaps before the close and perhaps after."
    if replaced and not after:
        return Finding("post-deleted", "info", f"{message} A later post takes its place.", post=history.post)
    return Finding(
        "post-deleted",
        "error" if after else "warning",
        f"{message} Its actions are shown as last seen.",
        effect=Verdict.GM_DECIDES,
        post=history.post,
    )


def _lateness(
    history: History, close: datetime, reading: Reading, gaps: Sequence[Gap], evidence: Evidence, setup: Setup
) -> Finding:
    if gap := next((gap for gap in gaps if gap.before and gap.touches(close, history.posted_at)), None):
        message = (
            "This post may belong to a later round, whose opener is not stored. "
            f"Fetch or save {describe(gap, evidence)}."
        )
        return Finding("page-missing", "warning", message, effect=Verdict.GM_DECIDES, post=history.post)
    message = f"Posted {setup.when(history.posted_at)}, after the close at {setup.when(close)}."
    if not history.times_sure:
        message += " That time is a guess: import the page again with --seen-at."
        return Finding(
            "posted-after-close", "warning", message, effect=Verdict.GM_DECIDES, post=history.post, undated=True
        )
    return Finding(
        "posted-after-close",
        "error" if reading.actions else "warning",
        message,
        effect=Verdict.INVALID,
        post=history.post,
    )


def _digest(history: History, evidence: Evidence) -> str:
    """A ruling on an edit is stored with this, so the way that it is made must not change."""
    lines = body.lines if (body := history.latest.version.body) else ()
    words = line_key(" ".join(line.text for line in lines))
    links = [evidence.address(link.href).post for line in lines for link in line.links]
    return sha256(f"{words} {links}".encode()).hexdigest()


def turn_posts(
    posts: Sequence[History],
    close: datetime | None,
    gaps: Sequence[Gap],
    evidence: Evidence,
    setup: Setup,
    is_author: Callable[[str], bool],
) -> tuple[list[TurnPost], list[Edit]]:
    """One player's posts of a round. `close` is None while the round is open."""
    found, edits = [], []
    for index, history in enumerate(posts):
        reading = reading_of(history.latest.version.text, setup.pack)
        post = TurnPost(history.post, reading or Reading())
        findings = []
        if reading is None:
            message = f"The post is not counted: its formatting is too deep to read, or it has more than {LIMITS}."
            findings.append(Finding("post-unreadable", "warning", message, post=post.id))
        if close is not None and history.posted_at > close:
            if history.gone:
                continue
            findings += [_lateness(history, close, post.reading, gaps, evidence, setup)] * bool(
                post.reading.actions or post.reading.non_actions
            )
            post = replace(post, late=True)
        elif history.gone:
            replaced = any(
                not later.gone and (close is None or later.posted_at <= close) for later in posts[index + 1 :]
            )
            deletion = _deletion(history, close, replaced, setup)
            edits.append(Edit(deletion, before_at=history.gone[0], after_at=history.gone[1]))
            findings.append(deletion)
            post = replace(post, withdrawn=deletion.effect is None)
        elif close is not None and (edit := late_edit(history, close, evidence, setup, is_author)):
            if edit.finding.change == "story" and setup.pack.chosen("late_edit") == "any":
                message = "The post was edited after the close. Only its story changed, but this game voids any edit."
                edit = replace(
                    edit, finding=replace(edit.finding, severity="error", effect=Verdict.INVALID, message=message)
                )
            edits.append(edit)
            findings.append(edit.finding)
            post = replace(post, before_edit=edit.before, digest=_digest(history, evidence))
        found.append(replace(post, findings=tuple(findings)))
    return found, edits
