"""Finds where in its post each of a case's orders is given."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from grammar.markup.body import Body
from grammar.markup.own_reports import own_lines
from grammar.prose.mentions import Clause, Mention
from training.cases import Case


class Quote(NamedTuple):
    """An order's action, its line, and a stretch of that line's characters."""

    action: str
    line: int
    start: int
    end: int

    def distance(self, clause: Clause, mention: Mention) -> tuple[int, int, bool, int]:
        """Returns how far off a mention is: in lines, then by its clause, then by its own words."""
        place, words = clause.segment.place, clause.segment.words

        def gap(first: int, last: int) -> int:
            start, end = place.start + words[first].start, place.start + words[max(first, last)].end
            return max(0, start - self.end + 1, self.start - end + 1)

        own = gap(mention.start, mention.end - 1)
        return abs(place.line - self.line), gap(clause.start, clause.end - 1), own > 0, own or mention.sign != "thing"


def quotes(case: Case, body: Body) -> Iterator[Quote]:
    used = Counter[str]()
    for order in (order for order in case.orders if not order.is_repeat):
        words, nth = [*re.split(r" @(\d+)$", order.quote), ""][:2]
        pattern = re.compile(r"[\W_]*".join(re.findall(r"[^\W_]+", words)), re.IGNORECASE)
        found = [
            Quote(order.action, n, *at.span()) for n, line in own_lines(body) for at in pattern.finditer(line.text)
        ]
        if not (words and found):
            raise SystemExit(f"{case.name}: no line has the words “{words}”; correct its .reading file.")
        yield found[min(int(nth) - 1 if nth else used[words], len(found) - 1)]
        used[words] += 1
