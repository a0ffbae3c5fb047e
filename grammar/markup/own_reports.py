"""Knows our own reports when someone posts them in the thread, so that they are not read as orders or notices."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from grammar.markup.body import Body, Line

REPORT_START = "Thread Reader report:"
REPORT_END = "Drafted with Thread Reader."
CONTINUED = "The results, continued"
_RESULTS_TITLE = re.compile(r" Closer$|^\W*With the results of \w+ \d+\W*$")
# In a closer's title. A name such as "Until the End" would make the rest read as a forecast.
_GAME_NAME = re.compile(r"^.*: (?=\w+ \d+ Closer$)")


def own_lines(body: Body) -> Iterator[tuple[int, Line]]:
    """Yields the lines, with their indexes, that are not one of our own reports pasted back."""
    ends = [index for index, line in enumerate(body.lines) if line.text.endswith(REPORT_END)]
    skip_to = -1
    for index, line in enumerate(body.lines):
        if line.text.startswith((REPORT_START, f"{CONTINUED} (part ")) or (
            ends and index < ends[-1] and _RESULTS_TITLE.search(line.text)
        ):
            skip_to = ends[after] if (after := bisect_left(ends, index)) < len(ends) else len(body.lines)
        if index > skip_to and (line.text or line.links):
            yield index, line


def own_lines_and_titles(body: Body) -> Iterator[str]:
    """Yields the texts of the author's own lines, and of each of our reports the title: the rest quotes players."""
    own = dict(own_lines(body))
    in_report = False
    for index, line in enumerate(body.lines):
        if line.text:
            if index in own or not in_report:
                yield line.text if index in own else _GAME_NAME.sub("", line.text)
            in_report = index not in own and not line.text.endswith(REPORT_END)
