"""Building, training, research and trade."""

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.handler import FableHandler
from engine.packs.fable.lookups.empire import enlist, is_unnamed, listed, row_named, written
from engine.packs.fable.reading.tallies import Tally
from engine.resolve.priced import PRICES, add_money
from engine.rules.catalogue import Thing, money
from engine.rules.pack import named_things


def a(name: str) -> str:
    plural = name.lower().endswith(("men", "arms", "houses", "archers", "militia", "cavalry"))
    return name if plural else f"{'an' if name[0] in 'AEIOU' else 'a'} {name}"


def _placed(name: str, town: Row | None) -> str:
    return a(name) + (f" in {town.key[1]}" if town and not is_unnamed(town) else "")


class Unlisted(FableHandler):
    """Something that the rules do not know, such as a building of a later age. Only its price can be checked."""

    def check(self) -> None:
        thing = Thing("", "", self.what, (), None, {})
        self.details = {"thing": thing.name if self.action.id == "research" else a(thing.name)}
        if self.opening.has(self.opening.find(PRICES, (thing.name,))):
            self.unchecked.append("all but its price")
            self.pay(thing.name, self.price_of(thing))
        else:
            self.violation(
                f"The rules have no “{thing.name}”. To allow it, enter it in the ledger's Prices table.",
                sure=False,
                code="value-needed",
            )
            self.cost = self.action.price


