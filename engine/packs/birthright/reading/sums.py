"""What the sums of money and the signed numbers of a clause are for."""

from collections.abc import Iterator
from fractions import Fraction

from engine.packs.birthright.reading.clause import Clause
from grammar.lexer.words import Word

_AIDS = ("chapel", "library", "magic-laboratory", "alchemical-laboratory", "auditorium", "throne-room", "cathedral")


class Sums:
    """A clause's sums of money, by use and currency.

    The uses are `price`, `total`, `rate` (for a level or a unit), `usual`, `upkeep`, `income`, `cargo` and `aside`.
    """

    def __init__(self, clause: Clause) -> None:
        self._sums = [(_use_of(clause, at), clause.currency(at), clause.amount(at)) for at in clause.where("MONEY")]

    def all(self, use: str, currency: str = "gb") -> list[Fraction]:
        return [amount for its_use, its_currency, amount in self._sums if (its_use, its_currency) == (use, currency)]

    def first(self, use: str, currency: str = "gb") -> Fraction | None:
        return next(iter(self.all(use, currency)), None)

    def possible_prices(self, currency: str = "gb") -> list[Fraction]:
        """Returns all that the post could mean by its price, the likeliest first."""
        parts = self.all("price", currency)
        return self.all("total", currency)[-1:] or ([parts[-1], *parts, sum(parts, Fraction())] if parts else [])


def _use_of(clause: Clause, at: int) -> str:
    after = [word.key for word in clause.words[at + 1 : at + 3]]
    per = clause.is_at(at + 1, "PER", "SLASH", "A")
    if clause.follows(at, "KEEP") or (clause.is_at(at + 1, "KEEP") and not clause.is_at(at + 2, "MONEY", "COLON")):
        return "usual" if clause.follows(at, "USUAL") else "upkeep"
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
    if multiplied or (per and clause.is_at(at + 2, "LEVEL")):
        return "rate"
    is_total = clause.is_at(at - 1, "EQUALS", "ARROW") or "total" in (*after[:1], clause.words[at - 1].key)
    return "total" if is_total else "price"


def _modifier_source(word: Word) -> str | None:
    if word.means("WORK") in _AIDS or word.means("GAUGE") in ("charisma", "bloodline", "warcraft"):
        return word.means("WORK", "GAUGE")
    if word.means("TROOP") == "scouts" or word.means("TALLY") == "spies":
        return word.means("TROOP", "TALLY")
    if word.is_a("RACIAL", "RACE"):
        return "race"
    return "specialty" if word.is_a("SPECIALIZED") else word.means("SPECIALTY")


def _stretches(clause: Clause) -> Iterator[list[str | int]]:
    """Yields the sources and signed numbers between commas and brackets. "" first marks a comma or a close."""
    stretch: list[str | int] = []
    for at, word in enumerate(clause.words):
        if word.is_a("COMMA", "OPEN", "CLOSE", "AND", "STOP"):
            yield stretch
            stretch = [] if word.is_a("OPEN") else [""]
        elif word.is_a("QUANTITY", "NUMERAL") and clause.is_at(at - 1, "PLUS", "MINUS"):
            each = clause.is_at(at + 1, "PER")
            stretch += [] if each else [-word.value if clause.is_at(at - 1, "MINUS") else word.value]
        elif word.is_a("QUANTITY") and word.value == 0 and clause.follows(at, "RACIAL"):
            stretch.append(0)
        elif source := _modifier_source(word):
            stretch += [source, 0] if word.is_a("RACIAL") and clause.is_at(at - 1, "WITHOUT") else [source]
    yield stretch


def read_modifiers(clause: Clause) -> dict[str, int]:
    """Returns the modifiers by source, from the like of "+2 racial", "racial +2" and "fancy Chapel (+2)"."""
    found: dict[str, int] = {}
    waiting: str | None = None
    for stretch in _stretches(clause):
        marks = [mark for mark in stretch if mark != ""]
        if marks and all(isinstance(mark, int) for mark in marks) and waiting and stretch[0] != "":
            marks.insert(0, waiting)
        step = 1 if marks and (isinstance(marks[0], int) or isinstance(marks[-1], str)) else -1
        for at, mark in enumerate(marks):
            beside = (marks[n] for n in (at + step, at - step) if 0 <= n < len(marks))
            source = next((name for name in beside if isinstance(name, str) and name not in found), None)
            if isinstance(mark, int) and source:
                found[source] = mark
        waiting = marks[-1] if marks and isinstance(marks[-1], str) and marks[-1] not in found else None
    return found
