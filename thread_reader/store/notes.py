"""Short texts with a time, stored by key: the last poll, the alerts sent, the map's colours and the like."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from thread_reader.store import schema
from thread_reader.store.database import Database


@dataclass(frozen=True)
class Note:
    at: datetime
    text: str


class NoteStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> Note | None:
        with self._database.reading() as connection:
            row = connection.execute(select(schema.notes).where(schema.notes.c.key == key)).first()
        return Note(row.at, row.text) if row else None

    def texts_under(self, prefix: str) -> dict[str, str]:
        """Returns the texts whose keys start with a prefix, by the rest of the key."""
        with self._database.reading() as connection:
            rows = connection.execute(select(schema.notes).where(schema.notes.c.key.startswith(prefix)))
            return {row.key.removeprefix(prefix): row.text for row in rows}

    def put(self, key: str, at: datetime, text: str = "") -> None:
        with self._database.writing() as connection:
            connection.execute(insert(schema.notes).prefix_with("OR REPLACE").values(key=key, at=at, text=text))

    def drop(self, key: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(schema.notes).where(schema.notes.c.key == key))
