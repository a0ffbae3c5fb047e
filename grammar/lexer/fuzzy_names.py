"""Finds where a text gives one of a game's names: in full, in part, by its code or its people, or misspelt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, islice
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from grammar.lexer.cues import stem
from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import english

_WORD = re.compile(r"([^\W_]+)(?:['’]s\b)?")
_SHORTEST_ROOT, _LONGEST_CODE, _LONG_WORD = 4, 4, 7
_MOST_WORDS = 500
_DETERMINERS = frozenset(("the", "a", "an", "our", "my", "their", "some", "all", "any"))
# How a word of a text fits a word of a name: as it is, as a plural or a people, or with a slip.
_Fit = Literal["exact", "form", "typo"]


@dataclass(frozen=True, slots=True)
class Token:
    """A word of a text. One that `opens` a sentence may have a capital for that. A `joined` one follows no mark."""

    text: str
    key: str
    opens: bool
    joined: bool

    @property
    def is_capitalized(self) -> bool:
        return self.text[0].isupper()


@dataclass(frozen=True, slots=True)
class Match:
    """The tokens from `start` to `end` may give the `name`.

    A match `is_complete` if it has all the words that set the name apart, however they are spelt. One that is not
    `is_clear` must not be acted on before somebody has confirmed it.
    """

    name: str
    start: int
    end: int
    is_whole: bool
    is_complete: bool
    is_clear: bool

    def covers(self, other: "Match") -> bool:
        return self.start <= other.start and other.end <= self.end

    def beats(self, other: "Match") -> bool:
        """Whether it explains the other's words better: it takes in more words, or is surer of the same ones."""
        if not self.covers(other):
            return False
        if not other.covers(self):
            return self.is_clear or not other.is_clear
        return (self.is_clear, self.is_whole) > (other.is_clear, other.is_whole)


@lru_cache(maxsize=20_000)
def tokens(text: str) -> tuple[Token, ...]:
    found, end = list[Token](), 0
    for word in islice(_WORD.finditer(text), _MOST_WORDS):
        gap, end = text[end : word.start()], word.end()
        plain = "".join(c for c in unicodedata.normalize("NFKD", word[1].casefold()) if not unicodedata.combining(c))
        opens = not found or any(mark in gap for mark in ".!?\n]")
        found.append(Token(word[1], plain, opens, gap.lstrip("'’") in ("", " ", "-")))
    return tuple(found)


@cache
def _listed(*tables: str) -> frozenset[str]:
    lists = english()["terms"] | english()["names"] | {"common": english()["names"]["common"].split()}
    return frozenset(word for table in tables for word in lists[table])


def is_generic(key: str) -> bool:
    """Whether a word sets no name apart, like "the", "league" and "queen"."""
    return key.isdigit() or key in _listed("ARTICLE", "POLITY", "TITLE", "generic")


def is_pointer(key: str) -> bool:
    """Whether a word is one that a name often follows, like "from"."""
    return key in _listed("pointers")


def _is_filler(key: str) -> bool:
    return key == "and" or key in _listed("ARTICLE")


@cache
def game_words(vocabulary: Vocabulary) -> frozenset[str]:
    """Returns the stems of the words that orders are written in."""
    cues = ((*action.cues, *action.hints, *action.nouns) for action in vocabulary.actions.values())
    lists = (*english()["terms"].values(), *vocabulary.terms.values(), *vocabulary.orders.values(), *cues)
    text = " ".join(words for each in (*lists, vocabulary.attributes, _listed("generic")) for words in each)
    return frozenset(stem(word[1].casefold()) for word in _WORD.finditer(text))


def is_game_word(token: Token, known: Collection[str]) -> bool:
    return len(token.key) < 2 or not token.key[0].isalpha() or stem(token.key) in known


@lru_cache(maxsize=20_000)
def _roots(key: str) -> frozenset[str]:
    """Returns what a word may be the people of: "aurel" for "Aurelians"."""
    single = key.removesuffix("s")
    cut = (single.removesuffix(ending) for ending in _listed("peoples") if single.endswith(ending))
    return frozenset(root for each in cut if len(root := _bare(each)) >= _SHORTEST_ROOT)


def _bare(key: str) -> str:
    return key.rstrip("aeiouy")


def _is_code(alias: str) -> bool:
    return len(alias) <= _LONGEST_CODE and alias[1:] != alias[1:].lower()


