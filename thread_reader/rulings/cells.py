"""Rulings that change the ledger, with its tables, rows, columns and values as a GM types them."""

from collections.abc import Mapping, Sequence

from engine.findings import Verdict
from engine.ledger.ledger import Ledger, Row, bare_name
from engine.ledger.organizations import REQUESTS
from engine.ledger.sheets import row_for
from engine.rules.table_schema import (
    NOBODY,
    REGIONS,
    UNSURE,
    CellError,
    Column,
    Table,
    Value,
    bare_heading,
    in_use,
    items_in,
)
from engine.rulings import Ruling
from thread_reader import remedies
from thread_reader.errors import UsageError, UserError, did_you_mean
from thread_reader.rulings.base import RulingBase, one_line
from thread_reader.rulings.lookup import RoundLookup
from thread_reader.rulings.record import undo
from thread_reader.spreadsheets.cells import check_regions


class CellReader:
    """Reads cells of one table. With `new`, a row or a holder that the ledger does not have is taken as typed."""

    def __init__(self, lookup: RoundLookup, ledger: Ledger, table: str, new: bool = False) -> None:
        self.lookup, self.ledger, self.new = lookup, ledger, new
        self.table = self._table(table)

    def _table(self, typed: str) -> Table:
        tables = in_use(self.ledger.tables)
        names = {bare_heading(name): table.id for table in tables.values() for name in (table.id, table.name)}
        if found := names.get(bare_heading(typed)) or names.get(f"{bare_heading(typed)}s"):
            return tables[found]
        hint = did_you_mean(typed, names, f"use one of: {', '.join(tables)}.")
        raise UsageError(f"The ledger has no table “{typed}”; {hint}")

    def column(self, typed: str) -> Column:
        table, found = self.table, self.table.column(typed)
        if found in table.key_columns:
            raise UsageError(f"“{typed}” names a row of {table.name}, and cannot be set like a value.")
        if found is None:
            names = {name.casefold(): c.id for c in table.value_columns for name in (c.id, c.name, *c.aliases)}
            hint = did_you_mean(typed, names, f"use one of: {', '.join(c.id for c in table.value_columns)}.")
            raise UsageError(f"{table.name} has no column “{typed}”; {hint}")
        return found

    def is_name(self, typed: str) -> bool:
        """Whether a heading means the key of a table whose rows can be renamed."""
        column = self.table.column(typed)
        return column is self.table.key_columns[-1] and column.names == self.table.id

    def check_name_is_free(self, row: Row, name: str) -> None:
        column = self.table.name_column
        for other in (other for other in self.ledger.rows(row.table) if other.key != row.key):
            if bare_name(name) in map(bare_name, (other.key[-1], other.text(column.id) or other.key[-1])):
                raise UserError(f"Another row of {self.table.name} is called {name}; choose a different name.")

    def new_name(self, row: Row, typed: str) -> str:
        name = self.table.name_column.read(typed)
        if not self.ledger.has(row):
            raise UserError(f"{self.table.name} has no row “{row.key[-1]}” to rename; give it a row first.")
        if not isinstance(name, str) or name in (NOBODY, row.key[-1]) or len(items_in(name)) > 1:
            raise UsageError("Give a new name, with no comma, semicolon or slash in it.")
        if any(past.source.kind == "rules" for fact in row.facts.values() for past in fact.history):
            raise UserError(f"The rules know {row.name} by that name, so it stays; add the other to its Aliases.")
        self.check_name_is_free(row, name)
        return name

    def _holder(self, name: str) -> str:
        """Returns the proper name of a player, or else of an organization, a trade route or the like."""
        if name in (NOBODY, UNSURE):
            return name
        others = {bare_name(row.name): row.name for table in self.ledger.tables for row in self.ledger.rows(table)}
        if found := self.lookup.player_called(name) or others.get(bare_name(name)) or (self.new and name):
            return found
        hint = did_you_mean(name, self.lookup.players, "check the spelling.")
        raise UserError(
            f"No realm or player is called {name}; {hint} If the name is right, ", remedies.ACCEPT_NEW_NAME, "."
        )

    def value(self, column: Column, typed: str) -> Value | None:
        try:
            check_regions(column, typed)
            value = column.read(typed)
        except CellError as error:
            raise UsageError(f"“{typed}” does not fit {column.name}; {error}.") from None
        if column.type == "realm" and isinstance(value, tuple):
            return tuple(map(self._holder, value))
        return self._holder(value) if column.type == "realm" and isinstance(value, str) else value

    def key(self, typed: Sequence[str]) -> tuple[str, ...]:
        columns = self.table.key_columns
        key = tuple(self.value(column, part) for column, part in zip(columns, typed, strict=False))
        if len(typed) != len(columns) or not all(key):
            raise UsageError(
                f"A row of {self.table.name} is named by its {' and its '.join(c.name.lower() for c in columns)}; "
                "put a name of several words in quotes."
            )
        return tuple(map(str, key))

    def row(self, typed: Sequence[str]) -> Row:
        table, row = self.table, row_for(self.ledger, self.table, self.key(typed), str)
        # Whoever `key` knows as a player has a row among the realms, if only from this round on.
        is_player = [column.type for column in table.key_columns] == ["realm"] and self.lookup.player_called(row.name)
        if self.ledger.has(row) or self.new or is_player:
            return row
        # A request has its row from the round's own posts.
        if table.id == REQUESTS and not self.lookup.ahead:
            posted = self.lookup.judged.opening.find(REQUESTS, row.key)
            if posted.facts:
                return posted
        names = {" ".join(other.key).casefold(): " ".join(other.key) for other in self.ledger.rows(table.id)}
        hint = did_you_mean(" ".join(row.key), names, "check the spelling.")
        raise UserError(
            f"{table.name} has no row “{' '.join(row.key)}”; {hint} To make it, ", remedies.ACCEPT_NEW_NAME, "."
        )

    @staticmethod
    def check_addition(row: Row, column: Column, amount: int) -> None:
        current = row.facts[column.id].value if column.id in row.facts else None
        if column.type != "number" or column.many:
            raise UsageError(
                f"{column.name} is no number; give the whole value with --set. It is now: {column.write(current)}"
            )
        if not isinstance(current, int):
            raise UserError(f"{column.name} is not known there, so nothing can be added; give it with --set.")
        if not column.low <= current + amount <= column.high:
            raise UserError(
                f"{column.name} is {current} there, and {amount:+} would take it outside {column.low} to {column.high}."
            )


