"""Reads a line of prose clause by clause, with the reader of sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from grammar.lexer.vocabulary import PROJECT
from grammar.lexer.words import Words, lexicon
from grammar.lines.segments import Segment
from grammar.phrases.action_names import NameMatch, action_names, lead_index
from grammar.prose.choice import Choice, starts_of
from grammar.prose.mentions import Clause, Mention, clauses_of
from grammar.scoring.doubt import CLOSE
from grammar.tagged.candidates import Candidate
from grammar.tagged.forms import tag_stands_apart


def _parts(line: Candidate, starts: Sequence[int]) -> list[Segment]:
    """Returns the parts of a line from the word at each start to the next."""
    whole, cut_words = line.segment, lexicon(line.vocabulary).words
    offsets = [whole.words[start].start if start > line.prefix.after_marker else 0 for start in starts]
    parts = {start: part for start, _, part in whole.line.split_at(sorted({0, *offsets}))}
    return [Segment((part := parts[at]).text.strip(" ,;"), part, cut_words(part.text), whole.place) for at in offsets]


def tags_in(words: Words) -> list[int]:
    """Returns the index of the attribute in each tag like "[Industry]" or "(Military 5)"."""
    opened = (n for n in range(1, len(words) - 1) if words[n].is_a("ATTRIBUTE") and words[n - 1].is_a("OPEN"))
    return [n for n in opened if words[n - 1].text == "[" or words[n + 1].is_a("CLOSE", "COMMA", "TIER", "SPECIAL")]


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
    if line.prefix.tag == "trailing" and len(tags_in(line.segment.words)) > 1:
        return clauses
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


def named_by_tags(
    line: Candidate, clauses: Sequence[Clause], taken: Sequence[Choice]
) -> Iterator[tuple[Choice, Candidate]]:
    """Yields an order for each of several tags that has none, if the words before it would name one on their own."""
    words = line.segment.words
    tags = tags_in(words) if line.prefix.tag == "trailing" else []
    for before, tag in pairwise((-1, *tags) if len(tags) > 1 else ()):
        own = [clause for clause in clauses if before < clause.start < tag]
        if not own or any(before < choice.mention.start < tag for choice in taken):
            continue
        first = next(clause for clause in own if clause.sentence_start == own[-1].sentence_start)
        naming = action_names(line.vocabulary).name(words[first.start : tag - 1], words[tag].attribute)
        if naming and (naming.outright or naming.action.id == PROJECT):
            clause = replace(first, end=own[-1].end)
            mention = Mention(
                line.segment, naming.action, "named", first.start + naming.start, first.start + naming.end
            )
            reading = line.of_clause(_parts(line, [first.start])[0], naming, clause)
            reading.score = 3 * CLOSE
            yield Choice(mention, clause, reading.score), reading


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
