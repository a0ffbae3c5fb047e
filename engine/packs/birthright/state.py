"""What Birthright's handlers share within a season."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction

from engine.packs.birthright.lookups.domain import Domain
from engine.resolve.inputs import RoundInputs
from engine.resolve.names import PlayerNames
from engine.resolve.state import RoundState
from grammar.reading import Mention


class State(RoundState):
    """Holds, by player, the domain as the season opened and what its orders have used up.

    `income` is what the season has added to the treasury, and `cashed` the GB turned into cash.
    `slots` has, by player and kind of slot, an item for each slot that is taken.
    `unlabelled` has the names of the orders that may take an action, each with the key of the GM's question on it.
    `unsettled` has the players whose treasury or army waits for an answer of the GM's.
    """

    clearing_step: str = "the season's end"

    def __init__(self, inputs: RoundInputs) -> None:
        super().__init__(inputs)
        self.income: defaultdict[str, dict[str, Fraction]] = defaultdict(dict)
        self.cashed: defaultdict[str, Fraction] = defaultdict(Fraction)
        self.slots: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
        self.unlabelled: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.unsettled: set[str] = set()

    def party_in(self, player: str, mention: Mention) -> str | None:
        """Returns the one other player whom some words name, with a capital or without. The GM is asked nothing."""
        names = self._names_for(player, mention)
        return names.player(mention) or names.player(replace(mention, is_name=True))

    def parties_in(self, player: str, mention: Mention) -> list[str]:
        """Returns all the other players whom some words name."""
        return self._names_for(player, mention).players(mention)

    def _names_for(self, player: str, mention: Mention) -> PlayerNames:
        return PlayerNames(self.names, None, player, "", mention.text, lambda _: None)

    def begin(self) -> None:
        super().begin()
        self.domains = {player: Domain(self.opening, player, self.pack) for player in self.turns}
