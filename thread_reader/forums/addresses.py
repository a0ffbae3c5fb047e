"""Forum addresses in all their forms: which thread and post they mean, and how to write one."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin

from engine.evidence.copies import Address
from thread_reader.forums.adapters import KNOWN_SOFTWARE, invision
from thread_reader.forums.links import captured_number, plain_form, site_of, unwrap_redirect, with_query
from thread_reader.forums.software import END, NUMBERED, SLUG

_OWN_FORMS = [software.addresses for software in KNOWN_SOFTWARE]
_REWRITTEN_FORMS = [software.rewritten_addresses for software in KNOWN_SOFTWARE if software.rewritten_addresses]
_ALL_FORMS = _OWN_FORMS + _REWRITTEN_FORMS
_POST = "|".join(forms.post for forms in _ALL_FORMS)
_PAGE = "|".join(dict.fromkeys(forms.page for forms in _ALL_FORMS))
_THREAD = "|".join(forms.thread for forms in _OWN_FORMS)
_REWRITTEN = "|".join(forms.thread for forms in _REWRITTEN_FORMS)
_PLACES = {
    name: "|".join(forms.places[name] for forms in _ALL_FORMS if name in forms.places)
    for each in _ALL_FORMS
    for name in each.places
}
_TITLED = re.compile(rf"\b(attachments|forums?|clubs|blogs?|tags|resources)/{NUMBERED}{SLUG}")
_MAIL = re.compile(r"(?i)^mailto:|^[^?#]*/cdn-cgi/l/email-protection")
# A browser points a link at its own copy of a picture, and a bare "#" at whichever page it is saving.
_LOST = re.compile(r"(?i)^(?:cid:|about:|file:|blob:|data:|javascript:|$)|^[^:?]*(?:_files|-Dateien|_fichiers)/")


def thread_number(url: str) -> str | None:
    """Returns the number in an address that is known to be a thread's."""
    return address(url).thread or captured_number(_REWRITTEN, url)


def current_name(stored: str) -> str:
    """Returns a stored thread's name. One that was stored under its address may go by its number today."""
    return thread_number(f"/{stored}") or stored


def is_rewritten(url: str) -> bool:
    """Returns whether a thread's address has a form that is not vBulletin's alone."""
    return bool(re.search(_REWRITTEN, url) or re.search(rf"\bthreads/\d+-[^/?&#.]*{END}", url))


def _other_key(href: str, home: str) -> str:
    """Returns the key of a link to neither a post nor a thread. The forum's own pages go without its host."""
    for name, pattern in _PLACES.items():
        if number := captured_number(pattern, href):
            return f"{name} {number}"
    try:
        url = urljoin(re.split(r"(?<=/)(?:threads|topic)/", home)[0] or "/", href)
        if site_of(url) not in ("", site_of(home)):
            return site_of(url) + plain_form(url)
        if thread := re.search(_REWRITTEN, home) and captured_number(_REWRITTEN, url):
            return f"thread {thread}"
        return _TITLED.sub(lambda found: f"{found[1]}/{found[2] or found[3]}", plain_form(url))
    except ValueError:
        return href


@lru_cache(maxsize=20_000)
def address(href: str, home: str = "") -> Address:
    """Returns where a link leads. `home` is the address of a thread on the forum where the link stands."""
    href = unwrap_redirect(href[:4000].replace("&amp;", "&").strip())
    if _MAIL.search(href):
        return Address("mail")
    if _LOST.search(href):
        return Address(None)
    plain = unquote(href)
    thread = None if "goto=next" in plain else captured_number(_THREAD, plain)
    if posts := dict.fromkeys(found[found.lastindex or 0] for found in re.finditer(_POST, plain)):
        position = re.search(r"postcount=(\d{1,6})", plain)
        return Address(f"post {' '.join(posts)}", next(iter(posts)), thread, int(position[1]) if position else None)
    if href.startswith("#"):
        return Address(None)
    if thread:
        page = captured_number(_PAGE, plain) or "1"
        return Address(f"thread {thread}" if page == "1" else f"thread {thread} page {page}", thread=thread)
    return Address(_other_key(href, home))


def plain_template(url: str) -> str:
    """Returns the template of a later page's address, for a forum of which nothing more is known."""
    return "{url}&page={page}" if "?" in url else "{url}?page={page}"


def page_url(url: str, page: int, template: str | None = None) -> str:
    """Returns a page's address. It is built by hand, since a library would re-encode the route in Invision's query."""
    for pattern, first, later in (paging for forms in _ALL_FORMS for paging in forms.paging):
        if not template and (found := re.match(pattern, url)):
            start = first.format(*found.groups())
            return later.format(*found.groups(), first=start, page=page) if page > 1 else start
    template = template or plain_template(url)
    return url if page == 1 else template.replace("{url}", url).replace("{page}", str(page))


def post_url(thread_url: str, post: str) -> str:
    """Returns a post's address, or the thread's if the post was pasted or the forum's form is not known."""
    first_page = page_url(thread_url, 1)
    # Forums share names like showthread.php, so those that know the thread's address are asked first.
    asked = sorted(_OWN_FORMS, key=lambda forms: not re.search(forms.thread, thread_url)) + _REWRITTEN_FORMS
    urls = (forms.post_url(thread_url, first_page, post) for forms in asked)
    return next(filter(None, urls), thread_url) if post.isdecimal() else thread_url


def edit_history_url(thread_url: str, post: str) -> str:
    return with_query(page_url(thread_url, 1), invision.EDIT_HISTORY_QUERY.format(post=post))
