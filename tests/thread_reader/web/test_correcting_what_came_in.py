import io

import pytest

from tests.support.desk import Tab
from tests.support.forum import ACTIONS
from tests.support.games import UNIT, queue, turn, verdicts
from thread_reader import UserError
from thread_reader.importing.paste import PastedPost, store_pastes
from thread_reader.maps.colours import styles_for
from thread_reader.maps.views import round_map
from thread_reader.rulings import RulingMaker, undo
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

SIX = turn(*[UNIT] * 5, "[Ind] Hoard treasure")


@pytest.fixture
def tab(table, forum):
    table.open(1)
    table.save()
    forum.wait(hours=1)
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now)))


def paste(table, forum, author, text=SIX):
    at = forum.threads[ACTIONS][-1].at
    return " ".join(store_pastes(table.folder, str(ACTIONS), [PastedPost(author, at, text)], None))


def test_rulings_on_a_pasted_post_hold_when_its_page_comes_in(table, forum, tab):
    forum.post("Ann", SIX)
    assert "Stored 1 new post." in paste(table, forum, "Ann")
    assert "nothing is struck out in Ann's orders" in tab.open().press("Nothing is struck out").text(".said")
    tab.press("Allow it")
    pasted = [action["verdict"] for action in table.turn()["actions"]]
    table.save()
    assert [action["verdict"] for action in table.turn()["actions"]] == pasted and "invalid" not in pasted
    assert "Stored a further copy of 1 known post." in paste(table, forum, "Ann")


def test_a_roll_made_for_a_pasted_post_holds_when_its_page_comes_in(table, forum, tab):
    forum.post("Bo", turn(UNIT))
    table.save()
    forum.post("Ann", theft := turn("[Int] Steal 1 treasure from Bo - 13"))
    posts = [PastedPost("Ann", forum.threads[ACTIONS][-1].at, theft)]
    table.close(1)
    posts.append(PastedPost("Gm", forum.threads[ACTIONS][-1].at, "End of Round 1"))
    store_pastes(table.folder, str(ACTIONS), posts, None)
    tab.open("/round/1").press("Roll them all here")
    pasted = verdicts(table.turn())
    table.save()
    assert verdicts(table.turn()) == pasted != ["pending"]
    assert not table.summary()["rolls_owed"] and "ruling-unplaced" not in queue(table)


def test_a_first_post_is_doubted_only_if_the_gm_has_not_named_its_author(table, forum, tab):
    forum.post("Ann", turn(UNIT))
    table.save()
    tab.open("/round/1/turn?player=Ann").press("Hand it over", member="Newt", unseen="on")
    forum.wait(hours=1)
    assert "No earlier post" not in paste(table, forum, "Newt")
    assert "No earlier post is by Nwet" in paste(table, forum, "Nwet")


def test_undoing_a_new_thread_takes_its_pages_back(table, forum, tab):
    page = forum.page(ACTIONS, 1).replace(f"?{ACTIONS}", "?73").replace(f"t={ACTIONS}", "t=73")
    tab.open("/pages").press("Bring them in", files=(io.BytesIO(page.encode()), "other.html"))
    tab.press("Go on", typed={"role:0": "actions"}).press("Undo")
    assert "taken back" in tab.open("/pages/stored").text(".mark")


def test_taking_a_page_back_is_undone_from_the_answer(table, tab):
    tab.open("/pages/stored").press("Take it back")
    assert not table.folder.snapshot().game.histories
    tab.press("Undo")
    assert table.folder.snapshot().game.histories


def test_refused_cells_can_be_corrected_where_they_are_refused(tab):
    tab.open("/round/1/ledger").press("Preview the changes", cells="Player\tMilitary\nAnn\t55")
    assert "That row begins “Ann”" in tab.text(".error") and "55" in tab.text("textarea")
    assert "Store the sheet" in tab.press("Try these cells", cells="Player\tMilitary\nAnn\t5").text()


def test_a_realm_keeps_its_colour_with_a_new_player_and_a_new_name(table, forum, tab):
    def colours():
        view = round_map(table.folder.snapshot(), 1).view
        return {name: style.colour for name, style in styles_for(table.folder, view, remember=True).items()}

    forum.post("Bo", turn(UNIT))
    table.save()
    for cells in ("Player\tRealm\nAnn\tFenland", "Region\tOwner\n1\tAnn"):
        tab.open("/round/1/ledger").press("Preview the changes", cells=cells, opens="1").press("Store the sheet")
    before = colours()
    forum.post("Newt", "May I join?")
    table.save()
    RulingMaker(table.folder, 1, None, "left").hand_over("Ann", "Newt")
    RulingMaker(table.folder, 1, None, "renamed").ledger("realms", ["Newt"], "realm", "Dryland")
    assert colours() == {"Dryland": before["Fenland"]}


def test_a_mistyped_hand_over_is_not_told_and_is_undone_with_its_correction(table, forum, tab):
    forum.post("Ann", turn(UNIT))
    forum.post("Bo", turn(UNIT))
    table.close(1)
    table.open(2)
    forum.post("Newt", turn(UNIT))
    table.close(2)
    table.save()
    mistyped = RulingMaker(table.folder, 2, None, "left").hand_over("Ann", "Nwet")
    RulingMaker(table.folder, 2, None, "typo").hand_over("Nwet", "Newt")
    closer = table.report("closer", number=2)
    assert "Newt takes over the realm that Ann played." in closer and "Nwet" not in closer
    with pytest.raises(UserError, match=r"by ruling 2, .* undo that ruling first"):
        RulingMaker(table.folder, 2, None, "slip").hand_over("Bo", "Newt")
    assert [ruling.id for ruling in undo(table.folder, mistyped.id, None)] == [1, 2]
    RulingMaker(table.folder, 2, None, "left").hand_over("Ann", "Newt")
    assert [each["player"] for each in table.summary(2)["turns"]] == ["Bo", "Newt"]


@pytest.mark.parametrize(("posted", "found"), [(SIX, "no"), (SIX.replace("Hoard", "Spend"), "1")])
def test_a_pasted_post_is_not_new_on_its_page_unless_its_words_differ(table, forum, tab, posted, found):
    forum.post("Ann", posted)
    paste(table, forum, "Ann", f"The post's title\n{SIX}")
    tab.open("/pages").press("Bring them in", files=(io.BytesIO(forum.page(ACTIONS, 1).encode()), "page.html"))
    assert f"found {found} new or changed post." in tab.text(".said")
