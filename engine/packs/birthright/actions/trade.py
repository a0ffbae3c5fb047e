"""Cash, loans and trade routes."""

from fractions import Fraction

from engine.packs.birthright.actions.rolled import RolledAction
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import rounded
from engine.rules.catalogue import format_number, money


class Finances(BirthrightHandler):
    """Turns GB into cash."""

    is_minor = may_take_action = True

    @property
    def amount(self) -> Fraction:
        clause = self.order.clause
        return next((clause.amount(at) for at in clause.where("MONEY") if not clause.follows(at, "ALLOWS")), Fraction())

    def check_order(self) -> None:
        levels, guilds = self.domain.levels("guild"), self.domain.row.number("guild_levels")
        guilds = sum(levels) if guilds is None and levels is not None else guilds
        if guilds is None and any(self.domain.levels(kind) for kind in ("law", "temple", "source")):
            guilds = 0
        self.state.cashed[self.player] += self.amount
        total, most = self.state.cashed[self.player], self.figures["cash"] + (guilds or 0)
        self.details["thing"] = f"{format_number(self.amount)} GB"
        if total > most and guilds is None:
            self.unchecked.append("whether the guilds can turn that much into cash")
        elif total > most:
            turns = f"That turns {format_number(total)} GB into cash"
            self.violation(f"{turns}, and {guilds} guild levels allow {most} a season.", code="over-limit")
        self.is_priced = True
        self.charge("The conversion", money({"gb": self.amount}))


class Lend(Finances):
    def check_order(self) -> None:
        banks = [self.domain.level(row, "guild") for _, row in self.domain.works_of("bank")]
        self.details["thing"] = f"{format_number(self.amount)} GB"
        self.used["lent"] += int(self.amount)
        if not banks or None in banks:
            self.unchecked.append("whether a Bank is large enough, or the loan is from the treasury")
        elif self.used["lent"] > (most := sum(filter(None, banks))):
            self.violation(f"A Bank may lend as many GB as its level: {most}.", code="over-limit")


class RouteIncome(BirthrightHandler):
    """Checks the income that a post claims for a trade route. It is no action."""

    takes_slot = False

    def check_order(self) -> None:
        sums = self.order.sums
        self.check_income(sums.first("income") or next(iter(sums.possible_prices()), None))

    def check_income(self, claimed: Fraction | None) -> None:
        order, domain, ends = self.order, self.domain, self.sites[:2]
        self.details["ends"] = f" between {ends[0].key[1]} and {ends[1].key[1]}" if len(ends) == 2 else ""
        posted = [f.value for f in order.clause.figures_about("guild")]
        levels = posted if len(posted) == 2 else [domain.level(row, "guild") for row in ends]
        if len(levels) < 2 or None in levels:
            self.unchecked.append("the route's income, which is the mean of its two guild levels")
            return
        due = rounded(Fraction(sum(filter(None, levels)), 2), self.pack)
        due += sum(work.trait("route_income") or 0 for row in ends for work in domain.works_in(row))
        cargo = order.number("cargo") or order.sums.first("cargo")
        self.details["ends"] += f", worth {format_number(min(due, cargo or due))} GB a season"
        if claimed is not None:
            self._compare_income(claimed, due, cargo)

    def _compare_income(self, claimed: Fraction, due: Fraction, cargo: Fraction | int | None) -> None:
        # A work whose province is not known may stand at either end.
        unplaced = sum(work.trait("route_income") or 0 for work, row in self.domain.works if row is None)
        if claimed > due + unplaced or (claimed < due and cargo is None and not self.order.has_cue("shared")):
            yields, posted = format_number(due), format_number(claimed)
            self.warn(f"The route yields {yields} GB, the mean of its guild levels, not {posted}.")
        elif cargo is not None and claimed > cargo and not self.order.has_cue("shared"):
            self.warn(f"The ship has room for {format_number(cargo)} GB, so the rest of the income is lost.")


class TradeRoute(RouteIncome, RolledAction):
    takes_slot = True

    def _check_ends(self) -> None:
        ends = self.sites[:2]
        goods = [{item.casefold() for item in row.items("goods")} for row in ends]
        differ = goods[0] != goods[1] if len(goods) == 2 and all(goods) else None
        if self.order.has_cue("same_goods") and not self.order.has_cue("different"):
            differ = False
        self.require(differ, "the goods differ", message="A trade route may link only provinces with different goods.")
        for row in ends:
            if row.number("guild") is None and row.flag("own") and self.domain.level(row, "guild") == 0:
                self.violation(f"A trade route links two Guilds, and none is given for {row.key[1]}.", sure=False)

    def _check_way_by_land(self) -> None:
        order, ends, now = self.order, self.sites[:2], self.current_domain
        road = now.is_linked(*(now.place(row.key[1]) for row in ends)) if len(ends) == 2 else None
        roadless = order.has_cue("no_road") or (road is None and self.domain.lacks("Road"))
        self.require(False if roadless else road, "a road joins them", message="A route by land needs a road.")
        message = "A route by land needs the permission of the rulers on its way."
        self.assume("the rulers on the way permit it", message, unless=order.has_cue("refused"))
        no_boat = self.domain.lacks("Keelboat") or all(map(order.clause.is_denied, order.clause.where("SHIP") or [0]))
        if order.has_cue("no_crossing") and (no_boat or not order.has_cue("crossing")):
            self.violation("A route crosses a river only by a bridge or a Keelboat.")

    def check_order(self) -> None:
        order = self.order
        self._check_ends()
        if order.has_cue("by_sea") or (order.clause.where("SHIP") and "keelboat" not in order.clause.ids_of("SHIP")):
            self.assume("a ship is assigned", "A route by water needs a ship.", unless=order.has_cue("no_ship"))
        else:
            self._check_way_by_land()
        self.check_income(order.sums.first("income"))
        self.pay_for_action()
