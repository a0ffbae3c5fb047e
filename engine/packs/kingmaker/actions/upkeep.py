"""The steps of the Upkeep phase."""

from fractions import Fraction

from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import IN_KINGDOM, KingmakerHandler, as_bp
from engine.packs.kingmaker.orders import ConsumptionOrder, HexLossOrder, StabilityOrder
from engine.resolve.priced import balance, set_balance
from engine.rules.catalogue import format_number


class UpkeepStep(KingmakerHandler):
    def check(self) -> None:
        if why := self.state.no_upkeep_reason:
            self.violation(f"There is no Upkeep phase {why}.")
        else:
            self.check_step()

    def check_step(self) -> None:
        """Checks the step, in a month that has an Upkeep phase."""


class StabilityCheck(UpkeepStep):
    order: StabilityOrder

    def check_step(self) -> None:
        total, setting, base = self.read_total(), self.pack.chosen("stability_failure"), self.figures["presets"]
        open_result, posted = self.open_result(total), self.posted_unrest_change()
        badly = total is not None and self.target_dc and self.target_dc - total >= base["bad_failure"]["by"]
        failure = {"base": base["bad_failure"]["unrest"] if badly else 0, "posted": max(0, posted or 0)}.get(setting, 0)
        if open_result:
            self.compare_unrest("A successful Stability check", self.figures["unrest"]["stability"])
        elif open_result is False:
            self.compare_unrest("This failed Stability check", failure)
        passed = self.decide_check(open_result, "stability")
        self.unrest_change = self.figures["unrest"]["stability"] if passed else failure
        claimed = setting == "posted" and self.order.gained_bp == base["calm_bp"]
        if passed and self.kingdom.number("unrest") == 0 and (setting == "base" or claimed):
            self.cost = {"wealth": Fraction(-base["calm_bp"])}


class Consumption(UpkeepStep):
    order: ConsumptionOrder

    def _posted_sums(self, known: int | None, wealth: Fraction | None) -> tuple[Fraction | None, tuple[Fraction, ...]]:
        """Returns what the post says that Consumption is, and what it pays, without the treasury's balance."""
        order = self.order
        if order.subtraction:
            whole, part = order.subtraction
            if whole == wealth or (whole > 2 * part if known is None else part == known):
                return part, (part,)
        due = order.stated if known is None else known
        is_balance = due and wealth is not None and set(order.paid) == {wealth - due}
        return order.stated, (order.stated,) if order.stated is not None and is_balance else order.paid

    def check_step(self) -> None:
        known, wealth = self.kingdom.number("consumption"), balance(self.kingdom, "wealth")
        stated, paid = self._posted_sums(known, wealth)
        due = next((each for each in (known, stated, *paid) if each is not None), None)
        if due is None:
            self.needs_value("the kingdom's Consumption", IN_KINGDOM)
            return
        if labor := self.order.labor:
            message = f"Consumption comes from the treasury, but the post pays {format_number(labor)} Labor toward it."
            self.warn(message, "wrong-price")
        elif paid and due not in paid:
            self.warn(f"Consumption is {as_bp(due)}, but the post pays {as_bp(paid[0])}.", "wrong-price")
        self.cost, self.details["paid"] = {"wealth": Fraction(due)}, as_bp(due)
        if wealth is not None and wealth < due:
            posted = max(0, self.posted_unrest_change() or 0)
            choices = {"base": self.figures["presets"]["debt_unrest"], "posted": posted}
            self.unrest_change = choices.get(self.pack.chosen("stability_failure"), 0)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        if self.cost is None:
            set_balance(writer, self.kingdom, "wealth", None)


class HexLoss(UpkeepStep):
    """Checks what a post says of a lost hex. Where Unrest is known, `settle_upkeep` has taken the hex already."""

    order: HexLossOrder

    def check_step(self) -> None:
        limit, count = self.figures["unrest"]["loses_hex"], self.order.count
        if self.tally.loses_hex is False:
            self.violation(f"A hex is lost only at Unrest {limit} or more.", sure=False)
        elif count > 1:
            self.warn(f"Unrest costs one hex a month, not {count}.")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.tally.loses_hex is None:
            writer.add(self.kingdom, "size", -1)


class Assassin(UpkeepStep):
    def check_step(self) -> None:
        if self.kingdom.flag("assassin") is False:
            self.violation("The kingdom has no Royal Assassin.")
            return
        self.unrest_change = self.figures["unrest"]["assassin"]
        effect = next((each.value for each in self.order.effects if each.stat is None), self.unrest_change)
        if effect < self.unrest_change:
            self.warn(f"The Royal Assassin changes Unrest by {self.unrest_change}, not by {effect}.")
        else:
            self.compare_unrest("The Royal Assassin", self.unrest_change)
