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
class ChecklistItem:
    """A page to save. An `optional` one does not hold the list open."""

    name: str
    url: str
    done: bool
    why: str
    optional: bool = False


def _resource(name: str) -> str:
    return files("thread_reader.importing").joinpath(name).read_text("utf-8")


def bookmarklet() -> str:
    return "javascript:" + quote(" ".join(_resource("bookmarklet.js").split()))


def checklist_items(snapshot: Snapshot, round_: Round, started: datetime) -> list[ChecklistItem]:
    """Returns a round's pages. One is done once it has a copy from about `started` on, and from after any close."""
    game, cache = snapshot.game, snapshot.config.guest_cache
    close = round_.closed_at if game.is_closed(round_) else None
    since = max(filter(None, (close, started - 2 * cache)))
    found = []
    for page in (page for page in round_pages(game, round_) if snapshot.thread_url(page.thread)):
        as_of = page.as_of and game.setup.when(page.as_of)
        why = f"Your copy shows the posts up to {as_of}, at least." if as_of else "Your copy has no time of saving."
        why = why if page.stored else "This page has not been brought in yet."
        if close and game.now < close + cache:
            after = game.setup.when(close + cache)
            why += f" Save it after {after}, since until then the forum may show it as it was before the close."
        name, url = f"{page.role.title()} thread, page {page.number}", snapshot.page_url(page.thread, page.number)
        found.append(ChecklistItem(name, url, page.is_fresh(since), why))
    for turn in game.judge(round_.number).turns:
        for post in (str(edit.finding.post) for edit in turn.edits if edit.finding.change == "unknown"):
            if link := snapshot.edit_history_url(post):
                name, done = f"Edit history of {turn.player}'s post", post in game.evidence.revisions
                found.append(ChecklistItem(name, link, done, "Save it if the forum shows it.", optional=True))
    return found


def checklist_page(title: str, entries: list[ChecklistItem], folder: str | None) -> str:
    """Returns the checklist as HTML. With a `folder` in which files are awaited, the page refreshes itself."""
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_resource("checklist.html"))
    return template.render(title=title, items=entries, folder=folder, bookmarklet=bookmarklet())
