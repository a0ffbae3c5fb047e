"""Finds the realm, or another row of the ledger, that a text names."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from engine.ledger.ledger import Ledger, Row
from engine.rules.table_schema import REALMS
from grammar.lexer.cues import cues_of, stem
from grammar.lexer.fuzzy_names import shared_names
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import lexicon


def named_row(text: str, rows: Iterable[Row]) -> Row | None:
    """Returns the one row that a text names, by its name or an alias."""
    by_name = {row.name: row for row in rows}
    found = shared_names({name: row.items("aliases") for name, row in by_name.items()}).find(text)
    return by_name[found[0]] if len(found) == 1 else None


def row_by_name(text: str, by_name: Mapping[str, Row]) -> Row | None:
    """Returns the one row that a text names, where rows go by other names than their own."""
    found = shared_names(dict.fromkeys(by_name, ())).find(text)
    return by_name[found[0]] if len(found) == 1 else None


def named_rows(text: str, rows: Iterable[Row]) -> list[Row]:
    """Returns every row that a text names."""
    return [row for row in rows if shared_names({row.name: row.items("aliases")}).find(text)]


def shared_finder(aliases: Mapping[str, Iterable[str]]) -> Callable[[str], list[str]]:
    """Returns a function from a text to the names that it fits best."""
    return cache(shared_names(aliases).find)


def rows_as_named(text: str, rows: Iterable[Row]) -> list[Row]:
    """Returns the rows whose last key a text has, in the singular or the plural, in the order of the text."""
    matches = ((re.search(rf"(?i)\b{re.escape(row.key[-1].removesuffix('s'))}s?\b", text), row) for row in rows)
    found = [(match.start(), row) for match, row in matches if match]
    return [row for _, row in sorted(found, key=lambda pair: pair[0])]


def kinds_of_name(name: str, vocabulary: Vocabulary) -> list[str]:
    """Returns the keys of the pack's `[orders]` that a name in the ledger falls under, as "Oak" does under `wood`."""
    return list(dict.fromkeys(hit.meaning for hit in cues_of(vocabulary).find(lexicon(vocabulary).words(name))))


def stems_of_name(name: str) -> frozenset[str]:
    return frozenset(stem(word) for word in re.findall(r"[^\W\d_]{2,}", name.casefold()))


class NameLookup:
    """Finds players by their realms' names: `players` gives the best fit, or those that tie, and `all_players` all."""

    def __init__(self, ledger: Ledger) -> None:
        rows = ledger.rows(REALMS)
        realms = shared_names({row.name: (ledger.realm_name(row.name), *row.items("aliases")) for row in rows})
        self.players = cache(realms.find)
        self.all_players = cache(realms.find_all)
