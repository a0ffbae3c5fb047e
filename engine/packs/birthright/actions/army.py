"""Musters, reserves, scouts, desertion and traps."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.ids import HUMAN, LEVY
from engine.packs.birthright.orders import (
    DesertionOrder,
    LostLevyOrder,
    MusterOrder,
    ReserveOrder,
    ScoutOrder,
    TrapOrder,
)
from engine.rules.catalogue import Thing, format_number, money
from grammar.inflection import counted, listed

_KNIGHTS = ("knights", "temple-knights")
_ANY_UNITS = Thing("units", "troop", "units", (), None, {})


class MusterTroops(BirthrightHandler):
    order: MusterOrder
    is_minor = may_take_action = True

    @property
    def troops(self) -> list[tuple[Thing, int]]:
        """Each kind of troop that is mustered, and how many."""
        return [(self.pack.catalogue["troop"].get(each.kind, _ANY_UNITS), each.count) for each in self.order.troops]

    @property
    def needs_site(self) -> bool:  # type: ignore[override]
        return any(each.kind == LEVY for each in self.order.troops)

    def _check_army(self, count: int) -> None:
        """Checks the limit of units as the earlier orders leave it. The GM decides if a later line changes it."""
        opening, now, has = self.domain.unit_cap, self.current_domain.unit_cap, self.paying_row.number("units")
        cap = opening if now is None or opening is None else now
        losses = self.state.handlers(LevyLost, self.player)
        lost = sum(loss.order.count for loss in losses if loss.entry.number > self.entry.number)
        if cap is not None and cap - lost < (total := (has or 0) + count) <= cap:
            message = f"That would make {total} units, and after the lost levies the provinces support {cap - lost}."
            self.violation(message, sure=False, code="over-cap")
        self.require_room("units", has, count, cap, "the provinces support")

    def _check_levies(self, count: int) -> None:
        has = self.current_site.number("levies") if self.current_site else None
        if has is None and len(self.domain.provinces) == 1:
            has = self.paying_row.number("levies")
        self.require_room("levies", has, count, self.level_of("level"), f"{self.site_name} has level")

    def _check_knights(self, troop: Thing, count: int) -> int:
        """Checks what the holdings support, and returns how many of these knights are over that limit."""
        cap = self.domain.knight_cap if troop.id == "knights" else self.domain.temple_knight_cap
        order, has = self.order, self.paying_row.number(troop.traits["column"])
        if cap is None or has is None:
            self.unchecked.append(f"whether the holdings support more {troop.name}")
        if cap is None:
            return count if order.is_over_limit else 0
        extra = min(count, max(0, (has or 0) + count - cap))
        admitted = order.pays_double or (order.is_over_limit and not order.pays_usual)
        if extra and not admitted and not (self._unit_price(troop) and order.price.options):
            message = f"That makes {(has or 0) + count} of {troop.name}, and the holdings support {cap}."
            self.violation(f"{message} More take twice the cost and time.", sure=False, code="over-cap")
        return extra

    def _unit_price(self, troop: Thing) -> Fraction | None:
        """Returns the GM's price, or else the one that the post gives."""
        rate = None if self.order.pays_double or self.order.is_over_limit else self.order.price.rate
        posted = (self.order.price.usual or rate) if len(self.troops) == 1 else None
        return self.entered_gb(troop.name) or self.quoted(troop, "gb") or posted

    def _check_time(self, troop: Thing, extra: int) -> None:
        """Checks the months that the muster takes: as many as the unit's Hits, and more over the limit."""
        hits = self.prices_row(troop.name).number("hits") or self.order.hits or int(self.quoted(troop, "hits") or 0)
        posted = self.order.months
        if hits and troop.id != LEVY:
            months = hits * (self.figures["knights"]["extra"] if extra else 1)
            self.details["site"] += f", to be ready in {months} {'months' if months > 1 else 'month'}"
            if posted is not None and posted < months:
                why = "Over the limit" if extra else f"With {hits} Hits"
                self.warn(f"{why}, {troop.name} take {months} months to muster, not {posted}.")

    def _check_rank(self, troop: Thing, is_regular: bool) -> None:
        ranks, order = self.pack.catalogue["rank"], self.order
        posted = max((ranks[key].traits["xp"] for key in order.ranks), default=order.xp)
        due = ranks["regular" if is_regular else "green"]
        if posted is not None and posted > due.traits["xp"] and not self.domain.works_of("military-academy"):
            self.warn(f"These {troop.name} are mustered {due.name}, with {due.traits['xp']} XP.")

    def _check_troop(self, troop: Thing, count: int) -> Fraction | None:
        """Checks the muster of one kind of troop, and returns its price."""
        extra = self._check_knights(troop, count) if troop.id in _KNIGHTS else 0
        if troop.id == LEVY:
            self._check_levies(count)
        elif self.entered_gb(troop.name) is None:
            self.needs_value(f"the price of {troop.name}", "in the ledger's Prices table")
        if len(self.troops) == 1:
            self._check_time(troop, extra)
            self._check_rank(troop, is_regular=troop.id in _KNIGHTS and extra < count)
        if not extra and troop.id in _KNIGHTS and self.order.pays_double and not self.order.pays_usual:
            extra = count
        paid_for: int = count + extra * (self.figures["knights"]["extra"] - 1)
        return (each := self._unit_price(troop)) and each * paid_for

    def check_order(self) -> None:
        units = listed(f"{counted(count, 'unit')} of {troop.name}" for troop, count in self.troops)
        self.details |= {"thing": units, "aim": units}
        if regulars := sum(count for troop, count in self.troops if troop.id != LEVY):
            self._check_army(regulars)
        prices = [self._check_troop(troop, count) for troop, count in self.troops]
        self.pay(f"Mustering {units}", None if None in prices else money({"gb": sum(filter(None, prices))}))

    def on_success(self, writer: LedgerWriter) -> None:
        # Troops are mustered on the player's word while their price waits for the GM.
        writer = replace(writer, sure=True)
        for troop, count in self.troops:
            row = self.current_site if troop.id == LEVY and self.current_site else self.paying_row
            if troop.id != LEVY:
                writer.add(row, "units", count)
            if column := troop.traits.get("column"):
                writer.add(row, column, count)


