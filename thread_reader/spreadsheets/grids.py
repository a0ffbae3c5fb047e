"""Grids of text: read from CSV or pasted cells, and written as those or as XLSX."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from thread_reader.errors import UserError
from thread_reader.files import MEGABYTE

MAX_SHEET = 10 * MEGABYTE
MAX_ROWS = 5000
MAX_COLUMNS = 100
# Stands for a file's name where the cells were pasted.
PASTED_CELLS = "the pasted table"
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_SIGNED = re.compile(r"-|[+-]\d+(?:[.,]\d+)?%?")
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff]")
_QUOTED_HEADINGS = re.compile(r'\s*"[^"\n]*"(?:\t+"[^"\n]*")+[ \t\r]*\n')
# Keeps pasted words like "+1 to Buyout" from being taken for a formula. A pasted apostrophe would show in Excel.
_ZERO_WIDTH = "\u200b"
Grid = list[list[str]]
# A row and a column, counted from 0.
Place = tuple[int, int]


@dataclass(frozen=True)
class Span:
    rows: range
    columns: range


@dataclass(frozen=True)
class Tab:
    """A workbook's tab, or a whole CSV file or paste.

    `faults` says why a cell cannot be trusted. `formulas` is None for text, which does not show them.
    A tab is `cut` if it has cells beyond the limits of rows and columns.
    """

    name: str
    lines: Grid
    merged: Sequence[Span] = ()
    formulas: Sequence[Place] | None = None
    faults: Mapping[Place, str] = field(default_factory=dict)
    hidden: bool = False
    cut: bool = False


def squeezed(text: str) -> str:
    return " ".join(text.split())


def as_subject(name: str) -> str:
    """Returns a sheet's name as it starts a sentence. A file's name keeps its spelling."""
    return name.capitalize() if name == PASTED_CELLS else name


def cell_text(value: object) -> str:
    text = _INVISIBLE.sub("", str("" if value is None else value)).strip()
    return text[1:].lstrip(" ") if text.startswith("'") and text[1:].lstrip(" ").startswith(_FORMULA) else text


def cell_at(line: Sequence[str], place: int) -> str:
    return line[place] if place < len(line) else ""


def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def cell_name(place: Place) -> str:
    return f"{column_name(place[1])}{place[0] + 1}"


def text_readings(text: str, name: str) -> Iterator[Tab]:
    """Yields the text's cells under each separator that it holds."""
    separators = [mark for mark in ",;\t|" if mark in text] or [","]
    if row := _unclosed_quote(text, max(separators, key=text.count)):
        raise UserError(f"Row {row} of {name} opens a quotation mark that is never closed; close it or delete it.")
    for separator in separators:
        try:
            lines = csv.reader(io.StringIO(_own_quotes(text, separator)), delimiter=separator, skipinitialspace=True)
            yield Tab("", trimmed([[cell_text(cell) for cell in line] for line in lines]))
        except csv.Error:
            continue


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _own_quotes(text: str, separator: str) -> str:
    """Returns the text with the quotation marks that belong to a cell's words kept from the csv module.

    Those are the ones in `"Iron" Ida`. In pasted cells they are also the ones in `"Ida"`, since a spreadsheet adds its
    own only around a tab, a line break or another quotation mark, unless it adds them to every heading too.
    """
    mark, is_pasted = re.escape(separator), separator == "\t" and not _QUOTED_HEADINGS.match(text)
    cells = rf'(?m)(?<![^{mark}\n])(?:"((?:[^"]|"")*+)" *(?={mark}|\r?$)|"[^"{mark}\n]*"[^{mark}\r\n]+)'

    def kept(cell: re.Match[str]) -> str:
        is_own = cell[1] is None or (is_pasted and cell[1] and not re.search(r'["\t\n]', cell[1]))
        return _quoted(cell[0]) if is_own else cell[0]

    return re.sub(cells, kept, text)


def _unclosed_quote(text: str, separator: str) -> int | None:
    """Returns the row with a cell that would swallow all the rows below it."""
    try:
        lines = list(csv.reader(io.StringIO(f"{text.rstrip()}\n\n"), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None
    return len(lines) if lines[-1] and "\n" in lines[-1][-1].rstrip() else None


def trimmed(lines: Grid) -> Grid:
    while lines and not any(lines[-1]):
        lines.pop()
    return lines


def _escape_formula(text: str, mark: str = "'") -> str:
    return mark + text if text.lstrip(" ").startswith(_FORMULA) and not _SIGNED.fullmatch(text) else text


def _to_paste(text: str) -> str:
    text = _escape_formula(text, _ZERO_WIDTH)
    return _quoted(text) if re.search(r'^ *"|[\t\r\n]', text) else text


def as_text(lines: Grid, separator: str) -> str:
    if separator == "\t":
        return "".join("\t".join(map(_to_paste, line)) + "\n" for line in lines)
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(map(_escape_formula, line) for line in lines)
    return out.getvalue()


def as_workbook(tabs: Sequence[Tab]) -> bytes:
    from openpyxl import Workbook

    book, out = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    for tab in tabs:
        sheet, widths = book.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", tab.name)[:31]), dict[int, int]()
        for row, line in enumerate(tab.lines, 1):
            for column, text in ((column, text) for column, text in enumerate(line, 1) if text):
                widths[column] = max(widths.get(column, 8), min(len(text), 40))
                if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", text):
                    sheet.cell(row, column, int(text))
                elif re.fullmatch(r"-?(?:0|[1-9][0-9]{0,8})\.(?:[0-9]?|[0-9]{3,5})[1-9]", text):
                    # Three decimals stay text, since 1.234 may have been meant as thousands.
                    sheet.cell(row, column, float(text))
                else:
                    cell = sheet.cell(row, column, _INVISIBLE.sub("", text))
                    cell.data_type, cell.quotePrefix = "s", text.startswith(_FORMULA)
        for column, width in widths.items():
            sheet.column_dimensions[column_name(column - 1)].width = width + 2
    book.save(out)
    return out.getvalue()
