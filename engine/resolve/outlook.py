"""What a realm can count on as a round opens, beyond what its row says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.ledger.ledger import Ledger
from grammar.inflection import counted


@dataclass(frozen=True)
class Cap:
    """The most of something that a realm may have, and how much it `has` if that is known."""

    name: str
    most: int
    has: int | None = None


@dataclass(frozen=True)
class Target:
    """A region in a realm's reach. `way` says how it gets there, and `actions` are those that the region invites."""

    region: str
    way: str
    actions: Sequence[str] = ()


@dataclass(frozen=True)
class Outlook:
    """A realm's caps and targets, with a sentence for each of its bonuses and countdowns."""

    caps: Sequence[Cap] = ()
    bonuses: Sequence[str] = ()
    countdowns: Sequence[str] = ()
    targets: Sequence[Target] = ()


def unfinished_projects(ledger: Ledger, player: str) -> Iterator[str]:
    """Yields a countdown for each of a realm's rows in the table of projects that needs more actions."""
    for project in ledger.rows_of("projects", player):
        if (left := (project.number("needed") or 0) - (project.number("done") or 0)) > 0:
            yield f"The project {project.key[1]} needs {counted(left, 'more action')}."
