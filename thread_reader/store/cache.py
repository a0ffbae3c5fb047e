"""The cache of derived data beside the database. If it fails, a command only takes longer."""

import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from engine.memo import from_json, to_json

T = TypeVar("T")
_OUR_PACKAGES = ("grammar", "engine", "thread_reader")
_LIBRARIES = ("bs4", "lark", "lxml", "pydantic", "rapidfuzz", "snowballstemmer", "tzdata")
_WAIT_SECONDS = 0.5
_DIGEST_SIZE = 16


def _package_folder(package: str) -> Path | None:
    spec = find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


@cache
def code_digest() -> bytes:
    """Returns a digest of our code, packs and weights, and of Python and the libraries that read posts."""
    hasher = blake2b(sys.version.encode(), digest_size=_DIGEST_SIZE)
    for folder in filter(None, map(_package_folder, _OUR_PACKAGES)):
        for path in sorted(path for path in folder.rglob("*.*") if path.suffix in (".py", ".toml", ".lark", ".json")):
            hasher.update(path.name.encode() + path.read_bytes())
    for folder in filter(None, map(_package_folder, _LIBRARIES)):
        stat = (folder / "__init__.py").stat()
        hasher.update(f"{stat.st_size} {stat.st_mtime_ns}".encode())
    return hasher.digest()


class Cache:
    """An `engine.memo.Memo` in a SQLite file, for one thread. A value is JSON, signed with its slot and our code."""

    def __init__(self, path: Path) -> None:
        self.path, self._code = path, code_digest()
        self._connection: sqlite3.Connection | None = None
        self._new: dict[str, bytes] = {}
        self._readable = True

    def _signature(self, slot: str, packed: bytes) -> bytes:
        return blake2b(slot.encode() + packed, digest_size=_DIGEST_SIZE, key=self._code).digest()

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
        """Lets the file be read, and at the end writes in one go what was kept meanwhile."""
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
            # Locked, read-only or full: none of these is ours to fix.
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
        signed = row[0] if row and isinstance(row[0], bytes) else b""
        if signed[:_DIGEST_SIZE] != self._signature(slot, signed[_DIGEST_SIZE:]):
            return None
        with suppress(ValueError):
            if isinstance(value := from_json(zlib.decompress(signed[_DIGEST_SIZE:])), kind):
                return value
        return None

    def keep(self, slot: str, value: object) -> None:
        with suppress(ValueError):
            packed = zlib.compress(to_json(value), 1)
            self._new[slot] = self._signature(slot, packed) + packed
