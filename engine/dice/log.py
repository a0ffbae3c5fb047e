"""Every roll that was ever seen in the game's threads, with what became of it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from operator import attrgetter

from engine.dice.copies import post_states, roll_result
from engine.dice.tracing import RollFault, trace_rolls
from engine.evidence.alignment import AddressParser
from engine.evidence.copies import Address, post_order
from engine.evidence.history import History
from engine.evidence.readings import rolls_of
from engine.gm_requests import has_code
from engine.ledger.realm import Realm
from engine.rules.pack import Pack
from engine.rulings import line_key
from engine.turns.timeline import Timeline
from grammar.dice_posts.labels import Label, read_label
from grammar.reading import Roll

_FLAGGED = RollFault("The forum marks the roll's post: “post roll count doesn't match database”.")
_DELETED = RollFault("The roll's post has been deleted.")


@dataclass(frozen=True)
class LoggedRoll:
    """A roll with its post, its author and its history. Its `post` and its `index` there identify it.

    `lost` is whether a result that was once seen is no longer there. One that is `struck` was only ever seen struck
    out. Unless its post was `seen_unedited`, even its `first_label` may be newer than its result.
    """

    post: str
    index: int
    author: str = field(compare=False)
    at: datetime = field(compare=False)
    roll: Roll = field(compare=False)
    pack: Pack = field(compare=False, repr=False)
    fault: RollFault | None = field(default=None, compare=False)
    edited: bool = field(default=False, compare=False)
    lost: bool = field(default=False, compare=False)
    struck: bool = field(default=False, compare=False)
    first_label: str = field(default="", compare=False)
    seen_unedited: bool = field(default=True, compare=False)

    @cached_property
    def label(self) -> Label:
        return read_label(self.roll.label, self.pack.vocabulary)

    @property
    def id(self) -> tuple[str, int]:
        return self.post, self.index

    @property
    def order(self) -> tuple[datetime, tuple[int, str], int]:
        """The key that sorts rolls as they were made. Many forums give a post's time only to the minute."""
        return self.at, post_order(self.post), self.index

    @property
    def is_relabelled(self) -> bool:
        return self.first_label != self.roll.label

    @cached_property
    def as_first_seen(self) -> "LoggedRoll":
        return replace(self, roll=replace(self.roll, label=self.first_label)) if self.is_relabelled else self


def _logged_rolls(history: History, author: str, pack: Pack, address: AddressParser) -> Iterator[LoggedRoll]:
    seen, in_dice_thread = post_states(history, pack, address), history.thread.role == "dice"
    # A turn may be redrafted until the close, and what becomes of it afterwards is judged as an edit.
    traces = trace_rolls(seen if in_dice_thread else seen[:: max(1, len(seen) - 1)], pack, in_dice_thread)
    post_fault = _FLAGGED if any(state.post.tamper_notice for state in seen) else _DELETED if history.gone else None
    plain = partial(LoggedRoll, history.post, author=author, at=history.posted_at, pack=pack, edited=seen[-1].edited)
    for index, trace in enumerate(traces):
        own = trace.fault if trace.fault and (trace.fault.sure or in_dice_thread) else None
        yield plain(
            index,
            roll=trace.roll,
            fault=own if own and own.sure else post_fault or own,
            lost=trace.lost or bool(history.gone),
            first_label=(trace.first if in_dice_thread else trace.roll).label,
            seen_unedited=not (in_dice_thread and seen[0].edited),
        )
    known = {roll_result(trace.roll) for trace in traces if trace.lost}
    struck = {roll_result(roll): roll for state in seen for roll in state.post.struck if roll_result(roll) not in known}
    for index, roll in enumerate(struck.values() if in_dice_thread else (), len(traces)):
        yield plain(index, roll=roll, struck=True, first_label=roll.label)


