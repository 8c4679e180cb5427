"""The points of a curve."""

import math

from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.terms import Term

_REACH = 10
_POINTS = 161


def curve(body: Term) -> list[list[float | None]] | None:
    """[x, y] points, with None for y where there is no real value. None unless the body has at most one letter."""
    if len(body.letters) > 1 or body.is_complex:
        return None
    evaluate = numeric.evaluator(body, numeric.FLOATS)
    points: list[list[float | None]] = []
    for step in range(_POINTS):
        x = 2 * _REACH * step / (_POINTS - 1) - _REACH
        y = evaluate(dict.fromkeys(body.letters, x))
        points.append([x, float(y) if y is not None and math.isfinite(y) else None])
    return points if any(y is not None for _, y in points) else None
