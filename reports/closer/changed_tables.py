"""What a round changed in the tables, as far as the players may know."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from engine.ledger.ledger import CellChange, Ledger
from engine.rules.table_schema import NOBODY, REALMS, REGIONS, UNSURE, Column, Key, Table, Value
from reports.sentences import realm_order

_MOST_COLUMNS = 5
_LEVEL = re.compile(r" (\d+)$")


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
        # A caravan or a route that has no name is kept under the order that began it.
        text = re.sub(r"^(round \d+), order \d+$", r"from \1", text)
        return re.sub(r"\bround(?= \d|$)", self.round_word.lower(), text)

    def cell(self, value: Value, column: Column) -> str:
        if isinstance(value, tuple) and column.type == "region":
            return ", ".join(self.cell(item, column) for item in value)
        if isinstance(value, tuple) and column.has_levels:
            return ", ".join(_LEVEL.sub(r" (level \1)", item) for item in value)
        if column.type == "region" and (name := self.regions.get(str(value))):
            return f"{name.removesuffix(f' ({value})')} ({value})"
        return self.ledger.cell_text(value, column)


def _is_superseded(item: str, gained: tuple[str, ...], change: CellChange, column: Column, closing: Ledger) -> bool:
    """Whether an item has left a list only for something better: a claim for its region, or a level for the next."""
    if column.has_levels:
        return any(_LEVEL.sub("", item) == _LEVEL.sub("", each) for each in gained)
    is_claim = change.table == REALMS and column.type == "region" and REGIONS in closing.tables
    return is_claim and closing.row(REGIONS, item).text("owner") == change.key[0]


def _change_text(change: CellChange, table: Table, wording: _Wording, is_new: bool) -> str | None:
    column = table.columns[change.column]
    before, after = change.before.value if change.before else None, change.after.value
    if column.private or not column.in_closer or after in (None, before) or (before is None and after == NOBODY):
        return None
    if after in column.told:
        return column.told[str(after)]
    if before is None and (table.id, column.id) == (REGIONS, "name"):
        # The row's heading has it.
        return None
    if before is not None and before == table.hidden_while.get(column.id) and column.type == "choice":
        return f"{wording.cell(after, column)} (newly explored)"
    if before is None and table.id == REALMS and column.type == "number" and not change.after.source.by_gm:
        # A score that a post has only now made known has not changed.
        return None
    if isinstance(after, tuple):
        old = before if isinstance(before, tuple) else ()
        gained = tuple(item for item in after if item not in (*old, UNSURE))
        # An item whose loss is undecided is taken out too, and leaves UNSURE in its place.
        lost = () if UNSURE in after else tuple(item for item in old if item not in (*after, UNSURE))
        lost = tuple(item for item in lost if not _is_superseded(item, gained, change, column, wording.ledger))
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

    def unchanged(key: Key, column: Column) -> str:
        """Returns a balance that the round has left as it was, where a blank would read as nothing left."""
        is_balance = any(each.carried_from == column.id for each in table.value_columns)
        fact = wording.ledger.row(table.id, *key).facts.get(column.id) if is_balance else None
        return f"still {wording.cell(fact.value, column)}" if fact and fact.value is not None else ""

    def row(key: Key, cells: dict[str, str]) -> list[str]:
        names = [wording.rounds(wording.cell(*pair)) for pair in zip(key, table.key_columns, strict=True)]
        if wide:
            return [*names, "; ".join(labelled(c, cells[c.id]) for c in columns if c.id in cells)]
        return [*names, *(cells.get(column.id) or unchanged(key, column) for column in columns)]

    keys = [table.columns["realm"].name] if table.id == REALMS else [column.name for column in table.key_columns]
    headings = [*keys, *(["Changes"] if wide else (wording.rounds(column.name) for column in columns))]
    lines = [row(key, cells) for key, cells in rows.items()]
    if table.id == REALMS or table.key_columns[0].type == "realm":
        lines.sort(key=lambda line: realm_order(line[0]))
    return ChangedTable(table.name, headings, lines)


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
