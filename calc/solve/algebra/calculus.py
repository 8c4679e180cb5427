"""Derivatives and integrals. Each takes terms and gives one that has been confirmed numerically."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise

import mpmath
import sympy

from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.conditions import places_between
from inkcalc.calc.solve.algebra.exact import UNCONFIRMED, exact, is_linear, readable, simplest
from inkcalc.calc.solve.algebra.numeric import Real, real_of
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.algebra.terms import CIRCULAR, STEPPED, Term, Value, constant, edges, symbol, term_of, variable
from inkcalc.calc.solve.algebra.zeros import zeros_of
from inkcalc.calc.syntax.nodes import Refusal

_QUADRATURE_DIGITS = 24
_AGREEMENT = 1e-7
"""How closely quadrature must match an exact integral. It keeps only some of its digits beside a singularity."""
_FADED_AGREEMENT = 1e-4
_SETTLED = 1e-3
"""A piece that changes by more than this share when the digits are doubled diverges."""
_NEGLIGIBLE = 1e-15
_SLOPE_SAMPLES = 12
_MOST_PIECES = 60
_PIECE_LENGTH = 4


class _Size(sympy.Function):  # type: ignore[misc]
    """|u| for a u that is real wherever it has a value, which SymPy cannot be told."""

    def fdiff(self, argindex: int = 1) -> Value:
        return self.args[0] / self


@lru_cache(maxsize=256)
def derivative(body: Term, name: str) -> Term:
    value = sympy.diff(exact(body).replace(sympy.Abs, _Size), symbol(name)).replace(_Size, sympy.Abs)
    found = term_of(value)
    if not _is_slope(found, body, name):
        raise Refusal(UNCONFIRMED)
    return Term("where", (found, body)) if edges(body) else found


@lru_cache(maxsize=256)
def antiderivative(body: Term, name: str) -> Term:
    for found in _antiderivatives(body, name):
        if _is_slope(body, found, name):
            return found
    raise Refusal("no antiderivative was found that could be confirmed; with limits, this can be given as a number")


@lru_cache(maxsize=256)
def integral(body: Term, name: str, low: Term, high: Term) -> Term:
    if body.letters - {name} or low.letters or high.letters:
        return _general_integral(body, name, low, high)
    ends = [real_of(exact(end)) for end in (low, high)]
    rough, is_accurate = _quadrature(body, name, ends[0], ends[1])
    for value in _exact_integrals(body, name, exact(low), exact(high)):
        if rough is None and value.is_infinite and value.is_extended_real:
            return constant(value)
        if rough is not None and value.is_finite is not False and _agree(real_of(value), rough):
            return constant(readable(value))
        if rough is None and value.is_finite and _fades_to(body, name, ends, real_of(value)):
            return constant(readable(value))
    if rough is None:
        raise Refusal("this integral does not converge, or not in a way that could be confirmed")
    if not is_accurate:
        raise Refusal(UNCONFIRMED)
    return constant(numeric.value_of(rough))


def _fades_to(body: Term, name: str, ends: list[Real], expected: Real) -> bool:
    """Quadrature cannot follow endless waves such as sin x / x, but it can once they are faded out smoothly."""
    if not body.depends_through(*CIRCULAR):
        return False
    fading = term_of(sympy.exp(-((2 * symbol(name) / _MOST_PIECES) ** 8)))
    low, high = (max(-_MOST_PIECES, min(end, _MOST_PIECES)) + 0 * expected for end in ends)
    faded = _quadrature(body * fading, name, low, high)[0]
    return faded is not None and numeric.are_close(faded, expected, _FADED_AGREEMENT)


def _agree(one: Real, other: Real) -> bool:
    return bool(abs(one - other) <= _AGREEMENT * max(abs(one), abs(other)) + _NEGLIGIBLE)


def _is_slope(slope: Term, curve: Term, name: str) -> bool:
    """At the sample points nearest zero: far out, sin(eˣ) turns faster than any difference can follow."""
    evaluate = numeric.evaluator(curve)
    points = numeric.samples(slope, curve, variable(name))
    nearest = sorted(points, key=lambda sample: max(map(abs, sample[0].values())))[:_SLOPE_SAMPLES]
    for point, (expected, height, _) in nearest:
        measured = numeric.slope(evaluate, point, name)
        leeway = numeric.ROUGH_AGREEMENT * abs(expected) + numeric.AGREEMENT * (1 + abs(height))
        if measured is None or abs(measured - expected) > leeway:
            return False
    return bool(nearest)


def _antiderivatives(body: Term, name: str) -> Iterator[Term]:
    """By the rules that are taught, which give the forms that are taught; then by SymPy's algorithms."""
    value, letter = exact(body), symbol(name)
    for by_rules in (False,) if value.is_polynomial(letter) else (True, False):
        found = attempt(lambda: _as_taught(sympy.integrate(value, letter, manual=by_rules, conds="none"), body))  # noqa: B023
        if found is not None:
            yield found


