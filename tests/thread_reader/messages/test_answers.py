import json
from datetime import timedelta

import pytest

from engine.findings import Verdict
from engine.setup import PRIVATE_TEXT_CODE
from tests.support.commands import cli
from tests.support.desk import HOSTILE, Tab
from tests.support.games import turn
from tests.support.house_rules import play_by
from tests.support.receivers import mail_server, webhook
from tests.support.sheets import REALMS, bring
from thread_reader.closing.closers import closer_report, closer_warnings
from thread_reader.closing.finalizing import finalize
from thread_reader.errors import UserError
from thread_reader.importing.paste import store_paste, thread_for_paste
from thread_reader.messages import outbox
from thread_reader.messages.address_book import AddressBook
from thread_reader.messages.answers import find_answer, mark_given, round_answers, send_answer, write_answer
from thread_reader.rulings import RulingMaker
from thread_reader.site.pages import Site
from thread_reader.web.app import create_app
from thread_reader.web.desk import Desk

REGIONS = "Region,Owner,Posts,TP 1,Unrest,GM notes\n9,Bo,1,Bo,stable,\n12,Bo,1,open,stable,The comet fell here\n"
BO = "Dip 1, Mil 1, Ind 1, Fai 1, Int 1"
WORDS = "A cobbler saw purple cloaks."


def maker(table, number=None):
    return RulingMaker(table.folder, number, None, "so")


def answers(table, number=None):
    found = round_answers(table.folder, table.folder.snapshot(), number).answers
    return {(answer.player, answer.kind): answer for answer in found}


def write(table, answer, words=WORDS):
    write_answer(table.folder, table.folder.snapshot(), answer.round, answer.code, words)
    return find_answer(table.folder, table.folder.snapshot(), answer.round, answer.code)


def send(table, answer):
    return send_answer(table.folder, table.folder.snapshot(), answer)


def play_round(table, number, ann, bo, secret=None, defence=None):
    table.open(number)
    table.forum.post("Ann", turn(ann))
    table.forum.post("Bo", turn(bo, scores=BO))
    table.close(number)
    table.save()
    if number == 1:
        bring(table, REALMS)
        bring(table, REGIONS)
    if secret:
        maker(table).secret("Ann", secret)
    if defence:
        maker(table).enter_roll(table.summary()["rolls_owed"][0]["code"], dice=defence)


@pytest.fixture
def plot(table):
    """Ann raids Bo's post in secret, while Bo looks into region 9."""
    message = "Hello!\nSecret action: Raid TP 1 in 9\nRoll: 12\nMy raiders wear felt."
    play_round(table, 1, "[Int] Secret Action", "[Int] Investigate the strangers in region 9 - 10", message, defence=5)
    return table


def test_each_player_is_told_their_own_part_and_the_gm_all(plot):
    found = answers(plot)
    raid, defence, inquiry = found["Ann", "secret action"], found["Bo", "secret defence"], found["Bo", "investigation"]
    assert raid.lines == [
        "Your secret action: “Raid TP 1 in 9”",
        "Your roll: 12.",
        "The roll against you: 6.",
        "It succeeds. Slag seizes trading post 1 in region 9 in a raid.",
        "All players are told: Unknown raiders have seized trading post 1 in region 9.",
    ]
    assert "wear felt" in raid.pasted and defence.pasted is None
    assert defence.lines[1:3] == ["Your roll: 5 (2d6) + 1 (Intrigue) = 6.", "It was not enough."]
    assert inquiry.text().endswith("Your roll: 10.\n\n<<GM: what they learn>>")
    for form in ("text", "bbcode", "markdown"):
        assert not any(word in defence.text(form) + inquiry.text(form) for word in ("Ann", "Slag", "12"))
    [lead] = inquiry.truth.leads
    assert (lead.player, lead.shares[0]) == ("Ann", "region 9") and "12 against Bo's 6: success" in lead.text
    assert inquiry.truth.values == ["Regions, region 9. TP 1: Slag (the players see someone)"]


