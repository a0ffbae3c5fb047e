"""Buildings, castle rooms, portals, prestige holdings and ships."""

from fractions import Fraction
from functools import cached_property
from itertools import product
from math import ceil

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.magic import require_caster
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work, indefinite, rounded
from engine.packs.birthright.orders import BuildOrder, ShipOrder
from engine.rules.catalogue import Thing, format_number, money, parse_fraction
from engine.verdicts.results import TOLD_AS_NEWS
from grammar.inflection import counted, listed
from grammar.reading import Money

# The works whose level has a column of its own in a province's row.
_IN_OWN_COLUMN = ("castle", "laboratory")
_PLACES = {
    "coastal": "on the coast",
    "capital": "in the capital",
    "water": "beside a river, a lake or an irrigated province",
}


def _require_place(handler: BirthrightHandler, what: str, column: str) -> None:
    """Requires a flag of the site. An own province that lacks it, where another has it, most likely is not so."""
    site, place = handler.site, _PLACES[column]
    flag = site.flag(column) if site else None
    is_unlikely = flag is None and site and site.flag("own") and any(row.flag(column) for row in handler.domain.places)
    lack = f"is not{' known to be' if flag is None else ''} {'the capital' if column == 'capital' else place}"
    message = f"{what} can be built only {place}, and {handler.site_name} {lack}."
    handler.require(False if is_unlikely else flag, f"it is {place}", flag is not None or column == "capital", message)


