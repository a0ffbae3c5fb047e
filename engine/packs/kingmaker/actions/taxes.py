"""The Economy check, and what follows from it: a special event, and Tax Unrest."""

from dataclasses import replace
from fractions import Fraction
from math import ceil

from engine.findings import Verdict
from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.actions.gold import item_rate, rate_modifier
from engine.packs.kingmaker.handler import KingmakerHandler
from engine.packs.kingmaker.reading.figures import Figure
from engine.resolve.priced import add_money, set_balance
from engine.rules.catalogue import figure, money


class Waiver(KingmakerHandler):
    def check(self) -> None:
        steps = self.state.steps_in(self.month, KingmakerHandler)
        rolls = [step for step in steps if step.action.id == "tax" and step.told.checks]
        late = [step for step in rolls if self.state.posted_order(step) < self.state.posted_order(self)]
        says = self.told.says
        if ("afterwards" in says and "beforehand" not in says) or (
            late and "beforehand" not in says and not self.tally.has_done("waiver")
        ):
            same_line = late and late[0].action.text == self.action.text and "afterwards" not in says
            message = "Taxes can be waived only before the Economy roll."
            if same_line:
                self.unchecked.append("whether the taxes were waived before the roll")
            else:
                self.violation(message, code="out-of-order")


class Tax(KingmakerHandler):
    wealth: int | None = None
    labor: int | None = None

    def _yield(self, total: int) -> int:
        needs = self.entry.targets and self.entry.targets[0]
        return 0 if needs and total < needs else max(0, ceil(total / self.rule("tax")["divisor"]))

    def _compare(self, total: int, due: int, waived: bool) -> None:
        """What the roll brings may also be told where the taxes are waived."""
        told = self.told
        after_roll = {f for name in ("wealth", "labor", "bp") for f in told.outcome(name)}
        sums = [f for f in told.sums("wealth", "labor", "bp") if f in after_roll]
        sums += [
            f
            for step in self.tally.done_of(Waiver)
            for f in step.told.sums("wealth", "labor")
            if not f.follows("DENIES", "SKIP")
        ]
        gives = {"wealth": 0 if waived else due, "labor": due}
        claims = {name: [f.value for f in sums if f.name == name] for name in gives}
        if not any(claims.values()):
            claims["labor" if waived else "wealth"] = [f.value for f in sums][:1]
        if wrong := {name: each[0] for name, each in claims.items() if each and gives[name] not in each[: 1 + waived]}:
            why = "With no taxes raised, an" if waived else "An"
            posted = " and ".join(f"{figure(value)} {name.title()}" for name, value in wrong.items())
            self.misstates(
                f"{why} Economy total of {total} gives {self.spell(money(gives))}, but the post says {posted}."
            )

    def _accounted(self) -> int:
        """Returns the total that counts, and notes the least total that would bring as much."""
        self.account_for(self.told.check, "economy")
        total = self.roll.total or 0
        self.roll = replace(self.roll, full_at=(self._yield(total) - 1) * self.rule("tax")["divisor"] + 1)
        return total

    def check(self) -> None:
        total, waived = self.total(), bool(self.tally.has_done("waiver")) or "waiver" in self.told.says
        if total is None:
            wealth, labor = self.told.first("wealth"), self.told.first("labor")
            if labor is None:
                self.wait("its roll")
                return
            self.unchecked.append("the Economy roll behind these figures")
            total = int(labor) * self.rule("tax")["divisor"]
            if wealth not in (None, 0 if waived else labor):
                self.misstates("Taxes give as much Wealth as Labor, or none if they are waived.")
        else:
            if self.pack.chosen("tax_needs_success") == "true":
                self.passes(total)
            self._compare(total, self._yield(total), waived)
            total = self._accounted()
        self.tally.taxed = 0 if waived else self._yield(total)
        self.labor = self._yield(self.with_secrets("economy", total, self._yield))
        self.wealth = 0 if waived else self.labor
        self.details["got"] = f"{self.wealth} Wealth, and " * (not waived) + f"{self.labor} Labor for next month"
        if self.entry.targets and not self.labor:
            self.decide(Verdict.FAILURE)

    def on_success(self, writer: LedgerWriter) -> None:
        if self.wealth is None or self.labor is None:
            set_balance(writer, self.paying_row, "wealth", None)
        else:
            add_money(writer, self.paying_row, {"wealth": Fraction(self.wealth)})
            self.tally.labor = Fraction(self.labor) if writer.sure else None

    def on_failure(self, writer: LedgerWriter) -> None:
        self.on_success(writer)


