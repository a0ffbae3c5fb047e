"""Says which results a ruling has changed, or the undoing of one."""

from collections.abc import Sequence

from engine.rulings import Ruling
from thread_reader.game_folder import Snapshot

_LISTED = 6


def _results(snapshot: Snapshot, number: int) -> dict[tuple[str, object, int], tuple[int, str]]:
    """Returns each action's number and result, by its player, its line and its place among that line's actions."""
    results: dict[tuple[str, object, int], tuple[int, str]] = {}
    if snapshot.game.histories and any(round_.number == number for round_ in snapshot.game.judged_rounds):
        for turn in snapshot.judged(number).turns:
            lines = [(action.entry.post.id, action.entry.action.place.line) for action in turn.actions]
            for index, action in enumerate(turn.actions):
                verdict = action.verdict.replace("gm-decides", "yours to decide").replace("-", " ")
                total = "" if action.roll.total is None else f" with {action.roll.total}"
                key = turn.player, lines[index], lines[:index].count(lines[index])
                results[key] = action.entry.number, verdict + total
    return results


def changed_results(before: Snapshot, after: Snapshot, rulings: Sequence[Ruling]) -> list[str]:
    """Returns a line for each action in the rulings' rounds whose verdict or total differs between the snapshots."""
    lines = []
    for number in sorted({ruling.round for ruling in rulings}):
        old, new = _results(before, number), _results(after, number)
        for key, (action, now) in (old | new).items():
            if key not in new:
                lines.append(f"{key[0]}'s action {action} is no longer an action.")
            elif key not in old:
                lines.append(f"{key[0]} has a new action {action}: {now}.")
            elif old[key][1] != now:
                lines.append(f"{key[0]}'s action {action} was {old[key][1]}, and is now {now}.")
    if len(lines) > _LISTED:
        lines[_LISTED - 1 :] = [f"{len(lines) - _LISTED + 1} more results have changed."]
    return lines
