"""What a pen tells beside x and y."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Strokes


@dataclass(frozen=True, slots=True)
class Pen:
    """`times` and `pressures` have an array of shape (points,) for each stroke, or none where they are unknown."""

    times: Sequence[Floats] = ()
    """Milliseconds since the drawing's first point, so they do not tell when it was made."""
    pressures: Sequence[Floats] = ()
    """From 0 to 1."""
    pad: tuple[float, float] | None = None
    """The width and height of the writing area, in the strokes' units."""

    @classmethod
    def checked(cls, strokes: Strokes, times: Any = None, pressures: Any = None, pad: Any = None) -> "Pen | None":
        """From untrusted nested lists or arrays; None if nothing is known. The clock may start anywhere."""
        times, pressures = _for_each_point(times, strokes, "time"), _for_each_point(pressures, strokes, "pressure")
        if pad is not None:
            sides = _numbers(pad)
            if sides.shape != (2,) or not ((sides > 0) & (sides <= limits.COORDINATE)).all():
                raise InkcalcError("the pad's size is not a width and a height")
            pad = tuple(sides.tolist())
        if not (times or pressures or pad):
            return None
        return cls([stroke - times[0][0] for stroke in times], pressures, pad)

    def of_strokes(self, chosen: Sequence[int]) -> "Pen":
        """The pen of a drawing made of some of the strokes, such as one symbol of an expression."""
        times = [self.times[at] - self.times[chosen[0]][0] for at in chosen] if self.times else []
        pressures = [self.pressures[at] for at in chosen] if self.pressures else []
        return Pen(times, pressures, self.pad)


def _for_each_point(raw: Any, strokes: Strokes, what: str) -> list[Floats]:
    if raw is None:
        return []
    if isinstance(raw, list | tuple):
        arrays = [values for values in map(_numbers, raw) if values.size]
        matching = [values.shape for values in arrays] == [(len(stroke),) for stroke in strokes]
        if not arrays or (matching and (np.abs(np.concatenate(arrays)) <= limits.CLOCK).all()):
            return arrays
    raise InkcalcError(f"each point needs one {what}, as a number")


def _numbers(raw: Any) -> Floats:
    """What is no array of numbers becomes NaN, which fails every check."""
    try:
        return np.asarray(raw, np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(np.nan)
