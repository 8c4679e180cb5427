"""Gathering cells of ink into symbols.

Each cell claims a box for its symbol. Cells are gathered so that the boxes round them bear those claims out.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkcalc import limits
from inkcalc.calc.photo.planes import CELL, LINKS
from inkcalc.calc.photo.views import PhotoView
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Ints, bounds

# These were chosen on pupils' photos.
_PLAY = 2.5  # pixels added round a box before it is compared, as a point or a bar has no area
_LINKED = 0.9  # neighbouring cells are one piece if the network is this sure of it...
_AGREED = 0.7  # ...and their claims overlap by this much
_SURE_INK = 0.62  # a piece has at least one cell that is this surely writing
_SAME = 0.5  # pieces whose claims overlap by this much are one symbol, with no more ado
_NEAR = 0.1  # and those under this never are
_KINDRED, _USUAL_LIKENESS = 0.8, 0.4  # what it counts for that two parts' names are more alike than this
_WHOLE = 0.65  # a symbol's ink bears out its claim at least this well; anything less is a scrap
_LIGHT, _KIN = 6.0, 0.65  # a scrap whose cells weigh more than this joins only a symbol whose name is this like its own
_LEAST_SCRAP = 4.0  # the weight of cells at which a scrap that belongs to nothing is read all the same
_MOST_PIECES = 20 * limits.STROKES


@dataclass
class Part:
    """Some cells, by their numbers in the view, and what they say together."""

    cells: Ints
    weights: Floats
    """(cells,): what each one's word counts for."""
    claimed: Floats
    """The box that they say their symbol has."""
    spanned: Floats
    """The box round the cells themselves."""
    name: Floats
    """(classes,): the roots of their chances, so that the product of two names is 1 where they agree."""

    @classmethod
    def of(cls, view: PhotoView, cells: Ints) -> "Part":
        weights, places = view.weights[cells], view.cells[cells, ::-1] * CELL
        spanned = np.concatenate([places.min(0), places.max(0)])
        shares = weights / weights.sum()
        return cls(cells, weights, shares @ view.boxes[cells], spanned, np.sqrt(shares @ view.chances[cells]))

    def mean(self, values: Floats) -> Floats:
        """From a row for each of the view's cells to one row."""
        return np.asarray(self.weights @ values[self.cells] / self.weights.sum())


def parts_of(view: PhotoView) -> list[Part]:
    """The symbols, from left to right."""
    pieces = _pieces(view)
    if len(pieces) > _MOST_PIECES:
        raise InkcalcError(f"more than {limits.STROKES:,} strokes")
    if not pieces:
        return []
    parts = _without_scraps(view, _merged(view, _alike(view, pieces)))
    return sorted(parts, key=lambda part: part.spanned[0])


def overlap(one: Floats, other: Floats) -> Floats:
    """Intersection over union, of boxes (..., 4)."""

    def area(low: Floats, high: Floats) -> Floats:
        sides = np.maximum(high - low + 2 * _PLAY, 0)
        return np.asarray(sides[..., 0] * sides[..., 1])

    shared = area(np.maximum(one[..., :2], other[..., :2]), np.minimum(one[..., 2:], other[..., 2:]))
    return shared / (area(one[..., :2], one[..., 2:]) + area(other[..., :2], other[..., 2:]) - shared + 1e-6)


def _pieces(view: PhotoView) -> list[Part]:
    """Runs of cells that are beyond doubt of one symbol."""
    rows, columns = view.cells.T
    number = np.full(np.add(view.marks.shape, 1), -1)
    number[rows, columns] = np.arange(len(rows))
    # Cells stand at the even places of this grid, and the links between them at the odd ones.
    grid = np.zeros(np.multiply(view.marks.shape, 2), np.uint8)
    grid[2 * rows, 2 * columns] = 1
    for down, across in ((0, 1), (1, 0)):
        beside = number[rows + down, columns + across]
        linked = (beside >= 0) & (view.links[:, LINKS.index((down, across))] > _LINKED)
        grid[2 * rows + down, 2 * columns + across] = linked & (overlap(view.boxes, view.boxes[beside]) > _AGREED)
    piece = cv2.connectedComponents(grid, connectivity=4)[1][2 * rows, 2 * columns]
    order = np.argsort(piece, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(piece[order])) + 1)
    return [Part.of(view, cells) for cells in runs if len(cells) and view.ink[cells].max() > _SURE_INK]


