"""Finds the times given to saved pages that the evidence contradicts. Too late a time makes timely edits look late."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

from engine.evidence.copies import CLOCK_SLACK, Evidence, PageCopy, Version, post_order
from engine.gm_requests import short_code

_CLOCK_AGREES = timedelta(minutes=20)
_A_DAY = timedelta(hours=22)
# More than a deletion or two would explain.
_PAGES_LOST, _POSTS_LOST = 2, 3
_POSTS_CHECKED = 30


@dataclass(frozen=True)
class Contradiction:
    """Why the time `at`, which the GM gave to `copy`, cannot be right.

    `reason` goes on from "page 3", and has a `{}` for `moment`.
    """

    at: datetime
    copy: PageCopy
    reason: str
    moment: datetime

    @property
    def code(self) -> str:
        """The code of the question. The GM's answer is stored under it, so the way it is made must not change."""
        return short_code("time", int(self.at.timestamp()))


# The `reason` and the `moment` of a contradiction.
Reason = tuple[str, datetime]


def _last_change(copy: PageCopy) -> datetime | None:
    return max((version.changed_at for version in copy.versions if version.times_sure), default=None)


class _ThreadCopies:
    """The whole copies of one thread that show only what one kind of viewer would see too."""

    def __init__(self, copies: Sequence[PageCopy], viewer: str) -> None:
        self.copies = [copy for copy in copies if copy.viewer in (viewer, "guest")]
        # A member may choose another page size.
        self.by_page: defaultdict[int, list[PageCopy]] = defaultdict(list)
        for copy in (copy for copy in self.copies if copy.viewer == viewer):
            self.by_page[copy.number].append(copy)
        self.versions: defaultdict[str, dict[Version, None]] = defaultdict(dict)
        self.last_seen: dict[str, datetime] = {}
        for copy in self.copies:
            for version in (version for version in copy.versions if version.times_sure):
                self.versions[version.post][version] = None
                if copy.loads:
                    self.last_seen[version.post] = max(self.last_seen.get(version.post, copy.loads[-1]), copy.loads[-1])
        # The first copy to show each length that the thread has had.
        self._lengths: list[PageCopy] = []
        for copy in sorted((c for c in self.copies if c.loads and c.viewer == viewer), key=lambda c: c.loads[0]):
            if not self._lengths or (copy.pages, copy.total) != (self._lengths[-1].pages, self._lengths[-1].total):
                self._lengths.append(copy)
        self.order = sorted(map(post_order, self.versions))

    def _posts_beyond(self, copy: PageCopy, by: datetime) -> Iterator[tuple[Version, datetime | None]]:
        """Yields the posts past the end of the thread as a copy has it, and when each was last seen there."""
        if copy.number == (1 if copy.is_newest_first else max(copy.number, copy.pages)):
            start = bisect_right(self.order, max(map(post_order, copy.posts)))
            for _, post in self.order[start : start + _POSTS_CHECKED]:
                yield min(self.versions[post], key=lambda version: version.posted_at), self.last_seen.get(post)
        elif not copy.is_newest_first:
            # The copies of the page that this copy calls the last, and of those after it.
            for other in (other for number, others in self.by_page.items() if number >= copy.pages for other in others):
                if not other.versions or other.versions[0].posted_at >= by:
                    continue
                past, seen = set(_past_the_end(other, copy)), other.loads[-1] if other.loads else None
                yield from ((v, seen) for v in other.versions if v.post in past and v.times_sure)

    def lacking_posts(self, copy: PageCopy, at: datetime, trust_loads: bool) -> Reason | None:
        """Finds posts that a copy should show. One author's may have been deleted, unless a copy no older has them."""
        by = at - copy.cache
        lacking = [(version, seen) for version, seen in self._posts_beyond(copy, by) if version.posted_at < by]
        still_there = trust_loads and any(seen and seen >= at for _, seen in lacking)
        if still_there or len({version.author for version, _ in lacking}) > 1:
            return "shows the thread without a post of {}", min(version.posted_at for version, _ in lacking)
        return None

    def lacking_edits(self, copy: PageCopy, at: datetime) -> Reason | None:
        for own in (version for version in copy.versions if version.times_sure or not version.edited):
            for other in self.versions[own.post]:
                shift = own.posted_at - other.posted_at if own.times_sure else timedelta()
                if shift > _A_DAY:
                    return "calls a post of {} more recent than other copies do", other.posted_at
                if other.edited_at is None or abs(shift) > CLOCK_SLACK or (own.edited and own.edited_at is None):
                    continue
                edited = other.edited_at + shift
                is_newer = own.edited_at is None or edited > own.edited_at
                if is_newer and max(edited, other.edited_at) < at - copy.cache:
                    return "lacks an edit of {}", other.edited_at
        return None

    def shorter_thread(self, copy: PageCopy, at: datetime) -> Reason | None:
        """Finds an older copy that counts more posts or pages, even if those posts are on no stored page."""
        earlier = self._lengths[: bisect_right(self._lengths, at - copy.cache, key=lambda other: other.loads[0])]
        if earlier and _is_much_longer(earlier[-1], copy):
            return "shows a shorter thread than a copy of {} does", earlier[-1].loads[0]
        return None


