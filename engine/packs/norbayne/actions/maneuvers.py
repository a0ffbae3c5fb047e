"""Tactical manoeuvring, as an order. The battle settles it."""

from functools import cached_property

from engine.ledger.ledger import Row
from engine.packs.norbayne.actions.deployments import Deploy
from engine.packs.norbayne.actions.technologies import Opposed
from engine.packs.norbayne.handler import NorbayneHandler, terrains
from engine.packs.norbayne.lookups.realm_view import label


class Maneuver(Opposed):
    @cached_property
    def region(self) -> Row | None:
        orders = (act for act in self.round.handlers(NorbayneHandler, self.player) if isinstance(act, Deploy))
        fought = [front.region for act in orders for front in act.fronts]
        return next(iter(self.regions or (fought if len(fought) == 1 else [])), None)

    def check(self) -> None:
        super().check()
        self.name_place(self.region)
        if self.line.says("both-battles") or (len(self.regions) > 1 and self.line.has("AND")):
            self.violation("One manoeuvring action is for one battle.", False, code="over-limit")
        elif self.region and self.region.is_whole("terrain") and (wanted := terrains(self.action.wording, self.pack)):
            there = terrains(", ".join(self.region.items("terrain")), self.pack)
            self.require_stated(wanted[0] in there, f"{label(self.region)} has {wanted[0]}", "it does not", False)
        if not self.is_single_post:
            self.wait("the battle")
