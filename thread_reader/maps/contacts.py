"""Measures where two areas of a picture meet: for how long, and across what line."""

from dataclasses import dataclass

import numpy as np

from thread_reader.maps.areas import Array
from thread_reader.store.maps import Point

# How many places along a contact are looked at, and how many pixels across it at each.
_ALONG, _ACROSS = 48, 32
# The two ends of a line differ in colour from this distance, of 441.
_OTHER_COLOUR = 90


@dataclass(frozen=True)
class Contact:
    """Where two areas meet. `width` is the distance between their even parts, and `middle` is a point on the way.

    `line` is the colour between them that is least like theirs, and `sides` are their own two colours there. `relief`
    is how far the line's colour is from any blend of those, so it is small where no line is drawn.
    """

    length: float
    width: float
    middle: Point
    line: Array
    sides: Array
    relief: float
    changes_colour: bool


def _measure(pixels: Array, nearest: Array, steps: Array) -> Contact:
    """Measures a contact from its steps. Each has the row and column of a pixel on one side, and then on the other."""
    down = int(np.count_nonzero(steps[:, 0] != steps[:, 2]))
    length = float(np.hypot(down, len(steps) - down))
    steps = steps[np.lexsort((steps[:, 0], steps[:, 1]) if 2 * down > len(steps) else (steps[:, 1], steps[:, 0]))]
    # Other lines join at the ends.
    steps = steps[np.linspace(0.2 * len(steps), 0.8 * len(steps), min(_ALONG, len(steps))).astype(int)]
    starts, ends = (nearest[:, steps[:, side], steps[:, side + 1]].T for side in (0, 2))
    places = np.rint(np.linspace(starts, ends, _ACROSS, axis=1)).astype(int)
    colours = pixels[places[..., 0], places[..., 1]].astype(float)
    offsets, span = colours - colours[:, :1], colours[:, -1:] - colours[:, :1]
    blend = np.clip((offsets * span).sum(2, keepdims=True) / np.maximum((span**2).sum(2, keepdims=True), 1), 0, 1)
    reliefs = np.linalg.norm(offsets - blend * span, axis=2)
    lines, relief = colours[np.arange(len(steps)), reliefs.argmax(1)], reliefs.max(1)
    start, end = (np.median(lines[part], axis=0) for part in (np.s_[: -(-len(lines) // 4)], np.s_[-len(lines) // 4 :]))
    y, x = steps[len(steps) // 2, :2]
    return Contact(
        length,
        float(np.median(np.linalg.norm(ends - starts, axis=1))),
        (int(x), int(y)),
        np.median(lines, axis=0),
        np.median(colours[:, [0, -1]], axis=0),
        float(np.median(relief)),
        bool(np.linalg.norm(start - end) > _OTHER_COLOUR),
    )


def find_contacts(pixels: Array, labels: Array, nearest: Array) -> dict[tuple[int, int], Contact]:
    """Returns the contact of each two labels that touch, with the lesser label first."""
    across, down = np.argwhere(labels[:, :-1] != labels[:, 1:]), np.argwhere(labels[:-1] != labels[1:])
    steps = np.vstack([np.hstack([across, np.add(across, (0, 1))]), np.hstack([down, np.add(down, (1, 0))])])
    pairs = np.column_stack([labels[steps[:, 0], steps[:, 1]], labels[steps[:, 2], steps[:, 3]]]).astype(np.int64)
    turned = pairs[:, 0] > pairs[:, 1]
    steps[turned], pairs[turned] = steps[turned][:, [2, 3, 0, 1]], pairs[turned][:, ::-1]
    order = np.argsort(keys := pairs[:, 0] << 32 | pairs[:, 1], kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if order.size else []
    return {(int(pairs[own[0], 0]), int(pairs[own[0], 1])): _measure(pixels, nearest, steps[own]) for own in groups}
