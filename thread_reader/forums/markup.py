"""How the forums mark quotes, spoilers and signatures inside a post."""

import re
from collections.abc import Sequence
from functools import lru_cache

from grammar.markup.body import Body
from grammar.markup.elements import Element
from grammar.markup.html import Markup, TooDeepError, body_from_html
from grammar.markup.pasted import text_to_html

_HIDDEN = (
    *("bbcode_quote", "ipsQuote", "bbCodeBlock--quote"),
    *("spoiler-button", "ipsSpoiler_header", "bbCodeBlock-title", "bbCodeBlock-expandLink", "bbcode_description"),
    *("signature", "message-signature", "lastedited", "ipsEdited"),
    # An attachment's size and count of downloads depend on the viewer and the day.
    "ipsAttachLink_metaInfo",
)
_CLASSES = {
    **dict.fromkeys(_HIDDEN, Markup.HIDDEN),
    **dict.fromkeys(("spoiler", "ipsSpoiler", "bbCodeSpoiler", "ipsRichTextBox"), Markup.SPOILER),
    **dict.fromkeys(("spoiler-title", "ipsRichTextBox__title", "bbCodeSpoiler-button"), Markup.SPOILER_TITLE),
}
_HTML_TAG = re.compile(
    r"(?i)<br\s*/?>|</(?:p|div|span|b|i|u|s|strong|em|li|ul|ol|a|td|tr|table|font|blockquote|h[1-6])\s*>"
)


def _recognize(tag: Element) -> Markup | None:
    attributes = tag.attributes
    if not attributes:
        return None
    if "data-excludequote" in attributes or attributes.get("data-role") == "memberSignature":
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
    """A post given as plain text, BBCode or HTML, as HTML. `quotable` are the texts of posts that it may quote."""
    return text if _HTML_TAG.search(text) else text_to_html(text, quotable)
