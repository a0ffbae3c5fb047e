"""Commands for the GM's tables."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grammar.inflection import counted
from thread_reader.cli.console import MOST_LISTED, ask, bullets, inform, read_text, show
from thread_reader.cli.options import AfterOption, ConfigOption, OutputOption, PlainFormatOption, open_game
from thread_reader.errors import UsageError, UserError
from thread_reader.files import read_bytes, write_bytes

if TYPE_CHECKING:
    from thread_reader.spreadsheets.importing import CellDifference, Plan
    from thread_reader.spreadsheets.planning import Side, TablePlan

app = typer.Typer(help="Bring in, look at or write out the game's tables.", no_args_is_help=True)


LatestRound = Annotated[int | None, typer.Option("--round", min=1, help="By default, the latest round.")]
TableOption = Annotated[str | None, typer.Option("--table", help="Like realms or regions.")]


def _column_matches(options: Sequence[str]) -> dict[str, str]:
    """Reads the --column options into our column for each of the GM's headings."""
    parts = [option.rpartition("=") for option in options]
    if not all(theirs.strip() for theirs, _, _ in parts):
        raise UsageError('Write --column as "Your heading=Our column", or as "Your heading=" to leave a column out.')
    return {theirs.strip(): ours.strip() for theirs, _, ours in parts}


def _row_count(table: "TablePlan") -> str:
    from engine.rules.table_schema import REALMS

    number = len(table.read.rows)
    return counted(number, "player") if table.table.id == REALMS else f"{counted(number, 'row')} of {table.table.name}"


def _preview(plan: "Plan") -> str:
    changes = [f"{c.table}, {c.row}, {c.column}: {c.ledger} -> {c.sheet}" for c in plan.changes]
    return (
        bullets(f"Read, as round {plan.round} opens", [_row_count(table) for table in plan.tables])
        + (bullets("Would change", changes) or "No value would change unasked.\n")
        + bullets("Changed on both sides, so you would be asked", plan.conflicts)
        + bullets("Not updated in the sheet, so the ledger's value would stand", plan.behind)
    )


def _ask_side(conflict: "CellDifference") -> "Side":
    inform(str(conflict))
    while answer := ask("Keep which: sheet or ledger? (Enter stops)").casefold():
        if "sheet".startswith(answer) or "ledger".startswith(answer):
            return "sheet" if answer[0] == "s" else "ledger"
    raise UserError("Stopped; nothing was stored.")


