"""The actions of building, training, research and trade."""

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.handler import FableHandler
from engine.packs.fable.ids import ActionId
from engine.packs.fable.lookups.empire import (
    Tally,
    add_gains,
    add_to_tally,
    indefinite,
    is_unnamed,
    row_named,
    tally_in,
    tally_text,
    terrain_of,
)
from engine.packs.fable.orders import Build, Exchange, Purchase, Topic
from engine.resolve.priced import add_money
from engine.rules.catalogue import Thing, money
from grammar.inflection import counted

_CORRECT_IT = "Correct the reading, or give the verdict."


def _with_town(name: str, town: Row | None) -> str:
    return indefinite(name) + (f" in {town.key[1]}" if town and not is_unnamed(town) else "")


class UnlistedThing(FableHandler):
    """An order for something that the rules lack, such as a building of a later age. Only its price is checked."""

    order: Purchase

    def check(self) -> None:
        thing = Thing("", "", self.order.name or "thing", (), None, {})
        self.details = {"thing": thing.name if self.action.id == ActionId.RESEARCH else indefinite(thing.name)}
        if self.order.name is None:
            self.leave_to_gm(f"It is not clear what is ordered. {_CORRECT_IT}")
        elif self.opening.has(self.prices_row(thing.name)):
            self.unchecked.append("all but its price")
            self.check_price(thing.name, self.price_of(thing))
        else:
            message = f"The rules have no “{thing.name}”. To allow it, enter it in the ledger's Prices table."
            self.violation(message, sure=False, code="value-needed")
            self.cost = self.action.price


class Construct(FableHandler):
    order: Build
    kind = "building"
    town: Row | None = None
    founds = False

    def check(self) -> None:
        traits, towns = self.thing.traits, self.empire_now.towns
        find = self.own_town if traits.get("founds") or traits.get("outside") else self.town_of_order
        named = find(self.order.town, towns)
        candidates = [] if not named and self._may_be_in_unlisted_town(towns) else towns
        self.founds = bool(traits.get("founds") and (self.order.is_new_town or named is None))
        if not self.founds and (traits.get("founds") or not traits.get("outside")):
            self.town = named or (towns[0] if len(candidates) == 1 else self.row_mentioned(towns))
        self.details = {"thing": _with_town(self.thing.name, self.town)}
        self.check_age()
        self._check_builder()
        self._check_terrain()
        if self.founds:
            self.check_town_limit()
            name = self.order.name
            name = None if row_named(name, towns) else name
            self.sentence_key = "town" if name else "unnamed_town"
            self.details["town"] = name or f"Town {len(towns) + 1}"
        elif not traits.get("outside"):
            self.check_town_is_held(self.order.town)
            self._check_room(candidates)
        if traits.get("gives", {}).get("units"):
            self.check_unit_cap()
        self.check_price(self.thing.name, self.price_of(self.thing))

    def _may_be_in_unlisted_town(self, towns: list[Row]) -> bool:
        """Returns whether the notes count more towns than they list, or the order names another than theirs."""
        is_elsewhere = self.order.town and "towns" not in self.opening.kept and not any(map(is_unnamed, towns))
        return bool(is_elsewhere) or len(towns) < (self.empire_now.town_count or 0)

    def _check_builder(self) -> None:
        villagers, busy = self.empire_at_start.most_units_with("builds"), self.used["villager"]
        if villagers is None:
            self.unchecked.append("whether a villager is free to build")
        elif villagers <= busy < (self.empire_now.most_units_with("builds") or 0):
            self.refuse_same_turn("a villager")
        elif not villagers:
            self.refuse(Topic.NEEDS, "Building takes a villager, and the empire has none.")
        elif busy >= villagers:
            message = f"A villager builds once a turn, and the empire has {villagers}."
            self.refuse(Topic.LIMIT, message, code="over-limit")

    def _check_terrain(self) -> None:
        terrain = terrain_of(self.town, self.pack) or self.terrain
        if self.thing.traits.get("anywhere") or terrain is None:
            return
        if self.thing.id not in terrain.traits.get("only", [self.thing.id]):
            self.refuse(Topic.NEEDS, f"{self.thing.name} cannot be built on this terrain: {terrain.name}.")
        if self.thing.id in terrain.traits.get("thirsty", ()):
            watered = self.town.flag("by_water") if self.town else None
            watered = self.order.by_water if watered is None else watered
            if watered is None:
                self.unchecked.append("whether there is water beside the town")
            elif not watered:
                self.refuse(Topic.NEEDS, f"{self.thing.name} needs water beside it {terrain.traits['where']}.")

    def _check_room(self, towns: list[Row]) -> None:
        most, catalogue = self.figures["buildings_a_town"], self.pack.catalogue["building"]
        lists = [tally_in(town, "buildings", self.pack) for town in ([self.town] if self.town else towns)]
        inside = [key for key, building in catalogue.items() if not building.traits.get("outside")]
        taken = [sum(things[key] for key in inside) for things in lists if things is not None]
        if not taken or len(taken) < len(lists) or min(taken) < most <= max(taken):
            self.unchecked.append("whether the town has room")
        elif min(taken) >= most:
            where = self.town.key[1] if self.town else "Every town"
            message = f"{where} has its {most} buildings already, beside the Town Centre."
            self.refuse(Topic.LIMIT, message, code="over-cap")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.used["villager"] += 1
        add_gains(writer, self.player, self.thing)
        if self.founds:
            town = writer.ledger.row("towns", self.player, self.details["town"])
            terrain = self.terrain.name if self.terrain else None
            writer.set_known(town, buildings=self.thing.name, garrison="", terrain=terrain)
            writer.add(self.paying_row, "towns", 1)
        elif self.town:
            add_to_tally(writer, self.town, "buildings", self.thing.id, self.pack)
        elif not self.thing.traits.get("outside"):
            for town in self.empire_now.towns:
                writer.set(town, "buildings", None)


