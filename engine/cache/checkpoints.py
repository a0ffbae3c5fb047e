"""Keeps what each round hands on, under a digest of all that went into it, so that it need not be judged again.

A round rests on the rounds before it, on the GM's word for it, and on every post made before the next one opened.
What it looked up beyond those is in its `Dependencies`, and is looked up again before a checkpoint is believed.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

from engine.cache.carried import CarriedState, Dependencies, from_text, to_text
from engine.dice.log import DiceLog
from engine.evidence.history import History
from engine.evidence.readings import pack_digest
from engine.memo import Memo, digest
from engine.rounds.rounds import Round
from engine.turns.timeline import Timeline
from grammar.reading import Roll


@dataclass(frozen=True)
class Checkpoint:
    """A round's `CarriedState` as text, with the digests that say whether it still holds.

    `found` is of what its dependencies found, and of the first `rolls` rolls that the GMs made afterwards.
    """

    inputs: str
    found: str
    rolls: int
    carried: str


class Checkpoints:
    """Keeps and recalls the checkpoints of a game. `dice` gives the rolls as one round's rules read them."""

    def __init__(self, memo: Memo, timeline: Timeline, dice: Callable[[int], DiceLog]) -> None:
        self._memo, self._timeline, self._dice = memo, timeline, dice
        self._inputs: dict[int, str] = {}

    def _post_state(self, history: History | None) -> object:
        if history is None:
            return None
        copies = [copy.digest for _, copy in history.seen]
        return history.post, history.gone, copies, self._timeline.evidence.revisions.get(history.post)

    def _game_digest(self) -> str:
        timeline, setup = self._timeline, self._timeline.setup
        # What belongs to a round counts from that round on. Its times are in the `Round`.
        timeless = vars(replace(setup, times=(), sheets=(), rulings=(), frozen={})) | {"pack": pack_digest(setup.pack)}
        members = {
            name: sorted(each.items() if isinstance(each, Mapping) else each)
            for name, each in vars(timeline.members).items()
        }
        return digest(timeless, setup.has_private_text, members, timeline.evidence.threads)

    def _round_digest(self, round_: Round, after: int, posts: list[History]) -> str:
        timeline, setup, ids = self._timeline, self._timeline.setup, {history.post for history in posts}
        rulings = [r for r in setup.rulings if after < r.round <= round_.number or r.anchor.post in ids]
        players = sorted({"", *(timeline.members.named(ruling.player) for ruling in rulings if ruling.player)})
        gaps = [*timeline.gaps_in("actions"), *timeline.gaps_in("dice")]
        deadlines = [round_, *(timeline.round_for_player(round_, player) for player in players)]
        # Grace can run on past the next opener.
        end = round_.until and max([round_.until, *(each.closed_at for each in deadlines if each.closed_at)])
        return digest(
            round_,
            [timeline.is_closed(each) for each in deadlines],
            [self._post_state(history) for history in posts],
            [gap for gap in gaps if gap.before or gap.overlaps(None, end)],
            [sheet for sheet in setup.sheets if after < sheet.round <= round_.number],
            rulings,
            setup.frozen.get(round_.number),
        )

    def _inputs_digest(self, last: Round) -> str:
        if not self._inputs:
            histories, inputs, start, after = self._timeline.histories, self._game_digest(), 0, -1
            for round_ in self._timeline.rounds:
                until = round_.until
                end = bisect_left(histories, until, start, key=lambda h: h.posted_at) if until else len(histories)
                own = self._round_digest(round_, after, histories[start:end])
                inputs = self._inputs[round_.number] = digest(inputs, own)
                start, after = end, round_.number
        return self._inputs[last.number]

    def _later_gm_rolls(self, round_: Round) -> list[Roll]:
        """Returns the rolls that the GMs have made since the next round opened, in the order of posting."""
        timeline, since = self._timeline, round_.until and round_.until - timedelta(seconds=1)
        logs = dict.fromkeys(self._dice(each.number) for each in timeline.rounds if each.number <= round_.number)
        rolls = (roll for log in logs for gm in sorted(timeline.members.gms) for roll in log.rolls_by(gm, since, None))
        return [logged.roll for logged in sorted(rolls, key=lambda logged: (logged.at, logged.index))]

    def _dependencies_digest(self, round_: Round, dependencies: Dependencies, rolls: list[Roll]) -> str:
        posts = [self._post_state(self._timeline.posts.get(post)) for post in sorted(dependencies.posts)]
        return digest(posts, [self._dice(round_.number).posts_at(at) for at in sorted(dependencies.positions)], rolls)

    def recall(self, round_: Round) -> CarriedState | None:
        """Returns what a round handed on, unless anything that it rests on has changed."""
        kept = self._memo.recall(f"round {round_.number}", Checkpoint)
        if kept is None or kept.inputs != self._inputs_digest(round_):
            return None
        carried = from_text(kept.carried, self._timeline.setup.pack_for(round_.number))
        dependencies, rolls = carried.dependencies, self._later_gm_rolls(round_)
        if any(code in roll.label.upper() for roll in rolls[kept.rolls :] for code in dependencies.roll_codes):
            return None
        return carried if kept.found == self._dependencies_digest(round_, dependencies, rolls[: kept.rolls]) else None

    def keep(self, round_: Round, carried: CarriedState) -> None:
        if carried.dependencies.closed and round_.until:
            rolls = self._later_gm_rolls(round_)
            found = self._dependencies_digest(round_, carried.dependencies, rolls)
            checkpoint = Checkpoint(self._inputs_digest(round_), found, len(rolls), to_text(carried))
            self._memo.keep(f"round {round_.number}", checkpoint)
