"""Where each player's messages go."""

from dataclasses import dataclass

from engine.remedies import GmMessage
from thread_reader import remedies
from thread_reader.errors import UsageError
from thread_reader.game_folder import Snapshot
from thread_reader.messages.services import Service


@dataclass(frozen=True)
class Recipient:
    """How one player is reached. `label` is safe to show: it holds no part of the address."""

    service: Service
    label: str
    mention: str | None
    shared: bool


class AddressBook:
    def __init__(self, snapshot: Snapshot) -> None:
        self._table, self._named = snapshot.config.settings.messages, snapshot.game.members.named
        # Players who share a channel share its rate limit too, which Apprise keeps with the service.
        self._services: dict[str, Service] = {}

    def _key(self, name: str) -> str:
        return self._named(name.strip()).casefold()

    def _entry(self, entries: dict[str, str], player: str) -> str | None:
        return next((value for name, value in entries.items() if self._key(name) == self._key(player)), None)

    def route(self, player: str) -> Recipient:
        own, mention = self._entry(self._table.addresses, player), self._entry(self._table.mentions, player)
        url = own or self._table.channel
        if not url:
            raise UsageError(f"{player} has no address; ", remedies.ADD_ADDRESS, ".")
        if url not in self._services:
            called = (
                GmMessage(f"{player}'s address ", remedies.UNDER_ADDRESSES)
                if own
                else GmMessage("The shared channel ", remedies.UNDER_MESSAGES)
            )
            self._services[url] = Service(url, called)
        service = self._services[url]
        label = f"{'own address' if own else 'shared channel'} ({service.name})"
        if service.is_discord:
            label += ", with a mention" if mention else ", with no mention"
        return Recipient(service, label, mention, shared=not own)

    def private_route(self, player: str) -> Recipient:
        """Returns the route to a player's own address. Refuses one that is also the channel's or another player's."""
        if not self._entry(self._table.addresses, player):
            raise UsageError(
                f"{player} has no address of their own; copy the answer, or add one ", remedies.UNDER_ADDRESSES, "."
            )
        route = self.route(player)
        others = {
            f"{name}'s": url for name, url in self._table.addresses.items() if self._key(name) != self._key(player)
        }
        for whose, url in (others | {"the shared channel's": self._table.channel}).items():
            if url and Service(url, f"{whose[0].upper()}{whose[1:]} address").destination == route.service.destination:
                raise UsageError(f"{player}'s address is also {whose}, so nothing private goes there; copy the answer.")
        return route

    def has_entry(self, player: str) -> bool:
        return self._entry(self._table.addresses | self._table.mentions, player) is not None

    def unknown_names(self, players: list[str]) -> list[str]:
        """Returns the names in the config that are none of these players, and so may be misspelt."""
        listed = {*self._table.addresses, *self._table.mentions}
        return sorted(name for name in listed if self._key(name) not in map(self._key, players))
