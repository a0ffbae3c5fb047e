"""A note for each player: how the turn was read, and what to correct."""

from dataclasses import dataclass
from datetime import datetime

from reports.context import Context
from reports.public import PublicTurn, PublicView


@dataclass(frozen=True)
class NotesReport:
    game: str
    round: int
    closed_at: datetime | None
    closed: bool
    close_sure: bool
    turns: list[PublicTurn]
    attribute_names: dict[str, str]
    open_for: dict[str, datetime]


def notes_report(view: PublicView, context: Context) -> NotesReport:
    return NotesReport(
        context.game,
        view.round.number,
        view.round.closed_at,
        view.closed,
        view.round.close_sure,
        [turn for turn in view.turns if not turn.played_by_gm],
        context.setup.pack_for(view.round.number).attribute_names,
        view.open_for,
    )
