"""Finding zeros by looking, with no algebra: along the number line, or by Newton's method from many starts."""

import math
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import mpmath

from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.numeric import FLOATS, Real
from inkcalc.calc.solve.algebra.terms import CIRCULAR, Term

MOST_ZEROS = 40
"""A search that finds this many stops, as there may be no end to them."""

_STEPS_IN_A_PERIOD = 720
_WIDEST_FLAT = 0.1
"""Floats take x − sin x for zero near 0. A wider stretch of zeros is an identity or an asymptote."""
_SHALLOWEST_DIP = 1.1
_TOUCHING = 1e-3
"""A dip to this share of its sides is looked at with all the digits."""
_FLOAT_HALVINGS = 60
_STARTS = 60
_START_REACHES = (2, 6, 40)
_FLOAT_STEP = 1e-7
"""For slopes: half of a float's digits."""
_SAME_START = 1e-4
"""Newton's method ends this near a double root in floats."""
_NEWTON_STEPS = 30

_Function = Callable[[Real], Real | None]


def _number_line() -> list[float]:
    """Fine near zero, where school problems are, and ever coarser from there."""
    fine = [step / 50 for step in range(1, 1000)]
    tiny = [10 ** (-step / 4) for step in range(7, 60)] + [10.0**-step for step in range(15, 300, 5)]
    large = [*range(20, 200), *(200 * 1.06**step for step in range(260)), *(10.0**step for step in range(9, 300, 3))]
    positive = sorted({*map(float, fine + tiny + large)})
    return [*(-x for x in reversed(positive)), 0.0, *positive]


_NUMBER_LINE = _number_line()
_FOR_WAVES = [side * step / 10 for side in (-1, 1) for step in range(200, 1300)]
"""Fine steps as far out as sin x needs to reach `MOST_ZEROS`."""


def zeros(term: Term, name: str, period: float | None, edges: Sequence[float]) -> tuple[list[Real], bool]:
    """Those nearest 0, or those in one period; and whether that was all. The search looks closely beside `edges`."""
    grid = _NUMBER_LINE
    if period:
        grid = [period * step / _STEPS_IN_A_PERIOD for step in range(-2, _STEPS_IN_A_PERIOD + 3)]
    elif term.depends_through(*CIRCULAR):
        grid = grid + _FOR_WAVES
    beside = [edge + side * 10.0**-power for edge in edges for side in (-1, 1) for power in range(1, 13)]
    grid = sorted({*grid, *edges, *beside})
    quick, careful = numeric.evaluator(term, FLOATS), numeric.evaluator(term)
    values = [quick({name: x}) for x in grid]
    found: list[Real] = []
    for low, high in sorted(_suspects(grid, values), key=lambda cell: abs(cell[0] + cell[1])):
        found += _zeros_between(lambda x: quick({name: x}), lambda x: careful({name: x}), low, high)
        if len(found) >= MOST_ZEROS and not period:
            return found, False
    return found, True


def _suspects(grid: list[float], values: list[float | None]) -> Iterator[tuple[float, float]]:
    """Stretches in which the values change sign, touch zero or dip towards it."""
    index = 1
    while index < len(grid) - 1:
        before, value, after = values[index - 1 : index + 2]
        if value == 0:
            first = index
            while index + 1 < len(grid) - 1 and values[index + 1] == 0:
                index += 1
            if grid[index] - grid[first] < _WIDEST_FLAT:
                middle = min(grid[first : index + 1], key=lambda x: (len(f"{x:.12g}"), abs(x)))
                yield middle, middle
                if values[first - 1] and values[index + 1]:
                    yield grid[first - 1], grid[index + 1]
        elif value and after and (value > 0) != (after > 0):
            yield grid[index], grid[index + 1]
        elif value and before and after and _is_a_dip(before / value, after / value):
            yield grid[index - 1], grid[index + 1]
        index += 1


def _is_a_dip(before: float, after: float) -> bool:
    """Given its neighbours as multiples of a value. A shallow dip cannot reach zero between them."""
    return before > 1 <= after and max(before, after) > _SHALLOWEST_DIP


