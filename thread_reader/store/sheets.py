"""The GM's imported sheets. One that is replaced stays on record."""

from sqlalchemy import Connection, insert, select, update

from engine.sheets import Sheet, as_value
from thread_reader.store.schema import sheets


def store_sheet(connection: Connection, sheet: Sheet) -> None:
    same = (sheets.c.round == sheet.round) & (sheets.c.table == sheet.table)
    connection.execute(update(sheets).where(same).values(replaced=True))
    connection.execute(insert(sheets).values(name=sheet.name, round=sheet.round, table=sheet.table, rows=sheet.rows))


def load_sheets(connection: Connection) -> list[Sheet]:
    stored = connection.execute(select(sheets).where(~sheets.c.replaced).order_by(sheets.c.id))
    return [
        Sheet(s.round, s.name, s.table, [{name: as_value(value) for name, value in row.items()} for row in s.rows])
        for s in stored
    ]
