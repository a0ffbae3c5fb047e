"""How far a round has come, from waiting for its pages to being finalized."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from reports.gm.summary import summary_report
from thread_reader.closing.agenda import queue_length
from thread_reader.game_folder import Snapshot


class Stage(StrEnum):
    NOT_OPENED = "not-opened"
    WAITING = "waiting-for-pages"
    OPEN = "open"
    OPEN_FOR_SOME = "open-for-some"
    CLOSED = "closed"
    SETTLED = "settled"
    FINALIZED = "finalized"


@dataclass(frozen=True)
class Progress:
    """A round's stage. `to_settle` counts the GM's queue.

    `open_for` are the players whose own deadlines run on after the close. `closes_at` is the last of those deadlines,
    or else the round's own close if that is set.
    """

    stage: Stage
    to_settle: int = 0
    open_for: tuple[str, ...] = ()
    closes_at: datetime | None = None


def round_progress(snapshot: Snapshot, number: int) -> Progress:
    game = snapshot.game
    if number in snapshot.finals:
        return Progress(Stage.FINALIZED)
    if not game.histories or (not game.judged_rounds and number > game.rounds[-1].number + 1):
        return Progress(Stage.WAITING)
    if number > game.rounds[-1].number:
        return Progress(Stage.NOT_OPENED)
    judged = snapshot.judged(number)
    count, opens = queue_length(summary_report(judged, snapshot.context)), judged.round.opened_at
    if opens and opens > game.now:
        stage = Stage.NOT_OPENED
    elif judged.open_for:
        stage = Stage.OPEN_FOR_SOME
    elif any(finding.code == "page-missing" and finding.needs_gm for finding in judged.findings):
        stage = Stage.WAITING
    elif not judged.closed:
        stage = Stage.OPEN
    else:
        stage = Stage.CLOSED if count else Stage.SETTLED
    return Progress(stage, count, tuple(judged.open_for), max(judged.open_for.values(), default=judged.round.closed_at))
