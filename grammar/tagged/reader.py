"""Reads a post from top to bottom, giving every line a role."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from grammar.lexer.vocabulary import OTHER, Vocabulary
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
from grammar.prose.choice import Choice
from grammar.reading import NonAction, Passage, Reading, Role
from grammar.scoring.doubt import CLOSE
from grammar.scoring.weights import Scorer, by_weights
from grammar.tagged.candidates import Candidate
from grammar.tagged.classify import MODEL, name_by_weights, score_clause, score_line
from grammar.tagged.clauses import as_orders, clauses_in, named_by_tags, readings_of, tags_in
from grammar.tagged.continuations import Continuations, dice_post_numbers
from grammar.tagged.doubt import doubts_of_lines, questions, unused_specials
from grammar.tagged.fields import settle_fields
from grammar.tagged.forms import is_firm
from grammar.tagged.neighbours import Neighbours
from grammar.tagged.outline import Outline, ScoresOf

_LONGEST_ORDER = 25
_ATTACHED = (Role.DETAIL, Role.ROLLS, Role.NON_ACTION, Role.SUB_ACTION)
_ORDERS = (Role.NON_ACTION, Role.SUB_ACTION, Role.UNREAD)


class _Reader:
    """One pass over a post. `passed` are the lines and clauses that were scored, and not taken for actions."""

    def __init__(self, body: Body, vocabulary: Vocabulary, scorer: Scorer[object]) -> None:
        self.vocabulary, self.scorer = vocabulary, scorer
        self.segments = segments(body, vocabulary)
        limit_lines(len(self.segments))
        self.block_of = {
            segment: block for block in find_blocks(self.segments, vocabulary) for segment in block.segments
        }
        self.candidates = {
            segment: Candidate.of(segment, vocabulary)
            for segment in self.segments
            if segment not in self.block_of or len(segment.letter_words) > _LONGEST_ORDER
        }
        for candidate, below in pairwise(self.candidates.values()):
            is_tagged = candidate.prefix.tag in ("separated", "bracketed")
            candidate.explained_below = is_tagged and below.segment.is_bracketed and below.is_order
        self.neighbours = Neighbours(list(self.candidates.values()), bool(self.block_of), vocabulary)
        self.taken = self.neighbours.taken
        self.passed: list[Candidate] = []
        self.continuations = Continuations(self.neighbours, vocabulary)
        self.outline = Outline(self.taken, vocabulary)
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
            limit_actions(len(self.taken))
            limit_orders(orders + len(self.taken))
        guesses = dict(name_by_weights(self.taken, self.scorer))
        self._count_several()
        guesses.update(settle_fields(self.taken))
        guesses |= {each: doubt for each in self.taken if (doubt := each.settle_name(self.outline.scores))}
        limit_actions(len((reading := self._reading(self._doubts(guesses))).actions))
        return reading

    def _read_block(self, segment: Segment, before: Segment | None) -> Role:
        block = self.block_of[segment]
        if segment is block.segments[0]:
            is_free = before and before not in self.block_of and self.passages[before].role is not Role.ACTION
            above = before.letter_words if before and is_free and len(before.letter_words) < 9 else []
            self.outline.add_block(block, block.label or above)
            self.continuations.follow(None)
        if segment in self.candidates and self._read_as_action(self.candidates[segment]) is Role.ACTION:
            # A paragraph may give the scores and go on to the orders.
            return Role.ACTION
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
        is_detail = self.continuations.try_complete(candidate) or self.continuations.try_describe(candidate)
        return Role.DETAIL if is_detail else self._read_as_action(candidate)

    def _end_past_list(self, segment: Segment, before: Segment | None) -> None:
        """Ends an earlier round's list above the turn at a blank line, even where its spoiler's end was lost."""
        after_tight_list = len(self.set_aside) > 1 and self.set_aside[-1] is before and not before.line.after_gap
        if self.section is Section.PAST and segment.line.after_gap and after_tight_list:
            self.outline.scopes.shift(Section.LEDGER)

    def _read_as_action(self, candidate: Candidate) -> Role | None:
        scope = self.outline.scopes.current
        if scope.attribute and candidate.prefix.tag is None:
            candidate = Candidate.of(candidate.segment, self.vocabulary, scope.attribute)
        if orders := self._orders_in(candidate):
            for order in orders:
                self._take(order)
            return Role.ACTION
        if candidate.score > 0:
            self.continuations.unread = candidate
            return Role.UNREAD
        if is_firm(candidate) and self.section is not Section.FOREIGN:
            self.set_aside.append(candidate.segment)
            if self.section is not Section.PAST:
                self.doubtful.append(candidate.segment)
        return None if self.section in NOT_ORDERS else self.continuations.attach(candidate, self.section)

    def _orders_in(self, candidate: Candidate) -> list[Candidate]:
        """Returns the actions that a line gives: itself, some of its clauses or none."""
        scope, clauses = self.outline.scopes.current, clauses_in(candidate)
        if not clauses:
            score_line(candidate, scope, self.neighbours, self.scorer)
            is_taken = candidate.score > 0 and (candidate.naming or candidate.attribute)
            self.passed += [] if is_taken else [candidate]
            return [candidate] if is_taken else []
        above, readings, taken = len(self.taken), readings_of(candidate, clauses), list[Choice]()
        for end in range(1, len(clauses) + 1):
            choices = score_clause(readings, clauses[max(0, end - 9) : end], scope, self.neighbours, self.scorer)
            taken += (choice for choice in choices if choice.is_taken)
            for choice in choices:
                (self.taken if choice.is_taken else self.passed).append(readings[choice.mention])
            limit_actions(len(self.taken))
        del self.taken[above:]
        for choice, reading in list(named_by_tags(candidate, clauses, taken)):
            span = range(choice.clause.start, choice.clause.end)
            ruled_out = [each for mention, each in readings.items() if mention.start in span]
            self.passed = [each for each in self.passed if each not in ruled_out]
            readings[choice.mention] = reading
            taken = sorted((*taken, choice), key=lambda each: each.mention.start)
        if not taken and len(tags_in(candidate.segment.words)) > 1 and self.section not in NOT_ORDERS:
            candidate.score = CLOSE
        return as_orders(candidate, taken, readings) if taken else []

    def _count_several(self) -> None:
        """Counts a sentence like "we raise two units" as that many actions, if the turn has room for them."""
        for candidate in (candidate for candidate in self.taken if candidate.clause):
            if 0 < candidate.things_counted - 1 <= self.vocabulary.usual_actions - self.neighbours.count:
                candidate.details.repeat = candidate.things_counted

    def _doubts(self, guesses: Mapping[Candidate, str]) -> dict[Candidate, str]:
        """Returns the reason to ask about each doubtful action, and makes each other doubtful line an unread one."""
        attached, unused = list[Candidate](), list[Candidate]()
        for candidate in self.passed:
            (attached if self.passages[candidate.whole].role in _ATTACHED else unused).append(candidate)
        is_turn = bool(self.outline.scores or self.growth)
        has_story = any(s.place.line > first.line for first in self.taken[:1] for s in self._with_role(Role.STORY))
        of_lines = doubts_of_lines(self.taken, attached, unused, self.vocabulary.usual_actions, is_turn, has_story)
        story = [each for each in unused if self.passages[each.whole].role in (Role.STORY, Role.ACTION)]
        of_lines = unused_specials(self.taken, story if self.taken or is_turn else ()) | of_lines
        reasons, unread = questions(self.taken, of_lines, guesses)
        for candidate in unread:
            likeliest = (candidate.kind.id, candidate.own_text) if candidate.kind.id != OTHER else None
            self.passages[candidate.whole] = replace(candidate.whole.passage(Role.UNREAD), likeliest=likeliest)
        return reasons

    def _take(self, candidate: Candidate) -> None:
        title, scope = self.continuations.unread, self.outline.scopes.current
        if title is not None and title.prefix.is_listed and not candidate.prefix.is_listed and not title.naming:
            # The listed line was only this action's title.
            self.passages[title.segment] = title.segment.passage(Role.STORY)
            self.passed.remove(title)
            candidate.number = title.number
        if scope.awaits and scope.heading is not None:
            candidate.number = candidate.number or scope.heading.prefix.number
        self.taken.append(candidate)
        self.continuations.follow(candidate)
        self.outline.scopes.shift(Section.OPEN if scope.section is Section.OPEN else Section.ACTIONS)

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
        if earlier or (dated and self.taken):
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
            if retracts and not (self.taken or self.block_of):
                return segment.passage(Role.UNREAD)
        return segment.passage(Role.STORY, guess=self.continuations.may_be_orders(segment))

    def _with_role(self, *roles: Role) -> list[Segment]:
        return [segment for segment in self.segments if self.passages[segment].role in roles]

    def _reading(self, doubts: Mapping[Candidate, str]) -> Reading:
        taken, outline = self.taken, self.outline
        scores = outline.scores
        above = self._with_role(Role.STORY, Role.HEADING, Role.NON_ACTION)
        header = [segment for segment in above if not taken or segment.place.line <= taken[0].segment.place.line]
        realm, code = read_realm(header)
        present = (block for block, owner in outline.blocks if owner is ScoresOf.PRESENT)
        gains = {name: gain for block in present for name, gain in block.gains.items()}
        heir_rules_now = outline.block_of(ScoresOf.HEIR) and not outline.block_of(ScoresOf.PRESENT)
        heir = outline.block_of(ScoresOf.HEIR) or outline.block_of(ScoresOf.NEXT_ROUND)
        uncounted = self.set_aside if not taken else self.doubtful
        return Reading(
            passages=tuple(self.passages.values()),
            actions=tuple(action for each in taken for action in each.actions(doubts.get(each))),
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
    return with_orders((vocabulary.reader or read_lines)(body, vocabulary), vocabulary)


def with_orders(reading: Reading, vocabulary: Vocabulary) -> Reading:
    """Returns a reading with the typed orders that the game's `order_reader` finds in it, if the game has one."""
    return vocabulary.order_reader(reading, vocabulary) if vocabulary.order_reader else reading


def read_lines(body: Body, vocabulary: Vocabulary, scorer: Scorer[object] | None = None) -> Reading:
    """Reads a post whose actions are lines, or clauses that name them."""
    return _Reader(body, vocabulary, scorer or by_weights(MODEL)).read()
