import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest
import responses

from engine.findings import Finding
from tests.support.commands import cli
from tests.support.forum import ACTIONS
from tests.support.games import alarms, turn
from tests.support.receivers import mail_server, webhook
from tests.support.watching import Run, rounds_config
from thread_reader.errors import UsageError, UserError
from thread_reader.messages import outbox
from thread_reader.messages.services import Service
from thread_reader.rulings import RulingMaker
from thread_reader.times import utc_now

GOOD = turn("[Mil] Raise a unit")
FAULTY = turn("[Faith] Raise a unit")
DISCORD, DISCORD_API = "discord://1234/t0ken", "https://discord.com/api/webhooks/1234/t0ken"
ANN_ID = "100200300400500600"


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


def begin(table, channel, more="", hours=72, enabled=True, key="closes", **options):
    """Opens round 1, and returns its close."""
    table.open(1)
    close = table.forum.now + timedelta(hours=hours)
    messages = f'[messages]\nenabled = {str(enabled).lower()}\nchannel = "{channel}"\n{more}\n'
    table.configure(more=rounds_config([close], key) + messages, **options)
    return close


def send(table):
    return [(a.player, a.kind, a.outcome) for a in outbox.send_now(table.folder, table.folder.snapshot())]


def drafts(table):
    return outbox.preview(table.folder, table.folder.snapshot()).messages


def maker(table):
    return RulingMaker(table.folder, 1, None, "a reason for the GM alone")


def test_a_player_goes_from_a_faulty_post_through_a_note_to_an_all_clear(live, forum, hook):
    with mail_server() as mail:
        begin(live, hook.url, f'[messages.addresses]\nbo = "{mail.url}"')
        posts = [forum.post(name, FAULTY) for name in ("Ann", "Bo")]
        forum.post("Cy", GOOD)
        run = Run(live)
        run.wait(minutes=20)
        assert (hook.received, mail.received) == ([], [])
        run.wait(hours=2)
        for post in posts:
            forum.edit(post, "[Faith]", "[Mil]")
        run.wait(hours=2)
    assert [m["Subject"] for m in mail.received] == [
        "Lakes, round 1: please check your turn",
        "Lakes, round 1: all clear",
    ]
    assert {m.get_content_type() for m in mail.received} == {"text/plain"}
    for name, (note, clear) in {"Ann": hook.received, "Bo": [m.get_content() for m in mail.received]}.items():
        assert note.startswith(f"For {name}.") and "as it stood on Tue 7 Jan 2025, 12:34 UTC" in note
        assert "“[Faith] Raise a unit”" in note and "Change the tag" in note and "until Fri 10 Jan" in note
        assert "no longer apply" in clear and "(1) [Military]" in clear and "Please check" not in clear


def test_a_note_is_sent_again_only_when_the_faults_change(table, forum, hook):
    begin(table, hook.url)
    post = forum.post("Ann", FAULTY + "\nThey drill.")
    table.save()
    assert send(table) == [("Ann", "note", "delivered")]
    forum.edit(post, "drill", "doze")
    forum.rename("Ann", "Anna")
    table.save()
    assert send(table) == []
    forum.edit(post, "[Faith]", "[Diplomacy]")
    table.save()
    assert send(table) == [("Anna", "note", "delivered")]


@pytest.mark.parametrize("silent", [False, True])
def test_a_post_that_is_still_being_edited_is_left_to_settle(table, forum, hook, silent):
    begin(table, hook.url)
    post = forum.post("Ann", GOOD)
    table.save()
    forum.edit(post, "[Mil]", "[Faith]", silent=silent)
    table.save(after=2)
    forum.wait(minutes=30)
    assert send(table) == [] and "changed lately" in drafts(table)[0].waits_for
    table.save()
    assert send(table) == [("Ann", "note", "delivered")]


