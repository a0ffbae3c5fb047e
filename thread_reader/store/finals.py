"""Finalized rounds. One that is reopened stays on record."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Text, insert, select, type_coerce, update

from thread_reader.store.schema import finals

_IN_FORCE = finals.c.reopened_at.is_(None)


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
    columns = (finals.c.round, finals.c.at, finals.c.gm, finals.c.ledger, type_coerce(finals.c.reports, Text))
    return {row.round: Final(*row) for row in connection.execute(select(*columns).where(_IN_FORCE))}
