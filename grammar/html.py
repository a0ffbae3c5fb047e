"""HTML to a body. A forum's own quote and spoiler markup is named by the caller."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

from grammar.body import CELL_BREAK, Body, Line, Link

MAX_NESTING = 200


class TooDeepError(ValueError):
    pass


class Markup(Enum):
    HIDDEN = auto()
    SPOILER = auto()
    SPOILER_TITLE = auto()


Recognizer = Callable[[Tag], Markup | None]

_HIDDEN = {"script", "style", "template", "noscript", "head", "title", "button", "select", "textarea", "svg"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr", "pre", "hr", "center", "caption"),
    *("blockquote", "details", "summary", "fieldset", "legend", "section", "article", "figure"),
}
_EMPHASIS = _HEADINGS | {"b", "strong", "u", "th", "legend"}
_STRUCK = {"s", "strike", "del"}
_BOLD_STYLE = re.compile(r"font-weight:\s*(bold|[6-9]00)|underline|(?<![-\w])color:")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\u00ad\ufe0f\u200e\u200f\x00"))
_CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_SPACE = re.compile(r"\s+")
_SPOILER_LABEL = re.compile(r"(?i)^(?:spoiler\b:?|reveal hidden contents)\s*")


def parse_html(markup: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        # bs4 second-guesses markup that looks like an address or like XML, as a post may.
        warnings.simplefilter("ignore")
        return BeautifulSoup(_CONTROL.sub(" ", markup), "lxml")


def standard_markup(tag: Tag) -> Markup | None:
    if tag.name in ("details", "fieldset"):
        return Markup.SPOILER
    if tag.name in ("summary", "legend"):
        return Markup.SPOILER_TITLE
    return Markup.HIDDEN if tag.name == "blockquote" and tag.has_attr("data-quote") else None


@dataclass(frozen=True)
class _Style:
    emphasis: bool = False
    struck: bool = False
    href: str | None = None
    spoilers: tuple[int, ...] = ()
    title: bool = False
    depth: int = 0
    in_row: bool = False
    preformatted: bool = False
    counter: Iterator[int] | None = None


class _Lines:
    """Collects runs of styled text into lines."""

    def __init__(self) -> None:
        self.done: list[Line] = []
        self.gap = False
        self.marker = ""
        self._start()

    def _start(self) -> None:
        self.text = ""
        self.struck = ""
        self.links: list[Link] = []
        self.emphasis: list[tuple[int, int]] = []
        self.style = _Style()

    def write(self, raw: str, style: _Style) -> None:
        text = _SPACE.sub(" ", unicodedata.normalize("NFC", raw.translate(_INVISIBLE)))
        if style.struck:
            self.struck += text
            return
        if not self.text or self.text.endswith(" "):
            text = text.lstrip()
        if not text:
            return
        if not self.text:
            self.style, self.text, self.marker = style, self.marker, ""
        start, self.text = len(self.text), self.text + text
        if style.emphasis:
            self.emphasis.append((start, len(self.text)))
        if style.href is not None:
            self.link(style.href, start)

    def link(self, href: str, start: int) -> None:
        if self.links and self.links[-1].href == href and self.links[-1].end == start:
            start = self.links.pop().start
        self.links.append(Link(start, len(self.text), href))

    def end_line(self, blank_is_gap: bool = False) -> None:
        text = self.text.rstrip()
        if self.style.title:
            text, self.emphasis = _SPOILER_LABEL.sub("", text), []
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
                )
            )
            self.gap = False
        elif blank_is_gap:
            self.gap = True
        self._start()


class _Walker:
    def __init__(self, recognize: Recognizer) -> None:
        self.recognize = recognize
        self.lines = _Lines()
        self.spoilers = 0

    def walk(self, node: PageElement, style: _Style, nesting: int) -> None:
        if isinstance(node, Tag):
            if nesting > MAX_NESTING:
                raise TooDeepError(f"its formatting is nested more than {MAX_NESTING} levels deep")
            self._tag(node, style, nesting)
        elif type(node) is NavigableString:
            first, *rest = node.split("\n") if style.preformatted else [str(node)]
            self.lines.write(first, style)
            for text in rest:
                self.lines.end_line(blank_is_gap=True)
                self.lines.write(text, style)

    def _tag(self, tag: Tag, outer: _Style, nesting: int) -> None:
        markup = self.recognize(tag) or standard_markup(tag)
        block = tag.name in _BLOCKS or markup in (Markup.SPOILER, Markup.SPOILER_TITLE)
        if block or tag.name == "br":
            self._break(outer, blank_is_gap=tag.name in ("br", "hr"))
        if markup is Markup.HIDDEN or (markup is None and tag.name in _HIDDEN):
            return
        style = self._style(tag, markup, outer)
        self._open(tag, style)
        written = len(self.lines.done)
        for child in tag.children:
            self.walk(child, style, nesting + 1)
        if block:
            self._break(outer, blank_is_gap=tag.name == "p" and written == len(self.lines.done))
        if tag.name == "li":
            self.lines.marker = ""

    def _break(self, style: _Style, blank_is_gap: bool) -> None:
        if style.in_row:
            self.lines.write(" ", style)
        else:
            self.lines.end_line(blank_is_gap)

    def _open(self, tag: Tag, style: _Style) -> None:
        if tag.name == "li":
            self.lines.marker = f"{next(style.counter)}. " if style.counter else "• "
        elif tag.name in ("td", "th") and style.in_row and self.lines.text:
            self.lines.write(CELL_BREAK, replace(style, href=None, struck=False))
        elif tag.name == "iframe" and not style.struck:
            self.lines.style = self.lines.style if self.lines.text else style
            self.lines.link(str(tag.get("data-embed-src") or tag.get("src") or ""), len(self.lines.text))

    def _style(self, tag: Tag, markup: Markup | None, style: _Style) -> _Style:
        css = str(tag.get("style", "")).lower()
        if tag.name in _STRUCK or "line-through" in css:
            style = replace(style, struck=True)
        if tag.name in _EMPHASIS or _BOLD_STYLE.search(css) or (tag.name == "font" and tag.has_attr("color")):
            style = replace(style, emphasis=True)
        if markup is Markup.SPOILER:
            self.spoilers += 1
            return replace(style, spoilers=(*style.spoilers, self.spoilers))
        if markup is Markup.SPOILER_TITLE:
            return replace(style, title=True)
        if tag.name == "a" and tag.has_attr("href"):
            return replace(style, href=str(tag["href"]))
        if tag.name in ("ul", "ol"):
            start = str(tag.get("start", ""))
            first = int(start) if start.isdecimal() and len(start) < 4 else 1
            return replace(
                style, depth=style.depth + 1, counter=iter(range(first, 10**9)) if tag.name == "ol" else None
            )
        if tag.name == "blockquote":
            return replace(style, depth=style.depth + 1)
        if tag.name == "tr":
            return replace(style, in_row=not _is_layout(tag))
        return replace(style, preformatted=True) if tag.name == "pre" else style


def _is_layout(row: Tag) -> bool:
    """A cell that holds a list or many lines frames a post; it is not a column of data."""
    cells = row.find_all(("td", "th"), recursive=False)
    return len(cells) < 2 or any(
        cell.find(("ul", "ol", "table")) or len(cell.find_all(("br", "p"), limit=3)) > 2 for cell in cells
    )


def body_from_html(markup: str, recognize: Recognizer = standard_markup) -> Body:
    walker = _Walker(recognize)
    walker.walk(parse_html(f"<div>{markup}</div>"), _Style(), 0)
    walker.lines.end_line()
    return Body(tuple(walker.lines.done))