def test_with_polling_off_the_clock_settles_a_post(table, forum, hook):
    begin(table, hook.url, polling="enabled = false")
    forum.post("Ann", FAULTY)
    table.save(after=2)
    assert send(table) == []
    forum.wait(minutes=9)
    assert send(table) == [("Ann", "note", "delivered")]


def test_sending_is_off_at_first_and_turning_it_on_passes_over_old_rounds(table, forum, hook):
    for number in (1, 2, 3):
        table.open(number)
        forum.post("Ann", FAULTY)
        if number < 3:
            forum.post("Bo", FAULTY)
            table.close(number)
    table.configure(more=f'[messages]\nchannel = "{hook.url}"\n', polling="enabled = false")
    table.save()
    Run(table).wait(hours=1)
    with pytest.raises(UsageError, match="are off"):
        send(table)
    (draft,) = drafts(table)
    assert (draft.round, draft.player, hook.tries) == (3, "Ann", 0)
    table.configure(more=f'[messages]\nenabled = true\nchannel = "{hook.url}"\n')
    send(table)
    assert hook.received == [draft.text]


@pytest.mark.parametrize("key", ["closes", "due"])
def test_nothing_goes_out_near_or_after_the_close_but_to_a_player_with_more_time(table, forum, hook, key):
    close = begin(table, hook.url, key=key)
    forum.post("Ann", FAULTY)
    forum.post("Bo", FAULTY)
    forum.now = close - timedelta(minutes=25)
    table.save()
    assert drafts(table) == []
    table.close(1)
    table.save()
    maker(table).deadline("Bo", forum.now + timedelta(days=1))
    assert send(table) == [("Bo", "note", "delivered")]
    assert "until Mon 13 Jan" in hook.received[0]


def test_one_reminder_goes_to_the_silent_but_not_the_excused_or_retired(table, forum, hook):
    close = begin(table, hook.url, game='players = ["Ann", "Bo", "Cy", "Di"]\nretired = ["Di"]')
    forum.post("Ann", GOOD)
    table.save()
    maker(table).excuse("Cy")
    assert drafts(table) == []
    forum.now = close - timedelta(hours=23)
    assert send(table) == [] and "no dated copy" in drafts(table)[0].waits_for
    table.save()
    assert send(table) == [("Bo", "reminder", "delivered")]
    table.save()
    assert send(table) == []


@pytest.mark.parametrize("page", [2, 3])
def test_nobody_is_reminded_while_a_page_is_missing(table, forum, hook, page):
    begin(table, hook.url, hours=5, game='players = ["Bo"]')
    for number in range(12):
        forum.post(f"Player{number}", GOOD)
    table.save(skip=[(ACTIONS, page)])
    assert send(table) == []
    table.save()
    assert send(table) == [("Bo", "reminder", "delivered")]


def test_an_undated_or_old_copy_sends_nothing(table, forum, hook):
    begin(table, hook.url)
    forum.post("Ann", FAULTY)
    table.save(dated=False)
    assert send(table) == []
    table.save()
    assert drafts(table)[0].text
    forum.wait(hours=25)
    assert send(table) == []


@pytest.mark.parametrize("code", ["undefended", "unanswered"])
def test_a_warning_from_anothers_post_reaches_a_player_who_has_not_posted(table, forum, hook, code, monkeypatch):
    begin(table, hook.url, game='players = ["Bo"]')
    table.save()
    snapshot = table.folder.snapshot()
    judged = snapshot.game.judge(1)
    (silent,) = judged.turns
    warned = replace(silent, findings=[*silent.findings, Finding(code, "info", "Ann marches on region 4.")])
    monkeypatch.setattr(snapshot.game, "judge", lambda _: replace(judged, known=replace(judged.known, turns=[warned])))
    outbox.send_now(table.folder, snapshot)
    assert "Ann marches on region 4." in hook.received[0]
    assert send(table) == [("Bo", "all-clear", "delivered")]


