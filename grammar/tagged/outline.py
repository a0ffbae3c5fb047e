"""Follows a post's headings and stat blocks from top to bottom."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import Words, has_kind, has_word
from grammar.lines.scores import StatBlock, is_lone_score
from grammar.lines.sections import (
    NOT_ORDERS,
    NOT_THIS_TURN,
    Scope,
    ScopeStack,
    Section,
    heading_attribute,
    looks_like_heading,
    stated_round,
)
from grammar.lines.segments import Segment
from grammar.tagged.candidates import Candidate
from grammar.tagged.forms import is_solid


class ScoresOf(Enum):
    """Whose scores a stat block gives. An `HEIR`'s are the present ones if the post has no others."""

    PRESENT = auto()
    HEIR = auto()
    NEXT_ROUND = auto()
    FORMER = auto()


def _heads_former_rulers(words: Words) -> bool:
    is_former = has_kind(words, "FORMER") or has_word(words, "past", "earlier")
    return len(words) < 5 and is_former and has_word(words, "rulers", "monarchs", "leaders", "kings", "queens")


class Outline:
    """A post's sections, stat blocks and round so far. `taken` is the growing list of its actions."""

    def __init__(self, taken: Sequence[Candidate], vocabulary: Vocabulary) -> None:
        self._taken, self._vocabulary = taken, vocabulary
        self.scopes = ScopeStack()
        self.blocks: list[tuple[StatBlock, ScoresOf]] = []
        self.round: int | None = None
        self.mentions_heir = False
        self._lone_scores: dict[str, int] = {}
        self._current = 0
        self._lists_former_rulers = False

    @property
    def section(self) -> Section:
        return self.scopes.current.section

    def block_of(self, *owner: ScoresOf) -> StatBlock | None:
        return next((block for wanted in owner for block, placed in self.blocks if placed is wanted), None)

    @property
    def scores(self) -> dict[str, int]:
        if block := self.block_of(ScoresOf.PRESENT, ScoresOf.HEIR):
            return block.scores
        # Headings such as "INDUSTRY (5)" can be the only scores that a post gives.
        return self._lone_scores if len(self._lone_scores) > 2 else {}

    def _owner(self, label: Words) -> ScoresOf:
        about_scores = has_kind(label, "RULER", "ROUND", "GROWS")
        # "The late queen" marks a former ruler, but "sorry this is late" does not.
        is_late_ruler = any(a.key == "late" and b.is_a("RULER", "TITLE") for a, b in pairwise(label))
        is_listed = self._lists_former_rulers and not (has_word(label, "current") or has_kind(label, "COMING"))
        if (
            self.section is Section.FOREIGN
            or is_late_ruler
            or is_listed
            or (about_scores and has_kind(label, "FORMER"))
        ):
            return ScoresOf.FORMER
        if self.section is Section.HEIR or (about_scores and has_kind(label, "COMING")):
            heir = self.section is Section.HEIR or has_kind(label, "RULER")
            self.mentions_heir |= heir
            return ScoresOf.HEIR if heir and not has_word(label, "next") else ScoresOf.NEXT_ROUND
        return ScoresOf.FORMER if self.section is Section.PAST else ScoresOf.PRESENT

    def add_block(self, block: StatBlock, label: Words) -> None:
        owner = self._owner(label)
        if owner is ScoresOf.PRESENT and has_word(label, "current"):
            since, self._current = self._current, len(self.blocks)
            self.blocks[since:] = [
                (other, ScoresOf.FORMER if was is owner else was) for other, was in self.blocks[since:]
            ]
        self.blocks.append((block, owner))
        if self.section in (Section.HEIR, Section.GROWTH) or (self.section is Section.PAST and not self._taken):
            self.scopes.shift(Section.OPEN)

    def open(self, candidate: Candidate) -> Scope | None:
        """Starts the section that a line heads, if it heads one."""
        segment = candidate.segment
        attribute = heading_attribute(segment)
        self._lists_former_rulers |= bool(self._taken) and _heads_former_rulers(segment.letter_words)
        scope = self._attribute_scope(segment, attribute) if attribute else self._section_scope(candidate)
        if scope is not None:
            self.mentions_heir |= scope.section is Section.HEIR and segment.has("RULER")
            self.scopes.open(scope)
        return scope

    def _attribute_scope(self, segment: Segment, attribute: str) -> Scope:
        prefix = segment.prefix
        for_actions = segment.has("ACTION", "ACTIONS") and self.section not in NOT_THIS_TURN
        is_marked = prefix.number is not None or prefix.tag == "bracketed" or segment.has("SPECIAL")
        awaits = is_marked or segment.letter_words[0].is_a("COLUMN")
        if is_lone_score(segment) and not awaits:
            self._lone_scores.setdefault(attribute, next(word.value for word in segment.words if word.is_a("SCORE")))
        return Scope(Section.ACTIONS if for_actions else self.section, attribute, awaits, segment)

    def _section_scope(self, candidate: Candidate) -> Scope | None:
        segment = candidate.segment
        named = candidate.heading
        sets_aside = named in (Section.NON_ACTIONS, Section.LEDGER, Section.PAST)
        if candidate.is_order and not segment.line.spoiler_title and not sets_aside:
            return None
        number = stated_round(segment) if len(segment.letter_words) < 12 and not segment.prefix.is_listed else None
        if number is not None and named in (None, Section.ACTIONS):
            named = self._by_round(segment, number, named)
        if named is None:
            ends_attribute = self.scopes.current.attribute and self._taken and segment.line.after_gap
            named = Section.OPEN if ends_attribute and looks_like_heading(segment) and not candidate.naming else None
        elif named is Section.ACTIONS and self.section is Section.PAST and self._taken:
            named = Section.PAST
        elif (
            named is Section.ACTIONS
            and self.section is Section.FOREIGN
            and len(segment.letter_words) > 1
            and not self.blocks
        ):
            # "Guild Actions" under "NPC Actions" is still not a player's list.
            named = None
        return Scope(named, heading=segment) if named else None

    def _by_round(self, segment: Segment, number: int, named: Section | None) -> Section | None:
        """Returns the section of a heading with a round's number: `PAST` for another round's, unless it is stale."""
        under_way = sum(map(is_solid, self._taken)) > 1
        if self.round is None and not under_way:
            self.round = number
            return named or (Section.OPEN if self.section in NOT_ORDERS else None)
        heads = named or segment.line.spoiler_title or segment.words[-1].is_a("COLON") or len(segment.letter_words) <= 2
        tucked_away = segment.line.spoilers and number < (self.round or 0)
        if heads and number != self.round and (under_way or tucked_away):
            return Section.PAST
        return named
