"""Plans an import, stores it, and takes a stored sheet back."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

from engine.game import Game
from engine.ledger.ledger import Fact, Ledger, bare_name
from engine.ledger.organizations import organizations_by_name
from engine.remedies import GmMessage
from engine.rules.table_schema import REALMS
from reports.gm.ledger import CellSource, cell_source
from reports.wording import some_of
from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.spreadsheets.cells import Spelling
from thread_reader.spreadsheets.comparing import Standing
from thread_reader.spreadsheets.grids import as_subject
from thread_reader.spreadsheets.planning import Side, TablePlan, is_of_rules
from thread_reader.spreadsheets.reading import TableReader, records
from thread_reader.spreadsheets.recognising import SheetInput, recognise
from thread_reader.store.rulings import load_rulings
from thread_reader.store.sheets import StoredSheet, load_sheets, set_in_force, store_sheet


@dataclass(frozen=True)
class CellDifference:
    """A cell as the ledger has it and as the sheet would have it. `source` is what set the ledger's value."""

    id: str
    table: str
    row: str
    column: str
    ledger: str
    sheet: str
    source: CellSource | None

    def __str__(self) -> str:
        source = f" ({self.source.text})" if self.source else ""
        cell = f"{self.table}, {self.row}, {self.column}"
        return f"{cell}: {self.ledger} in the ledger{source}, {self.sheet} in the sheet"


@dataclass(frozen=True)
class Plan:
    """What an import would do. `basis` has the sheets and rulings that were in force when it was planned.

    `changes` are made in any case. Each of `conflicts` needs a choice; what is `behind` may be given one.
    A sheet that `has_results` seems to be from after the round, whose results would then count twice.
    """

    round: int
    tables: Sequence[TablePlan]
    changes: Sequence[CellDifference]
    conflicts: Sequence[CellDifference]
    behind: Sequence[CellDifference]
    notes: Sequence[str]
    basis: tuple[Sequence[int], Sequence[int]]
    has_results: bool


def _check_open(game: Game, number: int) -> None:
    if number in game.setup.frozen:
        raise UserError(f"Round {number} is finalized, so its sheets cannot change; ", remedies.REOPEN_LAST, ".")


def _basis(stored: Sequence[StoredSheet]) -> list[int]:
    return [each.id for each in stored if not each.exported]


def _ledger_with(game: Game, number: int, stored: Sequence[StoredSheet], plans: Sequence[TablePlan]) -> Ledger:
    gone = {each.id for plan in plans for each in plan.replaces}
    sheets = [each.sheet for each in stored if not each.exported and each.id not in gone]
    # The copy shares the earlier rounds, which a sheet for this one cannot change.
    trial = copy(game)
    trial.setup = replace(game.setup, sheets=[*sheets, *(plan.stored({}).sheet for plan in plans)])
    return trial.ledger_at(number)


def _changes(before: Ledger, after: Spelling, snapshot: Snapshot) -> Iterator[CellDifference]:
    for table in before.tables.values():
        old, new = {after.key(table, row.key): row for row in before.sorted_rows(table.id)}, after.rows(table)
        for key, row in (old | new).items():
            name = ", ".join(after.write_key(table, row.key))
            for column in table.value_columns:
                was, now = (rows[key].facts.get(column.id) if key in rows else None for rows in (old, new))
                texts = after.write_fact(column, was) or "unknown", after.write_fact(column, now) or "unknown"
                if texts[0] != texts[1]:
                    cell = "|".join((table.id, *key, column.id))
                    yield CellDifference(cell, table.name, name, column.name, *texts, _origin(was, snapshot))


def _origin(fact: Fact | None, snapshot: Snapshot) -> CellSource | None:
    return cell_source(fact.source, snapshot.post_url_if_stored) if fact else None


def _cells_that_are(plans: Sequence[TablePlan], standing: Standing, snapshot: Snapshot) -> list[CellDifference]:
    return [
        CellDifference(
            plan.cell_id(cell),
            plan.table.name,
            ", ".join(plan.spelling.write_key(plan.table, plan.known[cell.key].key)),
            cell.column.name,
            plan.spelling.write_fact(cell.column, cell.fact) or "undecided",
            cell.column.write(cell.value),
            _origin(cell.fact, snapshot),
        )
        for plan in plans
        for cell in plan.cells
        if cell.standing == standing
    ]


