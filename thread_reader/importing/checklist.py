"""The page of links that a GM works through when the forum cannot be polled."""

from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined

from engine.rounds.rounds import Round
from thread_reader.game_folder import Snapshot
from thread_reader.importing.pages_needed import round_pages


@dataclass(frozen=True)
class Item:
    """An `optional` item does not hold the list open."""

    name: str
    url: str
    done: bool
    why: str
    optional: bool = False


def _resource(name: str) -> str:
    return files("thread_reader.importing").joinpath(name).read_text("utf-8")


def bookmarklet() -> str:
    return "javascript:" + quote(" ".join(_resource("bookmarklet.js").split()))


def items(snapshot: Snapshot, round_: Round, started: datetime) -> list[Item]:
    """A page is done once it has a copy from this sitting that is also certainly from after any close."""
    game, cache = snapshot.game, snapshot.config.guest_cache
    close = round_.closed_at if game.is_closed(round_) else None
    since = max(filter(None, (close, started - 2 * cache)))
    found = []
    for page in round_pages(game, round_):
        why = (
            "not stored yet"
            if not page.stored
            else "no dated copy"
            if page.as_of is None
            else f"copy as of {game.setup.when(page.as_of)}"
        )
        if close and game.now < close + cache:
            why += f"; save it after {game.setup.when(close + cache)}, when the forum's cache has expired"
        found.append(
            Item(
                f"{page.role.title()} thread, page {page.number}",
                snapshot.page_url(page.thread, page.number),
                page.is_fresh(since),
                why,
            )
        )
    for turn in game.judge(round_.number).turns:
        for post in (str(edit.finding.post) for edit in turn.edits if edit.finding.change == "unknown"):
            if url := snapshot.edit_history_url(post):
                found.append(
                    Item(
                        f"Edit history of {turn.player}'s post",
                        url,
                        post in game.evidence.revisions,
                        "if the forum shows it",
                        True,
                    )
                )
    return found


def checklist_page(title: str, entries: list[Item], folder: str | None) -> str:
    """`folder` is where files are awaited; with one, the page refreshes itself."""
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_resource("checklist.html"))
    return template.render(title=title, items=entries, folder=folder, bookmarklet=bookmarklet())
