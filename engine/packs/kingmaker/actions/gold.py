"""Gold into Build Points and back: deposits, withdrawals and the sale of magic items."""

from fractions import Fraction
from itertools import accumulate

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.reading.figures import Figure
from engine.packs.kingmaker.reading.step_facts import Told
from engine.resolve.priced import add_money, set_balance
from engine.rules.catalogue import figure


def gold(amount: Fraction | int) -> str:
    return f"{int(amount):,} gp"


def item_rate(told: Told, usual: int) -> int | None:
    """The tax on items that a passage sets, as "60%" or as "10% more"."""
    percents = [f for f in told.named("percent") if f.value != usual and not f.follows("PER")]
    steps = [
        f for f in percents if f.has("PLUS", "MINUS") or f.follows("BY", "EXTRA") or f.precedes("UP", "DOWN", "EXTRA")
    ]
    steps = [f for f in steps if abs(f.value) < usual and not f.follows("INTO")]
    whole = [f for f in percents if f not in steps and (f.value != usual / 2 or f.near("TAX"))]
    if whole:
        return int(whole[0].value)
    if steps:
        lower = steps[0].value < 0 or (told.has("DOWN") and not steps[0].has("PLUS") and not told.has("UP"))
        return usual + int(abs(steps[0].value)) * (-1 if lower else 1)
    return None


