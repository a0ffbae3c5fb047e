"""Finds the phrases of a LALR grammar among free text.

A word can be several terminals (5 is a slot, a tier, a total or a region), so each is offered to the parser and the
longest phrase wins. What the parser does depends only on the terminals, so its answers are kept in memory.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files

from lark import Lark, Token
from lark.lexer import Lexer

from grammar.lexer.words import Word, Words

_LONGEST_PHRASE = 40
_MOST_PATHS = 16
_MOST_STEPS = 50_000
_Terminals = tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class Phrase:
    """A run of words that a grammar's rule matched. `start` and `end` count words; `parts` give each its terminal."""

    name: str
    start: int
    end: int
    parts: tuple[tuple[str, Word], ...]

    @property
    def words(self) -> list[Word]:
        return [word for _, word in self.parts]

    def all(self, *terminals: str) -> list[Word]:
        """Returns the words that were matched as one of the terminals."""
        return [word for terminal, word in self.parts if terminal in terminals]

    def get(self, *terminals: str) -> Word | None:
        """Returns the first word that was matched as one of the terminals."""
        for terminal, word in self.parts:
            if terminal in terminals:
                return word
        return None

    def value(self, *terminals: str) -> int | None:
        """Returns the number of the first word that was matched as one of the terminals."""
        word = self.get(*terminals)
        return word.value if word else None


@dataclass(frozen=True, eq=False, slots=True)
class _State:
    """The ways to read the words so far, and the first of them that is a whole phrase, with its name.

    `steps` holds where each kind of word has been found to lead.
    """

    paths: list[_Terminals]
    whole: tuple[_Terminals, str] | None = None
    steps: dict[_Terminals, "_State"] = field(default_factory=dict)


_STUCK = _State([])


class _NoLexer(Lexer):
    """Lark wants a lexer, but the scanner feeds it the terminals itself."""

    def __init__(self, *_: object) -> None: ...

    def lex(self, *_: object) -> Iterator[Token]:
        yield from ()


class Grammar:
    """The grammar in the file NAME.lark of a package. A `strict` one refuses to load if it has a conflict."""

    def __init__(self, name: str, strict: bool = False, package: str = "grammar.phrases") -> None:
        source = files(package).joinpath(f"{name}.lark").read_text("utf-8")
        terminals = sorted(set(re.findall(r"\b[A-Z][A-Z_]*\b", re.sub(r"//.*", "", source))))
        source += f"\n%declare {' '.join(terminals)}\n"
        self._parser = Lark(source, parser="lalr", lexer=_NoLexer, strict=strict, maybe_placeholders=False)
        self._after = lru_cache(maxsize=20_000)(self._parse)
        self._openers = self._after(())[0]
        self._start, self._steps = _State([()]), 0

    def _parse(self, path: _Terminals) -> tuple[frozenset[str], str | None]:
        """Returns the terminals that may follow the path, and the name of the phrase that it already makes."""
        parser = self._parser.parse_interactive("")
        for terminal in path:
            parser.feed_token(Token(terminal, ""))
        following = frozenset(parser.accepts())  # type: ignore[no-untyped-call]
        return following, str(parser.feed_eof().data) if "$END" in following else None  # type: ignore[no-untyped-call]

    def _advance(self, state: _State, kinds: _Terminals) -> _State:
        paths = [(*path, kind) for path in state.paths for kind in kinds if kind in self._after(path)[0]][:_MOST_PATHS]
        whole = next(((path, name) for path in paths if (name := self._after(path)[1])), None)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            self._start, self._steps = _State([()]), 0
        return state.steps.setdefault(kinds, _State(paths, whole) if paths else _STUCK)

    def match(self, words: Words, start: int = 0) -> Phrase | None:
        """Returns the longest phrase that begins with the word at `start`."""
        state, best = self._start, None
        for word in words[start : start + _LONGEST_PHRASE]:
            state = state.steps.get(word.kinds) or self._advance(state, word.kinds)
            if state is _STUCK:
                break
            best = state.whole or best
        if best is None:
            return None
        path, name = best
        return Phrase(name, start, start + len(path), tuple(zip(path, words[start : start + len(path)], strict=True)))

    def scan(self, words: Words) -> list[Phrase]:
        """Returns the phrases among the words, from left to right and without overlap."""
        found: list[Phrase] = []
        cannot_open = self._openers.isdisjoint
        for start in [n for n, word in enumerate(words) if not cannot_open(word.kinds)]:
            if (not found or start >= found[-1].end) and (phrase := self.match(words, start)):
                found.append(phrase)
        return found


@cache
def grammar(name: str, package: str = "grammar.phrases") -> Grammar:
    return Grammar(name, package=package)
