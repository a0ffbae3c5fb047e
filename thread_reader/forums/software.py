"""The description that an adapter gives of its forum software."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from thread_reader.forums.page import Clock, Page

# Pieces for the patterns of addresses: a title, the end of a path's part, and a number as in "title.71" or "71-title".
SLUG = r"[^/?&#]*"
END = r"(?=[/?&#]|$)"
NUMBERED = rf"(?:{SLUG}\.(\d+){END}|(\d+)(?:-|{END}))"


@dataclass(frozen=True)
class AddressForms:
    """The forms of a forum's addresses.

    All forums' patterns are joined and tried on every link, so keep them narrow, and set no flag such as (?i).
    """

    # Patterns whose group is the number of a thread, and of a post.
    thread: str
    post: str
    # For each form of a thread's address: a pattern, and the formats of its first page and of a later one.
    # Both formats may use the pattern's groups, and the later one also {first} and {page}.
    paging: Sequence[tuple[str, str, str]]
    # Takes a thread's address, that of its first page and a post's number. It may give None.
    post_url: Callable[[str, str, str], str | None]
    # A pattern whose group is the page's number in a thread's address.
    page: str = rf"[/&?]page[-/=]?(\d+){END}"
    # Patterns for the number of a "member", an "attachment" and the like, by which two links are seen to be the same.
    places: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Software:
    """One kind of forum software: how to recognise it and read it, how it marks up a post, and its addresses."""

    # What messages call it.
    title: str
    # A pattern that any of its pages matches, even one without posts. Case is ignored.
    signature: str
    # Matches the tag that opens a post. Its group is the post's number.
    post_start: re.Pattern[str]
    read: Callable[[str, Clock], Page]
    # The CSS classes of what is not the author's own text, such as a quote, a signature or a button.
    hidden_classes: Sequence[str]
    spoiler_classes: Sequence[str]
    spoiler_title_classes: Sequence[str]
    addresses: AddressForms
    # Attributes that mark what `hidden_classes` do, each with its value, or with None for any value.
    hidden_attributes: Mapping[str, str | None] = field(default_factory=dict)
    # The forms that its add-ons give to addresses, and that other sites use for other things. They are tried last.
    rewritten_addresses: AddressForms | None = None
