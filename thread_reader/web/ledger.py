"""The ledger: its tables, a value's history, and cells to and from a spreadsheet."""

import json
import re
from collections.abc import Mapping
from io import BytesIO
from typing import Literal
from urllib.parse import urlencode

from flask import Blueprint, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from engine.memo import digest
from engine.resolve.priced import PRICES
from engine.rules.table_schema import REALMS, in_use
from grammar.inflection import listed
from reports.gm.ledger import LedgerRow
from thread_reader.closing.stages import Stage, round_progress
from thread_reader.errors import UsageError, UserError
from thread_reader.spreadsheets.exporting import export_tables, formula_warnings, note_export
from thread_reader.spreadsheets.grids import PASTED_CELLS
from thread_reader.spreadsheets.importing import (
    Plan,
    plan_import,
    remove_sheet,
    restore_sheet,
    store_plan,
    stored_sheets,
)
from thread_reader.spreadsheets.planning import Side
from thread_reader.spreadsheets.recognising import SheetInput, own_sheet
from thread_reader.spreadsheets.views import show_history, show_tables, shown_round
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, failed, prefixed, ruled, ruling_maker, text, ticked, whole_number

pages = Blueprint("ledger", __name__)

_VIEW = ("table", "at", "sort", "down", "all")
_EXTENTS: dict[str, Literal["whole", "part"]] = {"whole": "whole", "part": "part"}


def _sort_key(row: LedgerRow, column: str) -> list[tuple[int, str]]:
    cell = row.cells.get(column)
    shown = cell.text if cell else "" if column in row.cells else " ".join(row.names)
    return [
        (int(digits), "") if digits else (10**9, words)
        for digits, words in re.findall(r"(-?\d{1,9})|(\D+)", shown.casefold())
    ]


def _is_unknown(row: LedgerRow, column: str) -> bool:
    return column in row.cells and ((cell := row.cells[column]) is None or cell.value is None)


def _key(typed: str) -> list[str]:
    try:
        return [str(part) for part in json.loads(typed)]
    except (ValueError, TypeError):
        raise UsageError("That row is not in the table; choose its cell again.") from None


def _shows_results(number: int) -> bool:
    """Whether the page is to show the tables after the round. What the GM enters there is too late for its verdicts."""
    snapshot, args = desk().snapshot, request.args
    if args.get("table") == PRICES and number not in snapshot.finals:
        return False
    if "at" in args:
        return args["at"] == "after"
    stage = round_progress(snapshot, number).stage
    return stage is Stage.FINALIZED or (stage is Stage.SETTLED and bool(snapshot.game.setup.sheets))


@pages.get("/ledger")
def latest() -> Response:
    return redirect(url_for("ledger.tables", number=shown_round(desk().snapshot)[0]))


@pages.get("/round/<int:number>/ledger")
def tables(number: int) -> str:
    snapshot, args = desk().snapshot, request.args
    number, has_results = shown_round(snapshot, number)
    after, sheets = has_results and _shows_results(number), stored_sheets(desk().folder)
    table = show_tables(snapshot, args.get("table", REALMS), number, after).tables[0]
    shapes, rows = in_use(snapshot.game.setup.pack_for(number).tables), list(table.rows)
    if "sort" in args:
        rows.sort(key=lambda row: _sort_key(row, args["sort"]), reverse="down" in args)
        rows.sort(key=lambda row: _is_unknown(row, args["sort"]))
    filled = [column for column in table.columns if any(row.cells[column.id] for row in rows)]
    chosen = show_history(snapshot, table.id, _key(args["row"]), None, number, after) if "row" in args else None
    return render_template(
        "ledger.html",
        number=number,
        has_results=has_results and (table.id != PRICES or number in snapshot.finals),
        after=after,
        shapes=shapes,
        shape=shapes[table.id],
        table=table,
        rows=rows,
        columns=table.columns if "all" in args or not filled else filled,
        chosen=chosen,
        row_id=json.dumps,
        sheets=sheets,
        has_own_layout=own_sheet(sheets, shapes[table.id]) is not None,
        link=lambda **more: url_for(
            "ledger.tables", **{"number": number, **{k: v for k, v in args.items() if k in _VIEW}, **more}
        ),
    )


@pages.post("/round/<int:number>/ledger/value")
def set_value(number: int) -> Response:
    key = _key(text("row")) if text("row") else request.form.getlist("key")
    value = None if text("how") == "clear" else text("value") or None
    new = ticked("new") or not text("row")
    maker = ruling_maker(number, "Entered at the desk.")
    if text("how") == "correct":
        made = maker.correct_result(text("table"), key, text("column"), value, new)
        more = [
            "The round's results decide this value, so yours takes their place, and the closer's tables show it."
            if made.terms["after"]
            else f"After the round's results it is {value or 'unknown'}, as you typed."
        ]
    else:
        made, more = maker.ledger(text("table"), key, text("column"), value, ticked("after"), new), []
    if made.terms["after"]:
        more.append(f"That counts from round {number + 1} on, and changes no verdict of round {number}.")
    player = str(made.terms["value"])
    if (realm := maker.game.ledger_at(number).realm_name(player)) != player:
        more.insert(0, f"{realm} is {player}'s realm.")
    return ruled(made, more=more)


@pages.post("/round/<int:number>/ledger/rename")
def rename(number: int) -> Response:
    with about("name"):
        made = ruling_maker(number, "Renamed at the desk.").ledger(
            text("table"), _key(text("row")), text("column"), text("name")
        )
    return ruled(made, to=url_for("ledger.tables", number=number, table=text("table"), at="opens"))


def _moment(number: int, after: bool) -> str:
    return f"after round {number}'s results" if after else f"as round {number} opens"