class Festival(KingmakerHandler):
    """It is paid for with the Labor that has just been rolled."""

    pays_to_try = True
    labor = Fraction(0)
    stat: str | None = None

    def check(self) -> None:
        wealth, labor = self.told.first("wealth"), self.told.first("labor")
        if wealth is None and labor is None:
            self.violation("A special event needs its Wealth and its Labor.", sure=False, code="order-unclear")
            return
        wealth, self.labor = wealth or Fraction(0), labor or Fraction(0)
        if wealth != self.labor:
            paid = f"{figure(wealth)} Wealth and {figure(self.labor)} Labor"
            self.violation(
                f"A special event takes equal Wealth and Labor, but the post pays {paid}.", code="wrong-price"
            )
        self.charge("The special event", money({"wealth": wealth}))
        if self.tally.labor is not None and self.labor > self.tally.labor:
            message = (
                f"The special event costs {figure(self.labor)} Labor, but the roll gave {figure(self.tally.labor)}."
            )
            self.violation(message, code="cannot-pay")
        effects = self.told.outcome("effect") or self.told.named("effect")
        gains = (f for f in effects if f.value > 0 and not f.follows("DENIES", "NIL"))
        bonus = next((f for f in gains if f.about or f.near("BONUS_WORD", "LASTING")), None)
        passed = self.passes(self.total())
        self._compare_bonus(bonus, wealth, passed)
        self.settle(passed, "stability")
        self.stat = bonus.about if bonus else None
        self.details["paid"] = self.spell({"wealth": wealth, "labor": self.labor})
        self.details["bonus"] = f"+{figure(wealth)} {(self.stat or '').title()}".strip()

    def _compare_bonus(self, bonus: Figure | None, wealth: Fraction, passed: bool | None) -> None:
        told, check = self.told, self.told.check
        won = bonus is not None and (bonus.at >= check.end if check else "hoped_for" not in told.says)
        if check:
            unchecked = "STAT" in check.label and "stability" not in told.says
        else:
            unchecked = passed is None and ("no_check" in told.says or (won and not told.has("ROLL")))
        if unchecked:
            self.violation(
                "A special event gives its bonus only after a Stability check.", sure=False, code="needs-unmet"
            )
        elif passed is False and won and not told.has("DENIES", "LOST"):
            self.add_finding("false-claim", "warning", "The Stability check fails, so the event gives no bonus.")
        elif bonus and bonus.value != wealth:
            self.misstates(f"The bonus equals the Wealth spent: +{figure(wealth)}, not +{figure(bonus.value)}.")
        elif "permanent" in told.says and not told.has("DENIES"):
            self.misstates("The bonus of a special event is temporary.")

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


