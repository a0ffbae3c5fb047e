"""Asks the GM about a contradicted time of saving, where a verdict hangs on it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from engine.evidence.copies import Evidence
from engine.evidence.coverage import Gap, describe_gap
from engine.evidence.history import History, histories
from engine.evidence.misdating import Contradiction, without_times
from engine.gm_requests import NO, YES, Question
from engine.rounds.rounds import Round
from engine.turns.timeline import Timeline


def why_doubted(doubt: Contradiction, timeline: Timeline) -> str:
    """Returns the reason against a time, such as "page 3 of the actions thread lacks an edit of ..."."""
    page = describe_gap(Gap(doubt.copy.thread, (doubt.copy.number,), None, None), timeline.evidence)
    return f"{page} {doubt.reason.format(timeline.setup.when(doubt.moment))}"


def question_on_time(doubt: Contradiction, timeline: Timeline) -> Question:
    text = (
        f"Were the pages dated {timeline.setup.when(doubt.at)} really loaded then? "
        f"Among them, {why_doubted(doubt, timeline)}. Unless they were, they count as undated and accuse nobody."
    )
    return Question(doubt.code, text, (YES, NO))


@lru_cache(maxsize=4)
def _histories_without(given: Evidence, times: frozenset[datetime]) -> dict[str, History]:
    return {history.post: history for history in histories(replace(given, copies=without_times(given.copies, times)))}


def _outcome(history: History, round_: Round, timeline: Timeline) -> object:
    """Returns what a post's copies make of its actions."""
    posts = timeline.turn_posts(round_, timeline.author(history), [history])
    return [(p.reading.actions, p.withdrawn, [(f.code, f.effect) for f in p.findings if f.effect]) for p in posts]


def _changes_an_outcome(doubt: Contradiction, round_: Round, timeline: Timeline) -> bool:
    believed = _histories_without(timeline.as_given, timeline.undated_times - {doubt.at})
    return any(
        _outcome(history, round_, timeline) != _outcome(believed[history.post], round_, timeline)
        for history in timeline.posts_in(round_)
        if (len(history.versions) > 1 or history.gone != believed[history.post].gone) and timeline.is_turn(history)
    )


def time_questions(round_: Round, timeline: Timeline) -> Iterator[Question]:
    """Yields a question on each time that a verdict hangs on, in this round or, by a late edit, in the one before."""
    rounds = [*[each for each in timeline.judged_rounds if each.number < round_.number][-1:], round_]
    for doubt in timeline.unanswered_times:
        if any(_changes_an_outcome(doubt, each, timeline) for each in rounds):
            yield question_on_time(doubt, timeline)
