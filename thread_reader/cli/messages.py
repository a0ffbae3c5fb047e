"""Commands for messages to players."""

from typing import Annotated

import typer

from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, PlainFormatOption, open_game
from thread_reader.errors import UserError

app = typer.Typer()


@app.command()
def send(
    preview: Annotated[bool, typer.Option("--preview", help="Show what would go to whom, and send nothing.")] = False,
    form: PlainFormatOption = "text",
    config: ConfigOption = None,
) -> None:
    """Send players the notes, all-clears and reminders that are due."""
    from reports.formats.render import render
    from thread_reader.messages import outbox

    folder = open_game(config)
    snapshot = folder.snapshot()
    if preview:
        show(render("outbox", outbox.preview(folder, snapshot), form, snapshot.game.setup.when))
        return
    attempts = outbox.send_now(folder, snapshot)
    show(render("sent", {"messages": attempts}, form, snapshot.game.setup.when))
    for draft in outbox.preview(folder, snapshot).messages:
        if draft.waits_for:
            inform(f"The {draft.kind} to {draft.player} was held back. {draft.waits_for}")
    if failed := [attempt.player for attempt in attempts if attempt.outcome == "failed"]:
        raise UserError(
            f"Nothing got through to {', '.join(failed)}; check [messages] in the config, and your connection."
        )


@app.command()
def sent(
    round_: Annotated[int | None, typer.Option("--round", min=0, help="By default, every round.")] = None,
    form: PlainFormatOption = "text",
    config: ConfigOption = None,
) -> None:
    """List the messages sent to players, and those that failed."""
    from reports.formats.render import render
    from thread_reader.messages.outbox import message_log

    folder = open_game(config)
    show(render("sent", {"messages": message_log(folder, round_)}, form, folder.snapshot().game.setup.when))


@app.command("test-message")
def test_message(
    player: Annotated[str, typer.Argument(help="The player's forum name.")], config: ConfigOption = None
) -> None:
    """Send a trial message to one player."""
    from thread_reader.messages.outbox import send_test

    inform(f"Sent to {player}'s {send_test(open_game(config).snapshot(), player)}.")
