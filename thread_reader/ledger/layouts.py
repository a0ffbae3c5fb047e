"""Finds the tables in a grid, and which of our columns each heading means."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest

from engine.ledger import bare_name
from engine.tables import REALMS, Column, Table, plain
from thread_reader.ledger.cells import Spelling, is_called
from thread_reader.ledger.grids import Grid, Tab, squeezed

_FIRST_HEADINGS_WITHIN = 30
TOTALS = ("total", "totals")
Matches = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Layout:
    """A table as the GM keeps it. This form is stored, so it may only grow.

    `columns` has our column for each of the headings in `lines[header]`, or "". Where a table of two keys is laid out
    as a grid, `across` has the key that each heading gives. `start` is the number of lines above these in the tab.
    """

    table: str
    tab: str
    lines: Grid
    header: int
    columns: Sequence[str]
    across: Sequence[str] = ()
    start: int = 0

    @property
    def headings(self) -> list[str]:
        return [squeezed(heading) for heading in self.lines[self.header]]

    @property
    def strength(self) -> int:
        return len({*self.columns, *self.across} - {""})

    def matched(self, matches: Mapping[str, str]) -> "Layout":
        """With the columns that the GM has matched since it was stored."""
        later = (matches.get(heading_key(heading), "") for heading in self.headings)
        pairs = zip_longest(self.columns, later, fillvalue="")
        columns = [ours or ("" if match in self.columns else match) for ours, match in pairs]
        return replace(self, columns=columns[: len(self.columns)])


def heading_key(heading: str) -> str:
    return squeezed(heading).casefold()


def _filled(line: Sequence[str]) -> list[str]:
    return [cell for cell in line if cell]


class Finder:
    """`matches` gives, for each table, our column for a heading of the GM's. `only` is the table that they named."""

    def __init__(self, spelling: Spelling, matches: Matches, only: Table | None = None) -> None:
        self.spelling, self.matches, self.only = spelling, matches, only
        self.tables = spelling.ledger.tables
        self._column = cache(self._column_for)

    def _column_for(self, table: str, heading: str) -> str:
        matched = self.matches.get(table, {}).get(heading_key(heading))
        if matched is not None:
            return matched if matched in self.tables[table].columns else ""
        # As they are written first: without its word "score", Hero score would be Hero.
        for column in (column for column in self.tables[table].columns.values() if not column.internal):
            if heading_key(heading) in map(heading_key, (column.name, *column.aliases)):
                return column.id
        found = self.tables[table].column(heading) if len(heading) < 100 and plain(heading) else None
        return found.id if found else ""

    def _is_known(self, key: Column, name: str) -> bool:
        if key.type == "realm":
            return self.spelling.is_realm(name)
        return any(
            bare_name(name) in map(bare_name, (row.key[index], *row.items("aliases")))
            for table in self.tables.values()
            for index, column in enumerate(table.key_columns)
            if column.id == key.id
            for row in self.spelling.ledger.rows(table.id)
        )

    def _as_list(self, table: Table, line: list[str], named: bool) -> Layout | None:
        columns, keys = [self._column(table.id, cell) for cell in line], [key.id for key in table.key_columns]
        if named and table.id != REALMS and len(lacking := [key for key in keys if key not in columns]) == 1:
            names = (i for i, cell in enumerate(line) if not columns[i] and plain(cell) in ("name", plain(table.name)))
            if (index := next(names, None)) is not None and len(_filled(line)) > 1:
                columns[index] = lacking[0]
        layout = Layout(table.id, "", [line], 0, columns)
        if table.id == REALMS:
            return layout if keys[0] in columns or ("realm" in columns and layout.strength > 1) else None
        return (
            layout if all(key in columns for key in keys) and layout.strength > (0 if named else table.keys) else None
        )

    def _across(self, table: Table, heading: str) -> tuple[str, str]:
        """The key and the column in a heading like "Guild" or "Guild favors"."""
        found = re.fullmatch(r"(.*[^\s:(-])[\s:(-]+(\w+)\)?", heading := squeezed(heading)[:100])
        column = found and self._column(table.id, found[2])
        if found and column in [c.id for c in table.value_columns]:
            return found[1], str(column)
        return heading, table.value_columns[0].id

    def _as_grid(self, table: Table, line: list[str], named: bool) -> Layout | None:
        columns, keys = [self._column(table.id, cell) for cell in line], [key.id for key in table.key_columns]
        if table.keys != 2 or not table.value_columns or not line or not set(columns) <= {"", *keys}:
            return None
        given, unused = set(columns) - {""}, ("", *TOTALS, *self.matches.get(table.id, ()))
        if len(given) > 1 or (not given and line[0] and not re.search(r"[\\/]", line[0])):
            return None
        heads = {
            i: self._across(table, cell)
            for i, cell in enumerate(line)
            if i and not columns[i] and heading_key(cell) not in unused
        }
        known = [key.id for key in table.key_columns if any(self._is_known(key, name) for name, _ in heads.values())]
        if not given:
            columns[0] = keys[known == keys[:1]]
        if not heads or not (named or set(known) - set(columns)):
            return None
        across = [heads[i][0] if i in heads else "" for i in range(len(line))]
        return Layout(
            table.id, "", [line], 0, [heads[i][1] if i in heads else c for i, c in enumerate(columns)], across
        )

    def _headed(self, line: list[str], titles: Sequence[str], first: bool) -> Layout | None:
        """The table of which a line holds the headings. Of two that fit equally, the pack's first is meant."""
        found = []
        for table in self.tables.values():
            titled = any(is_called(table, title) for title in titles)
            named = titled or (table is self.only and first)
            if layout := self._as_list(table, line, named) or self._as_grid(table, line, named):
                found.append(((titled, table is self.only, layout.strength), layout))
        return max(found, key=lambda each: each[0])[1] if found else None

    @staticmethod
    def _start(lines: Grid, header: int, title: int | None, table: Table) -> int:
        """A lone cell that follows straight on from the table above is its last row, unless it names this one."""
        if title is None or (any(lines[title - 1]) and not is_called(table, _filled(lines[title])[0])):
            return header
        return title

    def layouts(self, tab: Tab) -> list[Layout]:
        """A further table starts below an empty line or a title."""
        lines, found = tab.lines, list[Layout]()
        title: int | None = None
        for index, line in enumerate(lines):
            if not any(line):
                continue
            last = found[-1] if found else None
            unsure = last is None or (last.strength == 1 and len(found) == 1)
            if index < _FIRST_HEADINGS_WITHIN if unsure else last and len(_filled(lines[index - 1])) < 2:
                titles = [*_filled(lines[title] if title is not None else ()), *[tab.name] * unsure]
                new = self._headed(line, titles, unsure)
                if new and (last is None or (new.strength > 1 and line != lines[last.header])):
                    # A single heading was a title, unless it stands over a list of players.
                    unsure &= not (last and last.table == REALMS != new.table and index > last.header + 2)
                    start = 0 if unsure else self._start(lines, index, title, self.tables[new.table])
                    found[-1 if unsure else len(found) :] = [replace(new, header=index, start=start)]
            title = index if len(_filled(line)) == 1 else None
        ends = [*(layout.start for layout in found[1:]), len(lines)]
        return [
            replace(layout, tab=tab.name, lines=lines[layout.start : end], header=layout.header - layout.start)
            for layout, end in zip(found, ends, strict=False)
        ]
