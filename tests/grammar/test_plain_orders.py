from fractions import Fraction

import pytest

from engine.pack_loading import load_pack
from engine.rules.catalogue import format_number, parse_fraction
from grammar.notices.reader import read_notices
from grammar.phrases.amounts import find_round, total_price
from grammar.prose.sentences import sentences
from tests.support.house_rules import refusal, written
from thread_reader import check_post
from thread_reader.check import post_report
from thread_reader.forums.markup import as_html, body_of
from thread_reader.house_rules.showing import reference


def cut(text):
    return list(sentences(body_of(as_html(text)), load_pack("fable").vocabulary))


@pytest.mark.parametrize(
    ("text", "wealth"),
    [
        ("2.5 gold", "5/2"),
        ("0,25 gold", "1/4"),
        ("1½ gold", "3/2"),
        ("1/4 gold", "1/4"),
        ("4,000gold", "4000"),
        ("turn 7 Wealth: two", "2"),
    ],
)
def test_an_amount_is_exact_however_it_is_written(text, wealth):
    assert total_price(cut(text)[0].amounts) == {"wealth": Fraction(wealth)}


@pytest.mark.parametrize(
    ("rules", "line", "wording"),
    [
        ("fable", "Action: Build a Farm (1 wealth)", "Build a Farm (1 wealth)"),
        ("fable", "Ashford: Build a Farm (1 wealth)", "Ashford: Build a Farm (1 wealth)"),
        ("kingmaker", "Action: Claim hex F12 for 1 BP", "Claim hex F12 for 1 BP"),
        ("birthright", "Month 2: Rule Osk to level 4", "Rule Osk to level 4"),
        ("birthright", "Free - Muster 2 Infantry in Osk, 4 GB", "Muster 2 Infantry in Osk, 4 GB"),
        ("birthright", "Upkeep: 6 GB", "Upkeep: 6 GB"),
    ],
)
def test_an_order_is_named_without_a_label_that_says_nothing_of_it(rules, line, wording):
    assert [action["label"] for action in check_post(line, rules)["actions"]] == [wording]


@pytest.mark.parametrize("cell", ["3", "0.25", "1/3"])
def test_a_sum_in_a_cell_is_written_back_as_it_was(cell):
    assert format_number(parse_fraction(cell)) == cell


@pytest.mark.parametrize("text", ["Check (DC 26): 1d20 + 16 - 1 ⇒ (13) + 16 - 1 = 28 Success!", "d20+15 (13) = 28"])
def test_a_typed_d20_gives_its_face_and_its_total(text):
    (roll,) = cut(text)[0].rolls
    assert (roll.dice, roll.faces, roll.modifier, roll.total) == ("1d20", (13,), 15, 28)


def test_a_heading_gives_its_mood_to_the_lines_below_it_up_to_a_gap():
    text = "Price list:\nFarm 1 wealth\n\nFor month 4 I suggest--\nA mine\n\nBuild a farm. Or a mine?"
    assert [s.mood for s in cut(text)] == ["list", "list", "proposal", "proposal", None, "question"]


@pytest.mark.parametrize(
    ("text", "number", "wealth"),
    [
        ("Turn: 7", 7, 0),
        ("Turn: 7 Gold: 3", 7, 3),
        ("I turn 4 gold into food", None, 4),
        ("Spent this turn: 2 gold", None, 2),
        ("Units trained this turn: 3", None, 0),
    ],
)
def test_a_number_after_the_word_turn_is_a_round_or_a_sum_by_what_follows(text, number, wealth):
    (sentence,) = cut(text)
    assert (find_round(sentence.words), total_price(sentence.amounts).get("wealth", 0)) == (number, wealth)


def test_check_speaks_of_no_realm_where_all_share_one():
    report = post_report("Month 4. Size 6, Unrest 1.\nPay Consumption: 2 BP", "kingmaker", "text")
    assert "Size: 6" in report
    assert "Realm" not in report


@pytest.mark.parametrize(("pack", "word", "item"), [("birthright", "Verb", "Work"), ("kingmaker", "Phase", "Building")])
def test_the_readers_own_words_are_no_items_of_the_rules(pack, word, item):
    page = reference(pack)
    assert f"# {item}\n" in page
    assert f"# {word}\n" not in page
    assert "attribute's tag" not in page


@pytest.mark.parametrize(("pack", "action"), [("kingmaker", "Keep Unused Labor")])
def test_a_house_rule_that_the_reader_would_ignore_is_refused(tmp_path, pack, action):
    assert "cannot take new actions" in refusal(written(tmp_path, 'add_action = "Sway"', extends=pack))
    assert "are fixed" in refusal(written(tmp_path, f'action = "{action}"\naliases = "bodge"', extends=pack))


@pytest.mark.parametrize(
    ("pack", "change", "post", "action"),
    [
        ("norbayne", 'add_action = "Sway"\nbelongs_to = "Diplomacy"', "[Diplomacy] Sway the barons", "sway"),
        ("norbayne", 'action = "Alliance"\naliases = "entente"', "[Diplomacy] Entente with Ash", "alliance"),
        ("birthright", 'item = "Palace"\naliases = "kremlin"', "Action: Kremlin in Wexley (6 GB)", "build"),
        ("fable", 'action = "Build"\naliases = "bodge"', "Bodge a farm (1 wealth)", "build"),
        ("kingmaker", 'action = "Taxes"\naliases = "tithe"', "Tithe: 1d20 + 19 = 34, so 4 Wealth and 4 Labor", "tax"),
        ("kingmaker", 'item = "Lock"\naliases = "sluice"', "Build a sluice: 2 Wealth, 6 Labor", "develop"),
    ],
)
def test_the_words_of_a_house_rule_that_is_accepted_are_read(tmp_path, pack, change, post, action):
    assert [a["action"] for a in check_post(post, written(tmp_path, change, extends=pack))["actions"]] == [action]


@pytest.mark.parametrize(
    ("pack", "text", "closes"),
    [
        ("birthright", "Season 7 is closed.", [7]),
        ("birthright", "The season is over.", [None]),
        ("birthright", "The rainy season is over.", []),
        ("kingmaker", "The harvest month is over.", []),
    ],
)
def test_a_notice_may_use_the_games_own_word_for_a_round(pack, text, closes):
    notices = read_notices(body_of(as_html(text)), load_pack(pack).vocabulary)
    assert [notice.round for notice in notices if notice.ends] == closes
