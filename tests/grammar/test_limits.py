"""A post past a stated limit goes to the GM, and the rest of its round goes on."""

import pytest

from benchmarks.large_posts import SHAPES, WORDINGS, game_with
from tests.support.games import alarms, turn, verdicts
from thread_reader import UserError, check_post, summarize

UNIT = "[Mil] Raise a unit"


@pytest.mark.parametrize(
    ("lines", "limit"),
    [
        ([UNIT] * 201, "200 actions"),
        ([f"{UNIT} x7"] * 29, "200 actions"),
        ([UNIT, "Non-actions:", *["- Resist raids, allow buyouts"] * 250], "500 orders"),
        ([UNIT, *["Rain."] * 10_000], "10,000 lines"),
    ],
)
def test_a_post_past_a_limit_goes_to_the_gm(table, forum, lines, limit):
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.close(1)
    table.open(2)
    forum.post("Ann", turn(*lines))
    forum.post("Bo", turn(UNIT))
    table.save()
    summary = table.summary(2)
    assert [(item["player"], item["code"]) for item in summary["needs_gm"]] == [("Ann", "post-unreadable")]
    assert limit in summary["needs_gm"][0]["message"]
    assert verdicts(table.turn("Bo", 2)) == ["success"]
    with pytest.raises(UserError, match=limit):
        check_post(turn(*lines))


def test_a_post_at_the_limit_is_judged():
    judged = check_post(turn(*[UNIT] * 200))
    assert (len(judged["actions"]), set(alarms(judged))) == (200, {"over-budget"})


@pytest.mark.parametrize(
    ("pack", "text", "limit"),
    [
        ("fable", "- train a militia (1 food)\n" * 501, "500 orders"),
        ("kingmaker", "Build 501 Houses in Ash.", "500 orders"),
        ("mw-alpha", "[Industry] Buyout TP 5.1\n" + "Bonus: +1 luck\n" * 1001, "1,000 figures"),
    ],
)
def test_the_limits_of_orders_and_figures(pack, text, limit):
    with pytest.raises(UserError, match=limit):
        check_post(text, pack)


@pytest.mark.parametrize(("pack", "shape"), list(zip([*WORDINGS] * len(SHAPES), SHAPES, strict=False)))
def test_no_shape_of_post_breaks_a_round(tmp_path, pack, shape):
    summary = summarize(game_with(tmp_path, pack, shape, 600).config.path)
    assert "check-failed" not in [item["code"] for item in summary["needs_gm"]]
