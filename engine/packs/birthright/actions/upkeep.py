"""The upkeep that a post declares."""

from fractions import Fraction

from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work
from engine.packs.birthright.orders import Kept, KeptAmbassadors, KeptTroops, KeptWorks, Payment, UpkeepOrder
from engine.resolve.priced import balance
from engine.rules.catalogue import money, sum_money
from grammar.reading import Money


class DeclaredUpkeep(BirthrightHandler):
    """Checks a post's figures for upkeep, and charges nothing: the season's end charges for what is in the tables."""

    order: UpkeepOrder
    takes_slot = False

    def _work_upkeep(self, kept: KeptWorks) -> Money | None:
        thing = self.pack.catalogue["work"][kept.work]
        owned = [work for work, _ in self.domain.works_of(thing.id)]
        known = owned[0] if owned else Work(thing)
        work = Work(thing, kept.grade or known.grade, known.level if kept.level is None else kept.level)
        is_uncounted = kept.count is None and (kept.is_plural or (kept.is_general and len(owned) > 1))
        return money(due, kept.count or 1) if (due := work.upkeep(self.opening)) and not is_uncounted else None

    def _troop_upkeep(self, kept: KeptTroops) -> Money | None:
        troop, usual = self.pack.catalogue["troop"].get(kept.kind), kept.usual_upkeep
        if troop:
            usual = balance(self.prices_row(troop.name), "upkeep") or usual or self.quoted(troop, "upkeep")
        share = Fraction(str(self.figures["reserve_share"])) if kept.in_reserve else 1
        return money({"gb": usual}, kept.count * share) if usual else None

    def _due(self, kept: Kept, currency: str) -> Money | None:
        """Returns the upkeep of what is named, or None if it is not known."""
        if isinstance(kept, KeptAmbassadors):
            count = kept.count or self.realm.number("sent")
            return money({currency: self.figures["ambassador_upkeep"][currency]}, count) if count else None
        return self._work_upkeep(kept) if isinstance(kept, KeptWorks) else self._troop_upkeep(kept)

    def _compare_payment(self, payment: Payment) -> None:
        dues = [self._due(kept, payment.currency) for kept in payment.kept]
        due = sum_money(filter(None, dues))
        posted, least = payment.amount, due.get(payment.currency, Fraction())
        if due and not payment.is_rate and (posted < least or (posted > least and None not in dues)):
            says = self.format_price({payment.currency: posted})
            self.warn(f"That upkeep is {self.format_price(due)}, but the post says {says}.")

    def check_order(self) -> None:
        payments = self.order.payments
        for payment in payments:
            self._compare_payment(payment)
        is_only_line = len(self.state.handlers(DeclaredUpkeep, self.player)) == 1
        if not (payments and is_only_line) or any(payment.kept for payment in payments):
            return
        declared = sum_money({payment.currency: payment.amount} for payment in payments)
        due = self.domain.upkeep
        paid_in_rp = declared.get("rp", 0) >= self.figures["ambassador_upkeep"]["rp"] and self.realm.number("sent")
        is_short = any(declared.get(key, 0) < amount for key, amount in due.items() if key in declared or key == "gb")
        if is_short and not paid_in_rp:
            says = self.format_price(declared)
            self.warn(f"The listed upkeep alone is {self.format_price(due)}, but the post says {says}.")
