"""Writes in the ledger on behalf of one post, ruling or sheet."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count

from engine.ledger.ledger import IN_SECRET, Fact, Ledger, Row, Source
from engine.rules.catalogue import format_number, parse_fraction
from engine.rules.table_schema import UNSURE, Column, Value

SOMEONE = "someone"


def _still_hidden(old: Fact, value: Value | None, column: Column) -> Value | None:
    """Returns the players' view of a value that the GM gives, without what secrets had added to the old one."""
    if old.value is None or old.value == old.shown or value == old.shown:
        return value
    if old.shown is None and not any(past.source.what.endswith(IN_SECRET) for past in old.history):
        return value
    if isinstance(value, tuple) and isinstance(old.value, tuple):
        known = old.shown if isinstance(old.shown, tuple) else ()
        return tuple(item for item in value if item in known or item not in old.value)
    new, true, seen = (
        map(parse_fraction, (value, old.value, old.shown)) if column.type in ("number", "text") else [None] * 3
    )
    if new is not None and true is not None and seen is not None:
        amount = max(new - true + seen, min(new, Fraction(0)))
        return int(amount) if column.type == "number" else format_number(amount)
    return old.shown if value == old.value else value


@dataclass(frozen=True)
class LedgerWriter:
    """Changes cells, and records the `source` of each change.

    A writer that is not `sure` writes an undecided outcome: whatever it would change becomes unknown. A `hidden` one
    leaves the players' view as it is. One with a secret's `author` shows what is done to others, with SOMEONE for the
    author, and hides the rest.
    """

    ledger: Ledger
    source: Source
    sure: bool = True
    hidden: bool = False
    author: str | None = None

    def uncertain_if(self, doubtful: bool) -> "LedgerWriter":
        """Returns a writer that, if `doubtful`, makes unknown whatever it would change."""
        return replace(self, sure=self.sure and not doubtful)

    def current(self, row: Row) -> Row:
        """Returns the row with all that has been written in it since it was looked up."""
        return self.ledger.row(row.table, *row.key)

    def _hides(self, row: Row, column: str) -> bool:
        if self.author is None:
            return self.hidden
        table, facts = self.ledger.tables[row.table], self.current(row).facts
        # A region or a realm exists whether or not the tables list it, but any other new row is the secret's making.
        is_known = table.key_columns[0].type in ("region", "realm") or any(f.shown is not None for f in facts.values())
        return self.hidden or self.author in row.key or table.columns[column].internal or not is_known

    def _without_author(self, value: Value | None) -> Value | None:
        if isinstance(value, tuple):
            return tuple(SOMEONE if item == self.author else item for item in value)
        return SOMEONE if self.author is not None and value == self.author else value

    def _write(self, row: Row, column: str, value: Value | None, shown: Value | None) -> None:
        ledger, old = self.ledger, self.current(row).facts.get(column)
        shown = (old.shown if old else None) if self._hides(row, column) else self._without_author(shown)
        trusted = self.source.by_gm or row.table in ledger.kept or not ledger.tables[row.table].needs_sheet
        unchanged = old is not None and (old.value, old.shown) == (value, shown)
        if self.source.by_gm or not unchanged:
            ledger.put(row, {column: Fact(value, shown, self.source, trusted or bool(old and old.firm), old)})

    def set(self, row: Row, column: str, value: Value | None) -> None:
        """Sets a cell. None makes it unknown."""
        old = self.current(row).facts.get(column)
        if not self.sure and not (old and old.value == value):
            self._write(row, column, None, None)
        elif self.source.by_gm and not (old and self.source.kind == "ruling" and value == old.value):
            schema = self.ledger.tables[row.table].columns[column]
            last = old if old and old.value is not None else self.current(row).facts.get(schema.carried_from)
            self._write(row, column, value, _still_hidden(last, value, schema) if last else value)
        else:
            self._write(row, column, value, value)

    def set_shown(self, row: Row, column: str, shown: Value) -> None:
        """Sets the players' view of a value that stays as it is."""
        if (old := self.current(row).facts.get(column)) and old.shown != shown:
            self.ledger.put(row, {column: replace(old, shown=shown)})

    def set_known(self, row: Row, **values: Value | None) -> None:
        """Sets several cells, and skips the values that are None."""
        for column, value in values.items():
            if value is not None:
                self.set(row, column, value)

    def adjust(self, row: Row, column: str, change: Callable[[int], int]) -> None:
        """Applies a function to a number. An unknown number stays unknown."""

        def changed(value: Value | None) -> int | None:
            return change(value) if isinstance(value, int) and (self.sure or change(value) == value) else None

        if old := self.current(row).facts.get(column):
            self._write(row, column, changed(old.value), changed(old.shown))

    def add(self, row: Row, column: str, amount: int) -> None:
        """Adds to a number, within its column's limits."""
        schema = self.ledger.tables[row.table].columns[column]
        self.adjust(row, column, lambda number: min(schema.high, max(schema.low, number + amount)))

    def _change_list(self, row: Row, column: str, item: str, included: bool) -> None:
        def changed(value: Value | None) -> tuple[str, ...]:
            items = value if isinstance(value, tuple) else (UNSURE,)
            others = tuple(other for other in items if other.casefold() != item.casefold())
            if (others != items) == included:
                return items
            known = tuple(other for other in others if other != UNSURE)
            if included and self.sure:
                known += (item,)
            return known if self.sure and UNSURE not in items else (*known, UNSURE)

        old = self.current(row).facts.get(column)
        if old or included:
            self._write(row, column, changed(old.value if old else None), changed(old.shown if old else None))

    def add_item(self, row: Row, column: str, item: str) -> None:
        self._change_list(row, column, item, True)

    def add_another(self, row: Row, column: str, item: str) -> None:
        """Adds an item of which a list may have several. From the second on they are numbered: "Inn, Inn 2"."""
        names = (f"{item} {number}" if number > 1 else item for number in count(1))
        self.add_item(row, column, next(name for name in names if not self.current(row).has_item(column, name)))

    def remove_item(self, row: Row, column: str, item: str) -> None:
        self._change_list(row, column, item, False)
