"""Writes in the ledger on behalf of one post, ruling or sheet."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.ledger import Fact, Ledger, Row, Source
from engine.tables import UNSURE, Value

SOMEONE = "someone"


@dataclass(frozen=True)
class Pen:
    """A pen that is not `sure` writes an undecided outcome: whatever it would change becomes unknown.

    What a `hidden` pen writes would give a secret's author away, so the players' view of it stays behind.
    """

    ledger: Ledger
    source: Source
    sure: bool = True
    hidden: bool = False

    def unless(self, doubtful: bool) -> "Pen":
        return replace(self, sure=self.sure and not doubtful)

    def now(self, row: Row) -> Row:
        return self.ledger.row(row.table, *row.key)

    def _write(self, row: Row, column: str, value: Value | None, shown: Value | None) -> None:
        ledger, old = self.ledger, self.now(row).facts.get(column)
        trusted = self.source.by_gm or row.table in ledger.kept or not ledger.tables[row.table].needs_sheet
        unchanged = old is not None and (old.value, old.shown) == (value, shown)
        if self.source.by_gm or not unchanged:
            ledger.put(row, {column: Fact(value, shown, self.source, trusted or bool(old and old.firm), old)})

    def set(self, row: Row, column: str, value: Value | None) -> None:
        old = self.now(row).facts.get(column)
        if not self.sure and not (old and old.value == value):
            self._write(row, column, None, old.shown if old and self.hidden else None)
        else:
            self._write(row, column, value, SOMEONE if self.hidden else value)

    def show(self, row: Row, column: str, shown: Value) -> None:
        """Sets the players' view of a value that stays as it is."""
        if (old := self.now(row).facts.get(column)) and old.shown != shown:
            self.ledger.put(row, {column: replace(old, shown=shown)})

    def fill(self, row: Row, **values: Value | None) -> None:
        for column, value in values.items():
            if value is not None:
                self.set(row, column, value)

    def adjust(self, row: Row, column: str, change: Callable[[int], int]) -> None:
        """An unknown number stays unknown."""

        def changed(value: Value | None) -> int | None:
            return change(value) if isinstance(value, int) and (self.sure or change(value) == value) else None

        if old := self.now(row).facts.get(column):
            self._write(row, column, changed(old.value), old.shown if self.hidden else changed(old.shown))

    def add(self, row: Row, column: str, amount: int) -> None:
        shape = self.ledger.tables[row.table].columns[column]
        self.adjust(row, column, lambda number: min(shape.high, max(shape.low, number + amount)))

    def _relist(self, row: Row, column: str, item: str, included: bool) -> None:
        def changed(value: Value | None) -> tuple[str, ...]:
            items = value if isinstance(value, tuple) else (UNSURE,)
            others = tuple(other for other in items if other.casefold() != item.casefold())
            if (others != items) == included:
                return items
            known = (*(other for other in others if other != UNSURE), *[item] * (included and self.sure))
            return (*known, *[UNSURE] * (UNSURE in items or not self.sure))

        old = self.now(row).facts.get(column)
        if old or included:
            shown = old.shown if old else None
            self._write(row, column, changed(old.value if old else None), shown if self.hidden else changed(shown))

    def include(self, row: Row, column: str, item: str) -> None:
        self._relist(row, column, item, True)

    def exclude(self, row: Row, column: str, item: str) -> None:
        self._relist(row, column, item, False)
