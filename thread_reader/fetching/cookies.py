"""The GM's own forum cookies, from cookies.txt beside the config. No message ever quotes that file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from requests.cookies import RequestsCookieJar

from thread_reader.errors import UsageError
from thread_reader.fetching.hosts import host_of
from thread_reader.files import MEGABYTE, decode, read_bytes

_NAME = re.compile(r"[!-:<>-~]+")
_VALUE = re.compile(r"[^\x00-\x1f\x7f;]*")
# Some editors turn the tabs into spaces, and drop the last one where the value is empty.
_ROW = re.compile(
    r"(?i)(?:#HttpOnly_)?([^#\s]\S*)\s+(TRUE|FALSE)\s+(\S+)\s+(?:TRUE|FALSE)(?:\t[^\t]*\t| +\S+ +)(\S*)\s*(.*)"
)


class _Cookie(NamedTuple):
    """A cookie from the file. One that the GM typed has no `domain`."""

    name: str
    value: str
    domain: str = ""
    subdomains: bool = False
    path: str = "/"

    def is_for(self, host: str) -> bool:
        domain = self.domain.lstrip(".").lower()
        same = domain.removeprefix("www.") == host.removeprefix("www.")
        return not domain or same or (self.subdomains and host.endswith(f".{domain}"))


def _from_json(text: str) -> Iterator[_Cookie]:
    """Yields each object that has a cookie's fields, however deep the add-on puts it."""
    found: list[dict[str, object]] = []
    json.loads(text, object_hook=found.append)
    for entry in found:
        # Cookie Quick Manager has "Name raw", "Host raw" and so on.
        fields = {key.lower().removesuffix(" raw"): value for key, value in entry.items()}
        name, value = fields.get("name"), fields.get("value", fields.get("content"))
        domain, path = fields.get("domain", fields.get("host")), str(fields.get("path") or "/").strip()
        if isinstance(name, str) and isinstance(value, str) and isinstance(domain, str):
            domain = host_of(domain) or domain.strip()
            yield _Cookie(
                name.strip(), value.strip(), domain, domain.startswith(".") or fields.get("hostonly") is False, path
            )


def _from_lines(text: str) -> Iterator[_Cookie]:
    """Yields the rows of a Netscape cookie file, or else the pairs that the GM typed or copied from a header."""
    lines = ["\t".join(part.strip() for part in line.strip().split("\t")) for line in text.split("\n")]
    rows = [row for line in lines if (row := _ROW.fullmatch(line))]
    for row in rows:
        yield _Cookie(row[4], row[5], row[1], row[2].upper() == "TRUE", row[3])
    for line in () if rows else lines:
        for pair in () if line.startswith("#") else re.sub(r"(?i)^cookie:", "", line).split(";"):
            name, equals, value = pair.partition("=")
            if equals:
                yield _Cookie(name.strip(), value.strip())


def login_cookies(path: Path, host: str) -> RequestsCookieJar:
    """Returns the file's cookies for one host, of all the sites that it may hold. They name no domain in the jar."""
    jar = RequestsCookieJar()
    if not path.exists():
        return jar
    text = decode(read_bytes(path, 5 * MEGABYTE)).strip()
    try:
        cookies = list(_from_json(text) if text.startswith(("[", "{")) else _from_lines(text))
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is cut short or damaged; export the cookies again, or delete the file.") from None
    # Of two with one name, that of the longer domain is the forum's own.
    for cookie in sorted(cookies, key=lambda cookie: len(cookie.domain)):
        if cookie.is_for(host) and _NAME.fullmatch(cookie.name) and _VALUE.fullmatch(cookie.value):
            jar.set(cookie.name, cookie.value.encode(errors="replace").decode("latin-1"), path=cookie.path)
    if not jar:
        raise UsageError(
            f"{path} holds no usable cookies for {host}; export them while you are logged in there, "
            "write one name=value on each line, or delete the file."
        )
    return jar
