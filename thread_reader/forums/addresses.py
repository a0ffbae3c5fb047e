"""Forum addresses in all their forms: which thread and post they mean, and how to write one."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin

from engine.evidence.copies import Address
from thread_reader.forums.links import plain_form, site_of, unwrapped

_END = r"(?=[/?&#]|$)"
_SLUG = r"[^/?&#]*"
# XenForo writes "title.71", and the others "71-title".
_NUMBERED = rf"(?:{_SLUG}\.(\d+){_END}|(\d+)(?:-|{_END}))"
_POST = re.compile(
    r"#(?:post[-_]?|comment-|findComment-|elComment_|entry)(\d+)"
    r"|(?:show(?:thread|singlepost|post)\.php|\bthreads/|findpost)\S*?[?&;]p=(\d+)"
    rf"|[?&;]comment=(\d+)|[/?]posts/(\d+){_END}|/post-(\d+){_END}|goto/post[?&]id=(\d+)|-post(\d+)\.html"
)
_THREAD = re.compile(
    r"showthread\.php(?:[?/](?:s=\w*&)?|\?\S*?\bt=)(\d+)|\btopic/(\d+)|\bshowtopic=(\d+)"
    rf"|\bthreads/{_NUMBERED}|\?(?=\S*\bcontroller=topic\b)\S*?\bid=(\d+)"
)
# vBulletin's add-ons rewrite addresses to forms that other sites use for other things.
_REWRITTEN = re.compile(rf"/(\d+)-{_SLUG}\.html|/f\d+/{_SLUG}-(\d+)(?:/|\.html|$)")
_MEMBER = re.compile(
    rf"member\.php(?:[?/](?:s=\w*&)?|\?\S*?\bu(?:serid)?=)(\d+)|\b(?:members|profile)/(?:{_NUMBERED}|(\d+)\.html)"
    r"|\bshowuser=(\d+)|\?(?=\S*\bcontroller=profile\b)\S*?\bid=(\d+)"
)
_OWN_PLACES = {
    "member": _MEMBER,
    "attachment": re.compile(
        rf"attachment\.php\?\S*?\b(?:attachment)?id=(\d+)|(?:^|^/|index\.php\?)attachments/{_NUMBERED}"
    ),
    "section": re.compile(r"forumdisplay\.php(?:[?/](?:s=\w*&)?|\?\S*?\bf=)(\d+)"),
}
_TITLED = re.compile(rf"\b(attachments|forums?|clubs|blogs?|tags|resources)/{_NUMBERED}{_SLUG}")
_PAGE = re.compile(r"[/&?]page[-/=]?(\d+)(?=[/?&#]|$)|/index(\d+)\.html")
_MAIL = re.compile(r"(?i)^mailto:|^[^?#]*/cdn-cgi/l/email-protection")
# A browser points a link at its own copy of a picture, and a bare "#" at whichever page it is saving.
_LOST = re.compile(r"(?i)^(?:cid:|about:|file:|blob:|data:|javascript:|$)|^[^:?]*(?:_files|-Dateien|_fichiers)/")
_PAGED = (
    (re.compile(r"(.*?showthread\.php)\?\S*?\bt=(\d+)"), "{0}?t={1}", "{first}&page={page}"),
    (re.compile(r"(.*?showthread\.php[?/])(?:s=\w*&)?(\d+[^/&#?=]*)"), "{0}{1}", "{first}/page{page}"),
    (re.compile(r"(.*?\btopic/)(\d+[^/&#?]*)"), "{0}{1}/", "{first}page/{page}/"),
    (re.compile(rf"(.*?\bthreads/)((?:{_SLUG}\.)?\d+){_END}"), "{0}{1}/", "{first}page-{page}"),
    (re.compile(rf"(.*?\bthreads/)(\d+-{_SLUG})"), "{0}{1}", "{first}/page{page}"),
    (
        re.compile(r"(.*?)\?(?=\S*\b(?:controller=topic\b|showtopic=))\S*?\b(?:id|showtopic)=(\d+)"),
        "{0}?app=forums&module=forums&controller=topic&id={1}",
        "{first}&page={page}",
    ),
    (re.compile(rf"(.*?/\d+-{_SLUG}?)(?:-\d{{1,3}}|-post\d+)?\.html"), "{0}.html", "{0}-{page}.html"),
    (re.compile(rf"(.*?/f\d+/{_SLUG}-\d+)(?:/|$)"), "{0}/", "{first}index{page}.html"),
)


def _group(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.search(text)
    return found[found.lastindex] if found and found.lastindex else None


def thread_number(url: str) -> str | None:
    """Returns the number in an address that is known to be a thread's."""
    return address(url).thread or _group(_REWRITTEN, url)


