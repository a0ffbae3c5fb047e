"""What a post's earlier copies show about its actions: dropped after a roll, or ordered after a deadline."""

from collections.abc import Iterator

from engine.evidence.readings import reading_of
from engine.findings import Finding, Verdict
from engine.rounds.rounds import Round
from engine.rulings import line_key, ruled_deadline
from engine.turns.outcome import verdict_for_total
from engine.turns.timeline import Timeline
from engine.turns.turn import Entry, Turn, signature
from grammar.reading import Action


def _has_failed(action: Action, turn: Turn) -> bool:
    if action.claimed_total is None:
        return action.claimed_result == "failure"
    entry = Entry(0, action, turn.pack.actions[action.id], turn.posts[0])
    return verdict_for_total(entry, action.claimed_total) is Verdict.FAILURE


def dropped_rolls(turn: Turn, round_: Round, timeline: Timeline) -> Iterator[Finding]:
    """Flags an action with a failed roll that was edited out or given another target. That needs the GM's leave."""
    present = {entry.action.id for entry in turn.entries}
    targets = {signature(entry.action) for entry in turn.entries}
    dropped = {}
    for post in (post for post in turn.posts if not post.before_edit and not post.reading.unread):
        for version in timeline.posts[post.id].versions[:-1]:
            reading = reading_of(version.text, turn.pack)
            for action in reading.actions if reading else ():
                is_gone = action.id not in present or (action.region is not None and signature(action) not in targets)
                if is_gone and turn.pack.actions[action.id].rolled and _has_failed(action, turn):
                    dropped[signature(action)] = action.text
    for line in dropped.values():
        message = "An earlier copy of the post has this action with a failed roll. Changing it needs your leave."
        yield Finding("rolled-action-changed", "info", message, effect=Verdict.GM_DECIDES, line=line)


def _words(action: Action) -> str:
    return line_key(" ".join((action.text, *action.more)))


def late_war_orders(turn: Turn, round_: Round, timeline: Timeline) -> Iterator[Finding]:
    due = ruled_deadline([*timeline.rulings(round_, None), *turn.rulings], "war-deadline") or round_.war_deadline
    if due is None:
        return
    for entry in (entry for entry in turn.entries if entry.rule.roll == "battle" and not entry.post.late):
        history = timeline.posts[entry.post.id]
        early = [sighting.version for sighting in history.sightings(due) if sighting.at and sighting.at <= due]
        reading = reading_of(early[-1].text, turn.pack) if early else None
        edited, posted_late = history.latest.version.edited_at, history.posted_at > due
        changed = reading is not None and _words(entry.action) not in map(_words, reading.actions)
        if posted_late or (changed and edited and edited > due):
            what = "was posted" if posted_late else "is not in the last copy from before, and the post was edited"
            when = timeline.setup.when(due)
            message = f"This order {what} after the war deadline of {when}. It needs the GM's leave."
            yield Finding("after-war-deadline", "warning", message, (entry.number,))


def after_due(turn: Turn, round_: Round, timeline: Timeline) -> Iterator[Finding]:
    for post in (post for post in turn.posts if not post.late):
        if round_.due and round_.close_from != "ruling" and timeline.posts[post.id].posted_at > round_.due:
            message = f"Posted after the announced time of {timeline.setup.when(round_.due)}, but before the close."
            yield Finding("posted-after-due", "info", message, post=post.id)


TIMING_CHECKS = (dropped_rolls, late_war_orders, after_due)
