"""What a round changed in the tables, as far as the players may know."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from engine.ledger.ledger import CellChange, Ledger
from engine.rules.table_schema import NOBODY, REALMS, UNSURE, Column, Key, Table, Value

_MOST_COLUMNS = 5


@dataclass(frozen=True)
class ChangedTable:
    name: str
    headings: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class _Wording:
    """Writes cells as the closer has them: regions by their names, and rounds by the game's word."""

    ledger: Ledger
    regions: Mapping[str, str]
    round_word: str

    def rounds(self, text: str) -> str:
        return re.sub(r"\bround(?= \d|$)", self.round_word.lower(), text)

    def cell(self, value: Value, column: Column) -> str:
        if isinstance(value, tuple) and column.type == "region":
            return ", ".join(self.cell(item, column) for item in value)
        if column.type == "region" and (name := self.regions.get(str(value))):
            return f"{name.removesuffix(f' ({value})')} ({value})"
        return self.ledger.cell_text(value, column)


def _change_text(change: CellChange, table: Table, wording: _Wording, is_new: bool) -> str | None:
    column = table.columns[change.column]
    before, after = change.before.value if change.before else None, change.after.value
    if column.private or not column.in_closer or after in (None, before) or (before is None and after == NOBODY):
        return None
    if after in column.told:
        return column.told[str(after)]
    if before is None and table.id == REALMS and column.type == "number" and not change.after.source.by_gm:
        # A score that a post has only now made known has not changed.
        return None
    if isinstance(after, tuple):
        old = before if isinstance(before, tuple) else ()
        gained = tuple(item for item in after if item not in (*old, UNSURE))
        # An item whose loss is undecided is taken out too, and leaves UNSURE in its place.
        lost = () if UNSURE in after else tuple(item for item in old if item not in (*after, UNSURE))
        if is_new or (column.lists_regions and not old):
            return wording.cell(gained, column) if gained else None
        moves = (("gains", gained), ("loses", lost))
        return "; ".join(f"{verb} {wording.cell(items, column)}" for verb, items in moves if items) or None
    return " → ".join(wording.cell(value, column) for value in (before, after) if value is not None)


def _laid_out(table: Table, rows: dict[Key, dict[str, str]], wording: _Wording) -> ChangedTable:
    """Returns a table's changes as rows. With too many columns for a post, a row's changes share one cell."""
    columns = [column for column in table.value_columns if any(column.id in cells for cells in rows.values())]
    wide = len(columns) > _MOST_COLUMNS

    def labelled(column: Column, text: str) -> str:
        return text if text in column.told.values() else f"{wording.rounds(column.name)}: {text}"

    def row(key: Key, cells: dict[str, str]) -> list[str]:
        names = [wording.rounds(wording.cell(*pair)) for pair in zip(key, table.key_columns, strict=True)]
        if wide:
            return [*names, "; ".join(labelled(c, cells[c.id]) for c in columns if c.id in cells)]
        return [*names, *(cells.get(column.id, "") for column in columns)]

    keys = [table.columns["realm"].name] if table.id == REALMS else [column.name for column in table.key_columns]
    headings = [*keys, *(["Changes"] if wide else (wording.rounds(column.name) for column in columns))]
    return ChangedTable(table.name, headings, [row(key, cells) for key, cells in rows.items()])


def changed_tables(opening: Ledger, closing: Ledger, regions: Mapping[str, str], round_word: str) -> list[ChangedTable]:
    """Returns the tables that changed between two ledgers, which must both hold only what the players know.

    `regions` are the regions' names, by number.
    """
    found: dict[str, dict[Key, dict[str, str]]] = {}
    wording = _Wording(closing, regions, round_word)
    for change in closing.changes_since(opening):
        table = closing.tables[change.table]
        is_new = table.id != REALMS and not opening.has(opening.row(table.id, *change.key))
        if not table.private and (cell := _change_text(change, table, wording, is_new)):
            found.setdefault(table.id, {}).setdefault(change.key, {})[change.column] = cell
    return [_laid_out(closing.tables[name], rows, wording) for name, rows in found.items()]
