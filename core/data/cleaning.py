"""Finding the ink in a picture of one symbol, without its frame, paper, shade and specks."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import Pixels, fit, pen_width
from inkcalc.errors import InkcalcError

_LEAST_CONTRAST = 12
_PAPER_NOISE = 0.15
_LARGEST_SIDE = 512


def from_grey(grey: NDArray[Any]) -> Pixels:
    """The bitmap of a picture of one symbol: any size, either polarity, values from 0 to 255."""
    grey = _without_frame(grey)
    shrink = _LARGEST_SIDE / max(grey.shape)
    values: NDArray[Any] = np.ascontiguousarray(grey, np.float32)
    if shrink < 1:
        values = cv2.resize(values, [max(1, round(n * shrink)) for n in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    paper, contrast = _paper_and_contrast(values)
    if (shade := _shade(values, paper, contrast)) is not None:
        values = values / shade
        paper, contrast = _paper_and_contrast(values)
    if abs(contrast) < _LEAST_CONTRAST:
        raise InkcalcError("blank")
    ink = cv2.convertScaleAbs(cv2.max((values - paper) * (255 / contrast), 0.0))
    return fit(_without_specks(np.asarray(cv2.threshold(ink, 255 * _PAPER_NOISE, 0, cv2.THRESH_TOZERO)[1], np.uint8)))


def _without_frame(grey: NDArray[Any]) -> NDArray[Any]:
    """A screenshot or a scan often keeps a hairline along an edge. Ink is never that even from corner to corner."""
    most = min(grey.shape) // 30
    for _ in range(4 if most else 0):
        rows = grey[: most + 1, most:-most].astype(np.float32)
        marked = np.flatnonzero(np.abs(rows.mean(1) - rows[-1].mean()) > _LEAST_CONTRAST)
        if len(marked) and np.ptp(rows[marked], axis=1).max() < 2 * _LEAST_CONTRAST:
            grey = grey[marked[-1] + 1 :]
        grey = np.rot90(grey)
    return grey


@lru_cache(maxsize=64)
def _rim(height: int, width: int) -> NDArray[Any]:
    """Flat indices of the edge pixels. Tightly cropped ink seldom touches the corners, so they count for more."""
    at = np.arange(height * width).reshape(height, width)
    corners = np.repeat(at[[0, 0, -1, -1], [0, -1, 0, -1]], max(height, width) // 2)
    return np.concatenate([at[0], at[-1], at[:, 0], at[:, -1], corners])


def _paper_and_contrast(values: NDArray[Any]) -> tuple[float, float]:
    """The paper's grey, and how far the ink lies from it: below zero for dark ink."""
    rim = values.take(_rim(*values.shape))
    rim.sort()
    paper = (rim.item(len(rim) // 2 - 1) + rim.item(len(rim) // 2)) / 2
    darkest, lightest, _, _ = cv2.minMaxLoc(values)
    return paper, lightest - paper if lightest - paper > paper - darkest else darkest - paper


def _shade(values: NDArray[Any], paper: float, contrast: float) -> NDArray[Any] | None:
    """The light on a photo of paper, from 0 to 1; None if the background is even."""
    if paper < 40 or np.count_nonzero(np.abs(values - paper) < 0.03 * abs(contrast)) > 0.45 * values.size:
        return None
    reach = max(values.shape) // 4 | 1
    soft = cv2.blur(cv2.copyMakeBorder(values, reach, reach, reach, reach, cv2.BORDER_REPLICATE), (3, 3))
    square, inner = np.ones((reach, reach), np.uint8), np.s_[reach:-reach, reach:-reach]
    lit, dim = (cv2.morphologyEx(soft, way, square)[inner] for way in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    # The ink is whichever of dark and light leaves the paper as it is when it is wiped out.
    light = lit if np.median(lit - values) < np.median(values - dim) else dim
    return np.maximum(light / light.max(), 0.1) if light.min() > 20 else None


def _without_specks(ink: Pixels) -> Pixels:
    """Drop marks far smaller than the tip of the pen, which would otherwise stretch the crop."""
    if len(cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]) > 1:
        areas = np.bincount(pieces := np.asarray(cv2.connectedComponents(ink)[1], int).ravel())
        ink.ravel()[(areas < min(0.25 * pen_width(ink) ** 2, 0.02 * areas[1:].max()))[pieces]] = 0
    return ink
