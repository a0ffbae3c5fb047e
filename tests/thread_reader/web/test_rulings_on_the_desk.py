import io
from datetime import timedelta

import pytest

from tests.support.commands import cli
from tests.support.desk import Tab
from tests.support.games import codes, turn, verdicts
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

ANN = "/round/1/turn?player=Ann"
BUYOUT = "[Ind] Buyout TP 1 in region 14 - 2d6+5 = 10, so 19"


@pytest.fixture
def tabs(table, forum):
    """Plays a round of the given posts by Ann, and returns what opens a tab on her turn."""

    def play(*posts):
        table.open(1)
        for post in posts:
            forum.post("Ann", post)
        forum.post("Bo", turn("[Mil] Raise a unit"))
        table.close(1)
        table.save()
        app = create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))
        return lambda path=ANN: Tab(app).open(path)

    return play


def correct(tab, old, new, **more):
    return tab.press("Read it so", meant=tab.form("Read it so")[1]["meant"][0].replace(old, new), **more)


def results(table):
    return [(action["region"], action["total"], action["verdict"]) for action in table.turn()["actions"]]


def test_a_corrected_region_leaves_the_dice_in_force_until_the_gm_gives_a_total(table, tabs):
    tab = tabs(turn(BUYOUT))()
    assert results(table) == [("14", 10, "failure")]
    correct(tab, "14", "41")
    assert results(table) == [("41", 10, "failure")]
    assert "the roll shows 10" in tab.text("#action-1")
    assert "Action 1 is now: Buyout" in tab.text(".said") and "is now failure" not in tab.text(".said")
    correct(tab, "2d6+5 = 10, so 19", "12")
    assert "Ann's action 1 was failure with 10, and is now success with 12." in tab.text(".said")
    correct(tab, "41", "9")
    assert results(table) == [("9", 12, "success")]
    tab.press("Read it so", meant="[Ind] Buyout TP 1 in region 14")
    assert results(table) == [("14", 10, "failure")]
    tab.press("Read it so", meant=BUYOUT, as_typed="on")
    assert results(table) == [("14", 19, "success")]


def test_a_roll_that_was_found_by_its_label_stays_with_the_corrected_action(table, forum):
    table.configure(dice=True)
    table.open(1)
    for total in (8, 10):
        forum.roll("Ann", f"Buyout TP 1 in region 14: 2d6+5 = {total}")
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 14 (10, Success)"))
    table.close(1)
    table.save()
    before = codes(table.turn())
    correct(Tab(create_app(Desk(table.home / "config.toml"))).open(ANN), "14", "41")
    assert results(table) == [("41", 10, "failure")]
    assert "rerolled" in before and codes(table.turn()) == before


def test_a_correction_keeps_what_the_rest_of_the_post_says_of_the_action(table, tabs):
    tab = tabs(turn("[Mil] Attack region 14", "- Units: 3", "- Commander: General Ash (Mil 9)"))()

    def army():
        [front] = table.summary()["fronts"]
        return front["region"], {term["name"]: term["shown"] for term in front["armies"][0]["terms"]}

    _, before = army()
    correct(tab, "14", "41")
    region, after = army()
    assert region == "41" and "3" in after["units"]
    assert (after["units"], after["commander"]) == (before["units"], before["commander"])


def test_a_later_total_takes_the_place_of_a_verdict_and_another_correction_says_that_it_stands(table, tabs):
    tab = tabs(turn("[Ind] Buyout TP 1 in region 14 - 13"))().press("Failure")
    assert "still the one of ruling 1" in correct(tab, "Buyout", "Buy out").text(".said")
    assert verdicts(table.turn()) == ["failure"]
    assert "takes the place of ruling 1's verdict" in correct(tab, "13", "15").text(".said")
    assert verdicts(table.turn()) == ["success"]
    assert "was success with 15, and is now failure" in tab.press("Undo").text(".said")


def test_a_private_roll_is_not_sent_to_the_dice_thread(table, tabs):
    store_plan(table.folder, plan_import(table.folder, SheetInput(b"Region,Owner\n14,Bo\n", "regions.csv"), 1))
    tab = tabs(turn("[Int] Secret action"))(ANN)
    queue = tab.press("Enter it", meant="Foment unrest in region 14 - 14").open("/round/1").text(".queue")
    assert "out of the dice thread" in queue
    assert "post the public ones" not in queue


def test_a_secret_says_how_it_was_read_and_takes_the_place_of_an_earlier_verdict(table, tabs):
    tab = tabs(turn("[Int] Secret action"))("/round/1").press("Nothing was sent").open(ANN)
    tab.press("Enter it", meant="Foment unrest in region 14 - 14")
    assert "is now: foment unrest, region 14, with your total of 14" in tab.text(".said").lower()
    assert verdicts(table.turn()) != ["invalid"]


