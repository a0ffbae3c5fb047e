"""A second look at the list of actions, for runs of lines that only resemble one, such as headlines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from grammar.tagged.candidates import Candidate


def is_solid(draft: Candidate) -> bool:
    if (
        draft.head.tag == "bracketed"
        or draft.explained_below
        or draft.details.results
        or draft.details.roll
        or draft.links
    ):
        return True
    if draft.attribute is not None:
        return draft.is_order or draft.head.special or (draft.naming is not None and bool(draft.details.totals))
    opens = draft.words[0].is_a("WORD") and not draft.words[0].is_a("FILLER")
    opens = opens and not (draft.segment.has("COMMA") and draft.words[-1].is_a("STOP"))
    return (
        draft.is_order
        and (opens or draft.head.listed or draft.segment.has("NUMBER"))
        and not (draft.segment.has("COLON") and not draft.details.totals)
    )


def _runs(drafts: Sequence[Candidate], breaks: Sequence[int]) -> Iterator[list[Candidate]]:
    """A run ends at a heading, and where the numbering starts again."""
    run: list[Candidate] = []
    for draft in drafts:
        if run:
            last = run[-1]
            restarts = (draft.number is None) != (last.number is None) or (draft.number or 1) < (last.number or 0)
            if restarts or bisect_right(breaks, last.segment.place.line) < bisect_left(
                breaks, draft.segment.place.line
            ):
                yield run
                run = []
        run.append(draft)
    if run:
        yield run


def lookalikes(drafts: Sequence[Candidate], headings: Sequence[int], is_turn: bool, usual: int) -> list[Candidate]:
    """`is_turn` is whether anything else, such as a heading or the ruler's scores, says that the post is a turn."""
    runs = list(_runs(drafts, headings))
    weak = [run for run in runs if 3 * sum(map(is_solid, run)) < len(run)]
    if len(weak) == len(runs):
        return [] if is_turn or any(map(is_solid, drafts)) else list(drafts)
    return [draft for run in weak for draft in run] if len(drafts) > usual else []
