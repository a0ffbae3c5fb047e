"""What a round's evidence lacks, said once for the whole round."""

from collections.abc import Iterator, Sequence

from engine.coverage import Gap, describe
from engine.evidence import Evidence
from engine.findings import Finding
from engine.history import History
from engine.judged import JudgedTurn
from engine.readings import reading_of
from engine.rounds import Round
from engine.setup import Setup


def round_findings(
    round_: Round,
    closed: bool,
    turns: Sequence[JudgedTurn],
    strays: Sequence[tuple[History, str]],
    gaps: Sequence[Gap],
    evidence: Evidence,
    setup: Setup,
) -> Iterator[Finding]:
    """`strays` are the round's posts by people who have no turn in it."""
    stored = {(copy.thread, copy.number) for copy in evidence.copies if copy.whole}
    pasted = {copy.thread for copy in evidence.copies} - {thread for thread, _ in stored}
    for gap in gaps:
        if gap.thread in pasted:
            yield Finding(
                "page-missing",
                "info",
                "Only single posts are stored, so nobody is marked as silent and no deletion can be seen.",
            )
        elif gap.touches(round_.opened_at, round_.closed_at) and (
            closed or gap.before or (gap.thread, gap.pages[-1]) not in stored
        ):
            yield Finding(
                "page-missing",
                "warning",
                f"Posts of this round may be missing. Fetch or save {describe(gap, evidence)}.",
            )
    doubts = list(round_.doubts)
    if round_.stale_close and round_.close_from not in ("notice", "config"):
        doubts.append(
            f"The notice of {round_.stale_close} closes an earlier round, so it was not taken to close this one."
        )
    for doubt in doubts:
        yield Finding(
            "round-unclear", "warning", f"{doubt} To settle it, give this round's `closes` time in the config."
        )
    if round_.opened_at is None and round_.closed_at is None:
        message = (
            "No opening or closing notice by a GM was found, so all posts count as one open round. "
            "Check `gms` in the config, or give the round's times there."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "next-opener":
        message = (
            "No closing notice was found, so the round counts as open until the next opener. "
            "If it closed sooner, give the time in the config."
        )
        yield Finding("round-unclear", "info", message)
    for history, author in strays:
        reading = reading_of(history.latest.version.body, setup.pack)
        if reading is None:
            yield Finding("post-unreadable", "warning", f"A post by {author} could not be read.", post=history.post)
        elif reading.unread:
            message = f"{author} has no turn in this round, but wrote a line that looks like an action."
            yield Finding("unread-line", "warning", message, post=history.post, line=reading.unread[0].text)
    if reported := sum(
        action.throw.source == "self-reported" and action.entry.rule.rolled for turn in turns for action in turn.actions
    ):
        dice = [thread for thread in evidence.threads if thread.role == "dice"]
        why = (
            "there is no dice thread in the config"
            if not dice
            else "their pages are not stored"
            if all(t.shows_dice for t in dice)
            else "this forum's dice cannot be read"
        )
        yield Finding(
            "self-reported", "info", f"{reported} of the round's results are taken as the players report them: {why}."
        )
