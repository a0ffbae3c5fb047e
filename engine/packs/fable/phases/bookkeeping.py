"""Checks the sums in an empire's notes: its count of units, its refill and its starting figures."""

from collections.abc import Iterator, Mapping, Sequence

from engine.findings import Finding
from engine.packs.fable.ids import ActionId
from engine.packs.fable.lookups.empire import KIND_IN, bonus_of, read_tally
from engine.packs.fable.orders import Topic
from engine.packs.fable.phases.opening import is_first_turn, starting_figures
from engine.packs.fable.phases.upkeep import refill_for
from engine.packs.fable.state import State
from engine.rules.table_schema import REALMS
from engine.turns.turn import Turn
from grammar.reading import Stated


def check_notes(state: State, turn: Turn, facts: Sequence[Stated]) -> None:
    """Adds a note for each wrong sum among the `facts`, which are those from before the orders."""
    player, bonus = turn.realm.player, bonus_of(state.opening.row(REALMS, turn.realm.player), state.pack)
    numbers = (fact for fact in facts if fact.table == REALMS and fact.text.isdecimal() and len(fact.text) < 9)
    figures = {fact.column: int(fact.text) for fact in numbers}
    if miscount := _miscount(turn, facts, figures):
        state.add_note(player, miscount)
    faults = {Topic.REFILL: _refill_faults(state, player, figures), Topic.START: _start_faults(state, turn, figures)}
    for topic, messages in faults.items():
        excused = topic in bonus.topics or (topic is Topic.START and REALMS in state.opening.kept)
        for message in messages:
            state.add_note(player, Finding("wrong-sum", "info" if excused else "warning", message))


def _miscount(turn: Turn, facts: Sequence[Stated], figures: Mapping[str, int]) -> Finding | None:
    """Returns a finding if the notes list more units than they count. It is a fault only if that hides an excess."""
    lists = (fact.text for fact in facts if KIND_IN.get(fact.column) == "unit")
    units = sum(read_tally(text, "unit", turn.pack).total() for text in lists)
    if units <= (counted := figures.get("units", units)):
        return None
    message = f"The notes count {counted} units, but list {units}"
    # Troops that leave a garrison in this turn may stand in two lists.
    regrouped = any(entry.action.id in (ActionId.MUSTER, ActionId.MOVE) for entry in turn.entries)
    if counted <= (cap := figures.get("cap", units)) < units and not regrouped:
        return Finding("over-cap", "warning", f"{message}, and the cap is {cap}.")
    return Finding("bookkeeping-differs", "info", f"{message}.")


def _refill_faults(state: State, player: str, figures: Mapping[str, int]) -> Iterator[str]:
    row = state.closing.row(REALMS, player)
    for key in state.pack.currencies:
        if (most := row.number(f"max_{key}")) is None:
            continue
        due, left, refilled = refill_for(most, state.pack), row.number(key), figures.get(f"refilled_{key}", 0)
        if (claimed := figures.get(f"regains_{key}", 0 if left is None else refilled - left)) > due:
            yield f"With a maximum of {most}, an empire regains {due} {key}, not {claimed}."
        elif left is not None and refilled > max(most, left):
            yield f"The refill stops at the maximum of {most} {key}."


def _start_faults(state: State, turn: Turn, figures: Mapping[str, int]) -> Iterator[str]:
    columns = state.pack.tables[REALMS].columns
    for column, given in starting_figures(state.pack).items() if is_first_turn(state, turn) else ():
        if figures.get(column, 0) > given:
            yield f"An empire starts with {columns[column].name} {given}, not {figures[column]}."
