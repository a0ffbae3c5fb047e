"""Cuts a report down to the few paragraphs that the demo shows."""

import shutil
import textwrap
from collections.abc import Mapping

_WIDEST = 100
_MARGIN = "  | "


def _wrapped(line: str, margin: str = "") -> str:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - 1
    hanging = margin + " " * (len(line) - len(line.lstrip(" -")))
    return textwrap.fill(
        line, width, initial_indent=margin, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )


def excerpt(caption: str, report: str, parts: Mapping[str, int]) -> str:
    """Returns a caption, and under it some of a report's text, word for word.

    Each of `parts` gives words that a paragraph holds, and how many paragraphs to take from there on.
    """
    paragraphs, lines = report.split("\n\n"), []
    for words, count in parts.items():
        first = [words in paragraph for paragraph in paragraphs].index(True)
        lines += "\n".join(paragraphs[first : first + count]).splitlines()
    return "\n".join([_wrapped(caption), *(_wrapped(line, _MARGIN) for line in lines), "", ""])
