"""Cuts an XLSX file down to its cells.

openpyxl knows only the Transitional form of XLSX, and fails on the styles and settings that other programs write.
"""

import io
import zipfile
from dataclasses import dataclass, field

from lxml import etree

from thread_reader.files import too_large
from thread_reader.spreadsheets.grids import MAX_SHEET

_MAX_UNPACKED = 5 * MAX_SHEET
_STRICT = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    b"http://purl.oclc.org/ooxml/officeDocument/": b"http://schemas.openxmlformats.org/officeDocument/2006/",
}
_KEPT = {
    "workbook": ("workbookPr", "sheets"),
    "worksheet": ("sheetData",),
    "styleSheet": ("numFmts", "fonts", "cellXfs"),
}


@dataclass
class WorkbookParts:
    """A cut-down file and each part's `merged` ranges. If `uncalculated`, it asks to be calculated on opening."""

    data: bytes = b""
    merged: dict[str, list[str]] = field(default_factory=dict)
    uncalculated: bool = False


def _strip(root: etree._Element) -> None:
    if kept := _KEPT.get(etree.QName(root).localname):
        root[:] = [child for child in root.iterchildren("{*}*") if etree.QName(child).localname in kept]
    etree.strip_elements(root, "{*}rPr", "{*}phoneticPr", "{*}extLst")
    for style in root.findall("{*}cellXfs/{*}xf"):
        numbers = {name: style.get(name, "0") for name in ("numFmtId", "fontId")}
        style.clear()
        style.attrib.update(numbers)
    for fonts in root.findall("{*}fonts"):
        fonts.attrib.clear()
        for font in fonts:
            strikes = font.findall("{*}strike")
            font.clear()
            font.extend(strikes)
    for row in root.iterfind("{*}sheetData/{*}row"):
        while len(row) and not len(row[-1]):
            del row[-1]


def cell_parts(data: bytes, name: str) -> WorkbookParts:
    parts, out = WorkbookParts(), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out, "w") as target:
        members = [
            member
            for member in source.infolist()
            if member.filename.endswith((".xml", ".rels")) and not member.filename.startswith(("docProps", "custom"))
        ]
        if sum(member.file_size for member in members) > _MAX_UNPACKED:
            raise too_large(f"Unpacked, {name}", _MAX_UNPACKED)
        for member in (member for member in members if member.file_size):
            xml = source.read(member)
            for strict, transitional in _STRICT.items():
                xml = xml.replace(strict, transitional)
            root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
            merges, settings = root.iterfind("{*}mergeCells/{*}mergeCell"), root.iterfind("{*}calcPr")
            parts.merged[member.filename] = [merge.get("ref", "") for merge in merges]
            parts.uncalculated |= any(setting.get("fullCalcOnLoad") in ("1", "true") for setting in settings)
            _strip(root)
            target.writestr(member.filename, etree.tostring(root))
    parts.data = out.getvalue()
    return parts