class TrainUnit(FableHandler):
    order: Purchase
    kind = "unit"
    town: Row | None = None

    def check(self) -> None:
        self.check_age()
        if (self.realm.number("age") or 0) > self.thing.traits.get("until", 99):
            self.refuse(Topic.NEEDS, f"{self.thing.name} can no longer be trained in this age.")
        self._choose_town(self.thing.traits["at"], 1)
        self.check_unit_cap()
        self.check_price(self.thing.name, self.price_of(self.thing))

    @property
    def thing_name(self) -> str:
        return self.thing.name if self.action.thing else self.order.name or "Unit"

    def _choose_town(self, building: str, each: int) -> None:
        """Picks a town with such a building that has not yet given its `each` units this turn, or refuses."""
        name, all_sites = self.pack.catalogue["building"][building].name, self.empire_at_start.towns_with(building)
        named = self.town_of_order(self.order.town, self.empire_at_start.towns)
        sites = [site for site in all_sites or () if named in (None, site)]
        self.building = building
        self.check_town_is_held(self.order.town)
        free = [site for site in sites if self.used[self.action.id, building, site.key] < each * sites.count(site)]
        self.town = free[0] if free else named
        self.details = {"thing": _with_town(self.thing_name, self.town)}
        if all_sites is None:
            self.unchecked.append(f"whether {indefinite(name)} is free")
        elif free:
            return
        elif len(self.empire_now.towns_with(building) or ()) > len(all_sites):
            self.refuse_same_turn(indefinite(name))
        elif not sites:
            where = named.key[1] if named else "the empire"
            self.refuse(
                Topic.NEEDS, f"Getting {indefinite(self.thing_name)} takes {indefinite(name)}, and {where} has none."
            )
        else:
            message = f"Each {name} gives {counted(each, 'unit')} a turn, and none is left unused."
            self.refuse(Topic.LIMIT, message, code="over-limit")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        writer.add(self.paying_row, "units", 1)
        if self.town:
            self.used[self.action.id, self.building, self.town.key] += 1
        if self.town and self.action.thing:
            add_to_tally(writer, self.town, "garrison", self.thing.id, self.pack)


class HireUnit(TrainUnit):
    def check(self) -> None:
        hire = self.figures["hire"]
        self._choose_town(hire["at"], hire["offers"])
        self.check_unit_cap()
        self.unchecked.append("whether the market offers it today")
        self.check_price("A unit at the market", money(hire["price"]))


class Research(FableHandler):
    kind = "technology"

    def _check_research_limit(self) -> None:
        if self.used["research"] >= self.figures["researches_a_turn"]:
            message = "The turn's research is used up already."
            if any(entry.action.id == "advance" for entry in self.turn.entries):
                message += " Advancing an age counts as research."
            self.refuse(Topic.LIMIT, message, code="over-limit")

    def check(self) -> None:
        thing, catalogue = self.thing, self.pack.catalogue
        self.details = {"thing": thing.name}
        self._check_research_limit()
        self.check_age()
        if self.empire_at_start.knows(thing.id):
            self.violation(f"{thing.name} is researched already.")
        for key in thing.traits.get("needs", ()):
            name, sites = indefinite(catalogue["building"][key].name), self.empire_at_start.towns_with(key)
            if sites is None:
                self.unchecked.append(f"whether the empire has {name}")
            elif not sites and self.empire_now.towns_with(key):
                self.refuse_same_turn(name)
            elif not sites:
                self.refuse(Topic.NEEDS, f"{thing.name} takes {name}, and the empire has none.")
        for key in thing.traits.get("after", ()):
            condition = f"{catalogue['technology'][key].name} is researched"
            self.require(self.empire_at_start.knows(key), condition, fact="the empire lacks it as the turn opens")
        self.check_price(thing.name, self.price_of(thing))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.used["research"] += 1
        writer.add_item(self.paying_row, "technologies", self.thing.name)
        add_gains(writer, self.player, self.thing)


