"""Reads a post from top to bottom, giving every line a role."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from grammar.body import Body
from grammar.cues import Cues
from grammar.details import read_details
from grammar.drafts import Draft
from grammar.followers import Followers, dice_post_numbers
from grammar.header import read_realm, read_ruler
from grammar.listing import Call, Listing, is_firm
from grammar.naming import catalogue
from grammar.reading import NonAction, Passage, Place, Reading, Role
from grammar.runs import is_solid, lookalikes
from grammar.scores import Block, find_blocks, is_lone_score, read_growth
from grammar.sections import (
    Scope,
    Scopes,
    Section,
    heading_attribute,
    heading_section,
    is_title,
    labelled_section,
    stated_round,
)
from grammar.segments import Segment, segments
from grammar.vocabulary import Vocabulary
from grammar.words import english

MAX_CHARACTERS = 500_000
_ELSEWHERE = (Section.PAST, Section.FOREIGN)
_ASIDE = (Section.LEDGER, Section.NEWS, *_ELSEWHERE)


class TooLongError(ValueError):
    pass


@cache
def _follow_up_cues() -> Cues[str]:
    return Cues.of(english()["follow_up"])


class _Reader:
    def __init__(
        self, body: Body, vocabulary: Vocabulary, lenient: bool = False, barred: Collection[Place] = ()
    ) -> None:
        self.lenient, self.barred = lenient, barred
        self.vocabulary = vocabulary
        self.segments = segments(body, vocabulary)
        self.blocks = find_blocks(self.segments, vocabulary)
        self.block_of = {segment: block for block in self.blocks for segment in block.segments}
        self.drafts = {
            segment: Draft.of(segment, vocabulary) for segment in self.segments if segment not in self.block_of
        }
        self.listing = Listing(list(self.drafts.values()), vocabulary)
        self.followers = Followers(self.listing)
        self.scopes = Scopes()
        self.passages: dict[Segment, Passage] = {}
        self.non_actions: list[NonAction] = []
        self.set_aside: list[tuple[Draft, bool]] = []
        self.placed_blocks: list[tuple[Block, str]] = []
        self.growth: dict[str, int] | None = None
        self.round: int | None = None
        self.lone_scores: dict[str, int] = {}
        self.heir = False
        self.has_actions_heading = False
        self.only_numbered_past = False

    @property
    def section(self) -> Section:
        return self.scopes.now.section

    def read(self) -> Reading:
        for before, segment in zip((None, *self.segments), self.segments, strict=False):
            self.scopes.enter(segment)
            role, guess = self._role(segment, before), False
            if role is None:
                role, guess = self._loose_line(segment)
            self.passages[segment] = segment.passage(role, guess)
        return self._reading()

    def _role(self, segment: Segment, before: Segment | None) -> Role | None:
        if segment in self.block_of:
            return self._block(segment, before)
        self._end_past_list(segment, before)
        draft = self.drafts[segment]
        if (draft.head.tag is None or not is_firm(draft)) and self._heading(segment, draft):
            return Role.SCORES if is_lone_score(segment) and self.section not in _ASIDE else Role.HEADING
        if self.section not in _ELSEWHERE and not (is_firm(draft) and draft.naming) and self._growth(segment):
            return Role.GROWTH
        if is_lone_score(segment):
            return Role.BOOKKEEPING if self.section in _ASIDE else Role.SCORES
        if draft.head.tag is None and (role := self._labelled(segment)):
            return role
        if self.followers.completes(draft):
            return Role.DETAIL
        if self.scopes.now.attribute and draft.head.tag is None:
            draft = Draft.of(segment, self.vocabulary, self.scopes.now.attribute)
        call = self.listing.call(draft, self.scopes.now)
        if segment.place in self.barred:
            self.set_aside.append((draft, True))
            return Role.STORY
        if call is Call.ACTION:
            return self._take(draft)
        if call is Call.SET_ASIDE:
            doubtful = self.section is not Section.PAST or self.only_numbered_past
            if doubtful and self.lenient:
                draft.guess = "it stands under a heading that is not for this round's actions"
                return self._take(draft)
            self.set_aside.append((draft, doubtful))
            return Role.BOOKKEEPING
        follower = self.followers.attach(draft, self.section) if self.section not in _ASIDE else None
        if call is Call.UNREAD and not (follower and draft.number is None):
            self.followers.unread = draft
            return Role.UNREAD
        return follower

    def _take(self, draft: Draft) -> Role:
        title = self.followers.unread
        if title is not None and title.head.listed and not draft.head.listed and not title.naming:
            # The listed line was only this action's title.
            self.passages[title.segment] = title.segment.passage(Role.STORY)
            draft.number = title.number
        scope = self.scopes.now
        if scope.awaits and scope.heading is not None:
            draft.number = draft.number or scope.heading.head.number
            draft.head = replace(draft.head, tier=draft.head.tier or scope.heading.head.tier)
        self.listing.taken.append(draft)
        self.followers.follow(draft)
        self.scopes.shift(Section.OPEN if scope.section is Section.OPEN else Section.ACTIONS)
        return Role.ACTION

    def _block(self, segment: Segment, before: Segment | None) -> Role:
        block = self.block_of[segment]
        if segment is block.segments[0]:
            introduced = before is not None and len(before.said) < 9 and before not in self.block_of
            label = block.label or (
                before.said if before and introduced and self.passages[before].role is not Role.ACTION else []
            )
            self.followers.follow(None)
            labelled = any(word.is_a("RULER", "ROUND", "GROWS") for word in label)
            if (labelled and any(word.is_a("FORMER") for word in label)) or self.section is Section.FOREIGN:
                kind = "former"
            elif (any(word.is_a("COMING") for word in label) and labelled) or self.section is Section.HEIR:
                kind = "heir" if self.section is Section.HEIR or any(word.is_a("RULER") for word in label) else "coming"
                self.heir = self.heir or kind == "heir"
                kind = "coming" if any(word.key == "next" for word in label) else kind
            else:
                kind = "former" if self.section is Section.PAST else "current"
            self.placed_blocks.append((block, kind))
            if self.section in (Section.HEIR, Section.GROWTH) or (
                self.section is Section.PAST and not self.listing.taken
            ):
                self.scopes.shift(Section.OPEN)
        return Role.BOOKKEEPING if self.placed_blocks[-1][1] == "former" else Role.SCORES

    def _end_past_list(self, segment: Segment, before: Segment | None) -> None:
        """An earlier round's list above the turn ends at a blank line, even where its spoiler's end was lost."""
        tight = [draft.segment for draft, _ in self.set_aside[-2:]]
        if (
            self.section is Section.PAST
            and segment.line.after_gap
            and len(tight) == 2
            and tight[1] is before
            and not before.line.after_gap
        ):
            self.scopes.shift(Section.LEDGER)

    def _heading(self, segment: Segment, draft: Draft) -> bool:
        if attribute := heading_attribute(segment):
            section = (
                Section.ACTIONS if segment.has("ACTION", "ACTIONS") and self.section not in _ELSEWHERE else self.section
            )
            awaits = (
                segment.head.number is not None
                or segment.head.tag == "bracketed"
                or segment.has("SPECIAL")
                or segment.said[0].is_a("COLUMN")
            )
            if is_lone_score(segment) and not awaits:
                self.lone_scores.setdefault(attribute, next(word.value for word in segment.words if word.is_a("SCORE")))
            self._open(Scope(section, attribute, awaits, segment))
            return True
        named = heading_section(segment, self.vocabulary)
        if (
            draft.is_order
            and not segment.line.spoiler_title
            and named not in (Section.NON_ACTIONS, Section.LEDGER, Section.PAST)
        ):
            return False
        number = stated_round(segment) if len(segment.said) < 12 and not segment.head.listed else None
        if number is not None and named in (None, Section.ACTIONS):
            named = self._round_heading(segment, number, named)
        if (
            named is None
            and self.scopes.now.attribute
            and is_title(segment)
            and not draft.naming
            and self.listing.taken
            and segment.line.after_gap
        ):
            named = Section.OPEN
        if named is None or (
            named is Section.ACTIONS
            and self.section is Section.FOREIGN
            and len(segment.said) > 1
            and not self.placed_blocks
        ):
            return False
        if named is Section.ACTIONS and self.section is Section.PAST and self.listing.taken:
            return True
        self.heir = self.heir or (named is Section.HEIR and segment.has("RULER"))
        self._open(Scope(named, heading=segment))
        return True

    def _round_heading(self, segment: Segment, number: int, named: Section | None) -> Section | None:
        """A heading with another round's number marks that round's list, unless it is merely stale."""
        under_way = sum(map(is_solid, self.listing.taken)) > 1
        if self.round is None and not under_way:
            self.round = number
            return named or (Section.OPEN if self.section in _ASIDE else None)
        heads = (
            named is not None or segment.line.spoiler_title or segment.words[-1].is_a("COLON") or len(segment.said) <= 2
        )
        if not heads or number == self.round:
            return named
        if under_way or (segment.line.spoilers and number < (self.round or 0)):
            self.only_numbered_past = True
            return Section.PAST
        return named

    def _open(self, scope: Scope) -> None:
        self.has_actions_heading |= scope.section is Section.ACTIONS
        if scope.section is not Section.SUB_ACTIONS:
            self.followers.follow(None)
        self.scopes.open(scope)

    def _growth(self, segment: Segment) -> bool:
        gains = read_growth(segment, self.section is Section.GROWTH)
        in_ledger = (
            self.section is Section.LEDGER
            and not segment.has("GROWS")
            and any(not word.attribute for word in segment.said)
        )
        if gains is None or in_ledger or self.followers.is_bonus(segment):
            return False
        self.growth = (self.growth or {}) | gains
        self.heir = self.heir or labelled_section(segment, self.vocabulary) is Section.HEIR
        self.followers.follow(None)
        return True

    def _labelled(self, segment: Segment) -> Role | None:
        """A line such as "Sub action: give Pottery", whose label governs that line alone."""
        section = labelled_section(segment, self.vocabulary)
        if (
            self.listing.taken
            and [word.is_a(kind) for word, kind in zip(segment.words, ("ROUND", "NUMBER", "COLON"), strict=False)]
            == [True] * 3
        ):
            section = Section.PAST
        if self.section in _ELSEWHERE or section is None:
            return None
        if section is Section.SUB_ACTIONS:
            return self.followers.sub_action(segment)
        if section is Section.NON_ACTIONS:
            return self._non_action(segment)
        if section is Section.HEIR:
            self.heir = self.heir or segment.has("RULER")
            return Role.NON_ACTION if segment.has("RULER") else Role.BOOKKEEPING
        if section is Section.ROLLS:
            return self.followers.roll_list(segment)
        return Role.BOOKKEEPING if section in (Section.PAST, Section.LEDGER, Section.NEWS) else None

    def _non_action(self, segment: Segment) -> Role:
        bonuses = read_details(segment.line, segment.words, "none", False, self.vocabulary).bonuses
        mentions = catalogue(self.vocabulary).mentions(segment.words)
        self.non_actions.append(
            NonAction(segment.text, segment.place, segment.has("SUPPORTING"), mentions, tuple(bonuses))
        )
        self.heir = self.heir or (
            segment.has("RULER") and any(word.key in ("new", "change", "changing") for word in segment.said)
        )
        return Role.NON_ACTION

    def _loose_line(self, segment: Segment) -> tuple[Role, bool]:
        """The role of a line that is no action and belongs to none, and whether that is a guess."""
        if self.section in _ASIDE:
            return Role.STORY if self.section is Section.NEWS else Role.BOOKKEEPING, False
        said = [word for word in segment.said if not word.is_a("FILLER")]
        orders = bool(said) and said[0].is_a("ORDER")
        if self.section is Section.NON_ACTIONS:
            prose = not (orders or segment.head.listed) and (
                len(said) > 20 or (segment.line.after_gap and bool(self.non_actions))
            )
            return (Role.STORY, False) if prose else (self._non_action(segment), not (orders or segment.head.listed))
        if self.section is Section.SUB_ACTIONS and (segment.head.listed or orders):
            return self.followers.sub_action(segment), False
        if orders and len(said) <= 25:
            return self._non_action(segment), not catalogue(self.vocabulary).mentions(segment.words)
        about_play = bool(catalogue(self.vocabulary).mentions(segment.words)) or segment.has("ACTION")
        if (
            about_play
            and not self.listing.taken
            and len(said) <= 25
            and any(word.is_a("RETRACTS") for word in said[:3])
            and not self.blocks
        ):
            return Role.UNREAD, False
        return Role.STORY, self.followers.may_be_orders(segment)

    def _reading(self) -> Reading:
        taken = self.listing.taken
        current = next(
            (block for kind in ("current", "heir") for block, placed in self.placed_blocks if placed == kind), None
        )
        gains = {
            name: gain for block, kind in self.placed_blocks if kind == "current" for name, gain in block.gains.items()
        }
        first = taken[0].segment.place.line if taken else len(self.segments)
        header = [
            segment
            for segment in self.segments
            if segment.place.line <= first
            and self.passages[segment].role in (Role.STORY, Role.HEADING, Role.NON_ACTION)
        ]
        realm, code = read_realm(header)
        prose = [
            segment
            for segment in self.segments
            if self.passages[segment].role in (Role.STORY, Role.HEADING) and len(segment.said) < 40
        ]
        follow_ups = {
            hit.meaning for segment in prose if segment in header for hit in _follow_up_cues().find(segment.words)
        }
        scores = current.scores if current else self.lone_scores if len(self.lone_scores) > 2 else {}
        crowned = current is not None and (current, "heir") in self.placed_blocks
        loose = [segment for segment in self.segments if self.passages[segment].role in (Role.ROLLS, Role.STORY)]
        return Reading(
            passages=tuple(self.passages.values()),
            actions=tuple(action for draft in taken for action in draft.actions(scores)),
            non_actions=tuple(self.non_actions),
            scores=scores,
            growth=gains | (self.growth or {}) if gains or self.growth is not None else None,
            realm=realm,
            code=code,
            ruler=read_ruler(header),
            round=self.round,
            new_ruler="now" if crowned else "next-round" if self.heir else None,
            follow_up="replaces" if "replaces" in follow_ups else "adds" if follow_ups else None,
            links=tuple(self.followers.links),
            dice_posts=tuple(number for segment in loose for number in dice_post_numbers(segment)),
            set_aside=tuple(
                self.passages[draft.segment]
                for draft, doubtful in self.set_aside
                if not taken or (doubtful and not self.only_numbered_past)
            ),
        )


def read_post(body: Body, vocabulary: Vocabulary) -> Reading:
    if sum(len(line.text) for line in body.lines) > MAX_CHARACTERS:
        raise TooLongError(f"it is longer than {MAX_CHARACTERS:,} characters")
    reader = _Reader(body, vocabulary)
    reading = reader.read()
    headings = [passage.place.line for passage in reading.passages if passage.role is Role.HEADING]
    is_turn = bool(reading.scores or reading.round or reading.growth) or reader.has_actions_heading
    if barred := lookalikes(reader.listing.taken, headings, is_turn, vocabulary.usual_actions):
        return _Reader(body, vocabulary, barred={draft.segment.place for draft in barred}).read()
    if not reading.actions and any(doubtful for _, doubtful in reader.set_aside):
        # Action lines under the wrong heading are the turn, if the post has no other.
        return _Reader(body, vocabulary, lenient=True).read()
    return reading
