"""The procedures of the MW Alpha rules."""

from collections.abc import Hashable

from engine.deed import Deed
from engine.sitting import Sitting
from engine.turn import Entry, Turn


class Bid(Deed):
    @property
    def prize(self) -> Hashable | None:
        a = self.action
        if a.id in ("buyout", "convert") and a.region and (a.slot or a.id == "convert"):
            return a.id, a.region, a.slot or 1
        return (a.id, a.region) if a.id in ("colonize", "press-claim") and a.region else None


class Round(Sitting):
    def deed(self, turn: Turn, entry: Entry) -> Deed:
        return Bid(self, turn, entry)


SITTING = Round
