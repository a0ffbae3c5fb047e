"""Brings a map into the game, and says what the GM should know of it."""

from collections import Counter
from collections.abc import Iterator, Mapping

from engine.ledger.borders import has_borders
from engine.remedies import GmMessage
from grammar.inflection import counted
from reports.wording import some_of
from thread_reader import remedies
from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder
from thread_reader.maps.borders import GameBorders, details_for, survey_of, the_map, unknown_kinds
from thread_reader.maps.game_map import GameMap, save_map
from thread_reader.maps.pictures import open_picture
from thread_reader.maps.points import Mark
from thread_reader.maps.survey import Survey
from thread_reader.maps.tracing import trace
from thread_reader.store.maps import load_picture, load_stored_map


def import_map(
    folder: GameFolder, name: str, picture: bytes, marks: list[Mark], legend: Mapping[str, str] | None = None
) -> None:
    """Stores a map in place of the game's own, and keeps the GM's answers. A `legend` replaces the named colours."""
    if not marks:
        raise UserError("No region has a point yet; give one for each region.")
    tracing = trace(open_picture(picture, name), marks)
    survey = Survey.of_tracing(tracing, marks)
    with folder.database.writing() as connection:
        if stored := load_stored_map(connection):
            survey = survey.with_answers_of(survey_of(stored))
        survey = survey.changed(legend=legend or survey.legend)
        details = details_for(connection, name, survey)
        save_map(connection, GameMap(name, picture, tracing.shapes, survey.points, details))


def change_marks(folder: GameFolder, marks: list[Mark]) -> None:
    """Finds the regions of the game's map again, from other points."""
    with folder.database.reading() as connection:
        picture = load_picture(connection, stored := the_map(connection))
    import_map(folder, stored.name, picture, marks)


def _region_notes(survey: Survey) -> Iterator[str]:
    if survey.unmarked:
        places = some_of([f"({x}, {y})" for x, y in survey.unmarked])
        areas = counted(len(survey.unmarked), "area")
        yield GmMessage(f"No point lies in {areas}, at {places}. For a region or an island, ", remedies.ADD_POINT, ".")
    if survey.tiny:
        yield f"These regions came out tiny, so check that their points lie on no symbol: {some_of(survey.tiny)}."
    if lone := [name for name in survey.points if not any(name in pair for pair in survey.borders)]:
        yield f"These regions have no neighbour: {some_of(lone)}."
    if joined := [name for name, count in Counter(mark.region for mark in survey.marks).items() if count > 1]:
        yield f"These regions have several points, so the areas at those count as one: {some_of(joined)}."


def map_notes(borders: GameBorders) -> Iterator[str]:
    """Yields what may be amiss with the game's map, apart from single borders."""
    survey = borders.survey
    yield from _region_notes(survey)
    unused = (colour for colour, kind in survey.legend.items() if kind and colour not in survey.matches.values())
    if named := [f"{colour} ({survey.legend[colour]})" for colour in unused]:
        yield f"No line has these colours: {some_of(named)}."
    if survey.corrections:
        yield f"You have corrected these borders: {some_of([' and '.join(pair) for pair, _ in survey.corrections])}."
    if not has_borders(borders.ledger):
        yield "These rules make no use of borders, so the ledger is as it was."
    elif unknown := unknown_kinds(survey.borders.values(), borders.pack):
        yield unknown
