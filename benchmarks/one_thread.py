"""Polls, imports and sums up one Invision thread, beside the scraper forum-dl and a bare BeautifulSoup parse."""

import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tomlkit
from bs4 import BeautifulSoup

from benchmarks.figures import Figure, Seasons
from benchmarks.forum import ACTIONS
from benchmarks.invision import TOPIC, index_pages, thread_pages
from benchmarks.season import GM
from benchmarks.timing import Took, command, middle, program, timed
from benchmarks.writing import TYPO
from thread_reader.demo.forum import BASE, ForumPost
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages

# With the GM's three posts a round, 30 rounds then fill 35 pages.
_PLAYERS = 26
_SHORT = 3
_REPEATS = 3


@contextmanager
def _served(posts: Sequence[ForumPost]) -> Iterator[str]:
    """Serves the thread on loopback, and yields the forum's address."""
    pages: dict[str, str] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, "").encode()
            self.send_response_only(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        base = f"http://127.0.0.1:{server.server_port}/"
        pages |= index_pages(base) | thread_pages(base, posts, f"{0:032x}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield base
        finally:
            server.shutdown()


def _new_game(home: Path, base: str) -> Path:
    config = {
        "game": {"name": "The Long Season", "gms": [GM], "timezone": "UTC"},
        "threads": [{"url": base + TOPIC, "role": "actions"}],
        "polling": {"delay_seconds": 0},
    }
    home.mkdir()
    (home / "config.toml").write_text(tomlkit.dumps(config), "utf-8")
    return home / "config.toml"


def _against_forum_dl(seasons: Seasons, posts: Sequence[ForumPost], peer: str) -> Iterator[Figure]:
    runs = []
    with _served(posts) as base:
        for _ in range(_REPEATS):
            config = _new_game(home := seasons.new_place(), base)
            theirs = program(peer, "--quiet", "--no-files", "--output", home / "posts.jsonl", base + TOPIC)
            runs.append((theirs, *(command(home, "poll", "--config", config) for _ in range(2))))
            scraped = (home / "posts.jsonl").read_text("utf-8").count('"type": "post"')
            if not scraped == len(GameFolder.open(config).snapshot().game.histories) == len(posts):
                raise RuntimeError("one of the two programs missed some posts")
    theirs, first, again = map(middle, zip(*runs, strict=True))
    for what, ours, target in (("First `poll`", first, 0.5), ("`poll` with nothing new", again, 0.2)):
        note = f"{ours.wall:.2f} s against {theirs.wall:.2f} s"
        yield Figure(f"{what}, against forum-dl's time", ours / theirs, target, "times", (note,))


def _with_three_edits(posts: Sequence[ForumPost], at: datetime) -> list[ForumPost]:
    """Returns the posts with the story edited in three: the first turn, one in the middle, and the last."""
    turns = [post for post in posts if post.author != GM and TYPO in post.bbcode]
    edited = turns[0], turns[len(turns) // 2], turns[-1]
    return [
        replace(post, bbcode=post.bbcode.replace(TYPO, f"So it was on {at:%d %B}."), edited_at=at)
        if post in edited
        else post
        for post in posts
    ]


def _bring_in(config: Path, place: Path, posts: Sequence[ForumPost], at: datetime) -> Took:
    """Imports the thread as saved at a time, and returns how long that took against a bare parse."""
    place.mkdir()
    for number, page in enumerate(thread_pages(BASE, posts, f"{int(at.timestamp()):032x}").values(), 1):
        (place / f"{number:03}.html").write_text(page, "utf-8")
    bare = timed(lambda: all(BeautifulSoup(file.read_text("utf-8"), "lxml") for file in place.iterdir()))
    refused = []
    took = timed(lambda: refused.extend(import_pages(GameFolder.open(config), [place], at).refused))
    for each in refused:
        raise each.error
    return took / bare


def _again(seasons: Seasons, posts: Sequence[ForumPost]) -> tuple[Took, Took]:
    """Returns an import's time against a bare parse, and the next summary's time, when known pages come in again."""
    config, at, runs = _new_game(home := seasons.new_place(), BASE), datetime(2025, 1, 1, tzinfo=UTC), []
    for run in range(_REPEATS + 1):
        shown = _with_three_edits(posts, at) if run else posts
        imported = _bring_in(config, seasons.new_place(), shown, at := at + timedelta(days=1))
        runs.append((imported, command(home, "summary", "--config", config)))
    imported, summary = map(middle, zip(*runs[1:], strict=True))
    return imported, summary


def one_thread(seasons: Seasons) -> Iterator[Figure]:
    posts, few = (seasons.of(players=_PLAYERS, rounds=n).forum.threads[ACTIONS] for n in (seasons.size.rounds, _SHORT))
    if peer := shutil.which("forum-dl"):
        yield from _against_forum_dl(seasons, posts, peer)
    else:
        print("forum-dl is not on the PATH, so `poll` was not timed against it.", file=sys.stderr)
    (imported, long), (_, short) = _again(seasons, posts), _again(seasons, few)
    yield Figure("Its pages again, against a bare parse", imported, 1, "times")
    note = f"{long.wall:.2f} s against {short.wall:.2f} s"
    yield Figure(f"`summary` after that, against {_SHORT} rounds", long / short, 2, "times", (note,))
