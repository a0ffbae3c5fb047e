"""A requests session that asks before each request, those of a redirect too."""

import string
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar, remove_cookie_by_name

from thread_reader.errors import ChallengeError
from thread_reader.fetching.bot_checks import is_bot_check
from thread_reader.version import __version__

AGENT = "ThreadReader"
_MAX_REDIRECTS = 10
Admit = Callable[[str], RequestsCookieJar]


class _Adapter(HTTPAdapter):
    """Chooses the cookies for each request. The session's own jar would send them to subdomains and other ports."""

    def __init__(self, admit: Admit) -> None:
        super().__init__()
        self._admit = admit

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        jar = self._admit(str(request.url))
        request.headers.pop("Cookie", None)
        request.prepare_cookies(jar)
        response = super().send(request, *args, **kwargs)
        for renewed in response.cookies:
            remove_cookie_by_name(jar, renewed.name, domain="")  # type: ignore[no-untyped-call]
        extract_cookies_to_jar(jar, request, response.raw)  # type: ignore[no-untyped-call]
        if is_bot_check(response):
            response.close()
            raise ChallengeError
        if response.is_redirect:
            # The session would read a redirect's body, however long, and fail on an address that is not UTF-8.
            response.close()
            response.headers["Location"] = quote(response.headers["Location"], string.punctuation, "latin-1")
        return response


def guarded_session(admit: Admit, use_proxy: bool) -> requests.Session:
    """Returns a session that calls `admit` with each address. That raises to refuse it, or gives the jar to use."""
    session, adapter = requests.Session(), _Adapter(admit)
    session.headers["User-Agent"] = f"{AGENT}/{__version__} (a game master's assistant for one play-by-post game)"
    session.trust_env, session.max_redirects = use_proxy, _MAX_REDIRECTS
    for scheme in ("http://", "https://"):
        session.mount(scheme, adapter)
    return session
