"""Says what sort of word a word is, so that what the fit learns of one holds for others like it."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files

from grammar.lexer.cues import english_cues, stem
from grammar.lexer.words import Word, Words

_CLASSES = (
    *("DICE", "CURRENCY", "SQUARE", "SQUARE_NUMBER", "QUANTITY", "NUMBER", "ORDINAL", "ATTRIBUTE", "SITE", "REGION"),
    *("DIRECTION", "ARROW", "DASH", "OPEN", "CLOSE", "A", "THE", "OUR", "IN", "AND"),
)
_LONGEST_LABEL = 6


def moods_in(words: Words) -> list[str]:
    return [hit.meaning for hit in english_cues("moods").find(words)]


@cache
def _everyday_words() -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for name, words in tomllib.loads(files(__package__).joinpath("word_sorts.toml").read_text("utf-8")).items():
        for word in words.split():
            found[word if word[0] == "=" else stem(word)].append(name)
    return dict(found)


@lru_cache(maxsize=50_000)
def _sorts(key: str) -> list[str]:
    first = key.partition(" ")[0]
    return _everyday_words().get(f"={first}") or _everyday_words().get(stem(first)) or []


def sorts_in(words: Words) -> list[str]:
    """Returns the sorts of everyday word that are among the words, in order. A nought is `nil`."""
    return [name for word in words for name in (["nil"] if word.key == "0" else _sorts(word.key))]


def ending(word: Word) -> str:
    return next((f"-{end}" for end in ("ed", "ing", "'s", "s") if word.key.endswith(end)), "word")


@lru_cache(maxsize=50_000)
def _shape(text: str, key: str, kinds: tuple[str, ...], named: str | None) -> str:
    if found := next((kind for kind in _CLASSES if kind in kinds), named) or next(iter(_sorts(key)), None):
        return found
    return key if "MARK" in kinds else "Name" if text.istitle() else ""


def shape(word: Word) -> str:
    """Returns a word's one sort: the kind of thing that it names, a number, a mark, or failing all else its ending."""
    return _shape(word.text, word.key, word.kinds, word.meanings[0][0] if word.meanings else None) or ending(word)


def token(word: Word) -> str:
    """Returns a word's key, or for a number, a sum or a map square what sort it is."""
    return word.key if word.is_a("WORD") and not word.is_a("QUANTITY", "CURRENCY", "SQUARE") else shape(word)


def figure_sorts(words: Words) -> Iterator[str]:
    """Yields the sorts of figure and result among the words, each as often as it stands there."""
    for n, word in enumerate(words):
        if word.is_a("DICE"):
            yield word.key.removeprefix("1")
        elif word.is_a("CURRENCY"):
            yield from ("sum", str(word.means("CURRENCY")))
        elif word.is_a("SQUARE_NUMBER"):
            yield "times" if words[n - 1].key == "x" else "square"
        elif word.is_a("NUMBER", "FRACTION"):
            is_signed = n and words[n - 1].end == word.start and words[n - 1].is_a("PLUS", "DASH")
            yield "signed" if is_signed else "nought" if word.key == "0" else "small" if word.value < 10 else "large"
        elif word.is_a("SUCCESS", "FAILURE", "YES", "MISS"):
            yield "result"
        elif word.key in ("%", "percent", "cent"):
            yield "percent"
        elif word.is_a("EQUALS", "ARROW", "DIRECTION", "SITE", "REGION"):
            yield shape(word)


def label_of(words: Words) -> Words:
    """Returns the few words before a colon or a dash that a sentence opens with."""
    ends = (n for n, word in enumerate(words[: _LONGEST_LABEL + 1]) if n and word.is_a("COLON", "DASH", "ARROW"))
    return words[: next((n for n in ends if words[n].is_a("COLON") or words[n - 1].end < words[n].start), 0)]


def size(count: int) -> int:
    """Returns 0, 1, 2 for two or three, 3 for up to seven, and so on."""
    return min(count.bit_length(), 5)