class _Search:
    """Weighs the signs that words of one text are a name. With `is_name`, the text stands where a name belongs."""

    def __init__(self, text: str, known: Collection[str], is_name: bool, proper: bool) -> None:
        self.tokens, self.known, self.is_name, self.proper = tokens(text), known, is_name, proper

    def is_ordinary(self, at: int) -> bool:
        token = self.tokens[at]
        return is_game_word(token, self.known) or token.key.removesuffix("s") in _listed("common")

    def _key(self, at: int) -> str:
        return self.tokens[at].key if 0 <= at < len(self.tokens) else ""

    def is_pointed_at(self, at: int) -> bool:
        return self.is_name or is_pointer(self._key(at - 1))

    def looks_proper(self, at: int) -> bool:
        """Whether a word has a capital that the start of a sentence does not explain."""
        return self.tokens[at].is_capitalized and (self.is_name or not self.tokens[at].opens)

    @property
    def has_no_capitals(self) -> bool:
        """Whether the player writes all in small letters, so that the lack of a capital says nothing."""
        return not any(token.is_capitalized for token in self.tokens)

    def _is_verb(self, at: int) -> bool:
        """Whether a word opens a sentence as "Harrow" does in "Harrow the coast"."""
        has_object = self._key(at + 1) in _DETERMINERS and self.tokens[at + 1].joined
        return self.tokens[at].opens and not self.is_name and has_object

    def is_in_other_name(self, start: int, end: int) -> bool:
        """Whether the words are only some of a longer name, as "Oda" is of "Oda Smith"."""
        sides = [(start - 1, start)] * (start > 0) + [(end, end)] * (end < len(self.tokens))
        beside = (at for at, joint in sides if self.tokens[joint].joined and self.looks_proper(at))
        return any(not is_game_word(self.tokens[at], self.known) for at in beside)

    def one_word_name(self, at: int) -> bool | None:
        """Returns whether a word that is all of a name surely means it, or None if it is there as a plain word."""
        token = self.tokens[at]
        if not self.proper or self.looks_proper(at):
            return True
        if is_game_word(token, self.known):
            return False if self.is_name else None
        if token.is_capitalized:
            return not self._is_verb(at)
        describes = self._key(at - 1) in _DETERMINERS and at + 1 < len(self.tokens) and self.tokens[at + 1].joined
        return self.is_pointed_at(at) or not (describes or self.is_ordinary(at))

    def one_word_of_name(self, at: int, fit: _Fit, is_first: bool, is_complete: bool) -> bool | None:
        """Returns whether a word that is part of a name surely means it, or None if it is there as a plain word."""
        token, is_proper = self.tokens[at], self.looks_proper(at)
        if is_game_word(token, self.known):
            stands_alone = is_complete or self._key(at - 1) == "the"
            return False if is_proper and stands_alone and fit == "exact" else None
        if fit == "typo":
            return False if token.is_capitalized or self.is_pointed_at(at) or len(token.key) >= _LONG_WORD else None
        if self.is_ordinary(at):
            is_likely = is_proper or (is_complete and (token.is_capitalized or self.is_pointed_at(at)))
            return (is_proper and is_complete) if is_likely and not self.is_in_other_name(at, at + 1) else None
        if token.is_capitalized and not is_proper:
            return is_first and not self._is_verb(at)
        if is_complete and fit == "exact" and self.has_no_capitals:
            return bool(self.one_word_name(at))
        return is_proper or (self.is_pointed_at(at) and (self.is_name or is_first))


