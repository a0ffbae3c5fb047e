import io
import re

import pytest

from engine.pack_loading import pack_names
from tests.support.desk import Tab
from tests.support.forum import ACTIONS, DICE
from tests.support.games import RAID, UNIT, turn
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

OTHER = 73
PROGRAMMERS_WORDS = re.compile(r"`|--[a-z]|\[\[|config|pydantic|Apprise|thread-reader|[a-z]_[a-z]|\b[a-z]+\.\d")
COPIED = """Forum > Lakes
2025-01-06, 01:00 PM - Top - End - #1
Gm
Re: Lakes
Round 1: Begin!
2025-01-07, 09:30 AM - Top - End - #2
Ann
Re: Lakes
[Mil] Raise a unit
Location: the Salt Marsh
The feast began today at 6:00 PM
Much was drunk.
[Ind] Hoard treasure
Last edited by Ann; 2025-01-07 at 10:00 AM.
2025-01-07, 11:30 AM - Top - End - #3
Bo
Re: Lakes
Nice turn!
All times are GMT -5. The time now is 06:40 PM.
Contact us
"""


def files(forum, *threads):
    pages = [(thread, n) for thread in threads for n in range(1, forum.pages(thread) + 1)]
    return [(io.BytesIO(forum.page(thread, n).encode()), f"{thread}-{n}.html") for thread, n in pages]


@pytest.fixture
def desk(tmp_path, forum):
    return Desk(tmp_path / "new" / "config.toml", clock=lambda: forum.now)


@pytest.fixture
def empty(desk):
    return Tab(create_app(desk)).open()


@pytest.fixture
def pasting(empty, forum):
    forum.wait(days=3)
    return empty.press("Set up the game", gms="Gm", timezone="UTC")


@pytest.fixture
def played(table, forum):
    table.open(1)
    forum.post("Ann", turn(UNIT))
    table.save()
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))).open("/settings")


def threads(desk):
    return [(thread.id, thread.role) for thread in desk.folder.config.settings.threads]


def test_set_up_asks_which_thread_is_which_and_suggests_no_stray(table, forum, desk, empty):
    forum.post("Zed", "What shall we play next?", OTHER)
    table.open(1)
    forum.post("Ann", turn(RAID))
    forum.roll("Ann", "Raid: 2d6+3 = 11")
    empty.press("Set up the game", files=files(forum, OTHER, DICE, ACTIONS))
    assert empty.text("h1") == "Which thread is which?" and not desk.snapshot.game.histories
    assert "1 of 1 players" in empty.press("Go on").text()
    assert (threads(desk), desk.folder.config.game.gms) == ([("71", "actions"), ("72", "dice")], ["Gm"])


def test_a_lone_page_with_no_notice_is_asked_about_and_a_wrong_answer_is_undone(forum, desk, empty):
    forum.post("Zed", "What shall we play next?", OTHER)
    empty.press("Set up the game", files=files(forum, OTHER)).press("Go on")
    assert threads(desk) == [("73", "actions")]
    empty.press("Undo")
    assert not desk.snapshot.game.histories and not desk.folder.config.polls


def test_a_page_of_an_unlisted_thread_is_asked_about_and_can_be_left_out(table, forum, played):
    forum.post("Zed", "What shall we play next?", OTHER)
    played.open("/pages").press("Bring them in", files=files(forum, OTHER))
    assert "is left out" in played.press("Go on").text(".said")
    assert "73" not in (table.home / "config.toml").read_text()


def test_a_gm_who_joins_under_way_picks_the_round_and_keeps_the_silent_players(table, forum, desk, empty):
    for number, players in enumerate((["Old"], ["Ann", "Bo", "Cy"], ["Ann"]), 1):
        table.open(number)
        for player in players:
            forum.post(player, turn(UNIT))
        table.close(number)
    empty.press("Set up the game", files=files(forum, ACTIONS))
    empty.open(empty.page.select_one("#joining a")["href"])
    assert empty.form("Start from here")[1]["plays"] == ["Ann", "Bo", "Cy"]
    empty.press("Start from here", plays=["Ann", "Bo"])
    assert [each.player for each in desk.snapshot.judged(3).turns] == ["Ann", "Bo"]
    assert desk.folder.config.game.first_round == 3 and not empty.page.select("#joining")


def test_a_copied_page_is_stored_post_by_post_once_confirmed_and_is_undone_as_one(desk, pasting):
    pasting.open("/pages").press("Bring them in", post=COPIED, author="Ann", posted_at="2025-01-07T10:00")
    assert pasting.text("h1") == "Confirm these 3 posts" and not desk.snapshot.game.histories
    pasting.press("Store them", typed={"keep:3": "no"})
    opener, post = desk.snapshot.game.histories
    version = post.latest.version
    assert (opener.posted_at.hour, post.posted_at.hour, version.edited_at.hour) == (18, 14, 15)
    assert "Salt Marsh\nThe feast began today at 6:00 PM\nMuch was drunk." in version.body.text
    assert len(desk.snapshot.judged(1).turns[0].actions) == 2
    pasting.press("Undo")
    assert not desk.snapshot.game.histories


