"""Cash, loans, trade routes, and the upkeep that a post declares."""

from collections.abc import Iterator
from fractions import Fraction

from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work, rounded
from engine.packs.birthright.reading.clause import Clause, worth
from engine.packs.birthright.reading.mentions import grade_at, is_work, troops
from engine.packs.birthright.reading.sums import sums
from engine.resolve.priced import balance
from engine.rules.catalogue import added, figure, money
from grammar.lexer.words import Word
from grammar.reading import Money


class Finances(BirthrightHandler):
    minor = True
    may_take_action = True

    @property
    def amount(self) -> Fraction:
        clause = self.order.clause
        return next(
            (worth(clause.words[at]) for at in clause.where("MONEY") if not clause.follows(at, "ALLOWS")), Fraction()
        )

    def examine(self) -> None:
        levels, guilds = self.domain_at_start.levels("guild"), self.domain_at_start.row.number("guild_levels")
        guilds = sum(levels) if guilds is None and levels is not None else guilds
        if guilds is None and any(self.domain_at_start.levels(kind) for kind in ("law", "temple", "source")):
            guilds = 0
        self.state.cashed[self.player] += self.amount
        total, most = self.state.cashed[self.player], self.pack.figures["cash"] + (guilds or 0)
        self.details["thing"] = f"{figure(self.amount)} GB"
        if total > most and guilds is None:
            self.unchecked.append("whether the guilds can turn that much into cash")
        elif total > most:
            self.violation(
                f"That turns {figure(total)} GB into cash, and {guilds} guild levels allow {most} a season.",
                code="over-limit",
            )
        self.priced = True
        self.charge("The conversion", money({"gb": self.amount}))


class Lend(Finances):
    def examine(self) -> None:
        banks = [self.domain_at_start.holding(row, "guild") for _, row in self.domain_at_start.having("bank")]
        self.details["thing"] = f"{figure(self.amount)} GB"
        self.used["lent"] += int(self.amount)
        if not banks or None in banks:
            self.unchecked.append("whether a Bank is large enough, or the loan is from the treasury")
        elif self.used["lent"] > (most := sum(filter(None, banks))):
            self.violation(f"A Bank may lend as many GB as its level: {most}.", code="over-limit")


class RouteIncome(BirthrightHandler):
    def take_slot(self) -> None:
        """It is no action."""

    @property
    def claimed(self) -> Fraction | None:
        return self.order.sums.first("income") or next(iter(self.order.sums.readings()), None)

    def _income(self) -> None:
        order = self.order
        said = [f.value for f in order.clause.figures if f.about == "guild"]
        levels = said if len(said) == 2 else [self.domain_at_start.holding(row, "guild") for row in self.sites[:2]]
        if len(levels) < 2 or None in levels:
            self.unchecked.append("the route's income, which is the mean of its two guild levels")
            return
        due = rounded(Fraction(sum(filter(None, levels)), 2), self.pack)
        due += sum(
            work.trait("route_income") or 0 for row in self.sites[:2] for work in self.domain_at_start.works_in(row)
        )
        spare = sum(work.trait("route_income") or 0 for work, row in self.domain_at_start.works if row is None)
        cargo, claimed = order.number("cargo") or order.sums.first("cargo"), self.claimed
        self.details["ends"] += f", worth {figure(min(due, cargo or due))} GB a season"
        if claimed is None:
            return
        if claimed > due + spare or (claimed < due and cargo is None and not order.says("shared")):
            self.add_finding(
                "wrong-sum",
                "warning",
                f"The route yields {figure(due)} GB, the mean of its guild levels, not {figure(claimed)}.",
            )
        elif cargo is not None and claimed > cargo and not order.says("shared"):
            self.add_finding(
                "wrong-sum", "warning", f"The ship has room for {figure(cargo)} GB, so the rest of the income is lost."
            )

    def examine(self) -> None:
        self.details["ends"] = f" between {self.sites[0].key[1]} and {self.sites[1].key[1]}" if self.sites[1:] else ""
        self._income()


class Route(RouteIncome):
    rolled = True

    def take_slot(self) -> None:
        BirthrightHandler.take_slot(self)

    @property
    def claimed(self) -> Fraction | None:
        return self.order.sums.first("income")

    def examine(self) -> None:
        order, ends = self.order, self.sites[:2]
        goods = [{item.casefold() for item in row.items("goods")} for row in ends]
        known = len(goods) == 2 and all(goods)
        differ = (
            False
            if order.says("same_goods") and not order.says("different")
            else goods[0] != goods[1]
            if known
            else None
        )
        self.require(differ, "the goods differ", message="A trade route may link only provinces with different goods.")
        for row in ends:
            if row.number("guild") is None and row.flag("own") and self.domain_at_start.holding(row, "guild") == 0:
                self.violation(
                    f"A trade route links two Guilds, and none is given for {row.key[1]}.",
                    sure=False,
                    code="needs-unmet",
                )
        if order.says("by_sea") or (order.clause.where("SHIP") and "keelboat" not in order.clause.named("SHIP")):
            self.require(
                False if order.says("no_ship") else None, "a ship is assigned", message="A route by water needs a ship."
            )
        else:
            road = self.now.is_linked(*(self.now.place(row.key[1]) for row in ends)) if len(ends) == 2 else None
            roadless = order.says("no_road") or (road is None and self.domain_at_start.lacks("Road"))
            self.require(False if roadless else road, "a road joins them", message="A route by land needs a road.")
            self.require(
                False if order.says("refused") else None,
                "the rulers on the way permit it",
                message="A route by land needs the permission of the rulers on its way.",
            )
            if order.says("no_crossing") and not (
                order.says("crossing")
                and not self.domain_at_start.lacks("Keelboat")
                and any(not order.clause.is_denied(at) for at in order.clause.where("SHIP") or [0])
            ):
                self.violation("A route crosses a river only by a bridge or a Keelboat.", code="needs-unmet")
        super().examine()
        self.pay_for_action()


