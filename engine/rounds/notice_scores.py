"""Scores each possible notice by its wording and by what the thread does around it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Literal

from engine.evidence.history import History
from engine.gm_requests import YES, short_code
from engine.rounds.rounds import Calendar, Round
from engine.rulings import Ruling
from grammar.notices.reader import Notice
from grammar.notices.wording import Firmness

Standing = Literal["sure", "doubtful", "none"]
# Stands for a GM's post in which no notice was read.
UNWORDED = Notice("titled", None, firmness=Firmness.HINTED)

# A notice is sure from one score up, none from the other down, and doubtful between them.
_SURE, _NONE = 2, -5
_WORDING = {Firmness.STATED: 5, Firmness.LIKELY: 1, Firmness.HINTED: -2}
_STRONG, _FAIR, _SLIGHT = 4, 2, 1
_TURNS_COUNTED = 4


@dataclass(frozen=True)
class PostedNotice:
    """A notice as it was read in a post, and the time from which it counts."""

    history: History
    at: datetime
    notice: Notice


@dataclass(frozen=True)
class SeenTurn:
    """A player's turn post. `heading` is the round that they wrote on it."""

    history: History
    heading: int | None


TurnsBetween = Callable[[datetime | None, datetime | None], Iterator[SeenTurn]]


@dataclass(frozen=True)
class ScoredNotice:
    """A notice with how sure it is. `round` is the one that it would open or close.

    It `has_rival` if a later notice does the same.
    """

    posted: PostedNotice
    round: int
    standing: Standing
    answer: Ruling | None = None
    has_rival: bool = False

    @property
    def verb(self) -> str:
        notice = self.posted.notice
        return "close" if notice.ends else "reopen" if notice.event == "reopens" else "open"

    @property
    def code(self) -> str:
        """The code of the question. The GM's answer is stored under it, so the way it is made must not change."""
        return self._code(self.posted.history.post)

    def _code(self, post: str) -> str:
        return short_code("notice", post, self.verb, self.posted.notice.round)

    def answer_among(self, answers: Mapping[str | None, Ruling]) -> Ruling | None:
        """Returns the GM's answer, which may be from when the post was only pasted."""
        history, pasted = self.posted.history, self.posted.history.pasted_ids
        return next(filter(None, (answers.get(self._code(post)) for post in (history.post, *pasted))), None)


def _opens(notice: Notice) -> bool:
    return not notice.ends and notice.event != "reopens" and notice is not UNWORDED


def _closes(notice: Notice, number: int | None) -> bool:
    return notice.event == "closes" and notice.round == number and notice.firmness is Firmness.STATED


def _rival_closers(number: int, later: Sequence[PostedNotice]) -> Iterator[PostedNotice]:
    """Yields the later notices that plainly close a round, until it is reopened or another opens."""
    for each in (each for each in later if each.notice.firmness):
        if each.notice.event == "reopens" or (_opens(each.notice) and each.notice.round != number):
            return
        if _closes(each.notice, number) or _closes(each.notice, None):
            yield each


def _standing(score: int) -> Standing:
    return "sure" if score >= _SURE else "none" if score <= _NONE else "doubtful"


class _RestOfRound:
    """The `notices` after a possible opener, `until` one closes its round or names a later one.

    `rivals` are those that open the same round, in wording that is at least as firm.
    """

    def __init__(self, opener: Notice, number: int, later: Sequence[PostedNotice]) -> None:
        firm = ((each.notice, each.at) for each in later if each.notice.firmness)
        self.until = next((at for n, at in firm if (n.round or 0) > number or (n.ends and n.round == number)), None)
        self.notices = [each for each in later if self.until is None or each.at < self.until]
        openers = (each for each in self.notices if _opens(each.notice) and each.notice.round == number)
        self.rivals = [each for each in openers if each.notice.firmness >= opener.firmness]


