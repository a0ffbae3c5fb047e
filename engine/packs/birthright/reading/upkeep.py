"""Reads the sums in a line of upkeep, and what each is for."""

from collections.abc import Iterator

from engine.packs.birthright.orders import Kept, KeptAmbassadors, KeptTroops, KeptWorks, Payment
from engine.packs.birthright.reading.clause import Clause
from engine.packs.birthright.reading.mentions import grade_at, is_work, troops_in
from engine.packs.birthright.reading.sums import Sums
from grammar.lexer.words import Word


def _paid_groups(clause: Clause) -> Iterator[Clause]:
    """Yields each run of a list's items that ends on a sum of money."""
    words: list[Word] = []
    is_summed = len(clause.where("MONEY")) > 2 and clause.where("PLUS")
    for item in clause.items("PLUS", "EQUALS") if is_summed else clause.items():
        words += item.words
        if any(not item.follows(at, "USUAL") for at in item.where("MONEY")):
            yield Clause(words, clause.vocabulary)
            words = []


def _kept(group: Clause) -> Iterator[Kept]:
    for at, word in enumerate(group.words):
        count, is_general = group.value_at(at, "count"), group.is_at(at + 1, "KEEP")
        if is_work(group, at):
            work = str(word.means("WORK"))
            is_plural = word.key.endswith("s") and not group.vocabulary.names["WORK"][work][0].endswith("s")
            yield KeptWorks(work, grade_at(group, at), group.value_at(at, "gauge"), count, is_plural, is_general)
        elif word.means("TALLY") == "ambassadors":
            yield KeptAmbassadors(count or (None if is_general or word.key.endswith("s") else 1))
    for kind, count, _ in list(troops_in(group))[:1]:
        yield KeptTroops(kind, count, Sums(group).first("usual_upkeep", "usual"), group.has("RESERVE"))


def read_payments(clause: Clause) -> Iterator[Payment]:
    for group in _paid_groups(clause):
        sums = group.where("MONEY")
        paid = [at for at in sums if not (group.follows(at, "USUAL") or group.is_at(at + 1, "USUAL"))]
        at = (paid or sums)[-1]
        is_rate = group.is_at(at + 1, "PER") and not group.is_at(at + 2, "PERIOD")
        yield Payment(group.currency(at), group.amount(at), is_rate, tuple(_kept(group)) if paid else ())
