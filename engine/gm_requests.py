"""What a round still needs from the GM: rolls, and answers where the rules leave a choice."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from engine.rulings import Ruling
from grammar.reading import Roll

Parts = tuple[tuple[str, int], ...]
# No vowels, so that a code spells no word; no digits, so that it is never taken for a region or a roll.
_LETTERS = "BCFGHJKLMNPQRSTVWXZ"


def short_code(*parts: object) -> str:
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in sha256(repr(parts).encode()).digest()[:5])


def bounds(dice: str) -> tuple[int, int]:
    count, _, rest = dice.partition("d")
    sides, _, kept = rest.replace("k", "b").partition("b")
    return int(kept or count), int(kept or count) * int(sides)


def added(parts: Iterable[tuple[str, int]]) -> int:
    return sum(value for _, value in parts)


@dataclass(frozen=True)
class Sum:
    """A roll with all that was added to it. `natural` is what the dice showed, if that is known."""

    label: str
    total: int
    dice: str = ""
    natural: int | None = None
    parts: Parts = ()


@dataclass(frozen=True)
class OwedRoll:
    """`lacks` names a score that the GM must add, because the ledger does not have it."""

    code: str
    label: str
    dice: str
    modifier: int
    private: bool = False
    lacks: str | None = None


@dataclass(frozen=True)
class Question:
    code: str
    text: str
    options: tuple[str, ...]


@lru_cache(maxsize=8192)
def _codes_in(roll: Roll) -> list[str]:
    """A total that the dice cannot show most likely has its modifiers in it already, so that roll answers none."""
    low, high = bounds(roll.dice)
    is_possible = roll.total is not None and low <= roll.total - roll.modifier <= high
    return re.findall(r"\b[A-Z]{5}\b", roll.label.upper()) if is_possible else []


class GmRequests:
    """Nothing is listed until the close, since any order may still change."""

    def __init__(
        self, round_: int, closed: bool, rulings: Sequence[Ruling], posted: Iterable[Roll], earlier: Iterable[Ruling]
    ) -> None:
        self._round, self._closed = round_, closed
        self._answers = {ruling.code: ruling.value for ruling in (*earlier, *rulings) if ruling.kind == "answer"}
        self._made: dict[tuple[str, str], Roll] = {}
        for roll in posted:
            for word in _codes_in(roll):
                self._made.setdefault((word, roll.dice), roll)
        self._made |= {(str(r.code), r.terms["dice"]): Roll(**r.terms) for r in rulings if r.kind == "roll"}
        self.rolls: dict[str, OwedRoll] = {}
        self.questions: dict[str, Question] = {}

    def roll(
        self,
        key: Sequence[object],
        label: str,
        dice: str,
        parts: Parts = (),
        *,
        private: bool = False,
        lacks: str | None = None,
        bare: bool = False,
    ) -> Sum | None:
        """`key` must say the same on every run. A `bare` roll is asked for before its modifiers are settled."""
        code, parts = short_code(self._round, *key), tuple(part for part in parts if part[1])
        made = self._made.get((code, dice))
        if made is None or made.total is None:
            if self._closed:
                self.rolls[code] = OwedRoll(code, label, dice, 0 if bare else added(parts), private, lacks)
            return None
        natural = made.total - made.modifier
        if lacks:
            return Sum(label, made.total)
        return Sum(label, natural + added(parts), dice, natural, parts)

    def ask(self, key: Sequence[object], text: str, *options: str) -> str | None:
        code = short_code(self._round, *key)
        if len(options) == 1 or self._answers.get(code) in options:
            return options[0] if len(options) == 1 else self._answers[code]
        if self._closed:
            self.questions[code] = Question(code, text, options)
        return None

    def answer_for_the_game(self, key: str) -> str | None:
        """Returns what the GM has said, in this round or an earlier one, to `ask_for_the_game`."""
        return self._answers.get(short_code(key))

    def ask_for_the_game(self, key: str, text: str, *options: str) -> None:
        """Asks about the rules. No order can change that question, so it need not wait for the close."""
        self.questions[short_code(key)] = Question(short_code(key), text, options)
