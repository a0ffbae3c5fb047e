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
from thread_reader.messages.due import PRIVATE_TEXT, DueMessage, owed_messages
from thread_reader.messages.timing import in_time
from thread_reader.store.messages import Attempt, Outcome, begin_attempt, end_attempt, load_attempts


@dataclass(frozen=True)
class Draft:
    """Holds either the `text` that would go out or what it `waits_for`. `to` is None with no usable address."""

    round: int
    player: str
    kind: str
    to: str | None
    text: str | None
    waits_for: str | None
    retry_at: datetime | None


@dataclass(frozen=True)
class Preview:
    """`unknown_names` have an address or a mention, but are no player of the latest rounds."""

    enabled: bool
    messages: list[Draft]
    unknown_names: list[str]


@dataclass(frozen=True)
class Trouble:
    """A player's last message, which is not known to have arrived. With no `retry_at`, it is not sent again."""

    round: int
    player: str
    kind: str
    at: datetime
    outcome: Outcome
    retry_at: datetime | None


@dataclass(frozen=True)
class Health:
    """`unreachable` gives the reasons why messages will stay unsent until the GM changes the config."""

    enabled: bool
    undelivered: list[Trouble]
    unreachable: list[str]


def message_log(folder: GameFolder, round_: int | None = None) -> list[Attempt]:
    """Oldest first. With no round, the whole game's."""
    with folder.database.reading() as connection:
        return load_attempts(connection, round_)


def _owed(folder: GameFolder, snapshot: Snapshot, log: list[Attempt]) -> list[DueMessage]:
    return list(owed_messages(snapshot, log, snapshot.config.polling.enabled and not folder.notes.get(LAST_FAULT)))


def _draft(owed: DueMessage, book: AddressBook, snapshot: Snapshot) -> Draft:
    draft = Draft(owed.round, owed.player, owed.kind, None, None, owed.waits_for, owed.retry_at)
    try:
        route = book.route(owed.player)
    except UsageError as error:
        return replace(draft, waits_for=error.message)
    text = route.service.text(owed.message.lines(snapshot.game.setup.when), route.mention) if owed.message else None
    return replace(draft, to=route.label, text=text)


def _players(snapshot: Snapshot) -> list[str]:
    game = snapshot.game
    return [turn.player for round_ in watched_rounds(game) for turn in game.judge(round_.number).turns]


def preview(folder: GameFolder, snapshot: Snapshot) -> Preview:
    """Works while sending is off, and stores nothing."""
    book = AddressBook(snapshot)
    drafts = [_draft(owed, book, snapshot) for owed in _owed(folder, snapshot, message_log(folder))]
    players = _players(snapshot)
    return Preview(snapshot.config.settings.messages.enabled, drafts, book.strangers(players) if players else [])


def deliveries(folder: GameFolder, snapshot: Snapshot, back_off: bool) -> Iterator[Attempt]:
    """Sends one message a step, so that a caller with something more pressing can stop between two."""
    log, book = message_log(folder), AddressBook(snapshot)
    for owed in _owed(folder, snapshot, log):
        now, text = folder.clock(), _draft(owed, book, snapshot).text
        resting = back_off and owed.retry_at is not None and now < owed.retry_at
        if not (owed.message and text) or resting or not in_time(owed.message.closes_at, now):
            continue
        attempt = Attempt(0, owed.round, owed.player, owed.kind, owed.digest, text, now, "unconfirmed")
        with folder.database.writing() as connection:
            number = begin_attempt(connection, attempt, after=log[-1].id if log else 0)
        if number is None:
            continue
        delivered = book.route(owed.player).service.send(owed.message.subject, text)
        with folder.database.writing() as connection:
            end_attempt(connection, number, delivered)
        yield replace(attempt, id=number, outcome="delivered" if delivered else "failed")


def send_now(folder: GameFolder, snapshot: Snapshot) -> list[Attempt]:
    """Sends what the preview shows. The GM has asked, so what failed before is tried again at once."""
    if not snapshot.config.settings.messages.enabled:
        raise UsageError("Messages to players are off; ", remedies.TURN_SENDING_ON, ".")
    return list(deliveries(folder, snapshot, back_off=False))


def send_test(snapshot: Snapshot, player: str) -> str:
    """Returns where it went. Works while sending is off, and is not logged."""
    book, game = AddressBook(snapshot), snapshot.config.game.name
    if not book.lists(player) and not snapshot.game.members.has_posted(player):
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


def health(folder: GameFolder, snapshot: Snapshot) -> Health:
    if not snapshot.config.settings.messages.enabled:
        return Health(False, [], [])
    drafts, named = preview(folder, snapshot).messages, snapshot.game.members.named
    retries = {(draft.round, draft.player): draft.retry_at for draft in drafts}
    rounds = {round_.number for round_ in watched_rounds(snapshot.game)[-1:]} | {draft.round for draft in drafts}
    last = {(a.round, named(a.player)): a for a in message_log(folder) if a.round in rounds}
    return Health(
        True,
        [
            Trouble(*key, a.kind, a.at, a.outcome, retries.get(key))
            for key, a in last.items()
            if a.outcome != "delivered"
        ],
        list(
            dict.fromkeys(d.waits_for for d in drafts if d.waits_for and (d.to is None or d.waits_for == PRIVATE_TEXT))
        ),
    )