class Names:
    """The names of one kind of thing, each with all that it is called.

    `proper` names are those of people and places, which players capitalize. Only things with `peoples` have adjectives.
    """

    def __init__(self, called: Mapping[str, Iterable[str]], proper: bool = False, peoples: bool = False) -> None:
        self._proper, self._peoples = proper, peoples
        self._codes, self._initials = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        self._by_word = defaultdict[str, list[tuple[str, tuple[str, ...]]]](list)
        for name, aliases in called.items():
            for alias in filter(None, dict.fromkeys(aliases)):
                self._add(name, alias)
        self._spellings = [word for word in self._by_word if not is_generic(word) and len(word) >= _SHORTEST_ROOT]
        self._fits, self.search = lru_cache(maxsize=5000)(self._fits_of), lru_cache(maxsize=5000)(self._search)

    def _add(self, name: str, alias: str) -> None:
        if _is_code(alias):
            self._codes[alias.lower()].append(name)
            return
        words = tuple(token.key for token in tokens(alias))
        words = words[1:] if len(words) > 1 and words[0] == "the" else words
        for word in dict.fromkeys(words):
            self._by_word[word].append((name, words))
        if self._peoples and words:
            initials = ("".join(word[0] for word in each) for each in (words, [w for w in words if not _is_filler(w)]))
            for guess in {*initials, next((word for word in words if not is_generic(word)), "")[:3]}:
                self._initials[guess].append(name)

    def _fits_of(self, key: str, may_be_typo: bool) -> dict[str, _Fit]:
        """Returns the words of names that a word fits, and how."""
        if key in self._by_word:
            return {key: "exact"}
        forms = [word for word in (key.removesuffix("s"), f"{key}s") if word in self._by_word and len(key) > 3]
        roots = _roots(key) if self._peoples else frozenset()
        for word in self._spellings if self._peoples else ():
            if _bare(word) in roots or _roots(word) & {*roots, _bare(key)}:
                forms.append(word)
        if forms or not may_be_typo or len(key) < _SHORTEST_ROOT:
            return dict.fromkeys(forms, "form")
        near = (
            word
            for typed in (key, key.removesuffix("s"), *sorted(roots))
            for word, _, _ in process.extract(
                typed, self._spellings, scorer=OSA.distance, score_cutoff=1 + (len(typed) >= _LONG_WORD)
            )
        )
        return {word: "typo" for word in near if word[0] == key[0]}

    def _weigh(
        self, search: _Search, name: str, words: Sequence[str], run: Mapping[int, tuple[str, _Fit]]
    ) -> Match | None:
        """Returns what a run of tokens makes of a name. `run` has the name's word that each fits."""
        places = [at for at, (word, _) in run.items() if not _is_filler(word)] or list(run)
        start, end, distinctive = places[0], places[-1] + 1, [word for word in words if not is_generic(word)]
        typed = [search.tokens[at].key for at in run]
        is_whole = any(typed[n : n + len(words)] == list(words) for n in range(len(typed)))
        telling = [at for at in places if run[at][0] in distinctive]
        is_complete = is_whole or {run[at][0] for at in telling} == set(distinctive)
        if is_whole:
            is_clear = len(words) > 1 or search.one_word_name(start)
        elif not telling:
            return None
        elif len(places) == 1:
            is_clear = search.one_word_of_name(start, run[start][1], run[start][0] == distinctive[0], is_complete)
        else:
            spelt = [at for at in telling if run[at][1] != "typo"]
            is_sure = any(search.looks_proper(at) or not search.is_ordinary(at) for at in spelt)
            is_clear = is_sure or (is_complete and spelt == telling)
        if is_clear is None:
            return None
        is_clear = is_clear and (is_whole or not search.is_in_other_name(start, end))
        return Match(name, start, end, is_whole, is_complete, is_clear)

    def _by_words(self, search: _Search) -> Iterator[Match]:
        fitting = defaultdict[tuple[str, tuple[str, ...]], dict[int, tuple[str, _Fit]]](dict)
        for at, token in enumerate(search.tokens):
            for word, fit in self._fits(token.key, not search.is_ordinary(at)).items():
                for alias in self._by_word[word]:
                    fitting[alias].setdefault(at, (word, fit))
        for (name, words), fits in fitting.items():
            for _, run in groupby(enumerate(fits), lambda pair: pair[1] - pair[0]):
                if match := self._weigh(search, name, words, {at: fits[at] for _, at in run}):
                    yield match

    def _by_codes(self, search: _Search) -> Iterator[Match]:
        """Yields the matches of codes. One can spell a word, so it is sure only where it is written as a code."""
        for at, token in enumerate(search.tokens):
            is_code, names = _is_code(token.text), self._codes.get(token.key)
            if names and (is_code or (search.is_pointed_at(at) and not search.is_ordinary(at))):
                yield from (Match(name, at, at + 1, is_code, is_code, is_code) for name in names)
            elif is_code and not (token.text.isupper() and search.is_ordinary(at)):
                yield from (Match(name, at, at + 1, False, False, False) for name in self._initials.get(token.key, ()))

    def _search(self, text: str, known: frozenset[str] = frozenset(), is_name: bool = False) -> tuple[Match, ...]:
        """Returns the matches in a text, in its order, that no other beats. `known` are the game's words."""
        search = _Search(text, known, is_name, self._proper)
        found = dict.fromkeys((*self._by_words(search), *self._by_codes(search)))
        best = (match for match in found if not any(other.beats(match) for other in found))
        return tuple(sorted(best, key=lambda match: (match.start, not match.is_complete, match.name)))

    def find(self, text: str) -> list[str]:
        """Returns the names that a text gives completely, the longest alone. It is for where nobody can be asked."""
        found = [match for match in self.search(text, is_name=True) if match.is_complete]
        best = max(((match.is_whole, match.end - match.start) for match in found), default=None)
        return sorted({match.name for match in found if (match.is_whole, match.end - match.start) == best})


def shared_names(called: Mapping[str, Iterable[str]], proper: bool = False, peoples: bool = False) -> Names:
    """Returns one `Names` for equal names, so that what was found among them serves round after round."""
    return _shared(tuple((name, tuple(aliases)) for name, aliases in called.items()), proper, peoples)


@lru_cache(maxsize=200)
def _shared(called: tuple[tuple[str, tuple[str, ...]], ...], proper: bool, peoples: bool) -> Names:
    return Names(dict(called), proper, peoples)
