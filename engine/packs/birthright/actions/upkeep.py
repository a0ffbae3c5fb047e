"""The upkeep that a post declares."""

from collections.abc import Iterator
from fractions import Fraction

from engine.packs.birthright.handler import BirthrightHandler
from engine.packs.birthright.lookups.domain import Work
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.mentions import grade_at, is_work, troops_in
from engine.packs.birthright.reading.sums import Sums
from engine.resolve.priced import balance
from engine.rules.catalogue import money, sum_money
from grammar.lexer.words import Word
from grammar.reading import Money


def _paid_groups(clause: Clause) -> Iterator[Clause]:
    """Yields each run of a list's items that ends on a sum of money."""
    words: list[Word] = []
    is_summed = len(clause.where("MONEY")) > 2 and clause.where("PLUS")
    for item in clause.items("PLUS", "EQUALS") if is_summed else clause.items():
        words += item.words
        if any(not item.follows(at, "USUAL") for at in item.where("MONEY")):
            yield Clause(words, clause.vocabulary)
            words = []


class DeclaredUpkeep(BirthrightHandler):
    """Checks a post's figures for upkeep, and charges nothing: the season's end charges for what is in the tables."""

    takes_slot = False

    def _work_upkeep(self, group: Clause, at: int) -> Money | None:
        word = group.words[at]
        thing = self.pack.catalogue["work"][str(word.means("WORK"))]
        owned = [work for work, _ in self.domain.works_of(thing.id)]
        known = owned[0] if owned else Work(thing)
        count, level = group.value_at(at, "count"), group.value_at(at, "gauge")
        work = Work(thing, grade_at(group, at) or known.grade, known.level if level is None else level)
        is_plural = word.key.endswith("s") and not thing.name.endswith("s")
        is_uncounted = count is None and (is_plural or (group.is_at(at + 1, "KEEP") and len(owned) > 1))
        return money(due, count or 1) if (due := work.upkeep(self.opening)) and not is_uncounted else None

    def _ambassador_upkeep(self, group: Clause, at: int, currency: str) -> Money | None:
        # "Ambassador upkeep" may be for any number of them.
        is_one = not (group.is_at(at + 1, "KEEP") or group.words[at].key.endswith("s"))
        count = group.value_at(at, "count") or (1 if is_one else self.realm.number("sent"))
        return money({currency: self.figures["ambassador_upkeep"][currency]}, count) if count else None

    def _troop_upkeep(self, group: Clause, kind: str, count: int) -> Money | None:
        troop = self.pack.catalogue["troop"].get(kind)
        quotes = [quote for quote in self.quotes_on(troop) if quote.where("KEEP")] if troop else []
        quoted = next((quote.amount(at) for quote in quotes for at in quote.where("MONEY")), None)
        usual = (troop and balance(self.prices_row(troop.name), "upkeep")) or Sums(group).first("usual") or quoted
        share = Fraction(str(self.figures["reserve_share"])) if group.where("RESERVE") else 1
        return money({"gb": usual}, count * share) if usual else None

    def _dues(self, group: Clause, currency: str) -> Iterator[Money | None]:
        """Yields the upkeep of each thing that is named, or None where it is not known."""
        for at, word in enumerate(group.words):
            if is_work(group, at):
                yield self._work_upkeep(group, at)
            elif word.means("TALLY") == "ambassadors":
                yield self._ambassador_upkeep(group, at, currency)
        for kind, count, _ in list(troops_in(group))[:1]:
            yield self._troop_upkeep(group, kind, count)

    def _compare_group(self, group: Clause) -> bool:
        """Compares a group's sum with the upkeep of what it names. Returns whether it pays for something named."""
        sums = [at for at in group.where("MONEY") if not (group.follows(at, "USUAL") or group.is_at(at + 1, "USUAL"))]
        if not sums:
            return False
        currency, posted = group.currency(sums[-1]), group.amount(sums[-1])
        dues = list(self._dues(group, currency))
        due = sum_money(filter(None, dues))
        is_rate = group.is_at(sums[-1] + 1, "PER") and not group.is_at(sums[-1] + 2, "PERIOD")
        least = due.get(currency, Fraction())
        if due and not is_rate and (posted < least or (posted > least and None not in dues)):
            says = self.format_price({currency: posted})
            self.warn(f"That upkeep is {self.format_price(due)}, but the post says {says}.")
        return bool(dues)

    def check_order(self) -> None:
        groups = list(_paid_groups(self.order.clause))
        itemised = [self._compare_group(group) for group in groups]
        if any(itemised) or len(self.state.handlers(DeclaredUpkeep, self.player)) > 1:
            return
        sums = ({group.currency(at): group.amount(at)} for group in groups for at in group.where("MONEY")[-1:])
        declared = sum_money(sums)
        due = self.domain.upkeep
        paid_in_rp = declared.get("rp", 0) >= self.figures["ambassador_upkeep"]["rp"] and self.realm.number("sent")
        is_short = any(declared.get(key, 0) < amount for key, amount in due.items() if key in declared or key == "gb")
        if is_short and not paid_in_rp:
            says = self.format_price(declared)
            self.warn(f"The listed upkeep alone is {self.format_price(due)}, but the post says {says}.")
