"""Keeps what each round hands on, under a digest of all that went into it, so that it need not be judged again.

A round rests on what the round before handed on, on the GM's word up to it, and on the posts from the previous close to
the next opener. What it looked up beyond those is in its `Dependencies`, and is looked up again before a checkpoint is
believed. So an old post's edit has its own round judged again, and later ones only if it changes what is handed on.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from engine.cache.carried import CarriedState, from_text, to_text
from engine.dice.log import DiceLog
from engine.evidence.copies import PageCopy
from engine.evidence.history import History
from engine.evidence.readings import pack_digest
from engine.gm_requests import codes_in
from engine.memo import Memo, digest
from engine.rounds.rounds import Round
from engine.turns.timeline import Timeline, posts_between
from engine.verdicts.results import LateChange
from grammar.reading import Roll


@dataclass(frozen=True)
class Dependencies:
    """What a round has looked for in posts that may lie outside it.

    `posts` were looked up by id, and `positions` by their place in the dice thread. `roll_codes` are those of the rolls
    that the GM may post. Only a round that has `closed` knows all of those.
    """

    posts: frozenset[str]
    positions: frozenset[int]
    roll_codes: frozenset[str]
    closed: bool


@dataclass(frozen=True)
class Checkpoint:
    """What is kept of a round. `inputs` is a digest of all that it rests on, and `carried` of what it hands on."""

    inputs: str
    dependencies: Dependencies
    carried: str
    changes: tuple[LateChange, ...]


class Checkpoints:
    """Keeps and recalls the checkpoints of a game, each after that of the round before.

    `dice` gives the rolls as one round's rules read them.
    """

    def __init__(self, memo: Memo, timeline: Timeline, dice: Callable[[int], DiceLog]) -> None:
        self._memo, self._timeline, self._dice = memo, timeline, dice
        self._settings: dict[int, str] = {}
        self._carried: dict[int, str] = {}
        self._loads: dict[tuple[PageCopy, int], str] = {}
        self._gm_rolls: dict[DiceLog, list[Roll]] = {}

    def _loads_digest(self, copy: PageCopy, count: int) -> str:
        if (copy, count) not in self._loads:
            facts = copy.viewer, copy.route, copy.cache, copy.hint, copy.loads[:count]
            self._loads[copy, count] = digest(facts)
        return self._loads[copy, count]

    def _post_state(self, history: History | None, close: datetime | None) -> object:
        """Returns all that is known of a post, less the copies from after a close that show nothing new."""
        if history is None:
            return None
        until, seen = close and history.settled_at(close), []
        for version, copy in history.seen:
            count = bisect_right(copy.loads, until) if until else len(copy.loads)
            if count or not copy.loads:
                seen.append(version.digest + self._loads_digest(copy, count))
        revisions = self._timeline.evidence.revisions.get(history.post, ())
        texts = [(revision.since, revision.text.markup) for revision in revisions]
        return history.post, history.posted_at.timestamp(), history.gone, sorted(seen), texts

    def _game_digest(self) -> str:
        timeline, setup = self._timeline, self._timeline.setup
        # What belongs to a round counts from that round on. Its times are in the `Round`.
        timeless = vars(replace(setup, times=(), sheets=(), rulings=(), frozen={})) | {"pack": pack_digest(setup.pack)}
        members = {
            name: sorted(each.items() if isinstance(each, Mapping) else each)
            for name, each in vars(timeline.members).items()
        }
        doubted = sorted(doubt.code for doubt in timeline.doubted_times.values())
        return digest(timeless, setup.has_private_text, members, timeline.evidence.threads, doubted)

    def _deadlines(self, round_: Round) -> list[Round]:
        """Returns the round as it stands for everyone, and for each player who may have a deadline of their own."""
        timeline = self._timeline
        ruled = (r.player for r in timeline.setup.rulings if r.round == round_.number and r.player)
        players = sorted({"", *map(timeline.members.named, ruled)})
        return [round_, *(timeline.round_for_player(round_, player) for player in players)]

    def _round_settings(self, round_: Round, after: int) -> str:
        timeline, setup, deadlines = self._timeline, self._timeline.setup, self._deadlines(round_)
        ids = {history.post for history in posts_between(timeline.histories, round_.opened_at, round_.until)}
        gaps = [*timeline.gaps_in("actions"), *timeline.gaps_in("dice")]
        # Grace can run on past the next opener.
        end = round_.until and max([round_.until, *(each.closed_at for each in deadlines if each.closed_at)])
        return digest(
            round_,
            [timeline.is_closed(each) for each in deadlines],
            [gap for gap in gaps if gap.before or gap.overlaps(None, end)],
            [sheet for sheet in setup.sheets if after < sheet.round <= round_.number],
            [r for r in setup.rulings if after < r.round <= round_.number or r.anchor.post in ids],
            setup.frozen.get(round_.number),
        )

    def _settings_digest(self, last: Round) -> str:
        """Returns a digest of all but the posts that the rounds up to one rest on."""
        if not self._settings:
            so_far, after = self._game_digest(), -1
            for round_ in self._timeline.rounds:
                so_far = self._settings[round_.number] = digest(so_far, self._round_settings(round_, after))
                after = round_.number
        return self._settings[last.number]

    def _inputs_digest(self, round_: Round, dependencies: Dependencies) -> str:
        timeline, dice, before = self._timeline, self._dice(round_.number), self._timeline.round_before(round_.number)
        # Who plays in the GM's first round is taken from the round before.
        is_first = before and before.number < (timeline.setup.first_round or 0) <= round_.number
        since = before.opened_at if before and is_first else timeline.previous_close(round_)
        posts = [
            *posts_between(timeline.histories, since, round_.until),
            *map(timeline.posts.get, sorted(dependencies.posts)),
        ]
        close = max((each.closed_at for each in self._deadlines(round_) if each.closed_at), default=None)
        if dice not in self._gm_rolls:
            self._gm_rolls[dice] = dice.rolls_by_gms(None)
        return digest(
            self._settings_digest(round_),
            before and self._carried[before.number],
            [self._post_state(history, close) for history in posts],
            [dice.posts_at(position) for position in sorted(dependencies.positions)],
            [roll for roll in self._gm_rolls[dice] if not dependencies.roll_codes.isdisjoint(codes_in(roll))],
        )

    def recall(self, round_: Round) -> Checkpoint | None:
        """Returns a round's checkpoint, unless anything that it rests on has changed."""
        kept = self._memo.recall(f"round {round_.number}", Checkpoint)
        if kept is None or kept.inputs != self._inputs_digest(round_, kept.dependencies):
            return None
        self._carried[round_.number] = kept.carried
        return kept

    def carried(self, number: int) -> CarriedState | None:
        """Returns what a round that has been recalled or kept hands on, unless that has been forgotten."""
        text = self._memo.recall(f"after round {number}", str)
        if text is None or digest(text) != self._carried[number]:
            return None
        return from_text(text, self._timeline.setup.pack_for(number))

    def keep(
        self, round_: Round, carried: CarriedState, changes: tuple[LateChange, ...], dependencies: Dependencies
    ) -> None:
        handed_on = self._carried[round_.number] = digest(text := to_text(carried))
        if dependencies.closed and round_.until:
            inputs = self._inputs_digest(round_, dependencies)
            self._memo.keep(f"round {round_.number}", Checkpoint(inputs, dependencies, handed_on, changes))
            self._memo.keep(f"after round {round_.number}", text)
