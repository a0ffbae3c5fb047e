"""A plain diagram of the regions and their borders, for a game that has no picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from reports.maps import MapView
from thread_reader.maps.drawing.inks import BLANK, LINE, border_colours
from thread_reader.maps.drawing.layout import Layout

# The length of a border's line, and the most that the diagram may measure, in pixels.
_STEP, _LARGEST = 190, 2400
_BENDS = (0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.45, -0.45)
_PASSES = 60


def _positions(count: int, links: list[tuple[int, int]]) -> NDArray[np.float64]:
    """Returns points whose distances are close to the number of borders between them, and at least about 1.

    This is stress majorization from a start by classical scaling, after which crowded points are pushed apart.
    """
    joined = np.zeros((count, count))
    for pair in links:
        joined[pair] = 1
    wanted = shortest_path(joined, directed=False)
    wanted[np.isinf(wanted)] = max(wanted[np.isfinite(wanted)].max() * 0.6 + 1, count**0.5 / 2)
    squares = wanted**2 - (wanted**2).mean(axis=0)
    sizes, axes = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    # Regions with the same neighbours would start on one point, and never part.
    points = np.random.default_rng(0).normal(0, 0.05, (count, 2))
    if count > 1:
        points += axes[:, :-3:-1] * np.sqrt(np.abs(sizes[:-3:-1]))
    weights = np.where(wanted > 0, 1 / np.maximum(wanted, 1) ** 2, 0)
    solver = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(_PASSES):
        pull = weights * wanted / np.maximum(cdist(points, points), 1e-6)
        points = solver @ (pull.sum(axis=1, keepdims=True) * points - pull @ points)
    for _ in range(_PASSES):
        apart = np.maximum(cdist(points, points), 1e-6)
        push = np.maximum(1 - apart, 0) / apart * (wanted > 0)
        points += (push.sum(axis=1, keepdims=True) * points - push @ points) / 3
    return np.asarray(points - points.min(axis=0))


def _route(centres: NDArray[np.float64], one: int, other: int, clearance: float) -> NDArray[np.float64]:
    """Returns the line between two regions, bent as little as will keep it from passing under a third."""
    start, way, others = centres[one], centres[other] - centres[one], np.delete(centres, (one, other), axis=0)
    along = np.linspace(0, 1, 25)[:, None]
    lines: list[NDArray[np.float64]] = [
        start + along * way + 4 * along * (1 - along) * bend * way[::-1] * (1, -1) for bend in _BENDS
    ]
    return max(lines, key=lambda line: np.linalg.norm(line[:, None] - others, axis=2).min(initial=clearance))


def diagram_layout(view: MapView) -> Layout:
    """Returns a disc for each region, on a backdrop with a line for each border."""
    places = {name: index for index, name in enumerate(view.regions)}
    points = _positions(len(places), [(places[one], places[other]) for one, other in view.borders])
    step = min(_STEP, _LARGEST / (points.max() + 1.5))
    extent = points.max(axis=0) * step
    size = max(1000, round(extent[0] + 1.5 * step)), round(extent[1] + 1.5 * step)
    centres, radius = points * step + (size - extent) / 2, step / 3
    # Pillow's lines have hard edges, which drawing them at twice the size softens.
    backdrop, colours = Image.new("RGB", (2 * size[0], 2 * size[1]), BLANK), border_colours(view)
    for (one, other), kind in view.borders.items():
        line = 2 * _route(centres, places[one], places[other], 1.25 * radius)
        ImageDraw.Draw(backdrop).line(line.ravel().tolist(), colours.get(kind, LINE), 14 if kind else 6, "curve")
    discs = Image.new("I", size)
    for number, (x, y) in enumerate(centres, 1):
        ImageDraw.Draw(discs).circle((x, y), radius, number)
    return Layout(np.asarray(discs).astype(np.uint16), backdrop.reduce(2))
