"""Makes one row of headings out of two."""

from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest

from thread_reader.spreadsheets.grids import squeezed


def join_headings(upper: Sequence[str], lower: Sequence[str], is_known: Callable[[str], bool]) -> list[str]:
    """Returns a heading for each column. An upper heading also stands over the lower ones to its right."""
    headings, group = [], ""
    for top, low in zip_longest(upper, lower, fillvalue=""):
        group = top or (group if low else "")
        forms = [f"{group} {low}", f"{group.removesuffix('s')} {low}", *([low] if lower.count(low) == 1 else [])]
        headings.append(squeezed(next(filter(is_known, forms), forms[0])))
        group = group if low else ""
    return headings


def has_subheadings(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Returns whether the lower row is all words, and has several of them under one cell of the upper."""
    columns = pairwise(zip_longest(upper, lower, fillvalue=""))
    split = any(top and low and next_low and not next_top for (top, low), (next_top, next_low) in columns)
    return split and all(any(map(str.isalpha, cell)) for cell in lower if cell)
