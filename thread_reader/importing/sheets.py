"""The GM's sheet of players, realms, titles and scores, as CSV or XLSX."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.ledger import Ledger
from engine.pack import Pack
from engine.sheets import Cells
from engine.tables import REALMS, CellError
from thread_reader.errors import UserError
from thread_reader.files import MEGABYTE, decode, read_bytes, too_large

MAX_SHEET = 10 * MEGABYTE
_MAX_ROWS = 5000
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
Grid = list[list[str]]


@dataclass(frozen=True)
class ReadSheet:
    rows: list[Cells]
    ignored_columns: list[str]


def _cell(value: object) -> str:
    text = " ".join(str("" if value is None else value).replace("\u200b", "").replace("\ufeff", "").split())
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA) else text


def _grids(path: Path) -> Iterator[Grid]:
    """Each way of reading the file: a workbook's sheets, or a text under each separator."""
    data = read_bytes(path, MAX_SHEET)
    if data.startswith(b"\xd0\xcf"):
        raise UserError(f"{path} is in the old Excel format; save it as XLSX or CSV.")
    if data.startswith(b"PK"):
        yield from _workbook(path, data)
        return
    text = decode(data)
    for separator in ",;\t|":
        try:
            yield [
                [_cell(cell) for cell in row]
                for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            ]
        except csv.Error:
            continue


def _workbook(path: Path, data: bytes) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 10 * MAX_SHEET:
            raise too_large(f"Unpacked, {path}", 10 * MAX_SHEET)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            return [
                [
                    [_cell(cell) for cell in row]
                    for row in sheet.iter_rows(max_row=_MAX_ROWS + 1, max_col=100, values_only=True)
                ]
                for sheet in sheets
            ]
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise UserError(f"{path} is not a workbook that can be read; save it as XLSX or CSV.") from None


def _column(heading: str, pack: Pack) -> str | None:
    column = pack.tables[REALMS].column(heading)
    return column.id if column else None


def _row(texts: dict[str, str], where: str, pack: Pack) -> Cells:
    cells = {}
    for name, text in texts.items():
        column = pack.tables[REALMS].columns[name]
        try:
            cells[name] = column.read(text)
        except CellError as error:
            raise UserError(f"{where} gives {column.name} as “{text}”; {error}.") from None
    if not cells.get("player"):
        raise UserError(f"{where} names no player; fill in the forum name, or delete the row.")
    return {name: value for name, value in cells.items() if value is not None}


def _rows(path: Path, grid: Grid, header: int, pack: Pack) -> ReadSheet:
    columns = [_column(heading, pack) for heading in grid[header]]
    if twice := next((column for column in columns if column and columns.count(column) > 1), None):
        raise UserError(f"{path} has two columns for {twice.replace('_', ' ').title()}; rename or delete one.")
    if len(grid) > _MAX_ROWS and any(map(any, grid[_MAX_ROWS:])):
        raise UserError(f"{path} has more than the limit of {_MAX_ROWS:,} rows; check that it is the right file.")
    rows: dict[str, Cells] = {}
    for number, line in enumerate(grid[header + 1 :], header + 2):
        cells = {column: text for column, text in zip(columns, line, strict=False) if column}
        if (
            not any(map(str.isalnum, "".join(cells.values())))
            or line == grid[header]
            or cells.get("player", "").casefold() in ("total", "totals")
        ):
            continue
        if any(line[len(columns) :]):
            raise UserError(
                f"Row {number} of {path} has more cells than there are headings; "
                "put quotes around a name that holds a comma."
            )
        row = _row(cells, f"Row {number} of {path}", pack)
        if rows.setdefault(str(row["player"]).casefold(), row) != row:
            raise UserError(
                f"Row {number} of {path} lists {row['player']} a second time; keep one row for each player."
            )
    if not rows:
        raise UserError(f"{path} has headings but no players; add a row for each.")
    return ReadSheet(
        list(rows.values()),
        [heading for heading, column in zip(grid[header], columns, strict=True) if heading and not column],
    )


def read_sheet(path: Path, pack: Pack) -> ReadSheet:
    """The header is the row, under whichever separator, that names a Player column and the most others."""
    candidates = [
        (sum(map(bool, columns)), -index, grid)
        for grid in _grids(path)
        for index, line in enumerate(grid[:30])
        if "player" in (columns := [_column(heading, pack) for heading in line])
    ]
    if not candidates:
        raise UserError(
            f"{path} has no column headed Player; give it the headings Player, Realm, Title and one for each attribute."
        )
    _, index, grid = max(candidates, key=lambda candidate: candidate[:2])
    return _rows(path, grid, -index, pack)


def sheet_text(ledger: Ledger) -> str:
    table, out = ledger.tables[REALMS], io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(column.name for column in (*table.key_columns, *table.value_columns))
    for row in ledger.sorted_rows(REALMS):
        values = ((column, row.value(column.id)) for column in table.value_columns)
        texts = (*row.key, *("" if value is None else column.write(value) for column, value in values))
        writer.writerow(f"'{text}" if text.startswith(_FORMULA) else text for text in texts)
    return out.getvalue()
