"""vBulletin 4, as on Giant in the Playground."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from thread_reader.forums.addresses import address, joined
from thread_reader.forums.dates import Dates
from thread_reader.forums.page import (
    Clock,
    Page,
    Post,
    attribute,
    body_markup,
    canonical,
    first_number,
    first_of_each,
    has_class,
    parse_html,
    split_posts,
    words_of,
)
from thread_reader.forums.viewer import Marks, viewer_of

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

NAME = "vbulletin"
POST = re.compile(r"(?i)<li\b[^<>]{0,400}?\bid=[\"']?post_(\d+)\b")
_AFTER_POSTS = re.compile(r"<div[^<>]{0,100}id=[\"']?below_postlist")
_FOOTER = re.compile(r"(?s)id=[\"']?footer_time[^>]*>(.{0,400}?)</div>")
_VIEWER = Marks(
    member=r"^href=.*\bdo=logout|^class=(?:isuser|welcomelink)$",
    guest=r"^(?:action|href)=.*(?:\bdo=login|\bregister\.php)|^id=navbar_(?:loginform|username)$|^class=nouser$",
    script=r"\bLOGGEDIN = (\d+)",
)
_EDITOR = re.compile(r"(?:Last edited by|Geändert von) (.+?)\s*(?:;| \()")


def _is_furniture(tag: Tag) -> bool:
    return has_class(tag, "after_content", "postfoot", "lastedited", "signature", "attachments")


def with_marker(post: Post, marker: str, dates: Dates) -> Post:
    """Applies a line like "Last edited by Teasel; Today at 08:11 AM. Reason: typo"."""
    line, *reason = re.split(r"\b(?:Reason|Grund):", marker, maxsplit=1)
    editor = _EDITOR.search(line)
    edited_at, sure = dates.read(line[editor.end() if editor else 0 :])
    return replace(
        post,
        edited=True,
        edited_at=edited_at,
        editor=editor[1] if editor else None,
        reason=reason[0].strip() if reason else None,
        times_sure=post.times_sure and (sure or edited_at is None),
    )


def _post(post_id: str, parts: dict[str, Tag], dates: Dates) -> Post:
    message = parts.get(f"#post_message_{post_id}")
    name = parts.get(".username")
    if message is None or name is None:
        return Post(post_id)
    marker = words_of(parts.get(".lastedited"))
    posted_at, sure = dates.read(words_of(parts.get(".date")))
    profile = attribute(name, "href") or attribute(parts.get(".siteicon_profile"), "href")
    member = first_number(r"(?:members?(?:\.php)?[?/](?:s=\w+&)?(?:u=)?|[?&]u=)(\d+)\b", profile)
    markup = body_markup(message.find(class_="postcontent") or message, _is_furniture)
    post = Post(post_id, words_of(name), str(member) if member else None, posted_at, markup, times_sure=sure)
    return with_marker(post, marker, dates) if marker else post


def _numbers(tag: Tag | None) -> list[int]:
    return [int(re.sub(r"\D", "", figure)) for figure in re.findall(r"\d{1,3}(?:[,.]\d{3})+|\d{1,9}", words_of(tag))]


def _thread_id(head: BeautifulSoup, url: str | None) -> str | None:
    fields = (attribute(field, "value") for field in head.find_all("input", attrs={"name": ("searchthreadid", "t")}))
    links = (address(link).thread for link in (url, attribute(head.select_one(".threadtitle a"), "href")) if link)
    return next((value for value in (*fields, *links) if value and value.isdecimal()), None)


def read(html: str, clock: Clock) -> Page:
    end = _AFTER_POSTS.search(html)
    head, fragments = split_posts(html[: end.start()] if end else html, POST)
    shown = [(post_id, markup) for post_id, markup in fragments if "postbitdeleted" not in markup.partition(">")[0]]
    parts = {post_id: first_of_each(parse_html(markup)) for post_id, markup in shown}
    footer = _FOOTER.search(html)
    dates = Dates(
        words_of(parse_html(footer[1])) if footer else "",
        (words_of(each.get(".date")) for each in parts.values()),
        clock,
    )
    posts = [_post(post_id, each, dates) for post_id, each in parts.items()]
    base, link = attribute(head.find("base"), "href") or "", canonical(head)
    url = joined(base, link) if link else None
    thread_id = _thread_id(head, url)
    if base and thread_id and (url is None or address(url).thread != thread_id):
        url = joined(base, f"showthread.php?t={thread_id}")
    pager = _numbers(head.select_one("#pagination_top .popupctrl"))
    results = _numbers(head.find(id="postpagestats_above"))
    first, last, total = results if len(results) == 3 else (None, None, None)
    number, pages = pager if len(pager) == 2 else (1, 1)
    counted = first is not None and last is not None and len(posts) >= last - first + 1
    return Page(
        forum=NAME,
        thread_id=thread_id,
        number=number,
        pages=pages,
        posts=posts,
        url=url,
        title=words_of(head.find(class_="threadtitle") or head.find("title")),
        total=total,
        first_position=first,
        viewer=viewer_of(html, head, _VIEWER),
        # With neither a count nor a pager, this may be the view of a single post.
        whole=(counted and (len(pager) == 2 or last == total)) or (first is None and len(pager) == 2),
        served_near=dates.served_near,
    )
