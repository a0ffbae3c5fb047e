"""Sorts the copies of a post into the states that it was seen in, and tells what two of those prove."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import product

from engine.evidence.alignment import AddressParser, hunks
from engine.evidence.history import History, Sighting
from engine.evidence.readings import rolls_of
from engine.rules.pack import Pack
from grammar.dice_posts.rolls import DicePost
from grammar.reading import Roll


def roll_result(roll: Roll) -> tuple[str, int, int | None]:
    return roll.dice, roll.modifier, roll.total


def _edit_marker(sighting: Sighting) -> tuple[bool, float]:
    at = sighting.version.edited_at
    return sighting.version.edited, at.timestamp() if at else 0


def _are_in_order(one: Sighting, other: Sighting) -> bool:
    """Whether both are the forum's own pages, and it is known which came first."""
    dated = one.at is not None and other.at is not None
    return not (one.is_pasted or other.is_pasted) and (dated or _edit_marker(one) != _edit_marker(other))


def _sees_as_much(one: Sighting, other: Sighting) -> bool:
    return one.copy.viewer == "member" or other.copy.viewer == "guest"


@dataclass(eq=False)
class PostState:
    """The copies of a post that differ at most by what a forum or a browser does to it."""

    sightings: list[Sighting]
    pack: Pack

    @cached_property
    def post(self) -> DicePost:
        """The post's rolls, as read from the earliest copy that kept its line breaks."""

        def flaws(sighting: Sighting) -> tuple[bool, bool]:
            body = sighting.version.body
            return body is None or len(body.lines) == 1, sighting.is_pasted

        alike = len({sighting.version for sighting in self.sightings}) == 1
        return rolls_of((self.sightings[0] if alike else min(self.sightings, key=flaws)).version.text, self.pack)

    @property
    def edited(self) -> bool:
        return any(sighting.version.edited for sighting in self.sightings)

    def _pairs(self, other: "PostState") -> Iterator[tuple[Sighting, Sighting]]:
        return (pair for pair in product(self.sightings, other.sightings) if _are_in_order(*pair))

    def is_comparable(self, other: "PostState") -> bool:
        """Whether the forum's own pages show both states, in a known order."""
        return any(self._pairs(other))

    def would_show(self, other: "PostState") -> bool:
        """Whether it would show all that the other does, had the post not changed."""
        return any(_sees_as_much(*pair) for pair in self._pairs(other))


def _is_rendering(old: Sighting, new: Sighting, pack: Pack, address: AddressParser) -> bool:
    if old.version is new.version:
        return True
    if not (_edit_marker(old) == _edit_marker(new) or old.is_pasted) or not (old.version.body and new.version.body):
        return False
    differing = hunks(old.version.body, new.version.body, address)
    if not all(hunk.rendered for hunk in differing):
        return False
    # Lost line breaks may change how the rolls are read. A mask or a link may not hide another result.
    was, now = (list(map(roll_result, rolls_of(each.version.text, pack).rolls)) for each in (old, new))
    return was == now or len(old.version.body.lines) != len(new.version.body.lines)


def post_states(history: History, pack: Pack, address: AddressParser) -> list[PostState]:
    """Returns a post's states, oldest first. The edit marker outranks a copy's time, and a page outranks a paste."""

    def age(sighting: Sighting) -> tuple[bool, tuple[bool, float], datetime]:
        return not sighting.is_pasted, _edit_marker(sighting), sighting.sort_time

    sightings = sorted(history.sightings(), key=age)
    found: list[PostState] = []
    for sighting in sightings:
        if found and _is_rendering(found[-1].sightings[-1], sighting, pack, address):
            if _kind(sighting) not in map(_kind, found[-1].sightings):
                found[-1].sightings.append(sighting)
        elif sighting.version is sightings[-1].version or sighting.version.body:
            found.append(PostState([sighting], pack))
    return found


def _kind(sighting: Sighting) -> tuple[object, ...]:
    return sighting.version, sighting.copy.viewer, sighting.is_pasted, sighting.at is None
