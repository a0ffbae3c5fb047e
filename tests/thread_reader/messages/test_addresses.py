import json

import pytest
import responses

from tests.support.receivers import mail_server
from thread_reader.errors import UsageError
from thread_reader.messages.addresses import open_address
from thread_reader.messages.services import Service
from thread_reader.watcher.alerts import Sender

HOOK = "https://discord.com/api/webhooks/1234/t0ken"


def opened(url):
    return open_address(url, "It", "messages")[0]


@responses.activate
@pytest.mark.parametrize(
    "url",
    [
        f"{HOOK}?thread_id=55",
        f" {HOOK}/?wait=true&amp;Thread_ID=55 ",
        f"{HOOK}?wait=true?threadId=55",
        "https://canary.discordapp.com/api/v10/webhooks/1234/t0ken?thread_id=55",
        "discord://Herald@1234/t0ken?thread_id=55",
        "discord://1234/t0ken?thread=55",
    ],
)
def test_alerts_and_messages_for_a_discord_thread_go_to_it_alone(url):
    responses.post(HOOK)
    service = Service(url, "It")
    assert service.send("Round 1", service.text(["Hello"], "77")) and Sender([url]).test("Lakes") == [True]
    assert [call.request.url for call in responses.calls] == [f"{HOOK}?thread_id=55"] * 2
    assert "<@77> Hello" in json.loads(responses.calls[0].request.body)["content"]


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        (f"{HOOK}?thread_id=", "Copy Thread ID"),
        (f"{HOOK}?thread_name=Orders", "Copy Thread ID"),
        (f"{HOOK}?thread=5&thread_id=6", "Copy Thread ID"),
        (f"{HOOK}&thread_id=55", "thread_id="),
        (f"{HOOK}#thread_id=55", "thread_id="),
        ("discord://1234/t0ken/55", "thread_id="),
        ("https://discord.com/channels/1234/55", "Copy Webhook URL"),
        ("t0ken@example.org", "mailtos://"),
        ("hooks.example.org/t0ken", "whole address"),
        ("", "not one that messages can be sent to"),
    ],
)
def test_an_address_in_doubt_is_refused_with_advice_and_not_quoted(url, advice):
    with pytest.raises(UsageError, match=advice) as caught:
        opened(url)
    assert "t0ken" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "mode", "port"),
    [
        ("mailto://gm:pw@example.org", "starttls", 587),
        ("mailto://gm:pw@example.org:2525?to=a@example.net", "starttls", 2525),
        ("mailto://gm:pw@example.org:465", "ssl", 465),
        ("mailto://gm:pw@gmail.com", "starttls", 587),
        ("mailto://gm:pw@localhost?smtp=mail.example.org&from=gm@example.org", "starttls", 587),
        ("mailto://example.org?user=gm&pass=pw", "starttls", 587),
        ("mailto://127.0.0.1:2525?from=gm@example.org", "insecure", 2525),
        ("mailto://gm:pw@example.org?mode=insecure", "insecure", 25),
    ],
)
def test_mail_that_leaves_this_computer_is_encrypted(url, mode, port):
    assert (opened(url).secure_mode, opened(url).port) == (mode, port)


def test_nothing_is_sent_to_a_mail_server_that_cannot_encrypt():
    with mail_server() as server:
        url = f"mailto://example.org:{server.server_port}?smtp=127.0.0.1&from=gm@example.org"
        assert (Sender([url]).test("Lakes"), server.received) == ([False], [])


@pytest.mark.parametrize("ending", ["?to=ann@example.net", "/ann@example.net"])
@pytest.mark.parametrize("password", ["p@ss", "p#ss", "p/ss", "a@b.cd#/?x:+&", "ab cd", "100%", "12?x", "?a=b"])
def test_a_mail_password_may_be_written_as_it_is(password, ending):
    mail = opened(f"mailto://gm@example.org:{password}@example.org{ending}")
    assert (mail.user, mail.password, mail.smtp_host) == ("gm@example.org", password, "example.org")
    assert mail.targets == [(False, "ann@example.net")]


def test_a_mail_password_may_still_be_escaped():
    assert opened("mailto://gm:p%40ss%2541@example.org").password == "p@ss%41"
