"""Lists the stored copies, by the batch that each came in."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from engine.judging.time_questions import why_doubted
from thread_reader.game_folder import GameFolder, Snapshot
from thread_reader.importing.paste import describe_pastes
from thread_reader.store.copies import StoredCopy, load_copies


@dataclass(frozen=True)
class Doubt:
    """Why the evidence contradicts a time. `code` names the question on it, and `ruling` the GM's answer."""

    reason: str
    code: str
    confirmed: bool
    ruling: str | None


@dataclass(frozen=True)
class ListedCopy:
    """A stored copy. Polls of one page are one copy, from `first_seen_at` to `seen_at`. Both are None if undated."""

    id: str
    batch: str | None
    what: str
    thread: str
    page: int | None
    file: str | None
    route: str
    viewer: str
    brought_at: datetime | None
    first_seen_at: datetime | None
    seen_at: datetime | None
    loads: int
    taken_back: bool
    doubt: Doubt | None


def _doubt(copy: StoredCopy, snapshot: Snapshot) -> Doubt | None:
    game = snapshot.game
    found = game.doubted_times.get(copy.at) if copy.dated and copy.route == "import" and not copy.taken_back else None
    if found is None:
        return None
    answer = game.setup.answers.get(found.code)
    ruling = str(answer.id) if answer else None
    return Doubt(why_doubted(found, game), found.code, copy.at not in game.undated_times, ruling)


def _describe(copy: StoredCopy, snapshot: Snapshot, pasted: dict[int, str]) -> str:
    if copy.route == "paste":
        return f"Pasted post: {pasted[copy.page_id]}"
    role = next((thread.role for thread in snapshot.threads if thread.id == copy.thread), None)
    if role and sum(thread.role == role for thread in snapshot.threads) == 1:
        return f"Page {copy.page} of the {role} thread"
    return f"Page {copy.page} of thread {copy.thread}"


def listed_copies(folder: GameFolder, snapshot: Snapshot) -> list[ListedCopy]:
    """Returns every copy: the latest batch first, and polled pages last."""
    copies = sorted(folder.database.read(load_copies), key=lambda copy: (-(copy.batch or 0), copy.thread, copy.page))
    pasted = describe_pastes(folder, taken_back_too=True)
    return [
        ListedCopy(
            id=str(copy.number),
            batch=str(copy.batch) if copy.batch else None,
            what=_describe(copy, snapshot, pasted),
            thread=copy.thread,
            page=None if copy.route == "paste" else copy.page,
            file=copy.name if copy.batch and copy.name else None,
            route=copy.route,
            viewer=copy.viewer,
            brought_at=copy.brought_at,
            first_seen_at=copy.first_at if copy.dated else None,
            seen_at=copy.at if copy.dated else None,
            loads=copy.loads,
            taken_back=copy.taken_back,
            doubt=_doubt(copy, snapshot),
        )
        for copy in copies
    ]


def by_batch(copies: list[ListedCopy]) -> dict[str | None, list[ListedCopy]]:
    return {batch: list(members) for batch, members in groupby(copies, lambda copy: copy.batch)}
