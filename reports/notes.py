"""A note for each player: how the turn was read, and what could be mended."""

from dataclasses import dataclass
from datetime import datetime

from engine.judged import JudgedRound
from reports.context import Context
from reports.public import PublicTurn, public_turn


@dataclass(frozen=True)
class Notes:
    game: str
    round: int
    closed_at: datetime | None
    closed: bool
    close_sure: bool
    turns: list[PublicTurn]
    attribute_names: dict[str, str]


def notes(judged: JudgedRound, context: Context) -> Notes:
    return Notes(
        context.game,
        judged.round.number,
        judged.round.closed_at,
        judged.closed,
        judged.round.close_sure,
        [public_turn(turn) for turn in judged.turns],
        context.setup.pack_for(judged.round.number).attribute_names,
    )
