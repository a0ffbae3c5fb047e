"""TEMPORARY: lets a pack's resolver be its own state until the pack has a `state.py`."""

from engine.resolve.inputs import RoundInputs
from engine.resolve.resolver import RoundResolver
from engine.resolve.state import RoundState


class Unsplit(RoundResolver, RoundState):
    def __init__(self, inputs: RoundInputs) -> None:
        RoundState.__init__(self, inputs)
        self.state_type = lambda _: self  # type: ignore[assignment]
        RoundResolver.__init__(self, inputs)
