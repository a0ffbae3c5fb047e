"""Finalized rounds. One that is reopened stays on record."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Text, insert, select, type_coerce, update

from thread_reader.store.database import Database
from thread_reader.store.schema import finals

_IN_FORCE = finals.c.reopened_at.is_(None)


@lru_cache(maxsize=1)
def _parse(text: str) -> dict[str, Any]:
    """Parses a ledger, and keeps only the last: a whole season's would take more memory than all else."""
    return dict(json.loads(text))


class _Ledger(Mapping[str, Any]):
    """A stored ledger, parsed on use. Most commands need only its `repr`, a digest, to see that it is unchanged."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __getitem__(self, name: str) -> Any:
        return _parse(self._text)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_parse(self._text))

    def __len__(self) -> int:
        return len(_parse(self._text))

    def __repr__(self) -> str:
        return sha256(self._text.encode()).hexdigest()


@dataclass(frozen=True)
class Final:
    round: int
    at: datetime
    gm: str
    ledger: Mapping[str, Any]
    _reports: Callable[[], Any]

    @cached_property
    def reports(self) -> Mapping[str, Any]:
        """Each report's data, by its name. Most commands need none, so it is read late."""
        return dict(self._reports())


def finalized_rounds(connection: Connection) -> set[int]:
    return set(connection.execute(select(finals.c.round).where(_IN_FORCE)).scalars())


def store_final(
    connection: Connection, round_: int, gm: str, at: datetime, ledger: Mapping[str, Any], reports: Mapping[str, Any]
) -> None:
    connection.execute(insert(finals).values(round=round_, gm=gm, at=at, ledger=ledger, reports=reports))


def reopen_final(connection: Connection, round_: int, gm: str, at: datetime) -> None:
    connection.execute(update(finals).where(_IN_FORCE, finals.c.round == round_).values(reopened_at=at, reopened_by=gm))


def _load_reports(connection: Connection, final: int) -> Any:
    return connection.scalar(select(finals.c.reports).where(finals.c.id == final))


def load_finals(connection: Connection, database: Database) -> dict[int, Final]:
    """Returns the finalized rounds by number. Their reports never change, so are fetched from `database` on use."""
    columns = (finals.c.id, finals.c.round, finals.c.at, finals.c.gm, type_coerce(finals.c.ledger, Text))
    return {
        number: Final(number, at, gm, _Ledger(ledger), partial(database.read, _load_reports, final))
        for final, number, at, gm, ledger in connection.execute(select(*columns).where(_IN_FORCE))
    }
