"""Whether a player can still mend a post, and whether our copy of it is good enough to write to them about."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from engine.evidence.coverage import end_seen_until
from engine.evidence.history import History, Sighting
from engine.game import Game
from engine.remedies import GmMessage
from engine.rounds.rounds import Round
from thread_reader import remedies
from thread_reader.importing.pages_needed import round_pages

# A message any later would invite an edit after the close, which voids the post.
LAST_CALL = timedelta(minutes=10)


def own_close(game: Game, round_: Round, player: str) -> datetime | None:
    return game.round_for_player(round_, player).closed_at or round_.due


def is_in_time(close: datetime | None, now: datetime) -> bool:
    return close is None or now <= close - LAST_CALL


def can_still_edit(game: Game, round_: Round, player: str) -> bool:
    is_closed = game.is_closed(game.round_for_player(round_, player))
    return not is_closed and is_in_time(own_close(game, round_, player), game.now)


def round_doubt(game: Game, round_: Round) -> str | None:
    """Returns why no message should go out in this round for now, if there is a reason."""
    holes = any(gap.before and gap.overlaps(round_.earliest, round_.until) for gap in game.gaps_in("actions"))
    if holes or any(page.role == "actions" and not page.stored for page in round_pages(game, round_)):
        return GmMessage(
            "Pages of the round are missing; read the forum, or save the pages that ", remedies.CHECKLIST, " lists."
        )
    if round_.questions:
        return "A post may have opened or closed a round; answer the question on it in the summary."
    if round_.stale_close:
        return f"The notice of {round_.stale_close} may have closed this round, so messages wait for you."
    return None


def _is_present(sighting: Sighting, post: History) -> bool:
    """Whether a copy shows the post's present text, which may be stored twice if an undated copy guessed the day."""
    return sighting.version.body == post.latest.version.body


def _last_dated(post: History) -> datetime | None:
    return max((s.at for s in post.sightings() if s.at and _is_present(s, post)), default=None)


def seen_at(game: Game, posts: Sequence[History]) -> datetime | None:
    """Returns when a player's posts, or with none the thread's end, were last copied; None if a copy is undated."""
    if standing := [_last_dated(post) for post in posts if not post.gone]:
        return None if None in standing else min(filter(None, standing))
    return end_seen_at(game)


def end_seen_at(game: Game) -> datetime | None:
    thread = [thread.id for thread in game.evidence.threads if thread.role == "actions"][-1]
    return end_seen_until(game.evidence.copies_of(thread))


def changed_at(post: History) -> datetime:
    """Returns when a post last changed, by the forum's marker or else by the first copy of the present text."""
    if post.gone:
        return post.gone[1]
    version, sightings = post.latest.version, post.sightings()
    marked = version.edited_at or post.posted_at
    present = list(takewhile(lambda sighting: _is_present(sighting, post), reversed(sightings)))
    earlier = sightings[: len(sightings) - len(present)]
    return present[-1].sort_time if present and earlier and marked <= earlier[-1].sort_time else marked
