"""Turns a case into the lines and clauses that the reader scores, each with its features and the right answer.

The post is read with the case's own answers in place of scores, so that every line is seen among the right neighbours.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from engine.pack_loading import load_pack
from grammar.lexer.vocabulary import Vocabulary
from grammar.lines.segments import segments
from grammar.markup.body import Body, Line
from grammar.reading import Place
from grammar.tagged.candidates import Candidate
from grammar.tagged.reader import read_lines
from thread_reader.forums.markup import as_html, body_of
from training.cases import Case

_SURE = 10.0


class Example(NamedTuple):
    case: Case
    features: Collection[str]
    is_action: bool

    @property
    def form(self) -> str:
        return next(iter(self.features))


class _Quote(NamedTuple):
    """Where an order is given: its line, and a stretch of that line's characters."""

    action: str
    place: Place
    start: int
    end: int


def _quotes(case: Case, body: Body, vocabulary: Vocabulary) -> Iterator[_Quote]:
    """Finds each order's quote. One that several lines have means the next of them, or with " @2" the second."""
    lines, used = segments(body, vocabulary), Counter[str]()
    for order in case.orders:
        words, nth = re.split(r"(?: @(\d))?$", order.quote, maxsplit=1)[:2]
        pattern = re.compile(r"[\W_]*".join(re.findall(r"[^\W_]+", words)), re.IGNORECASE)
        found = [_Quote(order.action, s.place, *at.span()) for s in lines if (at := pattern.search(s.text))]
        if not (words and found):
            raise SystemExit(f"{case.name}: no line has the words “{words}”; correct its .reading file.")
        yield found[min(int(nth) - 1 if nth else used[words], len(found) - 1)]
        used[words] += 1


def _gives(candidate: Candidate, quote: _Quote) -> bool:
    if quote.place != candidate.segment.place or candidate.clause is None:
        return quote.place == candidate.segment.place
    start = candidate.clause.words[0].start
    overlaps = start <= quote.end and quote.start < start + len(candidate.segment.text)
    return overlaps and quote.action == candidate.kind.id


def _alone(case: Case, lines: Sequence[str], vocabulary: Vocabulary) -> list[Example]:
    """Returns tagged actions as a post with nothing else in it. Real turns are often so bare, and the cases seldom."""
    found = []

    def answer(_: Candidate, features: Collection[str]) -> float:
        found.append(Example(case, features, True))
        return _SURE

    read_lines(Body(tuple(map(Line, lines))), vocabulary, answer)
    return [example for example in found if example.form == "firm"]


def examples(case: Case) -> list[Example]:
    """Returns each line and clause that the reader scores in a post, with whether it is an action."""
    vocabulary, body = load_pack(case.pack).vocabulary, body_of(as_html(case.text))
    waiting, found, tagged = list(_quotes(case, body, vocabulary)), list[Example](), list[str]()

    def answer(candidate: Candidate, features: Collection[str]) -> float:
        if quote := next((quote for quote in waiting if _gives(candidate, quote)), None):
            waiting.remove(quote)
            if "firm" in features:
                tagged.append(candidate.segment.text)
        found.append(Example(case, features, quote is not None))
        return _SURE if quote else -_SURE

    read_lines(body, vocabulary, answer)
    return found + _alone(case, tagged[: 1 + len(case.text) % 6], vocabulary)
