"""The GMs of a shared desk: inviting them, knowing them again and revoking them."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from thread_reader.config.settings import database_path, load_config
from thread_reader.errors import UsageError, UserError
from thread_reader.store.sign_ins import LIFETIMES, SignIn, SignInStore
from thread_reader.times import utc_now

LINK_TERMS = f"It works once, within {LIFETIMES['link'].days} days."
_RENEW_AFTER = timedelta(hours=1)


def shared_address(typed: str) -> str:
    """Returns the address as browsers give it in `Origin`. Refuses one that is not HTTPS, or is more than a host."""
    if not typed.strip().lower().startswith("https://"):
        raise UsageError(
            "A shared desk needs an address that starts with https://, or anyone on the way could read the sign-ins; "
            "give the one of your tunnel or proxy, like https://game.example.org."
        )
    with suppress(ValueError):
        parts = urlsplit(typed.strip())
        host = (parts.hostname or "").encode("idna").decode()
        is_bare = "@" not in parts.netloc and not (parts.path.strip("/") or parts.query or parts.fragment)
        if is_bare and re.fullmatch(r"[\w.:-]+", host) and parts.port != 0:
            host = f"[{host}]" if ":" in host else host
            return f"https://{host}" if parts.port in (None, 443) else f"https://{host}:{parts.port}"
    raise UsageError("A shared desk needs a host name of its own with nothing after it, like https://game.example.org.")


class Team:
    """Who may use a shared desk. Any thread may call it. With no `address`, it has the one last shared at."""

    def __init__(self, config_path: Path, address: str | None = None, clock: Callable[[], datetime] = utc_now) -> None:
        address = None if address is None else shared_address(address)
        self._config_path, self._clock = config_path, clock
        self._gms, self._stamp = load_config(config_path).game.gms, (0, 0)
        self.sign_ins = SignInStore(database_path(config_path).with_suffix(".sqlite-sign-ins"), clock)
        if address:
            self.sign_ins.set_address(address)
        if not (address := self.sign_ins.setting("address")):
            raise UserError("This desk has not been shared yet; start it with `thread-reader serve --share URL`.")
        self.address = address

    def gms(self) -> list[str]:
        """Returns the config's GMs, and revokes whoever has left that list. A faulty config changes nothing."""
        with suppress(UserError, OSError):
            stat = self._config_path.stat()
            if (stamp := (stat.st_mtime_ns, stat.st_size)) != self._stamp:
                self._gms = load_config(self._config_path).game.gms
                for gone in {each.gm for each in self.sign_ins.live()}.difference(self._gms):
                    self.sign_ins.revoke(gone)
                self._stamp = stamp
        return self._gms

    def _gm_named(self, name: str) -> str:
        gms = self.gms()
        if found := next((gm for gm in gms if gm.casefold() == name.strip().casefold()), None):
            return found
        raise UsageError(f"“{name}” is not among the GMs ({', '.join(gms)}); add that name in the settings first.")

    def members(self) -> dict[str, list[SignIn]]:
        """Returns each GM's signed-in browsers and unused link."""
        gms, live = self.gms(), self.sign_ins.live()
        return {gm: [each for each in live if each.gm == gm] for gm in gms}

    def invite(self, name: str, by: str | None = None) -> str:
        """Returns a link that signs one browser in as that GM."""
        return f"{self.address}/sign-in/{self.sign_ins.add_link(self._gm_named(name), by)}"

    def revoke(self, name: str) -> str:
        """Signs a GM out everywhere, and returns what to say of it."""
        self.sign_ins.revoke(gm := self._gm_named(name))
        said = f"{gm} is signed out everywhere, and the unused links for and from {gm} no longer work."
        if invited := sorted({each.gm for each in self.sign_ins.live() if each.invited_by == gm}):
            said += f" Still signed in by a link from {gm}: {', '.join(invited)}."
        return said

    def invited(self, link: str) -> str | None:
        """Returns the GM whom a link would sign in."""
        gms, found = self.gms(), self.sign_ins.find("link", link)
        return found.gm if found and found.gm in gms else None

    def signed_in(self, secret: str) -> str | None:
        """Returns the GM whose browser holds this secret, and puts off the end of that sign-in."""
        gms, found = self.gms(), self.sign_ins.find("browser", secret)
        if found is None or found.gm not in gms:
            return None
        if found.expires < self._clock() + LIFETIMES["browser"] - _RENEW_AFTER:
            self.sign_ins.renew(secret)
        return found.gm


def describe(sign_in: SignIn, when: Callable[[datetime], str]) -> str:
    source = f"from {sign_in.invited_by or 'the terminal'}"
    if sign_in.kind == "link":
        return f"An unused link {source}, good until {when(sign_in.expires)}"
    return f"A browser signed in by a link {source}, last seen about {when(sign_in.expires - LIFETIMES['browser'])}"
