"""Invision Community 4 and 5, as Myth-Weavers was last seen to use."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from thread_reader.forums.addresses import address
from thread_reader.forums.page import (
    Clock,
    Page,
    Post,
    attribute,
    body_markup,
    canonical,
    first_number,
    has_class,
    iso_time,
    one_of_each,
    parse_html,
    split_posts,
    words_of,
)
from thread_reader.forums.viewer import Marks, viewer_of

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

NAME = "invision"
POST = re.compile(r"(?i)<article\b[^<>]{0,1000}?\sid=[\"']?elComment_(\d{1,18})\b")
_FEED = re.compile(r"(?i)data-role=[\"']?commentFeed")
_VIEWER = Marks(
    member=r"^id=(?:[ec]l?UserLink|elFullNotifications)|^href=.*(?:/logout/|\bdo=logout)|^class=ipsUserNav--member$",
    guest=r"^id=(?:elUserSignIn|elSign[iI]n|elRegisterButton)|^(?:action|href)=.*/login/|^class=ipsUserNav--guest$",
    script=r"\bmemberID: *(\d+)",
)
_MINUTES_AGO = re.compile(r"<time[^>]*datetime=[\"']?([^\"'\s>]+)[^>]*>(?:\s|<[^>]*>)*(\d\d?) minutes? ago")


@dataclass(frozen=True)
class EditHistory:
    """A post's texts with the time from which each stood. The post is known by its author and its time."""

    author: str
    posted_at: datetime
    texts: list[tuple[datetime, str]]


def _is_furniture(tag: Tag) -> bool:
    return tag.get("data-role") == "memberSignature" or has_class(tag, "ipsItemControls", "ipsEntry__footer")


def _quote_data(soup: BeautifulSoup) -> dict[str, Any]:
    try:
        data = json.loads(attribute(soup.find(True, {"data-quotedata": True}), "data-quotedata") or "{}")
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _post(post_id: str, markup: str) -> Post:
    soup = parse_html(markup.partition("</article>")[0])
    body = soup.find(True, {"data-role": "commentContent"})
    if body is None:
        return Post(post_id)
    data = _quote_data(soup)
    stamp = data.get("timestamp")
    posted_at = (
        datetime.fromtimestamp(stamp, UTC)
        if isinstance(stamp, int) and 0 < stamp < 2**33
        else iso_time(soup.find("time"))
    )
    markers = [
        tag
        for tag in soup.find_all(True, {"data-excludequote": True})
        if tag.find("time") and not tag.find_parent("blockquote")
    ]
    marker = markers[-1].extract() if markers else None
    line = words_of(marker.find("strong")) if marker else ""
    reason = words_of(marker).removeprefix(line).replace("(see edit history)", "").strip()
    editor = re.search(r".*? by (.+)", line)
    return Post(
        id=post_id,
        author=str(data.get("username") or words_of(soup.find("h3")) or "Guest"),
        author_id=str(data["userid"]) if data.get("userid") else None,
        posted_at=posted_at,
        edited=marker is not None,
        edited_at=iso_time(marker.find("time")) if marker else None,
        editor=editor[1] if editor else None,
        reason=reason or None,
        markup=body_markup(body, _is_furniture),
    )


def _served_near(html: str) -> datetime | None:
    found = _MINUTES_AGO.search(html)
    try:
        return datetime.fromisoformat(found[1]).astimezone(UTC) + timedelta(minutes=int(found[2])) if found else None
    except ValueError:
        return None


def read(html: str, clock: Clock) -> Page:
    feed = _FEED.search(html)
    # Recommended posts are repeated above the feed.
    before = POST.sub("<article ", html[: feed.start()]) + html[feed.start() :] if feed else html
    head, fragments = split_posts(before, POST)
    url, pager = canonical(head), head.find("ul", class_="ipsPagination")
    active = pager.find(class_=re.compile(r"ipsPagination_+active")) if pager else None
    number = first_number(r"(\d+)", words_of(active)) or first_number(r"\bpage[/=](\d+)", url) or 1
    last = first_number(r"\bpage[/=](\d+)", attribute(head.find("link", rel="last"), "href"))
    per_page = first_number(r"(\d+)", attribute(pager, "data-ipspagination-perpage"))
    feed_id = first_number(r"topic-(\d+)", attribute(head.find(True, {"data-feedid": True}), "data-feedid"))
    return Page(
        forum=NAME,
        thread_id=str(feed_id)
        if feed_id
        else attribute(head.body, "data-pageid") or attribute(head.body, "data-id") or address(url or "").thread,
        number=number,
        pages=max(first_number(r"(\d+)", attribute(pager, "data-pages")) or last or 1, number),
        posts=one_of_each(_post(post_id, markup) for post_id, markup in fragments),
        url=url,
        title=words_of(head.find("h1") or head.find("title")),
        first_position=(number - 1) * (per_page or 0) + 1 if per_page or number == 1 else None,
        viewer=viewer_of(html, head, _VIEWER),
        served_near=_served_near(html),
    )


def read_edit_history(html: str) -> EditHistory | None:
    if not _FEED.search(html) or POST.search(html):
        return None
    entries = []
    for markup in re.split(r"(?i)(?=<article\b)", html)[1:]:
        article = parse_html(markup.partition("</article>")[0])
        at, text = iso_time(article.find("time")), article.find(class_=("ipsType_richText", "ipsRichText"))
        if at and text:
            entries.append((at, words_of(article.find("h3")), body_markup(text, _is_furniture)))
    if len(entries) < 2:
        return None
    posted_at, author, _ = min(entries)
    return EditHistory(author, posted_at, [(at, text) for at, _, text in entries])
