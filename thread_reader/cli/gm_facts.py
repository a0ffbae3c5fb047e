"""Commands that enter what no post says: secrets, finds, modifiers, values and who plays."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thread_reader.cli.console import read_text
from thread_reader.cli.options import AfterOption
from thread_reader.cli.rulings import OnlyPlayer, Player, ruling_command
from thread_reader.errors import UsageError

if TYPE_CHECKING:
    from engine.rulings import Ruling
    from thread_reader.rulings import RulingMaker

app = typer.Typer()
New = Annotated[bool, typer.Option("--new", help="Accept a row or a holder that the ledger does not have yet.")]


def _values(pairs: list[str] | None, needs: str) -> dict[str, str]:
    if odd := [pair for pair in pairs or () if "=" not in pair]:
        raise UsageError(f"“{odd[0]}” needs {needs}.")
    return dict(pair.split("=", 1) for pair in pairs or ())


@app.command("hand-over")
@ruling_command
def hand_over(
    maker: "RulingMaker",
    player: Player,
    member: Annotated[str, typer.Argument(help="The forum name of the member who takes it over.")],
) -> "Ruling":
    """Hand a realm to another member, as a round opens."""
    return maker.hand_over(player, member)


@app.command()
@ruling_command
def retire(maker: "RulingMaker", player: Player) -> "Ruling":
    """Take a realm out of play, as a round opens."""
    return maker.retire(player)


@app.command()
@ruling_command
def secret(
    maker: "RulingMaker",
    player: Player,
    meant: Annotated[
        str | None, typer.Argument(help='The action, like "Raid TP 1 in 9 - 13", or - for standard input.')
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Take the player's whole message from this file.")] = None,
    on: Annotated[int | None, typer.Option("--on", help="The action's number, if several are secret.")] = None,
) -> "Ruling":
    """Enter what a secret action is, from its line or the player's whole message."""
    if (meant is None) == (file is None):
        raise UsageError('Give either the action, like "Raid TP 1 in 9", or --file with the message.')
    text = read_text(str(file or "-")) if meant in (None, "-") else str(meant)
    return maker.secret(player, text, on)


@app.command()
@ruling_command
def modifier(
    maker: "RulingMaker",
    name: Annotated[str, typer.Argument(help='As the sums will show it, like "Hard winter".')],
    value: Annotated[int, typer.Option("--value", help="Like 2 or -1.")],
    on: Annotated[
        str, typer.Option("--on", help='Like "Buyout", "resist Raid", "Diplomacy", "battle", "maneuvering" or "duel".')
    ] = "all",
    region: Annotated[str | None, typer.Option(help="Only in this region.")] = None,
    player: OnlyPlayer = None,
) -> "Ruling":
    """Add a bonus or a penalty to rolls, for one round."""
    return maker.modifier(name, value, on, region, player)


@app.command()
@ruling_command
def found(
    maker: "RulingMaker",
    player: Player,
    action: Annotated[int, typer.Argument(help="The exploring action's number.")],
    region: Annotated[str, typer.Argument(help="The region that it finds.")],
    cells: Annotated[
        list[str] | None, typer.Option("--set", help="A value of the region, like resource=Salt. May be repeated.")
    ] = None,
    text: Annotated[str, typer.Option(help="Words for the closer.", show_default=False)] = "",
    new: New = False,
) -> "Ruling":
    """Enter what an exploration found."""
    values = _values(cells, "a column and a value, like --set resource=Salt")
    return maker.found(player, action, region, values, text, new)


@app.command()
@ruling_command
def army(
    maker: "RulingMaker",
    player: Player,
    region: Annotated[str, typer.Argument(help="The army's region, by number or name.")],
    terms: Annotated[
        list[str] | None,
        typer.Option("--set", help="Like units=3, commander=Brenn, route=9,10, duel=refuses or side=defends."),
    ] = None,
    on: Annotated[int | None, typer.Option("--on", help="The action's number, if several have an army there.")] = None,
) -> "Ruling":
    """Correct an army that `fronts` shows. Repeat --set for each thing to change."""
    values = _values(terms, "a name and a value, like --set units=3")
    return maker.army(player, region, values, on)


@app.command()
@ruling_command
def ledger(
    maker: "RulingMaker",
    table: Annotated[str, typer.Argument(help="Like realms or regions.")],
    row: Annotated[list[str], typer.Argument(help="The row's name. A reputation or a project takes two.")],
    column: Annotated[str, typer.Argument(help="Like treasure or owner.")],
    value: Annotated[str | None, typer.Option("--set", help="The new value, as in a sheet.")] = None,
    add: Annotated[int | None, typer.Option("--add", help="Add this to a number, like 2 or -1.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Make the value unknown.")] = False,
    after: AfterOption = False,
    new: New = False,
) -> "Ruling":
    """Set, add to or clear one value in the ledger."""
    if (value is not None) + (add is not None) + clear != 1:
        raise UsageError("Give one of --set, --add and --clear.")
    change = value if add is None else add
    return maker.ledger(table, row, column, change, after, new)


@app.command()
@ruling_command
def answer(
    maker: "RulingMaker",
    code: Annotated[str, typer.Argument(help="The question's five letters, as the summary shows them.")],
    option: Annotated[str, typer.Argument(help="One of its options.")],
) -> "Ruling":
    """Answer a question that the rules leave to you."""
    return maker.answer(code, option)
