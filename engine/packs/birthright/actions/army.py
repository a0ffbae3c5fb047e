"""Musters, reserves, scouts, desertion and traps."""

from dataclasses import replace
from fractions import Fraction

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.ids import HUMAN, LEVY
from engine.packs.birthright.reading.dcs import final_dc
from engine.packs.birthright.reading.sums import Sums
from engine.rules.catalogue import Thing, format_number, money

_KNIGHTS = ("knights", "temple-knights")
_ANY_UNITS = Thing("units", "troop", "units", (), None, {})


class MusterTroops(BirthrightHandler):
    is_minor = may_take_action = True

    @property
    def troops(self) -> list[tuple[Thing, int]]:
        """Each kind of troop that is mustered, and how many."""
        named = [pair for pair in self.order.troops if pair[0] != "units"] or self.order.troops or [("units", 1)]
        return [(self.pack.catalogue["troop"].get(kind, _ANY_UNITS), count) for kind, count in named]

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
            return count if order.has_cue("over_limit") else 0
        extra = min(count, max(0, (has or 0) + count - cap))
        admitted = order.has_cue("double") or (order.has_cue("over_limit") and not order.has_cue("plain_cost"))
        if extra and not admitted and not (self._unit_price(troop) and order.sums.possible_prices()):
            message = f"That makes {(has or 0) + count} of {troop.name}, and the holdings support {cap}."
            self.violation(f"{message} More take twice the cost and time.", sure=False, code="over-cap")
        return extra

    def _unit_price(self, troop: Thing) -> Fraction | None:
        """Returns the GM's price, or else the one that the post gives."""
        rate = None if self.order.has_cue("double", "over_limit") else self.order.sums.first("rate")
        posted = (self.order.sums.first("usual") or rate) if len(self.troops) == 1 else None
        quoted = (Sums(quote).first(use) for quote in self.quotes_on(troop) for use in ("usual", "rate", "price"))
        return self.entered_gb(troop.name) or next(filter(None, quoted), None) or posted

    def _check_time(self, troop: Thing, extra: int) -> None:
        """Checks the months that the muster takes: as many as the unit's Hits, and more over the limit."""
        order, times = self.order, self.order.clause.figures_about("months")
        quoted = (f.value for clause in self.quotes_on(troop) if (f := clause.figure("hits")))
        hits = self.prices_row(troop.name).number("hits") or order.number("hits") or next(quoted, None)
        if times[1:] and order.clause.part(max(0, times[0].start - 5), times[0].end + 1).where("USUAL"):
            usual, *times = times
            hits = hits or usual.value
        in_words = 0 if order.has_cue("at_once") else 1 if order.has_cue("one_month") else None
        posted = max((f.value for f in times), default=in_words)
        if hits and troop.id != LEVY:
            months = hits * (self.figures["knights"]["extra"] if extra else 1)
            self.details["site"] += f", to be ready in {months} {'months' if months > 1 else 'month'}"
            if posted is not None and posted < months:
                why = "Over the limit" if extra else f"With {hits} Hits"
                self.warn(f"{why}, {troop.name} take {months} months to muster, not {posted}.")

    def _check_rank(self, troop: Thing, is_regular: bool) -> None:
        ranks, order = self.pack.catalogue["rank"], self.order
        posted = max((ranks[key].traits["xp"] for key in order.clause.ids_of("RANK")), default=order.number("xp"))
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
        if not extra and troop.id in _KNIGHTS and self.order.has_cue("double") and not self.order.has_cue("plain_cost"):
            extra = count
        paid_for: int = count + extra * (self.figures["knights"]["extra"] - 1)
        return (each := self._unit_price(troop)) and each * paid_for

    def check_order(self) -> None:
        self.details["thing"] = " and ".join(f"{count} {troop.name}" for troop, count in self.troops)
        if regulars := sum(count for troop, count in self.troops if troop.id != LEVY):
            cap = self.domain.unit_cap
            cap = None if cap is None else max(cap, self.current_domain.unit_cap or 0)
            self.require_room("units", self.paying_row.number("units"), regulars, cap, "the provinces support")
        prices = [self._check_troop(troop, count) for troop, count in self.troops]
        self.pay(self.details["thing"], None if None in prices else money({"gb": sum(filter(None, prices))}))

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

    is_minor = may_take_action = True

    def check_order(self) -> None:
        if any(kind == LEVY for kind, _ in self.order.troops):
            self.violation("Levies cannot be put in reserve.")
        if self.order.has_cue("at_once") and "activate" in self.order.clause.ids_of("VERB"):
            self.violation("A reserve unit needs a month to be activated.")
        usual, posted = self.order.sums.first("usual"), self.order.sums.all("upkeep")
        count = sum(count for _, count in self.order.troops) or 1
        due = usual and usual * Fraction(str(self.figures["reserve_share"]))
        if due and posted and posted[-1] not in (due, due * count):
            self.warn(f"A reserve unit's upkeep is half the usual: {format_number(due)} GB.")