def test_a_doubt_about_honesty_changes_neither_the_words_nor_the_timing(table, forum, hook):
    begin(table, hook.url, dice=True)
    rolls = {}
    for name in ("Ann", "Bo", "Cy"):
        rolls[name] = forum.roll(name, "Buyout 14: (2d6+5)[13]")
    for slot, name in enumerate(rolls, 1):
        forum.post(name, turn(f"[{'Ind' if name == 'Cy' else 'Faith'}] Buyout TP {slot} in region 14 - 13"))
    table.save()

    def words():
        return {draft.player: re.sub("stood on .*", "", draft.text) for draft in drafts(table)}

    before = words()
    for name in ("Ann", "Cy"):
        forum.edit(rolls[name], "[13]", "[9]")
    table.save()
    assert "roll-tampered" in alarms(table.turn("Ann")) and "roll-tampered" in alarms(table.turn("Cy"))
    assert words() == before
    assert [player for player, *_ in send(table)] == ["Ann", "Bo"]
    forum.edit(rolls["Bo"], "[13]", "[9]")
    table.save()
    assert "roll-tampered" in alarms(table.turn("Bo")) and drafts(table) == []


def test_entering_a_secret_action_changes_no_message(table, forum, hook):
    begin(table, hook.url)
    forum.post("Ann", turn("[Faith] Raise a unit", "[Intrigue] Secret action"))
    table.save()
    before = drafts(table)
    maker(table).secret("Ann", "Raid TP 1 in 9 - 14")
    assert "(2) [Intrigue]" in before[0].text and drafts(table) == before


def test_what_was_read_while_logged_in_waits_for_the_gms_word(table, forum, hook):
    begin(table, hook.url)
    forum.post("Ann", turn("[Mil] Raise a unit", "{private}[Faith] Raid region 9 - 14"))
    table.save(member=True)
    assert send(table) == []
    assert "private text" in outbox.health(table.folder, table.folder.snapshot()).unreachable[0]
    table.configure(more=f'[messages]\nenabled = true\nchannel = "{hook.url}"\ntrust_logged_in = true\n')
    assert send(table) == [("Ann", "note", "delivered")]


def test_a_fault_in_private_text_is_told_to_nobody(table, forum, hook):
    begin(table, hook.url)
    forum.post("Ann", turn("[Faith] Raise a unit", "{private}[Faith] Raid region 9 - 14"))
    table.save(member=True)
    table.save()
    table.save()
    assert send(table) == [("Ann", "note", "delivered")]
    assert "Raise a unit" in hook.received[0] and "Raid" not in hook.received[0]


