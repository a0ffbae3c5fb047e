"""Reads all that a post says of one step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from engine.packs.kingmaker.orders import Effect
from engine.packs.kingmaker.reading.checks import ShownCheck, results_in, rolls_in, total_in_words, with_dcs_and_claims
from engine.packs.kingmaker.reading.figures import StepFigure, figures_in
from grammar.lexer.cues import cues_in
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words
from grammar.phrases.figures import FigureSpan

_ROLLED = ("stability", "tax", "tax-unrest", "festival")
_BREAK = Word(".", ".", 0, 0, ("BREAK", "STOP", "MARK"))


def effect_of(figure: StepFigure) -> Effect:
    return Effect(figure.about, int(figure.value), figure.near("LASTING"))


@dataclass(frozen=True)
class StepFacts(FigureSpan[StepFigure]):
    """What a post says of one step. `words` and `figures` leave out the rolls, which are in `checks`.

    The word `at` names the step or its thing.
    """

    words: Sequence[Word]
    figures: Sequence[StepFigure]
    checks: Sequence[ShownCheck]
    cues: frozenset[str]
    at: int = 0

    @property
    def effects(self) -> tuple[Effect, ...]:
        return tuple(map(effect_of, self.named("effect")))

    def _is_balance(self, figure: StepFigure) -> bool:
        """Returns whether it is like "leaving 4 Wealth" or "current BP: 4": in hand, and not paid or gained."""
        at = figure.start
        if figure.name == "gp" or (figure.follows("PAY") and not self.is_at(at - 1, "CURRENT")):
            return False
        # "Wealth: 2" and "Wealth +2" may be a price or a gain, but "Wealth 9" is a balance.
        is_labelled = self.is_at(at, "CURRENCY") and (
            not figure.has("COLON", "PLUS")
            or self.is_at(at - 1, "TREASURY", *(("KINGDOM", "COMING") if figure.name == "bp" else ()))
        )
        is_reached = self.is_at(at - 1, "AT", "INTO") and self.is_at(at - 2, "CURRENT", "REACHES")
        is_current = self.is_at(at - 1, "CURRENT") or is_labelled or (is_reached and not self.is_at(at - 3, "ROUNDS"))
        is_left = figure.precedes("LEFT") and not figure.precedes("OPEN", "AND")
        return is_current or is_left or figure.follows("LEFT", "HAVE")

    @cached_property
    def _changing_hands(self) -> list[StepFigure]:
        found: list[StepFigure] = []
        balance, so_far = None, Fraction(0)
        # In "Library | -3 | 9 Wealth" the bare figure is what changes hands.
        bare = (f for f in self.named("effect") if f.end == f.start + 2 and self.is_at(f.end, "SEPARATOR", "COMMA"))
        balances_from = next((figure.end for figure in bare if figure.about is None), len(self.words))
        for figure in self.named("wealth", "labor", "bp", "gp", "treasury", "consumption"):
            goes_on = balance is not None and figure.name == "labor" and figure.start - balance.start < 6
            # In "2 BP => 21 BP" the second sum is too large to be a total of those before it.
            follows_sum = self.is_at(figure.start - 2, "CURRENCY") or (found and found[-1].name == "consumption")
            is_result = follows_sum and self.is_at(figure.start - 1, "ARROW") and figure.name != "gp"
            is_too_large = is_result and 0 < so_far < figure.value
            is_in_hand = figure.name == "treasury" or goes_on or is_too_large or self._is_balance(figure)
            is_in_hand = is_in_hand or (
                figure.start > balances_from and figure.name != "gp" and not figure.follows("PAY")
            )
            balance = figure if is_in_hand else None
            if balance is None:
                found.append(figure)
                so_far += figure.value
        return found

    def sums(self, *currencies: str) -> list[StepFigure]:
        """Returns the sums that change hands, without those that are only in hand."""
        return [figure for figure in self._changing_hands if figure.name in currencies]

    @property
    def wealth_left(self) -> Fraction | None:
        """The 8 of "leaving 8 Wealth", "8 Wealth left" or "treasury 12 -> 8"."""
        for figure in reversed(self.named("wealth", "treasury", "moved")):
            leaves = self._is_balance(figure) and figure.near("LEFT") and not figure.follows("MORE")
            if figure.about not in ("labor", "gp") and (leaves or (figure.was is not None and figure.has("ARROW"))):
                return figure.value
        return None

    def first_sum(self, *currencies: str) -> Fraction | None:
        return next((figure.value for figure in self.sums(*currencies)), None)

    @property
    def check(self) -> ShownCheck | None:
        return self.checks[0] if self.checks else None

    @property
    def claim(self) -> bool | None:
        """Whether the post calls the step a success, or None if it does not say."""
        return self.check.check.claims_success if self.check else next(iter(results_in(self.words)), None)

    def after_roll(self, name: str) -> list[StepFigure]:
        """Returns the figures of that name that follow the roll."""
        return [figure for figure in self.named(name) if not self.check or figure.start >= self.check.end]


def step_words(parts: Iterable[Words]) -> list[Word]:
    """Joins the parts of sentences that belong to a step, with a BREAK after each."""
    return [word for part in parts for word in (*part, _BREAK)]


def read_step(all_words: Words, vocabulary: Vocabulary, step: str = "") -> StepFacts:
    """Reads the words of a step from `step_words`, or with no `step` those of the kingdom's figures."""
    checks, words = rolls_in(all_words, sums=step in _ROLLED)
    figures = figures_in(words)
    if step in _ROLLED and not any(check.is_rolled for check in checks):
        checks = [check] if (check := total_in_words(figures, next(iter(checks), None))) else []
    elif step == "event" and not checks:
        rolled = [figure for figure in figures if words[figure.start - 1] is _BREAK or figure.follows("ROLL")]
        checks = [check] if (check := total_in_words(rolled, None)) else []
    checks = list(with_dcs_and_claims(checks, words, figures))
    return StepFacts(words, figures, checks, cues_in(all_words, vocabulary))
