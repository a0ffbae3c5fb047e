"""Finds the tables in a grid, and which of our columns each heading means."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, zip_longest

from engine.ledger.ledger import bare_name
from engine.rules.table_schema import REALMS, Column, Table, bare_heading
from thread_reader.spreadsheets.cells import Spelling, is_called
from thread_reader.spreadsheets.grids import Grid, Tab, cell_at, cell_name, squeezed

_FIRST_HEADINGS_WITHIN = 30
TOTALS = ("total", "totals")
Matches = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class TableLayout:
    """A table as the GM keeps it. It is stored, so a new field needs a default, and none may go.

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
        """How many different headings are understood."""
        return len({*self.columns, *self.across} - {""})

    def matched(self, matches: Mapping[str, str]) -> "TableLayout":
        """Returns the layout with the columns that the GM has matched since it was stored."""
        later = (matches.get(heading_key(heading), "") for heading in self.headings)
        pairs = zip_longest(self.columns, later, fillvalue="")
        columns = [ours or ("" if match in self.columns else match) for ours, match in pairs]
        return replace(self, columns=columns[: len(self.columns)])


def heading_key(heading: str) -> str:
    return squeezed(heading).casefold()


def is_by_realm(layout: TableLayout) -> bool:
    """Returns whether a table of realms lacks its players."""
    return layout.table == REALMS and "player" not in layout.columns


def key_places(layout: TableLayout, table: Table) -> list[int | None]:
    """Returns the place of each key in a line, and None for the key that runs across a grid."""
    ids = ["realm"] if is_by_realm(layout) else [column.id for column in table.key_columns]
    return [layout.columns.index(name) if name in layout.columns else None for name in ids]


def _used(layout: TableLayout) -> dict[int, str]:
    return {place: column for place, column in enumerate(layout.columns) if column}


def _with_lines(layout: TableLayout, tab: Tab, end: int) -> TableLayout:
    """Returns the layout with its own lines of the tab, up to `end`, and with the formulas in them."""
    start = layout.start
    formulas = None if tab.formulas is None else [cell_name(cell) for cell in tab.formulas if start <= cell[0] < end]
    return replace(layout, tab=tab.name, lines=tab.lines[start:end], header=layout.header - start, formulas=formulas)


def filled_cells(line: Sequence[str]) -> list[str]:
    return [cell for cell in line if cell]


def _join_headings(upper: Sequence[str], lower: Sequence[str], is_known: Callable[[str], bool]) -> list[str]:
    """Makes one row of headings out of two. An upper heading also stands over the lower ones to its right."""
    headings, group = [], ""
    for top, low in zip_longest(upper, lower, fillvalue=""):
        group = top or (group if low else "")
        forms = [f"{group} {low}", f"{group.removesuffix('s')} {low}", *([low] if lower.count(low) == 1 else [])]
        headings.append(squeezed(next(filter(is_known, forms), forms[0])))
        group = group if low else ""
    return headings


