"""Makes every request to a forum: under our own name, slowly, and only to the game's own hosts."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urljoin

import requests
import urllib3
from protego import Protego
from requests.cookies import RequestsCookieJar

from thread_reader import errors, remedies
from thread_reader.errors import UserError
from thread_reader.fetching.cookies import login_cookies
from thread_reader.fetching.hosts import host_and_port, host_of, is_local, is_loopback
from thread_reader.fetching.sessions import AGENT, guarded_session
from thread_reader.files import MAX_PAGE, decode, too_large
from thread_reader.forums.refusals import refusal
from thread_reader.store.notes import NoteStore

POLITE_DELAY = 3.0
REPLY_SECONDS = 40.0
_ROBOTS_KEEP = timedelta(days=1)
_ROBOTS_SIZE = 500 * 1024
_DEFAULT_WAIT = timedelta(hours=1)
_LONGEST_WAIT = timedelta(days=7)
_TOO_SLOW = "The forum's reply came too slowly and was given up; try again later."
_LOGIN_PAGE = re.compile(
    r"(?i)(?<!/)/(?:log|sign)[-_]?in(?:$|[/?&#]|\.[a-z])|login\.php|[?&](?:do|mode|action)=login\b"
)


class RobotsError(errors.BlockedError):
    def __init__(self) -> None:
        super().__init__(
            "The forum's robots.txt asks programs not to read this thread; "
            "save the pages from your browser and import them."
        )


class RateLimitError(UserError):
    def __init__(self, wait: timedelta) -> None:
        minutes = max(1, round(wait.total_seconds() / 60))
        super().__init__(
            "The forum asks us to slow down, so nothing will be fetched from "
            f"it for another {minutes} minutes; wait, or import saved pages."
        )


class RedirectError(errors.ServerError):
    """A redirect that leads to no page."""


@dataclass(frozen=True)
class Reply:
    """A fetched page. `at` allows for the time that the page says it spent in a cache."""

    html: str
    at: datetime


def wait_key(url: str) -> str:
    return f"retry-after {host_of(url)}"


class Gateway:
    """Fetches from the hosts of `urls`. The GM's cookies go only to the first of them, and never over plain HTTP."""

    def __init__(
        self, urls: Sequence[str], notes: NoteStore, clock: Callable[[], datetime], delay: float, cookies: Path
    ) -> None:
        self._sites, self._home = {host_and_port(url) for url in urls}, urls[0]
        self._notes, self._clock, self._delay = notes, clock, delay
        # Two jars, so that a login which the forum renews cannot go where the GM's own would not.
        self._login, self._guest = login_cookies(cookies, host_of(self._home)), RequestsCookieJar()
        self.has_cookies = bool(self._login)
        use_proxy = not is_loopback(host_of(self._home))
        self._for_pages = guarded_session(self._admit_page, use_proxy)
        self._for_robots = guarded_session(self._admit_robots, use_proxy)
        self._last_request: float | None = None
        self._robots: dict[str, Protego] = {}

    def close(self) -> None:
        self._for_pages.close()
        self._for_robots.close()

    def allows(self, url: str) -> bool:
        robots_url = urljoin(url, "/robots.txt")
        if robots_url not in self._robots:
            note = self._notes.get(robots_url)
            if note is None or not timedelta(0) <= self._clock() - note.at <= _ROBOTS_KEEP:
                text = self._robots_text(robots_url)
                self._notes.put(robots_url, self._clock(), text)
            else:
                text = note.text
            self._robots[robots_url] = Protego.parse(text)
        return bool(self._robots[robots_url].can_fetch(url, AGENT))

    def get(self, url: str) -> Reply:
        response, data = self._request(self._for_pages, url, MAX_PAGE)
        if len(data) > MAX_PAGE:
            raise too_large("The forum's page", MAX_PAGE)
        if response.status_code not in (200, 203):
            self._stop_if_asked(url, response, data)
            raise _fault(response.status_code, data)
        html = decode(data, _charset(response), is_page=True)
        age = response.headers.get("Age", "")
        return Reply(html, self._clock() - timedelta(seconds=int(age) if age.isdecimal() and len(age) < 8 else 0))

    def _robots_text(self, url: str) -> str:
        """Returns the rules. By RFC 9309 an unavailable file has none, and a server's fault forbids every page."""
        try:
            response, data = self._request(self._for_robots, url, _ROBOTS_SIZE)
        except RedirectError:
            return ""
        if 200 <= response.status_code < 300:
            rules = data if len(data) <= _ROBOTS_SIZE else data[:_ROBOTS_SIZE].rpartition(b"\n")[0]
            return decode(rules, _charset(response))
        self._stop_if_asked(url, response, data)
        if response.status_code >= 500:
            raise errors.ServerError(f"its error number {response.status_code}, for its robots.txt")
        return ""

    def _admit_page(self, url: str) -> RequestsCookieJar:
        if _LOGIN_PAGE.search(url):
            raise errors.LoginWallError
        if host_and_port(url) not in self._sites:
            raise errors.BlockedError(
                f"The forum redirects to {host_of(url)}, ",
                remedies.NOT_CONFIGURED,
                "; if the thread has moved, put its new address there.",
            )
        if not self.allows(url):
            raise RobotsError
        return self._admit(url)

    def _admit_robots(self, url: str) -> RequestsCookieJar:
        """Lets robots.txt redirect to any host, short of leading from the internet into the GM's own network."""
        if host_and_port(url) not in self._sites and is_local(host_of(url)) and not is_local(host_of(self._home)):
            raise RedirectError("it redirects into your own network")
        return self._admit(url)

    def _admit(self, url: str) -> RequestsCookieJar:
        """Waits until a request is due, and returns the cookies that may go with it."""
        if (wait := self._notes.get(wait_key(url))) and wait.at > self._clock():
            raise RateLimitError(wait.at - self._clock())
        robots, loopback = self._robots.get(urljoin(url, "/robots.txt")), is_loopback(host_of(url))
        asked = min(robots.crawl_delay(AGENT) or 0, 120) if robots else 0
        delay = self._delay if loopback else max(self._delay, POLITE_DELAY, asked)
        if self._last_request is not None:
            time.sleep(max(0, self._last_request + delay - time.monotonic()))
        self._last_request = time.monotonic()
        trusted = host_and_port(url) == host_and_port(self._home) and (url.startswith("https:") or loopback)
        return self._login if trusted else self._guest

    def _request(self, session: requests.Session, url: str, limit: int) -> tuple[requests.Response, bytes]:
        try:
            with session.get(url, stream=True, timeout=REPLY_SECONDS / 2) as response:
                return response, _body(response, limit)
        except requests.exceptions.SSLError:
            raise UserError(
                f"The secure connection to {host_of(url)} could not be set up; "
                "check this computer's date, and try again later."
            ) from None
        except (requests.ReadTimeout, urllib3.exceptions.TimeoutError):
            raise UserError(_TOO_SLOW) from None
        except requests.TooManyRedirects:
            raise RedirectError("it redirects in a circle") from None
        except ValueError:
            raise RedirectError("it leads to an address that cannot be opened") from None
        except urllib3.exceptions.HTTPError:
            raise errors.CutShortError from None
        except requests.RequestException:
            raise UserError(f"{host_of(url)} could not be reached; ", remedies.CHECK_CONNECTION, ".") from None
        finally:
            self._last_request = time.monotonic()

    def _stop_if_asked(self, url: str, response: requests.Response, body: bytes) -> None:
        """Raises for a bot check or a rate limit, whose waiting time it stores."""
        if isinstance(_refusal_in(body), errors.ChallengeError):
            raise errors.ChallengeError
        if response.status_code == 429 or (response.status_code == 503 and "Retry-After" in response.headers):
            now = self._clock()
            wait = _retry_after(response.headers.get("Retry-After", ""), now)
            self._notes.put(wait_key(url), now + wait)
            raise RateLimitError(wait)


