"""Keeps a realm from using the same treasure or unit twice in one round."""

from collections import Counter

from engine.ledger.ledger import Ledger
from engine.rules.table_schema import REALMS


class Spending:
    """What is gained in a round cannot be used in it, so everything is drawn on the opening ledger."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._drawn: Counter[tuple[str, str]] = Counter()

    def left(self, player: str, column: str) -> int | None:
        held = self._ledger.row(REALMS, player).number(column)
        return None if held is None else held - self._drawn[player, column]

    def has(self, player: str, column: str, amount: int) -> bool | None:
        left = self.left(player, column)
        return True if not amount else None if left is None else left >= amount

    def draw(self, player: str, column: str, amount: int) -> bool | None:
        enough = self.has(player, column, amount)
        self._drawn[player, column] += amount * (enough is not False)
        return enough
