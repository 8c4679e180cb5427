"""Telling writing from the other marks in a picture: a desk's grain, the sheet's edge, specks.

`chosen` and `kept` are masks of shape (pieces,); pictures are (height, width). `pen` is the pen's width and `unit`
a symbol's size, in pixels. The sizes below are in units.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.pieces import Mask, Pieces, square
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats

NO_WRITING = "no writing was found in this picture"
SPECK = 0.25
"""A smaller piece is a dot or dirt."""

# The paper round a piece
_MOST_PIECES = 6_000  # more is a texture, and slow to go through
_MARGIN_PENS, _MARGIN_PIXELS = 3, 6  # how far round it is looked at: past the blur of its own edge
_SAMPLES = 40  # pixels looked at along a piece; more change nothing
_CALM_PART, _CALM = 0.22, 0.02  # blank paper is lighter than this share of the piece's darkness, and this much more
_DIMMEST_PAPER = 0.3  # as a share of the brightest; darker is desk
_EVEN = 0.55  # the dimmest tenth against the median; less, and an edge runs by

# A piece and its neighbours
_SYMBOL_SIZES = (0.45, 6)  # from a small letter to a long fraction bar
_TIGHT_CROP = 0.4  # with this share of the symbols touching the frame, touching it means nothing
_ROW = (6, 0.4)  # across and down to a symbol of the same line
_DOT_REACH, _MARK_REACH, _SYMBOL_REACH = 0.7, 1.5, 3  # the larger a piece, the further from a symbol it may stand
_ELLIPSIS = (1.8, 0.15)  # across and down to its other dots
_MOST_DOTS = 200  # more is dotted paper
_RIM_REACH, _RIM_HEIGHT = 0.6, 3  # what touches the frame must be this close, and no taller than a bracket
_BLOT_FILL, _BLOT_PENS, _BLOT_SIZE = 0.6, 4, 0.5  # it fills its box, is thicker than a stroke, and larger than a dot

# Clusters apart from the writing
_CELLS = 6  # to the unit, in the map of clusters
_LINKED = (0.8, 1.6)  # pieces this close, down and across, are one cluster
_MOST_INK = 1.5  # that one piece counts for, so that a long edge is not much writing
_EDGE_REACH, _EDGE_STEP = 0.7, 0.72  # the light falls to this share within this reach at the sheet's edge
_FOREIGN_DARKNESS = 0.4  # as a share of the writing's: a rejected piece this dark is an object
_DIGIT_HEIGHT = 0.6  # a cluster with nothing this tall holds no digit or letter
_ISLAND_SHARE, _ISLAND_INK = 0.3, 5  # a cluster with more of the largest one's ink, or more in all, is writing


def paper_white(paper: Pixels) -> float:
    """The brightness of well-lit paper, leaving out glints."""
    return float(np.percentile(paper[::8, ::8], 90))


def on_paper(pieces: Pieces, chosen: Mask, grey: Pixels, paper: Pixels, pen: float) -> Mask:
    """The chosen pieces that have plain paper around them, unlike the grain of a desk or the edge of a sheet."""
    if chosen.sum() > _MOST_PIECES:
        raise InkcalcError(NO_WRITING)
    kept, white, margin = chosen.copy(), paper_white(paper), round(_MARGIN_PENS * pen) + _MARGIN_PIXELS
    for piece in np.flatnonzero(chosen):
        left, top, right, bottom = pieces.boxes[piece].tolist()
        step = 1 + max(right - left, bottom - top) // _SAMPLES
        window = np.s_[max(top - margin, 0) : bottom + margin : step, max(left - margin, 0) : right + margin : step]
        sheet = np.sort(paper[window], None)
        dim, usual = float(sheet[len(sheet) // 10]), float(sheet[len(sheet) // 2])
        shade = np.sort((paper[window] - grey[window]) / np.maximum(paper[window], 1), None)
        # However dense the writing, two fifths of its surroundings are blank.
        calm = shade[len(shade) * 2 // 5] < _CALM_PART * pieces.peaks[piece] + _CALM
        kept[piece] = calm and usual > _DIMMEST_PAPER * white and dim > _EVEN * usual
    return kept


def with_the_writing(pieces: Pieces, kept: Mask, unit: float, pen: float) -> Mask:
    """Without blots, what runs out of the frame, and specks and marks far from any symbol."""
    boxes, areas, sizes, rim = pieces.boxes[kept], pieces.areas[kept], pieces.sizes[kept], pieces.at_rim()[kept]
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    symbols = (sizes > _SYMBOL_SIZES[0] * unit) & (sizes < _SYMBOL_SIZES[1] * unit)
    if (symbols & rim).sum() >= _TIGHT_CROP * symbols.sum():
        rim[:] = False
    symbols &= ~rim
    if not symbols.any():
        raise InkcalcError(NO_WRITING)

    apart = _distances(boxes, symbols, unit)
    nearest, dots = apart.max(2).min(1), sizes < SPECK * unit
    in_a_row = ((apart[..., 0] < _ROW[0]) & (apart[..., 1] < _ROW[1])).any(1)
    good = np.where(dots, nearest < _DOT_REACH, in_a_row | (nearest < _MARK_REACH))
    good |= symbols & ((nearest < _SYMBOL_REACH) | (symbols.sum() <= 2))
    if 2 < dots.sum() < _MOST_DOTS:
        ellipsis = (_distances(boxes, dots, unit) < _ELLIPSIS).all(2).sum(1) >= 2
        good |= dots & ellipsis & (nearest < _SYMBOL_REACH)

    stacked, lower = (apart[..., 0] == 0) & (apart[..., 1] < 1), boxes[symbols, 1] > boxes[:, 1, None]
    fraction_bar = (stacked & lower).any(1) & (stacked & ~lower).any(1)
    cut_off = (
        (in_a_row | (nearest < _RIM_REACH) | fraction_bar) & (height < _RIM_HEIGHT * unit) & (sizes > SPECK * unit)
    )
    blots = (areas > np.maximum(_BLOT_FILL * width * height, _BLOT_PENS * pen * sizes)) & (sizes > _BLOT_SIZE * unit)
    good &= (~rim | cut_off) & ~blots
    if not good.any():
        raise InkcalcError(NO_WRITING)
    found = kept.copy()
    found[kept] = good
    return found


def _distances(boxes: NDArray[Any], to: Mask, unit: float) -> Floats:
    """(boxes, those in `to`, 2): the gaps across and down, in units; infinite from a box to itself."""
    own, other = boxes[:, None].astype(np.float32), boxes[to].astype(np.float32)
    apart = np.maximum(np.maximum(own[..., :2] - other[:, 2:], other[:, :2] - own[..., 2:]), 0) / np.float32(unit)
    apart[np.arange(len(boxes))[:, None] == np.flatnonzero(to)] = np.inf
    return np.asarray(apart)


def without_islands(pieces: Pieces, kept: Mask, paper: Pixels, unit: float) -> Mask:
    """Without small clusters apart from the writing that lie by the sheet's edge, or hold nothing like a symbol."""
    step = max(round(unit / _CELLS), 1)
    cell = step / unit
    cover = np.zeros(paper[::step, ::step].shape, np.uint8)
    for box in (pieces.boxes[kept] // step).tolist():
        cv2.rectangle(cover, box[:2], box[2:], (1,), -1)
    _, clusters = cv2.connectedComponents(cv2.dilate(cover, np.ones([round(x / cell) for x in _LINKED], np.uint8)))
    owner = np.where(kept, clusters[tuple((pieces.boxes[:, 1::-1] // step).T)], 0)
    ink = np.bincount(owner, np.where(kept, np.minimum(pieces.sizes, _MOST_INK * unit), 0))
    small = (ink < _ISLAND_SHARE * ink.max()) & (ink < _ISLAND_INK * unit)

    light, reach = cv2.blur(paper, (step, step))[::step, ::step], square(round(_EDGE_REACH / cell))
    edges = cv2.erode(light, reach) < _EDGE_STEP * cv2.dilate(light, reach)
    dark = pieces.peaks > _FOREIGN_DARKNESS * np.median(pieces.peaks[kept])
    foreign = ~kept & dark & (pieces.sizes > unit) & (pieces.areas > 0)
    by_an_edge = np.isin(np.arange(len(ink)), clusters[edges | foreign[pieces.labels[::step, ::step]]])

    lone = np.bincount(owner, kept & (pieces.boxes[:, 3] - pieces.boxes[:, 1] > _DIGIT_HEIGHT * unit)) == 0
    # A minus or an equals sign can stand well apart, but it is level with the rest of its line.
    lone &= np.bincount(owner, kept & _level_with(pieces.boxes, kept & ~lone[owner])) == 0
    return np.asarray(kept & ~(small & (by_an_edge | lone))[owner])


def _level_with(boxes: NDArray[Any], others: Mask) -> Mask:
    rows = np.zeros(int(boxes[:, 3].max()) + 1, bool)
    for _, top, _, bottom in boxes[others].tolist():
        rows[max(top - (bottom - top) // 2, 0) : bottom + (bottom - top) // 2] = True
    return np.asarray(rows[(boxes[:, 1] + boxes[:, 3]) // 2])
