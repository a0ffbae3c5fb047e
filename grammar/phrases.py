"""Finds the phrases of a LALR grammar among free text.

A word can be several terminals (5 is a slot, a tier, a total or a region), so each is offered to the parser and the
longest phrase wins. What the parser does depends only on the terminals, so its answers are remembered.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files

from lark import Lark, Token
from lark.lexer import Lexer
from lark.parsers.lalr_interactive_parser import InteractiveParser

from grammar.words import Word, Words

_LONGEST = 40
Path = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Phrase:
    """`start` and `end` count words."""

    name: str
    start: int
    end: int
    parts: tuple[tuple[str, Word], ...]

    def all(self, *terminals: str) -> list[Word]:
        return [word for terminal, word in self.parts if terminal in terminals]

    def get(self, *terminals: str) -> Word | None:
        return next(iter(self.all(*terminals)), None)

    def value(self, *terminals: str) -> int | None:
        word = self.get(*terminals)
        return word.value if word else None


class _NoLexer(Lexer):
    def __init__(self, *_: object) -> None: ...

    def lex(self, *_: object):  # type: ignore[no-untyped-def]
        yield from ()


class Grammar:
    def __init__(self, name: str, strict: bool = False, package: str = "grammar") -> None:
        self._name, self._strict, self._package = name, strict, package
        self._after = lru_cache(maxsize=20_000)(self._ask)

    @cached_property
    def _parser(self) -> Lark:
        source = files(self._package).joinpath(f"{self._name}.lark").read_text("utf-8")
        terminals = sorted(set(re.findall(r"\b[A-Z][A-Z_]*\b", re.sub(r"//.*", "", source))))
        source += f"\n%declare {' '.join(terminals)}\n"
        return Lark(source, parser="lalr", lexer=_NoLexer, strict=self._strict, maybe_placeholders=False)

    def _ask(self, path: Path) -> tuple[frozenset[str], str | None]:
        """The terminals that may follow these, and the phrase that they already make."""
        parser: InteractiveParser = self._parser.parse_interactive("")
        for terminal in path:
            parser.feed_token(Token(terminal, ""))
        accepted = frozenset(parser.accepts())  # type: ignore[no-untyped-call]
        return accepted, str(parser.feed_eof().data) if "$END" in accepted else None  # type: ignore[no-untyped-call]

    def match(self, words: Words, start: int = 0) -> Phrase | None:
        if start >= len(words) or self._after(())[0].isdisjoint(words[start].kinds):
            return None
        best: tuple[Path, str] | None = None
        paths: list[Path] = [()]
        for word in words[start : start + _LONGEST]:
            paths = [(*path, kind) for path in paths for kind in word.kinds if kind in self._after(path)[0]][:16]
            if not paths:
                break
            best = next(((path, name) for path in paths if (name := self._after(path)[1])), best)
        if best is None:
            return None
        path, name = best
        return Phrase(name, start, start + len(path), tuple(zip(path, words[start : start + len(path)], strict=True)))

    def scan(self, words: Words) -> list[Phrase]:
        found, position = [], 0
        while position < len(words):
            phrase = self.match(words, position)
            position = phrase.end if phrase else position + 1
            if phrase:
                found.append(phrase)
        return found


@cache
def grammar(name: str, package: str = "grammar") -> Grammar:
    return Grammar(name, package=package)
