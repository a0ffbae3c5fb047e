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
        self.fought: set[str] = set()
        self.rallied: set[Key] = set()
        self.lost: list[tuple[Row, str]] = []
        self.looted: list[tuple[str, Money]] = []
