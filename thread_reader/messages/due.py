"""Which message is due to each player. Worked out from the posts and the log, so that a restart loses nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.evidence.history import History
from engine.memo import digest
from engine.rounds.rounds import Round
from engine.rulings import line_key
from engine.verdicts.results import JudgedTurn
from reports.players.message import Advice, MessageKind, PlayerMessage, advice_for
from reports.public import public_view
from thread_reader.game_folder import Snapshot
from thread_reader.importing.pages_needed import watched_rounds
from thread_reader.messages import timing
from thread_reader.store.messages import Attempt

# How many hours old our copy of the thread may be. It is short for a reminder, which says that there is no post.
_FRESH: dict[MessageKind, int] = {"note": 24, "all-clear": 24, "reminder": 2}
_FIRST_RETRY, _LONGEST_RETRY = timedelta(minutes=5), timedelta(hours=2)

PRIVATE_TEXT = "The post may hold private text. Answer the question on that in the summary, or bring in a guest's copy."


@dataclass(frozen=True)
class DueMessage:
    """What is due to one player: a `message`, or what that `waits_for`. `retry_at` is set after a failed delivery."""

    round: int
    player: str
    kind: MessageKind
    digest: str
    message: PlayerMessage | None
    waits_for: str | None
    retry_at: datetime | None


def _digest(advice: Advice) -> str:
    faults = sorted((note.code, note.message, line_key(note.line or "")) for note in advice.faults)
    return digest(faults) if faults else ""


def _retry_at(attempts: Sequence[Attempt]) -> datetime | None:
    failures = next((n for n, attempt in enumerate(reversed(attempts)) if attempt.outcome != "failed"), len(attempts))
    return attempts[-1].at + min(_FIRST_RETRY * 2 ** min(failures - 1, 10), _LONGEST_RETRY) if failures else None


class _OpenRound:
    def __init__(self, snapshot: Snapshot, round_: Round, polled: bool) -> None:
        self.snapshot, self.game, self.round, self.polled = snapshot, snapshot.game, round_, polled
        self.table = snapshot.config.settings.messages
        self.doubt = timing.round_doubt(self.game, round_)
        self.end_seen = timing.end_seen_at(self.game)
        self.view = public_view(self.game.judge(round_.number))

    def _kind(self, advice: Advice, close: datetime | None, attempts: Sequence[Attempt]) -> MessageKind | None:
        # One that may have arrived counts: better lost than doubled.
        arrived = [attempt for attempt in attempts if attempt.outcome != "failed"]
        changed = _digest(advice) != (arrived[-1].digest if arrived else "")
        if changed and not advice.faults:
            return "all-clear"
        near = close is not None and close - self.game.now <= timedelta(hours=self.table.reminder_hours)
        remind = advice.owes_post and near and all(attempt.kind != "reminder" for attempt in arrived)
        if remind and not (changed and self._is_stale("reminder", self.end_seen)):
            return "reminder"
        return "note" if changed else None

    def _is_stale(self, kind: MessageKind, seen: datetime | None) -> bool:
        return seen is None or self.game.now - seen > timedelta(hours=_FRESH[kind])

    def _waits_for(
        self, kind: MessageKind, turn: JudgedTurn, posts: Sequence[History], seen: datetime | None
    ) -> str | None:
        if self.doubt:
            return self.doubt
        if seen is None or self._is_stale(kind, seen) or self._is_stale(kind, self.end_seen):
            return f"There is no dated copy of the thread from the last {_FRESH[kind]} hours; bring its pages in."
        if kind == "all-clear" and any(f.code in ("page-missing", "check-failed") for f in turn.findings):
            return "Part of the turn could not be checked, so it waits for you."
        if not posts:
            return None
        settled = max(map(timing.changed_at, posts)) + timedelta(minutes=self.table.settle_minutes)
        # Where no poll will come to show that the post stood still, the clock has to do.
        if (seen if self.polled else self.game.now) < settled:
            until = self.game.setup.when(settled)
            return f"The post changed lately. This waits {'for a poll after' if self.polled else 'until'} {until}."
        return None

    def due(self, turn: JudgedTurn, attempts: Sequence[Attempt]) -> DueMessage | None:
        game, advice = self.game, advice_for(self.view, turn.player, turn.turn.pack.attribute_names)
        close = timing.own_close(game, self.round, turn.player)
        if advice.is_withheld:
            return DueMessage(self.round.number, turn.player, "note", "", None, PRIVATE_TEXT, None)
        kind = self._kind(advice, close, attempts)
        # A sender with a newer view of the game has written to this player.
        if kind is None or (attempts and attempts[-1].at > game.now):
            return None
        seen = timing.seen_at(game, [game.posts[post.id] for post in turn.turn.posts])
        posts = [post for post in game.posts_in(self.round) if game.author(post) == turn.player]
        waits = self._waits_for(kind, turn, posts, seen)
        name, number = self.snapshot.config.game.name, self.round.number
        message = None if waits or not seen else PlayerMessage(kind, name, number, advice, seen, close)
        return DueMessage(number, turn.player, kind, _digest(advice), message, waits, _retry_at(attempts))


def due_messages(snapshot: Snapshot, log: Sequence[Attempt], polled: bool) -> Iterator[DueMessage]:
    """Yields at most one message for each player. `polled` is whether new copies come without the GM's help."""
    game = snapshot.game
    for round_ in watched_rounds(game) if game.histories else ():
        turns = [
            turn for turn in game.judge(round_.number).players_turns if timing.can_still_edit(game, round_, turn.player)
        ]
        if not turns:
            continue
        open_round = _OpenRound(snapshot, round_, polled)
        attempts = [attempt for attempt in log if attempt.round == round_.number and not attempt.is_answer]
        for turn in turns:
            if due := open_round.due(turn, [a for a in attempts if game.members.named(a.player) == turn.player]):
                yield due
