"""Works on links of any site, and takes off what forums, proxies and browsers add to them."""

import base64
import re
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

_REDIRECTOR = re.compile(
    r"(?i)(?:redir|proxy|link|outbound|outgoing|external|leav(?:e|ing)|refer|anonym|skim|safe|href\.li)"
    r"|(?<![a-z])(?:l|go|goto|out|url|away|exit|click|track)(?![a-z])"
)
_TARGET = re.compile(r"(?is)(.*?)[?&](?:[\w-]+=)?(https?(?::|%3A).*|aHR0c[\w%+/=-]+)")
_ADDED = re.compile(
    r"(?i)(?:utm_\w*|(?:fb|g|d|ms|y|tw|tt)cl[ik]+d|[gw]braid|igsh(?:id)?|mc_[ce]id|_g[al]|_hs\w+|mkt_tok|ref_(?:src|url)"
    r"|usp|srsltid|__cf_\w+|phpsessid|jsessionid|csrfKey|_xfToken|securitytoken)=.*|s(?:id)?=(?:[0-9a-f]{32})?"
)
# These names mean something else on other sites.
_ADDED_BY_SITE = {"amazon": ("tag", "linkCode", "ascsubtag"), "youtu": ("si", "feature"), "spotify": ("si",)}


def captured_number(pattern: str, url: str) -> str | None:
    """Returns the number that a pattern finds in an address, in whichever of its groups."""
    found = re.search(pattern, url)
    return found[found.lastindex] if found and found.lastindex else None


def absolute_url(base: str, href: str) -> str | None:
    """Returns a link made absolute, or None if it is no address."""
    try:
        return urljoin(base, href)
    except ValueError:
        return None


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"


def _decode_target(target: str) -> str:
    """Returns a redirector's target, without the redirector's own parameters that follow it."""
    first = target.partition("&")[0]
    if not target.startswith("aHR0c"):
        return target if re.match(r"https?://.*\?", first) else unquote(first)
    with suppress(ValueError):
        return base64.urlsafe_b64decode(unquote(first) + "==").decode()
    return target


def unwrap_redirect(href: str) -> str:
    """Returns the address that a redirector's link passes on to, or any other link as it is."""
    for _ in range(4):
        found = _TARGET.match(href)
        if not found or not _REDIRECTOR.search(re.sub(r"=[^&]{20,}", "", found[1])):
            break
        href = _decode_target(found[2])
    return href


def site_of(url: str) -> str:
    """Returns the host, with any port that is not the usual one."""
    return re.sub(r"^(?:www\d?|m)\.|\.?(?::(?:80|443))?$", "", urlsplit(url).netloc.lower())


def plain_form(url: str) -> str:
    """Returns what follows the host, without session ids and tracking parameters and with the others in order."""
    parts = urlsplit(url)
    added = [name for site, names in _ADDED_BY_SITE.items() if site in parts.netloc for name in names]
    pairs = (f"{name}={value}" for name, value in parse_qsl(parts.query, True) if name not in added)
    query = "&".join(sorted(pair for pair in pairs if not _ADDED.fullmatch(pair)))
    path = re.sub(r"(?i);jsessionid=.*", "", unquote(parts.path)).rstrip("/")
    return path + (f"?{query}" if query else "") + (f"#{unquote(parts.fragment)}" if parts.fragment else "")
