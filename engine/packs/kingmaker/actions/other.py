"""The steps that a post leaves out, and those that only the GM can work out."""

from engine.packs.kingmaker.handler import KingmakerHandler, as_bp
from engine.packs.kingmaker.ids import ActionId
from engine.packs.kingmaker.orders import NarratedOrder, SkipOrder


class SkipStep(KingmakerHandler):
    """Checks that a step which the post says it leaves out, or the whole Upkeep phase, may be left out."""

    order: SkipOrder

    def check(self) -> None:
        step, month, size = self.action.thing, self.kingdom.number("month"), self.kingdom.number("size")
        has_upkeep = not self.state.no_upkeep_reason
        if step in ("upkeep", ActionId.STABILITY) and has_upkeep and size != 0 and month is not None:
            if size is None and self.order.pleads_no_hexes:
                self.unchecked.append("whether the kingdom has no hexes")
            else:
                self.violation("Upkeep is skipped only in the first month, or with no hexes.")
        elif step == ActionId.CONSUMPTION and has_upkeep and (due := self.kingdom.number("consumption")):
            self.violation(f"Consumption of {as_bp(due)} must be paid.")
        elif step == ActionId.TAX_UNREST and self.state.is_tax_unrest_due:
            self.violation("The treasury gained Wealth, so a Tax Unrest check is due.")


class KeepLabor(KingmakerHandler):
    def check(self) -> None:
        self.violation("Labor lasts one month. What is not used then cannot be kept.", sure=False, code="over-limit")


class KingdomEvent(KingmakerHandler):
    order: NarratedOrder

    def check(self) -> None:
        total = self.read_total()
        self.details["roll"] = "" if total is None else f", on a roll of {total}"
        if self.order.changes_figures:
            self.state.uncertain |= {"wealth", "labor", "unrest", "size"}


class Edict(KingmakerHandler):
    """Reports an edict, or a change of leaders, in the post's own words."""

    order: NarratedOrder

    def check(self) -> None:
        self.details["deed"] = f"“{self.action.wording}”"
        if self.order.changes_figures:
            self.state.uncertain |= {"wealth", "unrest"}
