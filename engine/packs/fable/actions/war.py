"""The actions on the map: the first town, marches, the dice of a battle, and what becomes of a town that falls."""

from functools import cached_property
from math import floor
from types import MappingProxyType

from engine.ledger.ledger import Row
from engine.ledger.name_lookup import row_spelt_out
from engine.ledger.writer import LedgerWriter
from engine.packs.fable import orders
from engine.packs.fable.handler import FableHandler
from engine.packs.fable.lookups.empire import (
    Empire,
    indefinite,
    is_unnamed,
    row_named,
    tally_in,
    terrain_of,
)
from engine.packs.fable.orders import Topic
from engine.packs.fable.state import Fall
from engine.resolve.handler import UNDECIDED
from engine.resolve.priced import add_money, balance
from engine.resolve.rivals import takes_effect
from engine.rules.catalogue import Thing, money, parse_fraction
from engine.rules.table_schema import REALMS
from grammar.reading import Mention, Money

_UNLISTED_TOWN = "a town that is in no table"


class SettleFirstTown(FableHandler):
    order: orders.Settle

    def check(self) -> None:
        least = self.figures["start_distance"]
        if self.order.distance is None:
            self.unchecked.append(f"whether the town stands {least} tiles from anything else")
        elif self.order.distance < least:
            self.violation(f"A first town stands at least {least} tiles from anything else.")


class FormArmy(FableHandler):
    order: orders.Muster

    def check(self) -> None:
        self.unchecked.append("which units stand where afterwards, until the next notes or the GM's tables say")
        self.exists = self.row_mentioned(self.empire_now.armies) is not None

    def on_success(self, writer: LedgerWriter) -> None:
        """Adds the army, and makes unknown who stands where until the next notes say."""
        taken = {row.key[1] for row in self.empire_now.armies}
        name = self.order.army or next(f"Army {n}" for n in range(1, len(taken) + 2) if f"Army {n}" not in taken)
        if writer.sure and not self.exists:
            writer.set(writer.ledger.row("armies", self.player, name), "troops", None)
        for row, column in self.empire_now.unit_lists:
            writer.set(row, column, None)


class MoveArmy(FableHandler):
    order: orders.Move

    def check(self) -> None:
        terrains, reach = self.pack.catalogue["terrain"], self.figures["tiles"]
        army = self.row_mentioned(self.empire_at_start.armies)
        self.army = army and army.key
        if army and not is_unnamed(army):
            self.details["aim"] = "the " + army.key[1].removeprefix("The ")
        tiles = self.order.tiles + (self.used[self.army] if army else 0)
        along = [terrains[key].traits for key in self.order.along]
        by_road = any(traits.get("road") for traits in along) and not self.order.is_off_road
        has_crossing = any(traits.get("crossing") or traits.get("road") for traits in along)
        if any(terrains[key].traits.get("impassable") for key in self.order.over) and not has_crossing:
            self.refuse(Topic.MOVES, "No unit can cross water, except by a ford or a bridge.")
        if self.order.is_diagonal and self.pack.chosen("diagonals") == "false":
            self.refuse(Topic.MOVES, "Armies do not move diagonally in this game.")
        if tiles > reach["road"] or (tiles > reach["open"] and not by_road):
            rule = f"An army moves {reach['open']}, or {reach['road']} if all are on a road."
            sure = tiles > reach["road"] or bool(along) or self.order.is_off_road
            self.refuse(Topic.MOVES, f"That makes {tiles} tiles. {rule}", sure, code="over-limit")

    def on_success(self, writer: LedgerWriter) -> None:
        self.used[self.army] += self.order.tiles


class Fight(FableHandler):
    """The base of the orders that are aimed at a town or an enemy."""

    order: orders.Battle

    @property
    def foreign_towns(self) -> list[Row]:
        standing = (row for row in self.opening.sorted_rows("towns") if row.text("fate") in (None, "held", "derelict"))
        return [row for row in standing if row.name != self.player]

    def find_town(self) -> Row | None:
        """Returns the other empire's town that the order is aimed at."""
        named = self.row_meant(Mention(self.order.town, True), self.foreign_towns) if self.order.town else None
        return named or row_spelt_out(self.order.aim, self.foreign_towns)

    @cached_property
    def town(self) -> Row | None:
        return self.find_town()

    @property
    def is_derelict(self) -> bool:
        return bool(self.town and self.town.text("fate") == "derelict")

    @property
    def terrain(self) -> Thing | None:
        return terrain_of(self.town, self.pack) or super().terrain

    def check(self) -> None:
        name = self.town.key[1] if self.town else self.order.town
        first = self.terrain.traits.get("first") if self.terrain else None
        ground = f"{self.terrain.traits['where']}, where the {first} strikes first" if self.terrain and first else ""
        place = " ".join(filter(None, (name and f"at {name}", ground)))
        self.details = {"town": name or "a town", "place": place or "in the field", "front": name or ""}
        if first and self.order.strikes_first and first not in self.order.strikes_first:
            self.refuse(Topic.FIRST, f"The battle is {ground}.", sure=False, code="out-of-order")
        most = self.figures["battle_rounds"]
        if self.order.rounds > most:
            self.violation(f"A fight lasts {most} rounds.", sure=False, code="over-limit")


