"""Reads a workbook's tabs, with the cells that are merged, hold formulas or cannot be trusted."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from thread_reader.errors import UserError
from thread_reader.spreadsheets.grids import MAX_COLUMNS, MAX_ROWS, Grid, Place, Span, Tab, cell_text, trimmed
from thread_reader.spreadsheets.xlsx_parts import WorkbookParts, cell_parts

_NO_VALUE = "holds a formula whose value was not saved; open the file in a spreadsheet, recalculate it and save it"
_DATE = "is stored as a date or a time; format it as plain text, and type it again"
_STRUCK = "is struck through; delete it, or take the line off if it still holds"


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        # An emoji is escaped as two halves.
        value = unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        value = re.sub(r"\r\n?", "\n", value)
    elif isinstance(value, date):
        value = str(value).removesuffix(" 00:00:00")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        is_share = "%" in re.sub(r'"[^"]*"|\\.', "", _number_format(cell))
        # A spreadsheet shows 15 digits, so that a sum of 2.9999999999999996 is 3.
        value = f"{value * 100:.15g}%" if is_share else value if isinstance(value, int) else f"{value:.15g}"
    return cell_text(value)


def _number_format(cell: Any) -> str:
    try:
        return str(cell.number_format)
    except IndexError:
        return ""


def _is_struck(cell: Any) -> bool:
    try:
        return bool(cell.font.strike)
    except IndexError:
        return False


def _lacks_value(cell: Any, uncalculated: bool) -> bool:
    """Returns whether a formula's result is missing. Some programs that calculate nothing store a 0 in its place."""
    return bool((cell.value is None and cell.data_type != "str") or (uncalculated and cell.value == 0))


def _cells(values: Any, formulas: Any) -> Iterator[tuple[Place, Any, bool]]:
    """Yields each filled cell, and whether it holds a formula. A file's word on its own size may be wrong."""
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, (cells, sources) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True)):
        for column, (cell, source) in enumerate(zip(cells, sources, strict=True)):
            if source.value is not None:
                yield (row, column), cell, source.data_type == "f"


def _span(cells: str) -> Span:
    left, top, right, bottom = range_boundaries(cells)
    return Span(range((top or 1) - 1, bottom or MAX_ROWS), range((left or 1) - 1, right or MAX_COLUMNS))


def _tab(values: Any, formulas: Any, merged: list[str], uncalculated: bool) -> Tab:
    texts, faults, calculated, cut = dict[Place, str](), dict[Place, str](), list[Place](), False
    for place, cell, is_formula in _cells(values, formulas):
        # One row over the limit is kept, so that a table which runs past it is refused.
        if place[0] > MAX_ROWS or place[1] >= MAX_COLUMNS:
            cut |= bool(_text(cell))
            continue
        texts[place] = _text(cell)
        if is_formula:
            calculated.append(place)
        if is_formula and _lacks_value(cell, uncalculated):
            texts[place], faults[place] = "#FORMULA", _NO_VALUE
        elif isinstance(cell.value, date | time | timedelta):
            faults[place] = _DATE
        elif cell.data_type == "e" and cell.value != "#N/A":
            faults[place] = f"shows the error {cell.value}; mend the formula"
        elif texts[place] and _is_struck(cell):
            faults[place] = _STRUCK
    height, width = (max((place[axis] + 1 for place, text in texts.items() if text), default=0) for axis in (0, 1))
    lines: Grid = [[texts.get((row, column), "") for column in range(width)] for row in range(height)]
    hidden = values.sheet_state != "visible"
    return Tab(values.title, trimmed(lines), list(map(_span, merged)), calculated, faults, hidden, cut)


def _tabs(parts: WorkbookParts) -> list[Tab]:
    values, formulas = (
        ExcelReader(io.BytesIO(parts.data), read_only=True, data_only=only, keep_links=False) for only in (True, False)
    )
    values.read()
    formulas.read()
    merged = {sheet.name: parts.merged[link.target] for sheet, link in values.parser.find_sheets()}
    return [
        _tab(sheet, formulas.wb[sheet.title], merged[sheet.title], parts.uncalculated) for sheet in values.wb.worksheets
    ]


def read_workbook(data: bytes, name: str) -> list[Tab]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tabs = _tabs(cell_parts(data, name))
    except UserError:
        raise
    except Exception:
        # openpyxl has no error of its own for a damaged file, and raises errors of many kinds.
        tabs = []
    if not tabs:
        raise UserError(
            f"{name} is not an XLSX workbook, or is damaged; open it in your spreadsheet, "
            "and save or export it as XLSX or CSV."
        )
    return tabs
