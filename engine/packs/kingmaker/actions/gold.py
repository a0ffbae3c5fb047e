"""Gold into Build Points and back: deposits, withdrawals and the sale of magic items."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import UNKNOWN_SUM, KingmakerHandler, as_bp
from engine.packs.kingmaker.orders import DepositOrder, ExchangeOrder, Gold, ItemTax, SaleOrder
from engine.resolve.priced import add_money, set_balance
from engine.rules.catalogue import format_number

_MOST_UNREST = 4


def _as_gp(amount: Fraction | int) -> str:
    return f"{int(amount):,} gp"


def item_rate(taxes: Sequence[ItemTax], usual: int) -> int | None:
    """Returns the tax on items that a post sets, as "60%" or as "10% more". The treasury's usual share sets none."""
    others = [tax for tax in taxes if tax.percent != usual]
    changes = {tax: tax.change for tax in others if tax.change is not None and abs(tax.percent) < usual}
    whole = (tax for tax in others if tax not in changes and (tax.percent != usual / 2 or tax.is_called_tax))
    rates = [*(int(tax.percent) for tax in whole), *(usual + change for change in changes.values())]
    return next(iter(rates), None)


def rate_modifier(rate: int, rule: dict[str, int]) -> int:
    """Returns what a tax on items adds to the Tax Unrest check."""
    change = rate - rule["rate"]
    return -(change // rule["penalty_step"]) if change > 0 else -change // rule["bonus_step"]


class GoldStep(KingmakerHandler):
    """A step whose post gives sums in gold and in BP."""

    order: ExchangeOrder

    @property
    def brought_forward(self) -> Gold | None:
        """The gold that the post says was left over from an earlier month."""
        least = self.figures["gold"]["least"]
        return next((gold for gold in self.order.gold if gold.is_from_earlier and gold.gp < least), None)

    @property
    def new_gold(self) -> list[Gold]:
        brought = self.brought_forward
        return [gold for gold in self.order.gold if gold is not brought]


class GoldIntoBp(GoldStep):
    """Adds gold to the treasury. `gained` is in BP, and `carried` is the gold that makes no quarter of one."""

    gained: Fraction | None = None
    carried: int | None = None

    def convert(self, what: str, proceeds: list[Fraction]) -> None:
        """Turns gold into BP. Of the `proceeds` that the post may mean, the first that fits its own result holds."""
        rule, brought = self.figures["gold"], self.brought_forward
        kept = self.kingdom.number("gp")
        earlier = [kept or 0, 0] if brought is None else [int(brought.gp) if kept is None else kept]
        totals = [int(amount) + carry for amount in proceeds for carry in earlier]
        ways = [(Fraction(gold - gold % rule["least"], rule["deposit"]), gold % rule["least"], gold) for gold in totals]
        points = self.order.bp
        claims = {points[0], points[-1], sum(points)} if points else set()
        self.gained, self.carried, gold = next((way for way in ways if way[0] in claims), ways[0])
        makes = f"{what} {_as_gp(gold)}, which makes {as_bp(self.gained)} with {_as_gp(self.carried)} carried"
        rests = [each.gp for each in self.new_gold if each.is_remainder]
        if claims and self.gained not in claims:
            self.warn(f"{makes}, but the post says {as_bp(points[-1])}.")
        elif rests and rests[-1] not in (self.carried, int(proceeds[0]) % rule["least"]):
            self.warn(f"{makes}, but the post carries {_as_gp(rests[-1])}.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        if self.gained is None:
            set_balance(writer, self.kingdom, "wealth", None)
            self.details["got"] = UNKNOWN_SUM
            return
        add_money(writer, self.kingdom, {"wealth": self.gained})
        writer.set_known(self.kingdom, gp=self.carried)
        self.tally.gained[self.action.id] += self.gained
        self.details["got"] = as_bp(self.gained)


class Deposit(GoldIntoBp):
    order: DepositOrder

    def check(self) -> None:
        amounts = [gold.gp for gold in self.new_gold if not gold.is_remainder]
        self.details["gold"] = "gold"
        if not amounts and not self.order.bp:
            self.violation("The deposit gives no sum in gold or in BP.", sure=False, code="order-unclear")
            return
        if not amounts:
            self.gained = self.order.bp[0]
            self.unchecked.append("the gold behind the deposit")
            return
        whole = amounts[:-1] if len(amounts) > 2 and amounts[-1] == sum(amounts[:-1]) else amounts
        if people := self.order.depositors:
            whole = [amounts[0] * people] if amounts[0] * people != sum(amounts[1:]) else amounts[1:]
        self.convert("The deposit comes to", [sum(whole, Fraction(0)), amounts[0], max(amounts)])
        self.details["gold"] = _as_gp(sum(whole, Fraction(0)))


class Withdrawal(GoldStep):
    def check(self) -> None:
        rate, points, amounts = self.figures["gold"]["withdrawal"], self.order.bp, [gold.gp for gold in self.new_gold]
        if not points and not amounts:
            self.violation("The withdrawal gives no sum.", sure=False, code="order-unclear")
            return
        taken = points[0] if points else amounts[0] / rate
        if amounts and taken * rate not in (*amounts, sum(amounts)):
            self.warn(f"{as_bp(taken)} is withdrawn as {_as_gp(taken * rate)}, but the post says {_as_gp(amounts[0])}.")
        self.charge("The withdrawal", {"wealth": taken})
        self.unrest_change = max(self.posted_unrest_change() or 0, self.preset("withdrawal_unrest") or 0)
        if self.posted_unrest_change() is None and not self.unrest_change:
            self._ask_for_unrest(taken)
        self.details |= {"paid": as_bp(taken), "gold": _as_gp(taken * rate)}

    def _ask_for_unrest(self, taken: Fraction) -> None:
        """Asks the GM, to whom the rules leave it. Where no Unrest is kept, it is only listed as unchecked."""
        if self.is_single_post or self.kingdom.number("unrest") is None:
            self.unchecked.append("whether it causes Unrest, which the GM decides")
        elif not self.is_barred:
            text = f"How much Unrest does the withdrawal of {as_bp(taken)} cause?"
            answer = self.state.gm_requests.ask(("unrest", *self.key), text, *map(str, range(_MOST_UNREST + 1)))
            self.unrest_change = int(answer or 0)


class ItemSale(GoldIntoBp):
    order: SaleOrder

    def _set_rate(self) -> int:
        """Sets and returns the month's tax on items, and checks the modifier that the post gives for it."""
        rule = self.figures["sale"]
        posted = item_rate(self.order.item_taxes, rule["rate"])
        standing = item_rate(self.order.opening.item_taxes, rule["rate"])
        rate = next((r for r in (posted, self.tally.item_rate, standing) if r is not None), int(rule["rate"]))
        self.tally.item_rate, due = rate, rate_modifier(rate, rule)
        claims = self.order.tax_unrest_modifiers
        if posted is not None and claims and due not in claims:
            self.warn(f"A tax of {rate}% on items gives {due:+} on the Tax Unrest check, not {claims[0]:+}.")
        return rate

    def _finds_a_buyer(self) -> bool:
        total, check, claim = self.read_total(), self.order.check, self.order.claims_success
        if total is None or not check or check.dc is None:
            return claim is not False
        self.set_target_number(check.dc)
        if total < check.dc and (claim or (claim is None and any(self.order.bp))):
            self.warn(f"The item counts as sold, but {total} is under the DC of {check.dc}.", "false-claim")
        return bool(self.decide_check(total >= check.dc, "economy"))

    def check(self) -> None:
        rate, amounts = self._set_rate(), [gold.gp for gold in self.new_gold]
        if not self._finds_a_buyer():
            self.decide(Verdict.FAILURE)
            return
        if not amounts:
            self.gained = sum(self.order.bp[-1:], Fraction(0))
            if self.gained:
                self.unchecked.append("the price of what is sold")
            else:
                self.sentence_key = "unsaid"  # No sentence has this key, so the closer leaves the step out.
            return
        gold = self.figures["gold"]
        large = [each for each in amounts if each >= gold["least"]]
        if len(large) == 1 and (large[0] - large[0] % gold["least"]) / gold["deposit"] in self.order.bp:
            # The only sum is the treasury's share.
            self.unchecked.append("the price of what is sold")
            self.convert("The sale comes to", large)
        else:
            self._sell(amounts, Fraction(str(self.figures["sale"]["base"])) * rate / 100)

    def _sell(self, amounts: list[Fraction], share: Fraction) -> None:
        """Converts the treasury's share of the price. The first `amounts` are a list of prices, and results follow."""
        end = next((at for at, gold in enumerate(self.order.gold) if at and not gold.is_added), len(amounts))
        items, counts = amounts[:end], self.order.counts
        prices = [
            sum(items, Fraction(0)),
            max(amounts),
            *accumulate(items),
            *(amounts[0] * n for n in counts),
        ]
        proceeds = sorted((price * share for price in prices), key=lambda each: each not in amounts)
        before = len(self.findings)
        self.convert(f"At {format_number(share * 100)}% of the price, the sale comes to", proceeds)
        claims = [each for each in amounts[end:] if each >= self.figures["gold"]["least"] and each not in prices]
        if claims and len(self.findings) == before and not self.order.bp and proceeds[0] not in amounts:
            self.warn(f"The sale brings {_as_gp(proceeds[0])}, but the post says {_as_gp(claims[0])}.")
