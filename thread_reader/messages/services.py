"""One Apprise address, and text made safe and short enough for it."""

import re
from collections.abc import Sequence
from typing import Any

from reports.formats.styles import STYLES, no_mentions
from thread_reader import remedies
from thread_reader.errors import UsageError
from thread_reader.messages.addresses import open_address

_CUT = "(Shortened. Ask the GM for the rest.)"
# Control characters, and those that turn the direction of writing round.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The places where a break stops a service from seeing a link, a bare host name, or a tag like Slack's <!channel>.
_LINK_BREAKS = re.compile(r"(?<=:)(?=//)|(?<=\w\.)(?=[^\W\d_]{2})|(?<=<)")


def _without_links(line: str) -> str:
    return _LINK_BREAKS.sub("\u200b", " ".join(_INVISIBLE.sub(" ", line).split()))


class Service:
    """Sends to one address. A message is shortened, never split: if one part failed, a retry would double the rest."""

    def __init__(self, url: str, called: str) -> None:
        from apprise import OverflowMode

        self._apprise = open_address(url, called, "messages")
        if len(self._apprise) > 1:
            raise UsageError(called, " ", remedies.KEEP_ONE_ADDRESS, ".")
        plugin: Any = self._apprise[0]
        plugin.overflow_mode = OverflowMode.TRUNCATE
        self._plugin = plugin
        self.name = str(self._plugin.service_name)
        self.is_discord = self.name == "Discord"
        if self.is_discord:
            plugin.ping = []

    @property
    def destination(self) -> object:
        """What two addresses share if their messages arrive in the same place, however each is written."""
        plugin = self._plugin
        if self.is_discord:
            return str(plugin.webhook_id), plugin.thread_id
        if hasattr(plugin, "smtp_host"):
            return frozenset(address.casefold() for _, address in plugin.targets)
        return str(plugin.url()).partition("?")[0].rstrip("/"), str(getattr(plugin, "params", ""))

    def _fits(self, text: str) -> bool:
        from apprise import NotifyFormat
        from apprise.conversion import convert_between

        plugin = self._plugin
        if not self.is_discord:
            text = convert_between(NotifyFormat.TEXT, plugin.resolve_format(NotifyFormat.TEXT), text)  # type: ignore[no-untyped-call]
        # Some services count an emoji as two characters.
        length = len(text.encode("utf-16-le", "replace")) // 2 + plugin.overflow_buffer
        return bool(length <= plugin.body_maxlen and not 0 < plugin.body_max_line_count <= text.count("\n"))

    def text(self, lines: Sequence[str], mention: str | None = None) -> str:
        """Returns the text as it will be sent. Discord reads it as Markdown; for the others, Apprise escapes it."""
        escape = STYLES["markdown"].escape if self.is_discord else no_mentions
        ping = f"<@{mention}> " if mention and self.is_discord else ""
        safe = [escape(_without_links(line)) for line in lines]
        endings = (safe, *([*safe[:kept], _CUT] for kept in range(len(safe) - 1, 0, -1)))
        # Where not even that fits, Apprise cuts the first line short.
        return next(filter(self._fits, (ping + "\n".join(kept) for kept in endings)), ping + safe[0])

    def takes_whole(self, lines: Sequence[str], mention: str | None = None) -> bool:
        """Whether a message would go out with no line lost or cut short."""
        text = self.text(lines, mention)
        return self._fits(text) and text.count("\n") == len(lines) - 1 and not text.endswith(_CUT)

    def send(self, subject: str, text: str) -> bool:
        # Where a title would come out of the text's allowance, the first line serves as one.
        titled = self._plugin.title_maxlen > 0 and not self._plugin.overflow_amalgamate_title
        return bool(
            self._apprise.notify(
                title=no_mentions(_without_links(subject)) if titled else "",
                body=text,
                body_format=None if self.is_discord else "text",
            )
        )
