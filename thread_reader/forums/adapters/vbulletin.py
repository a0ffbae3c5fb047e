"""vBulletin 4, as on Giant in the Playground."""

import re
from dataclasses import replace
from urllib.parse import unquote

from thread_reader.forums import scraping
from thread_reader.forums.dates import PageDates
from thread_reader.forums.links import absolute_url, captured_number, with_query
from thread_reader.forums.page import Clock, Page, Post
from thread_reader.forums.post_markup import body_markup
from thread_reader.forums.scraping import first_number
from thread_reader.forums.software import NUMBERED, SLUG, AddressForms, Software
from thread_reader.forums.trees import Tag, attribute, first, has_class, index_tags, parse_html, with_class, words_of
from thread_reader.forums.viewer import ViewerSigns, viewer_of

NAME = "vbulletin"
_POST = re.compile(r"(?i)<li\b[^<>]{0,400}?\sid=[\"']?post_(\d{1,18})\b")
_NEXT_ITEM = re.compile(r"(?i)<li\b[^<>]{0,400}?\b(?:postbitlegacy|postbitim|postcontainer)\b")
_AFTER_POSTS = re.compile(r"<div[^<>]{0,100}id=[\"']?below_postlist")
_FOOTER = re.compile(r"(?s)id=[\"']?footer_time[^>]*>(.{0,400}?)</div>")
_VIEWER = ViewerSigns(
    member=r"^href=.*\bdo=logout|^class=(?:isuser|welcomelink)$",
    guest=r"^(?:action|href)=.*(?:\bdo=login|\bregister\.php)|^id=navbar_(?:loginform|username)$|^class=nouser$",
    script=r"\bLOGGEDIN = (\d+)",
)
_THREAD = rf"showthread\.php(?:[?/](?:s=\w*&)?|\?\S*?\bt=)(\d+)|\bthreads/{NUMBERED}"
_REWRITTEN_THREAD = rf"/(\d+)-{SLUG}\.html|/f\d+/{SLUG}-(\d+)(?:/|\.html|$)"
_MEMBER = (
    r"member\.php(?:[?/](?:s=\w*&)?|\?\S*?\bu(?:serid)?=)(\d+)"
    rf"|\b(?:members|profile)/(?:{NUMBERED}|(\d+)\.html)"
)
_TOOL = re.compile(r"(?:printthread|sendmessage|subscription|newreply)\.php\?(?:\S*&)?t=(\d+)")
_REASON = re.compile(r"\b(?:Reason|Grund):")
_EDITOR = re.compile(r"(?:Last edited by|Geändert von) (.+?)\s*(?:;| \()")
# A post's id, and its tags by ".class" and "#id".
_Item = tuple[str, dict[str, Tag]]


def _is_below_body(tag: Tag) -> bool:
    return has_class(tag, "after_content", "postfoot", "lastedited", "signature", "attachments")


def with_edit_marker(post: Post, marker: str, dates: PageDates) -> Post:
    """Returns the post as edited, by a line like "Last edited by Teasel; Today at 08:11 AM. Reason: typo"."""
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


def _post(post_id: str, parts: dict[str, Tag], dates: PageDates) -> Post:
    message = parts.get(f"#post_message_{post_id}")
    name = parts.get(".username")
    if message is None or name is None:
        return Post(post_id)
    marker = words_of(parts.get(".lastedited"))
    posted_at, sure = dates.read(words_of(parts.get(".date")))
    profile = attribute(name, "href") or attribute(parts.get(".siteicon_profile"), "href")
    member = (captured_number(_MEMBER, profile or "") or "").lstrip("0") or first_number(r"[?&]u=(\d+)\b", profile)
    content = with_class(message, "postcontent")
    markup = body_markup(message if content is None else content, _is_below_body)
    post = Post(post_id, words_of(name), str(member) if member else None, posted_at, markup, times_sure=sure)
    return with_edit_marker(post, marker, dates) if marker else post


def _numbers(tag: Tag | None) -> list[int]:
    return [int(re.sub(r"\D", "", figure)) for figure in re.findall(r"\d{1,3}(?:[,.]\d{3})+|\d{1,9}", words_of(tag))]


def _thread_number(url: str) -> str | None:
    return captured_number(rf"{_THREAD}|\btopic/(\d+)", unquote(url)) or captured_number(_REWRITTEN_THREAD, url)


def _thread_id(head: Tag, url: str | None) -> str | None:
    """Returns the thread's number. Where addresses are rewritten, the thread's tools still have it in theirs."""
    fields = (field.get("value") for field in head.iter("input") if field.get("name") in ("searchthreadid", "t"))
    tools = (found[1] for link in head.iter("a") if (found := _TOOL.search(link.get("href", ""))))
    title_link = attribute(first(with_class(head, "threadtitle"), "a"), "href")
    links = (_thread_number(link) for link in (url, title_link) if link)
    return next((value for value in (*fields, *tools, *links) if value and value.isdecimal()), None)


def _items(fragments: list[tuple[str, str]]) -> list[_Item]:
    """Returns the parts of each post that is not deleted, without any advert that follows it."""
    items = []
    for post_id, markup in fragments:
        if "postbitdeleted" not in markup.partition(">")[0]:
            following = _NEXT_ITEM.search(markup, 1)
            items.append((post_id, index_tags(parse_html(markup[: following.start() if following else None]))))
    return items


def _position(parts: dict[str, Tag]) -> int | None:
    """Returns a post's place in the thread, which its head shows as "#12"."""
    return first_number(r"#(\d+)", words_of(parts.get(".posthead")))