class JoinBattle(Fight):
    """A battle. One that is for no town is with the `enemy` whose empire or army the order names."""

    army: Row | None = None
    enemy: str | None = None

    def check(self) -> None:
        self.army = self.row_mentioned(self.empire_now.armies)
        super().check()
        if not self.town:
            foreign = (row for row in self.opening.rows("armies") if row.name != self.player and not is_unnamed(row))
            their_army = row_spelt_out(self.order.aim, foreign)
            self.enemy = their_army.name if their_army else self.other_player

    def on_attempt(self, writer: LedgerWriter) -> None:
        self.state.players_in_battle.add(self.player)
        if self.town and not (self.order.is_defending or self.is_derelict):
            self.state.players_in_battle.add(self.town.name)
            self._rally(self.town)
        if self.verdict not in UNDECIDED:
            self._note_who_fought()

    def _note_who_fought(self) -> None:
        """Notes the attacked town's garrison or the enemy's units, and the order's army or else all own units."""
        army, fought = self.army, self.state.fought
        fought.setdefault(self.player, []).extend([(army, "troops")] if army else self.empire_now.unit_lists)
        if self.town and not (self.order.is_defending or self.is_derelict):
            fought.setdefault(self.town.name, []).append((self.town, "garrison"))
        elif not self.town and self.enemy:
            self.state.players_in_battle.add(self.enemy)
            fought.setdefault(self.enemy, []).extend(Empire(self.opening, self.enemy, self.pack).unit_lists)

    def _rally(self, town: Row) -> None:
        """Adds the unit that a defender's scouts give, however the battle goes. Until it is decided, the GM is told."""
        defender, units = Empire(self.opening, town.name, self.pack), self.pack.catalogue["unit"]
        count, cap = defender.row.number("units"), defender.row.number("cap")
        if count is None or cap is None or count >= cap:
            return
        for unit in (tech.traits["rallies"] for tech in defender.technologies if "rallies" in tech.traits):
            for age in self.pack.catalogue["age"].values():
                if age.traits["number"] <= (defender.row.number("age") or 1):
                    unit = age.traits.get("upgrades", {}).get(unit, unit)
            if self.verdict in UNDECIDED:
                self.unchecked.append(f"the battle, before which scouts add {indefinite(units[unit].name)} to the town")
            if self.verdict not in UNDECIDED or town.key not in self.state.rallies:
                self.state.rallies[town.key] = unit, self.verdict not in UNDECIDED


