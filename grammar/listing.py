"""Decides which lines of a post are its actions, from each line's own form and the company that it keeps."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from grammar.drafts import Draft
from grammar.head import odd_tag_end
from grammar.naming import Naming, catalogue
from grammar.sections import Scope, Section
from grammar.vocabulary import SECRET, Vocabulary
from grammar.words import spoken


class Call(Enum):
    ACTION = auto()
    SET_ASIDE = auto()
    UNREAD = auto()
    NO = auto()


def is_firm(draft: Draft) -> bool:
    """Whether a line is a tagged action by its own form, wherever it stands."""
    head = draft.head
    if (
        head.tag is None
        or draft.is_blank
        or (head.tag == "trailing" and draft.segment.bracketed and not draft.is_order)
    ):
        return False
    if draft.explained_below:
        return True
    if head.tag == "bracketed" or (draft.leads and (head.tag != "loose" or _tag_stands_apart(draft) or draft.is_order)):
        return head.tag != "trailing" or draft.terse or head.listed or draft.details.has_claim
    if head.tag == "loose" and not _tag_stands_apart(draft):
        return False
    if head.tag == "trailing" and not (head.listed or draft.naming):
        return False
    if draft.naming and draft.naming.outright and (draft.details.regions or (head.tag == "trailing" and draft.terse)):
        return True
    return head.number is not None or (head.special and draft.naming is not None) or draft.details.has_claim


def _tag_stands_apart(draft: Draft) -> bool:
    """Tells "Faith Convert 12" from "Faith is a slow crop"."""
    line, first = draft.segment.line, draft.words[0]
    tag = draft.segment.words[draft.head.after_marker]
    coloured = line.emphasized_at(tag.start) and not line.emphasized_at(first.start)
    return coloured or draft.head.special or first.text[0].isupper() or (draft.head.number is not None and draft.leads)


class Listing:
    def __init__(self, drafts: Sequence[Draft], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.taken: list[Draft] = []
        for draft, below in pairwise(drafts):
            draft.explained_below = (
                below.segment.bracketed and below.is_order and draft.head.tag in ("separated", "bracketed")
            )
        self._firm = [draft for draft in drafts if is_firm(draft)]
        self._style = Counter(draft.style for draft in self._firm).most_common(1)[0][0] if self._firm else None
        self._orders = sum(draft.is_order and draft.terse for draft in drafts)

    @property
    def last(self) -> Draft | None:
        return self.taken[-1] if self.taken else None

    @property
    def has_room(self) -> bool:
        return sum(max(draft.details.repeat, draft.head.span) for draft in self.taken) < self.vocabulary.usual_actions

    def continues(self, draft: Draft) -> bool:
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

    def call(self, draft: Draft, scope: Scope) -> Call:
        if draft.is_blank or scope.section is Section.FOREIGN:
            return Call.NO
        if (
            "?" in draft.segment.text
            and draft.head.tag in (None, "loose")
            and not draft.details.results
            and not (draft.is_order and (draft.terse or (draft.head.listed and draft.words[-1].text != "?")))
        ):
            return Call.NO
        firm = is_firm(draft)
        if firm and self.continues(draft):
            return Call.ACTION
        if scope.section in (Section.PAST, Section.LEDGER, Section.NEWS, Section.NON_ACTIONS):
            return self._out_of_place(draft, firm, scope.section)
        if scope.section in (Section.ROLLS, Section.STORY) and self.taken and self.twin(draft):
            return Call.NO
        if firm:
            return self._tagged(draft, scope)
        if scope.section not in (Section.OPEN, Section.ACTIONS) and not self.continues(draft):
            return Call.NO
        if draft.head.tag and not draft.segment.bracketed:
            return self._weakly_tagged(draft, scope)
        return self._under_attribute(draft, scope) if scope.attribute else self._untagged(draft, scope)

    def twin(self, draft: Draft) -> Draft | None:
        """The action that a later line is about, as a list of rolls or a correction repeats it."""
        regions, slots = set(draft.details.regions), set(draft.details.slots)
        twins = [
            taken
            for taken in self.taken
            if draft.naming
            and taken.kind is draft.kind
            and (not regions or not taken.details.regions or regions & {*taken.details.regions})
            and (not slots or not taken.details.slots or slots & {*taken.details.slots})
        ]
        return next(
            (taken for taken in twins if not (taken.details.totals or taken.links)), twins[0] if twins else None
        )

    def _out_of_place(self, draft: Draft, firm: bool, section: Section) -> Call:
        like_the_rest = draft.head.tag == "bracketed" or draft.number is not None or draft.details.has_claim
        if not (firm and like_the_rest):
            return Call.NO
        if section is Section.NON_ACTIONS:
            return (
                Call.UNREAD
                if draft.is_order and self.has_room and self.taken
                else Call.SET_ASIDE
                if not self.taken
                else Call.NO
            )
        return Call.SET_ASIDE

    def _tagged(self, draft: Draft, scope: Scope) -> Call:
        last = self.last
        nested = last is not None and last.head.listed and draft.segment.line.depth > last.segment.line.depth > 0
        if (
            (nested or scope.section is Section.SUB_ACTIONS)
            and not draft.is_order
            and not (last and draft.style == last.style and not nested)
        ):
            return Call.NO
        odd_one = last is not None and draft.style != self._style and draft.head.tag != "bracketed"
        return (
            Call.SET_ASIDE
            if odd_one and not self.has_room and not draft.details.has_claim and not draft.head.listed
            else Call.ACTION
        )

    def _weakly_tagged(self, draft: Draft, scope: Scope) -> Call:
        """An attribute and then words that name no action: a flavour action, a ledger line or a story."""
        if (draft.words[0].is_a("NUMBER", "PLUS") and not (draft.naming and draft.details.regions)) or (
            draft.head.tag == "loose"
            and not _tag_stands_apart(draft)
            and not (draft.naming and draft.terse and not draft.segment.has("STOP"))
        ):
            return (
                Call.ACTION if self.continues(draft) or (draft.number and scope.section is Section.ACTIONS) else Call.NO
            )
        if self.continues(draft):
            return Call.ACTION
        if self._style not in (None, draft.style):
            return Call.UNREAD if draft.naming and draft.terse and self.has_room and self.taken else Call.NO
        line = draft.segment.place.line
        nearest = min((abs(firm.segment.place.line - line) for firm in self._firm), default=99)
        within = bool(self.taken) and any(firm.segment.place.line > line for firm in self._firm)
        expected = scope.section is Section.ACTIONS or bool(self.taken) or self._joined_to_next(line)
        expected = expected or (
            draft.naming is not None and nearest <= 4 and len(self._firm) < self.vocabulary.usual_actions
        )
        return Call.ACTION if within or (expected and self.has_room) else Call.NO

    def _joined_to_next(self, line: int) -> bool:
        return any(firm.segment.place.line == line + 1 and not firm.segment.line.after_gap for firm in self._firm)

    def _is_below_last(self, draft: Draft) -> bool:
        last = self.last
        return last is not None and (
            draft.segment.line.depth > last.segment.line.depth or (draft.head.bullet and not last.head.bullet)
        )

    def _is_holding(self, draft: Draft, scope: Scope) -> bool:
        """Whether a line under an attribute is a ledger's or a write-up's, like "195 TP1" or "Embassy: Slag"."""
        if scope.awaits or draft.details.has_claim:
            return False
        if draft.is_order:
            return _is_label(draft) and (draft.kind.attribute not in (scope.attribute, None) or not self.has_room)
        in_a_turn = self._orders or self._firm or scope.section is Section.ACTIONS
        surplus = not self.has_room and (self._firm or not draft.naming) and not self.continues(draft)
        return bool(surplus) or not in_a_turn or draft.words[0].is_a("NUMBER", "SITE", "REGION")

    def _under_attribute(self, draft: Draft, scope: Scope) -> Call:
        last, segment = self.last, draft.segment
        first = last is None or scope.heading is None or last.segment.place.line < scope.heading.place.line
        if self._is_holding(draft, scope) or (not first and (self._is_below_last(draft) or segment.bracketed)):
            return Call.NO
        if draft.head.listed or (first and (scope.awaits or draft.is_order)):
            return Call.ACTION
        if draft.leads and draft.terse and (draft.is_order or not segment.has("COLON")):
            return Call.ACTION
        if draft.details.has_claim and (first or draft.naming):
            return Call.ACTION
        expected = (scope.section is Section.ACTIONS or bool(self.taken)) and self.has_room and not self._firm
        return Call.ACTION if expected and first and draft.terse and not segment.has("STOP") else Call.NO

    def _untagged(self, draft: Draft, scope: Scope) -> Call:
        last, head = self.last, draft.head
        if self._is_below_last(draft) and not self.continues(draft):
            return Call.NO
        opens_list = head.listed and last is None and scope.section is Section.ACTIONS
        same_list = last is not None and head.bullet and last.head.bullet and not draft.segment.line.after_gap
        if self.continues(draft) or opens_list or same_list or self._leads_into_list(draft):
            return self._in_list(draft)
        if self._style and self._style[0] == "bracketed" and odd_tag_end(draft.segment.words, head.after_marker):
            return Call.ACTION if draft.is_order else Call.UNREAD if last and self.has_room else Call.NO
        if (
            draft.is_order
            and draft.kind.id == SECRET
            and draft.terse
            and not self.twin(draft)
            and self.has_room
            and (last or scope.section is Section.ACTIONS)
        ):
            # The rules ask for nothing but the words "Secret Action", so it often has no tag.
            return Call.ACTION
        if not draft.is_order:
            rolled = (
                draft.naming is not None and draft.naming.outright and draft.details.has_claim and draft.details.totals
            )
            in_plain_list = (
                scope.section is Section.ACTIONS
                and not self._firm
                and draft.terse
                and not draft.segment.has("STOP", "COLON")
            )
            if (
                in_plain_list
                and not (last and last.head.listed)
                and len(catalogue(self.vocabulary).hinted(draft.words)) == 1
            ):
                return self._in_list(draft)
            return Call.UNREAD if rolled and not self.twin(draft) else Call.NO
        return self._lone_order(draft, scope)

    def _lone_order(self, draft: Draft, scope: Scope) -> Call:
        """An untagged line that opens with an action's name."""
        found = draft.details
        labels = _is_label(draft)
        if labels and not (
            found.results or found.roll or draft.links or draft.segment.has("ROLL") or scope.section is Section.ACTIONS
        ):
            return Call.NO
        if len(self._firm) > 1 or (self._firm and self._orders < 3):
            follows = self.last is not None and draft.segment.place.line <= self.last.segment.place.line + 1
            if (
                self.twin(draft)
                or (draft.segment.bracketed and follows)
                or not (found.has_claim or (draft.terse and not labels))
            ):
                return Call.NO
            if found.has_claim and self.has_room:
                return Call.ACTION
            return (
                Call.UNREAD if found.has_claim or (self.has_room and self.taken and _is_imperative(draft)) else Call.NO
            )
        if found.has_claim and not draft.terse and not _is_imperative(draft):
            return Call.UNREAD
        if found.has_claim or (
            scope.section is Section.ACTIONS and (draft.terse or draft.head.listed or _is_imperative(draft))
        ):
            return Call.NO if labels and not found.has_claim and self.last and self.last.head.listed else Call.ACTION
        if not _is_imperative(draft) or labels or (self.last and self.last.number and not draft.head.listed):
            return Call.NO
        if (draft.head.listed and draft.terse) or (
            draft.terse and (self._orders > 1 or found.regions or len(spoken(draft.words)) < 4)
        ):
            return Call.ACTION
        return Call.UNREAD if found.regions else Call.NO

    def _leads_into_list(self, draft: Draft) -> bool:
        later = (firm for firm in self._firm if firm.segment.place.line > draft.segment.place.line)
        following = next(later, None)
        return (
            self.last is None
            and draft.number is not None
            and following is not None
            and following.number == draft.number + 1
        )

    def _in_list(self, draft: Draft) -> Call:
        if draft.is_order:
            return Call.ACTION
        hinted = catalogue(self.vocabulary).hinted(draft.words)
        if draft.naming is None and len(hinted) == 1:
            draft.rename(Naming(self.vocabulary.actions[hinted.pop()], leads=False, outright=False))
        if draft.naming is None:
            return Call.NO if draft.words[0].is_a("ORDER") and draft.head.bullet else Call.UNREAD
        draft.guess = "the line has no attribute tag and does not open with the action's name"
        return Call.ACTION


def _is_label(draft: Draft) -> bool:
    """Whether the action's name only labels what follows, as in "Embassy: Slag"."""
    return draft.naming is not None and any(word.is_a("COLON", "ROLL") for word in draft.words[draft.naming.end :][:1])


def _is_imperative(draft: Draft) -> bool:
    """Tells "Raid TP 2" from "A raid on the shed" and "Raids were common"."""
    said = spoken(draft.words)
    return not (
        said[0].is_a("ARTICLE")
        or said[0].key.endswith(("ed", "ing", "'s", "ds", "ts", "ns", "ks"))
        or draft.words[-1].text == "?"
    )
