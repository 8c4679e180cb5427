"""Extents and rings that are drawn round writing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkcalc.calc.read.gaps import OPERATORS
from inkcalc.calc.read.lines.shapes import Extents, Mask
from inkcalc.calc.reading import Line, Reading
from inkcalc.calc.syntax.nodes import is_digit
from inkcalc.maths.glyphs import SPACE
from inkcalc.maths.tree import Token
from inkcalc.strokes import Floats, Strokes, bounds, resample

_SMALL_SHARE = 0.2  # the quantile of the strokes' sizes that is a small symbol, even where most strokes are sides
_SPECK = 0.1  # of the median size: smaller ink is left out of that quantile
_LEAST_SIZE = 1.3  # of a frame's widest stroke, in small symbols
_LEAST_CONTENT = 0.6  # the height of what it must hold, in small symbols...
_UPRIGHT = 0.6  # ...and as a share of that stroke's width; the bar of a θ is flatter
_MOST_SIDES = 8  # tracing cuts a box wherever writing touches it
_CORNER = 0.3  # the most gap or overshoot where two sides meet, as a share of the shorter
_POINTS, _PATH_POINTS = 64, 10  # looked at along each stroke of a frame, and of what it holds
_OPENING = 1.0  # the widest gap in a frame, in standard deviations of its points: a ring's radius is 1.4
_WOBBLE = 0.5  # in the same measure, how far its ink lies inside its convex hull
_CLEARANCE = 0.25  # in the same measure, round a number in a small ring
_DIGIT_SHARE = 0.75  # the quantile of the upright strokes' heights that is a digit's
_LARGE = 1.7  # times that: no 0 or θ is larger
_FILLED = 0.35  # the least height of a number, as a share of its small ring's
_SLANT = 0.35  # the most width of a 1, as a share of its height
_MOSTLY = 0.9  # the share of points that must pass a test, which forgives a hook
_BRACKET_WIDTH = 0.25  # of their whole width: two wider strokes that share less are a ( and a ) that meet
_JOINING = {*OPERATORS, ".", ",", "^", "_"}  # beside these, a framed number is part of the sum


@dataclass
class Enclosure:
    """The strokes that make it, and those inside it."""

    border: list[int]
    inside: set[int]


def frames(strokes: Strokes, boxes: Floats) -> list[Enclosure]:
    """Each closed, hollow outline with a symbol inside it. `boxes` (strokes, 4) are those of the strokes."""
    ink = Extents(boxes)
    sizes = np.sort(ink.size[ink.size >= _SPECK * np.median(ink.size)])
    small = sizes[int(_SMALL_SHARE * (len(sizes) - 1))]
    content = (ink.height > _LEAST_CONTENT * small) & (ink.height > _UPRIGHT * ink.width)
    ends = np.array([(stroke[0], stroke[-1]) for stroke in strokes])
    free, found = ink.size > small, []
    for seed in np.flatnonzero((ink.size > _LEAST_SIZE * small) & (ink.width > _SLANT * ink.height)).tolist():
        for border in ([seed], _loop_from(seed, ends, np.where(free, ink.size, 0))):
            if border and free[border].all() and (inside := _enclosed(border, strokes, ink, content)):
                found.append(Enclosure(border, inside))
                free[border] = False
    return found


def _loop_from(seed: int, ends: Floats, sizes: Floats) -> list[int]:
    """Strokes that lead end to end from `seed` back to it, if any do. `ends` is (strokes, 2, 2), `sizes` (strokes,)."""
    loop, end = [seed], ends[seed, 1]
    while len(loop) <= _MOST_SIDES:
        gaps = np.hypot(*(ends - end).T)  # (2, strokes)
        gaps[gaps >= _CORNER * np.minimum(sizes, sizes[loop[-1]])] = np.inf
        closing = gaps[0, seed] if len(loop) > 1 else np.inf
        gaps[:, loop] = np.inf
        if closing < gaps.min():
            return loop
        if np.isinf(gaps.min()):
            break
        side, stroke = divmod(int(gaps.argmin()), len(sizes))
        loop.append(stroke)
        end = ends[stroke, 1 - side]
    return []


def _enclosed(border: list[int], strokes: Strokes, ink: Extents, content: Mask) -> set[int]:
    """The strokes inside the border; none if it is no frame, or if none of them is `content`."""
    own = [strokes[at] for at in border]
    left, top, right, bottom = bounds(own)
    within = (ink.left > left) & (ink.right < right) & (ink.top > top) & (ink.bottom < bottom)
    within[border] = False
    if not (within & content).any():
        return set()
    shared, least = ink.right[border].min() - ink.left[border].max(), _BRACKET_WIDTH * (right - left)
    if len(border) == 2 and shared < least < ink.width[border].min():
        return set()
    points = resample(own, _POINTS).reshape(-1, 2)
    centre = points.mean(0)
    _, spread, axes = np.linalg.svd(points - centre, full_matrices=False)
    if spread[1] < 1e-6 * spread[0]:
        return set()
    rounding = axes.T / spread * np.sqrt(len(points))  # takes a long or tilted frame to a round one
    outline = resample([(stroke - centre) @ rounding for stroke in own], _POINTS).reshape(-1, 2)
    hull = cv2.convexHull(outline.astype(np.float32))
    rim = resample([np.concatenate([hull[:, 0], hull[:1, 0]])], _POINTS)[0]
    distances = np.linalg.norm(rim[:, None] - outline, axis=2)
    if distances.min(1).max() > _OPENING / 2 or (distances.min(0) < _WOBBLE).mean() < _MOSTLY:
        return set()
    others = content.copy()
    others[border] = False
    is_large = max(right - left, bottom - top) > _LARGE * np.quantile(ink.height[others], _DIGIT_SHARE)

    def is_framed(stroke: int) -> bool:
        """In a ring that is no larger than a 0, what touches it or is only a slash is part of one symbol with it."""
        path = resample([strokes[stroke]], _PATH_POINTS)[0]
        depths = np.array([cv2.pointPolygonTest(hull, point, True) for point in ((path - centre) @ rounding).tolist()])
        if is_large:
            return bool((depths > 0).mean() >= _MOSTLY)
        is_straight = np.hypot(*(path[-1] - path[0])) > _MOSTLY * np.hypot(*np.diff(path, axis=0).T).sum()
        is_a_slash = is_straight and ink.width[stroke] > _SLANT * ink.height[stroke]
        return bool(depths.min() > _CLEARANCE and ink.height[stroke] > _FILLED * (bottom - top) and not is_a_slash)

    if any(map(is_framed, np.flatnonzero(within & content).tolist())):
        return set(np.flatnonzero(within).tolist())
    return set()


def with_ringed_numbers(line: Line, framed: Sequence[Enclosure]) -> Line:
    """A framed number that starts or ends a line, with no sign beside it, is the line's number, as a typed ① is."""
    for frame in framed:
        if not frame.inside.isdisjoint(line.strokes):
            readings = [_with_ringed_number(reading, frame.inside) for reading in line.readings]
            line = replace(line, tokens=readings[0].tokens, readings=readings)
    return line


def _with_ringed_number(reading: Reading, inside: set[int]) -> Reading:
    groups = list(reading.labels)
    number = [token for token in reading.tokens if not inside.isdisjoint(groups[token.at])]
    digits = [token for token in number if token.text not in ("^", "_", "{", "}", SPACE)]
    if not digits or not all(is_digit(token.text) for token in digits):
        return reading
    at, count = digits[0].at, len(number)
    label = [Token("(", at), *digits, Token(")", at)]
    if reading.tokens[:count] == number and (rest := reading.tokens[count:]) and rest[0].text not in _JOINING:
        return replace(reading, tokens=[*label, Token(SPACE, at), *rest])
    if reading.tokens[-count:] == number and (rest := reading.tokens[:-count]) and rest[-1].text not in _JOINING:
        return replace(reading, tokens=[*rest, Token(SPACE, at), *label])
    return reading