def _past_the_end(other: PageCopy, inner: PageCopy) -> Sequence[str]:
    """Returns the posts of one copy for which an inner page's count of posts or pages has no room."""
    if inner.total and other.first_position:
        return other.posts[max(0, inner.total + 1 - other.first_position) :]
    return other.posts if other.has_page_size_of(inner) and other.number > inner.pages else ()


def _is_much_longer(other: PageCopy, copy: PageCopy) -> bool:
    if other.total and copy.total:
        return other.total >= copy.total + _POSTS_LOST
    return len(other.posts) == len(copy.posts) and other.pages >= copy.pages + _PAGES_LOST


class _TimeCheck:
    def __init__(self, copies: Sequence[PageCopy], closes: Collection[datetime]) -> None:
        self.copies, self.closes = [copy for copy in copies if copy.whole and copy.posts], closes
        self._by_viewer: dict[tuple[str, str], _ThreadCopies] = {}

    def comparable(self, copy: PageCopy) -> _ThreadCopies:
        if (key := (copy.thread, copy.viewer)) not in self._by_viewer:
            of_thread = [each for each in self.copies if each.thread == copy.thread]
            self._by_viewer[key] = _ThreadCopies(of_thread, copy.viewer)
        return self._by_viewer[key]

    @cached_property
    def _events(self) -> list[datetime]:
        posted = {version.posted_at for copy in self.copies for version in copy.versions if version.times_sure}
        return sorted({*posted, *self.closes})

    def _by_own_clock(self, copy: PageCopy, at: datetime) -> Reason | None:
        """Finds that the page's own clock shows an earlier time.

        A clock can be wrong. It counts if the page fits it, and if something happened between the two times.
        """
        clock = dict(copy.clocks).get(at)
        if clock is None or at - clock <= _CLOCK_AGREES:
            return None
        since, near = clock + _CLOCK_AGREES, (each for each in self.copies if at in dict(each.clocks))
        peers = [each for each in near if abs(dict(each.clocks)[at] - clock) <= _CLOCK_AGREES]
        if any((_last_change(peer) or clock) > since for peer in peers):
            return None
        passed = bisect_right(self._events, clock) < bisect_left(self._events, at - copy.cache)
        overtaken = any(
            since < dict(other.clocks).get(load, load) and load < at
            for other in self.comparable(copy).copies
            if other is not copy and other.number == copy.number
            for load in other.loads
        )
        return ("was made by the forum at {}, by its own clock", clock) if passed or overtaken else None

    def by_content(self, copy: PageCopy, at: datetime) -> Reason | None:
        """Returns a reason against a time that rests on no other copy's time."""
        newest, others = _last_change(copy), self.comparable(copy)
        if newest and newest > at + CLOCK_SLACK:
            return "holds a post or an edit from later, {}", newest
        return (
            others.lacking_edits(copy, at)
            or others.lacking_posts(copy, at, trust_loads=False)
            or self._by_own_clock(copy, at)
        )

    def by_order(self, copy: PageCopy, at: datetime) -> Reason | None:
        """Returns a reason against a time that rests on the times of other copies."""
        others = self.comparable(copy)
        return others.lacking_posts(copy, at, trust_loads=True) or others.shorter_thread(copy, at)

    def given_times(self) -> Iterator[tuple[PageCopy, datetime]]:
        """Yields each imported copy with each of its times. A poll's and the bookmarklet's are not the GM's word."""
        imported = sorted((c for c in self.copies if c.route == "import"), key=lambda c: (c.thread, c.number))
        return ((copy, at) for copy in imported for at in copy.loads)


@lru_cache(maxsize=1)
def contradictions(evidence: Evidence, closes: tuple[datetime, ...]) -> dict[datetime, Contradiction]:
    """Returns the first contradiction of each time. `closes` are the deadlines that no post marks."""
    found: dict[datetime, Contradiction] = {}
    check = _TimeCheck(evidence.copies, closes)
    for copy, at in check.given_times():
        if at not in found and (reason := check.by_content(copy, at)):
            found[at] = Contradiction(at, copy, *reason)
    if found:
        # A copy whose own time is in doubt must not put another's in doubt.
        check = _TimeCheck(without_times(evidence.copies, found), closes)
    for copy, at in check.given_times():
        if at not in found and (reason := check.by_order(copy, at)):
            found[at] = Contradiction(at, copy, *reason)
    return dict(sorted(found.items()))


def without_times(copies: Sequence[PageCopy], times: Collection[datetime]) -> list[PageCopy]:
    """Returns the copies, with each that was imported at such a time undated and taken to be as old as it can be."""
    return [
        replace(
            copy,
            loads=[at for at in copy.loads if at not in times],
            hint=copy.hint or max((version.posted_at for version in copy.versions), default=None),
        )
        if copy.route == "import" and any(at in times for at in copy.loads)
        else copy
        for copy in copies
    ]
