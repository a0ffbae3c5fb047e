"""Turns a post's HTML into a body. The caller's recognizer names a forum's own quote and spoiler markup."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from grammar.markup.body import CELL_BREAK, CROSSES, TICKS, Body, Line, Link, Span
from grammar.markup.elements import MAX_NESTING, Element, TooDeepError, parse_elements


class Markup(Enum):
    """What a forum's element stands for. A quote is `HIDDEN`."""

    HIDDEN = auto()
    SPOILER = auto()
    SPOILER_TITLE = auto()


Recognizer = Callable[[Element], Markup | None]

_HIDDEN = {
    *("script", "style", "template", "noscript", "head", "title"),
    *("button", "select", "textarea", "svg", "rt", "rp"),
}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr", "pre", "hr", "center", "caption"),
    *("blockquote", "details", "summary", "fieldset", "legend", "section", "article", "figure"),
}
_EMPHASIS = _HEADINGS | {"b", "strong", "u", "th", "legend"}
_TYPED_SMILEYS = ("8)", "B)")
_RESULT_MARKS = frozenset(TICKS + CROSSES)
_STRUCK = {"s", "strike", "del"}
_BOLD_STYLE = re.compile(r"font-weight:\s*(bold|[6-9]00)|underline|(?<![-\w])color:")
_INVISIBLE = re.compile("[\u200b\u200c\u200d\u2060\ufeff\u00ad\ufe0f\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\x00]")
_SPACE = re.compile(r"\s{2,}|[^\S ]")
_SPOILER_LABEL = re.compile(r"(?i)^(?:spoiler\b:?|reveal hidden contents)\s*")
_PRIVATE_CLASS = re.compile(r"(?i)private|whisper|secret|\b[gd]m[-_]?only")
# A page, or a paste with no closing tag, can show the tag itself.
_PRIVATE_TAG = re.compile(r"(?i)\[(?:private|whisper)[= ][^\]]{0,200}\]|\[private\]|(\[/(?:private|whisper)\])")
_TAG = re.compile(r"<[^<>]+>|\[[^\[\]]+\]")
# Typed tags can be nested in any order, so these stand alone and hold for all that follows them.
PRIVATE_STARTS, PRIVATE_ENDS = '<span data-mark="starts"></span>', '<span data-mark="ends"></span>'
QUOTE_MAY_GO_ON, QUOTE_ENDS = '<span data-mark="quote"></span>', '<span data-mark="unquote"></span>'


def may_mark_private(markup: str) -> bool:
    """Returns false, without parsing it, for markup that surely marks no text as private."""
    return PRIVATE_STARTS in markup or any(_PRIVATE_CLASS.search(tag) for tag in _TAG.findall(markup))


def _standard_markup(tag: Element) -> Markup | None:
    if tag.name in ("details", "fieldset"):
        return Markup.SPOILER
    if tag.name in ("summary", "legend"):
        return Markup.SPOILER_TITLE
    return Markup.HIDDEN if tag.name == "blockquote" and "data-quote" in tag.attributes else None


class _Style(NamedTuple):
    emphasis: bool = False
    struck: bool = False
    href: str | None = None
    spoilers: tuple[int, ...] = ()
    title: bool = False
    depth: int = 0
    in_row: bool = False
    preformatted: bool = False
    private: bool = False
    counter: Iterator[int] | None = None


_PLAIN = _Style()


class _LineBuilder:
    """Collects runs of styled text into lines."""

    def __init__(self) -> None:
        self.done: list[Line] = []
        self.gap = False
        self.marker = ""
        self.in_private_tag = False
        self.marks: Counter[str] = Counter()
        self._start_line()

    def _start_line(self) -> None:
        self.text = ""
        self.struck = ""
        self.links: list[Link] = []
        self.emphasis: list[Span] = []
        self.private: list[Span] = []
        self.style = _PLAIN

    def write(self, raw: str, style: _Style) -> None:
        is_clean = raw.isascii() and raw.isprintable() and "  " not in raw
        text = raw if is_clean else _SPACE.sub(" ", unicodedata.normalize("NFC", _INVISIBLE.sub("", raw)))
        if style.struck:
            self.struck += text
            return
        if not self.text or self.text.endswith(" "):
            text = text.lstrip()
        if not text:
            return
        if opens_line := not self.text:
            self.style, self.text, self.marker = style, self.marker, ""
        start, self.text = len(self.text), self.text + text
        if style.emphasis:
            self.emphasis.append((start, len(self.text)))
        if style.href is not None:
            self.add_link(style.href, start)
        if style.private or self.marks["starts"] > self.marks["ends"]:
            self.private.append((0 if opens_line else start, len(self.text)))

    def _tagged_private(self, text: str) -> Iterator[Span]:
        """Yields the parts of a line between private tags that were left as text. One that is not closed runs on."""
        start = 0
        for tag in _PRIVATE_TAG.finditer(text) if "[" in text else ():
            if tag[1] and self.in_private_tag:
                yield start, tag.end()
            elif not self.in_private_tag:
                start = tag.start()
            self.in_private_tag = not tag[1]
        if self.in_private_tag:
            yield start, len(text)

    def add_link(self, href: str, start: int) -> None:
        if self.links and self.links[-1].href == href and self.links[-1].end == start:
            start = self.links.pop().start
        self.links.append(Link(start, len(self.text), href))

    def end_line(self, blank_is_gap: bool = False) -> None:
        text = self.text.rstrip()
        if self.style.title:
            text, self.emphasis = _SPOILER_LABEL.sub("", text), []
            self.private = [(0, len(text))] if self.private else []
        if text or self.links or self.struck.strip():
            style = self.style
            self.done.append(
                Line(
                    text=text,
                    links=tuple(self.links),
                    emphasis=tuple(self.emphasis),
                    struck=self.struck.strip(),
                    spoilers=style.spoilers,
                    spoiler_title=style.title,
                    depth=style.depth,
                    after_gap=self.gap,
                    private=(*self.private, *self._tagged_private(text)),
                    may_be_quoted=self.marks["quote"] > self.marks["unquote"],
                )
            )
            self.gap = False
        elif blank_is_gap:
            self.gap = True
        self._start_line()


