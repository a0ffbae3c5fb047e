"""The armies that Attack and Defend actions put in the field."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from engine.directory import named_row
from engine.findings import Verdict
from engine.ledger import Row
from engine.packs.mw_alpha.act import Act, hand_region, unsettle
from engine.packs.mw_alpha.atlas import Step
from engine.pen import Pen
from engine.unknowns import negated
from grammar.orders import Amount, read_terms

UNITS = ("units", "naval_units")
_CARRIED = 2


@dataclass(frozen=True)
class Commander:
    """`score` is None while it is not known. `player` is whom the commander serves."""

    name: str
    kind: Literal["ruler", "hero", "other", "native", "unknown"]
    score: int | None
    player: str | None = None


@dataclass(eq=False)
class Army:
    """Natives and rebels have no `act`. `way` is the march to `region`; `units` fall as losses are taken."""

    name: str
    region: str
    units: dict[str, int]
    commander: Commander
    act: "Deployment | None" = None
    way: list[Step] = field(default_factory=list)
    intercepts: bool = False
    key: Hashable = ()

    @property
    def size(self) -> int:
        return sum(self.units.values())

    @property
    def player(self) -> str | None:
        return self.act.player if self.act else None


class Deployment(Act):
    def prepare(self) -> None:
        self.armies: list[Army] = []

    def _units(self, amounts: Iterable[Amount]) -> dict[str, int] | None:
        units = dict.fromkeys(UNITS, 0)
        for amount in (amount for amount in amounts if not amount.words & {"treasure", "favor", "favors"}):
            column = UNITS[bool(amount.words & {"naval", "navy"})]
            count = amount.count if amount.count is not None else self.sitting.purse.left(self.player, column)
            if count is None:
                return None
            units[column] += count
        return units if any(units.values()) else None

    def _ruler(self) -> Commander:
        lent = self.sitting.modifiers.liege_score(self.player, "military") if self._borrows_for("battle") else None
        return Commander(
            f"the ruler of {self.name}", "ruler", lent or self.sitting.score(self.player, "military"), self.player
        )

    def _borrows_for(self, roll: str) -> bool:
        lines = (read_terms(line, self.pack.vocabulary).says for line in self.terms.text.split("\n"))
        return any("liege" in says and ("maneuver" in says) == (roll == "maneuver") for says in lines)

    def maneuver_score(self) -> tuple[str, int | None]:
        lent = self.sitting.modifiers.liege_score(self.player, "military") if self._borrows_for("maneuver") else None
        return "liege's Military" if lent else "Military", lent or self.sitting.score(self.player, "military")

    def _lesser(self, ruler: Commander) -> Commander:
        return Commander(f"a commander of {self.name}", "other", ruler.score and -(-ruler.score // 2), self.player)

    def _named_commander(self, text: str, ruler: Commander) -> Commander:
        terms, heroes = read_terms(text, self.pack.vocabulary), self.ledger.rows("heroes")
        if hero := named_row(text, self.held.of_realm("heroes", self.player)) or named_row(text, heroes):
            fit = self.need(
                not hero.holds("status", "lost", "captured", "dead"), f"{hero.name} is free to command", sure=False
            )
            if any(act.hero == hero for act in self.sitting.acts("quest", self.player)):
                self.find("order-unclear", "info", f"{hero.name} both quests and commands in this round.")
            return (
                Commander(hero.name, "hero", hero.number("score"), hero.text("realm")) if fit else self._lesser(ruler)
            )
        own_name = self.realm.text("ruler")
        if "led" not in terms.says or "ruler" in terms.says or (own_name and self._mentions(text, own_name)):
            return ruler
        if "heroes" in self.ledger.kept:
            return self._lesser(ruler)
        low, high = self.pack.settings.hero_scores
        options = {"the ruler": ruler, "a lesser commander": self._lesser(ruler)}
        options |= {
            f"a hero of {score}": Commander(f"a hero of {self.name}", "hero", score, self.player)
            for score in range(low, high + 1)
        }
        stated = options.get(f"a hero of {terms.score}")
        answer = None if stated else self.ask("commander", f"Who commands for {self.public_name}?", *options)
        return (
            stated
            or options.get(answer or "")
            or Commander(f"the commander of {self.name}", "unknown", None, self.player)
        )

    @staticmethod
    def _mentions(text: str, name: str) -> bool:
        return any(re.search(rf"\b{re.escape(word)}\b", text) for word in name.split()[-2:] if word[0].isupper())

    def commander(self, text: str) -> Commander:
        """Each character leads one army, which may have several contingents."""
        ruler = self._ruler()
        chosen = self._named_commander(text, ruler)
        if (
            chosen.kind in ("other", "unknown")
            or chosen.player != self.player
            or self.sitting.modifiers.once(self.player, chosen.name)
        ):
            return chosen
        self.find(
            "order-unclear", "info", f"Another army has {chosen.name} already, so a lesser commander leads this one."
        )
        return self._lesser(ruler)

    def muster(self, region: str, units: dict[str, int], commander: Commander, intercepts: bool = False) -> Army:
        for column, count in units.items():
            self.need(
                self.sitting.purse.draw(self.player, column, count), "the realm held enough units as the round opened"
            )
        if units["naval_units"]:
            place = self.held.region(region)
            afloat = (
                place.holds("kind", "ocean") or place.flag("coastal") or (False if self.held.maps("coastal") else None)
            )
            self.need(afloat, "naval units fight at sea or on a coast")
        army = Army(self.name, region, units, commander, self, intercepts=intercepts, key=(*self.key, len(self.armies)))
        self.armies.append(army)
        return army

    def march(self, army: Army, starts: set[str], course: tuple[str, ...] = ()) -> None:
        atlas, way = self.sitting.atlas, None
        if course:
            way, joined = atlas.along(starts, [*course, *[army.region] * (course[-1] != army.region)])
            self.need(joined, "each region of the route borders the next", sure=False)
        elif starts and atlas.borders[army.region] and all(atlas.borders[start] for start in starts):
            way = atlas.shortest(self.player, starts, army.region)
            self.need(way is not None, f"the army has an open way to region {army.region}", sure=False)
        else:
            self.need(None, "the army has an open way there, and what it loses to distance")
        army.way = way or []
        for step in army.way:
            if atlas.is_open(self.player, step) is not True:
                self.need(atlas.is_open(self.player, step), f"the army can enter region {step.region}")
        if any(step.border == "deep" or self.held.region(step.region).holds("kind", "ocean") for step in army.way):
            self.need(
                army.units["units"] <= _CARRIED * army.units["naval_units"],
                f"there is a naval unit for every {_CARRIED} that cross the sea",
            )
        for step in army.way[:-1]:
            self._ask_passage(step.region)

    def _ask_passage(self, region: str) -> None:
        owner = self.held.region(region).text("owner")
        if not owner or region in self.sitting.atlas.home(self.player) or not self.held.is_player(owner):
            return
        orders = (
            order for order in self.sitting.orders.get(owner, ()) if order.says("passage") and order.stance != "resist"
        )
        if not any(self.player in self.sitting.named_in(order) or not self.sitting.named_in(order) for order in orders):
            self.tell_other(owner, f"marches through your region {region}. You may allow passage, or intercept.")
            self.find(
                "deal-unconfirmed",
                "info",
                f"The route crosses region {region}, and {self.ledger.realm_name(owner)} has not allowed passage.",
            )


class Attack(Deployment):
    """`takes` is the region that falls to this realm on a win; an ally's army takes none."""

    takes: str | None = None

    @property
    def asset(self) -> Hashable | None:
        return self.takes

    def check(self) -> None:
        self.takes = self.region
        units = self._units(self.terms.amounts)
        rebels = self.place.holds("unrest", "rebellion")
        self.need(
            negated(self.place.holds("kind", "wilderness", "special", "ocean", "unexplored")), "the region is populated"
        )
        if self.owner == self.player and not rebels:
            self.need(False, "the region is not the realm's own")
        if self.region is None or units is None:
            self.unclear("the region" if self.region is None else "the number of units")
            return
        army = self.muster(self.region, units, self.commander(self.terms.text))
        self.march(army, self.sitting.atlas.home(self.player), self.terms.route)

    def land(self, pen: Pen) -> None:
        if self.takes:
            region: Row = self.held.region(self.takes)
            hand_region(pen, region, self.player)
            unsettle(pen, region)
            if region.number("natives"):
                pen.set(region, "natives", 0)
            if region.holds("unrest", "rebellion"):
                pen.fill(region, unrest="unrest", rebels=0)


