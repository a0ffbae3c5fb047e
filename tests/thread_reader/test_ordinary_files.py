"""Files as people really save them read like clean ones, or get a message that names the cause."""

import html
import io
import os

import pytest
from openpyxl import load_workbook

from engine.rules.table_schema import CellError, Column
from tests.support.commands import cli
from tests.support.games import turn
from tests.support.sheets import bring, export, paste, plan
from thread_reader import UserError
from thread_reader.closing.templates import own_templates, write_templates
from thread_reader.config.settings import config_data, validated
from thread_reader.files import decode, read_plain_text
from thread_reader.importing.pages import import_pages
from thread_reader.spreadsheets.cells import read_cell

CONFIG = '[game]\nname = "Zoé’s “Lakes”"\nrules = "mw-alpha"\n[polling]\nenabled = false\ndelay_seconds = 2.5\n'
RICH_TEXT = "{\\rtf1\\ansi End of Round 1}"


def saved(folder, text, name="ma partie é.toml"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("clean", "typed"), [("false", "False"), ('"mw-alpha"', "“mw-alpha”"), ('"mw-alpha"', "„mw-alpha“")]
)
def test_a_config_from_a_word_processor_reads_like_the_clean_one(tmp_path, clean, typed):
    assert config_data(saved(tmp_path, CONFIG.replace(clean, typed))) == config_data(saved(tmp_path, CONFIG))


@pytest.mark.parametrize(
    ("text", "cause"), [(CONFIG.replace("2.5", "2,5"), "line 6.*no comma"), (RICH_TEXT, "not plain text")]
)
def test_a_config_that_cannot_be_read_says_why(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        config_data(saved(tmp_path, text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["Zoé\n", "Così è ù\n", CONFIG])
def test_a_text_reads_the_same_in_each_common_encoding(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_empty_file_is_read_without_a_warning(encoding, caplog):
    assert decode("".encode(encoding)) == caplog.text == ""


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("ISO-8859-1", "cp1252", "é€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"),
        ("ISO-8859-1", "utf-8", "Zoé’s"),
        ("windows-1251", "cp1251", "Ход"),
    ],
)
def test_a_page_is_read_by_its_own_label_or_by_its_replys(label, encoding, text):
    page = f'<meta charset="{label}">{text}'
    assert html.unescape(decode(page.encode(encoding), is_page=True)) == page
    assert html.unescape(decode(text.encode(encoding), label, is_page=True)) == text


def test_a_page_with_a_damaged_byte_keeps_its_orders():
    page = decode('<meta charset="utf-8">Zoé’s Buyout TP 14.1'.encode() + b"\xe9\x81 - 15", is_page=True)
    assert "Buyout TP 14.1" in page and page.endswith(" - 15")


def test_utf_16_without_its_mark_is_refused(tmp_path):
    (tmp_path / "f.txt").write_bytes(CONFIG.encode("utf-16-le"))
    with pytest.raises(UserError, match=r"f\.txt is not plain text; save it from Notepad"):
        read_plain_text(tmp_path / "f.txt")


def test_spaces_at_the_ends_of_a_templates_lines_change_nothing(table):
    table.open(1)
    table.save()
    clean = table.report("closer", "bbcode", 1)
    for path in write_templates(table.folder.config):
        path.write_text(path.read_text("utf-8").replace("\n", " \t\n"), "utf-8")
    assert table.report("closer", "bbcode", 1) == clean


def test_a_template_saved_as_rich_text_is_refused(table):
    write_templates(table.folder.config)
    saved(table.home / "templates", RICH_TEXT, "notice.j2")
    with pytest.raises(UserError, match=r"notice\.j2 is not plain text"), own_templates(table.folder.config):
        pass


def test_an_empty_page_is_called_empty(table):
    (refused,) = import_pages(table.folder, [saved(table.home, "", "page.html")], None).refused
    assert "is empty" in str(refused.error)


@pytest.mark.parametrize(("text", "value"), [("1\u202f200", 1200), ("1'200", 1200), ("2,0", 2), ("2.00", 2)])
def test_a_number_with_one_meaning_is_read(text, value):
    assert read_cell(Column("gold", "Gold", "number"), text) == value


@pytest.mark.parametrize("text", ["1,000", "1.000", "1,500"])
def test_a_number_that_may_be_thousands_or_decimals_is_not_guessed(text):
    with pytest.raises(CellError, match="decimals or thousands"):
        read_cell(Column("gold", "Gold", "number"), text)


def test_a_score_cannot_be_thousands():
    assert read_cell(Column("faith", "Faith", "number", high=10), "4.000") == 4


def test_a_quotation_mark_left_open_does_not_swallow_the_rows_below(table):
    with pytest.raises(UserError, match=r"Row 3 of s\.csv opens a quotation mark"):
        plan(table, 'Player,Realm\nAnn,"Slag,\nGreater"\nBo,"The Ferry\nCy,The Fens\n')


def test_a_french_sheet_comes_back_with_no_formula(table):
    bring(table, "Ma partie;;\r\n;;\r\nPLAYER;realm;Treasure\r\n;;\r\nZoé;=1+1;2,0\r\n".encode("cp1252"))
    made = export(table)
    assert made.text().splitlines()[1].startswith("Zoé,'=1+1,")
    cells = {cell.value: cell.data_type for cell in load_workbook(io.BytesIO(made.workbook())).active[2]}
    assert (cells["=1+1"], cells[2]) == ("s", "n")


def test_output_survives_a_windows_code_page(tmp_path):
    post = saved(tmp_path, turn("[Dip] Attend the Fête of 韭"), "mon tour é.txt")
    assert "Fête of 韭”" in cli("check", post, env=os.environ | {"PYTHONIOENCODING": "cp437"}).stdout


@pytest.mark.parametrize("host", ["forum..example", ".forum.example", f"{'x' * 64}.example"])
def test_a_slip_in_the_forums_host_name_is_refused_with_the_config(tmp_path, host):
    game = {"name": "Lakes", "gms": ["Gm"], "timezone": "UTC"}
    with pytest.raises(UserError, match="copy the thread's whole address"):
        validated(tmp_path / "config.toml", {"game": game, "threads": [{"url": f"https://{host}/showthread.php?t=1"}]})


def test_two_stars_in_a_files_name_match_as_one_does(table):
    table.open(1)
    assert "Stored 1 page" in cli("import", table.write_pages() / "**.html", cwd=table.home).stderr


@pytest.mark.parametrize(
    ("cells", "message"),
    [("Player|Military\nAnn|many", "^Row 2 of the pasted table "), ("a|b\n1|2", "^The pasted table has no column")],
)
def test_an_error_in_pasted_cells_names_them_as_a_table(table, cells, message):
    with pytest.raises(UserError, match=message):
        paste(table, cells)
