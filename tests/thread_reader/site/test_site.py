import io
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from openpyxl import load_workbook

from engine.resolve.outlook import Cap
from tests.support.commands import cli
from tests.support.desk import HOSTILE, Tab
from tests.support.forum import Forum
from tests.support.games import Table
from tests.support.known_world import bring_world, finalized, play_round, site_of
from tests.support.sheets import bring, rule
from thread_reader.closing.finalizing import reopen
from thread_reader.errors import UserError
from thread_reader.site.pages import _templates, realm_file
from thread_reader.site.publishing import publish
from thread_reader.store.narration import store_narration
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

DEADLINE = "[[rounds]]\nnumber = 2\ndue = 2031-03-04T18:00:00\n"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    table = Table(tmp_path_factory.mktemp("game"), Forum())
    table.configure(more=DEADLINE)
    bring_world(table)
    rule(table, "regions", "10", "name", f"=1+1 [b]{HOSTILE}")
    play_round(table, 1, Ann=["[Ind] Buyout TP 1 in region 2 - 15", "[Ind] Hoard treasure"])
    with table.folder.database.writing() as connection:
        store_narration(connection, 1, "OPENING", "Snow. [img]https://pictures.example/a.png[/img]", table.forum.now)
    finalized(table, 1)
    table.open(2)
    table.forum.post("Ann", "[Mil] Attack region 3 with 9 units")
    table.save()
    return table


@pytest.fixture(scope="module")
def site(game):
    return site_of(game)


def text_of(site, name):
    return " ".join(BeautifulSoup(site[name], "lxml").main.get_text(" ").split())


def test_every_link_leads_to_a_file_and_nothing_is_loaded_from_elsewhere(site):
    linked = {"index.html"}
    for page in (BeautifulSoup(site[name], "lxml") for name in site if name.endswith(".html")):
        linked |= {each["src"] for each in page.select("[src]")} | {each["href"] for each in page.select("link")}
        linked |= {url.path for a in page.select("a") if not (url := urlsplit(a["href"])).scheme and url.path}
        assert not page.select("[onerror], script:not([src]), [style]")
    assert linked == set(site)


def test_the_front_page_has_the_deadline_and_the_notes(site):
    text = text_of(site, "index.html")
    assert "Round 2 is open Orders are due Tue 4 Mar 2031, 18:00 UTC" in text
    assert "4 are at hand, and this order takes 9" in text


@pytest.mark.parametrize(
    ("most", "has", "words"),
    [(0, 0, "none allowed"), (0, 2, "2, but none allowed"), (3, 0, "0 of at most 3"), (3, None, "at most 3")],
)
def test_a_cap_is_put_in_words(most, has, words):
    assert _templates().get_template("parts.html").module.cap(Cap("Ships", most, has)) == words


def test_a_realms_page_says_what_it_can_count_on(site):
    ann, bo = text_of(site, "realm-ann.html"), text_of(site, "realm-bo.html")
    for words in ("6 Industry", "Military 5: ", "Treasure 4 of at most 5", "Pottery: +1 for Buyout"):
        assert words in ann
    assert "Buyout, trading post 1 in region 2: success" in ann
    targets = ann.partition("Targets in reach")[2].partition("Regions")[0]
    assert "Moss" in targets
    assert "from region 1 (river border)" in targets
    assert "Crag" not in targets
    assert "Diplomacy 5: " not in bo
    assert "2d8 in place of 2d6 for Convert" in bo
    assert "There has been unrest in region 3 since round 1." in bo


def test_a_realms_page_counts_down(table):
    bring_world(table)
    bring(table, "Projects\nRealm,Project,Done,Needed\nAmber,Sea Wall,2,5\n")
    rule(table, "regions", "1", "written_up", False, after=False)
    text = text_of(site_of(table), "realm-ann.html")
    assert "The write-up of region 1 has been owed since round 1. The project Sea Wall needs 3 more actions." in text


def test_a_closer_has_the_gms_words_and_none_of_its_gaps(site):
    assert "Snow. (a picture)" in text_of(site, "closer-1.html")
    assert "«GM" not in text_of(site, "closer-1.html")


