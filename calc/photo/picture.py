"""From a photo, scan or screenshot to lines, with the strokes that their marks are made of."""

import math
from dataclasses import dataclass, replace

import numpy as np

from inkcalc import limits
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo import views
from inkcalc.calc.photo.clutter import left_out, writing_among
from inkcalc.calc.photo.frames import without_frames
from inkcalc.calc.photo.parts import Part, parts_of
from inkcalc.calc.photo.plain import plain_strokes
from inkcalc.calc.photo.planes import CELL
from inkcalc.calc.photo.search import NO_WRITING, WORKING_PIXELS, search
from inkcalc.calc.photo.symbols import symbols_in
from inkcalc.calc.photo.views import PhotoView
from inkcalc.calc.read.reader import Reader
from inkcalc.calc.reading import Line
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.strokes import Stroke, Strokes, bounds, boxes, unit_length

_ZOOM, _OTHER_ZOOMS = 1.1, (0.92, 1.35)  # times the size that the network sees best; scripts gain from a little more
_MOST_FUSED = 250_000  # pixels of a view, beyond which two more take too long for the little that they add
_MOST_TILT = math.radians(7)  # the network has seen little writing that is steeper, so the picture is turned first

# The network knows school work best, and the reader knows more of other mathematics, so their readings compete.
_UNAIDED_WINS = 1.4  # times the confidence of the reading with the network's symbols
_LEGIBLE = 0.1  # the least confidence of a plain tracing in which the network sees no writing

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

    @property
    def confidence(self) -> float:
        """The geometric mean over its lines."""
        return float(math.prod(line.confidence ** (1 / len(self.lines)) for line in self.lines))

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
    """The lines of a picture of shape (height, width, 3), with their strokes."""
    if colours.ndim != 3 or colours.shape[2] != 3 or colours.dtype != np.uint8 or not colours.size:
        raise InkcalcError("a picture is a uint8 array of shape (height, width, 3)")
    plain = _plain_tracing(colours, reader)
    try:
        found = _found_tracing(colours, reader)
    except InkcalcError:
        if plain and plain.confidence > _LEGIBLE and any(map(str.isalnum, plain.lines[0].text)):
            return plain
        raise
    return plain if plain and plain.confidence > found.confidence else found


def _plain_tracing(colours: Pixels, reader: Reader) -> Tracing | None:
    strokes = plain_strokes(colours)
    if not 0 < len(strokes) <= limits.STROKES:
        return None
    try:
        return Tracing([], reader.read(levelled(strokes), traced=True)).moved_to(strokes)
    except InkcalcError:  # a tangle, which the network may yet make sense of
        return None


def _found_tracing(colours: Pixels, reader: Reader) -> Tracing:
    view, parts, frames = _gathered(_close_view(*search(colours)))
    strokes, found = symbols_in(view, parts)
    strokes += frames
    if len(strokes) > limits.STROKES:
        raise InkcalcError(f"more than {limits.STROKES:,} strokes")
    level = levelled(strokes)
    seen = Tracing([], reader.read(level, traced=True, found=found)).moved_to(strokes)
    if seen.confidence * _UNAIDED_WINS < 1:
        unaided = Tracing([], reader.read(level, traced=True)).moved_to(strokes)
        if unaided.confidence > _UNAIDED_WINS * seen.confidence and len(unaided.lines) == len(seen.lines):
            seen = unaided
    for line, count in zip(seen.lines, left_out(view, parts, [line.box for line in seen.lines]), strict=True):
        line.passed_over += count
    return seen.moved_to([views.moved(stroke, view.to_picture) for stroke in strokes])


def _close_view(colours: Pixels, zoom: float) -> PhotoView:
    """The writing about level, as the network sees it at several sizes together."""
    view = views.view_of(colours, zoom * _ZOOM)
    unframed, parts, _ = _gathered(view)
    tilt = _tilt([unframed.cells[part.cells, ::-1] * float(CELL) for part in parts])
    if abs(tilt) > _MOST_TILT:
        view = views.view_of(colours, zoom * _ZOOM, tilt)
    else:
        tilt = 0.0
    if view.writing.size > _MOST_FUSED:
        return view
    return views.fused(view, [views.view_of(colours, zoom * factor, tilt) for factor in _OTHER_ZOOMS])


def _gathered(view: PhotoView) -> tuple[PhotoView, list[Part], list[Stroke]]:
    """The view without its frames, its symbols, and the frames' strokes."""
    view, frames = without_frames(view)
    if not (parts := writing_among(view, parts_of(view))):
        raise InkcalcError(NO_WRITING)
    return view, parts, frames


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
