"""XenForo 2, with the dice boxes of Sufficient Velocity and SpaceBattles."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from html import escape
from typing import TYPE_CHECKING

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
    parse_html,
    split_posts,
    words_of,
)
from thread_reader.forums.viewer import Marks, viewer_of

if TYPE_CHECKING:
    from bs4 import Tag

NAME = "xenforo"
POST = re.compile(r"(?i)<article\b[^<>]{0,1000}?\bid=[\"']?js-post-(\d+)\b")
_VIEWER = Marks(
    member=r"^data-logged-in=true$|^class=p-navgroup(?:--member|-link--user)$|^href=.*[/?]logout/",
    guest=r"^data-logged-in=false$|^class=p-navgroup(?:--guest|-link--logIn)$|^(?:action|href)=.*[/?]login/",
)
_THROW = re.compile(r"(?i)threw (\d+) (\d+)-faced di[c]?e\.?(?:\s*Reason:\s*(.*?)\.?)?\s*Total:\s*(\d+)")


def _is_furniture(tag: Tag) -> bool:
    return has_class(
        tag,
        "message-lastEdit",
        "message-signature",
        "message-footer",
        "message-attachments",
        "js-selectToQuoteEnd",
        "dice_container",
    )


def _roll_line(box: Tag) -> str:
    """A dice box in the shape that other forums print, so that one grammar reads them all."""
    throw = _THROW.search(words_of(box))
    return f"{escape(throw[3] or '')}: ({throw[1]}d{throw[2]})[{throw[4]}]" if throw else ""


def _post(post_id: str, markup: str) -> Post:
    soup = parse_html(markup)
    body = soup.find(class_="bbWrapper")
    if body is None:
        return Post(post_id)
    marker = soup.find(class_="message-lastEdit")
    edited_at = iso_time(marker.find("time")) if marker else None
    heading = soup.find(class_="message-attribution") or soup
    rolls = [
        line
        for box in soup.find_all(class_="dice_container")
        if not box.find_parent("blockquote") and (line := _roll_line(box))
    ]
    member = attribute(soup.find(True, {"data-user-id": True}), "data-user-id")
    return Post(
        id=post_id,
        author=attribute(soup.find("article"), "data-author") or "Guest",
        author_id=member if member != "0" else None,
        posted_at=iso_time(heading.find("time")),
        markup=body_markup(body, _is_furniture)
        + f"<details><summary>Rolls</summary>{'<br>'.join(rolls)}</details>" * bool(rolls),
        edited=marker is not None,
        edited_at=edited_at,
        editor="a moderator" if "moderator" in words_of(marker).lower() else None,
    )


def read(html: str, clock: Clock) -> Page:
    head, fragments = split_posts(html, POST)
    url = canonical(head)
    thread = first_number(r"thread-(\d+)", attribute(head.html, "data-content-key"))
    listed = [first_number(r"^(\d+)$", words_of(item)) or 1 for item in head.find_all(class_="pageNav-page")]
    number = (
        first_number(r"(\d+)", words_of(head.find(class_="pageNav-page--current")))
        or first_number(r"page-(\d+)", url)
        or 1
    )
    served = first_number(r"\btime: *\{\s*now: *(\d{10})\b", html)
    return Page(
        forum=NAME,
        thread_id=str(thread) if thread else address(url or "").thread,
        number=number,
        pages=max((*listed, number)),
        posts=[_post(post_id, markup) for post_id, markup in fragments],
        url=url,
        title=words_of(head.find("h1") or head.find("title")),
        viewer=viewer_of(html, head, _VIEWER),
        served_at=datetime.fromtimestamp(served, UTC) if served else None,
    )
