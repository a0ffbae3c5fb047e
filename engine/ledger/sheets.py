"""What the GM writes in the ledger: sheets, single values, hand-overs and retirements."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.ledger.ledger import Fact, Ledger, Row, Source, bare_name
from engine.ledger.writer import LedgerWriter
from engine.rules.pack import Pack
from engine.rules.table_schema import REALMS, Key, Table, Value
from engine.rulings import Ruling

Cells = Mapping[str, Value | None]


@dataclass(frozen=True)
class Mark:
    """A cell that `yields` says nothing new, so what play or a ruling has made of it stands.

    One that `overrules` rulings of its own round, which otherwise come after the sheets, was given after them.
    """

    row: int
    column: str
    yields: bool = False
    overrules: Sequence[str] = ()


@dataclass(frozen=True)
class Sheet:
    """One table as a round opens, `whole` or some rows of it. A row leaves out what its sheet left empty."""

    round: int
    name: str
    table: str
    rows: Sequence[Cells]
    whole: bool = True
    marks: Sequence[Mark] = ()


def is_from_play(fact: Fact) -> bool:
    """Whether a post, the upkeep or a ruling set it."""
    return fact.source.kind not in ("sheet", "rules")


def as_value(stored: Any) -> Any:
    """JSON has no tuples."""
    return tuple(stored) if isinstance(stored, list) else stored


def key_of(cells: Cells, table: Table) -> Key:
    return tuple(str(cells.get(column.id, "")) for column in table.key_columns)


def first_ledger(pack: Pack) -> Ledger:
    writer = LedgerWriter(Ledger(pack.tables), Source("rules", 0))
    for table in pack.tables.values():
        for texts in table.rows:
            cells = {
                name: value for name, text in texts.items() if (value := table.columns[name].read(text)) is not None
            }
            _write(writer, table, writer.ledger.row(table.id, *key_of(cells, table)), cells)
    return writer.ledger


def _write(writer: LedgerWriter, table: Table, row: Row, cells: Cells) -> None:
    writer.ledger.put(row, {})
    for column in table.value_columns:
        if column.id in cells:
            writer.set(row, column.id, cells[column.id])


def linker(ledger: Ledger, named: Callable[[str], str]) -> Callable[[str], str]:
    """Gives the player behind a realm's name or code. Any other name, such as an organization's, stays as it is."""
    players = {bare_name(named(player)): named(player) for player in (row.name for row in ledger.rows(REALMS))}
    players |= {name: named(player) for name, player in ledger.players_by_name().items()}
    return lambda name: players.get(bare_name(name)) or players.get(bare_name(named(name)), name)


def _linked(table: Table, key: Key, link: Callable[[str], str]) -> Key:
    parts = zip(key, table.key_columns, strict=True)
    return tuple(link(part) if column.type == "realm" else part for part, column in parts)


def row_for(ledger: Ledger, table: Table, key: Key, link: Callable[[str], str]) -> Row:
    return ledger.find(table.id, _linked(table, key, link))


def apply_sheet(ledger: Ledger, sheet: Sheet, pack: Pack, named: Callable[[str], str], current: bool = True) -> None:
    """A sheet is not `current` if rounds that are not stored lie between it and now. Then only its names are sure."""
    table, writer = ledger.tables.get(sheet.table), LedgerWriter(ledger, Source("sheet", sheet.round, sheet.name))
    if table is None or not (current or sheet.table == REALMS):
        return
    if sheet.whole:
        given = {column for cells in sheet.rows for column, value in cells.items() if value is not None}
        ledger.kept |= {table.id, *(f"{table.id}.{column}" for column in given)}
    link = named if table.id == REALMS else linker(ledger, named)
    # Searching the table for each new row would take quadratic time.
    keys = {tuple(map(bare_name, row.key)): row.key for row in ledger.rows(table.id)}
    marks = {(mark.row, mark.column): mark for mark in sheet.marks}
    for index, cells in enumerate(sheet.rows):
        row, laid_down = ledger.row(table.id, *_linked(table, key_of(cells, table), link)), set()
        if not ledger.has(row):
            row = ledger.row(table.id, *keys.setdefault(tuple(map(bare_name, row.key)), row.key))
        ledger.put(row, {})
        for column in (column for column in table.value_columns if cells.get(column.id) is not None):
            mark, old = marks.get((index, column.id), Mark(index, column.id)), row.facts.get(column.id)
            if not (mark.yields and old and (is_from_play(old) or old.value == cells[column.id])):
                what = ", ".join(map(_in_place_of, mark.overrules))
                LedgerWriter(ledger, replace(writer.source, what=what)).set(row, column.id, cells[column.id])
                laid_down.add(column.id)
        if table.id == REALMS:
            aliases = tuple(dict.fromkeys((*row.items("aliases"), *writer.current(row).items("aliases"))))
            if "aliases" in laid_down and aliases and aliases != writer.current(row).value("aliases"):
                writer.set(row, "aliases", aliases)
            scored = not laid_down.isdisjoint(pack.attributes)
            # Scores from posts must not pass for the GM's. Those of an earlier sheet outlast a part.
            lapse = scored and (sheet.whole or row.number("scores_from") is None)
            _settle_numbers(writer, row, [name for name in pack.attributes if lapse and name not in cells], current)
            if scored or not current:
                writer.set(row, "scores_from", sheet.round if current else None)


def _in_place_of(ruling: object) -> str:
    return f"in place of ruling {ruling}"


def _settle_numbers(writer: LedgerWriter, row: Row, left_out: Sequence[str], current: bool) -> None:
    for column in writer.ledger.tables[REALMS].value_columns:
        if column.id in writer.current(row).facts and (
            column.id in left_out or (column.type == "number" and not current)
        ):
            writer.set(row, column.id, None)


def apply_entries(
    ledger: Ledger, rulings: Iterable[Ruling], pack: Pack, named: Callable[[str], str], after: bool
) -> None:
    """The values that the GM has set, as a round opens or `after` its results."""
    for ruling in (r for r in rulings if r.kind == "ledger" and r.terms["after"] == after):
        table, terms = ledger.tables.get(ruling.terms["table"]), ruling.terms
        if table is None or terms["column"] not in table.columns:
            continue
        writer = LedgerWriter(ledger, Source("ruling", ruling.round, str(ruling.id)))
        row = row_for(ledger, table, tuple(terms["key"]), linker(ledger, named))
        fact = row.facts.get(terms["column"])
        if fact and any(_in_place_of(ruling.id) in old.source.what.split(", ") for old in fact.history):
            continue
        if terms["add"]:
            writer.add(row, terms["column"], terms["value"])
        else:
            writer.set(row, terms["column"], as_value(terms["value"]))
        if table.id == REALMS and terms["column"] in pack.attributes:
            writer.set(row, "scores_from", ruling.round + after)


def apply_seats(ledger: Ledger, rulings: Iterable[Ruling], named: Callable[[str], str]) -> None:
    """Hands realms over, and retires them."""
    for ruling in (ruling for ruling in rulings if ruling.kind in ("hand-over", "retire")):
        writer, player = LedgerWriter(ledger, Source("ruling", ruling.round, str(ruling.id))), named(str(ruling.player))
        if ruling.kind == "hand-over":
            player = _hand_over(ledger, player, named(ruling.value))
            writer.set(ledger.row(REALMS, player), "silent_rounds", 0)
        writer.set(ledger.row(REALMS, player), "retired", ruling.kind == "retire")


def _hand_over(ledger: Ledger, old: str, new: str) -> str:
    ledger.relabel(lambda name: new if name == old else name)
    return new


def frozen(ledger: Ledger) -> dict[str, Any]:
    """The ledger as plain data. This form is stored, so it may only grow."""
    return {
        "kept": sorted(ledger.kept),
        "rows": [
            [
                table,
                row.key,
                {
                    column: [f.value, f.shown, f.firm, f.source.kind, f.source.round, f.source.ref, f.source.what]
                    for column, f in row.facts.items()
                },
            ]
            for table in ledger.tables
            for row in ledger.sorted_rows(table)
        ],
    }


def from_frozen(data: Mapping[str, Any], judged: Ledger) -> Ledger:
    """A frozen ledger. Its values' histories come from `judged`, the same tables as they would be worked out today."""
    ledger = Ledger(judged.tables)
    ledger.kept = set(data["kept"])
    for table, key, cells in (row for row in data["rows"] if row[0] in ledger.tables):
        row, facts = judged.row(table, *key), {}
        for column, (value, shown, firm, *source) in cells.items():
            today, value, shown = row.facts.get(column), as_value(value), as_value(shown)
            # A post that was withheld when its round was frozen may have been found public since.
            if today and today.value == value and today.shown in (shown, value):
                facts[column] = today
            else:
                past = today and next((f for f in today.history if f.source.round < source[1]), None)
                facts[column] = Fact(value, shown, Source(*source), firm, past)
        ledger.put(row, facts)
    return ledger
