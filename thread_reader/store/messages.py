"""Every attempt to send a player a message. One is recorded before it is made, so that no two senders both make it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from thread_reader.store.schema import messages, notes

Outcome = Literal["delivered", "failed", "unconfirmed"]
# The kinds of attempt that give a private answer. All others are about a turn that can still be mended.
SENT_ANSWER, COPIED_ANSWER = "private answer", "private answer by hand"
_UNDER_WAY = "sending message "


@dataclass(frozen=True)
class Attempt:
    """One attempt. `digest` identifies the notes in it. An `unconfirmed` one is under way, or was cut off."""

    id: int
    round: int
    player: str
    kind: str
    digest: str
    text: str
    at: datetime
    outcome: Outcome

    @property
    def is_answer(self) -> bool:
        return self.kind in (SENT_ANSWER, COPIED_ANSWER)


def load_attempts(connection: Connection, round_: int | None = None) -> list[Attempt]:
    """Returns the attempts of one round or of all, oldest first."""
    under_way = set(connection.execute(select(notes.c.key).where(notes.c.key.startswith(_UNDER_WAY))).scalars())
    query = select(messages).order_by(messages.c.id)
    return [
        Attempt(
            *(r.id, r.round, r.player, r.kind, r.digest, r.text, r.at),
            outcome="delivered" if r.delivered else "unconfirmed" if f"{_UNDER_WAY}{r.id}" in under_way else "failed",
        )
        for r in connection.execute(query if round_ is None else query.where(messages.c.round == round_))
    ]


def begin_attempt(connection: Connection, attempt: Attempt, after: int) -> int | None:
    """Records an attempt and returns its number, or None if the player has been written to since attempt `after`."""
    rival = (messages.c.round == attempt.round) & (messages.c.player == attempt.player) & (messages.c.id > after)
    if connection.execute(select(messages.c.id).where(rival)).first():
        return None
    row = {name: getattr(attempt, name) for name in ("round", "player", "kind", "digest", "text", "at")}
    number = connection.execute(insert(messages).values(**row, delivered=False)).lastrowid
    connection.execute(insert(notes).values(key=f"{_UNDER_WAY}{number}", at=attempt.at, text=""))
    return number


def end_attempt(connection: Connection, number: int, delivered: bool) -> None:
    connection.execute(update(messages).where(messages.c.id == number).values(delivered=delivered))
    connection.execute(delete(notes).where(notes.c.key == f"{_UNDER_WAY}{number}"))
