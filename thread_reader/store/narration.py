"""The GM's own text for the closers. Every version stays on record, and an empty one clears its code."""

from datetime import datetime

from sqlalchemy import Connection, insert, select

from thread_reader.store.schema import narration


def store_narration(connection: Connection, round_: int, code: str, text: str, at: datetime) -> None:
    connection.execute(insert(narration).values(round=round_, code=code, text=text, at=at))


def load_narration(connection: Connection) -> dict[int, dict[str, str]]:
    rounds: dict[int, dict[str, str]] = {}
    for row in connection.execute(select(narration).order_by(narration.c.id)):
        rounds.setdefault(row.round, {})[row.code] = row.text
    return {number: {code: text for code, text in texts.items() if text} for number, texts in rounds.items()}
