"""Tells the GM of the values in their tables that a round has left unknown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from engine.findings import Finding
from engine.resolve.handler import UNDECIDED
from engine.resolve.state import RoundState
from engine.verdicts.results import JudgedTurn
from grammar.inflection import listed


def _is_settled(state: RoundState, turns: Sequence[JudgedTurn]) -> bool:
    """Returns whether the round waits for no roll, answer or verdict, any of which may yet give a value."""
    actions = (action for turn in turns for action in turn.actions if action.entry.rule.roll != "hidden")
    has_requests = state.gm_requests.rolls or state.gm_requests.questions
    return state.closed and not has_requests and all(action.verdict not in UNDECIDED for action in actions)


def unknown_values(state: RoundState, turns: Sequence[JudgedTurn]) -> Iterator[Finding]:
    """Yields one finding with all the cells that the GM has kept, and that the round has made unknown."""
    if not _is_settled(state, turns):
        return
    closing, lost = state.closing, defaultdict[str, list[str]](list)
    for change in closing.changes_since(state.opening):
        table, before, after = closing.tables[change.table], change.before, change.after
        if after.value is not None or after.source.by_gm or after.source.what == state.clearing_step:
            continue
        if state.is_blank_by_rule(closing.row(change.table, *change.key), change.column):
            continue
        column = table.columns[change.column]
        if before and before.value is not None and not column.internal and any(f.source.by_gm for f in before.history):
            key = ", ".join(map(closing.cell_text, change.key, table.key_columns))
            lost[f"{key} ({table.name})"].append(column.name)
    if lost:
        cells = "; ".join(f"{listed(columns)} of {row}" for row, columns in lost.items())
        message = f"These values cannot be worked out, and are now unknown: {cells}. Enter them in the tables."
        yield Finding("value-unknown", "warning", message)