def _has_subheadings(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Returns whether the lower row is all words, and has several of them under one cell of the upper."""
    columns = pairwise(zip_longest(upper, lower, fillvalue=""))
    split = any(top and low and next_low and not next_top for (top, low), (next_top, next_low) in columns)
    return split and all(any(map(str.isalpha, cell)) for cell in lower if cell)


class TableFinder:
    """Finds the tables of a tab by their headings.

    `matches` gives, for each table, our column for a heading of the GM's. `only` is the table that they named.
    A table that is `named`, by them or by a title above it, is recognised on fewer headings.
    """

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
        found = self.tables[table].column(heading) if len(heading) < 100 and bare_heading(heading) else None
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

    def _as_list(self, table: Table, line: list[str], named: bool) -> TableLayout | None:
        columns, keys = [self._column(table.id, cell) for cell in line], [key.id for key in table.key_columns]
        if named and table.id != REALMS and len(lacking := [key for key in keys if key not in columns]) == 1:
            names = (
                i
                for i, cell in enumerate(line)
                if not columns[i] and bare_heading(cell) in ("name", bare_heading(table.name))
            )
            if (index := next(names, None)) is not None and len(filled_cells(line)) > 1:
                columns[index] = lacking[0]
        layout = TableLayout(table.id, "", [line], 0, columns)
        if table.id == REALMS:
            return layout if keys[0] in columns or ("realm" in columns and layout.strength > 1) else None
        has_keys = all(key in columns for key in keys)
        return layout if has_keys and layout.strength > (0 if named else table.keys) else None

    def _across(self, table: Table, heading: str) -> tuple[str, str]:
        """Returns the key and the column in a heading like "Guild" or "Guild favors"."""
        found = re.fullmatch(r"(.*[^\s:(-])[\s:(-]+(\w+)\)?", heading := squeezed(heading)[:100])
        column = found and self._column(table.id, found[2])
        if found and column in [c.id for c in table.value_columns]:
            return found[1], str(column)
        return heading, table.value_columns[0].id

    def _heads_across(self, table: Table, line: list[str], columns: list[str]) -> dict[int, tuple[str, str]]:
        unused = ("", *TOTALS, *self.matches.get(table.id, ()))
        places = (i for i, cell in enumerate(line) if i and not columns[i] and heading_key(cell) not in unused)
        return {i: self._across(table, line[i]) for i in places}

    def _as_grid(self, table: Table, line: list[str], named: bool) -> TableLayout | None:
        columns, keys = [self._column(table.id, cell) for cell in line], [key.id for key in table.key_columns]
        given = set(columns) - {""}
        if table.keys != 2 or not table.value_columns or not line or len(given) > 1 or not given <= set(keys):
            return None
        # The corner names the key that runs down, or is empty, or names both as in "Realm / Guild".
        if not given and line[0] and not re.search(r"[\\/]", line[0]):
            return None
        heads = self._heads_across(table, line, columns)
        known = [key.id for key in table.key_columns if any(self._is_known(key, name) for name, _ in heads.values())]
        if not given:
            columns[0] = keys[1] if known == keys[:1] else keys[0]
        if not heads or not (named or set(known) - set(columns)):
            return None
        across = [""] * len(line)
        for place, head in heads.items():
            across[place], columns[place] = head
        return TableLayout(table.id, "", [line], 0, columns, across)

    def _in_rows(self, table: Table, rows: Grid, named: bool) -> TableLayout | None:
        if len(rows) == 1:
            return self._as_list(table, rows[0], named) or self._as_grid(table, rows[0], named)
        keys = [key.id for key in table.key_columns]
        listed = _join_headings(rows[0], rows[1], lambda heading: bool(self._column(table.id, heading)))
        across = _join_headings(rows[0], rows[1], lambda heading: self._column(table.id, heading) in keys)
        layout = self._as_list(table, listed, named) or self._as_grid(table, across, named)
        return layout and replace(layout, joined=layout.lines[0])

    def _headed(self, rows: Grid, titles: Sequence[str], first: bool) -> TableLayout | None:
        """Returns the table whose headings the rows hold. Of two that fit equally, the pack's first is meant."""
        found = []
        for table in self.tables.values():
            titled = any(is_called(table, title) for title in titles)
            named = titled or (table is self.only and first)
            if layout := self._in_rows(table, rows, named):
                found.append(((titled, titled and table.private, table is self.only, layout.strength), layout))
        return max(found, key=lambda each: each[0])[1] if found else None

    def _headed_from(
        self, upper: list[str], lower: list[str], titles: Sequence[str], first: bool
    ) -> TableLayout | None:
        """Returns the table that a line heads, together with the next if the two say more than either does alone."""
        top = self._headed([upper], titles, first)
        both = self._headed([upper, lower], titles, first) if any(upper[1:]) and any(lower) else None
        if both is None:
            return top
        bottom = self._headed([lower], titles, first)
        if top:
            keys = [place for place in key_places(top, self.tables[top.table]) if place is not None]
            if not bottom and any(cell_at(lower, place) and not both.columns[place] for place in keys):
                return top
            if _has_subheadings(upper, lower) and not (bottom and bottom.strength > both.strength):
                return both
        elif bottom and bottom.across:
            return None
        singles = filter(None, (top, bottom))
        return both if all(both.strength >= one.strength and _used(both) != _used(one) for one in singles) else top

    @staticmethod
    def _start(lines: Grid, header: int, title: int | None, table: Table) -> int:
        """Returns a table's first line. A lone cell right below the table above is its last row, or names this one."""
        if title is None or (any(lines[title - 1]) and not is_called(table, filled_cells(lines[title])[0])):
            return header
        return title

    def _is_titled_anew(self, last: TableLayout, new: TableLayout, titles: Sequence[str]) -> bool:
        """Returns whether a title names another table than the one above, which may have the same headings."""
        return new.table != last.table and any(is_called(self.tables[new.table], title) for title in titles)

    def _headings(self, tab: Tab) -> list[TableLayout]:
        """Returns a layout for the headings of each table. A further table starts below an empty line or a title."""
        lines, found = tab.lines, list[TableLayout]()
        title: int | None = None
        for index, line in enumerate(lines):
            last = found[-1] if found else None
            if not any(line) or (last and index == last.header):
                continue
            first = last is None or (last.strength == 1 and len(found) == 1)
            if index < _FIRST_HEADINGS_WITHIN if first else len(filled_cells(lines[index - 1])) < 2:
                titles = filled_cells(lines[title] if title is not None else ()) + ([tab.name] if first else [])
                new = self._headed_from(line, lines[index + 1] if index + 1 < len(lines) else [], titles, first)
                repeats = last and line == lines[last.header - bool(last.joined)]
                repeats = repeats and not (last and new and self._is_titled_anew(last, new, titles))
                if new and (last is None or (new.strength > 1 and not repeats)):
                    # A single heading was a title, unless it stands over a list of players.
                    first &= not (last and last.table == REALMS != new.table and index > last.header + 2)
                    start = 0 if first else self._start(lines, index, title, self.tables[new.table])
                    found[-1 if first else len(found) :] = [replace(new, header=index + bool(new.joined), start=start)]
            title = index if len(filled_cells(line)) == 1 else None
        return found

    def layouts(self, tab: Tab) -> list[TableLayout]:
        found = self._headings(tab)
        ends = [*(layout.start for layout in found[1:]), len(tab.lines)]
        return [_with_lines(layout, tab, end) for layout, end in zip(found, ends, strict=False)]