def _body(response: requests.Response, limit: int) -> bytes:
    """Reads to just past the limit. The library's timeout is for each read, so a reply that drips would never end."""
    data, deadline = bytearray(), time.monotonic() + REPLY_SECONDS
    while len(data) <= limit and (chunk := response.raw.read1(65536, decode_content=True)):
        data += chunk
        if time.monotonic() > deadline:
            raise UserError(_TOO_SLOW)
    return bytes(data)


def _charset(response: requests.Response) -> str:
    return response.headers.get("Content-Type", "").partition("charset=")[2].strip("\"' ") or "utf-8"


def _refusal_in(body: bytes) -> UserError | None:
    # The words that it looks for are ASCII, so an error page's encoding does not matter.
    return refusal(body.decode(errors="replace"))


def _fault(status: int, body: bytes) -> UserError:
    """Returns what a status means for a thread's page."""
    # No forum answers "accepted" for a page; the firewalls in front of them do.
    if status == 202:
        return errors.ChallengeError()
    if status in (404, 410):
        return errors.MissingThreadError()
    if status == 401 or (status == 403 and _refusal_in(body)):
        return errors.LoginWallError()
    if 400 <= status < 500 and status != 408:
        return errors.BlockedError(
            "The forum refuses to answer a program; save the pages from your browser and bring them in."
        )
    return errors.ServerError(f"its error number {status}")


def _retry_after(header: str, now: datetime) -> timedelta:
    wait = _DEFAULT_WAIT
    with suppress(ValueError, TypeError, OverflowError):
        wait = timedelta(seconds=int(header)) if header.strip().isdecimal() else parsedate_to_datetime(header) - now
    return min(max(wait, timedelta(minutes=1)), _LONGEST_WAIT)
