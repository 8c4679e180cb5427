"""Where a term in one letter is zero: what SymPy proposes, and what a search finds besides."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import mpmath
import sympy

from inkcalc.calc.solve.algebra import numeric, search
from inkcalc.calc.solve.algebra.exact import exact, readable, simplest
from inkcalc.calc.solve.algebra.numeric import Real, real_of
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.algebra.terms import CIRCULAR, COUNTING, Term, Value, edges, symbol

_SAME_ZERO = 1e-12
_LARGEST_DENOMINATOR = 360
_WORTH_TRYING = 1e-7
"""A search ends this far from a triple root. The fraction is then tried in the term itself."""


@dataclass(frozen=True)
class Zeros:
    """With a `period`, those in the first one. The points may include some at which the term has no value."""

    points: tuple[Value, ...]
    period: Value | None = None
    are_all: bool = True


@lru_cache(maxsize=1024)
def zeros_of(term: Term, name: str) -> Zeros:
    value, letter = exact(term), symbol(name)
    if not value.has(letter):
        return Zeros(())
    if not term.depends_through(*COUNTING) and (roots := attempt(lambda: _polynomial_roots(value, letter))) is not None:
        return Zeros(tuple(roots))
    period = period_of(term, name)
    beside = [float(real_of(point)) for edge in edges(term) for point in zeros_of(edge, name).points]
    found, are_all = search.zeros(term, name, period and float(period), beside)
    evaluate = numeric.evaluator(term)

    def is_zero(point: Value) -> bool:
        real = real_of(point)
        return not real.imag and evaluate({name: real}) == 0

    points = [next(filter(is_zero, _plain_forms(real, period)), numeric.value_of(real)) for real in found]
    if not period or any(point.is_Float for point in points):
        proposed = attempt(lambda: _proposed(value, letter, period, is_zero)) or []
        points = [*(point for point in points if not point.is_Float), *proposed, *points]
    if period:
        points = [readable(point - period * _periods_before(point, period)) for point in points]
    return Zeros(tuple(distinct(points)), period, are_all)


def distinct(points: Iterable[Value]) -> list[Value]:
    """In rising order. Of equal ones, an exact form is kept, and otherwise the first."""
    kept: list[Value] = []
    for point in sorted(points, key=lambda point: bool(point.has(sympy.Float))):
        tolerance = _SAME_ZERO if point.has(sympy.Float) else numeric.precise().noise
        if not any(numeric.are_close(real_of(point), real_of(other), tolerance) for other in kept):
            kept.append(point)
    return sorted(kept, key=real_of)


def period_of(term: Term, name: str) -> Value | None:
    """A period, if the letter stands only in sines and their kind, and there in straight lines."""
    periods, letter = [], symbol(name)

    def repeats(part: Term) -> bool:
        if part.kind in CIRCULAR and name in part.letters:
            rate = sympy.diff(exact(part.parts[0]), letter)
            if rate.is_number and rate != 0:
                periods.append(2 * sympy.pi / abs(rate))
                return True
        return part.kind != "letter" and all(repeats(inner) for inner in part.parts)

    return common_period(periods) if repeats(term) else None


def common_period(periods: list[Value]) -> Value | None:
    ratios = [period / periods[0] for period in periods]
    if not ratios or not all(ratio.is_Rational for ratio in ratios):
        return None
    return periods[0] * math.lcm(*(ratio.p for ratio in ratios))


def _periods_before(point: Value, period: Value) -> int:
    return int(mpmath.floor(real_of(point) / real_of(period) + numeric.AGREEMENT))


def _polynomial_roots(value: Value, letter: Value) -> list[Value] | None:
    """All the real roots of a quotient of polynomials. Isolating them is a proof, so no search is needed."""
    if not value.is_rational_function(letter):
        return None
    polynomial = sympy.Poly(sympy.together(value).as_numer_denom()[0], letter)
    if polynomial.degree() < 1:
        return []
    if polynomial.domain.is_ZZ or polynomial.domain.is_QQ:
        roots = list(dict.fromkeys(polynomial.real_roots()))
        if any(root.has(sympy.CRootOf) for root in roots):
            radicals = sympy.roots(polynomial, cubics=False, quartics=False)
            roots = [*(root for root in radicals if root.is_real and not root.has(sympy.I)), *roots]
        return distinct(readable(root) for root in roots)
    if polynomial.degree() > 2:
        return None
    roots = [root for root in sympy.roots(polynomial) if not real_of(root).imag]
    return distinct(simplest(readable(root)) for root in roots)


def _plain_forms(real: Real, period: Value | None) -> Iterator[Value]:
    """Fractions and fractions of π that lie close to a number."""
    if abs(real) * numeric.FLOAT_ROUNDING > 1:
        return
    for unit in (sympy.pi, sympy.Integer(1)) if period and period.has(sympy.pi) else (sympy.Integer(1), sympy.pi):
        ratio = float(real / real_of(unit))
        fraction = Fraction(ratio).limit_denominator(_LARGEST_DENOMINATOR)
        if abs(fraction - ratio) < _WORTH_TRYING:
            yield unit * sympy.Rational(fraction.numerator, fraction.denominator)


def _proposed(value: Value, letter: Value, period: Value | None, is_zero: Callable[[Value], bool]) -> list[Value]:
    """SymPy's roots that are roots of the term as written."""
    roots = sympy.solve(value, letter, check=False, simplify=False)
    if period:  # SymPy gives one or two roots of each family
        roots += [sign * root + period * turn / 2 for root in roots for sign in (1, -1) for turn in (0, 1)]
    numbers = [root for root in roots if root.is_number and root.is_finite is not False]
    return [simplest(readable(root)) for root in numbers if is_zero(root)]
