"""Imports what lands in a folder. The files stay where they are."""

from datetime import datetime
from pathlib import Path

from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import Imported, import_pages
from thread_reader.importing.saved import files_in, is_page_name
from thread_reader.store.captures import digest


def import_arrivals(folder: GameFolder, drop: Path, since: datetime | None = None) -> Imported:
    """Tries each file once, and again if it changes, as one that was still being written does.

    With `since`, only newer files at the top of the folder are opened: Downloads holds much that is not ours.
    """
    if not drop.is_dir():
        return Imported()
    new = {}
    for file in (
        files_in(drop) if since is None else filter(is_page_name, map(Path, (entry.name for entry in drop.iterdir())))
    ):
        path = file if since is None else drop / file
        try:
            stat = path.stat()
        except OSError:
            continue
        key = f"arrived {digest(str(path), stat.st_size, stat.st_mtime_ns)}"
        if path.is_file() and (since is None or stat.st_mtime >= since.timestamp()) and folder.notes.get(key) is None:
            new[path] = key
    result = import_pages(folder, list(new))
    for key in new.values():
        folder.notes.put(key, folder.clock())
    return result
