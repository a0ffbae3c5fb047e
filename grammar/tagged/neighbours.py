"""The features that a line has from the post around it: the lines below, and the actions taken above."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from grammar.lexer.vocabulary import Vocabulary
from grammar.lines.sections import Scope, Section
from grammar.prose.word_sorts import moods_in, sorts_in
from grammar.scoring.weights import each, true_ones
from grammar.tagged.candidates import Candidate
from grammar.tagged.forms import is_firm, is_solid

# Only a line that is short or ends in a colon introduces a list, and only these sorts of word say much of it.
_LONGEST_INTRODUCTION = 7
_SORTS_OF_A_LIST = ("past", "would", "wish", "later", "yours", "theirs", "rule", "condition", "orders", "total")


def _few(count: int, usual: int) -> str:
    return "no" if not count else "one" if count == 1 else "some" if count < usual else "enough"


class Neighbours:
    """Knows a post's lines, and in `taken` the actions that the reader has found so far."""

    def __init__(self, candidates: Sequence[Candidate], has_scores: bool, vocabulary: Vocabulary) -> None:
        self.taken: list[Candidate] = []
        self._usual = vocabulary.usual_actions
        lines = [candidate for candidate in candidates if not candidate.is_blank]
        self._firm = [candidate for candidate in lines if is_firm(candidate)]
        self._firm_lines = [candidate.line for candidate in self._firm]
        loose = [candidate for candidate in lines if not is_firm(candidate)]
        self._style = Counter(candidate.style for candidate in self._firm).most_common(1)[0][0] if self._firm else None
        self._gaps = [candidate.line for candidate in candidates if candidate.segment.line.after_gap]
        self._headings = [candidate.line for candidate in loose if candidate.heading]
        self._named = [candidate for candidate in lines if candidate.is_order or is_firm(candidate)]
        self._named_lines = [candidate.line for candidate in self._named]
        self._solid_before = list(accumulate(map(is_solid, self._named), initial=0))
        self._action_headings = [candidate.line for candidate in lines if candidate.heading is Section.ACTIONS]
        self._others = [candidate for candidate in loose if not (candidate.is_order or candidate.prefix.is_listed)]
        self._other_lines = [candidate.line for candidate in self._others]
        orders = sum(candidate.is_order and candidate.is_terse for candidate in loose)
        reports = sum(candidate.segment.has("SUCCESS", "FAILURE", "DICE") for candidate in lines)
        self._of_the_post = [
            f"in the post: {_few(len(self._firm), self._usual)} firm lines",
            f"in the post: {_few(orders, self._usual)} terse orders",
            *true_ones("in the post", {"scores": has_scores, "results": reports}),
        ]

    @property
    def last(self) -> Candidate | None:
        return self.taken[-1] if self.taken else None

    @property
    def count(self) -> int:
        """How many actions there are so far, up to a few more than a turn usually has."""
        return sum(candidate.count for candidate in self.taken[: 2 * self._usual])

    def continues(self, candidate: Candidate) -> bool:
        """Whether the line's number is the next one in the list of actions."""
        last = self.last
        if last is None or last.number is None or candidate.number is None:
            return False
        # A tagged line may skip a number.
        step = last.count + bool(candidate.prefix.tag)
        is_nested = candidate.segment.line.depth > last.segment.line.depth
        return not is_nested and last.number < candidate.number <= last.number + step

    def is_among_tagged(self, candidate: Candidate) -> bool:
        """Whether a line is tagged like the post's actions and stands next to one, in a turn that has room for it."""
        is_alike = candidate.prefix.tag and not candidate.clause and candidate.style == self._style
        near = self._firm_lines[: self._usual]
        is_beside = candidate.line - 1 in near or candidate.line + 1 in near
        return bool(is_alike) and is_beside and len(self._firm) < self._usual and not is_firm(candidate)

    def has_room_for(self, candidate: Candidate) -> bool:
        """Whether a line is firmly tagged like the last action, in a turn that is not yet full."""
        is_alike = self.last is not None and self.last.style == candidate.style and not candidate.clause
        return is_alike and is_firm(candidate) and self.count < self._usual

    def repeated_action(self, candidate: Candidate) -> Candidate | None:
        """Returns the action that a later line is about, as a list of rolls or a correction repeats it."""
        regions, slots, kind = set(candidate.details.regions), set(candidate.details.slots), candidate.kind
        repeated = [
            taken
            for taken in (self.taken if candidate.naming else ())
            if taken.kind is kind
            and (not regions or not taken.details.regions or regions & {*taken.details.regions})
            and (not slots or not taken.details.slots or slots & {*taken.details.slots})
        ]
        unrolled = (taken for taken in repeated if not (taken.details.totals or taken.links))
        return next(unrolled, repeated[0] if repeated else None)

    def features(self, candidate: Candidate, scope: Scope) -> Iterator[str]:
        yield from self._of_the_post
        yield f"under: {scope.section}"
        yield f"under: {scope.section}, {'after' if self.taken else 'before'} the first action"
        # Titles give more actions, so a list may go on past the usual number.
        yield f"actions above: {'a list' if self._goes_on(candidate) else _few(self.count, self._usual)}"
        yield from self._from_below(candidate)
        yield from self._of_its_list(candidate)
        if self.last:
            yield from self._from_above(candidate, self.last)
        is_first = self.last is None or scope.heading is None or self.last.line < scope.heading.place.line
        yield from true_ones(
            "place",
            {
                "first under its heading": scope.heading and is_first,
                "right under its heading": scope.heading and candidate.line - scope.heading.place.line <= 1,
                "awaited": scope.awaits and is_first,
                "opens the list": candidate.prefix.is_listed and not self.taken and scope.section is Section.ACTIONS,
                "the post's style": candidate.style == self._style,
                "another style": self._style not in (None, candidate.style),
            },
        )

    def _goes_on(self, candidate: Candidate) -> bool:
        last = self.last
        follows = last is not None and (candidate.prefix.tag, candidate.line) == (last.prefix.tag, last.line + 1)
        return is_firm(candidate) and ((follows and not candidate.segment.line.after_gap) or self.continues(candidate))

    def _from_below(self, candidate: Candidate) -> Iterator[str]:
        line = candidate.line
        index = bisect_right(self._firm_lines, line)
        below = self._firm[index] if index < len(self._firm) else None
        # Its run is the lines that name an action between the headings above and below it.
        after = bisect_right(self._headings, line)
        first = bisect_left(self._named_lines, self._headings[after - 1]) if after else 0
        end = bisect_left(self._named_lines, self._headings[after]) if after < len(self._headings) else len(self._named)
        solid, all_solid = self._solid_before[end] - self._solid_before[first], self._solid_before[-1]
        yield from true_ones(
            "lines around",
            {
                "firm line below": below,
                "joined to a firm line": below
                and bisect_right(self._gaps, line) == bisect_right(self._gaps, below.line),
                "leads into the list": below and candidate.number and below.number == candidate.number + 1,
                "actions heading below": self._action_headings and self._action_headings[-1] > line,
                "weak run": 3 * solid < end - first,
                "the only solid run": 0 < solid == all_solid,
                "solid run below": all_solid - self._solid_before[end] > 1,
                "no solid line": not all_solid,
            },
        )

    def _of_its_list(self, candidate: Candidate) -> Iterator[str]:
        """Yields what the line that introduces its list says, and whether a whole turn's worth follows the list."""
        index = bisect_left(self._other_lines, candidate.line)
        # A line inside a numbered list of actions introduces nothing.
        if index and not (candidate.clause and not candidate.prefix.is_listed) and not self.continues(candidate):
            intro = self._others[index - 1].segment
            is_short = len(intro.letter_words) <= _LONGEST_INTRODUCTION
            # A sentence between two actions is the story of the first.
            is_story = intro.has("STOP") and self.last is not None and self.last.style == candidate.style
            if intro.words[-1].is_a("COLON") or (is_short and not is_story):
                start = max((at + 1 for at in intro.where("STOP") if at + 1 < len(intro.words)), default=0)
                words = intro.words[start:][-20:]
                sorts = (sort for sort in sorts_in(words) if sort in _SORTS_OF_A_LIST)
                yield from each("introduced by", (*moods_in(words), *sorts))
        after = bisect_right(self._other_lines, candidate.line)
        ends = after < len(self._others)
        later = len(self._named) - bisect_right(self._named_lines, self._other_lines[after]) if ends else 0
        yield f"named lines after its list: {_few(later, self._usual - 1)}"

    def _from_above(self, candidate: Candidate, last: Candidate) -> Iterator[str]:
        line, above, repeated = candidate.segment.line, last.segment.line, self.repeated_action(candidate)
        both_bullets = candidate.prefix.bullet and last.prefix.bullet and line.spoilers == above.spoilers
        restarts = candidate.number is not None and candidate.number <= (last.number or 0)
        yield from true_ones(
            "to the last action",
            {
                "next number": self.continues(candidate),
                "numbering restarts": restarts,
                "leaves the numbering": last.number is not None and candidate.number is None,
                "same bullets": both_bullets and not line.after_gap,
                "nested": line.depth > above.depth,
                "bullet under a line": candidate.prefix.bullet and not last.prefix.bullet,
                "style of the last": candidate.style == last.style,
                "right under the last": candidate.line == last.line + 1 and not line.after_gap,
                "on the last's line": candidate.line == last.line,
                "in the last's sentence": candidate.line == last.line
                and candidate.clause
                and candidate.clause.start > candidate.clause.sentence_start,
                "heading since the last": bisect_right(self._headings, last.line)
                < bisect_left(self._headings, candidate.line),
                "last is prose": last.clause,
                "last is tagged": last.prefix.tag or (last.attribute and not last.clause),
                "last awaits its roll": last.kind.rolled and last.naming and not last.details.has_claim,
                "repeats an action": repeated,
                "repeats a rolled action": repeated and repeated.kind.rolled,
                "repeats the last": repeated is last,
            },
        )
