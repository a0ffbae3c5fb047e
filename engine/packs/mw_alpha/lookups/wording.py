"""Small readers for the words of an action or an order."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from engine.ledger.ledger import Ledger, Row
from engine.ledger.name_lookup import row_by_name
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS
from grammar.lexer.fuzzy_names import shared_names
from grammar.phrases.order_terms import CountedThing, read_terms

FaithFinder = Callable[[str], list[str]]
_COUNT_WORDS = {
    "treasure": {"treasure", "treasures"},
    "naval_units": {"naval", "navy"},
    "units": {"unit", "units", "land"},
}


def row_called(text: str, rows: Iterable[Row], column: str) -> Row | None:
    """Returns the one row whose cell the text names, such as a region by its name or a realm by its ruler."""
    return row_by_name(text, {name: row for row in rows if (name := row.text(column))})


def roll_named(text: str, pack: Pack) -> str | None:
    """Returns the kind of roll that a new identity or bonus is for, as the tables write it."""
    terms = read_terms(text, pack.vocabulary)
    rolled = [rule.name for name in terms.actions if (rule := pack.actions[name]).rolled]
    if len(rolled) != 1:
        return None
    return f"resist {rolled[0]}" if "resisting" in terms.cues else rolled[0]


def faith_names(state_faith: str) -> list[str]:
    """Returns the names in a realm's State faith cell, the main one first."""
    return [name.strip() for name in state_faith.split("/")]


def faith_finder(ledger: Ledger) -> FaithFinder:
    """Returns a function from a text to the faiths that it fits best: those of the realms and of the Faiths table."""
    aliases: dict[str, list[str]] = {}
    for name, *others in (faith_names(faith) for row in ledger.rows(REALMS) if (faith := row.text("state_faith"))):
        aliases.setdefault(name, []).extend(others)
    for row in ledger.rows("faiths"):
        aliases.setdefault(row.name, []).extend(row.items("aliases"))
    return cache(shared_names(aliases).find)


def without_former_faith(text: str) -> str:
    """Returns the text without the faith that is left behind, as in "away from the Tide Song"."""
    return re.sub(r"(?i)\b(?:from|conversions? of)\b.*?(?=\b(?:to|into|except)\b|$)", "", text)


def column_counted(amount: CountedThing) -> str | None:
    """Returns the column of the realms table that an amount such as "2 naval units" counts."""
    return next((column for column, words in _COUNT_WORDS.items() if amount.words & words), None)
