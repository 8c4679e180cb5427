"""From a photo, scan or screenshot to strokes that the reader can take."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkcalc import bitmap, limits
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.clutter import NO_WRITING
from inkcalc.calc.photo.desk import sheet_in
from inkcalc.calc.photo.ink import WORKING_PIXELS, find_ink
from inkcalc.calc.read.reader import Reader
from inkcalc.calc.reading import Line
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.strokes import Floats, Stroke, Strokes, bounds, boxes, unit_length
from inkcalc.tracing import trace

_WAYS = ((5, 0.42), (8, 0.66), (3, 0.3), (8, 0.5), (8, 0.82))
"""How a picture is traced: the pen width in pixels that it is scaled towards, and the strength that counts as ink."""
_SURE = 0.8
_MOST_RETRACED = 220
"""Strokes, over all the ways so far, after which a picture is not traced again."""
_TILTS = np.radians(np.arange(-30, 30.1, 1))


def open_photo(content: bytes) -> tuple[Pixels, float]:
    """A picture file as upright RGB, no larger than reading needs, and how many times it was shrunk."""
    with pictures.opened(content) as picture:
        longest = max(picture.size)
        colours = pictures.colours_of(picture, WORKING_PIXELS)
    return colours, longest / max(colours.shape[:2])


def read_picture(colours: Pixels, reader: Reader) -> list[Line]:
    """The lines of an RGB picture. The symbols' boxes are in its pixels."""
    if colours.ndim != 3 or colours.shape[2] != 3 or colours.dtype != np.uint8 or not colours.size:
        raise InkcalcError("a picture is a uint8 array of shape (height, width, 3)")
    ink, versions = _Ink.of(colours), []
    # Tracing is touchy where strokes meet, so a doubtful picture is traced in other ways too, and they vote.
    for strokes in map(ink.traced, range(len(_WAYS))):
        lines = reader.read(levelled(strokes), traced=True)
        for mark in (mark for line in lines for mark in line.marks):
            mark.box = bounds([strokes[index] for index in mark.strokes])
        versions.append(lines)
        if min(line.confidence for line in versions[0]) > _SURE or len(strokes) * len(versions) > _MOST_RETRACED:
            break
    count = Counter(map(len, versions)).most_common(1)[0][0]
    return [_elected(rivals) for rivals in zip(*(lines for lines in versions if len(lines) == count), strict=True)]


def strokes_in(colours: Pixels) -> list[Stroke]:
    """The writing, traced where it lies. Raises `InkcalcError` if there is none."""
    return _Ink.of(colours).traced(0)


def _elected(rivals: Sequence[Line]) -> Line:
    support: dict[str, float] = defaultdict(float)
    for latex, chance in (reading for line in rivals for reading in line.readings):
        support[latex] += chance / len(rivals)
    best = max(rivals, key=lambda line: (support[line.latex], line.confidence))
    top = support.pop(best.latex)
    others = sorted(((latex, min(chance, top)) for latex, chance in support.items()), key=lambda pair: -pair[1])
    return replace(best, readings=[(best.latex, top), *others[:4]])


@dataclass
class _Ink:
    """The strength of the ink in a crop; `scale` and `corner` take the crop's pixels to the picture's."""

    strength: Pixels
    scale: Floats
    corner: Floats

    @classmethod
    def of(cls, colours: Pixels) -> "_Ink":
        if sheet := sheet_in(colours):
            with suppress(InkcalcError):  # what is bright may be a wall, beside a blackboard
                return cls._within(*sheet)
        return cls._within(colours, (0, 0))

    @classmethod
    def _within(cls, colours: Pixels, corner: tuple[int, int]) -> "_Ink":
        strength = find_ink(colours)
        left, top, width, height = cv2.boundingRect(strength)
        scale = np.array(colours.shape[1::-1]) / strength.shape[::-1]
        return cls(strength[top : top + height, left : left + width], scale, scale * (left, top) + corner)

    def traced(self, way: int) -> list[Stroke]:
        widest, level = _WAYS[way]
        shrink = min(widest / bitmap.pen_width(self.strength), 1.5) ** 0.7
        size = [math.ceil(side * shrink) for side in self.strength.shape[::-1]]
        small = cv2.resize(self.strength, size, interpolation=cv2.INTER_AREA if shrink < 1 else cv2.INTER_LINEAR)
        found = trace((small >= level * small.max()).view(np.uint8))
        if not 0 < len(found) <= limits.STROKES:
            raise InkcalcError(NO_WRITING)
        return [(stroke + 0.5) * self.strength.shape[::-1] / size * self.scale + self.corner for stroke in found]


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
    return float(_TILTS[best]) if sharpness[best] > 1.1 * sharpness[len(_TILTS) // 2] else 0.0
