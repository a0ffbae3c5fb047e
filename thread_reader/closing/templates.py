"""The folder of the GM's own templates."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reports.formats.overrides import EDITABLE, TemplateMistake, default_template
from thread_reader.config.settings import Config
from thread_reader.errors import UsageError
from thread_reader.files import read_plain_text, write_bytes


def templates_folder(config: Config) -> Path:
    return config.path.parent / Path(config.settings.closer.templates).expanduser()


def _own_files(config: Config) -> dict[str, Path]:
    """Returns the GM's template files by name, without the .txt that Notepad may add."""
    paths = sorted(templates_folder(config).glob("*"))
    return {name: path for path in paths if (name := path.name.lower().removesuffix(".txt")).endswith(".j2")}


def _read_template(path: Path) -> str:
    """Reads a template without spaces at the lines' ends: after a tag, they would keep its line break in the post."""
    return "\n".join(line.rstrip() for line in read_plain_text(path).split("\n"))


@contextmanager
def own_templates(config: Config) -> Iterator[dict[str, str]]:
    """Yields the GM's templates by name. A mistake in one, met inside this block, becomes a message."""
    try:
        yield {name: _read_template(path) for name, path in _own_files(config).items()}
    except TemplateMistake as mistake:
        raise UsageError(f"In {templates_folder(config)}, {mistake}") from None


def write_templates(config: Config) -> list[Path]:
    """Writes out the defaults that the folder lacks, and returns those."""
    folder, present = templates_folder(config), _own_files(config)
    folder.mkdir(parents=True, exist_ok=True)
    missing = [folder / name for name in EDITABLE if name not in present]
    for path in missing:
        write_bytes(path, default_template(path.name).encode())
    return missing
