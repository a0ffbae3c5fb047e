"""Takes a post, or a whole page, that the GM copied as text, and takes one back."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from textwrap import shorten

from engine.memo import digest
from engine.turns.struck_lines import shows_strike_through
from grammar.markup.copied_quotes import has_quote
from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.forums.adapters.vbulletin import with_edit_marker
from thread_reader.forums.dates import PageDates
from thread_reader.forums.detect import is_thread_page
from thread_reader.forums.markup import as_html, body_if_readable, text_of
from thread_reader.forums.page import Clock, DateOrder, Page, PageCapture, Post
from thread_reader.game_folder import GameFolder
from thread_reader.store.captures import store_page
from thread_reader.store.evidence import PASTED_PREFIX
from thread_reader.store.pastes import Paste, load_pastes, withdraw_paste

_QUOTABLE = 200
_NOT_A_HEADER = re.compile(
    r"(?i)edited|said:|wrote:|join(?:ed| date)|all times|originally posted|deadline|closes?\b|due\b"
)
_HEADER = re.compile(r"(?i)^\W*(?:posted\b|today\b|yesterday\b)|\d:\d\d|\d+ (?:minute|hour|day)s? ago")
_MARKER = re.compile(r"(?im)^\s*(?:last edited by .*|edited .{3,40} by \S.*)$")
_PANEL = re.compile(
    r"(?i)^(?:re: .*|.*'s avatar|.* in the playground|(?:join date|location|gender|"
    r"posts)\b.*|\w{3} \d{4}|members?|share|report|quote|reply(?: with quote)?|#\d+)$"
)


@dataclass(frozen=True)
class GuessedPost:
    """A post found in a copied page. The GM confirms its author and time."""

    author: str | None
    posted_at: datetime | None
    text: str


def _dates(zone: tzinfo, now: datetime, order: DateOrder | None, shown: Sequence[str] = ()) -> PageDates:
    return PageDates("", shown, Clock(now, zone=zone, date_order=order), zone_is_known=True)


def _is_header(line: str, dates: PageDates) -> bool:
    """Returns whether a line is the short one that gives a post's time."""
    if len(line) >= 80 or not _HEADER.search(line) or _NOT_A_HEADER.search(line):
        return False
    return dates.read(line)[0] is not None or line.lower().startswith("posted ")


def _find_author(lines: list[str], header: int, known: dict[str, str]) -> tuple[str | None, int]:
    """Returns a post's author and the line that names them, which is the header itself or one beside it."""
    for key, name in known.items():
        if re.search(rf"(?<!\w){re.escape(key)}(?!\w)", lines[header].casefold()):
            return name, header
    below = [n for n in range(header + 1, min(header + 4, len(lines))) if lines[n]]
    above = range(header - 1, max(header - 7, -1), -1)
    names_above = [n for n in above if lines[n] and not _PANEL.match(lines[n]) and not lines[n].isdigit()]
    near = below[:1] if "#" in lines[header] else [*names_above[:2], *below[:1]]
    for n in near:
        if lines[n].casefold() in known:
            return known[lines[n].casefold()], n
    return (lines[near[0]], near[0]) if near and len(lines[near[0]]) <= 30 else (None, header)


def _without_panel(lines: list[str]) -> str:
    """Returns a post's text without the author's panel, which ends at the post's title where there is one."""
    start = next((n + 1 for n, line in enumerate(lines[:12]) if re.match(r"(?i)(?:default )?re: ", line)), 0)
    return "\n".join(line for line in lines[start:] if not _PANEL.match(line) or len(line) > 60).strip()


def split_page(
    text: str, names: Collection[str], zone: tzinfo, now: datetime, order: DateOrder | None = None
) -> list[GuessedPost]:
    """Returns the posts of a copied page. It is cut at each line that gives a post's time, or at the author above."""
    lines = [" ".join(line.split()) for line in text.split("\n")]
    dates, known = _dates(zone, now, order, lines), {name.casefold(): name for name in names}
    heads = [(n, *_find_author(lines, n, known)) for n, line in enumerate(lines) if _is_header(line, dates)]
    ends = [*(min(header, author_line) for header, _, author_line in heads[1:]), len(lines)]
    guesses = []
    for (header, author, author_line), end in zip(heads, ends, strict=False):
        posted_at, sure = dates.read(lines[header])
        body = _without_panel(lines[max(header, author_line) + 1 : end])
        guesses.append(GuessedPost(author, posted_at if sure else None, body))
    return guesses


def thread_for_paste(folder: GameFolder, role: str) -> str | None:
    """Returns the config's last thread with this role, since a paste does not say where it is from."""
    return next((thread.id for thread in reversed(folder.config.settings.threads) if thread.role == role), None)


def _earlier_texts(folder: GameFolder, before: datetime) -> list[str]:
    """Returns the stored texts of the latest posts made before a moment."""
    posts = [post for post in folder.snapshot().game.histories if post.posted_at < before][-_QUOTABLE:]
    return [body.text for post in posts for version in post.versions if (body := version.body)]


def store_paste(
    folder: GameFolder, thread: str, author: str, posted_at: datetime, text: str, seen_at: datetime | None
) -> bool:
    """Stores a pasted post, and returns whether this text of it was new."""
    if is_thread_page(text):
        raise UserError("That is a whole saved page, not one post; ", remedies.AS_A_FILE, ".")
    now = seen_at or folder.clock()
    post_id = PASTED_PREFIX + digest(author.casefold(), int(posted_at.timestamp()) // 60)[:10]
    quotable = _earlier_texts(folder, posted_at) if has_quote(text) else ()
    post = Post(post_id, author, None, posted_at, as_html(text, quotable))
    if marker := _MARKER.search(text):
        post = with_edit_marker(post, marker[0].strip(), _dates(folder.config.zone, now, folder.config.game.date_order))
    capture = PageCapture(now, "paste", dated=seen_at is not None, source=digest(post.id, text)[:16])
    with folder.database.writing() as connection:
        return store_page(connection, thread, Page("pasted", thread, 1, 1, [post], whole=False), capture) > 0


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
