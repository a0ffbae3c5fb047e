"""Commands that poll the forum, and look after the watcher and what it stores."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from thread_reader.cli import messages
from thread_reader.cli.shared import ConfigOption, PlainFormat, PlainFormatOption, count, open_game, show, tell, working
from thread_reader.errors import UsageError, UserError

app = typer.Typer()
app.add_typer(messages.app)


@app.command()
def poll(context: typer.Context, config: ConfigOption = None) -> None:
    """Fetch the threads once."""
    from thread_reader.fetching import polling

    folder = open_game(context, config)
    with working("Polling") as progress:
        haul = polling.poll(folder, progress)
    if haul.as_guest:
        tell(polling.AS_GUEST)
    tell(f"Read {count(haul.pages, 'page')}, with {count(haul.new_versions, 'new or changed post')}.")


@app.command()
def watch(context: typer.Context, config: ConfigOption = None) -> None:
    """Keep fetching on a schedule, and send alerts and messages."""
    from thread_reader.watcher import running
    from thread_reader.watcher.watch import HEARTBEAT, Watcher

    folder = open_game(context, config)
    watcher = Watcher(folder, lambda text: tell(f"{folder.clock().astimezone(folder.config.zone):%d %b %H:%M}  {text}"))
    drop = folder.config.folder / folder.config.polling.drop_folder
    drop.mkdir(parents=True, exist_ok=True)
    tell(f"Watching {folder.config.game.name}. Pages saved into {drop} are imported too. Press Ctrl+C to stop.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        running.watch(watcher)
    except KeyboardInterrupt:
        folder.notes.drop(HEARTBEAT)
        tell("Stopped.")


@app.command()
def status(context: typer.Context, form: PlainFormatOption = PlainFormat.TEXT, config: ConfigOption = None) -> None:
    """Show the last poll, the next one, and whether the close is covered."""
    from reports.formats.render import render
    from thread_reader.watcher.status import status as health

    folder = open_game(context, config)
    snapshot = folder.snapshot()
    report, when = health(folder, snapshot), snapshot.game.setup.when
    show(render("status", report, form, when))
    if form is PlainFormat.TEXT and report["messages"].enabled:
        show("\n" + render("deliveries", report["messages"], form, when))


@app.command("test-alert")
def test_alert(context: typer.Context, config: ConfigOption = None) -> None:
    """Send a trial message to each alert address."""
    from thread_reader.watcher.alerts import Sender

    settings = open_game(context, config).config.settings
    if not settings.alerts.urls:
        raise UsageError("There is no address to alert; add `urls` under [alerts] in the config.")
    failed = [
        str(number) for number, sent in enumerate(Sender(settings.alerts.urls).test(settings.game.name), 1) if not sent
    ]
    if failed:
        raise UserError(
            f"The message did not get through to address {' and '.join(failed)} under [alerts]; "
            "check it, and your connection."
        )
    tell("Sent.")


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="By default, a dated file in the backups folder.", show_default=False)
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Write a consistent copy of the game's database."""
    from thread_reader.backups import back_up

    show(f"{back_up(open_game(context, config), file)}\n")
