"""The Economy check, and what follows from it: a special event, and Tax Unrest."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from math import ceil

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.actions.gold import item_rate, rate_modifier
from engine.packs.kingmaker.handler import UNKNOWN_SUM, KingmakerHandler, as_bp
from engine.packs.kingmaker.ids import STATISTICS, ActionId
from engine.packs.kingmaker.lookups.bonuses import modifiers_in_force
from engine.packs.kingmaker.orders import Cause, FestivalOrder, IncomeOrder, TaxOrder, TaxUnrestOrder, WaiverOrder
from engine.resolve.priced import add_money, balance, set_balance
from engine.rules.catalogue import format_number, money


class TaxWaiver(KingmakerHandler):
    """Checks that taxes are waived before the Economy roll."""

    order: WaiverOrder

    def check(self) -> None:
        is_before, posted_order = self.order.is_before_roll, self.state.posted_order
        rolls = (step for step in self.state.steps_in(self.month, EconomyCheck) if step.order.checks)
        roll = next((step for step in rolls if posted_order(step) < posted_order(self)), None)
        is_late = is_before is False or (roll and not self.tally.has_done(ActionId.WAIVER))
        if is_before or not is_late:
            return
        if roll and roll.action.text == self.action.text and is_before is None:
            self.unchecked.append("whether the taxes were waived before the roll")
        else:
            self.violation("Taxes can be waived only before the Economy roll.", code="out-of-order")


class EconomyCheck(KingmakerHandler):
    """Raises taxes: `wealth` for the treasury, and as much `labor` for next month."""

    order: TaxOrder
    wealth: int | None = None
    labor: int | None = None

    def _income(self, total: int) -> int:
        dc = self.target_dc
        return 0 if dc and total < dc else max(0, ceil(total / self.figures["tax"]["divisor"]))

    def _compare_income(self, total: int, due: int, waived: bool) -> None:
        """Warns if the post, or the step that waives the taxes, gives other sums than the roll brings."""
        orders: list[IncomeOrder] = [self.order, *(step.order for step in self.tally.done_of(TaxWaiver))]
        gives = {"wealth": 0 if waived else due, "labor": due}
        claims = {
            "wealth": [each for order in orders for each in order.wealth],
            "labor": [each for order in orders for each in order.labor],
        }
        has = None if "wealth" in self.state.uncertain else balance(self.kingdom, "wealth")
        # A post may give the treasury's new balance in place of the gain.
        balances = [
            each for each in claims["wealth"] if (each > due + 1 if has is None else each == has + gives["wealth"])
        ]
        if due in claims["labor"]:
            claims["wealth"] = [each for each in claims["wealth"] if each not in balances]
        if not any(claims.values()) and self.order.bp is not None:
            claims["labor" if waived else "wealth"] = [self.order.bp]
        heeded = 2 if waived else 1
        if wrong := {name: each[0] for name, each in claims.items() if each and gives[name] not in each[:heeded]}:
            why = "With no taxes raised, an" if waived else "An"
            posted = " and ".join(f"{format_number(value)} {name.title()}" for name, value in wrong.items())
            rightly = self.format_price(money(gives))
            self.warn(f"{why} Economy total of {total} gives {rightly}, but the post says {posted}.")

    def _audited_total(self) -> int:
        """Returns the total that counts, and notes the least total that would bring as much."""
        self.audit_modifier(self.order.check, "economy")
        total = self.roll.total or 0
        self.roll = replace(self.roll, full_at=(self._income(total) - 1) * self.figures["tax"]["divisor"] + 1)
        return total

    def check(self) -> None:
        total, waived = self.read_total(), self.tally.has_done(ActionId.WAIVER) or self.order.is_waived
        if total is None:
            wealth, labor = next(iter(self.order.wealth), None), next(iter(self.order.labor), None)
            if labor is None:
                self.wait("its roll")
                return
            self.unchecked.append("the Economy roll behind these figures")
            total = int(labor) * self.figures["tax"]["divisor"]
            if wealth not in (None, 0 if waived else labor):
                self.warn("Taxes give as much Wealth as Labor, or none if they are waived.")
        else:
            if self.pack.chosen("tax_needs_success") == "true":
                self.open_result(total)
            self._compare_income(total, self._income(total), waived)
            total = self._audited_total()
        self.tally.taxed = 0 if waived else self._income(total)
        self.labor = self._income(self.total_with_secrets("economy", total, self._income))
        self.wealth = 0 if waived else self.labor
        self.details["got"] = ("" if waived else f"{self.wealth} Wealth, and ") + f"{self.labor} Labor for next month"
        if self.entry.targets and not self.labor:
            self.decide(Verdict.FAILURE)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.wealth is None or self.labor is None:
            set_balance(writer, self.kingdom, "wealth", None)
            self.details["got"] = UNKNOWN_SUM
        else:
            add_money(writer, self.kingdom, {"wealth": Fraction(self.wealth)})
            self.tally.labor = Fraction(self.labor) if writer.sure else None

    def on_failure(self, writer: LedgerWriter) -> None:
        self.on_success(writer)


class Festival(KingmakerHandler):
    """A special event, which is paid for with Wealth and with the Labor that has just been rolled."""

    order: FestivalOrder
    pays_to_try = True
    labor = Fraction(0)
    stat: str | None = None

    def check(self) -> None:
        if (payment := self.order.payment) is None:
            self.violation("A special event needs its Wealth and its Labor.", sure=False, code="order-unclear")
            return
        wealth, self.labor = payment.wealth, payment.labor
        if wealth != self.labor:
            paid = f"{format_number(wealth)} Wealth and {format_number(self.labor)} Labor"
            message = f"A special event takes equal Wealth and Labor, but the post pays {paid}."
            self.violation(message, code="wrong-price")
        self.charge("The special event", money({"wealth": wealth}))
        if self.tally.labor is not None and self.labor > self.tally.labor:
            costs = f"The special event costs {format_number(self.labor)} Labor"
            self.violation(f"{costs}, but the roll gave {format_number(self.tally.labor)}.", code="cannot-pay")
        passed = self.open_result(self.read_total())
        self._compare_bonus(wealth, passed)
        self.decide_check(passed, "stability")
        self.stat = self.order.stat or (None if passed is False or self.is_single_post else self._ask_for_statistic())
        self.details["paid"] = self.format_price({"wealth": wealth, "labor": self.labor})
        self.details["bonus"] = f"+{format_number(wealth)} {(self.stat or '').title()}".strip()

    def _ask_for_statistic(self) -> str | None:
        text = f"Which statistic does the special event in “{self.action.own_text}” raise?"
        answer = self.state.gm_requests.ask(("statistic", *self.key), text, *map(str.title, STATISTICS))
        return answer and answer.lower()

    def _compare_bonus(self, wealth: Fraction, passed: bool | None) -> None:
        bonus = self.order.bonus
        if self.order.lacks_stability_check:
            self.violation("A special event gives its bonus only after a Stability check.", sure=False)
        elif passed is False and self.order.takes_bonus:
            self.warn("The Stability check fails, so the event gives no bonus.", "false-claim")
        elif bonus and bonus.value != wealth:
            spent, posted = format_number(wealth), format_number(bonus.value)
            self.warn(f"The bonus equals the Wealth spent: +{spent}, not +{posted}.")
        elif self.order.is_bonus_permanent:
            self.warn("The bonus of a special event is temporary.")

    def _use_labor(self) -> None:
        if self.tally.labor is not None:
            self.tally.labor -= self.labor

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        self._use_labor()
        self.add_modifier(writer, "Special event", self.stat, int(self.labor))

    def on_failure(self, writer: LedgerWriter) -> None:
        if self.verdict is Verdict.FAILURE:
            super().on_failure(writer)
            self._use_labor()


def _bonuses(modifiers: Iterable[int]) -> int:
    return sum(value for value in modifiers if value > 0)


class TaxUnrestCheck(KingmakerHandler):
    order: TaxUnrestOrder

    def _taxed_and_sold(self) -> tuple[Fraction | int | None, Fraction | int]:
        """Returns the Wealth from taxes and the BP from items: by the month's steps, or else as the post names them."""
        order, tally = self.order, self.tally
        taxed = next((each for each in (tally.taxed, order.taxes, order.opening.taxes) if each is not None), None)
        return taxed, tally.gained[ActionId.SALE] if tally.has_done(ActionId.SALE) else order.sales

    def _due_modifiers(self) -> dict[str, int] | None:
        """Returns the check's modifiers by their causes, or None if the taxes are not known."""
        rule, sale, tally = self.figures["tax"], self.figures["sale"], self.tally
        taxed, sold = self._taxed_and_sold()
        if taxed is None:
            return None
        basis = taxed + (sum(tally.gained.values()) if self.pack.chosen("tax_unrest_basis") == "any" else 0)
        posted_rate = item_rate(self.order.item_taxes, sale["rate"])
        rate = posted_rate if tally.item_rate in (None, sale["rate"]) else tally.item_rate
        return {
            f"{format_number(basis)} Wealth": -int(basis // rule["wealth_per_penalty"]),
            f"{as_bp(sold)} from items": -int(sold // rule["sales_per_penalty"]),
            f"an item tax of {rate}%": 0 if rate is None else rate_modifier(rate, sale),
        }

    def _shown_modifiers(self) -> list[int] | None:
        """Returns the modifiers that the post applies beyond Loyalty itself, or None if it may have folded them in."""
        order, loyalty = self.order, self.state.opening_kingdom.number("loyalty")
        in_roll = order.check.modifiers if order.check else ()
        if len(in_roll) > 1:
            return [each.value for each in in_roll[1:] if each.cause is not Cause.UNREST]
        if order.modifiers:
            return list(order.modifiers)
        if in_roll and loyalty is not None:
            return [in_roll[0].value - loyalty]
        checks = (c for step in self.steps_of_month if step.entry.post is self.entry.post for c in step.order.checks)
        would_show = in_roll and not order.includes_penalty and any(len(check.modifiers) > 1 for check in checks)
        return [] if would_show or order.denies_penalty else None

    def _has_other_modifiers(self) -> bool:
        """Returns whether anything but the taxes may bear on a Loyalty check."""
        others = (step.order for step in self.steps_of_month if step is not self and step.action.id != ActionId.SALE)
        effects = (*self.order.opening.effects, *(effect for order in others for effect in order.effects))
        posted = (effect.stat for effect in effects if abs(effect.value) < 5)
        listed = (row.text("stat") for row in modifiers_in_force(self.state.closing, "modifiers", self.state.round))
        return self.order.has_other_modifiers or "loyalty" in (*listed, *posted)

    def _may_be_right(self, due: dict[str, int], shown: list[int]) -> bool:
        """Returns whether the shown modifiers are the due ones, give or take others that the post may add."""
        total_due, net, has_others = sum(due.values()), sum(shown), self._has_other_modifiers()
        unrest = [self.kingdom.number("unrest"), self.state.opening_kingdom.number("unrest")]
        # Many groups also subtract Unrest from every check.
        may_be_lower = has_others or None in unrest or total_due - net <= max(level or 0 for level in unrest)
        if net == total_due or (net < total_due and may_be_lower):
            return True
        bonus, bonus_due = _bonuses(shown), _bonuses(due.values())
        if bonus and net - bonus <= total_due - bonus_due and (not bonus_due or (has_others and bonus >= bonus_due)):
            return True
        has_one_term = self.order.check is not None and len(self.order.check.modifiers) == 1
        return has_others and has_one_term and not self.order.effects and net < 0

    def _corrected_total(self, total: int | None) -> int | None:
        """Returns the total less whatever penalty the post left out, and warns of that."""
        due, shown = self._due_modifiers(), self._shown_modifiers()
        if due is None or shown is None:
            self.unchecked.append("the penalty for the Wealth gained")
            return total
        if self._may_be_right(due, shown):
            return total
        total_due, net = sum(due.values()), sum(shown)
        why = ", ".join(f"{value:+} for {cause}" for cause, value in due.items() if value) or "no penalty"
        self.warn(f"The Tax Unrest check is at {total_due:+} ({why}), but the post shows {net:+}.")
        return None if total is None else total - max(0, net - total_due)

    def check(self) -> None:
        if self.state.is_tax_unrest_due is False:
            self.violation("No Wealth was raised in taxes, so there is no Tax Unrest check.", sure=False)
            return
        posted = self.read_total()
        total = self._corrected_total(posted)
        if total != self.roll.total:
            self.roll = replace(self.roll, total=total, adjusted=True)
        passed, change = self.open_result(total), self.figures["unrest"]["tax"]
        if passed is not None and not self.findings:
            self.compare_unrest(f"A {'passed' if passed else 'failed'} Tax Unrest check", 0 if passed else change)
        due, taken_off = (self._due_modifiers() or {}).values(), (posted or 0) - (total or 0)
        self.unrest_change = change if self.decide_check(passed, "loyalty", due, taken_off) is False else 0
