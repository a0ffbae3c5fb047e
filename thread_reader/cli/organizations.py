"""Commands for the organizations that the GM plays, and for their requests."""

from typing import Annotated, Literal

import typer

from thread_reader.cli.console import show
from thread_reader.cli.options import ConfigOption, GmOption, PlainFormatOption, RoundOption, open_game
from thread_reader.cli.rulings import Reason, make_ruling

app, ruling_app = typer.Typer(), typer.Typer()


@app.command()
def organizations(round_: RoundOption = None, form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """Show the organizations, with their holdings, benefits and requests."""
    from reports.formats.render import render
    from thread_reader.rulings.organizations import show_organizations

    show(render("organizations", show_organizations(open_game(config).snapshot(), round_), form))


@ruling_app.command()
def request(
    name: Annotated[str, typer.Argument(help="Some words of its name, as `organizations` shows it.")],
    outcome: Annotated[
        Literal["met", "met-and-open", "failed", "withdrawn"],
        typer.Argument(help="Met pays the reward, met-and-open also leaves it to others, failed takes the penalty."),
    ],
    reason: Reason,
    realm: Annotated[str | None, typer.Option(help="The realm that has met or failed it.")] = None,
    gm: GmOption = None,
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Pay the reward of an organization's request, take its penalty, or withdraw it."""
    make_ruling(config, round_, gm, reason, lambda maker: maker.request(name, outcome, realm))
