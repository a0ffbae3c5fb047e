"""Commands for the organizations that the GM plays, and for their requests."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thread_reader.cli.console import show
from thread_reader.cli.options import ConfigOption, PlainFormatOption, RoundOption, open_game
from thread_reader.cli.rulings import ruling_command

if TYPE_CHECKING:
    from engine.rulings import Ruling
    from thread_reader.rulings import RulingMaker

app, ruling_app = typer.Typer(), typer.Typer()


@app.command()
def organizations(round_: RoundOption = None, form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """Show the organizations, with their holdings, benefits and requests."""
    from reports.formats.render import render
    from thread_reader.rulings.organizations import show_organizations

    show(render("organizations", show_organizations(open_game(config).snapshot(), round_), form))


@ruling_app.command()
@ruling_command
def request(
    maker: "RulingMaker",
    name: Annotated[str, typer.Argument(help="Some words of its name, as `organizations` shows it.")],
    outcome: Annotated[
        Literal["met", "met-and-open", "failed", "withdrawn"],
        typer.Argument(help="Met pays the reward, met-and-open also leaves it to others, failed takes the penalty."),
    ],
    realm: Annotated[str | None, typer.Option(help="The realm that has met or failed it.")] = None,
) -> "Ruling":
    """Pay the reward of an organization's request, take its penalty, or withdraw it."""
    return maker.request(name, outcome, realm)
