"""Makes the rounds from the sure notices, and asks about each doubtful one that would change something."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from textwrap import shorten

from engine.evidence.history import History
from engine.gm_requests import NO, YES, Question
from engine.rounds.notice_scores import PostedNotice, ScoredNotice, TurnsBetween, score_notices
from engine.rounds.rounds import Calendar, Round
from engine.setup import Setup


def first_words(history: History) -> str:
    body = history.latest.version.body
    lines = [line.text for line in body.lines if line.text] if body else []
    return shorten(" / ".join(lines[:3])[:500], 110, placeholder=" …")


def question_on_notice(notice: ScoredNotice, setup: Setup) -> Question:
    history = notice.posted.history
    text = (
        f"Does this post {notice.verb} round {notice.round}? "
        f"{history.latest.version.author}, {setup.when(history.posted_at)}: “{first_words(history)}”"
    )
    return Question(notice.code, text, (YES, NO))


def _round_at(rounds: Sequence[Round], moment: datetime) -> Round:
    return next((round_ for round_ in rounds if round_.includes(moment)), rounds[0])


def _timing(rounds: Sequence[Round], history: History, edits: bool) -> object:
    """Returns a post's round, whether it is late, and with `edits` which of its versions would be."""
    round_ = _round_at(rounds, history.posted_at)
    first_seen = {sighting.version: sighting.sort_time for sighting in reversed(history.sightings())} if edits else {}
    changes = [v.edited_at or at for v, at in first_seen.items() if v.edited or v is not history.versions[0]]
    return round_.number, [bool(round_.closed_at and at > round_.closed_at) for at in (history.posted_at, *changes)]


def _matters(notice: ScoredNotice, without: Sequence[Round], taken: Sequence[Round], turns: TurnsBetween) -> bool:
    """Whether a turn would move or be late, or a round that is otherwise open would be closed."""
    differing = [round_ for round_ in without if round_ not in taken]
    if not differing:
        return False
    edits, at = notice.verb != "open", notice.posted.at
    if edits and bool(_round_at(without, at).closed_at) != bool(_round_at(taken, at).closed_at):
        return True
    return any(
        _timing(without, turn.history, edits) != _timing(taken, turn.history, edits)
        for turn in turns(differing[0].opened_at, differing[-1].until)
    )


def _can_ask(round_: Round, setup: Setup) -> bool:
    return round_.number >= (setup.first_round or 0) and round_.number not in setup.frozen


def _with_question(rounds: Sequence[Round], notice: ScoredNotice, setup: Setup) -> list[Round]:
    """Returns the rounds with a notice's question on the round of its post, or the next if the GM is done with it."""
    at = notice.posted.at
    own = _round_at(rounds, at)
    asked = next((each for each in rounds if each.number >= own.number and _can_ask(each, setup)), own)
    if asked is not own and (notice.verb != "open" or asked.number > notice.round):
        asked = own
    ends = at if notice.verb == "open" and own.number < notice.round and asked is own else None
    questions = (*asked.questions, question_on_notice(notice, setup))
    changed = replace(asked, questions=questions, may_end_at=asked.may_end_at or ends)
    return [changed if round_ is asked else round_ for round_ in rounds]


def settle_rounds(
    posted: Sequence[PostedNotice],
    calendar: Callable[[Iterable[int]], Calendar],
    turns: TurnsBetween,
    as_ruled: Callable[[Round], Round],
    setup: Setup,
    now: datetime,
) -> tuple[list[Round], list[ScoredNotice]]:
    """Returns the rounds with their questions, and each notice as it stands. `calendar` makes an empty one."""
    notices = score_notices(posted, calendar(()), turns)
    doubtful = [notice for notice in notices if notice.standing == "doubtful"]
    taken = {notice for notice in notices if notice.standing == "sure"}

    def rounds_with(*more: ScoredNotice) -> list[Round]:
        made = calendar(notice.round for notice in doubtful if notice.verb == "open")
        for notice in notices:
            if notice in taken or notice in more:
                made.add_notice(notice.posted.notice, notice.posted.at)
        return [as_ruled(round_) for round_ in made.finish(now)]

    asked, rounds = [], rounds_with()
    for notice in doubtful:
        otherwise = rounds_with(notice)
        is_known = any(round_.number == notice.round for round_ in rounds)
        if _matters(notice, rounds, otherwise, turns):
            asked.append(notice)
            # A round that is finalized, or before the GM's first, cannot keep the posts until the answer comes.
            stands = notice.verb == "open" and not is_known and not _can_ask(_round_at(rounds, notice.posted.at), setup)
        else:
            stands = is_known and not notice.has_rival
        if stands:
            taken.add(notice)
            rounds = otherwise
    for notice in asked:
        rounds = _with_question(rounds, notice, setup)
    settled = set(doubtful) - set(asked)
    return rounds, [replace(n, standing="sure" if n in taken else "none") if n in settled else n for n in notices]
