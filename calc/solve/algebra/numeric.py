"""A term's value at a point, by plain arithmetic. This is the route by which SymPy's results are checked."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import mpmath
import sympy

from inkcalc.calc.solve.algebra.terms import COUNTING, SPECIAL, Term, Value, constant

Real = Any
"""A float, or one of mpmath's numbers."""
Point = Mapping[str, Real]
Evaluator = Callable[[Point], Real | None]

DIGITS = 60
AGREEMENT = 1e-25
"""Two routes to one exact value differ by less than this share, even after many digits have cancelled."""
ROUGH_AGREEMENT = 1e-11
"""The same for a value that was found as a number: one digit more than is shown."""
FLOAT_ROUNDING = 1e-14
_FLOAT_DIGITS = 16
_MOST_DIGITS = 6_000
_LARGEST_WHOLE_SAMPLE = 12
_LARGEST_EXPONENT = 1e60
_LARGEST_FACTORIAL = 20_000
_LARGEST_ROOT = 999
_SAMPLES = 24
_TRIES = 160
_SCALES = (1, 4, 4, 30, 3_000)
"""Sample points reach this far from zero, in turn: |x − 20| and √(x − 100) change late, arcsin x early."""


@dataclass(frozen=True)
class Arithmetic:
    """`library` is `math` or an mpmath context. A result under `noise` times its inputs is rounding error, so zero."""

    library: Any
    number: Callable[[Any], Real]
    noise: Real
    digits: int


FLOATS = Arithmetic(math, float, 1e-13, _FLOAT_DIGITS)


