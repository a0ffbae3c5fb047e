"""Sign-in links and signed-in browsers, in a file of their own, so that no backup holds or revives one."""

import hashlib
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from thread_reader.errors import UserError

Kind = Literal["link", "browser"]
LIFETIMES: dict[Kind, timedelta] = {"link": timedelta(days=2), "browser": timedelta(days=30)}
_TABLES = """
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sign_ins (
    digest TEXT PRIMARY KEY, kind TEXT NOT NULL, gm TEXT NOT NULL, invited_by TEXT, expires REAL NOT NULL
);
"""
_LIVE = "SELECT kind, gm, invited_by, expires FROM sign_ins WHERE expires > ?"


@dataclass(frozen=True)
class SignIn:
    """An unused link, or a browser that has used one. `invited_by` is None for a link from the terminal."""

    kind: Kind
    gm: str
    invited_by: str | None
    expires: datetime


def _digest(secret: str) -> str:
    """Hashes a secret. It is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class SignInStore:
    def __init__(self, path: Path, clock: Callable[[], datetime]) -> None:
        self.path, self._clock = path, clock
        path.touch(0o600)
        with self._transaction() as connection:
            connection.executescript(_TABLES)
            connection.execute("INSERT OR IGNORE INTO settings VALUES ('cookie key', ?)", (secrets.token_hex(32),))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                yield connection
        except sqlite3.Error as error:
            raise UserError(
                f"{self.path} cannot be used ({error}); check the free space. "
                "If the file is damaged, delete it, start the desk again and invite the GMs anew."
            ) from error

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as connection:
            return connection.execute(statement, values).fetchall()

    def setting(self, name: Literal["address", "cookie key"]) -> str | None:
        return next((value for (value,) in self._execute("SELECT value FROM settings WHERE name = ?", name)), None)

    def set_address(self, address: str) -> None:
        self._execute("INSERT OR REPLACE INTO settings VALUES ('address', ?)", address)

    def _select(self, more: str, *values: str) -> list[SignIn]:
        rows = self._execute(f"{_LIVE} {more}", self._clock().timestamp(), *values)
        return [SignIn(kind, gm, by, datetime.fromtimestamp(expires, UTC)) for kind, gm, by, expires in rows]

    def live(self) -> list[SignIn]:
        return self._select("ORDER BY expires")

    def find(self, kind: Kind, secret: str) -> SignIn | None:
        return next(iter(self._select("AND kind = ? AND digest = ?", kind, _digest(secret))), None)

    def _expiry(self, kind: Kind) -> float:
        return (self._clock() + LIFETIMES[kind]).timestamp()

    def add_link(self, gm: str, invited_by: str | None) -> str:
        """Returns the secret of a new link, which takes the place of the GM's unused one."""
        secret, now = secrets.token_urlsafe(32), self._clock().timestamp()
        with self._transaction() as connection:
            connection.execute("DELETE FROM sign_ins WHERE expires <= ? OR (kind = 'link' AND gm = ?)", (now, gm))
            row = _digest(secret), gm, invited_by, self._expiry("link")
            connection.execute("INSERT INTO sign_ins VALUES (?, 'link', ?, ?, ?)", row)
        return secret

    def use_link(self, link: str) -> str | None:
        """Turns a link into a browser's sign-in, and returns the browser's secret. Of two who race, one gets None."""
        secret = secrets.token_urlsafe(32)
        with self._transaction() as connection:
            used = connection.execute(
                "UPDATE sign_ins SET kind = 'browser', digest = ?, expires = ? "
                "WHERE kind = 'link' AND digest = ? AND expires > ?",
                (_digest(secret), self._expiry("browser"), _digest(link), self._clock().timestamp()),
            )
            return secret if used.rowcount else None

    def renew(self, secret: str) -> None:
        self._execute("UPDATE sign_ins SET expires = ? WHERE digest = ?", self._expiry("browser"), _digest(secret))

    def sign_out(self, secret: str) -> None:
        self._execute("DELETE FROM sign_ins WHERE digest = ?", _digest(secret))

    def revoke(self, gm: str) -> None:
        """Ends a GM's sign-ins, and the unused links that they made for others."""
        self._execute("DELETE FROM sign_ins WHERE gm = ? OR (kind = 'link' AND invited_by = ?)", gm, gm)
