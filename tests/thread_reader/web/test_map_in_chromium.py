import re

from PIL import Image, ImageColor
from playwright.sync_api import expect

from benchmarks.maps import made_up_map
from tests.support.commands import cli
from tests.support.desk import served
from tests.support.games import turn

expect.set_options(timeout=60_000)
SHEET = """Player,Realm,Title,Dip,Mil,Ind,Fai,Int,Capital
Ann,Amber,none,4,3,5,2,3,1

Regions
Region,Owner,Kind,Resource,Explored
1,Amber,populated,Salt,yes
2,none,wilderness,Mithril,no
3,none,populated,Jade,no
4,none,wilderness,Peat,yes
"""


def click_at(tab, selector, across, down):
    """Clicks a place in a picture, given as shares of its width and height."""
    box = tab.locator(selector).first.bounding_box()
    tab.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])


def follow(tab, name, role="link"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name).first.click()


def test_a_gm_takes_a_picture_through_to_a_drawn_round(table, forum, tab):
    table.configure(polling="enabled = false")
    (table.home / "sheet.csv").write_text(SHEET, "utf-8")
    assert cli("ledger", "import", "sheet.csv", "--round", 1, cwd=table.home).returncode == 0
    for number, line in ((1, "[Ind] Expedition east of 1 - 12"), (2, "[Dip] Colonize region 2 - 14")):
        table.open(number)
        forum.post("Ann", turn(line))
        table.close(number)
    table.save()
    made, faults = made_up_map(columns=3, rows=2, cell=150), []
    made.image.save(table.home / "world.png")
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.set_viewport_size({"width": 1300, "height": 900})

    with served(table.home, "serve", "--no-watch") as address:
        tab.goto(address + "map")
        follow(tab, "Set up the map")
        tab.set_input_files("[name=picture]", table.home / "world.png")
        follow(tab, "Use this picture", "button")
        for count, (x, y) in enumerate(made.points.values(), 1):
            click_at(tab, ".board-sheet", x / made.image.width, y / made.image.height)
            expect(tab.locator(".pin.region")).to_have_count(count)
        follow(tab, "Find the borders", "button")
        follow(tab, "See the map drawn")

        tab.wait_for_selector(".map-window[data-ready]")
        expect(tab.locator("#region-choice option")).to_have_text(["None chosen", "1", "2", "4"])
        click_at(tab, ".map-sheet canvas", 0.7, 0.25)
        expect(tab.locator("#region")).to_contain_text(re.compile(r"Region 2.*Mithril.*Colonize.*none → Amber", re.S))

        before = tab.locator(".map-sheet img").bounding_box()
        tab.mouse.wheel(0, -600)
        expect(tab.locator(".map-sheet")).to_have_attribute("style", re.compile(r"scale\([1-4]"))
        zoomed = tab.locator(".map-sheet img").bounding_box()
        tab.mouse.down()
        tab.mouse.move(before["x"] + before["width"], before["y"] + before["height"] / 2)
        tab.mouse.up()
        assert tab.locator(".map-sheet img").bounding_box()["x"] > zoomed["x"]
        assert zoomed["width"] > 2 * before["width"]

        tab.get_by_text("Choose the colours").click()
        tab.fill("[name='colour:Amber']", "#123456")
        follow(tab, "Save the colours", "button")
        with tab.expect_download() as download:
            tab.get_by_role("link", name="Save as PNG for the forum").click()
        assert download.value.suggested_filename == "round 2 owner.png"
        colours = {colour: count for count, colour in Image.open(download.value.path()).getcolors(10**6)}
        assert colours[ImageColor.getrgb("#123456")] > 100_000

        follow(tab, "← Round 1")
        expect(tab.locator("#region")).to_contain_text(re.compile(r"Region 2.*Expedition, east of region 1", re.S))
    assert not faults
