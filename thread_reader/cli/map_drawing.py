"""Commands that draw the map, and that choose its colours and its fog."""

from pathlib import Path
from typing import Annotated

import typer

from grammar.inflection import counted
from thread_reader.cli.console import inform, spinner
from thread_reader.cli.options import ConfigOption, GmOption, RoundOption, open_game
from thread_reader.cli.rulings import report_ruling
from thread_reader.errors import UsageError
from thread_reader.files import write_bytes

app = typer.Typer()

ThemeOption = Annotated[
    str,
    typer.Option("--by", help="What colours the regions: owner, faith, resource, unrest, or a column that you added."),
]


@app.command()
def draw(
    theme: ThemeOption = "owner",
    output: Annotated[Path | None, typer.Option(help='A PNG file; by default like "round 4 owner.png".')] = None,
    round_: RoundOption = None,
    private: Annotated[bool, typer.Option("--private", help="Your own map, with no fog and every secret.")] = False,
    config: ConfigOption = None,
) -> None:
    """Draw the players' map of a round."""
    from thread_reader.maps.drawing.picture import draw_map, is_own_picture
    from thread_reader.maps.views import round_map

    if output and output.suffix.lower() != ".png":
        raise UsageError(f"The map is a PNG picture; give {output} a name that ends in .png.")
    folder = open_game(config)
    if output and is_own_picture(folder, output):
        raise UsageError(f"{output} is the picture that you brought in; choose another name, so that it is not lost.")
    with spinner("Drawing the map"):
        drawn = round_map(folder.snapshot(), round_, theme, private)
        write_bytes(output := output or Path(drawn.file_name), draw_map(folder, drawn))
    inform(f"Wrote {output}: {drawn.title.lower()}{', for you alone' if private else ''}.")
    if drawn.unlisted:
        inform(
            f"The fog covers {counted(len(drawn.unlisted), 'region')} of which the Regions table says nothing. "
            "If the players know them all, run `thread-reader map explored --unlisted`."
        )


@app.command()
def colour(
    name: Annotated[str, typer.Argument(help="A realm, or with --by a faith, a resource or a state of unrest.")],
    chosen: Annotated[
        str, typer.Argument(metavar="COLOUR", help="A name like crimson, a code like dc143c, or `usual`.")
    ],
    theme: ThemeOption = "owner",
    round_: RoundOption = None,
    config: ConfigOption = None,
) -> None:
    """Choose a colour on the map, for every round."""
    from thread_reader.maps.colours import choose_colour
    from thread_reader.maps.views import round_map

    folder, is_usual = open_game(config), chosen.casefold() == "usual"
    value = choose_colour(folder, round_map(folder.snapshot(), round_, theme).view, name, None if is_usual else chosen)
    inform(f"{value} is now drawn in {'its usual colour' if is_usual else chosen}.")


@app.command()
def explored(
    regions: Annotated[list[str] | None, typer.Argument(help="Their numbers.")] = None,
    hide: Annotated[bool, typer.Option("--no", help="Put them under fog instead.")] = False,
    unlisted: Annotated[bool, typer.Option("--unlisted", help="All that the Regions table says nothing of.")] = False,
    round_: RoundOption = None,
    gm: GmOption = None,
    config: ConfigOption = None,
) -> None:
    """Mark regions as explored, so that the players see them."""
    from thread_reader.maps.fog import mark_explored, round_to_change, show_unlisted
    from thread_reader.maps.views import round_map
    from thread_reader.rulings import RulingMaker

    if bool(regions) == unlisted or (unlisted and hide):
        raise UsageError("Give the regions' numbers, or else --unlisted by itself.")
    snapshot = (folder := open_game(config)).snapshot()
    if regions:
        number, after = round_to_change(snapshot, round_)
        maker = RulingMaker(folder, number, gm, "Marked on the map.", snapshot)
        for ruling in mark_explored(maker, regions, not hide, after):
            report_ruling(ruling, maker)
    else:
        drawn = round_map(snapshot, round_)
        number = show_unlisted(folder, snapshot, drawn)
        inform(f"Marked {counted(len(drawn.unlisted), 'region')} as explored, from round {number} on.")