class DiceLog:
    """Looks rolls up. `used` gives the round that used a roll, by its id; `looked_up`, every position asked for."""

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
        self.looked_up: set[int] = set()

    @property
    def is_readable(self) -> bool:
        """Whether a roll that is not found in the dice thread can be said not to be there."""
        return bool(self.threads) and all(thread.shows_dice for thread in self.threads)

    def _rolls_of(self, history: History, struck: bool = False) -> list[LoggedRoll]:
        if history.post not in self._rolls:
            author = self.timeline.author(history)
            self._rolls[history.post] = list(_logged_rolls(history, author, self.pack, self.address))
        return [roll for roll in self._rolls[history.post] if struck or not roll.struck]

    def rolls_in(self, post: str) -> list[LoggedRoll]:
        history = self.posts.get(post)
        return self._rolls_of(history) if history else []

    def has_lost_rolls(self, post: str) -> bool:
        return any(roll.lost and roll.fault and roll.fault.sure for roll in self.rolls_in(post))

    def _posts_by(self, player: str, since: datetime | None, until: datetime | None) -> list[History]:
        own, posted = self._by_author[player], attrgetter("posted_at")
        start = bisect_right(own, since, key=posted) if since else 0
        return own[start : bisect_left(own, until, key=posted) if until else None]

    def rolls_by(
        self, player: str, since: datetime | None, until: datetime | None, struck: bool = False
    ) -> list[LoggedRoll]:
        """Returns a player's rolls between two times; with `struck`, also those that are struck out."""
        return [roll for history in self._posts_by(player, since, until) for roll in self._rolls_of(history, struck)]

    def is_own(self, roll: LoggedRoll, realm: Realm) -> bool:
        """Whether a roll is by the member who rolls for a realm. Any GM rolls for one that the GM plays."""
        return roll.author in self.timeline.members.gms if realm.played_by_gm else roll.author == realm.player

    def rolls_for_power(
        self, name: str, others: Iterable[str], since: datetime | None, until: datetime | None
    ) -> list[LoggedRoll]:
        """Returns the GMs' rolls in the dice thread that may be for one of their powers.

        Left out are those that answer a request's code, and those whose label names one of the `others` first.
        """

        def named_at(label: str, power: str, unlike: str) -> int:
            words, own = line_key(label).split(), {*line_key(power).split()} - {*line_key(unlike).split(), "the", "of"}
            return next((at for at, word in enumerate(words) if word in own), len(words))

        rolls = (roll for gm in sorted(self.timeline.members.gms) for roll in self.rolls_by(gm, since, until))
        return [
            roll
            for roll in rolls
            if self.posts[roll.post].thread.role == "dice" and not has_code(label := roll.roll.label)
            if all(named_at(label, name, other) <= named_at(label, other, name) for other in others)
        ]

    def rolls_by_gms(self, since: datetime | None) -> list[Roll]:
        """Returns the GMs' rolls in order. There is no end, as a GM may roll for a round after the next has opened."""
        rolls = [roll for gm in self.timeline.members.gms for roll in self.rolls_by(gm, since, None)]
        return [logged.roll for logged in sorted(rolls, key=attrgetter("order"))]

    def overfull_posts(self, player: str, since: datetime | None, until: datetime | None) -> list[History]:
        """Returns the player's dice posts that have too many rolls to be read."""
        posts = (history for history in self._posts_by(player, since, until) if history.thread.role == "dice")
        return [history for history in posts if rolls_of(history.latest.version.text, self.pack).too_many]

    def posts_at(self, position: int) -> list[str]:
        """Returns the posts that have been "post 54 of the dice thread": a deletion renumbers those after it."""
        self.looked_up.add(position)
        spots = ((copy, position - copy.first_position) for copy in self._copies if copy.first_position)
        return list(dict.fromkeys(copy.posts[index] for copy, index in spots if 0 <= index < len(copy.posts)))

    def page_of(self, address: Address) -> int | None:
        size = max((len(copy.posts) for copy in self._copies if copy.number < copy.pages), default=None)
        return (address.position - 1) // size + 1 if address.position and size else None
