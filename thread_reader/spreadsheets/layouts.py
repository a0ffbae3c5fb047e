"""Finds the tables in a grid, and which of our columns each heading means."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest

from engine.ledger.ledger import bare_name
from engine.rules.table_schema import REALMS, Column, Table, plain
from thread_reader.spreadsheets.cells import Spelling, is_called
from thread_reader.spreadsheets.grids import Grid, Tab, cell_at, cell_name, squeezed
from thread_reader.spreadsheets.headings import divides, joined

_FIRST_HEADINGS_WITHIN = 30
TOTALS = ("total", "totals")
Matches = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Layout:
    """A table as the GM keeps it. This form is stored, so it may only grow.

    `columns` has our column for each of the headings in `lines[header]`, or "". Where a table of two keys is laid out
    as a grid, `across` has the key that each heading gives. `start` is the number of lines above these in the tab.
    Where the headings take two rows, `header` is the lower, and `joined` has what the two say together.
    `dividers` are the lines that are subheadings. `formulas` names the cells that hold one, if that is known.
    """

    table: str
    tab: str
    lines: Grid
    header: int
    columns: Sequence[str]
    across: Sequence[str] = ()
    start: int = 0
    joined: Sequence[str] = ()
    dividers: Sequence[int] = ()
    formulas: Sequence[str] | None = None

    @property
    def heading_lines(self) -> Grid:
        return self.lines[max(0, self.header - bool(self.joined)) : self.header + 1]

    @property
    def headings(self) -> list[str]:
        return [squeezed(heading) for heading in self.joined or self.lines[self.header]]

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


def is_by_realm(layout: Layout) -> bool:
    """Whether a table of realms lacks its players."""
    return layout.table == REALMS and "player" not in layout.columns


def key_places(layout: Layout, table: Table) -> list[int | None]:
    """Returns the place of each key in a line, and None for the key that runs across a grid."""
    ids = ["realm"] if is_by_realm(layout) else [column.id for column in table.key_columns]
    return [layout.columns.index(name) if name in layout.columns else None for name in ids]


def _used(layout: Layout) -> dict[int, str]:
    return {place: column for place, column in enumerate(layout.columns) if column}


def _formulas(tab: Tab, start: int, end: int) -> list[str] | None:
    return None if tab.formulas is None else [cell_name(place) for place in tab.formulas if start <= place[0] < end]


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

    def _in_rows(self, table: Table, rows: Grid, named: bool) -> Layout | None:
        if len(rows) == 1:
            return self._as_list(table, rows[0], named) or self._as_grid(table, rows[0], named)
        keys = [key.id for key in table.key_columns]
        listed = joined(rows[0], rows[1], lambda heading: bool(self._column(table.id, heading)))
        across = joined(rows[0], rows[1], lambda heading: self._column(table.id, heading) in keys)
        layout = self._as_list(table, listed, named) or self._as_grid(table, across, named)
        return layout and replace(layout, joined=layout.lines[0])

    def _headed(self, rows: Grid, titles: Sequence[str], first: bool) -> Layout | None:
        """The table of which the rows hold the headings. Of two that fit equally, the pack's first is meant."""
        found = []
        for table in self.tables.values():
            titled = any(is_called(table, title) for title in titles)
            named = titled or (table is self.only and first)
            if layout := self._in_rows(table, rows, named):
                found.append(((titled, table is self.only, layout.strength), layout))
        return max(found, key=lambda each: each[0])[1] if found else None

    def _headed_from(self, upper: list[str], lower: list[str], titles: Sequence[str], first: bool) -> Layout | None:
        """The table that a line heads, together with the next if the two say more than either does alone."""
        top = self._headed([upper], titles, first)
        both = self._headed([upper, lower], titles, first) if any(upper[1:]) and any(lower) else None
        if both is None:
            return top
        bottom = self._headed([lower], titles, first)
        if top:
            keys = [place for place in key_places(top, self.tables[top.table]) if place is not None]
            if not bottom and any(cell_at(lower, place) and not both.columns[place] for place in keys):
                return top
            if divides(upper, lower) and not (bottom and bottom.strength > both.strength):
                return both
        elif bottom and bottom.across:
            return None
        singles = filter(None, (top, bottom))
        return both if all(both.strength >= one.strength and _used(both) != _used(one) for one in singles) else top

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
            last = found[-1] if found else None
            if not any(line) or (last and index == last.header):
                continue
            unsure = last is None or (last.strength == 1 and len(found) == 1)
            if index < _FIRST_HEADINGS_WITHIN if unsure else last and len(_filled(lines[index - 1])) < 2:
                titles = [*_filled(lines[title] if title is not None else ()), *[tab.name] * unsure]
                new = self._headed_from(line, lines[index + 1] if index + 1 < len(lines) else [], titles, unsure)
                if new and (last is None or (new.strength > 1 and line != lines[last.header - bool(last.joined)])):
                    # A single heading was a title, unless it stands over a list of players.
                    unsure &= not (last and last.table == REALMS != new.table and index > last.header + 2)
                    start = 0 if unsure else self._start(lines, index, title, self.tables[new.table])
                    found[-1 if unsure else len(found) :] = [replace(new, header=index + bool(new.joined), start=start)]
            title = index if len(_filled(line)) == 1 else None
        ends = [*(layout.start for layout in found[1:]), len(lines)]
        return [
            replace(
                layout,
                tab=tab.name,
                lines=lines[layout.start : end],
                header=layout.header - layout.start,
                formulas=_formulas(tab, layout.start, end),
            )
            for layout, end in zip(found, ends, strict=False)
        ]
