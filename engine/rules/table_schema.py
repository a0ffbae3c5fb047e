"""The shape of the ledger's tables, and how a cell is written and read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Value = int | bool | str | tuple[str, ...]
Key = tuple[str, ...]
REALMS = "realms"
# The table of the places that actions are aimed at, in a game that has one.
REGIONS = "regions"
# The table of the powers that the GM plays and that have no ruler, in a game that has them.
ORGANIZATIONS = "organizations"
# "" is a known nothing, such as no owner. A list that holds UNSURE may have further items.
NOBODY = ""
UNSURE = "?"
_UNKNOWN = {"", UNSURE, "-", "–", "—", "n/a", "na", "unknown", "#n/a", "null", "tbd"}
_NOTHING = {"none", "nobody", "no one", "open", "vacant", "unowned", "unclaimed", "uncontrolled", "neutral", "no"}
_YES = {"yes", "y", "true", "x", "1", "✓", "✔"}


class CellError(ValueError):
    """A cell does not fit its column. The message says what to write instead."""


def bare_heading(text: str) -> str:
    """Returns a heading without its case, its punctuation, its brackets and the word "score"."""
    return " ".join(re.sub(r"\(.*\)|[_:*.#-]|\bscore\b", " ", text.casefold()).split())


def region_name(text: str) -> str | None:
    """Returns the region in a text, such as "14" from "Region 014", "14.0" or "Orm (14)"."""
    found = re.search(r"(?<!\w)([A-Za-z]?)0*(\d{1,4})([A-Za-z]?)(?:[.,]0+)?(?!\w)", text)
    return "".join(found.groups()).upper() if found else None


def items_in(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;/\n](?![^()]*\))", text) if item.strip()]


@dataclass(frozen=True)
class Column:
    """A column of a table, as a pack's `[tables.NAME.columns]` gives it.

    With `many`, a cell is a list. `words` are the words that a cell may hold, each with its value. A `private` column
    is never published, an `internal` one is never shown, and nothing that players see may depend on a `secret` one.
    A column that starts each round unknown is `carried_from` another, and a sheet's value for it keeps hidden what was
    hidden there. With `lists_regions`, each item of a cell names a region. A sheet is refused if it is unclear about a
    `strict` column, where another gives only a warning. A cell that `names` a row of that table follows its renaming;
    a table whose own key does so is one whose rows can be renamed. The closer leaves out a column that is not
    `in_closer`, and has in `told` its own words for a change to some values. With `has_levels`, a number after an item
    of a cell is its level.

    House rules set the last three. A cell that was never written `starts_as` that value. A `removed` column stays, as
    an internal one that is emptied each round, since a pack's code may name it.
    """

    id: str
    name: str
    type: Literal["text", "number", "flag", "choice", "realm", "region"] = "text"
    many: bool = False
    aliases: Sequence[str] = ()
    words: Mapping[str, Value] = field(default_factory=dict)
    low: int = 0
    high: int = 9999
    private: bool = False
    internal: bool = False
    secret: bool = False
    carried_from: str = ""
    lists_regions: bool = False
    strict: bool = False
    names: str = ""
    in_closer: bool = True
    has_levels: bool = False
    told: Mapping[str, str] = field(default_factory=dict)
    about: str = ""
    starts_as: Value | None = None
    added: bool = False
    removed: bool = False

    @property
    def nothing(self) -> Value | None:
        """The value of a cell that is known to be empty, if it can be."""
        try:
            return self.read("none")
        except CellError:
            return () if self.many else None

    def is_headed(self, heading: str) -> bool:
        wanted, *names = (bare_heading(each).replace(" ", "") for each in (heading, self.id, self.name, *self.aliases))
        return bool(wanted) and not self.internal and wanted in names

    def read(self, text: str) -> Value | None:
        """Returns a cell's value, or None if it is empty or unknown. Raises `CellError` if it does not fit."""
        text = text.strip()
        if text.casefold() in _UNKNOWN:
            return None
        if not self.many:
            return self._read_item(text)
        read = (item if item == UNSURE else str(self._read_item(item)) for item in items_in(text))
        return tuple(dict.fromkeys(item for item in read if item != NOBODY))

    def _read_item(self, text: str) -> Value:
        folded = " ".join(text.casefold().split())
        for word, value in self.words.items():
            if folded in (word.casefold(), str(value)):
                return value
        if self.type == "choice":
            options = {value: word for word, value in reversed(list(self.words.items()))}
            raise CellError(f"use one of: {', '.join(options[value] for value in dict.fromkeys(self.words.values()))}")
        if self.type == "number":
            return self._read_number(folded)
        if self.type == "flag":
            if folded not in (*_YES, *_NOTHING, "n", "false", "0"):
                raise CellError("write yes or no")
            return folded in _YES
        if folded in _NOTHING:
            return NOBODY
        if self.type == "region":
            if (region := region_name(text)) is None:
                raise CellError("write a region's number, like 14")
            return region
        return text

    def _read_number(self, text: str) -> int:
        found = re.fullmatch(
            r"([+-]?\d{1,6})(?:[.,]0+)?(?: ?/ ?\d+)?", "0" if text == "none" else text.replace("−", "-")
        )
        if not found or not self.low <= int(found[1]) <= self.high:
            raise CellError(f"write a whole number from {self.low} to {self.high}, or leave it empty")
        return int(found[1])

    def write(self, value: Value | None) -> str:
        """Returns a value as the text of a cell."""
        if value is None:
            return UNSURE
        if isinstance(value, tuple):
            return ", ".join(value) or "none"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if self.type == "choice":
            return next((word for word, meant in self.words.items() if meant == value), str(value))
        return str(value) or "none"


