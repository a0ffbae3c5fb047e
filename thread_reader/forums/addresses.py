"""Forum addresses in all their forms: which thread and post they mean, and how to write one."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin

from engine.evidence import Address

_POST = re.compile(
    r"#(?:post-?|comment-|findComment-)(\d+)|show(?:thread|singlepost|post)\.php\S*?[?&;]p=(\d+)"
    r"|[?&;]comment=(\d+)|/posts/(\d+)|/post-(\d+)|goto/post\?id=(\d+)"
)
_THREAD = re.compile(
    r"showthread\.php(?:[?/](?:s=\w*&)?|\?\S*?\bt=)(\d+)|\btopic/(\d+)|\bthreads/(?:[^/]*\.)?(\d+)(?:/|$)"
)
_LOST = re.compile(r"^(?:cid:|about:|file:|blob:|$)|_files/|-Dateien/")
_PAGED = (
    (re.compile(r"(.*?showthread\.php)\?\S*?\bt=(\d+)"), "{0}?t={1}", "&page={page}"),
    (re.compile(r"(.*?showthread\.php[?/])(?:s=\w*&)?(\d+[^/&#?=]*)"), "{0}{1}", "/page{page}"),
    (re.compile(r"(.*?\btopic/)(\d+[^/&#?]*)"), "{0}{1}/", "page/{page}/"),
    (re.compile(r"(.*?\bthreads/)((?:[^/]*\.)?\d+)(?:/|$)"), "{0}{1}/", "page-{page}"),
)


def _group(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.search(text)
    return found[found.lastindex] if found and found.lastindex else None


@lru_cache(maxsize=20_000)
def address(href: str) -> Address:
    href = unquote(href[:2000]).replace("&amp;", "&").strip()
    if _LOST.search(href):
        return Address(None)
    post, thread = _group(_POST, href), None if "goto=next" in href else _group(_THREAD, href)
    position = re.search(r"postcount=(\d{1,6})", href)
    if post:
        return Address(f"post {post}", post, thread, int(position[1]) if position else None)
    # Saving a page makes its links absolute, so only their ends can be compared.
    tail = re.sub(r"\b(?:s|csrfKey)=\w*&?", "", href).rstrip("/?&#").rpartition("/")[2]
    return Address(f"thread {thread}" if thread else tail, thread=thread)


def joined(base: str, href: str) -> str | None:
    """A link made absolute, or None if it is no address."""
    try:
        return urljoin(base, href)
    except ValueError:
        return None


def page_url(url: str, page: int, template: str | None = None) -> str:
    """Built by hand: Invision keeps its route in the query, where a library would re-encode it."""
    for pattern, first, later in _PAGED:
        if not template and (found := pattern.match(url)):
            return first.format(*found.groups()) + later.format(page=page) * (page > 1)
    template = template or ("{url}&page={page}" if "?" in url else "{url}?page={page}")
    return url if page == 1 else template.replace("{url}", url).replace("{page}", str(page))


def _with_query(url: str, query: str) -> str:
    first = page_url(url, 1)
    return f"{first}{'&' if '?' in first else '?'}{query}"


def post_url(thread_url: str, post: str) -> str:
    if not post.isdecimal():
        return thread_url
    if "showthread.php" in thread_url:
        return f"{thread_url.partition('showthread.php')[0]}showthread.php?p={post}#post{post}"
    if "topic/" in thread_url:
        return _with_query(thread_url, f"do=findComment&comment={post}")
    return f"{page_url(thread_url, 1)}post-{post}" if "threads/" in thread_url else thread_url


def edit_history_url(thread_url: str, post: str) -> str:
    return _with_query(thread_url, f"do=editlogComment&comment={post}")
