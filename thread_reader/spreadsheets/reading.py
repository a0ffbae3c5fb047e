"""Reads the rows of one table of a sheet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from engine.ledger.sheets import Cells
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, UNSURE, CellError, Column, Key, Table, Value, bare_heading
from reports.wording import some_of
from thread_reader.errors import UserError
from thread_reader.spreadsheets.cells import Spelling, is_called, is_unconfirmed, our_headings, read_cell
from thread_reader.spreadsheets.grids import MAX_ROWS, Place, Tab, as_subject, cell_at, cell_name, column_name, squeezed
from thread_reader.spreadsheets.layouts import TOTALS, TableLayout, filled_cells, heading_key, is_by_realm, key_places

NO_PLAYER = "has no column headed Player; give it the headings Player, Realm, Title and one for each attribute"


@dataclass(frozen=True)
class Record:
    """Where a row stands in a layout: its line, the texts of its key, and each column's place in the line."""

    line: int
    key: Key
    places: Mapping[str, int]


@dataclass
class ReadTable:
    """The rows that were read of one table. `unconfirmed` is whether the sheet holds guesses that an export marked."""

    table: Table
    layouts: list[TableLayout]
    rows: dict[Key, Cells] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    unconfirmed: bool = False


def records(layout: TableLayout, table: Table) -> Iterator[Record]:
    keys, groups = key_places(layout, table), dict[str, dict[str, int]]()
    for place, column in enumerate(layout.columns):
        if column and place not in keys:
            groups.setdefault(cell_at(layout.across, place), {})[column] = place
    for index, line in enumerate(layout.lines[layout.header + 1 :], layout.header + 1):
        used = "".join(text for text, column in zip(line, layout.columns, strict=False) if column)
        if not any(map(str.isalnum, used)) or line in layout.heading_lines or index in layout.dividers:
            continue
        for across, places in (groups or {"": {}}).items():
            key = tuple(across if place is None else squeezed(cell_at(line, place)) for place in keys)
            if not any(part.casefold() in TOTALS for part in key):
                yield Record(index, key, places)


def read_key(record: Record, layout: TableLayout, spelling: Spelling) -> Key:
    key = []
    for column, text in zip(spelling.ledger.tables[layout.table].key_columns, record.key, strict=True):
        if (value := read_cell(column, text)) is None:
            raise CellError(f"fill in the {'forum name' if layout.table == REALMS else column.name}, or delete the row")
        # A member may well be called Neutral.
        key.append(spelling.link(text) if is_by_realm(layout) else str(value) or text)
    return tuple(key)


def _is_readable(column: Column, text: str) -> bool:
    try:
        read_cell(column, text)
    except CellError:
        return False
    return True


def _placeholders(layout: TableLayout, table: Table) -> dict[str, list[Place]]:
    """Returns the cells, by their text, which are read as unknown but may mean none, like a dash."""
    found = dict[str, list[Place]]()
    for record in records(layout, table):
        for name, place in record.places.items():
            text, column = cell_at(layout.lines[record.line], place), table.columns[name]
            plainly = text.casefold() in ("", UNSURE, "unknown", "tbd") or is_unconfirmed(text)
            if not plainly and _is_readable(column, text) and read_cell(column, text) is None:
                found.setdefault(text, []).append((layout.start + record.line, place))
    return found


def _unmerge(layout: TableLayout, table: Table, tab: Tab, where: str) -> tuple[TableLayout, list[str]]:
    """Returns the layout with names and words repeated down their merged cells, and a warning for each other merge.

    A number may be each row's or their sum, and words across columns may be a remark, so neither is repeated.
    """
    lines, dividers, warnings = [list(line) for line in layout.lines], list[int](), list[str]()
    for span in tab.merged:
        top, left = span.rows[0] - layout.start, span.columns[0]
        if not layout.header < top < len(lines) or not (text := cell_at(lines[top], left)):
            continue
        below = [row for row in range(top + 1, min(top + len(span.rows), len(lines))) if any(layout.lines[row])]
        own, *beside = layout.columns[left : span.columns.stop] or [""]
        first = cell_name((span.rows[0], left))
        cells = f"The cells {first}:{cell_name((span.rows[-1], span.columns[-1]))} of {where} are merged"
        if any(beside) and left in key_places(layout, table) and not any(lines[top][span.columns.stop :]):
            dividers.append(top)
            warnings.append(f"{cells}, so “{text}” was taken for a subheading. If it is a row, unmerge them.")
        elif any(beside) or (below and own and table.columns[own].type == "number"):
            warnings.append(f"{cells}, and “{text}” was read for {first} alone; unmerge them, and fill in each one.")
        elif own and (span.rows[0], left) not in tab.faults:
            for row in below:
                lines[row][left] = text
    return replace(layout, lines=lines, dividers=dividers), warnings


