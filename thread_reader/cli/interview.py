"""The questions of `init`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from engine.game import Game
from thread_reader.cli.shared import ask, count, tell, tell_import, working
from thread_reader.config.rules_loading import as_in_config, load_rules
from thread_reader.config.settings import thread_id, validated, zone_name
from thread_reader.errors import UsageError, UserError
from thread_reader.fetching.polling import gateway_for, poll
from thread_reader.forums.addresses import page_url
from thread_reader.forums.detect import read_page
from thread_reader.forums.page import Clock, Page
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.new_game import NewGame, likely_gm, local_zone, names_in, saved_threads, write_config
from thread_reader.times import past_time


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


def _first_page(url: str, path: Path) -> list[Page]:
    """Fetched before there is a config, only to suggest answers, for which its dates do not matter."""
    draft = validated(path, {"game": {"name": "", "gms": ["?"], "timezone": "UTC"}, "threads": [{"url": url}]})
    folder = GameFolder(draft)
    with closing(gateway_for(folder)) as gateway, working("Reading the first page"):
        reply = gateway.get(page_url(draft.settings.threads[0].url, 1))
    return [read_page(reply.html, Clock(reply.at, zone=UTC, date_order="month-first"))]


def _zone(given: str | None) -> str:
    for _ in range(3):
        try:
            return zone_name(given or ask("The game's time zone", local_zone()))
        except ValueError as error:
            if given:
                raise UsageError(f"{error}.") from None
            tell(f"{error}.")
    raise UsageError("No time zone was given; run init again with --timezone America/Chicago, or your own.")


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
        return names_in(ask("Who plays? Forum names with commas between, or Enter to learn them from the posts"))
    tell(f"These have taken turns lately: {', '.join(names)}.")
    gone = {
        name.casefold()
        for name in names_in(ask("Which of them no longer play? Names with commas between, or Enter for none"))
    }
    if unknown := gone - {name.casefold() for name in names}:
        tell(f"Not in that list, so passed over: {', '.join(sorted(unknown))}.")
    return [name for name in names if name.casefold() not in gone] + names_in(
        ask("Who else still plays? Enter for nobody")
    )


def _source(path: Path, answers: Answers) -> tuple[str, str | None, list[Page], Path | None]:
    """The action thread's address, a likely dice thread, the pages at hand, and where they were saved."""
    source = (answers.source or ask("The address of the action thread, or a page of it that you saved")).strip("\"' ")
    if not source:
        raise UsageError("No thread was given; run init again with its address or a saved page.")
    if "://" in source or ((".php?" in source or source.startswith(("www.", "forum"))) and not Path(source).exists()):
        try:
            return page_url(source, 1), None, _first_page(source, path) if answers.fetch else [], None
        except UsageError:
            raise
        except UserError as error:
            tell(str(error))
            answers.fetch = False
            return page_url(source, 1), None, [], None
    (url, pages), *others = saved_threads(Path(source))
    return (
        url or ask("The page does not give its address. The address of the thread"),
        others[-1][0] if others else None,
        pages,
        Path(source),
    )


def interview(path: Path, answers: Answers) -> None:
    if path.exists():
        raise UsageError(f"{path} exists already; edit it, or run init in another folder.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}; make it first.")
    pack, rules = load_rules(answers.rules).pack(), as_in_config(answers.rules, path)
    url, likely_dice, pages, saved = _source(path, answers)
    name = answers.name or ask("The game's name", pages[0].title if pages else "Empire!")
    gms = list(answers.gms or names_in(ask("The GMs' forum names, with commas between", likely_gm(pages, pack.name))))
    if not gms:
        raise UsageError("No GM was named; run init again with --gm and your forum name.")
    game = NewGame(name, rules, gms, _zone(answers.timezone), url)
    dice = answers.dice or ask("The address of the dice thread, if there is one", likely_dice)
    if "/" in dice and thread_id(dice) != thread_id(url):
        game.dice = page_url(dice, 1)
    folder = GameFolder(write_config(path, game))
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
    game.first_round = answers.first_round or _first_round(latest.number if latest else None)
    if stored.histories and (unseen := [name for name in gms if not stored.members.has_posted(name)]):
        tell(f"No stored post is by {', '.join(unseen)}; check the spelling under `gms` in {path}.")
    game.players = answers.players or _who_plays(stored, game.first_round or 1)
    write_config(path, game)
    tell(
        f"Wrote {path}. Next: "
        f"thread-reader {'summary' if stored.histories else 'checklist, to save the pages from your browser'}"
    )
