"""Keeps a realm from spending the same thing twice in one round."""

from collections import Counter

from engine.ledger.ledger import Ledger
from engine.rules.table_schema import REALMS


class Spending:
    """Counts what each realm spends of its opening figures, as what it gains in a round cannot be used in it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._drawn: Counter[tuple[str, str]] = Counter()

    def left(self, player: str, column: str) -> int | None:
        held = self._ledger.row(REALMS, player).number(column)
        return None if held is None else held - self._drawn[player, column]

    def has(self, player: str, column: str, amount: int) -> bool | None:
        """Returns whether so much is left, or None if the figure is unknown."""
        left = self.left(player, column)
        return True if not amount else None if left is None else left >= amount

    def draw(self, player: str, column: str, amount: int) -> bool | None:
        """Spends an amount unless too little is left, and returns what `has` did."""
        enough = self.has(player, column, amount)
        if enough is not False:
            self._drawn[player, column] += amount
        return enough
