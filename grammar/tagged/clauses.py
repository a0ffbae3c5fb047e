"""Reads a line of prose clause by clause, with the reader of sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grammar.lexer.words import lexicon
from grammar.lines.segments import Segment
from grammar.phrases.action_names import NameMatch, lead_index
from grammar.prose.choice import Choice, starts_of
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.tagged.candidates import Candidate
from grammar.tagged.forms import tag_stands_apart


def _parts(line: Candidate, starts: Sequence[int]) -> list[Segment]:
    """Returns the parts of a line from the word at each start to the next."""
    whole, cut_words = line.segment, lexicon(line.vocabulary).words
    offsets = [whole.words[start].start if start > line.prefix.after_marker else 0 for start in starts]
    parts = {start: part for start, _, part in whole.line.split_at(sorted({0, *offsets}))}
    return [Segment((part := parts[at]).text.strip(" ,;"), part, cut_words(part.text), whole.place) for at in offsets]


def _is_read_whole(candidate: Candidate) -> bool:
    """Whether a line's tag or heading makes it one action, whatever else its words name."""
    prefix = candidate.prefix
    if candidate.segment.line.by_gm:
        return True
    if prefix.tag == "trailing":
        tags = sum(word.is_a("ATTRIBUTE") for word in candidate.words)
        return tags <= 1 and (prefix.is_listed or candidate.is_order or candidate.is_terse)
    return bool(candidate.attribute) and (not prefix.tag or candidate.is_terse or tag_stands_apart(candidate))


def clauses_in(line: Candidate) -> list[Clause]:
    """Returns the clauses of a line, or none if it is to be read whole: a tagged action, or one that opens its line."""
    if line.is_blank or _is_read_whole(line):
        return []
    clauses = clauses_of(line.segment, line.vocabulary, line.prefix.after_marker)
    named = sum(bool(clause.mentions) for clause in clauses)
    is_one = (named == 1 or len(line.segment.line.cells) > 1) and (line.is_order or line.prefix.tag == "trailing")
    return clauses if named and not is_one else []


def readings_of(line: Candidate, clauses: Sequence[Clause]) -> dict[Mention, Candidate]:
    """Returns each mention as a candidate, whose words go on up to the next clause that has a mention."""
    named, found = [clause for clause in clauses if clause.mentions], {}
    for clause, part in zip(named, _parts(line, [clause.start for clause in named]), strict=True):
        for m in clause.mentions:
            start, end = m.start - clause.start, m.end - clause.start
            leads = m.sign != "noun" and start <= lead_index(clause.words)
            naming = NameMatch(m.action, leads, m.sign == "named", start, end, m.is_misspelt, m.sign == "noun")
            found[m] = line.of_clause(part, naming, clause)
    return found


def as_orders(line: Candidate, taken: Sequence[Choice], readings: Mapping[Mention, Candidate]) -> list[Candidate]:
    """Returns the readings that were `taken`, each grown over the words around it."""
    first = readings[taken[0].mention]
    if (
        len(taken) == 1
        and first.clause is next(iter(readings.values())).clause
        and line.leads
        and first.kind is line.kind
    ):
        line.score, line.rival = first.score, first.rival
        return [line]
    parts = _parts(line, starts_of(taken))
    orders = [readings[choice.mention].grown_to(part) for choice, part in zip(taken, parts, strict=True)]
    main = next((order for order in orders if order.kind is line.kind), orders[0])
    return [replace(order, is_extra=order is not main) for order in orders]
