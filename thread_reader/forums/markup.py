"""Reads a post's markup into a body, by the way that the forums mark quotes, spoilers and signatures."""

import re
from collections.abc import Sequence
from functools import lru_cache

from grammar.markup.body import Body
from grammar.markup.elements import Element, TooDeepError
from grammar.markup.html import Markup, body_from_html
from grammar.markup.pasted import text_to_html
from thread_reader.forums.adapters import KNOWN_SOFTWARE

# A pasted post does not say which forum it is from, so every post is read with the classes of all of them.
_CLASSES = {
    **{name: Markup.HIDDEN for software in KNOWN_SOFTWARE for name in software.hidden_classes},
    **{name: Markup.SPOILER for software in KNOWN_SOFTWARE for name in software.spoiler_classes},
    **{name: Markup.SPOILER_TITLE for software in KNOWN_SOFTWARE for name in software.spoiler_title_classes},
}
_HIDDEN_ATTRIBUTES = [pair for software in KNOWN_SOFTWARE for pair in software.hidden_attributes.items()]
_HTML_TAG = re.compile(
    r"(?i)<br\s*/?>|</(?:p|div|span|b|i|u|s|strong|em|li|ul|ol|a|td|tr|table|font|blockquote|h[1-6])\s*>"
)


def _recognize(tag: Element) -> Markup | None:
    attributes = tag.attributes
    if not attributes:
        return None
    if any(name in attributes and value in (None, attributes[name]) for name, value in _HIDDEN_ATTRIBUTES):
        return Markup.HIDDEN
    return next((_CLASSES[name] for name in attributes.get("class", "").split() if name in _CLASSES), None)


def body_of(markup: str) -> Body:
    return body_from_html(markup, _recognize)


@lru_cache(maxsize=256)
def body_if_readable(markup: str) -> Body | None:
    try:
        return body_of(markup)
    except TooDeepError:
        return None


def text_of(markup: str | None) -> str | None:
    return body.text if (body := body_if_readable(markup or "")) else None


def as_html(text: str, quotable: Sequence[str] = ()) -> str:
    """Returns the HTML of a post in plain text, BBCode or HTML. `quotable` are the texts that it may quote."""
    return text if _HTML_TAG.search(text) else text_to_html(text, quotable)
