"""The options that several commands take, and the game and format that they stand for."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from thread_reader.version import __version__

if TYPE_CHECKING:
    from thread_reader.game_folder import GameFolder


Format = Literal["text", "json", "bbcode", "html", "markdown"]
_FORMATS: dict[str, Format] = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".bbcode": "bbcode"}


def _own_or_global(context: typer.Context, given: Path | None) -> Path | None:
    """Lets --config stand before or after the command's name."""
    return given or context.obj


ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", callback=_own_or_global, help="The config file, if not config.toml in this folder."),
]
RoundOption = Annotated[
    int | None, typer.Option("--round", min=0, help="By default, the latest round with action posts.")
]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="By default text, or what the name of --output implies."),
]
PlainFormatOption = Annotated[Literal["text", "json"], typer.Option("--format", case_sensitive=False)]
OutputOption = Annotated[Path | None, typer.Option("--output", help="Write to this file.")]
GmOption = Annotated[str | None, typer.Option("--gm", help="Who you are, if the game has several GMs.")]
AfterOption = Annotated[bool, typer.Option("--after", help="After the round's results, not as it opens.")]
WordsArgument = Annotated[str | None, typer.Argument(help="Your words, with BBCode if you like; - is standard input.")]
WordsFileOption = Annotated[Path | None, typer.Option(help="Take the words from this file.")]
OpenOption = Annotated[bool, typer.Option("--open/--no-open", help="Open it in your browser.")]
SeenAtOption = Annotated[
    str | None,
    typer.Option(
        "--seen-at", help='When the pages were loaded: "now", or like "2026-02-06 18:20" in the game\'s time zone.'
    ),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"thread-reader {__version__}")
        raise typer.Exit


def global_options(
    context: typer.Context,
    config: ConfigOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    context.obj = config


def config_path(given: Path | None) -> Path:
    path = Path(given or "config.toml").expanduser()
    return path / "config.toml" if path.is_dir() else path


def open_game(given: Path | None) -> "GameFolder":
    from thread_reader.game_folder import GameFolder

    return GameFolder.open(config_path(given))


def format_for(given: Format | None, output: Path | None) -> Format:
    """Returns the format that was asked for, or else the one that the output file's name implies."""
    return given or _FORMATS.get(output.suffix.lower() if output else "", "text")
