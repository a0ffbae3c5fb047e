"""Commands that poll the forum, and look after the watcher and what it stores."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from grammar.inflection import counted
from thread_reader.cli.console import inform, show, spinner
from thread_reader.cli.options import ConfigOption, PlainFormatOption, open_game
from thread_reader.errors import UsageError, UserError

app = typer.Typer()


@app.command()
def poll(config: ConfigOption = None) -> None:
    """Fetch the threads once."""
    from thread_reader.fetching import polling

    folder = open_game(config)
    with spinner("Polling") as progress:
        polled = polling.poll(folder, progress)
    if polled.as_guest:
        inform(polling.AS_GUEST)
    inform(f"Read {counted(polled.pages, 'page')}, with {counted(polled.new_versions, 'new or changed post')}.")


@app.command()
def watch(config: ConfigOption = None) -> None:
    """Keep fetching on a schedule, and send alerts and messages."""
    from thread_reader.watcher import running
    from thread_reader.watcher.watch import HEARTBEAT, Watcher

    folder = open_game(config)
    watcher = Watcher(
        folder, lambda text: inform(f"{folder.clock().astimezone(folder.config.zone):%d %b %H:%M}  {text}")
    )
    drop = folder.config.folder / folder.config.polling.drop_folder
    drop.mkdir(parents=True, exist_ok=True)
    inform(f"Watching {folder.config.game.name}. Pages saved into {drop} are imported too. Press Ctrl+C to stop.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        running.watch(watcher)
    except KeyboardInterrupt:
        folder.notes.drop(HEARTBEAT)
        inform("Stopped.")


@app.command()
def status(form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """Show the last poll, the next one, and whether the close is covered."""
    from reports.formats.render import render
    from thread_reader.watcher.status import watcher_status

    folder = open_game(config)
    snapshot = folder.snapshot()
    report, when = watcher_status(folder, snapshot), snapshot.game.setup.when
    show(render("status", report, form, when))
    if form == "text" and report["messages"].enabled:
        show("\n" + render("deliveries", report["messages"], form, when))


@app.command("test-alert")
def test_alert(config: ConfigOption = None) -> None:
    """Send a trial message to each alert address."""
    from thread_reader.watcher.alerts import Sender

    settings = open_game(config).config.settings
    if not settings.alerts.urls:
        raise UsageError("There is no address to alert; add `urls` under [alerts] in the config.")
    delivered = Sender(settings.alerts.urls).test(settings.game.name)
    if failed := [str(number) for number, sent in enumerate(delivered, 1) if not sent]:
        raise UserError(
            f"The message did not get through to address {' and '.join(failed)} under [alerts]; "
            "check it, and your connection."
        )
    inform("Sent.")


@app.command()
def backup(
    file: Annotated[Path | None, typer.Argument(help="By default, a dated file in the backups folder.")] = None,
    config: ConfigOption = None,
) -> None:
    """Write a consistent copy of the game's database."""
    show(f"{open_game(config).back_up(file)}\n")
