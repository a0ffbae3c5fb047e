"""The game as it happened: its posts, who wrote them, its rounds, and what is missing."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache, partial
from operator import attrgetter

from engine.evidence.copies import Evidence
from engine.evidence.coverage import Gap, gaps
from engine.evidence.history import History, PostIndex, histories
from engine.evidence.members import Members
from engine.evidence.misdating import contradictions, without_times
from engine.evidence.readings import notices_of, reading_of
from engine.gm_requests import YES
from engine.memo import Memo, using
from engine.rounds.notice_questions import settle_rounds
from engine.rounds.notice_scores import UNWORDED, PostedNotice, ScoredNotice, SeenTurn
from engine.rounds.rounds import Calendar, Round
from engine.rulings import Ruling, as_confirmed, ruled_deadline
from engine.setup import Setup
from engine.turns.turn import TurnPost
from engine.turns.turn_posts import PlayerPosts, is_turn, version_readings
from grammar.notices.reader import Notice
from grammar.notices.wording import Firmness


@lru_cache(maxsize=1)
def _histories_and_gaps(
    evidence: Evidence, undated: frozenset[datetime]
) -> tuple[Evidence, list[History], dict[str, list[Gap]]]:
    """Returns the evidence without the `undated` times, its posts, and its gaps by thread. Other rulings reuse it."""
    evidence = replace(evidence, copies=without_times(evidence.copies, undated))
    unseen = {thread.id: gaps(thread.id, list(evidence.copies_of(thread.id))) for thread in evidence.threads}
    return evidence, histories(evidence), unseen


def posts_between(posts: list[History], start: datetime | None, end: datetime | None) -> list[History]:
    """Returns those of the posts, which are in the order of posting, that were made from `start` up to `end`."""
    posted = attrgetter("posted_at")
    first = bisect_left(posts, start, key=posted) if start else 0
    return posts[first : bisect_left(posts, end, key=posted) if end else None]


class Timeline:
    """Answers questions about a game's posts and rounds, without judging any.

    `now` decides only whether a time that the config gives has passed. In `evidence`, the pages with one of the
    `undated_times` have lost it; in `as_given` they have not.
    """

    def __init__(self, evidence: Evidence, setup: Setup, now: datetime, memo: Memo | None = None) -> None:
        closes = tuple(at for times in setup.times if (at := times.closes or times.due))
        self.as_given, self.doubted_times = evidence, contradictions(evidence, closes)
        self.unanswered_times = [doubt for doubt in self.doubted_times.values() if doubt.code not in setup.answers]
        confirmed = {code for code, answer in setup.answers.items() if answer.value == YES}
        self.undated_times = frozenset(at for at, doubt in self.doubted_times.items() if doubt.code not in confirmed)
        self.evidence, self.histories, self._unseen = _histories_and_gaps(evidence, self.undated_times)
        self.setup, self.now, self.memo = setup, now, memo
        self.posts = PostIndex(self.histories)
        self.members = Members(self.histories, setup)
        self._reread = {
            (r.anchor.post, self.members.named(r.player or "")) for r in setup.rulings if r.kind == "reading"
        }
        self._rulings: defaultdict[tuple[int, str | None], list[Ruling]] = defaultdict(list)
        for ruling in as_confirmed(setup.rulings):
            self._rulings[ruling.round, ruling.player and self.members.named(ruling.player)].append(ruling)
        self._authors: dict[History, str] = {}
        self.action_posts = [history for history in self.histories if history.thread.role == "actions"]
        self._gaps = {role: list(self._find_gaps(role)) for role in ("actions", "dice")}

    def author(self, history: History) -> str:
        if history not in self._authors:
            self._authors[history] = self.members.author(history.latest.version)
        return self._authors[history]

    def is_turn(self, history: History, plays: bool = False) -> bool:
        is_gm = self.author(history) in self.members.gms
        # A reading that is corrected in a GM's post may be an organization's.
        reread = (player for post, player in self._reread if post == history.post)
        is_reread = any(not is_gm or player == self.author(history) for player in reread)
        return is_reread or is_turn(history, self.setup, is_gm, plays)

    def _find_gaps(self, role: str) -> Iterator[Gap]:
        """Yields the gaps in the threads of a role. One that the game has left matters only until the next begins."""
        threads = [thread.id for thread in self.evidence.threads if thread.role == role]
        for thread, sequel in zip(threads, (*threads[1:], None), strict=False):
            *inner, end = self._unseen[thread]
            yield from inner
            moved = next((post.posted_at for post in self.histories if post.thread.id == sequel), None)
            if moved is None or end.after is None or end.after < moved:
                yield replace(end, before=moved)

    def gaps_in(self, role: str) -> list[Gap]:
        return self._gaps[role]

    def _given_at(self, history: History, notice: Notice, others: list[Notice]) -> datetime:
        """Returns when a notice was given. A close that was edited into an older post counts from the edit."""
        if not notice.ends:
            return history.posted_at
        pack = self.setup.pack
        since = next(s for s in history.sightings() if any(n.ends for n in notices_of(s.version.text, pack)))
        beside_its_opening = any(other.event == "opens" and other.round == notice.round for other in others)
        if since.version is not history.versions[0]:
            return since.version.edited_at or since.sort_time
        return (since.version.edited_at if notice.added or beside_its_opening else None) or history.posted_at

    def _posted_notices(self) -> list[PostedNotice]:
        """Returns the notices in order. A GM's post with none may be an opener in words that were not understood."""
        found = []
        for history in self.action_posts:
            if self.author(history) in self.members.gms and not history.gone:
                read = notices_of(history.latest.version.text, self.setup.pack)
                # "Round 4" above the GM's own turn is its heading.
                notices = [notice for notice in read if notice.event != "titled" or not self.is_turn(history)]
                given = [PostedNotice(history, self._given_at(history, notice, notices), notice) for notice in notices]
                found += given or [PostedNotice(history, history.posted_at, UNWORDED)]
        return sorted(found, key=lambda each: (each.at, not each.notice.ends, each.notice.round or 0))

    def _turns_between(self, start: datetime | None, end: datetime | None) -> Iterator[SeenTurn]:
        for history in posts_between(self.action_posts, start, end):
            if self.author(history) not in self.members.gms and not history.gone and self.is_turn(history):
                reading = reading_of(history.latest.version.text, self.setup.pack)
                yield SeenTurn(history, reading.round if reading else None)

    def _first_number(self, posted: list[PostedNotice]) -> int:
        """Returns the number to give a round that nothing numbers."""
        stated = [each.notice for each in posted if each.notice.firmness is Firmness.STATED]
        if self.setup.first_round is not None or any(notice.round for notice in stated):
            return self.setup.first_round or 1
        turns = (
            reading for post in self.action_posts for reading in version_readings(post, self.setup) if reading.actions
        )
        headed = Counter(reading.round for reading in turns if reading.round)
        return min(headed, default=1) if stated or not headed else headed.most_common(1)[0][0]

    def _as_ruled(self, round_: Round) -> Round:
        if moved := ruled_deadline(self.rulings(round_, None)):
            return replace(round_, closed_at=moved, close_from="ruling", close_sure=True, stale_close=None, doubts=())
        return round_

    @cached_property
    def _rounds_and_notices(self) -> tuple[list[Round], list[ScoredNotice]]:
        setup = self.setup
        if setup.pack.chosen("close_time") == "due":
            setup = replace(setup, times=[replace(times, closes=times.closes or times.due) for times in setup.times])
        with using(self.memo):
            posted = self._posted_notices()
            calendar = partial(Calendar, setup, self.gaps_in("actions"), self._first_number(posted))
            return settle_rounds(posted, calendar, self._turns_between, self._as_ruled, setup, self.now)

    @property
    def notices(self) -> list[ScoredNotice]:
        """Every post that could be taken for a notice, with what it was taken for."""
        return self._rounds_and_notices[1]

    @cached_property
    def rounds(self) -> list[Round]:
        guessed = {post.posted_at for post in self.action_posts if not post.times_sure}
        return [
            replace(each, close_sure=False) if each.close_from == "notice" and each.closed_at in guessed else each
            for each in self._rounds_and_notices[0]
        ]

    def rulings(self, round_: Round, player: str | None) -> list[Ruling]:
        """Returns a round's rulings on one player, or with None those on everyone."""
        return list(self._rulings.get((round_.number, player), ()))

    def round_for_player(self, round_: Round, player: str) -> Round:
        """Returns the round with a player's own deadline if they have one, or else with the game's grace."""
        if own := ruled_deadline(self.rulings(round_, player)):
            return replace(round_, closed_at=own, close_from="ruling")
        grace = timedelta(minutes=int(self.setup.pack.chosen("grace") or 0))
        return replace(round_, closed_at=round_.closed_at + grace) if grace and round_.closed_at else round_

    def turn_posts(self, round_: Round, player: str, posts: Sequence[History]) -> list[TurnPost]:
        """Returns a player's posts of a round as they are read, with what their copies show."""
        own = self.round_for_player(round_, player)
        return PlayerPosts(
            own.closed_at if self.is_closed(own) else None,
            self.gaps_in("actions"),
            self.evidence,
            self.setup,
            self.rulings(round_, player),
            lambda name: self.members.named(name) == player,
        ).read(posts)

    def is_closed(self, round_: Round) -> bool:
        return round_.closed_at is not None and (round_.close_from == "notice" or round_.closed_at <= self.now)

    def posts_in(self, round_: Round) -> list[History]:
        return posts_between(self.action_posts, round_.opened_at, round_.until)

    def round_before(self, number: int) -> Round | None:
        return next((round_ for round_ in reversed(self.rounds) if round_.number < number), None)

    def previous_close(self, round_: Round) -> datetime | None:
        """Returns the time from which rolls and the GMs' posts may be meant for a round."""
        since = before.closed_at if (before := self.round_before(round_.number)) else None
        return min(since, round_.opened_at) if since and round_.opened_at else since

    def _has_turns(self, round_: Round) -> bool:
        with using(self.memo):
            return any(map(self.is_turn, self.posts_in(round_)))

    @property
    def judged_rounds(self) -> list[Round]:
        """The rounds from the one that the GM starts with."""
        first = self.rounds[0]
        played = first.opened_at or first.close_from != "next-opener" or self._has_turns(first)
        return [each for each in self.rounds[0 if played else 1 :] if each.number >= (self.setup.first_round or 0)]

    def latest_round(self) -> Round | None:
        """Returns the latest round with action posts."""
        return next((round_ for round_ in reversed(self.judged_rounds) if self._has_turns(round_)), None)
