"""Which pages of the threads hold a round, and how fresh our copies of them are."""

from dataclasses import dataclass
from datetime import datetime

from engine.evidence.coverage import end_seen_until
from engine.game import Game
from engine.rounds.rounds import Round

_MOST_WATCHED = 6


@dataclass(frozen=True)
class RoundPage:
    """A page that holds part of a round. Our copy is from `as_of` or later, which is None if no copy is dated."""

    thread: str
    role: str
    number: int
    as_of: datetime | None
    stored: bool = True

    def is_fresh(self, since: datetime) -> bool:
        return self.as_of is not None and self.as_of >= since


def watched_rounds(game: Game) -> list[Round]:
    """Returns the round in play, and the closed ones that are not finalized: a GM may still be working on those.

    Some GMs never finalize, or give it up, so only the latest few count. Older pages are still read weekly.
    """
    begun = [round_ for round_ in game.judged_rounds if round_.opened_at is None or round_.opened_at <= game.now]
    done = max(game.setup.frozen, default=-1)
    most = _MOST_WATCHED if game.setup.frozen else 2
    return [round_ for round_ in begun if round_.number > done][-most:]


def last_page(game: Game, thread: str) -> int | None:
    """Returns the number of a thread's last page, as its newest copy gives it."""
    copies = [copy for copy in game.evidence.copies_of(thread) if copy.route != "paste"]
    newest = max(copies, key=lambda copy: (copy.loads[-1] if copy.loads else copy.hint, copy.pages), default=None)
    return newest.pages if newest else None


def round_pages(game: Game, round_: Round) -> list[RoundPage]:
    """Returns the pages that hold or may hold a round's posts, each as old as the stalest post on it."""
    found: dict[tuple[str, int], RoundPage] = {}

    def add(page: RoundPage) -> None:
        old = found.setdefault((page.thread, page.number), page)
        if old.as_of is not None and not page.is_fresh(old.as_of):
            found[page.thread, page.number] = page

    for history in game.histories:
        copies = [copy for _, copy in history.seen if copy.route != "paste"]
        if copies and round_.includes(history.posted_at) and not history.gone:
            newest = max(copies, key=lambda copy: (bool(copy.loads), copy.loads[-1] if copy.loads else copy.hint))
            as_of = newest.loads[-1] - newest.cache if newest.loads else None
            add(RoundPage(history.thread.id, history.thread.role, newest.number, as_of))
    for role in ("actions", "dice"):
        for gap in game.gaps_in(role):
            # The end of a thread matters for as long as posts can join the round.
            if gap.overlaps(round_.earliest, round_.until):
                seen = {copy.number for copy in game.evidence.copies_of(gap.thread) if copy.route != "paste"}
                as_of = None if gap.before else end_seen_until(game.evidence.copies_of(gap.thread))
                for number in gap.pages:
                    add(RoundPage(gap.thread, role, number, as_of if number in seen else None, number in seen))
    return sorted(found.values(), key=lambda page: (page.role, page.thread, page.number))
