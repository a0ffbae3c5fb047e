from datetime import timedelta

import pytest

from tests.support.desk import Tab
from tests.support.forum import ACTIONS
from tests.support.games import UNIT, alarms, turn
from tests.support.sheets import REALMS, bring
from thread_reader import UserError
from thread_reader.rulings import RulingMaker
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

WORLD = """Player,Realm,Title,Dip,Mil,Ind,Fai,Int,Capital,Units
Ann,Amber,none,4,3,5,2,3,1,6
Bo,Birch,none,4,3,5,2,3,2,6

Regions
Region,Owner,Kind,Unrest,Borders,Natives
1,Amber,populated,stable,"2; 3",0
2,Birch,populated,stable,1,0
3,none,populated,stable,1,2
"""


@pytest.fixture
def desk_tab(table, forum):
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now)))


def closed_round(table, line=UNIT, sheet=REALMS):
    bring(table, sheet)
    table.open(1)
    table.forum.post("Ann", turn(line))
    table.close(1)
    table.save()


def test_each_stage_of_a_round_is_shown_with_its_next_step(table, forum, desk_tab):
    def stage(path="/"):
        return desk_tab.open(path).text(".stage")

    assert "Round 1 is waiting for pages" in stage()
    bring(table, REALMS)
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.save()
    assert "Round 1 is open. To close it, post the closing notice" in stage()
    table.close(1)
    table.save()
    assert "Round 1 is closed. Settle the one thing" in stage("/round/1/ledger")
    assert "Round 1 is settled. Write the closer" in desk_tab.open().press("Excuse").text(".stage")
    desk_tab.open(desk_tab.page.select_one(".stage a")["href"]).press("Finalize all the same")
    assert "Next, open round 2" in desk_tab.text(".said")
    onward = desk_tab.page.find("a", string="Prepare round 2")["href"]
    assert "Round 2 has not opened yet" in stage(onward)
    table.open(2)
    table.save()
    assert ("Round 2 is open" in stage(), "Go to round 2" in stage("/round/1")) == (True, True)


def test_a_round_with_a_set_close_asks_for_no_notice(table, forum, desk_tab):
    table.configure(more="[[rounds]]\nnumber = 1\ncloses = 2025-02-01T18:00:00\n")
    table.open(1)
    table.save()
    assert "It closes by itself on Sat 1 Feb 2025, 18:00 UTC" in desk_tab.open().text(".stage")


def test_a_round_with_a_page_missing_waits_for_it(table, forum, desk_tab):
    table.open(1)
    for _ in range(10):
        forum.post("Ann", turn(UNIT))
    table.close(1)
    table.save(skip=[(ACTIONS, 2)])
    assert "Round 1 is waiting for pages" in desk_tab.open().text(".stage")


def test_one_players_later_deadline_holds_back_the_rolls_and_calls_nobody_absent(table, forum, desk_tab):
    closed_round(table, "[Mil] Attack region 3 with 4 units", WORLD)
    assert "You owe" in desk_tab.open().text()
    RulingMaker(table.folder, 1, None, "ill").deadline("Bo", forum.now + timedelta(days=1))
    assert "Round 1 is still open for Bo" in desk_tab.open().text(".stage")
    assert ("Your rolls wait for Bo" in desk_tab.text(), desk_tab.page.select(".queue > li")) == (True, [])
    assert "No word came" not in table.report("closer") and "play goes on" in table.report("closer")
    assert "Still open for Bo" in table.report("summary")
    assert "do not edit your post now" not in table.report("notes")
    assert "A later deadline is still running" in desk_tab.open("/round/1/closer").text()
    assert "Round 1 is waiting for pages" in desk_tab.press("Close it now").text(".stage")
    table.save()
    assert "You owe" in desk_tab.open().text()
    assert "No word came this round from Birch" in table.report("closer")


def test_a_realm_is_handed_over_for_the_coming_round_where_that_is_seen_and_undone(table, desk_tab):
    closed_round(table)
    desk_tab.open("/round/1/turn?player=Ann").press("Hand it over", member="Gmm")
    assert "No stored post is by Gmm; did you mean Gm?" in desk_tab.text(".said.failed")
    desk_tab.press("Hand it over", member="Cy", unseen="on")
    assert (desk_tab.text("h1"), desk_tab.text(".turns")) == ("Round 2", "Bo The Ferry Cy Slag")
    assert "Rulings for round 2, which has not opened: 1" in desk_tab.open("/round/1").text()
    assert "played by Cy from round 2" in desk_tab.open("/round/2").text("#rulings")
    assert "Ann Slag" in desk_tab.press("Undo").text(".turns")


@pytest.mark.parametrize("button", ["Hand it over", "Retire the realm"])
def test_a_silent_player_leaves_a_closed_round_with_no_error_and_no_blame(table, desk_tab, button):
    closed_round(table)
    desk_tab.open("/round/1/turn?player=Bo").press(button, member="Cy", unseen="on", next=[])
    assert (desk_tab.reply.status_code, desk_tab.text("h1")) == (200, "Round 1")
    assert "Bo" not in desk_tab.text(".turns")
    assert not any(map(alarms, table.summary()["turns"]))


def test_the_coming_round_takes_rulings_and_lists_its_sheets(table, desk_tab):
    closed_round(table)
    bring(table, "Player,Treasure\nAnn,5\n", 2)
    desk_tab.open("/round/1").open(desk_tab.page.select_one(".menu a")["href"])
    assert "Realms, as round 2 opens 1 row from s.csv" in desk_tab.text("#tables")
    desk_tab.press("Grant them", player="Ann").press("Excuse an absence", player="Ann")
    desk_tab.press("Set it", name="Frost", value="-1").press("Retire the realm", player="Bo")
    assert "retired" in desk_tab.text(".turns")
    assert "retired" not in desk_tab.press("Bring it back").text(".turns")
    assert [ruling.round for ruling in table.folder.snapshot().game.setup.rulings] == [2] * 5


@pytest.mark.parametrize(("first", "stage"), [(2, "has not opened yet"), (7, "is waiting for pages")])
def test_a_starting_round_that_has_not_opened_says_so_and_offers_the_one_in_play(table, desk_tab, first, stage):
    closed_round(table)
    table.configure(f"first_round = {first}")
    with pytest.raises(UserError, match=f"You start from round {first}, but the stored posts end in round 1"):
        table.summary()
    assert f"Round {first} {stage}" in desk_tab.open().text(".stage")
    assert "Ann" in desk_tab.open(f"/round/{first}/ledger").text("table")
    assert "Round 1 is closed" in desk_tab.open().press("Start from round 1").text(".stage")


def test_a_deleted_post_is_shown_and_shared_with_its_text(table, forum, desk_tab):
    closed_round(table)
    forum.delete(1002)
    table.save()
    assert UNIT in desk_tab.open("/round/1/edits").text(".diff .mechanical")
    assert "Raise a unit\nAfter: (deleted)" in desk_tab.page.select_one(".copy textarea").text


def test_a_deleted_post_that_only_a_member_saw_is_not_shared(table, forum, desk_tab):
    table.open(1)
    post = forum.post("Ann", turn(UNIT))
    table.close(1)
    table.save(member=True)
    forum.delete(post)
    table.save(member=True)
    assert UNIT in desk_tab.open("/round/1/edits").text(".diff")
    assert "unit" not in desk_tab.text(".copy textarea")
    assert "That copy leaves out 3 of the lines" in desk_tab.text()
