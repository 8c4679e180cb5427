"""Telling writing from the other marks in a picture: a desk's grain, the sheet's edge, specks."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import Pixels
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats

NO_WRITING = "no writing was found in this picture"

_MOST_PIECES = 6_000


@dataclass
class Pieces:
    """The connected pieces of a mask. Piece 0 is the paper."""

    labels: NDArray[Any]
    boxes: NDArray[Any]
    areas: NDArray[Any]
    peaks: Floats

    @classmethod
    def of(cls, mask: NDArray[np.bool_], darkness: Floats) -> "Pieces":
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        owners, values = labels[mask], darkness[mask]
        # A mean that leans towards the darkest pixels, but does not follow a single one.
        peaks = np.bincount(owners, values**3, count) / np.maximum(np.bincount(owners, values**2, count), 1e-9)
        areas = stats[:, 4] * (np.arange(count) > 0)
        return cls(labels, np.concatenate([stats[:, :2], stats[:, :2] + stats[:, 2:4]], 1), areas, peaks)

    @property
    def sizes(self) -> Floats:
        return np.asarray((self.boxes[:, 2:] - self.boxes[:, :2]).max(1))

    def at_rim(self) -> NDArray[np.bool_]:
        return np.asarray(
            (self.boxes[:, :2] <= 1).any(1) | (self.boxes[:, 2:] >= np.array(self.labels.shape[::-1]) - 1).any(1)
        )

    def typical(self, values: Floats, chosen: NDArray[np.bool_]) -> float:
        """The median of `values`, with dark and large pieces counting for more."""
        order = np.flatnonzero(chosen)[np.argsort(values[chosen])]
        weight = np.cumsum((np.sqrt(self.areas) * self.peaks**2 * np.minimum(self.sizes, 30))[order])
        return float(values[order[np.searchsorted(weight, weight[-1] / 2)]])


def square(side: int) -> Pixels:
    return np.ones((side | 1, side | 1), np.uint8)


def on_paper(pieces: Pieces, chosen: NDArray[np.bool_], grey: Pixels, paper: Pixels, pen: float) -> NDArray[np.bool_]:
    """The chosen pieces that have plain paper around them, unlike the grain of a desk or the edge of a sheet."""
    if chosen.sum() > _MOST_PIECES:
        raise InkcalcError(NO_WRITING)
    kept, brightest = chosen.copy(), float(np.percentile(paper[::8, ::8], 90))
    for piece in np.flatnonzero(chosen):
        left, top, right, bottom = pieces.boxes[piece].tolist()
        margin, step = round(3 * pen) + 6, 1 + max(right - left, bottom - top) // 40
        window = np.s_[max(top - margin, 0) : bottom + margin : step, max(left - margin, 0) : right + margin : step]
        sheet = np.sort(paper[window], None)
        dim, usual = float(sheet[len(sheet) // 10]), float(sheet[len(sheet) // 2])
        shade = np.sort((paper[window] - grey[window]) / np.maximum(paper[window], 1), None)
        calm = shade[len(shade) * 2 // 5] < 0.22 * pieces.peaks[piece] + 0.02
        kept[piece] = calm and usual > 0.3 * brightest and dim > 0.55 * usual
    return kept


def with_the_writing(pieces: Pieces, kept: NDArray[np.bool_], unit: float, pen: float) -> NDArray[np.bool_]:
    """Without what runs out of the frame, and without specks and marks far from any symbol."""
    sizes, rim = pieces.sizes, pieces.at_rim()
    symbols = kept & (sizes > 0.45 * unit) & (sizes < 6 * unit)
    rim &= (symbols & rim).sum() < 0.4 * symbols.sum()  # in a tight crop, touching the frame means nothing
    core = symbols & ~rim
    if not core.any():
        raise InkcalcError(NO_WRITING)
    listed = np.flatnonzero(kept)

    def distances(to: NDArray[np.bool_]) -> Floats:
        """(across, down) in units from each kept piece to each of `to`; infinite to itself."""
        own, other = pieces.boxes[listed, None].astype(np.float32), pieces.boxes[to].astype(np.float32)
        apart = np.maximum(np.maximum(own[..., :2] - other[:, 2:], other[:, :2] - own[..., 2:]), 0) / np.float32(unit)
        apart[listed[:, None] == np.flatnonzero(to)] = np.inf
        return np.asarray(apart)

    apart = distances(core)
    in_a_row = ((apart[..., 0] < 6) & (apart[..., 1] < 0.4)).any(1)
    nearest = apart.max(2).min(1)
    width, height = (pieces.boxes[listed, 2:] - pieces.boxes[listed, :2]).T
    thick = pieces.areas[listed] > np.maximum(0.6 * width * height, 4 * pen * sizes[listed])
    good = np.where(
        sizes[listed] < 0.25 * unit, nearest < 0.7, in_a_row | (nearest < 1.5) | (core.sum() <= 2) & core[listed]
    )
    dots = kept & (sizes < 0.25 * unit)
    if 2 < dots.sum() < 200:  # an ellipsis reaches further from its neighbours than one dot may
        beside = distances(dots)
        good |= dots[listed] & (nearest < 3) & (((beside[..., 0] < 1.8) & (beside[..., 1] < 0.15)).sum(1) >= 2)
    good |= core[listed] & (nearest < 3)
    close, lower = (apart[..., 0] == 0) & (apart[..., 1] < 1), pieces.boxes[core, 1] > pieces.boxes[listed, 1, None]
    between = (close & lower).any(1) & (close & ~lower).any(1)  # a fraction bar
    good &= ~(rim[listed] & ~core[listed]) | (
        (in_a_row | (nearest < 0.6) | between) & (height < 3 * unit) & (sizes[listed] > 0.25 * unit)
    )
    kept = kept.copy()
    kept[listed] = good & ~(thick & (sizes[listed] > 0.5 * unit))
    if not kept.any():
        raise InkcalcError(NO_WRITING)
    return kept


def without_islands(pieces: Pieces, kept: NDArray[np.bool_], paper: Pixels, unit: float) -> NDArray[np.bool_]:
    """Without small clusters apart from the writing that lie by the sheet's edge, or hold nothing like a symbol."""
    step = max(round(unit / 6), 1)
    cell = step / unit
    boxes = (pieces.boxes // step).tolist()
    cover = np.zeros(paper[::step, ::step].shape, np.uint8)
    for piece in np.flatnonzero(kept):
        cv2.rectangle(cover, boxes[piece][:2], boxes[piece][2:], (1,), -1)
    _, clusters = cv2.connectedComponents(cv2.dilate(cover, np.ones((round(0.8 / cell), round(1.6 / cell)), np.uint8)))
    owner = clusters[tuple((pieces.boxes[:, 1::-1] // step).T)] * kept
    ink = np.bincount(owner, np.minimum(pieces.sizes, 1.5 * unit) * kept)
    light, reach = cv2.blur(paper, (step, step))[::step, ::step], square(round(0.7 / cell))
    edges = cv2.erode(light, reach) < 0.72 * cv2.dilate(light, reach)
    foreign = ~kept & (pieces.sizes > unit) & (pieces.areas > 0) & (pieces.peaks > 0.4 * np.median(pieces.peaks[kept]))
    trouble = edges | foreign[pieces.labels[::step, ::step]]
    troubled = np.bincount(clusters[trouble], minlength=len(ink))[: len(ink)] > 0
    lone = np.bincount(owner, kept & (pieces.boxes[:, 3] - pieces.boxes[:, 1] > 0.6 * unit)) == 0
    # A minus or an equals sign can stand well apart, but it is level with the rest of its line.
    lone &= np.bincount(owner, kept & _level_with(pieces.boxes, kept & ~lone[owner])) == 0
    return np.asarray(kept & ~((troubled | lone) & (ink < 0.3 * ink.max()) & (ink < 5 * unit))[owner])


def _level_with(boxes: NDArray[Any], others: NDArray[np.bool_]) -> NDArray[np.bool_]:
    rows = np.zeros(int(boxes[:, 3].max()) + 1, bool)
    for _, top, _, bottom in boxes[others].tolist():
        rows[max(top - (bottom - top) // 2, 0) : bottom + (bottom - top) // 2] = True
    return np.asarray(rows[(boxes[:, 1] + boxes[:, 3]) // 2])
