"""The GM's imported sheets, and what exports gave out. A sheet that is replaced or taken back stays on record."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from engine.ledger.sheets import CellMark, Cells, Sheet, as_value
from thread_reader.store.schema import sheets

# An export is stored as a sheet that was never in force.
_EXPORTED = sheets.c.layout["exported"].as_boolean().is_(True)


@dataclass(frozen=True)
class StoredSheet:
    """A sheet, with what is needed to compare a later one with it and to export in its layout.

    `seen` is what the spreadsheet held, also where the ledger's value stood. `matches` are the GM's headings.
    A sheet that is `replacing` was given as all of the GM's table, and `replaces` are the sheets it put out of force.
    """

    sheet: Sheet
    seen: Sequence[Cells]
    layouts: Sequence[Mapping[str, Any]] = ()
    matches: Mapping[str, str] = field(default_factory=dict)
    replacing: bool = True
    replaces: Sequence[int] = ()
    exported: bool = False
    id: int = 0


def _insert(connection: Connection, sheet: Sheet, layout: Mapping[str, Any], replaced: bool = False) -> int:
    row = {"name": sheet.name, "round": sheet.round, "table": sheet.table, "rows": sheet.rows}
    return connection.execute(insert(sheets).values(**row, layout=layout, replaced=replaced)).lastrowid


def store_sheet(connection: Connection, stored: StoredSheet) -> int:
    """Stores a sheet, and returns the number that the database gives it."""
    connection.execute(update(sheets).where(sheets.c.id.in_(stored.replaces)).values(replaced=True))
    layout = {name: getattr(stored, name) for name in ("seen", "layouts", "matches", "replacing", "replaces")}
    marks = [astuple(mark) for mark in stored.sheet.marks]
    return _insert(connection, stored.sheet, layout | {"whole": stored.sheet.whole, "marks": marks})


def store_export(connection: Connection, sheet: Sheet) -> None:
    same = (sheets.c.round == sheet.round) & (sheets.c.table == sheet.table) & (sheets.c.rows == sheet.rows)
    connection.execute(delete(sheets).where(_EXPORTED & same))
    _insert(connection, sheet, {"exported": True}, replaced=True)


def set_in_force(connection: Connection, stored: StoredSheet, in_force: bool) -> None:
    """Puts a sheet in force or out of it, and those that it replaced the other way."""
    connection.execute(update(sheets).where(sheets.c.id == stored.id).values(replaced=not in_force))
    connection.execute(update(sheets).where(sheets.c.id.in_(stored.replaces)).values(replaced=in_force))


def _cells(rows: Sequence[Mapping[str, Any]]) -> list[Cells]:
    return [{name: as_value(value) for name, value in row.items()} for row in rows]


def load_sheets(connection: Connection, exports: bool = True) -> list[StoredSheet]:
    """Returns the sheets in force and the exports, oldest first."""
    wanted, stored = ~sheets.c.replaced | _EXPORTED if exports else ~sheets.c.replaced, []
    for row in connection.execute(select(sheets).where(wanted).order_by(sheets.c.id)):
        layout = dict(row.layout or {})
        marks = [CellMark(*mark) for mark in layout.pop("marks", ())]
        sheet = Sheet(row.round, row.name, row.table, _cells(row.rows), layout.pop("whole", True), marks)
        stored.append(StoredSheet(sheet, _cells(layout.pop("seen", row.rows)), **layout, id=row.id))
    return stored
