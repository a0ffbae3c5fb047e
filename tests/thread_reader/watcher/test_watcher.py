import json
import re
import subprocess
import sys
from datetime import timedelta

import pytest

from tests.support.commands import cli
from tests.support.forum import ACTIONS, FAULTS
from tests.support.games import alarms, turn
from tests.support.receivers import mail_server, webhook
from tests.support.watching import Run, rounds_config
from thread_reader.fetching import gateway
from thread_reader.rulings import RulingMaker
from thread_reader.watcher.schedule import next_poll
from thread_reader.watcher.status import watcher_status
from thread_reader.watcher.watch import Watcher

TEXT = turn("[Mil] Raise a unit", "They drill.")


@pytest.fixture
def inbox():
    with webhook() as server:
        server.config = f'[alerts]\nurls = ["{server.url}"]\n'
        yield server


def alerts(inbox):
    return [alert for message in inbox.received for alert in message.split("\n\n")]


def test_polls_quicken_toward_a_deadline_and_bracket_the_close(live, forum):
    live.open(1)
    close = forum.now + timedelta(hours=20)
    live.configure(
        more=f"{rounds_config([close])}war_deadline = {close - timedelta(hours=10):%Y-%m-%d %H:%M:%S}\n",
        polling="interval_minutes = 120",
    )
    run = Run(live)
    run.until(close + timedelta(hours=3))
    minutes = [round((at - close).total_seconds() / 60) for at in run.polls]
    assert minutes[:2] == [-1200, -1080]
    assert {-615, -605, -600, -360, -345, -60, -55} <= set(minutes)
    assert minutes[-5:] == [-5, -2, 0, 16, 136]
    assert watcher_status(live.folder, live.folder.snapshot())["rounds"][0]["covered"]


@pytest.mark.parametrize("software", ["vbulletin", "invision"])
def test_three_rounds_through_every_fault(live, forum, inbox, software, monkeypatch):
    forum.software = software
    closes = [forum.now + timedelta(hours=40 * n - 30) for n in (1, 2, 3)]
    live.configure(more=rounds_config(closes, "due") + inbox.config, dice=True, polling="interval_minutes = 240")
    forum.roll("Gm", "Roll here.")
    run, faults = Run(live), iter(FAULTS.values())
    planted = {
        "Loud": ["edited-after-close"],
        "Silent": ["edited-after-close"],
        "Gone": ["post-deleted", "roll-tampered"],
    }
    for number, close in enumerate(closes, 1):
        forum.post("Gm", f"Round {number}: Begin!")
        posts = {name: forum.post(name, TEXT) for name in ("Honest", "Early", "Story", *planted)}
        roll = forum.roll("Gone", "Raid: (2d6+3)[5]")
        run.until(close - timedelta(minutes=4))
        forum.edit(posts["Early"], "Raise a unit", "Defend region 4")
        run.until(close - timedelta(minutes=1))
        forum.post("Gm", f"End of Round {number}")
        run.wait(minutes=30)
        forum.edit(posts["Loud"], "a unit", "a unit x2")
        forum.edit(posts["Silent"], "Raise a unit", "Attack region 9", silent=True)
        forum.edit(posts["Story"], "drill", "doze")
        forum.delete(posts["Gone"])
        forum.delete(roll)
        for _ in range(3):
            forum.fault = next(faults)
            monkeypatch.setattr(gateway, "REPLY_SECONDS", 0.2 if forum.fault == "drip" else 40)
            forum.now = next_poll(live.folder.snapshot(), live.folder.notes)
            run.wait(minutes=1)
        forum.fault = None
        monkeypatch.setattr(gateway, "REPLY_SECONDS", 40)
        run.until(close + timedelta(hours=30))
    for number in (1, 2, 3):
        assert {turn["player"]: alarms(turn) for turn in live.summary(number)["turns"]} == {
            "Honest": [],
            "Early": [],
            "Story": [],
            **planted,
        }
    told = sorted(found[0] for alert in alerts(inbox) if (found := re.match(r"Round \d, \w+|A roll by \w+", alert)))
    assert told == ["A roll by Gone"] * 3 + sorted(
        f"Round {n}, {name}" for n in (1, 2, 3) for name in ("Story", *planted)
    )
    assert all(any(message in line for line in run.said) for message in FAULTS)


