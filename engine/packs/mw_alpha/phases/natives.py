"""The armies of no player: native defenders and rebels."""

from engine.packs.mw_alpha.actions.armies import MOST_UNITS_OFFERED, Army, Commander
from engine.packs.mw_alpha.state import State

_COMMAND = {"natives": ("1d6", 4), "rebels": ("1d4", 6)}


class Natives:
    """`beaten` are the regions that an army has won at an interception, and need not fight for again."""

    def __init__(self, state: State) -> None:
        self.state, self.held = state, state.held
        self.beaten: set[str] = set()
        self._armies: dict[str, Army] = {}

    def _column(self, region: str) -> str:
        return "rebels" if self.held.region(region).holds("unrest", "rebellion") else "natives"

    def of(self, region: str) -> list[Army] | None:
        """None while the GM has yet to say how strong they are."""
        row, owed, column = self.held.region(region), self.state.gm_requests, self._column(region)
        name, units = f"the {column} of region {region}", row.number(column)
        if column == "natives" and (region in self.beaten or self.held.is_player(row.text("owner"))):
            return []
        if units is None:
            question = f"How many units do {name} have? Answer 0 if there are none."
            if not (answer := owed.ask((column, region), question, *map(str, range(MOST_UNITS_OFFERED + 1)))):
                return None
            units = int(answer)
        if units and region not in self._armies:
            dice, bonus = _COMMAND[column]
            score = row.number("rebel_hero") if column == "rebels" else None
            made = None if score else owed.roll(("commander", region), f"Commander of {name}", dice, (("base", bonus),))
            if not (score := made.total if made else score):
                return None
            leader, sums = Commander(f"the leader of {name}", "native", score), (made,) if made else ()
            self._armies[region] = Army(
                name, region, {"units": units, "naval_units": 0}, region, commander=leader, sums=sums
            )
        return [self._armies[region]] if units else []

    def on_the_way(self, region: str) -> list[Army] | None:
        """Only those that the tables show intercept."""
        row = self.held.region(region)
        return self.of(region) if row.number("natives") and not row.text("owner") else []

    def write_losses(self, region: str) -> None:
        self.state.writer("losses").set(self.held.region(region), self._column(region), self._armies[region].size)
