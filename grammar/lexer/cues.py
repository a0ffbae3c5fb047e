"""Cues: the short patterns by which a pack names an action, a bonus or a heading.

A cue is words in order, matched by stem, so "raid" also finds "raids" and "raiding". Numbers and punctuation in the
post are passed over. `a|b` is either word, `=a` is that exact word, `..` is a gap of up to five words, `^` is the
start and `$` the end.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Generic, TypeVar

import snowballstemmer

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, english, respell

_GAP = 5
T = TypeVar("T")
# A word as the cues may spell it: by its stem, and exactly.
_Forms = tuple[str, str]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if word.isdigit():
        return word
    # A stemmer keeps state between its steps, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


@dataclass(slots=True, unsafe_hash=True)
class Hit(Generic[T]):
    """A cue that was found. `start` and `end` count all the line's words; `size` counts the cue's own."""

    meaning: T
    start: int
    end: int
    size: int


@dataclass(frozen=True)
class _Cue(Generic[T]):
    """A parsed cue. Each step has the forms that match, and how many words may be skipped before it."""

    meaning: T
    steps: tuple[tuple[frozenset[str], int], ...]
    at_start: bool
    at_end: bool


def _compile(meaning: T, text: str) -> _Cue[T]:
    steps, gap = [], 0
    for part in text.strip("^$ ").split():
        if part == "..":
            gap += _GAP
        else:
            steps.append((frozenset(word if word[0] == "=" else stem(word) for word in part.split("|")), gap))
            gap = 0
    return _Cue(meaning, tuple(steps), text.startswith("^"), text.endswith("$"))


class Cues(Generic[T]):
    def __init__(self, cues: Iterable[tuple[T, Sequence[str]]]) -> None:
        self._by_first: defaultdict[str, list[_Cue[T]]] = defaultdict(list)
        spellings = set()
        for meaning, texts in cues:
            for text in texts:
                cue = _compile(meaning, text)
                spellings |= {word for word in text.replace("|", " ").split() if word.isalpha()}
                for first in cue.steps[0][0]:
                    self._by_first[first].append(cue)
        self._spellings = sorted(spellings)
        self._stems = {stem(word) for word in spellings}
        cached = lru_cache(maxsize=50_000)
        self._exact_forms, self._forgiving_forms = cached(_forms), cached(self._corrected_forms)
        self._is_typo = cached(lambda key: self._forgiving_forms(key) != _forms(key))
        self._opened_exactly = cached(lambda key: self._cues_opened_by(_forms(key)))
        self._opened_forgivingly = cached(lambda key: self._cues_opened_by(self._forgiving_forms(key)))

    @staticmethod
    def of(table: Mapping[str, Sequence[str]]) -> "Cues[str]":
        return Cues(table.items())

    def find(self, words: Words, forgiving: bool = False) -> list[Hit[T]]:
        """Returns the cues among the words. A `forgiving` search corrects typos first."""
        opened = self._opened_forgivingly if forgiving else self._opened_exactly
        openers = [start for start, word in enumerate(words) if "WORD" in word.kinds and opened(word.key)]
        hits, forms = [], self._forgiving_forms if forgiving else self._exact_forms
        for start in [start for start in openers if _is_matchable(words[start])]:
            for cue in opened(words[start].key):
                if cue.at_start and any(map(_is_matchable, islice(words, start))):
                    continue
                end = _match_rest(cue, words, start + 1, forms)
                if end is not None and not (cue.at_end and any(map(_is_matchable, words[end:]))):
                    hits.append(Hit(cue.meaning, start, end, len(cue.steps)))
        return hits

    def may_open_by_typo(self, words: Words, by: int) -> bool:
        """Whether a forgiving search could find another cue that starts at that word or before it."""
        opens = any(self._opened_forgivingly(word.key) for word in words[: by + 1])
        return opens and any(map(self._is_typo, [word.key for word in words if "WORD" in word.kinds]))

    def _cues_opened_by(self, forms: _Forms) -> list[_Cue[T]]:
        return [cue for form in forms for cue in self._by_first.get(form, ())]

    def _corrected_forms(self, key: str) -> _Forms:
        return _forms(key if stem(key) in self._stems else respell(key, self._spellings) or key)


@cache
def cues_of(vocabulary: Vocabulary) -> Cues[str]:
    return Cues.of(vocabulary.orders)


@cache
def english_cues(section: str) -> Cues[str]:
    return Cues.of(english()[section])


def cues_in(words: Words, vocabulary: Vocabulary) -> frozenset[str]:
    """Returns the names of the pack's `[orders]` whose cues occur."""
    return frozenset(hit.meaning for hit in cues_of(vocabulary).find(words))


def _forms(key: str) -> _Forms:
    return stem(key), f"={key}"


def _is_matchable(word: Word) -> bool:
    return "WORD" in word.kinds and "SQUARE" not in word.kinds and "SUFFIX" not in word.kinds


def _match_rest(cue: _Cue[T], words: Words, at: int, forms: Callable[[str], _Forms]) -> int | None:
    """Returns where the rest of a cue ends, if it follows within the sentence."""
    for options, gap in cue.steps[1:]:
        while True:
            if gap < 0 or at == len(words) or "STOP" in (word := words[at]).kinds:
                return None
            at += 1
            if _is_matchable(word):
                if not options.isdisjoint(forms(word.key)):
                    break
                gap -= 1
    return at
