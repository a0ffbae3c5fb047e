"""What commands and pages do with messages: preview them, send them, list them and try an address."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from thread_reader import remedies
from thread_reader.errors import UsageError, UserError
from thread_reader.fetching.polling import LAST_FAULT
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.pages_needed import watched_rounds
from thread_reader.messages.address_book import AddressBook
from thread_reader.messages.due import PRIVATE_TEXT, DueMessage, due_messages
from thread_reader.messages.timing import is_in_time
from thread_reader.store.messages import Attempt, Outcome, begin_attempt, end_attempt, load_attempts


@dataclass(frozen=True)
class MessagePreview:
    """A message's `text` as it would go out, or what it `waits_for`. `to` is None with no usable address."""

    round: int
    player: str
    kind: str
    to: str | None
    text: str | None
    waits_for: str | None
    retry_at: datetime | None


@dataclass(frozen=True)
class Preview:
    """What would go out now. `unknown_names` have an address or a mention, but are no player of the latest rounds."""

    enabled: bool
    messages: list[MessagePreview]
    unknown_names: list[str]


@dataclass(frozen=True)
class Undelivered:
    """A player's last message, which is not known to have arrived. With no `retry_at`, it is not sent again."""

    round: int
    player: str
    kind: str
    at: datetime
    outcome: Outcome
    retry_at: datetime | None


@dataclass(frozen=True)
class MessageHealth:
    """How sending is going. `unreachable` says why messages will stay unsent until the GM changes the config."""

    enabled: bool
    undelivered: list[Undelivered]
    unreachable: list[str]


def message_log(folder: GameFolder, round_: int | None = None) -> list[Attempt]:
    """Returns the attempts to send in a round, or in the whole game, oldest first."""
    return folder.database.read(load_attempts, round_)


def _due(folder: GameFolder, snapshot: Snapshot, log: list[Attempt]) -> list[DueMessage]:
    return list(due_messages(snapshot, log, snapshot.config.polls and not folder.notes.get(LAST_FAULT)))


def _preview(due: DueMessage, book: AddressBook, snapshot: Snapshot) -> MessagePreview:
    draft = MessagePreview(due.round, due.player, due.kind, None, None, due.waits_for, due.retry_at)
    try:
        route = book.route(due.player)
    except UsageError as error:
        return replace(draft, waits_for=error.message)
    text = route.service.text(due.message.lines(snapshot.game.setup.when), route.mention) if due.message else None
    return replace(draft, to=route.label, text=text)


def _players(snapshot: Snapshot) -> list[str]:
    game = snapshot.game
    return [turn.player for round_ in watched_rounds(game) for turn in game.judge(round_.number).players_turns]


def preview(folder: GameFolder, snapshot: Snapshot) -> Preview:
    """Returns what would go out now. Works while sending is off, and stores nothing."""
    book = AddressBook(snapshot)
    drafts = [_preview(due, book, snapshot) for due in _due(folder, snapshot, message_log(folder))]
    players = _players(snapshot)
    return Preview(snapshot.config.settings.messages.enabled, drafts, book.unknown_names(players) if players else [])


def deliveries(folder: GameFolder, snapshot: Snapshot, back_off: bool) -> Iterator[Attempt]:
    """Sends the messages that are due, and yields each attempt, so that the caller can stop between two."""
    log, book = message_log(folder), AddressBook(snapshot)
    for due in _due(folder, snapshot, log):
        now, text = folder.clock(), _preview(due, book, snapshot).text
        is_backing_off = back_off and due.retry_at is not None and now < due.retry_at
        if not (due.message and text) or is_backing_off or not is_in_time(due.message.closes_at, now):
            continue
        attempt = Attempt(0, due.round, due.player, due.kind, due.digest, text, now, "unconfirmed")
        number = folder.database.write(begin_attempt, attempt, after=log[-1].id if log else 0)
        if number is None:
            continue
        delivered = book.route(due.player).service.send(due.message.subject, text)
        folder.database.write(end_attempt, number, delivered)
        yield replace(attempt, id=number, outcome="delivered" if delivered else "failed")


def send_now(folder: GameFolder, snapshot: Snapshot) -> list[Attempt]:
    """Sends what the preview shows. The GM has asked, so what failed before is tried again at once."""
    if not snapshot.config.settings.messages.enabled:
        raise UsageError("Messages to players are off; ", remedies.TURN_SENDING_ON, ".")
    return list(deliveries(folder, snapshot, back_off=False))


def send_test(snapshot: Snapshot, player: str) -> str:
    """Sends a test and returns where it went. Works while sending is off, and is not logged."""
    book, game = AddressBook(snapshot), snapshot.config.game.name
    if not book.has_entry(player) and not snapshot.game.members.has_posted(player):
        raise UserError(
            f"Nobody called {player} has posted or is listed ", remedies.UNDER_MESSAGES, "; check the name."
        )
    route = book.route(player)
    line = (
        f"For {snapshot.game.members.named(player)}. {game}: this is a test. Notes on your turns will reach you here."
    )
    if not route.service.send(f"{game}: a test", route.service.text([line], route.mention)):
        raise UserError(f"The test did not get through to {player}'s {route.label}; check it, and your connection.")
    return route.label


def health(folder: GameFolder, snapshot: Snapshot) -> MessageHealth:
    if not snapshot.config.settings.messages.enabled:
        return MessageHealth(False, [], [])
    drafts, named = preview(folder, snapshot).messages, snapshot.game.members.named
    retries = {(draft.round, draft.player): draft.retry_at for draft in drafts}
    rounds = {round_.number for round_ in watched_rounds(snapshot.game)[-1:]} | {draft.round for draft in drafts}
    last = {(a.round, named(a.player)): a for a in message_log(folder) if a.round in rounds and not a.is_answer}
    undelivered = [
        Undelivered(*key, a.kind, a.at, a.outcome, retries.get(key))
        for key, a in last.items()
        if a.outcome != "delivered"
    ]
    reasons = (d.waits_for for d in drafts if d.waits_for and (d.to is None or d.waits_for == PRIVATE_TEXT))
    return MessageHealth(True, undelivered, list(dict.fromkeys(reasons)))
