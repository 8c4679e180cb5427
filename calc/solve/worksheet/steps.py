"""Telling a wrong step from a new problem. Neither has the solution of the line above.

A wrong step is a usual move with a slip in it, so it keeps something of that line. A line that keeps nothing is a
new problem, and is answered without a mark.
"""

from collections import Counter
from collections.abc import Sequence

import sympy

from inkcalc.calc.solve.algebra.exact import exact
from inkcalc.calc.solve.algebra.terms import Term, Value, symbol
from inkcalc.calc.solve.claims import Side
from inkcalc.calc.solve.problems import Equations
from inkcalc.calc.syntax.nodes import Syntax

_NO_WORK = ("number", "letter", "factors", "terms", "*", "pi", "°", "%")
_SLIP = 2
"""How far a slip in adding up usually goes."""


def is_an_attempt(before: Equations, line: Equations, name: str) -> bool:
    """Whether a line in one letter looks like a step from the one before."""
    if len(line.cases) > 1 and len(before.solution.spans) > 1:  # the factors are set to zero one by one
        return True
    if not line.is_equation and not before.is_equation and before.solution.cuts == line.solution.cuts:
        return True
    return len(before.sides) == len(line.sides) == 1 and _is_a_move(before.sides[0], line.sides[0], name)


def is_polynomial(problem: Equations) -> bool:
    parts = [part for case in problem.cases for condition in case for part in condition.gap.walk() if part.letters]
    return all(
        part.kind in ("letter", "add", "mul") or (part.kind == "power" and exact(part).is_polynomial())
        for part in parts
    )


def keeps_to(before: Equations, line: Equations) -> bool:
    """Whether a line that loses no solution is a step. Where there was none to lose, that says little."""
    if before.solution.spans:
        return True
    gaps = [exact(each.cases[0][0].gap) for each in (before, line)]
    sides = [exact(side.term) for side in before.sides[0]]
    cleared = (sympy.numer(sympy.together(gaps[0])), sides[0] ** 2 - sides[1] ** 2)
    return any(sympy.cancel(gaps[1] / each).is_number for each in cleared if each != 0)


def substitutes(line: Equations, problem: Equations) -> bool:
    """Whether a line in one letter keeps the plain side of one of the equations, as 6 + y = 10 does."""
    plain = {exact(side.term) for sides in problem.sides for side in sides if not side.term.letters}
    return any(exact(side.term) in plain for side in line.sides[0])


def _is_a_move(before: Sequence[Side], after: Sequence[Side], name: str) -> bool:
    letter = symbol(name)
    old, new = ([sympy.expand(exact(side.term)) for side in sides] for sides in (before, after))
    if len(old) != len(new):
        return False
    if _moves_terms(before, after) or _scales_some_terms(old, new, letter):
        return True
    gaps = [sympy.expand(values[0] - values[1]) for values in (old, new)]
    degrees = [sympy.degree(gap, letter) if gap.is_polynomial(letter) else None for gap in gaps]
    if degrees[0] and degrees[0] > 1 and 0 in old:
        return _refactors(before, after, gaps, letter)
    if _work_left(after) == _work_left(before) and _is_a_factor(new[0], old[0], letter):
        return True
    if _work_left(after) >= _work_left(before):
        return False
    keeps_a_side = any(value in old and value not in (0, letter) for value in new)
    if keeps_a_side or _keeps_a_part(before, new, letter):
        return degrees[0] is None or degrees[1] is None or degrees[1] <= degrees[0]
    return degrees == [1, 1] and _collects(before, old, new, letter)


def rewrites(before: Sequence[Side], after: Sequence[Side]) -> bool:
    """Whether an equation of a system had its terms moved, or its left side multiplied to eliminate a letter."""
    if _moves_terms(before, after):
        return True
    ratio = sympy.cancel(exact(after[0].term) / exact(before[0].term)) if exact(before[0].term) != 0 else sympy.nan
    return bool(ratio.is_Rational and abs(ratio) != 1)


def _work_left(sides: Sequence[Side]) -> int:
    """Terms, brackets, fractions, powers and functions."""

    def count(node: Syntax) -> int:
        if node.kind == "terms" and len(node.parts) == 1:
            return count(node.parts[0].parts[0])
        is_idle = node.kind == "group" and node.parts[0].kind != "terms"
        is_work = node.kind not in _NO_WORK and not is_idle and (node.letters() or node.kind in ("+", "-", "/"))
        return int(bool(is_work)) + sum(map(count, node.parts)) - (node.kind == "terms")

    return sum(count(side.written) for side in sides)


