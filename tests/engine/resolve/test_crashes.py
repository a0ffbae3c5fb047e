"""A fault of our own stays with the post or the action that set it off."""

import pytest

from engine.evidence import readings
from engine.packs.mw_alpha.actions import trading_posts, works
from engine.packs.mw_alpha.phases import upkeep
from tests.support.games import alarms, turn, verdicts
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput

SHEET = (
    b"Player,Realm,Treasure,Units\nAnn,Amber,1,1\nBo,Birch,1,1\n\nRegions\nRegion,Owner,Posts,TP 1\n7,Amber,1,open\n"
)


def broken(*_, **__):
    raise ZeroDivisionError("planted")


@pytest.fixture
def played(table, forum):
    store_plan(table.folder, plan_import(table.folder, SheetInput(SHEET, "sheet.csv"), 1))
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 7 - 15", "[Dip] Attend the fair", "The marsh bubbles."))
    forum.post("Bo", turn("[Mil] Raise a unit"))
    table.close(1)
    table.save()
    return table


def cell(table, name, key, column):
    return table.folder.snapshot().judged(1).closing.row(name, key).value(column)


@pytest.mark.parametrize("step", ["prepare", "modifier_breakdown", "check", "contest", "on_success"])
def test_a_crash_in_one_action_leaves_its_target_unknown_and_the_rest_judged(played, monkeypatch, step):
    monkeypatch.setattr(trading_posts.Buyout, step, broken, raising=False)
    assert (verdicts(played.turn()), verdicts(played.turn("Bo"))) == (["gm-decides", "success"], ["success"])
    assert "check-failed" in alarms(played.turn())
    assert (cell(played, "regions", "7", "post_1"), cell(played, "realms", "Bo", "units")) == (None, 2)
    assert "ZeroDivisionError: planted" in (played.home / "thread-reader.log").read_text("utf-8")
    assert "planted" not in played.report("closer") + played.report("notes")


def test_a_crash_half_way_through_an_effect_leaves_nothing_of_it(played, monkeypatch):
    whole = works.RecruitUnit.on_success
    monkeypatch.setattr(works.RecruitUnit, "on_success", lambda handler, writer: (whole(handler, writer), broken()))
    assert (cell(played, "realms", "Bo", "units"), cell(played, "realms", "Ann", "units")) == (None, 1)


def test_a_crash_in_one_realms_upkeep_spares_the_others(played, monkeypatch):
    whole = upkeep.pay_income
    monkeypatch.setattr(
        upkeep, "pay_income", lambda state, player: (broken if player == "Ann" else whole)(state, player)
    )
    assert (cell(played, "realms", "Ann", "treasure"), cell(played, "realms", "Bo", "treasure")) == (None, 1)
    assert alarms(played.summary()) == ["check-failed", "value-unknown"]


def test_a_crash_in_reading_one_post_is_a_finding_on_it(played, monkeypatch):
    whole = readings.read_post
    monkeypatch.setattr(
        readings, "read_post", lambda body, words: (broken if "marsh" in body.text else whole)(body, words)
    )
    played.folder.cache_path.unlink(missing_ok=True)
    readings.reading_of.cache_clear()
    assert (alarms(played.turn()), verdicts(played.turn("Bo"))) == (["post-unreadable"], ["success"])
    readings.reading_of.cache_clear()
