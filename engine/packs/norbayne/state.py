"""What Norbayne's handlers share within a round."""

from dataclasses import replace
from itertools import chain

from engine.ledger.ledger import Row
from engine.ledger.name_lookup import RULERS, stems_of_name
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.lookups.realm_view import RealmView
from engine.resolve.inputs import RoundInputs
from engine.resolve.state import RoundState
from engine.rules.table_schema import REALMS
from engine.turns.turn import Turn
from grammar.reading import Mention


def _spread_late_edits(turn: Turn) -> Turn:
    """Returns the turn with all of its actions voided by an edit that voids one of its posts."""
    numbers = tuple(entry.number for entry in turn.entries)
    late = [f for f in turn.findings if f.code == "edited-after-close" and f.effect]
    return replace(turn, findings=[replace(f, actions=numbers) if f in late else f for f in turn.findings])


class State(RoundState):
    """Adds each player's view of their own realm. A turn has its view's title, which may rest on the post alone."""

    def __init__(self, inputs: RoundInputs) -> None:
        self.views = {turn.realm.player: RealmView(inputs.opening, turn) for turn in inputs.turns}
        for view in self.views.values():
            view.turn = replace(view.turn, realm=replace(view.turn.realm, title=view.realm.text("title")))
            if inputs.pack.chosen("late_edit_voids") == "turn":
                view.turn = _spread_late_edits(view.turn)
        super().__init__(replace(inputs, turns=[view.turn for view in self.views.values()]))

    def players_in(self, words: Mention, but: str | None = None) -> list[str]:
        """Returns the players whom some words may name, by realm or by ruler."""
        found = self.names.find(words, REALMS, RULERS)
        # The lookup takes "birch" in lower case for the everyday word.
        realms, said = self.names.all_of(REALMS).items(), stems_of_name(words.text)
        spelt = (row for name, row in realms if frozenset() < stems_of_name(name) <= said)
        return sorted({row.name for row in chain(spelt, *(each.rows.values() for each in found))} - {but})

    def add_units(self, writer: LedgerWriter, region: Row, arm: str, units: int) -> None:
        """Adds units to a region, or takes them away. A table with no column for an arm has none of it."""
        if units and self.opening.has(region):
            if arm not in writer.current(region).facts and writer.current(region).number("land") is not None:
                replace(writer, sure=True).set(region, arm, 0)
            writer.add(region, arm, units)
