"""Which host an address names."""

import ipaddress
from urllib.parse import urlsplit


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").lower()


def host_and_port(url: str) -> tuple[str, int | None]:
    """Returns a host and port that are the same with or without www, and over HTTP or HTTPS."""
    port = urlsplit(url).port
    return host_of(url).encode("idna").decode().removeprefix("www."), None if port in (80, 443) else port


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def is_local(host: str) -> bool:
    """Returns whether a host is plainly this computer, or one on its own network."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost"))
