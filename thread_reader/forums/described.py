"""A forum that the GM describes with CSS selectors in the config."""

import re
from dataclasses import dataclass
from datetime import datetime

from bs4 import Tag

from thread_reader.errors import NotAThreadError
from thread_reader.forums import scraping, trees
from thread_reader.forums.completeness import reaches_its_end
from thread_reader.forums.dates import PageDates, zone_in
from thread_reader.forums.page import Clock, Page, Post
from thread_reader.forums.post_markup import body_markup
from thread_reader.forums.scraping import first_number
from thread_reader.forums.selecting import parse_soup
from thread_reader.forums.trees import attribute, first, iso_time, parse_html, words_of

NAME = "described"
# With "[ DST ]" after it, the offset is that of the winter and does not say what is shown.
_ZONE = re.compile(r"(?i)all times are ((?:GMT|UTC)(?: ?[+-] ?\d+(?:[.:]\d+)?)?)(?: hours?)?( \[ DST)?")


@dataclass(frozen=True)
class Selectors:
    """The keys under [forum] in the config. All but `id_attribute` are CSS selectors."""

    post: str
    author: str
    time: str
    body: str
    id_attribute: str = "id"
    edited: str | None = None
    ignore: str | None = None
    page_links: str | None = None
    current_page: str | None = None


def _alone(selected: Tag | None) -> trees.Tag | None:
    """Returns what a selector found as a tree of its own, of the kind that the other adapters read."""
    return None if selected is None else first(parse_html(f"<body>{selected}"), "body/*")


def _time_text(tag: trees.Tag | None) -> str:
    return f"{attribute(tag, 'title') or ''} {words_of(tag)}"


def _post_id(number: int, tag: Tag, selectors: Selectors) -> str:
    post_id = first_number(r"(\d+)\D*$", attribute(_alone(tag), selectors.id_attribute))
    if post_id is None:
        raise NotAThreadError(
            f"Post {number} of the page has no number in its “{selectors.id_attribute}”; "
            "set `id_attribute` under [forum] in the config."
        )
    return str(post_id)


def _time(tag: trees.Tag | None, dates: PageDates) -> tuple[datetime | None, bool]:
    exact = iso_time(tag) or iso_time(first(tag, "time"))
    return (exact, True) if exact else dates.read(_time_text(tag))


def _post(number: int, tag: Tag, selectors: Selectors, dates: PageDates) -> Post:
    def part(name: str) -> Tag:
        if found := tag.select_one(getattr(selectors, name)):
            return found
        raise NotAThreadError(
            f"In post {number} of the page, nothing matches `{name}` under [forum] in the config; mend that selector."
        )

    author, (posted_at, sure), body = words_of(_alone(part("author"))), _time(_alone(part("time")), dates), part("body")
    marker = tag.select_one(selectors.edited) if selectors.edited else None
    edited_at = _time(_alone(marker.extract()), dates)[0] if marker else None
    for ignored in body.select(selectors.ignore) if selectors.ignore else ():
        ignored.extract()
    post_id, own = _post_id(number, tag, selectors), _alone(body)
    markup = "" if own is None else body_markup(own, lambda _: False)
    return Post(post_id, author, None, posted_at, markup, marker is not None, edited_at, times_sure=sure)


def _stated_zone(soup: Tag, posts: list[Tag], clock: Clock) -> str:
    """Returns the footer's words on the forum's zone, unless that is the game's, whose summer time is known."""
    own = {id(text) for post in posts for text in post.strings}
    found = _ZONE.search(" ".join(" ".join(text for text in soup.strings if id(text) not in own).split()))
    stated = zone_in(found[1]) if found and not found[2] else None
    differs = stated and (not clock.zone or stated.utcoffset(None) != clock.now.astimezone(clock.zone).utcoffset())
    return found[1] if found and differs else ""


def read(html: str, clock: Clock, selectors: Selectors) -> Page:
    soup, page = parse_soup(html), parse_html(html)
    tags = soup.select(selectors.post)
    ids = [_post_id(position, tag, selectors) for position, tag in enumerate(tags, 1)]
    shown = [_time_text(_alone(tag.select_one(selectors.time))) for tag in tags]
    # The GM who describes a forum also sets the game's zone, so times in it are taken as meant.
    dates = PageDates(_stated_zone(soup, tags, clock), shown[scraping.oldest_first(ids)], clock, zone_is_known=True)
    url = scraping.canonical(page)
    current = words_of(_alone(soup.select_one(selectors.current_page))) if selectors.current_page else ""
    number = first_number(r"(\d+)", current) or first_number(r"\bpage[-/=](\d+)", url) or 1
    links = soup.select(selectors.page_links) if selectors.page_links else ()
    listed = [first_number(r"^(\d+)$", words_of(_alone(link))) or 1 for link in links]
    first_post = html.find(attribute(_alone(tags[0]), selectors.id_attribute) or "") if tags else 0
    return Page(
        forum=NAME,
        thread_id=None,
        number=number,
        pages=max((*listed, number)),
        posts=scraping.unique_posts(_post(position, tag, selectors, dates) for position, tag in enumerate(tags, 1)),
        url=url,
        title=words_of(first(page, "title")),
        # Without the pager, or the page's end, a post that is not here may simply be elsewhere.
        whole=bool(selectors.page_links and selectors.current_page and tags and reaches_its_end(html, first_post)),
    )
