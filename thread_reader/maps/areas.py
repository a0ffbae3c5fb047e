"""Cuts a picture into areas: stretches of even colour, each grown to the middle of the lines around it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from thread_reader.store.maps import Point

Array = NDArray[Any]
# The differences in colour, of 255, that are tried as the least that makes an edge.
_EDGE_STEPS = (12, 20, 32, 50, 80)
# The widths of the gaps in a line that are closed, in turn, where two points would otherwise share an area.
_GAPS = (5, 9, 15)
# A patch is a line or a letter if it is thinner than this share of a usual region.
_THIN = 0.12


@dataclass(frozen=True)
class Areas:
    """`labels` gives each pixel's area, and `nearest` the row and column of the nearest pixel that is on no line.

    `of_points` are the areas that hold the points. `thin` are those of them that are no thicker than a line or a
    letter. `parted` are the points, by index, whose areas were one until a gap in a line was closed.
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
    """The connected patches of a mask of even pixels. Label 0 is for the other pixels."""

    def __init__(self, even: Array, points: Sequence[Point]) -> None:
        self.labels, self.count = ndimage.label(even)
        self.sizes = _counts(self.labels, self.count)
        self._reach = max(8, int(0.12 * np.sqrt(even.size / len(points))))
        self.near_points = [self._main_patch(point) for point in points]

    def _window(self, point: Point) -> tuple[Array, int, int]:
        """Returns the labels around a point, and the point's row and column among them."""
        left, top = (max(0, each - self._reach) for each in point)
        x, y = point
        return self.labels[top : y + self._reach + 1, left : x + self._reach + 1], y - top, x - left

    def _main_patch(self, point: Point) -> int:
        """Returns the patch at a point, or the one around it if the point is on something as small as a letter."""
        window, row, column = self._window(point)
        if (own := int(window[row, column])) and self.sizes[own] > window.size:
            return own
        found, counts = np.unique(window[window > 0], return_counts=True)
        return int(found[counts.argmax()]) if found.size else 0

    def nearest(self, point: Point, allowed: Array) -> int:
        window, row, column = self._window(point)
        rows, columns = np.nonzero(allowed[window])
        if not rows.size:
            return 0
        best = np.argmin((rows - row) ** 2 + (columns - column) ** 2)
        return int(window[rows[best], columns[best]])

    def shared(self, regions: Sequence[str]) -> list[int]:
        """Returns the patches that hold points of several regions."""
        holders = Counter(patch for patch, _ in set(zip(self.near_points, regions, strict=True)))
        return [patch for patch, count in holders.items() if patch and count > 1]

    def score(self, regions: Sequence[str]) -> float:
        """Returns a figure that grows with the size of the patches that one region has to itself."""
        return float(np.sqrt(self.sizes[list(set(self.near_points) - {0, *self.shared(regions)})]).sum())

    def thickness(self) -> Array:
        """Returns twice each patch's size over its outline, which is a line's width and a disc's radius."""
        even = self.labels > 0
        outline = np.bincount(self.labels[even & ~_around(even, np.minimum)], minlength=self.count + 1)
        # Specks in a patch lengthen its outline, so it counts as no longer than twice that of the box around it.
        boxes = ndimage.find_objects(self.labels)
        limits = [0, *(4 * (rows.stop - rows.start + columns.stop - columns.start) for rows, columns in boxes)]
        is_solid = self.sizes > 0.2 * (np.array(limits) / 8) ** 2
        return np.asarray(2 * self.sizes / np.maximum(np.where(is_solid, np.minimum(outline, limits), outline), 1))


def _edge_step(contrast: Array, points: Sequence[Point], regions: Sequence[str]) -> int:
    """Returns the least contrast for an edge at which the picture's grain breaks no regions up, and most stay apart."""
    scores, apart = {}, {}
    for step in _EDGE_STEPS:
        patches = _Patches(contrast < step, points)
        sizes = patches.sizes[list(set(patches.near_points) - {0}) or [0]]
        scores[step], apart[step] = patches.score(regions), np.count_nonzero(sizes > 0.02 * np.median(sizes))
    whole = [step for step in _EDGE_STEPS if scores[step] >= 0.85 * max(scores.values())]
    best = [step for step in whole if apart[step] == max(apart[each] for each in whole)]
    return next(step for step in best if scores[step] >= 0.97 * max(scores[each] for each in best))


def _close_gaps(even: Array, points: Sequence[Point], regions: Sequence[str]) -> tuple[_Patches, list[set[int]]]:
    """Parts the points that share a patch only through narrow gaps. Returns the patches, and who shared one."""
    patches, parted = _Patches(even, points), []
    for gap in _GAPS:
        for patch in patches.shared(regions):
            inside = [index for index, own in enumerate(patches.near_points) if own == patch]
            box = ndimage.find_objects(patches.labels, patch)[-1]
            mask = patches.labels[box] == patch
            moved = [(points[index][0] - box[1].start, points[index][1] - box[0].start) for index in inside]
            pieces = _Patches(ndimage.minimum_filter(mask, gap), [(max(0, x), max(0, y)) for x, y in moved])
            held = set(pieces.near_points)
            if len(held) > 1 and 0 not in held and min(pieces.sizes[list(held)]) > (5 * gap) ** 2:
                even[box][mask] = np.isin(pieces.labels[mask], list(held))
                parted.append(set(inside))
        if not patches.shared(regions):
            break
        patches = _Patches(even, points)
    return patches, parted


def find_areas(pixels: Array, points: Sequence[Point], regions: Sequence[str]) -> Areas:
    """Returns the areas of an RGB picture. `regions` names the region of each point."""
    contrast = _contrast(pixels)
    patches, parted = _close_gaps(contrast < _edge_step(contrast, points, regions), points, regions)
    thickness = patches.thickness()
    usual = float(np.median(thickness[patches.near_points]))
    is_area = (thickness >= _THIN * usual) & (patches.sizes >= (2 * _THIN * usual) ** 2)
    # A point may lie in a tiny region, but a long thin patch is the inside of a thick line.
    may_hold_point = is_area | (patches.sizes < 40 * thickness**2)
    is_area[0] = may_hold_point[0] = False
    held = [patches.nearest(point, may_hold_point) for point in points]
    thin = {patch for patch in held if not is_area[patch]}
    is_area[[patch for patch in held if patch]] = True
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
