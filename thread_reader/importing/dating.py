"""Works out when a saved page was loaded."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.forums import described
from thread_reader.forums.described import Selectors
from thread_reader.forums.detect import read_page
from thread_reader.forums.page import Clock, DateOrder, Page, PageCapture
from thread_reader.importing.saved import SavedPage

_AGREEMENT = timedelta(minutes=10)
# Displayed times can be an hour out around a change of the clocks.
_CLOCK_SLACK = timedelta(minutes=70)
# "Yesterday", in any time zone.
_NAMED_DAYS = timedelta(days=3)


@dataclass(frozen=True)
class DatedPage:
    """A page with its time. `clock` is what the page's own clock read, where the GM gave the time."""

    page: Page
    capture: PageCapture
    clock: datetime | None = None

    @property
    def contradicting_clock(self) -> datetime | None:
        """The page's own clock, if it is well before the time given."""
        return self.clock if self.clock and self.capture.at - self.clock > 2 * _AGREEMENT else None

    @property
    def may_say_today(self) -> bool:
        """Whether the page could give a post's date by how long ago it was, which another time would change."""
        posts = [post for post in self.page.posts if post.posted_at]
        times = [at for post in posts for at in (post.posted_at, post.edited_at) if at]
        return not all(post.times_sure for post in posts) or any(self.capture.at - at < _NAMED_DAYS for at in times)


def refuse_too_early(given: datetime | None, newest: datetime | None, zone: tzinfo | None) -> None:
    if given and newest and newest > given + _CLOCK_SLACK:
        posted, saved = (f"{at.astimezone(zone or UTC):%Y-%m-%d %H:%M %Z}" for at in (newest, given))
        raise UserError(
            f"The page holds a post from {posted}, so it cannot have been saved at {saved}; ",
            remedies.GIVE_TIME_SAVED,
            ".",
        )


def date_page(
    saved: SavedPage,
    seen_at: datetime | None,
    zone: tzinfo | None,
    selectors: Selectors | None,
    order: DateOrder | None,
) -> DatedPage:
    """Reads a saved page, and works out when it was loaded.

    In order of trust: the bookmarklet's stamp, the GM's word, the forum's own clock, and last the file's time.
    The file's time counts only where the page's clock agrees with it, since a copied file gets a new time.
    """
    given = saved.loaded_at or seen_at
    page = read_page(saved.html, Clock(given or saved.saved_at, given is not None, zone, order), selectors)
    newest = max((post.posted_at for post in page.posts if post.posted_at and post.times_sure), default=None)
    refuse_too_early(given, newest, zone)
    if given:
        own = None if saved.loaded_at else page.served_at or page.served_near
        if own and given - own > _CLOCK_SLACK:
            page = read_page(saved.html, Clock(given, False, zone, order), selectors)
        return DatedPage(
            page, PageCapture(given, "bookmarklet" if saved.loaded_at else "import", source=saved.digest), own
        )
    agreed = page.served_near if page.served_near and abs(saved.saved_at - page.served_near) <= _AGREEMENT else None
    if own := page.served_at or agreed:
        at = page.served_at or max(own, saved.saved_at)
        # Only a time such as "Today" depends on the clock. A described forum does not say which of its times do.
        if page.forum == described.NAME or not all(post.times_sure for post in page.posts):
            page = read_page(saved.html, Clock(at, True, zone, order), selectors)
        return DatedPage(page, PageCapture(at, "import", source=saved.digest))
    return DatedPage(page, PageCapture(saved.saved_at, "import", dated=False, source=saved.digest))
