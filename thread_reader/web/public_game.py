"""The players' site and the draft's check, as a worker keeps them up to date."""

from datetime import datetime
from pathlib import Path

from thread_reader.check import read_pasted
from thread_reader.errors import UserError
from thread_reader.game_folder import Snapshot
from thread_reader.site.drafts import DraftChecker
from thread_reader.site.pages import Site
from thread_reader.times import utc_now
from thread_reader.web.desk import Desk


class PublicGame:
    """A worker's site and checker. Call `refresh` first: it may take long, and a check has a time limit."""

    _site: Site
    _checker: DraftChecker

    def __init__(self, config_path: Path) -> None:
        self._now = utc_now()
        self._desk = Desk(config_path, clock=lambda: self._now)
        self._shown: Snapshot | None = None

    def refresh(self, now: datetime) -> None:
        self._now = now
        if (snapshot := self._desk.snapshot) is not self._shown:
            self._site, self._checker = Site(self._desk.folder, snapshot, has_form=True), DraftChecker(snapshot)
            # The reader is built on first use, which should not count against a draft's time.
            read_pasted("Actions:\n1. We wait for a day (12).", self._checker.opening.pack)
            self._shown = snapshot

    def file(self, name: str) -> bytes | None:
        return self._site.get(name)

    def form(self, player: str = "", draft: str = "", problem: str = "") -> bytes:
        return self._site.form_page(player, draft, problem=problem)

    def answer(self, player: str, draft: str) -> tuple[bytes, bool]:
        """Returns the form with a draft's check, and whether the draft could be checked."""
        try:
            return self._site.form_page(player, draft, self._checker.check(player, draft, "html")), True
        except UserError as error:
            return self.form(player, draft, str(error)), False
