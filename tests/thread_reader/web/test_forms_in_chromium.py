"""What every form does in a real browser: on a double click, in a stale tab, after Back, on Enter and when refused."""

import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.support.games import turn
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

expect.set_options(timeout=60_000)
ANN = "/round/1/turn?player=Ann"
SEND_TWICE = """async button => {
  await fetch(button.form.action, {method: "POST", body: new FormData(button.form), redirect: "manual"});
  button.click();
}"""


@pytest.fixture
def address(table, forum, tab):
    table.open(1)
    forum.post("Ann", turn("[Ind] Buyout TP 1 in region 14 - 15", "[Int] Secret action"))
    forum.post("Bo", turn("[Int] Secret action"))
    for number in range(9):
        forum.post(f"Player{number}", turn(f"[Fai] Convert holy site 1 in region {number + 1}"))
    table.close(1)
    table.save()
    server = make_server("127.0.0.1", 0, create_app(Desk(table.home / "config.toml", clock=lambda: forum.now)), True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    server.server_close()
    assert not faults


def button(tab, name):
    return tab.get_by_role("button", name=name).first


def click(tab, name):
    with tab.expect_navigation():
        button(tab, name).click()


def press(tab, key):
    with tab.expect_navigation():
        tab.keyboard.press(key)


def unfolded(tab, url):
    tab.goto(url)
    tab.evaluate(
        "document.querySelectorAll('details.card, .exception, #action-1 details:nth-child(3)')"
        ".forEach(d => d.open = true)"
    )


def rulings(table):
    return [(ruling["kind"], ruling["player"]) for ruling in table.summary()["rulings"]]


def test_a_double_click_or_a_stale_tab_rules_once_and_enter_picks_no_button(table, address, tab):
    stale = tab.context.new_page()
    unfolded(stale, address + ANN)
    unfolded(tab, address + ANN)
    tab.locator("#action-1").get_by_label("Reason").last.press("Enter")
    tab.locator("form:has([value=excuse])").get_by_label("Reason").fill("Ill.")
    press(tab, "Enter")
    expect(tab.locator(".said")).to_contain_text("absence is excused")
    with tab.expect_navigation():
        button(tab, "Grant them").dblclick()
    tab.get_by_label("A modifier's name").fill("Frost")
    tab.get_by_label("Value").fill("-1")
    with tab.expect_navigation():
        button(tab, "Set it").evaluate(SEND_TWICE)
    expect(tab.locator(".said")).to_contain_text("Ruling 3: Ann has -1")
    tab.locator("#action-1").get_by_text("Overrule").click()
    click(tab, "Failure")
    click(stale, "Invalid")
    expect(stale.get_by_role("alert")).to_contain_text("is ruled: failure. Yours was not stored.")
    assert [kind for kind, _ in rulings(table)] == ["waive", "bonus", "modifier", "verdict"]
    button(stale, "Close this message").click()
    expect(stale.locator(".said")).to_have_count(0)


def test_a_key_rules_only_on_the_card_in_sight_also_after_back(table, address, tab):
    tab.goto(address + "/round/1")
    for _ in range(8):
        tab.keyboard.press("j")
    player = tab.locator(".queue > li:focus [data-key=o]").inner_text()
    press(tab, "o")
    tab.go_back()
    expect(tab.locator(".queue > li:focus [data-key=o]")).to_have_text(player)
    tab.evaluate("scrollTo(0, 0)")
    tab.keyboard.press("1")
    expect(tab.locator(".queue > li:focus")).to_be_in_viewport()
    assert not rulings(table)
    press(tab, "1")
    assert rulings(table) == [("verdict", player)]
    card, said = (tab.locator(each).bounding_box() for each in (".queue > li:focus", ".said"))
    assert said["y"] + said["height"] <= card["y"]


def test_a_refusal_marks_its_field_and_keeps_what_was_typed_in_its_own_form_for_that_visit(table, address, tab):
    tab.goto(address + "/round/1")
    secrets = tab.get_by_label("The secret action")
    secrets.nth(1).fill("nothing that could be read")
    press(tab, "Enter")
    expect(secrets.nth(1)).to_have_attribute("aria-invalid", "true")
    assert [box.input_value() for box in secrets.all()] == ["", "nothing that could be read"]
    tab.goto(address + ANN)
    tab.go_back()
    expect(secrets.nth(1)).to_have_value("nothing that could be read")
    tab.goto(address + ANN)
    tab.goto(address + "/round/1")
    expect(secrets.nth(1)).to_have_value("")

    for region in (14, 15):
        secrets.first.fill(f"Foment unrest in region {region}")
        press(tab, "Enter")
    tab.get_by_text("Type in your own dice", exact=True).click()
    dice = tab.get_by_label("What the dice alone showed")
    dice.nth(0).fill("7")
    dice.nth(1).fill("70")
    press(tab, "Enter")
    expect(dice.nth(1)).to_be_focused()
    assert [box.input_value() for box in dice.all()[:2]] == ["7", "70"]

    tab.goto(address + "/settings")
    tab.locator("[name=name]").fill("Rivers")
    tab.locator("[name=timezone]").fill("Narnia")
    press(tab, "Enter")
    expect(tab.locator("[aria-invalid]")).to_have_value("Narnia")
    expect(tab.locator("[name=name]")).to_have_value("Rivers")


def test_the_closer_is_saved_as_it_is_typed_and_never_over_another_tabs_words(table, address, tab):
    other = tab.context.new_page()
    for each in (other, tab):
        each.goto(address + "/round/1/closer")
    opening = tab.get_by_label("Your opening words")
    opening.fill("Thaw.")
    expect(tab.locator("#saving")).to_have_text("✓ Saved.")
    assert "Thaw." in table.report("closer")
    opening.fill("Thaw, and floods.")
    button(tab, "Copy BBCode").click()
    expect(tab.locator("#announcer")).to_have_text("Copied")
    assert "Thaw, and floods." in tab.evaluate("navigator.clipboard.readText()")

    other.get_by_label("Your opening words").fill("Drought.")
    expect(other.locator("#saving")).to_contain_text("Another tab has written there meanwhile: “Thaw, and floods.”")
    button(other, "Copy BBCode").click()
    expect(other.locator("#saving")).to_contain_text("Nothing was copied or finalized")
    assert "Drought." not in table.report("closer")
    click(other, "Save your words")
    assert "Drought." in table.report("closer")

    other.get_by_label("Your opening words").fill("Last words.")
    other.goto(address + "/round/1")
    tab.wait_for_function("async () => (await (await fetch(location)).text()).includes('Last words.')")
    assert "Last words." in table.report("closer")


def test_back_from_a_confirmation_finds_the_pasted_text_in_its_box(address, tab):
    tab.goto(f"{address}/pages")
    tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    tab.get_by_label("The post's text").fill(text := turn("[Mil] Recruit a unit"))
    click(tab, "Bring them in")
    expect(tab.get_by_role("heading", name="Confirm this post")).to_be_visible()
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.go_back()
    expect(tab.get_by_label("The post's text")).to_have_value(text, timeout=10_000)


def test_a_refused_die_stays_in_view_and_does_not_hold_up_the_other_rolls(table, forum, address, tab):
    table.open(2)
    forum.post("Ann", turn("[Int] Steal 1 treasure from Bo - 13"))
    forum.post("Bo", turn("[Ind] Hoard treasure"))
    table.close(2)
    table.save()
    tab.goto(address + "/round/2")
    tab.get_by_text("Type in your own dice", exact=True).click()
    die = tab.get_by_placeholder("Dice").first
    for score in tab.get_by_placeholder("Score").all():
        score.fill("3")
    die.fill("25")
    press(tab, "Enter")
    expect(die).to_be_visible()
    expect(die).to_have_attribute("aria-invalid", "true")
    for score in tab.get_by_placeholder("Score").all():
        score.fill("")
    click(tab, "Roll them all here")
    assert not table.summary(2)["rolls_owed"]
