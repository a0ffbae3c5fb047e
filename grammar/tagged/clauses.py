"""Cuts a line of prose into the clauses that could each give an order."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from grammar.lexer.words import Words, lexicon
from grammar.lines.segments import Segment, parts_of
from grammar.phrases.action_names import action_names
from grammar.tagged.candidates import Candidate
from grammar.tagged.forms import tag_stands_apart

# How far back in its sentence a clause looks for "if" or "next round".
_MOST_WORDS_BEFORE = 40


@dataclass(frozen=True)
class Clause:
    """A stretch of a line that names an action, with what follows it up to the next such stretch.

    `start` and `sentence_start` count the line's characters. `readings` has a candidate for each action that it may be.
    """

    start: int
    sentence_start: int
    readings: Sequence[Candidate]


def _ends_sentence(words: Words, index: int) -> bool:
    word, following = words[index], words[index + 1]
    is_abbreviation = word.is_a("DOT") and following.is_a("NUMBER") and words[index - 1].is_a("NO", "SITE", "REGION")
    return word.is_a("STOP") and word.end < following.start and not is_abbreviation


def _breaks(words: Words, first: int) -> Iterator[tuple[int, bool]]:
    """Yields the index of each word that may start a clause, and whether it starts a sentence."""
    yield first, True
    depth = 0
    for index in range(first, len(words) - 1):
        word, following = words[index], words[index + 1]
        depth = max(0, depth + word.is_a("OPEN") - word.is_a("CLOSE"))
        closes_sentence = word.is_a("CLOSE") and words[index - 1].is_a("STOP")
        if closes_sentence or (_ends_sentence(words, index) and not depth):
            yield index + 1, True
        elif not depth and (word.is_a("COMMA") or (following.is_a("JOINER") and not word.is_a("JOINER"))):
            yield index + 1, False


def _segments(whole: Segment, starts: Sequence[int], candidate: Candidate) -> list[Segment]:
    """Returns the parts of a line from each start to the next."""
    cuts, cut_words = sorted({0, *starts}), lexicon(candidate.vocabulary).words
    parts = [part for start, _, part in parts_of(whole.line, cuts) if start in starts]
    return [Segment(part.text.strip(" ,;"), part, cut_words(part.text), whole.place) for part in parts]


def _is_read_whole(candidate: Candidate) -> bool:
    """Whether a line's tag or heading makes it one action, whatever else its words name."""
    prefix = candidate.prefix
    if candidate.segment.line.by_gm and candidate.naming:
        return True
    if prefix.tag == "trailing":
        tags = sum(word.is_a("ATTRIBUTE") for word in candidate.words)
        return tags <= 1 and (prefix.is_listed or candidate.is_order or candidate.is_terse)
    return bool(candidate.attribute) and (not prefix.tag or candidate.is_terse or tag_stands_apart(candidate))


def clauses_of(candidate: Candidate) -> list[Clause]:
    """Returns the clauses of a line, or none if it is to be read whole: a tagged action, or one that opens its line."""
    if candidate.is_blank or _is_read_whole(candidate):
        return []
    whole, names = candidate.segment, action_names(candidate.vocabulary)
    words, named, sentence = whole.words, [], 0
    breaks = list(_breaks(words, candidate.prefix.after_marker))[: 1 if len(whole.line.cells) > 1 else None]
    for (start, is_sentence), (end, _) in pairwise([*breaks, (len(words), True)]):
        sentence = start if is_sentence else sentence
        if matches := names.possible(words[start:end]):
            named.append((start, sentence, end, matches))
    if not named or (len(named) == 1 and (candidate.is_order or candidate.prefix.tag == "trailing")):
        return []

    def offset(index: int) -> int:
        return words[index].start if index > candidate.prefix.after_marker else 0

    clauses = []
    parts = _segments(whole, [offset(start) for start, *_ in named], candidate)
    for (start, sentence, end, matches), part in zip(named, parts, strict=True):
        before = words[max(sentence, start - _MOST_WORDS_BEFORE) : start]
        readings = [candidate.of_clause(part, match, words[start:end], before) for match in matches]
        clauses.append(Clause(offset(start), offset(sentence), readings))
    return clauses


def as_orders(candidate: Candidate, clauses: Sequence[Clause], taken: Sequence[Candidate | None]) -> list[Candidate]:
    """Returns the readings that were `taken`, one or None for each clause, each grown over the words around it."""
    chosen = [(clause, reading) for clause, reading in zip(clauses, taken, strict=True) if reading]
    if len(chosen) == 1 and taken[0] and candidate.leads and taken[0].kind is candidate.kind:
        candidate.score = taken[0].score
        return [candidate]
    own_starts = [clause.start for clause, _ in chosen]
    starts = [
        clause.start if bisect_right(own_starts, clause.sentence_start - 1) < index else clause.sentence_start
        for index, (clause, _) in enumerate(chosen)
    ]
    parts = _segments(candidate.segment, starts, candidate)
    orders = [reading.grown_to(part) for (_, reading), part in zip(chosen, parts, strict=True)]
    main = next((order for order in orders if order.kind is candidate.kind), orders[0])
    return [replace(order, is_extra=order is not main) for order in orders]
