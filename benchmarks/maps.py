"""Makes up the picture of a map whose borders are known: uneven cells, numbered, with coloured lines between them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

LEGEND = {"#4aa8e8": "river", "#2f8f3a": "hill", "#c8281e": "mountain", "#202020": "arctic"}
_PLAIN = "#787878"
_FILLS = ("#e9e4cf", "#cfe3bd", "#e0cdb4", "#f2f2ee")


@dataclass(frozen=True)
class MadeUpMap:
    """`borders` has the kind of each border, and how many pixels long it is."""

    image: Image.Image
    points: dict[str, tuple[int, int]]
    borders: dict[tuple[str, str], tuple[str, int]]

    def save(self, folder: Path, name: str = "map.png") -> list[str]:
        """Writes the picture and its points, and returns the words that import them."""
        self.image.save(folder / name)
        rows = "".join(f"{region},{x},{y}\n" for region, (x, y) in self.points.items())
        (folder / "points.csv").write_text(f"Region,X,Y\n{rows}", "utf-8")
        legend = [f"--border={colour}={kind}" for colour, kind in LEGEND.items()]
        return ["map", "import", str(folder / name), "--points", str(folder / "points.csv"), *legend]


def made_up_map(columns: int, rows: int, cell: int, line: int = 4, seed: int = 1) -> MadeUpMap:
    """Returns a map of regions about `cell` pixels across, numbered row by row, with lines `line` pixels wide."""
    chance, count = np.random.default_rng(seed), columns * rows
    grid = np.indices((rows, columns)).reshape(2, -1)
    ys, xs = ((grid + 0.5 + chance.uniform(-0.25, 0.25, grid.shape)) * cell).astype(int)
    cells = np.zeros((rows * cell, columns * cell), np.int32)
    cells[ys, xs] = np.arange(1, count + 1)
    cells = cells[tuple(ndimage.distance_transform_edt(cells == 0, return_distances=False, return_indices=True))]
    low, high = ndimage.minimum_filter(cells, line + 1), ndimage.maximum_filter(cells, line + 1)
    colours = [*LEGEND, *[_PLAIN] * len(LEGEND)]
    kinds = chance.integers(len(colours), size=(count + 1, count + 1), dtype=np.uint8)
    fills = chance.integers(len(_FILLS), size=count + 1, dtype=np.uint8) + len(colours)
    image = Image.fromarray(np.where(low == high, fills[cells], kinds[low, high]))
    image.putpalette(bytes.fromhex("".join(colour[1:] for colour in (*colours, *_FILLS))))
    image = image.convert("RGB")
    points = {str(number): (int(x), int(y)) for number, (x, y) in enumerate(zip(xs, ys, strict=True), 1)}
    for region, point in points.items():
        ImageDraw.Draw(image).text(point, region, "black", anchor="mm", font_size=cell // 5)
    sides = ((cells[:, 1:], cells[:, :-1]), (cells[1:], cells[:-1]))
    steps = np.hstack([np.sort([one[one != other], other[one != other]], axis=0) for one, other in sides])
    pairs, lengths = np.unique(steps, axis=1, return_counts=True)
    borders = {
        (str(one), str(other)): (LEGEND.get(colours[kinds[one, other]], ""), int(length))
        for (one, other), length in zip(pairs.T, lengths, strict=True)
    }
    return MadeUpMap(image, points, borders)