class Build(FableHandler):
    kind = "building"
    town: Row | None = None
    founds = False

    def check(self) -> None:
        traits, towns = self.thing.traits, self.now.towns
        named = row_named(self.term("at"), towns)
        self.founds = bool(traits.get("founds") and (self.term("new") or named is None))
        if not self.founds and (traits.get("founds") or not traits.get("outside")):
            self.town = named or row_named(self.action.text, towns) or (towns[0] if len(towns) == 1 else None)
        self.details = {"thing": _placed(self.thing.name, self.town)}
        self.of_age()
        self._builder()
        self._ground()
        if self.founds:
            self.room_for_a_town()
            name = self.term("name")
            self.sentence_key, self.details["town"] = (
                "town",
                name if name and not row_named(name, towns) else f"Town {len(towns) + 1}",
            )
        elif not traits.get("outside"):
            self._room(towns)
        if traits.get("gives", {}).get("units"):
            self.room_for_a_unit()
        self.pay(self.thing.name, self.price_of(self.thing))

    def _builder(self) -> None:
        villagers, busy = self.empire_at_start.most("builds"), self.used["villager"]
        if villagers is None:
            self.unchecked.append("whether a villager is free to build")
        elif villagers <= busy < (self.now.most("builds") or 0):
            self.not_yet("a villager")
        elif not villagers:
            self.refuse("needs", "needs-unmet", "Building takes a villager, and the empire has none.")
        elif busy >= villagers:
            self.refuse("limit", "over-limit", f"A villager builds once a turn, and the empire has {villagers}.")

    def _ground(self) -> None:
        on_record = named_things(self.town.text("terrain") or "", "terrain", self.pack) if self.town else []
        terrain = next(iter(on_record), self.terrain)
        if self.thing.traits.get("anywhere") or terrain is None:
            return
        if self.thing.id not in terrain.traits.get("only", [self.thing.id]):
            self.refuse("needs", "needs-unmet", f"{self.thing.name} cannot be built on this terrain: {terrain.name}.")
        if self.thing.id in terrain.traits.get("thirsty", ()):
            heard = next((says for says in (self.term("says"), self.term("post_says")) if says & {"dry", "wet"}), None)
            watered = self.town.flag("by_water") if self.town else None
            watered = "dry" not in heard if watered is None and heard else watered
            if watered is None:
                self.unchecked.append("whether there is water beside the town")
            elif not watered:
                self.refuse("needs", "needs-unmet", f"On {terrain.name}, {a(self.thing.name)} needs water beside it.")

    def _room(self, towns: list[Row]) -> None:
        most, catalogue = self.pack.figures["buildings_a_town"], self.pack.catalogue["building"]
        lists = [listed(town, "buildings", self.pack) for town in ([self.town] if self.town else towns)]
        taken = [
            sum(n for key, n in things.items() if not catalogue[key].traits.get("outside"))
            for things in lists
            if things is not None
        ]
        if not taken or len(taken) < len(lists) or min(taken) < most <= max(taken):
            self.unchecked.append("whether the town has room")
        elif min(taken) >= most:
            where = self.town.key[1] if self.town else "Every town"
            self.refuse("limit", "over-cap", f"{where} has its {most} buildings already, beside the Town Centre.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.used["villager"] += 1
        self.give(writer, self.thing)
        if self.founds:
            town = writer.ledger.row("towns", self.player, self.details["town"])
            writer.fill(
                town, buildings=self.thing.name, garrison="", terrain=self.terrain.name if self.terrain else None
            )
            writer.add(self.paying_row, "towns", 1)
        elif self.town:
            enlist(writer, self.town, "buildings", self.thing.id, self.pack)
        elif not self.thing.traits.get("outside"):
            for town in self.now.towns:
                writer.set(town, "buildings", None)


class Train(FableHandler):
    kind = "unit"
    town: Row | None = None

    def check(self) -> None:
        self.of_age()
        if (self.realm.number("age") or 0) > self.thing.traits.get("until", 99):
            self.refuse("needs", "needs-unmet", f"{self.thing.name} can no longer be trained in this age.")
        self.find_town(self.thing.traits["at"], 1)
        self.room_for_a_unit()
        self.pay(self.thing.name, self.price_of(self.thing))

    def find_town(self, building: str, each: int) -> None:
        """One whose building has not yet given its `each` units."""
        name, sites = self.pack.catalogue["building"][building].name, self.empire_at_start.standing(building)
        named = row_named(self.term("at"), self.empire_at_start.towns)
        sites = [site for site in sites if named in (None, site)] if sites else sites
        self.slot = (self.action.id, building)
        free = [site for site in sites or () if self.used[self.slot, site.key] < each * (sites or []).count(site)]
        self.town = free[0] if free else named
        self.details = {"thing": _placed(self.what, self.town)}
        if sites is None:
            self.unchecked.append(f"whether {a(name)} is free")
        elif free:
            return
        elif len(self.now.standing(building) or ()) > len(self.empire_at_start.standing(building) or ()):
            self.not_yet(a(name))
        elif not sites:
            self.refuse(
                "needs",
                "needs-unmet",
                f"{self.what} takes {a(name)}, and {named.key[1] if named else 'the empire'} has none.",
            )
        else:
            self.refuse("limit", "over-limit", f"Each {name} gives {each} a turn, and none is left unused.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        writer.add(self.paying_row, "units", 1)
        if self.town:
            self.used[self.slot, self.town.key] += 1
        if self.town and self.action.thing:
            enlist(writer, self.town, "garrison", self.thing.id, self.pack)


class Hire(Train):
    def check(self) -> None:
        hire = self.pack.figures["hire"]
        self.find_town(hire["at"], hire["offers"])
        self.room_for_a_unit()
        self.unchecked.append("whether the market offers it today")
        self.pay("A unit at the market", money(hire["price"]))


class Research(FableHandler):
    kind = "technology"

    def take_slot(self) -> None:
        if self.used["research"] >= self.pack.figures["researches_a_turn"]:
            message = "The turn's research is used up already. Advancing an age counts as research."
            self.refuse("limit", "over-limit", message)

    def check(self) -> None:
        thing, catalogue = self.thing, self.pack.catalogue
        self.details = {"thing": thing.name}
        self.take_slot()
        self.of_age()
        if self.empire_at_start.knows(thing.id):
            self.violation(f"{thing.name} is researched already.", code="needs-unmet")
        for key in thing.traits.get("needs", ()):
            name, sites = a(catalogue["building"][key].name), self.empire_at_start.standing(key)
            if sites is None:
                self.unchecked.append(f"whether the empire has {name}")
            elif not sites and self.now.standing(key):
                self.not_yet(name)
            elif not sites:
                self.refuse("needs", "needs-unmet", f"{thing.name} takes {name}, and the empire has none.")
        for key in thing.traits.get("after", ()):
            self.require(self.empire_at_start.knows(key), f"{catalogue['technology'][key].name} is researched")
        self.pay(thing.name, self.price_of(thing))

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self.used["research"] += 1
        writer.include(self.paying_row, "technologies", self.thing.name)
        self.give(writer, self.thing)


class Advance(Research):
    kind = "age"

    def check(self) -> None:
        ages, present = self.pack.catalogue["age"].values(), self.realm.number("age")
        following = next((age for age in ages if present and age.traits["number"] == present + 1), None)
        self.goal = goal = self.thing if self.action.thing else following
        self.details = {"thing": goal.name if goal else "next age"}
        self.take_slot()
        if goal is None:
            self.require(None if present is None else False, "there is a next age, and the empire is ready for it")
            return
        if (present and goal is not following) or goal.price is None:
            self.violation(f"The {goal.name} is not the age that follows the empire's.", code="out-of-order")
            return
        wanted, xp = goal.traits["technologies"], self.realm.number("xp")
        known = sum(
            tech.traits.get("age", 1) == goal.traits["number"] - 1 for tech in self.empire_at_start.technologies
        )
        # The GM's own technologies are in no catalogue, and may be of any age.
        strange = len(self.realm.items("technologies")) - len(self.empire_at_start.technologies)
        if known < wanted and (known + strange >= wanted or not self.realm.is_whole("technologies")):
            self.unchecked.append(f"whether {wanted} technologies of the present age are researched")
        elif known < wanted:
            message = f"The {goal.name} takes {wanted} technologies of the age before, and the empire has {known}."
            self.refuse("needs", "needs-unmet", message)
        if xp is None:
            self.unchecked.append(f"whether the empire has {goal.traits['xp']} XP")
        elif xp < goal.traits["xp"]:
            self.refuse(
                "needs", "needs-unmet", f"The {goal.name} takes {goal.traits['xp']} XP, and the empire has {xp}."
            )
        self.pay(f"The {goal.name}", self.price_of(goal))

    def on_success(self, writer: LedgerWriter) -> None:
        FableHandler.on_success(self, writer)
        self.used["research"] += 1
        writer.set(self.paying_row, "age", self.goal.traits["number"] if self.goal else None)
        upgrades = self.goal.traits.get("upgrades", {}) if self.goal else {}
        for rows, column in ((self.now.towns, "garrison"), (self.now.armies, "troops")):
            for row in rows:
                if (units := listed(row, column, self.pack)) and upgrades.keys() & units.keys():
                    writer.set(
                        row, column, written(Tally(upgrades.get(u, u) for u in units.elements()), column, self.pack)
                    )


class Exchange(FableHandler):
    def check(self) -> None:
        (paid,), (got,) = self.action.price.values(), self.term("got").values()
        self.details = {"paid": self.spell(self.action.price), "got": self.spell(self.term("got"))}
        traders = [tech for tech in self.pack.catalogue["technology"].values() if "rate" in tech.traits]
        rates = [tech.traits["rate"] for tech in traders if self.empire_at_start.knows(tech.id) is not False]
        if not rates:
            message = f"An exchange takes {traders[0].name}, researched in an earlier turn."
            self.refuse("trade", "needs-unmet", message)
        elif paid < min(rates) * got:
            self.refuse("trade", "wrong-sum", f"The empire's rate is {min(rates)} for 1.")
        elif not self.realm.is_whole("technologies"):
            self.unchecked.append("whether the empire has the technology for this rate")
        self.charge("The exchange", self.action.price)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        add_money(writer, self.paying_row, self.term("got"))


class Cargo(FableHandler):
    def check(self) -> None:
        self.details = {"paid": self.spell(self.action.price)}
        caravans = self.empire_at_start.most("carries")
        if caravans == 0 and self.now.most("carries"):
            self.not_yet("a caravan")
        else:
            self.require(None if caravans is None else caravans > 0, "the empire has a caravan")
        self.charge("The cargo", self.action.price)
