"""What the desk keeps between requests: the game as last judged, and what it has yet to tell the GM."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from flask import current_app, g, request

from engine.memo import digest
from thread_reader.config.writing import change_config
from thread_reader.errors import UserError
from thread_reader.files import write_bytes
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.saved import SavedPage
from thread_reader.sharing.remote_changes import check_remote_change
from thread_reader.sharing.team import Team
from thread_reader.store.state import fingerprint
from thread_reader.times import utc_now
from thread_reader.watcher.polls import Polls
from thread_reader.watcher.running import BackgroundWatcher
from thread_reader.watcher.schedule import closes

_FRESH = timedelta(minutes=10)
_REMEMBERED = 50
T = TypeVar("T")


@dataclass(frozen=True)
class Feedback:
    """What the next page tells the GM about a form. `field` is the one at fault.

    To take the form back there are the `rulings` that it made, or `undo`, a key of `Desk.undos`.
    """

    lines: list[str]
    failed: bool = False
    rulings: Sequence[int] = ()
    undo: str | None = None
    field: str | None = None


class RecentItems(Generic[T]):
    """Holds the last few things under keys that go in an address, so that tabs keep out of each other's way."""

    def __init__(self) -> None:
        self._items: OrderedDict[str, T] = OrderedDict()

    def put(self, item: T, key: str = "") -> str:
        self._items[key := key or secrets.token_urlsafe(8)] = item
        while len(self._items) > _REMEMBERED:
            self._items.popitem(last=False)
        return key

    def get(self, key: str | None) -> T | None:
        return self._items.get(key or "")

    def take(self, key: str | None) -> T | None:
        return self._items.pop(key or "", None)


class Desk:
    """The server's state. The GMs' requests take turns under `lock`, since a game is judged lazily.

    A desk with a `team` is shared.
    """

    def __init__(
        self,
        config_path: Path,
        watcher: BackgroundWatcher | None = None,
        clock: Callable[[], datetime] = utc_now,
        team: Team | None = None,
    ) -> None:
        self.config_path, self.watcher, self.clock, self.team = config_path, watcher, clock, team
        self.token, self.lock = secrets.token_urlsafe(32), threading.RLock()
        self.feedback = RecentItems[Feedback]()
        self.answers = RecentItems[tuple[Feedback, str | None]]()
        self.undos = RecentItems[Callable[[], object]]()
        self.sheets = RecentItems[tuple[bytes | str, str]]()
        self.unsorted = RecentItems[tuple[list[SavedPage], datetime | None]]()
        self.copied = RecentItems[dict[str, str]]()
        self.under_way: dict[str, str] = {}
        self.work_ended = threading.Condition(self.lock)
        self.polls = watcher.polls if watcher else Polls()
        self._folder: GameFolder | None = None
        self._stamps: object = None
        self._snapshot: tuple[object, Snapshot] | None = None

    @property
    def is_set_up(self) -> bool:
        return self.config_path.exists()

    def _file_stamps(self) -> object:
        """Returns what changes whenever the config or its house rules are written."""
        sources = self._folder.config.rules.sources if self._folder else ()
        paths = [self.config_path, *(source.path for source in sources)]
        return [(path.name, path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()]

    @property
    def folder(self) -> GameFolder:
        if self._folder is None or self._stamps != self._file_stamps():
            self._folder, self._snapshot = GameFolder.open(self.config_path, self.clock), None
            self._stamps = self._file_stamps()
        return self._folder

    def _has_aged(self, snapshot: Snapshot) -> bool:
        then, now = snapshot.game.now, self.clock()
        moments = (*(at for _, at in closes(snapshot)), *(r.opened_at for r in snapshot.game.rounds if r.opened_at))
        return not then <= now <= then + _FRESH or any(then < at <= now for at in moments)

    @property
    def snapshot(self) -> Snapshot:
        folder = self.folder
        state = folder.database.read(fingerprint)
        if self._snapshot is None or self._snapshot[0] != state or self._has_aged(self._snapshot[1]):
            self._snapshot = state, folder.snapshot()
        return self._snapshot[1]

    @property
    def config_digest(self) -> str:
        return digest(self.config_path.read_bytes()) if self.is_set_up else ""

    def change_config(self, change: Callable[[Any], None]) -> None:
        """Changes the config, unless it has changed since the form was shown. `forms.done` offers to undo."""
        if "restore_config" not in g and request.form.get("config_seen", "") not in ("", self.config_digest):
            raise UserError(
                "The settings have changed since this page was shown, so nothing was saved. "
                "Here they are as they now stand, with what you typed; look them over and save again."
            )
        before = g.setdefault("config_before", self.config_path.read_bytes())
        check = partial(check_remote_change, g.gm, self.folder.config.settings) if self.team else None
        change_config(self.config_path, change, check)
        self.config_changed()
        written = self.config_digest

        def restore() -> None:
            if self.config_digest != written:
                raise UserError("The settings have changed again since, so nothing was undone.")
            write_bytes(self.config_path, before)
            self.config_changed()

        g.restore_config = restore

    def config_changed(self) -> None:
        self._folder = None
        if self.watcher:
            threading.Thread(target=self.watcher.restart, daemon=True).start()


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found
