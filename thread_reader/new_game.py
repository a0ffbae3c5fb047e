"""Writes a new game's config.toml, and suggests its time zone and players."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tzlocal import get_localzone_name

from engine.game import Game
from thread_reader.config.schema import PASTED, zone_name
from thread_reader.config.settings import Config, validated
from thread_reader.config.writing import HEADING
from thread_reader.files import write_bytes


@dataclass
class NewGame:
    """A first config. `url` and `dice` are the threads' addresses, if any; with no `polling`, its default holds."""

    name: str
    rules: str
    gms: Sequence[str]
    timezone: str
    url: str
    dice: str = ""
    first_round: int | None = None
    players: Sequence[str] = ()
    polling: bool | None = None

    @property
    def data(self) -> dict[str, Any]:
        game = {"name": self.name, "rules": self.rules, "gms": list(self.gms), "timezone": self.timezone}
        optional = {"first_round": self.first_round, "players": list(self.players)}
        threads = [{"url": self.url or PASTED, "role": "actions"}]
        if self.dice:
            threads.append({"url": self.dice, "role": "dice"})
        polling = {} if self.polling is None else {"polling": {"enabled": self.polling}}
        return {"game": game | {key: value for key, value in optional.items() if value}, "threads": threads, **polling}


def local_zone() -> str:
    with suppress(Exception):
        return zone_name(get_localzone_name())
    return "UTC"


def write_config(path: Path, game: NewGame) -> Config:
    config = validated(path, game.data)
    write_bytes(path, (HEADING + tomlkit.dumps(game.data)).encode())
    return config


def recent_players(game: Game, first_round: int) -> list[str]:
    """Returns whoever took a turn in the first round or the one before it."""
    rounds = (round_ for round_ in game.rounds if first_round - 1 <= round_.number <= first_round)
    turns = (post for round_ in rounds for post in game.posts_in(round_) if game.is_turn(post))
    return sorted(set(map(game.author, turns)), key=str.casefold)


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
