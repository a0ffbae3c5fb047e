"""Which stretches of a thread were read whole, and so which posts are certainly gone."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.evidence.copies import Evidence, PageCopy, post_order

PostOrder = tuple[int, str]
_START: PostOrder = (0, "")
_END: PostOrder = (99, "")


@dataclass(frozen=True)
class Gap:
    """A stretch of a thread that no copy shows, on `pages`.

    Posts made between `after` and `before` may be unseen. None is the thread's start, or the present.
    """

    thread: str
    pages: tuple[int, ...]
    after: datetime | None
    before: datetime | None

    def overlaps(self, start: datetime | None, end: datetime | None) -> bool:
        return not (start and self.before and self.before <= start) and not (end and self.after and self.after >= end)


class _Layout:
    """Where in a thread each whole copy lies. A member can have the forum show the newest post first."""

    def __init__(self, copies: Iterable[PageCopy]) -> None:
        self.copies = [copy for copy in copies if copy.whole and copy.posts]
        self.edges = {copy: sorted((post_order(copy.posts[0]), post_order(copy.posts[-1]))) for copy in self.copies}
        self.newest_first = {copy for copy in self.copies if copy.is_newest_first}
        if self.newest_first:
            # A later page that holds nothing but the oldest post can only end a thread shown in that order.
            oldest = min(low for low, _ in self.edges.values())
            self.newest_first |= {copy for copy in self.copies if copy.number > 1 and self.edges[copy][1] == oldest}

    def span(self, copy: PageCopy) -> tuple[PostOrder, PostOrder]:
        """Returns the stretch of the thread that a copy shows. A first or last page reaches to the thread's end."""
        low, high = self.edges[copy]
        return low if self.older_pages(copy) else _START, high if self.newer_pages(copy) else _END

    def older_pages(self, copy: PageCopy) -> range:
        return range(copy.number + 1, copy.pages + 1) if copy in self.newest_first else range(1, copy.number)

    def newer_pages(self, copy: PageCopy) -> range:
        return range(1, copy.number) if copy in self.newest_first else range(copy.number + 1, copy.pages + 1)

    def neighbours(self) -> Iterator[tuple[PageCopy, PageCopy]]:
        """Yields pairs of copies, in one order and page size, of which the second shows the posts after the first's."""
        by_number = defaultdict(list)
        for copy in self.copies:
            by_number[copy.number].append(copy)
        for first in self.copies:
            for second in by_number.get(first.number + 1, ()):
                if not _is_next_page(first, second):
                    continue
                if self.newest_first.isdisjoint((first, second)):
                    yield first, second
                elif self.newest_first.issuperset((first, second)) and not _may_have_shifted(first, second):
                    yield second, first

    def pages_between(self, older: Sequence[PageCopy], newer: PageCopy) -> tuple[int, ...]:
        """Returns the pages that lie between some copies that end on one post and a copy of later posts."""
        last = older[0]
        if newer in self.newest_first:
            stop = last.number if last in self.newest_first else 0
            return tuple(range(newer.number + 1, stop)) or (newer.number + 1,)
        if last in self.newest_first:
            return (max(1, newer.number - 1),)
        unfinished = all(copy.number >= copy.pages for copy in older)
        return tuple(range(last.number + (not unfinished), newer.number)) or (last.number,)


def _is_next_page(first: PageCopy, second: PageCopy) -> bool:
    """Whether a copy of the next page was made at the same page size, by one who sees the same posts."""
    counts_agree = not (first.first_position and second.first_position) or (
        second.first_position == first.first_position + len(first.posts)
    )
    return (first.viewer == "member") == (second.viewer == "member") and second.has_page_size_of(first) and counts_agree


def _may_have_shifted(first: PageCopy, second: PageCopy) -> bool:
    """Whether, with the newest first, new posts may have moved some on to the second page since it was copied."""
    if first.total is not None and second.total is not None:
        return first.total > second.total
    return bool(first.loads and second.loads and first.loads[0] - first.cache > second.loads[-1])


def _when_adjoining(first: PageCopy, second: PageCopy) -> tuple[datetime, datetime] | None:
    """Returns since when two pages certainly had no post between them, and the load that showed it.

    A deletion moves posts to earlier pages. One can slip past both copies only if the earlier page is the older copy.
    """
    if not (first.loads and second.loads):
        return None
    if first.total is not None and first.total == second.total:
        at = min(first.loads[-1], second.loads[-1])
        return at - second.cache, at
    if first.number > second.number:
        # With the newest first, a new post moves the others too, so only the count can prove it.
        return None
    saved_together = first.route == second.route == "import"
    index = bisect_right(second.loads, first.loads[-1] if saved_together else first.loads[-1] - first.cache)
    return (second.loads[index - 1] - second.cache, second.loads[index - 1]) if index else None


