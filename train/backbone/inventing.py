"""Synthetic classes, in families whose members differ in one detail: a part more, moved, filled in or replaced.

Points are complex numbers here, so that one product scales and turns them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inkcalc.strokes import Strokes, resample
from inkcalc.train.backbone.sources import Class, drawn

Line = NDArray[np.complexfloating[Any, Any]]
Figure = list[Line]
"""Strokes that are centred on 0 and about 1 across."""

_DRAWINGS = 8
"""Of each class. The augmenter multiplies them."""
_RELATIVES = 8
_POINTS = 14
_SIMPLE_INK = 3.0
"""A character with more ink than this, in lengths of its own size, would be a smudge as a part of another."""
_TOUCHING, _MOST_HIDDEN = 0.09, 0.45
"""A mark cannot be read if more than this share of it lies this near to other ink."""
_TRIES = 60
_ALONG = np.linspace(-0.5, 0.5, _POINTS)
_SQUARE = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j, 1 + 1j]) / 2

_MARKS = {"line": 3, "arc": 2, "hook": 1.5, "wave": 1, "ring": 2, "blob": 2.5, "box": 0.6, "block": 0.6, "dot": 1.5,
          "stroke": 1, "character": 0.7}  # fmt: skip
_SPINES = {"line": 5, "arc": 1, "hook": 0.7, "wave": 0.7, "ring": 0.3, "stroke": 1.5, "character": 2}
"""How often each kind of part is chosen."""
_COUNTS = (1, 1, 1, 1, 1, 2, 2, 3)
_FILLED = {"ring": "blob", "blob": "ring", "box": "block", "block": "box", "dot": "ring"}
_ROUND = ("ring", "blob", "box", "block", "dot", "character")
"""These are placed by their middle, and the others by one end or their middle."""

_SIZE_PLAY, _TURN_PLAY, _PLACE_PLAY, _SPACING_PLAY = 0.18, 0.15, 0.03, 0.15
"""Standard deviations between the drawings of a class: sizes in the logarithm, turns in radians."""


@dataclass(frozen=True)
class _Part:
    """One mark, or a row of `count` alike. The first part of a symbol is its spine, and the others lie along that."""

    kind: str
    form: int
    """Chooses among the shapes of its kind."""
    size: float
    turn: float
    along: float
    """From 0 at the spine's start to 1 at its end."""
    aside: float
    by_end: bool
    count: int


