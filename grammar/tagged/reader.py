"""Reads a post from top to bottom, giving every line a role."""

import re
from collections.abc import Collection

from grammar.lexer.vocabulary import Vocabulary
from grammar.lexer.words import has_kind, has_word
from grammar.limits import MAX_CHARACTERS, TooLongError, limit_actions, limit_lines, limit_orders
from grammar.lines.header import read_follow_up, read_realm, read_ruler
from grammar.lines.scores import find_blocks, is_lone_score, read_growth
from grammar.lines.sections import NOT_ORDERS, NOT_THIS_TURN, Section, labelled_section
from grammar.lines.segments import Segment, segments
from grammar.markup.body import Body
from grammar.phrases.action_names import action_names
from grammar.phrases.details import read_details
from grammar.phrases.order_terms import clauses
from grammar.reading import NonAction, Passage, Place, Reading, Role
from grammar.tagged.candidates import Candidate
from grammar.tagged.classify import LineClass, LineClassifier
from grammar.tagged.continuations import Continuations, dice_post_numbers
from grammar.tagged.features import is_firm
from grammar.tagged.outline import Outline, ScoresOf
from grammar.tagged.runs import find_lookalikes

_LONGEST_ORDER = 25
_ORDERS = (Role.NON_ACTION, Role.SUB_ACTION, Role.UNREAD)