def _notes(plan: TablePlan, game: Game, after: Spelling) -> Iterator[str]:
    name = plan.table.name
    if plan.read.unused:
        yield GmMessage(
            f"These columns were not used: {', '.join(plan.read.unused)} (in {name}). ", remedies.MATCH_COLUMNS, "."
        )
    if plan.table.id == REALMS:
        players = [str(cells["player"]) for cells in plan.read.rows.values()]
        if game.histories and (unseen := [player for player in players if not game.members.has_posted(player)]):
            yield f"No stored post is by {', '.join(unseen)}; check that the sheet spells them as the forum does."
        for player in (player for player in players if after.named(player) != game.members.named(player)):
            yield (
                f"{player} has handed over to {after.named(player)}, so that row is taken for the same realm. "
                f"If {player} has a new one, list them both."
            )
    elif not plan.whole and plan.table.id not in after.ledger.kept and plan.offer.extent is None:
        yield GmMessage(
            f"{name}: Thread Reader assumes that your game has more rows than these. If it has no others, ",
            remedies.IMPORT_WHOLE,
            ".",
        )
    if plan.whole and plan.table.name_column.names == plan.table.id:
        new = [str(cells[plan.table.name_column.id]) for key, cells in plan.read.rows.items() if key not in plan.known]
        gone = [row.key[-1] for key, row in plan.known.items() if key not in plan.read.rows and not is_of_rules(row)]
        if new and gone:
            yield GmMessage(
                f"{name}: the sheet adds {some_of(new)} and leaves out {some_of(gone)}. If one has only a new name, ",
                remedies.RENAME_ROW,
                " first, so that it keeps all that is its own.",
            )
    powers = organizations_by_name(after.ledger)
    if unknown := [n for n in plan.unknown_realms() if not (after.is_realm(n) or bare_name(n) in powers)]:
        yield f"{name}: no realm is known as {', '.join(unknown)}. If one is, add that name to its Aliases."


def _timing_notes(game: Game, number: int) -> Iterator[str]:
    if game.histories and number > game.rounds[-1].number + 1:
        yield f"The latest stored round is {game.rounds[-1].number}, so this sheet has no effect yet."
    if later := [frozen for frozen in game.setup.frozen if frozen > number]:
        yield f"Round {min(later)} is finalized, so this sheet changes nothing after it."


def _has_results(plans: Sequence[TablePlan], game: Game, number: int) -> bool:
    """Whether the cells that a round's play has changed are mostly in a sheet as they stand afterwards."""
    judged, later = game.judge(number), 0
    for plan in plans:
        before, after = (Spelling.of(each, game, number).rows(plan.table) for each in (judged.opening, judged.closing))
        for cell in (cell for cell in plan.cells if cell.key in after):
            was, now = (rows[cell.key].value(cell.column.id) if cell.key in rows else None for rows in (before, after))
            is_known = was is not None or (cell.key not in before and plan.table.id in judged.opening.kept)
            if is_known and now is not None:
                same = partial(plan.spelling.same, cell.column, cell.value)
                later += same(now) - same(was)
    return later > 0


