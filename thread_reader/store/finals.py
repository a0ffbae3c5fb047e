"""Finalized rounds. One that is reopened stays on record."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Text, insert, select, type_coerce, update

from thread_reader.store.schema import finals

_IN_FORCE = finals.c.reopened_at.is_(None)


class _Ledger(Mapping[str, Any]):
    """Most commands need only to know that it is the same as before, so it is read late, and shows as a digest."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _data(self) -> dict[str, Any]:
        return dict(json.loads(self._text))

    def __getitem__(self, name: str) -> Any:
        return self._data[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return sha256(self._text.encode()).hexdigest()


@dataclass(frozen=True)
class Final:
    round: int
    at: datetime
    gm: str
    ledger: Mapping[str, Any]
    _reports: str

    @cached_property
    def reports(self) -> Mapping[str, Any]:
        """Each report's data, by its name. Most commands need none, so it is read late."""
        return dict(json.loads(self._reports))


def finalized_rounds(connection: Connection) -> set[int]:
    return set(connection.execute(select(finals.c.round).where(_IN_FORCE)).scalars())


def store_final(
    connection: Connection, round_: int, gm: str, at: datetime, ledger: Mapping[str, Any], reports: Mapping[str, Any]
) -> None:
    connection.execute(insert(finals).values(round=round_, gm=gm, at=at, ledger=ledger, reports=reports))


def reopen_final(connection: Connection, round_: int, gm: str, at: datetime) -> None:
    connection.execute(update(finals).where(_IN_FORCE, finals.c.round == round_).values(reopened_at=at, reopened_by=gm))


def load_finals(connection: Connection) -> dict[int, Final]:
    texts = (type_coerce(finals.c.ledger, Text), type_coerce(finals.c.reports, Text))
    rows = connection.execute(select(finals.c.round, finals.c.at, finals.c.gm, *texts).where(_IN_FORCE))
    return {number: Final(number, at, gm, _Ledger(ledger), reports) for number, at, gm, ledger, reports in rows}