class LevyLost(BirthrightHandler):
    is_minor = True
    lost = 1

    def check_order(self) -> None:
        order, level = self.order, self.site_number("level")
        self.lost = order.number(LEVY, "count") or 1
        posted = [f.to or f.value for f in order.clause.figures if f.form in ("level", "goal") or f.about == "level"]
        gives_result = order.has_cue("stays") or len(posted) > 1 or order.level_change[1] is not None
        if level is not None and posted and gives_result and posted[-1] != level - self.lost:
            self.warn(f"Each lost levy costs its province a level, so {self.site_name} falls to {level - self.lost}.")

    def on_success(self, writer: LedgerWriter) -> None:
        if site := self.current_site:
            writer.add(site, "level", -self.lost)
            writer.add(site, "levies", -self.lost)


class FixedDcRoll(BirthrightHandler):
    """A roll whose DC the book gives, and not the GM."""

    is_minor = True

    def check_roll(self, what: str, dc: int | None, depends_on: str = "") -> None:
        """Decides by the rules' DC, or by the post's where what it `depends_on` is not known."""
        posted = final_dc(self.order.clause)
        self.compare(f"The DC of {what}", posted, dc)
        if dc is None:
            self.unchecked.append(f"the DC, which depends on {depends_on}")
        if dc is None and posted is None:
            self.wait(depends_on)
        else:
            self.roll_against(posted if dc is None else dc)


class Scout(FixedDcRoll):
    def check_slot(self) -> None:
        """Checks that each unit of Scouts acts once a month."""
        order, used, units = self.order, self.used, self.paying_row.number("scouts")
        tasks, lead = max(1, len(order.scout_tasks)), order.clause.words[: min(order.scout_tasks, default=0) + 1]
        unit_name = tuple(word.key for word in lead if word.is_a("NAME", "ORDINAL", "NUMERAL"))
        season, month, by_unit = "scouts", ("scouts", order.month), ("scouts", order.month, unit_name)
        used.update(dict.fromkeys((season, month, by_unit), tasks))
        knows_month = order.month is not None or order.has_cue("same_month")
        twice = knows_month and (unit_name or tasks > 1) and used[by_unit] > (order.number("scouts") or 1)
        if units and (used[season] > units * self.figures["months"] or (knows_month and used[month] > units)):
            self.violation(f"A unit of Scouts acts once a month, and the domain has {units}.", code="over-limit")
        elif twice and (units is None or any(not key.isdigit() for key in unit_name)):
            message = "A unit of Scouts acts once a month, and this one seems to act again."
            self.violation(message, sure=False, code="over-limit")
        elif not units:
            self.unchecked.append("whether a unit of Scouts is free that month")

    def check_order(self) -> None:
        if self.order.has_cue("covert"):
            named = self.order.clause.figures_about("units", *self.pack.catalogue["troop"])
            theirs = sum(f.value for f in named if f.form == "count" and f.about != "scouts" and f.start > 3)
            enemies = self.order.number("enemies") or theirs
            dc = self.figures["dc"]["covert"] + enemies if enemies else None
            self.check_roll("covert movement", dc, "the number of enemy units")


class Desertion(FixedDcRoll):
    takes_slot = False

    def check_order(self) -> None:
        clause, own = self.order.clause, self.domain.thing_in("race")
        named = [self.pack.catalogue["race"][key] for key in clause.ids_of("RACE")]
        unit = next((race for race in named if race is not own), next(iter(named), None))
        if own and unit and all(race.traits.get("nation") or race.id == HUMAN for race in (own, unit)):
            self.unchecked.append("why it rolls: humans of another nation do not desert")
            return
        racial = self.domain.racial_modifier(unit)
        if clause.where("RACIAL"):
            self.compare("The racial modifier", self.order.modifiers.get("race"), racial)
        dc = None if racial is None else self.figures["dc"]["desertion"] + racial
        self.check_roll("desertion", dc, "the races of the regent and the unit")


class Trap(FixedDcRoll):
    def check_order(self) -> None:
        order, aid = self.order, self.figures["aid"]
        traps, helpers = order.number("traps") or 1, sum(count for _, count in order.troops)
        if 0 < helpers < traps:
            self.violation(f"Each trap takes the help of a unit: {traps}, not {helpers}.")
        if "elite" in order.clause.ids_of("RANK") or "elite-infantry" in order.clause.ids_of("TROOP"):
            self.violation("Elite units do not normally dig traps.", sure=False)
        if (order.number("days") or 7) < 7:
            self.violation("A trap takes at least a week.")
        ranks, bonus = order.number("warcraft"), order.modifiers.get("warcraft")
        qualifies = ranks is None or ranks == bonus or ranks >= aid["warcraft_ranks"]
        self.compare("The bonus for Warcraft", bonus, aid["warcraft"] if qualifies else 0)
        self.check_roll("a trap", self.figures["dc"]["trap"])
