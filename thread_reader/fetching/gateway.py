"""The one way out to a forum: honest about who asks, slow, and only to the game's own hosts."""

import ipaddress
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from protego import Protego

from thread_reader import __version__
from thread_reader.errors import (
    BlockedError,
    ChallengeError,
    CutShortError,
    LoginWallError,
    MissingThreadError,
    ServerError,
    UserError,
)
from thread_reader.fetching.cookies import cookie_header
from thread_reader.files import MAX_PAGE, decode, too_large
from thread_reader.forums.detect import refusal
from thread_reader.store.notes import Notes

AGENT = "ThreadReader"
POLITE_DELAY = 3.0
REPLY_SECONDS = 40.0
_ROBOTS_KEEP = timedelta(days=1)
_DEFAULT_WAIT = timedelta(hours=1)
_LONGEST_WAIT = timedelta(days=7)


class RobotsError(BlockedError):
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


@dataclass(frozen=True)
class Reply:
    """`at` allows for the time that the page says it spent in a cache."""

    html: str
    at: datetime


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").lower()


def _site(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    return _host(url).removeprefix("www."), None if parts.port in (80, 443) else parts.port


def _is_loopback(url: str) -> bool:
    try:
        return ipaddress.ip_address(_host(url)).is_loopback
    except ValueError:
        return _host(url) == "localhost"


def wait_key(url: str) -> str:
    return f"retry-after {_host(url)}"


class Gateway:
    """Cookies go only to the host of the first of `urls`, and never over plain HTTP."""

    def __init__(
        self, urls: Sequence[str], notes: Notes, clock: Callable[[], datetime], delay: float, cookies: Path
    ) -> None:
        self._sites, self._home = {_site(url) for url in urls}, urls[0]
        self._notes, self._clock, self._delay = notes, clock, delay
        self._cookies = cookie_header(cookies, _host(self._home))
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"{AGENT}/{__version__} (a game master's assistant for one play-by-post game)"
        )
        self._session.trust_env = not _is_loopback(self._home)
        self._last_request: float | None = None
        self._robots: dict[str, Protego] = {}

    @property
    def has_cookies(self) -> bool:
        return self._cookies is not None

    def close(self) -> None:
        self._session.close()

    def allows(self, url: str) -> bool:
        robots_url = urljoin(url, "/robots.txt")
        if robots_url not in self._robots:
            note = self._notes.get(robots_url)
            if note is None or not timedelta(0) <= self._clock() - note.at <= _ROBOTS_KEEP:
                try:
                    text = self._fetch(robots_url, obey=False).html
                except (MissingThreadError, LoginWallError):
                    text = ""
                self._notes.put(robots_url, self._clock(), text[:500_000])
            else:
                text = note.text
            self._robots[robots_url] = Protego.parse(text)
        return bool(self._robots[robots_url].can_fetch(url, AGENT))

    def get(self, url: str) -> Reply:
        return self._fetch(url, obey=True)

    def _pause(self, url: str) -> None:
        if (wait := self._notes.get(wait_key(url))) and wait.at > self._clock():
            raise RateLimitError(wait.at - self._clock())
        robots = self._robots.get(urljoin(url, "/robots.txt"))
        asked = min(robots.crawl_delay(AGENT) or 0, 120) if robots else 0
        delay = self._delay if _is_loopback(url) else max(self._delay, POLITE_DELAY, asked)
        if self._last_request is not None:
            time.sleep(max(0, self._last_request + delay - time.monotonic()))

    def _fetch(self, url: str, obey: bool) -> Reply:
        for _ in range(5):
            if _site(url) not in self._sites or urlsplit(url).scheme not in ("http", "https"):
                raise BlockedError(
                    f"The forum redirects to {_host(url)}, which is not in the config; "
                    "if the thread has moved, put its new address there."
                )
            if obey and not self.allows(url):
                raise RobotsError
            response, html = self._request(url)
            if not response.is_redirect:
                return self._checked(url, response, html)
            url = urljoin(url, response.headers["Location"])
            if any(word in url.lower() for word in ("/login", "login.php", "/signin")):
                raise LoginWallError
        raise ServerError("it redirects in a circle")

    def _request(self, url: str) -> tuple[requests.Response, str]:
        self._pause(url)
        trusted = _site(url) == _site(self._home) and (url.startswith("https:") or _is_loopback(url))
        headers = {"Cookie": self._cookies} if self._cookies and trusted else {}
        deadline = time.monotonic() + REPLY_SECONDS
        try:
            # Session.send would read a redirect's body, however long, before returning it.
            request = self._session.prepare_request(requests.Request("GET", url, headers=headers))
            settings: dict[str, Any] = dict(self._session.merge_environment_settings(url, {}, True, None, None))
            response = self._session.get_adapter(url).send(request, timeout=REPLY_SECONDS / 2, **settings)
            with response:
                return response, "" if response.is_redirect else self._body(response, deadline)
        except requests.exceptions.SSLError:
            raise UserError(
                f"The secure connection to {_host(url)} could not be set up; "
                "check this computer's date, and try again later."
            ) from None
        except (requests.ReadTimeout, urllib3.exceptions.TimeoutError):
            raise _too_slow() from None
        except urllib3.exceptions.HTTPError:
            raise CutShortError from None
        except requests.RequestException:
            raise UserError(
                f"{_host(url)} could not be reached; check your connection and the address in the config."
            ) from None
        finally:
            self._last_request = time.monotonic()

    @staticmethod
    def _body(response: requests.Response, deadline: float) -> str:
        """The library's timeout is for each read, so a reply that drips would never end."""
        data = bytearray()
        while chunk := response.raw.read1(65536, decode_content=True):
            data += chunk
            if len(data) > MAX_PAGE:
                raise too_large("The forum's page", MAX_PAGE)
            if time.monotonic() > deadline:
                raise _too_slow()
        return decode(
            bytes(data), response.headers.get("Content-Type", "").partition("charset=")[2].strip("\"' ") or None
        )

    def _checked(self, url: str, response: requests.Response, html: str) -> Reply:
        status, now = response.status_code, self._clock()
        said = refusal(html) if status != 200 else None
        if response.headers.get("cf-mitigated") == "challenge" or isinstance(said, ChallengeError):
            raise ChallengeError
        if status == 429 or (status == 503 and "Retry-After" in response.headers):
            wait = _retry_after(response.headers.get("Retry-After", ""), now)
            self._notes.put(wait_key(url), now + wait)
            raise RateLimitError(wait)
        if status in (404, 410):
            raise MissingThreadError
        if status in (401, 403):
            raise (
                LoginWallError
                if status == 401 or said or url.endswith("/robots.txt")
                else BlockedError(
                    "The forum refuses to answer a program (HTTP 403); "
                    "save the pages from your browser and import them."
                )
            )
        if status != 200:
            raise ServerError(f"HTTP {status}")
        age = response.headers.get("Age", "")
        return Reply(html, now - timedelta(seconds=int(age) if age.isdecimal() and len(age) < 8 else 0))


def _too_slow() -> UserError:
    return UserError("The forum's reply came too slowly and was given up; try again later.")


def _retry_after(header: str, now: datetime) -> timedelta:
    wait = _DEFAULT_WAIT
    with suppress(ValueError, TypeError, OverflowError):
        wait = timedelta(seconds=int(header)) if header.strip().isdecimal() else parsedate_to_datetime(header) - now
    return min(max(wait, timedelta(minutes=1)), _LONGEST_WAIT)
