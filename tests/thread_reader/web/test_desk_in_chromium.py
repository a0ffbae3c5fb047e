import re

from playwright.sync_api import expect

from tests.support.desk import served
from tests.support.games import turn

expect.set_options(timeout=60_000)
SHEET = "Region\tOwner\tTP 1\tWho holds 2\n14\tBo\tBo\topen\n9\tAnn\topen\tAnn\n"


def press(tab, key):
    with tab.expect_navigation():
        tab.keyboard.press(key)


def click(tab, name, role="button"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name, exact=True).first.click()


def copied(tab, name, kind="text/plain"):
    button = tab.get_by_role("button", name=name, exact=True).first.element_handle()
    button.click()
    tab.wait_for_function("button => button.textContent.includes('Copied')", arg=button)
    return tab.evaluate("async kind => (await (await navigator.clipboard.read())[0].getType(kind)).text()", kind)


def saved_at(tab, folder, moment):
    tab.set_input_files("[name=files]", sorted(folder.iterdir()))
    tab.fill("[name=seen_at]", f"{moment:%Y-%m-%dT%H:%M}")


def test_a_gm_goes_from_an_empty_folder_to_a_copied_closer(table, forum, tab):
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 14 - 15", "[Int] Secret action", "[Mil] Raise a unit"))
    edited = forum.post("Bo", turn("[Ind] Hoard treasure", "", "Story", "<script>alert(1)</script> @everyone"))
    table.close(1)
    forum.wait(minutes=30)
    at_close, closed_at = table.write_pages(), forum.now
    forum.wait(days=1)
    forum.edit(edited, "[Ind] Hoard treasure", "[Mil] Raise a unit")
    forum.wait(minutes=30)
    (home := table.home / "empty földer").mkdir()
    asked, faults = [], []
    tab.on("request", lambda request: asked.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: faults.append(dialog))

    with served(home, "serve") as address:
        tab.goto(address)
        saved_at(tab, at_close, closed_at)
        tab.get_by_label("Read the forum by itself").uncheck()
        tab.get_by_label("A large city is enough").fill("UTC")
        click(tab, "Set up the game")
        expect(tab.get_by_role("status").first).to_contain_text("Lakes is set up, with Gm as GM")
        expect(tab.locator(".facts")).to_contain_text("2 of 2 players")

        click(tab, "Bring in", "link")
        saved_at(tab, table.write_pages(), forum.now)
        click(tab, "Bring them in")
        expect(tab.locator(".queue > li").first.locator("del").first).to_be_visible()
        press(tab, "2")
        expect(tab.locator(".said")).to_contain_text("Bo's edit voids the post")
        press(tab, "u")
        press(tab, "3")
        expect(tab.locator(".said")).to_contain_text("the earlier text counts")

        click(tab, "Ledger", "link")
        tab.fill("[name=cells]", SHEET)
        click(tab, "Preview the changes")
        tab.get_by_label("Your column “Who holds 2” is").select_option(label="TP 2")
        click(tab, "Preview again")
        click(tab, "Store the sheet")
        expect(tab.locator(".ledger tbody tr").first).to_have_text(re.compile(r"9\s+Ann\s+none\s+Ann"))

        click(tab, "Round", "link")
        tab.get_by_label("The secret action").fill("nothing that could be read")
        click(tab, "Enter it")
        expect(tab.get_by_role("alert")).to_contain_text("cannot be read as one action")
        expect(tab.get_by_label("The secret action")).to_have_value("nothing that could be read")
        tab.get_by_label("The secret action").fill("Foment unrest in region 14 - 14")
        click(tab, "Enter it")
        while tab.locator(".queue > li").count():
            tab.get_by_text("Type in your own dice", exact=True).click()
            tab.get_by_label("What the dice alone showed").first.fill("4")
            click(tab, "Enter these")

        click(tab, "Go to the closer", "link")
        tab.get_by_label("Your opening words").fill("The ice has [i]gone[/i].")
        click(tab, "As next round's opener", "link")
        expect(tab.get_by_label("Your opening words")).to_have_value("The ice has [i]gone[/i].")
        click(tab, "Closer", "link")
        click(tab, "Finalize the round")
        closer = copied(tab, "Copy BBCode")
        assert "The ice has [i]gone[/i]." in closer
        assert "[b]Ann[/b] buys out trading post 1 in region 14" in closer
        assert "region 14 into unrest" in closer
        assert "Foment" not in closer
        assert re.search("<strong[^>]*>Bo</strong>", copied(tab, "Copy rich text", "text/html"))
        assert "Trade" not in copied(tab, "BBCode")
    assert not faults
    assert all(url.startswith(address) for url in asked)


def test_the_demo_opens_on_the_desk_and_no_page_overflows_a_narrow_window(tmp_path, tab):
    tab.set_viewport_size({"width": 380, "height": 700})
    with served(tmp_path, "demo", "--desk") as address:
        for page in (
            "",
            "pages",
            "settings",
            *(f"round/3/{n}" for n in ("edits", "ledger", "map?region=52", "closer", "players", "turn?player=Teasel")),
        ):
            assert tab.goto(address + page).status == 200
            tab.evaluate("document.querySelectorAll('details.card').forEach(each => each.open = true)")
            for scheme in ("light", "dark"):
                tab.emulate_media(color_scheme=scheme)
                assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), page
                shade = tab.evaluate("getComputedStyle(document.body).backgroundColor")
                assert (int(re.search(r"\d+", shade)[0]) < 100) == (scheme == "dark")
