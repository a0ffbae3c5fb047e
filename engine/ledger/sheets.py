"""What the GM writes in the ledger: sheets, single values, hand-overs and retirements."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.ledger.ledger import Fact, Ledger, Row, Source, bare_name
from engine.ledger.organizations import organizations_by_name
from engine.ledger.renaming import Named, NewNames, is_renaming, rename_row, successors, with_successors
from engine.ledger.writer import LedgerWriter
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, Key, Table, Value
from engine.rulings import Ruling

Cells = Mapping[str, Value | None]
# In a row of realms, the names that the sheets which this one replaced gave the realm, oldest first.
FORMER_NAMES = "former_names"


@dataclass(frozen=True)
class CellMark:
    """How one cell of a sheet ranks against what the ledger holds.

    A cell that `yields` says nothing new, so what play or a ruling has made of it stands. One that `overrules` rulings
    of its own round, which otherwise come after the sheets, was given after them. One that `fills` is an old
    value given while the ledger had none: it holds until play or a ruling decides the cell.
    """

    row: int
    column: str
    yields: bool = False
    overrules: Sequence[str] = ()
    fills: bool = False


@dataclass(frozen=True)
class Sheet:
    """One table as a round opens, `whole` or some rows of it. A row leaves out what its sheet left empty."""

    round: int
    name: str
    table: str
    rows: Sequence[Cells]
    whole: bool = True
    marks: Sequence[CellMark] = ()


def is_from_play(fact: Fact) -> bool:
    """Whether a post, the upkeep, a ruling or the map set it."""
    return fact.source.kind not in ("sheet", "rules")


def as_value(stored: Any) -> Any:
    """Returns a value that was read from JSON, which has no tuples."""
    return tuple(stored) if isinstance(stored, list) else stored


def key_of(cells: Cells, table: Table) -> Key:
    return tuple(str(cells.get(column.id, "")) for column in table.key_columns)


def first_ledger(pack: Pack) -> Ledger:
    """Returns a ledger with only the rows that the rules themselves give."""
    writer = LedgerWriter(Ledger(pack.tables), Source("rules", 0))
    for table in pack.tables.values():
        for texts in table.rows:
            read = {name: table.columns[name].read(text) for name, text in texts.items()}
            cells = {name: value for name, value in read.items() if value is not None}
            _write_cells(writer, writer.ledger.row(table.id, *key_of(cells, table)), cells, {})
    return writer.ledger


def player_finder(ledger: Ledger, named: Named) -> Callable[[str], str]:
    """Returns a function from a realm's name or code to its player, and from an organization's to its own."""
    players = organizations_by_name(ledger) | {bare_name(named(r.name)): named(r.name) for r in ledger.rows(REALMS)}
    players |= {name: named(player) for name, player in ledger.players_by_name().items()}
    return lambda name: players.get(bare_name(name)) or players.get(bare_name(named(name)), name)


def linked_key(table: Table, key: Key, link: Callable[[str], str], new: NewNames) -> Key:
    """Returns a key with each realm by its player, and anything else by its present name."""
    parts = zip(key, table.key_columns, strict=True)
    return tuple(link(part) if column.type == "realm" else new.of(column, part) for part, column in parts)


def row_for(ledger: Ledger, table: Table, key: Key, link: Callable[[str], str]) -> Row:
    """Returns the row that a key means as the GM writes it, with realms by name or code."""
    return ledger.find(table.id, linked_key(table, key, link, NewNames(ledger)))


def apply_sheet(ledger: Ledger, sheet: Sheet, pack: Pack, named: Named, current: bool) -> None:
    """Writes a sheet. It is not `current` if unstored rounds lie between it and now; then only its names are sure."""
    table, writer = ledger.tables.get(sheet.table), LedgerWriter(ledger, Source("sheet", sheet.round, sheet.name))
    if table is None or not (current or sheet.table == REALMS):
        return
    if sheet.whole:
        given = {column for cells in sheet.rows for column, value in cells.items() if value is not None}
        ledger.kept |= {table.id, *(f"{table.id}.{column}" for column in given)}
    if (table.id, sheet.round, current) == (REALMS, 1, True):
        ledger.kept |= {each.id for each in ledger.tables.values() if each.starts_empty}
    link, new = named if table.id == REALMS else player_finder(ledger, named), NewNames(ledger)
    # Searching the table for each new row would take quadratic time.
    keys = {tuple(map(bare_name, row.key)): row.key for row in ledger.rows(table.id)}
    marks: defaultdict[int, dict[str, CellMark]] = defaultdict(dict)
    for mark in sheet.marks:
        marks[mark.row][mark.column] = mark
    for index, cells in enumerate(sheet.rows):
        row = ledger.row(table.id, *linked_key(table, key_of(cells, table), link, new))
        if not ledger.has(row):
            row = ledger.row(table.id, *keys.setdefault(tuple(map(bare_name, row.key)), row.key))
        for name in former if isinstance(former := cells.get(FORMER_NAMES), tuple) else ():
            writer.set(row, table.name_column.id, name)
        written = _write_cells(writer, row, cells, marks[index])
        if table.id == REALMS:
            _keep_earlier_aliases(writer, row, written)
            _date_scores(writer, row, cells, written, sheet, pack, current)


def _write_cells(writer: LedgerWriter, row: Row, cells: Cells, marks: Mapping[str, CellMark]) -> set[str]:
    """Writes a row's cells as far as their marks, by column, allow. Returns the columns written."""
    written = set()
    writer.ledger.put(row, {})
    for column in (each.id for each in writer.ledger.tables[row.table].value_columns if cells.get(each.id) is not None):
        mark, old = marks.get(column, CellMark(0, column)), row.facts.get(column)
        yields = mark.yields or (mark.fills and old and old.value is not None)
        if not (yields and old and (is_from_play(old) or old.value == cells[column])):
            source = replace(writer.source, what=", ".join(map(_in_place_of, mark.overrules)))
            LedgerWriter(writer.ledger, source).set(row, column, cells[column])
            written.add(column)
    return written


