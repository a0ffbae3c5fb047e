"""The GM's rulings. One that is undone stays on record.

The column `value` holds a ruling's value or, if it has recorded orders, a JSON object with those and the value.
"""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from engine.rulings import Anchor, Ruling
from thread_reader.store.schema import rulings

_RECORDED = ("read_as", "means")
_OPTIONS = ("amends", "replaces")


def _ruling(row: Row[Any]) -> Ruling:
    terms = json.loads(row.value) if row.value.startswith('{"read_as": ') else {"value": row.value}
    fields: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in terms.items()}
    anchor = Anchor(row.post, row.line, row.nth)
    return Ruling(row.id, row.round, row.kind, row.gm, row.reason, row.player, anchor, row.code, at=row.at, **fields)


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
    return list(map(_ruling, rows))
