"""What Fable's handlers share within a round."""

from engine.ledger.ledger import Row
from engine.resolve.inputs import RoundInputs
from engine.resolve.state import RoundState
from engine.rules.table_schema import Key
from grammar.reading import Money


class State(RoundState):
    """Holds what one empire does to another until the upkeep, so that the order of posting does not matter."""

    def __init__(self, inputs: RoundInputs) -> None:
        super().__init__(inputs)
        self.players_in_battle: set[str] = set()
        self.rallied_towns: set[Key] = set()
        self.town_fates: list[tuple[Row, str]] = []
        self.loot_lost: list[tuple[str, Money]] = []
