"""Writes the ledger out for a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from engine.ledger.ledger import Row
from engine.ledger.sheets import Cells, Sheet
from engine.rules.table_schema import REALMS, Key, Table, Value, in_use
from reports.gm.ledger import cell_source
from reports.wording import some_of
from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.spreadsheets.cells import Spelling, our_headings, table_called
from thread_reader.spreadsheets.comparing import PastValues
from thread_reader.spreadsheets.grids import Grid, Tab, as_text, as_workbook
from thread_reader.spreadsheets.layouts import TableLayout
from thread_reader.spreadsheets.own_layout import OwnTable, own_tables
from thread_reader.spreadsheets.recognising import own_sheet, remembered_matches
from thread_reader.spreadsheets.views import round_ledger
from thread_reader.store.sheets import load_sheets, store_export

_CHANGES = ("Table", "Row", "Column", "Was", "Now", "Set by", "Link")
_TO_KEEP_FORMULAS = "export only the changes, not in your own layout, and type those in"


@dataclass(frozen=True)
class ExportedTable:
    """One table. It is `titled` if its lines have a title of the GM's above the headings."""

    table: Table
    tab: str
    lines: Grid
    titled: bool = False


@dataclass
class Export:
    """Tables, or else a list of `changes`. `given` are the values that it gives out, for `note_export`."""

    parts: list[ExportedTable] = field(default_factory=list)
    changes: Grid = field(default_factory=list)
    given: list[Sheet] = field(default_factory=list)

    def text(self, separator: str = ",") -> str:
        """Returns CSV, or with a tab as the separator, cells to paste. Tables are stacked under their titles."""
        return as_text(self.changes or _stacked(self.parts), separator)

    def workbook(self) -> bytes:
        names = dict.fromkeys(part.tab for part in self.parts)
        tabs = [Tab(name, _stacked([part for part in self.parts if part.tab == name])) for name in names]
        return as_workbook(tabs or [Tab("Changes", self.changes)])


def _stacked(parts: Sequence[ExportedTable]) -> Grid:
    lines: Grid = []
    for part in parts:
        title = [[part.table.name]] if len(parts) > 1 and not part.titled else []
        lines += [[], *title, *part.lines]
    return lines[1:]


def _given_rows(table: Table, cells: Iterable[tuple[Row, str]]) -> list[Cells]:
    rows: dict[Key, dict[str, Value]] = {}
    for row, name in cells:
        given = rows.setdefault(row.key, dict(zip((column.id for column in table.key_columns), row.key, strict=True)))
        if (value := row.value(name)) is not None:
            given[name] = value
    return list(rows.values())


def _standard_lines(table: Table, spelling: Spelling) -> Grid:
    lines = [our_headings(table)]
    for row in spelling.ledger.sorted_rows(table.id):
        values = (spelling.write_fact(column, row.facts.get(column.id)) for column in table.value_columns)
        lines.append([*spelling.write_key(table, row.key), *values])
    return lines


def _changes(
    table: Table, past: PastValues, spelling: Spelling, snapshot: Snapshot
) -> Iterator[tuple[Row, str, list[str]]]:
    for key, row in spelling.rows(table).items():
        for column in table.value_columns:
            fact, was = row.facts.get(column.id), past.imported.get((key, column.id))
            if fact and fact.source.kind not in ("rules", "sheet") and not spelling.same(column, was, fact.value):
                source = cell_source(fact.source, snapshot.post_url_if_stored)
                texts = ("" if was is None else column.write(was), spelling.write_fact(column, fact) or "?")
                name = ", ".join(spelling.write_key(table, row.key))
                yield row, column.id, [table.name, name, column.name, *texts, source.text, source.url or ""]


def _add_own_tables(export: Export, tables: Sequence[OwnTable], changes: bool) -> list[tuple[Row, str]]:
    """Adds tables in the GM's layout, or only their changed rows. Returns the cells that those lines hold."""
    cells = []
    for each in tables:
        table, header, tab = each.table, each.layout.header, each.layout.tab or each.table.name
        wanted = sorted({header, *each.changed}) if changes else range(len(each.lines))
        if each.changed or not changes:
            export.parts.append(ExportedTable(table, tab, [each.lines[i] for i in wanted], header > 0 and not changes))
        cells += [(row, name) for line, row, name in each.written if line in each.changed or not changes]
    return cells


def export_tables(
    folder: GameFolder,
    tables: Sequence[str] | None = (REALMS,),
    number: int | None = None,
    after: bool = False,
    own_layout: bool = False,
    changes: bool = False,
) -> Export:
    """Returns an export of `tables`. None means all of them, or in the GM's `own_layout` all that they have imported.

    `changes` gives only what differs from the GM's sheets: as a list of cells, or in their layout as whole rows.
    """
    snapshot, export = folder.snapshot(), Export()
    number, spelling = round_ledger(snapshot, number, after)
    stored = folder.database.read(load_sheets)
    wanted = [table_called(spelling.ledger.tables, name) for name in tables or in_use(spelling.ledger.tables)]
    if own_layout and not (wanted := [table for table in wanted if own_sheet(stored, table)]):
        raise UserError("Your own layout of that table is not known; import your sheet of it first.")
    if [table.id for table in wanted] == [REALMS] and not spelling.ledger.rows(REALMS):
        raise UserError(
            f"Nothing is known of the realms as round {number} opens; import a sheet, or ",
            remedies.TRY_ROUND.format(round=number + 1),
            ".",
        )
    opens = number + after
    for table in wanted:
        if own_layout and (own := own_sheet(stored, table)):
            layouts = [TableLayout(**each).matched(remembered_matches(stored, table)) for each in own.layouts]
            cells = _add_own_tables(export, own_tables(layouts, table, spelling), changes)
        elif changes:
            found = list(_changes(table, PastValues(stored, table, opens, spelling), spelling, snapshot))
            export.changes += [line for _, _, line in found]
            cells = [(row, name) for row, name, _ in found]
        else:
            export.parts.append(ExportedTable(table, table.name, _standard_lines(table, spelling)))
            cells = [(row, column.id) for row in spelling.ledger.rows(table.id) for column in table.value_columns]
        if rows := _given_rows(table, cells):
            export.given.append(Sheet(opens, "export", table.id, rows))
    if not export.parts:
        # What a sheet of the GM's has a cell for comes first.
        export.changes.sort(key=lambda line: not line[_CHANGES.index("Was")])
        export.changes.insert(0, list(_CHANGES))
    return export


def note_export(folder: GameFolder, export: Export) -> None:
    """Records an export once the GM has it, so that a later import can tell our values from their changes."""
    with folder.database.writing() as connection:
        for sheet in export.given:
            store_export(connection, sheet)


def formula_warnings(folder: GameFolder, export: Export) -> list[str]:
    """Warns that an export in the GM's own layout would overwrite formulas. Only a workbook shows where those are."""
    stored, tables = folder.database.read(load_sheets, exports=False), {p.table.id: p.table for p in export.parts}
    sheets = filter(None, (own_sheet(stored, table) for table in tables.values()))
    layouts = [TableLayout(**each) for sheet in sheets for each in sheet.layouts]
    warnings = [
        f"Your tab {layout.tab} has formulas in {some_of(layout.formulas)}, and this export has plain values there. "
        f"To keep the formulas, {_TO_KEEP_FORMULAS}."
        for layout in layouts
        if layout.formulas
    ]
    if any(layout.formulas is None for layout in layouts):
        warnings.append(
            f"This export has plain values, and pasting it overwrites formulas. If you have any, {_TO_KEEP_FORMULAS}."
        )
    return warnings
