"""Turns CSV, XLSX and pasted cells into grids of text, and back."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thread_reader.errors import UserError
from thread_reader.files import MEGABYTE, decode, too_large

MAX_SHEET = 10 * MEGABYTE
MAX_ROWS = 5000
_MAX_COLUMNS = 100
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff]")
Grid = list[list[str]]


@dataclass(frozen=True)
class Tab:
    name: str
    lines: Grid


def squeezed(text: str) -> str:
    return " ".join(text.split())


def _cell(value: object) -> str:
    text = _UNSEEN.sub("", str("" if value is None else value)).strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA) else text


def readings(data: bytes, name: str) -> Iterator[list[Tab]]:
    """Each way of reading a file: a workbook's tabs, or a text under each separator."""
    if len(data) > MAX_SHEET:
        raise too_large(name, MAX_SHEET)
    if data.startswith(b"\xd0\xcf"):
        raise UserError(f"{name} is in the old Excel format; save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04"):
        yield _workbook(data, name)
        return
    text = decode(data)
    separators = [mark for mark in ",;\t|" if mark in text] or [","]
    if row := _unclosed_quote(text, max(separators, key=text.count)):
        raise UserError(f"Row {row} of {name} opens a quotation mark that is never closed; close it or delete it.")
    for separator in separators:
        try:
            lines = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            yield [Tab("", _trimmed([[_cell(cell) for cell in line] for line in lines]))]
        except csv.Error:
            continue


def _unclosed_quote(text: str, separator: str) -> int | None:
    """The row with a cell that would swallow all the rows below it."""
    try:
        lines = list(csv.reader(io.StringIO(f"{text.rstrip()}\n\n"), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None
    return len(lines) if lines[-1] and "\n" in lines[-1][-1].rstrip() else None


def _trimmed(lines: Grid) -> Grid:
    while lines and not any(lines[-1]):
        lines.pop()
    return lines


def _workbook(data: bytes, name: str) -> list[Tab]:
    from openpyxl import load_workbook

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 10 * MAX_SHEET:
            raise too_large(f"Unpacked, {name}", 10 * MAX_SHEET)
        tabs = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                rows = list(sheet.iter_rows(max_row=MAX_ROWS + 1, max_col=_MAX_COLUMNS, values_only=True))
                width = max((i + 1 for row in rows for i, cell in enumerate(row) if cell is not None), default=0)
                tabs.append(Tab(sheet.title, _trimmed([[_cell(cell) for cell in row[:width]] for row in rows])))
        return tabs
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise UserError(f"{name} is not a workbook that can be read; save it as XLSX or CSV.") from None


def _no_formula(text: str) -> str:
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA) and not re.fullmatch(r"-|[+-]\d+", text) else text


def as_text(lines: Grid, separator: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(map(_no_formula, line) for line in lines)
    return out.getvalue()


def as_workbook(tabs: Sequence[Tab]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    book, out = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    for tab in tabs:
        sheet, widths = book.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", tab.name)[:31]), dict[int, int]()
        for row, line in enumerate(tab.lines, 1):
            for column, text in ((column, text) for column, text in enumerate(line, 1) if text):
                widths[column] = max(widths.get(column, 8), min(len(text), 40))
                if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", text):
                    sheet.cell(row, column, int(text))
                else:
                    cell = sheet.cell(row, column, _UNSEEN.sub("", text))
                    cell.data_type, cell.quotePrefix = "s", text.startswith(_FORMULA)
        for column, width in widths.items():
            sheet.column_dimensions[get_column_letter(column)].width = width + 2
    book.save(out)
    return out.getvalue()