def _in_place_of(ruling: object) -> str:
    return f"in place of ruling {ruling}"


def _keep_earlier_aliases(writer: LedgerWriter, before: Row, written: set[str]) -> None:
    aliases = tuple(dict.fromkeys((*before.items("aliases"), *writer.current(before).items("aliases"))))
    if "aliases" in written and aliases and aliases != writer.current(before).value("aliases"):
        writer.set(before, "aliases", aliases)


def _date_scores(
    writer: LedgerWriter, before: Row, cells: Cells, written: set[str], sheet: Sheet, pack: Pack, current: bool
) -> None:
    """Records that a realm's scores are the sheet's, and makes unknown the numbers that it does not vouch for."""
    has_scores = not written.isdisjoint(pack.attributes)
    # Scores from posts must not pass for the GM's. Those of an earlier sheet outlast a partial one.
    replaces_scores = has_scores and (sheet.whole or before.number("scores_from") is None)
    for column in writer.ledger.tables[REALMS].value_columns:
        left_out = replaces_scores and column.id in pack.attributes and column.id not in cells
        if column.id in writer.current(before).facts and (left_out or (column.type == "number" and not current)):
            writer.set(before, column.id, None)
    if has_scores or not current:
        writer.set(before, "scores_from", sheet.round if current else None)


def apply_ledger_rulings(ledger: Ledger, rulings: Sequence[Ruling], pack: Pack, named: Named, after: bool) -> None:
    """Writes the single values that the GM has set, as a round opens or `after` its results."""
    for ruling in (r for r in rulings if r.kind == "ledger" and r.terms["after"] == after):
        table, terms = ledger.tables.get(ruling.terms["table"]), ruling.terms
        if table is None or terms["column"] not in table.columns:
            continue
        if is_renaming(ruling, ledger):
            rename_row(ledger, ruling)
            continue
        writer = LedgerWriter(ledger, Source("ruling", ruling.round, str(ruling.id)))
        handed_since = successors((later for later in rulings if later.id > ruling.id), ledger, named)
        row = row_for(ledger, table, tuple(terms["key"]), player_finder(ledger, with_successors(named, handed_since)))
        fact = row.facts.get(terms["column"])
        if fact and any(_in_place_of(ruling.id) in old.source.what.split(", ") for old in fact.history):
            continue
        if terms["add"]:
            writer.add(row, terms["column"], terms["value"])
        else:
            writer.set(row, terms["column"], as_value(terms["value"]))
        if table.id == REALMS and terms["column"] in pack.attributes:
            writer.set(row, "scores_from", ruling.round + after)


def apply_player_changes(ledger: Ledger, rulings: Iterable[Ruling], named: Named) -> None:
    """Hands realms over, and retires them."""
    for ruling in (ruling for ruling in rulings if ruling.kind in ("hand-over", "retire")):
        writer, player = LedgerWriter(ledger, Source("ruling", ruling.round, str(ruling.id))), named(str(ruling.player))
        if ruling.kind == "hand-over":
            _hand_over(ledger, player, named(ruling.value))
            player = named(ruling.value)
            writer.set(ledger.row(REALMS, player), "silent_rounds", 0)
        writer.set(ledger.row(REALMS, player), "retired", ruling.kind == "retire")


def _hand_over(ledger: Ledger, old: str, new: str) -> None:
    ledger.rename_realms(lambda name: new if name == old else name)
