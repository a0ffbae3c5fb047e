"""Cash, loans and trade routes."""

from fractions import Fraction

from engine.ledger.ledger import Row
from engine.ledger.stated_facts import is_from_gm
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.rolled import RolledAction
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.ids import UNNAMED
from engine.packs.birthright.lookups.domain import rounded
from engine.packs.birthright.orders import MoneyOrder, RouteIncomeOrder, RouteOrder
from engine.resolve.priced import set_balance
from engine.rules.catalogue import format_number, money
from engine.verdicts.results import TOLD_AS_NEWS


class Finances(BirthrightHandler):
    """Turns GB into cash."""

    order: MoneyOrder
    is_minor = may_take_action = True

    def check(self) -> None:
        super().check()
        if not self.order.amount:
            self.leave_to_gm("The post does not say how many GB this is for. Correct its reading.")

    def check_order(self) -> None:
        levels, guilds = self.domain.levels("guild"), self.domain.row.number("guild_levels")
        guilds = sum(levels) if guilds is None and levels is not None else guilds
        if guilds is None and any(self.domain.levels(kind) for kind in ("law", "temple", "source")):
            guilds = 0
        self.state.cashed[self.player] += self.order.amount
        total, most = self.state.cashed[self.player], self.figures["cash"] + (guilds or 0)
        self.details["thing"] = f"{format_number(self.order.amount)} GB"
        if total > most and guilds is None:
            self.unchecked.append("whether the guilds can turn that much into cash")
        elif total > most:
            turns = f"That turns {format_number(total)} GB into cash"
            self.violation(f"{turns}, and {guilds} guild levels allow {most} a season.", code="over-limit")
        self.is_priced = True
        self.charge("The conversion", money({"gb": self.order.amount}))


class Lend(Finances):
    """A loan. One from the treasury is moved and told as a payment."""

    def check_order(self) -> None:
        banks = [self.domain.level(row, "guild") for _, row in self.domain.works_of("bank")]
        self.details["thing"] = f"{format_number(self.order.amount)} GB"
        self.used["lent"] += int(self.order.amount)
        if not banks:
            self.sentence_key = TOLD_AS_NEWS
        if None in banks or not (banks or self.domain.lists_all("works")):
            self.unchecked.append("whether a Bank is large enough, or the loan is from the treasury")
        elif banks and self.used["lent"] > (most := sum(filter(None, banks))):
            self.violation(f"A Bank may lend as many GB as its level: {most}.", code="over-limit")


class RouteIncome(BirthrightHandler):
    """Checks the income that a post claims for a trade route. It is no action."""

    order: RouteIncomeOrder
    takes_slot = False
    income: Fraction | None = None

    @property
    def route(self) -> Row:
        """The route's row, whichever end comes first in it. One whose ends are not named is told by its round."""
        ends = [row.key[1] for row in self.sites[:2] if not row.key[1].startswith(UNNAMED)]
        names = [" - ".join(ends), " - ".join(reversed(ends))] if len(ends) == 2 else []
        names = names or [f"round {self.state.round}, order {self.entry.number}"]
        rows = [self.state.closing.find("routes", (self.player, name)) for name in names]
        return next(filter(self.state.closing.has, rows), rows[0])

    def check_order(self) -> None:
        order, domain, ends = self.order, self.domain, self.sites[:2]
        self.details["ends"] = f" between {ends[0].key[1]} and {ends[1].key[1]}" if len(ends) == 2 else ""
        is_unlisted = len(ends) == 2 and "routes" in self.opening.kept and not self.state.closing.has(self.route)
        if is_unlisted and not isinstance(self, TradeRoute):
            message = f"This is read as the income of a route{self.details['ends']}, but the tables have none."
            self.leave_to_gm(f"{message} If it opens a new route, correct the reading.")
            return
        posted = list(order.guild_levels)
        is_entered = len(ends) == 2 and all(is_from_gm(row, "guild") for row in ends)
        levels = posted if len(posted) == 2 and not is_entered else [domain.level(row, "guild") for row in ends]
        if len(levels) < 2 or None in levels:
            self.unchecked.append("the route's income, which is the mean of its two guild levels")
            return
        due = rounded(Fraction(sum(filter(None, levels)), 2), self.pack)
        due += sum(work.trait("route_income") or 0 for row in ends for work in domain.works_in(row))
        self.income = min(due, order.cargo or due)
        self.details["ends"] += f", worth {format_number(self.income)} GB a season"
        if order.income is not None:
            self._compare_income(order.income, due, order.cargo)

    def _compare_income(self, claimed: Fraction, due: Fraction, cargo: Fraction | None) -> None:
        # A work whose province is not known may stand at either end.
        unplaced = sum(work.trait("route_income") or 0 for work, row in self.domain.works if row is None)
        if claimed > due + unplaced or (claimed < due and cargo is None and not self.order.is_shared):
            yields, posted = format_number(due), format_number(claimed)
            self.warn(f"The route yields {yields} GB, the mean of its guild levels, not {posted}.")
        elif cargo is not None and claimed > cargo and not self.order.is_shared:
            self.warn(f"The ship has room for {format_number(cargo)} GB, so the rest of the income is lost.")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.income is not None and len(self.sites) > 1:
            set_balance(writer, self.route, "income", self.income)


class TradeRoute(RouteIncome, RolledAction):
    order: RouteOrder
    takes_slot = True

    def _check_ends(self) -> None:
        ends = self.sites[:2]
        goods = [{item.casefold() for item in row.items("goods")} for row in ends]
        differ = goods[0] != goods[1] if len(goods) == 2 and all(goods) else None
        if self.order.has_same_goods:
            differ = False
        self.require(differ, "the goods differ", message="A trade route may link only provinces with different goods.")
        for row in ends:
            if row.number("guild") is None and row.flag("own") and self.domain.level(row, "guild") == 0:
                self.violation(f"A trade route links two Guilds, and none is given for {row.key[1]}.", sure=False)

    def _check_way_by_land(self) -> None:
        order, ends, now = self.order, self.sites[:2], self.current_domain
        road = now.is_linked(*(now.place(row.key[1]) for row in ends)) if len(ends) == 2 else None
        roadless = order.lacks_road or (road is None and self.domain.lacks("Road"))
        self.require(False if roadless else road, "a road joins them", message="A route by land needs a road.")
        message = "A route by land needs the permission of the rulers on its way."
        self.assume("the rulers on the way permit it", message, unless=order.is_refused)
        can_cross = order.has_crossing and order.has_boat and not self.domain.lacks("Keelboat")
        if order.lacks_bridge and not can_cross:
            self.violation("A route crosses a river only by a bridge or a Keelboat.")

    def check_order(self) -> None:
        order = self.order
        self._check_ends()
        if self.route.flag("by_sea") is not None or self.route.text("income"):
            self.violation(f"The domain has the route {self.route.key[1]} already.", sure=False)
        if order.by_sea:
            self.assume("a ship is assigned", "A route by water needs a ship.", unless=order.lacks_ship)
        else:
            self._check_way_by_land()
        super().check_order()
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        if writer.sure:
            writer.set(self.route, "by_sea", self.order.by_sea)
            set_balance(writer, self.route, "income", self.income)
