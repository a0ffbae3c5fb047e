"""Reads all that a post says of one step."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from engine.packs.kingmaker.reading.checks import Check, results_in, rolls_in, total_in_words, with_dcs_and_claims
from engine.packs.kingmaker.reading.figures import Figure, figures_in
from grammar.lexer.cues import cues_in
from grammar.lexer.span import WordSpan
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words

_ROLLED = ("stability", "tax", "tax-unrest", "festival")
_BREAK = Word(".", ".", 0, 0, ("STOP", "MARK"))


def _is_balance(figure: Figure) -> bool:
    """Returns whether it is like "leaving 4 Wealth": what is in hand, and not what is paid or gained."""
    if figure.name == "gp" or figure.follows("PAY"):
        return False
    return figure.follows("LEFT", "HAVE") or (figure.precedes("LEFT") and not figure.precedes("OPEN", "AND"))


@dataclass(frozen=True)
class StepFacts(WordSpan):
    """What a post says of one step. `words` and `figures` leave out the rolls, which are in `checks`."""

    words: Sequence[Word]
    figures: Sequence[Figure]
    checks: Sequence[Check]
    cues: frozenset[str]

    def named(self, *names: str) -> list[Figure]:
        return [figure for figure in self.figures if figure.name in names]

    def sums(self, *currencies: str) -> list[Figure]:
        """Returns the sums that change hands, without those that are only in hand."""
        found: list[Figure] = []
        balance = None
        for figure in self.named("wealth", "labor", "bp", "gp", "treasury"):
            goes_on = balance is not None and figure.name == "labor" and figure.at - balance.at < 6
            balance = figure if figure.name == "treasury" or _is_balance(figure) or goes_on else None
            if balance is None and figure.name in currencies:
                found.append(figure)
        return found

    @property
    def wealth_left(self) -> Fraction | None:
        """The 8 of "leaving 8 Wealth", "8 Wealth left" or "treasury 12 -> 8"."""
        for figure in reversed(self.named("wealth", "treasury", "moved")):
            leaves = _is_balance(figure) and figure.near("LEFT") and not figure.follows("MORE")
            if figure.about not in ("labor", "gp") and (leaves or (figure.was is not None and figure.has("ARROW"))):
                return figure.value
        return None

    def first_sum(self, *currencies: str) -> Fraction | None:
        return next((figure.value for figure in self.sums(*currencies)), None)

    @property
    def check(self) -> Check | None:
        return self.checks[0] if self.checks else None

    @property
    def claim(self) -> bool | None:
        """Whether the post calls the step a success, or None if it does not say."""
        return self.check.claim if self.check else next(iter(results_in(self.words)), None)

    def after_roll(self, name: str) -> list[Figure]:
        """Returns the figures of that name that follow the roll."""
        return [figure for figure in self.named(name) if not self.check or figure.at >= self.check.end]

    @property
    def is_empty(self) -> bool:
        """Whether it has no roll and no sum, like "Deposits: none" or a template's "???"."""
        return not self.checks and not any(figure.value for figure in self.sums("wealth", "labor", "bp", "gp"))


def read_step(parts: Sequence[Words], vocabulary: Vocabulary, step: str = "") -> StepFacts:
    """Reads the parts of sentences that belong to a step, or with no `step` to the kingdom's figures."""
    # "Labor for next month: 4" comes in two parts, since a plan might have begun at "for".
    broken = [word for part in parts for word in (part if part and part[0].text == "for" else (_BREAK, *part))]
    joined = [*(broken[1:] if broken[:1] == [_BREAK] else broken), _BREAK]
    checks, words = rolls_in(joined, sums=step in _ROLLED)
    figures = figures_in(words)
    if step in _ROLLED and not any(check.roll.total is not None or check.roll.faces for check in checks):
        checks = [check] if (check := total_in_words(figures, next(iter(checks), None))) else []
    checks = list(with_dcs_and_claims(checks, words, figures))
    return StepFacts(words, figures, checks, cues_in(joined, vocabulary))
