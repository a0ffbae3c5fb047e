"""Finds the realm, or another row of the ledger, that a text names."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from engine.ledger.ledger import Ledger, Row
from engine.rules.table_schema import REALMS
from grammar.lexer.fuzzy_names import shared_names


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


class NameLookup:
    """Finds players by their realms' names: `players` gives the best fit, or those that tie, and `all_players` all."""

    def __init__(self, ledger: Ledger) -> None:
        rows = ledger.rows(REALMS)
        realms = shared_names({row.name: (ledger.realm_name(row.name), *row.items("aliases")) for row in rows})
        self.players = cache(realms.find)
        self.all_players = cache(realms.find_all)
