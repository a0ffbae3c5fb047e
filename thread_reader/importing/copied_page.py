"""Cuts a page that the GM copied as text into its posts."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from thread_reader.forums.dates import PageDates, zone_in
from thread_reader.forums.page import Clock, DateOrder
from thread_reader.game_folder import Snapshot

_NOT_A_HEADER = re.compile(
    r"(?i)edited|said:|wrote:|join(?:ed| date)|all times|originally posted|deadline|closes?\b|due\b"
)
_HEADER = re.compile(r"(?i)^\W*(?:posted\b|today\b|yesterday\b)|\d:\d\d|\d+ (?:minute|hour|day)s? ago")
EDIT_MARKER = re.compile(r"(?im)^\s*(?:last edited by .*|edited .{3,40} by \S.*)$")
# A line that gives a time has at most one such word, which may be a name. A sentence of a story has more.
_PLAIN_WORD = re.compile(r"\b(?!(?:posted|today|yesterday|ago|at|on|by|an?|[ap]m|minutes?|hours?|days?)\b)[a-z]+\b")
_FOOTER = re.compile(r"(?i)all times are\b")
_PANEL = re.compile(
    r"(?i)^(?:re: .*|.*'s avatar|.* in the playground|(?:join date|location|gender|"
    r"posts)\b.*|\w{3} \d{4}|members?|view (?:profile|forum posts)|#\d+)$"
)
_BUTTON = re.compile(r"(?i)^(?:share|report|quote|reply(?: with quote)?)$")
_PANEL_LINES = 12
# What Invision shows between an author's name and the post's time.
_ABOVE_THE_TIME = re.compile(
    r"(?i)(?:\w+ )?members?|moderators?|administrators?|author|popular post|solution|[\d.,]+k?(?: posts?)?"
)
# Invision notes an edit after a post's time, and may give that time in two forms.
_AFTER_THE_TIME = re.compile(r"(?i)^(posted .*?) ?\(edited\)")
_TIME_TWICE = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d UTC) ?\1")


@dataclass(frozen=True)
class GuessedPost:
    """A post found in a copied page. The GM confirms its author and time, which its `heading` seemed to give."""

    author: str | None
    posted_at: datetime | None
    text: str
    heading: str = ""


def dates_of(line: str, clock: Clock, shown: Sequence[str] = ()) -> PageDates:
    """Returns what reads a line's time: in the zone that the line names, or else in the clock's."""
    return PageDates("", shown, replace(clock, zone=zone_in(line) or clock.zone), zone_is_known=True)


def _is_header(line: str, dates: PageDates) -> bool:
    """Returns whether a line is the short one that gives a post's time."""
    if len(line) >= 80 or not _HEADER.search(line) or _NOT_A_HEADER.search(line):
        return False
    if line.startswith("[") or len(_PLAIN_WORD.findall(line)) > 1:
        return False
    return dates.read(line)[0] is not None or line.lower().startswith("posted ")


def _is_around_post(line: str) -> bool:
    """Returns whether a line above a post's time is empty, a button or a part of the author's panel."""
    return not line or any((_PANEL.match(line), _BUTTON.match(line), _ABOVE_THE_TIME.fullmatch(line)))


def _post_headers(lines: list[str], headers: list[int]) -> list[int]:
    """Returns the headers of the kind that the forum gives each post, if several are of one: others are story."""
    for mark in (r"#\d", r"^Posted "):
        if len(marked := [n for n in headers if re.search(mark, lines[n])]) > 1:
            return marked
    return headers


def _find_author(lines: list[str], header: int, known: dict[str, str]) -> tuple[str | None, int]:
    """Returns a post's author and the line that names them, which is the header itself or one beside it."""
    for key, name in known.items():
        if re.search(rf"(?<!\w){re.escape(key)}(?!\w)", lines[header].casefold()):
            return name, header
    below = [n for n in range(header + 1, min(header + 4, len(lines))) if lines[n]]
    above = range(header - 1, max(header - _PANEL_LINES - 1, -1), -1)
    names_above = [n for n in above if lines[n].casefold() in known or not _is_around_post(lines[n])]
    near = below[:1] if "#" in lines[header] else [*names_above[:2], *below[:1]]
    for n in near:
        if lines[n].casefold() in known:
            return known[lines[n].casefold()], n
    return (lines[near[0]], near[0]) if near and re.fullmatch(r"[^\[]{1,30}", lines[near[0]]) else (None, header)


def _without_panel(lines: list[str]) -> str:
    """Returns a post's text without the author's panel, which ends at the post's title where there is one."""
    titles = (n + 1 for n, line in enumerate(lines[: 2 * _PANEL_LINES]) if re.match(r"(?i)(?:default )?re: ", line))
    start = next(titles, 0)
    top = [] if start else [line for line in lines[:_PANEL_LINES] if not _PANEL.match(line) or len(line) > 60]
    return "\n".join(line for line in (*top, *lines[start or _PANEL_LINES :]) if not _BUTTON.match(line)).strip()


def split_page(
    text: str, names: Collection[str], zone: tzinfo, now: datetime, order: DateOrder | None = None
) -> list[GuessedPost]:
    """Returns the posts of a copied page. It is cut at each line that gives a post's time, or at the author above.

    The page's times are in the zone that its footer names. Each edit marker is given that zone, to stand by itself.
    """
    lines = [" ".join(line.split()) for line in _TIME_TWICE.sub(r"\1", text).split("\n")]
    lines = [_AFTER_THE_TIME.sub(r"\1", line) for line in lines]
    last = max((n for n, line in enumerate(lines) if _FOOTER.match(line)), default=len(lines))
    lines, stated = lines[:last], zone_in("".join(lines[last : last + 1]))
    clock, known = Clock(now, zone=stated or zone, date_order=order), {name.casefold(): name for name in names}
    dates = dates_of("", clock, lines)
    headers = [n for n, line in enumerate(lines) if _is_header(line, dates)]
    heads = [(n, *_find_author(lines, n, known)) for n in _post_headers(lines, headers)]
    ends = [*(min(header, author_line) for header, _, author_line in heads[1:]), len(lines)]
    guesses: list[GuessedPost] = []
    for (header, author, author_line), end in zip(heads, ends, strict=False):
        posted_at, sure = (dates_of(lines[header], clock, lines) if zone_in(lines[header]) else dates).read(
            lines[header]
        )
        body = _without_panel(lines[max(header, author_line) + 1 : end])
        if stated:
            body = EDIT_MARKER.sub(rf"\g<0> ({stated})", body)
        heading = "\n".join(lines[min(header, author_line) : max(header, author_line) + 1])
        guess = GuessedPost(author, posted_at if sure else None, body, heading)
        if guesses and replace(guess, text="", heading=guesses[-1].heading) == guesses[-1]:
            # Invision gives the author and the time twice, once for phones.
            guesses.pop()
        guesses.append(guess)
    return guesses


def posts_in_copy(snapshot: Snapshot, text: str, now: datetime) -> list[GuessedPost]:
    """Returns the posts of a copied page, with the help of the names that the game knows."""
    config, game = snapshot.config, snapshot.game
    names = {*config.game.gms, *config.game.players, *config.settings.characters, *map(game.author, game.histories)}
    return split_page(text, names, config.zone, now, config.game.date_order)
