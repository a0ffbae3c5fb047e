"""What a round's evidence lacks, said once for the whole round."""

from collections.abc import Iterator, Sequence

from engine import remedies
from engine.evidence.coverage import describe
from engine.evidence.history import History
from engine.evidence.readings import notices_if_readable, reading_of, rolls_if_readable
from engine.findings import Finding
from engine.judging.round_doubts import about_notices
from engine.judging.setup_doubts import about_the_setup
from engine.ledger.ledger import bare_name
from engine.rounds.rounds import Round
from engine.turns.timeline import Timeline, during
from engine.verdicts.results import JudgedTurn


def _about_takeovers(turns: Sequence[JudgedTurn]) -> Iterator[Finding]:
    silent = {bare_name(turn.turn.realm.known_as): turn.player for turn in turns if not turn.turn.posts}
    for turn in (turn for turn in turns if turn.actions):
        if former := silent.get(bare_name(name := turn.turn.realm.known_as)):
            message = (
                f"{turn.player} posts as {name}, which is {former}'s realm. If they took it over, hand it to them."
            )
            yield Finding("setup-doubtful", "info", message)


def round_findings(
    round_: Round, turns: Sequence[JudgedTurn], strays: Sequence[History], timeline: Timeline
) -> Iterator[Finding]:
    """`strays` are the round's posts by people who have no turn in it."""
    yield from about_the_setup(turns, timeline)
    yield from _about_takeovers(turns)
    yield from _about_pages(round_, timeline)
    yield from about_notices(round_, timeline)
    yield from _about_posts(turns, strays, timeline)
    yield from _about_crashes(round_, timeline)


def _about_pages(round_: Round, timeline: Timeline) -> Iterator[Finding]:
    evidence, gaps, closed = timeline.evidence, timeline.gaps_in("actions"), timeline.is_closed(round_)
    stored = {(copy.thread, copy.number) for copy in evidence.copies if copy.whole}
    pasted = {copy.thread for copy in evidence.copies} - {thread for thread, _ in stored}
    for gap in gaps:
        if gap.thread in pasted:
            yield Finding(
                "page-missing",
                "info",
                "Only single posts are stored, so nobody is marked as silent and no deletion can be seen.",
            )
        elif gap.touches(round_.earliest, round_.closed_at) and (
            closed or gap.before or (gap.thread, gap.pages[-1]) not in stored
        ):
            yield Finding(
                "page-missing",
                "warning",
                f"Posts of this round may be missing. Fetch or save {describe(gap, evidence)}.",
            )


def _about_posts(turns: Sequence[JudgedTurn], strays: Sequence[History], timeline: Timeline) -> Iterator[Finding]:
    evidence, setup = timeline.evidence, timeline.setup
    for history in strays:
        author = timeline.author(history)
        reading = reading_of(history.latest.version.text, setup.pack)
        if reading is None:
            yield Finding("post-unreadable", "warning", f"A post by {author} could not be read.", post=history.post)
        elif reading.unread:
            message = f"{author} has no turn in this round, but wrote a line that looks like an action."
            yield Finding("unread-line", "warning", message, post=history.post, line=reading.unread[0].text)
    if reported := sum(
        action.roll.source == "self-reported" and action.entry.rule.rolled for turn in turns for action in turn.actions
    ):
        dice = [thread for thread in evidence.threads if thread.role == "dice"]
        why = (
            str(remedies.NO_DICE_THREAD)
            if not dice
            else "their pages are not stored"
            if all(t.shows_dice for t in dice)
            else "this forum's dice cannot be read"
        )
        yield Finding(
            "self-reported", "info", f"{reported} of the round's results are taken as the players report them: {why}."
        )


def _about_crashes(round_: Round, timeline: Timeline) -> Iterator[Finding]:
    """A post on which the reading of rolls or notices broke would otherwise pass for one that has none."""
    pack = timeline.setup.pack
    for history in (history for history in during(round_, timeline.histories) if not history.gone):
        text, author = history.latest.version.text, timeline.author(history)
        lost = "rolls" if history.thread.role == "dice" and rolls_if_readable(text, pack) is None else None
        if history.thread.role == "actions" and author in timeline.members.gms:
            lost = "notices" if notices_if_readable(text, pack) is None else None
        if lost:
            message = f"The reader broke on a post by {author}, so any {lost} in it are unknown. Please look at it."
            yield Finding("check-failed", "warning", message, post=history.post)
