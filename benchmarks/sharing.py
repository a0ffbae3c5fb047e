"""A shared desk in a process of its own, and the players and the GM who ask it over loopback."""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests

from thread_reader.config.settings import Config
from thread_reader.sharing.team import Team
from thread_reader.web.public_site import MAX_DRAFT

_ADDRESS = "https://game.example.org"
_FLOODERS = 100


@dataclass(frozen=True)
class Answer:
    is_good: bool
    seconds: float


class SharedDesk:
    """Stands in for the proxy too, so it carries the secure cookies by hand."""

    def __init__(self, local: str, link: str) -> None:
        self._local = local
        self._gm = self._cookie(self._ask(link.removeprefix(_ADDRESS), form={"": ""}))

    def _ask(self, path: str, cookie: str = "", form: dict[str, str] | None = None) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False
            method, headers = "POST" if form else "GET", {"Cookie": cookie}
            return session.request(method, self._local + path, data=form, headers=headers, allow_redirects=False)

    @staticmethod
    def _cookie(reply: requests.Response) -> str:
        return reply.headers["Set-Cookie"].partition(";")[0]

    def new_player(self) -> str:
        """Opens the form, and returns the browser's cookie."""
        return self._cookie(self._ask("/public/check"))

    def check(self, cookie: str, player: str, draft: str) -> Answer:
        reply = self._ask("/public/check", cookie, {"player": player, "draft": draft})
        return Answer(reply.ok and 'id="answer"' in reply.text, reply.elapsed.total_seconds())

    def as_gm(self, path: str) -> float:
        """Returns how many seconds a page took."""
        (reply := self._ask(path, self._gm)).raise_for_status()
        return reply.elapsed.total_seconds()

    @contextmanager
    def flood(self, player: str, draft: str) -> Iterator[None]:
        """Keeps sending drafts of the greatest length with no pause, from more connections than may wait."""
        story, over = "Our envoys ride north, and we will buy what they find. ", threading.Event()
        longest = (f"{draft}\n" + story * MAX_DRAFT)[:MAX_DRAFT]

        def send() -> None:
            # The desk is stopped with the last drafts still waiting.
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                while not over.is_set():
                    self.check("", player, longest)

        for _ in range(_FLOODERS):
            threading.Thread(target=send, daemon=True).start()
        try:
            time.sleep(3)
            yield
        finally:
            over.set()


@contextmanager
def shared_desk(config: Config) -> Iterator[SharedDesk]:
    words = "serve", "--share", _ADDRESS, "--port", "0", "--no-watch", "--no-open", "--config", str(config.path)
    call = [sys.executable, "-m", "thread_reader", *words]
    with subprocess.Popen(call, cwd=Path(__file__).parents[1], stderr=subprocess.PIPE, text=True) as desk:
        try:
            assert desk.stderr
            local = re.findall(r"http://[\d.:]+", desk.stderr.readline())[0]
            next(line for line in desk.stderr if "Ctrl+C" in line)
            yield SharedDesk(local, Team(config.path).invite(config.game.gms[0]))
        finally:
            desk.terminate()
