"""Each post's history, put together from copies that may have come in any order."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate, chain

from engine.evidence.copies import CLOCK_SLACK, Evidence, PageCopy, Thread, Version, pasted_id, post_order
from engine.evidence.coverage import deleted_posts

_CLOCK_CHANGE = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A version at one load of its page. An undated copy has no `at`."""

    version: Version
    copy: PageCopy
    at: datetime | None

    @property
    def earliest(self) -> datetime | None:
        """The earliest moment that the load can show, given the forum's cache."""
        return self.at - self.copy.cache if self.at else None

    @property
    def is_pasted(self) -> bool:
        return self.copy.route == "paste"

    @property
    def sort_time(self) -> datetime:
        """The time by which to sort it, which for an undated copy is a guess."""
        return self.at or self.copy.hint or self.version.posted_at


@dataclass(frozen=True, eq=False)
class History:
    """Every stored version of one post, with the copies that showed it.

    For a deleted post, `gone` is the last load that showed it, and the first that certainly did not.
    """

    post: str
    thread: Thread
    posted_at: datetime
    times_sure: bool
    seen: tuple[tuple[Version, PageCopy], ...]
    gone: tuple[datetime, datetime] | None = None

    def sightings(self, around: datetime | None = None) -> list[Sighting]:
        """Returns, oldest first, the first and last load of each copy, and the loads `around` a moment."""
        return self._sightings(around) if around else list(self._first_and_last)

    @cached_property
    def _first_and_last(self) -> list[Sighting]:
        return self._sightings(None)

    def _sightings(self, around: datetime | None) -> list[Sighting]:
        found = [
            Sighting(version, copy, at)
            for version, copy in self.seen
            for at in (copy.loads_around(around) if copy.loads else (None,))
        ]
        return sorted(
            found, key=lambda sighting: (sighting.sort_time, sighting.version.changed_at, sighting.copy.viewer)
        )

    @cached_property
    def latest(self) -> Sighting:
        """The newest sighting. Where the times of loading prove no order, the newer edit marker does."""
        sightings = self.sightings()
        last = max((sighting.earliest for sighting in sightings if sighting.earliest), default=None)
        candidates = [s for s in sightings if s.at is None or last is None or s.at >= last]
        return max(
            candidates,
            key=lambda s: (s.version.edited_at or self.posted_at, not s.is_pasted, s.sort_time, s.copy.viewer),
        )

    @cached_property
    def pasted_ids(self) -> list[str]:
        """The other ids that it had if it was first pasted, though that paste may have been taken back since."""
        versions = {version for version, _ in self.seen}
        return sorted({pasted_id(version.author, version.posted_at) for version in versions} - {self.post})

    def seen_after(self, moment: datetime) -> bool:
        """Whether some copy is certainly from after a moment."""
        return any(copy.loads and copy.loads[-1] - copy.cache >= moment for _, copy in self.seen)

    def settled_at(self, close: datetime) -> datetime | None:
        """Returns the load after which all copies only repeat what it shows, or None if there is none yet.

        It is certainly later than the close and than every copy of another kind. Where a late edit can be dated only
        by the latest load, there is never one.
        """
        kinds = [(version, copy.viewer, copy.route == "paste", copy.cache) for version, copy in self.seen]
        ends = [copy.loads[-1] if copy.loads else copy.hint or self.posted_at for _, copy in self.seen]
        last = kinds[ends.index(max(ends))]
        differs_by_viewer = any(kind[0] is not last[0] for kind in kinds) and any(k[1:] != last[1:] for k in kinds)
        if differs_by_viewer or (last[0].edited and not last[0].edited_at):
            return None
        others = (end + CLOCK_SLACK for kind, end in zip(kinds, ends, strict=True) if kind != last)
        after = max((close, *others)) + last[3]
        later = (copy.loads[bisect_right(copy.loads, after) :][:1] for _, copy in self.seen)
        return min(chain.from_iterable(later), default=None)

    @property
    def versions(self) -> list[Version]:
        return list(dict.fromkeys(sighting.version for sighting in self.sightings()))


