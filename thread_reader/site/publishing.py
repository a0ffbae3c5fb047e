"""Writes the players' site into a folder, and touches no file there that it did not write itself."""

from collections.abc import Callable, Iterable
from pathlib import Path

from thread_reader.errors import UserError
from thread_reader.files import read_bytes, write_bytes
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.site.pages import Site

# Lists the files that were written, one a line.
_LIST = ".thread-reader-files"


def _written_before(target: Path) -> set[str]:
    listed = read_bytes(target / _LIST).decode(errors="replace").split() if (target / _LIST).exists() else []
    return {path.name for path in target.iterdir() if path.name in listed} if listed else set()


def _note_written(target: Path, names: Iterable[str]) -> None:
    write_bytes(target / _LIST, "".join(f"{name}\n" for name in sorted(names)).encode())


def _check_folder(folder: GameFolder, target: Path) -> None:
    if target.exists() and not target.is_dir():
        raise UserError(f"{target} is a file; name a folder for the site.")
    if folder.config.folder.resolve().is_relative_to(target.resolve()):
        raise UserError(f"{target} holds the game's own files, with all its secrets; name a folder for the site alone.")


def publish(folder: GameFolder, snapshot: Snapshot, target: Path, progress: Callable[[str], object] = str) -> int:
    """Writes the site, removes the files of an earlier one that it no longer has, and returns how many it has.

    Nothing is written until every file has been made. `progress` is given each step.
    """
    _check_folder(folder, target)
    site, before = Site(folder, snapshot), _written_before(target)
    if taken := [name for name in site if name not in before and (target / name).exists()]:
        raise UserError(
            f"{target / taken[-1]} was not written by Thread Reader, so nothing has been changed; "
            "move it away, or name another folder."
        )
    made = {}
    for name in site:
        progress(f"Making {name}")
        made[name] = site[name]
    try:
        target.mkdir(parents=True, exist_ok=True)
        _note_written(target, {*before, *made})
        for name, content in made.items():
            write_bytes(target / name, content)
        for name in before - made.keys():
            (target / name).unlink()
    except OSError as error:
        raise UserError(f"The site cannot be written in {target} ({error.strerror}); check the folder.") from None
    _note_written(target, made)
    return len(made)
