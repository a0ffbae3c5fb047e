"""Reads, writes and compares a spreadsheet's cells, where a realm goes by any of its names."""

import re
from collections.abc import Collection, Hashable, Mapping
from functools import cache
from unicodedata import normalize

from engine.game import Game
from engine.ledger.ledger import Fact, Ledger, Row, bare_name
from engine.ledger.renaming import Named, NewNames
from engine.ledger.sheets import linked_key, player_finder
from engine.rules.table_schema import (
    REALMS,
    UNSURE,
    CellError,
    Column,
    Key,
    Table,
    Value,
    bare_heading,
    in_use,
    items_in,
)
from thread_reader.errors import UsageError
from thread_reader.spreadsheets.grids import squeezed

# Follows an exported value that rests on posts alone. Such a cell is read as an empty one.
UNCONFIRMED = "(unconfirmed)"
_THOUSANDS = re.compile(r"([+-]?[1-9]\d{0,2})([., '’])(\d{3})")
_FAILED_FORMULA = re.compile(r"#(?:REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|ERROR!)")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"(?i)\d\d?[- ]{_MONTH}(?:-\d+)?|{_MONTH}-\d+|\d\d?/\d\d?/(?:19|20)\d\d")
_SECRECY = re.compile(r"(?i)\b(?:secrets?|hidden|private|[gd]m(?:['’]s)?(?:[ -]only)?)\b")
_FIGURES = re.compile(r"(\d+)(?:[.,]0+\b)?")


def is_unconfirmed(text: str) -> bool:
    return squeezed(text).casefold().endswith(UNCONFIRMED)


def _ungrouped(text: str) -> str:
    """Drops a space that sets off thousands. A comma or a point is refused, since it may also begin decimals."""
    found = _THOUSANDS.fullmatch(text)
    if found and found[2] in ".,":
        examples = f"{found[1]} or {found[1]}000" if found[3] == "000" else found[1] + found[3]
        raise CellError(f"that could be decimals or thousands, so write a plain whole number, like {examples}")
    return found[1] + found[3] if found else text


def check_regions(column: Column, text: str) -> None:
    """Refuses what would lose a region, such as a list that a spreadsheet has made a decimal or a date of."""
    if column.type != "region" and not column.lists_regions:
        return
    items = items_in(text) if column.many else [text]
    # A remark in brackets may hold figures of its own.
    figures = [_FIGURES.findall(re.sub(r"\([^()]*\)", "", item)) for item in items]
    if _DATE.fullmatch(text.strip()) or any(len(found) > 1 or len("".join(found)) > 4 for found in figures):
        raise CellError(
            "write each region apart, like 14; 15, since a spreadsheet may take 14,15 for one number or a date"
            if column.many
            else "write one region's number, like 14"
        )


def read_cell(column: Column, text: str) -> Value | None:
    if is_unconfirmed(text):
        return None
    if _FAILED_FORMULA.fullmatch(text):
        raise CellError("mend the formula")
    if column.type in ("number", "region"):
        text = normalize("NFKC", text)
    if column.type == "number" and column.high > 99:
        text = _ungrouped(text)
    check_regions(column, text)
    return column.read("\n".join(map(squeezed, text.splitlines())) if column.many else squeezed(text))


def our_headings(table: Table) -> list[str]:
    return [column.name for column in (*table.key_columns, *table.value_columns)]


def is_called(table: Table, title: str) -> bool:
    """Returns whether a title names a table. A private one also goes by titles like "Modifiers (GM only)"."""
    if table.private and _SECRECY.search(title):
        rest = re.findall(r"\w+", _SECRECY.sub("", title).casefold())
        if not rest or table.name.split()[-1].casefold() in rest:
            return True
    return bare_heading(title).removesuffix("s") in (
        bare_heading(name).removesuffix("s") for name in (table.id, table.name)
    )


def table_called(tables: Mapping[str, Table], name: str) -> Table:
    tables = in_use(tables)
    found = next((table for table in tables.values() if is_called(table, name)), None)
    if found is None:
        raise UsageError(f"There is no table called “{name}”; use one of: {', '.join(tables)}.")
    return found


class Spelling:
    """Names, compares and writes a ledger's keys and values. `link` gives the player behind a realm's name or code.

    `named` leads from a former player to their successor, and `member` only to the same member.
    """

    def __init__(self, ledger: Ledger, named: Named, member: Named | None = None) -> None:
        self.ledger, self._member = ledger, member or named
        self.link = cache(player_finder(ledger, named))
        self.named, self._new = named, NewNames(ledger)
        self._former_realms = ledger.rows_by_former_name(REALMS)

    @staticmethod
    def of(ledger: Ledger, game: Game, number: int, listed: Collection[str] = ()) -> "Spelling":
        """Returns one for a round's ledger. `listed` are the players in a table of realms to be read."""
        return Spelling(ledger, game.named_in(number, ledger, listed), game.members.named)

    def is_realm(self, name: str) -> bool:
        return self.ledger.has(self.ledger.find(REALMS, (self.link(name),)))

    def key(self, table: Table, key: Key) -> Key:
        """Returns one form for all the ways of naming a row."""
        return tuple(map(bare_name, linked_key(table, key, self.named if table.id == REALMS else self.link, self._new)))

    def rows(self, table: Table) -> dict[Key, Row]:
        return {self.key(table, row.key): row for row in self.ledger.sorted_rows(table.id)}

    def meaning(self, column: Column, value: Value | None) -> Hashable:
        """Returns one form for all the ways of writing a value."""
        if isinstance(value, tuple):
            return frozenset(self.meaning(column, re.sub(r" \([^()]*\)", "", item)) for item in value)
        if isinstance(value, str):
            return bare_name(self.link(value) if column.type == "realm" else self._new.of(column, value))
        return value

    def is_outdated(self, column: Column, value: Value | None) -> bool:
        """Whether a cell's value names something by a former name, or a realm by its former player."""
        if isinstance(value, tuple):
            return any(self.is_outdated(column, item) for item in value)
        if not isinstance(value, str):
            return False
        if column.type == "realm":
            return bare_name(value) in self._former_realms or self.named(value) != self._member(value)
        return self._new.of(column, value) != value

    def same(self, column: Column, value: Value | None, known: Value | None) -> bool:
        """Returns whether a cell's value is a known one, or all that a cell can keep of it."""
        if self.meaning(column, value) == self.meaning(column, known):
            return True
        try:
            return value == read_cell(column, self.write(column, known))
        except CellError:
            return False

    def _realm(self, player: str) -> str:
        name = self.ledger.realm_name(player)
        return name if self.link(name) == player else player

    def write(self, column: Column, value: Value | None) -> str:
        if column.type == "realm" and isinstance(value, tuple):
            value = tuple(item if re.search("[,;/]", self._realm(item)) else self._realm(item) for item in value)
        elif column.type == "realm" and isinstance(value, str):
            value = self._realm(value)
        return column.write(value)

    def write_fact(self, column: Column, fact: Fact | None) -> str:
        if fact is None or fact.value in (None, (UNSURE,)):
            return ""
        return self.write(column, fact.value) + ("" if fact.firm else f" {UNCONFIRMED}")

    def write_key(self, table: Table, key: Key) -> list[str]:
        parts = zip(key, table.key_columns, strict=True)
        return [self._realm(part) if column.type == "realm" and table.id != REALMS else part for part, column in parts]
