"""Which copy of a post is judged, where several show its present text and some have lost part of it."""

from datetime import datetime

from engine.evidence.alignment import AddressParser
from engine.evidence.comparison import PostCopy, compare, completeness
from engine.evidence.history import History, Sighting
from engine.rules.pack import Pack


def copy_of(sighting: Sighting) -> PostCopy:
    return PostCopy(sighting.version.text, "paste" if sighting.is_pasted else sighting.copy.viewer)


def have_one_marker(one: Sighting, other: Sighting) -> bool:
    """Whether the forum marks no edit between two copies. A paste may have left the marker out."""
    first, second = one.version, other.version
    left_out = any(each.is_pasted and not each.version.edited for each in (one, other))
    unsure = not (first.times_sure and second.times_sure)
    return left_out or (first.edited == second.edited and (unsure or first.edited_at == second.edited_at))


def copies_of_the_text(history: History, close: datetime | None, pack: Pack, address: AddressParser) -> list[Sighting]:
    """Returns the copies that show a post's present text, the one to judge first.

    That is the fullest. Of equals it is the first from after the close, which no later rendering can then displace.
    """
    latest = history.latest
    if len(history.versions) == 1:
        return [latest]
    now, ranked = copy_of(latest), []
    for order, sighting in enumerate(history.sightings(close)):
        copy = copy_of(sighting)
        difference = compare(copy, now, False, pack, address) if have_one_marker(sighting, latest) else None
        if difference and (difference.is_same or difference.sees_more == copy):
            after = bool(close and sighting.earliest and sighting.earliest >= close)
            timing = after, -order if after else order
            ranked.append(((not difference.is_same, completeness(copy, address), timing), sighting))
    return [sighting for _, sighting in sorted(ranked, key=lambda pair: pair[0], reverse=True)]
