"""From a photo, scan or screenshot to lines, with the strokes that their marks are made of."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkcalc import limits
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo import views
from inkcalc.calc.photo.clutter import left_out, writing_among
from inkcalc.calc.photo.frames import without_frames
from inkcalc.calc.photo.parts import Part, parts_of
from inkcalc.calc.photo.planes import CELL, UNIT
from inkcalc.calc.photo.search import NO_WRITING, WORKING_PIXELS, search
from inkcalc.calc.photo.symbols import symbols_in
from inkcalc.calc.photo.views import PhotoView
from inkcalc.calc.read.reader import Reader
from inkcalc.calc.reading import Line, merged_readings
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.strokes import Stroke, Strokes, bounds, boxes, unit_length

_ZOOMS = (1.05, 1.3, 0.88)  # times the size that the network sees best
_SURE = 0.8  # a picture whose lines are all surer than this is read once
_MOST_REREAD = 220  # strokes, over all the zooms so far, after which another takes too long
_MARGIN = 2.0  # in units: what later looks take in round the writing
_MOST_TILT = math.radians(7)  # the network has seen little writing that is steeper, so the picture is turned first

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
    """A doubtful picture is read at several sizes, and they vote."""
    if colours.ndim != 3 or colours.shape[2] != 3 or colours.dtype != np.uint8 or not colours.size:
        raise InkcalcError("a picture is a uint8 array of shape (height, width, 3)")
    tracings = []
    for look in _looks(colours):
        tracings.append(look.read(reader))
        is_sure = all(line.confidence > _SURE for line in tracings[0].lines)
        if is_sure or len(tracings[0].strokes) * len(tracings) > _MOST_REREAD:
            break
    if not tracings:
        raise InkcalcError(NO_WRITING)
    count = Counter(len(tracing.lines) for tracing in tracings).most_common(1)[0][0]
    voters = [tracing for tracing in tracings if len(tracing.lines) == count]
    elected = Tracing([], [])
    for at in range(count):
        winner, line = _elected([tracing.lines[at] for tracing in voters])
        own = sorted([*line.strokes, *line.ignored])
        place = {old: new for new, old in enumerate(own, len(elected.strokes))}
        elected.strokes += [voters[winner].strokes[old] for old in own]
        elected.lines.append(_placed(line.renumbered(place), elected.strokes))
    return elected


@dataclass
class _Look:
    """A view's symbols, and the strokes of any frames round them."""

    view: PhotoView
    parts: list[Part]
    frames: list[Stroke]

    @classmethod
    def of(cls, view: PhotoView) -> "_Look":
        view, frames = without_frames(view)
        return cls(view, writing_among(view, parts_of(view)), frames)

    def read(self, reader: Reader) -> Tracing:
        strokes, found = symbols_in(self.view, self.parts)
        strokes += self.frames
        if len(strokes) > limits.STROKES:
            raise InkcalcError(f"more than {limits.STROKES:,} strokes")
        seen = Tracing([], reader.read(levelled(strokes), traced=True, found=found)).moved_to(strokes)
        unread = left_out(self.view, self.parts, [line.box for line in seen.lines])
        for line, count in zip(seen.lines, unread, strict=True):
            line.passed_over += count
        return seen.moved_to([views.moved(stroke, self.view.to_picture) for stroke in strokes])


def _looks(colours: Pixels) -> Iterator[_Look]:
    """The writing at each of the zooms, about level."""
    shown, zoom = search(colours)
    first = _Look.of(views.view_of(shown, zoom * _ZOOMS[0]))
    if not first.parts:
        return
    inks = [views.moved(first.view.cells[part.cells, ::-1] * CELL, first.view.to_picture) for part in first.parts]
    window = bounds(inks) + np.array([-1, -1, 1, 1]) * _MARGIN * UNIT / zoom
    window, tilt = np.clip(window, 0, shown.shape[1::-1] * 2).astype(int), _tilt(inks)
    is_steep = abs(tilt) > _MOST_TILT
    if not is_steep:
        yield first
    for factor in _ZOOMS if is_steep else _ZOOMS[1:]:
        look = _Look.of(views.view_of(shown, zoom * factor, window, tilt if is_steep else 0.0))
        if look.parts:
            yield look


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


def _placed(line: Line, strokes: Strokes) -> Line:
    return replace(line, marks=[replace(mark, box=bounds([strokes[at] for at in mark.strokes])) for mark in line.marks])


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
