"""Buildings, castle rooms, portals, prestige holdings and ships."""

from fractions import Fraction
from functools import cached_property
from math import ceil

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.magic import can_cast
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work, a, rounded
from engine.packs.birthright.reading.sums import sums
from engine.rules.catalogue import Thing, exact, figure, money
from grammar.reading import Money

_COLUMNS = ("castle", "laboratory")


class Build(BirthrightHandler):
    @cached_property
    def thing(self) -> Thing:
        unknown = Thing("", "work", self.action.wording, (), None, {})
        return self.pack.catalogue["work"].get(self.action.thing or "", unknown)

    @cached_property
    def levels(self) -> tuple[int, int | None]:
        """The level that it has and the one that it reaches."""
        order, key = self.order, self.thing.id
        standing = [
            work.level or 0 for work in (self.now.works_in(self.here) if self.here else ()) if work.thing.id == key
        ]
        has = (self.here.number(key) if self.here and key in _COLUMNS else max(standing, default=0)) or 0
        start, goal = order.rise
        more = order.number("levels", "count")
        if goal is not None or more is not None:
            return start or has, goal or (start or has) + (more or 0)
        level = order.number(key, "gauge")
        if level is None and self.site and order.number("", "level") != self.site.number("level"):
            level = order.number("", "level")
        return (has, level) if level is None or level > has else (0, level)

    @cached_property
    def work(self) -> Work:
        traits, grade = self.thing.traits, self.order.grade
        if traits.get("by_terrain"):
            terrains = [terrain.id for terrain in self.domain_at_start.terrains(self.site)]
            grade = next((key for key in terrains if key in traits["grades"]), next(iter(terrains), None))
        return Work(
            self.thing, grade if "grades" in traits else None, self.levels[1] if traits.get("per_level") else None
        )

    def _ground(self, name: str) -> None:
        traits, work = self.thing.traits, self.work
        if "level" in traits:
            self.at_least(name, "level", traits["level"])
        if traits.get("anywhere"):
            best = self.domain_at_start.holding(None, "temple")
            self.require(
                None if best is None else best >= traits["temple"],
                "a Temple is large enough",
                message=f"{name} takes a Temple of level {traits['temple']}.",
            )
        elif "temple" in traits or "takes" in traits:
            self.at_least(name, traits.get("takes", "temple"), traits.get("temple", 1))
        for column, quality in (
            ("coastal", "on the coast"),
            ("capital", "in the capital"),
            ("water", "beside a river, a lake or an irrigated province"),
        ):
            if traits.get(column):
                self.marked(name, column, quality)
        if traits.get("room") and self.site and self.level_of("castle") == 0:
            self.violation(f"{name} is a room of a castle, and {self.site_name} has none.", code="needs-unmet")
        if work.level and self.thing.id not in _COLUMNS:
            self.at_least(f"{self.thing.name} of level {work.level}", "level", work.level)
        if work.grade and work.grade not in traits["grades"]:
            self.violation(
                f"{self.thing.name} is possible only as: {', '.join(traits['grades'])}. This is {work.grade}.",
                code="needs-unmet",
            )

    def _holding(self, name: str) -> None:
        traits = self.thing.traits
        works = self.now.works_in(self.here) if self.here else []
        if special := next((w for w in works if "takes" in traits and w.trait("holding") == traits["takes"]), None):
            self.violation(
                f"A prestige holding cannot be built over a specialty holding, such as {special}.", code="needs-unmet"
            )
        if traits.get("gods"):
            self.require(
                self.domain_at_start.has_war_god,
                "the church is Haelyn's or Cuiraecen's",
                message=f"{name} is only for churches of Haelyn or Cuiraecen.",
            )
        if traits.get("hero"):
            self.require(
                False if self.order.says("no_hero") else None,
                "the realm had a great person",
                message=f"{name} needs a great person in the realm's history.",
            )

    def _prices(self) -> list[Money]:
        """One for each grade or level that the order may mean."""
        thing, work, (start, goal) = self.thing, self.work, self.levels
        grades = thing.traits.get("grades", {})
        if grades and not self.entered(thing.name):
            found = [money({"gb": grades[key]["gb"]}) for key in grades if work.grade in (None, key)]
        else:
            found = [price] if (price := self.price_of(thing)) is not None else []
        if not thing.traits.get("per_level"):
            return found
        level = self.site_has("level")
        steps = [goal - start] if goal else range(1, (level or 10) + 1)
        return [money(price, n) for price in found for n in steps]

    def _discounts(self) -> list[Fraction]:
        """The share that is paid. Where the road to the Great Workshop is not known, either share may be right."""
        for work, row in self.domain_at_start.having("workshop"):
            share = 1 - (exact(work.trait("discount")) or Fraction())
            linked = self.domain_at_start.is_linked(row, self.site) if row and self.site else None
            if self.order.says("no_road") or (linked is None and self.domain_at_start.lacks("Road")):
                linked = bool(row and self.site and row.key == self.site.key)
            if linked is None:
                self.unchecked.append("whether a road leads to the Great Workshop")
            return [share] if linked else [Fraction(1), *[share] * (linked is None)]
        return [Fraction(1)]

    def _pay(self, name: str) -> None:
        shares = self._discounts()
        prices: list[Money] = [
            {key: rounded(v * share, self.pack) for key, v in p.items()} for p in self._prices() for share in shares
        ]
        price = next((price for price in prices if self.is_posted(price)), next(iter(prices), None))
        posted = self.action.price.get("gb")
        if price and self.thing.traits.get("or_more") and posted and posted > price["gb"]:
            price = money({"gb": posted})
        if len(prices) > len(shares) and posted is None and not self.thing.traits.get("per_level"):
            self.unchecked.append(f"the price, which depends on the kind: {', '.join(self.thing.traits['grades'])}")
            price = None
        self.pay(name, price)
        upkeep = self.work.upkeep(self.opening)
        for key, due in (upkeep or {}).items():
            if (said := self.order.sums.first("upkeep", key)) not in (None, due, due / (self.work.level or 1)):
                self.add_finding(
                    "wrong-sum",
                    "warning",
                    f"The upkeep of {name} is {self.spell(upkeep or {})}, not {figure(said or 0)}.",
                )

    def examine(self) -> None:
        work = self.work
        name = a(f"level {work.level} {self.thing.name}" if work.level else str(work))
        self.details["thing"] = name if self.thing.id else f"a work of its own (“{self.action.wording}”)"
        self.sentence_key = "secret_work" if work.trait("secret") else None
        name = name[0].upper() + name[1:]
        if not self.thing.id:
            self.needs_value(f"a price for “{self.action.wording}”", "in the ledger's Prices table, or give a verdict")
            self.pay(name, None)
            return
        self._ground(name)
        self._holding(name)
        self.only_one(self.thing)
        if "caster" in self.thing.traits:
            can_cast(self, self.thing, self.thing.traits["feat"])
        self._pay(name)

    def on_success(self, writer: LedgerWriter) -> None:
        self.used[self.thing.id] += 1
        if self.thing.id in _COLUMNS and self.here:
            writer.set(self.here, self.thing.id, self.levels[1])
        elif self.thing.id == "road" and len(self.sites) > 1:
            writer.include(self.sites[0], "roads", self.sites[1].key[1])
        elif self.thing.id:
            self.stand(writer, self.work)


class Ship(BirthrightHandler):
    def examine(self) -> None:
        ship = self.pack.catalogue["ship"][self.action.thing or "ship"]
        count, posted = self.order.number(ship.id, "count") or 1, self.order.sums
        quotes = (worth for clause in self.quoted(ship) for worth in sums(clause).readings())
        each = self.entered_gb(ship.name) or posted.first("rate") or posted.first("usual") or next(quotes, None)
        self.details["thing"] = a(ship.name) if count == 1 else f"{count} ships"
        self.marked("A ship", "coastal", "on the coast")
        if self.entered_gb(ship.name) is None:
            self.needs_value(f"the price of {ship.name}", "in the ledger's Prices table")
        if cost := each or self.action.price.get("gb", Fraction()) / count:
            share = exact(self.pack.figures["ship_share"]) or 0
            self.at_least(f"A ship of {figure(cost)} GB", "level", ceil(cost * share))
        self.pay(ship.name, (each and {"gb": each * count}) or None)