def test_back_after_storing_a_copied_page_does_not_say_that_nothing_is_stored(pasting):
    assert "stored yet" in pasting.open("/pages").press("Bring them in", post=COPIED).text(".lead")
    confirming = pasting.reply.request.full_path
    lead = pasting.press("Store them").open(confirming).text(".lead")
    assert "once already" in lead and "stored yet" not in lead


def test_a_post_that_was_cut_in_two_is_joined_again_with_every_line(desk, pasting):
    copied = f"Ann\nPosted January 7, 2025 1:00 PM\n{UNIT}\nThe court\nToday, 6:00 PM\n{RAID}"
    pasting.open("/pages").press("Bring them in", post=copied).press("Store them", typed={"keep:2": "above"})
    (post,) = desk.snapshot.game.histories
    assert post.latest.version.body.text == copied.split("\n", 2)[2]


@pytest.mark.parametrize(
    ("typed", "field"),
    [({"author:2": ""}, "author:2"), ({"posted_at:1": "2031-01-01T10:00"}, "posted_at:1")],
)
def test_a_slip_among_the_confirmed_posts_is_marked_and_stores_none(desk, pasting, typed, field):
    pasting.open("/pages").press("Bring them in", post=COPIED).press("Store them", typed=typed)
    assert pasting.page.select_one(".said.failed")["data-field"] == field
    assert not desk.snapshot.game.histories


def test_a_game_of_pastes_needs_no_address_and_keeps_its_posts_when_it_gets_one(forum, desk, pasting):
    pasting.open("/pages").press("Bring them in", post=turn(UNIT))
    pasting.press("Store it", typed={"author:1": "Ann", "posted_at:1": "2025-01-07T10:00"})
    for path in [link["href"] for link in pasting.page.select("nav a, .turns a")]:
        assert pasting.open(path).reply.status_code == 200 and not pasting.page.select("a[href='']"), path
    for address in (forum.url(OTHER), forum.url(ACTIONS), ""):
        pasting.open("/settings").press("Save", actions=address)
        pasting.open("/pages").press("Bring them in", post=UNIT, author=f"By {address}", posted_at="2025-01-07T11:00")
    assert len(desk.snapshot.game.histories) == 4


def test_a_wrong_import_is_undone_and_what_was_there_before_stays(table, forum, played):
    forum.post("Bo", turn(UNIT))
    assert "2 of 2 players" in played.open("/pages").press("Bring them in", files=files(forum, ACTIONS)).text()
    assert "1 of 1 players" in played.press("Undo").text()


def test_the_rules_are_changed_by_their_description_and_house_rules_can_be_had_back(table, played):
    played.press("Save the readings", collision="first-post")
    played.open("/rules").press("Change the setting", setting="seats.3", value="2")
    assert "reputation 3" in played.text(".said") and "reputation 3" in played.text(".changes")
    assert "goes by Fable" in played.open("/settings").press("Change the rules", rules="fable").text(".said")
    assert played.open("/round/1").reply.status_code == 200
    played.open("/settings").press("Change the rules", rules="house-rules.toml")
    assert "reputation 3" in played.open("/rules").text(".changes")


def test_a_reading_of_the_rulebook_is_changed_by_its_meaning(table, played):
    played.open("/rules").press("Change the reading", setting="collision: first-post")
    assert "Saved" in played.text(".said") and "first-post" not in played.text()
    assert 'value = "first-post"' in (table.home / "house-rules.toml").read_text()


def test_the_rarer_settings_are_saved_and_only_those_that_changed(table, played):
    played.press("Save these", characters="Queen Ada = Ann", typed={"closer.post_limit": "20000"})
    written = (table.home / "config.toml").read_text()
    assert "post_limit = 20000" in written and '"Queen Ada" = "Ann"' in written and "settle_minutes" not in written


@pytest.mark.parametrize(
    ("button", "typed", "words"),
    [
        ("Save", {"first_round": "0"}, "Start from round: “0” is too low; give 1 or more."),
        ("Save", {"gms": ","}, "The GMs' forum names: give at least one name."),
        ("Save", {"actions": "nonsense"}, "“nonsense” will not do as the actions thread"),
        ("Save these", {"closer.post_limit": "lots"}, "Longest post: “lots” is no whole number"),
        ("Save these", {"characters": "Queen Ada"}, "Write “Queen Ada” as"),
        ("Add the address", {"url": "somewhere"}, "give a webhook's whole address"),
    ],
)
def test_a_wrong_setting_is_refused_in_the_desks_words(played, button, typed, words):
    refusal = played.press(button, typed=typed).text(".said.failed")
    assert words in refusal and not PROGRAMMERS_WORDS.search(refusal)


@pytest.mark.parametrize("rules", pack_names())
def test_no_page_of_settings_shows_a_programmers_word(empty, rules):
    assert not PROGRAMMERS_WORDS.search(empty.text("form section"))
    empty.press("Set up the game", gms="Gm", rules=rules)
    for path in ("/settings", "/rules", "/pages"):
        shown = re.sub(r"kept in \S+", "", empty.open(path).text())
        assert not (found := PROGRAMMERS_WORDS.search(shown)), shown[found.start() - 60 : found.end() + 40]
