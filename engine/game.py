"""Judges a game round by round."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import takewhile

from engine.carried import Carried, Reach
from engine.checkpoints import Checkpoints
from engine.checks.timing import TIMING
from engine.dice.log import DiceLog
from engine.dice.throws import RoundDice
from engine.edits import Edit, of_superseded_post
from engine.evidence import Evidence
from engine.findings import Finding
from engine.history import History
from engine.judged import JudgedRound
from engine.ledger import Ledger, Source
from engine.overruling import as_ruled, settled, settled_for_round, unveiled
from engine.pack import Pack
from engine.pen import Pen
from engine.posts import turn_posts
from engine.realm import Realm, realm_of, record, respell_specials
from engine.realms import with_posts
from engine.round_doubts import held_back
from engine.rounds import Round
from engine.setup import Setup
from engine.sheets import apply_entries, apply_seats, apply_sheet, first_ledger, linker, thawed
from engine.sitting import sitting_for
from engine.sources import round_findings
from engine.tables import REALMS
from engine.time_questions import time_questions
from engine.timeline import Timeline, during
from engine.turn import Turn, make_turn
from engine.verdicts import guarded
from grammar.memo import Memo, using

# A GM works on the last few rounds. One before those is judged from the start again.
_CHECKPOINTS = 4
Ahead = Callable[[Sequence[tuple[History, Pack]]], AbstractContextManager[object]]


class Game(Timeline):
    """With a `memo`, what earlier commands worked out is not worked out again. It never changes a result.

    `ahead` is told which posts are about to be read, so that it may put their readings in the memo meanwhile.
    """

    def __init__(
        self, evidence: Evidence, setup: Setup, now: datetime, memo: Memo | None = None, ahead: Ahead = nullcontext
    ) -> None:
        super().__init__(evidence, setup, now, memo)
        self._ahead = ahead
        self._logs: dict[Pack, DiceLog] = {}
        self._judged: dict[int, tuple[JudgedRound, Carried]] = {}
        self._carried: dict[int, Carried] = {}
        self._checkpoints = memo and Checkpoints(memo, self, self._dice_in)

    @property
    def dice(self) -> DiceLog:
        return self._dice_in(self.rounds[-1].number)

    def _dice_in(self, number: int) -> DiceLog:
        """Labels are read in the words of a round's own rules."""
        if (pack := self.setup.pack_for(number)) not in self._logs:
            self._logs[pack] = DiceLog(self.in_round(number))
        return self._logs[pack]

    def in_round(self, number: int) -> Timeline:
        """The same posts and rounds, read by one round's rules."""
        if not self.setup.later_packs:
            return self
        view = copy(self)
        view.rounds, view.setup = self.rounds, self.setup.in_round(number)
        return view

    def as_for(self, round_: Round, player: str) -> Round:
        return Timeline.as_for(self.in_round(round_.number), round_, player)

    def _has_turns(self, round_: Round) -> bool:
        return Timeline._has_turns(self.in_round(round_.number), round_)

    def _before(self, number: int) -> Round | None:
        return next((round_ for round_ in reversed(self.rounds) if round_.number < number), None)

    def judge(self, number: int) -> JudgedRound:
        """The round as the evidence has it today, finalized or not. Earlier rounds are judged first."""
        if number not in self._judged:
            with using(self.memo):
                self._judged[number] = self._judge(next(round_ for round_ in self.rounds if round_.number == number))
        return self._judged[number][0]

    def _is_at_hand(self, round_: Round) -> bool:
        known = round_.number in self._carried or round_.number in self._judged
        if not known and self._checkpoints and (kept := self._checkpoints.recall(round_)):
            self._carried[round_.number] = kept
        return round_.number in self._carried

    def _after(self, number: int) -> Carried:
        """What a round hands on. Its ledger is the frozen one, if there is one."""
        if number not in self._carried:
            with using(self.memo):
                upto = [round_ for round_ in reversed(self.rounds) if round_.number <= number]
                due = list(takewhile(lambda each: not self._is_at_hand(each), upto))[::-1]
                # The round after them is mostly the one that is wanted.
                wanted = [*due, *self.rounds[len(upto) :][:1]]
                with self._ahead([pair for round_ in wanted for pair in self._posts_to_read(round_)]):
                    for round_ in due:
                        self._carry(round_, keep=round_ in upto[:_CHECKPOINTS])
                        if (before := self._before(round_.number)) and before in due[:-_CHECKPOINTS]:
                            del self._judged[before.number], self._carried[before.number]
        return self._carried[number]

    def _posts_to_read(self, round_: Round) -> list[tuple[History, Pack]]:
        pack = self.setup.pack_for(round_.number)
        return [(post, pack) for post in during(round_, self.histories)]

    def _carry(self, round_: Round, keep: bool) -> None:
        closing, carried = self.judge(round_.number).closing, self._judged[round_.number][1]
        if round_.number in self.setup.frozen:
            carried = replace(carried, ledger=thawed(self.setup.frozen[round_.number], closing))
        self._carried[round_.number] = carried
        if keep and self._checkpoints:
            self._checkpoints.keep(round_, carried)

    def ledger_after(self, number: int) -> Ledger:
        return self._after(number).ledger.copy()

    def ledger_at(self, number: int) -> Ledger:
        """The ledger as a round opens."""
        pack, named, before = self.setup.pack_for(number), self.members.named, self._before(number)
        previous = before.number if before else None
        ledger = first_ledger(pack) if previous is None else self.ledger_after(previous)
        ledger.tables = pack.tables
        ledger.relabel(linker(ledger, named))
        for each in range((previous or 0) + 1, number + 1):
            rulings = [ruling for ruling in self.setup.rulings if ruling.round == each]
            apply_seats(ledger, rulings, named)
            for sheet in sorted((s for s in self.setup.sheets if s.round == each), key=lambda s: s.table != REALMS):
                apply_sheet(ledger, sheet, pack, named, current=each == number)
            apply_entries(ledger, rulings, pack, named, after=False)
        respell_specials(ledger, pack)
        ledger.relabel(linker(ledger, named))
        return ledger

    def _listed(self, after: int, upto: int) -> set[str]:
        """Who a sheet or a hand-over seats in those rounds."""
        sheets = (sheet for sheet in self.setup.sheets if sheet.table == REALMS and after < sheet.round <= upto)
        names = [str(row["player"]) for sheet in sheets for row in sheet.rows]
        names += [r.value for r in self.setup.rulings if r.kind == "hand-over" and after < r.round <= upto]
        return set(map(self.members.named, names))

    def _roster(self, round_: Round, ledger: Ledger, playing: set[str]) -> dict[str, list[History]]:
        """Everyone who plays in a round, with the posts of their turn. Brings `playing` up to date."""
        previous = before.number if (before := self._before(round_.number)) else 0
        starting = previous < (self.setup.first_round or 1) <= round_.number
        if starting and self.setup.first_round:
            playing.clear()
            playing |= self._listed(0, round_.number)
        playing |= self._listed(previous, round_.number)
        playing &= {row.name for row in ledger.rows(REALMS)}
        playing |= {self.members.named(name) for name in self.setup.players if starting}
        posts, timeline = defaultdict(list), self.in_round(round_.number)
        for history in self.posts_in(round_):
            author = self.author(history)
            if timeline.is_turn(history, plays=author in playing or author in posts):
                posts[author].append(history)
        playing |= set(posts)
        retired = {
            *map(self.members.named, self.setup.retired),
            *(row.name for row in ledger.where(REALMS, "retired", True)),
        }
        return {player: posts.get(player, []) for player in sorted((playing - retired) | set(posts), key=str.casefold)}

    def _turn(self, player: str, posts: Sequence[History], round_: Round, ledger: Ledger) -> tuple[Turn, list[Edit]]:
        """Also writes in the ledger what the posts say of the realm and its ruler."""
        round_, rulings = self.as_for(round_, player), self.rulings(round_, player)
        closed = self.is_closed(round_)
        close, gaps = round_.closed_at if closed else None, self.gaps_in("actions")
        timeline = self.in_round(round_.number)
        pack = timeline.setup.pack
        found, edits = turn_posts(
            posts, close, gaps, self.evidence, timeline.setup, lambda name: self.members.named(name) == player
        )
        found = held_back([as_ruled(post, rulings, pack) for post in found], round_, timeline)
        realm = with_posts(realm_of(ledger, player, pack), [post.reading for post in found], round_.number)
        record(realm, Pen(ledger, Source("post", round_.number, found[0].id if found else "", "the heading")), pack)
        turn = unveiled(make_turn(pack, realm, round_.number, closed, found, rulings))
        if (
            pack.everyone_posts
            and not turn.entries
            and not any(f.severity != "info" for f in turn.findings)
            and not any(post.reading.unread for post in turn.posts)
        ):
            turn = replace(turn, findings=[*turn.findings, self._silence(realm, round_, closed)])
        standing = {finding.post for finding in turn.findings}
        edits = [edit if edit.finding.post in standing else of_superseded_post(edit) for edit in edits]
        timing = [
            finding for check in TIMING for finding in guarded(check.__name__, partial(check, turn, round_, timeline))
        ]
        turn = replace(turn, findings=[*turn.findings, *timing])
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
        removable = rounds >= self.setup.pack_for(round_.number).settings.silent_rounds
        return Finding(
            "no-post", "warning", "No action post in this round." + f" That makes {rounds} rounds running." * removable
        )

    def _seen_since_close(self, turn: Turn, round_: Round) -> bool:
        close = self.as_for(round_, turn.realm.player).closed_at
        posts = [self.posts[post.id] for post in turn.posts if not post.late]
        return not (turn.closed and close) or all(post.gone or post.seen_after(close) for post in posts)

    def _judge(self, round_: Round) -> tuple[JudgedRound, Carried]:
        timeline, dice, before = self.in_round(round_.number), self._dice_in(round_.number), self._before(round_.number)
        pack, named, ledger = timeline.setup.pack, self.members.named, self.ledger_at(round_.number)
        carried = self._after(before.number) if before else Carried(ledger)
        playing, dice.used = set(carried.playing), dict(carried.used)
        self.posts.sought.clear()
        dice.sought.clear()
        roster = self._roster(round_, ledger, playing)
        made = [self._turn(player, posts, round_, ledger) for player, posts in roster.items()]
        ledger.relabel(linker(ledger, named))
        since = before.closed_at if before else None
        since = min(since, round_.opened_at) if since and round_.opened_at else since
        rulings = [ruling for ruling in self.setup.rulings if ruling.round == round_.number]
        sitting = sitting_for(pack)(pack, ledger, [turn for turn, _ in made], RoundDice(dice, round_, since), rulings)
        turns = [
            replace(judged, edits=edits, seen_since_close=self._seen_since_close(turn, round_))
            for judged, (turn, edits) in zip(sitting.run(), made, strict=True)
        ]
        apply_entries(sitting.closing, rulings, pack, named, after=True)
        sitting.closing.relabel(linker(sitting.closing, named))
        closed = self.is_closed(round_)
        counted = {post.id for turn in turns for post in turn.turn.posts}
        strays = [
            post
            for post in self.posts_in(round_)
            if post.post not in counted and not post.gone and self.author(post) not in playing | self.members.gms
        ]
        findings = (*round_findings(round_, turns, strays, timeline), *sitting.findings)
        judged = JudgedRound(
            round_,
            closed,
            turns,
            [settled_for_round(finding, round_.number, rulings) for finding in findings],
            ledger,
            sitting.closing,
            sitting.news,
            list(sitting.owed.rolls.values()),
            [*round_.questions, *time_questions(round_, timeline), *sitting.owed.questions.values()],
        )
        later = (
            p for p in self.posts.sought.copy() if p not in self.posts or not round_.holds(self.posts[p].posted_at)
        )
        reach = Reach(
            frozenset(filter(None, later)), frozenset(dice.sought), frozenset(sitting.owed.rolls), sitting.closed
        )
        return judged, Carried(sitting.closing, frozenset(playing), dice.used, carried.reach.joined(reach))
