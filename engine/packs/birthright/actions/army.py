"""Musters, reserves, scouts, desertion and traps."""

from dataclasses import replace
from fractions import Fraction

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.rolled import Difficulty
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.reading.sums import sums
from engine.rules.catalogue import Thing, figure, money

_LEVY = "levy"
_KNIGHTS = ("knights", "temple-knights")


class Muster(BirthrightHandler):
    minor = True
    may_take_action = True

    @property
    def raised(self) -> list[tuple[Thing, int]]:
        unnamed = Thing("units", "troop", "units", (), None, {})
        troops = [pair for pair in self.order.troops if pair[0] != "units"] or self.order.troops or [("units", 1)]
        return [(self.pack.catalogue["troop"].get(kind, unnamed), count) for kind, count in troops]

    def _levies(self, count: int) -> None:
        has = self.here.number("levies") if self.here else None
        if has is None and len(self.domain_at_start.provinces) == 1:
            has = self.paying_row.number("levies")
        self.within("levies", has, count, self.level_of("level"), f"{self.site_name} has level")

    def _extra_knights(self, troop: Thing, count: int) -> int:
        """How many of them are over the limit."""
        cap = self.domain_at_start.knight_cap if troop.id == "knights" else self.domain_at_start.temple_knight_cap
        has = self.paying_row.number(troop.traits["column"])
        if cap is None or has is None:
            self.unchecked.append(f"whether the holdings support more {troop.name}")
        if cap is None:
            return count * self.order.says("over_limit")
        extra, order = min(count, max(0, (has or 0) + count - cap)), self.order
        owns_up = order.says("double") or (order.says("over_limit") and not order.says("plain_cost"))
        if extra and not owns_up and not (self._price(troop) and order.sums.readings()):
            message = f"That makes {(has or 0) + count} of {troop.name}, and the holdings support {cap}."
            message += " More take twice the cost and time."
            self.violation(message, sure=False, code="over-cap")
        return extra

    def _price(self, troop: Thing) -> Fraction | None:
        own = self.order.sums
        rate = None if self.order.says("double", "over_limit") else own.first("rate")
        said = (own.first("usual") or rate) if len(self.raised) == 1 else None
        quotes = (s.first("usual") or s.first("rate") or s.first("price") for s in map(sums, self.quoted(troop)))
        return self.entered_gb(troop.name) or next(filter(None, quotes), None) or said

    def _time(self, troop: Thing, extra: int) -> None:
        quotes = (f.value for clause in self.quoted(troop) if (f := clause.figure("hits")))
        hits = self.listed(troop.name).number("hits") or self.order.number("hits") or next(quotes, None)
        clause = self.order.clause
        times = [f for f in clause.figures if f.about == "months"]
        if times[1:] and clause.part(max(0, times[0].start - 5), times[0].end + 1).where("USUAL"):
            usual, *times = times
            hits = hits or usual.value
        said = [f.value for f in times] or [0] * self.order.says("at_once") or [1] * self.order.says("one_month")
        if hits and troop.id != _LEVY:
            months = hits * (self.pack.figures["knights"]["extra"] if extra else 1)
            self.details["site"] += f", to be ready in {months} month{'s' * (months > 1)}"
            if said and max(said) < months:
                why = "Over the limit" if extra else f"With {hits} Hits"
                self.add_finding(
                    "wrong-sum", "warning", f"{why}, {troop.name} take {months} months to muster, not {max(said)}."
                )

    def _rank(self, troop: Thing, regular: bool) -> None:
        ranks = self.pack.catalogue["rank"]
        said = max(
            (ranks[key].traits["xp"] for key in self.order.clause.named("RANK")), default=self.order.number("xp")
        )
        due = ranks["regular" if regular else "green"]
        if said is not None and said > due.traits["xp"] and not self.domain_at_start.having("military-academy"):
            self.add_finding(
                "wrong-sum", "warning", f"These {troop.name} are mustered {due.name}, with {due.traits['xp']} XP."
            )

    def examine(self) -> None:
        self.details["thing"] = " and ".join(f"{count} {troop.name}" for troop, count in self.raised)
        if regulars := sum(count for troop, count in self.raised if troop.id != _LEVY):
            cap = (
                max(self.domain_at_start.unit_cap or 0, self.now.unit_cap or 0)
                if self.domain_at_start.unit_cap is not None
                else None
            )
            self.within("units", self.paying_row.number("units"), regulars, cap, "the provinces support")
        prices: list[Fraction | None] = []
        for troop, count in self.raised:
            extra = self._extra_knights(troop, count) if troop.id in _KNIGHTS else 0
            if troop.id == _LEVY:
                self._levies(count)
            elif self.entered_gb(troop.name) is None:
                self.needs_value(f"the price of {troop.name}", "in the ledger's Prices table")
            if len(self.raised) == 1:
                self._time(troop, extra)
                self._rank(troop, regular=troop.id in _KNIGHTS and extra < count)
            each = self._price(troop)
            extra = extra or count * (
                troop.id in _KNIGHTS and self.order.says("double") and not self.order.says("plain_cost")
            )
            prices.append(each and each * (count + extra * (self.pack.figures["knights"]["extra"] - 1)))
        self.pay(self.details["thing"], None if None in prices else money({"gb": sum(filter(None, prices))}))

    def on_success(self, writer: LedgerWriter) -> None:
        for troop, count in self.raised:
            row = self.here if troop.id == _LEVY and self.here else self.paying_row
            for column in (*["units"] * (troop.id != _LEVY), *filter(None, [troop.traits.get("column")])):
                replace(writer, sure=True).add(row, column, count)