def rate_modifier(rate: int, rule: dict[str, int]) -> int:
    change = rate - rule["rate"]
    return -(change // rule["penalty_step"]) if change > 0 else -change // rule["bonus_step"]


def _is_rate(amount: Figure) -> bool:
    """Like the 4,000 of "at 4,000 gp a BP"."""
    return (
        amount.follows("SLASH", "PER")
        or amount.precedes("PER")
        or (amount.follows("AT") and amount.precedes("CURRENCY"))
    )


class Exchange(KingmakerHandler):
    """`got` is in BP, and `rest` is the gold that makes no quarter of one."""

    got: Fraction | None = None
    rest: int | None = None

    def amounts(self, *currencies: str) -> list[Figure]:
        sums = self.told.sums(*currencies)
        return [each for each in sums if not _is_rate(each)] or sums

    @property
    def points(self) -> list[Fraction]:
        return [each.value for each in self.amounts("bp", "wealth")]

    def _brought(self) -> Figure | None:
        small = (f for f in self.amounts("gp") if f.value < self.rule("gold")["least"])
        return next(
            (
                f
                for f in small
                if f.precedes("PAST", "FROM")
                or f.follows("PAST")
                or (f.near("CARRY") and (f.has("PLUS") or f.follows("ADDING")) and not self._after_points(f))
            ),
            None,
        )

    def _after_points(self, amount: Figure) -> bool:
        return any(point.at < amount.at for point in self.amounts("bp", "wealth"))

    @property
    def fresh_gold(self) -> list[Fraction]:
        brought = self._brought()
        return [f.value for f in self.amounts("gp") if f != brought]

    def convert(self, what: str, proceeds: list[Fraction]) -> None:
        """Of the `proceeds` that the post may mean, the first that fits its own result holds."""
        rule, brought = self.rule("gold"), self._brought()
        kept = self.paying_row.number("gp")
        carried = [kept or 0, 0] if brought is None else [int(brought.value) if kept is None else kept]
        pots = [int(amount) + carry for amount in proceeds for carry in carried]
        ways = [(Fraction(pot - pot % rule["least"], rule["deposit"]), pot % rule["least"], pot) for pot in pots]
        points = self.points
        claims = {points[0], points[-1], sum(points)} if points else set()
        self.got, self.rest, pot = next((way for way in ways if way[0] in claims), ways[0])
        makes = f"{what} {gold(pot)}, which makes {self.bp(self.got)} with {gold(self.rest)} carried"
        rests = [f.value for f in self.amounts("gp") if f.near("CARRY") and f != brought and self._after_points(f)]
        if claims and self.got not in claims:
            self.misstates(f"{makes}, but the post says {self.bp(points[-1])}.")
        elif rests and rests[-1] not in (self.rest, int(proceeds[0]) % rule["least"]):
            self.misstates(f"{makes}, but the post carries {gold(rests[-1])}.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        if self.got is None:
            set_balance(writer, self.paying_row, "wealth", None)
            return
        add_money(writer, self.paying_row, {"wealth": self.got})
        writer.fill(self.paying_row, gp=self.rest)
        self.tally.gained[self.action.id] += self.got
        self.details["got"] = self.bp(self.got)


class Deposit(Exchange):
    def check(self) -> None:
        amounts = [
            f.value
            for f in self.amounts("gp")
            if f != self._brought() and not (f.near("CARRY") and self._after_points(f))
        ]
        if not amounts:
            self.got = next(iter(self.points), None)
            self.unchecked.append("the gold behind the deposit")
            self.details["gold"] = "gold"
            return
        whole = amounts[:-1] if len(amounts) > 2 and amounts[-1] == sum(amounts[:-1]) else amounts
        if self.told.has("PER") and (people := next((f.value for f in self.told.named("number")), None)):
            whole = [amounts[0] * people] if amounts[0] * people != sum(amounts[1:]) else amounts[1:]
        self.convert("The deposit comes to", [sum(whole, Fraction(0)), amounts[0], max(amounts)])
        self.details["gold"] = gold(sum(whole, Fraction(0)))


class Withdrawal(Exchange):
    def check(self) -> None:
        rate, points, amounts = self.rule("gold")["withdrawal"], self.points, self.fresh_gold
        if not points and not amounts:
            self.violation("The withdrawal gives no sum.", sure=False, code="order-unclear")
            return
        taken = points[0] if points else amounts[0] / rate
        if amounts and taken * rate not in (*amounts, sum(amounts)):
            self.misstates(
                f"{self.bp(taken)} is withdrawn as {gold(taken * rate)}, but the post says {gold(amounts[0])}."
            )
        self.charge("The withdrawal", {"wealth": taken})
        self.unrest = max(self.posted_unrest() or 0, self.preset("withdrawal_unrest") or 0)
        if not self.unrest:
            self.unchecked.append("whether it causes Unrest, which the GM decides")
        self.details |= {"paid": self.bp(taken), "gold": gold(taken * rate)}

    def on_success(self, writer: LedgerWriter) -> None:
        KingmakerHandler.on_success(self, writer)


class Sale(Exchange):
    def _set_rate(self) -> int:
        rule = self.rule("sale")
        posted = item_rate(self.told, rule["rate"])
        opening = self.action.terms["opening"]
        standing = item_rate(opening, rule["rate"]) if "sale" in opening.says else None
        rate = next((r for r in (posted, self.tally.item_rate, standing) if r is not None), int(rule["rate"]))
        self.tally.item_rate, due = rate, rate_modifier(rate, rule)
        claims = [
            int(f.value)
            for f in self.told.named("effect")
            if f.near("TAX", "PENALTY", "BONUS_WORD") or f.about == "loyalty" or f.precedes("ROLL")
        ]
        if posted is not None and claims and due not in claims:
            self.misstates(f"A tax of {rate}% on items gives {due:+} on the Tax Unrest check, not {claims[0]:+}.")
        return rate

    def _finds_a_buyer(self) -> bool:
        total, check, claim = self.total(), self.told.check, self.told.claim
        if total is None or not check or check.dc is None:
            return claim is not False
        self.set_target_number(check.dc)
        if total < check.dc and (claim or (claim is None and any(self.points))):
            self.add_finding(
                "false-claim", "warning", f"The item counts as sold, but {total} is under the DC of {check.dc}."
            )
        return bool(self.settle(total >= check.dc, "economy"))

    def check(self) -> None:
        rate, amounts = self._set_rate(), self.fresh_gold
        if not self._finds_a_buyer():
            self.decide(Verdict.FAILURE)
            return
        if not amounts:
            self.got = sum(self.points[-1:], Fraction(0))
            self.sentence_key = None if self.got else "unsaid"
            self.unchecked += ["the price of what is sold"] * bool(self.got)
            return
        share = Fraction(str(self.rule("sale")["base"])) * rate / 100
        several = [f.value for f in self.told.named("number") if 1 < f.value < 10 and not f.follows("SLASH", "BY")]
        listed = next(
            (
                n
                for n, f in enumerate(self.amounts("gp"))
                if n and not f.follows("AND", "A", "THE") and not f.has("PLUS")
            ),
            len(amounts),
        )
        prices = [
            sum(amounts[:listed], Fraction(0)),
            max(amounts),
            *accumulate(amounts[:listed]),
            *(amounts[0] * n for n in several),
        ]
        proceeds = [price * share for price in prices]
        proceeds.sort(key=lambda each: each not in amounts)
        before = len(self.findings)
        self.convert(f"At {figure(share * 100)}% of the price, the sale comes to", proceeds)
        taken = [each for each in amounts[listed:] if each >= self.rule("gold")["least"] and each not in prices]
        if taken and len(self.findings) == before and not self.points and proceeds[0] not in amounts:
            self.misstates(f"The sale brings {gold(proceeds[0])}, but the post says {gold(taken[0])}.")