class TaxUnrest(KingmakerHandler):
    def _due(self) -> dict[str, int] | None:
        """The check's modifiers, by their causes. A post that has no tax roll may still name the sums."""
        rule, sale, tally = self.rule("tax"), self.rule("sale"), self.tally
        opening = self.action.terms["opening"]
        named = [
            f for told in (self.told, opening) for f in told.sums("wealth", "bp") if told is self.told or f.near("TAX")
        ]
        taxed = (
            tally.taxed
            if tally.taxed is not None
            else next((f.value for f in named if f.near("TAX") or f.name == "wealth"), None)
        )
        if taxed is None:
            return None
        sold = (
            tally.gained["sale"]
            if tally.has_done("sale")
            else next((f.value for f in named if f.name == "bp" and not f.near("TAX") and "sale" in self.told.says), 0)
        )
        basis = taxed + (sum(tally.gained.values()) if self.pack.chosen("tax_unrest_basis") == "any" else 0)
        rate = tally.item_rate if tally.item_rate not in (None, sale["rate"]) else item_rate(self.told, sale["rate"])
        return {
            f"{figure(basis)} Wealth": -int(basis // rule["wealth_per_penalty"]),
            f"{self.bp(sold)} from items": -int(sold // rule["sales_per_penalty"]),
            f"an item tax of {rate}%": 0 if rate is None else rate_modifier(rate, sale),
        }

    def _shown(self) -> list[int] | None:
        """The modifiers that the post applies beyond Loyalty itself, or None if it may have folded them in."""
        check, base = self.told.check, self.state.opening_kingdom.number("loyalty")
        terms = [value for value, label in check.terms[1:] if "UNREST" not in label or "TAX" in label] if check else []
        said = [int(f.value) for f in self.told.named("effect") if abs(f.value) < 10 and not f.precedes("UNREST")]
        if check and len(check.terms) > 1:
            return terms
        if said:
            return (
                said[-1:]
                if len(said) > 2 and said[-1] == sum(said[:-1])
                else said[:1]
                if said[0] == sum(said[1:])
                else said
            )
        if check and check.terms and base is not None:
            return [check.terms[0][0] - base]
        itemised = any(
            len(c.terms) > 1
            for step in self.state.steps_in(self.month, KingmakerHandler)
            if step.entry.post is self.entry.post
            for c in step.told.checks
        )
        folded = self.told.has("ADDING", "PENALTY") or not check or not check.terms or not itemised
        return [] if "no_penalty" in self.told.says or not folded else None

    def _audit(self, total: int | None) -> int | None:
        """The total, less whatever penalty the post left out."""
        due, shown = self._due(), self._shown()
        if due is None or shown is None:
            self.unchecked.append("the penalty for the Wealth gained")
            return total
        owed, net = sum(due.values()), sum(shown)
        penalties = sum(value for value in shown if value < 0)
        levels = [self.paying_row.number("unrest"), self.state.opening_kingdom.number("unrest")]
        bonus_due = sum(value for value in due.values() if value > 0)
        others = self.has_other_modifiers()
        # Many tables also subtract Unrest from every check.
        fits = net == owed or (net < owed and (others or None in levels or owed - net <= max(n or 0 for n in levels)))
        bonus = net - penalties
        unrelated = penalties <= owed - bonus_due and (bonus_due == 0 or (others and bonus >= bonus_due))
        if (
            fits
            or (bonus and unrelated)
            or (
                others
                and len(self.told.check.terms if self.told.check else ()) == 1
                and not self.told.named("effect")
                and net < 0
            )
        ):
            return total
        why = ", ".join(f"{value:+} for {cause}" for cause, value in due.items() if value) or "no penalty"
        self.misstates(f"The Tax Unrest check is at {owed:+} ({why}), but the post shows {net:+}.")
        return None if total is None else total - max(0, net - owed)

    def check(self) -> None:
        if self.state.is_tax_unrest_due is False:
            self.violation(
                "No Wealth was raised in taxes, so there is no Tax Unrest check.", sure=False, code="needs-unmet"
            )
            return
        posted = self.total()
        total = self._audit(posted)
        if total != self.roll.total:
            self.roll = replace(self.roll, total=total, adjusted=True)
        passed, change = self.passes(total), self.rule("unrest")["tax"]
        if passed is not None and not self.findings:
            self.compare_unrest(f"A {'passed' if passed else 'failed'} Tax Unrest check", 0 if passed else change)
        due = sum(value for value in (self._due() or {}).values() if value > 0)
        self.unrest = change if self.settle(passed, "loyalty", due, (posted or 0) - (total or 0)) is False else 0