@pytest.mark.parametrize("by_command", [False, True])
def test_undoing_a_correction_takes_its_kept_words_back(table, tabs, by_command):
    tab = tabs(turn("[Mil] Call the zorbs to the banner"))()
    tab.press("Read it so", meant="[Mil] Raise a unit", words="Call the zorbs")
    assert "zorbs" in (table.home / "house-rules.toml").read_text()
    said = cli("ruling", "undo", 1, cwd=table.home).stderr if by_command else tab.press("Undo").text(".said")
    assert "taken out of the house rules" in said
    assert "zorbs" not in (table.home / "house-rules.toml").read_text()


@pytest.mark.parametrize(
    ("label", "typed"),
    [
        ("Failure", {}),
        ("Read it so", {"meant": "[Mil] Raise a unit"}),
        ("Grant them", {"actions": "2"}),
        ("Excuse an absence", {}),
        ("Set it", {"name": "Frost", "value": "-1"}),
    ],
)
def test_a_form_takes_effect_once_and_never_over_a_ruling_that_its_page_did_not_show(table, tabs, label, typed):
    new_tab = tabs(turn("[Ind] Buyout TP 1 in region 14 - 13"))
    first, stale = new_tab(), new_tab()
    action, data = first.form(label)
    answers = [first.client.post(action, data=data | typed, follow_redirects=True).text for _ in range(2)]
    assert all("Ruling 1:" in answer and "said failed" not in answer for answer in answers)
    assert stale.press(label, typed=typed).text(".said.failed")
    assert len(table.summary()["rulings"]) == 1


def test_settings_are_not_saved_over_unseen_ones_and_can_be_undone(table, tabs):
    new_tab = tabs(turn(BUYOUT))
    first, stale = new_tab("/settings"), new_tab("/settings")
    before = (table.home / "config.toml").read_text()
    first.press("Save", name="Rivers")
    assert "have changed since" in stale.press("Save", date_order="day-first").text(".said.failed")
    assert "Rivers" in (table.home / "config.toml").read_text()
    first.press("Undo")
    assert (table.home / "config.toml").read_text() == before


def test_a_house_rule_and_a_finalizing_are_undone_from_their_answers(table, tabs):
    tab = tabs(turn("[Mil] Call the zorbs to the banner"))()
    tab.press("Read it so", meant="[Mil] Raise a unit", words="Call the zorbs").open("/rules").press("Take back")
    assert "zorbs" not in (table.home / "house-rules.toml").read_text()
    tab.press("Undo")
    assert "zorbs" in (table.home / "house-rules.toml").read_text()
    assert tab.open("/round/1/closer").press("Finalize all the same").text(".said") and table.summary()["finalized"]
    tab.press("Undo")
    assert not table.summary()["finalized"]


def test_a_deadline_names_its_zone_and_moves_earlier_only_if_the_gm_says_so(table, forum, tabs):
    tab = tabs(turn(BUYOUT))()
    earlier, later = (f"{forum.now + timedelta(hours=hours):%Y-%m-%dT%H:%M}" for hours in (-5, 5))
    assert "The new deadline, in UTC time" in tab.text()
    assert "earlier than the present deadline" in tab.press("Move the close", at=earlier).text(".said.failed")
    assert tab.page.select_one(".said")["data-field"] == "at"
    assert "Ruling 1" in tab.press("Move the close", at=earlier, earlier="on").text(".said")
    assert "Ruling 2" in tab.press("Move the close", at=later).text(".said")


def test_a_proof_needs_no_ruling_and_outlasts_one(table, forum, tabs):
    new_tab = tabs(turn("[Ind] Expedition north - 15"))
    forum.edit(1002, "north", "south")
    table.save()
    tab = new_tab("/round/1/edits").press("Attach it", files=(io.BytesIO(b"x"), "wrong.png")).press("Undo")
    tab.press("Attach it", words="I fixed a typo.")
    assert not table.summary()["rulings"]
    tab.press("Void the post").press("Undo")
    assert tab.text("a[href^='/proofs']") == tab.open(ANN).text("a[href^='/proofs']") == "Proof: statement.txt"


def test_a_post_in_which_nothing_was_read_is_shown_and_can_be_given_an_action(table, tabs):
    tab = tabs("The wind blew over the lakes.\nSnow lay on every roof.")("/round/1")
    tab.open(tab.page.find("a", string="Posts in which no action was read")["href"])
    assert "Snow lay on every roof." in tab.text(".post")
    tab.press("Read it so", line="Snow lay on every roof.", meant="[Mil] Raise a unit")
    assert "Ann has a new action 1: success." in tab.text(".said")
    assert verdicts(table.turn()) == ["success"] and "No such post is left" in tab.text()
