"""The questions of `init`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from engine.game import Game
from engine.rules.pack import Pack
from grammar.inflection import counted
from thread_reader.cli.console import ask, inform, report_import, spinner
from thread_reader.config.rules_loading import as_in_config, load_rules
from thread_reader.config.schema import thread_id, zone_name
from thread_reader.config.settings import validated
from thread_reader.errors import UsageError, UserError
from thread_reader.fetching.polling import gateway_for, poll
from thread_reader.forums.addresses import page_url
from thread_reader.forums.detect import read_page
from thread_reader.forums.page import Clock
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.importing.saved import files_in, pages_in
from thread_reader.importing.saved_threads import SavedThread, saved_threads
from thread_reader.new_game import NewGame, local_zone, names_in, recent_players, write_config


@dataclass
class InitOptions:
    """The answers that were given as options, and so need not be asked for."""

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


def _fetch_first_page(url: str, path: Path, pack: Pack) -> SavedThread:
    """Fetches page 1 before there is a config. It only suggests answers, so its dates do not matter."""
    draft = validated(path, {"game": {"name": "", "gms": ["?"], "timezone": "UTC"}, "threads": [{"url": url}]})
    folder = GameFolder(draft)
    with closing(gateway_for(folder)) as gateway, spinner("Reading the first page"):
        reply = gateway.get(page_url(draft.settings.threads[0].url, 1))
    thread = SavedThread(url)
    thread.add(read_page(reply.html, Clock(reply.at, zone=UTC, date_order="month-first")), pack.vocabulary)
    return thread


def _ask_zone(given: str | None) -> str:
    for _ in range(3):
        try:
            return zone_name(given or ask("The game's time zone", local_zone()))
        except ValueError as error:
            if given:
                raise UsageError(f"{error}.") from None
            inform(f"{error}.")
    raise UsageError("No time zone was given; run init again with --timezone America/Chicago, or your own.")


def _ask_first_round(default: int | None) -> int | None:
    while answer := ask("Which round do you start from? Earlier ones raise nothing", str(default) if default else None):
        if answer.isdecimal() and int(answer) > 0:
            return int(answer)
        inform("Give the round in digits, like 12.")
    return None


def _ask_players(game: Game, first_round: int) -> list[str]:
    """Asks who plays, and suggests whoever took a turn in the first round or the one before it."""
    names = recent_players(game, first_round)
    if not names:
        return names_in(ask("Who plays? Forum names with commas between, or Enter to learn them from the posts"))
    inform(f"These have taken turns lately: {', '.join(names)}.")
    answer = ask("Which of them no longer play? Names with commas between, or Enter for none")
    gone = {name.casefold() for name in names_in(answer)}
    if unknown := gone - {name.casefold() for name in names}:
        inform(f"Not in that list, so passed over: {', '.join(sorted(unknown))}.")
    others = names_in(ask("Who else still plays? Enter for nobody"))
    return [name for name in names if name.casefold() not in gone] + others


def _ask_source(path: Path, given: InitOptions, pack: Pack) -> tuple[str, str | None, SavedThread | None, Path | None]:
    """Returns the action thread's address, a likely dice thread, the pages at hand, and where they were saved.

    A game whose posts will be pasted has no address.
    """
    question = "The address of the action thread, or a page of it that you saved; Enter if you will paste the posts"
    if not (source := (given.source or ask(question)).strip("\"' ")):
        return "", None, None, None
    if "://" in source or ((".php?" in source or source.startswith(("www.", "forum"))) and not Path(source).exists()):
        try:
            return page_url(source, 1), None, _fetch_first_page(source, path, pack) if given.fetch else None, None
        except UsageError:
            raise
        except UserError as error:
            inform(str(error))
            given.fetch = False
            return page_url(source, 1), None, None, None
    found = (saved for file in files_in(Path(source)) for saved in pages_in(file))
    thread, *others = saved_threads(found, pack.vocabulary)
    url = thread.url or ask("The page does not give its address. The address of the thread")
    return url, next((other.url for other in others if other.is_mostly_rolls), None), thread, Path(source)


def _ask_game(path: Path, given: InitOptions) -> tuple[NewGame, Path | None]:
    """Asks what must be known before any post is stored. Also returns where the saved pages are, if any."""
    pack, rules = load_rules(given.rules).pack(), as_in_config(given.rules, path)
    url, likely_dice, thread, saved = _ask_source(path, given, pack)
    name = given.name or ask("The game's name", thread.title if thread else "Empire!")
    gms = list(
        given.gms or names_in(ask("The GMs' forum names, with commas between", thread.likely_gm if thread else None))
    )
    if not gms:
        raise UsageError("No GM was named; run init again with --gm and your forum name.")
    game = NewGame(name, rules, gms, _ask_zone(given.timezone), url)
    dice = given.dice or ask("The address of the dice thread, if there is one", likely_dice)
    if "/" in dice and thread_id(dice) != thread_id(url):
        game.dice = page_url(dice, 1)
    return game, saved


def _import_saved(folder: GameFolder, saved: Path, seen: str | None) -> None:
    seen = seen or ask("When did you save the pages? Like 2026-02-06 18:20, or now; Enter if you do not know")
    seen_at = folder.past_time(seen) if seen else None
    with spinner("Reading the thread") as progress:
        imported = import_pages(folder, [saved], seen_at, progress=progress)
    report_import(imported)


def interview(path: Path, given: InitOptions) -> None:
    """Writes a config from the GM's answers. Posts are stored halfway, since they suggest the last answers."""
    if path.exists():
        raise UsageError(f"{path} exists already; edit it, or run init in another folder.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}; make it first.")
    game, saved = _ask_game(path, given)
    folder = GameFolder(write_config(path, game))
    try:
        if saved:
            _import_saved(folder, saved, given.seen_at)
        elif given.fetch and game.url:
            with spinner("Reading the thread") as progress:
                poll(folder, progress)
    except UserError as error:
        inform(str(error))
    stored = folder.snapshot().game
    if latest := stored.latest_round():
        posts = counted(len(stored.histories), "post")
        inform(f"{posts} are stored, and the latest round with turns is round {latest.number}.")
    game.first_round = given.first_round or _ask_first_round(latest.number if latest else None)
    if stored.histories and (unseen := [name for name in game.gms if not stored.members.has_posted(name)]):
        inform(f"No stored post is by {', '.join(unseen)}; check the spelling under `gms` in {path}.")
    game.players = given.players or _ask_players(stored, game.first_round or 1)
    write_config(path, game)
    first_step = "checklist, to save the pages from your browser" if game.url else "paste, to store the first post"
    command = "summary" if stored.histories else first_step
    inform(f"Wrote {path}. Next: thread-reader {command}")
