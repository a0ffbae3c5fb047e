"""What the GM does with a reading that is not sure."""

import pytest

from engine.checks.wording import as_tagged_line
from engine.evidence.readings import reading_of
from engine.findings import Verdict
from engine.pack_loading import load_pack
from engine.rulings import Anchor
from engine.turns.apply_rulings import actions_in
from grammar.scoring import weights as scoring
from tests.support.desk import Tab
from tests.support.games import UNIT, play, queue, verdicts
from thread_reader.config.settings import load_config
from thread_reader.game_folder import GameFolder
from thread_reader.rulings import RulingMaker
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

HOARD = "[Industry] Hoard treasure"
SACK = "The duke sacks trading post 1 in region 3, with 14."


@pytest.fixture
def maker(table):
    return lambda: RulingMaker(table.folder, None, None, "as meant")


@pytest.fixture
def score(monkeypatch):
    """Sets the score of a sentence that names an action outright. Tagged lines are sure."""

    def set_score(value):
        reading_of.cache_clear()
        by_naming = {"naming: named, later": 9 + value, "naming: named, leading": 9 + value, "beside: an order": -9}
        weights = {"firm": {"tag: bracketed": 9}, "any": {"tag: None": -9, **by_naming}}
        monkeypatch.setattr(scoring, "weights", lambda _: weights)

    yield set_score
    reading_of.cache_clear()


def actions(table):
    return [action["action"] for action in table.turn()["actions"]]


def test_the_likeliest_reading_of_a_line_that_is_not_counted_is_confirmed_as_offered(table, maker, score):
    score(-0.5)
    play(table, UNIT, "", SACK)
    (item,) = table.summary()["needs_gm"]
    assert (item["code"], item["likeliest"]) == ("unread-line", f"[Military] Sack: {SACK}")
    maker().reading("Ann", item["line"], item["likeliest"])
    sack = table.turn()["actions"][1]
    assert (sack["action"], sack["region"], sack["slot"], sack["claimed_total"], queue(table)) == (
        "sack",
        "3",
        1,
        14,
        [],
    )


@pytest.mark.parametrize("name", ["mw-alpha", "norbayne"])
def test_the_offered_reading_of_every_action_is_read_as_that_action(name):
    pack = load_pack(name)
    rules = [rule for rule in pack.actions.values() if (rule.cues or rule.hints) and rule.id != "other"]
    read = {
        rule.id: [a.id for a in actions_in(as_tagged_line(rule, "the queen sees to it", pack), pack)] for rule in rules
    }
    assert {action: ids for action, ids in read.items() if ids != [action]} == {}


def test_a_sixth_action_is_no_fault_until_the_doubtful_line_is_confirmed(table, maker, score):
    score(0.5)
    play(table, SACK, "", *[HOARD] * 7)
    assert "invalid" not in verdicts(table.turn())
    (doubt,) = [item for item in table.summary()["needs_gm"] if item["code"] == "reading-guessed"]
    maker().settle_item(doubt["key"], "waive")
    assert verdicts(table.turn())[-1] == "invalid"


@pytest.mark.parametrize(
    ("value", "button", "counted"),
    [(0.5, "That is right", 2), (0.5, "It is no action", 1), (-0.5, "Read it so", 2), (-0.5, "It is no action", 1)],
)
def test_one_press_on_the_desk_settles_a_close_call(table, score, value, button, counted):
    score(value)
    play(table, UNIT, "", SACK)
    Tab(create_app(Desk(table.home / "config.toml"))).open().press(button)
    assert (len(actions(table)), queue(table)) == (counted, [])


def test_a_line_that_the_gm_called_no_action_stays_none_when_the_reader_would_count_it(table, maker, score):
    score(-0.5)
    play(table, UNIT, "", SACK)
    maker().settle_item(table.summary()["needs_gm"][0]["key"], "waive")
    score(5)
    for cache in table.home.glob("*-cache*"):
        cache.unlink()
    (judged,) = GameFolder(load_config(table.home / "config.toml")).snapshot().game.judge(1).turns
    assert [action.entry.action.id for action in judged.actions] == ["recruit-unit"]


def test_correcting_one_order_of_a_paragraph_leaves_the_others(table, maker, score):
    score(5)
    play(table, "The queen recruits a unit. She hoards a treasure. Her son attends the fair.")
    maker().reading("Ann", "2", "[Faith] Convert 9 - 13")
    assert actions(table) == ["recruit-unit", "convert", "event"]
    maker().reading("Ann", "1", "none")
    maker().reading("Ann", "1", "[Industry] Buyout 7.1 - 9")
    assert actions(table) == ["buyout", "event"]
    maker().reading("Ann", "attends the fair", UNIT)
    assert actions(table) == ["buyout", "recruit-unit"]
    maker().reading("Ann", "The queen recruits a unit. She hoards a treasure. Her son attends the fair.", UNIT)
    assert actions(table) == ["recruit-unit"]


def test_a_ruling_on_the_action_that_a_line_names_is_stored_as_if_that_were_its_only_one(table, maker, monkeypatch):
    line = "The queen puts a treasure by, and she attends the fair."
    weights = {"any": {"tag: None": -4, "sign: named": 9}, "hoard-treasure": {"sign: noun": 9}}
    monkeypatch.setattr(scoring, "weights", lambda _: weights)
    post = play(table, line)
    ruling = maker().verdict("Ann", 2, Verdict.INVALID)
    assert ruling.anchor == Anchor(str(post), line, 0)
    assert (actions(table), verdicts(table.turn())) == (["hoard-treasure", "event"], ["success", "invalid"])
