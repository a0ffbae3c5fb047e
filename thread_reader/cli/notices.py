"""The command that shows which posts open and close the rounds."""

import typer

from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, PlainFormat, PlainFormatOption, open_game

app = typer.Typer()


@app.command()
def notices(form: PlainFormatOption = PlainFormat.TEXT, config: ConfigOption = None) -> None:
    """List the posts that open and close the rounds, so that you can overrule one."""
    from dataclasses import asdict

    from reports.formats.render import as_json
    from thread_reader.stored_pages.notices import listed_notices, round_to_rule_in

    snapshot = open_game(config).snapshot()
    found, when = listed_notices(snapshot), snapshot.game.setup.when
    if form is PlainFormat.JSON:
        show(as_json({"notices": [asdict(notice) for notice in found]}))
    elif not found:
        show("No post by a GM reads as a notice.\n")
    else:
        for notice in found:
            ruled = f", by ruling {notice.ruling}" if notice.ruling else ""
            show(f"{notice.code}  {notice.taken_for}{ruled}. {notice.author}, {when(notice.at)}: “{notice.words}”\n")
        inform(
            "To say that a post does so, or does not: "
            f"thread-reader ruling answer CODE yes|no --round {round_to_rule_in(snapshot)} --reason WHY"
        )
