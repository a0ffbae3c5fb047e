"""All that a post tells of one step."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from engine.packs.kingmaker.reading.checks import Check, described, results_in, rolls_in, total_in_words
from engine.packs.kingmaker.reading.figures import Figure, figures_in
from grammar.lexer.cues import cues_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words

ROLLED = ("stability", "tax", "tax-unrest", "festival")
_BREAK = Word(".", ".", 0, 0, ("STOP", "MARK"))


def _is_balance(figure: Figure) -> bool:
    """Like "leaving 4 Wealth": what is in hand, and not what is paid or gained."""
    if figure.name == "gp" or figure.follows("PAY"):
        return False
    return figure.follows("LEFT", "HAVE") or (figure.precedes("LEFT") and not figure.precedes("OPEN", "AND"))


@dataclass(frozen=True)
class Told:
    """`words` and `figures` leave out the rolls, which are in `checks`."""

    words: Sequence[Word]
    figures: Sequence[Figure]
    checks: Sequence[Check]
    says: frozenset[str]

    def named(self, *names: str) -> list[Figure]:
        return [figure for figure in self.figures if figure.name in names]

    def sums(self, *currencies: str) -> list[Figure]:
        """What changes hands."""
        found: list[Figure] = []
        balance = None
        for figure in self.named("wealth", "labor", "bp", "gp", "treasury"):
            goes_on = balance is not None and figure.name == "labor" and figure.at - balance.at < 6
            balance = figure if figure.name == "treasury" or _is_balance(figure) or goes_on else None
            found += [figure] * (balance is None and figure.name in currencies)
        return found

    @property
    def wealth_left(self) -> Fraction | None:
        """Of "leaving 8 Wealth", "8 Wealth left" or "treasury 12 -> 8"."""
        for figure in reversed(self.named("wealth", "treasury", "moved")):
            leaves = _is_balance(figure) and figure.near("LEFT") and not figure.follows("MORE")
            if figure.about not in ("labor", "gp") and (leaves or (figure.was is not None and figure.has("ARROW"))):
                return figure.value
        return None

    def first(self, *currencies: str) -> Fraction | None:
        return next((figure.value for figure in self.sums(*currencies)), None)

    def has(self, *kinds: str) -> bool:
        return any(word.is_a(*kinds) for word in self.words)

    @property
    def check(self) -> Check | None:
        return self.checks[0] if self.checks else None

    @property
    def claim(self) -> bool | None:
        return self.check.claim if self.check else next(iter(results_in(self.words)), None)

    def outcome(self, name: str) -> list[Figure]:
        """The figures of that name that follow the roll."""
        return [figure for figure in self.named(name) if not self.check or figure.at >= self.check.end]

    @property
    def is_idle(self) -> bool:
        """Like "Deposits: none", or a skeleton's "???"."""
        return not self.checks and not any(figure.value for figure in self.sums("wealth", "labor", "bp", "gp"))


def tell(parts: Sequence[Words], vocabulary: Vocabulary, step: str = "") -> Told:
    # "Labor for next month: 4" comes in two parts, since a plan might have begun at "for".
    broken = [word for part in parts for word in (*[_BREAK] * (not part or part[0].text != "for"), *part)]
    joined = [*broken[broken[:1] == [_BREAK] :], _BREAK]
    checks, words = rolls_in(joined, sums=step in ROLLED)
    figures = figures_in(words)
    if step in ROLLED and not any(check.roll.total is not None or check.roll.faces for check in checks):
        checks = [check] if (check := total_in_words(figures, next(iter(checks), None))) else []
    checks = list(described(checks, words, figures))
    return Told(words, figures, checks, cues_in(joined, vocabulary))
