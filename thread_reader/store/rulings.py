"""The GM's rulings. One that is undone stays on record."""

from dataclasses import asdict
from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from engine.rulings import Anchor, Ruling
from thread_reader.store.schema import rulings


def store_ruling(connection: Connection, ruling: Ruling, at: datetime) -> int:
    """Stores a ruling, and returns the number that the database gives it."""
    row = asdict(ruling) | asdict(ruling.anchor) | {"at": at}
    del row["id"], row["anchor"]
    return connection.execute(insert(rulings).values(row)).lastrowid


def undo_ruling(connection: Connection, number: int, gm: str, at: datetime) -> None:
    connection.execute(update(rulings).where(rulings.c.id == number).values(undone_at=at, undone_by=gm))


def load_rulings(connection: Connection) -> list[Ruling]:
    rows = connection.execute(select(rulings).where(rulings.c.undone_at.is_(None)).order_by(rulings.c.id))
    return [
        Ruling(r.id, r.round, r.kind, r.gm, r.reason, r.player, Anchor(r.post, r.line, r.nth), r.code, r.value)
        for r in rows
    ]
