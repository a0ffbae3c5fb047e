"""Writes and changes config.toml, and guesses a new game's settings from its saved pages."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tzlocal import get_localzone_name

from engine.pack_loading import load_pack
from grammar.notices.reader import read_notices
from thread_reader.config.schema import zone_name
from thread_reader.config.settings import Config, config_data, validated
from thread_reader.errors import UserError
from thread_reader.files import decode, read_bytes, write_bytes
from thread_reader.forums.addresses import page_url
from thread_reader.forums.markup import body_of
from thread_reader.forums.page import Page
from thread_reader.importing.dating import date_page
from thread_reader.importing.saved import Unreadable, files_in, pages_in

_HEADING = "# Thread Reader's settings for one game. docs/config.md explains every key.\n\n"


@dataclass
class NewGame:
    """What a first config says. `url` and `dice` are the threads' addresses; with no `polling`, its default holds."""

    name: str
    rules: str
    gms: Sequence[str]
    timezone: str
    url: str
    dice: str = ""
    first_round: int | None = None
    players: Sequence[str] = ()
    polling: bool | None = None

    @property
    def data(self) -> dict[str, Any]:
        game = {"name": self.name, "rules": self.rules, "gms": list(self.gms), "timezone": self.timezone}
        optional = {"first_round": self.first_round, "players": list(self.players)}
        threads = [{"url": self.url, "role": "actions"}]
        if self.dice:
            threads.append({"url": self.dice, "role": "dice"})
        polling = {} if self.polling is None else {"polling": {"enabled": self.polling}}
        return {"game": game | {key: value for key, value in optional.items() if value}, "threads": threads, **polling}


def local_zone() -> str:
    with suppress(Exception):
        return zone_name(get_localzone_name())
    return "UTC"


def write_config(path: Path, game: NewGame) -> Config:
    config = validated(path, game.data)
    write_bytes(path, (_HEADING + tomlkit.dumps(game.data)).encode())
    return config


def change_config(path: Path, change: Callable[[Any], None]) -> None:
    """Applies `change` to the config file. The GM's comments stay, unless only our lenient reading accepts it."""
    try:
        document = tomlkit.parse(decode(read_bytes(path)))
        is_strict_toml = all(key == key.casefold() for key in (*document, *document.get("game", ())))
    except TOMLKitError:
        is_strict_toml = False
    if not is_strict_toml:
        data = {name.casefold(): table for name, table in config_data(path).items()}
        data["game"] = {key.casefold(): value for key, value in data.get("game", {}).items()}
        document = tomlkit.parse(_HEADING + tomlkit.dumps(data))
    change(document)
    validated(path, document.unwrap())
    write_bytes(path, tomlkit.dumps(document).encode())


def _is_same_thread(one: Page, other: Page) -> bool:
    """Compares the threads' numbers or, on pages that give none, their titles."""
    return one.thread_id == other.thread_id and (one.thread_id is not None or one.title == other.title)


def saved_threads(path: Path) -> list[tuple[str, list[Page]]]:
    """Returns saved pages by their thread's address. The one with the fewest rolls, likely the actions, is first."""
    threads: dict[str, list[Page]] = {}
    errors = []
    for saved in (saved for file in files_in(path) for saved in pages_in(file)):
        try:
            if isinstance(saved, Unreadable):
                raise saved.error
            # No date is used here, so their order need not be known yet.
            page = date_page(saved, None, UTC, None, "month-first").page
        except UserError as error:
            errors.append(error)
            continue
        url = page.url if page.url and "://" in page.url else saved.url or ""
        known = next((other for other, pages in threads.items() if _is_same_thread(pages[0], page)), None)
        threads.setdefault(known or (url and page_url(url, 1)), []).append(page)
    if not threads:
        empty = UserError(f"{path} holds no saved pages; save a page of the thread and name that file.")
        raise errors[0] if errors else empty

    def share_with_rolls(thread: tuple[str, list[Page]]) -> float:
        posts = [post for page in thread[1] for post in page.posts]
        return sum("d6" in (post.markup or "") for post in posts) / len(posts)

    return sorted(threads.items(), key=share_with_rolls)


def likely_gm(pages: Sequence[Page], rules: str) -> str | None:
    """Returns whoever posted the most notices, or else whoever started the thread."""
    vocabulary = load_pack(rules).vocabulary
    announcers: Counter[str] = Counter()
    for post in (post for page in pages for post in page.posts if post.markup):
        with suppress(ValueError):
            announcers[post.author] += any(
                notice.event != "titled" for notice in read_notices(body_of(str(post.markup)), vocabulary)
            )
    starter = next((page.posts[0].author for page in pages if page.number == 1), None)
    return next((name for name, notices in announcers.most_common(1) if notices), starter)


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
