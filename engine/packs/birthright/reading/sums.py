"""What the sums of money of a clause are for."""

from fractions import Fraction
from itertools import pairwise

from engine.packs.birthright.reading.clause import Clause
from grammar.lexer.cues import stem
from grammar.lexer.span import joined, words_before

Amounts = tuple[tuple[str, Fraction], ...]
_PAYING = ("pay", "paid")
_GIVING = ("give", "gave", "given", "gift", "send", "sent", "grant", "transfer", "donat", "tribut", "repay", "repaid")


class Sums:
    """A clause's sums of money, by use and currency.

    The uses are `price`, `total`, `rate` (for a level or a unit), `usual`, `upkeep`, `usual_upkeep`, `income`,
    `cargo`, `aside`, and `gift` for one that is paid to someone.
    """

    def __init__(self, clause: Clause) -> None:
        self._clause = clause
        self._sums = [(_use_of(clause, at), clause.currency(at), clause.amount(at)) for at in clause.where("MONEY")]

    def all(self, use: str, currency: str = "gb") -> list[Fraction]:
        return [amount for its_use, its_currency, amount in self._sums if (its_use, its_currency) == (use, currency)]

    def first(self, *uses: str) -> Fraction | None:
        """Returns the first sum in GB with the first of those uses that has one."""
        return next((amount for use in uses for amount in self.all(use)), None)

    def added_up(self, *uses: str) -> Amounts:
        totals = ((key, sum((n for use in uses for n in self.all(use, key)), Fraction())) for key in ("gb", "rp"))
        return tuple((key, total) for key, total in totals if total)

    @property
    def is_plain_price(self) -> bool:
        """Whether each sum that may be a price is written as one."""
        clause = self._clause
        sums = (at for at in clause.where("MONEY") if _use_of(clause, at) in ("price", "total"))
        return all(_is_written_as_price(clause, at) for at in sums)

    def gifts(self) -> list[tuple[str, Amounts]]:
        """Returns each gift with the words that may name its receiver. "3 GB and 2 RP" is one."""
        clause = self._clause
        sums = [at for at in clause.where("MONEY") if _is_gift(clause, at)]
        firsts = [at for at in sums if at - 2 not in sums]
        joints = [n for n in clause.where("AND", "COMMA") if n + 1 not in sums or n - 1 not in sums]
        cuts = (max([a + 1, *(n for n in joints if a < n < b)]) for a, b in pairwise((-1, *firsts)))
        return [
            (joined(clause.words[a:b]), tuple((clause.currency(at), clause.amount(at)) for at in sums if a <= at < b))
            for a, b in pairwise((*cuts, len(clause.words)))
        ]

    def possible_prices(self, currency: str = "gb") -> tuple[Fraction, ...]:
        """Returns all that the post could mean by its price, the likeliest first."""
        parts = self.all("price", currency)
        return tuple(self.all("total", currency)[-1:] or ([parts[-1], *parts, sum(parts, Fraction())] if parts else []))


def _is_written_as_price(clause: Clause, at: int) -> bool:
    """Returns whether a sum is like "(2 GB)", ", 2 GB", "for 2 GB" or "it costs 2 GB", and is nobody else's money."""
    marks = clause.where("MARK")
    start = max((n + 1 for n in marks if n < at), default=0)
    own = clause.part(start, next((n for n in marks if n > at), None))
    is_bare = all(word.is_a("MONEY", "THROW", "AND") for word in own.words)
    is_called_so = own.has_cue("priced") or (at > 0 and clause.words[at - 1].key in ("for", "at"))
    return bool(is_bare or clause.depths[at] or is_called_so) and not own.has_cue("others_money", "debt")


def _is_gift(clause: Clause, at: int) -> bool:
    """Returns whether a sum goes to someone, as in "pay 5 GB to Tarn" or "send the Duke 5 GB"."""
    start = max((n + 1 for n in clause.where("BREAK") if n < at), default=0)
    before = [stem(word.key) for word in words_before(clause.words[start:], at - start, 9)]
    gives, pays = (any(key in verbs for key in before) for verbs in (_GIVING, _PAYING))
    if not (gives or pays) or clause.depths[at] or clause.is_denied(at) or clause.is_at(at + 1, "KEEP"):
        return False
    is_named = clause.is_at(at - 1, "NAME", "TITLE") and before[-1] not in (*_GIVING, *_PAYING)
    if is_named or before[-1] in ("him", "her", "them", "you"):
        return not clause.follows(at, "AT", "MONEY", reach=3) and "to" not in before[-4:]
    after = next((n for n in range(at + 1, len(clause.words)) if not clause.is_at(n, "AND", "MONEY")), at)
    if clause.words[after].key != "to" or clause.is_at(after + 1, "VERB", "KEEP"):
        return False
    return gives or clause.is_at(after + 1 + clause.is_at(after + 1, "THE"), "NAME", "TITLE", "PERSON", "POLITY")


def _use_of(clause: Clause, at: int) -> str:
    if _is_gift(clause, at):
        return "gift"
    after = [word.key for word in clause.words[at + 1 : at + 3]]
    per = clause.is_at(at + 1, "PER", "SLASH", "A")
    if clause.follows(at, "KEEP") or (clause.is_at(at + 1, "KEEP") and not clause.is_at(at + 2, "MONEY", "COLON")):
        return "usual_upkeep" if clause.follows(at, "USUAL") else "upkeep"
    if clause.follows(at, "YIELD") or clause.is_at(at + 1, "YIELD"):
        return "income"
    if clause.words[at - 1].key in ("into", "gain", "gains", "gaining"):
        return "income"
    if after == ["to", "maintain"] or (per and clause.is_at(at + 2, "PERIOD")):
        return "upkeep"
    if "cargo" in (*after, *clause.part(max(0, at - 2), at).ids_of("GAUGE")):
        return "cargo"
    if clause.follows(at, "LEFT", "ALLOWS", reach=3) or clause.is_at(at + 1, "LEFT"):
        return "aside"
    if clause.follows(at, "USUAL", reach=3) or (clause.is_at(at + 1, "USUAL") and after[0] != "instead of"):
        return "usual"
    multiplied = clause.is_at(at + 1, "PER", "X") or after[:1] == ["*"] or clause.is_at(at - 1, "X")
    by_level = (per and clause.is_at(at + 2, "LEVEL")) or (clause.is_at(at - 1, "AT") and clause.is_at(at - 2, "LEVEL"))
    if multiplied or by_level:
        return "rate"
    is_total = clause.is_at(at - 1, "EQUALS", "ARROW") or "total" in (*after[:1], clause.words[at - 1].key)
    return "total" if is_total else "price"
