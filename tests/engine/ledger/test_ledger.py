from engine.ledger.ledger import Ledger, Source
from engine.ledger.writer import LedgerWriter
from engine.pack_loading import load_pack


def test_rows_that_are_found_by_a_value_have_all_that_was_written_since_the_last_search():
    ledger = Ledger(load_pack("mw-alpha").tables)
    writer = LedgerWriter(ledger, Source("sheet", 1))
    writer.set(ledger.row("heroes", "Brenn"), "realm", "Ann")
    assert [hero.text("status") for hero in ledger.where("heroes", "realm", "Ann")] == [None]
    writer.set(ledger.row("heroes", "Brenn"), "status", "dead")
    assert [hero.text("status") for hero in ledger.where("heroes", "realm", "Ann")] == ["dead"]
    writer.set(ledger.row("heroes", "Oda"), "status", "lost")
    assert [hero.name for hero in ledger.where("heroes", "realm", None)] == ["Oda"]
