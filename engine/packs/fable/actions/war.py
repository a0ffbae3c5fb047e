"""Marches, the dice of a battle, and what becomes of a town that falls."""

from functools import cached_property
from math import floor

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.fable.actions.economy import a
from engine.packs.fable.handler import FableHandler
from engine.packs.fable.lookups.empire import Empire, enlist, listed, row_named
from engine.resolve.priced import add_money, balance
from engine.rules.catalogue import Thing, exact, money
from engine.rules.pack import named_things
from engine.rules.table_schema import REALMS
from grammar.reading import Money


class Settle(FableHandler):
    def check(self) -> None:
        if self.term("tiles") < (least := self.pack.figures["start_distance"]):
            self.violation(f"A first town stands at least {least} tiles from anything else.", code="needs-unmet")


class Muster(FableHandler):
    def check(self) -> None:
        self.unchecked.append("which units stand where afterwards, until the next notes or the GM's tables say")

    def on_success(self, writer: LedgerWriter) -> None:
        """Who stands where is unknown until the next notes say."""
        taken = {row.key[1] for row in self.now.armies}
        name = self.term("army") or next(f"Army {n}" for n in range(1, len(taken) + 2) if f"Army {n}" not in taken)
        if writer.sure and not row_named(self.action.text, self.now.armies):
            writer.set(writer.ledger.row("armies", self.player, name), "troops", None)
        for rows, column in ((self.now.towns, "garrison"), (self.now.armies, "troops")):
            for row in rows:
                writer.set(row, column, None)


class Move(FableHandler):
    def check(self) -> None:
        terrains, reach = self.pack.catalogue["terrain"], self.pack.figures["tiles"]
        army = row_named(self.action.text, self.empire_at_start.armies)
        self.army = army and army.key
        tiles = self.term("tiles") + (self.used[self.army] if army else 0)
        along = [terrains[key].traits for key in self.term("along")]
        by_road = any(traits.get("road") for traits in along) and not self.said("off_road")
        if any(terrains[key].traits.get("impassable") for key in self.term("over")) and not any(
            t.get("crossing") or t.get("road") for t in along
        ):
            self.refuse("moves", "needs-unmet", "No unit can cross water, except by a ford or a bridge.")
        if self.said("diagonal") and self.pack.chosen("diagonals") == "false":
            self.refuse("moves", "needs-unmet", "Armies do not move diagonally in this game.")
        if tiles > reach["road"] or (tiles > reach["open"] and not by_road):
            message = (
                f"That makes {tiles} tiles. An army moves {reach['open']}, or {reach['road']} if all are on a road."
            )
            self.refuse(
                "moves", "over-limit", message, sure=tiles > reach["road"] or bool(along) or self.said("off_road")
            )

    def on_success(self, writer: LedgerWriter) -> None:
        self.used[self.army] += self.term("tiles")


class Fight(FableHandler):
    """Whatever is aimed at a town or an enemy."""

    @cached_property
    def town(self) -> Row | None:
        others = [
            row
            for row in self.opening.rows("towns")
            if row.name != self.player and row.text("fate") in (None, "held", "derelict")
        ]
        return row_named(self.term("town"), others)

    @property
    def terrain(self) -> Thing | None:
        on_record = named_things(self.town.text("terrain") or "", "terrain", self.pack) if self.town else []
        return next(iter(on_record), super().terrain)

    def check(self) -> None:
        name = self.town.key[1] if self.town else self.term("town")
        first = self.terrain.traits.get("first") if self.terrain else None
        ground = f"on {self.terrain.name}, where the {first} strikes first" if self.terrain and first else ""
        self.details = {
            "town": name or "a town",
            "place": " ".join(filter(None, (name and f"at {name}", ground))) or "in the field",
        }
        us, them = ("defender", "attacker") if self.term("defending") else ("attacker", "defender")
        claims = {"we_first": us, "they_first": them, "attacker_first": "attacker", "defender_first": "defender"}
        claimed = {side for cue, side in claims.items() if self.said(cue)}
        if first and claimed and first not in claimed:
            self.refuse("first", "out-of-order", f"The battle is {ground}.", sure=False)
        most = self.pack.figures["battle_rounds"]
        if max(self.term("rounds") or 0, 3 * self.said("third_round")) > most:
            self.violation(f"A fight lasts {most} rounds.", sure=False, code="over-limit")


class Attack(Fight):
    def on_success(self, writer: LedgerWriter) -> None:
        self.state.fought.add(self.player)
        if self.town and not self.term("defending"):
            self.state.fought.add(self.town.name)
            self._rally(self.town)

    def _rally(self, town: Row) -> None:
        """A defender's scouts add a unit however the battle goes."""
        defender, units = Empire(self.opening, town.name, self.pack), self.pack.catalogue["unit"]
        count, cap = defender.row.number("units"), defender.row.number("cap")
        for unit in (tech.traits["rallies"] for tech in defender.technologies if "rallies" in tech.traits):
            for age in self.pack.catalogue["age"].values():
                if age.traits["number"] <= (defender.row.number("age") or 1):
                    unit = age.traits.get("upgrades", {}).get(unit, unit)
            if count is not None and cap is not None and count < cap and town.key not in self.state.rallied:
                self.state.rallied.add(town.key)
                enlist(self.state.writer("the town's scouts"), town, "garrison", unit, self.pack)
                self.state.add_news(
                    "rally", realm=self.opening.realm_name(town.name), thing=a(units[unit].name), town=town.key[1]
                )


