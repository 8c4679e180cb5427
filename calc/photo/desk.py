"""Finding the sheet of paper in a photo that also shows what it lies on."""

import math

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.pieces import Mask, square
from inkcalc.strokes import Ints

# The search runs on a small copy, and these sizes are in its pixels.
_PIXELS = 120_000
_LEAST_SIDE = 40  # a thinner picture is a crop of one line
_PEN, _SMOOTHING = 7, 9  # a closing and a median this wide wipe out the writing
_EDGE = 3  # the sheet's rim, with its shadow and its curl, that is painted out too
_PAINT_BLUR = 5  # how far the paper's own brightness is carried outwards
_FAR_WEIGHT = 1e-4  # further out, the paint fades to the paper's median

_SHEET_SHARE = (0.04, 0.9)  # of the picture: less is a glint, and more needs no crop
_CONVEX = 0.7  # the share of its hull that a sheet fills, even under a hand

# What tells a desk from paper in shadow
_BRIGHTEST_DESK = 0.85  # as a share of the paper's brightness
_DARKEST_SHADOW = 0.22  # the same; anything darker is desk, however smooth
_DARKEST_PAPER = 0.12  # a grey level, over the sum of the paper's three channels
_GRAIN_PERCENTILE = 60  # low enough to miss the writing
_ROUGHER, _LEAST_GRAIN = 2.5, 0.012  # a desk has this many times the paper's grain, and this much more
_DIMMEST = 40  # grain is relative to the grey level, but noise in the dark is not grain
_TINT = 0.09  # the difference in a channel's share that no shadow makes
_BLACK = 4  # added to each channel, so that black has a tint


def sheet_in(colours: Pixels) -> tuple[Pixels, tuple[int, int]] | None:
    """The part of a picture (height, width, 3) around the sheet, with the rest painted out, and its left and top.

    None if the picture is all paper. Shadow is paper too: it keeps the paper's colour and smoothness.
    """
    step = max(round(math.sqrt(colours.shape[0] * colours.shape[1] / _PIXELS)), 1)
    small = np.ascontiguousarray(colours[::step, ::step])
    if min(small.shape[:2]) < _LEAST_SIDE:
        return None
    light = np.asarray(cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, square(_PEN)), _SMOOTHING), np.uint8)
    grey = np.asarray(cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), np.uint8)
    outline = _largest_outline(cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1] > 0)
    if outline is None:
        return None
    hull = np.asarray(cv2.convexHull(outline), np.int32)
    inside = cv2.fillConvexPoly(np.zeros(grey.shape, np.uint8), hull, (1,)) > 0
    if not _SHEET_SHARE[0] < inside.mean() < _SHEET_SHARE[1]:
        return None
    if cv2.contourArea(outline) < _CONVEX * cv2.contourArea(hull) or not _lies_on_desk(small, light, inside):
        return None
    # The hull keeps shaded paper, but a hand or a curled edge leaves bays of darkness in it.
    paper = _colour(light, inside)
    lit = _largest_outline(inside & (grey > _DARKEST_PAPER * paper.sum()))
    return _painted_out(colours, step, light, hull if lit is None else lit, paper)


def _largest_outline(mask: Mask) -> Ints | None:
    """(corners, 1, 2), as OpenCV has it."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray(max(outlines, key=cv2.contourArea), np.int32) if outlines else None


def _colour(light: Pixels, part: Mask) -> np.ndarray:
    return np.asarray(np.median(light[part], 0) + _BLACK)


def _lies_on_desk(small: Pixels, light: Pixels, inside: Mask) -> bool:
    paper, desk = _colour(light, inside), _colour(light, ~inside)
    if desk.sum() > _BRIGHTEST_DESK * paper.sum():
        return False
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    grain = cv2.absdiff(grey, cv2.medianBlur(grey, _PEN)) / np.maximum(
        cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), _DIMMEST
    )
    paper_grain, desk_grain = (np.percentile(grain[part], _GRAIN_PERCENTILE) for part in (inside, ~inside))
    rough = desk_grain > _ROUGHER * paper_grain + _LEAST_GRAIN
    tinted = np.abs(paper / paper.sum() - desk / desk.sum()).max() > _TINT
    return bool(rough or tinted or desk.sum() < _DARKEST_SHADOW * paper.sum())


def _painted_out(
    colours: Pixels, step: int, light: Pixels, outline: Ints, paper: np.ndarray
) -> tuple[Pixels, tuple[int, int]]:
    """`light` and `outline` are `step` times smaller than `colours`."""
    left, top, width, height = cv2.boundingRect(outline * step)
    crop = colours[top : top + height, left : left + width].copy()
    edge = outline * step - (left, top)
    mask = cv2.fillPoly(np.zeros(crop.shape[:2], np.uint8), [edge], (255,))
    cv2.polylines(mask, [edge], True, (0,), 2 * _EDGE * step)
    # The paint carries the paper's own brightness outwards, so that its edge is no mark.
    inside = cv2.fillPoly(np.zeros(light.shape[:2], np.uint8), [outline], (1,))
    weight = cv2.erode(inside, square(_PAINT_BLUR)).astype(np.float32)[..., None]
    far = np.append(paper, 1).astype(np.float32) * _FAR_WEIGHT
    spread = cv2.GaussianBlur(np.dstack([light * weight, weight]) + far, (0, 0), _PAINT_BLUR)
    window = np.s_[top // step : (top + height) // step + 1, left // step : (left + width) // step + 1]
    paint = cv2.resize(cv2.convertScaleAbs((spread[..., :3] / spread[..., 3:])[window]), crop.shape[1::-1])
    return np.asarray(cv2.copyTo(crop, mask, paint), np.uint8), (left, top)
