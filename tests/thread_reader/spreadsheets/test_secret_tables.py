import pytest

from engine.ledger.ledger import Ledger
from engine.pack_loading import load_pack
from thread_reader import UserError
from thread_reader.spreadsheets.cells import Spelling
from thread_reader.spreadsheets.reading import TableReader
from thread_reader.spreadsheets.recognising import SheetInput, recognise

HEADINGS = "Modifier,Statistic,Value\n"
OPEN = f"Modifiers\n{HEADINGS}Good harvest,Economy,1\n"
SECRET = "Plot at court,Loyalty,-3\n"


def names_by_table(text):
    pack = load_pack("kingmaker")
    spelling = Spelling(Ledger(pack.tables), str)
    found = recognise(SheetInput(text), [], spelling)
    reader = TableReader("a paste", found.tabs, pack, spelling)
    return {each.table: [row["modifier"] for row in reader.read(each, {}).rows.values()] for each in found.layouts}


@pytest.mark.parametrize("title", ["Secret modifiers", "Hidden Modifiers:", "Modifiers (GM only)", "Secrets"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_title_makes_a_table_secret_whatever_its_headings(title, gap):
    secret, both = f"{title}\n{HEADINGS}{SECRET}", {"modifiers": ["Good harvest"], "secrets": ["Plot at court"]}
    assert names_by_table(OPEN + gap + secret) == names_by_table(secret + gap + OPEN) == both
    assert names_by_table(secret) == {"secrets": ["Plot at court"]}


def test_headings_that_stand_again_do_not_end_a_secret_table():
    text = f"Secret modifiers\n{HEADINGS}{SECRET}\n{HEADINGS}Bad omen,Stability,-1\n"
    assert names_by_table(text) == {"secrets": ["Plot at court", "Bad omen"]}


def test_a_table_with_no_title_is_open():
    assert names_by_table(HEADINGS + SECRET) == {"modifiers": ["Plot at court"]}


@pytest.mark.parametrize("headings", ["", "What,Statistic,Value\n"])
def test_secret_rows_with_no_known_headings_are_refused(headings):
    with pytest.raises(UserError, match="which the players see"):
        names_by_table(f"{OPEN}\nSecret modifiers\n{headings}{SECRET}")
