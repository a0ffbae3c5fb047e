"""The watcher's health, and whether the close is covered."""

from datetime import datetime
from typing import Any

from engine.game import Game
from engine.rounds.rounds import Round
from thread_reader.fetching.polling import LAST_FAULT, LAST_GOOD
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.pages_needed import round_pages, watched_rounds
from thread_reader.messages import outbox
from thread_reader.watcher.schedule import next_poll, round_closes
from thread_reader.watcher.watch import CHECK_INTERVAL, HEARTBEAT, LAST_GAP


def _first_copy_after(game: Game, round_: Round, close: datetime) -> datetime | None:
    """Returns the time by which every post of the round had been seen since the close."""
    firsts = [
        min((s.at for s in post.sightings(close) if s.at and s.earliest and s.earliest >= close), default=None)
        for post in game.posts_in(round_)
        if post.posted_at <= close and not post.gone
    ]
    return None if None in firsts else max(filter(None, firsts), default=None)


def _round_status(snapshot: Snapshot, round_: Round) -> dict[str, Any]:
    game = snapshot.game
    close = round_closes(snapshot).get(round_.number)
    closed = game.is_closed(round_)
    pages = round_pages(game, round_) if close and closed else []
    stale = [page for page in pages if page.role == "actions" and close and not page.is_fresh(close)]
    return {
        "round": round_.number,
        "closed": closed,
        "closes_at": close,
        "close_sure": round_.close_sure,
        "covered": not stale and round_.close_sure if closed else None,
        "covered_at": _first_copy_after(game, round_, close) if close and closed and not stale else None,
        "stale_pages": [
            {"thread": page.thread, "page": page.number, "url": snapshot.page_url(page.thread, page.number)}
            for page in stale
        ],
    }


def watcher_status(folder: GameFolder, snapshot: Snapshot) -> dict[str, Any]:
    notes = folder.notes
    good, fault, alive, gap = map(notes.get, (LAST_GOOD, LAST_FAULT, HEARTBEAT, LAST_GAP))
    game = snapshot.game
    return {
        "game": snapshot.config.game.name,
        "posts": len(game.histories),
        "threads": [{"id": thread.id, "role": thread.role, "url": thread.url} for thread in snapshot.threads],
        "watcher_seen_at": alive.at if alive else None,
        "watcher_running": alive is not None and game.now - alive.at <= 2 * CHECK_INTERVAL,
        "last_good_poll": good.at if good else None,
        "next_poll": max(next_poll(snapshot, notes), game.now) if snapshot.config.polls else None,
        "fault": fault.text if fault else None,
        "last_gap": gap.text if gap else None,
        "rounds": [_round_status(snapshot, round_) for round_ in watched_rounds(game) if game.histories],
        "messages": outbox.health(folder, snapshot),
    }