class BuildWork(BirthrightHandler):
    order: BuildOrder

    @property
    def needs_site(self) -> bool:  # type: ignore[override]
        return bool(self.thing.id) and self.thing.id != "road"

    @cached_property
    def thing(self) -> Thing:
        """What is built. One that the catalogue lacks has no id."""
        unknown = Thing("", "work", self.action.wording, (), None, {})
        return self.pack.catalogue["work"].get(self.order.work or "", unknown)

    @property
    def works_at_site(self) -> list[Work]:
        return self.domain.works_in(site) if (site := self.current_site) else []

    @cached_property
    def levels(self) -> tuple[int, int | None]:
        """The level that it has and the one that it reaches."""
        order, key, site = self.order, self.thing.id, self.current_site
        standing = max((work.level or 0 for work in self.works_at_site if work.thing.id == key), default=0)
        has = (site.number(key) or 0) if site and key in _IN_OWN_COLUMN else standing
        start, goal, more = order.from_level, order.to_level, order.added_levels
        if goal is not None or more is not None:
            return start or has, goal or (start or has) + (more or 0)
        level = order.level
        if level is None and self.site and order.bare_level != self.site.number("level"):
            level = order.bare_level
        return (has, level) if level is None or level > has else (0, level)

    @cached_property
    def work(self) -> Work:
        traits, grade = self.thing.traits, self.order.grade
        if traits.get("by_terrain"):
            terrains = [terrain.id for terrain in self.domain.terrains(self.site)]
            grade = next((key for key in terrains if key in traits["grades"]), next(iter(terrains), None))
        level = self.levels[1] if traits.get("per_level") else None
        return Work(self.thing, grade if "grades" in traits else None, level)

    def _check_site(self, name: str) -> None:
        traits, work = self.thing.traits, self.work
        if "level" in traits:
            self.require_level(name, "level", traits["level"])
        if traits.get("anywhere"):
            best, least = self.domain.level(None, "temple"), traits["temple"]
            message = f"{name} takes a Temple of level {least}."
            self.require(None if best is None else best >= least, "a Temple is large enough", message=message)
        elif "temple" in traits or "takes" in traits:
            self.require_level(name, traits.get("takes", "temple"), traits.get("temple", 1))
        for column in filter(traits.get, _PLACES):
            _require_place(self, name, column)
        if traits.get("room") and self.site and self.level_of("castle") == 0:
            self.violation(f"{name} is a room of a castle, and {self.site_name} has none.")
        if work.level and self.thing.id not in _IN_OWN_COLUMN:
            self.require_level(f"{self.thing.name} of level {work.level}", "level", work.level)
        if work.grade and work.grade not in traits["grades"]:
            grades = listed(traits["grades"], "or")
            by_terrain = f"can be built only in {grades}, and {self.site_name} is {work.grade}"
            by_kind = f"can only be {grades}, not {work.grade}"
            self.violation(f"{self.thing.name} {by_terrain if traits.get('by_terrain') else by_kind}.")

    def _check_domain(self, name: str) -> None:
        traits = self.thing.traits
        taken = (work for work in self.works_at_site if "takes" in traits and work.trait("holding") == traits["takes"])
        if specialty := next(taken, None):
            self.violation(f"A prestige holding cannot be built over a specialty holding, such as {specialty}.")
        if traits.get("gods"):
            message = f"{name} is only for churches of Haelyn or Cuiraecen."
            self.require(self.domain.has_war_god, "the church is Haelyn's or Cuiraecen's", message=message)
        if traits.get("hero"):
            message = f"{name} needs a great person in the realm's history."
            self.assume("the realm had a great person", message, unless=self.order.lacks_hero)
        self.require_only_one(self.thing, self.order.is_second)
        if "caster" in traits:
            require_caster(self, self.thing, traits["feat"], self.order.spells)

    def _full_prices(self) -> list[Money]:
        """Returns a price for each grade or level that the order may mean."""
        thing, (start, goal), grades = self.thing, self.levels, self.thing.traits.get("grades", {})
        if grades and not self.entered_price(thing.name):
            prices = [money({"gb": grades[key]["gb"]}) for key in grades if self.work.grade in (None, key)]
        else:
            prices = [price] if (price := self.price_of(thing)) is not None else []
        if not thing.traits.get("per_level"):
            return prices
        counts = [goal - start] if goal else range(1, (self.site_number("level") or 10) + 1)
        return [money(price, count) for price in prices for count in counts]

    def _shares(self) -> list[Fraction]:
        """Returns the share of the price that is paid, or two where the road to the Great Workshop is not known."""
        if not (workshops := self.domain.works_of("workshop")):
            return [Fraction(1)]
        work, row = workshops[0]
        share = 1 - (parse_fraction(work.trait("discount")) or Fraction())
        linked = self.domain.is_linked(row, self.site) if row and self.site else None
        if self.order.lacks_road or (linked is None and self.domain.lacks("Road")):
            linked = bool(row and self.site and row.key == self.site.key)
        if linked is None:
            self.unchecked.append("whether a road leads to the Great Workshop")
            return [Fraction(1), share]
        return [share if linked else Fraction(1)]

    def _pay_for_work(self, name: str) -> None:
        traits, shares, posted = self.thing.traits, self._shares(), self.action.price.get("gb")
        ways = product(self._full_prices(), shares)
        prices: list[Money] = [{key: rounded(full[key] * share, self.pack) for key in full} for full, share in ways]
        price = next(filter(self.agrees_with_post, prices), next(iter(prices), None))
        if price and traits.get("or_more") and posted and posted > price["gb"]:
            price = money({"gb": posted})
        if len(prices) > len(shares) and posted is None and not traits.get("per_level"):
            self.unchecked.append(f"the price, which depends on the kind: {', '.join(traits['grades'])}")
            price = None
        self.pay(name, price)

    def check_order(self) -> None:
        work = self.work
        name = indefinite(f"level {work.level} {self.thing.name}" if work.level else str(work))
        self.details["thing"] = name if self.thing.id else f"a work of its own (“{self.action.wording}”)"
        self.details["aim"] = name if self.thing.id else "a work of its own design"
        self.sentence_key = TOLD_AS_NEWS if work.trait("secret") else None
        if work.trait("secret") and not (self.entry.is_hidden or self.is_single_post):
            message = "This secret holding is ordered in open text, so the closer's figures include its price."
            self.add_finding("secret-shows", "info", message)
        if self.thing.id == "road" and len(self.sites) > 1:
            self.details["site"] = f" from {self.site_name} to {self.sites[1].key[1]}"
        if self.thing.id and not work.trait("secret"):
            self.details["aimed"] = f" for {name}{self.details['site']}"
        name = name[0].upper() + name[1:]
        if not self.thing.id:
            self.needs_value(f"a price for “{self.action.wording}”", "in the ledger's Prices table, or give a verdict")
            self.pay(name, None)
            return
        self._check_site(name)
        self._check_domain(name)
        self._pay_for_work(name)
        upkeep = work.upkeep(self.opening) or {}
        for key, due in upkeep.items():
            if (posted := dict(self.order.upkeep).get(key)) not in (None, due, due / (work.level or 1)):
                self.warn(f"The upkeep of {name} is {self.format_price(upkeep)}, not {format_number(posted or 0)}.")

    def on_success(self, writer: LedgerWriter) -> None:
        self.used[self.thing.id] += 1
        if self.thing.id in _IN_OWN_COLUMN and self.current_site:
            writer.set(self.current_site, self.thing.id, self.levels[1])
        elif self.thing.id == "road" and len(self.sites) > 1:
            writer.add_item(self.sites[0], "roads", self.sites[1].key[1])
        elif self.thing.id:
            is_new = all(work.thing.id != self.thing.id for work in self.works_at_site)
            if is_new and (site := self.current_site) and site.number("max_level") and self.work.trait("max_level"):
                writer.add(site, "max_level", self.work.trait("max_level"))
            self.record_work(writer, self.work)


class BuildShip(BirthrightHandler):
    order: ShipOrder
    needs_site = True

    def check_order(self) -> None:
        ship, count, posted = self.pack.catalogue["ship"][self.order.ship], self.order.count, self.order.price
        each = self.entered_gb(ship.name) or posted.rate or posted.usual or self.quoted(ship, "gb")
        self.details["thing"] = indefinite(ship.name) if count == 1 else f"{count} ships"
        self.details["aim"] = counted(count, ship.name) if count > 1 else indefinite(ship.name)
        _require_place(self, "A ship", "coastal")
        if self.entered_gb(ship.name) is None:
            self.needs_value(f"the price of {ship.name}", "in the ledger's Prices table")
        if cost := each or self.action.price.get("gb", Fraction()) / count:
            share = parse_fraction(self.figures["ship_share"]) or 0
            self.require_level(f"A ship of {format_number(cost)} GB", "level", ceil(cost * share))
        self.pay(ship.name, {"gb": each * count} if each else None)

    def on_success(self, writer: LedgerWriter) -> None:
        for _ in range(self.order.count):
            writer.add_another(self.paying_row, "ships", self.pack.catalogue["ship"][self.order.ship].name)
