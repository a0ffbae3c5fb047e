"""Gives stored copies a time, withdraws it, takes them back and puts them back. Each function says what changed."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from engine.remedies import SEE_STORED_PAGES
from thread_reader.closing.agenda import current_round
from thread_reader.errors import UsageError, UserError
from thread_reader.forums.detect import read_page
from thread_reader.forums.page import Clock, PageCapture
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.dating import date_page, refuse_too_early
from thread_reader.importing.outcomes import time_doubts
from thread_reader.importing.saved import SavedPage
from thread_reader.store.captures import store_page_state
from thread_reader.store.copies import StoredCopy, load_copies, load_html, post_times, retime, set_taken_back


@dataclass(frozen=True)
class CopySelection:
    """Some copies by their numbers, and all that came in one batch."""

    numbers: Sequence[int] = ()
    batch: int | None = None

    def among(self, copies: Sequence[StoredCopy]) -> list[StoredCopy]:
        if not self.numbers and self.batch is None:
            raise UsageError("Give a copy's number, or a batch's with --batch; ", SEE_STORED_PAGES, ".")
        if unknown := set(self.numbers) - {copy.number for copy in copies}:
            raise UserError(f"No stored copy has the number {min(unknown)}; ", SEE_STORED_PAGES, ".")
        if self.batch is not None and all(copy.batch != self.batch for copy in copies):
            raise UserError(f"There is no batch {self.batch}; ", SEE_STORED_PAGES, ".")
        return [copy for copy in copies if copy.number in self.numbers or (self.batch and copy.batch == self.batch)]


def _label(copies: Sequence[StoredCopy]) -> str:
    return f"copy {copies[0].number}" if len(copies) == 1 else f"{len(copies)} copies"


def _verdicts(snapshot: Snapshot, number: int) -> dict[tuple[str, int], str]:
    turns = snapshot.game.judge(number).turns if number in snapshot.judged_numbers else ()
    return {(turn.player, action.entry.number): action.verdict for turn in turns for action in turn.actions}


def _effect(before: Snapshot, after: Snapshot) -> list[str]:
    """Returns a line on what changed in the current round."""
    number = current_round(before) or current_round(after)
    if number is None:
        return []
    was, now = _verdicts(before, number), _verdicts(after, number)
    players = sorted({key[0] for key in was.keys() | now.keys() if was.get(key) != now.get(key)}, key=str.casefold)
    if not players:
        return [f"No verdict of round {number} changes."]
    if number in after.finals:
        return [f"Round {number} is finalized, so the changes for {', '.join(players)} are offered as corrections."]
    return [f"In round {number}, the results change for {', '.join(players)}."]


def _change(
    folder: GameFolder,
    choice: CopySelection,
    needs_change: Callable[[StoredCopy], bool],
    apply: Callable[[Connection, list[StoredCopy]], str],
    already: str,
) -> list[str]:
    """Has `apply` change the chosen copies that need it, all or none. `already` describes those that do not."""
    before = folder.snapshot()
    with folder.database.writing() as connection:
        chosen = choice.among(load_copies(connection))
        if not (due := [copy for copy in chosen if needs_change(copy)]):
            raise UserError(f"Nothing was changed: {_label(chosen)} {'is' if len(chosen) == 1 else 'are'} {already}.")
        done = apply(connection, due)
        changed = {copy.number for copy in due}
        times = [c.at for c in load_copies(connection) if c.number in changed and c.dated and not c.taken_back]
    after = folder.snapshot()
    return [done, *time_doubts(after.game, times), *_effect(before, after)]


def _refuse_polls(copies: Sequence[StoredCopy]) -> None:
    if polled := next((copy for copy in copies if copy.route == "poll"), None):
        raise UserError(
            f"Thread Reader read copy {polled.number} from the forum itself, so its times are known. "
            "If it should not count, take it back."
        )


def _check_saved_together(copies: Sequence[StoredCopy]) -> None:
    states = {(c.thread, c.page, c.viewer, c.page_id) for c in copies if c.whole and not c.taken_back}
    for (_, page, _), count in Counter(state[:3] for state in states).items():
        if count > 1:
            raise UsageError(
                f"These hold different copies of page {page}, so they were not saved at the same time. "
                "Nothing was changed; give each copy its own time."
            )


def _retime(connection: Connection, folder: GameFolder, copy: StoredCopy, at: datetime | None) -> None:
    """Gives a copy a time, or none. A page that says "Today" is read again, since its posts' dates follow."""
    config, html, times = folder.config, load_html(connection, copy.number), post_times(connection, copy.page_id)
    hint = copy.file_at or max(times, default=copy.at)
    capture = PageCapture(at or hint, copy.route, at is not None, copy.source)
    if html is None:
        refuse_too_early(at, max(times, default=None), config.zone)
        retime(connection, copy.number, copy.page_id, capture, None)
        return
    if at is None:
        page, clock = read_page(html, Clock(hint, False, config.zone, config.game.date_order), config.selectors), None
    else:
        saved = SavedPage(copy.name, html, copy.source, hint)
        dated = date_page(saved, at, config.zone, config.selectors, config.game.date_order)
        page, clock = dated.page, dated.clock
    retime(connection, copy.number, store_page_state(connection, copy.thread, page, "import")[0], capture, clock)


