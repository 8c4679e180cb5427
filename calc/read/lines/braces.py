"""The brace before a system of equations. Lengths are in units of the writing."""

from dataclasses import dataclass

import numpy as np

from inkcalc.calc.read.lines.shapes import Extents, Mask, runs
from inkcalc.strokes import Floats, unit_length

_PIECE = 1.5  # the least height of its longest stroke
_NARROW = 0.5  # the most width of that stroke, as a share of its height
_TIP = 0.5  # smaller ink beside it is its tip or its hooks
_PLAY = 0.3  # between edges that line up
_HEIGHT = 2.2  # two lines
_UNBROKEN = 0.93  # the share of its height that is ink; the first digits of two lines leave a gap
_PARTNER = 0.7  # other ink with this share of its height closes it, so that it is a bracket
_ROW_STROKES = 3  # the least that an equation takes
_SIGN_REACH = 1.5  # from a minus to what it stands before


@dataclass
class Brace:
    """Masks (strokes,) of the ink on either side of it."""

    before: Mask
    behind: Mask


def brace(boxes: Floats) -> Brace | None:
    """Tall, narrow ink with nothing like it further on, among boxes (strokes, 4). It may be a system's brace."""
    ink = Extents(boxes / unit_length(boxes))
    long = (ink.height > _PIECE) & (ink.width < _NARROW * ink.height)
    if not long.any():
        return None
    first, tallest = np.where(long, ink.x, np.inf).argmin(), np.where(long, ink.height, 0).argmax()
    return _brace_at(int(first), ink, long) or _brace_at(int(tallest), ink, long)


def _brace_at(stroke: int, ink: Extents, long: Mask) -> Brace | None:
    left, right = ink.left[stroke], ink.right[stroke]
    own = (ink.gaps_to(left - _PLAY, right) <= 0) & (ink.right < right + _PLAY) & (long | (ink.size < _TIP))
    own[stroke] = True
    top, bottom = ink.top[own].min(), ink.bottom[own].max()
    unbroken = ink.height[own].sum() > _UNBROKEN * (bottom - top)
    if bottom - top <= _HEIGHT or not unbroken or (ink.height[~own] > _PARTNER * (bottom - top)).any():
        return None
    beside = ~own & (ink.y > top) & (ink.y < bottom)
    before = beside & (ink.x < left)
    behind = ~own & ~before
    if not behind.any() or (before.any() and not _has_two_rows(ink, beside & behind)):
        return None
    return Brace(before, behind & ~_stray_dashes(ink, behind))


def _has_two_rows(ink: Extents, among: Mask) -> bool:
    upright = among & ~ink.flat
    counts = np.bincount(runs(ink.core_top[upright], ink.core_bottom[upright]))
    return bool((counts >= _ROW_STROKES).sum() >= 2)


def _stray_dashes(ink: Extents, behind: Mask) -> Mask:
    """Those between the brace and its rows that are level with nothing, and so are no row's minus."""
    found = np.zeros(len(behind), bool)
    start = ink.left[behind & ~ink.flat].min(initial=np.inf)
    for dash in np.flatnonzero(behind & ink.flat & (ink.x < start)):
        following = behind & (ink.x > ink.right[dash]) & (ink.left < ink.right[dash] + _SIGN_REACH)
        found[dash] = following.any() and not (following & ink.level_with(ink.y[dash], _PLAY)).any()
    return found
