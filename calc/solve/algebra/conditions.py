"""Equations and inequalities in one letter.

The zeros of every side and edge cut the number line into points and gaps. Each is then tried in the line as it was
written, over the reals, and the solution is those in which it holds.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import sympy

from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.exact import UNCONFIRMED, order
from inkcalc.calc.solve.algebra.numeric import Point, Real, real_of
from inkcalc.calc.solve.algebra.terms import COUNTING, STEPPED, Term, Value, edges
from inkcalc.calc.solve.algebra.zeros import Zeros, common_period, distinct, period_of, zeros_of
from inkcalc.calc.syntax.nodes import Refusal

TESTS: dict[str, Callable[[Real, Real], bool]] = {
    "=": operator.eq, r"\approx": operator.eq, r"\neq": operator.ne,
    "<": operator.lt, ">": operator.gt, r"\leq": operator.le, r"\geq": operator.ge,
}  # fmt: skip
_PLACES_IN_A_GAP = (0.381966011, 0.707106781)
"""Two, which must agree; and neither a round number, at which something special may happen."""
_MOST_CUTS = 400


@dataclass(frozen=True)
class Condition:
    """`gap`, which is the left side less the right, compared with zero."""

    sign: str
    gap: Term

    @property
    def is_equation(self) -> bool:
        return self.sign in ("=", r"\approx")


Cases = tuple[tuple[Condition, ...], ...]
"""It holds if all the conditions of any one case do."""


@dataclass(frozen=True)
class Span:
    """An interval, or a point if its ends are the same."""

    low: Value
    high: Value
    has_low: bool = True
    has_high: bool = True

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)


@dataclass(frozen=True)
class Solution:
    """With a `period`, the spans repeat. `cuts` are all the points at which the answer could change."""

    spans: tuple[Span, ...]
    cuts: tuple[Value, ...]
    period: Value | None = None
    is_whole: bool = True
    """False if there are further solutions, with no pattern."""
    is_identity: bool = False
    """It holds everywhere but at some points where the line has no value."""

    @property
    def points(self) -> list[Value] | None:
        """None if it has an interval."""
        return [span.low for span in self.spans] if all(span.is_point for span in self.spans) else None


def letters_of(cases: Cases) -> frozenset[str]:
    return frozenset().union(*(condition.gap.letters for case in cases for condition in case))


def tester(cases: Cases) -> Callable[[Point], bool]:
    compiled = [[(TESTS[each.sign], numeric.evaluator(each.gap)) for each in case] for case in cases]

    def holds(point: Point) -> bool:
        return any(all((gap := value(point)) is not None and test(gap, 0) for test, value in case) for case in compiled)

    return holds


@lru_cache(maxsize=512)
def solved(cases: Cases, name: str) -> Solution:
    conditions = [condition for case in cases for condition in case]
    for condition in conditions:
        if condition.gap.depends_through(*STEPPED) or (
            condition.gap.depends_through(*COUNTING) and condition.sign != "="
        ):
            raise Refusal("this cannot be solved for a letter inside floor, round, mod, gcd, ! or their kind")
    zeros = {each: [zeros_of(term, name) for term in (each.gap, *edges(each.gap))] for each in conditions}
    periods = [period_of(condition.gap, name) for condition in conditions]
    period = common_period(periods) if all(periods) else None
    cuts, reach = _cuts([found for each in zeros.values() for found in each], period)
    holds = tester(cases)
    ends = [*cuts, period] if period else [-sympy.oo, *cuts, sympy.oo]
    cells = [(Span(cut, cut), holds({name: real_of(cut)})) for cut in cuts]
    for low, high in pairwise(ends):
        verdicts = {holds({name: place}) for place in places_between(real_of(low), real_of(high))}
        if len(verdicts) > 1 and reach is None:
            raise Refusal(UNCONFIRMED)
        cells.append((Span(low, high, False, False), all(verdicts)))
    cells.sort(key=lambda cell: (real_of(cell[0].low), not cell[0].is_point))
    solution = Solution(_joined(cells), tuple(cuts), period, is_identity=_is_identity(cells, conditions, name))
    if period:
        return _with_least_period(solution)
    if reach is None or solution.is_identity or _is_bounded(cases, zeros, name, reach):
        return solution
    if not solution.spans:
        raise Refusal("no solution was found, but there were too many places to search")
    if solution.points is None:
        raise Refusal("the solution has no end of separate pieces, with no pattern")
    return replace(solution, is_whole=False)


def places_between(low: Real, high: Real) -> list[Real]:
    number = numeric.precise().number
    if math.isinf(low) and math.isinf(high):
        low, high = number(-2), number(3)
    elif math.isinf(low):
        low = high - 1 - abs(high)
    elif math.isinf(high):
        high = low + 1 + abs(low)
    return [low + (high - low) * place for place in _PLACES_IN_A_GAP]


def compared(one: Cases, other: Cases, name: str) -> tuple[bool, bool]:
    """Whether every solution of `one` solves `other`, and whether the reverse is so."""
    solutions = [solved(one, name), solved(other, name)]
    zeros = [Zeros(solution.cuts, solution.period) for solution in solutions]
    periods = [solution.period for solution in solutions if solution.period]
    cuts = [real_of(cut) for cut in _cuts(zeros, common_period(periods) if len(periods) == 2 else None, 4)[0]]
    gaps = pairwise([-math.inf, *cuts, math.inf])
    places = [*cuts, *(place for low, high in gaps for place in places_between(low, high))]
    first, second = tester(one), tester(other)
    verdicts = {(first({name: place}), second({name: place})) for place in places}
    return (True, False) not in verdicts, (False, True) not in verdicts


def _cuts(zeros: Sequence[Zeros], period: Value | None, least_turns: int = 1) -> tuple[list[Value], Real | None]:
    """All the points in order; and how far from 0 that list can be trusted, if not all the way."""
    if period:
        points = [sympy.Integer(0)]
        for each in zeros:
            if each.period:
                turns = range(least_turns * math.ceil(period / each.period))
                points += [point + turn * each.period for point in each.points for turn in turns]
        return distinct(points), None
    points = [point for each in zeros if not each.period for point in each.points]
    reaches = [max(abs(real_of(point)) for point in each.points) for each in zeros if not each.are_all]
    farthest = max((abs(real_of(point)) for each in zeros if each.are_all for point in each.points), default=0)
    for each in zeros:
        if each.period and each.points:
            count = min(int(farthest / real_of(each.period)) + 1 + least_turns, _MOST_CUTS // (2 * len(each.points)))
            points += [point + turn * each.period for point in each.points for turn in range(-count, count)]
            reaches.append(count * real_of(each.period))
    return distinct(points), min(reaches, default=None)


def _is_bounded(cases: Cases, zeros: dict[Condition, list[Zeros]], name: str, reach: Real) -> bool:
    """Whether each case has a condition, such as 0 ≤ x < 2π, that rules out all that lies beyond `reach`."""

    def rules_out(condition: Condition, side: int) -> bool:
        is_known = all(each.are_all and not (each.period and each.points) for each in zeros[condition])
        is_within = all(side * real_of(point) < reach for each in zeros[condition] for point in each.points)
        return is_known and is_within and not tester(((condition,),))({name: side * reach})

    return all(any(rules_out(condition, side) for condition in case) for case in cases for side in (-1, 1))


def _is_identity(cells: list[tuple[Span, bool]], conditions: list[Condition], name: str) -> bool:
    values = [numeric.evaluator(condition.gap) for condition in conditions]
    failures = [span for span, holds in cells if not holds]
    return all(span.is_point and any(value({name: real_of(span.low)}) is None for value in values) for span in failures)


def _joined(cells: list[tuple[Span, bool]]) -> tuple[Span, ...]:
    spans: list[Span] = []
    for (_, held_before), (span, holds) in pairwise([(cells[0][0], False), *cells]):
        if holds and held_before:
            spans[-1] = replace(spans[-1], high=span.high, has_high=span.has_high)
        elif holds:
            spans.append(span)
    return tuple(spans)


def _with_least_period(solution: Solution) -> Solution:
    """π/4 and 5π/4 every 2π are π/4 every π. A span that runs over the period's end is made one."""
    spans, period = list(solution.spans), solution.period
    if len(spans) > 1 and spans[0].low == 0 and spans[0].has_low and spans[-1].high == period:
        last = spans.pop()
        spans[0] = replace(spans[0], low=last.low - period, has_low=last.has_low)
    for count in range(1, len(spans)):
        shorter = period * sympy.Rational(count, len(spans))
        pairs = zip(spans, spans[count:], strict=False)
        if len(spans) % count == 0 and all(_is_moved(one, other, shorter) for one, other in pairs):
            return replace(solution, spans=tuple(spans[:count]), cuts=_folded(solution.cuts, shorter), period=shorter)
    return replace(solution, spans=tuple(spans))


def _folded(cuts: Sequence[Value], period: Value) -> tuple[Value, ...]:
    return tuple(cut for cut in cuts if order(cut, period) == -1)


def _is_moved(one: Span, other: Span, distance: Value) -> bool:
    has_same_ends = (one.has_low, one.has_high) == (other.has_low, other.has_high)
    return has_same_ends and order(one.low + distance, other.low) == order(one.high + distance, other.high) == 0
