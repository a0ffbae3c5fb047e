import io
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from engine.pack_loading import pack_names
from tests.support.desk import HOSTILE, Tab
from tests.support.forum import ACTIONS
from tests.support.games import turn, verdicts
from thread_reader import UserError
from thread_reader.demo import play
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk
from thread_reader.web.server import listening


@pytest.fixture
def app(table, forum):
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 14 - 9, success", "[Ind] Expedition north - 15"))
    forum.post(HOSTILE, turn("[Dip] Recruit a hero", f"[Dip] Host {HOSTILE} [b]@everyone", HOSTILE))
    table.close(1)
    table.save()
    return create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))


@pytest.fixture
def desk_tab(app):
    return Tab(app).open()


def test_the_desk_listens_on_loopback_and_says_when_its_port_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="another program"):
        listening(Desk(tmp_path / "config.toml"), taken.getsockname()[1])
    server = listening(Desk(tmp_path / "config.toml"), 0)
    assert server.getsockname()[0] == "127.0.0.1"
    server.close()


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.1.example.org:8642"])
def test_another_host_name_sees_nothing(app, host):
    reply = app.test_client().get("/round/1", headers={"Host": host})
    assert reply.status_code == 421
    assert "Lakes" not in reply.text
    assert app.extensions["desk"].token not in reply.text


def test_every_form_needs_the_token_and_the_desk_as_its_origin(app, table, desk_tab):
    routes = [rule.rule for rule in app.url_map.iter_rules() if "POST" in rule.methods]
    for path in (re.sub(r"<any\((\w+).*>", r"\1", route).replace("<int:number>", "1") for route in routes):
        assert app.test_client().post(path, data={"token": "é"}).status_code == 400, path
    action, data = desk_tab.form("Allow it")
    assert app.test_client().post(action, data=data, headers={"Origin": "http://example.org"}).status_code == 400
    assert not table.summary()["rulings"]


@pytest.mark.parametrize("back", ["//example.org/x", "https://example.org", "/\\example.org", "///example.org"])
def test_a_form_leads_back_only_to_the_desk(app, desk_tab, back):
    action, data = desk_tab.form("Allow it")
    assert re.match(r"/(?![/\\])", app.test_client().post(action, data=data | {"back": back}).location)


def test_forum_text_stays_text_on_every_page(desk_tab):
    turns = [link["href"] for link in desk_tab.page.select(".turns a")]
    for path in ("/", *turns, *(f"/round/1/{name}" for name in ("edits", "ledger", "closer", "players"))):
        page = desk_tab.open(path).page
        assert not page.select("main script, main img, script:not([src^='/static/']), [onerror]")
        assert not any("@everyone" in box.text for box in page.select(".copy textarea"))
        assert "default-src 'self'" in desk_tab.reply.headers["Content-Security-Policy"]
    assert HOSTILE in desk_tab.text()


def test_the_queue_comes_before_what_is_plainly_invalid_and_an_item_is_settled_and_undone(table, desk_tab):
    badges = [badge.text for badge in desk_tab.page.select(".queue .badge")]
    assert (badges[0], desk_tab.text("#invalid .badge")) == ("Warning", "Error")
    desk_tab.press("Allow it", reason="We agreed.")
    assert (len(desk_tab.page.select(".queue > li")), table.summary()["rulings"][0]["reason"]) == (
        len(badges) - 1,
        "We agreed.",
    )
    assert len(desk_tab.press("Undo").page.select(".queue > li")) == len(badges)


def test_two_tabs_ruling_at_once_lose_nothing(app, table):
    tabs = [Tab(app).open() for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Tab.press, tabs[:2], ("Keep it invalid", "Noted")))
    assert len(table.summary()["rulings"]) == 2
    assert "has settled that already" in tabs[2].press("Allow it", -1).text(".said")
    assert len(table.summary()["rulings"]) == 2


def test_two_tabs_writing_the_closer_lose_nothing(app, table):
    first, second = (Tab(app).open("/round/1/closer") for _ in range(2))
    first.press("Save your words", typed={"text:OPENING": "First words."})
    second.press("Save your words", typed={"text:OPENING": "Second words."})
    assert "First words." in table.report("closer")
    assert "Another tab has written there meanwhile: “First words.”" in second.text(".said.failed")


def test_a_turn_shows_the_source_of_each_action_and_is_corrected_in_place(table, desk_tab):
    desk_tab.open("/round/1/turn?player=Ann")
    assert desk_tab.text(".post mark") == "1 [Ind] Buyout TP 1 in region 14 - 9, success 2 [Ind] Expedition north - 15"
    assert "Target number 12" in desk_tab.text("#action-1")
    desk_tab.press("Read it so", meant="[Industry] Buyout TP 2 in region 41 - 13")
    assert (table.turn()["actions"][0]["region"], verdicts(table.turn())[0]) == ("41", "success")
    desk_tab.press("Enter it", region="23", typed={"cell:resource": "Salt"})
    assert "region 23, with its Salt" in table.report("closer")
    desk_tab.press("Grant them", actions="2")
    assert "bonus actions for Ann: 2" in desk_tab.text(".said")


