"""Espionage, lieutenants and ambassadors."""

from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.rolled import RolledAction
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.orders import AmbassadorOrder, AppointOrder, HostOrder, Slot


class Espionage(RolledAction):
    def check_slot(self) -> None:
        if self.order.slot is not Slot.FREE:
            super().check_slot()
            return
        domain = self.domain
        count, granted = self.take_slot("espionage"), domain.sum_of_works("espionage")
        if count > granted and (domain.works or domain.lists_all("works") or domain.lacks("Oracle")):
            message = f"This is free Espionage {count}, and the domain's Oracles and Academies give {granted}."
            self.violation(message, sure=domain.lists_all("works"), code="over-budget")
        elif count > granted:
            self.unchecked.append("whether an Oracle or a Great Academy makes it free")


class AppointLieutenant(BirthrightHandler):
    order: AppointOrder

    def check_order(self) -> None:
        has, cap = self.paying_row.number("lieutenants"), self.domain.lieutenant_cap
        self.require_room("lieutenants", has, self.order.count, cap, "the regent's modifiers allow")
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "lieutenants", self.order.count)


class TrainLieutenant(BirthrightHandler):
    """Training is a free action, and no lieutenant's action, whatever it is posted as."""

    takes_slot = False

    def check_order(self) -> None:
        self.pay(self.entry.rule.name, None)


class SendAmbassador(BirthrightHandler):
    order: AmbassadorOrder

    def _check_hosts_court(self) -> None:
        """Checks for room at the host's court, by the ledger or else by the order."""
        host = self.other_player and self.opening.row("realms", self.other_player)
        level, hosted = (host.number(column) if host else None for column in ("court", "ambassadors"))
        hosted = self.order.hosted if hosted is None else hosted
        level = self.order.court if level is None else level
        self.require_room("ambassadors at that court", hosted, 1, level, "its level is")

    def check_order(self) -> None:
        refused = self.order.is_refused
        self.assume("the host permits it", "An ambassador needs the permission of the host.", unless=refused)
        self._check_hosts_court()
        for key, due in self.figures["ambassador_upkeep"].items():
            if dict(self.order.upkeep).get(key, due) != due:
                self.warn(f"An ambassador's upkeep is {self.format_price({key: due})} a season.")
        self.pay_for_action()

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "sent", 1)


class HostAmbassador(BirthrightHandler):
    order: HostOrder
    is_minor = may_take_action = True

    def check_order(self) -> None:
        count, hosted = self.order.count, self.paying_row.number("ambassadors")
        self.details["thing"] = "an ambassador" if count == 1 else f"{count} ambassadors"
        hosted = self.order.hosted if hosted is None else hosted
        self.require_room("ambassadors", hosted, count, self.domain.court, "the court's level is")

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "ambassadors", self.order.count)
