"""The figures in a stretch of a post, each with the words around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from grammar.lexer.compounds import quantity
from grammar.lexer.span import capitalized, leading, words_before
from grammar.lexer.words import Word, Words, has_kind, kinds_of
from grammar.phrases.figures import Figure
from grammar.phrases.scanner import Phrase, grammar
from grammar.prose.sentences import Sentence

_NEAR = 4
_ENDS_CLAUSE = frozenset(("QUANTITY", "COMMA", "STOP"))
_SHARES = {"half": Fraction(1, 2), "quarter": Fraction(1, 4)}
_MAP_NUMBER = re.compile(r"\d\d(?:(?![05]0)|\.(?![05]0|[27]5))\d\d")
_TERMINALS = {"%": "PERCENT", "to": "INTO", "into": "INTO"}
_EDGE = Word("", "", -1, -1, ())
_MONEY = ("wealth", "labor", "bp", "gp")


@dataclass(frozen=True)
class StepFigure(Figure[Fraction]):
    """A phrase of figures.lark. Its `name` is the phrase's, or for money the currency.

    `was` is the 3 of "from 3 to 2". `within` are the classes of its own words; `before` and `after`, those of the
    nearest words in its clause.
    """

    was: Fraction | None = None
    within: frozenset[str] = frozenset()
    before: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()

    def follows(self, *kinds: str) -> bool:
        return not self.before.isdisjoint(kinds)

    def precedes(self, *kinds: str) -> bool:
        return not self.after.isdisjoint(kinds)

    def has(self, *kinds: str) -> bool:
        return not self.within.isdisjoint(kinds)

    def near(self, *kinds: str) -> bool:
        return self.follows(*kinds) or self.has(*kinds) or self.precedes(*kinds)


def _kinds(before: Word, word: Word, after: Word) -> tuple[str, ...]:
    """Returns a word's terminals. A dash is a MINUS or a PAUSE, and 0614, 06.14 and L5 are places."""
    is_joined, is_glued = before.end == word.start and before.is_a("QUANTITY"), word.end == after.start
    if word.is_a("DASH"):
        is_sign = (is_glued and after.is_a("QUANTITY")) or word.text == "−"
        return "MINUS" if is_sign and not is_joined else "PAUSE", *word.kinds
    if word.key in ("minus", "plus") and after.is_a("QUANTITY"):
        return word.key.upper(), *(("DASH",) if word.key == "minus" else ()), *word.kinds
    if word.is_a("CURRENCY") and len(word.text) == 1 and is_glued and not is_joined:
        return ("SQUARE",) if word.is_a("SQUARE") else ("BALANCE",) if after.is_a("EQUALS") else word.kinds
    if _MAP_NUMBER.fullmatch(word.text) and not (after.is_a("CURRENCY") or before.is_a("CURRENCY", "EQUALS")):
        return ("MAP_NUMBER",)
    return (_TERMINALS[word.key], *word.kinds) if word.key in _TERMINALS else word.kinds


def with_terminals(sentence: Sentence) -> list[Word]:
    """Returns its words as figures.lark needs them. A bullet, or a step's number like 1.2, is a LIST_MARKER."""
    words = (_EDGE, *sentence.words, _EDGE)
    found = [word.classed_as(_kinds(*words[at : at + 3])) for at, word in enumerate(sentence.words)]
    start = (
        sentence.prefix.after_marker if sentence.is_listed else has_kind(found[:1], "FRACTION") and sentence.opens_line
    )
    is_signed = has_kind(found[:1], "MINUS", "PLUS") and has_kind(found[1:2], "QUANTITY")
    if is_signed or (has_kind(found[:1], "QUANTITY") and has_kind(found[1:2], "CURRENCY")):
        return found
    return [*(word.classed_as(("LIST_MARKER",)) for word in found[:start]), *found[start:]]


def _neighbours(words: Words) -> frozenset[str]:
    return kinds_of(leading(words, lambda word: _ENDS_CLAUSE.isdisjoint(word.kinds)))


def _value(phrase: Phrase, numbers: list[Fraction]) -> Fraction:
    if phrase.name == "share":
        return sum(numbers, _SHARES[phrase.all("SHARE")[0].key])
    if phrase.name == "part":
        return numbers[0] / (numbers[1] or 1)
    value = numbers[-1] if numbers else Fraction(phrase.value("ORDINAL") or 0)
    negative = phrase.name in ("effect", "unrest", "percent") and len(numbers) == 1 and phrase.get("MINUS")
    if negative or (phrase.name == "effect" and not phrase.get("PLUS")):
        return -value
    return value * 1000 if phrase.get("THOUSAND") else value


def figures_in(words: Words) -> Sequence[StepFigure]:
    return _figures_in(tuple(words))


@lru_cache(maxsize=64)
def _figures_in(words: tuple[Word, ...]) -> Sequence[StepFigure]:
    """Scans for figures. It is cached, since many steps of the reader ask about the same sentence in turn."""
    found = []
    for phrase in grammar("figures", __package__).scan(words):
        own, numbers = phrase.words, [quantity(word) for word in phrase.all("QUANTITY")]
        currencies = [str(word.means("CURRENCY")) for word in (*phrase.all("CURRENCY"), *phrase.all("BALANCE"))]
        currency = next((name for name in _MONEY if name in currencies), None)
        about = next((word.means("STAT") for word in phrase.all("STAT")), currency)
        if phrase.name == "site":
            about = "".join(word.text for word in own if not word.is_a("HEX")).upper()
        figure = StepFigure(
            phrase.name,
            _value(phrase, numbers),
            phrase.start,
            phrase.end,
            about,
            numbers[0] if len(numbers) > 1 else None,
            kinds_of(own),
            _neighbours(words_before(words, phrase.start, _NEAR)[::-1]),
            _neighbours(words[phrase.end : phrase.end + _NEAR]),
        )
        if phrase.name == "treasury" and currency == "gp" and len(numbers) == 1:
            found.append(replace(figure, name="gp"))
        elif phrase.name == "both" and currency != "gp":
            found += [replace(figure, name="wealth"), replace(figure, name="labor")]
        elif phrase.name != "aside":
            found.append(replace(figure, name=str(currency)) if phrase.name in ("amount", "part", "share") else figure)
    return found


def figure_names(words: Words) -> set[str]:
    return {figure.name for figure in figures_in(words)}


def site_in(words: Words) -> str | None:
    """Returns a hex by its number, or a place by its name."""
    return hex_in(words) or place_in(words)


def hex_in(words: Words) -> str | None:
    return next((figure.about for figure in figures_in(words) if figure.name == "site"), None)


def place_in(words: Words) -> str | None:
    """Returns the name after "in" or "at". The first words may also name it, as "The Greenbelt"."""
    for index, word in enumerate(words[:-1]):
        if word.is_a("PLACED") or (index == 0 and word.is_a("THE")):
            start = index + 1 + words[index + 1].is_a("THE")
            if (name := capitalized(words[start : start + _NEAR])) and not words[index + 1].meanings:
                return name
    return None
