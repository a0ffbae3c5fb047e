"""Says what a ruling has come to: how the GM's words were read, and which results have changed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from engine.findings import Verdict
from engine.rulings import Ruling, line_key
from engine.verdicts.results import JudgedRound
from reports.gm.rulings import verdict_words
from reports.wording import true_label
from thread_reader.game_folder import Snapshot

_LISTED = 6


def _results(snapshot: Snapshot, number: int) -> dict[tuple[str, object, int], tuple[int, str]]:
    """Returns each action's number and result, by its player, its line and its place among that line's actions."""
    results: dict[tuple[str, object, int], tuple[int, str]] = {}
    if number in snapshot.judged_numbers:
        for turn in snapshot.judged(number).turns:
            lines = [(action.entry.post.id, action.entry.action.place.line) for action in turn.actions]
            for index, action in enumerate(turn.actions):
                verdict = verdict_words(action.verdict)
                is_waiting = action.verdict is Verdict.PENDING
                total = "" if action.roll.total is None or is_waiting else f" with {action.roll.total}"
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


def as_understood(snapshot: Snapshot, ruling: Ruling) -> Iterator[str]:
    """Yields what a corrected line or a secret is now read as, and any earlier verdict that still decides it."""
    turns = snapshot.judged(ruling.round).turns if ruling.kind in ("reading", "secret") else ()
    for judged in (action for turn in turns if turn.player == ruling.player for action in turn.actions):
        entry, action = judged.entry, judged.entry.action
        is_its_line = (entry.post.id, line_key(action.text)) == (ruling.anchor.post, line_key(ruling.anchor.line or ""))
        is_its_clause = ruling.code in (None, line_key(action.own_text)) or ruling.added_words == action.own_text
        if action.by_gm and is_its_line and is_its_clause:
            total = f", with your total of {action.claimed_total}" if action.has_ruled_total else ""
            yield f"Action {entry.number} is now: {true_label(judged)}{total}."
            if judged.ruling:
                yield f"Its verdict is still the one of ruling {judged.ruling.id}; undo that to let the roll decide."


def orders_replaced(before: JudgedRound, after: JudgedRound, ruling: Ruling) -> Iterator[str]:
    """Yields a line for each of the player's actions that a corrected reading leaves none of that kind in place of."""
    old, new = (
        [action for turn in judged.turns if turn.player == ruling.player for action in turn.actions]
        for judged in (before, after)
    )
    left = Counter((each.entry.post.id, each.entry.action.place, each.entry.action.id) for each in new)
    for each in old:
        left[key := (each.entry.post.id, each.entry.action.place, each.entry.action.id)] -= 1
        if left[key] < 0:
            yield f"This is no longer an action: {true_label(each)}."