class Inventor:
    """Makes classes from geometric marks and from the simpler ones among real `characters`."""

    def __init__(self, characters: list[Class], rng: Generator) -> None:
        self._rng = rng
        figures = [[_figure(one.strokes) for one in members[:20] if one.strokes] for members in characters]
        self._characters = [some for some in figures if some and np.median([*map(_ink, some)]) < _SIMPLE_INK]
        lone = ([figure for figure in some if len(figure) == 1] for some in self._characters)
        self._strokes = [some for some in lone if len(some) >= _DRAWINGS]

    def marked(self) -> list[Class]:
        """A family of symbols, each a spine with marks along it."""
        rng = self._rng
        family: list[tuple[_Part, ...]] = []
        while not family:
            spine = replace(self._part(_SPINES), size=1.0, turn=float(rng.choice([0, 0, 0, 0.35, 0.8])))
            parts = (spine, *(self._part(_MARKS) for _ in range(rng.choice([1, 2, 2]))))
            if _legible(self._draw(parts)):
                family.append(parts)
        for _ in range(_TRIES):
            relative = self._changed(family[rng.integers(len(family))])
            if relative not in family and _legible(self._draw(relative)):
                family.append(relative)
            if len(family) == _RELATIVES:
                break
        return [[drawn(_strokes(chain(*self._draw(parts)))) for _ in range(_DRAWINGS)] for parts in family]

    def paired(self) -> list[Class]:
        """A family of symbols, each two characters: stacked, side by side, or one small beside the other."""
        rng = self._rng
        firsts, seconds = rng.choice(len(self._characters), (2, 3), replace=False)
        size = rng.choice([1, 1, 0.75, 0.5])
        offset = rng.choice([1j, 1j, 1j, 1, 1, 0.8 + 0.6j]) * (1 + size) / 2 * rng.uniform(0.85, 1.15)

        def pair(first: int, second: int) -> Figure:
            scale, place = size * self._grown(_SIZE_PLAY / 2), offset + complex(*rng.normal(0, 2 * _PLACE_PLAY, 2))
            moved = [line * scale + place for line in self._any(self._characters[second])]
            return self._any(self._characters[first]) + moved

        return [[drawn(_strokes(pair(*two))) for _ in range(_DRAWINGS)] for two in product(firsts, seconds)]

    def _part(self, kinds: dict[str, float]) -> _Part:
        rng, chances = self._rng, np.array(list(kinds.values()))
        kind = str(rng.choice(list(kinds), p=chances / chances.sum()))
        size = rng.uniform(0.22, 0.5) if kind in _ROUND else rng.uniform(0.28, 0.65)
        turn = 0 if kind == "character" else rng.integers(16) * np.pi / 8
        along = rng.choice([0, 0, 1, 1, 0.3, 0.5, 0.7])
        aside = (
            rng.choice([0, 0.45, -0.45, 0.45, -0.45, 1, -1]) * size if kind in _ROUND else rng.choice([0] * 4 + [0.2])
        )
        count = 1 if kind == "character" else rng.choice(_COUNTS)
        if kind in _ROUND:
            size /= count**0.5
        by_end = kind not in _ROUND and rng.random() < 0.6
        return _Part(kind, int(rng.integers(1 << 20)), size, turn, along, aside, by_end, int(count))

    def _changed(self, parts: tuple[_Part, ...]) -> tuple[_Part, ...]:
        """The same symbol but for one detail. Where the change that is drawn does not apply, it is the same."""
        rng, other = self._rng, self._part(_MARKS)
        at = int(rng.integers(1, len(parts)))
        part, before, after = parts[at], parts[:at], parts[at + 1 :]
        match rng.choice(["count", "count", "count", "fill", "fill", "kind", "move", "turn", "add", "drop", "spine"]):
            case "count" if part.kind != "character":
                part = replace(part, count=int(np.clip(part.count + rng.choice([-1, 1]), 1, 4)))
            case "fill" if part.kind in _FILLED:
                part = replace(part, kind=_FILLED[part.kind])
            case "kind" if other.kind != part.kind:
                part = replace(other, along=part.along)
            case "move" if abs(other.along - part.along) > 0.25:
                part = replace(part, along=other.along)
            case "turn" if part.by_end or part.aside:
                part = replace(part, turn=(part.turn + np.pi * part.by_end) % (2 * np.pi), aside=-part.aside)
            case "add" if len(parts) < 3:
                return (*parts, other)
            case "drop" if len(parts) > 2:
                return before + after
            case "spine" if (spine := self._part(_SPINES)).kind != parts[0].kind:
                return (replace(spine, size=1.0, turn=parts[0].turn), *parts[1:])
        return (*before, part, *after)

    def _draw(self, parts: tuple[_Part, ...]) -> list[Figure]:
        """The spine, and then each mark."""
        rng, spine = self._rng, parts[0]
        figure = [line * np.exp(1j * spine.turn) for line in self._shape(spine)]
        # Writers start and order the strokes of a real character as they like, so its marks follow its axis.
        path = _ALONG * 1j * np.exp(1j * spine.turn) if spine.kind in ("stroke", "character") else figure[0]
        found = [figure]
        for part in parts[1:]:
            size = part.size * self._grown(_SIZE_PLAY)
            turn = part.turn + rng.normal(0, _TURN_PLAY)
            spacing = (1.25 * size if part.kind in _ROUND else 0.2) * self._grown(_SPACING_PLAY)
            spacing = min(spacing, 0.8 / max(part.count - 1, 1))
            first = part.along * (1 - spacing * (part.count - 1)) + rng.normal(0, _PLACE_PLAY)
            for number in range(part.count):
                place = np.interp(first + number * spacing - 0.5, _ALONG, path) + part.aside * size / part.size
                shape = self._shape(part)
                held = shape[0][np.argmin(shape[0].imag)] if part.by_end else 0
                found.append([(line - held) * size * np.exp(1j * turn) + place for line in shape])
        return found

    def _shape(self, part: _Part) -> Figure:
        """One drawing of a part. Long ones run from top to bottom."""
        rng, side = self._rng, 1 if part.form % 2 else -1
        narrow = (1, 0.75, 0.55)[part.form % 3] * self._grown(_SIZE_PLAY)
        match part.kind:
            case "line":
                return [_ALONG * 1j]
            case "arc":
                sweep = (1.6, 2.4, 3.6)[part.form % 3] * self._grown(_SIZE_PLAY)
                curve = np.exp(1j * sweep * _ALONG) / (2 * np.sin(min(sweep, np.pi) / 2))
                return [side * (curve.real - curve.real.mean()) + 1j * curve.imag]
            case "hook":
                corner = (0, 0.2, 0.3)[part.form % 3]
                return [side * narrow * (0.25 - np.abs(_ALONG - corner)) + 1j * _ALONG]
            case "wave":
                return [side * 0.17 * narrow * np.sin(_ALONG * np.pi * (2 + part.form // 6 % 3)) + 1j * _ALONG]
            case "ring" | "blob" | "box" | "block":
                line = self._closed(part.kind)
                return [line.real * narrow + 1j * line.imag]
            case "dot":
                return [self._closed("blob") * rng.uniform(0, 0.3)]
        kept = self._strokes if part.kind == "stroke" else self._characters
        return self._any(kept[part.form % len(kept)])

    def _closed(self, kind: str) -> Line:
        """An outline, or a shape that is scribbled in: by a spiral or a zigzag, and often not quite."""
        rng = self._rng
        start = rng.uniform(0, 2 * np.pi)
        if kind == "ring":
            return np.asarray(np.exp(1j * (start + (_ALONG + 0.5) * 2 * np.pi * rng.uniform(0.92, 1.15))) / 2)
        if kind == "box":
            return np.asarray(np.interp(np.linspace(0, 4, _POINTS - 1), np.arange(5), _SQUARE))
        if kind == "blob" and rng.random() < 0.6:
            way = np.linspace(0, 1, 2 * _POINTS)
            return np.asarray(np.exp(1j * (start + way * rng.uniform(12, 22))) * np.minimum(1.3 * (1 - way), 1) / 2)
        across = np.linspace(-0.45, 0.45, rng.integers(4, 9))
        reach = np.sqrt(0.25 - across**2) if kind == "blob" else 0.5
        zigzag = across + 1j * reach * (-1) ** np.arange(len(across))
        zigzag = zigzag * (np.exp(1j * start) if kind == "blob" else 1j ** rng.integers(2))
        return (
            np.concatenate([self._closed("ring" if kind == "blob" else "box"), zigzag])
            if rng.random() < 0.6
            else zigzag
        )

    def _any(self, figures: list[Figure]) -> Figure:
        return figures[self._rng.integers(len(figures))]

    def _grown(self, play: float) -> float:
        return float(np.exp(self._rng.normal(0, play)))


def _figure(strokes: Strokes) -> Figure:
    points = resample(strokes, _POINTS if len(strokes) > 1 else 2 * _POINTS)
    low, high = points.min((0, 1)), points.max((0, 1))
    points = (points - (low + high) / 2) / max(float((high - low).max()), 1e-9)
    return list(points[..., 0] + 1j * points[..., 1])


def _ink(figure: Figure) -> float:
    return float(np.abs(np.diff(figure)).sum())


def _legible(figures: list[Figure]) -> bool:
    """Whether each figure after the first stands clear enough of those before it."""
    points = [np.concatenate(figure) for figure in figures]
    for at in range(1, len(points)):
        gaps = np.abs(points[at][:, None] - np.concatenate(points[:at])).min(1)
        if np.mean(gaps < _TOUCHING) > _MOST_HIDDEN:
            return False
    return True


def _strokes(figure: Iterable[Line]) -> Strokes:
    return [line.astype(np.complex64).view(np.float32).reshape(-1, 2) for line in figure]
