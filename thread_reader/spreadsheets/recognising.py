"""Which tables a file or a paste holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from engine.rules.table_schema import Table, in_use
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.files import decode, too_large
from thread_reader.spreadsheets.cells import Spelling, our_headings, table_called
from thread_reader.spreadsheets.grids import (
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_SHEET,
    PASTED_CELLS,
    Tab,
    as_subject,
    cell_name,
    text_readings,
)
from thread_reader.spreadsheets.layouts import Matches, TableFinder, TableLayout, heading_key
from thread_reader.spreadsheets.reading import NO_PLAYER
from thread_reader.store.sheets import StoredSheet


@dataclass(frozen=True)
class SheetInput:
    """A file's bytes, or pasted cells as text, with what the GM says of them.

    `columns` maps a heading of theirs to our column, or to "" for one to leave out. `extent` says whether the rows
    are the whole table or a part; by default a file is whole, and a paste is a part unless it covers the earlier sheet.
    `open_table` is the one that the GM had before them. Cells are taken for it unless they fit another table better.
    """

    data: bytes | str
    name: str = PASTED_CELLS
    table: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    extent: Literal["whole", "part"] | None = None
    open_table: str | None = None


@dataclass(frozen=True)
class Recognised:
    layouts: Sequence[TableLayout]
    matches: Matches
    tabs: Sequence[Tab]
    notes: Sequence[str]


def own_sheet(stored: Sequence[StoredSheet], table: Table) -> StoredSheet | None:
    """Returns the import that last showed how the GM lays a table out."""
    sheets = [each for each in stored if each.sheet.table == table.id and each.layouts]
    return next((each for each in reversed(sheets) if each.replacing), next(iter(sheets), None))


def remembered_matches(stored: Sequence[StoredSheet], table: Table) -> dict[str, str]:
    return {heading: ours for s in stored if s.sheet.table == table.id for heading, ours in s.matches.items()}


def _matches(offer: SheetInput, stored: Sequence[StoredSheet], table: Table) -> dict[str, str]:
    matches = remembered_matches(stored, table)
    for theirs, ours in offer.columns.items():
        if (column := table.column(ours) if ours else None) or not ours:
            matches[heading_key(theirs)] = column.id if column else ""
    return matches


def _check_columns(offer: SheetInput, layouts: Sequence[TableLayout], tables: Mapping[str, Table]) -> None:
    for theirs, ours in offer.columns.items():
        having = [tables[each.table] for each in layouts if heading_key(theirs) in map(heading_key, each.headings)]
        if layouts and not having:
            raise UsageError(f"No column of {offer.name} is headed “{theirs}”; check its spelling.")
        if ours and not any(table.column(ours) for table in having or tables.values()):
            names = our_headings(having[0]) if having else []
            remedy = f"use one of: {', '.join(names)}" if names else "`thread-reader ledger export --all` shows them"
            raise UsageError(f"The ledger has no column “{ours}” there; {remedy}.")


def readings(offer: SheetInput) -> list[list[Tab]]:
    """Returns each way of reading an offer: a workbook's tabs, or a text under each separator."""
    data = offer.data.encode() if isinstance(offer.data, str) else offer.data
    if len(data) > MAX_SHEET:
        raise too_large(as_subject(offer.name), MAX_SHEET)
    if data.startswith(b"\xd0\xcf"):
        raise UserError(f"{offer.name} is in the old Excel format, or has a password; save it as plain XLSX or CSV.")
    if data.startswith(b"PK\x03\x04"):
        from thread_reader.spreadsheets.workbooks import read_workbook

        return [read_workbook(data, offer.name)]
    return [[tab] for tab in text_readings(decode(data), offer.name)]


def _left_out(tabs: Sequence[Tab], layouts: Sequence[TableLayout], only: Table | None) -> Iterator[str]:
    used = {layout.tab for layout in layouts}
    if not only and (unused := [tab.name for tab in tabs if tab.name and tab.lines and tab.name not in used]):
        yield f"These tabs were not used: {', '.join(unused)}."
    for tab in (tab for tab in tabs if tab.name in used):
        if tab.hidden:
            yield f"The tab {tab.name} is hidden, and was read too; delete it if it is out of date."
        if tab.cut:
            yield (
                f"Only the first {MAX_ROWS:,} rows and {MAX_COLUMNS} columns of the tab {tab.name} were read; "
                "move anything that you need beyond them to a tab of its own."
            )


def _under_old_headings(ways: Sequence[Sequence[Tab]], own: StoredSheet | None) -> list[TableLayout]:
    """Returns the GM's last layout for rows copied without their headings, if they are just as wide."""
    for old in (TableLayout(**stored) for stored in own.layouts[:1]) if own else ():
        for tab in (tab for tabs in ways for tab in tabs):
            if {len(line) for line in tab.lines if any(line)} == {len(old.columns)}:
                lines, above = [*old.heading_lines, *tab.lines], len(old.heading_lines)
                return [replace(old, tab="", lines=lines, header=above - 1, start=-above, formulas=None)]
    return []


def _strength(layouts: Sequence[TableLayout]) -> int:
    return sum(layout.strength for layout in layouts)


def recognise(offer: SheetInput, stored: Sequence[StoredSheet], spelling: Spelling) -> Recognised:
    tables = in_use(spelling.ledger.tables)
    only = table_called(tables, offer.table) if offer.table else None
    matches = {table.id: _matches(offer, stored, table) for table in tables.values()}
    ways = readings(offer)

    def best_layouts(named: Table | None) -> list[TableLayout]:
        finder = TableFinder(spelling, matches, named)
        found = [[layout for tab in tabs for layout in finder.layouts(tab)] for tabs in ways]
        if named and not any(found) and isinstance(offer.data, str):
            return _under_old_headings(ways, own_sheet(stored, named))
        return max(found, key=_strength, default=[])

    layouts = [layout for layout in best_layouts(only) if not only or layout.table == only.id]
    if not only and (open_table := tables.get(offer.open_table or "")):
        likely = best_layouts(open_table)
        # Any headings at all can be read as a grid, so a list that is wholly understood comes first.
        understood = layouts and all(all(each.columns) for each in layouts) and any(each.across for each in likely)
        if _strength(likely) >= _strength(layouts) and not understood:
            layouts = likely
    _check_columns(offer, layouts, tables)
    for tab in ways[0] if ways and not layouts else ():
        for place, fault in tab.faults.items():
            if place[0] == 0:
                raise UserError(
                    f"No headings were found in {offer.name}. Cell {cell_name(place)} of the tab {tab.name} {fault}."
                )
    if not layouts and only:
        keys = [column.name for column in only.key_columns]
        raise UserError(
            f"There is no column headed {' and '.join(keys)} in {offer.name}; include the row of headings, or ",
            remedies.MATCH_HEADING.format(heading=keys[0]),
            ".",
        )
    if not layouts:
        raise UserError(f"{as_subject(offer.name)} {NO_PLAYER}. If it is another table, ", remedies.NAME_TABLE, ".")
    return Recognised(layouts, matches, ways[0], list(_left_out(ways[0], layouts, only)))