class Strike(Fight):
    kind = "unit"

    def on_success(self, writer: LedgerWriter) -> None:
        self.state.fought.add(self.player)

    def _parts(self, foe: Thing | None, arm: str | None, terrain: Thing | None) -> list[tuple[str, int]]:
        own, arms = self.thing.traits, self.pack.catalogue["arm"]
        edge = 0 if foe and foe.traits.get("steady") else arms[own["arm"]].traits.get("against", {}).get(arm, 0)
        parts = [
            *(
                (tech.name, tech.traits.get("attack", {}).get(self.thing.id, 0))
                for tech in self.empire_at_start.technologies
            ),
            (f"against {arm}", edge + own.get("against", {}).get(arm, 0)),
            (terrain.name if terrain else "", terrain.traits.get("dice", {}).get(own["arm"], 0) if terrain else 0),
        ]
        return [("attack", own["attack"]), *(part for part in parts if part[1])]

    def check(self) -> None:
        """What the post leaves open may be anything, so the claim need only fit one case."""
        super().check()
        catalogue, dice = self.pack.catalogue, self.term("dice")
        foe = catalogue["unit"].get(self.term("foe"))
        arms = (
            [foe.traits["arm"]] if foe else [self.term("foe_arm")] if self.term("foe_arm") else list(catalogue["arm"])
        )
        grounds = [self.terrain] if self.terrain else list(catalogue["terrain"].values())
        cases = [self._parts(foe, arm, terrain) for arm in arms for terrain in grounds]
        unknown = sum(
            t.traits.get("attack", {}).get(self.thing.id, 0)
            for t in catalogue["technology"].values()
            if self.empire_at_start.knows(t.id) is None
        )
        pools = {sum(n for _, n in parts) + more for parts in cases for more in range(unknown + 1)}
        self.details |= {"thing": self.thing.name, "dice": str(dice)}
        if not any(dice in (pool, pool * self.term("count")) for pool in pools):
            sum_ = f" ({', '.join(f'{name} {n:+}' for name, n in cases[0])})" if len(pools) == 1 else ""
            due = " or ".join(map(str, sorted(pools)))
            self.refuse(
                "dice", "wrong-sum", f"{self.thing.name} would have {due} dice here{sum_}, not {dice}.", sure=False
            )


class Conquest(Fight):
    fate = "destroyed"

    def on_success(self, writer: LedgerWriter) -> None:
        if self.town and self.town.text("fate") != "derelict" and self.won:
            self.state.lost.append((self.town, self.fate))


class Capture(Conquest):
    fate = "captured"

    def check(self) -> None:
        super().check()
        self.room_for_a_town()
        armies, units = self.now.armies, self.pack.catalogue["unit"]
        army = row_named(self.action.text, armies) or (armies[0] if len(armies) == 1 else None)
        troops = listed(army, "troops", self.pack) if army else None
        troops = self.term("troops") if troops is None and self.term("troops") else troops
        anywhere = self.empire_at_start.most("builds")
        with_villager = any(units[unit].traits.get("builds") for unit in troops) if troops is not None else None
        self.require(False if anywhere == 0 else with_villager, "a villager is with the army")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        writer.add(self.paying_row, "towns", 1)
        if self.town and self.won:
            ours = writer.ledger.row("towns", self.player, self.town.key[1])
            writer.fill(
                ours, garrison="", fate="held", **{c: self.town.value(c) for c in ("buildings", "terrain", "by_water")}
            )
            if self.town.text("fate") == "derelict":
                writer.set(self.town, "fate", self.fate)
            for key, count in (listed(self.town, "buildings", self.pack) or {}).items():
                self.give(writer, self.pack.catalogue["building"][key], times=count)


class Pillage(Conquest):
    fate = "derelict"

    def check(self) -> None:
        super().check()
        share, victim = exact(self.pack.figures["pillage"]) or 0, self.town and self.opening.row(REALMS, self.town.name)
        stores = {key: balance(victim, key) if victim else None for key in self.pack.currencies}
        stores = {key: (self.term("theirs") or {}).get(key) if has is None else has for key, has in stores.items()}
        due = {key: floor(has * share) for key, has in stores.items() if has is not None}
        claimed = self.term("loot") or {}
        self.loot: Money = money({**claimed, **due})
        self.details["got"] = self.spell(self.loot) if due or claimed else "half of its stores"
        if any(amount > due.get(key, amount) for key, amount in claimed.items()):
            self.refuse(
                "loot", "wrong-sum", f"A pillage takes half, rounded down: {self.spell(money(due))}.", sure=False
            )
        self.unknown = [key for key in stores if key not in due and key not in claimed]

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        add_money(writer, self.paying_row, self.loot)
        for key in self.unknown:
            writer.set(self.paying_row, key, None)
        if self.town and self.won:
            self.state.looted.append((self.town.name, self.loot))
