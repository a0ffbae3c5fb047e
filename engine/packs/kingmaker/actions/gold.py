"""Gold into Build Points and back: deposits, withdrawals and the sale of magic items."""

from fractions import Fraction
from itertools import accumulate

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import KingmakerHandler, as_bp
from engine.packs.kingmaker.reading.figures import Figure
from engine.packs.kingmaker.reading.step_facts import StepFacts
from engine.resolve.priced import add_money, set_balance
from engine.rules.catalogue import format_number


def _as_gp(amount: Fraction | int) -> str:
    return f"{int(amount):,} gp"


def _is_change(percent: Figure) -> bool:
    return percent.has("PLUS", "MINUS") or percent.follows("BY", "EXTRA") or percent.precedes("UP", "DOWN", "EXTRA")


def item_rate(facts: StepFacts, usual: int) -> int | None:
    """Returns the tax on items that a passage sets, as "60%" or as "10% more"."""
    percents = [f for f in facts.named("percent") if f.value != usual and not f.follows("PER")]
    changes = [f for f in percents if _is_change(f) and abs(f.value) < usual and not f.follows("INTO")]
    whole = [f for f in percents if f not in changes and (f.value != usual / 2 or f.near("TAX"))]
    if whole:
        return int(whole[0].value)
    if changes:
        lower = changes[0].value < 0 or (facts.has("DOWN") and not changes[0].has("PLUS") and not facts.has("UP"))
        return usual + int(abs(changes[0].value)) * (-1 if lower else 1)
    return None


