"""Reads a post from top to bottom, giving every line a role."""

import re
from collections.abc import Collection

from grammar.lexer.vocabulary import Vocabulary
from grammar.limits import MAX_CHARACTERS, TooLongError, limit_actions, limit_lines, limit_orders
from grammar.lines.header import read_follow_up, read_realm, read_ruler
from grammar.lines.scores import find_blocks, is_lone_score, read_growth
from grammar.lines.sections import ASIDE, ELSEWHERE, Section, labelled_section
from grammar.lines.segments import Segment, segments
from grammar.markup.body import Body
from grammar.phrases.action_names import catalogue
from grammar.phrases.details import read_details
from grammar.phrases.order_terms import clauses
from grammar.reading import NonAction, Passage, Place, Reading, Role
from grammar.tagged.candidates import Candidate
from grammar.tagged.classify import LineClass, LineClassifier
from grammar.tagged.continuations import Continuations, dice_post_numbers
from grammar.tagged.features import is_firm
from grammar.tagged.outline import Outline, Whose
from grammar.tagged.runs import lookalikes

__all__ = ["MAX_CHARACTERS", "TooLongError", "read_post"]
_LONGEST_ORDER = 25
_ORDERS = (Role.NON_ACTION, Role.SUB_ACTION, Role.UNREAD)


