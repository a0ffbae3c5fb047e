"""Every roll that was ever seen in the game's threads, with what became of it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from engine.evidence import Address
from engine.history import History
from engine.pack import Pack
from engine.readings import rolls_of
from engine.timeline import Timeline
from grammar.labels import Label, read_label
from grammar.reading import Roll


@dataclass(frozen=True)
class LoggedRoll:
    """`fault` is a sentence that says how the roll changed or vanished, or that the forum flags its post.

    `lost` is whether a result that we once saw is no longer there.
    """

    post: str
    index: int
    author: str
    at: datetime
    roll: Roll = field(compare=False)
    pack: Pack = field(compare=False, repr=False)
    fault: str | None = None
    edited: bool = False
    lost: bool = False

    @property
    def label(self) -> Label:
        return read_label(self.roll.label, self.pack.vocabulary)

    @property
    def id(self) -> tuple[str, int]:
        return self.post, self.index


def _result(roll: Roll) -> tuple[str, int, int | None]:
    return roll.dice, roll.modifier, roll.total


def _relabelled(old: Label, new: Label) -> bool:
    """A mended typo is no new label, and nor is a first label: an unlabelled roll could serve any action already."""
    other_action = bool(old.actions and new.actions) and not old.actions & new.actions
    return other_action or (old.region is not None and new.region not in (None, old.region))


def _logged(history: History, author: str, pack: Pack) -> Iterator[LoggedRoll]:
    def logged(index: int, roll: Roll, fault: str | None, edited: bool = False, lost: bool = False) -> LoggedRoll:
        return LoggedRoll(history.post, index, author, history.posted_at, roll, pack, fault, edited, lost)

    latest = history.latest
    current = rolls_of(latest.version.text, pack)
    comparable = [
        s
        for s in history.sightings()
        if s.at and s.copy.viewer == latest.copy.viewer and (s.version is latest.version or s.version.body)
    ]
    # An undated copy proves no order, so it accuses nobody.
    first = rolls_of(comparable[0].version.text, pack) if comparable and latest.at else current
    fault = "The roll's post has been deleted." if history.gone else None
    if current.tamper_notice:
        fault = "The forum marks the roll's post: “post roll count doesn't match database”."
    unmatched = list(first.rolls)
    kept: list[tuple[Roll, Roll | None]] = []
    for roll in current.rolls:
        twins = [old for old in unmatched if _result(old) == _result(roll)]
        old = next((twin for twin in twins if twin.label == roll.label), twins[0] if twins else None)
        if old is not None:
            unmatched.remove(old)
        kept.append((roll, old))
    for index, (roll, old) in enumerate(kept):
        own, replaced = fault, old is None and bool(unmatched)
        if replaced:
            was = unmatched.pop(0)
            own = f"The roll is {roll} = {roll.total}, but when first seen it was {was} = {was.total}."
        elif old is None and roll.printed and history.thread.role == "dice":
            own = own or "The roll was not in its post when that was first seen."
        elif (
            old is not None
            and old.label != roll.label
            and _relabelled(read_label(old.label, pack.vocabulary), read_label(roll.label, pack.vocabulary))
        ):
            own = f"When first seen, with its result, the roll was labelled “{old.label}”."
        yield logged(index, roll, own, edited=latest.version.edited, lost=replaced or bool(history.gone))
    for index, roll in enumerate(unmatched, len(kept)):
        yield logged(index, roll, "The roll has been edited out of its post.", lost=True)


class DiceLog:
    """`used` gives the round that used a roll, by its id. `sought` is every position that has been asked for."""

    def __init__(self, timeline: Timeline) -> None:
        evidence = timeline.evidence
        self.timeline, self.posts = timeline, timeline.posts
        self.address, self.pack = evidence.address, timeline.setup.pack
        self.threads = [thread for thread in evidence.threads if thread.role == "dice"]
        self._copies = [copy for thread in self.threads for copy in evidence.copies_of(thread.id) if copy.whole]
        self._by_author: defaultdict[str, list[History]] = defaultdict(list)
        for history in timeline.histories:
            self._by_author[timeline.author(history)].append(history)
        self._rolls: dict[str, list[LoggedRoll]] = {}
        self.used: dict[tuple[str, int], int] = {}
        self.sought: set[int] = set()

    @property
    def is_readable(self) -> bool:
        """Whether a roll that is not found in the dice thread can be said not to be there."""
        return bool(self.threads) and all(thread.shows_dice for thread in self.threads)

    def _rolls_of(self, history: History) -> list[LoggedRoll]:
        if history.post not in self._rolls:
            self._rolls[history.post] = list(_logged(history, self.timeline.author(history), self.pack))
        return self._rolls[history.post]

    def rolls_in(self, post: str) -> list[LoggedRoll]:
        history = self.posts.get(post)
        return self._rolls_of(history) if history else []

    def has_lost_rolls(self, post: str) -> bool:
        return any(roll.lost for roll in self.rolls_in(post))

    def rolls_by(self, player: str, since: datetime | None, until: datetime | None) -> list[LoggedRoll]:
        own, posted = self._by_author[player], attrgetter("posted_at")
        start = bisect_right(own, since, key=posted) if since else 0
        posts = own[start : bisect_left(own, until, key=posted) if until else None]
        return [roll for history in posts for roll in self._rolls_of(history)]

    def posts_at(self, position: int) -> list[str]:
        """The posts that have been "post 54 of the dice thread": a deletion renumbers those after it."""
        self.sought.add(position)
        spots = ((copy, position - copy.first_position) for copy in self._copies if copy.first_position)
        return list(dict.fromkeys(copy.posts[index] for copy, index in spots if 0 <= index < len(copy.posts)))

    def page_of(self, address: Address) -> int | None:
        size = max((len(copy.posts) for copy in self._copies if copy.number < copy.pages), default=None)
        return (address.position - 1) // size + 1 if address.position and size else None
