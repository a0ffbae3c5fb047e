"""Judges a game round by round."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime

from engine.cache.carried import CarriedState
from engine.cache.checkpoints import Checkpoints, Dependencies
from engine.dice.log import DiceLog
from engine.evidence.copies import Evidence
from engine.evidence.history import History
from engine.judging.earlier_edits import earlier_edits, late_changes
from engine.judging.gm_posts import GmPosts
from engine.judging.round_findings import round_findings
from engine.judging.round_judge import RoundJudge
from engine.ledger.borders import apply_map, withdraw_map
from engine.ledger.frozen import from_frozen
from engine.ledger.ledger import Ledger
from engine.ledger.realm import respell_specials
from engine.ledger.renaming import Named, follow_new_names, is_renaming, rename_row, successors, with_successors
from engine.ledger.reshaping import reshape
from engine.ledger.sheets import (
    Sheet,
    apply_ledger_rulings,
    apply_player_changes,
    apply_sheet,
    first_ledger,
    player_finder,
)
from engine.memo import Memo, using
from engine.rounds.rounds import Round
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS
from engine.setup import Setup
from engine.turns.apply_rulings import round_finding_as_ruled
from engine.turns.timeline import Timeline
from engine.verdicts.results import JudgedRound, LateChange

# A long game's rounds would fill the memory, and a GM works on the last few.
_ROUNDS_IN_MEMORY = 4


@dataclass(frozen=True)
class _Judging:
    """A judged round, with what it hands on, the late changes to its own posts, and what else it looked at."""

    judged: JudgedRound
    carried: CarriedState
    changes: tuple[LateChange, ...]
    dependencies: Dependencies


def _listed(sheet: Sheet) -> list[str]:
    """Returns the players in a sheet of realms, and none for any other."""
    return [str(row["player"]) for row in sheet.rows] if sheet.table == REALMS else []


class Game(Timeline):
    """Judges any round of a game, after those before it.

    With a `memo`, what earlier commands worked out is not worked out again. It never changes a result.
    """

    def __init__(self, evidence: Evidence, setup: Setup, now: datetime, memo: Memo | None = None) -> None:
        super().__init__(evidence, setup, now, memo)
        self._logs: dict[Pack, DiceLog] = {}
        self._judged: dict[int, _Judging] = {}
        self._looked_ahead: dict[int, JudgedRound] = {}
        self._carried: dict[int, CarriedState] = {}
        self._changes: dict[int, tuple[LateChange, ...]] = {}
        self._checkpoints = memo and Checkpoints(memo, self, self._dice_in)

    @property
    def dice(self) -> DiceLog:
        return self._dice_in(self.rounds[-1].number)

    def _dice_in(self, number: int) -> DiceLog:
        """Returns the dice log with its labels read in the words of one round's rules."""
        if (pack := self.setup.pack_for(number)) not in self._logs:
            self._logs[pack] = DiceLog(self.in_round(number))
        return self._logs[pack]

    def in_round(self, number: int) -> Timeline:
        """Returns the same posts and rounds, read by one round's rules."""
        if not self.setup.pack.later:
            return self
        view = copy(self)
        view.rounds, view.setup = self.rounds, self.setup.in_round(number)
        return view

    def round_for_player(self, round_: Round, player: str) -> Round:
        return Timeline.round_for_player(self.in_round(round_.number), round_, player)

    def _has_turns(self, round_: Round) -> bool:
        return Timeline._has_turns(self.in_round(round_.number), round_)

    def _round(self, number: int) -> Round:
        return next(round_ for round_ in self.rounds if round_.number == number)

    def judge(self, number: int) -> JudgedRound:
        """Returns the round as the evidence has it today, finalized or not. Earlier rounds are judged first."""
        if number not in self._judged:
            with using(self.memo):
                self._judged[number] = self._judge(self._round(number))
        return self._judged[number].judged

    def look_ahead(self, number: int) -> JudgedRound:
        """Returns the round with all the rolls that its war may come to owe. Its results are not to be used."""
        if number not in self._looked_ahead:
            with using(self.memo):
                self._looked_ahead[number] = self._judge(self._round(number), looks_ahead=True).judged
        return self._looked_ahead[number]

    def _catch_up(self, number: int) -> None:
        """Goes through the rounds up to one, and judges those that have no checkpoint that still holds."""
        rounds = [round_ for round_ in self.rounds if round_.number <= number]
        for index, round_ in enumerate(rounds):
            if round_.number in self._changes:
                continue
            if self._checkpoints and (kept := self._checkpoints.recall(round_)):
                self._changes[round_.number] = kept.changes
            else:
                self._carry(round_)
            if 0 < index <= len(rounds) - _ROUNDS_IN_MEMORY:
                self._judged.pop(rounds[index - 1].number, None)
                self._carried.pop(rounds[index - 1].number, None)

    def _carried_from(self, number: int) -> CarriedState:
        """Returns what a round hands on. Its ledger is the frozen one, if there is one."""
        with using(self.memo):
            self._catch_up(number)
            if number not in self._carried:
                if self._checkpoints and (kept := self._checkpoints.carried(number)):
                    self._carried[number] = kept
                else:
                    self._carry(self._round(number))
        return self._carried[number]

    def _carry(self, round_: Round) -> None:
        closing, judging = self.judge(round_.number).closing, self._judged[round_.number]
        carried = judging.carried
        if round_.number in self.setup.frozen:
            carried = replace(carried, ledger=from_frozen(self.setup.frozen[round_.number], closing))
        self._carried[round_.number], self._changes[round_.number] = carried, judging.changes
        if self._checkpoints:
            self._checkpoints.keep(round_, carried, judging.changes, judging.dependencies)

    def ledger_after(self, number: int) -> Ledger:
        return self._carried_from(number).ledger.copy()

    def ledger_at(self, number: int) -> Ledger:
        """Returns the ledger as a round opens."""
        pack, named, before = self.setup.pack_for(number), self.members.named, self.round_before(number)
        previous = before.number if before else None
        ledger = first_ledger(pack) if previous is None else self.ledger_after(previous)
        ledger.use_tables(pack.tables)
        withdraw_map(ledger)
        ledger.rename_realms(player_finder(ledger, named))
        for each in range((previous or 0) + 1, number + 1):
            rulings = [ruling for ruling in self.setup.rulings if ruling.round == each]
            apply_player_changes(ledger, rulings, named)
            # The round's sheets may have the new name already. A row that only they bring is renamed after them.
            for ruling in (ruling for ruling in rulings if is_renaming(ruling, ledger)):
                rename_row(ledger, ruling)
            sheets = sorted((s for s in self.setup.sheets if s.round == each), key=lambda s: s.table != REALMS)
            for sheet in sheets:
                apply_sheet(ledger, sheet, pack, self.named_in(each, ledger, _listed(sheet)), current=each == number)
            if sheets and rulings:
                # A ruling may give one realm the name by which the sheets mean another.
                ledger.rename_realms(player_finder(ledger, named))
            reshape(ledger, pack, each)
            apply_ledger_rulings(ledger, rulings, pack, named, after=False)
        if maps := [each for each in self.setup.maps if each.round <= number]:
            apply_map(ledger, maps[-1], pack)
        reshape(ledger, pack, number)
        respell_specials(ledger, pack)
        ledger.rename_realms(player_finder(ledger, self.named_in(number, ledger)))
        follow_new_names(ledger)
        return ledger

    def named_in(self, number: int, ledger: Ledger, listed: Collection[str] = ()) -> Named:
        """Returns what gives the member behind a name in the GM's tables for a round, after any hand-overs.

        `listed` are the players in the table of realms that is being read.
        """
        so_far = (ruling for ruling in self.setup.rulings if ruling.round <= number)
        return with_successors(self.members.named, successors(so_far, ledger, self.members.named), listed)

    def _players_listed(self, after: int, upto: int) -> set[str]:
        """Returns the players to whom a sheet or a hand-over gives a realm in those rounds."""
        names = [name for sheet in self.setup.sheets if after < sheet.round <= upto for name in _listed(sheet)]
        names += [r.value for r in self.setup.rulings if r.kind == "hand-over" and after < r.round <= upto]
        return set(map(self.members.named, names))

    def _players_before_the_start(self, before: Round | None) -> set[str]:
        """Returns who took a turn in the round before the GM's first, unless the GM has listed all the players."""
        setup = self.setup
        lists = (s for s in setup.sheets if s.table == REALMS and s.whole and s.round <= (setup.first_round or 0))
        if before is None or setup.players or any(lists):
            return set()
        return {self.author(post) for post in self.posts_in(before) if self.in_round(before.number).is_turn(post)}

    def _roster(self, round_: Round, ledger: Ledger, playing: set[str], by_gms: GmPosts) -> dict[str, list[History]]:
        """Returns everyone who plays in a round, with the posts of their turn. Brings `playing` up to date."""
        previous = before.number if (before := self.round_before(round_.number)) else 0
        starting = previous < (self.setup.first_round or 1) <= round_.number
        if starting and self.setup.first_round:
            playing.clear()
            playing |= self._players_listed(0, round_.number) | self._players_before_the_start(before)
        playing |= self._players_listed(previous, round_.number)
        playing &= {row.name for row in ledger.rows(REALMS)}
        playing |= {self.members.named(name) for name in self.setup.players if starting}
        posts, timeline = defaultdict(list), self.in_round(round_.number)
        for history in self.posts_in(round_):
            author = self.author(history)
            if history.post in by_gms.remains:
                if by_gms.is_own_turn(history):
                    posts[author].append(by_gms.remains[history.post])
            elif timeline.is_turn(history, plays=author in playing or author in posts):
                posts[author].append(history)
        for power, own in by_gms.turns.items():
            posts[power] = sorted((*posts[power], *own), key=lambda history: history.posted_at)
        playing |= set(posts)
        playing -= by_gms.powers
        players = (playing - self.retired(ledger)) | set(posts)
        return {player: posts.get(player, []) for player in sorted(players, key=str.casefold)}

    def retired(self, ledger: Ledger) -> set[str]:
        """Returns the players whom the config or the ledger takes out of play."""
        return {*map(self.members.named, self.setup.retired), *(r.name for r in ledger.where(REALMS, "retired", True))}

    def _strays(self, round_: Round, judged: JudgedRound, playing: set[str]) -> list[History]:
        """Returns the round's posts by people who neither play nor run the game."""
        counted = {post.id for turn in judged.turns for post in turn.turn.posts}
        others = (post for post in self.posts_in(round_) if post.post not in counted and not post.gone)
        return [post for post in others if self.author(post) not in playing | self.members.gms]

    def _judge(self, round_: Round, looks_ahead: bool = False) -> _Judging:
        timeline, dice = self.in_round(round_.number), self._dice_in(round_.number)
        before = self.round_before(round_.number)
        ledger = self.ledger_at(round_.number)
        carried = self._carried_from(before.number) if before else CarriedState(ledger)
        playing, dice.used = set(carried.playing), dict(carried.used_rolls)
        self.posts.looked_up.clear()
        dice.looked_up.clear()
        by_gms = GmPosts(timeline, round_, before, ledger)
        roster = self._roster(round_, ledger, playing, by_gms)
        judge = RoundJudge(timeline, round_, ledger, dice, self.previous_close(round_), looks_ahead, by_gms)
        judged, state = judge.judge(roster)
        earlier = tuple(c for number, own in sorted(self._changes.items()) if number < round_.number for c in own)
        strays = self._strays(round_, judged, playing)
        findings = (
            *round_findings(round_, judged.turns, strays, timeline),
            *earlier_edits(earlier, round_.number, timeline.setup),
            *by_gms.findings,
            *judged.findings,
        )
        settled = [round_finding_as_ruled(finding, round_.number, judge.rulings) for finding in findings]
        judged = replace(judged, findings=settled, earlier=earlier)
        changes = tuple(late_changes(judged)) if round_.number >= (self.setup.first_round or 0) else ()
        looked_up = self.posts.looked_up.copy()
        outside = (p for p in looked_up if p and not (p in self.posts and round_.includes(self.posts[p].posted_at)))
        codes = frozenset(code for requests in judge.requests for code in requests.wanted)
        dependencies = Dependencies(frozenset(outside), frozenset(dice.looked_up), codes, state.closed)
        return _Judging(judged, CarriedState(state.closing, frozenset(playing), dice.used), changes, dependencies)
