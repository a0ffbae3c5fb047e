"""The settings that reach past the game to the machine that it runs on, which no form of a shared desk may change."""

from thread_reader.config.schema import ConfigFile
from thread_reader.errors import UserError
from thread_reader.fetching.hosts import host_and_port
from thread_reader.messages.addresses import is_plain_outside_address

_ASK_THE_HOST = "ask whoever runs the desk to put it in config.toml."


def _paths(settings: ConfigFile) -> tuple[str, str]:
    return settings.polling.drop_folder, settings.closer.templates


def _forums(settings: ConfigFile) -> set[tuple[str, int | None]]:
    """Returns the sites that are polled. They are sent the login in cookies.txt."""
    urls = [*(thread.url for thread in settings.threads), settings.forum and settings.forum.page_url]
    return {host_and_port(url) for url in urls if url}


def _addresses(settings: ConfigFile) -> set[str]:
    return {*settings.alerts.urls, settings.messages.channel, *settings.messages.addresses.values()} - {""}


def check_remote_change(gm: str, before: ConfigFile, after: ConfigFile) -> None:
    """Refuses a signed-in GM's change that would reach the machine's files or network, or lock that GM out."""
    rules = after.game.rules
    if _paths(before) != _paths(after) or (rules != before.game.rules and set(rules) & set("/\\:")):
        raise UserError(f"On a shared desk, a form cannot name a file or a folder; {_ASK_THE_HOST}")
    if _forums(after) - _forums(before):
        raise UserError(f"On a shared desk, a new thread must be on a forum that the game has already; {_ASK_THE_HOST}")
    if not all(map(is_plain_outside_address, _addresses(after) - _addresses(before))):
        raise UserError(
            "On a shared desk, an address must be a plain https:// webhook or a mail account, on the internet; "
            f"for any other, {_ASK_THE_HOST}"
        )
    if gm not in after.game.gms:
        raise UserError(f"You are signed in as {gm}, so that name must stay among the GMs; another GM can take it off.")