class _Walker:
    def __init__(self, recognize: Recognizer) -> None:
        self.recognize = recognize
        self.lines = _LineBuilder()
        self.spoilers = 0

    def walk(self, node: Element | str, style: _Style, nesting: int) -> None:
        if isinstance(node, Element):
            if nesting > MAX_NESTING:
                raise TooDeepError
            self._walk_element(node, style, nesting)
        else:
            first, *rest = node.split("\n") if style.preformatted else [node]
            self.lines.write(first, style)
            for text in rest:
                self.lines.end_line(blank_is_gap=True)
                self.lines.write(text, style)

    def _walk_element(self, tag: Element, outer: _Style, nesting: int) -> None:
        markup = self.recognize(tag) or _standard_markup(tag)
        block = tag.name in _BLOCKS or markup in (Markup.SPOILER, Markup.SPOILER_TITLE)
        if block or tag.name == "br":
            self._break_line(outer, blank_is_gap=tag.name in ("br", "hr"))
        if markup is Markup.HIDDEN or (markup is None and tag.name in _HIDDEN) or tag.name == "br":
            return
        style = self._style_inside(tag, markup, outer)
        self._write_opening(tag, style)
        written = len(self.lines.done)
        for child in tag.children:
            self.walk(child, style, nesting + 1)
        if block:
            self._break_line(outer, blank_is_gap=tag.name == "p" and written == len(self.lines.done))
        if tag.name == "li":
            self.lines.marker = ""

    def _break_line(self, style: _Style, blank_is_gap: bool) -> None:
        if style.in_row:
            self.lines.write(" ", style)
        else:
            self.lines.end_line(blank_is_gap)

    def _write_opening(self, tag: Element, style: _Style) -> None:
        """Writes what an element itself shows: a bullet, a break between cells, a pictured tick or an embed's link."""
        if mark := tag.attributes.get("data-mark"):
            self.lines.marks[mark] += 1
        elif tag.name == "li":
            self.lines.marker = f"{next(style.counter)}. " if style.counter else "• "
        elif tag.name in ("td", "th") and style.in_row and self.lines.text:
            self.lines.write(CELL_BREAK, style._replace(href=None, struck=False))
        elif tag.name == "img" and (alt := tag.attributes.get("alt")) in _TYPED_SMILEYS:
            # In "(region 8)", the forum has made a smiley of the figure and the bracket.
            if self.lines.text.count("(") > self.lines.text.count(")"):
                self.lines.write(str(alt), style)
        elif tag.name == "img" and (tick := tag.attributes.get("alt", "")[:1]) in _RESULT_MARKS:
            self.lines.write(tick, style)
        elif tag.name == "iframe" and not style.struck:
            self.lines.style = self.lines.style if self.lines.text else style
            self.lines.add_link(
                tag.attributes.get("data-embed-src") or tag.attributes.get("src", ""), len(self.lines.text)
            )

    def _style_inside(self, tag: Element, markup: Markup | None, style: _Style) -> _Style:
        css = tag.attributes.get("style", "").lower()
        if tag.name in _STRUCK or "line-through" in css:
            style = style._replace(struck=True)
        is_coloured = tag.name == "font" and "color" in tag.attributes
        if tag.name in _EMPHASIS or is_coloured or (css and _BOLD_STYLE.search(css)):
            style = style._replace(emphasis=True)
        if tag.attributes and _PRIVATE_CLASS.search(" ".join(_labels(tag))):
            style = style._replace(private=True)
        if markup is Markup.SPOILER:
            self.spoilers += 1
            return style._replace(spoilers=(*style.spoilers, self.spoilers))
        if markup is Markup.SPOILER_TITLE:
            return style._replace(title=True)
        if tag.name == "a" and "href" in tag.attributes:
            return style._replace(href=tag.attributes["href"])
        if tag.name in ("ul", "ol"):
            start = tag.attributes.get("start", "")
            first = int(start) if start.isdecimal() and len(start) < 4 else 1
            return style._replace(depth=style.depth + 1, counter=count(first) if tag.name == "ol" else None)
        if tag.name == "blockquote":
            return style._replace(depth=style.depth + 1)
        if tag.name == "tr":
            return style._replace(in_row=not _is_layout(tag))
        return style._replace(preformatted=True) if tag.name == "pre" else style


def _labels(tag: Element) -> Iterator[str]:
    """Yields what the forum calls an element: its classes, its role and the names of its attributes."""
    yield from tag.attributes
    yield from (tag.attributes.get(name, "") for name in ("class", "data-role"))


def _is_layout(row: Element) -> bool:
    """Whether a table's row only frames a post: it has one cell, or a cell with a list or many lines."""
    cells = [cell for cell in row.elements if cell.name in ("td", "th")]
    inside = (Counter(element.name for element in cell.descendants()) for cell in cells)
    return len(cells) < 2 or any(n["ul"] or n["ol"] or n["table"] or n["br"] + n["p"] > 2 for n in inside)


def body_from_html(markup: str, recognize: Recognizer = _standard_markup) -> Body:
    walker = _Walker(recognize)
    walker.walk(parse_elements(f"<div>{markup}</div>"), _PLAIN, 0)
    walker.lines.end_line()
    return Body(tuple(walker.lines.done))
