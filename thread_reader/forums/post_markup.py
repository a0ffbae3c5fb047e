"""Writes a post's body out as the markup that is stored.

Versions of a post are told apart by that markup, so a page that comes in again must give it letter for letter.
"""

import re
from collections.abc import Callable, Iterator
from html import escape
from itertools import islice, pairwise, takewhile

from lxml import etree

from thread_reader.forums.trees import Tag, is_inside

_VOLATILE = re.compile(
    r"(?:\b(?:s|csrfKey|_xfToken)=[0-9a-f]{32}(?:&amp;)?)|(?<=email-protection)#\w+|\bdata-cfemail=\"\w+\""
)
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
_WORD_LISTS = ("class", "rel", "headers", "sandbox")
_KEEP_SPACES = ("pre", "textarea")


def _attribute(name: str, value: str) -> str:
    value = escape(" ".join(value.split()) if name in _WORD_LISTS else value, quote=False)
    if '"' in value and "'" not in value:
        return f" {name}='{value}'"
    return f' {name}="{value.replace(chr(34), "&quot;")}"'


def _text(text: str | None, holder: Tag) -> str:
    """Returns a text as markup. One of nothing but white space shrinks to one character."""
    if not text or holder.tag == "style":
        return text or ""
    if text.strip(" \n\t\r") or holder.tag in _KEEP_SPACES or is_inside(holder, *_KEEP_SPACES):
        return escape(text, quote=False)
    return "\n" if "\n" in text else " "


def _pieces(top: Tag, is_below_body: Callable[[Tag], bool], left_out: Tag | None) -> Iterator[str]:
    """Yields a tag's start, its contents up to the first tag that belongs below a body, and its end."""
    walk, unclosed = etree.iterwalk(top, events=("start", "end", "comment", "pi")), list[Tag]()
    for event, tag in walk:
        if event != "start":
            if unclosed and tag is unclosed[-1]:
                yield f"</{unclosed.pop().tag!s}>"
            if unclosed:
                yield _text(tag.tail, unclosed[-1])
        elif tag is left_out or tag.tag in ("time", "script"):
            walk.skip_subtree()
        elif unclosed and is_below_body(tag):
            yield from (f"</{each.tag!s}>" for each in reversed(unclosed))
            return
        else:
            attributes = "".join([_attribute(*pair) for pair in sorted(tag.items())])
            if tag.tag in _VOID and not (tag.text or len(tag)):
                yield f"<{tag.tag!s}{attributes}/>"
            else:
                unclosed.append(tag)
                yield f"<{tag.tag!s}{attributes}>"
                yield _text(tag.text, tag)


def _spilled(body: Tag, is_below_body: Callable[[Tag], bool], left_out: Tag | None) -> Iterator[str]:
    """Yields the rest of a post whose stray closing tag ended its body early."""
    for level, holder in islice(pairwise((body, *body.iterancestors())), 5):
        tags = list(takewhile(lambda tag: tag is left_out or not is_below_body(tag), level.itersiblings()))
        if any(tag.tail and tag.tail.strip() for tag in (level, *tags)) or any(t.tag in ("br", "p") for t in tags):
            yield _text(level.tail, holder)
            for tag in tags:
                yield from _pieces(tag, lambda _: False, left_out) if isinstance(tag.tag, str) else ()
                yield _text(tag.tail, holder)


def body_markup(body: Tag, is_below_body: Callable[[Tag], bool], left_out: Tag | None = None) -> str:
    """Returns a body's markup, without what changes from load to load or what an unclosed tag drew in from below.

    `is_below_body` knows what the forum puts below a body, such as a signature.
    """
    inside = list(_pieces(body, is_below_body, left_out))[1:-1]
    pieces = (*inside, *_spilled(body, is_below_body, left_out))
    return "".join([_VOLATILE.sub("", each) if "=" in each or "#" in each else each for each in pieces]).strip()