def test_a_closed_round_shows_no_result_until_it_is_finalized(table):
    bring_world(table)
    play_round(table, 1, Ann=["[Ind] Expedition to region 77 - 15"])
    site = site_of(table)
    assert "Round 1 has closed" in text_of(site, "index.html")
    assert not [name for name in site if name[-3:] != "png" and b"Starmetal" in site[name]]
    finalized(table, 1)
    site = site_of(table)
    assert all("Starmetal" in text_of(site, name) for name in ("closer-1.html", "round-1.html", "tables.html"))
    assert not [name for name in site if name[-3:] != "png" and b"78" in site[name] and name != "site.css"]


def test_a_game_with_nothing_stored_has_a_site(table):
    assert "Round 1 has not opened yet" in text_of(site_of(table), "index.html")
    assert all(site_of(table).values())


def test_players_whose_names_look_alike_have_pages_of_their_own():
    names = {realm_file(player) for player in ("a b", "a_b", "a-b", "../..", "Ær", "Ør")}
    assert len(names) == 6
    assert all(name.isascii() and "/" not in name for name in names)


def test_publishing_replaces_and_removes_only_its_own_files(table):
    bring(table, "Player,Realm\nAnn,Amber\n")
    play_round(table, 1, Ann=["[Ind] Hoard treasure"])
    finalized(table, 1)
    (target := table.home / "site").mkdir()
    (target / "CNAME").write_text("mine")
    publish(table.folder, table.folder.snapshot(), target)
    assert (target / "closer-1.html").exists()
    reopen(table.folder, 1, None)
    publish(table.folder, table.folder.snapshot(), target)
    assert not (target / "closer-1.html").exists()
    assert (target / "CNAME").read_text() == "mine"


def test_publishing_refuses_a_file_of_the_gms_and_the_games_own_folder(table):
    (target := table.home / "site").mkdir()
    (target / "index.html").write_text("mine")
    for place, why in ((target, "not written by"), (table.home, "game's own files"), (target / "index.html", "a file")):
        with pytest.raises(UserError, match=why):
            publish(table.folder, table.folder.snapshot(), place)
    assert [path.read_text() for path in target.iterdir()] == ["mine"]


def test_the_tables_stay_text_in_a_post_and_in_a_spreadsheet(game, site):
    post = cli("tables", "--table", "regions", "--round", 1, cwd=game.home).stdout
    assert post.startswith("[b]Regions[/b]\n[table]\n[tr][td][b]Region[/b][/td]")
    assert "=1+1 [\u200bb]" in post
    assert "'=1+1" in site["table-regions.csv"].decode()


def test_the_desk_writes_the_site_gives_the_tables_and_checks_a_draft(game, site):
    tab = Tab(create_app(Desk(game.home / "config.toml", clock=lambda: game.forum.now))).open("/site")
    assert "Wrote" in tab.press("Write the site", folder="for players").text(".said")
    assert tab.page.select_one("[name=folder]")["value"] == "for players"
    assert (game.home / "for players" / "tables.html").read_bytes() == site["tables.html"]
    tab.press("Check the draft", player="Ann", draft="[Dip] Colonize region 2")
    assert "Chance of success" in tab.text("#answer")
    assert "No player or realm" in tab.press("Check the draft", player="Zed", draft="x").text(".said")
    book = load_workbook(io.BytesIO(tab.client.get("/site/tables.xlsx?after=1").data))
    assert [cell.value for cell in book["Regions"]["A"]] == ["Region", 1, 2, 3, 4, 10]
    assert set(ZipFile(io.BytesIO(tab.client.get("/site.zip").data)).namelist()) == set(site)
    assert "not finalized" in tab.open("/site/tables.csv?after=2").text()


def test_the_site_works_from_disk_on_a_phone(game, site, tab, tmp_path):
    for name, content in site.items():
        (tmp_path / name).write_bytes(content)
    tab.set_viewport_size({"width": 360, "height": 700})
    for name in ("index.html", "realm-ann.html", "closer-1.html", "rules.html", "tables.html"):
        tab.goto((tmp_path / name).as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, name
    regions = tab.locator("#regions")
    for order in (["1", "2", "3", "4", "10"], ["10", "4", "3", "2", "1"]):
        regions.get_by_role("button", name="Region", exact=True).click()
        assert regions.locator("tbody th").all_inner_texts() == order
