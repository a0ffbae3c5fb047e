"""A round's true ledger beside the one that the players' round leaves, cell by cell."""

from collections.abc import Iterable, Iterator

from engine.ledger.cells import Cell, changed_cells, fact_in, shown, writes_since
from engine.ledger.ledger import Fact, Ledger, Source
from engine.resolve.state import RoundState
from engine.rules.catalogue import parse_fraction
from engine.rules.table_schema import Column, Value

# The `what` and the `ref` of each source, as an action's handler has them.
Sources = set[tuple[str, str]]


class TwoLedgers:
    """Compares a cell in the two rounds, and writes it in the players'.

    `true` is finished, and `results` is its ledger before the upkeep. `known` is the players' round.
    """

    def __init__(self, true: RoundState, results: Ledger, known: RoundState) -> None:
        self._true, self._results, self._known = true, results, known

    def _column(self, cell: Cell) -> Column:
        return self._known.opening.tables[cell[0]].columns[cell[2]]

    def _may_show(self, cell: Cell) -> bool:
        """Whether the true round's view of a cell is clear of what its realm has gained or spent in secret."""
        opening, table = self._true.opening, self._known.opening.tables[cell[0]]
        if table.private or self._column(cell).secret or shown(opening, cell) != self.at_opening(cell):
            return False
        past, now = [fact_in(opening, cell), *writes_since(self._results, opening, cell)], fact_in(self._results, cell)
        was_hidden = any(fact and fact.value != fact.shown for fact in past)
        is_own = any(column.type == "realm" for column in table.key_columns)
        return not (is_own and was_hidden and now and now.value == now.shown)

    def _changed(self, true: Ledger) -> list[Cell]:
        cells = (*changed_cells(self._true.opening, true), *changed_cells(self._known.opening, self._known.closing))
        return list(dict.fromkeys(cells))

    def differing(self) -> list[Cell]:
        """Returns the cells that the results leave differently, and in which the true one could be shown."""
        cells = self._changed(self._results)
        return [cell for cell in cells if self.true_result(cell) != self.as_known(cell) and self._may_show(cell)]

    def at_opening(self, cell: Cell) -> Value | None:
        return shown(self._known.opening, cell)

    def as_known(self, cell: Cell) -> Value | None:
        return shown(self._known.closing, cell)

    def true_result(self, cell: Cell) -> Value | None:
        """Returns what the true results leave in a cell, less what a secret's author did for themselves."""
        return shown(self._results, cell)

    def to_publish(self, cell: Cell) -> Value | None:
        """Returns the true result, or None for a count from a figure that a secret has put wrong."""
        fact = fact_in(self._results, cell)
        is_wrong = fact and fact.shown != fact.value and parse_fraction(fact.value) is not None
        return None if is_wrong else self.true_result(cell)

    def true_sources(self, cell: Cell) -> Sources:
        """Returns the sources of the true writes that the players could be shown."""
        writes = writes_since(self._results, self._true.opening, cell)
        return {(f.source.what, f.source.ref) for f in writes if f.shown != (f.earlier.shown if f.earlier else None)}

    def sources(self, cell: Cell) -> Sources:
        own = writes_since(self._known.closing, self._known.opening, cell)
        return self.true_sources(cell) | {(fact.source.what, fact.source.ref) for fact in own}

    def write(self, cell: Cell, value: Value | None) -> None:
        """Sets what the players know of a cell."""
        closing, old = self._known.closing, fact_in(self._known.closing, cell)
        if origin := (fact_in(self._results, cell) or old) if value is not None else old:
            fact = Fact(value, value, Source("upkeep", self._known.round), origin.firm, old)
            closing.put(closing.row(cell[0], *cell[1]), {cell[2]: fact})

    def withhold(self, cell: Cell) -> None:
        """Makes a differing cell unknown if the players' round has changed it, since that change is false."""
        if self.as_known(cell) != self.at_opening(cell):
            self.write(cell, None)

    def forget_differences(self) -> None:
        """Makes unknown to the players each cell of the finished round that is not as they have it."""
        for cell in self._changed(self._true.closing):
            fact = fact_in(self._true.closing, cell)
            if self.as_known(cell) not in (None, fact and fact.value):
                self.write(cell, None)

    def _place(self, cell: Cell) -> str:
        ledger, column = self._true.closing, self._column(cell)
        table = ledger.tables[cell[0]]
        names = (ledger.cell_text(part, key) for part, key in zip(cell[1], table.key_columns, strict=True))
        return f"in {table.name}, {column.name} of {' '.join(names)}"

    def _describe(self, cell: Cell, value: Value) -> str:
        return f"{self._place(cell)} is {self._true.closing.cell_text(value, self._column(cell))}"

    def describe_results(self, cells: Iterable[Cell]) -> Iterator[str]:
        """Yields in words what a closer's tables show of some true results. The upkeep may yet change a number."""
        for cell in cells:
            for text in self.describe_public({cell: self.true_result(cell)}) if self._column(cell).in_closer else ():
                yield f"{self._place(cell)} includes this change" if self._column(cell).type == "number" else text

    def describe_public(self, values: dict[Cell, Value | None]) -> list[str]:
        """Returns in words those of some values that a closer's tables would show."""
        public = (cell for cell in values if not (self._column(cell).internal or self._column(cell).private))
        return [self._describe(cell, value) for cell in public if (value := values[cell]) is not None]

    def describe_unpublished(self) -> Iterator[str]:
        """Yields in words each change of the finished round that the players do not know."""
        for cell in changed_cells(self._true.opening, self._true.closing):
            fact, seen, column = fact_in(self._true.closing, cell), self.as_known(cell), self._column(cell)
            is_listed = not (self._known.opening.tables[cell[0]].private or column.internal)
            if is_listed and fact and fact.value is not None and fact.value != seen:
                theirs = "" if seen is None else f" (to them: {self._known.closing.cell_text(seen, column)})"
                yield self._describe(cell, fact.value) + theirs