class _Reader:
    """On a second pass, `lenient` takes actions from under the wrong heading, and `barred` lines are none."""

    def __init__(
        self, body: Body, vocabulary: Vocabulary, lenient: bool = False, barred: Collection[Place] = ()
    ) -> None:
        self.vocabulary, self.lenient, self.barred = vocabulary, lenient, barred
        self.segments = segments(body, vocabulary)
        limit_lines(len(self.segments))
        self.block_of = {
            segment: block for block in find_blocks(self.segments, vocabulary) for segment in block.segments
        }
        self.drafts = {
            segment: Candidate.of(segment, vocabulary) for segment in self.segments if segment not in self.block_of
        }
        self.listing = LineClassifier(list(self.drafts.values()), vocabulary)
        self.followers = Continuations(self.listing)
        self.outline = Outline(self.listing.taken, vocabulary)
        self.passages: dict[Segment, Passage] = {}
        self.non_actions: list[NonAction] = []
        self.set_aside: list[Segment] = []
        self.doubtful: list[Segment] = []
        self.growth: dict[str, int] | None = None

    @property
    def section(self) -> Section:
        return self.outline.section

    def read(self) -> Reading:
        orders = 0
        for before, segment in zip((None, *self.segments), self.segments, strict=False):
            self.outline.scopes.enter(segment)
            role = self._block(segment, before) if segment in self.block_of else self._role(segment, before)
            self.passages[segment] = segment.passage(role) if role else self._loose_line(segment)
            if self.passages[segment].role in _ORDERS:
                orders += len(clauses(segment.text, self.vocabulary))
            limit_actions(len(self.listing.taken))
            limit_orders(orders + len(self.listing.taken))
        limit_actions(len((reading := self._reading()).actions))
        return reading

    def _block(self, segment: Segment, before: Segment | None) -> Role:
        block = self.block_of[segment]
        if segment is block.segments[0]:
            introduces = (
                before
                and len(before.said) < 9
                and self.passages[before].role is not Role.ACTION
                and before not in self.block_of
            )
            self.outline.add_block(block, block.label or (before.said if before and introduces else []))
            self.followers.follow(None)
        return Role.BOOKKEEPING if self.outline.blocks[-1][1] is Whose.FORMER else Role.SCORES

    def _role(self, segment: Segment, before: Segment | None) -> Role | None:
        self._end_past_list(segment, before)
        draft = self.drafts[segment]
        if self.followers.is_army(segment):
            return self._as_action(draft)
        firm = is_firm(draft)
        scope = None if firm else self.outline.open(draft)
        if scope is not None and scope.section is not Section.SUB_ACTIONS:
            self.followers.follow(None)
        if scope is None and not (firm and draft.naming) and self._growth(segment):
            return Role.GROWTH
        if is_lone_score(segment) and self.section not in ASIDE:
            return Role.SCORES
        if scope is not None or is_lone_score(segment):
            return Role.HEADING if scope else Role.BOOKKEEPING
        if draft.head.tag is None and (role := self._labelled(segment)):
            return role
        return Role.DETAIL if self.followers.completes(draft) else self._as_action(draft)

    def _end_past_list(self, segment: Segment, before: Segment | None) -> None:
        """An earlier round's list above the turn ends at a blank line, even where its spoiler's end was lost."""
        after_tight_list = len(self.set_aside) > 1 and self.set_aside[-1] is before and not before.line.after_gap
        if self.section is Section.PAST and segment.line.after_gap and after_tight_list:
            self.outline.scopes.shift(Section.LEDGER)

    def _as_action(self, draft: Candidate) -> Role | None:
        scope, segment = self.outline.scopes.now, draft.segment
        if segment.place in self.barred:
            self.set_aside.append(segment)
            self.doubtful.append(segment)
            return Role.STORY
        if scope.attribute and draft.head.tag is None:
            draft = Candidate.of(segment, self.vocabulary, scope.attribute)
        call = self.listing.call(draft, scope)
        if call is LineClass.ACTION:
            return self._take(draft)
        if call is LineClass.SET_ASIDE:
            return self._set_aside(draft)
        follower = self.followers.attach(draft, self.section) if self.section not in ASIDE else None
        if call is LineClass.UNREAD and not (follower and draft.number is None):
            self.followers.unread = draft
            return Role.UNREAD
        return follower

    def _set_aside(self, draft: Candidate) -> Role:
        doubtful = self.section is not Section.PAST or self.outline.past_only_by_number
        if doubtful and self.lenient:
            draft.guess = "it stands under a heading that is not for this round's actions"
            return self._take(draft)
        self.set_aside.append(draft.segment)
        if doubtful:
            self.doubtful.append(draft.segment)
        return Role.BOOKKEEPING

    def _take(self, draft: Candidate) -> Role:
        title, scope = self.followers.unread, self.outline.scopes.now
        if title is not None and title.head.listed and not draft.head.listed and not title.naming:
            # The listed line was only this action's title.
            self.passages[title.segment] = title.segment.passage(Role.STORY)
            draft.number = title.number
        if scope.awaits and scope.heading is not None:
            draft.number = draft.number or scope.heading.head.number
        self.listing.taken.append(draft)
        self.followers.follow(draft)
        self.outline.scopes.shift(Section.OPEN if scope.section is Section.OPEN else Section.ACTIONS)
        return Role.ACTION

    def _growth(self, segment: Segment) -> bool:
        gains = read_growth(segment, self.section is Section.GROWTH)
        if gains is None:
            return False
        says_more = not segment.has("GROWS") and any(not word.attribute for word in segment.said)
        if (
            self.section in ELSEWHERE
            or (self.section is Section.LEDGER and says_more)
            or self.followers.is_bonus(segment)
        ):
            return False
        self.growth = (self.growth or {}) | gains
        self.outline.mentions_heir |= labelled_section(segment, self.vocabulary) is Section.HEIR
        self.followers.follow(None)
        return True

    def _labelled(self, segment: Segment) -> Role | None:
        """A line such as "Sub action: give Pottery", whose label governs that line alone."""
        if self.section in ELSEWHERE:
            return None
        dated = segment.starts_with("ROUND", "NUMBER", "COLON")
        earlier = (dated or re.match(r"[RT]\d+:", segment.text)) and segment.words[1].value < (self.outline.round or 0)
        if earlier or (dated and self.listing.taken):
            return Role.BOOKKEEPING
        match labelled_section(segment, self.vocabulary):
            case Section.SUB_ACTIONS:
                return self.followers.sub_action(segment)
            case Section.NON_ACTIONS:
                return self._non_action(segment)
            case Section.ROLLS:
                return self.followers.roll_list(segment)
            case Section.HEIR if segment.has("RULER"):
                self.outline.mentions_heir = True
                return Role.NON_ACTION
            case Section.HEIR | Section.PAST | Section.LEDGER | Section.NEWS:
                return Role.BOOKKEEPING
        return None

    def _non_action(self, segment: Segment) -> Role:
        bonuses = read_details(segment.line, segment.words, "none", False, self.vocabulary).bonuses
        mentions = catalogue(self.vocabulary).mentions(segment.words)
        self.non_actions.append(
            NonAction(segment.text, segment.place, segment.has("SUPPORTING"), mentions, tuple(bonuses))
        )
        changes = any(word.key in ("new", "change", "changing") for word in segment.said)
        self.outline.mentions_heir |= changes and segment.has("RULER")
        return Role.NON_ACTION

    def _loose_line(self, segment: Segment) -> Passage:
        """A line that is no action and belongs to none."""
        if self.section in ASIDE:
            return segment.passage(Role.STORY if self.section is Section.NEWS else Role.BOOKKEEPING)
        said = [word for word in segment.said if not word.is_a("FILLER")]
        orders = bool(said) and said[0].is_a("ORDER")
        item = orders or segment.head.listed
        if self.section is Section.NON_ACTIONS:
            prose = not item and (len(said) > 20 or (segment.line.after_gap and bool(self.non_actions)))
            return segment.passage(Role.STORY) if prose else segment.passage(self._non_action(segment), guess=not item)
        if self.section is Section.SUB_ACTIONS and item:
            return segment.passage(self.followers.sub_action(segment))
        if len(said) <= _LONGEST_ORDER:
            names_action = bool(catalogue(self.vocabulary).mentions(segment.words))
            if orders:
                return segment.passage(self._non_action(segment), guess=not names_action)
            retracts = any(word.is_a("RETRACTS") for word in said[:3]) and (names_action or segment.has("ACTION"))
            if retracts and not (self.listing.taken or self.block_of):
                return segment.passage(Role.UNREAD)
        return segment.passage(Role.STORY, guess=self.followers.may_be_orders(segment))

    def _with_role(self, *roles: Role) -> list[Segment]:
        return [segment for segment in self.segments if self.passages[segment].role in roles]

    def _reading(self) -> Reading:
        taken, outline = self.listing.taken, self.outline
        scores = outline.scores
        above = self._with_role(Role.STORY, Role.HEADING, Role.NON_ACTION)
        header = [segment for segment in above if not taken or segment.place.line <= taken[0].segment.place.line]
        realm, code = read_realm(header)
        gains = {
            name: gain
            for block, whose in outline.blocks
            if whose is Whose.PRESENT
            for name, gain in block.gains.items()
        }
        crowned = outline.block_of(Whose.HEIR) and not outline.block_of(Whose.PRESENT)
        heir = outline.block_of(Whose.HEIR) or outline.block_of(Whose.NEXT_ROUND)
        uncounted = self.set_aside if not taken else [] if outline.past_only_by_number else self.doubtful
        return Reading(
            passages=tuple(self.passages.values()),
            actions=tuple(action for draft in taken for action in draft.actions(scores)),
            non_actions=tuple(self.non_actions),
            scores=scores,
            growth=gains | (self.growth or {}) if gains or self.growth is not None else None,
            realm=realm,
            code=code,
            ruler=read_ruler(header),
            round=outline.round,
            new_ruler="now" if crowned else "next-round" if outline.mentions_heir else None,
            heir_scores=heir.scores if heir and outline.mentions_heir and not crowned else {},
            follow_up=read_follow_up(header),
            links=tuple(self.followers.links),
            dice_posts=tuple(
                n for segment in self._with_role(Role.ROLLS, Role.STORY) for n in dice_post_numbers(segment)
            ),
            set_aside=tuple(self.passages[segment] for segment in uncounted),
        )


def read_post(body: Body, vocabulary: Vocabulary) -> Reading:
    if sum(len(line.text) for line in body.lines) > MAX_CHARACTERS:
        raise TooLongError(f"it is longer than {MAX_CHARACTERS:,} characters")
    limit_lines(len(body.lines))
    if vocabulary.reader:
        return vocabulary.reader(body, vocabulary)
    reader = _Reader(body, vocabulary)
    reading = reader.read()
    headings = [passage.place.line for passage in reading.passages if passage.role is Role.HEADING]
    is_turn = bool(reading.scores or reading.round or reading.growth) or reader.outline.has_actions_heading
    if barred := lookalikes(reader.listing.taken, headings, is_turn, vocabulary.usual_actions):
        return _Reader(body, vocabulary, barred={draft.segment.place for draft in barred}).read()
    if not reading.actions and reader.doubtful:
        # Action lines under the wrong heading are the turn, if the post has no other.
        return _Reader(body, vocabulary, lenient=True).read()
    return reading
