"""The questions of `init`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

import tomlkit
from tzlocal import get_localzone_name

from engine.game import Game
from engine.pack import load_pack
from grammar.notices import read_notices
from thread_reader.cli.shared import ask, count, past_time, tell, tell_import, working
from thread_reader.config import Config, thread_id, validated, zone_name
from thread_reader.errors import UsageError, UserError
from thread_reader.fetching.polling import gateway_for, poll
from thread_reader.files import write_bytes
from thread_reader.forums.addresses import page_url
from thread_reader.forums.detect import read_page
from thread_reader.forums.markup import body_of
from thread_reader.forums.page import Clock, Page
from thread_reader.game_folder import GameFolder
from thread_reader.importing.dating import date_page
from thread_reader.importing.pages import import_pages
from thread_reader.importing.saved import Unreadable, files_in, pages_in


@dataclass
class Answers:
    """What the options already say."""

    source: str | None
    name: str | None
    gms: Sequence[str] | None
    timezone: str | None
    rules: str
    dice: str | None
    first_round: int | None
    players: Sequence[str] | None
    fetch: bool
    seen_at: str | None


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _saved_threads(path: Path) -> dict[str, list[Page]]:
    """The saved pages by their thread's address."""
    threads: dict[str, list[Page]] = {}
    errors = []
    for saved in (saved for file in files_in(path) for saved in pages_in(file)):
        try:
            if isinstance(saved, Unreadable):
                raise saved.error
            page = date_page(saved, None, UTC, None).page
        except UserError as error:
            errors.append(error)
            continue
        url = page.url if page.url and "://" in page.url else saved.url or ""
        known = next((other for other, pages in threads.items() if pages[0].thread_id == page.thread_id), None)
        threads.setdefault(known or (url and page_url(url, 1)), []).append(page)
    if not threads:
        raise (
            errors[0]
            if errors
            else UserError(f"{path} holds no saved pages; save a page of the thread and name that file.")
        )
    return threads


def _first_page(url: str, path: Path, rules: str) -> list[Page]:
    """Fetched before there is a config, only to suggest answers."""
    draft = validated(
        path, {"game": {"name": "", "rules": rules, "gms": ["?"], "timezone": "UTC"}, "threads": [{"url": url}]}
    )
    folder = GameFolder(draft)
    with closing(gateway_for(folder)) as gateway, working("Reading the first page"):
        reply = gateway.get(page_url(draft.settings.threads[0].url, 1))
    return [read_page(reply.html, Clock(reply.at, zone=UTC))]


def _likely_gms(pages: Sequence[Page], rules: str) -> str | None:
    vocabulary = load_pack(rules).vocabulary
    posts = [post for page in pages for post in page.posts if post.markup]
    announcers: Counter[str] = Counter()
    for post in posts:
        with suppress(ValueError):
            announcers[post.author] += any(
                notice.event != "titled" for notice in read_notices(body_of(str(post.markup)), vocabulary)
            )
    starter = next((page.posts[0].author for page in pages if page.number == 1), None)
    return next((name for name, notices in announcers.most_common(1) if notices), starter)


def _zone(given: str | None) -> str:
    default = "UTC"
    with suppress(Exception):
        default = zone_name(get_localzone_name())
    for _ in range(3):
        try:
            return zone_name(given or ask("The game's time zone", default))
        except ValueError as error:
            if given:
                raise UsageError(f"{error}.") from None
            tell(f"{error}.")
    raise UsageError("No time zone was given; run init again with --timezone America/Chicago, or your own.")


def _write(path: Path, data: dict[str, Any]) -> Config:
    config = validated(path, data)
    write_bytes(
        path,
        (
            "# Thread Reader's settings for one game. docs/config.md explains every key.\n\n" + tomlkit.dumps(data)
        ).encode(),
    )
    return config


def _first_round(default: int | None) -> int | None:
    while answer := ask("Which round do you start from? Earlier ones raise nothing", str(default) if default else None):
        if answer.isdecimal() and int(answer) > 0:
            return int(answer)
        tell("Give the round in digits, like 12.")
    return None


