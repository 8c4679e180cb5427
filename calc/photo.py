"""From a photo, scan or screenshot to strokes that the reader can take."""

import math

import cv2
import numpy as np

from inkcalc import bitmap, limits, pictures
from inkcalc.bitmap import Pixels
from inkcalc.calc.clutter import NO_WRITING
from inkcalc.calc.ink import WORKING_PIXELS, find_ink
from inkcalc.calc.reader import Reader
from inkcalc.calc.reading import Line
from inkcalc.calc.tracing import trace
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Stroke, Strokes, bounds, boxes, unit_length

_PEN = 3.5
"""Wider ink is shrunk to this many pixels before it is traced, as the reader's training pictures were."""
_TILTS = np.radians(np.arange(-30, 30.1, 1))


def decoded(content: bytes) -> tuple[Pixels, float]:
    """A picture file as upright RGB, no larger than reading needs, and how many times it was shrunk."""
    with pictures.opened(content) as picture:
        longest = max(picture.size)
        colours = pictures.colours_of(picture, WORKING_PIXELS)
    return colours, longest / max(colours.shape[:2])


def read_picture(colours: Pixels, reader: Reader) -> tuple[list[Stroke], list[Line]]:
    """The writing in an RGB picture as level strokes, and its lines, whose boxes are in the picture's pixels."""
    if colours.ndim != 3 or colours.shape[2] != 3 or colours.dtype != np.uint8 or not colours.size:
        raise InkcalcError("a picture is a uint8 array of shape (height, width, 3)")
    strokes = strokes_in(colours)
    level = levelled(strokes)
    lines = reader.read(level, traced=True)
    for mark in (mark for line in lines for mark in line.marks):
        mark.box = bounds([strokes[index] for index in mark.strokes])
    return level, lines


def strokes_in(colours: Pixels) -> list[Stroke]:
    """The writing, traced where it lies. Raises `InkcalcError` if there is none."""
    mask = find_ink(colours)
    left, top, width, height = cv2.boundingRect(mask)
    crop = mask[top : top + height, left : left + width] * np.uint8(255)
    shrink = min(_PEN / bitmap.pen_width(crop), 1) ** 0.7
    small = cv2.resize(crop, (math.ceil(width * shrink), math.ceil(height * shrink)), interpolation=cv2.INTER_AREA)
    found = trace((cv2.GaussianBlur(small, (0, 0), 0.6) > 90).view(np.uint8))
    if not 0 < len(found) <= limits.STROKES:
        raise InkcalcError(NO_WRITING)
    to_mask = np.array([width / small.shape[1], height / small.shape[0]])
    to_picture = np.array(colours.shape[1::-1]) / mask.shape[::-1]
    return [((stroke + 0.5) * to_mask + (left, top)) * to_picture for stroke in found]


def levelled(strokes: Strokes) -> list[Stroke]:
    tilt = _tilt(strokes)
    turn = np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
    return [stroke @ turn for stroke in strokes]


def _tilt(strokes: Strokes) -> float:
    """The angle at which the ink gathers into the sharpest rows. Short expressions give too little to go by."""
    unit = unit_length(boxes(strokes))
    points = np.concatenate(strokes) / unit
    if len(strokes) < 5 or np.ptp(points[:, 0]) < 4:
        return 0.0
    points = points[:: 1 + len(points) // 4000]
    blur = np.exp(-0.5 * (np.arange(-6, 7) / 2.0) ** 2)
    sharpness = []
    for tilt in _TILTS:
        heights = points @ [-math.sin(tilt), math.cos(tilt)]
        sharpness.append((np.convolve(np.bincount(((heights - heights.min()) * 10).astype(int)), blur) ** 2).sum())
    best = int(np.argmax(sharpness))
    return float(_TILTS[best]) if sharpness[best] > 1.06 * sharpness[len(_TILTS) // 2] else 0.0
