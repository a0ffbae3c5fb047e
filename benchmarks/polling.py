"""How much a year of polls adds to the database when nobody posts."""

import re
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from benchmarks.forum import Forum
from benchmarks.season import new_game
from thread_reader.fetching.polling import poll

_YEAR, _WEEK = timedelta(days=365), timedelta(days=7)


def _serve(forum: Forum) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            found = re.search(r"\?(\d+)-thread(?:/page(\d+))?", self.path)
            body = forum.page(int(found[1]), int(found[2] or 1)).encode() if found else b""
            self.send_response_only(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def _rows(database: sqlite3.Connection) -> dict[str, set[tuple[object, ...]]]:
    tables = ("versions", "pages", "sightings", "captures")
    return {table: set(database.execute(f"SELECT * FROM {table}")) for table in tables}


def _size(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def year_of_polls(home: Path, forum: Forum) -> int:
    """In bytes. One weekly and one routine poll are made; the rows that they add are then repeated for a year."""
    server = _serve(forum)
    try:
        folder = new_game(home, forum, f"http://127.0.0.1:{server.server_port}/")
        interval = timedelta(minutes=folder.config.polling.interval_minutes)
        forum.wait(days=3)
        poll(folder)
        with closing(sqlite3.connect(folder.database.path, isolation_level=None)) as database:
            start, polls = _size(database), []
            for every in (_WEEK, interval):
                before = _rows(database)
                forum.now += every + timedelta(minutes=1)
                poll(folder)
                if grown := [name for name, rows in _rows(database).items() if rows != before[name]][:-1]:
                    raise RuntimeError(f"a poll of an unchanged thread added to {', '.join(grown)}")
                at = int(forum.now.timestamp())
                polls += [(at + int(n * every.total_seconds()), at) for n in range(1, _YEAR // every)]
            database.execute("BEGIN")
            database.execute("CREATE TEMP TABLE made AS SELECT * FROM captures")
            database.executemany(
                "INSERT OR IGNORE INTO captures (page_id, at, dated, source) "
                "SELECT page_id, ?, dated, source FROM made WHERE at = ?",
                sorted(polls),
            )
            database.execute("COMMIT")
            return _size(database) - start
    finally:
        server.shutdown()
        server.server_close()