def _who_plays(game: Game, first_round: int) -> list[str]:
    """Whoever took a turn in the round before the first, or in the first itself."""
    recent = [
        post
        for round_ in game.rounds
        if first_round - 1 <= round_.number <= first_round
        for post in game.posts_in(round_)
    ]
    names = sorted(
        {game.author(post) for post in recent if game.is_turn(post)},
        key=str.casefold,
    )
    if not names:
        return _names(ask("Who plays? Forum names with commas between, or Enter to learn them from the posts"))
    tell(f"These have taken turns lately: {', '.join(names)}.")
    gone = {
        name.casefold()
        for name in _names(ask("Which of them no longer play? Names with commas between, or Enter for none"))
    }
    if unknown := gone - {name.casefold() for name in names}:
        tell(f"Not in that list, so passed over: {', '.join(sorted(unknown))}.")
    return [name for name in names if name.casefold() not in gone] + _names(
        ask("Who else still plays? Enter for nobody")
    )


def _source(path: Path, answers: Answers) -> tuple[str, str | None, list[Page], Path | None]:
    """The action thread's address, a likely dice thread, the pages at hand, and where they were saved."""
    source = (answers.source or ask("The address of the action thread, or a page of it that you saved")).strip("\"' ")
    if not source:
        raise UsageError("No thread was given; run init again with its address or a saved page.")
    if "://" in source or ((".php?" in source or source.startswith(("www.", "forum"))) and not Path(source).exists()):
        try:
            return page_url(source, 1), None, _first_page(source, path, answers.rules) if answers.fetch else [], None
        except UsageError:
            raise
        except UserError as error:
            tell(str(error))
            answers.fetch = False
            return page_url(source, 1), None, [], None
    threads = _saved_threads(Path(source))

    def rolls(url: str) -> float:
        posts = [post for page in threads[url] for post in page.posts]
        return sum("d6" in (post.markup or "") for post in posts) / len(posts)

    url, *others = sorted(threads, key=rolls)
    return (
        url or ask("The page does not give its address. The address of the thread"),
        others[-1] if others else None,
        threads[url],
        Path(source),
    )


def interview(path: Path, answers: Answers) -> None:
    if path.exists():
        raise UsageError(f"{path} exists already; edit it, or run init in another folder.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}; make it first.")
    try:
        rules = load_pack(answers.rules.casefold()).name
    except ValueError as error:
        raise UsageError(str(error)) from None
    url, likely_dice, pages, saved = _source(path, answers)
    name = answers.name or ask("The game's name", pages[0].title if pages else "Empire!")
    gms = list(answers.gms or _names(ask("The GMs' forum names, with commas between", _likely_gms(pages, rules))))
    if not gms:
        raise UsageError("No GM was named; run init again with --gm and your forum name.")
    game: dict[str, Any] = {"name": name, "rules": rules, "gms": gms, "timezone": _zone(answers.timezone)}
    dice = answers.dice or ask("The address of the dice thread, if there is one", likely_dice)
    threads = [{"url": url, "role": "actions"}]
    threads += [{"url": page_url(dice, 1), "role": "dice"}] * ("/" in dice and thread_id(dice) != thread_id(url))
    data = {"game": game, "threads": threads}
    folder = GameFolder(_write(path, data))
    try:
        seen = saved and (
            answers.seen_at
            or ask("When did you save the pages? Like 2026-02-06 18:20, or now; Enter if you do not know")
        )
        seen_at = past_time(seen, folder.config.zone, folder.clock()) if isinstance(seen, str) and seen else None
        with working("Reading the thread") as progress:
            imported = import_pages(folder, [saved], seen_at, progress=progress) if saved else None
            if answers.fetch and not saved:
                poll(folder, progress)
        if imported:
            tell_import(imported)
    except UserError as error:
        tell(str(error))
    stored = folder.snapshot().game
    latest = stored.latest_round()
    if latest:
        tell(
            f"{count(len(stored.histories), 'post')} are stored, "
            f"and the latest round with turns is round {latest.number}."
        )
    if first := answers.first_round or _first_round(latest.number if latest else None):
        game["first_round"] = first
    if stored.histories and (unseen := [name for name in gms if not stored.members.has_posted(name)]):
        tell(f"No stored post is by {', '.join(unseen)}; check the spelling under `gms` in {path}.")
    if players := list(answers.players or _who_plays(stored, game.get("first_round", 1))):
        game["players"] = players
    _write(path, data)
    tell(
        f"Wrote {path}. Next: "
        f"thread-reader {'summary' if stored.histories else 'checklist, to save the pages from your browser'}"
    )