def test_a_failed_delivery_backs_off_shows_in_status_and_blocks_nobody(table, forum, hook):
    with webhook() as broken:
        broken.works = False
        addresses = f'[messages.addresses]\nAnn = "{broken.url}"\nBo = "nonsense://s3cret"'
        begin(table, hook.url, addresses, polling="enabled = false")
        for name in ("Ann", "Bo", "Cy"):
            forum.post(name, FAULTY)
        table.save()
        run, start = Run(table), forum.now
        for _ in range(10):
            run.wait(minutes=5)
        log = outbox.message_log(table.folder)
        assert [(a.at - start).seconds // 60 for a in log if a.player == "Ann"] == [0, 5, 15, 35]
        health = outbox.health(table.folder, table.folder.snapshot())
        assert [(t.player, t.retry_at - start) for t in health.undelivered] == [("Ann", timedelta(minutes=75))]
        assert "Bo's address" in health.unreachable[0]
        shown = cli("status", cwd=table.home).stdout
        assert "The note to Ann" in shown and "did not get through" in shown
        assert "s3cret" not in f"{shown} {run.said} {health} {drafts(table)}"
        broken.works = True
        run.wait(hours=2)
    assert (len(broken.received), len(hook.received)) == (1, 1)
    assert outbox.health(table.folder, table.folder.snapshot()).undelivered == []


def test_two_senders_at_once_deliver_each_message_once(table, forum, hook):
    begin(table, hook.url)
    for name in ("Ann", "Bo"):
        forum.post(name, FAULTY)
    table.save()
    second = []
    hook.on_request = lambda: second.extend(send(table) if hook.tries == 1 else ())
    assert (send(table), second) == ([("Ann", "note", "delivered")], [("Bo", "note", "delivered")])
    assert hook.tries == 2


def test_a_sender_with_an_older_view_does_not_undo_an_all_clear(table, forum, hook):
    begin(table, hook.url)
    post = forum.post("Ann", FAULTY)
    table.save()
    older = table.folder.snapshot()
    send(table)
    forum.edit(post, "[Faith]", "[Mil]")
    table.save()
    assert send(table) == [("Ann", "all-clear", "delivered")]
    assert outbox.send_now(table.folder, older) == []


def test_a_message_that_was_cut_off_is_reported_and_not_repeated(table, forum, hook, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    begin(table, hook.url)
    forum.post("Ann", FAULTY)
    table.save()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Service, "send", interrupted)
        send(table)
    assert send(table) == []
    assert [t.outcome for t in outbox.health(table.folder, table.folder.snapshot()).undelivered] == ["unconfirmed"]


@responses.activate
def test_on_discord_only_the_configured_mention_pings_and_a_long_note_is_shortened(table, forum):
    responses.post(DISCORD_API)
    begin(table, f"{DISCORD}?ping=@everyone", f"[messages.mentions]\nAnn = {ANN_ID}")
    tricks = "@everyone <@&55> **x** [y](https://bad.example) discord.gg/z"
    forum.post("Ann", turn(*(f"[Faith] Raise a unit {'😀' * n} {tricks}" for n in range(12))))
    table.save()
    send(table)
    (call,) = responses.calls
    payload = json.loads(call.request.body)
    ping, text = payload["content"].split(" ", 1)
    assert ping == f"<@{ANN_ID}>" and "embeds" not in payload and "everyone" in text
    assert not re.search(r"@[^\u200b]|://|discord\.gg|(?<!\\)[*<\[]", text)
    assert 1500 < len(payload["content"].encode("utf-16-le")) // 2 <= 2000
    *kept, last = text.splitlines()
    assert last.startswith("(Shortened") and all(line.endswith(".") for line in kept)


def test_a_test_message_goes_while_sending_is_off_but_not_to_a_misspelt_name(table, forum, hook):
    table.configure(more=f'[messages.addresses]\nAnn = "{hook.url}"\n')
    snapshot = table.folder.snapshot()
    assert outbox.preview(table.folder, snapshot).messages == []
    assert outbox.send_test(snapshot, "ann") == "own address (JSON)" and "a test" in hook.received[0]
    with pytest.raises(UserError, match="Nobody called Anne"):
        outbox.send_test(snapshot, "Anne")
    hook.works = False
    with pytest.raises(UserError, match="did not get through"):
        outbox.send_test(snapshot, "Ann")


def test_a_mention_must_be_a_user_id(table):
    with pytest.raises(UsageError, match="Discord user ID"):
        table.configure(more='[messages.mentions]\nAnn = "@everyone"\n')


def test_the_commands_preview_send_and_list(table, forum, hook):
    forum.now = utc_now().replace(second=0, microsecond=0) - timedelta(hours=25)
    begin(table, hook.url, f"[messages.mentions]\nAnne = {ANN_ID}")
    forum.post("Ann", FAULTY)
    table.save()
    shown = cli("send", "--preview", cwd=table.home).stdout
    assert "Ann, round 1: note" in shown and "Change the tag" in shown and "not playing: Anne" in shown
    assert hook.tries == 0 and "s3cret" not in shown
    hook.works = False
    assert cli("send", cwd=table.home).returncode == 1
    hook.works = True
    assert "note to Ann, delivered" in cli("send", cwd=table.home).stdout
    log = json.loads(cli("sent", "--format", "json", cwd=table.home).stdout)["messages"]
    assert [attempt["outcome"] for attempt in log] == ["failed", "delivered"]