def test_slips_are_noted_together_and_a_doubt_is_settled_as_a_failure(table, forum):
    table.open(1)
    forum.post(
        "Ann", turn("[Ind] Buyout TP 14.1 - 9, success", "[Ind] Buyout TP 15.1 - 10, success", "[Fai] Convert 3")
    )
    table.close(1)
    table.save()
    tab = Tab(create_app(Desk(table.home / "config.toml"))).open()
    assert len(tab.press("Note them all").page.select(".queue > li")) == 1
    assert "Nothing needs you" in tab.press("Count as a failure").text()
    assert verdicts(table.turn()) == ["failure"] * 3


def test_a_discovery_is_entered_from_the_round_and_the_other_gaps_are_left_out(table, desk_tab):
    assert "Discoveries" not in desk_tab.press("Add it", region="23").text()
    desk_tab.open("/round/1/closer").press("Leave the empty gaps out", typed={"text:OPENING": "Spring."})
    closer = table.report("closer")
    assert ("Spring." in closer, "finds region 23." in closer, "<<GM" in closer) == (True, True, False)


def test_a_dispute_gets_a_before_and_after_and_keeps_the_proof(table, forum, desk_tab):
    forum.edit(1002, "north", "south")
    table.save()
    desk_tab.open("/round/1/edits")
    assert [item["class"] for item in desk_tab.page.select(".timeline li")] == [
        ["post"],
        ["close"],
        ["late-copy"],
        ["edit"],
        ["late-copy"],
    ]
    assert re.search("Before: .*north.*\nAfter: .*south", desk_tab.page.select_one(".copy textarea").text)
    desk_tab.press("Allow the edit").press("Attach it", files=(io.BytesIO(b"<script>"), "../proof.html"))
    proof = desk_tab.client.get(desk_tab.page.find("a", string="Proof: proof.html")["href"])
    assert (proof.data, proof.headers["Content-Disposition"]) == (b"<script>", "attachment; filename=proof.html")


def test_the_ledger_sorts_edits_shows_history_and_goes_back_to_a_spreadsheet(desk_tab):
    desk_tab.open("/round/1/ledger").press("Preview the changes", cells="Player\tTreasure\nAnn\t10\nCy\t9\n").press(
        "Store the sheet"
    )
    desk_tab.open("/round/1/ledger?at=opens&sort=treasure")
    assert desk_tab.text("tbody th") == "Cy Ann"
    desk_tab.open(desk_tab.page.select("tbody a[href$=treasure]")[0]["href"]).press("Set it", value="lots")
    assert "whole number" in desk_tab.text(".said.failed")
    assert re.search("3 ruling 1.* 9 ", desk_tab.press("Set it", value="3").text("section ul"))
    desk_tab.open("/round/1/ledger?at=opens").press("Preview the changes", cells="Player\tTreasure\nCy\t7\n")
    assert "Both sides changed" in desk_tab.text()
    side = desk_tab.page.select_one("[type=radio]")["name"]
    assert "7" in desk_tab.press("Store the sheet", typed={side: "sheet"}).text("tbody")
    assert re.search(r"Cy\t+7", desk_tab.press("Cells to paste").page.pre.text)


def test_a_download_in_the_gms_own_layout_warns_of_formulas_first(desk_tab):
    desk_tab.open("/round/1/ledger").press("Preview the changes", cells="Player\tTreasure\nAnn\t10\n")
    desk_tab.press("Store the sheet").press("Download CSV", own_layout="on")
    assert "overwrites formulas" in desk_tab.text()
    assert desk_tab.press("Download it").reply.text.lstrip("\ufeff").splitlines()[:2] == ["Player,Treasure", "Ann,10"]


def test_a_finalized_round_takes_no_rulings_until_it_is_reopened(app, desk_tab):
    other = Tab(app).open("/round/1/closer").press("Finalize all the same")
    assert "reopen it on the Closer page" in desk_tab.press("Allow it").text(".said")
    other.press("Reopen the round")
    assert "Ruling 1" in desk_tab.open().press("Allow it").text(".said")


def test_the_order_of_the_forums_dates_is_chosen_and_taken_back(table, desk_tab):
    for order in ("day-first", ""):
        desk_tab.open("/settings").press("Save", date_order=order)
        assert desk_tab.form("Save")[1]["date_order"] == [order]
        assert ("date_order" in (table.home / "config.toml").read_text()) == bool(order)


def test_settings_are_saved_with_the_gms_comments_and_a_wrong_one_changes_nothing(table, forum, desk_tab):
    path = table.home / "config.toml"
    path.write_text("# Mine.\n" + path.read_text())
    before = path.read_text()
    assert "no time zone" in desk_tab.open("/settings").press("Save", timezone="Narnia").text(".said")
    assert path.read_text() == before
    table.open(2)
    table.save()
    desk_tab.press("Save the readings", collision="first-post")
    desk_tab.press("Save the deadlines", typed={"due:2": f"{forum.now + timedelta(days=2, hours=3):%Y-%m-%dT%H:%M}"})
    assert "# Mine." in path.read_text()
    assert 'collision = "first-post"' in path.read_text()
    assert "Closes in 2 d 3 h" in desk_tab.open("/round/2").text(".facts")


