from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from engine.findings import Finding, Verdict
from engine.packs import mw_alpha
from engine.resolve.resolver import RoundResolver
from tests.support.commands import cli
from tests.support.forum import ACTIONS
from tests.support.games import RAID, UNIT, alarms, play, queue, turn, verdicts
from thread_reader import UserError
from thread_reader.closing.finalizing import finalize, reopen
from thread_reader.rulings import RulingMaker, undo

EXPLORE, SECRET = "[Ind] Expedition north of 9 - 13", "[Int] Secret action"


@pytest.fixture
def maker(table):
    return lambda number=None: RulingMaker(table.folder, number, None, "agreed")


def value(table, number, name, key, column):
    return table.folder.snapshot().game.ledger_at(number).row(name, *key.split("/")).value(column)


def next_round(table, *posts):
    table.close(1)
    table.open(2)
    for player, line in posts:
        table.forum.post(player, turn(line))
    table.close(2)
    table.save()


def test_a_realm_is_handed_over_with_all_that_it_has(table, maker):
    play(table, UNIT)
    maker().ledger("realms", ["Ann"], "treasure", "4")
    with pytest.raises(UserError, match="add --round 2"):
        maker().hand_over("Ann", "Cy")
    maker(2).hand_over("Ann", "Cy")
    next_round(table, ("Cy", UNIT))
    assert [each["player"] for each in table.summary(2)["turns"]] == ["Cy"]
    assert value(table, 2, "realms", "Cy", "treasure") == 4


def test_a_realm_cannot_go_to_a_member_who_has_one(table, forum, maker):
    play(table, UNIT)
    forum.post("Bo", turn(UNIT))
    table.save()
    with pytest.raises(UserError, match="Bo has had a realm since round 1"):
        maker(2).hand_over("Ann", "bo")


def test_a_retired_realm_is_not_missed_until_it_is_brought_back(table, maker):
    play(table, UNIT)
    maker(2).retire("Ann")
    next_round(table, ("Bo", UNIT))
    assert not queue(table)
    maker(3).hand_over("Ann", "Ann")
    assert value(table, 3, "realms", "Ann", "retired") is False


def test_an_entered_secret_is_shown_to_the_gm_alone(table, maker):
    play(table, UNIT, SECRET)
    maker().secret("Ann", "Investigate the bells of Orm - 13")
    action = table.turn()["actions"][1]
    assert (action["action"], action["total"], action["secret"]) == ("investigate", 13, True)
    assert "SECRET Investigation" in table.report("summary")
    assert "bells" not in table.report("notes", "json") + table.report("closer", "json")


def test_a_war_deadline_for_all_and_a_later_one_for_one(table, forum, maker):
    play(table, "[Mil] Attack region 9 with 2 units")
    posted = forum.threads[ACTIONS][-1].at
    maker().deadline(None, posted - timedelta(seconds=30), war=True)
    assert "after-war-deadline" in alarms(table.turn())
    maker().deadline("Ann", posted + timedelta(hours=1), war=True)
    assert "after-war-deadline" not in alarms(table.turn())


def test_values_are_set_added_to_and_cleared_before_any_post_is_stored(table, maker):
    maker(4).ledger("realm", ["Ann"], "Realm name", "The Fens", new=True)
    maker(4).ledger("Realms", ["fens"], "treasury", "3")
    maker(4).ledger("realms", ["Ann"], "treasure", -1)
    maker(4).ledger("regions", ["014"], "owner", "the fens", new=True)
    maker(4).ledger("reputations", ["Fens", "Salt Guild"], "rank", "2", new=True)
    assert value(table, 4, "realms", "Ann", "treasure") == 2
    assert value(table, 4, "regions", "14", "owner") == "Ann"
    assert value(table, 4, "reputations", "Ann/Salt Guild", "rank") == 2
    maker(4).ledger("realms", ["Ann"], "treasure", None)
    assert value(table, 4, "realms", "Ann", "treasure") is None


