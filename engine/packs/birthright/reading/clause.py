"""A stretch of a post, with its sums of money, rolls and names each as one word, and the figures that it gives."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from engine.packs.birthright.ids import HOLDINGS
from grammar.lexer.cues import cues_in
from grammar.lexer.span import joined, words_before
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind
from grammar.phrases.amounts import find_amounts
from grammar.phrases.dice import find_rolls
from grammar.phrases.figures import Figure, FigureSpan
from grammar.phrases.scanner import Phrase, grammar

_LEVELLED = ("palace", "lighthouse")
_LEVEL_AFTER_COMMA = ("caster_level", "laboratory", *_LEVELLED)
# A word of these classes is no part of a name, even with a capital letter.
_NO_NAME = (
    *("REALM", "RULER", "LEFT_OPEN", "GAUGE", "TALLY", "WORK", "SPECIALTY", "AUGMENTATION"),
    *("VERB", "TROOP", "SHIP", "RACE", "FEAT", "GRADE", "RANK", "ALIGNMENT"),
    *("CURRENCY", "COMMON", "LEVEL", "LINK", "SORT", "PERIOD", "RULED", "HAS"),
    *("WITHOUT", "NONE", "KEEP", "ARTICLE", "IN", "FILLER", "GLUE", "QUANTITY"),
    *("ORDINAL", "TITLE", "PERSON", "ROUTE", "YIELD", "PRODUCES", "GOD", "RESERVE"),
    *("INLAND", "ALLOWS", "USUAL", "RACIAL", "ERRAND", "SUCCESS", "FAILURE", "SPECIALIZED"),
    *("CONTESTED", "LEFT"),
)
_ENDS_A_NAME = (
    *("TERRAIN", "WATER", "COAST", "SEASON", "GOODS", "GRADE", "SPELL", "ITEM", "CAPITAL", "CASH", "YES"),
    *("OPENING", "CLOSING"),
)
_DESCRIBES = ("TERRAIN", "COAST", "INLAND", "CAPITAL", "PRODUCES")
_BREAK = Word(";", ";", 0, 0, ("COMMA", "MARK", "BREAK"))
_PLACE_GAUGES = (*HOLDINGS, "level", "castle", "loyalty", "devastation", "max_level", "base_max")


@dataclass(frozen=True)
class ClauseFigure(Figure[int]):
    """A phrase of figures.lark. `to` is the 4 of "from 3 to 4"."""

    to: int | None = None


def _merged(words: Words, key: str, kind: str, meaning: str = "") -> Word:
    kinds = (kind, "WORD") if kind == "NAME" else (kind,)
    return Word(joined(words), key, words[0].start, words[-1].end, kinds, 0, None, ((kind, meaning),))


def _is_name(word: Word, continues: bool) -> bool:
    if word.is_a("KNOWN_PLACE"):
        return True
    if not (word.is_a("WORD") and word.text[0].isupper()):
        return False
    if word.is_a("TROOP", "SHIP") and word.key.endswith("'s"):
        return True
    if word.is_a(*_ENDS_A_NAME):
        return continues
    return not word.is_a(*_NO_NAME) and " " not in word.key and len(word.key) > 1


def merge_phrases(words: Words) -> list[Word]:
    """Makes one word of each roll (THROW), name (NAME) and sum (MONEY, whose key is its value)."""
    spans = {p.start: (p.end, _merged(words[p.start : p.end], "", "THROW")) for p, _ in find_rolls(words)}
    for a in find_amounts(words):
        if has_kind(words[a.start : a.end], "CLOSE") and has_kind(words[a.start : a.end], "EQUALS"):
            # In "9 + 1 (RP) = 10", the 10 is the roll's total.
            continue
        spans[a.start] = a.end, _merged(words[a.start : a.end], str(a.value / (a.most or 1)), "MONEY", a.currency)
    found, at = [], 0
    while at < len(words):
        end, word = spans.get(at, (at + 1, words[at]))
        # "Fen End" is a name, though "Fen" alone is a terrain.
        is_led = word.is_a("TERRAIN") and end < len(words) and _is_name(words[end], continues=True)
        if _is_name(word, continues=is_led):
            while end < len(words) and _is_name(words[end], continues=True):
                end += 1
            name = joined(words[at:end]).replace("’", "'").removesuffix("'s")
            word = _merged(words[at:end], name.casefold(), "NAME", name)
        found.append(word)
        at = end
    return found


@lru_cache(maxsize=20_000)
def _own_terminals(key: str, kinds: tuple[str, ...], meanings: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    """Returns the terminals that a word is wherever it stands."""
    word = Word(key, key, 0, 0, kinds, 0, None, meanings)
    gauge = word.means("GAUGE")
    tests = {
        "SUBJECT": gauge or word.is_a("SPECIALTY") or word.means("WORK") in _LEVELLED,
        "HEAD": word.is_a("TALLY", "TROOP", "SHIP") or word.means("WORK") == "bridge",
        "LINK": key in ("(", ":", "=", "|"),
        "SORT": word.is_a("RACE", "TERRAIN", "RANK", "GRADE"),
        "RISE": word.is_a("ARROW"),
        "JOIN": word.is_a("OPEN", "SEPARATOR", "COMMA", "COPULA", "A", "THE", "OUR", "RACE") or key in ("last", "now"),
        "DESCRIBES": word.is_a(*_DESCRIBES) or gauge in _PLACE_GAUGES,
        "LAND": gauge == "level" or word.is_a("CAPITAL") or word.means("VERB") == "rule" or key == "irrigate",
        "HOLDING": gauge in HOLDINGS,
        "BETWEEN": word.is_a("ROUTE") or key in ("between", "from", "linking"),
    }
    return tuple(kind for kind, holds in tests.items() if holds and kind not in kinds)


def _terminals_at(words: Words, at: int) -> Iterator[str]:
    word, after = words[at], words[at + 1 : at + 2]
    yield from (own := _own_terminals(word.key, word.kinds, word.meanings))
    if "SUBJECT" in own and not (after and after[0].is_a("QUANTITY")):
        yield "TAIL"
    if word.is_a("DASH") and after and word.end < after[0].start:
        yield "LINK"
    elif word.is_a("DASH") and after and words[at - 1].end != word.start:
        yield "MINUS"
    elif word.text == "," and at > 0 and words[at - 1].means("GAUGE", "WORK") in _LEVEL_AFTER_COMMA:
        yield "PAUSE"


def _is_count(words: Words, at: int) -> bool:
    """Returns whether a number counts the things after it, as in "Wexley: 2 levies" and not in "Law 4 knights"."""
    head = next((w for w in words[at + 1 : at + 6] if w.is_a("HEAD", "COMPANY") or not w.is_a("SORT", "X")), None)
    before = words[at - 1] if at else None
    taken = before is not None and (before.key in ("level", "dc", "month", "turn") or before.is_a("HOLDING"))
    return head is not None and head.is_a("HEAD", "COMPANY") and head.key != "level" and not taken


def _with_kinds(word: Word, kinds: tuple[str, ...]) -> Word:
    return word.classed_as((*word.kinds, *kinds)) if kinds else word


def with_provinces(words: Words, places: Collection[str]) -> list[Word]:
    """Marks as PROVINCE the names whose keys are in `places`."""
    return [_with_kinds(word, ("PROVINCE",)) if word.key in places else word for word in words]


def with_terminals(words: Words) -> list[Word]:
    """Adds to the words' classes the terminals of the two grammars."""
    found = [_with_kinds(word, tuple(_terminals_at(words, at))) for at, word in enumerate(words)]
    for at, word in enumerate(found):
        if word.is_a("QUANTITY") and _is_count(found, at):
            found[at] = word.classed_as(("NUMERAL",))
    return found


