"""A forum that a test writes posts on, saves pages from, and serves on loopback. Its markup is a reconstruction."""

import json
import re
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from grammar.markup.bbcode import bbcode_to_html
from thread_reader.demo.forum import ForumPost, vbulletin_page

ACTIONS, DICE = 71, 72
START = datetime(2025, 1, 6, 12, tzinfo=UTC)


def invision_page(thread, posts, number, size, base, member=False):
    pages = max(1, -(-len(posts) // size))
    number = min(number, pages)
    articles = []
    for post in posts[(number - 1) * size : number * size]:
        data = escape(
            json.dumps({"userid": post.member, "username": post.author, "timestamp": int(post.at.timestamp())})
        )
        marker = post.edited_at and (
            f"<span data-excludequote><strong>Edited <time datetime='{post.edited_at.isoformat()}'>lately</time> "
            f"by {post.editor or post.author}</strong></span>"
        )
        articles.append(
            f"<article id='elComment_{post.id}'><div data-quotedata='{data}'><div data-role='commentContent'>"
            f"{bbcode_to_html(post.bbcode)}{marker or ''}</div>"
            "<div data-role='memberSignature'>[Faith] Convert 99</div></div></article>"
        )
    return (
        "<html><head><title>Lakes</title><link rel='canonical' "
        f"href='{base}index.php?/topic/{thread}-t/page/{number}/'>"
        f"<script>var s = {{memberID: {int(member)}}}</script></head><body class='ipsApp' data-pageid='{thread}'>"
        f"<ul class='ipsPagination' data-pages='{pages}' data-ipsPagination-perPage='{size}'></ul>"
        f"<div data-role='commentFeed'>{''.join(articles)}</div></body></html>"
    )


def edit_history_page(author, texts):
    entries = (
        f"<article class='ipsComment'><h3><a>{author}</a></h3><time datetime='{at.isoformat()}'></time>"
        f"<div class='ipsType_richText'>{bbcode_to_html(text)}</div></article>"
        for at, text in reversed(texts)
    )
    return f"<html><body class='ipsApp'><div data-role='commentFeed'>{''.join(entries)}</div></body></html>"


class Forum:
    def __init__(self, software="vbulletin", size=5):
        self.software, self.size = software, size
        self.now, self.hours, self.base = START, -5, "https://forums.example.org/"
        self.threads, self.members, self.texts = {ACTIONS: [], DICE: []}, {}, {}
        self.last_id, self.requests = 1000, []
        self.fault, self.before_reply, self.robots = None, None, "User-agent: *\nDisallow: /search\n"

    def url(self, thread):
        return self.base + (
            f"showthread.php?{thread}-t" if self.software == "vbulletin" else f"index.php?/topic/{thread}-t/"
        )

    def wait(self, **span):
        self.now += timedelta(**span)

    def post(self, author, text, thread=ACTIONS):
        self.wait(minutes=1)
        self.last_id += 1
        member = self.members.setdefault(author, len(self.members) + 1)
        self.threads.setdefault(thread, []).append(ForumPost(self.last_id, author, member, self.now, text))
        self.texts[self.last_id] = [(self.now, text)]
        return self.last_id

    def roll(self, author, text):
        return self.post(author, text, DICE)

    def _change(self, change):
        for posts in self.threads.values():
            posts[:] = filter(None, map(change, posts))

    def edit(self, post_id, old, new, silent=False, editor=None):
        self.wait(minutes=1)

        def change(post):
            if post.id != post_id:
                return post
            assert old in post.bbcode
            post = replace(post, bbcode=post.bbcode.replace(old, new))
            self.texts[post_id] += [(self.now, post.bbcode)] * (not silent)
            return post if silent else replace(post, edited_at=self.now, editor=editor)

        self._change(change)

    def delete(self, post_id):
        self._change(lambda post: None if post.id == post_id else post)

    def rename(self, old, new):
        self.members[new] = self.members[old]
        self._change(lambda post: replace(post, author=new) if post.author == old else post)

    def pages(self, thread):
        return -(-len(self.threads[thread]) // self.size)

    def page(self, thread, number, member=False):
        posts = self.threads[thread]
        if not member:
            posts = [replace(post, bbcode=re.sub(r"\{private\}.*", "", post.bbcode)) for post in posts]
        posts = [replace(post, bbcode=post.bbcode.replace("{private}", "")) for post in posts]
        if self.software == "invision":
            return invision_page(thread, posts, number, self.size, self.base, member)
        html = vbulletin_page(thread, "Lakes", posts, number, self.size, self.now, self.hours, self.base)
        return html.replace("</head>", "<script>var LOGGEDIN = 7 > 0;</script></head>") if member else html

    def answer(self, path, headers):
        if path == "/robots.txt":
            return 200, {}, self.robots
        if self.before_reply:
            self.before_reply(path)
        if isinstance(self.fault, tuple):
            return self.fault
        if history := re.search(r"editlogComment&comment=(\d+)", path):
            author = next(post.author for post in self.threads[ACTIONS] if post.id == int(history[1]))
            return 200, {}, edit_history_page(author, self.texts[int(history[1])])
        thread, page = re.search(r"[?/](7\d)-", path), re.search(r"page/?(\d+)", path)
        if not thread or not self.threads.get(int(thread[1])):
            return 404, {}, "Not found"
        return 200, {}, self.page(int(thread[1]), int(page[1]) if page else 1, "key=good" in headers.get("Cookie", ""))


def serve(handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


class Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


def serve_forum(forum):
    class Handler(Quiet):
        def do_GET(self):
            forum.requests.append((self.path, dict(self.headers)))
            status, headers, text = forum.answer(self.path, self.headers)
            fault = forum.fault if self.path != "/robots.txt" else None
            body = text.encode()[: len(text) // 2 if fault == "half a page" else None]
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            try:
                for byte in body[:300] if fault == "drip" else ():
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.02)
                self.wfile.write(body[: len(body) // 2] if fault == "cut off" else body)
            except OSError:
                pass

    server = serve(Handler)
    forum.base = f"http://127.0.0.1:{server.server_port}/"
    return server


FAULTS = {
    "bot check": (403, {"cf-mitigated": "challenge"}, "<html><title>Just a moment...</title></html>"),
    "asks for a login": (
        200,
        {},
        "<html><div class='standard_error'><form action='login.php?do=login'></form></div></html>",
    ),
    "no such thread": (200, {}, "<html><div class='standard_error'>Invalid Thread specified.</div></html>"),
    "slow down": (429, {"Retry-After": "1200"}, "Easy there"),
    "fault of its own": (502, {}, "Bad gateway"),
    "too slowly": "drip",
    "cut short": "cut off",
    "is cut short": "half a page",
    "No posts were found": (200, {}, "<html><body><div id='app'></div></body></html>"),
}
