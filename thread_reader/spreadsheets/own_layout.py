"""Writes the ledger's values into the GM's own table."""

from collections.abc import Sequence
from contextlib import suppress

from engine.ledger.ledger import Fact, Row
from engine.rules.table_schema import CellError, Column, Key, Table, Value
from thread_reader.spreadsheets.cells import Spelling, read_cell
from thread_reader.spreadsheets.grids import cell_at, trimmed
from thread_reader.spreadsheets.layouts import TableLayout, is_by_realm, key_places
from thread_reader.spreadsheets.reading import Record, read_key, records


def _value(column: Column, text: str) -> Value | None:
    try:
        return read_cell(column, text)
    except CellError:
        return None


class OwnTable:
    """The GM's table, brought up to date. `written` are the ledger's cells that each of its lines now holds."""

    def __init__(self, layout: TableLayout, table: Table, spelling: Spelling) -> None:
        self.layout, self.table, self.spelling = layout, table, spelling
        self.lines = trimmed([list(line) for line in layout.lines])
        self.columns, self.across = list(layout.columns), list(layout.across)
        self.changed: set[int] = set()
        self.written: list[tuple[int, Row, str]] = []
        self.listed: dict[Key, int] = {}
        self._records = list(records(layout, table))
        # The GM's own word for a value, such as a realm's code, or x for yes.
        self._words = {
            (name, spelling.meaning(table.columns[name], value)): text
            for record in reversed(self._records)
            for name, place in record.places.items()
            if (value := _value(table.columns[name], text := cell_at(self.lines[record.line], place))) is not None
            and not (table.columns[name].many or spelling.is_outdated(table.columns[name], value))
        }
        rows = spelling.rows(table)
        for record in self._records:
            with suppress(CellError):
                self.listed[key := spelling.key(table, read_key(record, layout, spelling))] = record.line
                if key in rows:
                    self._update_key(record, rows[key])
                    for name, place in record.places.items():
                        self._update(record.line, place, rows[key], name)

    def _put(self, line: int, place: int, text: str) -> None:
        cells = self.lines[line]
        cells += [""] * (place + 1 - len(cells))
        if cells[place] != text:
            cells[place] = text
            # The upper of two rows of headings must go out with any changed row.
            self.changed |= {line, self.layout.header - 1} if self.layout.joined else {line}

    def _text(self, column: Column, fact: Fact, old: str) -> str:
        was = _value(column, old)
        if fact.firm and self.spelling.same(column, was, fact.value) and not self.spelling.is_outdated(column, was):
            return old
        word = self._words.get((column.id, self.spelling.meaning(column, fact.value))) if fact.firm else None
        return word or self.spelling.write_fact(column, fact) or column.write(None)

    def _update(self, line: int, place: int, row: Row, name: str) -> None:
        if fact := row.facts.get(name):
            self._put(line, place, self._text(self.table.columns[name], fact, cell_at(self.lines[line], place)))
            self.written.append((line, row, name))

    def _key_texts(self, row: Row) -> list[tuple[int | None, str]]:
        texts = [self.spelling.ledger.realm_name(row.name)] if is_by_realm(self.layout) else None
        keys = key_places(self.layout, self.table)
        return list(zip(keys, texts or self.spelling.write_key(self.table, row.key), strict=True))

    def _update_key(self, record: Record, row: Row) -> None:
        for column, old, (place, text) in zip(self.table.key_columns, record.key, self._key_texts(row), strict=True):
            if place is not None and self.spelling.is_outdated(column, old):
                self._put(record.line, place, text)

    def _new_line(self, row: Row) -> int:
        self.lines.append([""] * len(self.columns))
        for place, text in self._key_texts(row):
            if place is not None:
                self._put(len(self.lines) - 1, place, text)
        return len(self.lines) - 1

    def add(self, key: Key, row: Row) -> None:
        """Adds a row that the GM's table lacks, below the others. In a grid it may need a new column instead."""
        keys = key_places(self.layout, self.table)
        names = [name for name in dict.fromkeys(self.columns) if name in row.facts]
        if all(row.facts[name].source.kind == "rules" for name in names):
            return
        if None not in keys:
            line = self._new_line(row)
            for place, name in enumerate(self.columns):
                if place not in keys:
                    self._update(line, place, row, name)
            return
        top = keys.index(None)
        found = next((line for other, line in self.listed.items() if other[1 - top] == key[1 - top]), None)
        line = self.listed[key] = self._new_line(row) if found is None else found
        for name in names:
            self._update(line, self._place_across(row, top, name), row, name)

    def _place_across(self, row: Row, top: int, name: str) -> int:
        wanted = self.spelling.key(self.table, row.key)[top]
        for place, (column, across) in enumerate(zip(self.columns, self.across, strict=True)):
            if column == name and self.spelling.key(self.table, (across, across))[top] == wanted:
                return place
        across = self.spelling.write_key(self.table, row.key)[top]
        self.columns.append(name)
        self.across.append(across)
        header, place, ours = self.layout.header, len(self.columns) - 1, self.table.columns[name].name
        if self.layout.joined:
            self._put(header - 1, place, across)
            self._put(header, place, ours)
        else:
            self._put(header, place, across if name == self.table.value_columns[0].id else f"{across} {ours.lower()}")
        return place


def own_tables(layouts: Sequence[TableLayout], table: Table, spelling: Spelling) -> list[OwnTable]:
    tables = [OwnTable(layout, table, spelling) for layout in layouts]
    listed = {key for own in tables for key in own.listed}
    for key, row in spelling.rows(table).items():
        if key not in listed:
            tables[0].add(key, row)
    return tables
