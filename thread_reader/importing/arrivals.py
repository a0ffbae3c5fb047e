"""Imports what lands in a folder. The files stay where they are."""

from datetime import datetime
from pathlib import Path

from engine.memo import digest
from thread_reader.game_folder import GameFolder
from thread_reader.importing.pages import ImportResult, import_pages
from thread_reader.importing.saved import files_in, is_page_name


def import_arrivals(folder: GameFolder, drop: Path, since: datetime | None = None) -> ImportResult:
    """Imports each file once, and again if it changes, as one that was still being written does.

    With `since`, only newer files at the top of the folder are opened: Downloads holds much that is not ours.
    """
    if not drop.is_dir():
        return ImportResult()
    new = {}
    for path in files_in(drop) if since is None else (file for file in drop.iterdir() if is_page_name(Path(file.name))):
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