def current_name(stored: str) -> str:
    """Returns a stored thread's name. One that was stored under its address may go by its number today."""
    return thread_number(f"/{stored}") or stored


def is_rewritten(url: str) -> bool:
    """Returns whether a thread's address has a form that is not vBulletin's alone."""
    return bool(_REWRITTEN.search(url) or re.search(rf"\bthreads/\d+-[^/?&#.]*{_END}", url))


def member_number(href: str) -> str | None:
    return _group(_MEMBER, href)


def _other_key(href: str, home: str) -> str:
    """Returns the key of a link to neither a post nor a thread. The forum's own pages go without its host."""
    for name, pattern in _OWN_PLACES.items():
        if number := _group(pattern, href):
            return f"{name} {number}"
    try:
        url = urljoin(re.split(r"(?<=/)(?:threads|topic)/", home)[0] or "/", href)
        if site_of(url) not in ("", site_of(home)):
            return site_of(url) + plain_form(url)
        if thread := _REWRITTEN.search(home) and _group(_REWRITTEN, url):
            return f"thread {thread}"
        return _TITLED.sub(lambda found: f"{found[1]}/{found[2] or found[3]}", plain_form(url))
    except ValueError:
        return href


@lru_cache(maxsize=20_000)
def address(href: str, home: str = "") -> Address:
    """Returns where a link leads. `home` is the address of a thread on the forum where the link stands."""
    href = unwrapped(href[:4000].replace("&amp;", "&").strip())
    if _MAIL.search(href):
        return Address("mail")
    if _LOST.search(href):
        return Address(None)
    plain = unquote(href)
    thread = None if "goto=next" in plain else _group(_THREAD, plain)
    if posts := dict.fromkeys(found[found.lastindex or 0] for found in _POST.finditer(plain)):
        position = re.search(r"postcount=(\d{1,6})", plain)
        return Address(f"post {' '.join(posts)}", next(iter(posts)), thread, int(position[1]) if position else None)
    if href.startswith("#"):
        return Address(None)
    if thread:
        page = _group(_PAGE, plain) or "1"
        return Address(f"thread {thread}" + f" page {page}" * (page != "1"), thread=thread)
    return Address(_other_key(href, home))


def joined(base: str, href: str) -> str | None:
    """A link made absolute, or None if it is no address."""
    try:
        return urljoin(base, href)
    except ValueError:
        return None


def plain_template(url: str) -> str:
    return "{url}&page={page}" if "?" in url else "{url}?page={page}"


def page_url(url: str, page: int, template: str | None = None) -> str:
    """Built by hand: Invision keeps its route in the query, where a library would re-encode it."""
    for pattern, first, later in _PAGED:
        if not template and (found := pattern.match(url)):
            start = first.format(*found.groups())
            return later.format(*found.groups(), first=start, page=page) if page > 1 else start
    template = template or plain_template(url)
    return url if page == 1 else template.replace("{url}", url).replace("{page}", str(page))


def _with_query(url: str, query: str) -> str:
    first = page_url(url, 1)
    return f"{first}{'&' if '?' in first else '?'}{query}"


def post_url(thread_url: str, post: str) -> str:
    if not post.isdecimal():
        return thread_url
    if "showthread.php" in thread_url:
        return f"{thread_url.partition('showthread.php')[0]}showthread.php?p={post}#post{post}"
    if re.search(r"topic[/=]|=topic\b", thread_url):
        return _with_query(thread_url, f"do=findComment&comment={post}")
    first = page_url(thread_url, 1)
    if "threads/" in first:
        return f"{first}post-{post}" if first.endswith("/") else _with_query(first, f"p={post}#post{post}")
    if first.endswith(".html") and _REWRITTEN.search(first):
        return f"{first.removesuffix('.html')}-post{post}.html#post{post}"
    return thread_url


def edit_history_url(thread_url: str, post: str) -> str:
    return _with_query(thread_url, f"do=editlogComment&comment={post}")
