"""One game as the commands see it: its config, its database and what follows from the two."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import Connection

from engine.evidence.copies import Evidence, Thread, post_order
from engine.game import Game
from engine.rounds.rounds import Round
from engine.rulings import Ruling
from engine.setup import RoundTimes, Setup
from engine.verdicts.results import JudgedRound
from reports.context import Context
from thread_reader import remedies
from thread_reader.config.schema import ThreadTable, pasted_thread_id
from thread_reader.config.settings import Config, database_path, load_config
from thread_reader.crash_log import log_crashes_in
from thread_reader.errors import UserError
from thread_reader.forums import described
from thread_reader.forums.adapters import invision, vbulletin
from thread_reader.forums.addresses import address, edit_history_url, page_url, post_url
from thread_reader.forums.links import absolute_url
from thread_reader.store.cache import Cache
from thread_reader.store.database import Database
from thread_reader.store.evidence import StoredEvidence, evidence_fingerprint, load_evidence
from thread_reader.store.finals import Final, load_finals
from thread_reader.store.maps import load_centres, load_map_borders
from thread_reader.store.narration import load_narration
from thread_reader.store.notes import NoteStore
from thread_reader.store.rulings import load_rulings
from thread_reader.store.sheets import load_sheets
from thread_reader.times import in_zone, parse_past_time, utc_now

_MOVES_ON = re.compile(
    r"(?i)\b(?:continue[sd]?|continuing|(?:new|next|second|third) (?:\w+ )?thread|thread (?:2|two|ii|3|three))\b"
)
_OTHER_THREAD = re.compile(r"(?i)\b(?:ooc|out.of.character|event|rules|recruit\w*|dice|rolls?)\b")


@dataclass(frozen=True)
class Snapshot:
    """The game as the database holds it at one moment."""

    config: Config
    game: Game
    threads: Sequence[ThreadTable]
    forums: dict[str, str]
    finals: Mapping[int, Final]
    narration: Mapping[int, Mapping[str, str]]

    def page_url(self, thread: str, page: int) -> str:
        """Returns a page's address. Like a post's, it is empty where the thread has none."""
        url = self.thread_url(thread)
        return url and page_url(url, page, self.config.page_template)

    def thread_url(self, thread: str) -> str:
        return next(entry.url for entry in self.threads if entry.id == thread)

    def round(self, number: int | None) -> Round:
        """Returns a round to judge: by default, the latest with turns. Refuses one that is not stored."""
        rounds = self.game.judged_rounds
        if not self.game.histories:
            raise UserError("No posts are stored yet; ", remedies.BRING_POSTS_IN, ".")
        if number is None:
            found = self.game.latest_round() or next(reversed(rounds), None)
        else:
            found = next((round_ for round_ in rounds if round_.number == number), None)
        if not rounds:
            raise UserError(
                f"You start from round {self.game.setup.first_round}, but the stored posts end in round "
                f"{self.game.rounds[-1].number}; bring in the later pages, or ",
                remedies.CHECK_FIRST_ROUND,
                ".",
            )
        if found is None:
            known = ", ".join(str(round_.number) for round_ in rounds)
            raise UserError(
                f"Round {number} is not among the rounds to judge ({known}); import its pages, or ",
                remedies.CHECK_FIRST_ROUND,
                ".",
            )
        return found

    @property
    def coming_rounds(self) -> list[int]:
        """The rounds that have not opened: the next to be judged, and any with a sheet or a ruling already."""
        game, setup = self.game, self.game.setup
        unopened = game.rounds[-1].number + 1 if game.histories else 1
        given = (*(sheet.round for sheet in setup.sheets), *(ruling.round for ruling in setup.rulings))
        return sorted({max(unopened, setup.first_round or 1), *(number for number in given if number >= unopened)})

    @property
    def judged_numbers(self) -> list[int]:
        """The numbers of the rounds that can be judged. There are none until a post is stored."""
        return [round_.number for round_ in self.game.judged_rounds] if self.game.histories else []

    def judged(self, number: int | None) -> JudgedRound:
        return self.game.judge(self.round(number).number)

    def post_url(self, post: str) -> str:
        return post_url(self.thread_url(self.game.posts[post].thread.id), post)

    def post_url_if_stored(self, post: str) -> str | None:
        return self.post_url(post) if post in self.game.posts else None

    def edit_history_url(self, post: str) -> str | None:
        """Returns the address of a post's edit history, or None on a forum that keeps none."""
        thread = self.game.posts[post].thread.id
        return edit_history_url(self.thread_url(thread), post) if self.forums.get(thread) == invision.NAME else None

    @property
    def context(self) -> Context:
        return Context(self.config.game.name, self.game.setup, self.post_url, self.narration)


@dataclass(frozen=True)
class _LoadedEvidence:
    """What was seen on the forum, while the database is in that `state`."""

    state: object
    evidence: Evidence
    threads: Sequence[ThreadTable]
    forums: dict[str, str]
    forum_ids: dict[str, str]

    def followed(self, ruling: Ruling) -> Ruling:
        """Returns a ruling on a pasted post as one on the forum's own post, once that is stored."""
        post = self.forum_ids.get(ruling.anchor.post or "")
        return replace(ruling, anchor=replace(ruling.anchor, post=post)) if post else ruling