def _sizes(side: Side) -> Counter[Value]:
    """Its terms as they were written, without their signs."""
    terms = [exact(term) for term in (side.term.parts if side.term.kind == "add" else [side.term])]
    return Counter(-term if term.could_extract_minus_sign() else term for term in terms if term != 0)


def _moves_terms(before: Sequence[Side], after: Sequence[Side]) -> bool:
    """The same terms on other sides, or one of them added to both: from 5x − 3 = 9 to 5x = 9 − 3."""
    old, new = [_sizes(side) for side in before], [_sizes(side) for side in after]
    all_old, all_new = sum(old, Counter()), sum(new, Counter())
    return old != new and set(all_old) == set(all_new) and all_new >= all_old and all_old.total() > 2


def _scales_some_terms(old: list[Value], new: list[Value], letter: Value) -> bool:
    """As from 2x + 6 = 14 to x + 6 = 7."""
    before, after = ([term for value in values for term in value.as_ordered_terms()] for values in (old, new))
    if len(before) != len(after) or len(before) < 3 or 0 in before:
        return False
    ratios = Counter(sympy.cancel(one / other) for one, other in zip(after, before, strict=True))
    del ratios[1]
    return len(ratios) == 1 and ratios.total() == len(before) - 1 and not any(r.has(letter) for r in ratios)


def _refactors(before: Sequence[Side], after: Sequence[Side], gaps: list[Value], letter: Value) -> bool:
    """A polynomial that equals 0 is factored, multiplied out or rearranged."""
    if not gaps[1].is_polynomial(letter):
        return False
    old, new = (sympy.Poly(gap, letter) for gap in gaps)
    has_brackets = [any(side.written.holds("group") and not side.written.holds("call") and _is_factored(side.term)
                        for side in sides) for sides in (before, after)]  # fmt: skip
    if old.degree() != new.degree():
        constants = {abs(root) for root in sympy.roots(old)} if has_brackets[0] else set()
        return new.degree() == 1 and abs(new.LC()) == 1 and abs(new.TC()) in constants
    changed = sum(abs(one) != abs(other) for one, other in zip(old.all_coeffs(), new.all_coeffs(), strict=True))
    if has_brackets[0] != has_brackets[1]:
        return changed <= 1
    return changed == 0 and 0 not in (exact(side.term) for side in after)


def _is_factored(term: Term) -> bool:
    nested = (inner for part in term.walk() if part.kind in ("mul", "power") for inner in part.parts)
    return any(inner.kind == "add" and len(inner.parts) > 1 and inner.letters for inner in nested)


def _is_a_factor(new: Value, old: Value, letter: Value) -> bool:
    """As x² is of 3x²."""
    number, rest = old.as_coeff_Mul()
    return bool(number != 1 and rest == new != letter)


def _keeps_a_part(before: Sequence[Side], new: list[Value], letter: Value) -> bool:
    """A side is a part of the line above, as 2x is of 2x + 3 and x + 3 is of 2(x + 3)."""
    parts = {sympy.expand(exact(part)) for side in before for part in side.term.walk() if part.letters}
    return any(sign * value in parts for value in new for sign in (1, -1) if value not in (letter, -letter))


def _collects(before: Sequence[Side], old: list[Value], new: list[Value], letter: Value) -> bool:
    """Terms of a linear equation were collected, or its fractions cleared, and at most one number went wrong."""
    gaps = [values[0] - values[1] for values in (old, new)]
    denominators = [sympy.denom(sympy.together(value)) for value in old]
    count = sum(part.kind == "letter" for side in before for part in side.term.walk())
    rate, plain = (abs(gaps[1].coeff(letter, power)) for power in (1, 0))
    numbers = {part.value for part in before[0].term.walk() if part.kind == "number"} - {rate, -1}
    undistributed = {abs(old[1].coeff(letter, 0) + sign * number) for number in numbers for sign in (1, -1)}
    for scale in {1, sympy.lcm(*denominators), sympy.prod(denominators)}:
        rates, plains = (_sum_and_difference(old, letter, power, scale) for power in (1, 0))
        if rate in rates and (plain in plains or (rate != 1 and min(abs(plain - each) for each in plains) <= _SLIP)):
            return True
        is_scaled = scale != 1 and any(value * scale in new for value in old if value != 0)
        if rate in rates and (is_scaled or (rate != 1 and plain in undistributed)):
            return True
        if count > 1 and plain == abs(gaps[0].coeff(letter, 0)) * scale != 0:
            return True
    return False


def _sum_and_difference(sides: list[Value], letter: Value, power: int, scale: Value) -> set[Value]:
    left, right = (value.coeff(letter, power) * scale for value in sides[:2])
    return {abs(left + right), abs(left - right)}
