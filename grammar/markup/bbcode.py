"""BBCode to HTML. As on a forum, a tag with no partner stays text, so `[I]` can still tag an Intrigue action."""

import re
from collections import defaultdict
from html import escape

from grammar.markup.html import PRIVATE_ENDS, PRIVATE_STARTS

_TAG = re.compile(r"\[(/?)([a-zA-Z]+[1-6]?|\*)(?:[= ]([^\[\]\n]{0,2000}))?\]")
_SAME = {
    "b",
    "i",
    "u",
    "s",
    "strike",
    "del",
    "sub",
    "sup",
    "table",
    "tr",
    "td",
    "th",
    "ul",
    "ol",
    "li",
    "h1",
    "h2",
    "h3",
}
_PRIVATE = ("private", "pvt", "whisper", "secret", "gm", "dm", "gmonly")
_ELEMENTS = {
    **dict.fromkeys(_PRIVATE, "span"),
    **{name: name for name in _SAME},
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


def _partners(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """For each paired tag, by where it starts: the opening tag of its pair."""
    waiting: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    paired = {}
    for tag in tags:
        name = tag[2].lower()
        if not tag[1]:
            waiting[name].append(tag)
        elif waiting[name] and name in _ELEMENTS:
            opening = waiting[name].pop()
            paired[opening.start()] = paired[tag.start()] = opening
    return paired


def _element(opening: re.Match[str]) -> str:
    name = opening[2].lower()
    return "ol" if name == "list" and opening[3] else _ELEMENTS[name]


def _open(opening: re.Match[str]) -> str:
    name, element = opening[2].lower(), _element(opening)
    option = escape((opening[3] or "").strip("\"'“” "))
    if name == "quote":
        return "<blockquote data-quote>"
    if element == "details":
        return f"<details><summary>{option}</summary>"
    if element == "a" and option:
        return f'<a href="#post{option}">' if name == "post" else f'<a href="{option}">'
    return "<br><span>" if name == "hr" else f"<{element}>"


def bbcode_to_html(text: str) -> str:
    tags = list(_TAG.finditer(text))
    paired = _partners(tags)
    parts, position, swallow = [], 0, False
    for tag in [*tags, None]:
        between = text[position : tag.start() if tag else None]
        parts.append(escape(between.removeprefix("\n") if swallow else between).replace("\n", "<br>"))
        if tag is None:
            break
        position, name, opening = tag.end(), tag[2].lower(), paired.get(tag.start())
        swallow = opening is not None and _element(opening) in _SWALLOWS_NEWLINE
        if opening is not None and name in _PRIVATE:
            parts.append(PRIVATE_ENDS if tag[1] else PRIVATE_STARTS)
        elif opening is not None:
            parts.append(f"</{_element(opening)}>" if tag[1] else _open(opening))
        elif name in ("*", "hr"):
            parts.append("" if tag[1] else "<li>" if name == "*" else "<hr>")
        elif name in _PRIVATE or not (name in _ELEMENTS and (tag[1] or "=" in tag[0])):
            parts.append(escape(tag[0]))
    return "".join(parts)
