"""XenForo 2, with the dice boxes of Sufficient Velocity and SpaceBattles."""

import re
from datetime import UTC, datetime
from html import escape
from itertools import takewhile

from thread_reader.forums import scraping
from thread_reader.forums.page import Clock, Page, Post
from thread_reader.forums.post_markup import body_markup
from thread_reader.forums.scraping import first_number
from thread_reader.forums.software import END, NUMBERED, SLUG, AddressForms, Software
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

NAME = "xenforo"
_POST = re.compile(r"(?i)<[a-z]+\b[^<>]{0,1000}?\sid=[\"']?js-post-(\d{1,18})\b")
_OPENING = re.compile(r"^[^>]*\bmessage--(?:article|question|suggestion)\b|/post-\d+[^<>]*>\s*#1\s*</a>")
_VIEWER = ViewerSigns(
    member=r"^data-logged-in=true$|^class=p-navgroup(?:--member|-link--user)$|^href=.*[/?]logout/",
    guest=r"^data-logged-in=false$|^class=p-navgroup(?:--guest|-link--logIn)$|^(?:action|href)=.*[/?]login/",
)
_NOT_THE_HEADING = re.compile(r"message-(?:lastEdit|user|cell--user)(?!Content)")
_THROW = re.compile(r"(?i)threw (\d+) (\d+)-faced di[c]?e\.?(?:\s*Reason:\s*(.*?)\.?)?\s*Total:\s*(\d+)")


def _is_below_body(tag: Tag) -> bool:
    parts = ("message-lastEdit", "message-signature", "message-footer", "message-attachments")
    return has_class(tag, *parts, "js-selectToQuoteEnd", "dice_container")


def _rolls_markup(post: Tag) -> str:
    """Returns a post's dice boxes in the shape that other forums print, so that one grammar reads them all."""
    boxes = (box for box in post.iter("*") if has_class(box, "dice_container") and not is_inside(box, "blockquote"))
    throws = (throw for box in boxes for throw in _THROW.finditer(words_of(box)))
    lines = "<br>".join(f"{escape(throw[3] or '')}: ({throw[1]}d{throw[2]})[{throw[4]}]" for throw in throws)
    return f"<details><summary>Rolls</summary>{lines}</details>" if lines else ""


def _time(tag: Tag | None) -> datetime | None:
    stamp = first_number(r"^(\d{9,10})$", attribute(tag, "data-timestamp") or attribute(tag, "data-time"))
    return iso_time(tag) or iso_time(tag, "content") or (datetime.fromtimestamp(stamp, UTC) if stamp else None)


def _is_in_heading(time: Tag) -> bool:
    return not any(_NOT_THE_HEADING.search(outer.get("class", "")) for outer in time.iterancestors())


def _posted_at(post: Tag, body: Tag) -> datetime | None:
    """Returns when a post was made. Its other times are those of its edit, a quoted post or its author's joining."""
    if at := _time(first(with_class(post, "message-attribution"), "time")):
        return at
    marked = (tag for tag in post.iter("*") if tag.get("itemprop") in ("datePublished", "dateCreated"))
    if at := _time(next(marked, None)):
        return at
    above = [tag for tag in takewhile(lambda tag: tag is not body, post.iter("*")) if tag.tag == "time"]
    return _time(next(filter(_is_in_heading, reversed(above)), None))


def _post(post_id: str, markup: str) -> Post:
    post = parse_html(markup)
    body = with_class(post, "bbWrapper")
    if body is None:
        return Post(post_id)
    marker = with_class(post, "message-lastEdit")
    edited_at, marker_words = _time(first(marker, "time")), words_of(marker)
    rolls = _rolls_markup(post)
    member = attribute(first(post, "*[@data-user-id]"), "data-user-id")
    return Post(
        id=post_id,
        author=attribute(first(post, "*[@data-author]"), "data-author") or "Guest",
        author_id=member if member != "0" else None,
        posted_at=_posted_at(post, body),
        markup=body_markup(body, _is_below_body) + rolls,
        edited=bool(edited_at or marker_words),
        edited_at=edited_at,
        editor="a moderator" if "moderator" in marker_words.lower() else None,
    )


def read(html: str, clock: Clock) -> Page:
    head, fragments = scraping.split_posts(html, _POST)
    url = scraping.canonical(head)
    thread = first_number(r"thread-(\d+)", attribute(head, "data-content-key"))
    links = (item for item in head.iter("*") if has_class(item, "pageNav-page"))
    listed = [first_number(r"^(\d+)$", words_of(link)) or 1 for link in links]
    current = words_of(with_class(head, "pageNav-page--current"))
    number = first_number(r"(\d+)", current) or first_number(r"/page-(\d+)(?:[/?&#]|$)", url) or 1
    served = first_number(r"\btime: *\{\s*now: *(\d{10})\b", html)
    posts = scraping.unique_posts(_post(post_id, markup) for post_id, markup in fragments)
    opening = [post_id for post_id, markup in fragments[:1] if _OPENING.search(markup)]
    return Page(
        forum=NAME,
        thread_id=str(thread) if thread else None,
        number=number,
        pages=max((*listed, number)),
        posts=scraping.without_pinned(posts, number, opening),
        url=url,
        title=words_of(first(head, "h1"), first(head, "title")),
        viewer=viewer_of(html, head, _VIEWER),
        served_at=datetime.fromtimestamp(served, UTC) if served else None,
    )


def _post_url(thread_url: str, first_page: str, post: str) -> str | None:
    return f"{first_page}post-{post}" if "threads/" in first_page and first_page.endswith("/") else None


SOFTWARE = Software(
    title="XenForo 2",
    signature=r"id=[\"']?XF\b",
    post_start=_POST,
    read=read,
    hidden_classes=("bbCodeBlock--quote", "bbCodeBlock-title", "bbCodeBlock-expandLink", "message-signature"),
    spoiler_classes=("bbCodeSpoiler",),
    spoiler_title_classes=("bbCodeSpoiler-button",),
    addresses=AddressForms(
        thread=rf"\bthreads/{NUMBERED}",
        post=rf"#post-(\d+)|[/?]posts/(\d+){END}|/post-(\d+){END}|goto/post[?&]id=(\d+)",
        paging=((rf"(.*?\bthreads/)((?:{SLUG}\.)?\d+){END}", "{0}{1}/", "{first}page-{page}"),),
        post_url=_post_url,
        places={"member": rf"\bmembers/{NUMBERED}", "attachment": rf"(?:^|^/|index\.php\?)attachments/{NUMBERED}"},
    ),
)
