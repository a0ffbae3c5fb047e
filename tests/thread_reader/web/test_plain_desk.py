"""What a GM meets in a first game: a newcomer, a question, a time zone, a mail address and an invalid action."""

import pytest

from tests.support.desk import Tab
from tests.support.games import UNIT, turn
from tests.support.sheets import REALMS, bring
from thread_reader.config.settings import load_config
from thread_reader.messages.addresses import open_address
from thread_reader.spreadsheets.grids import as_text, text_readings
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk
from thread_reader.web.queue import yes_then_no

PASSWORD = "a b+c%41&d@e:f/?#,"


@pytest.fixture
def page(table, forum):
    return Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now)))


def play(table, **turns):
    bring(table, REALMS)
    table.open(1)
    for player, text in turns.items():
        table.forum.post(player, text)
    table.close(1)
    table.save()


def settings(table):
    return load_config(table.home / "config.toml").settings


@pytest.mark.parametrize("path", ["/round/1", "/round/1/turn?player=Cy"])
def test_a_newcomer_is_offered_the_realm_of_a_player_who_has_not_posted(table, page, path):
    play(table, Ann=turn(UNIT), Cy=turn(UNIT))
    offered = page.open(path).page.select("select[name=player] option")
    assert [option.text for option in offered] == ["Choose a realm", "The Ferry, played by Bo"]
    page.press("Hand it to Cy", player="Bo")
    assert (table.turn("Cy")["realm"], "Bo" in page.text(".turns")) == ("The Ferry", False)
    assert "is new in this round" not in page.text()


def test_no_realm_is_offered_when_every_player_has_posted(table, page):
    play(table, Ann=turn(UNIT), Bo=turn(UNIT), Cy=turn(UNIT))
    assert "is new in this round" not in page.open().text()


def test_yes_and_no_have_the_same_keys_in_every_question():
    assert yes_then_no(("no", "yes")) == ["yes", "no"]
    assert yes_then_no(("yes", "yes, and openly", "no")) == ["yes", "no", "yes, and openly"]
    assert yes_then_no(("2", "1", "no")) == ["2", "1", "no"]


@pytest.mark.parametrize(
    ("typed", "zone"),
    [("London", "Europe/London"), ("new york", "America/New_York"), ("Sydney", "Australia/Sydney"), ("Etc/UTC", "UTC")],
)
def test_a_city_is_enough_for_a_time_zone(table, page, typed, zone):
    page.open("/settings").press("Save", timezone=typed)
    assert f'timezone = "{zone}"' in (table.home / "config.toml").read_text("utf-8")


@pytest.mark.parametrize(("typed", "advice"), [("Londn", "“Europe/London”"), ("West", "“London” or “Chicago”")])
def test_a_place_that_is_no_time_zone_is_refused_with_advice(page, typed, advice):
    assert advice in page.open("/settings").press("Save", timezone=typed).text(".said.failed")


@pytest.mark.parametrize(
    ("sender", "server", "host", "port", "mode"),
    [
        ("gm@gmail.com", "", "smtp.gmail.com", 587, "starttls"),
        ("gm+game@example.org", "mail.example.net", "mail.example.net", 587, "starttls"),
        ("gm@example.org", "mail.example.net:465", "mail.example.net", 465, "ssl"),
    ],
)
def test_mail_is_set_up_in_plain_words_and_the_account_is_typed_once(table, page, sender, server, host, port, mode):
    play(table, Ann=turn(UNIT))
    page.open("/settings").press("Add the address", mail_from=sender, mail_password=PASSWORD, mail_server=server)
    page.open("/round/1/players").press("Save the addresses", typed={"addresses:Ann": "ann+1@example.com"})
    stored = settings(table)
    for url, to in ((stored.alerts.urls[0], sender), (stored.messages.addresses["Ann"], "ann+1@example.com")):
        (mail,) = open_address(url, "It", "messages")
        assert (mail.smtp_host, mail.port, mail.secure_mode, mail.password) == (host, port, mode, PASSWORD)
        assert (mail.user, mail.from_addr[1], [target for _, target in mail.targets]) == (sender, sender, [to])


def test_a_mail_address_with_no_account_to_send_from_marks_the_box_that_is_needed(table, page):
    page.open("/settings").press("Add the address", url="gm@example.org")
    assert page.page.select_one(".said.failed")["data-field"] == "mail_from"
    assert not settings(table).alerts.urls


def test_an_action_that_is_plainly_invalid_waits_for_no_ruling_and_can_still_be_allowed(table, page):
    play(table, Ann=turn(*[UNIT] * 6), Bo=turn(UNIT, scores="Dip 1, Mil 1, Ind 1, Fai 1, Int 1"))
    assert "Round 1 is settled" in page.open().text(".stage")
    assert "6 actions" in page.text("#invalid")
    assert "6 actions" not in page.open("/round/1/closer").text("#finalize")
    assert not page.open().press("Allow it").text("#invalid")


def test_cells_to_paste_show_no_guard_and_come_back_as_they_were():
    cells = [["=1+1", "+1 to Buyout", "@Ann"]]
    copied = as_text(cells, "\t")
    assert "'" not in copied and not any(cell.startswith(tuple("=+@")) for cell in copied.split("\t"))
    assert [tab.lines for tab in text_readings(copied, "the cells")] == [cells]


def test_a_gap_that_waits_for_a_ruling_says_where_to_make_it_even_after_finalizing(table, page):
    play(table, Ann=turn("[Dip] Raise a unit"))
    assert "«GM: waits for your ruling on the Round page»" in page.open("/round/1/closer").text(".finished")
    assert "reopen the round and settle them" in page.press("Finalize all the same").text("#warnings")
