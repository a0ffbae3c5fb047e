"""What Fable's handlers share within a round."""

from dataclasses import dataclass

from engine.ledger.ledger import Row
from engine.resolve.inputs import RoundInputs
from engine.resolve.state import RoundState
from engine.rules.table_schema import Key
from grammar.reading import Money


@dataclass(frozen=True)
class Fall:
    """A town's fall to the `victor`. One that is not `sure` waits for the GM."""

    town: Row
    fate: str
    victor: str
    loot: Money
    sure: bool


class State(RoundState):
    """Holds what one empire does to another until the upkeep, so that the order of posting does not matter.

    `fought` has, by player, the garrisons and armies in a decided battle, as rows with the column of their units.
    `rallies` has, by town, the unit that its scouts call up, and whether the attack is decided.
    """

    def __init__(self, inputs: RoundInputs) -> None:
        super().__init__(inputs)
        self.players_in_battle: set[str] = set()
        self.fought: dict[str, list[tuple[Row, str]]] = {}
        self.rallies: dict[Key, tuple[str, bool]] = {}
        self.falls: list[Fall] = []
