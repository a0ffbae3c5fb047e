import pytest

from reports.gm.summary import summary_report
from tests.support.commands import cli
from tests.support.desk import Tab, served
from tests.support.forum import ACTIONS
from tests.support.games import alarms, turn, verdicts
from tests.support.sheets import paste as paste_cells
from thread_reader.importing.paste import store_paste
from thread_reader.rulings import RulingMaker
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

CODE = "strike-unclear"
SIX = [f"[Ind] Buyout TP 1 in region {region} - 15" for region in range(11, 17)]


@pytest.fixture(autouse=True)
def plain_realm(table, forum):
    table.configure(more="[messages]\ntrust_logged_in = true\n")
    table.open(1)
    table.save()
    paste_cells(table, "Player|Title\nAnn|none")


def paste(table, *lines, author="Ann"):
    store_paste(table.folder, str(ACTIONS), author, table.forum.texts[1001][0][0].replace(hour=20), turn(*lines), None)


def test_a_plain_paste_accuses_nobody_until_the_gm_says_that_nothing_is_struck(table, forum):
    forum.wait(days=1)
    paste(table, *SIX)
    assert (alarms(table.turn()), verdicts(table.turn())[5]) == ([CODE], "gm-decides")
    assert "6 actions" not in table.report("notes")
    Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))).open().press("Nothing is struck out")
    assert (alarms(table.turn()), verdicts(table.turn())[5]) == (["over-budget"], "invalid")


def test_the_answer_for_the_round_settles_the_question_on_a_single_turn(table, forum):
    forum.wait(days=1)
    paste(table, *SIX)
    RulingMaker(table.folder, 1, None, "looked").settle("waive", None, [CODE], None)
    assert alarms(table.turn()) == ["over-budget"]


def test_the_answer_does_not_cover_a_later_text(table, forum):
    forum.wait(days=1)
    paste(table, *SIX)
    RulingMaker(table.folder, 1, None, "looked").settle("waive", "Ann", [CODE], None)
    forum.wait(hours=1)
    paste(table, *SIX, "[Mil] Raise a unit")
    assert alarms(table.turn()) == [CODE]


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [(SIX[:5], []), ([f"[s]{SIX[0]}[/s]", *SIX[1:]], []), (["[b]Trade[/b]", *SIX], ["over-budget"])],
)
def test_nothing_is_asked_of_a_legal_turn_or_of_text_that_kept_its_tags(table, forum, lines, wanted):
    forum.wait(days=1)
    paste(table, *lines)
    assert alarms(table.turn()) == wanted


def test_the_command_says_that_plain_text_loses_strike_through(table):
    words = ("paste", "-", "--author", "Ann", "--posted-at", "2025-01-07 20:00")
    assert "strike-through" in cli(*words, cwd=table.home, stdin=turn(*SIX)).stderr


def test_the_desk_keeps_what_a_browser_copies_as_struck(table, tab):
    with served(table.home, "serve", "--no-watch") as address:
        tab.set_content(
            "<p>Raid 4 (a+b)<br><s>Raid 4<br>Raid <b>5</b></s><br>"
            "Buyout <span style='text-decoration: line-through'>7</span> 8</p>"
        )
        tab.keyboard.press("Control+a")
        tab.keyboard.press("Control+c")
        tab.goto(f"{address}pages")
        tab.get_by_text("Paste a post").click()
        (box := tab.get_by_label("The post's text")).focus()
        tab.keyboard.press("Control+v")
        wanted = ["Raid 4 (a+b)", "[s]Raid 4[/s]", "[s]Raid[/s] [s]5[/s]", "Buyout [s]7[/s] 8"]
        assert box.input_value().strip().splitlines() == wanted


def test_several_turns_cost_one_question_whose_answer_covers_no_later_text(table, forum):
    def asked():
        summary = summary_report(table.folder.snapshot().judged(1), table.folder.snapshot().context)
        return [(item["player"], item["code"]) for item in summary["needs_gm"] if item["code"] in (CODE, "over-budget")]

    paste_cells(table, "Player|Title\nAnn|none\nBo|none")
    forum.wait(days=1)
    paste(table, *SIX)
    paste(table, *SIX, author="Bo")
    assert asked() == [(None, CODE)]
    assert "6 actions" not in table.report("notes")
    Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))).open().press("Nothing is struck out")
    assert asked() == [("Ann", "over-budget"), ("Bo", "over-budget")]
    forum.wait(hours=1)
    paste(table, *SIX, "[Mil] Raise a unit")
    assert asked() == [("Bo", "over-budget"), ("Ann", CODE)]
