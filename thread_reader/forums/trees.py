"""Parses a piece of a forum's page with lxml, and looks things up in it. Each getter takes None for a missing tag."""

import re
from datetime import UTC, datetime

from lxml import etree

from grammar.markup.elements import CONTROL

Tag = etree._Element
# The parser would put whatever follows one of these into a second document.
_PAGE_END = re.compile(r"(?i)</(?:body|html)\s*>")
_VISIBLE_TEXT = etree.XPath(".//text()[not(parent::script or parent::style)]", smart_strings=False)


def parse_html(markup: str) -> Tag:
    """Returns the <html> of some markup. What follows a tag 2,048 levels deep is dropped."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root = etree.fromstring(CONTROL.sub(" ", _PAGE_END.sub("", markup)).encode(), parser)
    return etree.Element("html") if root is None else root


def first(tag: Tag | None, path: str) -> Tag | None:
    """Returns the first tag inside another that fits a path such as "*[@id='top']"."""
    return None if tag is None else tag.find(f".//{path}")


def has_class(tag: Tag, *names: str) -> bool:
    return (classes := tag.get("class")) is not None and any(name in names for name in classes.split())


def with_class(tag: Tag | None, *names: str) -> Tag | None:
    """Returns the first tag inside another that has one of the classes."""
    return None if tag is None else next((each for each in tag.iterdescendants("*") if has_class(each, *names)), None)


def index_tags(root: Tag) -> dict[str, Tag]:
    """Returns the first tag for each ".class" and "#id". It walks the tree once, where each look-up would do so."""
    found: dict[str, Tag] = {}
    for tag in root.iter("*"):
        found.setdefault(f"#{tag.get('id')}", tag)
        for name in tag.get("class", "").split():
            found.setdefault(f".{name}", tag)
    return found


def is_inside(tag: Tag, *names: str) -> bool:
    return next(tag.iterancestors(*names), None) is not None


def attribute(tag: Tag | None, name: str) -> str | None:
    return None if tag is None else tag.get(name)


def words_of(*tags: Tag | None) -> str:
    """Returns the text of the first of the tags that is there, with single spaces."""
    tag = next((tag for tag in tags if tag is not None), None)
    texts = () if tag is None else _VISIBLE_TEXT(tag)
    return " ".join(" ".join(texts).split())


def iso_time(tag: Tag | None, name: str = "datetime") -> datetime | None:
    try:
        moment = datetime.fromisoformat(attribute(tag, name) or "")
    except ValueError:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else None
