"""The GM's posts that were, or could be, taken for notices."""

from dataclasses import dataclass
from datetime import datetime

from engine.rounds.notice_questions import first_words
from engine.rounds.notice_scores import ScoredNotice, Standing
from thread_reader.closing.agenda import current_round
from thread_reader.game_folder import Snapshot


@dataclass(frozen=True)
class ListedNotice:
    """A possible notice, which `does` something to `round`. `code` is its question, and `ruling` the GM's answer."""

    code: str
    post: str
    link: str
    author: str
    at: datetime
    words: str
    does: str
    round: int
    standing: Standing
    ruling: str | None

    @property
    def taken_for(self) -> str:
        forms = {"sure": "{}s", "doubtful": "may {}", "none": "does not {}"}
        return f"{forms[self.standing].format(self.does)} round {self.round}".capitalize()


def _listed(notice: ScoredNotice, snapshot: Snapshot) -> ListedNotice:
    history = notice.posted.history
    return ListedNotice(
        code=notice.code,
        post=history.post,
        link=snapshot.post_url(history.post),
        author=history.latest.version.author,
        at=notice.posted.at,
        words=first_words(history),
        does=notice.verb,
        round=notice.round,
        standing=notice.standing,
        ruling=str(notice.answer.id) if notice.answer else None,
    )


def listed_notices(snapshot: Snapshot) -> list[ListedNotice]:
    """Returns the possible notices, newest first."""
    by_code = {notice.code: notice for notice in snapshot.game.notices}
    return [_listed(notice, snapshot) for notice in reversed(by_code.values())]


def round_to_rule_in(snapshot: Snapshot) -> int:
    """Returns the round under which an answer on a notice is filed: the current one, unless it is finalized."""
    number = current_round(snapshot) or snapshot.game.rounds[-1].number + 1
    return max(snapshot.finals) + 1 if number in snapshot.finals else number
