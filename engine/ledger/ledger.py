"""The game's tables. Any value may be unknown, and each knows what set it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import takewhile
from typing import Literal

from engine.rules.table_schema import REALMS, UNSURE, Column, Key, Table, Value

IN_SECRET = ", in secret"


@dataclass(frozen=True, slots=True)
class Source:
    """What set a value. `ref` is a post's id, a ruling's number or a file's name; `what` says how, in a few words."""

    kind: Literal["rules", "sheet", "map", "ruling", "post", "upkeep"]
    round: int
    ref: str = ""
    what: str = ""

    @property
    def by_gm(self) -> bool:
        return self.kind in ("sheet", "map", "ruling")

    @property
    def by_map(self) -> bool:
        return self.kind == "map"


@dataclass(frozen=True, slots=True)
class Fact:
    """The content of a cell, with its source and the fact that it replaced.

    `value` is None while an outcome is undecided. `shown` is what the players know, which a secret can make differ.
    A fact that is not `firm` rests on posts alone, in a table that the GM may keep elsewhere. No check uses it.
    """

    value: Value | None
    shown: Value | None
    source: Source
    firm: bool = True
    earlier: "Fact | None" = None

    @property
    def history(self) -> Iterator["Fact"]:
        """This fact and those that it replaced, newest first."""
        fact: Fact | None = self
        while fact:
            yield fact
            fact = fact.earlier


@dataclass(frozen=True, slots=True)
class Row:
    """A snapshot of a row, which later writes leave as it is. Its getters return None for what is not known."""

    table: str
    key: Key
    facts: Mapping[str, Fact]

    @property
    def name(self) -> str:
        """The first part of its key. That of a realm is its player."""
        return self.key[0]

    def value(self, column: str) -> Value | None:
        fact = self.facts.get(column)
        return fact.value if fact and fact.firm else None

    def number(self, column: str) -> int | None:
        value = self.value(column)
        return value if isinstance(value, int) else None

    def text(self, column: str) -> str | None:
        value = self.value(column)
        return value if isinstance(value, str) else None

    def flag(self, column: str) -> bool | None:
        value = self.value(column)
        return None if value is None else bool(value)

    def is_one_of(self, column: str, *values: Value) -> bool | None:
        """Whether a cell has one of these values."""
        value = self.value(column)
        return None if value is None else value in values

    def items(self, column: str) -> list[str]:
        """Returns the known items of a list. There may be more."""
        value = self.value(column)
        return [item for item in value if item != UNSURE] if isinstance(value, tuple) else []

    def knows_all_items(self, column: str) -> bool:
        """Whether all the items of a list are known."""
        value = self.value(column)
        return isinstance(value, tuple) and UNSURE not in value

    def has_item(self, column: str, item: str) -> bool | None:
        """Whether a list has an item, in any letter case."""
        found = item.casefold() in map(str.casefold, self.items(column))
        return found or (False if self.knows_all_items(column) else None)

    def is_undecided(self, column: str) -> bool:
        """Whether the cell has been made unknown, as opposed to never written."""
        return column in self.facts and self.facts[column].value is None

    def unchanged_since(self, column: str) -> int:
        """Returns the round from which the value has been what it is."""
        latest = self.facts[column]
        return list(takewhile(lambda fact: fact.value == latest.value, latest.history))[-1].source.round


@dataclass(frozen=True)
class CellChange:
    """A cell whose value, or the players' view of it, differs between two ledgers."""

    table: str
    key: Key
    column: str
    before: Fact | None
    after: Fact


@lru_cache(maxsize=20_000)
def natural_order(key: Key) -> list[tuple[str, int]]:
    return [(text, int(number or 0)) for text, number in re.findall(r"(\D*)(\d{0,9})", " ".join(key).casefold())]


def bare_name(name: str) -> str:
    """Returns a name in the form in which names are compared."""
    return name.casefold().replace("’", "'").removeprefix("the ")


def thing_named(name: str) -> str:
    """Returns the bare name of the thing in a row's name like "Create a Trade Route"."""
    return re.sub(r"^(?:build|construct|create|establish|found|muster) (?:an? )?", "", bare_name(name))