def rate_modifier(rate: int, rule: dict[str, int]) -> int:
    """Returns what a tax on items adds to the Tax Unrest check."""
    change = rate - rule["rate"]
    return -(change // rule["penalty_step"]) if change > 0 else -change // rule["bonus_step"]


def _is_rate(amount: Figure) -> bool:
    """Returns whether it is like the 4,000 of "at 4,000 gp a BP"."""
    is_per = amount.follows("SLASH", "PER") or amount.precedes("PER")
    return is_per or (amount.follows("AT") and amount.precedes("CURRENCY"))


def _is_for_tax_unrest(effect: Figure) -> bool:
    return effect.near("TAX", "PENALTY", "BONUS_WORD") or effect.about == "loyalty" or effect.precedes("ROLL")


class GoldStep(KingmakerHandler):
    """A step whose post gives sums in gold and in BP."""

    def amounts(self, *currencies: str) -> list[Figure]:
        sums = self.facts.sums(*currencies)
        return [each for each in sums if not _is_rate(each)] or sums

    @property
    def posted_bp(self) -> list[Fraction]:
        return [each.value for each in self.amounts("bp", "wealth")]

    def is_remainder(self, gold: Figure) -> bool:
        """Returns whether it is the gold that is left over after the BP, to be carried on."""
        return gold.near("CARRY") and any(point.at < gold.at for point in self.amounts("bp", "wealth"))

    def brought_forward(self) -> Figure | None:
        """Returns the gold that the post says was left over from an earlier month."""
        for gold in (gold for gold in self.amounts("gp") if gold.value < self.figures["gold"]["least"]):
            is_added = gold.near("CARRY") and (gold.has("PLUS") or gold.follows("ADDING"))
            if gold.precedes("PAST", "FROM") or gold.follows("PAST") or (is_added and not self.is_remainder(gold)):
                return gold
        return None

    @property
    def new_gold(self) -> list[Fraction]:
        brought = self.brought_forward()
        return [f.value for f in self.amounts("gp") if f != brought]


class GoldIntoBp(GoldStep):
    """Adds gold to the treasury. `gained` is in BP, and `carried` is the gold that makes no quarter of one."""

    gained: Fraction | None = None
    carried: int | None = None

    def convert(self, what: str, proceeds: list[Fraction]) -> None:
        """Turns gold into BP. Of the `proceeds` that the post may mean, the first that fits its own result holds."""
        rule, brought = self.figures["gold"], self.brought_forward()
        kept = self.kingdom.number("gp")
        earlier = [kept or 0, 0] if brought is None else [int(brought.value) if kept is None else kept]
        totals = [int(amount) + carry for amount in proceeds for carry in earlier]
        ways = [(Fraction(gold - gold % rule["least"], rule["deposit"]), gold % rule["least"], gold) for gold in totals]
        points = self.posted_bp
        claims = {points[0], points[-1], sum(points)} if points else set()
        self.gained, self.carried, gold = next((way for way in ways if way[0] in claims), ways[0])
        makes = f"{what} {_as_gp(gold)}, which makes {as_bp(self.gained)} with {_as_gp(self.carried)} carried"
        rests = [f.value for f in self.amounts("gp") if f != brought and self.is_remainder(f)]
        if claims and self.gained not in claims:
            self.warn(f"{makes}, but the post says {as_bp(points[-1])}.")
        elif rests and rests[-1] not in (self.carried, int(proceeds[0]) % rule["least"]):
            self.warn(f"{makes}, but the post carries {_as_gp(rests[-1])}.")

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        if self.gained is None:
            set_balance(writer, self.kingdom, "wealth", None)
            return
        add_money(writer, self.kingdom, {"wealth": self.gained})
        writer.set_known(self.kingdom, gp=self.carried)
        self.tally.gained[self.action.id] += self.gained
        self.details["got"] = as_bp(self.gained)


class Deposit(GoldIntoBp):
    def check(self) -> None:
        brought = self.brought_forward()
        amounts = [f.value for f in self.amounts("gp") if f != brought and not self.is_remainder(f)]
        if not amounts:
            self.gained = next(iter(self.posted_bp), None)
            self.unchecked.append("the gold behind the deposit")
            self.details["gold"] = "gold"
            return
        whole = amounts[:-1] if len(amounts) > 2 and amounts[-1] == sum(amounts[:-1]) else amounts
        if self.facts.has("PER") and (people := next((f.value for f in self.facts.named("number")), None)):
            whole = [amounts[0] * people] if amounts[0] * people != sum(amounts[1:]) else amounts[1:]
        self.convert("The deposit comes to", [sum(whole, Fraction(0)), amounts[0], max(amounts)])
        self.details["gold"] = _as_gp(sum(whole, Fraction(0)))


class Withdrawal(GoldStep):
    def check(self) -> None:
        rate, points, amounts = self.figures["gold"]["withdrawal"], self.posted_bp, self.new_gold
        if not points and not amounts:
            self.violation("The withdrawal gives no sum.", sure=False, code="order-unclear")
            return
        taken = points[0] if points else amounts[0] / rate
        if amounts and taken * rate not in (*amounts, sum(amounts)):
            self.warn(f"{as_bp(taken)} is withdrawn as {_as_gp(taken * rate)}, but the post says {_as_gp(amounts[0])}.")
        self.charge("The withdrawal", {"wealth": taken})
        self.unrest_change = max(self.posted_unrest_change() or 0, self.preset("withdrawal_unrest") or 0)
        if not self.unrest_change:
            self.unchecked.append("whether it causes Unrest, which the GM decides")
        self.details |= {"paid": as_bp(taken), "gold": _as_gp(taken * rate)}


class ItemSale(GoldIntoBp):
    def _set_rate(self) -> int:
        """Sets and returns the month's tax on items, and checks the modifier that the post gives for it."""
        rule = self.figures["sale"]
        posted = item_rate(self.facts, rule["rate"])
        standing = item_rate(self.opening_facts, rule["rate"]) if "sale" in self.opening_facts.cues else None
        rate = next((r for r in (posted, self.tally.item_rate, standing) if r is not None), int(rule["rate"]))
        self.tally.item_rate, due = rate, rate_modifier(rate, rule)
        claims = [int(f.value) for f in self.facts.named("effect") if _is_for_tax_unrest(f)]
        if posted is not None and claims and due not in claims:
            self.warn(f"A tax of {rate}% on items gives {due:+} on the Tax Unrest check, not {claims[0]:+}.")
        return rate

    def _finds_a_buyer(self) -> bool:
        total, check, claim = self.read_total(), self.facts.check, self.facts.claim
        if total is None or not check or check.dc is None:
            return claim is not False
        self.set_target_number(check.dc)
        if total < check.dc and (claim or (claim is None and any(self.posted_bp))):
            self.warn(f"The item counts as sold, but {total} is under the DC of {check.dc}.", "false-claim")
        return bool(self.decide_check(total >= check.dc, "economy"))

    def check(self) -> None:
        rate, amounts = self._set_rate(), self.new_gold
        if not self._finds_a_buyer():
            self.decide(Verdict.FAILURE)
            return
        if not amounts:
            self.gained = sum(self.posted_bp[-1:], Fraction(0))
            if self.gained:
                self.unchecked.append("the price of what is sold")
            else:
                self.sentence_key = "unsaid"  # No sentence has this key, so the closer leaves the step out.
            return
        self._sell(amounts, Fraction(str(self.figures["sale"]["base"])) * rate / 100)

    def _sell(self, amounts: list[Fraction], share: Fraction) -> None:
        """Converts the treasury's share of the price. The first `amounts` are a list of prices, and results follow."""
        others = (at for at, f in enumerate(self.amounts("gp")) if not (f.follows("AND", "A", "THE") or f.has("PLUS")))
        end = next(filter(None, others), len(amounts))
        counts = [f.value for f in self.facts.named("number") if 1 < f.value < 10 and not f.follows("SLASH", "BY")]
        items = amounts[:end]
        prices = [sum(items, Fraction(0)), max(amounts), *accumulate(items), *(amounts[0] * n for n in counts)]
        proceeds = sorted((price * share for price in prices), key=lambda each: each not in amounts)
        before = len(self.findings)
        self.convert(f"At {format_number(share * 100)}% of the price, the sale comes to", proceeds)
        claims = [each for each in amounts[end:] if each >= self.figures["gold"]["least"] and each not in prices]
        if claims and len(self.findings) == before and not self.posted_bp and proceeds[0] not in amounts:
            self.warn(f"The sale brings {_as_gp(proceeds[0])}, but the post says {_as_gp(claims[0])}.")
