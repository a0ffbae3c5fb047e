"""Weighs each possible notice by its wording and by what the thread does around it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Literal

from engine.evidence.history import History
from engine.gm_requests import short_code
from engine.rounds.rounds import Calendar, Round
from engine.rulings import Ruling
from grammar.notices.reader import Notice
from grammar.notices.wording import Wording

Standing = Literal["sure", "doubtful", "none"]
YES, NO = "yes", "no"
# Stands for a GM's post in which no notice was read.
UNWORDED = Notice("titled", None, wording=Wording.HINTED)

# A notice is sure from one score up, none from the other down, and doubtful between them.
_SURE, _NONE = 2, -5
_WORDING = {Wording.STATED: 5, Wording.LIKELY: 1, Wording.HINTED: -2}
_STRONG, _FAIR, _SLIGHT = 4, 2, 1
_TURNS_HEEDED = 4


@dataclass(frozen=True)
class Posted:
    history: History
    at: datetime
    notice: Notice


@dataclass(frozen=True)
class SeenTurn:
    """`heading` is the round that the player wrote on it."""

    history: History
    heading: int | None


Turns = Callable[[datetime | None, datetime | None], Iterator[SeenTurn]]


@dataclass(frozen=True)
class Weighed:
    """`round` is the one that it would open or close. `outdone` says that a later notice does the same."""

    posted: Posted
    round: int
    standing: Standing
    answer: Ruling | None = None
    outdone: bool = False

    @property
    def verb(self) -> str:
        notice = self.posted.notice
        return "close" if notice.ends else "reopen" if notice.event == "reopens" else "open"

    @property
    def code(self) -> str:
        """Answers are stored under this, so the way that it is made must not change."""
        return short_code("notice", self.posted.history.post, self.verb, self.posted.notice.round)


def _opens(notice: Notice) -> bool:
    return not notice.ends and notice.event != "reopens" and notice is not UNWORDED


def _standing(score: int) -> Standing:
    return "sure" if score >= _SURE else "none" if score <= _NONE else "doubtful"


class _Scales:
    """Takes the notices in order, and notes the sure ones in the calendar."""

    def __init__(self, calendar: Calendar, turns: Turns, answers: Mapping[str | None, Ruling]) -> None:
        self.calendar, self.turns, self.answers = calendar, turns, answers
        self._usual = Wording.HINTED

    def _closed_at(self, known: Round, at: datetime) -> datetime | None:
        given = (t.closes for t in self.calendar.setup.times if t.number == known.number and t.closes)
        return next((closes for closes in given if closes <= at), known.closed_at)

    def _headings(self, number: int, start: datetime | None, end: datetime | None) -> tuple[int, int]:
        """How many of the first turns in a stretch name the round, and how many name the one before."""
        headings = [turn.heading for turn in islice(self.turns(start, end), _TURNS_HEEDED)]
        return headings.count(number), headings.count(number - 1)

    def _opener(self, posted: Posted, number: int, known: Round | None, later: Sequence[Posted]) -> Weighed:
        wording, at = posted.notice.wording, posted.at
        if known and number <= known.number:
            return Weighed(
                posted, number, "sure" if wording is Wording.STATED and posted.notice.event == "opens" else "none"
            )
        if known and number > known.number + 1 and not self.calendar.may_have_passed(known, at):
            return Weighed(posted, number, "sure" if wording is Wording.STATED else "none")
        firm = [each for each in later if each.notice.wording]
        moves_on = next(
            (e for e in firm if (e.notice.round or 0) > number or (e.notice.ends and e.notice.round == number)), None
        )
        until = moves_on.at if moves_on else None
        meanwhile = [each for each in later if until is None or each.at < until]
        rivals = [each for each in meanwhile if _opens(each.notice) and each.notice.round == number]
        rivals = [each for each in rivals if each.notice.wording >= wording]
        closed_at = self._closed_at(known, at) if known else None
        is_clear = closed_at is not None if known else not any(self.turns(None, at))
        score = _WORDING[wording] + (_SLIGHT if is_clear else -_SLIGHT)
        if any(each.notice.wording > wording for each in rivals):
            score -= _STRONG
        elif rivals:
            score -= _SLIGHT
        elif moves_on:
            score += _FAIR
        if not is_clear and any(_closes(each.notice, number - 1) and each.at > at for each in meanwhile):
            score -= _STRONG
        if wording < Wording.STATED and wording < self._usual:
            score -= _SLIGHT
        if score - 2 * _FAIR < _SURE:
            new, old = self._headings(number, at, rivals[0].at if rivals else until)
            score += _FAIR * max(-2, min(2, new - old))
        if wording < Wording.STATED and closed_at and self._headings(number, closed_at, at)[0]:
            score = min(score, _SURE - 1)
        return Weighed(posted, number, _standing(score), outdone=bool(rivals))

    def _closer(self, posted: Posted, number: int, known: Round | None, later: Sequence[Posted]) -> Weighed:
        notice, at = posted.notice, posted.at
        may_be = known is None or (
            known.closed_at is None if number == known.number else number - known.number == 1 and known.closed_at
        )
        if not may_be:
            return Weighed(posted, number, "sure" if notice.wording is Wording.STATED else "none")
        rivals = []
        for each in (each for each in later if each.notice.wording):
            if each.notice.event == "reopens" or (_opens(each.notice) and each.notice.round != number):
                break
            rivals += [each] if _closes(each.notice, number) or _closes(each.notice, None) else []
        # The results come after the close, so a post about them that comes before it is something else.
        score = _WORDING[notice.wording] - _STRONG * bool(rivals and notice.event == "reports")
        if any(notice.wording < Wording.STATED or (notice.event == "locks" and e.notice.round) for e in rivals):
            score -= _STRONG
        if rivals or notice.wording < Wording.STATED:
            end = rivals[0].at if rivals else next((each.at for each in later if _opens(each.notice)), None)
            before, after = list(self.turns(known.opened_at if known else None, at)), list(self.turns(at, end))
            if len(after) > max(1, len(before)):
                score -= _STRONG
        return Weighed(posted, number, _standing(score), outdone=bool(rivals))

    def _unworded(self, posted: Posted, known: Round | None, later: Sequence[Posted]) -> Weighed | None:
        """After a close, the players may show that a post opened a round of which no notice speaks."""
        if known is None or not self._closed_at(known, posted.at) or known.number + 1 in self.calendar.unsure:
            return None
        number = known.number + 1
        if any(each.notice.round == number and each.notice.wording for each in later):
            return None
        new, old = self._headings(number, posted.at, later[0].at if later else None)
        notice = replace(UNWORDED, round=number)
        return Weighed(replace(posted, notice=notice), number, "doubtful") if new > old else None

    def _weighed(self, posted: Posted, later: Sequence[Posted]) -> Weighed | None:
        notice, known = posted.notice, self.calendar.current(posted.at)
        if notice is UNWORDED:
            return self._unworded(posted, known, later)
        current = known.number if known else self.calendar.first_round
        if notice.ends:
            return self._closer(posted, notice.round or current, known, later)
        if notice.event == "reopens":
            return Weighed(posted, notice.round or current, "sure" if notice.wording else "doubtful")
        return self._opener(posted, notice.round or current + bool(known and known.closed_at), known, later)

    def weigh(self, posted: Posted, later: Sequence[Posted]) -> Weighed | None:
        if (weighed := self._weighed(posted, later)) is None:
            return None
        if answer := self.answers.get(weighed.code):
            weighed = replace(weighed, standing="sure" if answer.value == YES else "none", answer=answer)
        if weighed.standing == "sure":
            before = self.calendar.current(posted.at)
            self.calendar.note(weighed.posted.notice, posted.at)
            if weighed.verb == "open" and (before is None or weighed.round > before.number):
                self._usual = posted.notice.wording
        elif weighed.standing == "doubtful" and weighed.verb == "open":
            self.calendar.unsure.add(weighed.round)
        return weighed


def _closes(notice: Notice, number: int | None) -> bool:
    return notice.event == "closes" and notice.round == number and notice.wording is Wording.STATED


def weigh_notices(posted: Sequence[Posted], calendar: Calendar, turns: Turns) -> list[Weighed]:
    """`posted` is in order. The GM's answer on a post outweighs all else, both for it and around it."""
    answers = {ruling.code: ruling for ruling in calendar.setup.rulings if ruling.kind == "answer"}

    def as_answered(each: Posted) -> Posted:
        answer = answers.get(Weighed(each, 0, "none").code)
        if answer is None:
            return each
        return replace(each, notice=replace(each.notice, wording=Wording.STATED) if answer.value == YES else UNWORDED)

    scales, context = _Scales(calendar, turns, answers), [as_answered(each) for each in posted]
    return list(filter(None, (scales.weigh(each, context[index:]) for index, each in enumerate(posted, 1))))
