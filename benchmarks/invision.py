"""One thread as an Invision forum shows it, on loopback. The markup is a reconstruction, with a real page's clutter."""

import json
from collections.abc import Sequence
from html import escape

from grammar.markup.bbcode import bbcode_to_html
from thread_reader.demo.forum import ForumPost

TOPIC, PAGE_SIZE = "topic/7001-the-long-season/", 25


def _menu(name: str, items: int, session: str) -> str:
    links = (
        f'<li class="ipsMenu_item"><a href="/{name}/{n}/?csrfKey={session}" data-ipsDialog rel="nofollow">'
        f'<i class="fa fa-{name}"></i> <span>{name.title()} {n}</span></a></li>\n'
        for n in range(items)
    )
    return f'<ul class="ipsMenu ipsHide">\n{"".join(links)}</ul>'


def _article(post: ForumPost, session: str) -> str:
    quote = escape(json.dumps({"userid": post.member, "username": post.author, "timestamp": int(post.at.timestamp())}))
    profile = f'<a href="/profile/{post.member}-member/">{escape(post.author)}</a>'
    marker = post.edited_at and (
        f'<span data-excludequote><strong>Edited <time datetime="{post.edited_at.isoformat()}">lately</time> '
        f"by {escape(post.author)}</strong></span>"
    )
    return (
        f'<article id="elComment_{post.id}" class="cPost ipsBox ipsComment"><div class="cAuthorPane_content">'
        f'<h3 class="cAuthorPane_author">{profile}</h3><div><a href="/{TOPIC}?do=findComment&amp;comment={post.id}">'
        f'Posted <time datetime="{post.at.isoformat()}">{post.at:%B %d}</time></a></div></div>'
        f'<aside class="cAuthorPane">{_menu("profile", 4, session)}</aside>'
        f'<div data-quotedata="{quote}"><div data-role="commentContent">'
        f"{bbcode_to_html(post.bbcode)}{marker or ''}</div>"
        f'<div class="ipsItemControls">{_menu("react", 3, session)}</div>'
        '<div data-role="memberSignature"><p>Playing in too many games.</p></div></div></article>\n'
    )


def _frame(base: str, head: str, body: str, session: str) -> str:
    crumbs = (f'<li><a href="{base}{path}">Games</a></li>' for path in ("", "", "forum/2-games/", TOPIC))
    return (
        '<!DOCTYPE html><html><head><meta charset="utf-8"><title>The Long Season</title>'
        f'<meta property="og:title" content="The Long Season">{head}<script>var ips = {{memberID: 0}}</script></head>'
        f'<body class="ipsApp" data-pageid="7001">{_menu("browse", 50, session)}'
        f'<ul data-role="breadcrumbList">{"".join(crumbs)}</ul>{body}{_menu("theme", 20, session)}'
        '<a title="Invision Community" href="/">Powered by Invision Community</a></body></html>'
    )


def _page_count(posts: Sequence[ForumPost]) -> int:
    return -(-len(posts) // PAGE_SIZE)


def _topic_page(base: str, posts: Sequence[ForumPost], number: int, session: str) -> str:
    pages = _page_count(posts)
    head = f'<link rel="canonical" href="{base}{TOPIC}page/{number}/">'
    head += f'<link rel="next" href="{base}{TOPIC}page/{number + 1}/">' * (number < pages)
    articles = (_article(post, session) for post in posts[(number - 1) * PAGE_SIZE : number * PAGE_SIZE])
    body = (
        f'<ul class="ipsPagination" data-pages="{pages}" data-ipsPagination-perPage="{PAGE_SIZE}"></ul>'
        f'<div data-role="commentFeed">{"".join(articles)}</div>'
    )
    return _frame(base, head, body, session)


def thread_pages(base: str, posts: Sequence[ForumPost], session: str) -> dict[str, str]:
    """Returns the thread's pages by their paths."""
    numbers = range(1, _page_count(posts) + 1)
    return {f"/{TOPIC}{f'page/{n}/' if n > 1 else ''}": _topic_page(base, posts, n, session) for n in numbers}


def index_pages(base: str) -> dict[str, str]:
    """Returns the forum's lists of boards by their paths. forum-dl reads them before any thread."""
    boards = (
        f'<li class="cForumRow" data-categoryid="1"><h2><a href="/"></a><a href="{base}forum/1-all/">All</a></h2>'
        '<div class="cForumGrid" data-forumid="2"><h3 class="cForumGrid__title">'
        f'<a href="{base}forum/2-games/">Games</a></h3></div></li>'
    )
    empty = _frame(base, "", "", "")
    return {"/": _frame(base, "", boards, ""), "/forum/1-all/": empty, "/forum/2-games/": empty}
