"""The rows of the table: each takes its measures, and holds them against their targets."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import datetime
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median

from bs4 import BeautifulSoup

from benchmarks.figures import Figure, Seasons
from benchmarks.forum import ACTIONS, Forum
from benchmarks.large_posts import COSTLIEST, game_with
from benchmarks.maps import made_up_map
from benchmarks.one_thread import one_thread
from benchmarks.polling import year_of_polls
from benchmarks.rehearsal import rehearse
from benchmarks.season import Season, new_game
from benchmarks.sharing import shared_desk
from benchmarks.timing import Took, command, middle, timed
from benchmarks.writing import Order, Plan, turn_post
from thread_reader import check_post, summarize
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import import_pages
from thread_reader.site.drafts import DraftChecker
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

_REPEATS = 5
_SHORT = 3
_AT_ONCE = 40
_LARGE = 199_000


def rehearsal(seasons: Seasons) -> Iterator[Figure]:
    found = rehearse(season := seasons.of())
    yield Figure(
        f"Planted faults missed, of {len(season.faults)}", len(found.missed), 0, "", tuple(map(str, found.missed))
    )
    alarms = tuple(found.false_alarms)
    yield Figure(f"Errors and warnings on {found.honest_turns} honest turns", len(alarms), 0, "", alarms)
    note = f"{found.queued} items for {found.actions} actions; the lists of rolls among them hold {found.rolls} rolls"
    yield Figure("Queue items for ten actions", 10 * found.queued / found.actions, 1, "", (note,))


def _stored(folder: GameFolder, pages: Path, at: datetime) -> int:
    result = import_pages(folder, [pages], at)
    for refused in result.refused:
        raise refused.error
    return result.new_versions


def imports(seasons: Seasons) -> Iterator[Figure]:
    forum, new = seasons.of().forum, []
    folder = new_game(seasons.new_place(), forum)
    for what, target in (("First import", 2.5), ("The same pages again", 1)):
        forum.wait(hours=1)
        pages = forum.save(seasons.new_place())
        files = list(pages.iterdir())
        bare = timed(lambda: all(BeautifulSoup(file.read_text("utf-8"), "lxml") for file in files))  # noqa: B023
        took = timed(lambda: new.append(_stored(folder, pages, forum.now)))  # noqa: B023
        size = sum(file.stat().st_size for file in files) // len(files) // 1000
        note = f"{len(files)} pages of {size} KB in {took.wall:.1f} s; the bare parse took {bare.wall:.1f} s"
        yield Figure(f"{what}, against a bare parse", took / bare, target, "times", (note,))
    yield Figure("New versions from the same pages", new[1], 0)


def _a_turn(season: Season, number: int) -> tuple[str, str]:
    player = season.players[number % len(season.players)]
    plan = Plan([Order("industry", f"Buyout TP {player.capital}.2", total=14), Order("military", "Recruit a unit")])
    return player.name, turn_post(player, season.size.rounds, plan, Random(number), season.size.length)


def _summary(season: Season) -> Took:
    return command(season.home, "summary", "--config", season.folder.config.path)


def _after_a_post(season: Season, number: int) -> Took:
    since = season.forum.now
    season.forum.post(ACTIONS, *_a_turn(season, number))
    season.bring_in(since, ACTIONS)
    return _summary(season)


def next_summary(seasons: Seasons) -> Iterator[Figure]:
    both = seasons.of(), seasons.of(rounds=_SHORT)
    for season in both:
        _summary(season)
    long, short = map(middle, zip(*([_after_a_post(s, n) for s in both] for n in range(_REPEATS)), strict=True))
    yield Figure("`summary` after one new post", long, 1.5, "s")
    yield Figure(f"The same, against a {_SHORT}-round game", long / short, 2, "times")


def _uncached(season: Season, folder: GameFolder) -> Took:
    folder.cache_path.unlink(missing_ok=True)
    return command(season.home, "summary", "--config", folder.config.path)


def first_summary(seasons: Seasons) -> Iterator[Figure]:
    _summary(season := seasons.of())
    imported = new_game(seasons.new_place(), season.forum)
    _stored(imported, season.forum.save(seasons.new_place()), season.forum.now)
    peaks = []
    for what, folder in (("of the imported pages", imported), ("with the GM's tables and rulings", season.folder)):
        runs = [_uncached(season, folder) for _ in range(3)]
        peaks += [run.megabytes for run in runs]
        yield Figure(f"First `summary` {what}", middle(runs), 10, "s")
    yield Figure("Their peak memory", max(peaks), 200, "MB")
    files = season.folder.database.path.parent.glob("*.sqlite*")
    yield Figure("The database and its cache", sum(file.stat().st_size for file in files) / 1e6, 200, "MB")


def start(seasons: Seasons) -> Iterator[Figure]:
    season = seasons.of(rounds=1)
    turns = (post for post in season.forum.threads[ACTIONS] if post.author != season.forum.threads[ACTIONS][0].author)
    (post := season.home / "post.txt").write_text(next(turns).bbcode, "utf-8")
    for what, words, target in (("`check` of one post", ("check", post), 1), ("`--help`", ("--help",), 0.4)):
        command(season.home, *words)
        yield Figure(what, middle(command(season.home, *words) for _ in range(_REPEATS)), target, "s")


def _from_nothing(config: Path, forum: Forum, place: Path, sample: str) -> Took:
    """An import and a first summary, without the start-up that would flatter a ratio."""
    check_post(sample)
    folder, pages = new_game(place / "game", forum), forum.save(place / "pages")
    GameFolder.open(config).cache_path.unlink(missing_ok=True)
    return timed(lambda: _stored(folder, pages, forum.now)) + timed(lambda: summarize(config))


def growth(seasons: Seasons) -> Iterator[Figure]:
    def measured(**changes: int) -> Took:
        season = seasons.of(**changes)
        given = season.folder.config.path, season.forum, seasons.new_place(), _a_turn(season, 0)[1]
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            return fresh.submit(_from_nothing, *given).result()

    few, players = max(1, seasons.size.rounds // 10), max(2, seasons.size.players // 4)
    yield Figure("Ten times the pages", measured(rounds=10 * few) / measured(rounds=few), 12, "times")
    small = measured(rounds=_SHORT, players=players)
    yield Figure("Ten times the players", measured(rounds=_SHORT, players=10 * players) / small, 12, "times")
    longer = measured(rounds=_SHORT, players=players, length=10 * seasons.size.length)
    yield Figure("Ten times the story in a post", longer / small, 12, "times")


def desk(seasons: Seasons) -> Iterator[Figure]:
    season = seasons.of()
    own, page = Desk(season.folder.config.path, clock=season.folder.clock), f"/round/{season.size.rounds}"
    client = create_app(own).test_client()

    def show() -> None:
        if client.get(page).status_code != 200:
            raise RuntimeError(f"the desk could not show {page}")

    def rule() -> None:
        known = len(own.snapshot.game.setup.rulings)
        ruling = {"token": own.token, "how": "bonus", "actions": 1, "player": season.players[0].name, "reason": "Owed."}
        client.post(f"{page}/grant", data=ruling)
        show()
        if len(own.snapshot.game.setup.rulings) == known:
            raise RuntimeError("the desk refused the ruling")

    show()
    yield Figure("The round on the desk", middle(timed(show) for _ in range(_REPEATS)), 0.3, "s")
    yield Figure("A ruling, and the round again", middle(timed(rule) for _ in range(_REPEATS)), 0.3, "s")


def drafts(seasons: Seasons) -> Iterator[Figure]:
    season = seasons.of()
    turns, page = [_a_turn(season, number) for number in range(_AT_ONCE)], f"/round/{season.size.rounds}"
    with shared_desk(season.folder.config) as shared:
        cookies = [shared.new_player() for _ in turns]
        took = median(shared.check(cookies[n], *turns[n]).seconds for n in range(_REPEATS))
        yield Figure("A draft's check on a shared desk", took, 0.5, "s")
        with ThreadPoolExecutor(_AT_ONCE) as players:
            answers = list(players.map(lambda cookie, turn: shared.check(cookie, *turn), cookies, turns))
        lost, last = sum(not answer.is_good for answer in answers), max(answer.seconds for answer in answers)
        yield Figure(f"Drafts lost, of {_AT_ONCE} at once", lost, 0, "", (f"the last was answered in {last:.1f} s",))
        quiet = median(shared.as_gm(page) for _ in range(_REPEATS))
        with shared.flood(*turns[0]):
            took = median(shared.as_gm(page) for _ in range(3 * _REPEATS))
        yield Figure("The round on the desk in a flood of drafts", took, 0.3, "s", (f"with none, {quiet:.2f} s",))


def one_draft(seasons: Seasons) -> Iterator[Figure]:
    season = seasons.of()
    turns = season.forum.threads[ACTIONS][::-1]
    posts = [next(post for post in turns if post.author == player.name) for player in season.players[:_REPEATS]]
    checker = DraftChecker(season.folder.snapshot())
    check = partial(checker.check, form="html")
    check(*_a_turn(season, 0))
    yield Figure("A draft's check", middle(timed(partial(check, p.author, p.bbcode)) for p in posts), 0.5, "s")
    again = (timed(lambda: DraftChecker(season.folder.snapshot())) for _ in range(_REPEATS))
    yield Figure("Getting ready for drafts, after a change", middle(again), 0.5, "s")


def large_posts(seasons: Seasons) -> Iterator[Figure]:
    def summary(pack: str, shape: str, size: int) -> Took:
        (home := seasons.new_place()).mkdir()
        return command(home, "summary", "--config", game_with(home, pack, shape, size).config.path)

    full = {case: summary(*case, _LARGE) for case in COSTLIEST}
    ratios = {case: took / summary(*case, _LARGE // 4) for case, took in full.items()}
    notes = tuple(
        f"{', '.join(case)}: CPU {took.cpu:.1f} s, {ratios[case].cpu:.1f} times" for case, took in full.items()
    )
    yield Figure("`summary` with the costliest post", max(full.values(), key=lambda took: took.cpu), 8, "s", notes)
    yield Figure("Four times that post", max(ratios.values(), key=lambda took: took.cpu), 5, "times")


def polling(seasons: Seasons) -> Iterator[Figure]:
    yield Figure("A year of polls adds", year_of_polls(seasons.new_place(), seasons.of().forum) / 1e6, 5, "MB")


def map_import(seasons: Seasons) -> Iterator[Figure]:
    folder = new_game(home := seasons.new_place(), seasons.of(rounds=1).forum)
    words = made_up_map(columns=25, rows=14, cell=240).save(home)
    took = command(home, *words, "--config", folder.config.path)
    yield Figure("`map import` of 20 million pixels, 350 regions", took, 20, "s")
    yield Figure("Its peak memory", took.megabytes, 1000, "MB")


def map_drawing(seasons: Seasons) -> Iterator[Figure]:
    folder = new_game(home := seasons.new_place(), seasons.of(rounds=1).forum)
    made = made_up_map(columns=25, rows=14, cell=240)
    command(home, *made.save(home), "--config", folder.config.path)
    rows = "".join(f"{region},Realm {int(region) // 9},{region in ('9', '99')}\n" for region in made.points)
    (sheet := home / "regions.csv").write_text(f"Region,Owner,City\n{rows}", "utf-8")
    command(home, "ledger", "import", sheet, "--round", 1, "--config", folder.config.path)
    client = create_app(Desk(folder.config.path)).test_client()
    assert client.get("/round/1/map.png").mimetype == "image/png"
    took = middle(timed(lambda: client.get("/round/1/map.png")) for _ in range(_REPEATS))
    yield Figure("A view of that map on the desk, with 39 realms", took, 2, "s")
    words = "map", "draw", "--output", home / "drawn.png", "--config", folder.config.path
    yield Figure("`map draw` of it, with start-up", middle(command(home, *words) for _ in range(_SHORT)), 2, "s")


ROWS = {
    row.__name__.replace("_", "-"): row
    for row in (
        rehearsal,
        imports,
        one_thread,
        next_summary,
        first_summary,
        start,
        growth,
        desk,
        drafts,
        one_draft,
        large_posts,
        polling,
        map_import,
        map_drawing,
    )
}
