"""Decides which lines of a post are its actions, from each line's own form and the company that it keeps."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from grammar.lexer.vocabulary import SECRET, Vocabulary
from grammar.lexer.words import spoken
from grammar.lines.sections import Scope, Section
from grammar.phrases.action_names import Naming, catalogue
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
    ACTION = auto()
    SET_ASIDE = auto()
    UNREAD = auto()
    NO = auto()


class LineClassifier:
    def __init__(self, drafts: Sequence[Candidate], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.taken: list[Candidate] = []
        for draft, below in pairwise(drafts):
            draft.explained_below = (
                below.segment.bracketed and below.is_order and draft.head.tag in ("separated", "bracketed")
            )
        self._firm = [draft for draft in drafts if is_firm(draft)]
        self._style = Counter(draft.style for draft in self._firm).most_common(1)[0][0] if self._firm else None
        self._firm_lines = [draft.segment.place.line for draft in self._firm]
        self._gaps = [draft.segment.place.line for draft in drafts if draft.segment.line.after_gap]
        alike = (draft for draft in drafts if draft.style == self._style and not (draft.is_blank or is_quantity(draft)))
        self._alike = sorted({draft.segment.place.line for draft in alike})
        self._sub_actions = {
            draft.segment.place.line for draft in drafts if draft.words and draft.words[0].is_a("ORDER")
        }
        self._orders = sum(draft.is_order and draft.terse for draft in drafts)

    @property
    def last(self) -> Candidate | None:
        return self.taken[-1] if self.taken else None

    @property
    def has_room(self) -> bool:
        usual = self.vocabulary.usual_actions
        return sum(max(draft.details.repeat, draft.head.span) for draft in self.taken[:usual]) < usual

    def _firm_below(self, line: int) -> Candidate | None:
        index = bisect_right(self._firm_lines, line)
        return self._firm[index] if index < len(self._firm) else None

    def continues(self, draft: Candidate) -> bool:
        """Whether the line's number is the next one in the list of actions."""
        last = self.last
        if (
            last is None
            or last.number is None
            or draft.number is None
            or draft.segment.line.depth > last.segment.line.depth
        ):
            return False
        return (
            last.number < draft.number <= last.number + max(last.details.repeat, last.head.span) + bool(draft.head.tag)
        )

    def call(self, draft: Candidate, scope: Scope) -> LineClass:
        if draft.is_blank or scope.section is Section.FOREIGN or is_question(draft) or is_nil_entry(draft):
            return LineClass.NO
        firm = is_firm(draft)
        if firm and self.continues(draft):
            return LineClass.ACTION
        if scope.section in (Section.PAST, Section.LEDGER, Section.NEWS, Section.NON_ACTIONS):
            return self._out_of_place(draft, firm, scope.section)
        if scope.section in (Section.ROLLS, Section.STORY) and self.taken and self.twin(draft):
            return LineClass.NO
        if firm:
            return self._tagged(draft, scope)
        if scope.section not in (Section.OPEN, Section.ACTIONS) and not self.continues(draft):
            return LineClass.NO
        if draft.head.tag and not draft.segment.bracketed:
            return self._weakly_tagged(draft, scope)
        return self._under_attribute(draft, scope) if scope.attribute else self._untagged(draft, scope)

    def twin(self, draft: Candidate) -> Candidate | None:
        """The action that a later line is about, as a list of rolls or a correction repeats it."""
        regions, slots, kind = set(draft.details.regions), set(draft.details.slots), draft.kind
        twins = [
            taken
            for taken in (self.taken if draft.naming else ())
            if taken.kind is kind
            and (not regions or not taken.details.regions or regions & {*taken.details.regions})
            and (not slots or not taken.details.slots or slots & {*taken.details.slots})
        ]
        return next(
            (taken for taken in twins if not (taken.details.totals or taken.links)), twins[0] if twins else None
        )

    def _out_of_place(self, draft: Candidate, firm: bool, section: Section) -> LineClass:
        if not (firm and (draft.head.tag == "bracketed" or draft.number is not None or draft.details.has_claim)):
            return LineClass.NO
        if section is Section.NON_ACTIONS:
            return (
                LineClass.UNREAD
                if draft.is_order and self.has_room and self.taken
                else LineClass.SET_ASIDE
                if not self.taken
                else LineClass.NO
            )
        return LineClass.SET_ASIDE

    def _tagged(self, draft: Candidate, scope: Scope) -> LineClass:
        last = self.last
        nested = last is not None and last.head.listed and draft.segment.line.depth > last.segment.line.depth > 0
        like_the_last = last is not None and draft.style == last.style
        if not draft.is_order and (nested or (scope.section is Section.SUB_ACTIONS and not like_the_last)):
            return LineClass.NO
        odd_one = last is not None and draft.style != self._style and draft.head.tag != "bracketed"
        surplus = not (self.has_room or draft.details.has_claim or draft.head.listed)
        return LineClass.SET_ASIDE if odd_one and surplus else LineClass.ACTION

    def _weakly_tagged(self, draft: Candidate, scope: Scope) -> LineClass:
        """An attribute and then words that name no action: a flavour action, a ledger line or a story."""
        if self.continues(draft):
            return LineClass.ACTION
        under_heading = scope.section is Section.ACTIONS
        if is_quantity(draft) or not (tag_stands_apart(draft) or (draft.naming and is_title(draft))):
            return LineClass.ACTION if draft.number and under_heading else LineClass.NO
        if self._style not in (None, draft.style):
            return LineClass.UNREAD if draft.naming and draft.terse and self.has_room and self.taken else LineClass.NO
        line = draft.segment.place.line
        if self.taken and self._firm_below(line):
            return LineClass.ACTION
        near_short_list = len(self._firm) < self.vocabulary.usual_actions and any(
            abs(firm.segment.place.line - line) <= 4 for firm in self._firm
        )
        expected = under_heading or self.taken or self._joined_to_next(line) or (draft.naming and near_short_list)
        return LineClass.ACTION if expected and self.has_room else LineClass.NO

    def _joined_to_next(self, line: int) -> bool:
        """Whether a tagged action follows with no blank line, and at most a sub-action, between."""
        if (firm := self._firm_below(line)) is None:
            return False
        following = firm.segment.place.line
        if bisect_right(self._gaps, line) < bisect_right(self._gaps, following):
            return False
        alike = bisect_right(self._alike, following - 1) - bisect_right(self._alike, line)
        return alike == following - line - 1 or (following == line + 2 and line + 1 in self._sub_actions)

    def _is_below_last(self, draft: Candidate) -> bool:
        last = self.last
        return last is not None and (
            draft.segment.line.depth > last.segment.line.depth or (draft.head.bullet and not last.head.bullet)
        )

    def _is_holding(self, draft: Candidate, scope: Scope) -> bool:
        """Whether a line under an attribute is a ledger's or a write-up's, like "195 TP1" or "Embassy: Slag"."""
        if scope.awaits or draft.details.has_claim:
            return False
        if draft.is_order:
            return is_label(draft) and (draft.kind.attribute not in (scope.attribute, None) or not self.has_room)
        in_a_turn = self._orders or self._firm or scope.section is Section.ACTIONS
        surplus = not self.has_room and (self._firm or not draft.naming) and not self.continues(draft)
        return bool(surplus) or not in_a_turn or draft.words[0].is_a("NUMBER", "SITE", "REGION")

    def _under_attribute(self, draft: Candidate, scope: Scope) -> LineClass:
        last, segment = self.last, draft.segment
        first = last is None or scope.heading is None or last.segment.place.line < scope.heading.place.line
        if self._is_holding(draft, scope) or (not first and (self._is_below_last(draft) or segment.bracketed)):
            return LineClass.NO
        if draft.head.listed or (first and (scope.awaits or draft.is_order)):
            return LineClass.ACTION
        if draft.leads and draft.terse and (draft.is_order or not segment.has("COLON")):
            return LineClass.ACTION
        if draft.details.has_claim and (first or draft.naming):
            return LineClass.ACTION
        expected = (scope.section is Section.ACTIONS or bool(self.taken)) and self.has_room and not self._firm
        return LineClass.ACTION if expected and first and is_title(draft) else LineClass.NO

    def _untagged(self, draft: Candidate, scope: Scope) -> LineClass:
        last, head = self.last, draft.head
        if self._is_below_last(draft) and not self.continues(draft):
            return LineClass.NO
        opens_list = head.listed and last is None and scope.section is Section.ACTIONS
        line = draft.segment.line
        same_list = (
            last
            and head.bullet
            and last.head.bullet
            and not line.after_gap
            and line.spoilers == last.segment.line.spoilers
        )
        if self.continues(draft) or opens_list or same_list or self._leads_into_list(draft):
            return self._in_list(draft)
        if self._style and self._style[0] == "bracketed" and odd_tag_end(draft.segment.words, head.after_marker):
            if draft.is_order:
                return LineClass.ACTION if self.has_room or draft.details.has_claim else LineClass.UNREAD
            return LineClass.UNREAD if last and self.has_room else LineClass.NO
        if is_speech(draft):
            return LineClass.NO
        if not draft.is_order:
            return self._prose(draft, scope)
        # The rules ask for nothing but the words "Secret Action", so it often has no tag.
        secret = draft.kind.id == SECRET and draft.terse and not self.twin(draft)
        if secret and self.has_room and (last or scope.section is Section.ACTIONS):
            return LineClass.ACTION
        reports_roll = draft.details.results or draft.details.roll or draft.links or draft.segment.has("ROLL")
        if is_label(draft) and not reports_roll and scope.section is not Section.ACTIONS:
            return LineClass.NO
        tags_are_the_habit = len(self._firm) > 1 or (self._firm and self._orders < 3)
        return self._order_among_tagged(draft) if tags_are_the_habit else self._order_among_untagged(draft, scope)

    def _prose(self, draft: Candidate, scope: Scope) -> LineClass:
        """An untagged line that does not open with an action's name."""
        in_plain_list = (
            scope.section is Section.ACTIONS and not self._firm and not (self.last and self.last.head.listed)
        )
        if (
            in_plain_list
            and is_title(draft)
            and not draft.segment.has("COLON")
            and len(catalogue(self.vocabulary).hinted(draft.words)) == 1
        ):
            return self._in_list(draft)
        rolled = draft.naming is not None and draft.naming.outright and draft.details.totals
        return LineClass.UNREAD if rolled and not self.twin(draft) else LineClass.NO

    def _order_among_tagged(self, draft: Candidate) -> LineClass:
        follows = self.last is not None and draft.segment.place.line <= self.last.segment.place.line + 1
        if self.twin(draft) or (draft.segment.bracketed and follows):
            return LineClass.NO
        if draft.details.has_claim:
            return LineClass.ACTION if self.has_room else LineClass.UNREAD
        like_an_order = draft.terse and is_imperative(draft) and not is_label(draft)
        return LineClass.UNREAD if like_an_order and self.has_room and self.taken else LineClass.NO

    def _order_among_untagged(self, draft: Candidate, scope: Scope) -> LineClass:
        found, last, listed = draft.details, self.last, draft.head.listed
        if found.has_claim:
            return LineClass.ACTION if draft.terse or is_imperative(draft) else LineClass.UNREAD
        if scope.section is Section.ACTIONS and (draft.terse or listed or is_imperative(draft)):
            return LineClass.NO if is_label(draft) and last and last.head.listed else LineClass.ACTION
        if not is_imperative(draft) or is_label(draft) or (last and last.number and not listed):
            return LineClass.NO
        if draft.terse and (listed or self._orders > 1 or found.regions or len(spoken(draft.words)) < 4):
            return LineClass.ACTION
        return LineClass.UNREAD if found.regions else LineClass.NO

    def _leads_into_list(self, draft: Candidate) -> bool:
        following = self._firm_below(draft.segment.place.line)
        return (
            self.last is None
            and draft.number is not None
            and following is not None
            and following.number == draft.number + 1
        )

    def _in_list(self, draft: Candidate) -> LineClass:
        if draft.is_order:
            return LineClass.ACTION
        hinted = catalogue(self.vocabulary).hinted(draft.words)
        if draft.naming is None and len(hinted) == 1:
            draft.rename(Naming(self.vocabulary.actions[hinted.pop()], leads=False, outright=False))
        if draft.naming is None:
            return LineClass.NO if draft.words[0].is_a("ORDER") and draft.head.bullet else LineClass.UNREAD
        draft.guess = "the line has no attribute tag and does not open with the action's name"
        return LineClass.ACTION
