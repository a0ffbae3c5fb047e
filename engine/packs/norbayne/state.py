"""What Norbayne's handlers share within a round."""

from dataclasses import replace

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.lookups.realm_view import Holdings
from engine.resolve.inputs import RoundInputs
from engine.resolve.state import RoundState
from engine.turns.turn import Turn


def _voided_whole(turn: Turn) -> Turn:
    """Spreads a late edit over the other posts of the turn."""
    numbers = tuple(entry.number for entry in turn.entries)
    late = [f for f in turn.findings if f.code == "edited-after-close" and f.effect]
    return replace(turn, findings=[replace(f, actions=numbers) if f in late else f for f in turn.findings])


class State(RoundState):
    def __init__(self, inputs: RoundInputs) -> None:
        pack, ledger, turns = inputs.pack, inputs.opening, inputs.turns
        self.holdings = {turn.realm.player: Holdings(ledger, turn) for turn in turns}
        turns = [
            replace(t, realm=replace(t.realm, title=self.holdings[t.realm.player].realm.text("title"))) for t in turns
        ]
        if pack.chosen("late_edit_voids") == "turn":
            turns = list(map(_voided_whole, turns))
        for turn in turns:
            self.holdings[turn.realm.player].turn = turn
        super().__init__(replace(inputs, turns=turns))

    def station(self, writer: LedgerWriter, region: Row, arm: str, units: int) -> None:
        """Adds units to a region, or takes them away. A table with no column for an arm has none of it."""
        if units and self.opening.has(region):
            if arm not in writer.current(region).facts and writer.current(region).number("land") is not None:
                replace(writer, sure=True).set(region, arm, 0)
            writer.add(region, arm, units)

    def shift(self, writer: LedgerWriter, origin: Row, target: Row, arm: str, units: int) -> None:
        for region, change in ((origin, -units), (target, units)):
            self.station(writer, region, arm, change)
            if self.opening.has(region):
                writer.set(region, "away", (writer.current(region).number("away") or 0) - change)
