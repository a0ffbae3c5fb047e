"""Tells a whole page from one that was cut short."""

import re
from html.parser import HTMLParser

_END = re.compile(r"(?i)</(?:html|body)\s*>")
_CLOSED = re.compile(r"(?i)</(?:div|footer|main)>")
_BOXES = frozenset(("div", "ol", "article", "section", "main", "blockquote"))


class _Nesting(HTMLParser):
    """Counts the elements that are open, of those kinds whose end tag is never left out."""

    depth = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.depth += tag in _BOXES

    def handle_endtag(self, tag: str) -> None:
        self.depth -= tag in _BOXES


def reaches_its_end(html: str, first_post: int = 0, last_post: int = 0) -> bool:
    """Returns whether the page goes on past its posts, of which the first and the last start at these places.

    SingleFile leaves out </body> and </html>, as HTML allows. Then what holds the posts must be seen to close.
    """
    if _END.search(html, last_post):
        return True
    nesting = _Nesting()
    nesting.feed(html[:first_post])
    enclosed = nesting.depth > 0 if first_post else bool(_CLOSED.search(html[-2000:]))
    nesting.feed(html[first_post:])
    return enclosed and nesting.depth == 0
