"""What a round changed in the tables, as far as the players may know."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.ledger.ledger import CellChange, Ledger
from engine.rules.table_schema import REALMS, REGIONS, UNSURE, Key, Table

_MOST_COLUMNS = 5


@dataclass(frozen=True)
class ChangedTable:
    name: str
    headings: list[str]
    rows: list[list[str]]


def _change_text(change: CellChange, table: Table, ledger: Ledger, is_new: bool) -> str | None:
    column = table.columns[change.column]
    before, after = change.before.value if change.before else None, change.after.value
    if column.private or after is None or after == before:
        return None
    if before is None and table.id == REALMS and column.type == "number" and not change.after.source.by_gm:
        # A score that a post has only now made known has not changed.
        return None
    if isinstance(after, tuple):
        old = before if isinstance(before, tuple) else ()
        gained = tuple(item for item in after if item not in (*old, UNSURE))
        # An item whose loss is undecided is taken out too, and leaves UNSURE in its place.
        lost = () if UNSURE in after else tuple(item for item in old if item not in (*after, UNSURE))
        if is_new:
            return ledger.cell_text(gained, column) if gained else None
        moves = (("gains", gained), ("loses", lost))
        return "; ".join(f"{verb} {ledger.cell_text(items, column)}" for verb, items in moves if items) or None
    return " → ".join(ledger.cell_text(value, column) for value in (before, after) if value is not None)


def _laid_out(
    table: Table, rows: dict[Key, dict[str, str]], ledger: Ledger, regions: Mapping[str, str]
) -> ChangedTable:
    """Returns a table's changes as rows. With too many columns for a post, a row's changes share one cell."""
    columns = [column for column in table.value_columns if any(column.id in cells for cells in rows.values())]
    wide = len(columns) > _MOST_COLUMNS

    def row(key: Key, cells: dict[str, str]) -> list[str]:
        names = [ledger.cell_text(part, column) for part, column in zip(key, table.key_columns, strict=True)]
        if table.id == REGIONS and key[0] in regions:
            names[0] = f"{regions[key[0]].removesuffix(f' ({key[0]})')} ({key[0]})"
        if wide:
            return [*names, "; ".join(f"{c.name}: {cells[c.id]}" for c in columns if c.id in cells)]
        return [*names, *(cells.get(column.id, "") for column in columns)]

    keys = ["Realm"] if table.id == REALMS else [column.name for column in table.key_columns]
    headings = [*keys, *(["Changes"] if wide else (column.name for column in columns))]
    return ChangedTable(table.name, headings, [row(key, cells) for key, cells in rows.items()])


def changed_tables(opening: Ledger, closing: Ledger, regions: Mapping[str, str]) -> list[ChangedTable]:
    """Returns the tables that changed between two ledgers, which must both hold only what the players know.

    `regions` are the regions' names, by number.
    """
    found: dict[str, dict[Key, dict[str, str]]] = {}
    for change in closing.changes_since(opening):
        table = closing.tables[change.table]
        is_new = table.id != REALMS and not opening.has(opening.row(table.id, *change.key))
        if not table.private and (cell := _change_text(change, table, closing, is_new)):
            found.setdefault(table.id, {}).setdefault(change.key, {})[change.column] = cell
    return [_laid_out(closing.tables[name], rows, closing, regions) for name, rows in found.items()]