def _unshared(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Returns the pairs of a name and a key, for the names that have only one key."""
    keys = defaultdict(set)
    for name, key in pairs:
        keys[name].add(key)
    return {name: min(found) for name, found in keys.items() if len(found) == 1}


class Ledger:
    """The rows of all of a game's tables. Rules read it directly, and write in it through a `LedgerWriter`.

    `kept` are the tables, and as "table.column" the columns, that the GM has given a sheet for. Only there can rows be
    counted, or a missing row mean that none exists. `unlisted_borders` has the map's Borders cell for each region that
    has no row.
    """

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.tables = tables
        self.kept: set[str] = set()
        self.unlisted_borders: Mapping[str, tuple[str, ...]] = {}
        self._rows: dict[str, dict[Key, Row]] = {name: {} for name in tables}
        self._indexes: dict[tuple[str, str], dict[Value | None, list[Key]]] = {}

    def use_tables(self, tables: Mapping[str, Table]) -> None:
        """Takes on the tables of a later round's rules, which may have more."""
        self.tables, self._rows = tables, {name: self._rows.get(name, {}) for name in tables}

    def copy(self) -> "Ledger":
        other = Ledger(self.tables)
        other.kept, other._rows = set(self.kept), {name: dict(rows) for name, rows in self._rows.items()}
        other.unlisted_borders = self.unlisted_borders
        return other

    def row(self, table: str, *key: str | None) -> Row:
        """Returns the row with exactly this key. One that is not there has only unknown values."""
        whole = (key[0] or "",) if len(key) == 1 else tuple(part or "" for part in key)
        return self._rows[table].get(whole) or Row(table, whole, {})

    def has(self, row: Row) -> bool:
        return row.key in self._rows[row.table]

    def rows(self, table: str) -> list[Row]:
        return list(self._rows[table].values())

    def rows_of(self, table: str, player: str | None) -> list[Row]:
        """Returns a player's rows of a table whose key starts with the realm."""
        return [row for row in self.rows(table) if row.name == player]

    def sorted_rows(self, table: str) -> list[Row]:
        return sorted(self.rows(table), key=lambda row: natural_order(row.key))

    def where(self, table: str, column: str, value: Value | None) -> list[Row]:
        """Returns the rows that have a value in a column, sorted by key."""
        if (table, column) not in self._indexes:
            index = self._indexes[table, column] = defaultdict(list)
            for row in self.sorted_rows(table):
                index[row.value(column)].append(row.key)
        return [self._rows[table][key] for key in self._indexes[table, column].get(value, ())]

    def find(self, table: str, key: Key) -> Row:
        """Returns the row with a key as people write it: in any letter case, with or without "the"."""
        if key in self._rows[table]:
            return self._rows[table][key]
        wanted = tuple(map(bare_name, key))
        return next((row for row in self.rows(table) if tuple(map(bare_name, row.key)) == wanted), Row(table, key, {}))

    def put(self, row: Row, facts: Mapping[str, Fact]) -> None:
        """Stores facts in a row, which is added if it is new. Its other cells stay."""
        for column in facts if self.has(row) else self.tables[row.table].columns:
            self._indexes.pop((row.table, column), None)
        self._rows[row.table][row.key] = Row(row.table, row.key, {**self.row(row.table, *row.key).facts, **facts})

    def drop(self, row: Row) -> None:
        self._rows[row.table].pop(row.key, None)
        self._indexes.clear()

    def changes_since(self, other: "Ledger") -> Iterator[CellChange]:
        for table in self.tables:
            for row in self.sorted_rows(table):
                old = other.row(table, *row.key)
                for column in self.tables[table].value_columns if old is not row else ():
                    before, after = old.facts.get(column.id), row.facts.get(column.id)
                    was = (before.value, before.shown) if before else (None, None)
                    if after and (after.value, after.shown) != was:
                        yield CellChange(table, row.key, column.id, before, after)

    def realm_name(self, player: str) -> str:
        """Returns the name of a player's realm, or the player's own if it has none."""
        return self.row(REALMS, player).text("realm") or player

    def cell_text(self, value: Value | None, column: Column) -> str:
        """Returns a cell's text, with realms by name."""
        if column.type == "realm" and isinstance(value, tuple):
            value = tuple(map(self.realm_name, value))
        elif column.type == "realm" and isinstance(value, str) and value:
            value = self.realm_name(value)
        return column.write(value)

    def former_names(self, row: Row) -> list[Fact]:
        """Returns the names that a row had before its present one, newest first."""
        latest = row.facts.get(self.tables[row.table].name_column.id)
        return [fact for fact in latest.history if fact.value and fact.value != latest.value] if latest else []

    def rows_by_former_name(self, table: str) -> dict[str, str]:
        """Returns the key behind each former name that only one row had, and none has now. As `bare_name` gives."""
        rows, column = self.rows(table), self.tables[table].name_column.id
        in_use = {bare_name(name) for row in rows for name in (row.name, row.text(column) or row.name)}
        former = ((bare_name(str(fact.value)), row.name) for row in rows for fact in self.former_names(row))
        return _unshared((name, key) for name, key in former if name not in in_use)

    def players_by_name(self) -> dict[str, str]:
        """Returns the player behind each name, former name or code that only one realm has. As `bare_name` gives."""
        rows = self.rows(REALMS)
        names = [(bare_name(n), row.name) for row in rows for n in (self.realm_name(row.name), *row.items("aliases"))]
        return self.rows_by_former_name(REALMS) | _unshared(names) | {bare_name(row.name): row.name for row in rows}

    def rename_realms(self, rename: Callable[[str], str]) -> None:
        """Renames realms wherever they are named: in keys, as owners and in lists."""
        rename = cache(rename)
        self.rewrite(lambda column: column.type == "realm", lambda _, name: rename(name))

    def rewrite(self, is_wanted: Callable[[Column], bool], change: Callable[[Column, str], str]) -> None:
        """Changes the texts in the wanted columns of every table, keys included. That counts as no new value."""

        def changed(column: Column, value: Value | None) -> Value | None:
            if isinstance(value, tuple):
                return tuple(change(column, item) for item in value)
            return change(column, value) if isinstance(value, str) else value

        for name, table in self.tables.items():
            columns = list(filter(is_wanted, list(table.columns.values())[table.keys :]))
            keys = [column if is_wanted(column) else None for column in table.key_columns]
            for row in self.rows(name) if columns or any(keys) else ():
                parts = zip(row.key, keys, strict=True)
                key = tuple(change(column, part) if column else part for part, column in parts)
                facts = {
                    column.id: replace(fact, value=changed(column, fact.value), shown=changed(column, fact.shown))
                    for column in columns
                    if (fact := row.facts.get(column.id))
                    and (changed(column, fact.value), changed(column, fact.shown)) != (fact.value, fact.shown)
                }
                if key != row.key:
                    self.drop(row)
                if facts or key != row.key:
                    self.put(Row(name, key, {}), {**row.facts, **facts})
