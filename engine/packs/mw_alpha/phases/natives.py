"""The armies of no player: native defenders and rebels."""

from engine.fronts import Term, number_term
from engine.packs.mw_alpha.actions.armies import MOST_UNITS_OFFERED, Army, Commander
from engine.packs.mw_alpha.state import State

_COMMANDER_ROLLS = {"natives": ("1d6", 4), "rebels": ("1d4", 6)}


class Natives:
    """Makes each region's army once. `beaten` are the regions won at an interception, which need no second fight."""

    def __init__(self, state: State) -> None:
        self.state, self.holdings = state, state.holdings
        self.beaten: set[str] = set()
        self._armies: dict[str, Army] = {}

    def _column(self, region: str) -> str:
        return "rebels" if self.holdings.region(region).is_one_of("unrest", "rebellion") else "natives"

    def name_in(self, region: str) -> str:
        return f"the {self._column(region)} of region {region}"

    def count_in(self, region: str) -> int | None:
        """Returns how many units a region's rebels or natives have, or None while the GM has yet to say."""
        row, column = self.holdings.region(region), self._column(region)
        if column == "natives" and (region in self.beaten or self.holdings.is_player(row.text("owner"))):
            return 0
        if (count := row.number(column)) is not None:
            return count
        question = f"How many units do {self.name_in(region)} have? Answer 0 if there are none."
        answer = self.state.gm_requests.ask((column, region), question, *map(str, range(MOST_UNITS_OFFERED + 1)))
        return int(answer) if answer else None

    def _listed_score(self, region: str) -> int | None:
        return self.holdings.region(region).number("rebel_hero") if self._column(region) == "rebels" else None

    def terms(self, region: str, count: int | None) -> tuple[Term, ...]:
        dice, bonus = _COMMANDER_ROLLS[self._column(region)]
        return number_term("units", count), Term("score", "", str(self._listed_score(region) or f"{dice}+{bonus}"))

    def armies_in(self, region: str) -> list[Army] | None:
        """Returns a region's rebels or natives, or None while the GM has yet to say how strong they are."""
        gm, name = self.state.gm_requests, self.name_in(region)
        if (count := self.count_in(region)) is None:
            return None
        if count and region not in self._armies:
            dice, bonus = _COMMANDER_ROLLS[self._column(region)]
            score, label = self._listed_score(region), f"Commander of {name}"
            roll = None if score else gm.request_roll(("commander", region), label, dice, (("base", bonus),))
            if not (score := roll.total if roll else score or (bonus if gm.looks_ahead else None)):
                return None
            leader, units = Commander(f"the leader of {name}", "native", score), {"units": count, "naval_units": 0}
            self._armies[region] = Army(name, region, units, region, commander=leader, sums=(roll,) if roll else ())
        return [self._armies[region]] if count else []

    def interceptors_in(self, region: str) -> list[Army] | None:
        """Returns the natives who try to stop a passing army. Only those that the tables show do."""
        row = self.holdings.region(region)
        return self.armies_in(region) if row.number("natives") and not row.text("owner") else []

    def write_losses(self, region: str) -> None:
        self.state.writer("losses").set(self.holdings.region(region), self._column(region), self._armies[region].size)
