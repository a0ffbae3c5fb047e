"""Findings on a round whose opening or close is in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine import remedies
from engine.findings import Finding, Verdict
from engine.rounds.rounds import Round
from engine.turns.timeline import Timeline
from engine.turns.turn import TurnPost


def _page_of_the_close(round_: Round, timeline: Timeline) -> str:
    notices = (post for post in timeline.posts_in(round_) if post.posted_at == round_.closed_at)
    return next((f"page {post.latest.copy.number}" for post in notices if post.latest.copy.whole), "that page")


def about_notices(round_: Round, timeline: Timeline) -> Iterator[Finding]:
    doubts = list(round_.doubts)
    if round_.stale_close and round_.close_from not in ("notice", "config"):
        doubts.append(
            f"The notice of {round_.stale_close} closes an earlier round, so it was not taken to close this one."
        )
    for doubt in doubts:
        yield Finding("round-unclear", "warning", f"{doubt} To settle it, {remedies.GIVE_CLOSING_TIME}.")
    if round_.questions:
        return
    if round_.opened_at is None and round_.closed_at is None:
        message = (
            "No opening or closing notice by a GM was found, so all posts count as one open round. "
            f"Check {remedies.GMS_SETTING}, or give the round's times there."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "notice" and not round_.close_sure:
        message = (
            "The time of the close is a guess, since it is not known when its page was saved. "
            f"Import {_page_of_the_close(round_, timeline)} again {remedies.WITH_TIME_OF_SAVING}."
        )
        yield Finding("round-unclear", "warning", message)
    elif round_.close_from == "next-opener" and round_.close_sure:
        message = (
            "No closing notice was found, so the round counts as open until the next opener. "
            f"If it closed sooner, {remedies.GIVE_THE_TIME}."
        )
        yield Finding("round-unclear", "info", message)


def held_back(posts: Sequence[TurnPost], round_: Round, timeline: Timeline) -> list[TurnPost]:
    """One player's posts. One that may be their turn for the next round is neither late nor a second list yet."""
    held = list(posts)
    for index, post in enumerate(posts):
        follows = round_.may_end_at and timeline.posts[post.id].posted_at >= round_.may_end_at
        if follows and not post.withdrawn and (post.findings if post.late else index and post.reading.actions):
            message = "This post waits for your answer on whether the next round had opened before it."
            waits = Finding("round-unclear", "info", message, effect=Verdict.PENDING, post=post.id)
            held[index] = replace(post, late=True, faults=(waits,), edit=None)
    return held
