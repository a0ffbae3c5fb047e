"""The game's rounds, from the GM's notices and the times in the config. The config wins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from engine.evidence.coverage import Gap
from engine.gm_requests import Question
from engine.setup import RoundTimes, Setup
from grammar.notices.reader import Notice


@dataclass(frozen=True)
class Round:
    """A round's times. Its posts run from `opened_at` to `until`; those after `closed_at` are late.

    `until` is the next opening. `doubts` are sentences about notices that could be taken two ways. `stale_close` is the
    time of a notice that closes an earlier round during this one. `questions` are about doubtful notices, and
    `may_end_at` is the time of the first of them that may open the next round.
    """

    number: int
    opened_at: datetime | None = None
    closed_at: datetime | None = None
    close_from: Literal["notice", "config", "ruling", "next-opener"] | None = None
    war_deadline: datetime | None = None
    due: datetime | None = None
    until: datetime | None = None
    opened_unseen_since: datetime | None = None
    close_sure: bool = True
    stale_close: str | None = None
    doubts: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    may_end_at: datetime | None = None

    @property
    def earliest(self) -> datetime | None:
        """How early the round may have opened, if its opener is on a page that is not stored."""
        return self.opened_unseen_since or self.opened_at

    def includes(self, moment: datetime) -> bool:
        return (self.opened_at is None or moment >= self.opened_at) and (self.until is None or moment < self.until)


class Calendar:
    """Builds the rounds from the notices, which must be added in order.

    Where a number cannot be right, the order is believed and the GM is told. `first_round` is the number to give a
    round that nothing numbers. `unsure` are the rounds whose opener is in doubt, which a later notice may therefore
    pass over.
    """

    def __init__(self, setup: Setup, gaps: Sequence[Gap], first_round: int, unsure: Iterable[int] = ()) -> None:
        self.rounds: dict[int, Round] = {}
        self.setup, self.gaps, self.first_round = setup, gaps, first_round
        self.unsure = set(unsure)

    def current(self, at: datetime) -> Round | None:
        """Returns the round in play at a moment, by the notices so far and the config."""
        configured = (times.number for times in self.setup.times if times.opens and times.opens <= at)
        number = max((*self.rounds, *configured), default=None)
        return None if number is None else self.rounds.get(number, Round(number))

    def add_notice(self, notice: Notice, at: datetime) -> None:
        known = self.current(at) or Round(notice.round or self.first_round, opened_at=None if notice.ends else at)
        current = known.number
        self.rounds[current] = known
        if notice.ends:
            self._close(notice, at, known)
        elif notice.event != "reopens":
            self._open(notice, at, known)
        elif notice.round in (None, current):
            self.rounds[current] = replace(known, closed_at=None, close_from=None)

    def _with_doubt(self, round_: Round, at: datetime, what: str) -> Round:
        return replace(round_, doubts=(*round_.doubts, f"The notice of {self.setup.when(at)} {what}."))

    def _open(self, notice: Notice, at: datetime, known: Round) -> None:
        number = notice.round or known.number + (known.closed_at is not None)
        opened, is_repeat = Round(number, opened_at=at), notice.round and number == known.number
        if number > known.number + 1 and not self.may_have_passed(known, at):
            if notice.event == "titled" or known.closed_at is None:
                return
            doubt = f"says round {number}, but follows round {known.number}"
            opened = self._with_doubt(replace(opened, number=known.number + 1), at, doubt)
        elif notice.event == "opens" and is_repeat and known.closed_at and at > known.closed_at:
            doubt = f"opens round {number} a second time, and was taken for round {number + 1}"
            opened = self._with_doubt(replace(opened, number=number + 1), at, doubt)
        if opened.number > known.number:
            self.rounds[opened.number] = opened

    def _close(self, notice: Notice, at: datetime, known: Round) -> None:
        number = notice.round or known.number
        if number < known.number:
            if known.closed_at is None and notice.event == "closes" and known.opened_at != at:
                self.rounds[known.number] = replace(known, stale_close=self.setup.when(at))
            return
        if number > known.number:
            follows = number == known.number + 1 and known.closed_at is not None
            if follows or self.may_have_passed(known, at):
                known = Round(number)
            elif known.closed_at is None:
                known = self._with_doubt(known, at, f"says round {number}, but was taken to close round {known.number}")
        if known.closed_at is None:
            self.rounds[known.number] = replace(known, closed_at=at, close_from="notice")

    def may_have_passed(self, known: Round, at: datetime) -> bool:
        """Whether later rounds could have opened on pages that are not stored, or with a doubtful notice."""
        return known.number + 1 in self.unsure or any(
            gap.before and gap.overlaps(known.opened_at or known.closed_at, at) for gap in self.gaps
        )

    def finish(self, now: datetime) -> list[Round]:
        """Returns the rounds in order, with the config's times and every bound filled in."""
        found = dict(self.rounds)
        _apply_config(found, self.setup.times, now)
        rounds = [found[number] for number in sorted(found)] or [Round(self.first_round)]
        if rounds[0].opened_at is not None and rounds[0].number > 1:
            rounds.insert(0, Round(rounds[0].number - 1))
        return _with_bounds(rounds, self.gaps)


def _has_begun(given: RoundTimes, rounds: dict[int, Round], now: datetime) -> bool:
    """Whether a round of the config has begun. One listed ahead of time must not take the posts of the one before."""
    if given.number in rounds or given.opens or any(number > given.number for number in rounds):
        return True
    if given.closes is None:
        return False
    earlier = rounds.get(max(rounds, default=0))
    follows_at_once = earlier is None or (
        earlier.opened_at is None and earlier.closed_at is not None and earlier.closed_at <= now
    )
    return given.closes <= now or follows_at_once


def _apply_config(rounds: dict[int, Round], times: Iterable[RoundTimes], now: datetime) -> None:
    for given in sorted(times, key=lambda given: given.number):
        if _has_begun(given, rounds, now):
            round_ = rounds.get(given.number, Round(given.number))
            opened_at = given.opens or round_.opened_at
            round_ = replace(round_, opened_at=opened_at, war_deadline=given.war_deadline, due=given.due)
            if given.closes and round_.opened_at and given.closes <= round_.opened_at:
                doubt = "The time given for this round's close is before it opened, so it was not used."
                round_ = replace(round_, doubts=(doubt,))
            elif given.closes:
                round_ = replace(round_, closed_at=given.closes, close_from="config", doubts=())
            rounds[given.number] = round_


def _with_bounds(rounds: list[Round], gaps: Sequence[Gap]) -> list[Round]:
    """Returns the rounds with the bounds that no notice gave filled in."""
    for index in range(1, len(rounds)):
        earlier, later = rounds[index - 1], rounds[index]
        if later.opened_at is None:
            since = earlier.closed_at or earlier.opened_at
            unseen = [gap.before for gap in gaps if gap.before and gap.overlaps(since, later.closed_at)]
            if unseen and (later.number > earlier.number + 1 or not earlier.closed_at):
                later = replace(later, opened_at=max(unseen), opened_unseen_since=since)
            else:
                later = replace(later, opened_at=earlier.closed_at or later.closed_at)
            rounds[index] = later
        if earlier.closed_at is None and later.opened_at is not None:
            hidden = any(gap.before and gap.overlaps(earlier.opened_at, later.opened_at) for gap in gaps)
            earlier = replace(earlier, closed_at=later.opened_at, close_from="next-opener", close_sure=not hidden)
        rounds[index - 1] = replace(earlier, until=later.opened_at)
    return rounds
