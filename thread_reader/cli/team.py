"""Who may sign in to a shared desk."""

from typing import Annotated

import typer

from thread_reader.cli.console import inform, show
from thread_reader.cli.options import ConfigOption, config_path

app = typer.Typer(help="Invite and revoke the GMs of a shared desk.", no_args_is_help=True)

GmArgument = Annotated[str, typer.Argument(help="The GM's forum name.")]


@app.command()
def invite(gm: GmArgument, config: ConfigOption = None) -> None:
    """Print a link that signs one browser in as this GM."""
    from thread_reader.sharing.team import LINK_TERMS, Team

    show(f"{Team(config_path(config)).invite(gm)}\n")
    inform(f"Send this link to {gm} in private. {LINK_TERMS}")


@app.command()
def revoke(gm: GmArgument, config: ConfigOption = None) -> None:
    """Sign a GM out everywhere, at once."""
    from thread_reader.sharing.team import Team

    show(f"{Team(config_path(config)).revoke(gm)}\n")


@app.command("list")
def list_(config: ConfigOption = None) -> None:
    """Show who is signed in, and the unused links."""
    from thread_reader.config.settings import load_config
    from thread_reader.sharing.team import Team, describe

    zone = load_config(path := config_path(config)).zone
    for gm, sign_ins in Team(path).members().items():
        lines = [describe(each, lambda at: f"{at.astimezone(zone):%Y-%m-%d %H:%M %Z}") for each in sign_ins]
        show("".join(f"{gm}: {line}.\n" for line in lines or ["Not signed in"]))
