"""Writes pages in the markup of vBulletin 4, for the demo. They are a reconstruction, not copies of any forum's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from html import escape

from grammar.markup.bbcode import bbcode_to_html

BASE = "https://forums.example.org/"


@dataclass(frozen=True)
class ForumPost:
    id: int
    author: str
    member: int
    at: datetime
    bbcode: str
    edited_at: datetime | None = None
    editor: str | None = None


def _time(moment: datetime, now: datetime, hours: int, joint: str) -> str:
    zone = timezone(timedelta(hours=hours))
    local = moment.astimezone(zone)
    day = {0: "Today", 1: "Yesterday"}.get((now.astimezone(zone).date() - local.date()).days, f"{local:%Y-%m-%d}")
    return f'{day}{joint}<span class="time">{local:%I:%M} {"PM" if local.hour > 11 else "AM"}</span>'


def _post(post: ForumPost, now: datetime, hours: int, session: str) -> str:
    marker = ""
    if post.edited_at:
        when = _time(post.edited_at, now, hours, " at ")
        marker = (
            '<blockquote class="postcontent lastedited">Last edited by '
            f"{escape(post.editor or post.author)}; {when}.</blockquote>"
        )
    body = bbcode_to_html(post.bbcode.strip()).replace('href="#post', f'href="showthread.php?{session}#post')
    return (
        f'<li class="postbitlegacy postcontainer" id="post_{post.id}">'
        f'<div class="posthead"><span class="date">{_time(post.at, now, hours, ", ")}</span></div>'
        '<div class="postdetails"><a class="username" '
        f'href="member.php?{post.member}-x&amp;{session}">{escape(post.author)}</a>'
        f'<div class="postbody"><div class="content"><div id="post_message_{post.id}">'
        f'<blockquote class="postcontent restore">{body}</blockquote></div></div>'
        f'<div class="after_content">{marker}</div></div></div></li>\n'
    )


def vbulletin_page(
    thread: int,
    title: str,
    posts: Sequence[ForumPost],
    number: int,
    size: int,
    now: datetime,
    hours: int = -5,
    base: str = BASE,
) -> str:
    """Returns a page of a thread. As on the forum, a page past the end is the last, and each load has a new session."""
    pages = max(1, -(-len(posts) // size))
    number = min(number, pages)
    first = (number - 1) * size
    shown, session = posts[first : first + size], f"s={int(now.timestamp()):032x}"
    pager = f'<div id="pagination_top"><a class="popupctrl">Page {number} of {pages}</a></div>' if pages > 1 else ""
    return (
        '<!DOCTYPE html><html id="vbulletin_html"><head><meta '
        f'charset="utf-8"><base href="{base}"><title>{escape(title)}</title>'
        f'<link rel="canonical" href="showthread.php?{thread}-thread/page{number}"></head><body>'
        f'<form action="login.php?do=login"></form>{pager}'
        f'<div id="postpagestats_above">Results {first + 1} to {first + len(shown)} of {len(posts)}</div>'
        f'<ol id="posts">\n{"".join(_post(post, now, hours, session) for post in shown)}</ol>'
        '<div id="below_postlist"></div>'
        f'<div id="footer_time">All times are GMT {hours:+}. '
        f"The time now is {_time(now, now, hours, '').removeprefix('Today')}.</div>"
        "</body></html>"
    )
