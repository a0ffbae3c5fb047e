"""The targets and claims of orders in sentences and odd layouts, and when the GM is asked about them."""

import pytest

from engine.pack_loading import load_pack
from grammar.prose.mentions import Mention
from grammar.tagged.reader import read_lines
from thread_reader.forums.markup import as_html, body_of

VOCABULARY = load_pack("mw-alpha").vocabulary
FIELD_DOUBTS = ("taken", "names no region", "totals that follow", "targets")


def read(text):
    """Reads a post in which just the tagged lines and the actions' own names are orders, whatever the weights."""

    def scorer(option, features):
        is_named = option.sign == "named" if isinstance(option, Mention) else option.is_order or option.prefix.tag
        return 9 if is_named and "beside: an order" not in features.names else -9

    return read_lines(body_of(as_html(text)), VOCABULARY, scorer).actions


def fields(actions):
    return [(a.region, a.slot, a.claimed_total, a.claimed_result) for a in actions]


def is_asked(actions):
    return any(a.is_unsure and any(words in a.guess for words in FIELD_DOUBTS) for a in actions)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("[Faith] Convert 41 (13) and 42 (8, fail)", [("41", None, 13, None), ("42", None, 8, "failure")]),
        ("[Faith] Convert 41 14 pass", [("41", None, 14, "success")]),
        ("[Faith] Convert 41, 9, not passed", [("41", None, 9, "failure")]),
        ("[Faith] Convert region 41. It all comes to 14.", [("41", None, 14, None)]),
        ("[Faith] Convert region 41 but 9 came up so fail", [("41", None, 9, "failure")]),
        ("[Faith] Convert region 41 - 14, but Bo rolled 16, so it fails", [("41", None, 14, "failure")]),
        ("[Industry] Buyout -> 41.2 -> 15", [("41", 2, 15, None)]),
        ("[Industry] Buyout 141/2 = 15", [("141", 2, 15, None)]),
        ("[Industry] Buyout a post in 41, the second one (15)", [("41", 2, 15, None)]),
        ("Industry | Buyout TP 1 in region 41 | 8 | 6 | 14 | Success", [("41", 1, 14, "success")]),
        ("[Industry] Buyout 41.2 [2]\n\n[2] 15, success", [("41", 2, 15, "success")]),
        (
            "We buy out 41.2, and we recruit a unit. The roll was 15, a success.",
            [("41", 2, 15, "success"), (None, None, None, None)],
        ),
    ],
)
def test_numbers_with_one_plausible_reading_are_read_without_a_question(text, wanted):
    actions = read(text)
    assert (fields(actions), is_asked(actions)) == (wanted, False)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("[Faith] Convert 41 - 9 - 14", [("41", 9)]),
        ("[Faith] Convert regions 41 and 42 - 14", [("41", 14)]),
        ("[Faith] Convert region 41 14 opposed", [("41", None)]),
        ("We buy out 41.2 (15), and we convert the holy site there (13).", [("41", 15), ("41", 13)]),
        ("We buy out 41.2, and we convert region 43. I rolled 15. Then I rolled 9.", [("41", 15), ("43", 9)]),
    ],
)
def test_numbers_with_two_plausible_readings_are_asked_about(text, wanted):
    actions = read(text)
    assert ([(a.region, a.claimed_total) for a in actions], is_asked(actions)) == (wanted, True)


@pytest.mark.parametrize(
    ("words", "attribute"), [("our Industry project", "industry"), ("a project for our faith", None)]
)
def test_a_project_in_a_sentence_takes_only_an_attribute_that_labels_it(words, attribute):
    actions = read(f"We recruit a unit, and we work on {words} (2/5).")
    assert [(a.id, a.attribute) for a in actions][-1] == ("project", attribute)


@pytest.mark.parametrize("words", ["hoard treasure twice over", "recruit two units", "recruit a couple of units"])
def test_a_count_in_a_sentence_is_that_many_actions(words):
    assert len(read(f"We convert region 41 (13), and then we {words} for the winter.")) == 3


@pytest.mark.parametrize(
    ("roll", "total"),
    [("2d6 (3, 5) + 2 old chapel + 4 = 14", 14), ("2d6 + 2 chapel = 10", 10), ("2d6 + 2 against TN = 12", None)],
)
def test_a_bonus_may_be_named_inside_a_sum(roll, total):
    (action,) = read(f"[Faith] Convert region 9: {roll}")
    assert (action.roll and action.roll.total) == total
    assert [bonus.value for bonus in action.bonuses] == ([2] if total else [])


def test_the_label_of_a_roll_is_no_part_of_an_actions_wording():
    (action,) = read("[Intrigue] Steal 1 treasure from Birch - Roll: 2d6+5 = 14")
    assert action.wording == "Steal 1 treasure from Birch"
