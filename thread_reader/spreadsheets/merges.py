"""What a merged cell means in the rows of a table."""

from dataclasses import replace

from engine.rules.table_schema import Table
from thread_reader.spreadsheets.grids import Tab, cell_at, cell_name
from thread_reader.spreadsheets.layouts import TableLayout, key_places


def unmerge(layout: TableLayout, table: Table, tab: Tab, where: str) -> tuple[TableLayout, list[str]]:
    """Returns the layout with names and words repeated down their merged cells, and a warning for each other merge.

    A number may be each row's or their sum, and words across columns may be a remark, so neither is repeated.
    """
    lines, dividers, warnings = [list(line) for line in layout.lines], list[int](), list[str]()
    for span in tab.merged:
        top, left = span.rows[0] - layout.start, span.columns[0]
        if not layout.header < top < len(lines) or not (text := cell_at(lines[top], left)):
            continue
        below = [row for row in range(top + 1, min(top + len(span.rows), len(lines))) if any(layout.lines[row])]
        own, *beside = layout.columns[left : span.columns.stop] or [""]
        first = cell_name((span.rows[0], left))
        cells = f"The cells {first}:{cell_name((span.rows[-1], span.columns[-1]))} of {where} are merged"
        if any(beside) and left in key_places(layout, table) and not any(lines[top][span.columns.stop :]):
            dividers.append(top)
            warnings.append(f"{cells}, so “{text}” was taken for a subheading. If it is a row, unmerge them.")
        elif any(beside) or (below and own and table.columns[own].type == "number"):
            warnings.append(f"{cells}, and “{text}” was read for {first} alone; unmerge them, and fill in each one.")
        elif own and (span.rows[0], left) not in tab.faults:
            for row in below:
                lines[row][left] = text
    return replace(layout, lines=lines, dividers=dividers), warnings
