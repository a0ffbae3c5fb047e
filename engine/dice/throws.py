"""The rolls of one round: those behind actions, those made on the side, and the GM's."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from datetime import datetime

from engine.coverage import describe
from engine.dice.answers import Answers, answers_by
from engine.dice.audit import Surroundings, audit, tampering
from engine.dice.log import DiceLog, LoggedRoll
from engine.dice.matching import Match, match_rolls
from engine.dice.modifiers import Account, account_for
from engine.findings import Finding
from engine.outcome import Throw
from engine.rounds import Round
from engine.turn import Entry, Turn
from grammar.limits import MAX_ROLLS
from grammar.reading import Roll


class RoundDice:
    """`since` is the previous close. The rolls that the round uses are marked as used in the log."""

    def __init__(self, log: DiceLog, round_: Round, since: datetime | None) -> None:
        self.log, self.timeline, self.round, self.since = log, log.timeline, round_, since
        self._matches: dict[str, dict[int, Match]] = {}
        self._closes: dict[str, tuple[datetime | None, str | None]] = {}
        self._side_rolls: dict[Hashable, LoggedRoll] = {}
        self._answers = answers_by(self.timeline.setup.rulings, round_.number, self.timeline.members.named)

    def _unseen(self, turn: Turn, close: datetime | None) -> str | None:
        timeline = self.timeline
        posted = max((timeline.posts[post.id].posted_at for post in turn.posts), default=None)
        gaps = (
            gap for gap in timeline.gaps_in("dice") if gap.touches(self.round.earliest, close if gap.before else posted)
        )
        return next((describe(gap, timeline.evidence) for gap in gaps), None)

    def _forgive_late_turn(self, player: str) -> None:
        """What was rolled for a late turn of the round before was no first try at this round's action."""
        timeline, opened = self.timeline, self.round.opened_at
        between = timeline.posts_in(Round(0, self.since, until=opened)) if self.since and opened else []
        for late in (post for post in between if timeline.author(post) == player and timeline.is_turn(post)):
            for match in self._matches[player].values():
                match.earlier = [roll for roll in match.earlier if roll.at > late.posted_at or roll.fault]

    def match(self, entry: Entry, turn: Turn) -> Match:
        player = turn.realm.player
        if player not in self._matches:
            self._matches[player] = match_rolls(turn, self.log, self.since, self.round.until)
            self._forgive_late_turn(player)
        return self._matches[player].get(entry.number, Match())

    def account(self, entry: Entry, turn: Turn) -> Account:
        """Returns what the turn, and the label of the action's roll, give as its bonuses."""
        logged = self.match(entry, turn).roll
        return account_for(entry, turn, logged.label.bonuses if logged else ())

    def throw(self, entry: Entry, turn: Turn, account: Account) -> Throw:
        player, match = turn.realm.player, self.match(entry, turn)
        if player not in self._closes:
            close = self.timeline.as_for(self.round, player).closed_at
            self._closes[player] = close, self._unseen(turn, close)
        answers = self._answers.get(player, {}).get(entry.action.id, Answers())
        throw = audit(entry, turn, account, Surroundings(self.log, match, self.since, *self._closes[player], answers))
        if match.roll is not None and match.roll.author == player and entry.counted:
            self.log.used.setdefault(match.roll.id, self.round.number)
        return throw

    def spare(self, player: str) -> list[LoggedRoll]:
        """A player's sound rolls of this round that nothing has used."""
        rolls = self.log.rolls_by(player, self.since, self.round.until)
        return [roll for roll in rolls if roll.id not in self.log.used and not (roll.fault and roll.fault.sure)]

    def on_the_side(self, key: Hashable, player: str, fits: Callable[[LoggedRoll], bool]) -> Roll | None:
        """The player's first spare roll that fits, such as one to resist. The same key gives the same roll again."""
        if key not in self._side_rolls and (found := next(filter(fits, self.spare(player)), None)):
            self._side_rolls[key], self.log.used[found.id] = found, self.round.number
        return self._side_rolls[key].roll if key in self._side_rolls else None

    def other_findings(self, player: str) -> Iterator[Finding]:
        """Yields what is amiss with the player's dice posts and has come up in no action's audit."""
        if not self.log.threads:
            return
        matches, window = self._matches.get(player, {}).values(), (self.since, self.round.until)
        cited = {(roll.post, roll.fault) for m in matches for roll in (m.roll, m.was, *m.earlier) if roll}
        in_use = set(self._side_rolls.values())
        for logged in self.log.rolls_by(player, *window):
            if logged.fault is None or (logged.post, logged.fault) in cited or not self.round.holds(logged.at):
                continue
            matters = logged.fault.sure or logged.lost or logged.is_relabelled or logged in in_use
            if matters and self.log.posts[logged.post].thread.role == "dice":
                cited.add((logged.post, logged.fault))
                lead = f"{logged.roll} = {logged.roll.total} serves none of the turn's actions. "
                yield replace(tampering(logged.fault, lead), post=logged.post)
        for history in (h for h in self.log.overfull_posts(player, *window) if self.round.holds(h.posted_at)):
            message = f"A dice post has more than {MAX_ROLLS:,} rolls, so none of them is counted."
            yield Finding(
                "post-unreadable", "warning", message, post=history.post, mend="Ask the GM which rolls count."
            )

    def by_gms(self) -> list[Roll]:
        """A GM may roll for a round after the next has opened."""
        rolls = [roll for gm in self.timeline.members.gms for roll in self.log.rolls_by(gm, self.since, None)]
        return [logged.roll for logged in sorted(rolls, key=lambda roll: (roll.at, roll.index))]