class Reserve(BirthrightHandler):
    """Puts units in reserve, or activates them."""

    order: ReserveOrder
    is_minor = may_take_action = True

    def check_order(self) -> None:
        if any(troops.kind == LEVY for troops in self.order.troops):
            self.violation("Levies cannot be put in reserve.")
        if self.order.activates_at_once:
            self.violation("A reserve unit needs a month to be activated.")
        usual, posted = self.order.usual_upkeep, self.order.upkeep
        count = sum(troops.count for troops in self.order.troops) or 1
        due = usual and usual * Fraction(str(self.figures["reserve_share"]))
        if due and posted not in (None, due, due * count):
            self.warn(f"A reserve unit's upkeep is half the usual: {format_number(due)} GB.")


class LevyLost(BirthrightHandler):
    order: LostLevyOrder
    is_minor = needs_site = True

    @cached_property
    def site(self) -> Row | None:
        """The province that raised the levy, which need not be the first that the line names."""
        return next((row for row in self.sites if row.number("levies")), None) or super().site

    def check_order(self) -> None:
        level, lost = self.site_number("level"), self.order.count
        self.details["aim"] = "its levy, and loses a level" if lost == 1 else f"{lost} levies, and loses {lost} levels"
        if self.current_site and (has := self.current_site.number("levies")) is not None and has < lost:
            self.violation(f"{self.site_name} has {has or 'no'} levies, so it cannot lose {lost}.", sure=False)
        if level is not None and self.order.level_after not in (None, level - lost):
            self.warn(f"Each lost levy costs its province a level, so {self.site_name} falls to {level - lost}.")

    def on_success(self, writer: LedgerWriter) -> None:
        if site := self.current_site:
            if (level := site.number("level")) is not None:
                self.set_level(writer, site, max(0, level - self.order.count))
            writer.add(site, "levies", -self.order.count)


