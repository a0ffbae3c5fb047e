"""What commands print, ask and read."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from grammar.inflection import counted
from thread_reader.errors import UsageError
from thread_reader.files import MAX_PAGE, decode, read_bytes, too_large, write_bytes

if TYPE_CHECKING:
    from thread_reader.importing.pages import ImportResult

MOST_LISTED = 20
# A post must not be able to drive the GM's terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inform(message: str) -> None:
    """Prints a line for the GM on standard error, apart from the command's output."""
    print(_CONTROL.sub("", message), file=sys.stderr, flush=True)


def show(text: str, output: Path | None = None) -> None:
    """Prints the command's output, or writes it to the `output` file."""
    if output is None:
        print(_CONTROL.sub("", text), end="", flush=True)
    elif output.suffix.lower().startswith((".sqlite", ".toml")) or output.name.lower() == "cookies.txt":
        raise UsageError(f"{output} is named like one of the game's own files; choose another name.")
    else:
        # Excel takes a CSV for UTF-8 only with the mark.
        write_bytes(output, text.encode("utf-8-sig" if output.suffix.lower() == ".csv" else "utf-8"))
        inform(f"Wrote {output}.")
        if output.suffix.lower() in (".doc", ".docx", ".odt", ".pdf", ".rtf"):
            inform(f"It holds text, and is no real {output.suffix} file. For a word processor, name it .html.")


def bullets(title: str, lines: Sequence[object], most: int | None = None) -> str:
    """Returns a list under its title, or nothing if it has no lines."""
    shown = list(lines[:most])
    if more := len(lines) - len(shown):
        shown.append(f"and {more} more")
    return f"{title}:\n" + "".join(f"  - {line}\n" for line in shown) if lines else ""


@contextmanager
def spinner(first: str) -> Iterator[Callable[[str], None]]:
    """Shows progress on a terminal, and nothing in a log."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(first, spinner="line") as status:
        yield lambda message: status.update(Text(message))


def ask(question: str, default: str | None = None) -> str:
    """Returns the GM's answer to a question. With an empty answer, or nobody to answer, it is the default."""
    print(f"{question}{f' [{default}]' if default else ''}: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        inform(answer.strip())
    return answer.strip() or default or ""


def read_text(path: str) -> str:
    """Returns the text of a file, or of standard input for "-"."""
    if path != "-":
        return decode(read_bytes(Path(path)))
    data = sys.stdin.buffer.read(MAX_PAGE + 1)
    if len(data) > MAX_PAGE:
        raise too_large("The input", MAX_PAGE)
    return decode(data)


def report_import(result: "ImportResult") -> None:
    for refused in result.refused:
        inform(f"{refused.name}: {refused.error}" if refused.name else str(refused.error))
    for doubt in result.doubts:
        inform(doubt)
    if result.pages:
        inform(f"Stored {counted(result.pages, 'page')}, with {counted(result.new_versions, 'new or changed post')}.")
