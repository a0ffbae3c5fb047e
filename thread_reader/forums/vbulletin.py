"""vBulletin 4, as on Giant in the Playground."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from thread_reader.forums.addresses import joined, member_number, thread_number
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
    oldest_first,
    one_of_each,
    parse_html,
    split_posts,
    without_pinned,
    words_of,
)
from thread_reader.forums.viewer import Marks, viewer_of

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

NAME = "vbulletin"
POST = re.compile(r"(?i)<li\b[^<>]{0,400}?\sid=[\"']?post_(\d{1,18})\b")
_NEXT_ITEM = re.compile(r"(?i)<li\b[^<>]{0,400}?\b(?:postbitlegacy|postbitim|postcontainer)\b")
_AFTER_POSTS = re.compile(r"<div[^<>]{0,100}id=[\"']?below_postlist")
_FOOTER = re.compile(r"(?s)id=[\"']?footer_time[^>]*>(.{0,400}?)</div>")
_VIEWER = Marks(
    member=r"^href=.*\bdo=logout|^class=(?:isuser|welcomelink)$",
    guest=r"^(?:action|href)=.*(?:\bdo=login|\bregister\.php)|^id=navbar_(?:loginform|username)$|^class=nouser$",
    script=r"\bLOGGEDIN = (\d+)",
)
_TOOL = re.compile(r"(?:printthread|sendmessage|subscription|newreply)\.php\?(?:\S*&)?t=(\d+)")
_REASON = re.compile(r"\b(?:Reason|Grund):")
_EDITOR = re.compile(r"(?:Last edited by|Geändert von) (.+?)\s*(?:;| \()")


def _is_furniture(tag: Tag) -> bool:
    return has_class(tag, "after_content", "postfoot", "lastedited", "signature", "attachments")


def with_marker(post: Post, marker: str, dates: Dates) -> Post:
    """Applies a line like "Last edited by Teasel; Today at 08:11 AM. Reason: typo"."""
    line, *reason = _REASON.split(marker, maxsplit=1)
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
    member = (member_number(profile or "") or "").lstrip("0") or first_number(r"[?&]u=(\d+)\b", profile)
    markup = body_markup(message.find(class_="postcontent") or message, _is_furniture)
    post = Post(post_id, words_of(name), str(member) if member else None, posted_at, markup, times_sure=sure)
    return with_marker(post, marker, dates) if marker else post


def _numbers(tag: Tag | None) -> list[int]:
    return [int(re.sub(r"\D", "", figure)) for figure in re.findall(r"\d{1,3}(?:[,.]\d{3})+|\d{1,9}", words_of(tag))]


def _thread_id(head: BeautifulSoup, url: str | None) -> str | None:
    """Where addresses are rewritten, the thread's tools still have its number in theirs."""
    fields = (attribute(field, "value") for field in head.find_all("input", attrs={"name": ("searchthreadid", "t")}))
    tools = (found[1] for link in head.find_all("a", href=_TOOL) if (found := _TOOL.search(str(link["href"]))))
    links = (thread_number(link) for link in (url, attribute(head.select_one(".threadtitle a"), "href")) if link)
    return next((value for value in (*fields, *tools, *links) if value and value.isdecimal()), None)


def _items(fragments: list[tuple[str, str]]) -> list[tuple[str, dict[str, Tag]]]:
    """Returns the parts of each post that is not deleted, without any advert that follows it."""
    items = []
    for post_id, markup in fragments:
        if "postbitdeleted" not in markup.partition(">")[0]:
            following = _NEXT_ITEM.search(markup, 1)
            items.append((post_id, first_of_each(parse_html(markup[: following.start() if following else None]))))
    return items


def _position(parts: dict[str, Tag]) -> int | None:
    return first_number(r"#(\d+)", words_of(parts.get(".posthead")))


def _dates(html: str, items: list[tuple[str, dict[str, Tag]]], clock: Clock) -> Dates:
    footer = _FOOTER.search(html)
    shown = [words_of(parts.get(".date")) for _, parts in items]
    markers = (_REASON.split(words_of(parts.get(".lastedited")))[0] for _, parts in items)
    return Dates(
        words_of(parse_html(footer[1])) if footer else "",
        shown[oldest_first([post_id for post_id, _ in items])],
        clock,
        edits=[(made, _EDITOR.sub("", marker)) for made, marker in zip(shown, markers, strict=True) if marker],
    )


def read(html: str, clock: Clock) -> Page:
    end = _AFTER_POSTS.search(html)
    head, fragments = split_posts(html[: end.start()] if end else html, POST)
    base, link = attribute(head.find("base"), "href") or "", canonical(head)
    url = own_url = joined(base, link) if link else None
    thread_id = _thread_id(head, url)
    if base and thread_id and (url is None or thread_number(url) != thread_id):
        url = joined(base, f"showthread.php?t={thread_id}")
    pager = _numbers(head.select_one("#pagination_top .popupctrl"))
    results = _numbers(head.find(id="postpagestats_above"))
    first, last, total = results if len(results) == 3 else (None, None, None)
    number, pages = pager if len(pager) == 2 else (1, 1)
    items = _items(fragments)
    dates = _dates(html, items, clock)
    posts = one_of_each(_post(post_id, parts, dates) for post_id, parts in items)
    if first is not None and last is not None and len(posts) > last - first + 1:
        # More posts than the page counts: an advert has neither a member for an author nor a place in the thread.
        placed = {post_id for post_id, parts in items if _position(parts)}
        own = [post for post in posts if post.author_id or post.id in placed or post.markup is None]
        posts = own if len(own) >= last - first + 1 else posts
    posts = without_pinned(posts, number, [post_id for post_id, parts in items[:1] if _position(parts) == 1])
    # Where the newest post comes first, "Results 1 to 30" are not the thread's first thirty.
    in_order = oldest_first([post.id for post in posts]).step == 1 and not (
        len(items) == 1 and _position(items[0][1]) not in (None, first)
    )
    counted = first is not None and last is not None and len(posts) >= last - first + 1
    return Page(
        forum=NAME,
        thread_id=thread_id,
        number=number,
        pages=pages,
        posts=posts,
        url=url,
        canonical=own_url,
        title=words_of(head.find(class_="threadtitle") or head.find("title")),
        total=total,
        first_position=first if in_order else None,
        viewer=viewer_of(html, head, _VIEWER),
        # With neither a count nor a pager, this may be the view of a single post.
        whole=(counted and (len(pager) == 2 or last == total)) or (first is None and len(pager) == 2),
        served_near=dates.served_near,
    )
