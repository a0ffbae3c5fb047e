"""Brings sheets into a game's ledger, and reads them back."""

import io
import json

from openpyxl import Workbook

from engine.rulings import Ruling
from thread_reader.spreadsheets.exporting import export_tables, note_export
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.store.rulings import store_ruling

REALMS = "Player,Realm,Title,Dip,Mil,Ind,Fai,Int,Code\nAnn,Slag,none,4,3,5,2,3,SLG\nBo,The Ferry,none,1,1,1,1,1,FER\n"


def plan(table, data, /, number=1, **options):
    return plan_import(
        table.folder, SheetInput(data.encode() if isinstance(data, str) else data, "s.csv", **options), number
    )


def bring(table, data, /, number=1, prefer=None, **options):
    made = plan(table, data, number, **options)
    store_plan(table.folder, made, {conflict.id: prefer for conflict in made.conflicts if prefer})
    return made


def paste(table, text, /, number=1, **options):
    made = plan_import(table.folder, SheetInput(text.replace("|", "\t"), **options), number)
    store_plan(table.folder, made)
    return made


def export(table, *words, **options):
    made = export_tables(table.folder, *words, **options)
    note_export(table.folder, made)
    return made


def ledger(table, number=1):
    return table.folder.snapshot().game.ledger_at(number)


def value(table, name, key, column, number=1):
    return ledger(table, number).row(name, *key.split("/")).value(column)


def rule(table, name, key, column, amount, number=1, after=True, add=False):
    terms = {"table": name, "key": key.split("/"), "column": column, "value": amount, "add": add, "after": after}
    with table.folder.database.writing() as connection:
        store_ruling(connection, Ruling(0, number, "ledger", "Gm", "so", value=json.dumps(terms)), table.forum.now)


def workbook(**tabs):
    book, out = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in tabs.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()
