"""A run of words, with the questions that every reader asks of one."""

from functools import cached_property
from itertools import takewhile

from grammar.lexer.words import Word, Words, bracket_depths, has_word, kinds_of, letter_words


def capitalized(words: Words) -> str | None:
    """Returns the capitalized words, four at most, that these start with. A map square is no such word."""
    name = takewhile(lambda word: word.text[:1].isupper() and not word.is_a("SQUARE"), words[:4])
    return " ".join(word.text for word in name) or None


class WordSpan:
    """The base of a line, a sentence or a clause. A kind is a terminal that a word could be; `at` is a word's index."""

    def __init__(self, words: Words) -> None:
        self.words = words

    @cached_property
    def kinds(self) -> frozenset[str]:
        return kinds_of(self.words)

    @cached_property
    def letter_words(self) -> list[Word]:
        return letter_words(self.words)

    @cached_property
    def depths(self) -> list[int]:
        return bracket_depths(self.words)

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def has_word(self, *keys: str) -> bool:
        return has_word(self.words, *keys)

    def is_at(self, at: int, *kinds: str) -> bool:
        return 0 <= at < len(self.words) and self.words[at].is_a(*kinds)

    def where(self, *kinds: str) -> list[int]:
        """Returns the indexes of the words of those kinds."""
        lacks = frozenset(kinds).isdisjoint
        return [] if lacks(self.kinds) else [at for at, word in enumerate(self.words) if not lacks(word.kinds)]

    def ids_of(self, *kinds: str) -> list[str]:
        """Returns the ids of the things of those kinds that it names, in order."""
        return [meaning for word in self.words if (meaning := word.means(*kinds))]
