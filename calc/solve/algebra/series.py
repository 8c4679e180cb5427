"""Limits, sums and products. Each takes terms and gives one that has been confirmed numerically."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import mpmath
import sympy

from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.exact import UNCONFIRMED, exact, order, readable, simplest
from inkcalc.calc.solve.algebra.numeric import Real, real_of
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.algebra.terms import COUNTING, Term, Value, constant, symbol, term_of
from inkcalc.calc.syntax.nodes import Refusal

_APPROACH = (10**6 + 1, 10**12, 10**24 + 1, 10**48)
"""The letter is put at these distances, or their reciprocals. Odd and even, for the sake of (-1)ⁿ."""
_APPROACH_BY_COUNTING = (11, 100, 1001, 8000)
_APPROACH_DIGITS = 600
_WRITTEN_OUT = 300
"""A sum of up to this many terms is added up one by one."""
_PARTIAL_SUMS = (15, 60, 241, 960)
_NEAR, _CLOSING_IN = 0.05, 0.7
"""1/ln x, the slowest limit that is taught, comes this near and keeps at most this share of its error each time."""
_STILL_RISING = 0.5
"""Each rise of the harmonic series is as large as the one before. Those of one that converges fall off."""


@lru_cache(maxsize=256)
def limit(body: Term, name: str, target: Term, side: str) -> Term:
    """`side` is + or -, or empty for each side on which the body has a value."""
    end = exact(target)
    sides = ("-" if end > 0 else "+") if end.is_infinite else side or "-+"
    others = numeric.stand_ins((body.letters - {name}) | target.letters, turn=1)
    found = []
    for each in sides:
        values = _approach(body.replaced(others), name, exact(target.replaced(others)), each)
        if values:
            found.append(_one_sided(body, name, end, each, values, others))
    if not found:
        raise Refusal("the function has no real value near there")
    if len(found) == 2 and found[0] != found[1] and (others or order(*found) != 0):
        raise Refusal("this limit does not exist: it differs from the left and from the right")
    return term_of(found[0])


@lru_cache(maxsize=256)
def series(kind: str, body: Term, name: str, first: Term, last: Term) -> Term:
    """`kind` is `add` or `mul`."""
    start, end = exact(first), exact(last)
    if any(each.is_number and not each.is_Integer for each in (start, end) if each != sympy.oo) or start == sympy.oo:
        raise Refusal("the limits of a sum or product are whole numbers")
    if start.is_Integer and end.is_Integer:
        if end < start:
            raise Refusal("the upper limit is less than the lower")
        if end - start < _WRITTEN_OUT:
            return _written_out(kind, body, name, int(start), int(end))
    running = sympy.Dummy(integer=True)
    inner, work = exact(body).subs(symbol(name), running), sympy.summation if kind == "add" else sympy.product
    if end == sympy.oo:
        return _endless(kind, body, name, start, attempt(lambda: work(inner, (running, start, end))))
    top = sympy.Symbol("top", integer=True, positive=True)
    formula = attempt(lambda: term_of(_general(work(inner, (running, start, top)))))
    if formula is None and start.is_Integer and end.is_Integer:
        return _written_out(kind, body, name, int(start), int(end))
    if formula is None or not start.is_Integer:
        raise Refusal("no formula was found for this")
    for stop in (int(start) + 1, int(start) + 2, int(start) + 11):
        written = _written_out(kind, body, name, int(start), stop)
        if not numeric.are_equal(formula.replaced({"top": constant(stop)}), written):
            raise Refusal(UNCONFIRMED)
    return formula.replaced({"top": last})


def _general(value: Value) -> Value:
    """For general values of the letters: the last case of a geometric sum is the one for a ratio other than 1."""
    return value.replace(sympy.Piecewise, lambda *cases: cases[-1][0])


def _written_out(kind: str, body: Term, name: str, start: int, end: int) -> Term:
    parts = tuple(body.replaced({name: constant(index)}) for index in range(start, end + 1))
    return Term(kind, parts) if len(parts) > 1 else parts[0]


def _endless(kind: str, body: Term, name: str, start: Value, value: Value) -> Term:
    if body.letters - {name} or not start.is_Integer:
        raise Refusal("an endless sum or product can have no other letter in it")
    evaluate, number = numeric.evaluator(body), numeric.precise().number
    terms = [evaluate({name: number(int(start) + index)}) for index in range(_PARTIAL_SUMS[-1])]
    if None in terms:
        raise Refusal("one of the terms has no value")
    totals = list(accumulate(terms, (lambda a, b: a + b) if kind == "add" else (lambda a, b: a * b)))
    partial = [totals[count - 1] for count in _PARTIAL_SUMS]
    is_found = value is not None and not value.has(sympy.Sum, sympy.Product, sympy.nan, sympy.AccumBounds)
    if is_found and _tends_to(partial, real_of(value)):
        return constant(value if value.is_infinite else readable(simplest(value)))
    if numeric.are_close(partial[-2], partial[-1], numeric.FLOAT_ROUNDING):
        return constant(numeric.value_of(partial[-1]))
    raise Refusal("this does not converge, or too slowly to be confirmed")


def _approach(body: Term, name: str, end: Value, side: str) -> list[Real]:
    """The body's values ever nearer the end; empty if it has none there."""
    arithmetic = numeric.precise(_APPROACH_DIGITS)
    evaluate, sign = numeric.evaluator(body, arithmetic), 1 if side == "+" else -1
    distances = map(arithmetic.number, _APPROACH_BY_COUNTING if body.depends_through(*COUNTING) else _APPROACH)
    places = [-sign * far if end.is_infinite else real_of(end, _APPROACH_DIGITS) + sign / far for far in distances]
    values = [evaluate({name: place}) for place in places]
    return [] if None in values else values


def _one_sided(body: Term, name: str, end: Value, side: str, values: list[Real], others: dict[str, Term]) -> Value:
    value = attempt(lambda: sympy.limit(exact(body), symbol(name), end, side))
    if value is not None and not value.has(sympy.AccumBounds, sympy.Limit, sympy.nan, sympy.zoo):
        expected = attempt(lambda: real_of(exact(term_of(value).replaced(others))))
        if expected is not None and not expected.imag and _tends_to(values, expected):
            return value
    if others:
        raise Refusal(UNCONFIRMED)
    if (
        abs(values[-1] - values[-2]) < numeric.FLOAT_ROUNDING * max(abs(values[-1]), 1)
        and abs(values[-2] - values[-3]) < _NEAR
    ):
        whole = sympy.Integer(int(mpmath.nint(values[-1])))
        return whole if abs(values[-1] - int(whole)) < numeric.FLOAT_ROUNDING else numeric.value_of(values[-1])
    for infinity in (sympy.oo, -sympy.oo):
        if (
            abs(values[-1]) > _APPROACH[0]
            and value is not None
            and value.is_infinite
            and _tends_to(values, real_of(infinity))
        ):
            return infinity
    raise Refusal("this limit does not exist, or could not be confirmed")


def _tends_to(values: Sequence[Real], end: Real) -> bool:
    """The values keep growing without slowing much, or they close in on the end."""
    if end.imag:
        return False
    if math.isinf(end):
        rises = [(after - before) * mpmath.sign(end) for before, after in pairwise(values)]
        return bool(min(rises) > 0 and rises[-1] > _STILL_RISING * rises[-2])
    errors, scale = [abs(value - end) for value in values], max(abs(end), 1)
    return bool(
        errors[-1] < numeric.ROUGH_AGREEMENT * scale
        or (errors[-1] < _NEAR * scale and errors[-1] < _CLOSING_IN * errors[-2])
    )
