"""Which words of a line are taken for a name, which are in doubt, and which are only words."""

import pytest

from engine.pack_loading import load_pack
from grammar.lexer.fuzzy_names import Names, game_words

CALLED = {
    "The Ferry Towns": ["FER"],
    "Duchy of Slag": ["ASH"],
    "Slag League": [],
    "Reedmarch": [],
    "Harrow Clans": [],
    "Iron Reach": [],
    "Velorian Dominion": [],
    "Cedar": [],
}
NAMES = Names({name: (name, *aliases) for name, aliases in CALLED.items()}, proper=True, peoples=True)


def found(text):
    matches = NAMES.search(text, game_words(load_pack("mw-alpha").vocabulary))
    return [match.name + ("" if match.is_clear else "?") for match in matches]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("steal from FER", ["The Ferry Towns"]),
        ("with the Ferry Twons", ["The Ferry Towns"]),
        ("with Reedmarchian support", ["Reedmarch"]),
        ("slander the Duchy of Slag", ["Duchy of Slag"]),
        ("slander Slag", ["Duchy of Slag", "Slag League"]),
        ("a gift for the Velorians", ["Velorian Dominion"]),
        ("raid Veloria's post", ["Velorian Dominion"]),
        ("Harrow gives us Pottery", ["Harrow Clans"]),
        ("give pottery to harrow", ["Harrow Clans"]),
        ("steal from the iron reach", ["Iron Reach"]),
        ("steal from cedar", ["Cedar"]),
    ],
)
def test_a_name_is_found_by_a_word_a_code_or_a_people(text, names):
    assert found(text) == names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("steal from Reedmrach", "Reedmarch"),
        ("with Harrovian support", "Harrow Clans"),
        ("steal from the Reach", "Iron Reach"),
        ("steal from VD", "Velorian Dominion"),
        ("steal from fer", "The Ferry Towns"),
        ("meet Jon Harrow", "Harrow Clans"),
        ("Harrow the coast", "Harrow Clans"),
        ("buy out the cedar post", "Cedar"),
    ],
)
def test_a_near_miss_is_in_doubt(text, name):
    assert found(text) == [f"{name}?"]


@pytest.mark.parametrize(
    "text", ["a heap of ash", "Reach out to each ally", "buy iron within reach", "hire a ferry", "join the league"]
)
def test_an_everyday_word_is_no_name(text):
    assert found(text) == []


def test_where_nobody_can_be_asked_only_a_complete_name_counts():
    assert NAMES.find("the Ferry Twons") == ["The Ferry Towns"]
    assert NAMES.find("Iron Hills") == []
