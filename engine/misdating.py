"""Catches saved pages that were given too late a time, which would make edits made in time look late."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from engine.evidence import PageCopy, Version, post_order


def _order(sighting: tuple[Version, datetime]) -> tuple[int, str]:
    return post_order(sighting[0].post)


def _is_older_than_said(copy: PageCopy, at: datetime, seen: Sequence[tuple[Version, datetime]]) -> bool:
    """A thread's last page must show what had been posted by then, unless that one post was deleted."""
    later, by = seen[bisect_right(seen, max(map(post_order, copy.posts)), key=_order) :], at - copy.cache
    lacking = [(version, last_seen) for version, last_seen in later if version.posted_at < by and version.times_sure]
    return (
        any(last_seen - copy.cache > at for _, last_seen in lacking)
        or len({version.author for version, _ in lacking}) > 1
    )


def misdated_times(copies: Sequence[PageCopy]) -> set[datetime]:
    """The times, as the GM gave them, that other copies contradict."""
    seen: dict[tuple[str, str], dict[str, tuple[Version, datetime]]] = {}
    ends = [copy for copy in copies if copy.route == "import" and copy.whole and copy.number >= copy.pages]
    for copy in sorted(
        (copy for copy in copies if ends and copy.loads and copy.whole), key=lambda copy: copy.loads[-1]
    ):
        seen.setdefault((copy.thread, copy.viewer), {}).update(
            {version.post: (version, copy.loads[-1]) for version in copy.versions}
        )
    listed = {key: sorted(posts.values(), key=_order) for key, posts in seen.items()}
    in_order = (copy for copy in ends if post_order(copy.posts[0]) <= post_order(copy.posts[-1]))
    return {
        at for copy in in_order for at in copy.loads if _is_older_than_said(copy, at, listed[copy.thread, copy.viewer])
    }


def without_times(copies: Sequence[PageCopy], times: set[datetime]) -> list[PageCopy]:
    """Every page imported with such a time becomes undated."""
    return [
        replace(
            copy,
            loads=[at for at in copy.loads if at not in times],
            hint=copy.hint or max(version.posted_at for version in copy.versions),
        )
        if copy.route == "import" and times.intersection(copy.loads)
        else copy
        for copy in copies
    ]
