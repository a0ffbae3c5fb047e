"""Espionage, lieutenants and ambassadors."""

from functools import cached_property

from engine.ledger.ledger import Row
from engine.ledger.writer import LedgerWriter
from engine.packs.birthright.actions.rolled import RolledAction
from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.orders import AmbassadorOrder, AppointOrder, HostOrder, Slot


class Espionage(RolledAction):
    def check_order(self) -> None:
        if not self.sites:
            self.details["site"] = ""
        super().check_order()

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

    @property
    def host(self) -> Row | None:
        return self.state.closing.row("realms", self.other_player) if self.other_player else None

    @cached_property
    def welcome(self) -> "HostAmbassador | None":
        """The host's own order to receive this ambassador, which counts him in place of this one."""
        orders = self.state.handlers(HostAmbassador, self.other_player) if self.other_player else ()
        return next((order for order in orders if order.receives(self)), None)

    def _check_hosts_court(self) -> None:
        """Checks for room at the host's court, by the ledger or else by the order."""
        host = self.host
        level, hosted = (host.number(column) if host else None for column in ("court", "ambassadors"))
        is_counted = self.welcome is not None and self.welcome.won
        hosted = self.order.hosted if hosted is None else hosted - is_counted
        level = self.order.court if level is None else level
        court = f"the court of {self.opening.realm_name(self.other_player)}" if self.other_player else "that court"
        self.require_room(f"ambassadors at {court}", hosted, 1, level, "its level is")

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
        if self.host and not self.welcome:
            writer.add(self.host, "ambassadors", 1)


class HostAmbassador(BirthrightHandler):
    order: HostOrder
    is_minor = may_take_action = True

    def receives(self, sender: SendAmbassador) -> bool:
        """Returns whether it is for a sender's ambassador. The GM is asked if it names no player's domain."""
        if named := self.names.players(self.mention):
            return sender.player in named
        if self.realm.number("ambassadors") is None:
            return False
        text = f"{self.realm_name} receives an ambassador. Is it the one whom {sender.realm_name} sends this season?"
        return self.state.gm_requests.confirm(("same ambassador", *self.key, sender.player), text) is not False

    @cached_property
    def newcomers(self) -> int:
        """How many of its ambassadors were not counted last season, when they were sent."""
        fact, sending = self.realm.facts.get("ambassadors"), self.pack.actions["ambassador"].name
        if fact and (fact.source.what, fact.source.round) == (sending, self.state.round - 1):
            text = f"{self.realm_name} receives an ambassador. Is it the one who was sent there last season?"
            if self.state.gm_requests.confirm(("same ambassador", *self.key), text) is not False:
                return self.order.count - 1
        return self.order.count

    def check_order(self) -> None:
        count, hosted = self.order.count, self.paying_row.number("ambassadors")
        self.details["thing"] = "an ambassador" if count == 1 else f"{count} ambassadors"
        hosted = self.order.hosted if hosted is None else hosted
        self.require_room("ambassadors", hosted, self.newcomers, self.domain.court, "the court's level is")

    def on_success(self, writer: LedgerWriter) -> None:
        writer.add(self.paying_row, "ambassadors", self.newcomers)
