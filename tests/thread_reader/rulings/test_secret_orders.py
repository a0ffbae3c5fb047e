import pytest

from engine.turns.apply_rulings import actions_in
from tests.support.commands import cli
from tests.support.games import play
from thread_reader.config.rules_loading import load_rules
from thread_reader.errors import UsageError, UserError
from thread_reader.rulings import RulingMaker
from thread_reader.rulings.secret_orders import order_in

PACK = load_rules("mw-alpha").pack()


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("Raid 9.1 - 12", ("raid", "9", 12)),
        ("Secret Action: Raid TP 1 in 9 - 13", ("raid", "9", 13)),
        (
            "From: Ann\nTo: Gm\nSubject: Raid TP 2 in 7\n\nHi!\nMy secret action this round is to foment unrest in "
            "region 40.\n\nRoll: 2d6+4 = 13\n\nSorry about the attack on region 12.\nAnn",
            ("foment-unrest", "40", 13),
        ),
        ("[quote=Gm]Raid TP 2 in 7?[/quote]\nNo:\n[b][Intrigue][/b] Raid TP 1 in 14\nI rolled 11", ("raid", "14", 11)),
        ("Hi! For my secret action I'd like to raid TP 1 in region 9. Can you roll for me?", ("raid", "9", None)),
        ("Ann — Today at 9:14 PM\nsecret: assassinate Dame Clinker\nrolled a 15", ("assassinate", None, 15)),
        ("[Intrigue] Secret Action\nSpark Rebellion\nTarget: region 40\nRoll: 12", ("spark-rebellion", "40", 12)),
        ("Secret for round 2: steal Writing from the Lantern See. 2d6+7 = 14. Thanks!", ("theft", None, 14)),
        ("This time we steal 1 treasure from the Lantern See. Roll: 16", ("theft", None, 16)),
        ("Hi\nRaid TP 1 in 9\nRoll: https://forum.example.org/showthread.php?p=12", ("raid", "9", None)),
    ],
)
def test_the_order_and_its_roll_are_found_in_a_whole_message(message, meant):
    [action] = actions_in(order_in(message, PACK), PACK)
    assert (action.id, action.region, action.claimed_total) == meant


@pytest.mark.parametrize(
    ("message", "why"),
    [
        ("[Int] Raid TP 1 in 9\nand failing that\n[Int] Foment unrest in region 9", "several orders"),
        ("Secret action: Raid TP 1 in 9\nSorry, I meant region 19.", "may change the order"),
        ("Raid TP 1 in 9\nRoll: 8\nRoll: 12", "do not agree"),
        ("Raid TP 1 in 9\nTarget: region 12", "do not agree"),
        ("Hi\nMy secret action: could I raid TP 1 in 9?", "may be no order"),
        ("Hi\nMy order will follow.\nIt is revenge for the raid on TP 1 in 9.", "no order was found"),
        ("Hi\nThe raid on TP 1 in 9 was fun.", "no order was found"),
        ("Raid TP 1 in 9\n" * 3000, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_message_that_leaves_a_doubt_is_refused(message, why):
    with pytest.raises(UsageError, match=why):
        order_in(message, PACK)


def test_a_message_is_entered_from_a_file_and_only_for_its_sender(table):
    play(table, "[Int] Secret Action")
    table.forum.post("Bo", "Actions:\n[Mil] Raise a unit")
    table.save()
    with pytest.raises(UserError, match="from Bo, and not from Ann"):
        RulingMaker(table.folder, 1, None, "sent").secret("Ann", "From: Bo\nRaid TP 1 in 9")
    (table.home / "pm.txt").write_text("From: Ann\r\nHi!\r\nSecret action: Raid TP 1 in 9\r\nRoll: 12\r\n", "utf-16")
    said = cli("ruling", "secret", "Ann", "--file", "pm.txt", "--reason", "sent", cwd=table.home).stderr
    assert "Raid, trading post 1 in region 9, with your total of 12" in said