def test_nothing_private_reaches_the_shared_channel_or_a_public_output(plot):
    def public():
        snapshot, forms = plot.folder.snapshot(), ("text", "json", "bbcode", "html", "markdown")
        reports = [plot.report(name, form) for name in ("closer", "notes") for form in forms]
        opener = closer_report(snapshot, 1, "bbcode", "opener")
        site = dict(Site(plot.folder, snapshot))
        return reports, opener, site, closer_warnings(snapshot, 1), outbox.preview(plot.folder, snapshot).messages

    with webhook() as channel, mail_server() as mail:
        plot.configure(
            more=f'[messages]\nenabled = true\nchannel = "{channel.url}"\naddresses = {{Bo = "{mail.url}"}}\n'
        )
        before = public()
        written = {key: write(plot, answer) for key, answer in answers(plot).items()}
        with pytest.raises(UserError, match="Ann has no address of their own"):
            send(plot, written["Ann", "secret action"])
        assert outbox.send_now(plot.folder, plot.folder.snapshot()) == [] and mail.received == []
        send(plot, written["Bo", "investigation"])
        with pytest.raises(UserError, match="given already"):
            send(plot, written["Bo", "investigation"])
        assert public() == before and "felt" not in str(before)
        # The round is open again for Bo, so notes can go out: the answer must not pass for an earlier one.
        plot.forum.wait(minutes=1)
        maker(plot).deadline("Bo", plot.forum.now.replace(year=plot.forum.now.year + 1))
        assert outbox.preview(plot.folder, plot.folder.snapshot()).messages == []
    [sent] = mail.received
    assert channel.tries == 0 and WORDS in sent.get_content() and "Ann" not in sent.as_string()


@pytest.mark.parametrize(
    ("own", "other", "whose"),
    [
        ("https://discord.com/api/webhooks/12/t0ken", 'channel = "discord://Bot@12/t0ken"', "the shared channel's"),
        ("http://127.0.0.1:9/hook", 'channel = "json://127.0.0.1:9/hook/"', "the shared channel's"),
        (
            "mailtos://a:b@example.org?to=bo@example.org",
            'addresses.Ann = "mailtos://c:d@example.net?to=BO@example.org"',
            "Ann's",
        ),
        (
            "mailtos://a:b@example.org?to=bo@example.org",
            'addresses.Ann = "mailtos://a:b@example.org?to=an@example.org"',
            None,
        ),
        ("discord://12/t0ken?thread_id=5", 'channel = "discord://12/t0ken"', None),
    ],
)
def test_an_address_that_others_share_is_not_a_players_own(table, own, other, whose):
    table.configure(more=f'[messages]\naddresses.Bo = "{own}"\n{other}\n')
    book = AddressBook(table.folder.snapshot())
    if whose:
        with pytest.raises(UserError, match=f"is also {whose}"):
            book.private_route("Bo")
    else:
        assert not book.private_route("Bo").shared


def test_an_answer_goes_out_only_when_it_is_settled_and_whole(table):
    play_round(table, 1, "[Int] Secret Action", "[Int] Investigate the comet - 10")
    secret, inquiry = answers(table).values()
    with pytest.raises(UserError, match="the order, which you have not entered"):
        mark_given(table.folder, write(table, secret))
    with pytest.raises(UserError, match="lacks your words"):
        mark_given(table.folder, inquiry)
    assert inquiry.truth.values == ["Regions, region 12. GM notes: The comet fell here"]
    maker(table).verdict("Bo", 1, Verdict.FAILURE)
    maker(table).verdict("Ann", 1, Verdict.SUCCESS)
    assert [answer.lines[1:] for answer in answers(table).values()] == [[], ["Your roll: 10."]]
    maker(table).secret("Ann", "Raid TP 1 in 9 - 4")
    assert answers(table)["Ann", "secret action"].waits_for == "the defender's roll"
    maker(table).enter_roll(table.summary()["rolls_owed"][0]["code"], dice=9)
    finalize(table.folder, 1, None, confirmed=True)
    secret, _, defence = answers(table).values()
    assert (secret.words, secret.state) == (WORDS, "ready")
    assert "Raid" not in defence.text() and "only if you give this answer" in defence.notes[1]
    with webhook() as hook:
        table.configure(more=f'[messages]\naddresses.Ann = "{hook.url}"\naddresses.Bo = "{hook.url}?overflow=split"\n')
        with pytest.raises(UserError, match="is also Bo's"):
            send(table, secret)
        table.configure(more=f'[messages]\naddresses.Ann = "{hook.url}"\n')
        hook.works = False
        with pytest.raises(UserError, match="did not get through"):
            send(table, secret)
        hook.works = True
        send(table, secret)
    assert hook.received[0].endswith(f"It fails. Slag is beaten off from trading post 1 in region 9.\n\n{WORDS}")
    assert write(table, secret, "Other words.").state == "changed"


