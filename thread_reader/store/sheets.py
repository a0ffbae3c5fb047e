"""The GM's imported sheets."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, insert, select

from engine.ledger import Sheet, SheetRow
from thread_reader.store import schema


def store_sheet(connection: Connection, name: str, round_: int, rows: Sequence[SheetRow]) -> None:
    connection.execute(insert(schema.sheets).values(name=name, round=round_, rows=[asdict(row) for row in rows]))


def load_sheets(connection: Connection) -> list[Sheet]:
    """Every sheet is kept, but the last one given for a round is the one in force."""
    latest = {row.round: row.rows for row in connection.execute(select(schema.sheets).order_by(schema.sheets.c.id))}
    return [Sheet(round_, [SheetRow(**row) for row in rows]) for round_, rows in latest.items()]
