"""Reads a page with the adapter that its markup calls for."""

from dataclasses import replace

from thread_reader.errors import CutShortError, UserError
from thread_reader.forums import described, singlefile
from thread_reader.forums.adapters import KNOWN_SOFTWARE
from thread_reader.forums.addresses import address
from thread_reader.forums.completeness import reaches_its_end
from thread_reader.forums.described import Selectors
from thread_reader.forums.page import Clock, Page
from thread_reader.forums.refusals import why_no_posts


def _has_posts(page: Page) -> bool:
    return any(post.markup is not None for post in page.posts)


def _read(html: str, clock: Clock, selectors: Selectors | None) -> Page | None:
    for software in KNOWN_SOFTWARE:
        if starts := [found.start() for found in software.post_start.finditer(html)]:
            if not reaches_its_end(html, starts[0], starts[-1]):
                raise CutShortError
            # Other software can number its posts in the same way.
            if _has_posts(page := software.read(html, clock)):
                return replace(page, thread_id=page.thread_id or address(page.url or "").thread)
    return described.read(html, clock, selectors) if selectors else None


def read_page(html: str, clock: Clock, selectors: Selectors | None = None) -> Page:
    """Returns a page with its posts, or raises the error that says why it has none."""
    page = _read(html, clock, selectors)
    if page is None or not _has_posts(page):
        raise why_no_posts(html)
    if not _has_posts(page := singlefile.repair_page(page, html)):
        raise UserError(str(page.warning))
    return page


def is_thread_page(text: str) -> bool:
    return any(len(software.post_start.findall(text)) > 1 for software in KNOWN_SOFTWARE)
