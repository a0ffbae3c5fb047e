"""The GM's rulings. One that is undone stays on record.

The column `value` holds a ruling's value or, if it has recorded orders, a JSON object with those and the value.
"""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from engine.rulings import Anchor, Ruling
from thread_reader.store.schema import rulings

_RECORDED = ("read_as", "means")
_OPTIONS = ("amends", "replaces")


def _unpacked(stored: str) -> dict[str, Any]:
    terms = json.loads(stored) if stored.startswith('{"read_as": ') else {"value": stored}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in terms.items()}


def store_ruling(connection: Connection, ruling: Ruling, at: datetime) -> int:
    """Stores a ruling, and returns the number that the database gives it."""
    row = asdict(ruling) | asdict(ruling.anchor) | {"at": at}
    del row["id"], row["anchor"]
    recorded = {name: row.pop(name) for name in _RECORDED}
    options = {name: value for name in _OPTIONS if (value := row.pop(name))}
    if any(orders is not None for orders in recorded.values()):
        row["value"] = json.dumps(recorded | options | {"value": ruling.value})
    return connection.execute(insert(rulings).values(row)).lastrowid


def undo_ruling(connection: Connection, number: int, gm: str, at: datetime) -> None:
    connection.execute(update(rulings).where(rulings.c.id == number).values(undone_at=at, undone_by=gm))


def load_rulings(connection: Connection) -> list[Ruling]:
    rows = connection.execute(select(rulings).where(rulings.c.undone_at.is_(None)).order_by(rulings.c.id))
    return [
        Ruling(
            r.id,
            r.round,
            r.kind,
            r.gm,
            r.reason,
            r.player,
            Anchor(r.post, r.line, r.nth),
            r.code,
            at=r.at,
            **_unpacked(r.value),
        )
        for r in rows
    ]