def _zeros_between(quick: _Function, careful: _Function, low: float, high: float) -> list[Real]:
    number = numeric.precise().number
    if low == high:
        return [number(low)] if careful(number(low)) == 0 else []
    first, last = quick(low) or 0, quick(high) or 0
    if (first > 0) == (last > 0):
        sign = 1 if first > 0 else -1
        lowest = _lowest(lambda x: sign * (quick(x) or 0), low, high)
        depth = sign * (quick(lowest) or 0)
        if depth < 0:
            return _zeros_between(quick, careful, low, lowest) + _zeros_between(quick, careful, lowest, high)
        if depth > _TOUCHING * max(abs(first), abs(last)):
            return []
        touch = _secant(lambda x: numeric.slope(lambda point: careful(point[""]), {"": x}, ""), number(lowest))
        return [touch] if careful(touch) == 0 else []
    rough = _bisected(quick, low, high, _FLOAT_HALVINGS)
    if abs(quick(rough) or 0) > max(abs(first), abs(last)):  # a pole
        return []
    zero = _secant(careful, number(rough))
    if careful(zero) != 0 or not low <= zero <= high:
        zero = _bisected(careful, number(low), number(high), 4 * numeric.DIGITS)
    return [zero] if careful(zero) == 0 else []


def _bisected(function: _Function, low: Real, high: Real, steps: int) -> Real:
    is_rising = (function(low) or 0) < 0
    for _ in range(steps):
        middle = (low + high) / 2
        if not (value := function(middle)):
            break
        low, high = (middle, high) if (value < 0) == is_rising else (low, middle)
    return middle


def _lowest(function: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(_FLOAT_HALVINGS):
        middle, offset = (low + high) / 2, (high - low) / 20
        left, right = middle - offset, middle + offset
        low, high = (low, right) if function(left) < function(right) else (left, high)
    return (low + high) / 2


def _secant(function: _Function, x: Real) -> Real:
    before = x * (1 + numeric.ROUGH_AGREEMENT) + sys.float_info.min
    value_before = function(before)
    for _ in range(8):
        value = function(x)
        if not value or value_before is None or value == value_before:
            break
        before, value_before, x = x, value, x - value * (x - before) / (value - value_before)
    return x


def common_zeros(terms: Sequence[Term], names: Sequence[str]) -> list[list[Real]]:
    """Points at which all the terms are zero. There are as many terms as names."""
    quick, careful = [numeric.evaluator(term, FLOATS) for term in terms], [numeric.evaluator(term) for term in terms]
    rng, context = random.Random(0), numeric.precise().library
    seen: list[list[float]] = []
    found = []
    for turn in range(_STARTS):
        reach = _START_REACHES[turn % len(_START_REACHES)]
        rough = _newton(quick, names, [rng.uniform(-reach, reach) for _ in names], mpmath.fp, _FLOAT_STEP)
        if rough is None or any(math.dist(rough, other) < _SAME_START * (1 + math.hypot(*rough)) for other in seen):
            continue
        seen.append(rough)
        fine = _newton(careful, names, [context.mpf(x) for x in rough], context, context.mpf(numeric.AGREEMENT))
        if fine and all(evaluate(dict(zip(names, fine, strict=True))) == 0 for evaluate in careful):
            found.append(fine)
    return found


def _newton(
    functions: Sequence[numeric.Evaluator], names: Sequence[str], start: list[Real], context: Real, step: Real
) -> list[Real] | None:
    point = dict(zip(names, start, strict=True))
    with suppress(ArithmeticError, TypeError, ValueError):  # it left the domain, or met a flat place
        for _ in range(_NEWTON_STEPS):
            values: list[Real] = [function(point) for function in functions]
            if all(value == 0 for value in values):
                return list(point.values())
            moved = [{**point, name: point[name] + step} for name in names]
            slopes = [[(f(near) - value) / step for near in moved] for f, value in zip(functions, values, strict=True)]
            change = context.lu_solve(context.matrix(slopes), context.matrix(values))
            point = {name: point[name] - change[index] for index, name in enumerate(names)}
    return None
