"""Judges a game round by round."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from engine.coverage import Gap, gaps
from engine.dice.audit import Surroundings, audit
from engine.dice.log import DiceLog
from engine.dice.matching import Match, match_rolls
from engine.dice.modifiers import account_for
from engine.directory import Directory
from engine.edits import Edit
from engine.evidence import Evidence
from engine.findings import Finding
from engine.history import History, histories
from engine.judged import JudgedRound, JudgedTurn
from engine.ledger import Realm
from engine.members import Members
from engine.outcome import Throw
from engine.posts import is_turn, readings, turn_posts
from engine.realms import after_round, with_posts, with_sheet
from engine.rivals import contests
from engine.rounds import Round, find_rounds
from engine.setup import Setup
from engine.sources import describe, round_findings
from engine.turn import Turn, make_turn
from engine.verdicts import failed, judge_turn
from grammar.notices import Notice, read_notices


class Game:
    """`now` decides only whether a close that the config gives has passed."""

    def __init__(self, evidence: Evidence, setup: Setup, now: datetime) -> None:
        self.evidence, self.setup, self.now = evidence, setup, now
        self.histories = histories(evidence)
        self.members = Members(self.histories, setup)
        self.gaps: list[Gap] = [
            gap for thread in evidence.threads for gap in gaps(thread.id, list(evidence.copies_of(thread.id)))
        ]
        self._action_posts = [history for history in self.histories if history.thread.role == "actions"]
        self.dice = DiceLog(self.histories, evidence, self.gaps, self.members, setup.pack)
        self._realms: dict[str, Realm] = {}
        self._playing: set[str] = set()
        self._judged: list[JudgedRound] = []

    def author(self, history: History) -> str:
        return self.members.author(history.latest.version)

    def _notices(self) -> Iterator[tuple[datetime, Notice]]:
        for history in self._action_posts:
            body = history.latest.version.body
            if (
                self.author(history) in self.members.gms
                and body
                and not history.gone
                and not is_turn(history, self.setup, True, False)
            ):
                notices = read_notices(body, self.setup.pack.vocabulary)
                yield from (
                    (history.posted_at, notice)
                    for notice in sorted(notices, key=lambda n: (n.round or 0, n.event != "closes"))
                )

    @cached_property
    def rounds(self) -> list[Round]:
        notices = list(self._notices())
        number = self.setup.first_round
        if number is None and not any(notice.round for _, notice in notices):
            headed = Counter(
                reading.round
                for post in self._action_posts
                for reading in readings(post, self.setup)
                if reading.round and reading.actions
            )
            number = min(headed, default=1) if notices else headed.most_common(1)[0][0] if headed else 1
        return find_rounds(notices, self.setup.times, self.gaps_in("actions"), number or 1, self.now)

    def gaps_in(self, role: str) -> list[Gap]:
        """A thread that the game has left behind is not missing its end."""
        threads = [thread.id for thread in self.evidence.threads if thread.role == role]
        return [
            gap
            for gap in self.gaps
            if gap.thread in threads and (gap.before or gap.thread == threads[-1] or not self._ended(gap))
        ]

    def _ended(self, gap: Gap) -> bool:
        return any(
            copy.whole and copy.number == copy.pages == gap.pages[0] for copy in self.evidence.copies_of(gap.thread)
        )

    def is_closed(self, round_: Round) -> bool:
        return round_.closed_at is not None and (round_.close_from != "config" or round_.closed_at <= self.now)

    def posts_in(self, round_: Round) -> list[History]:
        return [history for history in self._action_posts if round_.holds(history.posted_at)]

    @property
    def judged_rounds(self) -> list[Round]:
        """The rounds from the one that the GM starts with."""
        first = self.rounds[0]
        played = first.opened_at or first.close_from != "next-opener" or self._has_turns(first)
        return [
            round_ for round_ in self.rounds[0 if played else 1 :] if round_.number >= (self.setup.first_round or 0)
        ]

    def _has_turns(self, round_: Round) -> bool:
        return any(
            is_turn(post, self.setup, self.author(post) in self.members.gms, False) for post in self.posts_in(round_)
        )

    def latest_round(self) -> Round | None:
        """The latest round with action posts."""
        return next((round_ for round_ in reversed(self.judged_rounds) if self._has_turns(round_)), None)

    def judge(self, number: int) -> JudgedRound:
        """Earlier rounds are judged first, since realms and rolls carry forward."""
        while not self._judged or self._judged[-1].round.number < number:
            self._judged.append(self._judge(self.rounds[len(self._judged)]))
        return next(judged for judged in self._judged if judged.round.number == number)

    def realms_at(self, number: int) -> list[Realm]:
        """The ledger as a round opens."""
        earlier = [round_.number for round_ in self.rounds if round_.number < number]
        realms = {turn.player: after_round(turn) for turn in self.judge(earlier[-1]).turns} if earlier else {}
        self._apply_sheets(realms, earlier[-1] if earlier else None, number)
        return sorted(realms.values(), key=lambda realm: realm.player.casefold())

    def _apply_sheets(self, realms: dict[str, Realm], previous: int | None, number: int) -> set[str]:
        listed = set()
        for sheet in sorted(self.setup.sheets, key=lambda sheet: sheet.round):
            for row in sheet.rows if (previous or 0) < sheet.round <= number else ():
                player = self.members.named(row.player)
                realm = with_sheet(realms.get(player, Realm(player)), row, sheet.round)
                # Rounds that are not stored lie between such a sheet and this round.
                realms[player] = realm if sheet.round == number else replace(realm, scores={}, scores_from=None)
                listed.add(player)
        return listed

    def _roster(self, round_: Round) -> dict[str, list[History]]:
        """Everyone who plays in a round, with the posts of their turn."""
        previous = self._judged[-1].round.number if self._judged else None
        starting = (previous or 0) < (self.setup.first_round or 1) <= round_.number
        if starting and self.setup.first_round:
            self._playing = {
                self.members.named(row.player)
                for sheet in self.setup.sheets
                if sheet.round <= round_.number
                for row in sheet.rows
            }
        self._playing |= self._apply_sheets(self._realms, previous, round_.number)
        self._playing |= {self.members.named(name) for name in self.setup.players if starting}
        posts = defaultdict(list)
        for history in self.posts_in(round_):
            author = self.author(history)
            if is_turn(history, self.setup, author in self.members.gms, author in self._playing or author in posts):
                posts[author].append(history)
        self._playing |= set(posts)
        silent = self._playing - {self.members.named(name) for name in self.setup.retired}
        return {player: posts.get(player, []) for player in sorted(silent | set(posts), key=str.casefold)}

    def _turn(self, player: str, posts: Sequence[History], round_: Round) -> tuple[Turn, list[Edit]]:
        closed = self.is_closed(round_)
        found, edits = turn_posts(
            posts,
            round_.closed_at if closed else None,
            self.evidence,
            self.setup,
            lambda name: self.members.named(name) == player,
        )
        realm = with_posts(self._realms.get(player, Realm(player)), [post.reading for post in found], round_.number)
        turn = make_turn(self.setup.pack, realm, round_.number, closed, found)
        if (
            not turn.entries
            and not any(f.severity != "info" for f in turn.findings)
            and not any(post.reading.unread for post in turn.posts)
        ):
            turn = replace(turn, findings=[*turn.findings, self._silence(realm, round_, closed)])
        return turn, edits

    def _silence(self, realm: Realm, round_: Round, closed: bool) -> Finding:
        unseen = [
            gap
            for gap in self.gaps_in("actions")
            if gap.touches(round_.opened_at, round_.closed_at) and (closed or gap.before)
        ]
        if unseen:
            return Finding(
                "page-missing", "info", "No action post is stored, but some of the round's pages are missing."
            )
        if not closed:
            return Finding("no-post", "info", "No action post yet.")
        rounds = realm.silent_rounds + 1
        removable = rounds >= self.setup.pack.settings.silent_rounds
        return Finding(
            "no-post", "warning", "No action post in this round." + f" That makes {rounds} rounds running." * removable
        )

    def _throws(self, turn: Turn, round_: Round, directory: Directory) -> dict[int, Throw]:
        since = self._judged[-1].round.closed_at if self._judged else None
        since = min(since, round_.opened_at) if since and round_.opened_at else since
        posted = max((self.dice.posts[post.id].posted_at for post in turn.posts), default=None)
        unseen = [
            gap
            for gap in self.gaps_in("dice")
            if gap.touches(round_.opened_at, round_.closed_at if gap.before else posted)
        ]
        throws = {}
        try:
            matches = match_rolls(turn, self.dice, since, round_.until)
            for entry in turn.entries:
                match = matches.get(entry.number, Match())
                around = Surroundings(
                    self.dice, match, since, round_.closed_at, describe(unseen[0], self.evidence) if unseen else None
                )
                throws[entry.number] = audit(
                    entry, turn, account_for(entry, turn, directory.supporters(entry, turn.realm)), around
                )
                if match.roll is not None and match.roll.author == turn.realm.player and entry.counted:
                    self.dice.used.setdefault(match.roll, round_.number)
        except Exception as error:
            return {
                entry.number: Throw(findings=(failed("dice", error, (entry.number,)),))
                for entry in turn.entries
                if entry.rule.rolled
            }
        return throws

    def _judge(self, round_: Round) -> JudgedRound:
        made = [self._turn(player, posts, round_) for player, posts in self._roster(round_).items()]
        directory = Directory([turn for turn, _ in made])
        throws = {turn.realm.player: self._throws(turn, round_, directory) for turn, _ in made}
        lost = defaultdict(list)
        for player, finding in contests([judge_turn(turn, throws[turn.realm.player]) for turn, _ in made]):
            lost[player].append(finding)
        turns: list[JudgedTurn] = []
        for turn, edits in made:
            player = turn.realm.player
            posts = [self.dice.posts[post.id] for post in turn.posts if not post.late]
            seen = not (turn.closed and round_.closed_at) or all(
                post.gone or post.seen_after(round_.closed_at) for post in posts
            )
            turns.append(
                replace(
                    directory.with_names(judge_turn(turn, throws[player], lost[player])),
                    edits=edits,
                    seen_since_close=seen,
                )
            )
            self._realms[player] = after_round(turns[-1])
        closed = self.is_closed(round_)
        counted = {post.id for turn in turns for post in turn.turn.posts}
        strays = [
            (post, self.author(post))
            for post in self.posts_in(round_)
            if post.post not in counted and not post.gone and self.author(post) not in self._playing | self.members.gms
        ]
        return JudgedRound(
            round_,
            closed,
            turns,
            list(round_findings(round_, closed, turns, strays, self.gaps_in("actions"), self.evidence, self.setup)),
        )