def _sequels(thread: ThreadTable, stored: StoredEvidence, gms: Sequence[str]) -> Iterator[ThreadTable]:
    """Yields the threads on the same forum to which a GM, in a short post at this one's end, says that it moves."""
    last_pages = (copy for copy in stored.copies if copy.thread == thread.id and copy.number >= copy.pages)
    versions = {version for copy in last_pages for version in copy.versions}
    for version in sorted(versions, key=lambda version: post_order(version.post))[-5:]:
        body, by_gm = version.body, version.author.casefold() in map(str.casefold, gms)
        if not (by_gm and body and len(body.lines) < 8 and _MOVES_ON.search(body.text)):
            continue
        lines = (line for line in body.lines if thread.role == "dice" or not _OTHER_THREAD.search(line.text))
        for link in (link for line in lines for link in line.links if address(link.href).thread):
            url = absolute_url(thread.url, link.href)
            if url and urlsplit(url).netloc == urlsplit(thread.url).netloc:
                yield ThreadTable(url=page_url(url, 1), role=thread.role)


class GameFolder:
    """A game's config and database. `clock` is the one source of the present time, so that a test can hold it."""

    def __init__(self, config: Config, clock: Callable[[], datetime] = utc_now) -> None:
        self.config, self.clock = config, clock
        self.database = Database(database_path(config.path))
        self.notes = NoteStore(self.database)
        self.cache_path = self.database.path.with_suffix(".sqlite-cache")
        self._loaded: _LoadedEvidence | None = None
        log_crashes_in(self.database.path.with_name("thread-reader.log"))

    @staticmethod
    def open(config_path: Path, clock: Callable[[], datetime] = utc_now) -> "GameFolder":
        return GameFolder(load_config(config_path), clock)

    def past_time(self, typed: str) -> datetime:
        """Reads a time that the GM typed, in the game's time zone. Refuses one in the future."""
        return parse_past_time(typed, self.config.zone, self.clock())

    def back_up(self, to: Path | None) -> Path:
        """Writes a backup of the database to `to`, which is a file or a folder, and returns the file."""
        name = f"{self.database.path.stem}-{self.clock().astimezone(self.config.zone):%Y-%m-%d-%H%M%S}.sqlite"
        target = to / name if to and to.is_dir() else to or self.config.folder / "backups" / name
        if target.exists():
            raise UserError(f"{target} exists already; choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        self.database.back_up(target)
        return target

    def _load_evidence(self, connection: Connection) -> _LoadedEvidence:
        """Loads the posts anew only when something has been stored, so that a ruling leaves them as they are."""
        state, loaded = evidence_fingerprint(connection), self._loaded
        if loaded is not None and loaded.state == state:
            return loaded
        stored, threads = load_evidence(connection, self.config.guest_cache), list(self.config.settings.threads)
        for thread in (thread for thread in threads if thread.url):
            sequels = _sequels(thread, stored, self.config.game.gms)
            threads += [sequel for sequel in sequels if all(sequel.id != known.id for known in threads)][:1]
        ids = {thread.id for thread in threads}
        # What was pasted while a thread had no address belongs to it once it has one.
        homes = {pasted_thread_id(thread.role): thread.id for thread in reversed(threads)}
        copies = [replace(copy, thread=homes[copy.thread]) if copy.thread in homes else copy for copy in stored.copies]
        # Only vBulletin is known to print its rolls for everyone; elsewhere, finding none proves nothing.
        shows_dice = {thread for thread in ids if stored.forums.get(thread, vbulletin.NAME) == vbulletin.NAME}
        evidence = Evidence(
            threads=[
                Thread(t.id, t.role, t.id in shows_dice, stored.forums.get(t.id) != described.NAME) for t in threads
            ],
            copies=[copy for copy in copies if copy.thread in ids],
            address=partial(address, home=threads[0].url),
            revisions=stored.revisions,
        )
        self._loaded = loaded = _LoadedEvidence(state, evidence, threads, stored.forums, stored.forum_ids)
        return loaded

    def snapshot(self) -> Snapshot:
        config, cache = self.config, Cache(self.cache_path)
        with self.database.reading() as connection:
            loaded, rulings = self._load_evidence(connection), load_rulings(connection)
            sheets = [stored.sheet for stored in load_sheets(connection, exports=False)]
            maps = load_map_borders(connection)
            finals, narration = load_finals(connection, self.database), load_narration(connection)
            centres = load_centres(connection)

        def utc(moment: datetime | None) -> datetime | None:
            return moment and in_zone(moment, config.zone)

        setup = Setup(
            pack=config.pack,
            gms=config.game.gms,
            zone=config.zone,
            first_round=config.game.first_round,
            players=config.game.players,
            retired=config.game.retired,
            characters=config.settings.characters,
            times=[
                RoundTimes(r.number, utc(r.opens), utc(r.war_deadline), utc(r.closes), utc(r.due))
                for r in config.settings.rounds
            ],
            sheets=sheets,
            maps=maps,
            rulings=[loaded.followed(ruling) for ruling in rulings],
            frozen={number: final.ledger for number, final in finals.items()},
            trust_logged_in=config.settings.messages.trust_logged_in,
            region_centres=centres,
        )
        game = Game(loaded.evidence, setup, self.clock(), cache)
        return Snapshot(config, game, loaded.threads, loaded.forums, finals, narration)
