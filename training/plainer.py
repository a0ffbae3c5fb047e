"""Makes plainer posts from a case. Real posts are often nothing but a few orders or some story, and cases seldom."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from grammar.lexer.vocabulary import Vocabulary
from grammar.markup.body import Body, Line
from training.quotes import Quote

_SENTENCE_END = re.compile(r"(?<=[a-z]{3}|[\d )]\d[\d)])[.!] (?=[A-Z])")
_STORY = re.compile(r"[A-Z“\"][^:|\[]{40,}[.”\"]")
_SHORT_STORY = re.compile(r"[A-Z“\"][^:|\[\d]{15,}[.”\"]")
_REPORT = re.compile(r"(?i)\([^()]*\d[^()]*\)|(?<=\w)(?: ?[-–:,] | rolled )\d+\b(?:\W+(?:great )?(?:success|fail)\w*)?")


def _without_reports(line: Line, own: Sequence[Quote]) -> Line:
    """Returns the line with spaces in place of its totals and results, as a player posts it before rolling."""

    def blank(found: re.Match[str]) -> str:
        is_quoted = any(found.start() < quote.end and quote.start < found.end() for quote in own)
        return found[0] if is_quoted else " " * len(found[0])

    return replace(line, text=_REPORT.sub(blank, line.text).rstrip(), links=())


def _pieces(body: Body, wanted: Sequence[Quote], by_sentence: bool) -> Iterator[tuple[Line, list[Quote]]]:
    """Yields each line or sentence that gives orders, with where in it they are."""
    for number in sorted({quote.line for quote in wanted}):
        line = replace(body.lines[number], spoilers=())
        cuts = [found.end() for found in _SENTENCE_END.finditer(line.text)] if by_sentence else []
        for start, end in pairwise((0, *cuts, len(line.text))):
            own = [q for q in wanted if q.line == number and start <= q.start < end]
            if own:
                yield line.part(start, end), [q._replace(start=q.start - start, end=q.end - start) for q in own]


def _story(body: Body, wanted: Sequence[Quote], form: re.Pattern[str]) -> list[Line]:
    giving = {quote.line for quote in wanted}
    return [Line(line.text) for n, line in enumerate(body.lines) if n not in giving and form.fullmatch(line.text)]


def plainer(body: Body, wanted: Sequence[Quote], vocabulary: Vocabulary, dice: Random) -> tuple[Body, list[Quote]]:
    """Returns a run of the orders, perhaps under scores and a heading or with story between, and their places."""
    pieces = list(_pieces(body, wanted, by_sentence=dice.random() < 0.7))
    first = dice.choice((0, dice.randrange(len(pieces))))
    scores = ", ".join(f"{name.title()} {dice.randint(1, 9)}" for name in vocabulary.attributes)
    lines = [Line(text) for text, chance in ((scores, 0.6), ("Actions:", 0.25)) if text and dice.random() < chance]
    is_unrolled, moved = bool(scores) and dice.random() < 0.5, list[Quote]()
    story = _story(body, wanted, _SHORT_STORY) if dice.random() < 0.5 else []
    for line, own in pieces[first : dice.randint(first + 1, len(pieces))]:
        moved += (quote._replace(line=len(lines)) for quote in own)
        lines.append(_without_reports(line, own) if is_unrolled else replace(line, text=line.text.rstrip()))
        lines += dice.sample(story, 1) if story and dice.random() < 0.6 else ()
    return Body(tuple(lines)), moved


def story_alone(body: Body, wanted: Sequence[Quote], dice: Random) -> Body:
    """Returns a line or two of a turn's story, as a post of their own."""
    story = _story(body, wanted, _STORY)
    return Body(tuple(dice.sample(story, min(len(story), 2))))