def _read_figure(phrase: Phrase) -> ClauseFigure:
    numbers = [word.value for word in phrase.all("QUANTITY", "NUMERAL", "ORDINAL")] or [1]
    head = phrase.get("SUBJECT", "TAIL", "HEAD", "SEASON")
    kinds = ("TROOP", "TALLY", "SHIP", "WORK") if phrase.name == "count" else ("GAUGE", "SPECIALTY", "WORK", "SEASON")
    about = head.means(*kinds) if head else None
    value = -numbers[0] if phrase.get("MINUS") else numbers[0]
    start = phrase.start + bool(phrase.get("PROVINCE"))
    return ClauseFigure(phrase.name, value, start, phrase.end, about, next(iter(numbers[1:]), None))


class Clause(FigureSpan[ClauseFigure]):
    """A run of words, with the questions that the reader asks of it."""

    def __init__(self, words: Words, vocabulary: Vocabulary) -> None:
        self.words, self.vocabulary = words, vocabulary

    def part(self, start: int, end: int | None = None) -> "Clause":
        return Clause(self.words[start:end], self.vocabulary)

    def continued_by(self, other: "Clause") -> "Clause":
        return Clause([*self.words, _BREAK, *other.words], self.vocabulary)

    @property
    def first_sentence(self) -> "Clause":
        return self.part(0, self.first("BREAK")) if self.has("BREAK") else self

    @cached_property
    def figures(self) -> Sequence[ClauseFigure]:  # type: ignore[override]
        return [_read_figure(phrase) for phrase in grammar("figures", __package__).scan(self.words)]

    @cached_property
    def cues(self) -> frozenset[str]:  # type: ignore[override]
        """The cues of `[orders]` in it. They look inside a name, unless it is someone's, like "Hob's End"."""
        spelt = [
            w if key == w.key else replace(w, key=key)
            for w in self.words
            for key in ([w.key] if "' " in w.key or "'s " in w.key else w.key.split(" "))
        ]
        return cues_in(spelt, self.vocabulary)

    def place_phrases(self) -> list[Phrase]:
        starts = (grammar("places", __package__).match(self.words, at) for at in range(len(self.words)))
        return [phrase for phrase in starts if phrase]

    def amount(self, at: int) -> Fraction:
        return Fraction(self.words[at].key)

    def currency(self, at: int) -> str:
        return str(self.words[at].means("MONEY"))

    def follows(self, at: int, *kinds: str, reach: int = 4) -> bool:
        """Returns whether such a word stands shortly before, with no comma or bracket between."""
        for word in reversed(words_before(self.words, at, reach)):
            if word.is_a(*kinds):
                return True
            if word.is_a("COMMA", "OPEN", "CLOSE", "STOP", "MONEY") or word.key in ("but", "with"):
                break
        return False

    def is_denied(self, at: int) -> bool:
        answer = [word.key for word in self.words[at + 1 : at + 3]]
        return self.follows(at, "WITHOUT", reach=5) or answer in ([":", "no"], [":", "none"])

    def value_at(self, at: int, name: str) -> int | None:
        """Returns the value of the figure of that name which a word is part of."""
        return figure.value if (figure := self.figure_at(at)) and figure.name == name else None

    def figure(self, about: str | None, *names: str) -> ClauseFigure | None:
        """Returns the first figure about something, other than a limit on it."""
        fitting = (f for f in self.figures if f.about == about and (not names or f.name in names))
        return next((f for f in fitting if not self.follows(f.start, "ALLOWS")), None)

    def number(self, about: str | None, *names: str) -> int | None:
        figure = self.figure(about, *names)
        return figure.value if figure else None

    def items(self, *more: str) -> list["Clause"]:
        """Returns the members of a list, which commas, "and" or `more` classes divide outside brackets."""
        cuts = self.outside_brackets("COMMA", "AND", *more)
        parts = (self.part(a + 1, b) for a, b in zip((-1, *cuts), (*cuts, None), strict=True))
        return [part for part in parts if part.has("WORD", "MONEY")]
