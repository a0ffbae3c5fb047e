"""The file of derived data beside the database. Whatever goes wrong with it, a command only takes longer."""

import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")
_OURS = ("grammar", "engine", "thread_reader")
_LIBRARIES = ("bs4", "lark", "lxml", "pydantic", "rapidfuzz", "snowballstemmer", "tzdata")
_WAIT_SECONDS = 0.5
_SEAL = 16


def _home(package: str) -> Path | None:
    spec = find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


@cache
def code_digest() -> bytes:
    """Of our own code and packs, and of Python and the libraries that have a say in a reading."""
    made = blake2b(sys.version.encode(), digest_size=_SEAL)
    for home in filter(None, map(_home, _OURS)):
        for path in sorted(path for path in home.rglob("*.*") if path.suffix in (".py", ".toml", ".lark")):
            made.update(path.name.encode() + path.read_bytes())
    for home in filter(None, map(_home, _LIBRARIES)):
        stat = (home / "__init__.py").stat()
        made.update(f"{stat.st_size} {stat.st_mtime_ns}".encode())
    return made.digest()


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Cache:
    """An `grammar.memo.Memo` in a SQLite file, for one thread. Values are JSON, sealed with their slot and our code."""

    def __init__(self, path: Path) -> None:
        self.path, self._code = path, code_digest()
        self._connection: sqlite3.Connection | None = None
        self._new: dict[str, bytes] = {}
        self._readable = True

    def _seal(self, slot: str, packed: bytes) -> bytes:
        return blake2b(slot.encode() + packed, digest_size=_SEAL, key=self._code).digest()

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
        return self._connection

    def _close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """What was kept meanwhile is written at the end, in one go."""
        self._readable = True
        try:
            yield
        finally:
            if self._new:
                self._save()
            self._close()

    def _write(self) -> None:
        connection, edition = self._connected(), int.from_bytes(self._code[:3])
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("BEGIN IMMEDIATE")
        if connection.execute("PRAGMA user_version").fetchone()[0] != edition:
            connection.execute("DROP TABLE IF EXISTS derived")
            connection.execute(f"PRAGMA user_version = {edition}")
        connection.execute("CREATE TABLE IF NOT EXISTS derived (slot TEXT PRIMARY KEY, value BLOB NOT NULL)")
        connection.executemany("INSERT OR REPLACE INTO derived VALUES (?, ?)", self._new.items())
        connection.execute("COMMIT")

    def _save(self) -> None:
        try:
            self._write()
        except sqlite3.OperationalError:
            # Locked, read-only or full: none of these is ours to mend.
            pass
        except (sqlite3.Error, ValueError):
            self._close()
            with suppress(OSError, sqlite3.Error):
                self.path.unlink()
                self._write()
        self._new = {}

    def recall(self, slot: str, kind: type[T]) -> T | None:
        if not self._readable:
            return None
        try:
            row = self._connected().execute("SELECT value FROM derived WHERE slot = ?", (slot,)).fetchone()
        except (sqlite3.Error, ValueError) as error:
            # A missing table may yet be made. But waiting for a locked file once for each post would take too long.
            self._readable = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
            return None
        sealed = row[0] if row and isinstance(row[0], bytes) else b""
        if sealed[:_SEAL] != self._seal(slot, sealed[_SEAL:]):
            return None
        value: T = _adapter(kind).validate_json(zlib.decompress(sealed[_SEAL:]))
        return value

    def keep(self, slot: str, kind: type[T], value: T) -> None:
        # Text with half of a surrogate pair is no JSON.
        with suppress(ValueError):
            packed = zlib.compress(_adapter(kind).dump_json(value, warnings="error"), 1)
            self._new[slot] = self._seal(slot, packed) + packed