class FixedDcRoll(BirthrightHandler):
    """A roll whose DC the book gives, and not the GM."""

    order: ScoutOrder | DesertionOrder | TrapOrder
    is_minor = True

    def check_roll(self, what: str, dc: int | None, depends_on: str = "") -> None:
        """Decides by the rules' DC, or by the post's where what it `depends_on` is not known."""
        posted = self.order.check.final_dc
        self.compare(f"The DC of {what}", posted, dc)
        if dc is None:
            self.unchecked.append(f"the DC, which depends on {depends_on}")
        if dc is None and posted is None:
            self.wait(depends_on)
        else:
            self.roll_against(posted if dc is None else dc, self.order.check)


class Scout(FixedDcRoll):
    order: ScoutOrder

    def check_slot(self) -> None:
        """Checks that each unit of Scouts acts once a month."""
        order, used, units = self.order, self.used, self.paying_row.number("scouts")
        season, month, by_unit = "scouts", ("scouts", order.month), ("scouts", order.month, order.unit)
        used.update(dict.fromkeys((season, month, by_unit), order.tasks))
        twice = order.in_one_month and (order.unit or order.tasks > 1) and used[by_unit] > order.units
        if units and (used[season] > units * self.figures["months"] or (order.in_one_month and used[month] > units)):
            self.violation(f"A unit of Scouts acts once a month, and the domain has {units}.", code="over-limit")
        elif twice and (units is None or any(map(str.isalpha, order.unit))):
            message = "A unit of Scouts acts once a month, and this one seems to act again."
            self.violation(message, sure=False, code="over-limit")
        elif not units:
            self.unchecked.append("whether a unit of Scouts is free that month")

    def check_order(self) -> None:
        if self.order.is_covert:
            dc = self.order.enemies and self.figures["dc"]["covert"] + self.order.enemies
            self.check_roll("covert movement", dc, "the number of enemy units")


class Desertion(FixedDcRoll):
    order: DesertionOrder
    takes_slot = False

    def check_order(self) -> None:
        own = self.domain.thing_in("race")
        named = [self.pack.catalogue["race"][key] for key in self.order.races]
        unit = next((race for race in named if race is not own), next(iter(named), None))
        if own and unit and all(race.traits.get("nation") or race.id == HUMAN for race in (own, unit)):
            self.unchecked.append("why it rolls: humans of another nation do not desert")
            return
        racial = self.domain.racial_modifier(unit)
        self.compare("The racial modifier", self.order.racial_modifier, racial)
        dc = None if racial is None else self.figures["dc"]["desertion"] + racial
        self.check_roll("desertion", dc, "the races of the regent and the unit")

    def on_failure(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "units", -1)


class Trap(FixedDcRoll):
    order: TrapOrder

    def check_order(self) -> None:
        order, aid = self.order, self.figures["aid"]
        if 0 < order.helpers < order.count:
            self.violation(f"Each trap takes the help of a unit: {order.count}, not {order.helpers}.")
        if order.has_elite_helpers:
            self.violation("Elite units do not normally dig traps.", sure=False)
        if (order.days or 7) < 7:
            self.violation("A trap takes at least a week.")
        ranks, bonus = order.warcraft, order.check.modifier("warcraft")
        qualifies = ranks is None or ranks == bonus or ranks >= aid["warcraft_ranks"]
        self.compare("The bonus for Warcraft", bonus, aid["warcraft"] if qualifies else 0)
        self.check_roll("a trap", self.figures["dc"]["trap"])
