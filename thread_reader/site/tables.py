"""The players' tables for a forum post or a public spreadsheet."""

from collections.abc import Sequence

from reports.formats.render import render
from reports.players.tables import PublicTable, public_tables
from thread_reader.errors import UserError
from thread_reader.game_folder import Snapshot
from thread_reader.site.known import known_closing, known_opening
from thread_reader.spreadsheets.cells import table_called
from thread_reader.spreadsheets.grids import Grid, Tab, as_text, as_workbook


def players_tables(snapshot: Snapshot, number: int | None = None, names: Sequence[str] = ()) -> list[PublicTable]:
    """Returns the named tables, or all: as a finalized round left them, or by default as the players have them now."""
    if number is not None and number not in snapshot.finals:
        raise UserError(f"Round {number} is not finalized, so its tables are not public yet; finalize it first.")
    ledger = known_opening(snapshot).ledger if number is None else known_closing(snapshot, number)
    wanted = {table_called(ledger.tables, name).id for name in names}
    if not (tables := [table for table in public_tables(ledger) if table.id in wanted or not wanted]):
        raise UserError("The players know nothing of those tables yet; import a sheet, or finalize a round.")
    return tables


def _lines(table: PublicTable) -> Grid:
    return [list(line) for line in (table.headings, *table.rows)]


def tables_csv(tables: Sequence[PublicTable]) -> bytes:
    """Returns one table as CSV, or several stacked under their names, with the mark by which Excel knows UTF-8."""
    stacked = [line for table in tables for line in ([], [table.name], *_lines(table))]
    return as_text(stacked[2 if len(tables) == 1 else 1 :], ",").encode("utf-8-sig")


def tables_workbook(tables: Sequence[PublicTable]) -> bytes:
    return as_workbook([Tab(table.name, _lines(table)) for table in tables])


def tables_bbcode(tables: Sequence[PublicTable]) -> str:
    return render("tables", tables, "bbcode")
