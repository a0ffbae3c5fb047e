"""Turns of Fable in varied wording, checked with no ledger. See twins.py for the format."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.packs.fable.orders import Battle, Build, CivilisationBonus, Move, Side, Strike, Topic
from engine.single_post import judge_post
from engine.turns.apply_rulings import actions_in
from grammar.limits import TooLongError
from grammar.reading import Reading
from tests.support.twins import Twins, TwinTests, alarms

POSTS = Twins("fable")


class TestFable(TwinTests):
    posts = POSTS
    grammars = ("orders", "notes")


def test_orders_are_mechanics_and_notes_and_story_are_not():
    text = "Build a Farm (1 wealth). The queen is pleased.\n\nTown 1:\n--Ash--\nTown Centre, Mine."
    assert [passage.role.is_mechanical for passage in POSTS.read(text).passages] == [True, False, False, False, False]


def test_a_post_is_read_into_typed_orders_that_can_be_kept():
    text = (
        "Build a Farm in Qesh on the desert (1 wealth). There is no water near.\n"
        "The Levy moves 1 tile into the hills and attacks the Archers, and we go first.\n"
        "- 2 Militia: 4 dice"
    )
    orders = tuple(action.order for action in POSTS.read(text).actions)
    assert orders == (
        Build(town="Qesh", terrain="desert", by_water=False),
        Move(terrain="hills", tiles=1, over=frozenset({"hills"}), along=frozenset({"hills"})),
        Battle(terrain="hills", aim="the Archers", foe="archer", strikes_first=frozenset({Side.ATTACKER})),
        Strike(terrain="hills", foe="archer", dice=4, count=2),
    )
    assert {orders} == {pickle.loads(pickle.dumps(orders))}


@pytest.mark.parametrize(
    ("text", "thing", "code"),
    [
        ("Build a baracks (1 wealth)", "barracks", "reading-guessed"),
        ("Build a lighthouse", None, "value-needed"),
        ("Load the caravan with all we can spare.", None, "value-needed"),
    ],
)
def test_an_order_whose_thing_is_unclear_is_asked_about_and_not_voided(text, thing, code):
    judged = POSTS.checked(text)
    (action,) = judged.actions
    assert (action.entry.action.thing, [finding.code for finding in judged.findings]) == (thing, [code])
    assert action.verdict != "invalid"


@pytest.mark.parametrize(
    ("line", "orders"),
    [
        ("Build: knock up a farm", [("build", "farm")]),
        ("Train: 2 militia", [("train", "militia")] * 2),
        ("Hire at the Market: the archer", [("hire", "archer")]),
        ("Advance an Age: onward", [("advance", None)]),
        ("Attack Dice: Archers, 4 dice", [("strike", "archer")]),
    ],
)
def test_a_line_that_the_gm_types_is_the_action_of_its_label(line, orders):
    assert [(action.id, action.thing) for action in actions_in(line, POSTS.pack)] == orders


@pytest.mark.parametrize("rule", POSTS.pack.actions.values(), ids=POSTS.pack.actions)
def test_a_bare_label_of_any_action_is_judged(rule):
    actions = actions_in(f"{rule.name}:", POSTS.pack)
    judged = judge_post(Reading(actions=actions), POSTS.pack)
    assert [action.id for action in actions] == [rule.id]
    assert "check-failed" not in alarms(judged)


def test_a_bonus_is_read_into_what_it_speaks_of():
    bonus = POSTS.pack.read_cell(CivilisationBonus, "Farms cost nothing to build on plains")
    assert (bonus.topics, bonus.things, bonus.terrains) == ({Topic.PRICE}, {"farm"}, {"plains"})
    assert bonus.actions & {"build", "train"} == {"build"}


@pytest.mark.parametrize(
    ("heading", "realm"),
    [
        ("My turn", None),
        ("Our Turn 4", None),
        ("Economy", None),
        ("Dark Age", None),
        ("Orlemark - turn 4", "Orlemark"),
        ("The Desert Empire", "The Desert Empire"),
    ],
)
def test_a_heading_names_the_realm_only_if_it_has_a_name(heading, realm):
    assert POSTS.read(f"{heading}\nBuild a Farm (1 wealth)").realm == realm


@given(st.lists(st.sampled_from(POSTS.pieces), max_size=50).map("".join))
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(text))


def test_the_demo_plays_through_to_a_closer_in_the_games_own_terms(tmp_path):
    printed, closers = POSTS.demo(tmp_path)
    assert "That would make 5 units, and the cap is 4" in printed
    assert "enters the Feudal Age" in closers[8] and "pillages Eelmouth, and carries off" in closers[9]


def test_a_post_with_too_many_orders_is_refused():
    with pytest.raises(TooLongError, match="500 orders"):
        POSTS.read("Train 30 Militia\n" * 17)
