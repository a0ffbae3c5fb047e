"""Finds the phrases of a LALR grammar among free text.

A word can be several terminals (5 is a slot, a tier, a total or a region), so each is offered to the parser and the
longest phrase wins. What the parser does depends only on the terminals, so its answers are remembered.
"""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

from grammar.lexer.words import Word, Words
from grammar.memo import remembered

if TYPE_CHECKING:
    from lark import Lark

_LONGEST = 40
Path = tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class Phrase:
    """`start` and `end` count words."""

    name: str
    start: int
    end: int
    parts: tuple[tuple[str, Word], ...]

    def all(self, *terminals: str) -> list[Word]:
        return [word for terminal, word in self.parts if terminal in terminals]

    def get(self, *terminals: str) -> Word | None:
        for terminal, word in self.parts:
            if terminal in terminals:
                return word
        return None

    def value(self, *terminals: str) -> int | None:
        word = self.get(*terminals)
        return word.value if word else None


@dataclass(frozen=True)
class _Answer:
    """The terminals that may follow some, and the phrase that those already make."""

    following: tuple[str, ...]
    phrase: str | None


@dataclass(frozen=True, eq=False, slots=True)
class _State:
    """The ways to read the words so far, and the first of them that is a whole phrase, with its name.

    `steps` holds where each kind of word has been found to lead.
    """

    paths: list[Path]
    whole: tuple[Path, str] | None = None
    steps: dict[Path, "_State"] = field(default_factory=dict)


_STUCK = _State([])
_MOST_STEPS = 50_000


class Grammar:
    def __init__(self, name: str, strict: bool = False, package: str = "grammar.phrases") -> None:
        self._name, self._strict, self._package = name, strict, package
        self._after = lru_cache(maxsize=20_000)(self._ask)
        self._start, self._steps = _State([()]), 0

    @cached_property
    def _parser(self) -> "Lark":
        """Built late: a game's cache may hold all the answers that a command needs."""
        from lark import Lark
        from lark.lexer import Lexer

        class NoLexer(Lexer):
            def __init__(self, *_: object) -> None: ...

            def lex(self, *_: object):  # type: ignore[no-untyped-def]
                yield from ()

        source = files(self._package).joinpath(f"{self._name}.lark").read_text("utf-8")
        terminals = sorted(set(re.findall(r"\b[A-Z][A-Z_]*\b", re.sub(r"//.*", "", source))))
        source += f"\n%declare {' '.join(terminals)}\n"
        return Lark(source, parser="lalr", lexer=NoLexer, strict=self._strict, maybe_placeholders=False)

    def _answer(self, path: Path) -> _Answer:
        from lark import Token

        parser = self._parser.parse_interactive("")
        for terminal in path:
            parser.feed_token(Token(terminal, ""))
        accepted = tuple(parser.accepts())  # type: ignore[no-untyped-call]
        return _Answer(accepted, str(parser.feed_eof().data) if "$END" in accepted else None)  # type: ignore[no-untyped-call]

    def _ask(self, path: Path) -> tuple[frozenset[str], str | None]:
        answer = remembered(_Answer, lambda: self._answer(path), self._package, self._name, path)
        return frozenset(answer.following), answer.phrase

    @cached_property
    def _openers(self) -> frozenset[str]:
        return self._after(())[0]

    def _advance(self, state: _State, kinds: Path) -> _State:
        paths = [(*path, kind) for path in state.paths for kind in kinds if kind in self._after(path)[0]][:16]
        whole = next(((path, name) for path in paths if (name := self._after(path)[1])), None)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            self._start, self._steps = _State([()]), 0
        return state.steps.setdefault(kinds, _State(paths, whole) if paths else _STUCK)

    def match(self, words: Words, start: int = 0) -> Phrase | None:
        state, best = self._start, None
        for word in words[start : start + _LONGEST]:
            state = state.steps.get(word.kinds) or self._advance(state, word.kinds)
            if state is _STUCK:
                break
            best = state.whole or best
        if best is None:
            return None
        path, name = best
        return Phrase(name, start, start + len(path), tuple(zip(path, words[start : start + len(path)], strict=True)))

    def scan(self, words: Words) -> list[Phrase]:
        found: list[Phrase] = []
        cannot_open = self._openers.isdisjoint
        for start in [n for n, word in enumerate(words) if not cannot_open(word.kinds)]:
            if (not found or start >= found[-1].end) and (phrase := self.match(words, start)):
                found.append(phrase)
        return found


@cache
def grammar(name: str, package: str = "grammar.phrases") -> Grammar:
    return Grammar(name, package=package)