def deleted_posts(copies: Sequence[PageCopy]) -> dict[str, tuple[datetime, datetime]]:
    """Returns, for each deleted post, the last load that showed it and the first that certainly did not."""
    layout = _Layout(copies)
    copies = layout.copies
    last_seen: dict[str, datetime] = {}
    viewers = defaultdict(set)
    for copy in copies:
        for post in copy.posts if copy.loads else ():
            last_seen[post] = max(last_seen.get(post, copy.loads[-1]), copy.loads[-1])
            viewers[post].add(copy.viewer)
    known = sorted(map(post_order, last_seen))
    gone: dict[str, datetime] = {}

    def missing_between(low: PostOrder, high: PostOrder, viewer: str, by: datetime) -> list[str]:
        """Returns the posts in a stretch that this viewer could see, and that nobody has seen since `by`."""
        inside = known[bisect_right(known, low) : bisect_left(known, high)]
        return [post for _, post in inside if last_seen[post] < by and not viewers[post].isdisjoint((viewer, "guest"))]

    for copy in (copy for copy in copies if copy.loads):
        missing = missing_between(*layout.span(copy), copy.viewer, copy.loads[-1] - copy.cache)
        for post in set(missing) - set(copy.posts):
            at = copy.loads[bisect_right(copy.loads, last_seen[post] + copy.cache)]
            gone[post] = min(gone.get(post, at), at)
    for first, second in layout.neighbours():
        if first.viewer == second.viewer and (adjoining := _when_adjoining(first, second)):
            for post in missing_between(layout.edges[first][1], layout.edges[second][0], first.viewer, adjoining[0]):
                gone.setdefault(post, adjoining[1])
    return {post: (last_seen[post], at) for post, at in gone.items()}


def end_seen_until(copies: Iterable[PageCopy]) -> datetime | None:
    """Returns the latest moment up to which the end of the thread has certainly been seen."""
    layout = _Layout(copies)
    ends = (copy for copy in layout.copies if copy.loads and not layout.newer_pages(copy))
    return max((copy.loads[-1] - copy.cache for copy in ends), default=None)


def gaps(thread: str, copies: Sequence[PageCopy]) -> list[Gap]:
    """Returns the stretches that no copy shows. The last is always the time since the thread's end was seen."""
    layout = _Layout(copies)
    copies, edges = layout.copies, layout.edges
    if not copies:
        return [Gap(thread, (1,), None, None)]
    posted = {post_order(version.post): version.posted_at for copy in copies for version in copy.versions}
    neighbours = set(layout.neighbours())
    found: list[Gap] = []
    furthest: list[PageCopy] = []  # The copies so far that end on the latest post.
    for copy in sorted(copies, key=lambda copy: (layout.span(copy)[0], edges[copy][0], copy.number)):
        low, high = edges[copy]
        if not furthest and layout.older_pages(copy):
            found.append(Gap(thread, tuple(layout.older_pages(copy)), None, posted.get(low)))
        elif furthest and low > edges[furthest[0]][1] and not any((first, copy) in neighbours for first in furthest):
            pages = layout.pages_between(furthest, copy)
            found.append(Gap(thread, pages, posted.get(edges[furthest[0]][1]), posted.get(low)))
        if not furthest or high > edges[furthest[0]][1]:
            furthest = [copy]
        elif high == edges[furthest[0]][1]:
            furthest.append(copy)
    last, count = furthest[0], max(copy.pages for copy in furthest)
    newest = posted.get(edges[last][1])
    later = layout.newer_pages(last) if last in layout.newest_first else range(last.number + 1, count + 1)
    pages = tuple(later) or (last.number,)
    return [*found, Gap(thread, pages, max(filter(None, (end_seen_until(furthest), newest)), default=None), None)]


def describe_gap(gap: Gap, evidence: Evidence) -> str:
    """Returns a gap in words, such as "pages 3 to 5 of the dice thread"."""
    role = next(thread.role for thread in evidence.threads if thread.id == gap.thread)
    which = f" ({gap.thread})" if sum(thread.role == role for thread in evidence.threads) > 1 else ""
    pages = f"page {gap.pages[0]}" if len(gap.pages) == 1 else f"pages {gap.pages[0]} to {gap.pages[-1]}"
    return f"{pages} of the {role} thread{which}"
