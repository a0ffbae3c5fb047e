"""The commands that write what the players are given: their site and their tables."""

from pathlib import Path
from typing import Annotated

import typer

from thread_reader.cli.console import inform, show, spinner
from thread_reader.cli.options import ConfigOption, OutputOption, open_game
from thread_reader.files import write_bytes

app = typer.Typer()


@app.command()
def publish(
    target: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write it. Your own files there stay.")],
    config: ConfigOption = None,
) -> None:
    """Write the players' site as plain files, with no secret in them."""
    from thread_reader.site import publishing

    folder, target = open_game(config), target.expanduser()
    with spinner("Judging the posts") as progress:
        count = publishing.publish(folder, folder.snapshot(), target, progress)
    inform(f"Wrote {count} files. Open {target / 'index.html'}, or put the whole folder on a web host.")


@app.command()
def tables(
    names: Annotated[list[str] | None, typer.Option("--table", help="Only this table; may be repeated.")] = None,
    round_: Annotated[
        int | None, typer.Option("--round", min=0, help="As this finalized round left them, and not as they are now.")
    ] = None,
    output: OutputOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the players' tables as BBCode, or with an --output of .xlsx or .csv for a public spreadsheet."""
    from thread_reader.site.tables import players_tables, tables_bbcode, tables_csv, tables_workbook

    found = players_tables(open_game(config).snapshot(), round_, names or ())
    if output is None or output.suffix.lower() not in (".xlsx", ".csv"):
        show(tables_bbcode(found), output)
    else:
        write_bytes(output, tables_workbook(found) if output.suffix.lower() == ".xlsx" else tables_csv(found))
        inform(f"Wrote {output}.")
