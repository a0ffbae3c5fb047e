"""Cuts BBCode into tokens, and turns it into HTML.

As on a forum, a tag with no partner stays text, so `[I]` can still tag an Intrigue action.
"""

import re
from collections import defaultdict
from html import escape
from typing import Literal, NamedTuple

from grammar.markup.html import PRIVATE_ENDS, PRIVATE_STARTS

# These need no closing tag.
LONE_TAGS = {"*": "<li>", "hr": "<hr>"}
_TAG = re.compile(r"\[/?([a-zA-Z]+[1-6]?|\*)(?:[= ]([^\[\]\n]*))?\]")
_LONGEST_OPTION = 2000
_PRIVATE = ("private", "pvt", "whisper", "secret", "gm", "dm", "gmonly")
_ELEMENTS = {
    **dict.fromkeys(_PRIVATE, "span"),
    **{name: name for name in ("b", "i", "u", "s", "strike", "del", "sub", "sup", "h1", "h2", "h3")},
    **{name: name for name in ("table", "tr", "td", "th", "ul", "ol", "li")},
    **dict.fromkeys(("size", "font", "highlight", "noparse", "plain", "thread", "email", "user", "mention"), "span"),
    **dict.fromkeys(("center", "centre", "left", "right", "justify", "align", "floatleft", "floatright"), "div"),
    **dict.fromkeys(("spoiler", "sblock", "fieldset", "ooc", "hide"), "details"),
    **dict.fromkeys(("quote", "indent"), "blockquote"),
    **dict.fromkeys(("img", "video", "attach", "media"), "template"),
    **dict.fromkeys(("url", "post"), "a"),
    **dict.fromkeys(("color", "colour"), "b"),
    "code": "div",
    "list": "ul",
    "hr": "span",
}
_SWALLOWS_NEWLINE = {"div", "details", "blockquote", "ul", "ol", "li", "table", "tr", "td", "th"}


class BBToken(NamedTuple):
    """A tag, or the text between two, which has no `name`. A tag's `kind` is text until something pairs it."""

    text: str
    name: str = ""
    raw_option: str = ""
    kind: Literal["text", "open", "close", "lone"] = "text"

    @property
    def has_slash(self) -> bool:
        return self.text.startswith("[/")

    @property
    def option(self) -> str:
        """The `x` of `[url="x"]`."""
        return self.raw_option.strip("\"'“” ")

    def paired_with(self, closing: "BBToken") -> tuple["BBToken", "BBToken"]:
        """Returns this tag and its closing one as a pair, both with this one's option."""
        return self._replace(kind="open"), self._replace(kind="close", text=closing.text)


def tokenize(text: str) -> list[BBToken]:
    """Returns the tags, not yet paired, and the text between them."""
    tokens, position = [], 0
    for tag in _TAG.finditer(text):
        tokens += [BBToken(text[position : tag.start()]), BBToken(tag[0], tag[1].lower(), tag[2] or "")]
        position = tag.end()
    return [token for token in (*tokens, BBToken(text[position:])) if token.text]


def _paired_tokens(text: str) -> list[BBToken]:
    """Pairs each known closing tag with the last open one of its name. Players' pairs may cross each other."""
    tokens = [BBToken(token.text) if len(token.raw_option) > _LONGEST_OPTION else token for token in tokenize(text)]
    unclosed: defaultdict[str, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        if not token.has_slash:
            unclosed[token.name].append(index)
        elif token.name in _ELEMENTS and unclosed[token.name]:
            opening = unclosed[token.name].pop()
            tokens[opening], tokens[index] = tokens[opening].paired_with(token)
    return tokens


def _element(tag: BBToken) -> str:
    return "ol" if tag.name == "list" and tag.raw_option else _ELEMENTS[tag.name]


def _paired_html(tag: BBToken) -> str:
    element, option = _element(tag), escape(tag.option)
    if tag.name in _PRIVATE:
        return PRIVATE_STARTS if tag.kind == "open" else PRIVATE_ENDS
    if tag.kind == "close":
        return f"</{element}>"
    if tag.name == "quote":
        return "<blockquote data-quote>"
    if element == "details":
        return f"<details><summary>{option}</summary>"
    if element == "a" and option:
        return f'<a href="#post{option}">' if tag.name == "post" else f'<a href="{option}">'
    return "<br><span>" if tag.name == "hr" else f"<{element}>"


def _unpaired_html(tag: BBToken) -> str:
    """Returns a tag with no partner as text, unless it is plainly broken formatting, like `[/b]` or `[color=red]`."""
    if tag.name in LONE_TAGS:
        return "" if tag.has_slash else LONE_TAGS[tag.name]
    is_broken = tag.name in _ELEMENTS and tag.name not in _PRIVATE and (tag.has_slash or "=" in tag.text)
    return "" if is_broken else escape(tag.text)


def bbcode_to_html(text: str) -> str:
    parts, after_block = [], False
    for token in _paired_tokens(text):
        if not token.name:
            parts.append(escape(token.text.removeprefix("\n") if after_block else token.text).replace("\n", "<br>"))
        else:
            parts.append(_unpaired_html(token) if token.kind == "text" else _paired_html(token))
        after_block = token.kind != "text" and _element(token) in _SWALLOWS_NEWLINE
    return "".join(parts)