def test_a_value_set_after_the_results_opens_the_next_round(table, maker):
    play(table, UNIT)
    maker().ledger("realms", ["Ann"], "units", "7", after=True)
    assert [value(table, number, "realms", "Ann", "units") for number in (1, 2)] == [None, 7]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda b: b.ledger("regoins", ["9"], "owner", "Ann"), "did you mean regions"),
        (lambda b: b.ledger("realms", ["Anne"], "units", "1"), "did you mean Ann"),
        (lambda b: b.ledger("realms", ["Ann"], "tresure", "1"), "did you mean treasure"),
        (lambda b: b.ledger("realms", ["Ann"], "player", "Bo"), "names a row"),
        (lambda b: b.ledger("realms", ["Ann"], "silent_rounds", "1"), "no column"),
        (lambda b: b.ledger("realms", ["Ann"], "units", "many"), "whole number"),
        (lambda b: b.ledger("realms", ["Ann"], "treasure", 2), "not known"),
        (lambda b: b.ledger("realms", ["Ann"], "technologies", 2), "no number"),
        (lambda b: b.ledger("realms", ["Ann"], "liege", "Anm"), "did you mean Ann"),
        (lambda b: b.ledger("technologies", ["Masonry"], "bonus", -2), "outside 0 to 20"),
        (lambda b: b.ledger("technologies", ["Masonary"], "bonus", "2"), "did you mean Masonry"),
        (lambda b: b.ledger("regions", ["9"], "owner", "Ann"), "add --new"),
        (lambda b: b.ledger("reputations", ["Ann"], "rank", "1"), "realm and its organization"),
        (lambda b: b.modifier("Winter", 1, "picnics"), "takes in no roll"),
        (lambda b: b.modifier("Winter", 1, "Recruit Unit"), "takes in no roll"),
        (lambda b: b.modifier("Winter", 0), "other than 0"),
        (lambda b: b.modifier("Winter", 1, region="north"), "no region"),
        (lambda b: b.found("Ann", 1, "23", {}), "explores nothing"),
        (lambda b: b.found("Ann", 2, "23", {"posts": "9"}), "from 0 to 3"),
        (lambda b: b.found("Ann", 4, "23", {}), "finds nothing"),
        (lambda b: b.secret("Ann", "something sly"), "cannot be read"),
        (lambda b: b.secret("Ann", RAID, 1), "no secret action there"),
        (lambda b: b.answer("BBBBB", "yes"), "no question BBBBB"),
        (lambda b: b.modifier("x" * 3000, 1), "shorten it"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_mend(table, maker, rule, message):
    play(table, UNIT, EXPLORE, SECRET, "[Ind] Expedition south of 9 - 7")
    with pytest.raises(UserError, match=message):
        rule(maker())
    assert not table.summary()["rulings"]


def test_a_game_that_would_not_add_a_modifier_refuses_it(table, maker):
    table.configure('rules = "norbayne"')
    play(table, "[Military] Raise a land unit")
    with pytest.raises(UserError, match="add no round's modifier"):
        maker().modifier("Hard winter", -1)


@pytest.mark.parametrize("on", ["all", "Buyout", "resist Raid", "Diplomacy", "battle", "maneuvering", "duel"])
def test_a_modifier_can_be_given_ahead(table, maker, on):
    play(table, UNIT)
    ruling = maker(2).modifier("Hard winter", -1, on, "Region 09")
    assert (ruling.round, ruling.player, ruling.terms) == (
        2,
        None,
        {"name": "Hard winter", "value": -1, "on": on, "region": "9"},
    )


def test_each_kind_has_a_sentence_of_its_own(table, forum, maker):
    table.configure('players = ["Bo"]')
    play(table, EXPLORE, SECRET)
    maker().found("Ann", 1, "23", {"Resource": "Salt", "posts": "good", "borders": "9, 22 river"}, "Salt flats")
    maker().secret("Ann", RAID)
    maker().modifier("Fair winds", 2, "Expedition", name="Ann")
    maker().ledger("realms", ["Ann"], "techs", "Sailing, Writing", after=True)
    maker().retire("Bo")
    maker().deadline(None, forum.now, war=True)
    maker(2).hand_over("Ann", "Cy")
    assert [ruling["text"] for ruling in table.summary()["rulings"]] == [
        f"Ann's “{EXPLORE}” finds region 23 (Resource: Salt; Posts: 2; Borders: 9, 22 river): “Salt flats”.",
        f"Ann's secret action is “{RAID}”.",
        "Ann has +2 (Fair winds) on: Expedition.",
        "in Realms, Technologies of Ann is Sailing, Writing after the results.",
        "Bo's realm is out of play from round 1 on.",
        "war orders are due for everyone at Tue 7 Jan 2025, 12:22 UTC.",
    ]
    assert "played by Cy" in cli("ruling", "list", "--round", 2, cwd=table.home).stdout


def test_a_finding_about_the_round_is_waived_while_it_says_the_same(table, forum, maker):
    table.open(1)
    for _ in range(14):
        forum.post("Ann", "A story.")
    forum.post("Ann", turn(UNIT))
    table.save(skip=[(ACTIONS, 2), (ACTIONS, 3)])
    with pytest.raises(UserError, match="waive it"):
        maker().settle("uphold", None, ["page-missing"], None)
    maker().settle("waive", None, ["page-missing"], None)
    assert not queue(table)
    table.save(skip=[(ACTIONS, 2)])
    assert queue(table) == ["page-missing"]


def test_a_key_follows_its_line_and_never_hits_another(table, forum, maker):
    artifact, embassy = "[Faith] Create an artifact", "[Dip] Create an embassy"
    post = play(table, artifact, embassy, RAID)
    keys = [item["key"] for item in table.summary()["needs_gm"]]
    actions = [action["key"] for action in table.turn()["actions"]]
    forum.edit(post, f"{artifact}\n", "")
    table.save()
    for stale in (
        lambda: maker().settle_item(keys[0], "waive"),
        lambda: maker().verdict("Ann", actions[0], Verdict.SUCCESS),
    ):
        with pytest.raises(UserError, match="has changed or gone"):
            stale()
    assert maker().settle_item(keys[1], "waive").anchor.line == embassy
    assert maker().verdict("Ann", actions[2], Verdict.FAILURE).anchor.line == RAID
    assert (queue(table), verdicts(table.turn())[1]) == ([], "failure")
    with pytest.raises(UserError, match="has settled that already"):
        maker().settle_item(keys[1], "uphold")


def test_a_key_tells_apart_two_findings_of_one_code_on_one_line(table, maker, monkeypatch):
    class Fussy(RoundResolver):
        def settle_contests(self):
            for message in ("No city.", "No coast."):
                self.state.add_note("Ann", Finding("needs-unmet", "error", message, (1,)))

    monkeypatch.setattr(mw_alpha, "RESOLVER", Fussy)
    play(table, UNIT)
    maker().settle_item(table.summary()["needs_gm"][1]["key"], "waive")
    assert [item["message"] for item in table.summary()["needs_gm"]] == ["No city."]


def test_a_finalized_round_takes_no_ruling_and_no_undo_until_it_is_reopened(table, maker):
    play(table, UNIT)
    table.close(1)
    table.save()
    opened_before = maker()
    made = opened_before.bonus("Ann", 1)
    finalize(table.folder, 1, None, confirmed=True)
    for change in (maker, lambda: opened_before.bonus("Ann", 1), lambda: undo(table.folder, made.id, None)):
        with pytest.raises(UserError, match="thread-reader reopen"):
            change()
    reopen(table.folder, 1, None)
    assert undo(table.folder, made.id, None) == [made]


def test_rulings_made_at_once_from_one_snapshot_are_all_kept(table, maker):
    play(table, UNIT)
    maker().ledger("realms", ["Ann"], "treasure", "0")
    snapshot = table.folder.snapshot()
    snapshot.judged(1)
    benches = [RulingMaker(table.folder, 1, None, "tribute", snapshot) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda each: each.ledger("realms", ["Ann"], "treasure", 1), benches))
    assert value(table, 1, "realms", "Ann", "treasure") == 6