class Upkeep(BirthrightHandler):
    """Only a declaration: the season charges the listed upkeep of what is in the tables."""

    def take_slot(self) -> None:
        """It is no action."""

    def _dues(self, item: Clause, currency: str) -> Iterator[Money | None]:
        """Of each thing that is named. None where the book lists no upkeep for it."""
        for at, word in enumerate(item.words):
            figures = [f for f in item.figures if f.start <= at < f.end]
            count = next((f.value for f in figures if f.form == "count"), None)
            # "Ambassador upkeep" may be for any number of them.
            of_a_kind = item.is_at(at + 1, "KEEP")
            if is_work(item, at):
                thing = self.pack.catalogue["work"][str(word.means("WORK"))]
                known = next((work for work, _ in self.domain_at_start.having(thing.id)), Work(thing))
                level = next((f.value for f in figures if f.form == "gauge"), known.level)
                due = Work(thing, grade_at(item, at) or known.grade, level).upkeep(self.opening)
                plural = word.key.endswith("s") and not thing.name.endswith("s")
                several = count is None and (plural or (of_a_kind and len(self.domain_at_start.having(thing.id)) > 1))
                yield money(due, count or 1) if due and not several else None
            elif word.means("TALLY") == "ambassadors":
                count = count or (None if of_a_kind or word.key.endswith("s") else 1) or self.realm.number("sent")
                yield money({currency: self.pack.figures["ambassador_upkeep"][currency]}, count) if count else None
        for kind, count, _ in list(troops(item))[:1]:
            troop, own = self.pack.catalogue["troop"].get(kind), sums(item)
            quotes = (
                worth(c.words[at])
                for c in (self.quoted(troop) if troop else ())
                if c.where("KEEP")
                for at in c.where("MONEY")
            )
            usual = (troop and balance(self.listed(troop.name), "upkeep")) or own.first("usual") or next(quotes, None)
            share = Fraction(str(self.pack.figures["reserve_share"])) if item.where("RESERVE") else 1
            yield money({"gb": usual}, count * share) if usual else None

    def _groups(self) -> Iterator[Clause]:
        """Each run of items that ends on a sum of money."""
        words: list[Word] = []
        clause = self.order.clause
        summed = len(clause.where("MONEY")) > 2 and clause.where("PLUS")
        for item in clause.items(*("PLUS", "EQUALS") * bool(summed)):
            words += item.words
            if any(not item.follows(at, "USUAL") for at in item.where("MONEY")):
                yield Clause(words, self.pack.vocabulary)
                words = []

    def _compare(self, group: Clause) -> Money:
        paid = [
            at for at in group.where("MONEY") if not group.follows(at, "USUAL") and not group.is_at(at + 1, "USUAL")
        ]
        if not paid:
            return {}
        last = group.words[paid[-1]]
        currency, said = str(last.means("MONEY")), worth(last)
        dues = list(self._dues(group, currency))
        due = added(filter(None, dues))
        each = group.is_at(paid[-1] + 1, "PER") and not group.is_at(paid[-1] + 2, "PERIOD")
        ours = due.get(currency, Fraction())
        if due and not each and (said < ours or (said > ours and None not in dues)):
            self.add_finding(
                "wrong-sum",
                "warning",
                f"That upkeep is {self.spell(due)}, but the post says {self.spell({currency: said})}.",
            )
        return {currency: said} if dues else {}

    def examine(self) -> None:
        groups = list(self._groups())
        itemised = [self._compare(group) for group in groups]
        self.declared = added(itemised) or _last_sums(groups)
        lines = [
            handler for handler in self.state.handlers(BirthrightHandler, self.player) if isinstance(handler, Upkeep)
        ]
        if not any(itemised) and len(lines) == 1:
            due = self.domain_at_start.upkeep
            in_rp = self.declared.get("rp", 0) >= self.pack.figures["ambassador_upkeep"]["rp"] and self.realm.number(
                "sent"
            )
            if not in_rp and any(
                self.declared.get(key, 0) < amount for key, amount in due.items() if key in self.declared or key == "gb"
            ):
                self.add_finding(
                    "wrong-sum",
                    "warning",
                    f"The listed upkeep alone is {self.spell(due)}, but the post says {self.spell(self.declared)}.",
                )


def _last_sums(groups: list[Clause]) -> Money:
    return added({str(g.words[at].means("MONEY")): worth(g.words[at])} for g in groups for at in g.where("MONEY")[-1:])
