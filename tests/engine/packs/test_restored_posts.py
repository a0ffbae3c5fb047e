"""A post that the GM restores after a late edit is checked and worked out like any other."""

from tests.support.games import verdicts
from thread_reader.rulings import RulingMaker
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

TABLES = """Realms
Player,Realm,Dip,Mil,Cur,Mag,Luck,Capital
Ann,Amber,5,6,5,5,2,1
Bo,Birch,4,4,3,2,2,2

Regions
Region,Owner,Land,Stable,Borders
1,Amber,6,yes,2
2,Birch,4,no,1
"""


def test_an_illegal_order_in_a_restored_post_is_still_caught(table, forum):
    table.configure(game='rules = "norbayne"')
    store_plan(table.folder, plan_import(table.folder, SheetInput(TABLES.encode(), "tables.csv"), 1))
    table.open(1)
    post = forum.post("Ann", "[Military] Raise a land unit in region 2")
    table.close(1)
    table.save()
    honest = verdicts(table.turn())
    forum.edit(post, "region 2", "region 1")
    table.save()
    RulingMaker(table.folder, 1, None, "The first text counts.").edit("Ann", "restore", None)
    assert verdicts(table.turn()) == honest == ["invalid"]
