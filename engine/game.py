"""Judges a game round by round."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from engine.dice.log import DiceLog
from engine.dice.throws import turn_throws
from engine.directory import Directory
from engine.edits import Edit, of_superseded_post
from engine.evidence import Evidence
from engine.findings import Finding
from engine.history import History
from engine.judged import JudgedRound, JudgedTurn
from engine.ledger import Realm
from engine.outcome import Throw
from engine.overruling import as_ruled, settled
from engine.posts import turn_posts
from engine.realms import after_round, with_posts, with_sheet
from engine.rivals import contests
from engine.rounds import Round
from engine.setup import Setup
from engine.sources import round_findings
from engine.timeline import Timeline
from engine.turn import Turn, make_turn
from engine.verdicts import failed, judge_turn


class Game(Timeline):
    def __init__(self, evidence: Evidence, setup: Setup, now: datetime) -> None:
        super().__init__(evidence, setup, now)
        self.dice = DiceLog(self)
        self._realms: dict[str, Realm] = {}
        self._playing: set[str] = set()
        self._judged: list[JudgedRound] = []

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
            if self.is_turn(history, plays=author in self._playing or author in posts):
                posts[author].append(history)
        self._playing |= set(posts)
        silent = self._playing - {self.members.named(name) for name in self.setup.retired}
        return {player: posts.get(player, []) for player in sorted(silent | set(posts), key=str.casefold)}

    def _turn(self, player: str, posts: Sequence[History], round_: Round) -> tuple[Turn, list[Edit]]:
        round_, rulings = self.as_for(round_, player), self.rulings(round_, player)
        closed = self.is_closed(round_)
        close, gaps = round_.closed_at if closed else None, self.gaps_in("actions")
        found, edits = turn_posts(
            posts, close, gaps, self.evidence, self.setup, lambda name: self.members.named(name) == player
        )
        found = [as_ruled(post, rulings, self.setup.pack) for post in found]
        realm = with_posts(self._realms.get(player, Realm(player)), [post.reading for post in found], round_.number)
        turn = make_turn(self.setup.pack, realm, round_.number, closed, found, rulings)
        if (
            not turn.entries
            and not any(f.severity != "info" for f in turn.findings)
            and not any(post.reading.unread for post in turn.posts)
        ):
            turn = replace(turn, findings=[*turn.findings, self._silence(realm, round_, closed)])
        standing = {finding.post for finding in turn.findings}
        edits = [edit if edit.finding.post in standing else of_superseded_post(edit) for edit in edits]
        return turn, [replace(edit, finding=settled(edit.finding, turn)) for edit in edits]

    def _silence(self, realm: Realm, round_: Round, closed: bool) -> Finding:
        unseen = [
            gap
            for gap in self.gaps_in("actions")
            if gap.touches(round_.earliest, round_.closed_at) and (closed or gap.before)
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
        try:
            return turn_throws(turn, self.as_for(round_, turn.realm.player), since, self.dice, directory)
        except Exception as error:
            return {
                entry.number: Throw(findings=(failed("dice", error, (entry.number,)),))
                for entry in turn.entries
                if entry.rule.rolled
            }

    def _seen_since_close(self, turn: Turn, round_: Round) -> bool:
        close = self.as_for(round_, turn.realm.player).closed_at
        posts = [self.posts[post.id] for post in turn.posts if not post.late]
        return not (turn.closed and close) or all(post.gone or post.seen_after(close) for post in posts)

    def _judge(self, round_: Round) -> JudgedRound:
        made = [self._turn(player, posts, round_) for player, posts in self._roster(round_).items()]
        directory = Directory([turn for turn, _ in made])
        throws = {turn.realm.player: self._throws(turn, round_, directory) for turn, _ in made}
        alone = {turn.realm.player: judge_turn(turn, throws[turn.realm.player]) for turn, _ in made}
        lost = defaultdict(list)
        for player, finding in contests(list(alone.values())):
            lost[player].append(finding)
        turns: list[JudgedTurn] = []
        for turn, edits in made:
            player = turn.realm.player
            judged = judge_turn(turn, throws[player], lost[player]) if player in lost else alone[player]
            judged = directory.with_names(judged)
            turns.append(replace(judged, edits=edits, seen_since_close=self._seen_since_close(turn, round_)))
            self._realms[player] = after_round(turns[-1])
        closed = self.is_closed(round_)
        counted = {post.id for turn in turns for post in turn.turn.posts}
        strays = [
            post
            for post in self.posts_in(round_)
            if post.post not in counted and not post.gone and self.author(post) not in self._playing | self.members.gms
        ]
        return JudgedRound(round_, closed, turns, list(round_findings(round_, turns, strays, self)))
