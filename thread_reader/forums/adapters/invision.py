"""Invision Community 4 and 5, as Myth-Weavers was last seen to use."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from thread_reader.forums import scraping
from thread_reader.forums.links import with_query
from thread_reader.forums.page import Clock, Page, Post
from thread_reader.forums.post_markup import body_markup
from thread_reader.forums.scraping import first_number
from thread_reader.forums.software import NUMBERED, AddressForms, Software
from thread_reader.forums.trees import (
    Tag,
    attribute,
    first,
    has_class,
    is_inside,
    iso_time,
    parse_html,
    with_class,
    words_of,
)
from thread_reader.forums.viewer import ViewerSigns, viewer_of

NAME = "invision"
EDIT_HISTORY_QUERY = "do=editlogComment&comment={post}"
_POST = re.compile(r"(?i)<article\b[^<>]{0,1000}?\sid=[\"']?elComment_(\d{1,18})\b")
_FEED = re.compile(r"(?i)data-role=[\"']?commentFeed")
_VIEWER = ViewerSigns(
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


def _is_below_body(tag: Tag) -> bool:
    return tag.get("data-role") == "memberSignature" or has_class(tag, "ipsItemControls", "ipsEntry__footer")


def _quote_data(post: Tag) -> dict[str, Any]:
    try:
        data = json.loads(attribute(first(post, "*[@data-quotedata]"), "data-quotedata") or "{}")
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _post(post_id: str, markup: str) -> Post:
    post = parse_html(markup.partition("</article>")[0])
    body = first(post, "*[@data-role='commentContent']")
    if body is None:
        return Post(post_id)
    data = _quote_data(post)
    stamp = data.get("timestamp")
    posted_at = datetime.fromtimestamp(stamp, UTC) if isinstance(stamp, int) and 0 < stamp < 2**33 else None
    unquotable = post.iterfind(".//*[@data-excludequote]")
    markers = [tag for tag in unquotable if first(tag, "time") is not None and not is_inside(tag, "blockquote")]
    marker = markers[-1] if markers else None
    line, marker_time = words_of(first(marker, "strong")), first(marker, "time")
    reason = words_of(marker).removeprefix(line).replace("(see edit history)", "").strip()
    editor = re.search(r".*? by (.+)", line)
    return Post(
        id=post_id,
        author=str(data.get("username") or words_of(first(post, "h3")) or "Guest"),
        author_id=str(data["userid"]) if data.get("userid") else None,
        posted_at=posted_at or iso_time(next((time for time in post.iter("time") if time is not marker_time), None)),
        edited=marker is not None,
        edited_at=iso_time(marker_time),
        editor=editor[1] if editor else None,
        reason=reason or None,
        markup=body_markup(body, _is_below_body, left_out=marker),
    )


def _served_near(html: str) -> datetime | None:
    """Returns about when the page was made, from a time that it shows as "5 minutes ago"."""
    found = _MINUTES_AGO.search(html)
    try:
        return datetime.fromisoformat(found[1]).astimezone(UTC) + timedelta(minutes=int(found[2])) if found else None
    except ValueError:
        return None


def read(html: str, clock: Clock) -> Page:
    feed = _FEED.search(html)
    # Recommended posts are repeated above the feed.
    before = _POST.sub("<article ", html[: feed.start()]) + html[feed.start() :] if feed else html
    head, fragments = scraping.split_posts(before, _POST)
    url, pager = scraping.canonical(head), with_class(head, "ipsPagination")
    active = with_class(pager, "ipsPagination_active", "ipsPagination__active")
    number = first_number(r"(\d+)", words_of(active)) or first_number(r"\bpage[/=](\d+)", url) or 1
    last = first_number(r"\bpage[/=](\d+)", attribute(first(head, "link[@rel='last']"), "href"))
    per_page = first_number(r"(\d+)", attribute(pager, "data-ipspagination-perpage"))
    feed_id = first_number(r"topic-(\d+)", attribute(first(head, "*[@data-feedid]"), "data-feedid"))
    body = first(head, "body")
    return Page(
        forum=NAME,
        thread_id=str(feed_id) if feed_id else attribute(body, "data-pageid") or attribute(body, "data-id"),
        number=number,
        pages=max(first_number(r"(\d+)", attribute(pager, "data-pages")) or last or 1, number),
        posts=scraping.unique_posts(_post(post_id, markup) for post_id, markup in fragments),
        url=url,
        title=words_of(first(head, "h1"), first(head, "title")),
        first_position=(number - 1) * (per_page or 0) + 1 if per_page or number == 1 else None,
        viewer=viewer_of(html, head, _VIEWER),
        served_near=_served_near(html),
    )


def read_edit_history(html: str) -> EditHistory | None:
    """Returns what a post's "see edit history" page holds, or None for any other page."""
    if not _FEED.search(html) or _POST.search(html):
        return None
    entries = []
    for markup in re.split(r"(?i)(?=<article\b)", html)[1:]:
        article = parse_html(markup.partition("</article>")[0])
        at, text = iso_time(first(article, "time")), with_class(article, "ipsType_richText", "ipsRichText")
        if at and text is not None:
            entries.append((at, words_of(first(article, "h3")), body_markup(text, _is_below_body)))
    if len(entries) < 2:
        return None
    posted_at, author, _ = min(entries)
    return EditHistory(author, posted_at, [(at, text) for at, _, text in entries])


def _post_url(thread_url: str, first_page: str, post: str) -> str | None:
    is_ours = re.search(r"topic[/=]|=topic\b", thread_url)
    return with_query(first_page, f"do=findComment&comment={post}") if is_ours else None


SOFTWARE = Software(
    title="Invision",
    signature="ipsApp",
    post_start=_POST,
    read=read,
    # An attachment's size and count of downloads, in its metaInfo, depend on the viewer and the day.
    hidden_classes=("ipsQuote", "ipsSpoiler_header", "ipsEdited", "ipsAttachLink_metaInfo"),
    hidden_attributes={"data-excludequote": None, "data-role": "memberSignature"},
    spoiler_classes=("ipsSpoiler", "ipsRichTextBox"),
    spoiler_title_classes=("ipsRichTextBox__title",),
    addresses=AddressForms(
        thread=r"\btopic/(\d+)|\bshowtopic=(\d+)|\?(?=\S*\bcontroller=topic\b)\S*?\bid=(\d+)",
        post=r"#(?:comment-|findComment-|elComment_|entry)(\d+)|[?&;]comment=(\d+)",
        paging=(
            (r"(.*?\btopic/)(\d+[^/&#?]*)", "{0}{1}/", "{first}page/{page}/"),
            (
                r"(.*?)\?(?=\S*\b(?:controller=topic\b|showtopic=))\S*?\b(?:id|showtopic)=(\d+)",
                "{0}?app=forums&module=forums&controller=topic&id={1}",
                "{first}&page={page}",
            ),
        ),
        post_url=_post_url,
        places={"member": rf"\bprofile/{NUMBERED}|\bshowuser=(\d+)|\?(?=\S*\bcontroller=profile\b)\S*?\bid=(\d+)"},
    ),
)
