"""Decides which lines of a post are its actions, from each line's own form and the lines around it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from grammar.lexer.vocabulary import SECRET, Vocabulary
from grammar.lines.sections import Scope, Section
from grammar.phrases.action_names import NameMatch, action_names
from grammar.phrases.line_prefix import odd_tag_end
from grammar.tagged.candidates import Candidate
from grammar.tagged.features import (
    is_firm,
    is_imperative,
    is_label,
    is_nil_entry,
    is_quantity,
    is_question,
    is_speech,
    is_title,
    tag_stands_apart,
)


class LineClass(Enum):
    """What a line is: `SET_ASIDE` an action in the wrong place, and `UNREAD` perhaps one, but not taken."""

    ACTION = auto()
    SET_ASIDE = auto()
    UNREAD = auto()
    NO = auto()


class LineClassifier:
    """Classifies a post's lines from top to bottom. The caller adds each action that it takes to `taken`."""

    def __init__(self, candidates: Sequence[Candidate], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.taken: list[Candidate] = []
        for candidate, below in pairwise(candidates):
            candidate.explained_below = (
                below.segment.is_bracketed and below.is_order and candidate.prefix.tag in ("separated", "bracketed")
            )
        self._firm = [candidate for candidate in candidates if is_firm(candidate)]
        self._style = Counter(candidate.style for candidate in self._firm).most_common(1)[0][0] if self._firm else None
        self._firm_lines = [candidate.segment.place.line for candidate in self._firm]
        self._gaps = [candidate.segment.place.line for candidate in candidates if candidate.segment.line.after_gap]
        alike = (
            candidate
            for candidate in candidates
            if candidate.style == self._style and not (candidate.is_blank or is_quantity(candidate))
        )
        self._alike = sorted({candidate.segment.place.line for candidate in alike})
        self._sub_actions = {
            candidate.segment.place.line
            for candidate in candidates
            if candidate.words and candidate.words[0].is_a("ORDER")
        }
        self._order_count = sum(candidate.is_order and candidate.is_terse for candidate in candidates)

    @property
    def last(self) -> Candidate | None:
        return self.taken[-1] if self.taken else None

    @property
    def has_room(self) -> bool:
        """Whether the post has fewer actions so far than a turn usually has."""
        usual = self.vocabulary.usual_actions
        return sum(candidate.count for candidate in self.taken[:usual]) < usual

    def _firm_below(self, line: int) -> Candidate | None:
        index = bisect_right(self._firm_lines, line)
        return self._firm[index] if index < len(self._firm) else None

    def continues(self, candidate: Candidate) -> bool:
        """Whether the line's number is the next one in the list of actions."""
        last = self.last
        if last is None or last.number is None or candidate.number is None:
            return False
        # A tagged line may skip a number.
        step = last.count + bool(candidate.prefix.tag)
        is_nested = candidate.segment.line.depth > last.segment.line.depth
        return not is_nested and last.number < candidate.number <= last.number + step

    def classify(self, candidate: Candidate, scope: Scope) -> LineClass:
        if candidate.is_blank or scope.section is Section.FOREIGN or is_question(candidate) or is_nil_entry(candidate):
            return LineClass.NO
        firm = is_firm(candidate)
        if firm and self.continues(candidate):
            return LineClass.ACTION
        if scope.section in (Section.PAST, Section.LEDGER, Section.NEWS, Section.NON_ACTIONS):
            return self._classify_out_of_place(candidate, firm, scope.section)
        if scope.section in (Section.ROLLS, Section.STORY) and self.taken and self.repeated_action(candidate):
            return LineClass.NO
        if firm:
            return self._classify_tagged(candidate, scope)
        if scope.section not in (Section.OPEN, Section.ACTIONS) and not self.continues(candidate):
            return LineClass.NO
        if candidate.prefix.tag and not candidate.segment.is_bracketed:
            return self._classify_weakly_tagged(candidate, scope)
        if scope.attribute:
            return self._classify_under_attribute(candidate, scope)
        return self._classify_untagged(candidate, scope)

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
        unrolled = [taken for taken in repeated if not (taken.details.totals or taken.links)]
        return next(iter(unrolled or repeated), None)

    def _classify_out_of_place(self, candidate: Candidate, firm: bool, section: Section) -> LineClass:
        is_marked = candidate.prefix.tag == "bracketed" or candidate.number is not None
        if not (firm and (is_marked or candidate.details.has_claim)):
            return LineClass.NO
        if section is Section.NON_ACTIONS and self.taken:
            return LineClass.UNREAD if candidate.is_order and self.has_room else LineClass.NO
        return LineClass.SET_ASIDE

    def _classify_tagged(self, candidate: Candidate, scope: Scope) -> LineClass:
        last = self.last
        nested = (
            last is not None and last.prefix.is_listed and candidate.segment.line.depth > last.segment.line.depth > 0
        )
        like_the_last = last is not None and candidate.style == last.style
        if not candidate.is_order and (nested or (scope.section is Section.SUB_ACTIONS and not like_the_last)):
            return LineClass.NO
        odd_one = last is not None and candidate.style != self._style and candidate.prefix.tag != "bracketed"
        surplus = not (self.has_room or candidate.details.has_claim or candidate.prefix.is_listed)
        return LineClass.SET_ASIDE if odd_one and surplus else LineClass.ACTION

    def _classify_weakly_tagged(self, candidate: Candidate, scope: Scope) -> LineClass:
        """Classifies an attribute and then words that name no action: a flavour action, a ledger line or a story."""
        if self.continues(candidate):
            return LineClass.ACTION
        under_heading = scope.section is Section.ACTIONS
        if is_quantity(candidate) or not (tag_stands_apart(candidate) or (candidate.naming and is_title(candidate))):
            return LineClass.ACTION if candidate.number and under_heading else LineClass.NO
        if self._style not in (None, candidate.style):
            may_be_action = candidate.naming and candidate.is_terse and self.has_room and self.taken
            return LineClass.UNREAD if may_be_action else LineClass.NO
        line = candidate.segment.place.line
        if self.taken and self._firm_below(line):
            return LineClass.ACTION
        near_short_list = len(self._firm) < self.vocabulary.usual_actions and any(
            abs(firm.segment.place.line - line) <= 4 for firm in self._firm
        )
        expected = (
            under_heading or self.taken or self._is_joined_to_next(line) or (candidate.naming and near_short_list)
        )
        return LineClass.ACTION if expected and self.has_room else LineClass.NO

    def _is_joined_to_next(self, line: int) -> bool:
        """Whether a tagged action follows with no blank line, and at most a sub-action, between."""
        if (firm := self._firm_below(line)) is None:
            return False
        following = firm.segment.place.line
        if bisect_right(self._gaps, line) < bisect_right(self._gaps, following):
            return False
        alike = bisect_right(self._alike, following - 1) - bisect_right(self._alike, line)
        return alike == following - line - 1 or (following == line + 2 and line + 1 in self._sub_actions)

    def _is_below_last(self, candidate: Candidate) -> bool:
        last = self.last
        return last is not None and (
            candidate.segment.line.depth > last.segment.line.depth
            or (candidate.prefix.bullet and not last.prefix.bullet)
        )

    def _is_holding(self, candidate: Candidate, scope: Scope) -> bool:
        """Whether a line under an attribute is a ledger's or a write-up's, like "195 TP1" or "Embassy: Slag"."""
        if scope.awaits or candidate.details.has_claim:
            return False
        if candidate.is_order:
            return is_label(candidate) and (
                candidate.kind.attribute not in (scope.attribute, None) or not self.has_room
            )
        in_a_turn = self._order_count or self._firm or scope.section is Section.ACTIONS
        surplus = not self.has_room and (self._firm or not candidate.naming) and not self.continues(candidate)
        return bool(surplus) or not in_a_turn or candidate.words[0].is_a("NUMBER", "SITE", "REGION")

    def _classify_under_attribute(self, candidate: Candidate, scope: Scope) -> LineClass:
        last, segment = self.last, candidate.segment
        first = last is None or scope.heading is None or last.segment.place.line < scope.heading.place.line
        if self._is_holding(candidate, scope) or (
            not first and (self._is_below_last(candidate) or segment.is_bracketed)
        ):
            return LineClass.NO
        if candidate.prefix.is_listed or (first and (scope.awaits or candidate.is_order)):
            return LineClass.ACTION
        if candidate.leads and candidate.is_terse and (candidate.is_order or not segment.has("COLON")):
            return LineClass.ACTION
        if candidate.details.has_claim and (first or candidate.naming):
            return LineClass.ACTION
        expected = (scope.section is Section.ACTIONS or bool(self.taken)) and self.has_room and not self._firm
        return LineClass.ACTION if expected and first and is_title(candidate) else LineClass.NO

    def _classify_untagged(self, candidate: Candidate, scope: Scope) -> LineClass:
        last, prefix = self.last, candidate.prefix
        if self._is_below_last(candidate) and not self.continues(candidate):
            return LineClass.NO
        opens_list = prefix.is_listed and last is None and scope.section is Section.ACTIONS
        line = candidate.segment.line
        both_bullets = last and prefix.bullet and last.prefix.bullet and line.spoilers == last.segment.line.spoilers
        same_list = both_bullets and not line.after_gap
        if self.continues(candidate) or opens_list or same_list or self._leads_into_list(candidate):
            return self._classify_list_item(candidate)
        if self._style and self._style[0] == "bracketed" and odd_tag_end(candidate.segment.words, prefix.after_marker):
            if candidate.is_order:
                return LineClass.ACTION if self.has_room or candidate.details.has_claim else LineClass.UNREAD
            return LineClass.UNREAD if last and self.has_room else LineClass.NO
        if is_speech(candidate):
            return LineClass.NO
        if not candidate.is_order:
            return self._classify_prose(candidate, scope)
        # The rules ask for nothing but the words "Secret Action", so it often has no tag.
        secret = candidate.kind.id == SECRET and candidate.is_terse and not self.repeated_action(candidate)
        if secret and self.has_room and (last or scope.section is Section.ACTIONS):
            return LineClass.ACTION
        reports_roll = (
            candidate.details.results or candidate.details.roll or candidate.links or candidate.segment.has("ROLL")
        )
        if is_label(candidate) and not reports_roll and scope.section is not Section.ACTIONS:
            return LineClass.NO
        tags_are_the_habit = len(self._firm) > 1 or (self._firm and self._order_count < 3)
        return (
            self._order_among_tagged(candidate) if tags_are_the_habit else self._order_among_untagged(candidate, scope)
        )

    def _classify_prose(self, candidate: Candidate, scope: Scope) -> LineClass:
        """Classifies an untagged line that does not open with an action's name."""
        has_list = self._firm or (self.last and self.last.prefix.is_listed)
        is_item = scope.section is Section.ACTIONS and is_title(candidate) and not candidate.segment.has("COLON")
        if is_item and not has_list and len(action_names(self.vocabulary).hinted(candidate.words)) == 1:
            return self._classify_list_item(candidate)
        rolled = candidate.is_outright and candidate.details.totals
        return LineClass.UNREAD if rolled and not self.repeated_action(candidate) else LineClass.NO

    def _order_among_tagged(self, candidate: Candidate) -> LineClass:
        follows = self.last is not None and candidate.segment.place.line <= self.last.segment.place.line + 1
        if self.repeated_action(candidate) or (candidate.segment.is_bracketed and follows):
            return LineClass.NO
        if candidate.details.has_claim:
            return LineClass.ACTION if self.has_room else LineClass.UNREAD
        like_an_order = candidate.is_terse and is_imperative(candidate) and not is_label(candidate)
        return LineClass.UNREAD if like_an_order and self.has_room and self.taken else LineClass.NO

    def _order_among_untagged(self, candidate: Candidate, scope: Scope) -> LineClass:
        found, last, listed = candidate.details, self.last, candidate.prefix.is_listed
        if found.has_claim:
            return LineClass.ACTION if candidate.is_terse or is_imperative(candidate) else LineClass.UNREAD
        if scope.section is Section.ACTIONS and (candidate.is_terse or listed or is_imperative(candidate)):
            return LineClass.NO if is_label(candidate) and last and last.prefix.is_listed else LineClass.ACTION
        if not is_imperative(candidate) or is_label(candidate) or (last and last.number and not listed):
            return LineClass.NO
        if candidate.is_terse and (listed or self._order_count > 1 or found.regions or len(candidate.letter_words) < 4):
            return LineClass.ACTION
        return LineClass.UNREAD if found.regions else LineClass.NO

    def _leads_into_list(self, candidate: Candidate) -> bool:
        if self.last or candidate.number is None:
            return False
        following = self._firm_below(candidate.segment.place.line)
        return following is not None and following.number == candidate.number + 1

    def _classify_list_item(self, candidate: Candidate) -> LineClass:
        if candidate.is_order:
            return LineClass.ACTION
        hinted = action_names(self.vocabulary).hinted(candidate.words)
        if candidate.naming is None and len(hinted) == 1:
            candidate.rename(NameMatch(self.vocabulary.actions[hinted.pop()], leads=False, outright=False))
        if candidate.naming is None:
            return LineClass.NO if candidate.words[0].is_a("ORDER") and candidate.prefix.bullet else LineClass.UNREAD
        candidate.guess = "the line has no attribute tag and does not open with the action's name"
        return LineClass.ACTION
