"""Cuts a picture into areas: stretches of even colour, each grown to the middle of the lines around it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from thread_reader.errors import UserError
from thread_reader.store.maps import Point

Array = NDArray[Any]
# The differences in colour, of 255, that are tried as the least that makes an edge.
_EDGE_STEPS = (12, 20, 32, 50, 80)
# The widths of the gaps in a line that are closed, in turn, where two points would otherwise share an area.
_GAPS = (5, 9, 15)
# Shares of a usual region's thickness. Under the first a patch may be a letter, and under the second a line.
_LETTER, _LINE = 0.12, 0.3
# Shares of a usual region's size, up to which an area may be the hole in a digit, or the plate under a number.
TINY, DETAIL = 0.01, 0.25
_MOST_AREAS = 10_000


@dataclass(frozen=True)
class Areas:
    """A picture's areas. `labels` gives each pixel's, and `nearest` the place of the nearest pixel on no line.

    `of_points` are the areas that hold the points. `thin` are those of them that are no thicker than a letter.
    `parted` are the points, by index, whose areas were one until a gap in a line was closed.
    """

    labels: Array
    nearest: Array
    sizes: Array
    of_points: Sequence[int]
    thin: set[int]
    parted: Sequence[set[int]]


def _counts(labels: Array, most: int) -> Array:
    """Counts each label's pixels, a slice at a time, since `bincount` copies its input into a wider type."""
    parts = np.array_split(labels.ravel(), 16)
    return np.asarray(sum(np.bincount(part, minlength=most + 1) for part in parts))


