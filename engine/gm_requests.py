"""What a round still needs from the GM: rolls, and answers where the rules leave a choice."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from itertools import product

from engine.rulings import Ruling
from grammar.reading import Roll

# The parts of a modifier, each as its name and value.
Parts = tuple[tuple[str, int], ...]
YES, NO = "yes", "no"
# No vowels, so that a code spells no word; no digits, so that it is never taken for a region or a roll.
_LETTERS = "BCFGHJKLMNPQRSTVWXZ"


def short_code(*parts: object) -> str:
    """Returns five letters that stand for `parts`. Codes are stored and posted, so the `repr` must never change."""
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in sha256(repr(parts).encode()).digest()[:5])


def has_code(label: str) -> bool:
    """Returns whether a roll's label has the code of a request."""
    return bool(re.search(rf"\b[{_LETTERS}]{{5}}\b", label.upper()))


def dice_parts(dice: str) -> tuple[int, int, int]:
    """Returns how many dice like "2d6" or "3d6b2" are rolled, their sides, and how many are kept."""
    count, sides, *kept = map(int, re.split("[dbk]", dice))
    return count, sides, kept[0] if kept else count


def dice_range(dice: str) -> tuple[int, int]:
    """Returns the lowest and the highest total of some dice."""
    _, sides, kept = dice_parts(dice)
    return kept, kept * sides


def sum_parts(parts: Iterable[tuple[str, int]]) -> int:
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
class RequestedRoll:
    """A roll that the GM is asked to make. `lacks` names a score that the GM must add, as the ledger lacks it."""

    code: str
    label: str
    dice: str
    modifier: int
    private: bool = False
    lacks: str | None = None


@dataclass(frozen=True)
class Question:
    """A choice that the GM is asked to make."""

    code: str
    text: str
    options: tuple[str, ...]


@lru_cache(maxsize=8192)
def codes_in(roll: Roll) -> list[str]:
    """Returns the codes of the requests that a posted roll answers."""
    low, high = dice_range(roll.dice)
    # A total that the dice cannot show most likely has its modifiers in it already.
    is_possible = roll.total is not None and low <= roll.total - roll.modifier <= high
    return re.findall(r"\b[A-Z]{5}\b", roll.label.upper()) if is_possible else []


class GmRequests:
    """Collects a round's open `rolls` and `questions`. None is listed before the close, as orders may still change.

    In a run that `looks_ahead`, a pack goes on past the dice that are missing, to ask for all that may follow them.
    Only the `rolls` of such a run are used. `wanted` has the code of every request, open or not.
    `pasted_ids` gives, by a post's id, those that it had if it was pasted before its page came in.
    """

    def __init__(
        self,
        round_: int,
        closed: bool,
        rulings: Sequence[Ruling],
        posted: Iterable[Roll],
        earlier: Iterable[Ruling],
        pasted_ids: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._round, self._closed, self.looks_ahead, self._pasted_ids = round_, closed, False, pasted_ids or {}
        self._answers = {ruling.code: ruling.value for ruling in (*earlier, *rulings) if ruling.kind == "answer"}
        self._made: dict[tuple[str, str], Roll] = {}
        for roll in posted:
            for word in codes_in(roll):
                self._made.setdefault((word, roll.dice), roll)
        self._made |= {(str(r.code), r.terms["dice"]): Roll(**r.terms) for r in rulings if r.kind == "roll"}
        self.wanted: set[str] = set()
        self.rolls: dict[str, RequestedRoll] = {}
        self.questions: dict[str, Question] = {}

    def _forms(self, part: object) -> Iterable[object]:
        """Returns a part of a key as it is, and then as it was while any of the posts in it was only pasted."""
        if type(part) is tuple:
            return product(*map(self._forms, part))
        return (part, *self._pasted_ids.get(part, ())) if isinstance(part, str) else (part,)

    def _codes(self, key: Sequence[object]) -> list[str]:
        """Returns a request's code, and then the others under which the GM may have met it."""
        codes = [short_code(self._round, *form) for form in product(*map(self._forms, key))]
        self.wanted.update(codes)
        return codes

    def request_roll(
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
        """Returns the GM's roll with `parts` added, or asks for it and returns None.

        `key` must be the same on every run. A `bare` roll is asked for before its modifiers are settled.
        """
        codes, parts = self._codes(key), tuple(part for part in parts if part[1])
        code, made = codes[0], next((self._made[each, dice] for each in codes if (each, dice) in self._made), None)
        if made is None or made.total is None:
            if self._closed:
                self.rolls[code] = RequestedRoll(code, label, dice, 0 if bare else sum_parts(parts), private, lacks)
            return None
        natural = made.total - made.modifier
        return Sum(label, made.total) if lacks else Sum(label, natural + sum_parts(parts), dice, natural, parts)

    def ask(self, key: Sequence[object], text: str, *options: str) -> str | None:
        """Returns the option that the GM chose, or the only one. Otherwise asks the question and returns None."""
        code = self._codes(key)[0]
        answer = options[0] if len(options) == 1 else self.answer_to(key)
        if answer in options:
            return answer
        if self._closed:
            self.questions[code] = Question(code, text, options)
        return None

    def answer_to(self, key: Sequence[object]) -> str | None:
        """Returns the GM's answer to a question, which they may give without being asked."""
        return next((self._answers[code] for code in self._codes(key) if code in self._answers), None)

    def confirm(self, key: Sequence[object], text: str) -> bool | None:
        """Asks the GM for a yes or a no. Returns None until there is an answer."""
        answer = self.ask(key, text, YES, NO)
        return None if answer is None else answer == YES

    def ask_once(self, key: Sequence[object], text: str, *options: str) -> str | None:
        """Like `ask`, for a question whose answer also holds in later rounds. It need not wait for the close."""
        code = short_code(*key)
        if (answer := self._answers.get(code)) in options:
            return answer
        self.questions.setdefault(code, Question(code, text, options))
        return None

    def answer_about_rules(self, key: str) -> str | None:
        """Returns the GM's answer, from this round or an earlier one, to a question about the rules."""
        return self._answers.get(short_code(key))

    def ask_about_rules(self, key: str, text: str, *options: str) -> None:
        """Asks about the rules. No order can change that question, so it need not wait for the close."""
        self.questions[short_code(key)] = Question(short_code(key), text, options)