def test_sleep_is_caught_up_and_the_gap_reported(live, forum, inbox):
    live.open(1)
    forum.post("Ann", TEXT)
    live.configure(more=rounds_config([forum.now + timedelta(days=1)]) + inbox.config)
    run = Run(live)
    run.wait(minutes=1)
    forum.wait(days=2)
    assert not watcher_status(live.folder, live.folder.snapshot())["rounds"][0]["covered"]
    run.wait(hours=1)
    assert len(alerts(inbox)) == 1 and "The close of round 1 fell in that gap" in alerts(inbox)[0]
    assert "The forum was not read from Tue 7 Jan" in cli("status", cwd=live.home).stdout


def test_a_blocked_watcher_says_so_once_and_reminds_before_the_close(live, forum, inbox):
    live.open(1)
    close = forum.now + timedelta(days=1)
    live.configure(more=rounds_config([close]) + inbox.config)
    forum.fault, inbox.works = FAULTS["bot check"], False
    watcher = Watcher(live.folder, lambda _: None)
    while forum.now < close:
        watcher.tick()
        inbox.works = True
        forum.wait(minutes=30)
    assert ["bot check" in alert for alert in alerts(inbox)] == [True, False]
    assert "Save its pages before the close" in alerts(inbox)[1]
    assert len(forum.requests) < 10


def test_the_drop_folder_and_a_changed_config_are_picked_up(table, forum):
    table.configure(polling="enabled = false")
    table.open(1)
    forum.post("Ann", TEXT)
    run, page = Run(table), table.home / "inbox" / "page.html"
    page.parent.mkdir()
    page.write_text(forum.page(ACTIONS, 1)[:900])
    run.wait(hours=1)
    page.write_text(forum.page(ACTIONS, 1))
    (table.home / "config.toml").write_text((table.home / "config.toml").read_text().replace("Lakes", "Meres"))
    run.wait(hours=1)
    assert ["cut short" in line for line in run.said] == [True, False]
    assert (table.turn()["actions"][0]["action"], run.watcher.folder.config.game.name) == ("recruit-unit", "Meres")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_the_watch_command_polls_beside_other_commands_and_stops_cleanly(live, forum, inbox):
    live.configure(more=inbox.config)
    live.open(1)
    forum.post("Ann", TEXT)
    with subprocess.Popen(
        [sys.executable, "-m", "thread_reader", "watch"], cwd=live.home, stderr=subprocess.PIPE, text=True
    ) as watch:
        try:
            assert any("2 new or changed posts" in line for line in watch.stderr)
            assert json.loads(cli("status", "--format", "json", cwd=live.home).stdout)["last_good_poll"]
            assert cli("test-alert", cwd=live.home).returncode == 0
        finally:
            watch.terminate()
        assert (watch.stderr.read().strip(), watch.wait(), len(alerts(inbox))) == ("Stopped.", 0, 1)


def test_an_alert_goes_out_by_mail_with_a_players_text_kept_plain(table, forum):
    table.open(1)
    post = forum.post("<b>@everyone", TEXT)
    table.close(1)
    table.save()
    forum.edit(post, "a unit", "a unit x2")
    table.save()
    with mail_server() as server:
        table.configure(more=f'[alerts]\nurls = ["{server.url}"]\n', polling="enabled = false")
        Run(table).wait(hours=1)
    (mail,) = server.received
    assert mail.get_content_type() == "text/plain"
    assert "mechanics" in mail.get_content() and "@everyone" not in mail.get_content()


def test_a_running_watcher_takes_up_changed_house_rules(live):
    rules = live.home / "house-rules.toml"
    rules.write_text('extends = "mw-alpha"\n')
    live.configure(game='rules = "house-rules.toml"')
    watcher = Watcher(live.folder, lambda _: None)
    rules.write_text('extends = "mw-alpha"\n[[change]]\naction = "Buyout"\ntarget_number = 14\n')
    watcher.tick()
    changed = watcher.folder
    assert changed.config.pack.in_round(1).actions["buyout"].tn == 14
    live.forum.now += timedelta(minutes=6)
    watcher.tick()
    assert watcher.folder is changed


def test_a_running_watcher_takes_up_a_thread_that_is_added_to_the_config(live):
    live.configure()
    watcher = Watcher(live.folder, lambda _: None)
    watcher.tick()
    live.configure(dice=True)
    live.forum.now += timedelta(minutes=6)
    watcher.tick()
    assert [thread.role for thread in watcher.folder.snapshot().threads] == ["actions", "dice"]


def test_one_players_extension_is_not_shown_as_the_rounds_close(live):
    live.configure()
    live.forum.post("Ann", TEXT)
    Watcher(live.folder, lambda _: None).tick()
    RulingMaker(live.folder, None, None, "Away.").deadline("Ann", live.forum.now + timedelta(days=3))
    assert watcher_status(live.folder, live.folder.snapshot())["rounds"][-1]["closes_at"] is None