def test_a_secret_of_long_ago_is_found_and_a_secret_holder_hears_of_a_defence(plot):
    for number in (2, 3):
        play_round(plot, number, "[Dip] Attend the fair", "[Dip] Attend the fair")
    play_round(plot, 4, "[Dip] Attend the fair", "[Int] Investigate who raided my post - 9\n[Int] Raid TP 1 in 9 - 7")
    maker(plot).enter_roll(plot.summary()["rolls_owed"][0]["code"], dice=6)
    found = answers(plot)
    assert [(lead.round, lead.player) for lead in found["Bo", "investigation"].truth.leads] == [(1, "Ann")]
    assert "by The Ferry, since you have a secret stake" in found["Ann", "secret defence"].text()


@pytest.mark.parametrize(
    ("rules", "post", "kind", "told"),
    [
        ("norbayne", "[Curiosity] Investigate the lights in the fen - 11", "investigation", "Your roll: 11."),
        ("birthright", "Action 1: Espionage in Ghoere, DC 15, rolled 8", "investigation", "Your roll: 8."),
        ("kingmaker", "Leader action: Maren (PC) investigates the verses.", "investigation", "the verses"),
        ("mw-alpha", turn("[private=Gm][Mil] Raise a unit[/private]"), "private order", "It succeeds."),
    ],
)
def test_every_game_answers_its_own_kind_of_inquiry(table, rules, post, kind, told):
    table.configure(game=f'rules = "{rules}"')
    table.open(1)
    table.close(1)
    table.save()
    store_paste(
        table.folder,
        thread_for_paste(table.folder, "actions"),
        "Ann",
        table.forum.now - timedelta(days=1),
        post,
        table.forum.now,
    )
    maker(table).answer(PRIVATE_TEXT_CODE, "no")
    assert told in answers(table)["Ann", kind].text()


def test_a_house_rule_can_add_an_investigation(table):
    scry = 'add_action = "Scry"\nbelongs_to = "Faith"\nroll = "gm"\ninvestigates = true'
    play_by(table, scry, 'add_action = "Petition"\nbelongs_to = "Diplomacy"\nroll = "gm"')
    play_round(table, 1, "[Faith] Scry the comet - 9", "[Dip] Petition the comet - 9")
    assert list(answers(table)) == [("Ann", "investigation")]


def test_an_organization_that_resists_a_secret_gets_no_answer(table):
    play_round(table, 1, "[Int] Secret Action", "[Mil] Raise a unit")
    bring(table, "Organization,Headquarters\nThe Salt Guild,12\n", table="organizations")
    bring(table, "Region,TP 1\n12,The Salt Guild\n", prefer="sheet")
    maker(table).secret("Ann", "Raid TP 1 in 12 - 14")
    maker(table).enter_roll(table.summary()["rolls_owed"][0]["code"], dice=3)
    [answer] = answers(table).values()
    assert answer.player == "Ann" and "The roll against you: 8." in answer.lines


def test_the_commands_list_write_and_show_an_answer(plot):
    code = answers(plot)["Bo", "investigation"].code
    assert "What really happened" in cli("answers", cwd=plot.home).stdout
    cli("answers", "write", code.lower(), "-", cwd=plot.home, stdin="[b]Cloaks[/b]\r\nand more")
    shown = cli("answers", "--config", plot.home, "show", code, "--format", "bbcode").stdout
    assert shown.endswith("[b]Cloaks[/b]\nand more\n") and "Ann" not in shown
    cli("answers", "given", code, cwd=plot.home)
    listed = json.loads(cli("answers", "--format", "json", cwd=plot.home).stdout)["answers"]
    assert [each["state"] for each in listed] == ["ready", "given", "ready"]


def test_the_desk_writes_and_sends_an_answer_and_refuses_a_stale_tab(plot):
    with webhook() as hook:
        plot.configure(more=f'[messages]\naddresses.Bo = "{hook.url}"\n', polling="enabled = false")
        app = create_app(Desk(plot.home / "config.toml", clock=lambda: plot.forum.now))
        assert "Private answers to give 3" in Tab(app).open("/round/1").text()
        tab, stale = Tab(app).open("/round/1/answers"), Tab(app).open("/round/1/answers")
        assert "Ann (Slag)" in tab.text("aside")
        tab.press("Save your words", 1, words=HOSTILE)
        assert not tab.page.select("main img, main script")
        assert "has changed since" in stale.press("Save your words", 1, words="Mine").text(".said.failed")
        assert "went to Bo's own address" in tab.press("Send to Bo").text(".said")
        assert "marked as given" in tab.press("Mark as given").text(".said")
    assert tab.text(".answer .mark.good") == "✓ Given ✓ Given" and "onerror" in hook.received[0]
