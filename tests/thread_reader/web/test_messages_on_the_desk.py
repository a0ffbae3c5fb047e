import pytest

from tests.support.desk import Tab
from tests.support.games import turn
from tests.support.receivers import webhook
from thread_reader.messages.addresses import open_address
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


@pytest.fixture
def players(table, forum, hook):
    """The Players page, with a note due to Ann through a webhook's plain address."""
    table.open(1)
    forum.post("Ann", turn("[Faith] Raise a unit"))
    table.configure(polling="enabled = false")
    table.save()
    tab = Tab(create_app(Desk(table.home / "config.toml", clock=lambda: forum.now))).open("/round/1/players")
    return tab.press("Save the addresses", channel=hook.url.replace("json", "http")).press("Turn sending on")


def test_a_failed_message_shows_as_failed_and_is_sent_again(players, forum, hook):
    hook.works = False
    forum.wait(minutes=1)
    assert "Not delivered to Ann" in players.press("Send what is due now").text(".said.failed")
    assert "Nothing is due" not in players.text() and players.text(".badge.error") == "Not delivered"
    hook.works = True
    assert "Delivered to Ann" in players.press("Send what is due now").text(".said:not(.failed)")
    assert len(hook.received) == 1 and "Nothing is due" in players.text()


def test_a_plain_webhook_keeps_its_encryption_path_and_query():
    (plugin,) = open_address("https://hooks.example.org:8443/in/t0ken?key=a%20b", "It", "messages")
    assert (plugin.secure, plugin.port, plugin.fullpath, plugin.params) == (True, 8443, "/in/t0ken", {"key": "a b"})
