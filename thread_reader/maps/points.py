"""Reads the GM's list of points: a region and a place in the picture on each row."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from engine.rules.pack import Pack
from engine.rules.table_schema import REGIONS, bare_heading, region_name
from thread_reader.errors import UserError
from thread_reader.spreadsheets.grids import Grid, as_text, cell_at, squeezed
from thread_reader.spreadsheets.recognising import SheetInput, readings
from thread_reader.store.maps import Point

MAX_POINTS = 2000
_HEADINGS = (("region", "region number", "region no", "number", "reg", "province", "hex"), ("x",), ("y",))
_NUMBER = re.compile(r"(?i)(?:region ?)?#?[a-z]?\d{1,4}[a-z]?(?:[.,]0+)?")
_COORDINATE = re.compile(r"([+-]?\d{1,6})(?:([.,])(\d+))?(?: ?px)?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}\b)")


class Mark(NamedTuple):
    """A point in a region. A region with islands has one on each."""

    region: str
    point: Point


def read_region(text: str, pack: Pack) -> str:
    """Returns a region's number as the ledger has it, or its name in a game whose regions need no numbers."""
    text = squeezed(normalize("NFKC", text))
    if not text:
        raise UserError("The region is left empty; write its number.")
    if _NUMBER.fullmatch(text) and (number := region_name(re.sub(r"(?i)^region", "", text))):
        return number
    if REGIONS in pack.tables and pack.tables[REGIONS].key_columns[0].type == "region":
        raise UserError(f"“{text[:40]}” is no region's number; write one like 14 or 47A.")
    if len(text) > 40:
        raise UserError("A region needs a number, or a name of up to 40 letters.")
    return text


def _coordinate(text: str, axis: str) -> int:
    found = _COORDINATE.fullmatch(_SPACED_THOUSANDS.sub("", normalize("NFKC", text).replace("−", "-")))
    if not found:
        raise UserError(f"{axis} is {f'“{text[:40]}”' if text else 'empty'}; write a number of pixels, like 240.")
    if len(found[3] or "") == 3 and len(found[1]) <= 2:
        raise UserError(f"{axis} is “{text}”, which could be decimals or thousands; write a plain whole number.")
    return int(found[1])


def _columns(line: Sequence[str]) -> list[int] | None:
    """Returns the places of the three columns, if this is the row of headings."""
    headings = [bare_heading(normalize("NFKC", cell)) for cell in line]
    places = [next((headings.index(name) for name in names if name in headings), None) for names in _HEADINGS]
    return None if None in places else [place for place in places if place is not None]


def _marks(lines: Grid, name: str, pack: Pack) -> Iterator[Mark]:
    columns, width = None, 0
    for number, line in enumerate(lines, 1):
        if headed := _columns(line):
            columns, width = headed, len(line)
        elif columns and any(cells := [cell_at(line, place) for place in columns]):
            try:
                if any(line[width:]):
                    raise UserError("There are more cells than headings; write whole numbers, with no commas in them.")
                yield Mark(read_region(cells[0], pack), (_coordinate(cells[1], "X"), _coordinate(cells[2], "Y")))
            except UserError as error:
                raise UserError(f"Row {number} of {name}: {error}") from None


def read_points(data: bytes | str, name: str, pack: Pack) -> list[Mark]:
    """Returns the marks in a CSV or XLSX file with the columns Region, X and Y."""
    tabs = (tab for way in readings(SheetInput(data, name)) for tab in way)
    tab = next((tab for tab in tabs if any(map(_columns, tab.lines))), None)
    if tab is None:
        raise UserError(f"{name} needs a row with the headings Region, X and Y, and under it a row for each region.")
    marks = list(dict.fromkeys(_marks(tab.lines, name, pack)))
    if len(marks) > MAX_POINTS:
        raise UserError(f"{name} has more than the limit of {MAX_POINTS:,} points; check that it is the right file.")
    return marks


def write_points(marks: Sequence[Mark]) -> str:
    return as_text([["Region", "X", "Y"], *([region, str(x), str(y)] for region, (x, y) in marks)], ",")