class PostIndex(Mapping[str, History]):
    """The posts by their ids. `looked_up` is every id that has been asked for, stored or not."""

    def __init__(self, posts: Sequence[History]) -> None:
        self._by_id = {history.post: history for history in posts}
        self.looked_up: set[str] = set()

    def __getitem__(self, post: str) -> History:
        self.looked_up.add(post)
        return self._by_id[post]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)


def _same_with_sure_times(version: Version, seen: Sequence[tuple[Version, PageCopy]]) -> Version | None:
    """Returns a version that spells out the date of the same marker, which this one only called "Today"."""

    def time_of_day(other: Version) -> object:
        return other.edited_at and other.edited_at.timetz()

    return next((other for other, _ in seen if other.times_sure and time_of_day(other) == time_of_day(version)), None)


def _undo_clock_changes(seen: Sequence[tuple[Version, PageCopy]]) -> tuple[Version, list[tuple[Version, PageCopy]]]:
    """Returns the first version with sure times, and all of them with any daylight-saving shift from it undone."""
    if all(version is seen[0][0] for version, _ in seen):
        return seen[0][0], list(seen)
    first = min(
        seen, key=lambda pair: (not pair[0].times_sure, not pair[1].loads, list(pair[1].loads[:1]), pair[0].posted_at)
    )[0]
    corrected: dict[Version, Version] = {}
    for version, _ in seen:
        if not version.times_sure and (twin := _same_with_sure_times(version, seen)):
            dated = replace(version, posted_at=twin.posted_at, edited_at=twin.edited_at, times_sure=True)
            corrected.setdefault(version, dated)
        shift = first.posted_at - version.posted_at
        if version not in corrected and shift and abs(shift) == _CLOCK_CHANGE and version.edited_at:
            corrected[version] = replace(version, posted_at=first.posted_at, edited_at=version.edited_at + shift)
    return first, [(corrected.get(version, version), copy) for version, copy in seen]


def _thread_histories(thread: Thread, copies: Sequence[PageCopy]) -> Iterator[History]:
    by_post: defaultdict[str, list[tuple[Version, PageCopy]]] = defaultdict(list)
    for copy in copies:
        for version in copy.versions:
            by_post[version.post].append((version, copy))
    gone = deleted_posts(copies)
    for post, pairs in by_post.items():
        first, seen = _undo_clock_changes(pairs)
        yield History(post, thread, first.posted_at, first.times_sure, tuple(seen), gone.get(post))


def _with_guessed_times_in_order(posts: Sequence[History]) -> Iterator[History]:
    """Moves a guessed time, such as an undated page's "Yesterday", back before the posts that were made after it."""
    pasted = {post.post for post in posts if all(copy.route == "paste" for _, copy in post.seen)}
    yield from (post for post in posts if post.post in pasted)
    numbered = sorted((post for post in posts if post.post not in pasted), key=lambda post: post_order(post.post))
    sure = [post.posted_at if post.times_sure else None for post in numbered]
    sure_so_far: Iterator[datetime | None] = accumulate(sure, lambda earlier, later: later or earlier)
    latest = None
    for post, earliest in reversed(list(zip(numbered, sure_so_far, strict=True))):
        if post.times_sure:
            latest = post.posted_at
        elif latest and post.posted_at > latest and not (earliest and earliest > latest):
            day_back = latest - (latest - post.posted_at) % timedelta(days=1)
            latest = day_back if earliest is None or day_back >= earliest else earliest + (latest - earliest) / 2
            post = replace(post, posted_at=latest)
        elif latest:
            latest = min(latest, post.posted_at)
        yield post


def histories(evidence: Evidence) -> list[History]:
    """Returns every post of the game's threads, in the order of posting."""
    found: list[History] = []
    for thread in evidence.threads:
        found += _with_guessed_times_in_order(list(_thread_histories(thread, list(evidence.copies_of(thread.id)))))
    return sorted(found, key=lambda history: (history.posted_at, post_order(history.post)))