@dataclass(frozen=True)
class Table:
    """A table of the ledger, as a pack's `[tables.NAME]` gives it.

    The first `keys` columns name a row. If it `needs_sheet`, posts alone prove nothing about it. `rows` are what the
    rules themselves give, such as the starting technologies. `found` are the columns that the GM is asked for when an
    exploration finds a row. Players know nothing of a `private` table. Of a row that has one of the values
    `hidden_while`, they know only that and the columns that are `in_plain_sight`. A table that `starts_empty` has no
    rows as round 1 opens, so it needs no sheet in a game whose realms are given for that round. One that a
    house rule has `removed` is emptied each round, and is never listed.
    """

    id: str
    name: str
    columns: Mapping[str, Column]
    keys: int = 1
    needs_sheet: bool = False
    starts_empty: bool = False
    private: bool = False
    about: str = ""
    rows: Sequence[Mapping[str, str]] = ()
    found: Sequence[str] = ()
    hidden_while: Mapping[str, Value] = field(default_factory=dict)
    in_plain_sight: Sequence[str] = ()
    removed: bool = False

    @property
    def key_columns(self) -> list[Column]:
        return list(self.columns.values())[: self.keys]

    @property
    def value_columns(self) -> list[Column]:
        return [column for column in list(self.columns.values())[self.keys :] if not column.internal]

    @property
    def name_column(self) -> Column:
        """The column that says what a row is called. A realm's key is its player, and not its name."""
        return self.columns["realm"] if self.id == REALMS else self.key_columns[-1]

    @property
    def owner_column(self) -> Column | None:
        """The first column that holds one realm, which is taken to own the row."""
        return next((column for column in self.value_columns if column.type == "realm" and not column.many), None)

    def column(self, heading: str) -> Column | None:
        """Returns the column that a sheet's heading means. An exact name wins over an alias."""
        columns = [column for column in self.columns.values() if not column.internal]
        exact = (column for column in columns if heading.casefold() in (column.id, column.name.casefold()))
        return next(exact, None) or next((column for column in columns if column.is_headed(heading)), None)


def in_use(tables: Mapping[str, Table]) -> dict[str, Table]:
    return {key: table for key, table in tables.items() if not table.removed}
