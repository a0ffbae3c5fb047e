"""A figure and what it measures, as a game's own grammar finds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from grammar.lexer.span import WordSpan

Number = TypeVar("Number", int, Fraction)


@dataclass(frozen=True)
class Figure(Generic[Number]):
    """A number, by the `name` of its phrase and the id of what it is `about`. `start` and `end` count words."""

    name: str
    value: Number
    start: int
    end: int
    about: str | None = None


OwnFigure = TypeVar("OwnFigure", bound=Figure[Any])


class FigureSpan(WordSpan, Generic[OwnFigure]):
    """A run of words with the figures in it, from left to right."""

    figures: Sequence[OwnFigure]

    def named(self, *names: str) -> list[OwnFigure]:
        return [figure for figure in self.figures if figure.name in names]

    def figures_about(self, *subjects: str) -> list[OwnFigure]:
        return [figure for figure in self.figures if figure.about in subjects]

    def figure_at(self, at: int) -> OwnFigure | None:
        """Returns the figure that a word is part of."""
        return next((figure for figure in self.figures if figure.start <= at < figure.end), None)
