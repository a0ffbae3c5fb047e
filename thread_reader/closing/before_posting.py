"""What the GM should look at before posting the notes or the closer.

These words stand right beside the draft and may be copied with it, so they name no player and no secret.
"""

from collections.abc import Iterator

from engine.findings import Verdict
from engine.remedies import GmMessage
from engine.secrecy.private_text import PRIVATE_TEXT_QUESTION
from thread_reader import remedies
from thread_reader.game_folder import Snapshot


def before_posting(snapshot: Snapshot, number: int | None) -> Iterator[str]:
    """Yields a warning for each reason why the round's public results may be incomplete or may still change."""
    judged = snapshot.judged(number)
    if rounds := sorted({change.round for change in judged.earlier if change.needs_gm}):
        yield f"You have not ruled on a late change in round {', '.join(map(str, rounds))}; look at that round's edits."
    if judged.round.number in snapshot.finals:
        return
    if judged.open_for:
        yield "A later deadline is still running, so the battles and whatever needs your rolls are not settled yet."
    actions = [action for turn in judged.turns for action in turn.actions]
    if PRIVATE_TEXT_QUESTION in judged.questions:
        yield GmMessage(
            "Some turns are left out until you answer the question on private text; ", remedies.SEE_SUMMARY, "."
        )
    elif any(post.withheld for turn in judged.turns for post in turn.turn.posts):
        yield GmMessage("Some turns are left out, because they may hold private text; ", remedies.SEE_SUMMARY, ".")
    if any(question != PRIVATE_TEXT_QUESTION for question in judged.questions):
        yield GmMessage(
            "You have not answered every question, and your answers may change these results; ",
            remedies.SEE_SUMMARY,
            ".",
        )
    shows = any(f.code == "secret-shows" for turn in judged.turns for f in turn.findings)
    if shows or judged.known.news_withheld or judged.known.has_untrue_news:
        yield GmMessage(
            "A secret shows in this round's results, or holds one back; ", remedies.SEE_SUMMARY, " before you post."
        )
    if judged.closed and any(action.entry.rule.secret and action.verdict is Verdict.PENDING for action in actions):
        yield "A secret action is not entered, so any public effect of it is missing."
