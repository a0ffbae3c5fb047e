"""Says what became of the times of pages that were brought in, or given a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, tzinfo

from engine.judging.time_questions import why_doubted
from engine.remedies import SEE_STORED_PAGES, GmMessage
from engine.turns.timeline import Timeline
from thread_reader.store.copies import StoredCopy


def _times(copies: Iterable[StoredCopy]) -> dict[str, set[datetime]]:
    """Returns the times that count for each file that is in use."""
    times = defaultdict[str, set[datetime]](set)
    for copy in (copy for copy in copies if not copy.taken_back):
        times[copy.source] |= {copy.at} if copy.dated else set()
    return dict(times)


def _change(was: set[datetime], now: set[datetime] | None, zone: tzinfo) -> str | None:
    def written(times: set[datetime]) -> str:
        return " and ".join(f"{at.astimezone(zone):%Y-%m-%d %H:%M}" for at in sorted(times))

    if now is None:
        return GmMessage("You took that back, so it is still left out. To put it back, ", SEE_STORED_PAGES, ".")
    if not (now or was):
        return None
    if now == was:
        return GmMessage(f"That copy is still dated {written(was)}. To change a time, ", SEE_STORED_PAGES, ".")
    if not now:
        return f"That copy is no longer dated {written(was)}."
    if was < now and was:
        return GmMessage(
            f"That copy now counts as saved at {written(now)}. If one time is wrong, ", SEE_STORED_PAGES, "."
        )
    return f"That copy is now dated {written(now)}" + (f", in place of {written(was)}." if was else ".")


def describe_repeats(
    before: Sequence[StoredCopy], after: Sequence[StoredCopy], sources: Collection[str], zone: tzinfo
) -> Iterator[str]:
    """Yields a line for each thing that happened to files that had been brought in before."""
    was, now = _times(before), _times(after)
    known = {copy.source for copy in before}.intersection(sources)
    changes = Counter(_change(was.get(source, set()), now.get(source), zone) for source in sorted(known))
    return (
        GmMessage(f"You brought {count} of these pages in before. ", change)
        for change, count in changes.items()
        if change
    )


def time_doubts(timeline: Timeline, times: Collection[datetime]) -> Iterator[str]:
    """Yields a line for each of these times that is not believed."""
    for at in sorted(timeline.undated_times.intersection(times)):
        why = why_doubted(timeline.doubted_times[at], timeline)
        yield GmMessage(
            f"The pages dated {timeline.setup.when(at)} count as undated, "
            f"since {why}. To correct or confirm the time, ",
            SEE_STORED_PAGES,
            ".",
        )
