"""Organizations and their requests, on the desk and by the functions that the commands call."""

import pytest

from reports.formats.render import render
from tests.support.desk import Tab
from tests.support.games import turn
from thread_reader.closing.round_reports import round_report
from thread_reader.errors import UserError
from thread_reader.rulings import RulingMaker
from thread_reader.rulings.organizations import show_organizations
from thread_reader.spreadsheets.importing import plan_import, store_plan
from thread_reader.spreadsheets.recognising import SheetInput
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

SHEET = b"Player,Realm,Treasure\nAnn,Ferry,1\n\nOrganizations\nOrganization,Specialties\nSalt Guild,Buyout\n"
POST = """[b]Salt Guild[/b]
[Industry] Buyout TP 1 in region 4 - 15
[Request] Write Our History - We want a poem. (Reward: 2 treasure and a quill. Penalty: -1 favor. Duration: 2 rounds)
"""


@pytest.fixture
def tab(table, forum):
    store_plan(table.folder, plan_import(table.folder, SheetInput(SHEET, "tables.csv"), 1))
    table.open(1)
    forum.post(table.folder.config.game.gms[0], POST)
    forum.post("Ann", turn("[Mil] Recruit a unit"))
    table.save()
    app = create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))
    return Tab(app).open("/round/1/organizations")


def maker(table):
    return RulingMaker(table.folder, 1, None, "a test")


def treasure(table):
    return table.folder.snapshot().judged(1).closing.row("realms", "Ann").number("treasure")


def test_one_press_pays_a_reward_and_names_what_is_left_to_the_gm(table, tab):
    assert "at 9 for Buyout" in tab.text()
    assert "Say which realm" in tab.press("It has met this").text()
    assert "Met request" in tab.press("It has met this", realm="Ferry").text()
    assert treasure(table) == 3
    assert any("a quill" in item["message"] for item in table.summary()["needs_gm"])
    with pytest.raises(UserError, match="met that request already"):
        maker(table).request("history", "met", "Ferry")


def test_a_term_is_corrected_in_the_round_of_its_post(table, tab):
    maker(table).ledger("requests", ["Salt Guild", "Write Our History"], "reward", "1 treasure")
    maker(table).request("history", "met-and-open", "Ann")
    assert treasure(table) == 2
    assert "open; met by Ferry" in render("organizations", show_organizations(table.folder.snapshot(), 1), "text")


def test_a_withdrawn_request_leaves_the_page_and_the_closer(table, tab):
    assert "Write Our History" in round_report(table.folder.snapshot(), "closer", 1, "text")
    tab.press("Withdraw the request")
    assert "Write Our History" not in tab.open("/round/1/organizations").text()
    assert "Write Our History" not in round_report(table.folder.snapshot(), "closer", 1, "text")


def test_an_organization_is_added_on_the_desk(tab):
    tab.press("Add the organization", organization="Night Choir", specialties="Raid")
    assert "Night Choir It has 3 actions, and rolls at 5, or at 9 for Raid." in tab.text()


def test_an_organization_is_ruled_on_like_a_realm_but_is_no_player(table, tab):
    assert "played by you" in tab.open("/round/1/turn?player=Salt+Guild").text()
    assert "1 of 1 players" in tab.open("/round/1").text()
    assert "Salt Guild" not in tab.open("/round/1/players").text()
    maker(table).reading("Salt Guild", "region 4", "[Industry] Buyout TP 2 in region 4 - 9")
    verdicts = {each["player"]: [a["verdict"] for a in each["actions"]] for each in table.summary()["turns"]}
    assert verdicts == {"Ann": ["success"], "Salt Guild": ["failure"]}


def test_an_organization_is_added_with_its_headquarters_or_not_at_all(table, tab):
    tab.press("Add the organization", organization="Tin League", specialties="Raid", headquarters="4, 5")
    assert "one region's number" in tab.text(".said.failed") and not table.folder.snapshot().game.setup.rulings
    tab.press("Add the organization", organization="Tin League", specialties="Raid", headquarters="5")
    assert "headquarters in region 5" in tab.text() and "at 9 for Raid" in tab.text()