def _as_taught(value: Value, body: Term) -> Term:
    """For general values of any other letters, and with ln|u| where the body has a value for a negative u."""

    def with_bars(inner: Value) -> Value:
        is_negative = [values[0] < 0 for _, values in numeric.samples(term_of(inner), body)]
        could_be_negative = any(values[0] < 0 for _, values in numeric.samples(term_of(inner)))
        needs_bars = any(is_negative) or (not could_be_negative and is_linear(inner, *inner.free_symbols))
        return sympy.log(sympy.Abs(inner) if needs_bars and inner.free_symbols else inner)

    general = value.replace(sympy.Piecewise, lambda *cases: cases[0][0])
    return term_of(general.replace(sympy.log, with_bars))


def _exact_integrals(body: Term, name: str, low: Value, high: Value) -> Iterator[Value]:
    def by_antiderivative() -> Value:
        found = antiderivative(body, name)
        return exact(found.replaced({name: constant(high)}) - found.replaced({name: constant(low)}))

    for way in (lambda: sympy.integrate(exact(body), (symbol(name), low, high)), by_antiderivative):
        value = attempt(way)
        if value is not None and value.is_number and not value.has(sympy.Integral, sympy.nan, sympy.AccumBounds):
            yield simplest(value) if value.is_finite else value


def _general_integral(body: Term, name: str, low: Term, high: Term) -> Term:
    """With other letters in it, it is tried for some positive values of them."""
    value = attempt(lambda: sympy.integrate(exact(body), (symbol(name), exact(low), exact(high)), conds="none"))
    if value is None:
        raise Refusal(UNCONFIRMED)
    found = term_of(value.replace(sympy.Piecewise, lambda *cases: cases[0][0]))
    for turn in range(2):
        numbers = numeric.stand_ins((body.letters - {name}) | low.letters | high.letters, turn)
        ends = [real_of(exact(end.replaced(numbers))) for end in (low, high)]
        inner = body.replaced({other: number for other, number in numbers.items() if other != name})
        rough, expected = _quadrature(inner, name, ends[0], ends[1])[0], numeric.evaluator(found.replaced(numbers))({})
        if rough is None or expected is None or not _agree(rough, expected):
            raise Refusal(UNCONFIRMED)
    return found


def _quadrature(body: Term, name: str, low: Real, high: Real) -> tuple[Real | None, bool]:
    """The integral, or None if it diverges; and whether all the digits that are shown can be trusted."""
    if low.imag or high.imag or body.is_complex:
        raise Refusal("an integral needs real limits and a real function")
    if low > high:
        total, is_accurate = _quadrature(body, name, high, low)
        return None if total is None else -total, is_accurate
    total, error, size = real_of(sympy.Integer(0)), 0, 0
    for start, end in pairwise(_piece_ends(body, name, low, high)):
        if any(numeric.evaluator(body)({name: place}) is None for place in places_between(start, end)):
            raise Refusal("the function has no real value on part of this range")
        coarse, fine = (
            _piece(body, name, start, end, digits) for digits in (_QUADRATURE_DIGITS, 2 * _QUADRATURE_DIGITS)
        )
        if abs(coarse - fine) > _SETTLED * abs(fine) + _NEGLIGIBLE:
            return None, False
        total, error, size = total + fine, error + abs(coarse - fine), size + abs(fine)
    if abs(total) < numeric.FLOAT_ROUNDING * size:
        return 0 * total, True
    return total, bool(error <= numeric.ROUGH_AGREEMENT * abs(total))


def _piece_ends(body: Term, name: str, low: Real, high: Real) -> list[Real]:
    """Quadrature needs pieces that are smooth inside, and short."""
    cuts = {low, high}
    near_low, near_high = max(low, -_MOST_PIECES), min(high, _MOST_PIECES)
    for edge in edges(body):
        zeros = zeros_of(edge, name)
        for point in map(real_of, zeros.points):
            if zeros.period:
                period = real_of(zeros.period)
                turns = range(int(near_low / period) - 1, int(near_high / period) + 1)
                cuts.update(point + turn * period for turn in turns)
            else:
                cuts.add(point)
    if mpmath.isinf(high - low):
        cuts.add(real_of(sympy.Integer(0)))
    elif body.depends_through(*STEPPED):
        cuts.update(real_of(sympy.Integer(whole)) for whole in range(int(near_low), int(near_high) + 1))
    else:
        count = min(int((high - low) / _PIECE_LENGTH) + 1, _MOST_PIECES // 4)
        cuts.update(low + (high - low) * step / count for step in range(1, count))
    ends = sorted(cut for cut in cuts if low <= cut <= high)
    return [ends[0], *(end for before, end in pairwise(ends) if not numeric.are_close(before, end, numeric.AGREEMENT))]


def _piece(body: Term, name: str, start: Real, end: Real, digits: int) -> Real:
    arithmetic = numeric.precise(digits)
    evaluate, context = numeric.evaluator(body), arithmetic.library
    exactly: Callable[[Real], Real] = numeric.precise().number

    def height(x: Real) -> Real:
        return context.convert(evaluate({name: exactly(x)}) or 0)

    return exactly(context.quad(height, [context.convert(start), context.convert(end)], maxdegree=6))
