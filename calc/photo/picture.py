"""From a photo, scan or screenshot to strokes, and so to lines."""

import math
from collections import Counter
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
from inkcalc.calc.reading import Group, Line, merged_readings
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.strokes import Floats, Stroke, Strokes, bounds, boxes, unit_length
from inkcalc.tracing import trace

# Tracing
_WAYS = ((5, 0.42), (8, 0.66), (3, 0.3), (8, 0.5), (8, 0.82))  # (the pen to scale towards, the strength that is ink)
_MOST_ENLARGED = 1.5  # beyond this, a thin pen gains only blur
_SCALED_PART = 0.7  # an exponent: the pen is scaled only part of the way, as its measured width is rough
_SURE = 0.8  # a picture whose lines are all surer than this is traced once
_MOST_RETRACED = 220  # strokes, over all the ways so far, after which another way takes too long

# Levelling, in units of the writing
_TILTS = np.radians(np.arange(-30, 30.1, 1))
_LEAST_STROKES, _LEAST_WIDTH = 5, 4  # a shorter expression gives too little to go by
_MOST_POINTS = 4000  # more add time, and no precision
_BINS = 10  # to the unit, in the histogram of heights
_BLUR = np.exp(-0.5 * (np.arange(-6, 7) / 2.0) ** 2)  # a Gaussian of two bins, as no line is quite straight
_CLEARLY_SHARPER = 1.1  # than as it lies; powers and fractions make a level line look a little tilted


@dataclass
class Tracing:
    """The strokes of a picture, in its pixels, and the lines whose marks index them."""

    strokes: list[Stroke]
    lines: list[Line]

    def moved_to(self, strokes: list[Stroke]) -> "Tracing":
        """The same reading of strokes that have been turned or scaled."""
        return Tracing(strokes, [_placed(line, strokes) for line in self.lines])


def open_photo(content: bytes) -> tuple[Pixels, float]:
    """A picture file as upright RGB, no larger than reading needs, and how many times it was shrunk."""
    with pictures.opened(content) as picture:
        longest = max(picture.size)
        colours = pictures.colours_of(picture, WORKING_PIXELS)
    return colours, longest / max(colours.shape[:2])


def read_picture(colours: Pixels, reader: Reader) -> list[Line]:
    """The lines of a picture of shape (height, width, 3). The symbols' boxes are in its pixels."""
    return best_tracing(colours, reader).lines


def best_tracing(colours: Pixels, reader: Reader) -> Tracing:
    """Tracing is touchy where strokes meet, so a doubtful picture is traced in several ways, and they vote."""
    if colours.ndim != 3 or colours.shape[2] != 3 or colours.dtype != np.uint8 or not colours.size:
        raise InkcalcError("a picture is a uint8 array of shape (height, width, 3)")
    ink, tracings = _Crop.of(colours), []
    for pen, level in _WAYS:
        strokes = ink.traced(pen, level)
        tracings.append(Tracing(strokes, reader.read(levelled(strokes), traced=True)))
        if all(line.confidence > _SURE for line in tracings[0].lines) or len(strokes) * len(tracings) > _MOST_RETRACED:
            break
    count = Counter(len(tracing.lines) for tracing in tracings).most_common(1)[0][0]
    voters = [tracing for tracing in tracings if len(tracing.lines) == count]
    elected = Tracing([], [])
    for at in range(count):
        winner, line = _elected([tracing.lines[at] for tracing in voters])
        own = sorted([*line.strokes, *line.ignored])
        place = {old: new for new, old in enumerate(own, len(elected.strokes))}
        elected.strokes += [voters[winner].strokes[old] for old in own]
        elected.lines.append(_placed(_renumbered(line, place), elected.strokes))
    return elected


def _elected(rivals: Sequence[Line]) -> tuple[int, Line]:
    """The rival whose reading has most support among them all, and its line with everyone's readings."""

    def standing(line: Line) -> tuple[float, float]:
        votes = (reading.confidence for rival in rivals for reading in rival.readings if reading.latex == line.latex)
        return sum(votes), line.confidence

    winner = max(range(len(rivals)), key=lambda at: standing(rivals[at]))
    # Another tracing's labels are of other strokes, so they are left out.
    others = [replace(one, labels={}) for at, line in enumerate(rivals) if at != winner for one in line.readings]
    votes = [replace(one, confidence=one.confidence / len(rivals)) for one in (*rivals[winner].readings, *others)]
    return winner, replace(rivals[winner], readings=merged_readings(votes))


def _renumbered(line: Line, place: dict[int, int]) -> Line:
    def moved(group: Group) -> Group:
        return tuple(place[index] for index in group)

    return replace(
        line,
        marks=[replace(mark, strokes=moved(mark.strokes)) for mark in line.marks],
        readings=[replace(one, labels={moved(g): x for g, x in one.labels.items()}) for one in line.readings],
        ignored=moved(line.ignored),
    )


def _placed(line: Line, strokes: Strokes) -> Line:
    return replace(line, marks=[replace(mark, box=bounds([strokes[at] for at in mark.strokes])) for mark in line.marks])


@dataclass
class _Crop:
    """The strength of the ink, shape (height, width); `scale` and `corner` take its pixels to the picture's."""

    strength: Pixels
    scale: Floats
    corner: Floats

    @classmethod
    def of(cls, colours: Pixels) -> "_Crop":
        if sheet := sheet_in(colours):
            with suppress(InkcalcError):  # what is bright may be a wall, beside a blackboard
                return cls._within(*sheet)
        return cls._within(colours, (0, 0))

    @classmethod
    def _within(cls, colours: Pixels, corner: tuple[int, int]) -> "_Crop":
        strength = find_ink(colours)
        left, top, width, height = cv2.boundingRect(strength)
        scale = np.array(colours.shape[1::-1]) / strength.shape[::-1]
        return cls(strength[top : top + height, left : left + width], scale, scale * (left, top) + corner)

    def traced(self, pen: float, level: float) -> list[Stroke]:
        zoom = min(pen / bitmap.pen_width(self.strength), _MOST_ENLARGED) ** _SCALED_PART
        size = [math.ceil(side * zoom) for side in self.strength.shape[::-1]]
        small = cv2.resize(self.strength, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        found = trace((small >= level * small.max()).view(np.uint8))
        if not 0 < len(found) <= limits.STROKES:
            raise InkcalcError(NO_WRITING)
        return [(stroke + 0.5) * self.strength.shape[::-1] / size * self.scale + self.corner for stroke in found]


def levelled(strokes: Strokes) -> list[Stroke]:
    tilt = _tilt(strokes)
    turn = np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
    return [stroke @ turn for stroke in strokes]


def _tilt(strokes: Strokes) -> float:
    """The angle, in radians, at which the ink gathers into the sharpest rows."""
    points = np.concatenate(strokes) / unit_length(boxes(strokes))
    if len(strokes) < _LEAST_STROKES or np.ptp(points[:, 0]) < _LEAST_WIDTH:
        return 0.0
    points = points[:: 1 + len(points) // _MOST_POINTS]
    sharpness = []
    for tilt in _TILTS:
        heights = points @ [-math.sin(tilt), math.cos(tilt)]
        histogram = np.bincount(((heights - heights.min()) * _BINS).astype(int))
        sharpness.append((np.convolve(histogram, _BLUR) ** 2).sum())
    best = int(np.argmax(sharpness))
    return float(_TILTS[best]) if sharpness[best] > _CLEARLY_SHARPER * sharpness[len(_TILTS) // 2] else 0.0
