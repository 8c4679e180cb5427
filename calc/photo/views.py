"""Showing a picture to the network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc import model
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.planes import CELL, REACH, STRIDE, darkness_in, planes_of
from inkcalc.strokes import Floats, Ints

FOLDER = model.SHIPPED / "photo"
NETWORK = "finder.onnx"

_PER_CELL = ("cells", "chances", "boxes", "links", "sizes", "relations", "holds")
_CELLS_A_SYMBOL = 34  # at the best size


@cache
def _finder() -> tuple[model.Network, list[str]]:
    return model.Network(FOLDER / NETWORK), model.read_manifest(FOLDER / model.MANIFEST)["classes"]


@dataclass
class PhotoView:
    """What the network says of a picture at one size. Lengths are in the view's pixels, and n counts cells of ink."""

    to_picture: Floats
    """(2, 3): the affine map from the view's pixels to the picture's."""
    darkness: Floats
    """(height, width): the share of the paper's light that each pixel lacks."""
    writing: Floats
    """(height, width): the chance that the middle of a stroke of the writing is here."""
    marks: Floats
    """(height / CELL, width / CELL): the chance of other ink, such as a tick or a blot."""
    cells: Ints
    """(n, 2): row and column, in cells."""
    classes: list[str]
    chances: Floats
    """(n, classes): for the symbol that each cell is part of."""
    boxes: Floats
    """(n, 4): that symbol's left, top, right and bottom."""
    links: Floats
    """(n, LINKS): the chance that each neighbour is part of it too."""
    sizes: Floats
    """(n,): the logarithm of the writing's size over `UNIT`."""
    relations: Floats
    """(n, relations): the chance that the symbol hangs from its parent by each."""
    holds: Floats
    """(n, relations): the chance that another hangs from it by each."""

    @cached_property
    def ink(self) -> Floats:
        """(n,): how surely each cell is on or beside a stroke."""
        return self._most_near_cells(self.writing)

    @property
    def cell_writing(self) -> Floats:
        """`writing` at the size of `marks`: the greatest chance in each cell."""
        return np.asarray(cv2.dilate(self.writing, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL])

    def without(self, mask: NDArray[np.bool_]) -> "PhotoView":
        """With no ink where a mask of the size of `marks` is set."""
        kept = ~mask[tuple(self.cells.T)]
        rows = {name: getattr(self, name)[kept] for name in _PER_CELL}
        return replace(
            self, writing=self.writing * ~mask.repeat(CELL, 0).repeat(CELL, 1), marks=self.marks * ~mask, **rows
        )

    @cached_property
    def cell_darkness(self) -> Floats:
        """(n,): that of the darkest pixel at or beside each cell."""
        return self._most_near_cells(self.darkness)

    def _most_near_cells(self, plane: Floats) -> Floats:
        return np.asarray(cv2.dilate(plane, np.ones((3, 3), np.uint8))[tuple(self.cells.T * CELL)])

    @cached_property
    def weights(self) -> Floats:
        """(n,): what each cell's word counts for."""
        return np.asarray(self.ink * self.chances.max(1) + 1e-6)

    @property
    def _named(self) -> Floats:
        return self.weights**2

    @property
    def worth(self) -> float:
        """About how many symbols are seen and named with no doubt."""
        return float((self._named * np.exp(-np.abs(self.sizes))).sum()) / _CELLS_A_SYMBOL

    @property
    def clarity(self) -> float:
        """From 0 to 1: the share of the ink that is named with no doubt."""
        return float(self._named.sum() / (self.ink.sum() + 1))

    @property
    def size(self) -> float:
        """The logarithm of the writing's size over `UNIT`: the median, by the cells that are named surely."""
        order = np.argsort(self.sizes)
        weights = np.cumsum(self._named[order])
        return float(self.sizes[order[np.searchsorted(weights, weights[-1] / 2)]])

    @property
    def zoom(self) -> float:
        """The view's pixels to one of the picture's."""
        return 1 / math.sqrt(np.linalg.det(self.to_picture[:, :2]))