class Reserve(BirthrightHandler):
    minor = True
    may_take_action = True

    def examine(self) -> None:
        if any(kind == _LEVY for kind, _ in self.order.troops):
            self.violation("Levies cannot be put in reserve.", code="needs-unmet")
        if self.order.says("at_once") and "activate" in self.order.clause.named("VERB"):
            self.violation("A reserve unit needs a month to be activated.", code="needs-unmet")
        usual, said = self.order.sums.first("usual"), self.order.sums.all("upkeep")
        count = sum(count for _, count in self.order.troops) or 1
        due = usual and usual * Fraction(str(self.pack.figures["reserve_share"]))
        if due and said and said[-1] not in (due, due * count):
            self.add_finding("wrong-sum", "warning", f"A reserve unit's upkeep is half the usual: {figure(due)} GB.")


class LevyLost(BirthrightHandler):
    lost = 1
    minor = True

    def examine(self) -> None:
        level = self.site_has("level")
        self.lost = self.order.number(_LEVY, "count") or 1
        said = [f.to or f.value for f in self.order.clause.figures if f.form in ("level", "goal") or f.about == "level"]
        claims = self.order.says("stays") or len(said) > 1 or self.order.rise[1] is not None
        if level is not None and said and claims and said[-1] != level - self.lost:
            self.add_finding(
                "wrong-sum",
                "warning",
                f"Each lost levy costs its province a level, so {self.site_name} falls to {level - self.lost}.",
            )

    def on_success(self, writer: LedgerWriter) -> None:
        for column in ("level", "levies") if self.here else ():
            writer.add(self.here or self.paying_row, column, -self.lost)


class Check(BirthrightHandler):
    """A roll whose DC the book gives."""

    minor = True

    def against(self, what: str, dc: int | None, lacking: str) -> None:
        difficulty = Difficulty(self)
        difficulty.compare(f"The DC of {what}", difficulty.posted, dc)
        if dc is None:
            self.unchecked.append(f"the DC, which depends on {lacking}")
        dc = difficulty.posted if dc is None else dc
        if dc is None:
            self.wait(lacking)
        else:
            self.roll_against(dc, lacking)


class Scout(Check):
    def _once_a_month(self) -> None:
        order, units = self.order, self.paying_row.number("scouts")
        handlers = max(1, len(order.errands))
        self.used["scouts"] += handlers
        self.used["scouts", order.month] += handlers
        months = self.pack.figures["months"]
        subject = tuple(
            w.key
            for w in order.clause.words[: min(order.errands, default=0) + 1]
            if w.is_a("NAME", "ORDINAL", "NUMERAL")
        )
        self.used["scouts", order.month, subject] += handlers
        same = order.month is not None or order.says("same_month")
        twice = (
            same
            and (subject or handlers > 1)
            and self.used["scouts", order.month, subject] > (order.number("scouts") or 1)
        )
        if units and (self.used["scouts"] > units * months or (same and self.used["scouts", order.month] > units)):
            self.violation(f"A unit of Scouts acts once a month, and the domain has {units}.", code="over-limit")
        elif twice and (units is None or any(not key.isdigit() for key in subject)):
            self.violation(
                "A unit of Scouts acts once a month, and this one seems to act again.", sure=False, code="over-limit"
            )
        elif not units:
            self.unchecked.append("whether a unit of Scouts is free that month")

    def take_slot(self) -> None:
        self._once_a_month()

    def examine(self) -> None:
        if self.order.says("covert"):
            clause = self.order.clause
            theirs = [
                f.value
                for f in clause.figures
                if f.form == "count"
                and f.about in ("units", *self.pack.catalogue["troop"])
                and f.about != "scouts"
                and f.start > 3
            ]
            enemies = self.order.number("enemies") or sum(theirs) or None
            self.against(
                "covert movement", enemies and self.pack.figures["dc"]["covert"] + enemies, "the number of enemy units"
            )


class Desertion(Check):
    def take_slot(self) -> None:
        """It is no action."""

    def examine(self) -> None:
        own, races = self.domain_at_start.kind_of("race", "race"), self.pack.catalogue["race"]
        named = [races[key] for key in self.order.clause.named("RACE")]
        unit = next((race for race in named if race is not own), next(iter(named), None))
        modifier = self.domain_at_start.coexistence(unit)
        if own and unit and all(race.traits.get("nation") or race.id == "human" for race in (own, unit)):
            self.unchecked.append("why it rolls: humans of another nation do not desert")
            return
        Difficulty(self).compare(
            "The racial modifier",
            self.order.modifiers.get("race") if self.order.clause.where("RACIAL") else None,
            modifier,
        )
        self.against(
            "desertion",
            None if modifier is None else self.pack.figures["dc"]["desertion"] + modifier,
            "the races of the regent and the unit",
        )


class Trap(Check):
    def examine(self) -> None:
        order, aid = self.order, self.pack.figures["aid"]
        traps, helpers = order.number("traps") or 1, sum(count for _, count in order.troops)
        if 0 < helpers < traps:
            self.violation(f"Each trap takes the help of a unit: {traps}, not {helpers}.", code="needs-unmet")
        if "elite" in order.clause.named("RANK") or "elite-infantry" in order.clause.named("TROOP"):
            self.violation("Elite units do not normally dig traps.", sure=False, code="needs-unmet")
        if (order.number("days") or 7) < 7:
            self.violation("A trap takes at least a week.", code="needs-unmet")
        ranks, bonus = order.number("warcraft"), order.modifiers.get("warcraft")
        due = aid["warcraft"] * (ranks is None or ranks == bonus or ranks >= aid["warcraft_ranks"])
        Difficulty(self).compare("The bonus for Warcraft", bonus, due)
        self.against("a trap", self.pack.figures["dc"]["trap"], "")
