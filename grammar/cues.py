"""Cues: the short patterns by which a pack names an action, a bonus or a heading.

A cue is words in order, matched by stem, so "raid" also finds "raids" and "raiding". Numbers and punctuation in the
post are passed over. `a|b` is either word, `=a` is that exact word, `..` is a gap of up to five words, `^` is the
start and `$` the end.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

import snowballstemmer

from grammar.words import Words, respell

_GAP = 5
T = TypeVar("T")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state between its steps, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


@dataclass(frozen=True)
class Hit(Generic[T]):
    """`start` and `end` count all the line's words; `size` counts the cue's own."""

    meaning: T
    start: int
    end: int
    size: int


@dataclass(frozen=True)
class _Cue(Generic[T]):
    meaning: T
    steps: tuple[tuple[frozenset[str], int], ...]
    at_start: bool
    at_end: bool


@dataclass(frozen=True)
class _Forms(Generic[T]):
    """A word as the cues spell it, and the cues that it opens."""

    keys: tuple[str, str]
    opens: list[_Cue[T]]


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
        self._exactly = lru_cache(maxsize=50_000)(self._forms)
        self._forgivingly = lru_cache(maxsize=50_000)(self._meant)
        self._is_slip = lru_cache(maxsize=50_000)(lambda key: self._forgivingly(key).keys != self._exactly(key).keys)

    @staticmethod
    def of(table: Mapping[str, Sequence[str]]) -> "Cues[str]":
        return Cues(table.items())

    def find(self, words: Words, forgiving: bool = False) -> list[Hit[T]]:
        forms_of = self._forgivingly if forgiving else self._exactly
        places = [
            index
            for index, word in enumerate(words)
            if "WORD" in word.kinds and "SQUARE" not in word.kinds and "SUFFIX" not in word.kinds
        ]
        forms = [forms_of(words[index].key) for index in places]
        hits = []
        for position, form in enumerate(forms):
            for cue in form.opens:
                last = None if cue.at_start and position else _follow(cue, forms, position)
                if last is None or (cue.at_end and last != len(forms) - 1):
                    continue
                start, end = places[position], places[last] + 1
                if not any(word.is_a("STOP") for word in words[start:end]):
                    hits.append(Hit(cue.meaning, start, end, len(cue.steps)))
        return hits

    def has_slips(self, words: Words) -> bool:
        """Whether a forgiving search could find anything else."""
        return any(map(self._is_slip, [word.key for word in words if "WORD" in word.kinds]))

    def _forms(self, key: str) -> _Forms[T]:
        keys = stem(key), f"={key}"
        return _Forms(keys, [cue for each in keys for cue in self._by_first.get(each, ())])

    def _meant(self, key: str) -> _Forms[T]:
        return self._forms(key if stem(key) in self._stems else respell(key, self._spellings) or key)


def _follow(cue: _Cue[T], forms: list[_Forms[T]], position: int) -> int | None:
    for options, gap in cue.steps[1:]:
        for index in range(position + 1, min(position + gap + 2, len(forms))):
            if not options.isdisjoint(forms[index].keys):
                position = index
                break
        else:
            return None
    return position