class AdvanceAge(Research):
    kind = "age"

    def check(self) -> None:
        ages, present = self.pack.catalogue["age"].values(), self.realm.number("age")
        following = next((age for age in ages if present and age.traits["number"] == present + 1), None)
        self.goal = goal = self.thing if self.action.thing else following
        self.details = {"thing": goal.name if goal else "next age"}
        self._check_research_limit()
        if goal is None:
            condition = "there is a next age, and the empire is ready for it"
            self.require(None if present is None else False, condition, fact="the empire is in the last age")
        elif (present and goal is not following) or goal.price is None:
            self.violation(f"The {goal.name} is not the age that follows the empire's.", code="out-of-order")
        else:
            self._check_readiness(goal)
            self.check_price(f"The {goal.name}", self.price_of(goal))

    def _check_readiness(self, goal: Thing) -> None:
        wanted, xp = goal.traits["technologies"], self.realm.number("xp")
        technologies = self.empire_at_start.technologies
        known = sum(tech.traits.get("age", 1) == goal.traits["number"] - 1 for tech in technologies)
        # The GM's own technologies are in no catalogue, and may be of any age.
        unlisted = len(self.realm.items("technologies")) - len(technologies)
        if known < wanted and (known + unlisted >= wanted or not self.realm.knows_all_items("technologies")):
            self.unchecked.append(f"whether {wanted} technologies of the present age are researched")
        elif known < wanted:
            message = f"The {goal.name} takes {wanted} technologies of the age before, and the empire has {known}."
            self.refuse(Topic.NEEDS, message)
        if xp is None:
            self.unchecked.append(f"whether the empire has {goal.traits['xp']} XP")
        elif xp < goal.traits["xp"]:
            self.refuse(Topic.NEEDS, f"The {goal.name} takes {goal.traits['xp']} XP, and the empire has {xp}.")

    def on_success(self, writer: LedgerWriter) -> None:
        FableHandler.on_success(self, writer)
        self.used["research"] += 1
        writer.set(self.paying_row, "age", self.goal.traits["number"] if self.goal else None)
        upgrades = self.goal.traits.get("upgrades", {}) if self.goal else {}
        for row, column in self.empire_now.unit_lists:
            if (units := tally_in(row, column, self.pack)) and upgrades.keys() & units.keys():
                upgraded = Tally(upgrades.get(unit, unit) for unit in units.elements())
                writer.set(row, column, tally_text(upgraded, column, self.pack))


class ExchangeStores(FableHandler):
    order: Exchange

    def check(self) -> None:
        traders = [tech for tech in self.pack.catalogue["technology"].values() if "rate" in tech.traits]
        rates = [tech.traits["rate"] for tech in traders if self.empire_at_start.knows(tech.id) is not False]
        paid, others = sum(self.action.price.values()), self.pack.currencies.keys() - self.action.price.keys()
        self.got = dict(self.order.got) or money(dict.fromkeys(others, paid // min(rates) if rates else 0))
        self.details = {"paid": self.format_price(self.action.price), "got": self.format_price(self.got)}
        if not paid or (rates and not self.got):
            self.leave_to_gm(f"It is not clear what is exchanged. {_CORRECT_IT}")
        elif not rates:
            self.refuse(Topic.TRADE, f"An exchange takes {traders[0].name}, researched in an earlier turn.")
        elif paid < min(rates) * sum(self.got.values()):
            self.refuse(Topic.TRADE, f"The empire's rate is {min(rates)} for 1.", code="wrong-sum")
        elif not self.realm.knows_all_items("technologies"):
            self.unchecked.append("whether the empire has the technology for this rate")
        self.charge("The exchange", self.action.price)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        add_money(writer, self.paying_row, self.got)


class LoadCargo(FableHandler):
    def check(self) -> None:
        self.details = {"paid": self.format_price(self.action.price)}
        caravans = self.empire_at_start.most_units_with("carries")
        if caravans == 0 and self.empire_now.most_units_with("carries"):
            self.refuse_same_turn("a caravan")
        else:
            self.require(None if caravans is None else caravans > 0, "the empire has a caravan", fact="it has none")
        if not self.action.price:
            self.leave_to_gm(f"It is not clear what is loaded. {_CORRECT_IT}")
        self.charge("The cargo", self.action.price)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        caravan = writer.ledger.row("caravans", self.player, f"round {self.state.round}, order {self.entry.number}")
        writer.set_known(caravan, **{key: int(amount) for key, amount in self.action.price.items()})
