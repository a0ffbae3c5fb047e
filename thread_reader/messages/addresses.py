"""Opens an address as the GM wrote it, where Apprise alone would refuse it or send unsafely."""

import logging
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from thread_reader import remedies
from thread_reader.errors import UsageError
from thread_reader.fetching.hosts import host_of, is_local, is_loopback

if TYPE_CHECKING:
    from apprise import Apprise

# Apprise waits 4 seconds. A service that is slower may still deliver, and the retry would then double the message.
_ANSWER_SECONDS = 20.0
_DISCORD = re.compile(r"(?i)discord://|https?://(?:\w+\.)?discord(?:app)?\.com/(?:api/(?:v\d+/)?webhooks/)?")
_WEBHOOK = re.compile(r"(?P<hook>(?:[^/@]+@)?\d+/[\w-]+)/?(?:\?(?P<options>.*))?")
_PLAIN_WEBHOOK = re.compile(r"(?i)http(?P<secure>s?)://(?P<place>[^?#\s]+)(?:\?(?P<query>[^#\s]*))?")
_MAIL = re.compile(r"(?i)mailtos?://")
# The password ends at the first @ after which the rest is a server, its recipients and its options.
_LOGIN = re.compile(
    r"(?P<user>[^:/?]+):(?!\d{2,5}/?(?:\?\w+=|/))(?P<password>.+?)@"
    r"(?P<rest>(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:/[^@/?]+@[^@/?]+)*/?(?:\?[\w+-]+=.*)?)"
)
_PLAIN_SCHEME = re.compile(r"(?i)(?:https|discord|mailtos?)://")
_PLAIN_OPTIONS = {"thread", "thread_id", "wait", "to", "from", "name", "user", "pass", "smtp", "mode"}


class _AddressError(ValueError):
    """A faulty address. Its text says what is wrong and what to do, and holds no part of the address."""


def _plugin(url: str) -> Any:
    from apprise import Apprise

    if (plugin := Apprise.instantiate(url)) is not None:
        return plugin
    if _MAIL.match(url) or re.fullmatch(r"(?i)(?:mailto:)?[^:/@]+@[^/]+", url):
        raise _AddressError("does not say how to send mail; write it like mailtos://name:password@gmail.com")
    if found := _PLAIN_WEBHOOK.fullmatch(url):
        return _json_webhook(found)
    raise _AddressError("is not one that messages can be sent to; give a webhook's whole address, or a mail account")


def _json_webhook(found: re.Match[str]) -> Any:
    """Returns a plugin that posts JSON. Apprise passes on only those parts of a query that start with a dash."""
    query = urlencode([(f"-{name}", value) for name, value in parse_qsl(found["query"] or "")], quote_via=quote)
    return _plugin(f"json{found['secure'].lower()}://{found['place']}?{query}".removesuffix("?"))


def _discord(address: str) -> Any:
    """Returns a webhook's plugin. Whatever may be meant as a thread is used or refused, since Apprise would drop it."""
    found = _WEBHOOK.fullmatch(address)
    if not found:
        raise _AddressError(
            "is not a Discord webhook; use Copy Webhook URL in the channel's Integrations, "
            "and for a thread add ?thread_id= and its ID"
        )
    options = parse_qsl(re.sub(r"&amp;|[?#;](?=(?i:thread))", "&", found["options"] or ""), keep_blank_values=True)
    threads = {value.strip() for name, value in options if "thread" in name.lower()}
    if len(threads) > 1 or not all(re.fullmatch(r"[0-9]+", thread) for thread in threads):
        raise _AddressError("names no one thread; end it with ?thread_id= and the number that Copy Thread ID gives")
    others = [(name, value) for name, value in options if "thread" not in name.lower()]
    plugin = _plugin(f"discord://{found['hook']}?{urlencode(others, quote_via=quote)}".removesuffix("?"))
    # Apprise's own `thread=` would also turn the text into an embed.
    plugin.thread_id = next(iter(threads), None)
    return plugin


def _mail(url: str) -> Any:
    """Returns a mail plugin that encrypts, unless the server is on this computer or the GM has set a `mode`."""
    scheme, _, address = url.partition("://")
    if login := _LOGIN.fullmatch(address):
        address = f"{quote(login['user'], '%')}:{quote(login['password'], '%')}@{login['rest']}"
    plugin = _plugin(f"{scheme}://{address}")
    if re.search(r"(?i)[?&]mode=\w", address) or (is_loopback(plugin.host) and is_loopback(plugin.smtp_host)):
        return plugin
    if plugin.secure_mode == "insecure" or plugin.port == 465:
        mode = "ssl" if plugin.port == 465 else "starttls"
        return _plugin(f"mailtos://{address}{'&' if '?' in address else '?'}mode={mode}")
    return plugin


def _open_plugin(url: str) -> Any:
    discord = _DISCORD.match(url)
    plugin = _discord(url[discord.end() :]) if discord else _mail(url) if _MAIL.match(url) else _plugin(url)
    if "rto=" not in url:
        plugin.socket_read_timeout = max(plugin.socket_read_timeout, _ANSWER_SECONDS)
    return plugin


def open_address(url: str, called: str, page: str) -> "Apprise":
    """Returns what sends to an address. `called` stands for it in an error, since the address holds a password."""
    from apprise import Apprise
    from apprise.utils.parse import parse_urls

    # Apprise logs the addresses that fail.
    logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)
    try:
        return Apprise([_open_plugin(each) for each in parse_urls(url) or [url]])  # type: ignore[no-untyped-call]
    except _AddressError as error:
        raise UsageError(called, f" {error}.", remedies.SEE_EXAMPLES.format(page=page)) from None


def is_plain_outside_address(address: str) -> bool:
    """Returns whether an address only sends to a service on the internet.

    Others reach this computer or its network, and some of Apprise's options, such as `template`, read a file.
    """
    from apprise.utils.parse import parse_urls

    options = {name.lower() for name in re.findall(r"[?&;#]([^=?&;#]*)=", unquote(address))}
    urls = parse_urls(address) or [address]  # type: ignore[no-untyped-call]
    if not (options <= _PLAIN_OPTIONS and all(map(_PLAIN_SCHEME.match, urls))):
        return False
    mail_servers = (_mail(url).smtp_host for url in urls if _MAIL.match(url))
    webhooks = (host_of(url) for url in urls if _PLAIN_WEBHOOK.match(url))
    return not any(map(is_local, (*mail_servers, *webhooks)))
