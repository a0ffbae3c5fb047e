import random

import pytest

from tests.support.twins import Twins, alarms

POSTS = {pack: Twins(pack) for pack in ("birthright", "fable", "kingmaker")}


def ordered(pack, text):
    return " ".join(action.thing or action.id for action in POSTS[pack].read(text).actions)


def noted(pack, text):
    return [finding.code for finding in POSTS[pack].checked(text).findings]


@pytest.mark.parametrize(
    ("pack", "text", "orders"),
    [
        ("kingmaker", "We claim D4 (1 Wealth).\nMorwen has a farm laid out in C4, 1 Wealth and 1 Labor.", "claim farm"),
        ("kingmaker", "We have a Barracks built in Ash for 1 Wealth and 2 Labor.", "barracks"),
        ("kingmaker", "We have built a farm in C4 for 1 Wealth and 1 Labor.", "farm"),
        ("birthright", "The Queen has a wooden bridge built in Mirehall (3 GB).", "bridge"),
        ("birthright", "The Queen has two units of infantry mustered in Mirehall (4 GB).", "muster"),
        ("birthright", "A Church is to be erected in Mirehall for 5 GB.", "church"),
        ("birthright", "Saltmouth gets a church, 5 GB", "church"),
        ("fable", "2. A farm is built in Mirehall (1 wealth).", "farm"),
        ("fable", "A Farm and a Mine are built in Mirehall (2 wealth).", "farm mine"),
        ("fable", "I have two militia trained (2 food).", "militia militia"),
        ("fable", "Loom is researched for 1 wealth.", "loom"),
    ],
)
def test_a_priced_order_is_read_in_any_passive_form(pack, text, orders):
    assert ordered(pack, text) == orders
    assert not alarms(POSTS[pack].checked(text))


def test_the_price_of_a_passive_order_is_checked():
    assert "wrong-price" in noted("birthright", "The Queen has a wooden bridge built in Mirehall (1 GB).")


@pytest.mark.parametrize(
    ("pack", "text"),
    [
        ("kingmaker", "We already have a farm built in C4, and 9 Wealth."),
        ("kingmaker", "That leaves 8 Wealth and 3 Labor for the farm."),
        ("birthright", "Mirehall has a Church built last season (5 GB)."),
        ("birthright", "Mirehall has a wooden bridge built."),
        ("birthright", "Mirehall has a Church built, and I have 30 GB."),
        ("fable", "We have 2 militia trained, 3 food, 2 wealth."),
        ("fable", "They have a Farm built in Varn (1 wealth)."),
        ("fable", "Next turn a Farm is built (1 wealth)."),
    ],
)
def test_a_report_of_what_stands_is_no_order(pack, text):
    assert ordered(pack, text) == ""


@pytest.mark.parametrize("line", ["Mirehall gets a new farm.", "The king has a Farm built in Mirehall."])
def test_a_passive_order_needs_no_price(line):
    assert ordered("fable", f"{line}\nResearch Loom (1 wealth).") == "farm loom"


def test_an_unknown_order_does_not_lend_its_price_to_the_one_above():
    text = "We claim hex D4 (1 Wealth).\nMorwen sees to the orchards of C4, 1 Wealth and 1 Labor."
    reading = POSTS["kingmaker"].read(text)
    assert reading.actions[0].more == ()
    assert len(reading.actions) + len(reading.unread) == 2


@pytest.mark.parametrize("pack", ["birthright", "fable", "kingmaker"])
def test_any_jumble_of_such_words_keeps_each_order_within_its_line(pack):
    pieces = ["has a", "gets a", "is", "are built", "built", "put up", "to be", "two", "and", ",", ":", "1."]
    pieces += ["Farm", "Church", "militia", "Barracks", "in Ash", "(1 wealth)", "(5 GB)", "2 Wealth", "Action:"]
    pieces += ["for", "\n"]
    rng, found = random.Random(pack), 0
    for _ in range(150):
        text = " ".join(rng.choices(pieces, k=rng.randint(3, 12)))
        for each in POSTS[pack].checked(text).actions:
            found += 1
            assert each.entry.action.wording in " ".join(text.split())
    assert found
