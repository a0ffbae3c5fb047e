"""Keeps what each round hands on, under a digest of all that went into it, so that it need not be judged again.

A round rests on the rounds before it, on the GM's word for it, and on every post made before the next one opened.
What it sought beyond those posts is in its `Dependencies`, and is sought again before a checkpoint is believed.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

from engine.cache.carried import CarriedState, Dependencies, from_text, to_text
from engine.dice.log import DiceLog
from engine.evidence.history import History
from engine.evidence.readings import pack_digest
from engine.rounds.rounds import Round
from engine.turns.timeline import Timeline
from grammar.memo import Memo, digest
from grammar.reading import Roll


@dataclass(frozen=True)
class Checkpoint:
    """`found` is a digest of what the reach found, and of the first `rolls` rolls that the GMs made afterwards."""

    inputs: str
    found: str
    rolls: int
    carried: str


class Checkpoints:
    """`dice` gives the rolls as one round's rules read them."""

    def __init__(self, memo: Memo, timeline: Timeline, dice: Callable[[int], DiceLog]) -> None:
        self._memo, self._timeline, self._dice = memo, timeline, dice
        self._inputs: dict[int, str] = {}

    def _post(self, history: History | None) -> object:
        if history is None:
            return None
        copies = [copy.digest for _, copy in history.seen]
        return history.post, history.gone, copies, self._timeline.evidence.revisions.get(history.post)

    def _of_the_game(self) -> str:
        timeline, setup = self._timeline, self._timeline.setup
        # What belongs to a round counts from that round on. Its times are in the `Round`.
        timeless = vars(replace(setup, times=(), sheets=(), rulings=(), frozen={})) | {"pack": pack_digest(setup.pack)}
        members = {
            name: sorted(each.items() if isinstance(each, Mapping) else each)
            for name, each in vars(timeline.members).items()
        }
        return digest(timeless, setup.has_private_text, members, timeline.evidence.threads)

    def _of_the_round(self, round_: Round, after: int, posts: list[History]) -> str:
        timeline, setup, ids = self._timeline, self._timeline.setup, {history.post for history in posts}
        rulings = [r for r in setup.rulings if after < r.round <= round_.number or r.anchor.post in ids]
        players = sorted({"", *(timeline.members.named(ruling.player) for ruling in rulings if ruling.player)})
        gaps = [*timeline.gaps_in("actions"), *timeline.gaps_in("dice")]
        deadlines = [round_, *(timeline.as_for(round_, player) for player in players)]
        # Grace can run on past the next opener.
        end = round_.until and max([round_.until, *(each.closed_at for each in deadlines if each.closed_at)])
        return digest(
            round_,
            [timeline.is_closed(each) for each in deadlines],
            [self._post(history) for history in posts],
            [gap for gap in gaps if gap.before or gap.touches(None, end)],
            [sheet for sheet in setup.sheets if after < sheet.round <= round_.number],
            rulings,
            setup.frozen.get(round_.number),
        )

    def _inputs_to(self, last: Round) -> str:
        if not self._inputs:
            histories, inputs, start, after = self._timeline.histories, self._of_the_game(), 0, -1
            for round_ in self._timeline.rounds:
                until = round_.until
                end = bisect_left(histories, until, start, key=lambda h: h.posted_at) if until else len(histories)
                inputs = self._inputs[round_.number] = digest(
                    inputs, self._of_the_round(round_, after, histories[start:end])
                )
                start, after = end, round_.number
        return self._inputs[last.number]

    def _later_rolls(self, round_: Round) -> list[Roll]:
        """The GMs', in the order of posting."""
        timeline, since = self._timeline, round_.until and round_.until - timedelta(seconds=1)
        logs = dict.fromkeys(self._dice(each.number) for each in timeline.rounds if each.number <= round_.number)
        rolls = (roll for log in logs for gm in sorted(timeline.members.gms) for roll in log.rolls_by(gm, since, None))
        return [logged.roll for logged in sorted(rolls, key=lambda logged: (logged.at, logged.index))]

    def _found(self, round_: Round, reach: Dependencies, rolls: list[Roll]) -> str:
        posts = [self._post(self._timeline.posts.get(post)) for post in sorted(reach.posts)]
        return digest(posts, [self._dice(round_.number).posts_at(at) for at in sorted(reach.positions)], rolls)

    def recall(self, round_: Round) -> CarriedState | None:
        kept = self._memo.recall(f"round {round_.number}", Checkpoint)
        if kept is None or kept.inputs != self._inputs_to(round_):
            return None
        carried, rolls = (
            from_text(kept.carried, self._timeline.setup.pack_for(round_.number)),
            self._later_rolls(round_),
        )
        answered = any(code in roll.label.upper() for roll in rolls[kept.rolls :] for code in carried.dependencies.owed)
        return (
            None
            if answered or kept.found != self._found(round_, carried.dependencies, rolls[: kept.rolls])
            else carried
        )

    def keep(self, round_: Round, carried: CarriedState) -> None:
        if carried.dependencies.closed and round_.until:
            rolls = self._later_rolls(round_)
            found = self._found(round_, carried.dependencies, rolls)
            self._memo.keep(
                f"round {round_.number}",
                Checkpoint,
                Checkpoint(self._inputs_to(round_), found, len(rolls), to_text(carried)),
            )
