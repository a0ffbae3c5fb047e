"""Seasons of Birthright in varied wording, checked with no ledger. See support/twins.py for the format."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.findings import Verdict
from engine.packs.birthright.orders import Slot, Troops
from engine.single_post import judge_post
from engine.turns.apply_rulings import actions_in
from grammar.reading import Reading
from tests.support.house_rules import refusal, written
from tests.support.twins import Twins, TwinTests, alarms
from thread_reader import check_post

POSTS = Twins("birthright")


class TestBirthright(TwinTests):
    posts = POSTS
    grammars = ("figures", "places")

    def test_its_orders_can_be_hashed_and_stored(self, orders, text):
        found = [action.order for action in POSTS.read(text).actions]
        assert len(found) == len(orders.split())
        assert set(pickle.loads(pickle.dumps(found))) == set(found) - {None}


def stated(text):
    return {(*fact.key, fact.column): fact.text for fact in POSTS.read(text).stated}


def test_an_agitate_takes_the_loyalty_that_its_line_hopes_for():
    (action,) = POSTS.read("Action 1: Agitate in Osk (1 GB; d20+5 = 18), which should lift loyalty to 7.").actions
    assert action.order.to_loyalty == 7


@pytest.mark.parametrize(
    ("words", "total"),
    [
        ("I rolled a 13 on that, phew.", 13),
        ("The dice is 12+2 = 14", 14),
        ("I got a 12 on the roll.", 12),
        ("Rolled 9+2.", 11),
        ("The die gave me 8, plus 3 for Administration, so 11.", 11),
        ("Roll 15 (12+3).", 15),
        ("I need a 10 and I rolled a 6.", 6),
        ("Rolled 14 vs DC 10 + 2.", 14),
    ],
)
def test_a_roll_in_plain_words_comes_to_its_total(words, total):
    (action,) = POSTS.read(f"Action: Agitate in Osk (1 GB). {words}").actions
    assert (action.order.check.total, action.is_unsure) == (total, False)


@pytest.mark.parametrize(
    "line",
    ["Rule Osk and Varn", "Build two Churches in Osk", "Agitate in Osk, rolls 18 and 6", "Same again, rolled 15"],
)
def test_what_may_be_more_than_was_read_is_put_to_the_gm(line):
    reading = POSTS.read(f"Action 1: Build a Palace in Osk\nAction 2: {line}")
    assert reading.is_unsure or reading.unread


@pytest.mark.parametrize(
    "line",
    ["She has a Grand Market put up in Osk for 10 GB.", "Action: Open a trade route from Osk to Varn, salt for grain"],
)
def test_what_an_order_makes_or_carries_is_no_fact(line):
    assert not {cell[-1] for cell in stated(line)} & {"works", "goods"}


def test_a_rolls_total_is_no_regency():
    (action,) = POSTS.read("Action: Rule Osk (1 GB, 2 RP). Result: 9 + 3 (Admin) + 1 (RP) = 13.").actions
    assert (action.price["rp"], action.order.check.total) == (2, 13)


def test_an_order_holds_its_terms():
    (action,) = POSTS.read(
        "Lieutenant action: Muster 2 Archers and 1 Knights in Osk (10 GB), ready in 3 months"
    ).actions
    order = action.order
    assert (order.slot, order.provinces, order.price.options[0], order.months) == (Slot.LIEUTENANT, ("Osk",), 10, 3)
    assert action.wording.startswith("Muster 2 Archers")
    assert order.troops == (Troops("archers", 2), Troops("knights", 1))


@pytest.mark.parametrize(
    "text",
    [
        "Action: Declare war on the goblins",
        "Action: Build Watch Towers in Osk against the gnolls (8 GB)",
        "Action: Send an ambassador to the elven queen",
        "Action: Diplomacy with the Church of Sera",
        "Action: Contest the Temple of Belinik in Osk",
        "Action: Espionage against the lawful evil Baron",
        "The halflings have 3 units of Archers.",
    ],
)
def test_what_is_said_of_others_is_not_said_of_the_domain(text):
    assert not {cell[-1] for cell in stated(text)} & {"race", "god", "alignment"}


@pytest.mark.parametrize(
    ("text", "cell", "race"),
    [
        ("Action: As an elf I agitate in Osk", ("race",), "Elf"),
        ("Action: Rule Osk (goblins) to level 3", ("Osk", "race"), "Goblin"),
        ("Osk is a level 3 province with a dwarven population.", ("Osk", "race"), "Dwarf"),
    ],
)
def test_the_race_of_the_regent_or_a_province_may_be_given_in_passing(text, cell, race):
    assert stated(text)[cell] == race


def test_the_level_that_an_order_aims_at_is_not_the_present_one():
    assert stated("Action: Rule Law in Osk from 2 to 3")["Osk", "law"] == "2"


def test_a_row_of_a_numbered_table_keeps_its_words_and_its_province():
    table = "| Month | Deed | Where | GB |\n| 1 | Erect a stone bridge | Osk | 6 |\n| 2 | Agitate | Varn | 1 |"
    assert [(a.wording, a.order.provinces, a.price) for a in POSTS.read(table).actions] == [
        ("Erect a stone bridge | Osk | 6", ("Osk",), {"gb": 6}),
        ("Agitate | Varn | 1", ("Varn",), {"gb": 1}),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Provinces - Osk (level 3)",
        "Military - 2 Infantry",
        "Military Academy (Osk)",
        "Our capital is Osk",
        "It is turn 4",
    ],
)
def test_a_list_or_a_remark_names_no_domain(line):
    assert POSTS.read(f"{line}\nAction: Agitate in Osk").realm is None
    assert POSTS.read(f"Mistmarch\n{line}\nAction: Agitate in Osk").realm == "Mistmarch"


def test_a_units_usual_upkeep_is_not_its_price():
    assert not alarms(POSTS.checked("Army: 2 Infantry (standard upkeep 1 GB each)\nAction: Muster 1 Infantry (2 GB)"))


@given(st.lists(st.sampled_from(POSTS.pieces), max_size=50).map("".join))
def test_no_jumble_of_a_season_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(f"Action: {text}\n{text}"))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    printed, closers = POSTS.demo(tmp_path)
    assert "Only one lieutenant may act" in printed
    assert "builds a stone Bridge in Tarn" in closers[7] and "province of Osk to level 4" in closers[7]
    assert "fails to grow the province of Grak" in closers[8]


@pytest.mark.parametrize(
    ("line", "order"),
    [
        ("Build: knock up a stone bridge in Osk (6 GB)", ("build", "bridge", ("Osk",))),
        ("Rule Holding: the guild in Varn goes to 3", ("rule_holding", "guild", ("Varn",))),
        ("Espionage: have the miller watched", ("espionage", None, ())),
        ("Build a Church in Osk", ("build", "church", ("Osk",))),
    ],
)
def test_a_line_that_the_gm_types_is_the_order_that_it_names(line, order):
    assert [(a.id, a.thing, a.order.provinces) for a in actions_in(line, POSTS.pack)] == [order]


@pytest.mark.parametrize("action", POSTS.pack.actions.values(), ids=lambda action: action.id)
def test_an_order_with_no_terms_is_never_voided(action):
    reading = Reading(actions=actions_in(f"{action.name}: as we agreed", POSTS.pack))
    (judged,) = judge_post(reading, POSTS.pack).actions
    assert judged.entry.action.id == action.id
    assert not alarms(judge_post(reading, POSTS.pack))
    if action.id in ("build", "augment", "specialize", "rule_holding", "create_holding", "finances", "lend"):
        assert judged.verdict is Verdict.GM_DECIDES


def test_house_rules_may_give_an_action_another_word_but_may_add_no_action(tmp_path):
    rules = written(tmp_path, 'action = "Agitate"\naliases = "harangue"', extends="birthright")
    assert [action["action"] for action in check_post("Action: Harangue Osk (1 GB)", rules)["actions"]] == ["agitate"]
    assert "cannot take new actions" in refusal(written(tmp_path, 'add_action = "Sway"', extends="birthright"))
