"""Settles a cell that two results of one round have set differently."""

from collections.abc import Sequence
from dataclasses import replace

from engine.ledger.cells import Cell, changed_cells, fact_in, writes_since
from engine.ledger.ledger import Fact
from engine.packs.mw_alpha.handler import MwAlphaHandler
from engine.packs.mw_alpha.ids import ActionId
from engine.packs.mw_alpha.lookups.facts import name_of
from engine.packs.mw_alpha.state import State
from engine.rules.table_schema import NOBODY

# These are applied last, and the rules have them change whatever the round has left.
_PREVAIL = (ActionId.ATTACK, ActionId.ORGANIZE_FAITH, ActionId.EXCHANGE_POST)
_Write = tuple[Fact, MwAlphaHandler | None]


def _is_clash(cell: Cell, writes: Sequence[_Write]) -> bool:
    """Returns whether the writes disagree. A rebellion outranks unrest, and a realm's own actions go in their order."""
    values, authors = {fact.value for fact, _ in writes}, {handler and handler.player for _, handler in writes}
    if len(values) < 2 or None in values:
        return False
    if cell[2] == "unrest":
        return "stable" in values
    return len(authors) > 1 and not (cell[2] == "head" and NOBODY in values)


def _chosen(state: State, cell: Cell, writes: Sequence[_Write]) -> _Write | None:
    """Returns the write that stands, by the rules or else by the GM's answer. `writes` are the newest first."""
    conquerors = {by.player for _, by in writes if by and by.action.id == ActionId.ATTACK}
    if (last := writes[0][1]) and last.action.id in _PREVAIL and (cell[2] != "owner" or len(conquerors) < 2):
        return writes[0]
    ledger, column = state.closing, state.closing.tables[cell[0]].columns[cell[2]]
    options = {}
    for fact, handler in reversed(writes):
        cause = f"{handler.entry.rule.name} by {handler.realm_name}" if handler else fact.source.what
        options[f"{ledger.cell_text(fact.value, column)}, after {cause}"] = fact, handler
    where = name_of(ledger, ledger.row(cell[0], *cell[1]))
    question = (
        f"Several results change {column.name} of {where}, and the rules give no order. How does it end the round?"
    )
    return options.get(state.gm_requests.ask(("cell", *cell), question, *options) or "")


def settle_cells(state: State) -> None:
    """Leaves each such cell as the rules or the GM say, or unknown until then. Numbers and lists just add up."""
    by_source = {handler.source: handler for handler in state.handlers(MwAlphaHandler) if handler.may_succeed}
    by_source = {handler.source: handler for handler in state.handlers(MwAlphaHandler)} | by_source
    for cell in list(changed_cells(state.opening, state.closing)):
        column, latest = state.closing.tables[cell[0]].columns[cell[2]], fact_in(state.closing, cell)
        if latest is None or column.type == "number" or column.many or column.internal:
            continue
        facts = writes_since(state.closing, state.opening, cell)
        written = ((fact, by_source.get((fact.source.what, fact.source.ref))) for fact in facts)
        # Deals come before all else. Of what is no action's result, only a hero's fate in battle can clash.
        writes = [(fact, by) for fact, by in written if by or (cell[0] == "heroes" and fact.value != "free")]
        if not _is_clash(cell, writes):
            continue
        chosen = _chosen(state, cell, writes)
        fact = chosen[0] if chosen else replace(latest, value=None, shown=None)
        if fact is not latest:
            state.closing.put(state.closing.row(cell[0], *cell[1]), {cell[2]: replace(fact, earlier=latest)})
        for handler in (by for lost, by in writes if chosen and by and lost.value != fact.value):
            if "overtaken" in handler.entry.rule.sentences:
                handler.sentence_key = "overtaken"
