import pytest

from tests.support.commands import cli
from tests.support.desk import Tab
from tests.support.games import turn
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

RESULT = "buys out trading post 1"


@pytest.fixture
def page(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 14 - 15", "[Ind] Expedition north - 15"))
    table.close(1)
    table.save()
    return Tab(create_app(Desk(table.home / "config.toml"))).open("/round/1/closer")


def place(page, words):
    return next(option["value"] for option in page.page.select("[name=code] option") if words in option.text)


def test_each_gap_is_a_box_in_its_own_sentence(page):
    gap = page.page.select_one(".writing li textarea")
    assert "Ann" in gap.parent.text and "«GM" not in page.text(".writing > section > div")
    page.press("Save your words", typed={gap["name"]: "<b>salt</b> [i]flats[/i]"})
    assert page.page.select_one(".writing li textarea").text == "<b>salt</b> [i]flats[/i]"
    assert page.text(".finished li em") == "flats"


@pytest.mark.parametrize(("label", "where"), [("Add after", RESULT), ("Add after", "Trade"), ("head", "Trade")])
def test_more_words_in_one_place_are_added_to_those_that_are_there(table, page, label, where):
    code = place(page, where)
    page.press(label, code=code, words="First.").press(label, code=code, words="Second.")
    assert all(words in table.report("closer") for words in ("First.", "Second.", RESULT))
    page.press("Undo")
    assert "First." in table.report("closer") and "Second." not in table.report("closer")


@pytest.mark.parametrize("where", [RESULT, "Trade"])
def test_a_sentence_or_section_is_left_out_put_back_and_replaced_once(table, page, where):
    code = place(page, where)
    page.press("Leave it out", code=code)
    assert where not in table.report("closer") and RESULT not in table.report("closer")
    assert RESULT in page.press("Put it back").text(".finished")
    page.press("Put in its place", code=code, words="Markets slept.")
    for label, words in (("Put in its place", "Other words."), ("Leave it out", "")):
        assert "Your own words stand" in page.press(label, code=code, words=words).text(".said.failed")
    assert "Markets slept." in table.report("closer") and RESULT not in table.report("closer")
    box = next(box for box in page.page.select(".writing textarea[name]") if box.text == "Markets slept.")
    assert RESULT in page.press("Save your words", typed={box["name"]: ""}).text(".finished")


def test_words_that_would_not_show_in_a_section_that_is_left_out_are_refused(page):
    page.press("Leave it out", code=place(page, "Trade"))
    for where in ("Trade", RESULT):
        assert "would not show" in page.press("Add after", code=place(page, where), words="More.").text(".said.failed")


def test_a_section_is_replaced_and_cleared_by_command_too(table, page):
    code = place(page, "Trade")
    cli("narrate", code, "--instead", "Markets slept.", cwd=table.home)
    assert "Markets slept." in table.report("closer") and RESULT not in table.report("closer")
    cli("narrate", code, "--clear", cwd=table.home)
    assert RESULT in table.report("closer")


def test_results_that_have_changed_since_they_were_shown_are_not_finalized(table, page):
    Tab(page.client.application).open("/round/1/turn?player=Ann").press("Failure")
    assert "results have changed" in page.press("Finalize all the same").text(".said.failed")
    assert "is finalized" in page.press("Finalize all the same").text(".said")
