"""Parses a post's HTML into a bare tree of elements, which is far quicker to build than BeautifulSoup's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lxml import etree

CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
MAX_NESTING = 200
# Even in a quote. A page's parser drops all that follows a tag about twice as deep, so such a post may lack its end.
_MAX_DEPTH = 1000


class TooDeepError(ValueError):
    """A post's formatting is nested past `MAX_NESTING`."""

    def __init__(self) -> None:
        super().__init__(f"its formatting is nested more than {MAX_NESTING} levels deep")


@dataclass(eq=False, slots=True)
class Element:
    name: str
    attributes: Mapping[str, str]
    children: list["Element | str"] = field(default_factory=list)

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    def descendants(self) -> Iterator["Element"]:
        """Yields every element inside this one, in no particular order."""
        waiting = self.elements
        while waiting:
            yield (element := waiting.pop())
            waiting += element.elements


class _Builder:
    """Builds the tree from the parser's events. lxml's own tree would silently drop what is nested too deep."""

    def __init__(self) -> None:
        self._open = [Element("", {})]

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise TooDeepError
        self._open[-1].children.append(element := Element(name, attributes))
        self._open.append(element)

    def end(self, _: str) -> None:
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        children = self._open[-1].children
        if children and isinstance(children[-1], str):
            children[-1] += text
        else:
            children.append(text)

    def close(self) -> Element:
        return self._open[0]


def parse_elements(markup: str) -> Element:
    # The stubs want every one of a target's methods, though all are optional.
    parser = etree.HTMLParser(target=_Builder(), recover=True)  # type: ignore[call-overload]
    parser.feed(CONTROL.sub(" ", markup))
    root: Element = parser.close()
    return root
