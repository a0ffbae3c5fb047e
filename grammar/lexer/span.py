"""A run of words, with the questions that every reader asks of one."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby, takewhile

from grammar.lexer.words import Word, Words, bracket_depths, has_word, kinds_of, letter_words


def joined(words: Iterable[Word]) -> str:
    """Returns the words' text, with a space between each two."""
    return " ".join(word.text for word in words)


def leading(words: Iterable[Word], fits: Callable[[Word], object]) -> list[Word]:
    """Returns the words up to the first that does not fit."""
    return list(takewhile(fits, words))


def capitalized(words: Words) -> str | None:
    """Returns the capitalized words, four at most, that these start with. A map square is no such word."""
    return joined(leading(words[:4], lambda word: word.text[:1].isupper() and not word.is_a("SQUARE"))) or None


def runs_of(words: Words, fits: Callable[[int], bool]) -> list[tuple[int, int]]:
    """Returns the start and the end of each run of words whose indexes fit, such as those of a name."""
    runs = (list(run) for is_fit, run in groupby(range(len(words)), fits) if is_fit)
    return [(run[0], run[-1] + 1) for run in runs]


def words_before(words: Words, at: int, reach: int = 1, since: Callable[[Word], object] | None = None) -> Words:
    """Returns up to `reach` words before an index. With `since`, they start behind the last word that it holds for."""
    near = words[max(0, at - reach) : at]
    return near if since is None else leading(reversed(near), lambda word: not since(word))[::-1]


class WordSpan:
    """The base of a line, a sentence or a clause. A kind is a terminal that a word could be; `at` is a word's index.

    A span that has been searched for the pack's `[orders]` has in `cues` the names of those that occur.
    """

    cues: frozenset[str]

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

    def has_cue(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    def is_at(self, at: int, *kinds: str) -> bool:
        return 0 <= at < len(self.words) and self.words[at].is_a(*kinds)

    def where(self, *kinds: str) -> list[int]:
        """Returns the indexes of the words of those kinds."""
        lacks = frozenset(kinds).isdisjoint
        return [] if lacks(self.kinds) else [at for at, word in enumerate(self.words) if not lacks(word.kinds)]

    def first(self, *kinds: str, default: int = 0) -> int:
        """Returns the index of the first word of those kinds."""
        return next(iter(self.where(*kinds)), default)

    def outside_brackets(self, *kinds: str) -> list[int]:
        """Returns the indexes of the words of those kinds that stand in no brackets."""
        return [at for at in self.where(*kinds) if not self.depths[at]]

    def id_of(self, *kinds: str) -> str | None:
        """Returns the id of the first thing of those kinds that it names."""
        return next(iter(self.ids_of(*kinds)), None)

    def ids_of(self, *kinds: str) -> list[str]:
        """Returns the ids of the things of those kinds that it names, in order."""
        return [meaning for word in self.words if (meaning := word.means(*kinds))]
