"""One game as the commands see it: its config, its database and what follows from the two."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import Connection

from engine.evidence.copies import Evidence, Thread, post_order
from engine.game import Game
from engine.rounds.rounds import Round
from engine.setup import RoundTimes, Setup
from engine.verdicts.results import JudgedRound
from reports.context import Context
from thread_reader import remedies
from thread_reader.config.settings import Config, ThreadTable, database_path, load_config
from thread_reader.crash_log import log_crashes_in
from thread_reader.errors import UserError
from thread_reader.forums import described
from thread_reader.forums.adapters import invision, vbulletin
from thread_reader.forums.addresses import address, edit_history_url, page_url, post_url
from thread_reader.forums.links import absolute_url
from thread_reader.store.cache import Cache
from thread_reader.store.database import Database
from thread_reader.store.evidence import Stored, evidence_state, load_evidence
from thread_reader.store.finals import Final, load_finals
from thread_reader.store.narration import load_narration
from thread_reader.store.notes import Notes
from thread_reader.store.rulings import load_rulings
from thread_reader.store.sheets import load_sheets
from thread_reader.times import in_zone, past_time, utc_now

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
        return page_url(self.thread_url(thread), page, self.config.page_template)

    def thread_url(self, thread: str) -> str:
        return next(entry.url for entry in self.threads if entry.id == thread)

    def round(self, number: int | None) -> Round:
        rounds = self.game.judged_rounds
        if not self.game.histories:
            raise UserError("No posts are stored yet; ", remedies.BRING_POSTS_IN, ".")
        found = (
            next((r for r in rounds if r.number == number), None)
            if number is not None
            else self.game.latest_round() or next(reversed(rounds), None)
        )
        if found is None:
            known = ", ".join(str(round_.number) for round_ in rounds) or "none from `first_round` on"
            raise UserError(
                f"{f'Round {number}' if number is not None else 'The first round'} is not among the "
                f"rounds to judge ({known}); import its pages, or ",
                remedies.CHECK_FIRST_ROUND,
                ".",
            )
        return found

    def judged(self, number: int | None) -> JudgedRound:
        return self.game.judge(self.round(number).number)

    def post_url(self, post: str) -> str:
        return post_url(self.thread_url(self.game.posts[post].thread.id), post)

    def edit_history_url(self, post: str) -> str | None:
        """None on a forum that keeps no edit history."""
        thread = self.game.posts[post].thread.id
        return edit_history_url(self.thread_url(thread), post) if self.forums.get(thread) == invision.NAME else None

    @property
    def context(self) -> Context:
        return Context(self.config.game.name, self.game.setup, self.post_url)


@dataclass(frozen=True)
class _Seen:
    """What was seen on the forum, while the database is in that `state`."""

    state: object
    evidence: Evidence
    threads: Sequence[ThreadTable]
    forums: dict[str, str]


class GameFolder:
    """`clock` is the one source of the present time, so that a test can hold it."""

    def __init__(self, config: Config, clock: Callable[[], datetime] = utc_now) -> None:
        self.config, self.clock = config, clock
        self.database = Database(database_path(config.path))
        self.notes = Notes(self.database)
        self.cache_path = self.database.path.with_suffix(".sqlite-cache")
        self._seen: _Seen | None = None
        log_crashes_in(self.database.path.with_name("thread-reader.log"))

    @staticmethod
    def open(config_path: Path) -> "GameFolder":
        return GameFolder(load_config(config_path))

    def past_time(self, typed: str) -> datetime:
        """Reads a time that the GM typed, in the game's time zone. Refuses one in the future."""
        return past_time(typed, self.config.zone, self.clock())

    def _evidence(self, connection: Connection) -> _Seen:
        """It is loaded anew only when something has been stored, so a ruling leaves it as it is."""
        state, seen = evidence_state(connection), self._seen
        if seen is not None and seen.state == state:
            return seen
        stored, threads = load_evidence(connection, self.config.guest_cache), list(self.config.settings.threads)
        for thread in threads:
            threads += [
                sequel for sequel in self._sequels(thread, stored) if all(sequel.id != known.id for known in threads)
            ][:1]
        ids = {thread.id for thread in threads}
        evidence = Evidence(
            threads=[
                Thread(t.id, t.role, self._shows_dice(t.id, stored), stored.forums.get(t.id) != described.NAME)
                for t in threads
            ],
            copies=[copy for copy in stored.copies if copy.thread in ids],
            address=partial(address, home=threads[0].url),
            revisions=stored.revisions,
        )
        self._seen = seen = _Seen(state, evidence, threads, stored.forums)
        return seen

    def snapshot(self) -> Snapshot:
        config, cache = self.config, Cache(self.cache_path)
        with self.database.reading() as connection:
            seen, sheets, rulings = self._evidence(connection), load_sheets(connection), load_rulings(connection)
            finals, narration = load_finals(connection, self.database), load_narration(connection)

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
            rulings=rulings,
            frozen={number: final.ledger for number, final in finals.items()},
            trust_logged_in=config.settings.messages.trust_logged_in,
        )
        game = Game(seen.evidence, setup, self.clock(), cache)
        return Snapshot(config, game, seen.threads, seen.forums, finals, narration)

    @staticmethod
    def _shows_dice(thread: str, stored: Stored) -> bool:
        """Only vBulletin is known to print its rolls for everyone; elsewhere, finding none proves nothing."""
        return stored.forums.get(thread, vbulletin.NAME) == vbulletin.NAME

    def _sequels(self, thread: ThreadTable, stored: Stored) -> Iterator[ThreadTable]:
        """Threads on the same forum to which a GM, at the end of this one, says that it moves."""
        gms = {name.casefold() for name in self.config.game.gms}
        ends = (copy for copy in stored.copies if copy.thread == thread.id and copy.number >= copy.pages)
        last = sorted(
            {version for copy in ends for version in copy.versions}, key=lambda version: post_order(version.post)
        )[-5:]
        for body in (version.body for version in last if version.author.casefold() in gms):
            for line in body.lines if body and len(body.lines) < 8 else ():
                if (
                    body
                    and _MOVES_ON.search(body.text)
                    and (thread.role == "dice" or not _OTHER_THREAD.search(line.text))
                ):
                    urls = (absolute_url(thread.url, link.href) for link in line.links if address(link.href).thread)
                    yield from (
                        ThreadTable(url=page_url(url, 1), role=thread.role)
                        for url in urls
                        if url and urlsplit(url).netloc == urlsplit(thread.url).netloc
                    )