def set_time(folder: GameFolder, choice: CopySelection, at: datetime) -> list[str]:
    when = folder.snapshot().game.setup.when(at)

    def apply(connection: Connection, copies: list[StoredCopy]) -> str:
        _refuse_polls(copies)
        _check_saved_together(copies)
        for copy in copies:
            _retime(connection, folder, copy, at)
        return f"Dated {_label(copies)} {when}."

    return _change(folder, choice, lambda copy: not copy.dated or copy.at != at, apply, f"dated {when} already")


def withdraw_time(folder: GameFolder, choice: CopySelection) -> list[str]:
    def apply(connection: Connection, copies: list[StoredCopy]) -> str:
        _refuse_polls(copies)
        for copy in copies:
            _retime(connection, folder, copy, None)
        return f"Withdrew the time of {_label(copies)}. The posts are still read, but prove no late edit."

    return _change(folder, choice, lambda copy: copy.dated, apply, "undated already")


def take_back(folder: GameFolder, choice: CopySelection) -> list[str]:
    def apply(connection: Connection, copies: list[StoredCopy]) -> str:
        set_taken_back(connection, (copy.number for copy in copies), True)
        return f"Took back {_label(copies)}. What is taken back no longer counts, but is kept and can be put back."

    return _change(folder, choice, lambda copy: not copy.taken_back, apply, "taken back already")


def put_back(folder: GameFolder, choice: CopySelection) -> list[str]:
    def apply(connection: Connection, copies: list[StoredCopy]) -> str:
        set_taken_back(connection, (copy.number for copy in copies), False)
        return f"Put back {_label(copies)}."

    return _change(folder, choice, lambda copy: copy.taken_back, apply, "in use already")


def _given_time(copy: StoredCopy) -> datetime | None:
    """Returns the time that a copy was given. Those of polls are not the GM's to give."""
    return copy.at if copy.dated and copy.route != "poll" else None


def _state(copy: StoredCopy) -> tuple[bool, datetime | None]:
    return copy.taken_back, _given_time(copy)


def changes_between(
    before: Mapping[int, StoredCopy], after: Mapping[int, StoredCopy]
) -> list[tuple[StoredCopy, StoredCopy]]:
    """Returns each copy that the GM has changed, as it was and as it is. A new one was as good as taken back."""
    own = (copy for copy in after.values() if copy.batch or copy.number in before)
    pairs = ((before.get(copy.number) or replace(copy, taken_back=True), copy) for copy in own)
    return [(was, now) for was, now in pairs if _state(was) != _state(now)]


def revert(folder: GameFolder, changes: Sequence[tuple[StoredCopy, StoredCopy]]) -> None:
    """Undoes what `changes_between` gave, unless one of those copies has changed again."""
    with folder.database.writing() as connection:
        today = {copy.number: _state(copy) for copy in load_copies(connection)}
        if any(today.get(now.number) != _state(now) for _, now in changes):
            raise UserError("Those pages have changed again since, so they stay as they are; ", SEE_STORED_PAGES, ".")
        for was, now in changes:
            if _given_time(was) != _given_time(now):
                _retime(connection, folder, now, _given_time(was))
            set_taken_back(connection, [now.number], was.taken_back)
