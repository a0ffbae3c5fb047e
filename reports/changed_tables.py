"""What a round changed in the tables, as far as the players may know."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.ledger import Change, Ledger
from engine.pen import SOMEONE
from engine.tables import REALMS, UNSURE, Column, Key, Table, Value

_MOST_COLUMNS = 5


@dataclass(frozen=True)
class ChangedTable:
    name: str
    headings: list[str]
    rows: list[list[str]]


def written(value: Value | None, column: Column, ledger: Ledger) -> str:
    """A cell's text, with realms by name."""
    if column.type == "realm" and isinstance(value, tuple):
        value = tuple(map(ledger.realm_name, value))
    elif column.type == "realm" and isinstance(value, str) and value:
        value = ledger.realm_name(value)
    return column.write(value)


def _cell(change: Change, table: Table, ledger: Ledger) -> str | None:
    column = table.columns[change.column]
    before, after = change.before.shown if change.before else None, change.after.shown
    if column.private or after is None or after == before:
        return None
    if before is None and table.id == REALMS and column.type == "number" and not change.after.source.by_gm:
        # A score that a post has only now made known has not changed.
        return None
    if after == SOMEONE and any(key.type == "realm" for key in table.key_columns):
        # The row itself would name the secret's author.
        return None
    if isinstance(after, tuple):
        old = before if isinstance(before, tuple) else ()
        gained = tuple(item for item in after if item not in (*old, UNSURE))
        # An item whose loss is undecided is taken out too, and leaves UNSURE in its place.
        lost = () if UNSURE in after else tuple(item for item in old if item not in (*after, UNSURE))
        moves = (("gains", gained), ("loses", lost))
        return "; ".join(f"{verb} {written(items, column, ledger)}" for verb, items in moves if items) or None
    return " → ".join(written(value, column, ledger) for value in (before, after) if value is not None)


def _laid_out(table: Table, rows: dict[Key, dict[str, str]], ledger: Ledger) -> ChangedTable:
    """With too many columns for a post, a row's changes share one cell."""
    columns = [column for column in table.value_columns if any(column.id in cells for cells in rows.values())]
    wide = len(columns) > _MOST_COLUMNS

    def row(key: Key, cells: dict[str, str]) -> list[str]:
        names = [written(part, column, ledger) for part, column in zip(key, table.key_columns, strict=True)]
        if wide:
            return [*names, "; ".join(f"{c.name}: {cells[c.id]}" for c in columns if c.id in cells)]
        return [*names, *(cells.get(column.id, "") for column in columns)]

    keys = ["Realm"] if table.id == REALMS else [column.name for column in table.key_columns]
    headings = [*keys, *(["Changes"] if wide else (column.name for column in columns))]
    return ChangedTable(table.name, headings, [row(key, cells) for key, cells in rows.items()])


def _veiled(change: Change, secrets: Mapping[tuple[str, str], str], ledger: Ledger) -> Change:
    """A procedure hides what it expects a secret to gain. The GM can enter any action, so the rest is hidden here."""
    shown = change.after.shown
    for fact in change.after.history:
        author = secrets.get((fact.source.ref, fact.source.what))
        if author is None or fact.shown == (fact.earlier and fact.earlier.shown):
            continue
        if author in change.key or ledger.realm_name(author) in " ".join(change.key):
            shown = None
        elif isinstance(shown, tuple):
            shown = tuple(SOMEONE if item == author else item for item in shown)
        elif shown == author:
            shown = SOMEONE
    return replace(change, after=replace(change.after, shown=shown))


def changed_tables(opening: Ledger, closing: Ledger, secrets: Mapping[tuple[str, str], str]) -> list[ChangedTable]:
    """`secrets` gives the author of each secret deed, by the `ref` and `what` of its source."""
    found: dict[str, dict[Key, dict[str, str]]] = {}
    for change in closing.changes_since(opening):
        table = closing.tables[change.table]
        if not table.private and (cell := _cell(_veiled(change, secrets, closing), table, closing)):
            found.setdefault(table.id, {}).setdefault(change.key, {})[change.column] = cell
    return [_laid_out(closing.tables[name], rows, closing) for name, rows in found.items()]
