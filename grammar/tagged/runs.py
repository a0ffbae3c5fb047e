"""A second look at the list of actions, for runs of lines that only resemble one, such as headlines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from grammar.tagged.candidates import Candidate


def is_solid(candidate: Candidate) -> bool:
    """Whether a line would pass for an action with no list around it."""
    has_result = candidate.details.results or candidate.details.roll or candidate.links
    if has_result or candidate.prefix.tag == "bracketed" or candidate.explained_below:
        return True
    if candidate.attribute is not None:
        is_rolled = candidate.naming is not None and bool(candidate.details.totals)
        return candidate.is_order or candidate.prefix.special or is_rolled
    opens = candidate.words[0].is_a("WORD") and not candidate.words[0].is_a("FILLER")
    opens = opens and not (candidate.segment.has("COMMA") and candidate.words[-1].is_a("STOP"))
    is_label = candidate.segment.has("COLON") and not candidate.details.totals
    return (
        candidate.is_order and not is_label and (opens or candidate.prefix.is_listed or candidate.segment.has("NUMBER"))
    )


def _runs(candidates: Sequence[Candidate], breaks: Sequence[int]) -> Iterator[list[Candidate]]:
    """Yields the runs of actions. One ends at a heading, and where the numbering starts again."""
    run: list[Candidate] = []
    for candidate in candidates:
        if run:
            last = run[-1]
            number = candidate.number
            restarts = (number is None) != (last.number is None) or (number or 1) < (last.number or 0)
            above, line = last.segment.place.line, candidate.segment.place.line
            if restarts or bisect_right(breaks, above) < bisect_left(breaks, line):
                yield run
                run = []
        run.append(candidate)
    if run:
        yield run


def find_lookalikes(
    candidates: Sequence[Candidate], headings: Sequence[int], is_turn: bool, usual: int
) -> list[Candidate]:
    """Returns the lines of the runs that only resemble a list of actions.

    `is_turn` is whether anything else, such as a heading or the ruler's scores, says that the post is a turn.
    """
    runs = list(_runs(candidates, headings))
    weak = [run for run in runs if 3 * sum(map(is_solid, run)) < len(run)]
    if len(weak) == len(runs):
        return [] if is_turn or any(map(is_solid, candidates)) else list(candidates)
    return [candidate for run in weak for candidate in run] if len(candidates) > usual else []
