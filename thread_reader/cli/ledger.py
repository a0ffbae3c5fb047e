"""Commands for the GM's tables."""

from pathlib import Path
from typing import Annotated

import typer

from engine.tables import REALMS
from thread_reader.cli.shared import ConfigOption, OutputOption, count, open_game, show, tell
from thread_reader.errors import UsageError, UserError

app = typer.Typer(help="Bring in or write out the table of players, realms, titles and scores.", no_args_is_help=True)


@app.command("import")
def import_(
    context: typer.Context,
    sheet: Annotated[Path, typer.Argument(help="A CSV or XLSX file.")],
    round_: Annotated[int, typer.Option("--round", min=1, help="The table is as this round opens.")],
    config: ConfigOption = None,
) -> None:
    """Store the table as it stands when a round opens."""
    from engine.sheets import Sheet
    from thread_reader.importing.sheets import read_sheet
    from thread_reader.store.sheets import store_sheet

    folder = open_game(context, config)
    game = folder.snapshot().game
    read = read_sheet(sheet, game.setup.pack)
    with folder.database.writing() as connection:
        store_sheet(connection, Sheet(round_, sheet.name, REALMS, read.rows))
    tell(f"Stored {count(len(read.rows), 'player')}, as round {round_} opens.")
    if game.histories and round_ > game.rounds[-1].number + 1:
        tell(f"The latest stored round is {game.rounds[-1].number}, so this sheet has no effect yet.")
    if read.ignored_columns:
        tell(f"These columns were not used: {', '.join(read.ignored_columns)}.")
    if game.histories and (unseen := [p for row in read.rows if not game.members.has_posted(p := str(row["player"]))]):
        tell(f"No stored post is by {', '.join(unseen)}; check that the sheet spells them as the forum does.")


@app.command()
def export(
    context: typer.Context,
    round_: Annotated[
        int | None, typer.Option("--round", min=1, help="By default, the latest round.", show_default=False)
    ] = None,
    output: OutputOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the table as CSV, as it stands when a round opens."""
    from thread_reader.importing.sheets import sheet_text

    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UsageError("The table is written as CSV, which spreadsheets open; end the file's name in .csv.")
    game = open_game(context, config).snapshot().game
    number = round_ or max((game.rounds[-1].number, *(sheet.round for sheet in game.setup.sheets)))
    if not (ledger := game.ledger_at(number)).rows(REALMS):
        raise UserError(
            f"Nothing is known of the realms as round {number} opens; import a sheet, or try --round {number + 1}."
        )
    show(sheet_text(ledger), output)
