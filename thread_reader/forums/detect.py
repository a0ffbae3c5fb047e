"""Chooses the adapter by a page's markup, and tells the pages that are no thread apart."""

import re

from thread_reader.errors import (
    ChallengeError,
    CutShortError,
    LoginWallError,
    MissingThreadError,
    NotAThreadError,
    ServerError,
    UserError,
)
from thread_reader.forums import described, invision, vbulletin, xenforo
from thread_reader.forums.described import Selectors
from thread_reader.forums.page import Clock, Page

_ADAPTERS = ((vbulletin.POST, vbulletin.read), (invision.POST, invision.read), (xenforo.POST, xenforo.read))
_CHALLENGE = re.compile(
    r"(?i)<title>\s*(?:just a moment|attention required)|cf-browser-verification|cf-challenge-running"
)
_MISSING = re.compile(
    r"(?i)(?:invalid|no) thread specified|could not (?:find|locate) (?:that|the)|thread could not be found"
)
_BUSY = re.compile(r"(?i)server is too busy|database error")
_LOGIN = re.compile(
    r"(?i)you are not logged in|must be logged.in|do not have permission|"
    r"not have access|data-template=.login|pagecontroller=.login"
)
_ERROR_BOX = re.compile(r"(?s)class=[\"']standard_error.{0,4000}?login\.php\?[^\"']{0,60}do=login")
_KNOWN = re.compile(r"(?i)vbulletin|ipsApp|id=\"XF\"")


def refusal(html: str) -> UserError | None:
    """What a page without posts says is wrong, if it says."""
    if _CHALLENGE.search(html):
        return ChallengeError()
    if _MISSING.search(html):
        return MissingThreadError()
    if busy := _BUSY.search(html):
        return ServerError(busy[0].lower())
    return LoginWallError() if _LOGIN.search(html) or _ERROR_BOX.search(html) else None


def _not_a_thread(html: str) -> UserError:
    if (
        re.search(r"(?i)<html\b", html)
        and not re.search(r"(?i)</(?:html|body)\s*>|</title>\s*$", html)
        and _KNOWN.search(html)
    ):
        return CutShortError()
    if _KNOWN.search(html):
        return NotAThreadError(
            "This is a forum page, but not a page of a thread; "
            "open the thread itself, not a list, archive or print view."
        )
    return NotAThreadError(
        "No posts were found: this is not a thread page of vBulletin 4, Invision or XenForo 2; "
        "describe the forum under [forum] in the config, or use `thread-reader paste`."
    )


def read_page(html: str, clock: Clock, selectors: Selectors | None = None) -> Page:
    read = next((read for marker, read in _ADAPTERS if marker.search(html)), None)
    if read is not None and not re.search(r"(?i)</(?:html|body)\s*>", html[html.rfind("</article>") + 1 :]):
        raise CutShortError
    page = read(html, clock) if read else described.read(html, clock, selectors) if selectors else None
    if page is None or not any(post.markup is not None for post in page.posts):
        raise refusal(html) or _not_a_thread(html)
    return page


def is_thread_page(text: str) -> bool:
    return any(len(marker.findall(text)) > 1 for marker, _ in _ADAPTERS)