class Strike(Fight):
    """A unit's claim of its attack dice."""

    order: orders.Strike
    kind = "unit"

    def on_success(self, writer: LedgerWriter) -> None:
        self.state.players_in_battle.add(self.player)

    def _dice_parts(self, foe: Thing | None, arm: str, terrain: Thing) -> list[tuple[str, int]]:
        """Returns the unit's attack dice against one arm on one terrain, by where they come from."""
        own, arms = self.thing.traits, self.pack.catalogue["arm"]
        edge = 0 if foe and foe.traits.get("steady") else arms[own["arm"]].traits.get("against", {}).get(arm, 0)
        parts = [(tech.name, self._dice_from(tech)) for tech in self.empire_at_start.technologies]
        parts.append((f"against {arm}", edge + own.get("against", {}).get(arm, 0)))
        parts.append((terrain.name, terrain.traits.get("dice", {}).get(own["arm"], 0)))
        return [("attack", own["attack"]), *(part for part in parts if part[1])]

    def _dice_from(self, technology: Thing) -> int:
        return int(technology.traits.get("attack", {}).get(self.thing.id, 0))

    def check(self) -> None:
        """Checks the claimed dice. What the post leaves open may be anything, so they need only fit one case."""
        super().check()
        catalogue, dice, count = self.pack.catalogue, self.order.dice, self.order.count
        self.details |= {"thing": self.thing.name if self.action.thing else "troops", "dice": str(dice or "their")}
        if self.action.thing is None or dice is None:
            self.unchecked.append("the number of dice")
            return
        foe = catalogue["unit"].get(self.order.foe or "")
        foe_arm = foe.traits["arm"] if foe else self.order.foe_arm
        arms = [foe_arm] if foe_arm else list(catalogue["arm"])
        terrains = [self.terrain] if self.terrain else list(catalogue["terrain"].values())
        cases = [self._dice_parts(foe, arm, terrain) for arm in arms for terrain in terrains]
        possible = (tech for tech in catalogue["technology"].values() if self.empire_at_start.knows(tech.id) is None)
        extras = range(sum(map(self._dice_from, possible)) + 1)
        pools = {sum(n for _, n in parts) + extra for parts in cases for extra in extras}
        if not any(dice in (pool, pool * (count or dice // max(pool, 1))) for pool in pools):
            shown = f" ({', '.join(f'{name} {n:+}' for name, n in cases[0])})" if len(pools) == 1 else ""
            due = " or ".join(map(str, sorted(pools)))
            message = f"{self.thing.name} would have {due} dice here{shown}, not {dice}."
            self.refuse(Topic.DICE, message, sure=False, code="wrong-sum")


class ConquerTown(Fight):
    """Gives another's town its `fate`: by itself, it destroys the town. `loot` is what it carries off."""

    fate = "destroyed"
    loot: Money = MappingProxyType({})

    def find_town(self) -> Row | None:
        """Returns the town that it names, or else the one that the turn attacks. Failing both, the GM is asked."""
        town = super().find_town()
        if town or self.awaits_name or row_named(self.order.town, self.opening.rows("towns")):
            return town
        battles = (each for each in self.state.handlers(JoinBattle, self.player) if not each.order.is_defending)
        attacked = {each.town.key if each.town else None: each.town for each in battles}
        if self.order.town is None and len(attacked) == 1 and None not in attacked:
            return attacked.popitem()[1]
        towns = {f"{row.key[1]} ({self.opening.realm_name(row.name)})": row for row in self.foreign_towns}
        if not towns or not self.entry.counted or self.is_single_post:
            return None
        text = f"Which town does {self.realm_name} mean in “{self.action.own_text}”?"
        if (answer := self.state.gm_requests.ask(("town", *self.key), text, *towns, _UNLISTED_TOWN)) is None:
            self.wait("the GM's answer on its town")
        return towns.get(answer or "")

    def check(self) -> None:
        super().check()
        if not self.town and (known := row_named(self.order.town, self.opening.rows("towns"))):
            is_own = row_named(self.order.town, self.empire_at_start.towns)
            self.violation(f"{known.key[1]} is " + ("the empire's own." if is_own else "no longer there."), sure=False)

    def on_success(self, writer: LedgerWriter) -> None:
        gains: bool | None = True
        if self.town:
            rivals = [other for other in self.state.handlers(ConquerTown) if other.town == self.town]
            gains = takes_effect(self, rivals, self.town.key[1])
        if gains is not True:
            self.sentence_key = "pending" if gains is None else "forestalled"
        if gains is not False:
            self.take(writer.uncertain_if(gains is None))

    def take(self, writer: LedgerWriter) -> None:
        """Writes what the empire gains. What the town's owner loses waits for the upkeep."""
        if self.town:
            self.state.falls.append(Fall(self.town, self.fate, self.player, self.loot, writer.sure))


class CaptureTown(ConquerTown):
    order: orders.Capture
    fate = "captured"

    def check(self) -> None:
        super().check()
        self.check_town_limit()
        armies, units = self.empire_now.armies, self.pack.catalogue["unit"]
        army = self.row_mentioned(armies) or (armies[0] if len(armies) == 1 else None)
        listed = tally_in(army, "troops", self.pack) if army else None
        troops = (self.order.troops or None) if listed is None else listed
        villagers = self.empire_at_start.most_units_with("builds")
        with_villager = any(units[unit].traits.get("builds") for unit in troops) if troops is not None else None
        fact = f"{army.key[1]} has none" if army and villagers != 0 else "the empire has none there"
        self.require(False if villagers == 0 else with_villager, "a villager is with the army", fact=fact)

    def take(self, writer: LedgerWriter) -> None:
        super().take(writer)
        writer.add(self.paying_row, "towns", 1)


class PillageTown(ConquerTown):
    order: orders.Pillage
    fate = "derelict"

    def check(self) -> None:
        super().check()
        if self.is_derelict:
            self.violation(f"{self.details['town']} is derelict, and has nothing left to take.")
        share = parse_fraction(self.figures["pillage"]) or 0
        victim = self.town and self.opening.row(REALMS, self.town.name)
        stores = {key: balance(victim, key) if victim else None for key in self.pack.currencies}
        stores = {key: dict(self.order.victim_has).get(key) if has is None else has for key, has in stores.items()}
        due = {key: floor(has * share) for key, has in stores.items() if has is not None}
        claimed = dict(self.order.loot)
        self.loot = money({**claimed, **due})
        self.details["got"] = self.format_price(self.loot) if due or claimed else "half of its stores"
        if any(amount > due.get(key, amount) for key, amount in claimed.items()):
            message = f"A pillage takes half, rounded down: {self.format_price(money(due))}."
            self.refuse(Topic.LOOT, message, sure=False, code="wrong-sum")
        self.unknown_stores = [key for key in stores if key not in due and key not in claimed]

    def take(self, writer: LedgerWriter) -> None:
        super().take(writer)
        add_money(writer, self.paying_row, self.loot)
        for key in self.unknown_stores:
            writer.set(self.paying_row, key, None)
