"""What the GM gives the players: their site, their tables, and the check of a draft."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from flask import Blueprint, render_template, request, send_file
from werkzeug import Response

from thread_reader.errors import UserError
from thread_reader.site.drafts import DraftChecker
from thread_reader.site.known import known_opening
from thread_reader.site.pages import Site
from thread_reader.site.publishing import publish
from thread_reader.site.tables import players_tables, tables_bbcode, tables_csv, tables_workbook
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, done, text

pages = Blueprint("publishing", __name__)

_FOLDER_NOTE, _USUAL_FOLDER = "site folder", "site"


def _last_folder() -> str:
    note = desk().folder.notes.get(_FOLDER_NOTE)
    return note.text if note else _USUAL_FOLDER


def _page(answer: str = "") -> str:
    snapshot, number = desk().snapshot, request.args.get("after", type=int)
    try:
        tables = players_tables(snapshot, number)
    except UserError:
        tables = []
    return render_template(
        "publishing.html",
        folder=_last_folder(),
        after=number,
        tables={table.name: tables_bbcode([table]) for table in tables},
        players=known_opening(snapshot).players,
        answer=answer,
        player=text("player"),
        draft=text("draft"),
    )


@pages.get("/site")
def site() -> str:
    return _page()


@pages.post("/site")
def check() -> str:
    return _page(DraftChecker(desk().snapshot).check(text("player"), text("draft"), "html"))


@pages.post("/site/publish")
def write() -> Response:
    # A shared desk's forms name no folder of the machine that it runs on.
    folder, typed = desk().folder, _last_folder() if desk().team else text("folder").strip('"') or _USUAL_FOLDER
    with about("folder"):
        count = publish(folder, desk().snapshot, target := folder.config.folder / Path(typed).expanduser())
    folder.notes.put(_FOLDER_NOTE, folder.clock(), typed)
    return done(f"Wrote {count} files. Open {target.resolve() / 'index.html'}, or put the whole folder on a web host.")


@pages.get("/site.zip")
def archive() -> Response:
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as zipped:
        for name, content in Site(desk().folder, desk().snapshot).items():
            zipped.writestr(name, content)
    return send_file(BytesIO(file.getvalue()), "application/zip", True, "site.zip")


@pages.get("/site/tables.<any(xlsx, csv):kind>")
def tables(kind: str) -> Response:
    found = players_tables(desk().snapshot, request.args.get("after", type=int))
    content = tables_workbook(found) if kind == "xlsx" else tables_csv(found)
    return send_file(BytesIO(content), as_attachment=True, download_name=f"public tables.{kind}")
