"""When the next poll is due. Worked out from what is stored, so that sleep or a restart loses nothing."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from thread_reader.fetching.gateway import wait_key
from thread_reader.fetching.polling import BLOCKED, FAILING_SINCE, LAST_FAULT, LAST_GOOD
from thread_reader.game_folder import Snapshot
from thread_reader.store.notes import NoteStore
from thread_reader.times import in_zone

_MINUTE = timedelta(minutes=1)
# How often to poll within so long of a deadline.
_APPROACH = ((timedelta(hours=1), 5 * _MINUTE), (timedelta(hours=6), 15 * _MINUTE))
_OVERRUN = timedelta(hours=6)
_WHEN_BLOCKED = timedelta(hours=6)


def round_closes(snapshot: Snapshot) -> dict[int, datetime]:
    """Returns each round's close, or else the time at which the GM means to close it."""
    config = snapshot.config
    planned = {r.number: in_zone(at, config.zone) for r in config.settings.rounds if (at := r.closes or r.due)}
    return planned | {round_.number: round_.closed_at for round_ in snapshot.game.rounds if round_.closed_at}


def closes(snapshot: Snapshot) -> Iterator[tuple[int, datetime]]:
    """Yields the close of each round and any player's own deadline, each with its round."""
    yield from round_closes(snapshot).items()
    for ruling in snapshot.game.setup.rulings:
        if ruling.kind == "deadline" and ruling.player:
            yield ruling.round, datetime.fromisoformat(ruling.value)


def _next_regular_poll(snapshot: Snapshot, last: datetime, deadlines: list[datetime]) -> datetime:
    due = [last + snapshot.config.polling.interval_minutes * _MINUTE]
    for reach, interval in _APPROACH:
        due += [max(last + interval, deadline - reach) for deadline in deadlines if deadline > last]
    closed = {round_.number for round_ in snapshot.game.rounds if round_.closed_at}
    # A close that is due but not yet announced could come at any minute.
    due += [
        last + _APPROACH[0][1] for number, at in closes(snapshot) if number not in closed and at <= last < at + _OVERRUN
    ]
    return min(due)


def next_poll(snapshot: Snapshot, notes: NoteStore) -> datetime:
    good, fault, failing = notes.get(LAST_GOOD), notes.get(LAST_FAULT), notes.get(FAILING_SINCE)
    now, attempt = snapshot.game.now, fault or good
    if attempt is None or attempt.at > now + _MINUTE:
        return now
    ends = [at for _, at in closes(snapshot)]
    deadlines = ends + [round_.war_deadline for round_ in snapshot.game.rounds if round_.war_deadline]
    # Just before the close, at it, and once no cache can still hold a page from before it.
    moments = [moment for at in ends for moment in (at - 2 * _MINUTE, at, at + snapshot.config.guest_cache + _MINUTE)]
    if notes.get(BLOCKED):
        due = attempt.at + _WHEN_BLOCKED
    elif fault and failing:
        backoff = min(max(fault.at - failing.at, 5 * _MINUTE), timedelta(hours=1))
        due = min(fault.at + backoff, max(_next_regular_poll(snapshot, fault.at, deadlines), fault.at + backoff / 4))
    else:
        due = _next_regular_poll(snapshot, attempt.at, deadlines)
    due = min((due, *(moment for moment in (*moments, *deadlines) if moment > attempt.at)))
    return max((due, *(wait.at for thread in snapshot.threads if (wait := notes.get(wait_key(thread.url))))))
