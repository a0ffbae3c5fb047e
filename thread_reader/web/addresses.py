"""Reads an address from a form, where a mail address is given in plain words."""

import re
from urllib.parse import quote, urlencode

from thread_reader.errors import UsageError
from thread_reader.messages.addresses import open_address
from thread_reader.web.desk import desk
from thread_reader.web.forms import about, text

_MAIL_ADDRESS = re.compile(r"(?i)(?:mailto:)?(?P<address>[^\s:/@,;<>]+@(?P<domain>[\w-]+(?:\.[\w-]+)+))")
_SERVER = re.compile(r"(?P<host>[\w-]+(?:\.[\w-]+)*)(?::\d{2,5})?")
_STORED = re.compile(r"(?P<account>mailtos://[^?]+\?user=[^&]+&pass=[^&]+&from=[^&]+(?:&smtp=[^&]+)?)&to=[^&]+")


def _stored_account() -> str | None:
    """Returns the account behind a mail address that was given on the desk before, so that it is typed only once."""
    settings = desk().folder.config.settings
    urls = (*settings.alerts.urls, settings.messages.channel or "", *settings.messages.addresses.values())
    return next((found["account"] for url in reversed(urls) if (found := _STORED.fullmatch(url))), None)


def _account() -> str:
    """Returns the account that sends mail, as an address that lacks only its recipient."""
    if not (text("mail_from") or text("mail_password")) and (stored := _stored_account()):
        return stored
    with about("mail_from"):
        if not (sender := _MAIL_ADDRESS.fullmatch(text("mail_from"))):
            raise UsageError("Mail is sent from an account of yours, so give its address under “Your mail address”.")
    with about("mail_password"):
        if not text("mail_password"):
            raise UsageError("Give the app password of your mail account.")
    # Apprise decodes a password twice.
    terms = {"user": sender["address"], "pass": text("mail_password").replace("%", "%25"), "from": sender["address"]}
    with about("mail_server"):
        if text("mail_server"):
            if not (server := _SERVER.fullmatch(text("mail_server"))):
                raise UsageError("Write the mail server as your provider gives it, like smtp.example.org.")
            terms["smtp"] = server["host"]
    return f"mailtos://{text('mail_server') or sender['domain']}?{urlencode(terms, quote_via=quote)}"


def typed_address(name: str, called: str, page: str) -> str:
    """Returns a box's address as the config keeps it, or refuses it. `called` stands for it in the refusal."""
    url = text(name)
    if mail := _MAIL_ADDRESS.fullmatch(url):
        url = f"{_account()}&to={quote(mail['address'], '')}"
    with about(name):
        open_address(url, called, page)
    return url
