"""Keeps a realm, a hero or a faith the same thing when its name or its player changes."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from engine.ledger.ledger import Ledger, Row, Source, bare_name
from engine.ledger.writer import LedgerWriter
from engine.rules.table_schema import REALMS, Column
from engine.rulings import Ruling

# Gives the member behind a name, as `Members.named` does.
Named = Callable[[str], str]


def successors(rulings: Iterable[Ruling], ledger: Ledger, named: Named) -> dict[str, str]:
    """Returns who now plays the realm of each player who has handed theirs over, and has no other."""
    found: dict[str, str] = {}
    for ruling in sorted((r for r in rulings if r.kind == "hand-over"), key=lambda r: r.round):
        old, new = named(str(ruling.player)), named(ruling.value)
        found = {former: new if later == old else later for former, later in found.items()} | {old: new}
    return {old: new for old, new in found.items() if not ledger.has(ledger.row(REALMS, old))}


def predecessors(rulings: Iterable[Ruling], named: Named) -> dict[str, str]:
    """Returns from whom each new player has their realm, passing over any who only held it in between."""
    found: dict[str, str] = {}
    for ruling in (r for r in rulings if r.kind == "hand-over"):
        old = named(str(ruling.player))
        found[named(ruling.value)] = found.pop(old, old)
    return {new: old for new, old in found.items() if new != old}


def with_successors(named: Named, handed_over: Mapping[str, str], listed: Collection[str] = ()) -> Named:
    """Returns `named`, with a former player standing for their successor unless a table of realms has `listed` both."""
    players = {bare_name(named(name)) for name in listed}
    later = {bare_name(old): new for old, new in handed_over.items() if bare_name(new) not in players}
    return lambda name: later.get(bare_name(named(name)), named(name))


class NewNames:
    """The present names of the rows that the GM has renamed, other than realms."""

    def __init__(self, ledger: Ledger) -> None:
        tables = (table.id for table in ledger.tables.values() if table.key_columns[0].names == table.id)
        self.by_table = {table: names for table in tables if (names := ledger.rows_by_former_name(table))}

    def of(self, column: Column, text: str) -> str:
        """Returns a cell's text with the present name in place of a former one. A slash may set several apart."""
        names = self.by_table.get(column.names)
        if not names:
            return text
        return re.sub(r"[^/\s](?:[^/]*[^/\s])?", lambda part: names.get(bare_name(part[0]), part[0]), text)


def present_name(ledger: Ledger, chosen: str) -> str:
    """Returns an option that the GM once chose, like "Brenn" or "the commander of Slag", as it is now called."""
    for names in NewNames(ledger).by_table.values():
        if bare_name(chosen) in names:
            return names[bare_name(chosen)]
    role, of, realm = chosen.partition(" of ")
    player = ledger.rows_by_former_name(REALMS).get(bare_name(realm))
    return role + of + ledger.realm_name(player) if player else chosen


def follow_new_names(ledger: Ledger) -> None:
    """Rewrites every cell and key that still names a row by its former name."""
    new = NewNames(ledger)
    if new.by_table:
        ledger.rewrite(lambda column: column.names in new.by_table, new.of)


def is_renaming(ruling: Ruling, ledger: Ledger) -> bool:
    """Whether a ruling sets the key of a row."""
    table = ledger.tables.get(ruling.terms["table"]) if ruling.kind == "ledger" else None
    return table is not None and ruling.terms["column"] == table.key_columns[-1].id


def rename_row(ledger: Ledger, ruling: Ruling) -> None:
    """Moves a row to the name that a ruling gives it, once. Its former name becomes an alias."""
    table, column, name = ruling.terms["table"], ruling.terms["column"], ruling.terms["value"]
    source = Source("ruling", ruling.round, str(ruling.id))
    names = (row.facts[column].history for row in ledger.rows(table) if column in row.facts)
    if any(fact.source == source for history in names for fact in history):
        return
    old = ledger.find(table, tuple(ruling.terms["key"]))
    new = ledger.find(table, key := (*old.key[:-1], name))
    if not (ledger.has(old) or ledger.has(new)):
        return
    facts, row = {**old.facts, **new.facts}, Row(table, key, {})
    ledger.drop(old)
    ledger.drop(new)
    ledger.put(row, facts)
    # A new name must not tell the players of a row that only secrets have made.
    writer = LedgerWriter(ledger, source, hidden=bool(facts) and all(f.shown is None for f in facts.values()))
    if column not in facts:
        sources = (past.source for fact in facts.values() for past in fact.history)
        replace(writer, source=min(sources, key=lambda each: each.round, default=source)).set(row, column, old.key[-1])
    writer.set(row, column, name)
    if "aliases" in ledger.tables[table].columns:
        aliases = dict.fromkeys((*writer.current(row).items("aliases"), old.name))
        writer.set(row, "aliases", tuple(alias for alias in aliases if bare_name(alias) != bare_name(name)))
    follow_new_names(ledger)
