"""Stores posts that the GM copied as text, and takes one back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from textwrap import shorten

from engine.evidence.copies import pasted_id
from engine.game import Game
from engine.memo import digest
from engine.remedies import GmMessage
from engine.rules.table_schema import REALMS
from engine.turns.struck_lines import shows_strike_through
from grammar.inflection import counted, listed
from grammar.markup.copied_quotes import has_quote
from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.forums.adapters.vbulletin import with_edit_marker
from thread_reader.forums.detect import is_thread_page
from thread_reader.forums.markup import as_html, body_if_readable, text_of
from thread_reader.forums.page import Clock, Page, PageCapture, Post
from thread_reader.game_folder import GameFolder
from thread_reader.importing.copied_page import EDIT_MARKER, dates_of
from thread_reader.store.captures import store_page
from thread_reader.store.copies import CopyOrigin, next_batch
from thread_reader.store.pastes import Paste, load_pastes, withdraw_paste

_QUOTABLE = 200


@dataclass(frozen=True)
class PastedPost:
    author: str
    posted_at: datetime
    text: str


def thread_for_paste(folder: GameFolder, role: str) -> str | None:
    """Returns the config's last thread with this role, since a paste does not say where it is from."""
    return next((thread.id for thread in reversed(folder.config.settings.threads) if thread.role == role), None)


def _earlier_texts(folder: GameFolder, before: datetime) -> list[str]:
    """Returns the stored texts of the latest posts made before a moment."""
    posts = [post for post in folder.snapshot().game.histories if post.posted_at < before][-_QUOTABLE:]
    return [body.text for post in posts for version in post.versions if (body := version.body)]


def refuse_saved_page(text: str) -> None:
    if is_thread_page(text):
        raise UserError("That is a whole saved page, not one post; ", remedies.AS_A_FILE, ".")


def store_paste(
    folder: GameFolder,
    thread: str,
    author: str,
    posted_at: datetime,
    text: str,
    seen_at: datetime | None,
    batch: int | None = None,
) -> None:
    refuse_saved_page(text)
    now = seen_at or folder.clock()
    quotable = _earlier_texts(folder, posted_at) if has_quote(text) else ()
    post = Post(pasted_id(author, posted_at), author, None, posted_at, as_html(text, quotable))
    if marker := EDIT_MARKER.search(text):
        clock = Clock(now, zone=folder.config.zone, date_order=folder.config.game.date_order)
        post = with_edit_marker(post, marker[0].strip(), dates_of(marker[0], clock))
    capture = PageCapture(now, "paste", dated=seen_at is not None, source=digest(post.id, text)[:16])
    with folder.database.writing() as connection:
        origin = CopyOrigin(batch=batch or next_batch(connection), brought_at=folder.clock())
        page = Page("pasted", thread, 1, 1, [post], whole=False)
        store_page(connection, thread, page, capture, origin=origin)


def stored_ids(game: Game) -> set[str]:
    """Returns the id that each stored post would have if it were pasted."""
    return {pasted_id(version.author, version.posted_at) for post in game.histories for version, _ in post.seen}


def _is_expected(author: str, game: Game) -> bool:
    """Whether a member has posted before, or the GM has named them as a GM or a player."""
    setup = game.setup
    named = [*setup.gms, *setup.players, *(ruling.value for ruling in setup.rulings if ruling.kind == "hand-over")]
    named += [str(row["player"]) for sheet in setup.sheets if sheet.table == REALMS for row in sheet.rows]
    return game.members.has_posted(author) or author.casefold() in map(str.casefold, named)


def store_pastes(folder: GameFolder, thread: str, posts: Sequence[PastedPost], seen_at: datetime | None) -> list[str]:
    """Stores pasted posts as one batch, and returns lines on what became of them."""
    minutes = Counter((post.author.casefold(), post.posted_at.replace(second=0)) for post in posts)
    if twin := next((p for p in posts if minutes[p.author.casefold(), p.posted_at.replace(second=0)] > 1), None):
        raise UserError(
            f"Two posts by {twin.author} have the same time, so one would count as an edit of the other. "
            "Nothing was stored; put the later one a minute later."
        )
    game, batch = folder.snapshot().game, folder.database.read(next_batch)
    strangers = sorted({post.author for post in posts if game.histories and not _is_expected(post.author, game)})
    new = len({pasted_id(post.author, post.posted_at) for post in posts} - stored_ids(game))
    for post in posts:
        store_paste(folder, thread, post.author, post.posted_at, post.text, seen_at, batch)
    rounds = [r.number for r in folder.snapshot().game.rounds if any(r.includes(post.posted_at) for post in posts)]
    stored = [counted(new, "new post")] if new else []
    stored += [f"a further copy of {counted(len(posts) - new, 'known post')}"] if new < len(posts) else []
    when = f"round{'s' if rounds[1:] else ''} {listed(map(str, rounds))}" if rounds else "no known round"
    lines: list[str] = [
        f"Stored {', and '.join(stored)}.",
        f"By the time of posting, {'they are' if posts[1:] else 'it is'} in {when}.",
    ]
    if strangers:
        lines.append(
            GmMessage(f"No earlier post is by {', '.join(strangers)}; if that is a slip, ", remedies.UNPASTE, ".")
        )
    return lines


def strike_warnings(texts: Iterable[str]) -> list[str]:
    """Returns a warning if one of the pasted texts would not show what its author has struck out."""
    bodies = (body_if_readable(as_html(text)) for text in texts)
    if all(body is None or shows_strike_through(body) for body in bodies):
        return []
    return [
        "Plain text does not show strike-through, so every line counts. "
        "If words are struck out on the forum, paste the post again with [s] and [/s] around them."
    ]


def describe_pastes(folder: GameFolder, taken_back_too: bool = False) -> dict[int, str]:
    """Returns a line on each pasted post, by its number."""
    return {paste.number: _describe(paste, folder) for paste in folder.database.read(load_pastes, taken_back_too)}


def _describe(paste: Paste, folder: GameFolder) -> str:
    opening = shorten(text_of(paste.markup) or "", 60, placeholder="…")
    return f"{paste.author}, {paste.posted_at.astimezone(folder.config.zone):%Y-%m-%d %H:%M}: “{opening}”"


def take_back_paste(folder: GameFolder, number: int) -> str:
    """Takes a pasted post back, and returns a line on it."""
    with folder.database.writing() as connection:
        paste = next((paste for paste in load_pastes(connection) if paste.number == number), None)
        if paste is None:
            raise UserError(f"No pasted post has the number {number}; ", remedies.SEE_PASTES, ".")
        withdraw_paste(connection, paste)
    return _describe(paste, folder)
