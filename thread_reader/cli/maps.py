"""Commands that bring the GM's map in, and list and correct its borders."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grammar.inflection import counted
from thread_reader.cli.console import MOST_LISTED, bullets, inform, show, spinner
from thread_reader.cli.options import ConfigOption, GmOption, OutputOption, PlainFormatOption, open_game
from thread_reader.errors import UsageError
from thread_reader.files import read_bytes

if TYPE_CHECKING:
    from engine.ledger.borders import Pair
    from thread_reader.game_folder import GameFolder
    from thread_reader.maps.borders import GameBorders

app = typer.Typer(help="Bring in the game's map, correct its borders, or draw it.", no_args_is_help=True)

Region = Annotated[str, typer.Argument(help="A region's number.")]


def _settle(folder: "GameFolder", borders: "GameBorders", kinds: Mapping["Pair", str | None], gm: str | None) -> None:
    from reports.gm.rulings import ruling_text
    from thread_reader.rulings import RulingMaker

    for ruling in borders.settle(kinds, lambda number: RulingMaker(folder, number, gm, "Corrected on the map.")):
        inform(f"Ruling {ruling.id}, round {ruling.round}: {ruling_text(ruling, borders.setup)}")


def _review(borders: "GameBorders", most: int | None = None) -> str:
    """Returns what the GM should look at: the doubtful borders, differences from the ledger, colours and notes."""
    from thread_reader.maps.borders import kind_text
    from thread_reader.maps.importing import map_notes

    survey = borders.survey
    doubts = [
        f"{' and '.join(pair)}, taken for {kind_text(survey.borders.get(pair))}. {why}"
        for pair, why in survey.doubts.items()
    ]
    colours = [f"{each.colour}, on {counted(each.count, 'border')}: {each.kind or 'plain'}" for each in survey.colours]
    return (
        bullets("Doubtful borders, which `thread-reader map border` settles", doubts, most)
        + bullets("These differ, and the ledger's stand unless you import with --prefer map", borders.differences, most)
        + bullets("The colours of the lines, which --border names", colours, most)
        + "".join(f"{note}\n" for note in map_notes(borders))
    )


@app.command("import")
def import_(
    picture: Annotated[Path, typer.Argument(help="A PNG or JPEG file.")],
    points: Annotated[Path, typer.Option(help="A CSV or XLSX file with the columns Region, X and Y.")],
    border: Annotated[
        list[str] | None, typer.Option(metavar="COLOUR=KIND", help='Like "#55c8f0=river". Give one for each colour.')
    ] = None,
    prefer: Annotated[
        Literal["ledger", "map"], typer.Option(case_sensitive=False, help="Whose borders hold where the two differ.")
    ] = "ledger",
    gm: GmOption = None,
    config: ConfigOption = None,
) -> None:
    """Store the map, and find its regions and borders."""
    from thread_reader.maps.borders import GameBorders, read_legend
    from thread_reader.maps.importing import import_map
    from thread_reader.maps.pictures import MAX_FILE
    from thread_reader.maps.points import read_points
    from thread_reader.spreadsheets.grids import MAX_SHEET

    named = [option.partition("=") for option in border or ()]
    if not all(kind.strip() for _, _, kind in named):
        raise UsageError('Write --border as a colour and a kind in quotes, like "#55c8f0=river".')
    legend, folder = read_legend([(colour, kind) for colour, _, kind in named]), open_game(config)
    marks = read_points(read_bytes(points, MAX_SHEET), points.name, folder.config.pack)
    with spinner("Finding the regions"):
        import_map(folder, picture.name, read_bytes(picture, MAX_FILE), marks, legend)
    borders = GameBorders(folder)
    regions, found = counted(len(borders.survey.points), "region"), counted(len(borders.survey.borders), "border")
    inform(f"Stored the map, with {regions} and {found}.")
    if prefer == "map":
        _settle(folder, borders, {each.regions: each.map for each in borders.differences}, gm)
        borders = GameBorders(folder)
    show(_review(borders, MOST_LISTED))


@app.command("borders")
def list_borders(form: PlainFormatOption = "text", config: ConfigOption = None) -> None:
    """List the borders, with the doubtful ones first."""
    from reports.formats.render import as_json
    from thread_reader.maps.borders import GameBorders, kind_text

    borders = GameBorders(open_game(config))
    if form == "json":
        doubts, differences = (borders.survey.doubts, borders.differences) if borders.stored else ({}, [])
        listed = {
            "borders": [{"regions": pair, "kind": kind or None} for pair, kind in borders.standing.items()],
            "doubts": [{"regions": pair, "message": why} for pair, why in doubts.items()],
            "differences": [{"regions": each.regions, "message": str(each)} for each in differences],
        }
        show(as_json(listed))
        return
    lines = [f"{' and '.join(pair)}: {kind_text(kind)}" for pair, kind in borders.standing.items()]
    show((_review(borders) if borders.stored else "") + (bullets("Borders", lines) or "No border is known.\n"))


@app.command("border")
def set_border(
    one: Region,
    other: Region,
    kind: Annotated[str, typer.Argument(help="Like river or plain. With none, the two are no neighbours.")],
    gm: GmOption = None,
    config: ConfigOption = None,
) -> None:
    """Add, retype, confirm or remove the border between two regions."""
    from thread_reader.maps.borders import GameBorders, read_border, settled_text

    borders = GameBorders(folder := open_game(config))
    kinds = {borders.pair(one, other): read_border(kind)}
    _settle(folder, borders, kinds, gm)
    inform(settled_text(kinds, borders.pack))


@app.command("points")
def list_points(output: OutputOption = None, config: ConfigOption = None) -> None:
    """Write the map's points as CSV, to change them and import the map again."""
    from thread_reader.maps.borders import survey_of, the_map
    from thread_reader.maps.points import write_points

    show(write_points(survey_of(open_game(config).database.read(the_map)).marks), output)


@app.command()
def remove(config: ConfigOption = None) -> None:
    """Take the map and its borders out of the game."""
    from thread_reader.maps.drafts import draft_from_map

    draft_from_map(open_game(config), remove=True)
    inform("Took the map out of the game. Its picture and points wait on the desk, under “Set up the map”.")