def plan_import(folder: GameFolder, offer: SheetInput, number: int) -> Plan:
    """Returns what a sheet would do to the ledger as a round opens. Nothing is stored."""
    snapshot = folder.snapshot()
    game = snapshot.game
    _check_open(game, number)
    stored = folder.database.read(load_sheets)
    before = game.ledger_at(number)
    found, plans, notes = recognise(offer, stored, Spelling.of(before, game, number)), list[TablePlan](), list[str]()
    realms = (layout for layout in found.layouts if layout.table == REALMS)
    listed = [record.key[0] for layout in realms for record in records(layout, before.tables[REALMS])]
    spelling = Spelling.of(before, game, number, listed)
    names, has_rows = sorted(dict.fromkeys(each.table for each in found.layouts), key=lambda n: n != REALMS), False
    for name in names:
        try:
            layouts = [layout for layout in found.layouts if layout.table == name]
            reader = TableReader(offer.name, found.tabs, game.setup.pack_for(number), spelling)
            read = reader.read_all(layouts, found.matches[name])
        except UserError as error:
            if name == REALMS or REALMS not in names:
                raise
            notes.append(f"{error} That table was not used.")
            continue
        notes += dict.fromkeys(read.warnings)
        plan = TablePlan(read, offer, number, found.matches[name], stored, spelling)
        has_rows |= bool(read.rows or read.unconfirmed or plan.says_none)
        if (read.rows or plan.says_none) and not plan.is_echo:
            plans.append(plan)
            if name == REALMS:
                # The other tables may name realms that this one brings.
                spelling = Spelling.of(_ledger_with(game, number, stored, plans), game, number)
    if not has_rows:
        things = "players" if names == [REALMS] else "rows that can be read"
        fault = " ".join((*notes[:3], f"{as_subject(offer.name)} has headings but no {things}; add a row for each."))
        or_none = () if names == [REALMS] else (" If there are none yet, ", remedies.IMPORT_WHOLE, ".")
        raise UserError(GmMessage(fault, *or_none))
    after = Spelling.of(_ledger_with(game, number, stored, plans), game, number)
    notes += [note for plan in plans for note in _notes(plan, game, after)]
    notes += [*_timing_notes(game, number), *found.notes]
    return Plan(
        number,
        plans,
        list(_changes(before, after, snapshot)),
        _cells_that_are(plans, "conflict", snapshot),
        _cells_that_are(plans, "behind", snapshot),
        notes,
        (_basis(stored), [ruling.id for ruling in game.setup.rulings]),
        number in snapshot.judged_numbers and _has_results(plans, game, number),
    )


def store_plan(folder: GameFolder, plan: Plan, choices: Mapping[str, Side] | None = None) -> list[int]:
    """Stores all of the tables or none, and returns the sheets' numbers. `choices` go by the id of a difference."""
    choices = choices or {}
    if unsettled := [conflict for conflict in plan.conflicts if conflict.id not in choices]:
        raise UserError(
            "Nothing was stored, because both the ledger and the sheet have changed these values:\n"
            + "".join(f"  - {conflict}\n" for conflict in unsettled)
            + "Mend the sheet, or ",
            remedies.CHOOSE_SIDES,
            ".",
        )
    _check_open(folder.snapshot().game, plan.round)
    with folder.database.writing() as connection:
        if plan.basis != (_basis(load_sheets(connection)), [ruling.id for ruling in load_rulings(connection)]):
            raise UserError("A sheet or a ruling has come in meanwhile, so nothing was stored; import the sheet again.")
        return [store_sheet(connection, table.stored(choices)) for table in plan.tables]


def stored_sheets(folder: GameFolder) -> list[StoredSheet]:
    """Returns the sheets in force."""
    return folder.database.read(load_sheets, exports=False)


def remove_sheet(folder: GameFolder, number: int) -> StoredSheet:
    """Takes a sheet back. Those that it replaced are in force again."""
    game = folder.snapshot().game
    with folder.database.writing() as connection:
        found = next((each for each in load_sheets(connection, exports=False) if each.id == number), None)
        if found is None:
            raise UserError(f"No sheet in force has the number {number}; ", remedies.SEE_SHEETS, ".")
        _check_open(game, found.sheet.round)
        set_in_force(connection, found, False)
    return found


def restore_sheet(folder: GameFolder, removed: StoredSheet) -> None:
    """Puts a sheet that was taken back in force again, unless a later one of its table and round has come."""
    sheet = removed.sheet
    _check_open(folder.snapshot().game, sheet.round)
    with folder.database.writing() as connection:
        later = (each.sheet for each in load_sheets(connection, exports=False) if each.id > removed.id)
        if any((other.table, other.round) == (sheet.table, sheet.round) for other in later):
            raise UserError("A later sheet of that table is in force, so nothing was undone; bring this one in again.")
        set_in_force(connection, removed, True)
