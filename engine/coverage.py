"""Which stretches of a thread were read whole, and so which posts are certainly gone."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.evidence import Evidence, PageCopy, post_order

Order = tuple[int, str]
_START: Order = (0, "")
_END: Order = (99, "")


@dataclass(frozen=True)
class Gap:
    """Posts made between `after` and `before` may be unseen. None is the thread's start, or the present."""

    thread: str
    pages: tuple[int, ...]
    after: datetime | None
    before: datetime | None

    def touches(self, start: datetime | None, end: datetime | None) -> bool:
        return not (start and self.before and self.before <= start) and not (end and self.after and self.after >= end)


def _whole(copies: Iterable[PageCopy]) -> list[PageCopy]:
    return [copy for copy in copies if copy.whole and copy.posts]


def _ascending(copy: PageCopy) -> bool:
    return post_order(copy.posts[0]) <= post_order(copy.posts[-1])


def _span(copy: PageCopy) -> tuple[Order, Order]:
    """The stretch of the thread that a copy shows. A first or last page reaches to the thread's end."""
    orders = [post_order(post) for post in copy.posts]
    at_start, at_end = copy.number == 1, copy.number >= copy.pages
    if not _ascending(copy):
        at_start, at_end = at_end, at_start
    return _START if at_start else min(orders), _END if at_end else max(orders)


def _neighbours(copies: Sequence[PageCopy]) -> Iterator[tuple[PageCopy, PageCopy]]:
    """Pairs of copies of which the second is the page after the first, at the same page size."""
    by_number = defaultdict(list)
    for copy in copies:
        by_number[copy.number].append(copy)
    for first in copies:
        for second in by_number.get(first.number + 1, ()):
            same_size = len(second.posts) == len(first.posts) or (
                second.number >= second.pages and len(second.posts) < len(first.posts)
            )
            counted = not (
                first.first_position and second.first_position
            ) or second.first_position == first.first_position + len(first.posts)
            if first.viewer == second.viewer and _ascending(first) and same_size and counted:
                yield first, second


def _seam_time(first: PageCopy, second: PageCopy) -> tuple[datetime, datetime] | None:
    """When two pages were seen to meet with nothing between: from when it is certain, and the load that showed it.

    A deletion moves posts to earlier pages. One can slip past both copies only if the earlier page is the older copy.
    """
    if not (first.loads and second.loads):
        return None
    if first.total is not None and first.total == second.total:
        at = min(first.loads[-1], second.loads[-1])
        return at - second.cache, at
    saved_together = first.route == second.route == "import"
    index = bisect_right(second.loads, first.loads[-1] if saved_together else first.loads[-1] - first.cache)
    return (second.loads[index - 1] - second.cache, second.loads[index - 1]) if index else None


def absences(copies: Sequence[PageCopy]) -> dict[str, tuple[datetime, datetime]]:
    """For each deleted post: the last load that showed it, and the first that certainly did not."""
    copies = _whole(copies)
    last_seen: dict[str, datetime] = {}
    viewers = defaultdict(set)
    for copy in copies:
        for post in copy.posts if copy.loads else ():
            last_seen[post] = max(last_seen.get(post, copy.loads[-1]), copy.loads[-1])
            viewers[post].add(copy.viewer)
    known = sorted(map(post_order, last_seen))
    gone: dict[str, datetime] = {}

    def between(low: Order, high: Order, viewer: str, by: datetime) -> list[str]:
        """The posts there that this viewer could see, and that nobody has seen since a moment."""
        inside = known[bisect_right(known, low) : bisect_left(known, high)]
        return [post for _, post in inside if last_seen[post] < by and not viewers[post].isdisjoint((viewer, "guest"))]

    for copy in (copy for copy in copies if copy.loads):
        for post in set(between(*_span(copy), copy.viewer, copy.loads[-1] - copy.cache)) - set(copy.posts):
            at = copy.loads[bisect_right(copy.loads, last_seen[post] + copy.cache)]
            gone[post] = min(gone.get(post, at), at)
    for first, second in _neighbours(copies):
        if seam := _seam_time(first, second):
            for post in between(post_order(first.posts[-1]), post_order(second.posts[0]), first.viewer, seam[0]):
                gone.setdefault(post, seam[1])
    return {post: (last_seen[post], at) for post, at in gone.items()}


def ends_seen(copies: Iterable[PageCopy]) -> datetime | None:
    """The latest moment up to which the end of the thread has certainly been seen."""
    return max(
        (copy.loads[-1] - copy.cache for copy in _whole(copies) if copy.loads and _span(copy)[1] == _END), default=None
    )


def gaps(thread: str, copies: Sequence[PageCopy]) -> list[Gap]:
    """The stretches that no copy shows. The last is always the time since the thread's end was seen."""
    copies = _whole(copies)
    if not copies:
        return [Gap(thread, (1,), None, None)]
    posted = {post_order(version.post): version.posted_at for copy in copies for version in copy.versions}
    edges = {copy: sorted((post_order(copy.posts[0]), post_order(copy.posts[-1]))) for copy in copies}
    meets = {(first, second) for first, second in _neighbours(copies)}
    found: list[Gap] = []
    reach: list[PageCopy] = []
    for copy in sorted(copies, key=lambda copy: (edges[copy][0], copy.number)):
        low, high = edges[copy]
        if not reach and _span(copy)[0] != _START:
            found.append(Gap(thread, tuple(range(1, copy.number)), None, posted.get(low)))
        elif reach and low > edges[reach[0]][1] and not any((first, copy) in meets for first in reach):
            unfinished = all(first.number >= first.pages for first in reach)
            pages = tuple(range(reach[0].number + (not unfinished), copy.number)) or (reach[0].number,)
            found.append(Gap(thread, pages, posted.get(edges[reach[0]][1]), posted.get(low)))
        if not reach or high > edges[reach[0]][1]:
            reach = [copy]
        elif high == edges[reach[0]][1]:
            reach.append(copy)
    last, count = reach[0], max(copy.pages for copy in reach)
    newest = posted.get(edges[last][1])
    pages = tuple(range(last.number + 1, count + 1)) or (last.number,)
    return [*found, Gap(thread, pages, max(filter(None, (ends_seen(reach), newest)), default=None), None)]


def describe(gap: Gap, evidence: Evidence) -> str:
    role = next(thread.role for thread in evidence.threads if thread.id == gap.thread)
    several = sum(thread.role == role for thread in evidence.threads) > 1
    pages = f"page {gap.pages[0]}" if len(gap.pages) == 1 else f"pages {gap.pages[0]} to {gap.pages[-1]}"
    return f"{pages} of the {role} thread" + f" ({gap.thread})" * several