class Defend(Deployment):
    def _threatened(self) -> list[str]:
        attacks = (act for act in self.sitting.acts("attack") if act.player != self.player and act.region)
        return sorted(
            {
                str(act.region)
                for act in attacks
                if act.owner == self.player or (act.owner is None and act.other == self.player)
            }
        )

    def _orders(self) -> list[tuple[str | None, dict[str, int] | None, str]]:
        """Each region with its units, and the words that tell its commander."""
        forces = [force for force in self.terms.forces if force.amounts]
        if len({force.region for force in forces if force.region}) < 2:
            region = next((force.region for force in forces if force.region), self.region)
            return [(region, self._units(self.terms.amounts), self.terms.text)]
        parts = re.split(r"[;\n]|,? and (?=\d|[Rr]egion)|, (?=\d|[Rr]egion)", self.terms.text)
        return [
            (
                force.region,
                self._units(force.amounts),
                next((part for part in parts if re.search(rf"\b{force.region}\b(?! unit)", part)), ""),
            )
            for force in forces
        ]

    def check(self) -> None:
        threatened = self._threatened()
        for region, units, text in self._orders():
            region = region or (threatened[0] if len(threatened) == 1 else None)
            if region and units:
                intercepts = "intercept" in read_terms(text, self.pack.vocabulary).says and region not in threatened
                self._deploy(self.muster(region, units, self.commander(text), intercepts))
            elif threatened or region in {act.region for act in self.sitting.acts("attack")}:
                self.unclear("the number of units" if region else "which units go to which region")
        allies = {
            army.region
            for army in self.armies
            if not army.intercepts and self.held.region(army.region).holds("owner", self.player) is False
        }
        self.need(not allies or len(self.armies) == 1, "each region of an ally's has an action of its own", sure=False)

    def _deploy(self, army: Army) -> None:
        """A region that is cut off has only its share of the cap at hand. The rest must march there."""
        atlas, own = self.sitting.atlas, {region.name for region in self.held.regions(self.player)}
        if army.region not in own:
            if own:
                self.march(army, atlas.home(self.player), self.terms.route)
            return
        group = next(group for group in atlas.groups(self.player, own) if army.region in group)
        if group == own or not atlas.is_charted(self.player):
            return
        at_hand = {column: self.held.share(column, len(group), self.realm.text("capital") in group) for column in UNITS}
        excess = {column: max(0, army.units[column] - at_hand[column]) for column in UNITS}
        if any(excess.values()):
            army.units = {column: army.units[column] - excess[column] for column in UNITS}
            relief = Army(
                f"{self.name}'s relief column",
                army.region,
                excess,
                army.commander,
                self,
                key=(*self.key, len(self.armies)),
            )
            self.armies.append(relief)
            self.march(relief, own - group)

    def land(self, pen: Pen) -> None:
        for army in self.armies if self.verdict is Verdict.SUCCESS else ():
            if self.held.region(army.region).holds("unrest", "rebellion") and army.region in self.sitting.freed:
                pen.fill(self.held.region(army.region), unrest="unrest", rebels=0)
