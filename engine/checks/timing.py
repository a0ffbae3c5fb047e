"""What a post's earlier copies show about its actions: dropped after a roll, or ordered after a deadline."""

from collections import Counter
from collections.abc import Iterator

from engine.evidence.readings import reading_of
from engine.findings import Finding, Verdict
from engine.rounds.rounds import Round
from engine.rulings import deadline, line_key
from engine.turns.outcome import by_total
from engine.turns.timeline import Timeline
from engine.turns.turn import Entry, Turn, signature
from grammar.reading import Action


def _has_failed(action: Action, turn: Turn) -> bool:
    if action.claimed_total is None:
        return action.claimed_result == "failure"
    return (
        by_total(Entry(0, action, turn.pack.actions[action.id], turn.posts[0]), action.claimed_total) is Verdict.FAILURE
    )


def dropped_rolls(turn: Turn, round_: Round, timeline: Timeline) -> Iterator[Finding]:
    """An action that was rolled for may be changed only with the GM's leave."""
    standing = Counter(entry.action.id for entry in turn.entries)
    targets = {signature(entry.action) for entry in turn.entries}
    dropped = {}
    for post in (post for post in turn.posts if not post.before_edit and not post.reading.unread):
        for version in timeline.posts[post.id].versions[:-1]:
            reading = reading_of(version.text, turn.pack)
            for action in reading.actions if reading else ():
                retargeted = standing[action.id] and action.region is not None and signature(action) not in targets
                if (
                    (retargeted or not standing[action.id])
                    and turn.pack.actions[action.id].rolled
                    and _has_failed(action, turn)
                ):
                    dropped[signature(action)] = action.text
    for line in dropped.values():
        message = "An earlier copy of the post has this action with a failed roll. Changing it needs your leave."
        yield Finding("rolled-action-changed", "info", message, effect=Verdict.GM_DECIDES, line=line)


def _orders(action: Action) -> str:
    return line_key(" ".join((action.text, *action.more)))


def late_war_orders(turn: Turn, round_: Round, timeline: Timeline) -> Iterator[Finding]:
    rulings = [*timeline.rulings(round_, None), *turn.rulings]
    due = deadline(rulings, "war-deadline") or round_.war_deadline
    for entry in (e for e in turn.entries if due and e.rule.roll == "battle" and not e.post.late):
        history = timeline.posts[entry.post.id]
        early = [s.version for s in history.sightings(due) if due and s.at and s.at <= due]
        reading = reading_of(early[-1].text, turn.pack) if early else None
        edited = history.latest.version.edited_at
        changed = reading is not None and _orders(entry.action) not in map(_orders, reading.actions)
        if due and (history.posted_at > due or (changed and edited and edited > due)):
            what = (
                "was posted"
                if history.posted_at > due
                else "is not in the last copy from before, and the post was edited"
            )
            message = (
                f"This order {what} after the war deadline of {timeline.setup.when(due)}. It needs the GM's leave."
            )
            yield Finding("after-war-deadline", "warning", message, (entry.number,))


def after_due(turn: Turn, round_: Round, timeline: Timeline) -> Iterator[Finding]:
    for post in (post for post in turn.posts if not post.late):
        if round_.due and round_.close_from != "ruling" and timeline.posts[post.id].posted_at > round_.due:
            message = f"Posted after the announced time of {timeline.setup.when(round_.due)}, but before the close."
            yield Finding("posted-after-due", "info", message, post=post.id)


TIMING = (dropped_rolls, late_war_orders, after_due)
