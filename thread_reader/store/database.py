"""Opens, migrates and backs up the SQLite file."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from thread_reader.errors import UserError
from thread_reader.files import replacing
from thread_reader.store import schema

MIGRATIONS = Path(__file__).with_name("migrations")
_WAIT_SECONDS = 60
P = ParamSpec("P")
T = TypeVar("T")


def _user_error(error: BaseException | None, path: Path) -> UserError:
    text = str(error)
    if "full" in text or "I/O" in text or "space" in text:
        return UserError(
            f"{path} could not be written, most likely because the disk is full; "
            "free some space and try again. Nothing stored is lost."
        )
    if "locked" in text or "busy" in text:
        return UserError(f"{path} is held by another program; close that and try again.")
    if "not a database" in text or "malformed" in text:
        return UserError(f"{path} is damaged or is no Thread Reader game; move it away, and put a backup in its place.")
    return UserError(f"{path} cannot be used ({text}); check that its folder exists and may be written to.")


def migrate(connection: Connection, migrations: Path = MIGRATIONS) -> None:
    """Brings a database up to the newest format."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    command.upgrade(config, "head")


class Database:
    def __init__(self, path: Path, migrations: Path = MIGRATIONS) -> None:
        self.path = path
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        known = sorted(script.name.partition("_")[0] for script in (migrations / "versions").glob("*.py"))
        found = self._revision()
        if found is not None and found not in known:
            raise UserError(
                f"{path} was written by a newer Thread Reader, so it was left untouched; "
                "update Thread Reader to open it."
            )
        if found is None:
            self._create(known[-1])
        elif found != known[-1]:
            self.back_up(path.with_name(f"{path.stem}-before-{known[-1]}.sqlite"))
            self.write(migrate, migrations)

    def _connect(self) -> sqlite3.Connection:
        # With the driver's own transactions off, ours also cover changes to the schema.
        connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        return connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            raise _user_error(getattr(error, "orig", error), self.path) from error

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """Opens a transaction that takes the write lock first, so that two writers queue and neither fails halfway."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """Speeds up a run of writes. SQLite tidies its log away whenever the last connection to the file closes."""
        try:
            idle = self._connect()
        except sqlite3.Error as error:
            raise _user_error(error, self.path) from error
        with closing(idle):
            yield

    def read(self, load: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls one of the store's loading functions in a transaction of its own."""
        with self.reading() as connection:
            return load(connection, *args, **kwargs)

    def write(self, store: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `read`, for a function that stores something."""
        with self.writing() as connection:
            return store(connection, *args, **kwargs)

    def _revision(self) -> str | None:
        with self.reading() as connection:
            tables = set(connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'table'").scalars())
            if tables and "alembic_version" not in tables:
                raise _user_error(ValueError("not a database of ours"), self.path)
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() if tables else None

    def _create(self, revision: str) -> None:
        with self.writing() as connection:
            # Another command may have made it in the meantime.
            if not connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar():
                schema.metadata.create_all(connection, checkfirst=False)
                connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
                connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (revision,))
        try:
            with closing(self._connect()) as raw:
                raw.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            # Another command is making the same switch at this moment.
            if "locked" not in str(error):
                raise _user_error(error, self.path) from error

    def back_up(self, target: Path) -> None:
        """Writes a consistent copy in one file, even while another command writes."""
        try:
            with replacing(target) as draft, closing(self._connect()) as live, closing(sqlite3.connect(draft)) as copy:
                live.backup(copy)
        except (OSError, sqlite3.Error) as error:
            raise _user_error(error, target) from error
