"""Options and helpers that several commands use."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from thread_reader.errors import UsageError
from thread_reader.files import MAX_PAGE, decode, read_bytes, too_large, write_bytes
from thread_reader.version import __version__

if TYPE_CHECKING:
    from thread_reader.game_folder import GameFolder
    from thread_reader.importing.pages import Imported

# A post must not be able to drive the GM's terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    BBCODE = "bbcode"
    HTML = "html"
    MARKDOWN = "markdown"


class PlainFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


_FORMATS = {
    ".html": Format.HTML,
    ".htm": Format.HTML,
    ".md": Format.MARKDOWN,
    ".json": Format.JSON,
    ".bbcode": Format.BBCODE,
}

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", help="The config file, if not config.toml in this folder.", show_default=False),
]
RoundOption = Annotated[
    int | None,
    typer.Option("--round", min=0, help="By default, the latest round with action posts.", show_default=False),
]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="By default text, or what the name of --output implies."),
]
PlainFormatOption = Annotated[PlainFormat, typer.Option("--format", case_sensitive=False)]
OutputOption = Annotated[Path | None, typer.Option("--output", help="Write to this file.", show_default=False)]
GmOption = Annotated[
    str | None, typer.Option("--gm", help="Who you are, if the game has several GMs.", show_default=False)
]
OpenOption = Annotated[bool, typer.Option("--open/--no-open", help="Open it in your browser.")]
SeenAtOption = Annotated[
    str | None,
    typer.Option(
        "--seen-at",
        help='When the pages were loaded: "now", or like "2026-02-06 18:20" in the game\'s time zone.',
        show_default=False,
    ),
]


def _version(wanted: bool) -> None:
    if wanted:
        print(f"thread-reader {__version__}")
        raise typer.Exit


def options(
    context: typer.Context,
    config: ConfigOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    context.obj = config


def config_path(context: typer.Context, given: Path | None) -> Path:
    """--config may stand before or after the command's name."""
    path = Path(given or context.obj or "config.toml").expanduser()
    return path / "config.toml" if path.is_dir() else path


def open_game(context: typer.Context, given: Path | None) -> "GameFolder":
    from thread_reader.game_folder import GameFolder

    return GameFolder.open(config_path(context, given))


def format_for(given: Format | None, output: Path | None) -> Format:
    return given or _FORMATS.get(output.suffix.lower() if output else "", Format.TEXT)


def tell(message: str) -> None:
    print(_CONTROL.sub("", message), file=sys.stderr, flush=True)


def show(text: str, output: Path | None = None) -> None:
    if output is None:
        print(_CONTROL.sub("", text), end="", flush=True)
    elif output.suffix.lower().startswith((".sqlite", ".toml")) or output.name.lower() == "cookies.txt":
        raise UsageError(f"{output} is named like one of the game's own files; choose another name.")
    else:
        # Excel takes a CSV for UTF-8 only with the mark.
        write_bytes(output, text.encode("utf-8-sig" if output.suffix.lower() == ".csv" else "utf-8"))
        tell(f"Wrote {output}.")
        if output.suffix.lower() in (".doc", ".docx", ".odt", ".pdf", ".rtf"):
            tell(f"It holds text, and is no real {output.suffix} file. For a word processor, name it .html.")


def count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


@contextmanager
def working(first: str) -> Iterator[Callable[[str], None]]:
    """Shows progress on a terminal, and nothing in a log."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(first, spinner="line") as status:
        yield lambda message: status.update(Text(message))


def ask(question: str, default: str | None = None) -> str:
    """With nobody to answer, the default stands."""
    print(f"{question}{f' [{default}]' if default else ''}: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        tell(answer.strip())
    return answer.strip() or default or ""


def read_text(path: str) -> str:
    if path != "-":
        return decode(read_bytes(Path(path)), path)
    data = sys.stdin.buffer.read(MAX_PAGE + 1)
    if len(data) > MAX_PAGE:
        raise too_large("The input", MAX_PAGE)
    return decode(data, "The input")


def tell_import(result: "Imported") -> None:
    for refused in result.refused:
        tell(f"{refused.name}: {refused.error}" if refused.name else str(refused.error))
    for doubt in result.doubts:
        tell(doubt)
    if result.pages:
        tell(f"Stored {count(result.pages, 'page')}, with {count(result.new_versions, 'new or changed post')}.")
