"""The game's rounds, from the GM's notices and the times in the config. The config wins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from engine.coverage import Gap
from engine.setup import RoundTimes
from grammar.notices import Notice


@dataclass(frozen=True)
class Round:
    """A round's posts run from `opened_at` to `until`, the next opening; those after `closed_at` are late."""

    number: int
    opened_at: datetime | None = None
    closed_at: datetime | None = None
    close_from: Literal["notice", "config", "next-opener"] | None = None
    war_deadline: datetime | None = None
    until: datetime | None = None

    def holds(self, moment: datetime) -> bool:
        return (self.opened_at is None or moment >= self.opened_at) and (self.until is None or moment < self.until)


class _Calendar:
    def __init__(self, times: Sequence[RoundTimes], gaps: Sequence[Gap]) -> None:
        self.rounds: dict[int, Round] = {}
        self.times, self.gaps = times, gaps

    def current(self, at: datetime) -> int | None:
        configured = (times.number for times in self.times if times.opens and times.opens <= at)
        return max((*self.rounds, *configured), default=None)

    def note(self, notice: Notice, at: datetime, first_round: int) -> None:
        current = self.current(at)
        known = self.rounds.get(current or 0)
        if notice.event in ("opens", "titled"):
            self._open(notice, at, current, known, first_round)
        elif notice.event == "reopens":
            if known and notice.round in (None, current):
                self.rounds[known.number] = replace(known, closed_at=None, close_from=None)
        else:
            number = notice.round or current or first_round
            if current is not None and number > current + 1 and not self._unseen(known, at):
                number = current
            round_ = self.rounds.get(number, Round(number))
            if round_.closed_at is None and number >= (current or 0):
                self.rounds[number] = replace(round_, closed_at=at, close_from="notice")

    def _open(self, notice: Notice, at: datetime, current: int | None, known: Round | None, first_round: int) -> None:
        closed = known is not None and known.closed_at is not None
        if notice.round is None and current is not None and not closed:
            return
        number = notice.round or (first_round if current is None else current + 1)
        leaps = current is not None and number > current + 1 and not self._unseen(known, at)
        if leaps and (notice.event == "titled" or not closed):
            return
        if current is None or number > current or (number == current and known is None):
            self.rounds[number] = Round(number, opened_at=at)

    def _unseen(self, known: Round | None, at: datetime) -> bool:
        """Whether rounds could have passed on pages that are not stored."""
        return known is None or any(
            gap.before and gap.touches(known.opened_at or known.closed_at, at) for gap in self.gaps
        )


def _has_begun(given: RoundTimes, rounds: dict[int, Round], now: datetime) -> bool:
    """A round that the config lists ahead of time, with no opening, must not take the posts of the one before."""
    if given.number in rounds or given.opens or any(number > given.number for number in rounds):
        return True
    if given.closes is None:
        return False
    earlier = rounds.get(max(rounds, default=0))
    follows_at_once = earlier is None or (
        earlier.opened_at is None and earlier.closed_at is not None and earlier.closed_at <= now
    )
    return given.closes <= now or follows_at_once


def _with_config(rounds: dict[int, Round], times: Iterable[RoundTimes], now: datetime) -> None:
    for given in sorted(times, key=lambda given: given.number):
        if _has_begun(given, rounds, now):
            round_ = rounds.get(given.number, Round(given.number))
            round_ = replace(round_, opened_at=given.opens or round_.opened_at, war_deadline=given.war_deadline)
            rounds[given.number] = (
                replace(round_, closed_at=given.closes, close_from="config") if given.closes else round_
            )


def _joined(rounds: list[Round], gaps: Sequence[Gap]) -> list[Round]:
    """Fills in the bounds that no notice gave."""
    for index in range(1, len(rounds)):
        earlier, later = rounds[index - 1], rounds[index]
        if later.opened_at is None:
            since = earlier.closed_at or earlier.opened_at
            unseen = [gap.before for gap in gaps if gap.before and gap.touches(since, later.closed_at)]
            start = (
                max(unseen)
                if unseen and (later.number > earlier.number + 1 or not earlier.closed_at)
                else earlier.closed_at
            )
            later = rounds[index] = replace(later, opened_at=start or later.closed_at)
        if earlier.closed_at is None and later.opened_at is not None:
            earlier = replace(earlier, closed_at=later.opened_at, close_from="next-opener")
        rounds[index - 1] = replace(earlier, until=later.opened_at)
    return rounds


def find_rounds(
    notices: Iterable[tuple[datetime, Notice]],
    times: Sequence[RoundTimes],
    gaps: Sequence[Gap],
    first_round: int,
    now: datetime,
) -> list[Round]:
    """`first_round` is the number to give a round that nothing numbers."""
    calendar = _Calendar(times, gaps)
    for at, notice in notices:
        calendar.note(notice, at, first_round)
    _with_config(calendar.rounds, times, now)
    rounds = [calendar.rounds[number] for number in sorted(calendar.rounds)] or [Round(first_round)]
    if rounds[0].opened_at is not None and rounds[0].number > 1:
        rounds.insert(0, Round(rounds[0].number - 1))
    return _joined(rounds, gaps)