@pages.post("/round/<int:number>/ledger/export")
def export(number: int) -> Response | str:
    names, form = None if ticked("every") else [text("table")], text("how")
    made = export_tables(desk().folder, names, number, ticked("after"), ticked("own_layout"), ticked("changes"))
    warnings = formula_warnings(desk().folder, made) if ticked("own_layout") else []
    back = url_for("ledger.tables", number=number, table=text("table"), at="after" if ticked("after") else "opens")
    if warnings and form != "cells" and not ticked("warned"):
        chosen = {name: text(name) for name in ("table", "every", "after", "own_layout", "changes") if text(name)}
        return render_template("download.html", number=number, chosen=chosen, form=form, warnings=warnings, back=back)
    note_export(desk().folder, made)
    if form == "cells":
        return render_template(
            "cells.html", cells=made.text("\t"), moment=_moment(number, ticked("after")), warnings=warnings, back=back
        )
    data, suffix = (made.workbook(), "xlsx") if form == "xlsx" else (made.text().encode("utf-8-sig"), "csv")
    return send_file(
        BytesIO(data),
        as_attachment=True,
        download_name=f"tables for round {number + 1 if ticked('after') else number}.{suffix}",
    )


def offer_sheet(data: bytes | str, name: str, number: int, open_table: str | None = None) -> str:
    """Keeps a sheet in memory, and returns the address of its preview for the first round that can still take it."""
    while number in desk().snapshot.finals:
        number += 1
    return url_for("ledger.preview", sheet=desk().sheets.put((data, name)), opens=number, open_table=open_table)


@pages.post("/ledger/offer")
def offer() -> Response:
    file, number = request.files.get("file"), whole_number("opens", "The round") or 1
    if file and file.filename:
        return done(to=offer_sheet(file.read(), file.filename, number, text("table")))
    if not text("cells"):
        raise UsageError("Paste the cells with their headings, or choose a CSV or XLSX file.")
    return done(to=offer_sheet(request.form["cells"].replace("\r\n", "\n"), PASTED_CELLS, number, text("table")))


def _offered() -> tuple[SheetInput, int]:
    """Returns the sheet and its round. The address holds every choice, so that just what was shown is stored."""
    args = request.args
    sheet = desk().sheets.get(args.get("sheet"))
    if sheet is None:
        raise UserError("That sheet is no longer at hand, because the desk was restarted; paste or choose it again.")
    matched = {name.removeprefix("column:"): ours for name, ours in args.items() if name.startswith("column:")}
    columns = {heading: "" if ours == "-" else ours for heading, ours in matched.items() if ours}
    extent = _EXTENTS.get(args.get("extent", ""))
    offered = SheetInput(*sheet, args.get("table") or None, columns, extent, args.get("open_table"))
    return offered, max(1, args.get("opens", 1, type=int))


@pages.get("/ledger/preview")
def preview() -> str:
    (offered, number), plan, refusal = _offered(), None, None
    try:
        plan = plan_import(desk().folder, offered, number)
    except UserError as error:
        refusal = error.message
    shapes = in_use(desk().snapshot.game.setup.pack_for(number).tables).values()
    return render_template(
        "preview.html",
        offered=offered,
        opens=number,
        plan=plan,
        refusal=refusal,
        shapes=shapes,
        address=_the_sheet() | _how_to_read(request.args),
        shown=plan and _digest(plan),
    )


def _digest(plan: Plan) -> str:
    return digest(plan.changes, plan.conflicts, plan.behind)


def _the_sheet() -> dict[str, str]:
    return {name: request.args[name] for name in ("sheet", "open_table") if name in request.args}


def _how_to_read(fields: Mapping[str, str]) -> dict[str, str]:
    return {k: v for k, v in fields.items() if v and (k in ("opens", "table", "extent") or k.startswith("column:"))}


@pages.post("/ledger/preview")
def store() -> Response:
    chosen, wants_preview = _how_to_read(request.form), text("how") == "preview"
    if wants_preview or chosen != _how_to_read(request.args):
        again = f"{url_for('ledger.preview')}?{urlencode(_the_sheet() | chosen)}"
        unasked = "Nothing is stored yet: this is what the sheet does with your new choices."
        return done(to=again) if wants_preview else failed(unasked, to=again)
    offered, number = _offered()
    sides: dict[str, Side] = {"sheet": "sheet", "ledger": "ledger"}
    choices = {difference: sides[side] for difference, side in prefixed("side:").items() if side in sides}
    plan = plan_import(desk().folder, offered, number)
    if text("shown") != _digest(plan):
        raise UserError("The ledger has changed since this preview, so nothing was stored; look it over again.")
    numbers, names = store_plan(desk().folder, plan, choices), [each.table for each in plan.tables]
    table = names[0].id if names else offered.open_table
    onward = url_for("ledger.tables", number=number, table=table, at="opens")
    if not numbers:
        return done("The sheet holds only what the ledger already has, so nothing was stored.", to=onward)
    changed = len({each.id for each in plan.changes} | {cell for cell, side in choices.items() if side == "sheet"})
    return done(
        f"Stored {listed(each.name for each in names)}, as round {number} opens. Values changed: {changed}.",
        to=onward,
        undo=lambda: [remove_sheet(desk().folder, each) for each in reversed(numbers)],
    )


@pages.post("/ledger/remove")
def remove() -> Response:
    removed = remove_sheet(desk().folder, whole_number("sheet", "The sheet") or 0)
    sheet, restored = removed.sheet, ["The sheet that it replaced is in force again."] if removed.replaces else []
    taken = f"The sheet for round {sheet.round}, from {sheet.name}, is taken back."
    return done(taken, *restored, undo=lambda: restore_sheet(desk().folder, removed))
