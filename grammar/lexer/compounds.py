"""The words of a plain sentence: a name of several words, or a figure like 2.5, is one word."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import dropwhile

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Word, Words, has_kind, has_word, lexicon, respell

_FIGURE = re.compile(
    r"(?P<thousands>\d{1,3}(?:,\d{3}){1,3}|[1-9]\d{0,2}\.\d\d0)(?!\d)"
    r"|(?P<decimal>\d{1,9}(?:\.\d{1,4}|,(?:25|75|5)(?= ?[^\W\d])))(?!\d)"
    r"|(?P<whole>\d{0,9}) ?(?P<part>[¼½¾])"
)
_PARTS = {"¼": Fraction(1, 4), "½": Fraction(1, 2), "¾": Fraction(3, 4)}
_LONGEST_NUMBER = 9
_BEFORE_A_PLACE = ("in", "at", "hex", "hexes", "tile", "square")


def quantity(word: Word) -> Fraction:
    """Returns the exact value of a QUANTITY."""
    return Fraction(word.key) if word.is_a("FRACTION") else Fraction(word.value)


def _singular(key: str) -> str:
    key = key.removesuffix("'s")
    if key.endswith(("men", "ies")):
        return key[:-3] + ("man" if key.endswith("men") else "y")
    if key.endswith(("ches", "sses")):
        return key[:-2]
    return key if key.endswith("ss") or len(key) < 3 else key.removesuffix("s")


def _joined(text: str, words: Words, key: str, kinds: tuple[str, ...]) -> Word:
    return Word(text[words[0].start : words[-1].end], key, words[0].start, words[-1].end, kinds)


def _is_die(words: Words, at: int) -> bool:
    """Whether the d at an index starts a d20 or a d100. D20 is a place, unless it stands as a roll does."""
    letter, sides, *after = words[at : at + 6]
    if sides.start != letter.end or sides.key not in ("20", "100"):
        return False
    before = words[max(0, at - 1) : at]
    if has_word(before, *_BEFORE_A_PLACE):
        return False
    # A number that counts something, as in "D20 (2 BP)", is no result.
    rest = list(dropwhile(lambda word: word.is_mark and not word.is_a("STOP", "COMMA"), after))
    counts = any(word.is_a("WORD") and not word.is_a("VERSUS", "SUCCESS", "FAILURE") for word in rest[1:2])
    has_result = has_kind(rest[:1], "NUMBER") and not counts
    return letter.text == "d" or has_result or has_kind(before, "A", "ROLL") or has_kind(after[:1], "ROLL")


def _join_figures(text: str, words: Words) -> Iterator[Word]:
    """Yields the words, with "2.5", "4,000", "1½" or "d20" as one, and each count marked as a QUANTITY."""
    end = 0
    for at, (word, following) in enumerate(zip(words, (*words[1:], None), strict=False)):
        if word.start < end:
            continue
        if ("WORD" not in word.kinds or not word.text.isascii()) and (found := _FIGURE.match(text, word.start)):
            digits = re.sub(r"\D", "", found["thousands"] or "") or (found["decimal"] or "").replace(",", ".")
            value = Fraction(digits) if digits else int(found["whole"] or 0) + _PARTS[found["part"]]
            end = found.end()
            yield Word(found[0], str(value), word.start, end, ("QUANTITY", "FRACTION"), int(value))
        elif word.key == "d" and following and _is_die(words, at):
            end = following.end
            yield _joined(text, (word, following), f"1d{following.key}", ("DICE",))
        else:
            is_count = word.is_a("NUMBER", "SPELT") and len(word.key) <= _LONGEST_NUMBER
            yield word.classed_as(("QUANTITY", *word.kinds)) if is_count else word


class Glossary:
    """Cuts text into words, with a game's names joined.

    A name is a terminal of its own kind, like CURRENCY, in the singular or plural, hyphenated or not.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon(vocabulary)
        self._names: defaultdict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
        named = [
            (name, kind, key)
            for kind, entries in vocabulary.names.items()
            for key, names in entries.items()
            for name in names
        ]
        named += [(term, kind, "") for kind, terms in vocabulary.terms.items() for term in terms if " " in term]
        for name, kind, key in named:
            keys = tuple(_singular(word.key) for word in self._lexicon.words(name) if word.text != "-")
            self._names[keys].append((kind, key))
        self._starts = {name[:size] for name in self._names for size in range(1, len(name) + 1)}
        self._parts = sorted({part for name in self._names for part in name})
        self._spelling = lru_cache(maxsize=50_000)(self._respelt)

    def _respelt(self, text: str, key: str) -> str:
        """Returns a word's key, corrected only if it is long and has a capital: "stable" is close to "staple"."""
        key = _singular(key)
        may_be_typo = len(key) > 6 and text[0].isupper() and key not in self._parts
        return (respell(key, self._parts) or key) if may_be_typo else key

    def _name_at(self, words: Words, start: int) -> tuple[int, list[tuple[str, str]]]:
        """Returns where the longest name at `start` ends, and the terminal and id of each of its meanings."""
        keys: tuple[str, ...] = ()
        best: tuple[int, list[tuple[str, str]]] = (start + 1, [])
        for index in range(start, len(words)):
            word = words[index]
            if keys and word.text == "-" and word.start == words[index - 1].end:
                continue
            keys = (*keys, self._spelling(word.text, word.key))
            if keys not in self._starts:
                break
            best = (index + 1, self._names[keys]) if keys in self._names else best
        return best

    def words(self, text: str) -> list[Word]:
        words, found, start = list(_join_figures(text, self._lexicon.words(text))), [], 0
        while start < len(words):
            end, meanings = self._name_at(words, start)
            word = words[start]
            if end > start + 1:
                word = _joined(text, words[start:end], " ".join(w.key for w in words[start:end]), ("WORD",))
            if meanings:
                kinds = dict.fromkeys((*(kind for kind, _ in meanings), *word.kinds))
                named = tuple(pair for pair in meanings if pair[1])
                word = Word(word.text, word.key, word.start, word.end, tuple(kinds), word.value, word.attribute, named)
            found.append(word)
            start = end
        return found


glossary = cache(Glossary)