class LedgerRulings(RulingBase):
    def ledger(
        self,
        table: str,
        key: Sequence[str],
        column: str,
        value: str | int | None,
        after: bool = False,
        new: bool = False,
    ) -> Ruling:
        """Changes a cell of the ledger: text sets the value, a number is added to it, and None makes it unknown.

        To set the key of a hero, a faith or the like is to rename it.
        """
        ledger = self.lookup.judged.closing if after and not self.lookup.ahead else self.lookup.opening
        cells = CellReader(self.lookup, ledger, table, new)
        key = [one_line(part, "The row's name") for part in key]
        if cells.is_name(column):
            return self._rename(cells, key, value, after)
        row, shape = cells.row(key), cells.column(column)
        if isinstance(value, int):
            cells.check_addition(row, shape, value)
        read = cells.value(shape, one_line(value, "The value")) if isinstance(value, str) else value
        if shape is cells.table.name_column and read and isinstance(read, str):
            cells.check_name_is_free(row, read)
        terms = {"table": row.table, "key": row.key, "column": shape.id, "value": read}
        return self._store("ledger", None, value=terms | {"add": isinstance(value, int), "after": after})

    def correct_result(self, table: str, key: Sequence[str], column: str, value: str | None, new: bool) -> Ruling:
        """Makes a cell have a value after the results, if possible by correcting what it was as the round opened."""
        judged = self.lookup.judged
        cells = CellReader(self.lookup, judged.closing, table, new)
        row, shape = cells.row(key), cells.column(column)
        wanted = None if value is None else cells.value(shape, one_line(value, "The value"))

        def value_in(ledger: Ledger) -> Value | None:
            fact = ledger.row(row.table, *row.key).facts.get(shape.id)
            return fact.value if fact else None

        before, shown, opening = value_in(judged.opening), value_in(judged.closing), value
        is_possible = before == shown and self.lookup.opening.has(self.lookup.opening.row(row.table, *row.key))
        if isinstance(before, int) and isinstance(shown, int) and isinstance(wanted, int):
            shifted = before + wanted - shown
            opening, is_possible = str(shifted), shape.type == "number" and shape.low <= shifted <= shape.high
        if is_possible:
            made = self.ledger(table, key, column, opening, new=True)
            if value_in(self.folder.snapshot().game.ledger_after(self.number)) == wanted:
                return made
            undo(self.folder, made.id, self.gm)
        return self.ledger(table, key, column, value, after=True, new=new)

    def _rename(self, cells: CellReader, key: Sequence[str], name: str | int | None, after: bool) -> Ruling:
        if after:
            raise UserError(
                "A new name takes effect as a round opens; ", remedies.IN_OTHER_ROUND.format(round=self.number + 1), "."
            )
        row, column = cells.row(key), cells.table.name_column
        terms = {"table": row.table, "key": row.key, "column": column.id, "add": False, "after": False}
        typed = one_line(name, "The name") if isinstance(name, str) else ""
        return self._store("ledger", None, value=terms | {"value": cells.new_name(row, typed)})

    def found(
        self, name: str, which: int | str, region: str, values: Mapping[str, str], text: str = "", new: bool = False
    ) -> Ruling:
        """Enters what an exploration found. `values` are cells of the regions table, by their headings."""
        turn = self.lookup.turn(name)
        action = self.lookup.action(turn, which)
        if action.entry.rule.target != "direction":
            raise UserError(f"That action is {action.entry.rule.name}, which explores nothing; check its number.")
        if action.verdict in (Verdict.FAILURE, Verdict.INVALID):
            raise UserError(
                f"That action's verdict is “{action.verdict}”, so it finds nothing; ", remedies.OVERRULE, "."
            )
        table = CellReader(self.lookup, self.lookup.judged.opening, REGIONS, new)
        cells = {
            column.id: value
            for heading, typed in values.items()
            if (value := table.value(column := table.column(heading), one_line(typed, "The value"))) is not None
        }
        terms = {"region": table.key([region])[0], "cells": cells, "text": one_line(text, "The text")}
        return self._store_on_action("found", action.entry, turn.turn, terms)
