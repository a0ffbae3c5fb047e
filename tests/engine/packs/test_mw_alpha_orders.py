"""The typed orders that an MW Alpha post is read into."""

import pickle
import re
from dataclasses import replace
from typing import get_type_hints

import pytest

from engine.pack_loading import load_pack
from engine.packs.mw_alpha import orders
from engine.packs.mw_alpha.orders import Amount
from engine.packs.mw_alpha.reading.actions import read_action
from engine.packs.mw_alpha.resolver import Resolver
from engine.rulings import Anchor, Ruling
from engine.turns.apply_rulings import post_as_ruled
from engine.turns.turn import TurnPost
from grammar.reading import Mention
from grammar.tagged.reader import read_post
from tests.support.paths import ROOT
from thread_reader.forums.markup import as_html, body_of

PACK = load_pack("mw-alpha")
WAR = "[Military] Defend region 4 with 3 units led by Oda Brenn, and region 9 with 2 naval units under Sir Tam"


def read(text):
    return read_post(body_of(as_html(text)), PACK.vocabulary)


def corrected(text, line, value):
    ruling = Ruling(1, 1, "reading", "Gm", "", "Ann", Anchor("7", line), value=value)
    return post_as_ruled(TurnPost("7", read(text)), [ruling], PACK, is_final=False).reading


@pytest.mark.parametrize(("action", "handler"), Resolver.handler_types.items())
def test_each_handler_gets_the_type_of_order_that_it_declares(action, handler):
    reading = read("[Industry] Hoard treasure")
    order = read_action(replace(reading.actions[0], id=action), reading, PACK.vocabulary)
    assert isinstance(order, get_type_hints(handler)["order"])


def test_each_front_has_its_own_units_and_commander():
    fronts = read(WAR).actions[0].order.fronts
    assert [(front.region, front.troops, front.leader.called.text) for front in fronts] == [
        ("4", (Amount("units", 3),), "Oda Brenn"),
        ("9", (Amount("naval_units", 2),), "Sir Tam"),
    ]


def test_a_sub_action_gives_a_deal_with_both_its_sides():
    action = read("[Diplomacy] Attend the Moot\nSub-action: Trade 2 treasure to Birch for Irrigation").actions[0]
    (deal,) = (order for order in action.sub_orders if isinstance(order, orders.Deal))
    assert (deal.goods.amounts, deal.receives) == ((Amount("treasure", 2),), False)
    assert deal.in_return.things == Mention(" Irrigation")


def test_each_clause_of_a_non_action_is_an_order():
    (line,) = read("[Industry] Hoard treasure\nNon-actions:\nResist raids, but support buyouts by Birch").non_actions
    assert [(order.stance, *order.actions) for order in line.orders] == [("resist", "raid"), ("support", "buyout")]


def test_orders_can_be_hashed_and_pickled():
    reading = read(f"{WAR}\n[Diplomacy] Attend the Moot\nSub-action: Give Pottery to Birch\nResist all raids")
    parts = (*reading.actions, *reading.non_actions, reading.remarks)
    assert set(pickle.loads(pickle.dumps(parts))) == set(parts)


def test_a_corrected_line_has_the_order_that_the_gm_typed():
    (action,) = corrected(WAR, WAR, "[Military] Attack region 5 with 1 unit. Will accept duels.").actions
    assert action.text == WAR
    assert [(f.region, f.troops, f.duel) for f in action.order.fronts] == [("5", (Amount("units", 1),), "accepts")]


def test_a_line_that_the_gm_makes_an_action_leaves_the_army_above_it():
    line = "If intercepted, stop and hold that ground"
    text = f"[Military] Attack region 5 with 2 units\n{line}"
    assert read(text).actions[0].order.fronts[0].stops
    assert not corrected(text, line, "[Military] Recruit a unit").actions[0].order.fronts[0].stops


def test_the_reader_asks_only_for_cues_that_the_pack_defines():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "engine/packs/mw_alpha/reading").glob("*.py"))
    asked = {cue for call in re.findall(r"\bhas\(([^)]*)\)", source) for cue in re.findall(r'"(\w+)"', call)}
    assert "epic" in asked
    assert asked <= set(PACK.orders)


@pytest.mark.parametrize(
    ("words", "name", "score"),
    [
        ("Oda Brenn 1d4+6 = 7", "Oda Brenn", 7),
        ("the archer Oda of the Fens (8)", "Oda of the Fens", 8),
        ('Oda "the Red" Brenn rolled 9', 'Oda "the Red" Brenn', 9),
        ("Oda joins the court (Military 5, hero score 8)", "Oda", 8),
        ("St. Oda (8). She is old.", "St. Oda", 8),
        ("Oda Brenn in region 8", "Oda Brenn", None),
    ],
)
def test_a_heros_name_ends_where_the_dice_or_the_story_begin(words, name, score):
    order = read(f"[Military 5] Recruit a Hero: {words}").actions[0].order
    assert (order.name, order.score) == (name, score)


@pytest.mark.parametrize(
    ("words", "invades"),
    [("Oda attacks region 5 with 3 units", True), ("Send 3 units to region 5 against the attack", False)],
)
def test_a_verb_of_attack_leaves_no_doubt_of_the_side(words, invades):
    assert read(f"[Military] {words}").actions[0].order.fronts[0].invades is invades
