"""The action of tactical manoeuvring. Its battle gives the verdict."""

from functools import cached_property

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.norbayne.actions.technologies import OpposedAction
from engine.packs.norbayne.actions.troop_orders import TroopHandler
from engine.packs.norbayne.lookups.regions import region_name
from engine.packs.norbayne.lookups.warfare import terrains_in
from engine.packs.norbayne.orders import Maneuvering


class Maneuver(OpposedAction):
    order: Maneuvering

    @cached_property
    def region(self) -> Row | None:
        """The region that the line names, or else that of the realm's only front."""
        fought = [front.region for each in self.state.handlers(TroopHandler, self.player) for front in each.fronts]
        return next(iter(self.regions or (fought if len(fought) == 1 else [])), None)

    def check(self) -> None:
        super().check()
        self.set_place(self.region)
        named = self.order.terrains
        if self.order.is_for_all_battles or (len(self.regions) > 1 and self.order.is_list):
            self.violation("One manoeuvring action is for one battle.", sure=False, code="over-limit")
        elif named and self.region and self.region.knows_all_items("terrain"):
            is_there = named[0] in terrains_in(", ".join(self.region.items("terrain")), self.pack)
            self.require_fact(is_there, f"{region_name(self.region)} has {named[0]}", "it does not", sure=False)
        if not self.is_single_post:
            self.wait("the battle")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.won and self.order.terrains and self.region:
            self.sentence_key, self.details["terrain"] = "chosen", self.order.terrains[0]
