"""Whole synthetic photos, each with the truth about every pixel.

The numbers are the ranges and shares of things that vary, set by eye against real photos. Lengths are in units, a
digit's height, until the writing is placed in its picture.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from inkcalc import seeds
from inkcalc.augment.photos import paper
from inkcalc.augment.photos.hands import Hands
from inkcalc.augment.photos.inking import FAR, Layer, inked, trails
from inkcalc.augment.synthesise.formula import Formula
from inkcalc.bitmap import Pixels
from inkcalc.strokes import POINTS, Floats, Ints, resample

_PAGE_SHARE = 0.18  # the others are single lines, cropped from a full page
_PENS = np.array(
    [(0, 0, 0), (0.05, 0.08, 0.22), (0.08, 0.2, 0.7), (0.9, 0.1, 0.15), (0.5, 0.1, 0.55), (0.1, 0.55, 0.3)]
)
_PEN_SHARES = (0.56, 0.14, 0.16, 0.09, 0.025, 0.025)
_RED = _PENS[3]
_RULES = np.array([(0, 0, 0), (0.1, 0.4, 0.9), (0.1, 0.7, 0.45), (0.9, 0.25, 0.35)])
_DEEPEST_CUT = 0.42  # how far another line may reach into a cropped one, before it would be legible itself
_LONGEST_RULE = 8
_REMEMBERED = 30  # lines, which serve again as neighbours


@dataclass
class Photo:
    """`colours` is (height, width, 3), and the other arrays (height, width). The writing is in pixels."""

    colours: Pixels
    writing: Formula
    lines: int
    """How many of the writing's first lines are expressions. Any others are a brace, tall brackets or a rule."""
    distance: Floats
    """In pixels, to the middle of the writing's nearest stroke."""
    symbol: Ints
    """The symbol which that stroke is part of."""
    marks: Floats
    """The cover of ink that is not the writing's: ticks, blots, boxes and the ends of other lines."""


@dataclass
class _Frame:
    """A picture's size, and where level writing lies in it."""

    shape: paper.Shape
    unit: float
    tilt: float
    turn: Floats
    offset: Floats

    def placed(self, points: Floats) -> Floats:
        """From units to pixels."""
        return points @ self.turn + self.offset


@dataclass
class _Pen:
    width: float
    """In pixels."""
    strength: float
    colour: Floats

    @property
    def is_red(self) -> bool:
        return bool(self.colour[0] - self.colour[1] >= 0.3)


