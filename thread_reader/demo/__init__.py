"""The demo: a small game, saved as forum pages three times around a close, and put through the real pipeline."""

import tempfile
import tomllib
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from thread_reader.config import load_config
from thread_reader.demo.forum import Written, vbulletin_page
from thread_reader.errors import UsageError
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.round_reports import round_report

_PAGE_SIZE = 8


def _as_of(posts: list[dict[str, Any]], thread: int, now: datetime) -> Iterator[Written]:
    members = list(dict.fromkeys(post["author"] for post in posts))
    for post in (post for post in posts if post["thread"] == thread and post["at"] <= now):
        text, marker = post["text"], None
        for edit in (edit for edit in post.get("edits", ()) if edit["at"] <= now):
            text, marker = text.replace(edit["old"], edit["new"]), marker if edit.get("silent") else edit["at"]
        yield Written(post["id"], post["author"], members.index(post["author"]) + 1, post["at"], text, marker)


def _save_and_import(folder: GameFolder, game: dict[str, Any], moment: str) -> None:
    now = game["saved"][moment]
    saved = folder.config.folder / "pages" / moment
    saved.mkdir(parents=True)
    for thread in (int(thread.id) for thread in folder.config.settings.threads):
        posts = list(_as_of(game["posts"], thread, now))
        for number in range(1, -(-len(posts) // _PAGE_SIZE) + 1):
            page = vbulletin_page(thread, folder.config.game.name, posts, number, _PAGE_SIZE, now)
            (saved / f"{thread}-{number}.html").write_text(page, "utf-8")
    for refused in import_pages(folder, [saved], now).refused:
        raise refused.error


def _play(home: Path) -> Iterator[str]:
    here = files("thread_reader.demo")
    game = tomllib.loads(here.joinpath("game.toml").read_text("utf-8"))
    (home / "config.toml").write_bytes(here.joinpath("config.toml").read_bytes())
    folder = GameFolder(load_config(home / "config.toml"))

    def report(name: str, why: str) -> str:
        return (
            f"{'#' * 78}\n# {why}\n# $ thread-reader "
            f"{name}\n{'#' * 78}\n\n{round_report(folder.snapshot(), name, None, 'text')}\n"
        )

    _save_and_import(folder, game, "mid-round")
    yield report("notes", "Mid-round, players get notes while they can still mend their posts.")
    _save_and_import(folder, game, "just-closed")
    _save_and_import(folder, game, "days-later")
    yield report("summary", "After the close, the GM gets the round pre-digested...")
    yield report("edits", "...sees who edited a post afterwards...")
    yield report("closer", "...and starts from a draft of the closer.")


def run_demo(keep: Path | None) -> Iterator[str]:
    if keep is None:
        with tempfile.TemporaryDirectory() as home:
            yield from _play(Path(home))
    elif keep.exists() and (keep.is_file() or any(keep.iterdir())):
        raise UsageError(f"{keep} is in use; name a new or empty folder.")
    else:
        keep.mkdir(parents=True, exist_ok=True)
        yield from _play(keep)
