"""Chooses the adapter by a page's markup."""

from thread_reader.errors import CutShortError, UserError
from thread_reader.forums import described, invision, singlefile, vbulletin, xenforo
from thread_reader.forums.completeness import reaches_its_end
from thread_reader.forums.described import Selectors
from thread_reader.forums.page import Clock, Page
from thread_reader.forums.refusals import refusal as refusal
from thread_reader.forums.refusals import why_no_posts

_ADAPTERS = ((vbulletin.POST, vbulletin.read), (invision.POST, invision.read), (xenforo.POST, xenforo.read))


def _has_posts(page: Page) -> bool:
    return any(post.markup is not None for post in page.posts)


def _read(html: str, clock: Clock, selectors: Selectors | None) -> Page | None:
    for marker, read in _ADAPTERS:
        if starts := [found.start() for found in marker.finditer(html)]:
            if not reaches_its_end(html, starts[0], starts[-1]):
                raise CutShortError
            # Other software can number its posts in the same way.
            if _has_posts(page := read(html, clock)):
                return page
    return described.read(html, clock, selectors) if selectors else None


def read_page(html: str, clock: Clock, selectors: Selectors | None = None) -> Page:
    page = _read(html, clock, selectors)
    if page is None or not _has_posts(page):
        raise why_no_posts(html)
    if not _has_posts(page := singlefile.mended(page, html)):
        raise UserError(page.warning)
    return page


def is_thread_page(text: str) -> bool:
    return any(len(marker.findall(text)) > 1 for marker, _ in _ADAPTERS)