class Scenes:
    """An endless supply of photos of what `hands` write."""

    def __init__(self, hands: Hands, seed: int) -> None:
        self._hands, self._rng = hands, seeds.generator(seed)
        self._earlier = deque([hands.line()], _REMEMBERED)

    def photo(self, unit: float) -> Photo:
        """A photo whose digits are `unit` pixels high."""
        rng, is_page = self._rng, self._chance(_PAGE_SHARE)
        lines = int(rng.choice([1, 1, 1, 2, 2, 3])) if is_page else 1
        level = self._page(lines) if is_page else self._hands.line()
        self._earlier.append(level)
        frame = self._frame(level, unit, is_page)
        writing, pen = replace(level, points=frame.placed(level.points)), self._pen(unit, is_page)
        layer, symbol = self._written(writing, pen, frame)

        others = [frame.placed(strokes) for strokes in self._own_marks(level, is_page)]
        if not is_page:
            others += self._neighbours(writing, frame.shape, unit)
        marks = np.zeros(frame.shape, np.float32)
        if others:
            marks = inked(np.concatenate(others), np.ones(sum(map(len, others))), pen.width, frame.shape, rng).cover
        picture = self._on_paper(np.maximum(layer.cover, marks), writing, pen, frame)
        if not pen.is_red and self._chance(0.14):
            red = inked(self._ticks(frame.shape, unit), np.ones(2), unit * rng.uniform(0.04, 0.2), frame.shape, rng)
            picture, marks = paper.stained(picture, red.cover * rng.uniform(0.4, 1), _RED), np.maximum(marks, red.cover)
        if is_page and self._chance(0.4):
            outside = paper.beyond(frame.shape, writing.box, frame.tilt, rng)
            picture = paper.on_a_desk(picture, outside, unit, rng)
            marks *= 1 - outside
        return Photo(self._captured(picture, pen, unit), writing, lines, layer.distance, symbol, marks)

    def blank(self, unit: float) -> Photo:
        """A photo of bare paper, or of things that are not paper. None of its pixels is near its `writing`."""
        rng = self._rng
        shape = (int(rng.uniform(2, 5) * unit), int(rng.uniform(3, 9) * unit))
        if self._chance(0.65):
            tilt, middle = rng.normal(0, 0.2), np.tile(shape[::-1], 2) * rng.uniform(0.2, 0.8)
            outside = paper.beyond(shape, middle, tilt, rng) if self._chance(0.5) else np.ones(shape, np.float32)
            picture = paper.on_a_desk(paper.sheet(shape, unit, rng), outside, unit, rng)
        else:
            picture = self._sheet(shape, unit, rng.normal(0, 0.1), 0, 0.5)
        colours, nothing = paper.shot(paper.lit(picture, unit, rng), unit, 0.06, rng), np.zeros(shape, np.float32)
        return Photo(colours, self._earlier[-1], 0, nothing + FAR, nothing.astype(int), nothing)

    def _chance(self, probability: float) -> bool:
        return bool(self._rng.random() < probability)

    def _frame(self, level: Formula, unit: float, is_page: bool) -> _Frame:
        rng = self._rng
        tilt = rng.normal(0, 0.09 if is_page else 0.02)
        turn = np.array([[math.cos(tilt), math.sin(tilt)], [-math.sin(tilt), math.cos(tilt)]], np.float32) * unit
        turned = (level.points @ turn).reshape(-1, 2)
        margins = unit * (rng.uniform(0.2, 1.7, 4) if is_page else rng.uniform(0, 0.68, 4) ** 2 - 0.02)
        offset = (margins[:2] - turned.min(0)).astype(np.float32)
        width, height = np.maximum(turned.max(0) + offset + margins[2:] + 1, unit).astype(int).tolist()
        return _Frame((height, width), unit, tilt, turn, offset)

    def _pen(self, unit: float, is_page: bool) -> _Pen:
        rng = self._rng
        # Sums that are photographed by themselves are often large, which makes the pen thin beside them.
        width = rng.lognormal(-2.75, 0.5) if is_page else rng.lognormal(-2.45, 0.33)
        strength = rng.uniform(0.55, 1) if self._chance(0.8) else rng.uniform(0.25, 0.55)
        colour = np.clip(_PENS[rng.choice(len(_PENS), p=_PEN_SHARES)] + rng.normal(0, 0.04, 3), 0, 1)
        return _Pen(unit * min(max(width, 0.018), 0.24), strength, colour)

    def _written(self, writing: Formula, pen: _Pen, frame: _Frame) -> tuple[Layer, Ints]:
        """The writing's ink, and the symbol nearest to each pixel."""
        rng = self._rng
        trailing, trailed = trails(writing.points, writing.owner, rng)
        is_point = np.ptp(writing.points, axis=1).max(1) < 0.15 * frame.unit
        weights = np.concatenate([1 + is_point * rng.uniform(0.1, 0.6), rng.uniform(0.45, 0.85, len(trailed))])
        layer = inked(np.concatenate([writing.points, trailing]), weights, pen.width, frame.shape, rng)
        return layer, np.concatenate([writing.owner, trailed])[layer.nearest]

    def _on_paper(self, cover: Floats, writing: Formula, pen: _Pen, frame: _Frame) -> Floats:
        cover = cover * pen.strength
        if self._chance(0.4):  # pencil, or a pen that skips
            grain = paper.texture(frame.shape, (frame.unit / 12, frame.unit / 12), self._rng)
            cover *= np.clip(1 + grain * self._rng.uniform(0.05, 0.3), 0.2, 1 / pen.strength)
        foot = float(np.median(writing.boxes[:, 3] - writing.boxes[:, 0] * math.tan(frame.tilt)))
        sheet = self._sheet(frame.shape, frame.unit, frame.tilt, foot, pen.strength * min(pen.width, 1))
        return paper.stained(sheet, cover, pen.colour)

    def _captured(self, picture: Floats, pen: _Pen, unit: float) -> Pixels:
        if self._chance(0.06):  # a screenshot
            return np.asarray(np.clip(picture, 0, 1) * 255, np.uint8)
        softest = min(0.075, 0.9 * pen.width / unit) * (0.6 + 0.4 * pen.strength)  # any more would leave nothing
        return paper.shot(paper.lit(picture, unit, self._rng), unit, softest, self._rng)

    def _page(self, count: int) -> Formula:
        write = self._hands.question if self._chance(0.55) else self._hands.line
        page = write()
        for _ in range(count - 1):
            line = write()
            corner = np.array([page.box[0] + self._rng.normal(0, 0.5), page.box[3] + self._rng.uniform(0.05, 0.9)])
            page = page.joined(line.moved(corner - line.box[:2]))
        return self._braced(page, count)

    def _braced(self, page: Formula, count: int) -> Formula:
        """Now and then with a symbol as large as all its `count` lines."""
        left, top, right, bottom = page.box + self._rng.uniform(0.1, 0.6, 4) * (-1, -0.5, 1, 0.5)
        wide = self._rng.uniform(0.4, 1.1)
        if count > 1 and "lbrace" in self._hands.bank and self._chance(0.2):
            page = page.joined(self._hands.stretched("lbrace", np.array([left - wide, top, left, bottom])))
        elif count > 1 and self._chance(0.08):  # as round a matrix
            opening, closing = ("lp", "rp") if self._chance(0.5) else ("lbracket", "rbracket")
            page = page.joined(self._hands.stretched(opening, np.array([left - wide, top, left, bottom])))
            page = page.joined(self._hands.stretched(closing, np.array([right, top, right + wide, bottom])))
        elif right - left < _LONGEST_RULE and self._chance(0.12):  # as under a column sum
            page = page.joined(self._hands.stretched("minus", np.array([left, bottom, right, bottom + 0.15])))
        return page

    def _sheet(self, shape: paper.Shape, unit: float, tilt: float, foot: float, ink: float) -> Floats:
        """Paper for writing that stands on the height `foot`, and is as dark as `ink`."""
        rng = self._rng
        picture = paper.sheet(shape, unit, rng)
        if self._chance(0.42):
            cover = paper.ruling(shape, unit, tilt, foot + unit * rng.normal(0.1, 0.25), rng)
            strength = ink * (0.12 + 0.95 * rng.random() ** 1.6)
            picture = paper.stained(picture, cover * strength, _RULES[rng.choice(4, p=[0.5, 0.2, 0.2, 0.1])])
        if self._chance(0.12):
            picture = paper.stained(
                picture, paper.printed(shape, unit, rng) * (ink * rng.uniform(0.05, 0.25)), _PENS[0]
            )
        if self._chance(0.08):
            picture = paper.stained(picture, paper.crease(shape, unit, rng) * (ink * rng.uniform(0.1, 0.5)), _PENS[0])
        if self._chance(0.2):  # dirt
            specks = paper.texture(shape, (1.5, 1.5), rng) - rng.uniform(2.1, 2.8)
            picture = paper.stained(picture, np.clip(specks, 0, 0.4) * ink, _PENS[0])
        return picture

    def _own_marks(self, writing: Formula, is_page: bool) -> list[Floats]:
        """What the writer adds that is not writing: a box, a ring, an underline or a blot, as (strokes, points, 2)."""
        rng, marks = self._rng, []
        left, top, right, bottom = writing.box + rng.uniform(0.12, 0.6, 4) * (-1, -1, 1, 1)
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
        corners += rng.normal(0, 0.08 * rng.random(), corners.shape)
        if self._chance(0.2 if is_page else 0.02):
            marks.append(resample([corners[at : at + 2] for at in range(4)]))
        elif is_page and self._chance(0.1):
            turn = np.linspace(0, rng.uniform(6, 6.8), 4 * POINTS) + rng.uniform(0, 7)
            round_it = np.stack([np.cos(turn), np.sin(turn)], 1) * np.ptp(corners, axis=0) * rng.uniform(0.55, 0.68, 2)
            marks.append(resample([corners[:4].mean(0) + round_it]))
        elif right - left > _LONGEST_RULE and self._chance(0.04):
            marks.append(resample([corners[2:4]]))
        if self._chance(0.04):
            middle = np.array([rng.choice([left - 0.5, right + 0.5]), (top + bottom) / 2])
            marks.append(middle + rng.uniform(-1, 1, (2, POINTS, 2)) * rng.uniform(0.25, 0.5, 2))
        return marks

    def _neighbours(self, writing: Formula, shape: paper.Shape, unit: float) -> list[Floats]:
        """The lines above, below and beside a cropped one, in pixels."""
        rng, found = self._rng, []
        deepest = _DEEPEST_CUT * (1.7 if shape[0] > 2.2 * unit else 1)  # there is room beside a fraction
        for side, share in (("above", 0.2), ("below", 0.15), ("left", 0.05), ("right", 0.05)):
            if self._chance(share):
                other = self._earlier[rng.integers(len(self._earlier))]
                left, top, right, bottom = other.box * unit
                depth, x = rng.uniform(0.08, deepest) * unit, rng.uniform(-right / 2, shape[1] / 2)
                y = (shape[0] - top - bottom) / 2
                offset = {
                    "above": (x, depth - bottom), "below": (x, shape[0] - depth - top),
                    "left": (0.3 * depth - right, y), "right": (shape[1] - 0.3 * depth - left, y),
                }[side]  # fmt: skip
                theirs = (other.boxes * unit + np.tile(offset, 2))[other.owner, None]
                hit = (theirs[..., :2] < writing.boxes[:, 2:]) & (theirs[..., 2:] > writing.boxes[:, :2])
                found.append((other.points * unit + offset)[~hit.all(2).any(1)])
        return found

    def _ticks(self, shape: paper.Shape, unit: float) -> Floats:
        """(2, points, 2): a teacher's tick, ring or slash, twice, the second often outside the picture."""
        rng, strokes = self._rng, []
        for spread in (1, 3):
            start, size = rng.random(2) * shape[::-1] * spread, unit * rng.uniform(1, 5)
            if self._chance(0.25):
                turn = np.linspace(0, rng.uniform(3, 7), POINTS) + rng.uniform(0, 7)
                path = np.stack([np.cos(turn), np.sin(turn) * rng.uniform(0.4, 1)], 1)
            else:
                path = np.array([(-0.3, -0.3), (0, 0), (0.5, -0.3), (1.2, -0.9)]) + rng.normal(0, 0.1, (4, 2))
                path = path[1:] * (rng.uniform(-1, 1), 1) if self._chance(0.4) else path
            strokes.append(start + path * size)
        return resample(strokes)
