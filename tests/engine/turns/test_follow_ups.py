import pytest

from engine.ledger.realm import Realm
from engine.pack_loading import load_pack
from engine.turns.merge_posts import make_turn
from engine.turns.turn import TAKEN_BACK, TurnPost
from grammar.markup.body import Body, Line
from grammar.tagged.reader import read_post
from tests.support.games import alarms, queue, turn, verdicts
from thread_reader.rulings import RulingMaker

SPA = "Action 1: Build a Royal Spa in Osk (4 GB)\nAction 2: Muster 2 Archers in Wexley (4 GB)"
RAID = "1. [Mil] Raise a unit\n2. [Int] Raid 9.1 - 11\n3. [Ind] Hoard treasure"


def asked(rules, *texts):
    pack = load_pack(rules)
    readings = (read_post(Body(tuple(map(Line, text.split("\n")))), pack.vocabulary) for text in texts)
    made = make_turn(pack, Realm("Ann", None), 1, False, [TurnPost(str(n), each) for n, each in enumerate(readings)])
    return [finding.actions for finding in made.findings if finding.code == TAKEN_BACK]


@pytest.mark.parametrize(
    ("rules", "first", "second", "orders"),
    [
        ("birthright", SPA, "Change of plan: scratch the Royal Spa. Action 1 is now a Palace in Osk (8 GB).", [(1,)]),
        ("birthright", SPA, "Action 2: Build a Palace in Osk (8 GB)", [(2,)]),
        ("birthright", SPA, "Action 3: Build a Palace in Osk (8 GB)", []),
        ("birthright", SPA, "Never mind, sorry.", [()]),
        ("mw-alpha", RAID, "Please cancel my second action.", [(2,)]),
        ("mw-alpha", RAID, "Scratch action 1.\n1. [Ind] Buyout 7.1 - 13", [(1,)]),
        ("mw-alpha", RAID, "Good luck, all!", []),
        (
            "kingmaker",
            "Build a Shrine (8 BP).\nClaim a hex (1 BP).",
            "Build a Mill (6 BP) instead of the Shrine.",
            [(1,)],
        ),
        ("norbayne", "Action 1: Muster 2 Archers\nAction 2: Build a fort", "Scrap action 1.", [(1,)]),
        ("fable", "Build a farm.\nRecruit 2 infantry.", "Forget the farm.", [(1,)]),
    ],
)
def test_the_gm_is_asked_about_the_order_that_a_later_post_points_to(rules, first, second, orders):
    assert asked(rules, first, second) == orders


def test_a_post_with_no_order_can_take_one_back(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Mil] Raise a unit", "[Ind] Hoard treasure"))
    forum.post("Ann", "On second thought, no treasure for me.")
    table.save()
    assert (verdicts(table.turn()), alarms(table.turn())) == (["success", "gm-decides"], [TAKEN_BACK])
    assert TAKEN_BACK in queue(table)
    RulingMaker(table.folder, 1, None, "so it is").settle("uphold", "Ann", [TAKEN_BACK], None)
    notes = table.report("notes")
    assert "Hoard Treasure: withdrawn" in notes and "Please check" not in notes
