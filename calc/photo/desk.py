"""Finding the sheet of paper in a photo that also shows what it lies on."""

import math

import cv2
import numpy as np

from inkcalc.bitmap import Pixels

_PIXELS = 120_000


def sheet_in(colours: Pixels) -> tuple[Pixels, tuple[int, int]] | None:
    """The part of an RGB picture around the sheet, with the rest painted out, and its left and top.

    None if the picture is all paper. Shadow is paper too: it keeps the paper's colour and smoothness.
    """
    step = max(round(math.sqrt(colours.shape[0] * colours.shape[1] / _PIXELS)), 1)
    small = np.ascontiguousarray(colours[::step, ::step])
    if min(small.shape[:2]) < 40:
        return None
    light = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), 9)
    grey = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY)
    bright = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1]
    outlines, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    hull = cv2.convexHull(outline := max(outlines, key=cv2.contourArea))
    inside = cv2.fillConvexPoly(np.zeros(grey.shape, np.uint8), hull, (1,)) > 0
    if not 0.04 < inside.mean() < 0.9 or cv2.contourArea(outline) < 0.7 * cv2.contourArea(hull):
        return None

    sharp = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    grain = cv2.absdiff(sharp, cv2.medianBlur(sharp, 7)) / np.maximum(grey, 40)
    paper, desk = (np.median(light[part], 0) + 4 for part in (inside, ~inside))
    rough = np.percentile(grain[~inside], 60) > 2.5 * np.percentile(grain[inside], 60) + 0.012
    tinted = np.abs(paper / paper.sum() - desk / desk.sum()).max() > 0.09
    if desk.sum() > 0.85 * paper.sum() or not (rough or tinted or desk.sum() < 0.22 * paper.sum()):
        return None

    # The hull keeps shaded paper, but a hand or a curled edge leaves bays of darkness in it.
    lit, _ = cv2.findContours(
        (inside & (grey > 0.12 * paper.sum())).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    edge = np.asarray(max(lit or [hull], key=cv2.contourArea), np.int32)
    inside = cv2.fillPoly(np.zeros(grey.shape, np.uint8), [edge], (1,)) > 0
    left, top, width, height = cv2.boundingRect(edge * step)
    crop = colours[top : top + height, left : left + width].copy()
    mask = cv2.fillPoly(np.zeros(crop.shape[:2], np.uint8), [edge * step - (left, top)], (255,))
    cv2.polylines(mask, [edge * step - (left, top)], True, (0,), 6 * step)
    # The paint carries the paper's own brightness outwards, so that its edge is no mark.
    core = cv2.erode(inside.view(np.uint8), np.ones((5, 5), np.uint8)).astype(np.float32)[..., None]
    spread = cv2.GaussianBlur(np.dstack([light * core, core]) + np.append(paper, 1).astype(np.float32) / 1e4, (0, 0), 5)
    window = np.s_[top // step : (top + height) // step + 1, left // step : (left + width) // step + 1]
    paint = cv2.resize(cv2.convertScaleAbs((spread[..., :3] / spread[..., 3:])[window]), crop.shape[1::-1])
    return np.asarray(cv2.copyTo(crop, mask, paint), np.uint8), (left, top)