def _dates(html: str, items: list[_Item], clock: Clock) -> PageDates:
    footer = _FOOTER.search(html)
    shown = [words_of(parts.get(".date")) for _, parts in items]
    markers = (_REASON.split(words_of(parts.get(".lastedited")))[0] for _, parts in items)
    return PageDates(
        words_of(parse_html(footer[1])) if footer else "",
        shown[scraping.oldest_first([post_id for post_id, _ in items])],
        clock,
        edits=[(made, _EDITOR.sub("", marker)) for made, marker in zip(shown, markers, strict=True) if marker],
    )


def _identify_thread(head: Tag) -> tuple[str | None, str | None, str | None]:
    """Returns the thread's number, its best address, and the address that the page gives itself."""
    base, link = attribute(first(head, "base"), "href") or "", scraping.canonical(head)
    url = own_url = absolute_url(base, link) if link else None
    thread_id = _thread_id(head, url)
    if base and thread_id and (url is None or _thread_number(url) != thread_id):
        url = absolute_url(base, f"showthread.php?t={thread_id}")
    return thread_id, url, own_url


def _without_adverts(posts: list[Post], items: list[_Item], count: int) -> list[Post]:
    """Drops adverts from more posts than the page's `count`. An advert has no member for an author, and no place."""
    placed = {post_id for post_id, parts in items if _position(parts)}
    own = [post for post in posts if post.author_id or post.id in placed or post.markup is None]
    return own if len(own) >= count else posts


def _is_oldest_first(posts: list[Post], items: list[_Item], start: int | None) -> bool:
    # Where the newest post comes first, "Results 1 to 30" are not the thread's first thirty.
    is_lone_and_elsewhere = len(items) == 1 and _position(items[0][1]) not in (None, start)
    return scraping.oldest_first([post.id for post in posts]).step == 1 and not is_lone_and_elsewhere


def read(html: str, clock: Clock) -> Page:
    end = _AFTER_POSTS.search(html)
    head, fragments = scraping.split_posts(html[: end.start()] if end else html, _POST)
    thread_id, url, own_url = _identify_thread(head)
    # "Page 2 of 9", and "Results 31 to 60 of 250".
    pager = _numbers(with_class(first(head, "*[@id='pagination_top']"), "popupctrl"))
    results = _numbers(first(head, "*[@id='postpagestats_above']"))
    has_pager = len(pager) == 2
    number, pages = pager if has_pager else (1, 1)
    start, last, total = results if len(results) == 3 else (None, None, None)
    count = None if start is None or last is None else last - start + 1
    items = _items(fragments)
    dates = _dates(html, items, clock)
    posts = scraping.unique_posts(_post(post_id, parts, dates) for post_id, parts in items)
    if count is not None and len(posts) > count:
        posts = _without_adverts(posts, items, count)
    opening = [post_id for post_id, parts in items[:1] if _position(parts) == 1]
    posts = scraping.without_pinned(posts, number, opening)
    return Page(
        forum=NAME,
        thread_id=thread_id,
        number=number,
        pages=pages,
        posts=posts,
        url=url,
        canonical=own_url,
        title=words_of(with_class(head, "threadtitle"), first(head, "title")),
        total=total,
        first_position=start if _is_oldest_first(posts, items, start) else None,
        viewer=viewer_of(html, head, _VIEWER),
        # With neither a count nor a pager, this may be the view of a single post.
        whole=has_pager if count is None else len(posts) >= count and (has_pager or last == total),
        served_near=dates.served_near,
    )


def _post_url(thread_url: str, first_page: str, post: str) -> str | None:
    forum, script, _ = thread_url.partition("showthread.php")
    return f"{forum}{script}?p={post}#post{post}" if script else None


def _rewritten_post_url(thread_url: str, first_page: str, post: str) -> str | None:
    if "threads/" in first_page:
        return with_query(first_page, f"p={post}#post{post}")
    if first_page.endswith(".html") and re.search(_REWRITTEN_THREAD, first_page):
        return f"{first_page.removesuffix('.html')}-post{post}.html#post{post}"
    return None


SOFTWARE = Software(
    title="vBulletin 4",
    signature="vbulletin",
    post_start=_POST,
    read=read,
    hidden_classes=("bbcode_quote", "spoiler-button", "bbcode_description", "signature", "lastedited"),
    spoiler_classes=("spoiler",),
    spoiler_title_classes=("spoiler-title",),
    addresses=AddressForms(
        thread=_THREAD,
        post=r"#post[-_]?(\d+)|(?:show(?:thread|singlepost|post)\.php|\bthreads/|findpost)\S*?[?&;]p=(\d+)",
        paging=(
            (r"(.*?showthread\.php)\?\S*?\bt=(\d+)", "{0}?t={1}", "{first}&page={page}"),
            (r"(.*?showthread\.php[?/])(?:s=\w*&)?(\d+[^/&#?=]*)", "{0}{1}", "{first}/page{page}"),
        ),
        post_url=_post_url,
        places={
            "member": _MEMBER,
            "attachment": r"attachment\.php\?\S*?\b(?:attachment)?id=(\d+)",
            "section": r"forumdisplay\.php(?:[?/](?:s=\w*&)?|\?\S*?\bf=)(\d+)",
        },
    ),
    rewritten_addresses=AddressForms(
        thread=_REWRITTEN_THREAD,
        post=r"-post(\d+)\.html",
        paging=(
            (rf"(.*?\bthreads/)(\d+-{SLUG})", "{0}{1}", "{first}/page{page}"),
            (rf"(.*?/\d+-{SLUG}?)(?:-\d{{1,3}}|-post\d+)?\.html", "{0}.html", "{0}-{page}.html"),
            (rf"(.*?/f\d+/{SLUG}-\d+)(?:/|$)", "{0}/", "{first}index{page}.html"),
        ),
        post_url=_rewritten_post_url,
        page=r"/index(\d+)\.html",
    ),
)
