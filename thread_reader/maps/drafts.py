"""A picture whose regions the GM is still marking. It is stored, so that no click is lost."""

from sqlalchemy import Connection

from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder
from thread_reader.maps.borders import survey_of, the_map
from thread_reader.maps.importing import import_map
from thread_reader.maps.pictures import open_picture
from thread_reader.maps.points import Mark, read_points, write_points
from thread_reader.store.maps import (
    Draft,
    delete_draft,
    delete_map,
    load_draft,
    load_picture,
    load_stored_map,
    store_draft,
    store_draft_points,
)


def start_draft(folder: GameFolder, name: str, picture: bytes, marks: list[Mark]) -> None:
    """Makes a draft of a picture. With no marks, it has those of the game's map if that is of the same size."""
    size = open_picture(picture, name).size
    with folder.database.writing() as connection:
        if not marks and (stored := load_stored_map(connection)) and survey_of(stored).size == size:
            marks = survey_of(stored).marks
        store_draft(connection, name, picture, size, write_points(marks))


def draft_from_map(folder: GameFolder, remove: bool = False) -> None:
    """Makes a draft of the map's picture and points. With `remove`, the map and its borders leave the game."""
    with folder.database.writing() as connection:
        survey = survey_of(stored := the_map(connection))
        store_draft(connection, stored.name, load_picture(connection, stored), survey.size, write_points(survey.marks))
        if remove:
            delete_map(connection)


def _draft(connection: Connection, number: int | None) -> Draft:
    draft = load_draft(connection)
    if draft is None or draft.id != number:
        raise UserError("That picture has been finished or replaced meanwhile, so nothing was changed.")
    return draft


def keep_points(folder: GameFolder, number: int | None, points: str) -> None:
    """Stores the points of the draft with that number as they are typed, whether or not they can be read."""
    with folder.database.writing() as connection:
        store_draft_points(connection, _draft(connection, number), points)


def discard_draft(folder: GameFolder, number: int | None) -> None:
    with folder.database.writing() as connection:
        delete_draft(connection, _draft(connection, number))


def finish_draft(folder: GameFolder, number: int | None) -> None:
    """Makes the draft with that number the game's map. After a refusal, the draft is as it was."""
    with folder.database.reading() as connection:
        picture = load_picture(connection, draft := _draft(connection, number))
    import_map(folder, draft.name, picture, read_points(draft.points, "the list of points", folder.config.pack))
    discard_draft(folder, number)
