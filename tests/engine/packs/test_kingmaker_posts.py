"""Turns of Kingmaker in varied wording, checked with no ledger. See support/twins.py for the format."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.memo import from_json, to_json
from engine.turns.apply_rulings import actions_in
from tests.support.twins import Twins, TwinTests, alarms
from thread_reader.closing.round_reports import round_report
from thread_reader.game_folder import GameFolder

POSTS = Twins("kingmaker")


class TestKingmaker(TwinTests):
    posts = POSTS
    grammars = ("figures",)

    def named(self, actions):
        return [action.id for action in actions if action.id != "skip"]


def test_orders_can_be_hashed_and_cached():
    orders = tuple(action.order for post in POSTS.legal for action in POSTS.read(post.values[1]).actions)
    assert {*from_json(to_json(orders))} == {*orders}


@pytest.mark.parametrize(
    ("text", "gold", "bp"),
    [
        ("Deposit 12,000 gp.\n4,000 gp = 1 BP", [12000], []),
        ("Deposit 12,000 gp for 3 BP.\nExchange rate: 1 BP = 4,000 gp", [12000], [3]),
        ("I deposit 12,000 gp (4,000 gp to 1 BP), gaining 3 BP.", [12000], [3]),
        ("Withdraw 3 BP.\n1 BP = 2,000 gp", [], [3]),
        ("Deposit 4,000 gp = 1 BP", [4000], [1]),
        ("Sell a sword worth 12,000 gp.\nAt 50%: 6,000 gp = 1 BP", [12000, 6000], [1]),
        ("Deposit 8,000 gp.\n8,000 gp = 1 BP", [8000], [1]),
    ],
)
def test_a_quoted_exchange_rate_is_no_sum_of_the_order(text, gold, bp):
    (action,) = POSTS.read(text).actions
    assert ([each.gp for each in action.order.gold], list(action.order.bp)) == (gold, bp)


@pytest.mark.parametrize(
    ("text", "site", "total"),
    [
        ("Build a Farm in d20.", "D20", None),
        ("Claim D20: 1 BP", "D20", None),
        ("Stability: D20 + 12 = 27", None, 27),
        ("Stability check, D20: 17 vs DC 15", None, 17),
        ("Events\n62. A quiet month.", None, 62),
        ("Events\nEvent: a fire takes 12 houses.", None, None),
    ],
)
def test_a_roll_is_told_from_a_hex_and_from_a_count(text, site, total):
    (action,) = POSTS.read(text).actions
    assert getattr(action.order, "site", None) == site
    assert (action.order.check and action.order.check.roll.total) == total


@pytest.mark.parametrize(
    ("line", "orders"),
    [
        ("Develop Open Space: knock up a farm in C4, 1 Wealth and 1 Labor", [("develop", "farm")]),
        ("Build in a City: Glassworks in Ash", [("build", "Glassworks")]),
        ("Claim a Hex: C4 and C5", [("claim", None)] * 2),
        ("Leader Actions: Maren has a word with the carters", [("leader", "Maren")]),
        ("Skip a Step: Consumption", [("skip", "consumption")]),
    ],
)
def test_a_line_that_the_gm_types_is_the_action_that_labels_it(line, orders):
    assert [(action.id, action.thing) for action in actions_in(line, POSTS.pack)] == orders


@given(
    st.lists(st.sampled_from(POSTS.pieces) | st.sampled_from(POSTS.lines).map("{}\n".format), max_size=30).map("".join)
)
def test_no_jumble_of_a_turn_breaks_a_check(text):
    assert "check-failed" not in alarms(POSTS.checked(text))


def test_the_demo_tells_a_month_in_order_and_keeps_its_secret(tmp_path):
    printed, closers = POSTS.demo(tmp_path)
    (notes, summary), first, second = printed.split("THE GM'S SUMMARY"), closers[14], closers[15]
    assert "the limit is 3 Labor to 1 Wealth" in notes
    assert first.index("pays 3 BP") < first.index("builds an Exotic Craftsman") < first.index("brings 4 Wealth")
    assert "from 30 to 28" in summary
    assert "fails its Stability check" in second
    all_notes = round_report(GameFolder.open(tmp_path / "config.toml").snapshot(), "notes", 14, "text")
    assert "Maren" in all_notes and "reedwarbler" not in all_notes
    assert not re.search(r"(?i)secret|cult|\b28\b", notes + all_notes + first + second)
