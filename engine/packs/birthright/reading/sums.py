"""What the sums of money of a clause are for."""

from fractions import Fraction

from engine.packs.birthright.reading.clause import Clause


class Sums:
    """A clause's sums of money, by use and currency.

    The uses are `price`, `total`, `rate` (for a level or a unit), `usual`, `upkeep`, `usual_upkeep`, `income`,
    `cargo` and `aside`.
    """

    def __init__(self, clause: Clause) -> None:
        self._sums = [(_use_of(clause, at), clause.currency(at), clause.amount(at)) for at in clause.where("MONEY")]

    def all(self, use: str, currency: str = "gb") -> list[Fraction]:
        return [amount for its_use, its_currency, amount in self._sums if (its_use, its_currency) == (use, currency)]

    def first(self, *uses: str) -> Fraction | None:
        """Returns the first sum in GB with the first of those uses that has one."""
        return next((amount for use in uses for amount in self.all(use)), None)

    def possible_prices(self, currency: str = "gb") -> tuple[Fraction, ...]:
        """Returns all that the post could mean by its price, the likeliest first."""
        parts = self.all("price", currency)
        return tuple(self.all("total", currency)[-1:] or ([parts[-1], *parts, sum(parts, Fraction())] if parts else []))


def _use_of(clause: Clause, at: int) -> str:
    after = [word.key for word in clause.words[at + 1 : at + 3]]
    per = clause.is_at(at + 1, "PER", "SLASH", "A")
    if clause.follows(at, "KEEP") or (clause.is_at(at + 1, "KEEP") and not clause.is_at(at + 2, "MONEY", "COLON")):
        return "usual_upkeep" if clause.follows(at, "USUAL") else "upkeep"
    if clause.follows(at, "YIELD") or clause.is_at(at + 1, "YIELD"):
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