class _Reader:
    """One pass over a post.

    On a second, `lenient` takes actions under the wrong heading, and `barred` lines are none.
    """

    def __init__(
        self, body: Body, vocabulary: Vocabulary, lenient: bool = False, barred: Collection[Place] = ()
    ) -> None:
        self.vocabulary, self.lenient, self.barred = vocabulary, lenient, barred
        self.segments = segments(body, vocabulary)
        limit_lines(len(self.segments))
        self.block_of = {
            segment: block for block in find_blocks(self.segments, vocabulary) for segment in block.segments
        }
        self.candidates = {
            segment: Candidate.of(segment, vocabulary) for segment in self.segments if segment not in self.block_of
        }
        self.classifier = LineClassifier(list(self.candidates.values()), vocabulary)
        self.continuations = Continuations(self.classifier)
        self.outline = Outline(self.classifier.taken, vocabulary)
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
            role = self._read_block(segment, before) if segment in self.block_of else self._read_line(segment, before)
            self.passages[segment] = segment.passage(role) if role else self._read_loose_line(segment)
            if self.passages[segment].role in _ORDERS:
                orders += len(clauses(segment.text, self.vocabulary))
            limit_actions(len(self.classifier.taken))
            limit_orders(orders + len(self.classifier.taken))
        limit_actions(len((reading := self._reading()).actions))
        return reading

    def _read_block(self, segment: Segment, before: Segment | None) -> Role:
        block = self.block_of[segment]
        if segment is block.segments[0]:
            is_free = before and before not in self.block_of and self.passages[before].role is not Role.ACTION
            above = before.letter_words if before and is_free and len(before.letter_words) < 9 else []
            self.outline.add_block(block, block.label or above)
            self.continuations.follow(None)
        return Role.BOOKKEEPING if self.outline.blocks[-1][1] is ScoresOf.FORMER else Role.SCORES

    def _read_line(self, segment: Segment, before: Segment | None) -> Role | None:
        self._end_past_list(segment, before)
        candidate = self.candidates[segment]
        if self.continuations.is_army(segment):
            return self._read_as_action(candidate)
        firm = is_firm(candidate)
        scope = None if firm else self.outline.open(candidate)
        if scope is not None and scope.section is not Section.SUB_ACTIONS:
            self.continuations.follow(None)
        if scope is None and not (firm and candidate.naming) and self._try_growth(segment):
            return Role.GROWTH
        if is_lone_score(segment) and self.section not in NOT_ORDERS:
            return Role.SCORES
        if scope is not None or is_lone_score(segment):
            return Role.HEADING if scope else Role.BOOKKEEPING
        if candidate.prefix.tag is None and (role := self._read_labelled(segment)):
            return role
        return Role.DETAIL if self.continuations.try_complete(candidate) else self._read_as_action(candidate)

    def _end_past_list(self, segment: Segment, before: Segment | None) -> None:
        """Ends an earlier round's list above the turn at a blank line, even where its spoiler's end was lost."""
        after_tight_list = len(self.set_aside) > 1 and self.set_aside[-1] is before and not before.line.after_gap
        if self.section is Section.PAST and segment.line.after_gap and after_tight_list:
            self.outline.scopes.shift(Section.LEDGER)

    def _read_as_action(self, candidate: Candidate) -> Role | None:
        scope, segment = self.outline.scopes.current, candidate.segment
        if segment.place in self.barred:
            self.set_aside.append(segment)
            self.doubtful.append(segment)
            return Role.STORY
        if scope.attribute and candidate.prefix.tag is None:
            candidate = Candidate.of(segment, self.vocabulary, scope.attribute)
        line_class = self.classifier.classify(candidate, scope)
        if line_class is LineClass.ACTION:
            return self._take(candidate)
        if line_class is LineClass.SET_ASIDE:
            return self._set_aside(candidate)
        continuation = self.continuations.attach(candidate, self.section) if self.section not in NOT_ORDERS else None
        if line_class is LineClass.UNREAD and not (continuation and candidate.number is None):
            self.continuations.unread = candidate
            return Role.UNREAD
        return continuation

    def _set_aside(self, candidate: Candidate) -> Role:
        doubtful = self.section is not Section.PAST or self.outline.past_only_by_number
        if doubtful and self.lenient:
            candidate.guess = "it stands under a heading that is not for this round's actions"
            return self._take(candidate)
        self.set_aside.append(candidate.segment)
        if doubtful:
            self.doubtful.append(candidate.segment)
        return Role.BOOKKEEPING

    def _take(self, candidate: Candidate) -> Role:
        title, scope = self.continuations.unread, self.outline.scopes.current
        if title is not None and title.prefix.is_listed and not candidate.prefix.is_listed and not title.naming:
            # The listed line was only this action's title.
            self.passages[title.segment] = title.segment.passage(Role.STORY)
            candidate.number = title.number
        if scope.awaits and scope.heading is not None:
            candidate.number = candidate.number or scope.heading.prefix.number
        self.classifier.taken.append(candidate)
        self.continuations.follow(candidate)
        self.outline.scopes.shift(Section.OPEN if scope.section is Section.OPEN else Section.ACTIONS)
        return Role.ACTION

    def _try_growth(self, segment: Segment) -> bool:
        gains = read_growth(segment, self.section is Section.GROWTH)
        if gains is None:
            return False
        says_more = not segment.has("GROWS") and any(not word.attribute for word in segment.letter_words)
        is_elsewhere = self.section in NOT_THIS_TURN or (self.section is Section.LEDGER and says_more)
        if is_elsewhere or self.continuations.is_bonus(segment):
            return False
        self.growth = (self.growth or {}) | gains
        self.outline.mentions_heir |= labelled_section(segment, self.vocabulary) is Section.HEIR
        self.continuations.follow(None)
        return True

    def _read_labelled(self, segment: Segment) -> Role | None:
        """Reads a line such as "Sub action: give Pottery", whose label governs that line alone."""
        if self.section in NOT_THIS_TURN:
            return None
        dated = segment.starts_with("ROUND", "NUMBER", "COLON")
        earlier = (dated or re.match(r"[RT]\d+:", segment.text)) and segment.words[1].value < (self.outline.round or 0)
        if earlier or (dated and self.classifier.taken):
            return Role.BOOKKEEPING
        match labelled_section(segment, self.vocabulary):
            case Section.SUB_ACTIONS:
                return self.continuations.add_sub_action(segment)
            case Section.NON_ACTIONS:
                return self._add_non_action(segment)
            case Section.ROLLS:
                return self.continuations.add_roll_list(segment)
            case Section.HEIR if segment.has("RULER"):
                self.outline.mentions_heir = True
                return Role.NON_ACTION
            case Section.HEIR | Section.PAST | Section.LEDGER | Section.NEWS:
                return Role.BOOKKEEPING
        return None

    def _add_non_action(self, segment: Segment) -> Role:
        bonuses = read_details(segment.line, segment.words, "none", False, self.vocabulary).bonuses
        mentions = action_names(self.vocabulary).mentions(segment.words)
        self.non_actions.append(
            NonAction(segment.text, segment.place, segment.has("SUPPORTING"), mentions, tuple(bonuses))
        )
        changes = has_word(segment.letter_words, "new", "change", "changing")
        self.outline.mentions_heir |= changes and segment.has("RULER")
        return Role.NON_ACTION

    def _read_loose_line(self, segment: Segment) -> Passage:
        """Reads a line that is no action and belongs to none."""
        if self.section in NOT_ORDERS:
            return segment.passage(Role.STORY if self.section is Section.NEWS else Role.BOOKKEEPING)
        words = [word for word in segment.letter_words if not word.is_a("FILLER")]
        orders = has_kind(words[:1], "ORDER")
        item = orders or segment.prefix.is_listed
        if self.section is Section.NON_ACTIONS:
            if not item and (len(words) > 20 or (segment.line.after_gap and self.non_actions)):
                return segment.passage(Role.STORY)
            return segment.passage(self._add_non_action(segment), guess=not item)
        if self.section is Section.SUB_ACTIONS and item:
            return segment.passage(self.continuations.add_sub_action(segment))
        if len(words) <= _LONGEST_ORDER:
            names_action = bool(action_names(self.vocabulary).mentions(segment.words))
            if orders:
                return segment.passage(self._add_non_action(segment), guess=not names_action)
            retracts = has_kind(words[:3], "RETRACTS") and (names_action or segment.has("ACTION"))
            if retracts and not (self.classifier.taken or self.block_of):
                return segment.passage(Role.UNREAD)
        return segment.passage(Role.STORY, guess=self.continuations.may_be_orders(segment))

    def _with_role(self, *roles: Role) -> list[Segment]:
        return [segment for segment in self.segments if self.passages[segment].role in roles]

    def _reading(self) -> Reading:
        taken, outline = self.classifier.taken, self.outline
        scores = outline.scores
        above = self._with_role(Role.STORY, Role.HEADING, Role.NON_ACTION)
        header = [segment for segment in above if not taken or segment.place.line <= taken[0].segment.place.line]
        realm, code = read_realm(header)
        present = (block for block, owner in outline.blocks if owner is ScoresOf.PRESENT)
        gains = {name: gain for block in present for name, gain in block.gains.items()}
        heir_rules_now = outline.block_of(ScoresOf.HEIR) and not outline.block_of(ScoresOf.PRESENT)
        heir = outline.block_of(ScoresOf.HEIR) or outline.block_of(ScoresOf.NEXT_ROUND)
        uncounted = self.set_aside if not taken else [] if outline.past_only_by_number else self.doubtful
        return Reading(
            passages=tuple(self.passages.values()),
            actions=tuple(action for candidate in taken for action in candidate.actions(scores)),
            non_actions=tuple(self.non_actions),
            scores=scores,
            growth=gains | (self.growth or {}) if gains or self.growth is not None else None,
            realm=realm,
            code=code,
            ruler=read_ruler(header),
            round=outline.round,
            new_ruler="now" if heir_rules_now else "next-round" if outline.mentions_heir else None,
            heir_scores=heir.scores if heir and outline.mentions_heir and not heir_rules_now else {},
            follow_up=read_follow_up(header),
            links=tuple(self.continuations.links),
            dice_posts=tuple(
                n for segment in self._with_role(Role.ROLLS, Role.STORY) for n in dice_post_numbers(segment)
            ),
            set_aside=tuple(self.passages[segment] for segment in uncounted),
        )


def read_post(body: Body, vocabulary: Vocabulary) -> Reading:
    """Reads a player's post, with the game's own reader if it has one. Raises `TooLongError` past a limit."""
    if sum(len(line.text) for line in body.lines) > MAX_CHARACTERS:
        raise TooLongError(f"it is longer than {MAX_CHARACTERS:,} characters")
    limit_lines(len(body.lines))
    if vocabulary.reader:
        return vocabulary.reader(body, vocabulary)
    reader = _Reader(body, vocabulary)
    reading = reader.read()
    headings = [passage.place.line for passage in reading.passages if passage.role is Role.HEADING]
    is_turn = bool(reading.scores or reading.round or reading.growth) or reader.outline.has_actions_heading
    if barred := find_lookalikes(reader.classifier.taken, headings, is_turn, vocabulary.usual_actions):
        return _Reader(body, vocabulary, barred={candidate.segment.place for candidate in barred}).read()
    if not reading.actions and reader.doubtful:
        # Action lines under the wrong heading are the turn, if the post has no other.
        return _Reader(body, vocabulary, lenient=True).read()
    return reading