def _around(pixels: Array, pick: np.ufunc) -> Array:
    """Returns the least or the greatest value of the nine around each pixel."""
    padded = np.pad(pixels, 1, mode="edge")
    rows = pick(pick(padded[:-2], padded[1:-1]), padded[2:])
    return np.asarray(pick(pick(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))


def _contrast(pixels: Array) -> Array:
    """Returns how much the colour changes around each pixel, in the channel where it changes most."""
    channels = (np.ascontiguousarray(pixels[..., channel]) for channel in range(3))
    return np.asarray(np.max([_around(each, np.maximum) - _around(each, np.minimum) for each in channels], axis=0))


class _Patches:
    """The connected patches of a mask of even pixels. Label 0 is for the other pixels.

    The `largest`, as many as there are points, stand for the usual region.
    """

    def __init__(self, even: Array, points: Sequence[Point]) -> None:
        self.labels, self.count = ndimage.label(even)
        self.sizes = _counts(self.labels, self.count)
        self.largest = 1 + np.argsort(self.sizes[1:])[-len(points) :] if self.count else [0]
        self._reach = max(8, int(0.3 * np.sqrt(even.size / len(points))))
        self._usual = median_low(self.sizes[self.largest])
        self._points = points

    def at_points(self, least: float) -> list[int]:
        """Returns the patch at each point. One that is under this share of a usual region's size is passed over."""
        allowed = self.sizes > least * self._usual
        return [self._nearest(point, allowed) for point in self._points]

    def _nearest(self, point: Point, allowed: Array) -> int:
        """Returns the allowed patch that is nearest to a point. With none near, it is 0."""
        (x, y), (left, top) = point, (max(0, each - self._reach) for each in point)
        if (own := int(self.labels[y, x])) and allowed[own]:
            return own
        window = self.labels[top : y + self._reach + 1, left : x + self._reach + 1]
        rows, columns = np.nonzero(window * allowed[window])
        if not rows.size:
            return 0
        best = np.argmin((top + rows - y) ** 2 + (left + columns - x) ** 2)
        return int(window[rows[best], columns[best]])

    def thickness(self) -> Array:
        """Returns twice each patch's size over its outline, which is a line's width and a disc's radius."""
        even = self.labels > 0
        outline = np.bincount(self.labels[even & ~_around(even, np.minimum)], minlength=self.count + 1)
        # Specks in a patch lengthen its outline, so it counts as no longer than twice that of the box around it.
        boxes = ndimage.find_objects(self.labels)
        limits = [0, *(4 * (rows.stop - rows.start + columns.stop - columns.start) for rows, columns in boxes)]
        is_solid = self.sizes > 0.2 * (np.array(limits) / 8) ** 2
        return np.asarray(2 * self.sizes / np.maximum(np.where(is_solid, np.minimum(outline, limits), outline), 1))


def _shared(held: Sequence[int], regions: Sequence[str]) -> list[int]:
    """Returns the patches that hold points of several regions."""
    holders = Counter(patch for patch, _ in set(zip(held, regions, strict=True)))
    return [patch for patch, count in holders.items() if patch and count > 1]


def _edge_step(contrast: Array, points: Sequence[Point], regions: Sequence[str]) -> int:
    """Returns the least contrast for an edge at which the picture's grain breaks no regions up, and most stay apart."""
    scores, apart = {}, {}
    for step in _EDGE_STEPS:
        patches = _Patches(contrast < step, points)
        held = patches.at_points(DETAIL)
        scores[step] = np.sqrt(patches.sizes[list(set(held) - {0, *_shared(held, regions)})]).sum()
        apart[step] = len(set(held) - {0})
    whole = [step for step in _EDGE_STEPS if scores[step] >= 0.9 * max(scores.values())]
    best = [step for step in whole if apart[step] == max(apart[each] for each in whole)]
    return next(step for step in best if scores[step] >= 0.97 * max(scores[each] for each in best))


def _within(place: int, span: slice) -> int:
    """Returns the nearest place in a span, counted from its start."""
    return int(np.clip(place, span.start, span.stop - 1) - span.start)


def _close_gaps(even: Array, points: Sequence[Point], regions: Sequence[str]) -> tuple[_Patches, list[set[int]]]:
    """Parts the points that share a patch only through narrow gaps. Returns the patches, and who shared one."""
    patches, parted = _Patches(even, points), list[set[int]]()
    for gap in _GAPS:
        held = patches.at_points(TINY)
        if not (shared := _shared(held, regions)):
            break
        boxes = ndimage.find_objects(patches.labels)
        for patch in shared:
            inside, (rows, columns) = [index for index, own in enumerate(held) if own == patch], boxes[patch - 1]
            mask = patches.labels[rows, columns] == patch
            moved = [(_within(points[index][0], columns), _within(points[index][1], rows)) for index in inside]
            pieces = _Patches(ndimage.minimum_filter(mask, gap), moved)
            own = list(set(pieces.at_points(TINY)))
            if len(own) > 1 and 0 not in own and min(pieces.sizes[own]) > (5 * gap) ** 2:
                even[rows, columns][mask] = pieces.labels[mask] > 0
                parted.append(set(inside))
        patches = _Patches(even, points)
    return patches, parted


def find_areas(pixels: Array, points: Sequence[Point], regions: Sequence[str]) -> Areas:
    """Returns the areas of an RGB picture. `regions` names the region of each point."""
    contrast = _contrast(pixels)
    patches, parted = _close_gaps(contrast < _edge_step(contrast, points, regions), points, regions)
    thickness = patches.thickness()
    usual = float(median_low(thickness[patches.largest]))
    is_area, held = thickness >= _LINE * usual, patches.at_points(0)
    is_area[0], thin = False, {patch for patch in held if thickness[patch] < _LETTER * usual}
    is_area[[patch for patch in held if patch]] = True
    if is_area.sum() > _MOST_AREAS:
        raise UserError("The picture is too mottled to find regions in; use a copy with plain fills and clear lines.")
    numbers = (np.cumsum(is_area) * is_area).astype(np.int32)
    labels = numbers[patches.labels]
    del patches, contrast
    # What is uneven over a wide stretch, such as a hatched sea, is an area too and no line.
    rough, count = ndimage.label(ndimage.minimum_filter(labels == 0, max(25, int(usual / 2))))
    np.add(rough, numbers.max(), out=labels, where=rough > 0)
    del rough
    nearest = ndimage.distance_transform_edt(labels == 0, return_distances=False, return_indices=True)
    for rows in np.array_split(np.arange(len(labels)), 16):
        labels[rows] = labels[nearest[0, rows], nearest[1, rows]]
    of_points = [int(numbers[patch] or labels[y, x]) for patch, (x, y) in zip(held, points, strict=True)]
    sizes = _counts(labels, int(numbers.max()) + count)
    return Areas(labels, nearest, sizes, of_points, {int(numbers[patch]) for patch in thin if patch}, parted)
