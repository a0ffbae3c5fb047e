"""Loads TOML that a GM wrote by hand, perhaps in a word processor."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class TomlError(ValueError):
    """What is still wrong after the repair. `line` counts from 1 in `text`, which is the repaired text."""

    def __init__(self, message: str, text: str) -> None:
        super().__init__(message)
        found, lines = re.search(r"line (\d+)", message), text.rstrip().split("\n")
        self.text, self.line = text, min(int(found[1]), len(lines)) if found else len(lines)
        self.lines_so_far = lines[: self.line]


def load_toml(text: str, repair_line: Callable[[str], str]) -> tuple[str, dict[str, Any]]:
    """Returns the text that could be parsed, and its data. Lines are repaired only if the text fails as it is."""
    with suppress(ValueError):
        return text, tomllib.loads(text)
    text = "\n".join(map(repair_line, text.split("\n")))
    try:
        return text, tomllib.loads(text)
    except ValueError as error:
        raise TomlError(str(error), text) from None
