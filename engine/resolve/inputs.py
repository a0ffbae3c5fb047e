"""All that a pack is given to resolve one round.

A checkpoint covers the rulings up to its round, the round's posts, and the others that were looked up. Nothing here
offers more than that, so no pack can make a checkpoint stale.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from engine.dice.log import DiceLog
from engine.dice.round_dice import RoundDice
from engine.evidence.coverage import describe_gap
from engine.gm_requests import GmRequests
from engine.ledger.ledger import Ledger, Row
from engine.rounds.rounds import Round
from engine.rules.pack import Pack
from engine.rulings import Ruling
from engine.turns.timeline import Timeline
from engine.turns.turn import Turn
from engine.turns.turn_posts import version_readings
from grammar.reading import Reading


class RoundPosts:
    """Answers a pack's questions about posts. `Timeline.posts` records each look-up by id."""

    def __init__(self, timeline: Timeline, round_: Round) -> None:
        self._timeline, self._round = timeline, round_

    def posted_at(self, post: str) -> datetime:
        return self._timeline.posts[post].posted_at

    def author(self, post: str) -> str | None:
        history = self._timeline.posts.get(post)
        return self._timeline.author(history) if history else None

    def unseen_pages(self) -> str | None:
        """Returns, in words, the first of the round's pages that are not stored, or None if all are."""
        gaps = self._timeline.gaps_in("actions")
        gap = next((gap for gap in gaps if gap.overlaps(self._round.earliest, self._round.closed_at)), None)
        if gap and (copies := self._timeline.evidence.copies_of(gap.thread)) and not any(c.whole for c in copies):
            return "posts that you have not pasted"
        return describe_gap(gap, self._timeline.evidence) if gap else None

    def outside_the_turn(self, player: str) -> list[Reading]:
        """Returns the readings of a player's posts of this round in which no action was found."""
        timeline = self._timeline
        own = (post for post in timeline.posts_in(self._round) if timeline.author(post) == player)
        others = (post for post in own if not timeline.is_turn(post))
        return [reading for post in others for reading in list(version_readings(post, timeline.setup))[-1:]]


@dataclass(frozen=True)
class RoundInputs:
    """One round's turns, with the ledger as the round opens. `rulings` are the round's own.

    The players' round is also given the hidden regions that the true one has `uncovered`, for its explorers to find.
    A round `is_draft` if its only post is a player's draft.
    """

    pack: Pack
    round: int
    closed: bool
    opening: Ledger
    turns: Sequence[Turn]
    rulings: Sequence[Ruling]
    rulings_so_far: Sequence[Ruling]
    posts: RoundPosts
    dice: RoundDice
    gm_requests: GmRequests
    region_centres: Mapping[str, tuple[int, int]]
    uncovered: Mapping[str, Row] = field(default_factory=dict)
    is_draft: bool = False


def round_inputs(
    log: DiceLog, round_: Round, since: datetime | None, opening: Ledger, turns: Sequence[Turn]
) -> RoundInputs:
    """Gathers the inputs of a round. `since` is the previous close."""
    timeline, number = log.timeline, round_.number
    closed = timeline.is_closed(round_) and all(turn.closed for turn in turns)
    so_far = [ruling for ruling in timeline.setup.rulings if ruling.round <= number]
    own = [ruling for ruling in so_far if ruling.round == number]
    earlier = [ruling for ruling in so_far if ruling.round < number]
    pasted_ids = {history.post: history.pasted_ids for history in timeline.posts_in(round_)}
    requests = GmRequests(number, closed, own, log.rolls_by_gms(since), earlier, pasted_ids)
    posts, dice = RoundPosts(timeline, round_), RoundDice(log, round_, since, turns)
    pack, centres = timeline.setup.pack, timeline.setup.region_centres
    return RoundInputs(pack, number, closed, opening, turns, own, so_far, posts, dice, requests, centres)
