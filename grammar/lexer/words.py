"""Cuts a line into words, and says which terminals of the grammars each could be."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from grammar.lexer.vocabulary import Vocabulary
from grammar.markup.body import CROSSES, TICKS

_TOKEN = re.compile(
    r"\s*+(?:(?P<ADDRESS>(?:https?://|(?<![\w.-])(?:[\w-]{1,40}\.){1,5}[a-z]{2,6}/|(?:show\w{1,12}|index)\.php\?)[^\s<>\[\]|]*[\w/#])"
    r"|(?P<DICE>(?<![^\W_])\d{1,2}d\d{1,3}(?:[bk]\d)?(?!\d))"
    r"|(?P<ORDINAL>\d{1,3}(?:st|nd|rd|th)\b)"
    r"|(?P<FIGURE>\d{1,3}(?:,\d{3})+\b|\d{10,})"
    r"|(?P<NUMBER>\d+)"
    r"|(?P<OWNS>(?<=\d)['’]s\b)"
    r"|(?P<WORD>[^\W\d_]+(?:['’][^\W\d_]{1,2}\b)?)"
    r"|(?P<ARROW>-{1,2}>|={1,2}>|[→⇒➜➔⟶»])"
    r"|(?P<MARK>\S))",
    re.IGNORECASE,
)
_MARKS = {
    **dict.fromkeys("[({<【", ("OPEN", "ASIDE")),
    **dict.fromkeys("])}】", ("CLOSE",)),
    **dict.fromkeys("-–—−‒―", ("DASH", "SEPARATOR", "BULLET")),
    **dict.fromkeys("•◦▪‣·●○■□◆◇►▸*", ("BULLET", "SEPARATOR")),
    **dict.fromkeys(TICKS, ("SUCCESS",)),
    **dict.fromkeys(CROSSES, ("FAILURE",)),
    **dict.fromkeys("|~", ("SEPARATOR",)),
    **dict.fromkeys("!?…", ("STOP",)),
    ">": ("CLOSE", "ARROW"),
    ":": ("COLON", "SEPARATOR"),
    ".": ("DOT", "STOP"),
    ",": ("COMMA",),
    ";": ("COMMA",),
    "/": ("SLASH", "SEPARATOR"),
    "+": ("PLUS",),
    "=": ("EQUALS", "SEPARATOR"),
    "#": ("HASH",),
    "×": ("X",),
    "&": ("AND",),
}
_COUNTING = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_RANKING = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
_SPELT = {
    **{word: n for n, word in enumerate(f"{_COUNTING} seventeen eighteen nineteen twenty".split(), 1)},
    **{"thirty": 30, "forty": 40, "fifty": 50, "zero": 0},
}
_RANKS = {
    word: n
    for n, word in enumerate(f"{_RANKING} fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(), 1)
} | {"thirtieth": 30}
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
# The dot after one of these ends no sentence.
SHORT_TITLES = ("St", "Mt", "Lt", "Col", "Gen", "Capt", "Sgt", "Cmdr", "Adm", "Dr", "Mr", "Mrs", "Ms")
_ROMAN = {"x" * (n // 10) + _UNITS[n % 10]: n for n in range(1, 40)}
# The terminals that a number can stand for, with the values that each admits.
_NUMBER_ROLES = (
    ("TIER", (5, 10)),
    ("COUNT", range(2, 8)),
    ("SLOT", range(1, 10)),
    ("INDEX", range(1, 13)),
    ("GAIN", range(5)),
    ("SCORE", range(21)),
    ("NEXT", range(1, 21)),
    ("BONUS", range(100)),
    ("SUM", range(1000)),
    ("FACE", range(1000)),
    ("TOTAL", range(101)),
    ("PLACE", range(10_000)),
)
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
_SHORTEST_FUSED = 8
_MAY_BE_MISSPELT = ("ATTRIBUTE", "REGION", "SUCCESS", "FAILURE")


# Never changed, but not frozen: that would double the time that it takes to cut a line into words.
@dataclass(slots=True)
class Word:
    """A word, number or mark. `key` is its text in lower case, and `kinds` are the terminals that it could be.

    `start` and `end` count characters. `attribute` is the pack's id for an attribute that it names. `meanings` pairs a
    terminal with the id of what the word names as that terminal.
    """

    text: str
    key: str
    start: int
    end: int
    kinds: tuple[str, ...]
    value: int = 0
    attribute: str | None = None
    meanings: tuple[tuple[str, str], ...] = ()

    def __hash__(self) -> int:
        """Hashes only the place, which is far quicker: lists of words are looked up all the time."""
        return self.end

    def classed_as(self, kinds: tuple[str, ...]) -> "Word":
        return Word(self.text, self.key, self.start, self.end, kinds, self.value, self.attribute, self.meanings)

    def means(self, *kinds: str) -> str | None:
        """Returns the id of what the word names as one of those terminals, or as any if none is given."""
        for kind, meaning in self.meanings:
            if kind in kinds or not kinds:
                return meaning
        return None

    def is_a(self, *kinds: str) -> bool:
        for kind in kinds:  # noqa: SIM110 - this runs millions of times, and a loop is twice as fast as any()
            if kind in self.kinds:
                return True
        return False

    @property
    def is_mark(self) -> bool:
        return "MARK" in self.kinds


Words = Sequence[Word]


@cache
def english() -> dict[str, Any]:
    """Returns the words that every game shares."""
    return tomllib.loads(files("grammar.lexer").joinpath("english.toml").read_text("utf-8"))


def respell(word: str, known: Sequence[str]) -> str | None:
    """Returns the known word that this one is a typo for, if there is just one."""
    if len(word) < 5 or word in english()["not_typos"]:
        return None
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=2 if len(word) > 7 else 1, limit=3)
    near = [m for m in near if m[0][0] == word[0] and (m[1] == 1 or len(word) > 8 or sorted(m[0]) == sorted(word))]
    is_tie = len(near) > 1 and near[0][1] >= near[1][1] and near[0][0][:5] != near[1][0][:5]
    return near[0][0] if near and not is_tie else None


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._kinds: defaultdict[str, list[str]] = defaultdict(list)
        self._attributes = {
            alias: name for name, aliases in vocabulary.attributes.items() for alias in (name, *aliases)
        }
        for alias in self._attributes:
            self._kinds[alias].append("ATTRIBUTE" if len(alias) > 1 else "INITIAL")
        for terms in (english()["terms"], vocabulary.terms):
            for kind, words in terms.items():
                for word in words:
                    self._kinds[word].append(kind)
        self._respellable = [
            word for word, kinds in self._kinds.items() if len(word) > 5 and set(kinds) & {*_MAY_BE_MISSPELT}
        ]
        self._fused = re.compile(
            "|".join(
                f"(?i:{name})(?=[A-Z][a-z])|(?<=[a-z]){name.title()}"
                for name in sorted(self._attributes, key=len, reverse=True)
                if len(name) > 4
            )
        )
        self._look_up = lru_cache(maxsize=50_000)(self._meaning)
        self._between_spaces = lru_cache(maxsize=50_000)(self._cut_run)
        # Several readers cut the same lines of a post, one after another.
        self.words = lru_cache(maxsize=256)(self._cut)

    def _cut(self, text: str) -> Words:
        found, at = [], 0
        for run in text.split(" "):
            for w in self._between_spaces(run):
                found.append(Word(w.text, w.key, at + w.start, at + w.end, w.kinds, w.value, w.attribute))
            at += len(run) + 1
        return found

    def _cut_run(self, text: str) -> list[Word]:
        """Returns the words of a run with no space in it. No word reaches across a space, so runs can be cached."""
        found: list[Word] = []
        for match in _TOKEN.finditer(text.rstrip()):
            kind = match.lastgroup or ""
            token, (start, end) = match[kind], match.span(kind)
            glued = found[-1] if found and found[-1].end == start else None
            if kind == "WORD":
                found += self._cut_letters(token, start, glued, text[end : end + 1])
            elif kind == "NUMBER":
                found.append(_number(token, start, glued))
            elif kind == "MARK":
                joint = token in ".:" and glued and glued.is_a("NUMBER", "SUFFIX") and text[end : end + 1].isdigit()
                kinds = ("JOINT",) if joint else (*_MARKS.get(token, ("DECORATION",)), "MARK")
                ends_title = token == "." and glued and glued.text in SHORT_TITLES
                found.append(Word(token, token, start, end, ("DOT", "MARK") if ends_title else kinds))
            else:
                value = int(token[:-2]) if kind == "ORDINAL" else 0
                kinds = (kind, "MARK") if kind == "ARROW" else (kind,)
                found.append(Word(token, token.lower(), start, end, kinds, value))
        return found

    def _fused_at(self, text: str) -> int:
        """Returns where to cut "DiplomacyRaise", in which lost bold has fused an attribute to a word, or else 0."""
        fused = self._fused.search(text) if len(text) >= _SHORTEST_FUSED and self._fused.pattern else None
        return fused.start() or fused.end() if fused else 0

    def _cut_letters(self, text: str, start: int, glued: Word | None, following: str) -> list[Word]:
        if cut := self._fused_at(text):
            return [self._word(text[:cut], start), self._word(text[cut:], start + cut)]
        if len(text) > 1:
            return [self._word(text, start)]
        could_be = {
            "SUFFIX": glued is not None and glued.is_a("NUMBER") and text not in "xX",
            "SQUARE": following.isdigit(),
            "X": text in "xX",
        }
        return [self._word(text, start, (*filter(could_be.get, could_be), "LETTER"))]

    def _word(self, text: str, start: int, extra: tuple[str, ...] = ()) -> Word:
        key, kinds, value, attribute = self._look_up(text)
        return Word(text, key, start, start + len(text), (*extra, *kinds), value, attribute)

    def _meaning(self, text: str) -> tuple[str, tuple[str, ...], int, str | None]:
        key = text.casefold().replace("’", "'")
        corrected = key if key in self._kinds else respell(key, self._respellable) or key
        kinds = [kind for kind in self._kinds.get(corrected, ()) if corrected == key or kind in _MAY_BE_MISSPELT]
        value = 0
        for kind, values in (("SPELT", _SPELT), ("ORDINAL", _RANKS), ("ROMAN", _ROMAN)):
            if key in values:
                kinds.append(kind)
                value = values[key]
        return key, (*kinds, "WORD"), value, self._attributes.get(corrected)


@lru_cache(maxsize=5000)
def _number_kinds(text: str, after_square: bool) -> tuple[str, ...]:
    value = int(text)
    padded = len(text) > 2 and text.startswith("0")
    roles = [role for role, values in _NUMBER_ROLES if value in values and (role == "PLACE" or not padded)]
    if after_square and value < 100:
        roles[:0] = ["SQUARE_NUMBER", "GLUED_INDEX"] if value < 10 else ["SQUARE_NUMBER"]
    return (*roles, "NUMBER")


def _number(text: str, start: int, glued: Word | None) -> Word:
    value, kinds = int(text), _number_kinds(text, glued is not None and glued.is_a("SQUARE"))
    return Word(text, str(value), start, start + len(text), kinds, value)


lexicon = cache(Lexicon)


def kinds_of(words: Words) -> frozenset[str]:
    return frozenset().union(*[word.kinds for word in words])


def letter_words(words: Words) -> list[Word]:
    """Returns the words that are made of letters, without the numbers and marks."""
    return [word for word in words if "WORD" in word.kinds]


def has_kind(words: Words, *kinds: str) -> bool:
    return any(kind in word.kinds for word in words for kind in kinds)


def has_word(words: Words, *keys: str) -> bool:
    return any(word.key in keys for word in words)


def skip_kinds(words: Words, *kinds: str, start: int = 0) -> int:
    """Returns the index of the first word from `start` on that is of none of the kinds, or else the end."""
    while start < len(words) and words[start].is_a(*kinds):
        start += 1
    return start


def bracket_depths(words: Words) -> list[int]:
    """Returns how many brackets are open after each word. The one of "1)" closes none."""
    depths, depth = [], 0
    for word in words:
        if word.text in _BRACKETS:
            depth = max(0, depth + _BRACKETS[word.text])
        depths.append(depth)
    return depths
