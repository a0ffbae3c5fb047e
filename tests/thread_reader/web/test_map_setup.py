"""Setting the map up on the desk."""

from io import BytesIO

import pytest
from playwright.sync_api import expect

from tests.support.desk import HOSTILE, Tab, served
from tests.support.maps import ISLAND, POINTS, bring_in_map, eight_regions
from tests.support.sheets import bring, value
from thread_reader.maps.borders import GameBorders
from thread_reader.maps.game_map import load_map
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk


@pytest.fixture
def page(table):
    return Tab(create_app(Desk(table.home / "config.toml", clock=table.folder.clock)))


def cell(table, region):
    return value(table, "regions", region, "borders")


def test_a_refusal_keeps_the_points_and_the_map_that_the_game_has(table, page):
    bring_in_map(table.folder)
    page.open("/map/setup").press("Use this picture", picture=(BytesIO(b"no picture"), "notes.png"))
    assert "notes.png is damaged" in page.text(".said.failed")
    page.press("Use this picture", picture=(BytesIO(eight_regions()), f"{HOSTILE}.png"))
    assert "8,350,150" in page.text("textarea") and not page.page.select("img[src=x]")
    stale = page.form("Find the borders")
    page.press("Find the borders", points="Region,X,Y\n1,20,20\n2,80,80")
    assert "1 and 2 lie in one region" in page.text(".said.failed")
    assert "2,80,80" in page.open("/map/setup").text("textarea") and cell(table, "8") == ("4", "7")
    assert "lakes.png: 8 regions" in page.press("Put it away").text("h1")
    assert "finished or replaced" in page.client.post(stale[0], data=stale[1], follow_redirects=True).text


def test_a_border_is_added_retyped_and_removed_and_that_can_be_undone(table, page):
    bring_in_map(table.folder)
    page.open("/map/setup").press("Save the border", one="8", other="1", kind="deep")
    page.press("Save the border", one="1", other="2", kind="plain").press("Remove the border", one="1", other="5")
    assert cell(table, "1") == ("2", "8 deep")
    page.press("Undo")
    assert cell(table, "1") == ("2", "5 mountain", "8 deep")
    assert "no region “99”" in page.press("Save the border", one="1", other="99").text(".said.failed")


def test_differences_from_the_ledger_are_settled_singly_or_all_at_once(table, page):
    bring(table, "Region,Borders\n1,3\n")
    bring_in_map(table.folder)
    page.open("/map/setup").press("Ledger: plain").press("Use all the map's")
    assert cell(table, "1") == ("3", "2 river", "5 mountain") and "Your ledger differs" not in page.text()


def test_a_gm_drops_a_picture_clicks_its_regions_names_its_colours_and_joins_an_island(table, tab):
    (picture := table.home / "lakes.png").write_bytes(eight_regions())
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: faults.append(message.text))

    def press(name):
        with tab.expect_navigation():
            tab.get_by_role("button", name=name).click()

    def click(x, y):
        scale = (sheet := tab.locator(".board-sheet")).bounding_box()["width"] / 400
        sheet.click(position={"x": x * scale, "y": y * scale})

    with served(table.home, "serve", "--no-watch") as address:
        tab.goto(f"{address}map/setup")
        tab.set_input_files("[name=picture]", picture)
        press("Use this picture")
        for point in (POINTS["1"], (380, 400), *list(POINTS.values())[2:]):
            click(*point)
        tab.locator(".pin", has_text="2").click()
        click(*POINTS["2"])
        tab.wait_for_function("list => list.value === list.defaultValue", arg=tab.query_selector("textarea"))
        tab.goto(f"{address}map/setup")
        expect(tab.locator(".pin")).to_have_count(8)
        expect(tab.get_by_label("The next click is region")).to_have_value("9")
        press("Find the borders")
        tab.get_by_label("#1040e0").fill("river")
        press("Save the colours")
        expect(tab.locator(".pin.unmarked")).to_have_count(1)
        click(*ISLAND)
        tab.locator(".pin.region", has_text="7").click()
        press("Add the point")
        tab.get_by_title("2 and 3: plain").click()
        press("Remove the border")
    assert not faults and cell(table, "2") == ("1 river", "6")
    shapes = table.folder.database.read(load_map).shapes
    assert shapes[ISLAND[::-1]] == shapes[POINTS["7"][::-1]] and not GameBorders(table.folder).survey.unmarked