def test_an_address_is_saved_but_never_shown_and_sending_starts_off(table, desk_tab):
    desk_tab.open("/round/1/players").press("Save the addresses", typed={"addresses:Ann": "json://127.0.0.1:1/hush"})
    assert "hush" in (table.home / "config.toml").read_text()
    assert "hush" not in desk_tab.reply.text
    assert "[spoiler=Ann]" in desk_tab.page.select_one(".copy textarea").text
    assert desk_tab.press("Save the addresses", channel="zoe@example.org").text(".said.failed")
    assert "Turn sending off" in desk_tab.press("Turn sending on").text()
    desk_tab.press("Save the addresses", typed={"addresses:Ann": "-"})
    assert "hush" not in (table.home / "config.toml").read_text()


def test_a_game_is_set_up_with_a_pasted_post_and_a_wrong_file_is_named(tmp_path, forum):
    tab = Tab(create_app(Desk(tmp_path / "config.toml"))).open()
    assert "Give your forum name" in tab.press("Set up the game").text(".said")
    tab.press(
        "Set up the game",
        url=forum.url(71),
        gms="Gm",
        author="Ann",
        posted_at="2025-01-07T10:00",
        post=turn("[Mil] Raise a unit"),
    )
    assert "1 of 1 players" in tab.text(".facts")
    tab.open("/pages").press("Bring them in", files=(io.BytesIO(b"<html>A recipe</html>"), "soup.html"))
    assert re.match(r"! soup\.html: No posts", tab.text(".said"))


def test_a_broken_config_is_explained_on_the_page(table, desk_tab):
    (table.home / "config.toml").write_text("[game\n")
    assert "is not valid TOML" in desk_tab.open().text()


@pytest.mark.parametrize("rules", pack_names())
def test_each_demo_runs_through_to_a_closer_on_the_desk(tmp_path, rules):
    assert not list(play(tmp_path, rules, for_desk=True))
    tab = Tab(create_app(Desk(tmp_path / "config.toml"))).open()
    for link in [link["href"] for link in tab.page.select("nav a, .turns a")]:
        assert tab.open(link).reply.status_code == 200
    closer = tab.page.find("a", string="Closer")["href"]
    for table in [link["href"] for link in tab.open(closer.replace("closer", "ledger")).page.select(".tabs a")]:
        assert tab.open(table).reply.status_code == 200
    tab.open(closer).press("Finalize all the same" if "all the same" in tab.text() else "Finalize the round")
    assert "Closer" in tab.page.select_one(".copy textarea").text
    assert "is finalized" in tab.text(".said")


def test_several_rolls_are_typed_at_once_and_an_impossible_one_stores_none(tmp_path):
    list(play(tmp_path, for_desk=True))
    tab = Tab(create_app(Desk(tmp_path / "config.toml"))).open()
    first, second, *others = (box["name"] for box in tab.page.select("[name^='dice:']"))
    assert "not 70" in tab.press("Enter these", typed={first: "7", second: "70"}).text(".said.failed")
    assert len(tab.press("Enter these", typed={first: "7", second: "8"}).page.select("[name^='dice:']")) == len(others)
    assert "You owe" not in tab.press("and roll the rest").text()


def test_a_choice_made_after_the_preview_is_shown_before_anything_is_stored(desk_tab):
    desk_tab.open("/round/1/ledger").press("Preview the changes", cells="Player\tUnits\tHoard size\nAnn\t1\t7\n")
    desk_tab.press("Store the sheet", typed={"column:Hoard size": "treasure"})
    assert "Nothing is stored yet" in desk_tab.text(".said") and "Treasure unknown 7" in desk_tab.text("table")
    assert "Stored Realms" in desk_tab.press("Store the sheet").text(".said")


def test_a_pasted_post_can_be_taken_back_and_a_saved_page_is_no_post(desk_tab, forum):
    given = {"author": "Anne", "posted_at": f"{forum.threads[ACTIONS][1].at:%Y-%m-%dT%H:%M}"}
    desk_tab.open("/pages").press("Bring them in", post=forum.page(ACTIONS, 1), **given)
    assert "whole saved page" in desk_tab.text(".said.failed")
    assert "Anne" in desk_tab.open("/pages").press("Bring them in", post=turn("[Mil] Raise a unit"), **given).text()
    assert "Took back Anne" in desk_tab.open("/pages").press("Take it back").text(".said")
    assert "Anne" not in desk_tab.open("/round/1").text()


def test_a_mistyped_time_zone_is_named_before_the_pages_are_read(tmp_path):
    tab = Tab(create_app(Desk(tmp_path / "config.toml"))).open()
    tab.press("Set up the game", timezone="New York City", files=(io.BytesIO(b"<html>A recipe</html>"), "soup.html"))
    assert "is no time zone" in tab.text(".said")
