"""A copy of the game's database, on request."""

from pathlib import Path

from thread_reader.errors import UserError
from thread_reader.game_folder import GameFolder


def back_up(folder: GameFolder, to: Path | None) -> Path:
    """Writes a backup to `to`, which is a file or a folder, and returns the file."""
    name = f"{folder.database.path.stem}-{folder.clock().astimezone(folder.config.zone):%Y-%m-%d-%H%M%S}.sqlite"
    target = to or folder.config.folder / "backups" / name
    if to and to.is_dir():
        target = to / name
    if target.exists():
        raise UserError(f"{target} exists already; choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.database.back_up(target)
    return target
