"""Which realm, faith or other row of the ledger a line names."""

from collections.abc import Iterable
from functools import cache

from engine.ledger.ledger import Ledger, Row
from engine.rules.table_schema import REALMS
from grammar.lexer.fuzzy_names import shared_names


def faith_names(state_faith: str) -> list[str]:
    return [name.strip() for name in state_faith.split("/")]


def named_row(text: str, rows: Iterable[Row]) -> Row | None:
    """The one row that a text names, by its name or an alias."""
    by_name = {row.name: row for row in rows}
    found = shared_names({name: row.items("aliases") for name, row in by_name.items()}).find(text)
    return by_name[found[0]] if len(found) == 1 else None


def named_rows(text: str, rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if shared_names({row.name: row.items("aliases")}).find(text)]


class NameLookup:
    def __init__(self, ledger: Ledger) -> None:
        rows = ledger.rows(REALMS)
        self._realms = shared_names({row.name: (ledger.realm_name(row.name), *row.items("aliases")) for row in rows})
        faiths: dict[str, list[str]] = {}
        for names in (faith_names(faith) for row in rows if (faith := row.text("state_faith"))):
            faiths.setdefault(names[0], []).extend(names[1:])
        for row in ledger.rows("faiths") if "faiths" in ledger.tables else ():
            faiths.setdefault(row.name, []).extend(row.items("aliases"))
        self.faiths = cache(shared_names(faiths).find)
        self.players = cache(self._realms.find)
        self.all_players = cache(self._realms.find_all)
