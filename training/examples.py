"""Turns a case into the choices that the reader makes in it, each with its options' features and the right answer.

The post is read with the case's own answers in place of scores, so that a line is seen among the right neighbours. A
few are given wrong, or the weights would trust the neighbours so far that one miss took the rest of the post with it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple
from zlib import crc32

from engine.pack_loading import load_pack
from grammar.lines.segments import Segment, segments
from grammar.markup.body import Body
from grammar.prose.finder import choices_in, clauses_by_sentence
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.prose.sentences import sentences
from grammar.reading import Place
from grammar.scoring.weights import Features
from grammar.tagged.candidates import Candidate
from grammar.tagged.classify import MODEL
from grammar.tagged.reader import read_lines
from thread_reader.forums.markup import as_html, body_of
from training.cases import Case
from training.plainer import plainer, story_alone
from training.quotes import Quote, quotes

_SURE = 10.0
# How often an answer is given wrong on purpose.
_DROPPED, _INVENTED = 0.12, 0.015
_MentionKey = tuple[Place, str, int]


class Example(NamedTuple):
    """One choice of the reader's. `answers` says of each option whether it is an order.

    One that `is_derived` is from a plainer form of the case's post.
    """

    case: Case
    options: list[Features]
    answers: list[bool]
    is_derived: bool = False


def _key(mention: Mention) -> _MentionKey:
    return mention.segment.place, mention.action.id, mention.start


def meant(wanted: Iterable[Quote], clauses: Sequence[Clause], reach: int) -> dict[Mention, Quote]:
    """Returns the mention that gives each order: the nearest of its action, at most `reach` lines off."""
    found: dict[Mention, Quote] = {}
    for quote in wanted:
        free = {m: c for c in clauses for m in c.mentions if m.action.id == quote.action and m not in found}
        nearest = min(free, key=lambda mention: quote.distance(free[mention], mention), default=None)
        if nearest and abs(nearest.segment.place.line - quote.line) <= reach:
            found[nearest] = quote
    return found


class _Answers:
    """Stands in for the weights, and keeps as `examples` what it is asked."""

    def __init__(self, case: Case, wanted: Sequence[Quote], clauses: Sequence[Clause], reach: int = 0) -> None:
        self._wanted, self._orders = wanted, set(map(_key, meant(wanted, clauses, reach)))
        self._clause_of = {_key(mention): clause for clause in clauses for mention in clause.mentions}
        self._times = Counter[_MentionKey]()
        self.examples = defaultdict[object, Example](lambda: Example(case, [], []))

    def _is_quoted(self, segment: Segment) -> bool:
        place = segment.place
        return any(quote.line == place.line and place.start <= quote.start < place.end for quote in self._wanted)

    def __call__(self, option: object, features: Features) -> float:
        if isinstance(option, Mention):
            key = _key(option)
            example, is_order = self.examples[self._clause_of[key], self._times[key]], key in self._orders
            self._times[key] += 1
        else:
            assert isinstance(option, Candidate)
            example, is_order = self.examples[option], self._is_quoted(option.segment)
        example.options.append(features)
        example.answers.append(is_order)
        dice = Random(crc32(" ".join(sorted(features.names)).encode()))
        is_taken = dice.random() < (1 - _DROPPED if is_order else _INVENTED)
        # A clause's orders are taken likeliest first, so each must be seen both before and after the others.
        return _SURE + dice.random() if is_taken else -_SURE


def model_of(case: Case) -> str:
    """Returns the name of the weights by which a case is read."""
    vocabulary = load_pack(case.pack).vocabulary
    return MODEL if vocabulary.attributes else vocabulary.game


def _examples_in(case: Case, body: Body, wanted: Sequence[Quote]) -> list[Example]:
    vocabulary = load_pack(case.pack).vocabulary
    if model_of(case) == MODEL:
        lines = segments(body, vocabulary)
        clauses = [clause for line in lines for clause in clauses_of(line, vocabulary, line.prefix.after_marker)]
        read_lines(body, vocabulary, answers := _Answers(case, wanted, clauses))
    else:
        by_sentence = clauses_by_sentence(list(sentences(body, vocabulary)), vocabulary)
        # A step may be named only in the heading above the line that carries it out.
        answers = _Answers(case, wanted, [clause for own in by_sentence.values() for clause in own], reach=1)
        choices_in(by_sentence, vocabulary, answers)
    return list(answers.examples.values())


def examples(case: Case) -> list[Example]:
    """Returns the choices in a case's post, and in the plainer ones that are made from it."""
    body, dice, derived = body_of(as_html(case.text)), Random(case.text), list[Example]()
    if wanted := list(quotes(case, body)):
        derived += _examples_in(case, *plainer(body, wanted, load_pack(case.pack).vocabulary, dice))
        derived += _examples_in(case, story_alone(body, wanted, dice), ())
    return [*_examples_in(case, body, wanted), *(example._replace(is_derived=True) for example in derived)]
