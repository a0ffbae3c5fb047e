"""Warns that an export, pasted over the GM's own table, would overwrite its formulas."""

from collections.abc import Iterator

from thread_reader.game_folder import GameFolder
from thread_reader.spreadsheets.exporting import Export
from thread_reader.spreadsheets.grids import some_of
from thread_reader.spreadsheets.importing import stored_sheets
from thread_reader.spreadsheets.layouts import TableLayout
from thread_reader.spreadsheets.recognising import own_sheet

_REMEDY = "export only the changes, not in your own layout, and type those in"


def _layouts(folder: GameFolder, export: Export) -> Iterator[TableLayout]:
    stored = stored_sheets(folder)
    for table in {part.table.id: part.table for part in export.parts}.values():
        if own := own_sheet(stored, table):
            yield from (TableLayout(**each) for each in own.layouts)


def formula_warnings(folder: GameFolder, export: Export) -> list[str]:
    """Returns the warnings for an export in the GM's own layout. Only a workbook shows where its formulas are."""
    layouts = list(_layouts(folder, export))
    warnings = [
        f"Your tab {layout.tab} has formulas in {some_of(layout.formulas)}, and this export has plain values there. "
        f"To keep the formulas, {_REMEDY}."
        for layout in layouts
        if layout.formulas
    ]
    if any(layout.formulas is None for layout in layouts):
        warnings.append(
            f"This export has plain values, and pasting it overwrites formulas. If you have any, {_REMEDY}."
        )
    return warnings
