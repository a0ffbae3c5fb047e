"""The first commands that a newcomer runs."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from engine.packs import DEFAULT_PACK
from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, OpenOption, SeenAtOption, config_path

app = typer.Typer()


PortOption = Annotated[int | None, typer.Option(min=0, max=65535, help="By default 8642, or else a free one.")]


def _serve(path: Path, port: int | None, watch: bool, browser: bool, share: str | None = None) -> None:
    from thread_reader.web.server import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve(path, port, watch, browser, inform, share)


@app.command()
def serve(
    port: PortOption = None,
    watch: Annotated[bool, typer.Option("--watch/--no-watch", help="Also poll the forum and send messages.")] = True,
    browser: OpenOption = True,
    share: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The https:// address of your tunnel or proxy. Players get /public/, and GMs sign in."
        ),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Open the GM's desk in your browser. In an empty folder, it sets a game up."""
    _serve(config_path(config), port, watch, browser, share)


@app.command()
def demo(
    keep: Annotated[
        Path | None, typer.Option(help="Keep the game in this new folder, to try the other commands on.")
    ] = None,
    rules: Annotated[str, typer.Option(help="The rule pack whose game to run.")] = DEFAULT_PACK,
    desk: Annotated[
        bool, typer.Option("--desk", help="Open the game on the desk, with its last round to close.")
    ] = False,
    port: PortOption = None,
    browser: OpenOption = True,
) -> None:
    """Run a small made-up game, offline, and show parts of its reports."""
    from thread_reader.demo import demo_folder, play

    with demo_folder(keep) as home:
        for text in play(home, rules, desk, to_the_end=bool(keep)):
            show(text)
        if desk:
            _serve(home / "config.toml", port, False, browser)
            return
    pack = f" --rules {rules}" if rules != DEFAULT_PACK else ""
    inform(f"The rest is on the desk, in your browser:  thread-reader demo --desk{pack}")
    inform("There you can close a round yourself, and write the players' site from the Site page.")
    if keep:
        inform(f'To read a whole report of this game:       thread-reader summary --config "{keep}"')
    inform("To set up your own game:                   thread-reader serve")


@app.command()
def init(
    source: Annotated[
        str | None, typer.Argument(metavar="[URL or PAGE]", help="The action thread's address, or saved pages of it.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The game's name.")] = None,
    gm: Annotated[list[str] | None, typer.Option(help="A GM's forum name. Repeat it for several.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Like America/Chicago.")] = None,
    rules: Annotated[str, typer.Option(help="The rule pack.")] = DEFAULT_PACK,
    dice: Annotated[str | None, typer.Option(help="The dice thread's address.")] = None,
    first_round: Annotated[int | None, typer.Option(min=1, help="The round to start from.")] = None,
    player: Annotated[list[str] | None, typer.Option(help="Someone who still plays. Repeat it for each.")] = None,
    fetch: Annotated[bool, typer.Option("--fetch/--no-fetch", help="Read the thread from the forum now.")] = True,
    seen_at: SeenAtOption = None,
    config: ConfigOption = None,
) -> None:
    """Write a config.toml from a few questions."""
    from thread_reader.cli.interview import InitOptions, interview

    given = InitOptions(source, name, gm, timezone, rules, dice, first_round, player, fetch, seen_at)
    interview(config_path(config), given)