class TableReader:
    """Reads tables from the tabs of one sheet, which its errors call `name`."""

    def __init__(self, name: str, tabs: Sequence[Tab], pack: Pack, spelling: Spelling) -> None:
        self.name, self.pack, self.spelling = name, pack, spelling
        self.tabs, self._subject = {tab.name: tab for tab in tabs}, as_subject(name)

    def _where(self, layout: TableLayout) -> str:
        return f"the tab {layout.tab} of {self.name}" if layout.tab else self.name

    def _without_doubles(self, layout: TableLayout, table: Table, matched: Mapping[str, str]) -> TableLayout:
        """Leaves one heading for each of our columns, and in a grid only those that have values below them."""
        columns, headings, rivals = list(layout.columns), layout.headings, dict[tuple[str, str], list[int]]()
        for place, column in enumerate(layout.columns):
            if cell_at(layout.across, place):
                texts = [text for line in layout.lines[layout.header + 1 :] if (text := cell_at(line, place))]
                if texts and not any(_is_readable(table.columns[column], text) for text in texts):
                    columns[place] = ""
            if columns[place]:
                rivals.setdefault((column, cell_at(layout.across, place).casefold()), []).append(place)
        for (column, _), places in rivals.items():
            name = table.columns[column].name
            best = [p for p in places if heading_key(headings[p]) in matched]
            best = best or [p for p in places if not {"#", "-"} & set(headings[p])] or places
            if not table.columns[column].strict:
                best = [p for p in best if bare_heading(headings[p]) == bare_heading(name)] or best[:1]
            if len(best) > 1 and (table.columns[column].strict or table.id != REALMS):
                raise UserError(f"There are two columns for {name} in {self._where(layout)}; rename or delete one.")
            for place in set(places) - {best[0]}:
                columns[place] = ""
        return replace(layout, columns=columns)

    def _fault(self, layout: TableLayout, line: int, place: int) -> str | None:
        cell = (layout.start + line, place)
        fault = self.tabs[layout.tab].faults.get(cell)
        return fault and f"Cell {cell_name(cell)} of {self._where(layout)} {fault}."

    def _doubts(self, layout: TableLayout, table: Table) -> Iterator[str]:
        """Yields what the GM may have meant otherwise, though it can be read."""
        where, row = self._where(layout), layout.start + layout.header
        if layout.joined:
            yield f"Rows {row} and {row + 1} of {where} were read together as headings."
        below = layout.lines[layout.header + 1 :]
        unheaded = [
            column_name(place)
            for place, (heading, column) in enumerate(zip(layout.headings, layout.columns, strict=True))
            if not (heading or column) and any(cell_at(line, place) for line in below)
        ]
        if unheaded:
            yield f"These columns of {where} have no heading, and were not used: {some_of(unheaded)}."
        for text, places in _placeholders(layout, table).items():
            yield (
                f"“{text}” was taken for unknown in {some_of([cell_name(place) for place in places])} of {where}; "
                "write none where there is nothing, or ? where you do not know."
            )

    def _read_cells(self, record: Record, layout: TableLayout, where: str, read: ReadTable) -> dict[str, Value]:
        cells = {}
        for name, place in record.places.items():
            column, text = read.table.columns[name], cell_at(layout.lines[record.line], place)
            fault = self._fault(layout, record.line, place)
            try:
                if not fault and (value := read_cell(column, text)) is not None:
                    cells[name] = value
            except CellError as error:
                fault = f"{where} gives {column.name} as “{squeezed(text)}”; {error}."
            if fault:
                if column.strict and column.type != "text":
                    first = next(filter(None, layout.lines[record.line]), "")
                    raise UserError(f"{fault} That row begins “{squeezed(first)}”.")
                read.warnings.append(f"{fault} The cell was not used.")
        return cells

    def _read_row(self, record: Record, layout: TableLayout, read: ReadTable) -> None:
        table, line = read.table, layout.lines[record.line]
        where = f"Row {layout.start + record.line + 1} of {self._where(layout)}"
        thing = table.key_columns[-1].name.lower()
        if any(line[len(layout.columns) :]):
            raise UserError(
                f"{where} has more cells than there are headings; put quotes around a name that holds a comma."
            )
        keys = (place for place in key_places(layout, table) if place is not None)
        if fault := next(filter(None, (self._fault(layout, record.line, place) for place in keys)), None):
            if table.id == REALMS:
                raise UserError(fault)
            read.warnings.append(f"{fault} Its row was not used.")
            return
        try:
            key = read_key(record, layout, self.spelling)
        except CellError as error:
            if table.id == REALMS:
                raise UserError(f"{where} names no {thing}; {error}.") from None
            read.warnings.append(f"{where} was not used, because its name could not be read; {error}.")
            return
        if is_by_realm(layout) and not self.spelling.is_realm(key[0]):
            raise UserError(f"{self._subject} {NO_PLAYER}. Without it each realm must be known, and “{key[0]}” is not.")
        cells = self._read_cells(record, layout, where, read)
        guessed = any(is_unconfirmed(cell_at(line, place)) for place in record.places.values())
        read.unconfirmed |= guessed
        if cells or not (guessed or layout.across):
            row = dict[str, Value](zip((column.id for column in table.key_columns), key, strict=True)) | cells
            if read.rows.setdefault(self.spelling.key(table, key), row) != row:
                raise UserError(f"{where} lists {', '.join(key)} a second time; keep one row for each {thing}.")

    def _refuse_secrets(self, layout: TableLayout, table: Table) -> None:
        """Refuses to read rows into an open table from below the title of a private one with the same key."""
        keys = [column.id for column in table.key_columns]
        lone = (cells[0] for line in layout.lines if len(cells := filled_cells(line)) == 1)
        for title, other in product(() if table.private else lone, self.pack.tables.values()):
            if other.private and keys == [column.id for column in other.key_columns] and is_called(other, title):
                raise UserError(
                    f"The rows below “{title}” in {self._where(layout)} would be read as {table.name}, which the "
                    f"players see; put these headings right below that title: {', '.join(our_headings(other))}."
                )

    def read(self, layout: TableLayout, matched: Mapping[str, str]) -> ReadTable:
        table = self.pack.tables[layout.table]
        if layout.start + len(layout.lines) > MAX_ROWS:
            raise UserError(
                f"{self._subject} has more than the limit of {MAX_ROWS:,} rows; check that it is the right file."
            )
        self._refuse_secrets(layout, table)
        layout = self._without_doubles(layout, table, matched)
        layout, merges = _unmerge(layout, table, self.tabs[layout.tab], self._where(layout))
        read = ReadTable(table, [layout], warnings=[*merges, *self._doubts(layout, table)])
        for heading, column in zip(layout.headings, layout.columns, strict=True):
            if heading and not column and matched.get(heading_key(heading)) != "":
                read.unused.append(heading)
        for record in records(layout, table):
            self._read_row(record, layout, read)
        return read

    def _join(self, read: ReadTable, more: ReadTable) -> None:
        for key, cells in more.rows.items():
            earlier = read.rows.get(key)
            clash = any(earlier.get(name, value) != value for name, value in cells.items()) if earlier else False
            if clash or (earlier is None and read.table.id == REALMS):
                place = self._where(more.layouts[0])
                raise UserError(f"A second table of {read.table.name.lower()}, in {place}, disagrees with the first.")
        read.rows |= {key: {**read.rows.get(key, {}), **cells} for key, cells in more.rows.items()}
        read.layouts += more.layouts
        read.warnings += more.warnings
        read.unused += more.unused
        read.unconfirmed |= more.unconfirmed

    def read_all(self, layouts: Sequence[TableLayout], matched: Mapping[str, str]) -> ReadTable:
        """Reads one table that may be spread over several tabs. The visible one with most of our columns leads."""
        first, *others = sorted(
            layouts,
            key=lambda layout: (is_by_realm(layout), self.tabs[layout.tab].hidden, -layout.strength, layout.header),
        )
        read = self.read(first, matched)
        for layout in others:
            try:
                self._join(read, self.read(layout, matched))
            except UserError as error:
                read.warnings.append(f"{error} That table was not used.")
        return read