@app.command("import")
def import_(
    sheet: Annotated[Path, typer.Argument(help="A CSV or XLSX file, or - to paste cells.")],
    round_: Annotated[int, typer.Option("--round", min=1, help="The tables are as this round opens.")],
    table: TableOption = None,
    column: Annotated[list[str] | None, typer.Option(help='Like "Gold=Treasure". It is remembered.')] = None,
    whole: Annotated[
        bool | None, typer.Option("--whole/--part", help="All of a table's rows, or some. A file is whole by default.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show what would change, and store nothing.")] = False,
    prefer: Annotated[
        Literal["sheet", "ledger"] | None,
        typer.Option(case_sensitive=False, help="Which to keep where both changed a value."),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Store tables as they stand when a round opens."""
    from thread_reader.spreadsheets.grids import MAX_SHEET, PASTED_CELLS
    from thread_reader.spreadsheets.importing import plan_import, store_plan
    from thread_reader.spreadsheets.recognising import SheetInput

    folder, matches, pasted = open_game(config), _column_matches(column or ()), str(sheet) == "-"
    if pasted and sys.stdin.isatty():
        inform("Paste the cells, then on a new line press Ctrl+D (on Windows, Ctrl+Z and Enter).")
    data = read_text("-") if pasted else read_bytes(sheet, MAX_SHEET)
    name = PASTED_CELLS if pasted else sheet.name
    offer = SheetInput(data, name, table, matches, None if whole is None else "whole" if whole else "part")
    plan = plan_import(folder, offer, round_)
    for note in plan.notes:
        inform(note)
    if plan.has_results:
        inform(
            f"These values look like those after round {round_}'s results, which would then count twice. "
            f"If so, they belong to --round {round_ + 1}."
        )
    if preview:
        show(_preview(plan))
        return
    to_settle = plan.conflicts if prefer or sys.stdin.isatty() else ()
    choices = {conflict.id: prefer or _ask_side(conflict) for conflict in to_settle}
    for stored, number in zip(plan.tables, store_plan(folder, plan, choices), strict=True):
        replaced = "".join(f" It replaces sheet {each.id}." for each in stored.replaces)
        inform(f"Stored {_row_count(stored)}, as round {round_} opens. This is sheet {number}.{replaced}")
    if not plan.tables:
        inform("The sheet holds only what the ledger already has, so nothing was stored.")
    if plan.behind:
        title = "These cells are not updated in the sheet, so the ledger's values stand"
        inform(bullets(title, plan.behind, MOST_LISTED) + "If the sheet is right, use `thread-reader ruling ledger`.")


@app.command()
def export(
    round_: LatestRound = None,
    after: AfterOption = False,
    table: TableOption = None,
    every: Annotated[bool, typer.Option("--all", help="Every table, as a workbook has by default.")] = False,
    own_layout: Annotated[bool, typer.Option("--own-layout", help="Laid out like the sheet you imported.")] = False,
    changes: Annotated[bool, typer.Option("--changes", help="Only what differs from your sheets.")] = False,
    paste: Annotated[bool, typer.Option("--paste", help="Tab separated, to paste into a spreadsheet.")] = False,
    output: OutputOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the realms, or other tables, as CSV or XLSX."""
    from engine.rules.table_schema import REALMS
    from thread_reader.spreadsheets.exporting import export_tables, formula_warnings, note_export

    suffix = output.suffix.lower() if output else ""
    if suffix in (".xls", ".ods"):
        raise UsageError("Tables are written as XLSX or CSV, which spreadsheets open; end the name in .xlsx or .csv.")
    if table and every:
        raise UsageError("Give --table or --all, not both.")
    folder = open_game(config)
    tables = [table] if table else None if every or changes or suffix == ".xlsx" else [REALMS]
    made = export_tables(folder, tables, round_, after, own_layout, changes)
    if output and suffix == ".xlsx":
        write_bytes(output, made.workbook())
        inform(f"Wrote {output}.")
    else:
        show(made.text("\t" if paste or suffix == ".tsv" else ","), output)
    note_export(folder, made)
    for warning in formula_warnings(folder, made) if own_layout else ():
        inform(warning)


@app.command("show")
def show_(
    table: Annotated[str | None, typer.Argument(help="By default, every table.")] = None,
    round_: LatestRound = None,
    after: AfterOption = False,
    form: PlainFormatOption = "text",
    config: ConfigOption = None,
) -> None:
    """Show the tables, and what set each value."""
    from reports.formats.render import render
    from thread_reader.spreadsheets.views import show_tables

    show(render("ledger", show_tables(open_game(config).snapshot(), table, round_, after), form))


@app.command()
def history(
    table: Annotated[str, typer.Argument(help="Like realms or regions.")],
    words: Annotated[
        list[str], typer.Argument(metavar="KEY [COLUMN]", help="The row's name, or its two names, and a column.")
    ],
    round_: LatestRound = None,
    form: PlainFormatOption = "text",
    config: ConfigOption = None,
) -> None:
    """Show each value that a row has had, up to the round's results, and what set it."""
    from reports.formats.render import render
    from thread_reader.spreadsheets.cells import table_called
    from thread_reader.spreadsheets.views import show_history, shown_round

    snapshot = open_game(config).snapshot()
    number, after = shown_round(snapshot, round_)
    keys = table_called(snapshot.game.setup.pack_for(number).tables, table).keys
    report = show_history(snapshot, table, words[:keys], " ".join(words[keys:]) or None, number, after)
    show(render("ledger_history", report, form, snapshot.game.setup.when))


@app.command()
def sheets(config: ConfigOption = None) -> None:
    """List the sheets in force."""
    from thread_reader.spreadsheets.importing import stored_sheets

    lines = [
        f"Sheet {each.id}: {each.sheet.table} for round {each.sheet.round}, "
        f"{counted(len(each.sheet.rows), 'row')} from {each.sheet.name}{'' if each.sheet.whole else ' (a part)'}\n"
        for each in stored_sheets(open_game(config))
    ]
    show("".join(lines) or "No sheet is stored.\n")


@app.command()
def remove(
    number: Annotated[int, typer.Argument(help="As `ledger sheets` gives it.")], config: ConfigOption = None
) -> None:
    """Take a sheet back."""
    from thread_reader.spreadsheets.importing import remove_sheet

    removed = remove_sheet(open_game(config), number)
    restored = "".join(f" Sheet {each} is in force again." for each in removed.replaces)
    inform(f"Took back sheet {number}, {removed.sheet.table} for round {removed.sheet.round}.{restored}")