@cache
def precise(digits: int = DIGITS) -> Arithmetic:
    context = mpmath.mp.clone()
    context.dps = digits
    return Arithmetic(context, context.convert, context.mpf(10) ** -(digits * 3 // 4), digits)


@lru_cache(maxsize=4096)
def real_of(value: Value, digits: int = DIGITS) -> Real:
    """A SymPy number as one of mpmath's. It is complex if the number is."""
    context = precise(digits).library
    if value.is_Rational:
        return context.mpf(value.p) / value.q
    real, imaginary = (part._to_mpmath(context.prec) for part in value.evalf(digits + 5).as_real_imag())
    is_real = abs(imaginary) <= precise(digits).noise * abs(real)
    return context.mpf(real) if is_real else context.mpc(real, imaginary)


def value_of(real: Real) -> Value:
    return sympy.Float(real._mpf_ if hasattr(real, "_mpf_") else real, DIGITS)


def evaluator(term: Term, arithmetic: Arithmetic | None = None, real: bool = True) -> Evaluator:
    """Gives None where the term has no value. If `real`, no part of it may be complex, unless it was written with i."""
    compiled = _compiled(term, arithmetic or precise(), real and not term.is_complex)

    def evaluate(point: Point) -> Real | None:
        try:
            value = compiled(point)
        except (ArithmeticError, ValueError, TypeError):
            return None
        return value if value == value else None  # NaN is unequal to itself

    return evaluate


def are_close(one: Real, other: Real, tolerance: float) -> bool:
    if mpmath.isinf(one) or mpmath.isinf(other):
        return bool(one == other)
    return bool(abs(one - other) <= tolerance * max(abs(one), abs(other)))


def samples(*terms: Term) -> Iterator[tuple[Point, list[Real]]]:
    """Seeded random points at which all the terms have a value, with those values."""
    letters, rng = sorted(frozenset().union(*(term.letters for term in terms))), random.Random(0)
    evaluators, number = [evaluator(term) for term in terms], precise().number
    are_whole = any(term.depends_through(*COUNTING) for term in terms)
    found = 0
    for turn in range(_TRIES if letters else 1):
        scale = _SCALES[turn % len(_SCALES)]
        if are_whole:
            point = {name: number(rng.randint(0, _LARGEST_WHOLE_SAMPLE)) for name in letters}
        else:
            point = {name: number(rng.uniform(-scale, scale)) for name in letters}
        values = [evaluate(point) for evaluate in evaluators]
        if all(value is not None for value in values):
            yield point, values
            found += 1
            if found == _SAMPLES:
                return


def stand_ins(letters: Iterable[str], turn: int = 0) -> dict[str, Term]:
    """Values for letters that a result is general in: positive, unequal, and none of them special."""
    first = sympy.Rational(7 + 16 * turn, 10)
    return {name: constant(first + sympy.Rational(4 * index, 7)) for index, name in enumerate(sorted(letters))}


def are_equal(one: Term, other: Term) -> bool:
    """Wherever both have a value, which must be somewhere."""
    tolerance = ROUGH_AGREEMENT if _is_rough(one) or _is_rough(other) else AGREEMENT
    agreed = False
    for point, values in samples(one, other):
        if not are_close(values[0], values[1], tolerance):
            # Digits may have cancelled, as in cosh²x − sinh²x far from zero.
            finer = precise(_MOST_DIGITS)
            again = [evaluator(term, finer)({k: finer.number(v) for k, v in point.items()}) for term in (one, other)]
            if None in again or not are_close(again[0], again[1], tolerance):
                return False
        agreed = True
    return agreed


def slope(evaluate: Evaluator, point: Point, name: str) -> Real | None:
    """The central difference, good to about half of `DIGITS`."""
    step = precise().number(10) ** -(DIGITS // 4)
    before, after = (evaluate({**point, name: point[name] + side * step}) for side in (-1, 1))
    return None if before is None or after is None else (after - before) / (2 * step)


def _is_rough(term: Term) -> bool:
    return any(part.kind == "number" and part.value.has(sympy.Float) for part in term.walk())


def _compiled(term: Term, arithmetic: Arithmetic, real: bool) -> Callable[[Point], Real]:
    if term.kind == "letter":
        name = term.value
        return lambda point: point[name]
    if term.kind == "number":
        number = real_of(term.value, max(arithmetic.digits, DIGITS))
        number = arithmetic.number(number) if not number.imag else number
        return lambda point: number
    parts = [_compiled(part, arithmetic, real) for part in term.parts]
    function = _function(term, arithmetic, real)
    if len(parts) == 1:
        (only,) = parts
        return lambda point: function(only(point))
    return lambda point: function(*[part(point) for part in parts])


def _function(term: Term, arithmetic: Arithmetic, real: bool) -> Callable[..., Real]:
    library, noise = arithmetic.library, arithmetic.noise

    def cleaned(value: Real, size: Real) -> Real:
        return 0 * size if abs(value) <= noise * size < math.inf else value

    def sin(x: Real) -> Real:
        return cleaned(library.sin(x), min(abs(x), 1 / noise**0.5))

    def cos(x: Real) -> Real:
        return cleaned(library.cos(x), min(abs(x), 1 / noise**0.5))

    def floor(x: Real) -> Real:
        nearest = library.floor(x + 0.5)
        return arithmetic.number(nearest if cleaned(x - nearest, abs(x)) == 0 else library.floor(x))

    def rounded(x: Real, places: Real = 0) -> Real:
        scale = arithmetic.number(10) ** _whole(places, noise)
        return floor(abs(x) * scale + 0.5) / scale * (1 if x > 0 else -1)

    def real_only(name: str) -> Callable[[Real], Real]:
        function = getattr(library, name, None) or (lambda x: complex(getattr(mpmath, name)(x)))

        def checked(x: Real) -> Real:
            if abs(x) > _LARGEST_EXPONENT and name in ("sinh", "cosh", "erfi", "ei"):
                raise OverflowError
            at_one = not x.imag and cleaned(abs(x) - 1, 1) == 0
            value = function(arithmetic.number(round(x)) if at_one else x)
            if (value.imag and not x.imag) or (mpmath.isinf(value) and not mpmath.isinf(x)):
                raise ValueError
            return value if x.imag else value.real

        return checked

    functions: dict[str, Callable[..., Real]] = {
        "add": lambda *values: cleaned(sum(values), max(map(abs, values))),
        "mul": lambda *values: math.prod(values),
        "over": lambda x: 1 / x,
        "°": lambda x: x,
        "where": lambda x, _: x,
        "sin": sin,
        "cos": cos,
        "tan": lambda x: sin(x) / cos(x),
        "cot": lambda x: cos(x) / sin(x),
        "sec": lambda x: 1 / cos(x),
        "csc": lambda x: 1 / sin(x),
        "abs": abs,
        "sgn": lambda x: x / abs(x) if x else x,
        "min": min,
        "max": max,
        "floor": floor,
        "ceil": lambda x: -floor(-x),
        "round": rounded,
        "mod": lambda x, y: cleaned(x - y * floor(x / y), abs(x)),
    }
    if term.kind in functions:
        return functions[term.kind]
    if term.kind == "power":
        return _power(term.parts[1], arithmetic, real)
    if term.kind in _ON_WHOLE_NUMBERS:
        return lambda *values: arithmetic.number(_ON_WHOLE_NUMBERS[term.kind](*_counted(term, values, noise)))
    return real_only("log" if term.kind == "ln" else term.kind.lower() if term.kind in SPECIAL else term.kind)


def _power(exponent: Term, arithmetic: Arithmetic, real: bool) -> Callable[[Real, Real], Real]:
    """An odd root of a negative number is the real one."""
    fixed = None if exponent.letters else evaluator(exponent)({})
    numerator = None
    if fixed is not None and not fixed.imag and abs(fixed) < _LARGEST_ROOT:
        ratio = Fraction(float(fixed)).limit_denominator(_LARGEST_ROOT)
        if ratio.denominator % 2 and math.isclose(ratio, float(fixed), rel_tol=FLOAT_ROUNDING):
            numerator = ratio.numerator

    def power(base: Real, to: Real) -> Real:
        if abs(to) > _LARGEST_EXPONENT and not mpmath.isinf(to) and abs(abs(base) - 1) > abs(to) ** -0.5:
            raise OverflowError
        if base == 0 and to.real < 0:
            raise ZeroDivisionError
        if not base.imag and base.real < 0:
            if numerator is not None:
                return (-base) ** to * (-1 if numerator % 2 else 1)
            if real and to % 1:
                raise ValueError
        return base**to

    return power


def _whole(value: Real, noise: Real) -> int:
    nearest = int(value) if abs(value - int(value)) < 0.5 else int(value) + (1 if value > 0 else -1)
    if abs(value - nearest) > noise * abs(value):
        raise ValueError
    return nearest


def _counted(term: Term, values: Sequence[Real], noise: Real) -> list[int]:
    numbers = [_whole(value, noise) for value in values]
    if term.kind in COUNTING and not 0 <= min(numbers) <= numbers[-1] <= _LARGEST_FACTORIAL:
        raise ValueError
    return numbers


_ON_WHOLE_NUMBERS: dict[str, Callable[..., int]] = {
    "!": math.factorial,
    "!!": lambda n: math.prod(range(n, 0, -2)),
    "nCr": math.comb,
    "nPr": math.perm,
    "gcd": math.gcd,
    "lcm": math.lcm,
}