def _joined(view: PhotoView, *parts: Part) -> Part:
    return parts[0] if len(parts) == 1 else Part.of(view, np.concatenate([part.cells for part in parts]))


def _alike(view: PhotoView, pieces: list[Part]) -> list[Part]:
    """Each piece, heaviest first, takes in the lighter ones that claim much the same box."""
    pieces = sorted(pieces, key=lambda piece: -piece.weights.sum())
    claims, free, parts = np.array([piece.claimed for piece in pieces]), np.ones(len(pieces), bool), []
    for at, piece in enumerate(pieces):
        if free[at]:
            others = np.flatnonzero(free & (overlap(piece.claimed, claims) > _SAME))
            free[others] = False
            parts.append(_joined(view, piece, *(pieces[other] for other in others if other != at)))
    return parts


def _fit(view: PhotoView, part: Part) -> float:
    """The weight of the cells, each by how well the part bears out its claim."""
    return float(part.weights @ overlap(view.boxes[part.cells], part.spanned))


def _merged(view: PhotoView, parts: list[Part]) -> list[Part]:
    """Merge pairs of parts, best first, while the claims fit them better together than apart."""
    alive = dict(enumerate(parts))
    fits = [_fit(view, part) for part in parts]
    claims = np.array([part.claimed for part in parts])
    gains: dict[tuple[int, int], float] = {}

    def weigh(one: int, others: Ints) -> None:
        for other in others[overlap(claims[one], claims[others]) > _NEAR].tolist():
            liking = _KINDRED * (alive[one].name @ alive[other].name - _USUAL_LIKENESS)
            lighter = min(alive[one].weights.sum(), alive[other].weights.sum())
            gain = _fit(view, _joined(view, alive[one], alive[other])) - fits[one] - fits[other] + liking * lighter
            if gain > 0:
                gains[one, other] = gain

    for one in range(len(parts)):
        weigh(one, np.arange(one))
    while gains:
        kept, gone = max(gains, key=gains.__getitem__)
        gains = {pair: gain for pair, gain in gains.items() if kept not in pair and gone not in pair}
        alive[kept] = _joined(view, alive[kept], alive.pop(gone))
        fits[kept], claims[kept] = _fit(view, alive[kept]), alive[kept].claimed
        weigh(kept, np.array([other for other in alive if other != kept], int))
    return list(alive.values())


def _without_scraps(view: PhotoView, parts: list[Part]) -> list[Part]:
    """A part that is far less than it claims joins one of like name. Failing that, a light one joins any, or goes."""
    parts = sorted(parts, key=lambda part: part.weights.sum())
    spans, names = np.array([part.spanned for part in parts]), np.array([part.name for part in parts])
    alive = np.ones(len(parts), bool)
    for at, part in enumerate(parts):
        both = bounds([part.claimed.reshape(2, 2), part.spanned.reshape(2, 2)])  # a point is more than it claims
        if overlap(both, part.spanned) > _WHOLE:
            continue
        alive[at] = False
        near = overlap(part.claimed, spans) * alive
        if part.weights.sum() > _LIGHT:
            near *= names @ part.name > _KIN
        host = int(near.argmax())
        if near[host] > _NEAR:
            parts[host] = _joined(view, parts[host], part)
            spans[host] = parts[host].spanned
        else:
            alive[at] = part.weights.sum() > _LEAST_SCRAP
    return [part for part, is_alive in zip(parts, alive, strict=True) if is_alive]