class _Scorer:
    """Scores the notices in order, and adds the sure ones to the calendar. `known` is the round then in play."""

    def __init__(self, calendar: Calendar, turns: TurnsBetween) -> None:
        self.calendar, self.turns = calendar, turns
        self._usual = Firmness.HINTED  # How firmly the GM worded the last opener.

    def _closed_at(self, known: Round, at: datetime) -> datetime | None:
        given = (t.closes for t in self.calendar.setup.times if t.number == known.number and t.closes)
        return next((closes for closes in given if closes <= at), known.closed_at)

    def _count_headings(self, number: int, start: datetime | None, end: datetime | None) -> tuple[int, int]:
        """Returns how many of the first turns in a stretch name the round, and how many name the one before."""
        headings = [turn.heading for turn in islice(self.turns(start, end), _TURNS_COUNTED)]
        return headings.count(number), headings.count(number - 1)

    def _rate_opener(
        self, posted: PostedNotice, number: int, known: Round | None, later: Sequence[PostedNotice]
    ) -> ScoredNotice:
        is_stated = posted.notice.firmness is Firmness.STATED
        if known and number <= known.number:
            return ScoredNotice(posted, number, "sure" if is_stated and posted.notice.event == "opens" else "none")
        if known and number > known.number + 1 and not self.calendar.may_have_passed(known, posted.at):
            return ScoredNotice(posted, number, "sure" if is_stated else "none")
        rest = _RestOfRound(posted.notice, number, later)
        score = self._opener_score(posted, number, known, rest)
        return ScoredNotice(posted, number, _standing(score), has_rival=bool(rest.rivals))

    def _opener_score(self, posted: PostedNotice, number: int, known: Round | None, rest: _RestOfRound) -> int:
        wording, at = posted.notice.firmness, posted.at
        closed_at = self._closed_at(known, at) if known else None
        is_between_rounds = closed_at is not None if known else not any(self.turns(None, at))
        score = _WORDING[wording] + (_SLIGHT if is_between_rounds else -_SLIGHT)
        if rest.rivals:
            score -= _STRONG if any(each.notice.firmness > wording for each in rest.rivals) else _SLIGHT
        elif rest.until:
            score += _FAIR
        if not is_between_rounds and any(_closes(each.notice, number - 1) and each.at > at for each in rest.notices):
            score -= _STRONG
        if wording < Firmness.STATED and wording < self._usual:
            score -= _SLIGHT
        # The players' turns are read only where their headings could make the notice less than sure.
        if score - 2 * _FAIR < _SURE:
            new, old = self._count_headings(number, at, rest.rivals[0].at if rest.rivals else rest.until)
            score += _FAIR * max(-2, min(2, new - old))
        if wording < Firmness.STATED and closed_at and self._count_headings(number, closed_at, at)[0]:
            score = min(score, _SURE - 1)
        return score

    def _rate_closer(
        self, posted: PostedNotice, number: int, known: Round | None, later: Sequence[PostedNotice]
    ) -> ScoredNotice:
        notice, at = posted.notice, posted.at
        is_possible = known is None or (
            known.closed_at is None if number == known.number else number - known.number == 1 and known.closed_at
        )
        if not is_possible:
            return ScoredNotice(posted, number, "sure" if notice.firmness is Firmness.STATED else "none")
        rivals, score = list(_rival_closers(number, later)), _WORDING[notice.firmness]
        # The results come after the close, so a post about them that comes before it is something else.
        if rivals and notice.event == "reports":
            score -= _STRONG
        if any(notice.firmness < Firmness.STATED or (notice.event == "locks" and e.notice.round) for e in rivals):
            score -= _STRONG
        if rivals or notice.firmness < Firmness.STATED:
            end = rivals[0].at if rivals else next((each.at for each in later if _opens(each.notice)), None)
            before, after = list(self.turns(known.opened_at if known else None, at)), list(self.turns(at, end))
            if len(after) > max(1, len(before)):
                score -= _STRONG
        return ScoredNotice(posted, number, _standing(score), has_rival=bool(rivals))

    def _rate_unworded(
        self, posted: PostedNotice, known: Round | None, later: Sequence[PostedNotice]
    ) -> ScoredNotice | None:
        """Returns a doubtful opener if, after a close, the turns below a post name a round that no notice names."""
        if known is None or not self._closed_at(known, posted.at) or known.number + 1 in self.calendar.unsure:
            return None
        number = known.number + 1
        if any(each.notice.round == number and each.notice.firmness for each in later):
            return None
        new, old = self._count_headings(number, posted.at, later[0].at if later else None)
        notice = replace(UNWORDED, round=number)
        return ScoredNotice(replace(posted, notice=notice), number, "doubtful") if new > old else None

    def _rate(self, posted: PostedNotice, later: Sequence[PostedNotice]) -> ScoredNotice | None:
        notice, known = posted.notice, self.calendar.current(posted.at)
        if notice is UNWORDED:
            return self._rate_unworded(posted, known, later)
        current = known.number if known else self.calendar.first_round
        if notice.ends:
            return self._rate_closer(posted, notice.round or current, known, later)
        if notice.event == "reopens":
            return ScoredNotice(posted, notice.round or current, "sure" if notice.firmness else "doubtful")
        return self._rate_opener(posted, notice.round or current + bool(known and known.closed_at), known, later)

    def add(self, posted: PostedNotice, later: Sequence[PostedNotice]) -> ScoredNotice | None:
        if (scored := self._rate(posted, later)) is None:
            return None
        if answer := scored.answer_among(self.calendar.setup.answers):
            scored = replace(scored, standing="sure" if answer.value == YES else "none", answer=answer)
        if scored.standing == "sure":
            before = self.calendar.current(posted.at)
            self.calendar.add_notice(scored.posted.notice, posted.at)
            if scored.verb == "open" and (before is None or scored.round > before.number):
                self._usual = posted.notice.firmness
        elif scored.standing == "doubtful" and scored.verb == "open":
            self.calendar.unsure.add(scored.round)
        return scored


def score_notices(posted: Sequence[PostedNotice], calendar: Calendar, turns: TurnsBetween) -> list[ScoredNotice]:
    """Scores notices, given in order. The GM's answer on a post decides it, and counts for those around it too."""

    def as_answered(each: PostedNotice) -> PostedNotice:
        answer = ScoredNotice(each, 0, "none").answer_among(calendar.setup.answers)
        if answer is None:
            return each
        return replace(each, notice=replace(each.notice, firmness=Firmness.STATED) if answer.value == YES else UNWORDED)

    scorer, context = _Scorer(calendar, turns), [as_answered(each) for each in posted]
    return list(filter(None, (scorer.add(each, context[index:]) for index, each in enumerate(posted, 1))))
