"""The GM's sheet of players, realms, titles and scores, as CSV or XLSX."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.ledger import Realm, SheetRow
from engine.pack import Pack
from thread_reader.errors import UserError
from thread_reader.files import MEGABYTE, decode, read_bytes, too_large

MAX_SHEET = 10 * MEGABYTE
_MAX_ROWS = 5000
_COLUMNS = {
    "player": ("player", "players", "player name", "member", "username", "user"),
    "realm": ("realm", "realm name", "nation", "kingdom", "country"),
    "title": ("title", "realm title"),
    "aliases": ("aliases", "alias", "code", "codes"),
    "state_faith": ("state faith", "religion"),
}
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_UNKNOWN = {"", "?", "-", "–", "—", "n/a", "na", "unknown", "#n/a", "null", "tbd"}
Grid = list[list[str]]


@dataclass(frozen=True)
class ReadSheet:
    rows: list[SheetRow]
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
    name = " ".join(re.sub(r"\(.*\)|[_:*.]|\bscore\b", " ", heading.casefold()).split())
    return next((column for column, names in _COLUMNS.items() if name in names), None) or pack.attribute(name)


def _row(cells: dict[str, str], where: str, pack: Pack) -> SheetRow:
    known = {column: text for column, text in cells.items() if text.casefold() not in _UNKNOWN}
    if "player" not in known:
        raise UserError(f"{where} names no player; fill in the forum name, or delete the row.")
    scores = {}
    for name in (name for name in pack.attributes if name in known):
        number = re.fullmatch(r"\+?(\d{1,2})(?:[.,]0+)?", known[name])
        if not number or not 1 <= int(number[1]) <= pack.settings.highest_score:
            raise UserError(
                f"{where} gives {name.title()} as “{known[name]}”; "
                f"write a whole number from 1 to {pack.settings.highest_score}, or leave it empty."
            )
        scores[name] = int(number[1])
    title = pack.title(known["title"]) if "title" in known else None
    if "title" in known and title is None:
        raise UserError(
            f"{where} has the title “{known['title']}”; use one of: "
            f"{', '.join(title.name for title in pack.titles.values())}."
        )
    aliases = [alias.strip() for alias in re.split(r"[,;/]", known.get("aliases", "")) if alias.strip()]
    return SheetRow(known["player"], known.get("realm"), title, scores, tuple(aliases), known.get("state_faith"))


def _rows(path: Path, grid: Grid, header: int, pack: Pack) -> ReadSheet:
    columns = [_column(heading, pack) for heading in grid[header]]
    if twice := next((column for column in columns if column and columns.count(column) > 1), None):
        raise UserError(f"{path} has two columns for {twice.replace('_', ' ').title()}; rename or delete one.")
    if len(grid) > _MAX_ROWS and any(map(any, grid[_MAX_ROWS:])):
        raise UserError(f"{path} has more than the limit of {_MAX_ROWS:,} rows; check that it is the right file.")
    rows: dict[str, SheetRow] = {}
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
        if rows.setdefault(row.player.casefold(), row) != row:
            raise UserError(f"Row {number} of {path} lists {row.player} a second time; keep one row for each player.")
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


def sheet_text(realms: Sequence[Realm], pack: Pack) -> str:
    def text(value: str | None) -> str:
        return f"'{value}" if value and value.startswith(_FORMULA) else value or ""

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["Player", "Realm", "Title", *map(str.title, pack.attributes), "Aliases", "State faith"])
    for realm in realms:
        title = pack.titles[realm.title].name if realm.title else ""
        scores = [realm.scores.get(name, "") for name in pack.attributes]
        writer.writerow(
            [
                text(realm.player),
                text(realm.name),
                title,
                *scores,
                text(", ".join(realm.aliases)),
                text(realm.state_faith),
            ]
        )
    return out.getvalue()