def view_of(colours: Pixels, zoom: float, tilt: float = 0.0) -> PhotoView:
    """Of dark-on-light colours (height, width, 3), enlarged, and turned back by `tilt` radians."""
    shown = resized(colours, zoom)
    across, down = colours.shape[1] / shown.shape[1], colours.shape[0] / shown.shape[0]
    to_picture = np.array([[across, 0, across / 2], [0, down, down / 2]])
    if tilt:
        shown, back = _turned(shown, tilt)
        to_picture = to_picture @ np.vstack([back, (0, 0, 1)])
    height, width = shown.shape[:2]
    planes = np.pad(planes_of(shown), ((0, -height % STRIDE), (0, -width % STRIDE), (0, 0)))
    network, classes = _finder()
    writing, marks, cells, scores, reaches, links, sizes, relations, holds = network(planes=planes[None])
    boxes = np.tile(cells[:, ::-1] * CELL, 2) + REACH * np.sinh(reaches) * (-1, -1, 1, 1)
    return PhotoView(
        to_picture,
        darkness_in(planes),
        writing,
        marks,
        np.asarray(cells, int),
        classes,
        np.exp(scores),
        boxes,
        links,
        sizes,
        relations,
        holds,
    )


def fused(view: PhotoView, others: Sequence[PhotoView]) -> PhotoView:
    """`view`, with what it says of each cell averaged with what other views of the picture say there."""
    names = ("chances", "boxes", "relations", "holds")
    sums, counts = {name: getattr(view, name).copy() for name in names}, np.ones((len(view.cells), 1), np.float32)
    writing = view.writing.copy()
    for other in others:
        there = cv2.invertAffineTransform(other.to_picture) @ np.vstack([view.to_picture, (0, 0, 1)])
        writing += cv2.warpAffine(
            other.writing, there, writing.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        number = np.full(other.marks.shape, -1)
        number[tuple(other.cells.T)] = np.arange(len(other.cells))
        places = np.rint(moved(view.cells[:, ::-1] * CELL, there)[:, ::-1] / CELL).astype(int)
        theirs = number[tuple(np.clip(places, 0, np.subtract(number.shape, 1)).T)]
        seen, theirs = theirs >= 0, theirs[theirs >= 0]
        back = moved(other.boxes.reshape(-1, 2), cv2.invertAffineTransform(there)).reshape(-1, 4)
        for name in names:
            sums[name][seen] += (back if name == "boxes" else getattr(other, name))[theirs]
        counts[seen] += 1
    return replace(view, writing=writing / (1 + len(others)), **{name: total / counts for name, total in sums.items()})


def moved(points: Floats | Ints, affine: Floats) -> Floats:
    """Points (n, 2) through an affine map (2, 3)."""
    return np.asarray(points @ affine[:, :2].T + affine[:, 2])


def resized(colours: Pixels, zoom: float) -> Pixels:
    """Colours (height, width, 3), `zoom` times as large."""
    size = [max(round(side * zoom), 1) for side in colours.shape[1::-1]]
    while colours.shape[1] >= 4 * size[0] and colours.shape[0] >= 4 * size[1]:  # halving is several times faster
        colours = np.asarray(cv2.resize(colours, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(
        cv2.resize(colours, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC), np.uint8
    )


def _turned(colours: Pixels, tilt: float) -> tuple[Pixels, Floats]:
    """The whole picture turned back by `tilt`, and the affine map (2, 3) from its pixels to the old ones."""
    turn = np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
    old = np.array(colours.shape[1::-1])
    new = np.ceil(np.abs(turn) @ old).astype(int)
    back = np.column_stack([turn, (old - 1 - turn @ (new - 1)) / 2])
    paper = np.median(colours[::4, ::4], (0, 1)).tolist()
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(colours, back, new.tolist(), flags=flags, borderValue=paper), np.uint8), back
