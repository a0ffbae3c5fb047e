"""The first two commands that a newcomer runs."""

from pathlib import Path
from typing import Annotated

import typer

from thread_reader.cli.shared import ConfigOption, SeenAtOption, config_path, show, tell

app = typer.Typer()


@app.command()
def demo(
    keep: Annotated[
        Path | None, typer.Option(help="Keep the game in this new folder, to try the other commands on.")
    ] = None,
    rules: Annotated[str, typer.Option(help="The rule pack whose game to run.")] = "mw-alpha",
) -> None:
    """Run a small made-up game, offline."""
    from thread_reader.demo import demo_folder, play

    with demo_folder(keep) as home:
        for text in play(home, rules):
            show(text)
    tell(
        f"The game is in {keep}. Try: thread-reader summary --config {keep}"
        if keep
        else "To set up your own game, run: thread-reader init"
    )


@app.command()
def init(
    context: typer.Context,
    source: Annotated[
        str | None, typer.Argument(metavar="[URL or PAGE]", help="The action thread's address, or saved pages of it.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The game's name.")] = None,
    gm: Annotated[list[str] | None, typer.Option(help="A GM's forum name. Repeat it for several.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Like America/Chicago.")] = None,
    rules: Annotated[str, typer.Option(help="The rule pack.")] = "mw-alpha",
    dice: Annotated[str | None, typer.Option(help="The dice thread's address.")] = None,
    first_round: Annotated[int | None, typer.Option(min=1, help="The round to start from.")] = None,
    player: Annotated[list[str] | None, typer.Option(help="Someone who still plays. Repeat it for each.")] = None,
    fetch: Annotated[bool, typer.Option("--fetch/--no-fetch", help="Read the thread from the forum now.")] = True,
    seen_at: SeenAtOption = None,
    config: ConfigOption = None,
) -> None:
    """Write a config.toml from a few questions."""
    from thread_reader.cli.interview import Answers, interview

    interview(
        config_path(context, config),
        Answers(source, name, gm, timezone, rules, dice, first_round, player, fetch, seen_at),
    )
