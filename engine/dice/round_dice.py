"""The rolls of one round: those behind actions, those made on the side, and the GM's."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from engine.dice.answers import BonusAnswers, bonus_answers
from engine.dice.audit import ThreadContext, audit, tamper_finding
from engine.dice.log import DiceLog, LoggedRoll
from engine.dice.matching import Match, match_rolls
from engine.dice.modifiers import ModifierBreakdown, modifier_breakdown
from engine.evidence.coverage import describe_gap
from engine.findings import Finding
from engine.ledger.realm import Realm
from engine.rounds.rounds import Round
from engine.rulings import line_key
from engine.turns.outcome import AuditedRoll
from engine.turns.timeline import posts_between
from engine.turns.turn import Entry, Turn
from grammar.limits import MAX_ROLLS
from grammar.reading import Roll


class RoundDice:
    """Finds and audits a round's rolls, and marks them as used in the log. `since` is the previous close."""

    def __init__(self, log: DiceLog, round_: Round, since: datetime | None, turns: Sequence[Turn] = ()) -> None:
        self._names = {turn.realm.player: turn.realm.known_as for turn in turns}
        self._log, self._timeline, self._round, self._since = log, log.timeline, round_, since
        self._matches: dict[str, dict[int, Match]] = {}
        self._closes: dict[str, tuple[datetime | None, str | None]] = {}
        self._side_rolls: dict[Hashable, LoggedRoll] = {}
        self._answers = bonus_answers(self._timeline.setup.rulings, round_.number, self._timeline.members.named)

    @property
    def is_readable(self) -> bool:
        """Whether a roll that is not found in the dice thread can be said not to be there."""
        return self._log.is_readable

    def _unseen_pages(self, turn: Turn, close: datetime | None) -> str | None:
        timeline, start = self._timeline, self._round.earliest
        posted = max((timeline.posts[post.id].posted_at for post in turn.posts), default=None)
        gaps = (gap for gap in timeline.gaps_in("dice") if gap.overlaps(start, close if gap.before else posted))
        return next((describe_gap(gap, timeline.evidence) for gap in gaps), None)

    def _forgive_late_turn(self, player: str) -> None:
        """Keeps the rolls for a late turn of the round before from counting as first tries in this one."""
        timeline, opened = self._timeline, self._round.opened_at
        between = posts_between(timeline.action_posts, self._since, opened) if self._since and opened else []
        for late in (post for post in between if timeline.author(post) == player and timeline.is_turn(post)):
            for match in self._matches[player].values():
                match.earlier = [roll for roll in match.earlier if roll.at > late.posted_at or roll.fault]

    def _own_rolls(self, realm: Realm) -> list[LoggedRoll]:
        window = self._since, self._round.until
        if not realm.played_by_gm:
            return self._log.rolls_by(realm.player, *window, struck=True)
        others = [name for player, name in self._names.items() if player != realm.player]
        return self._log.rolls_for_power(realm.known_as, others, *window)

    def match(self, entry: Entry, turn: Turn) -> Match:
        player = turn.realm.player
        if player not in self._matches:
            self._matches[player] = match_rolls(turn, self._log, self._own_rolls(turn.realm))
            self._forgive_late_turn(player)
        return self._matches[player].get(entry.number, Match())

    def modifier_breakdown(self, entry: Entry, turn: Turn) -> ModifierBreakdown:
        """Returns what the turn, and the label of the action's roll, give as its bonuses."""
        logged = self.match(entry, turn).roll
        return modifier_breakdown(entry, turn, logged.label.bonuses if logged else ())

    def audit_roll(self, entry: Entry, turn: Turn, breakdown: ModifierBreakdown) -> AuditedRoll:
        player, match = turn.realm.player, self.match(entry, turn)
        if player not in self._closes:
            close = self._timeline.round_for_player(self._round, player).closed_at
            self._closes[player] = close, self._unseen_pages(turn, close)
        answers = self._answers.get(player, {}).get(entry.action.id, BonusAnswers())
        context = ThreadContext(self._log, match, self._since, *self._closes[player], answers)
        roll = audit(entry, turn, breakdown, context)
        if match.roll is not None and self._log.is_own(match.roll, turn.realm) and entry.counted:
            self._log.used.setdefault(match.roll.id, self._round.number)
        return roll

    def unused_rolls(self, player: str) -> list[LoggedRoll]:
        """Returns a player's rolls of this round that nothing has used, except those that were surely altered."""
        rolls = self._log.rolls_by(player, self._since, self._round.until)
        return [roll for roll in rolls if roll.id not in self._log.used and not (roll.fault and roll.fault.sure)]

    def _unused_rolls_naming(self, power: str) -> list[LoggedRoll]:
        """Returns the GMs' unused rolls whose label names one of their powers."""
        words = {*line_key(power).split()} - {"the", "of"}
        rolls = self._own_rolls(Realm(power, played_by_gm=True))
        return [r for r in rolls if r.id not in self._log.used and words & {*line_key(r.roll.label).split()}]

    def take_side_roll(
        self, key: Hashable, player: str, fits: Callable[[LoggedRoll], bool], by_gm: bool = False
    ) -> Roll | None:
        """Uses up and returns the first unused roll that fits, such as one to resist. A key keeps its roll."""
        unused = self._unused_rolls_naming if by_gm else self.unused_rolls
        if key not in self._side_rolls and (found := next(filter(fits, unused(player)), None)):
            self._side_rolls[key], self._log.used[found.id] = found, self._round.number
        return self._side_rolls[key].roll if key in self._side_rolls else None

    def other_findings(self, player: str) -> Iterator[Finding]:
        """Yields what is amiss with the player's dice posts and has come up in no action's audit."""
        if not self._log.threads:
            return
        matches, window = self._matches.get(player, {}).values(), (self._since, self._round.until)
        cited = {(roll.post, roll.fault) for m in matches for roll in (m.roll, m.relabelled, *m.earlier) if roll}
        in_use = set(self._side_rolls.values())
        for logged in self._log.rolls_by(player, *window):
            if logged.fault is None or (logged.post, logged.fault) in cited or not self._round.includes(logged.at):
                continue
            matters = logged.fault.sure or logged.lost or logged.is_relabelled or logged in in_use
            if matters and self._log.posts[logged.post].thread.role == "dice":
                cited.add((logged.post, logged.fault))
                lead = f"{logged.roll} = {logged.roll.total} serves none of the turn's actions. "
                yield replace(tamper_finding(logged.fault, lead), post=logged.post)
        for history in (h for h in self._log.overfull_posts(player, *window) if self._round.includes(h.posted_at)):
            message = f"A dice post has more than {MAX_ROLLS:,} rolls, so none of them is counted."
            advice = "Ask the GM which rolls count."
            yield Finding("post-unreadable", "warning", message, post=history.post, advice=advice)
