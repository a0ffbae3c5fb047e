"""The Upkeep phase, the steps that a post leaves out, and those that only the GM can work out."""

from fractions import Fraction

from engine.ledger.writer import LedgerWriter
from engine.packs.kingmaker.handler import IN_KINGDOM, KingmakerHandler
from engine.resolve.priced import balance, set_balance
from engine.rules.catalogue import figure


class UpkeepStep(KingmakerHandler):
    def check(self) -> None:
        if why := self.state.no_upkeep_reason:
            self.violation(f"There is no Upkeep phase {why}.", code="needs-unmet")
        else:
            self.work_out()

    def work_out(self) -> None:
        """For a month that has an Upkeep phase."""


class Stability(UpkeepStep):
    def work_out(self) -> None:
        total, setting, base = self.total(), self.pack.chosen("stability_failure"), self.rule("presets")
        open_result, posted = self.passes(total), self.posted_unrest()
        dc = self.entry.targets and self.entry.targets[0]
        badly = total is not None and dc and dc - total >= base["bad_failure"]["by"]
        failure = {"base": base["bad_failure"]["unrest"] if badly else 0, "posted": max(0, posted or 0)}.get(setting, 0)
        if open_result:
            self.compare_unrest("A successful Stability check", self.rule("unrest")["stability"])
        elif open_result is False:
            self.compare_unrest("This failed Stability check", failure)
        passed = self.settle(open_result, "stability")
        self.unrest = self.rule("unrest")["stability"] if passed else failure
        claimed = setting == "posted" and self.told.first("bp", "wealth") == base["calm_bp"]
        if passed and self.paying_row.number("unrest") == 0 and (setting == "base" or claimed):
            self.cost = {"wealth": Fraction(-base["calm_bp"])}


class Consumption(UpkeepStep):
    def work_out(self) -> None:
        stated, sums = self.told.named("consumption"), self.told.sums("bp", "wealth")
        bare = [f for f in self.told.named("number") if f.follows("PAY") or f.precedes("CONSUMPTION")]
        paid = next((f.value for f in (*sums, *bare, *stated)), None)
        due: Fraction | int | None = self.paying_row.number("consumption")
        if due is None:
            due = stated[0].value if stated else paid
        if due is None:
            self.needs_value("the kingdom's Consumption", IN_KINGDOM)
            return
        if labor := self.told.first("labor") or next((f.value for f in stated if f.about == "labor"), None):
            message = f"Consumption comes from the treasury, but the post pays {figure(labor)} Labor toward it."
            self.add_finding("wrong-price", "warning", message)
        elif paid is not None and due not in (paid, sums[-1].value if sums else paid):
            self.add_finding(
                "wrong-price", "warning", f"Consumption is {self.bp(due)}, but the post pays {self.bp(paid)}."
            )
        self.cost, self.details["paid"] = {"wealth": Fraction(due)}, self.bp(due)
        if (wealth := balance(self.paying_row, "wealth")) is not None and wealth < due:
            choices = {"base": self.rule("presets")["debt_unrest"], "posted": max(0, self.posted_unrest() or 0)}
            self.unrest = choices.get(self.pack.chosen("stability_failure"), 0)

    def on_success(self, writer: LedgerWriter) -> None:
        super().on_success(writer)
        if self.cost is None:
            set_balance(writer, self.paying_row, "wealth", None)


class HexLoss(UpkeepStep):
    """The month takes the hex itself, whether or not a post says so."""

    def work_out(self) -> None:
        limit, count = self.rule("unrest")["loses_hex"], next((f.value for f in self.told.named("hexes")), 1)
        if self.tally.loses_hex is False:
            self.violation(f"A hex is lost only at Unrest {limit} or more.", sure=False, code="needs-unmet")
        elif count > 1 and not self.told.has("INTO", "LEFT"):
            self.misstates(f"Unrest costs one hex a month, not {figure(count)}.")

    def on_success(self, writer: LedgerWriter) -> None:
        if self.tally.loses_hex is None:
            writer.add(self.paying_row, "size", -1)


class Assassin(UpkeepStep):
    def work_out(self) -> None:
        if self.paying_row.flag("assassin") is False:
            self.violation("The kingdom has no Royal Assassin.", code="needs-unmet")
            return
        self.unrest = self.rule("unrest")["assassin"]
        effect = next((int(f.value) for f in self.told.named("effect") if f.about is None), self.unrest)
        if effect < self.unrest:
            self.misstates(f"The Royal Assassin changes Unrest by {self.unrest}, not by {effect}.")
        else:
            self.compare_unrest("The Royal Assassin", self.unrest)


class Skip(KingmakerHandler):
    def check(self) -> None:
        step, month, size = self.action.thing, self.paying_row.number("month"), self.paying_row.number("size")
        has_upkeep = not self.state.no_upkeep_reason
        if step in ("upkeep", "stability") and has_upkeep and size != 0 and month is not None:
            if size is None and self.told.has("HEX"):
                self.unchecked.append("whether the kingdom has no hexes")
            else:
                self.violation("Upkeep is skipped only in the first month, or with no hexes.", code="needs-unmet")
        elif step == "consumption" and has_upkeep and (due := self.paying_row.number("consumption")):
            self.violation(f"Consumption of {self.bp(due)} must be paid.", code="needs-unmet")
        elif step == "hex-loss" and self.tally.loses_hex:
            limit = self.rule("unrest")["loses_hex"]
            self.misstates(f"Unrest is {limit} or more before the Royal Assassin acts, so a hex is lost.")
        elif step == "tax-unrest" and self.state.is_tax_unrest_due:
            self.violation("The treasury gained Wealth, so a Tax Unrest check is due.", code="needs-unmet")


class KeepLabor(KingmakerHandler):
    def check(self) -> None:
        self.violation("Labor lasts one month. What is not used then cannot be kept.", sure=False, code="over-limit")


class Event(KingmakerHandler):
    def check(self) -> None:
        total = self.total()
        self.details["roll"] = "" if total is None else f", on a roll of {total}"
        if self.told.has("CURRENCY", "UNREST", "HEX", "TREASURY"):
            self.state.uncertain |= {"wealth", "labor", "unrest", "size"}


class Edict(KingmakerHandler):
    def check(self) -> None:
        self.details["deed"] = f"“{self.action.wording}”"
        if self.told.has("CURRENCY", "UNREST"):
            self.state.uncertain |= {"wealth", "unrest"}
