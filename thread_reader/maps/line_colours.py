"""Sorts the lines of a map by colour, and matches those colours to the ones that the GM names."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import ImageColor

from thread_reader.maps.areas import Array
from thread_reader.maps.contacts import Contact

# From RGB to brightness and two axes of hue, as a JPEG stores a colour.
_YCC = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]]).T
# Lines are of one colour up to this distance. A colour that the GM names may be further from the one that is meant.
SAME, _NAMED = 16, 60


def _code(colour: Array) -> str:
    return "#" + bytes(np.clip(np.rint(colour), 0, 255).astype(np.uint8)).hex()


def _distances(lines: Array, grounds: Array, colour: Array) -> Array:
    """Returns how far each line is from what a colour would look like on its ground.

    A thin line takes on a little of its ground's brightness, and in a JPEG much of its hue.
    """
    seen, full = (lines - grounds) @ _YCC, (colour - grounds) @ _YCC
    squares = np.zeros(len(lines))
    for axes, least in ((slice(0, 1), 0.85), (slice(1, 3), 0.6)):
        share = (seen[:, axes] * full[:, axes]).sum(1) / np.maximum((full[:, axes] ** 2).sum(1), 1)
        squares += ((seen[:, axes] - np.clip(share, least, 1)[:, None] * full[:, axes]) ** 2).sum(1)
    return np.asarray(np.sqrt(squares) + 0.1 * np.linalg.norm(seen - full, axis=1))


def sort_lines(contacts: Sequence[Contact]) -> list[tuple[str, float]]:
    """Returns for each contact the colour of its group of like lines, and how far its own line is from that."""
    if not contacts:
        return []
    lines, grounds = np.array([each.line for each in contacts]), np.array([each.sides.mean(0) for each in contacts])
    distances = np.array([_distances(lines, grounds, line) for line in lines])
    # A short line is coloured by those that it joins, so it starts no group.
    left = np.array([each.length > 3 * each.width for each in contacts])
    left, colours = left if left.any() else ~left, []
    while left.any():
        near = (distances < SAME) & left & left[:, None]
        members = near[near.sum(1).argmax()]
        colours.append(np.median(lines[members], axis=0))
        left &= ~members
    fits = np.array([_distances(lines, grounds, colour) for colour in colours])
    return [(_code(colours[group]), float(fit)) for group, fit in zip(fits.argmin(0), fits.min(0), strict=True)]


def match_colours(found: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
    """Returns the named colour that each found one is taken for. One that is like none of them is left out."""
    if not (found and named):
        return {}
    ours, theirs = (np.array([ImageColor.getrgb(code) for code in codes]) @ _YCC for codes in (found, named))
    # A line may be paler or richer than the colour that it is named by, but a grey one is never a coloured one.
    hues, richness = theirs[:, 1:], np.linalg.norm(theirs[:, 1:], axis=1)
    share = ours[:, 1:] @ hues.T / np.maximum(richness**2, 1)
    apart = ours[:, None] - theirs
    in_hue = np.linalg.norm(ours[:, None, 1:] - np.clip(share, 0.4, 3)[..., None] * hues, axis=2)
    distances = 0.75 * np.hypot(apart[..., 0], in_hue) + 0.25 * np.linalg.norm(apart, axis=2)
    distances[(share < 0.3) & (richness > SAME)] = np.inf
    limits = np.minimum(distances.min(0) + SAME, _NAMED)
    best = zip(found, distances.argmin(1), distances.min(1), strict=True)
    return {colour: list(named)[index] for colour, index, distance in best if distance <= limits[index]}
