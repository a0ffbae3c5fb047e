"""The orders of a turn that cost no action, each with who gave it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.findings import Verdict
from engine.turns.apply_rulings import finding_as_ruled
from engine.turns.turn import Entry, Turn
from grammar.reading import SideOrder

Terms_co = TypeVar("Terms_co", bound=SideOrder, covariant=True)


@dataclass(frozen=True)
class StandingOrder(Generic[Terms_co]):
    """An order of a non-action, or of a sub-action that stands `under` an action."""

    player: str
    post: str
    terms: Terms_co
    under: Entry | None = None


def orders_of(turn: Turn) -> Iterator[StandingOrder[SideOrder]]:
    """Yields the standing orders of a turn, except those of a late or void post."""
    player = turn.realm.player
    void = {f.post for f in turn.findings if f.post and finding_as_ruled(f, turn).effect is Verdict.INVALID}
    for post in (post for post in turn.posts if not post.late and post.id not in void):
        yield from (StandingOrder(player, post.id, terms) for line in post.reading.non_actions for terms in line.orders)
        for entry in (entry for entry in turn.entries if entry.post is post):
            yield from (StandingOrder(player, post.id, terms, entry) for terms in entry.action.sub_orders)
