"""Equations in several letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy

from inkcalc.calc.solve.algebra import numeric, search
from inkcalc.calc.solve.algebra.conditions import Condition, solved, tester
from inkcalc.calc.solve.algebra.exact import UNCONFIRMED, exact, is_linear, readable, simplest, worked_out
from inkcalc.calc.solve.algebra.numeric import real_of
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.algebra.terms import Term, Value, constant, in_order, symbol, term_of
from inkcalc.calc.syntax.nodes import Refusal

Assignment = dict[str, Value]

_MOST_SHOWN = 8
"""A search that finds more solutions than this has probably met an endless family."""


@dataclass(frozen=True)
class Assignments:
    """If it `is_open`, some letters are given in terms of the others."""

    each: tuple[Assignment, ...]
    is_open: bool = False
    is_whole: bool = True


@lru_cache(maxsize=256)
def solved_together(conditions: tuple[Condition, ...]) -> Assignments:
    """Every solution is put back into all the conditions, of which some may be inequalities."""
    gaps = [condition.gap for condition in conditions if condition.is_equation]
    names = in_order(frozenset().union(*(condition.gap.letters for condition in conditions)))
    if not gaps:
        raise Refusal("an inequality can be solved for one letter only")
    gaps = [gap for gap in gaps if sympy.expand(exact(gap)) != 0] or gaps
    found = _eliminated(gaps, names) or _proposed(gaps, names)
    if found.is_open:
        kept = [each for each in found.each if _satisfies(gaps, each)]
        if not kept:
            raise Refusal(UNCONFIRMED)
        return Assignments(tuple(kept), is_open=True)
    holds = tester((conditions,))
    kept = [each for each in found.each if holds({name: real_of(value) for name, value in each.items()})]
    kept = [{name: each[name] for name in names} for each in kept]
    kept.sort(key=lambda each: [real_of(value).real for value in each.values()])
    return Assignments(tuple(kept), is_whole=found.is_whole)


def isolated(gap: Term, name: str) -> list[Value]:
    """The formulas for one letter that make the term zero."""
    roots = attempt(lambda: [each[symbol(name)] for each in sympy.solve(exact(gap), symbol(name), dict=True)]) or []
    return [root for root in roots if _satisfies([gap], {name: root})]


def complex_roots(gap: Term, name: str) -> list[Value]:
    """Those of a quotient of polynomials that can be written out."""
    letter = sympy.Symbol(name)
    value = exact(gap).subs(symbol(name), letter)
    if not value.is_rational_function(letter):
        return []
    polynomial = sympy.Poly(sympy.together(value).as_numer_denom()[0], letter)
    roots = attempt(lambda: sympy.roots(polynomial, cubics=False, quartics=False)) or {}
    if sum(roots.values()) < polynomial.degree():
        return []
    evaluate = numeric.evaluator(gap, real=False)
    return [simplest(root) for root in roots if evaluate({name: real_of(root)}) == 0]


def _satisfies(gaps: Sequence[Term], assignment: Assignment) -> bool:
    try:
        terms = {name: term_of(value) for name, value in assignment.items()}
    except Refusal:
        return False
    if any(term.is_complex for term in terms.values()):
        return False
    # A formula may hold only in part of the plane, as y = x² does for √y = x.
    return all(any(values[0] == 0 for _, values in numeric.samples(gap.replaced(terms))) for gap in gaps)


def _eliminated(gaps: list[Term], names: list[str]) -> Assignments | None:
    """By substitution, down to one letter, for which the search is thorough. None if that does not get there."""
    if len(names) == 1:
        solution = solved((tuple(Condition("=", gap) for gap in gaps),), names[0])
        if solution.points is None:
            return None
        is_whole = solution.is_whole and not (solution.period and solution.points)
        return Assignments(tuple({names[0]: point} for point in solution.points), is_whole=is_whole)
    if len(gaps) < len(names):
        return None
    for index, gap in enumerate(gaps):
        for name in reversed(names):
            value = exact(gap)
            rate = sympy.diff(value, symbol(name))
            if not rate.is_number or rate == 0:
                continue
            formula = term_of(sympy.expand(symbol(name) - value / rate))
            others = [other.replaced({name: formula}) for other in gaps[:index] + gaps[index + 1 :]]
            if name in formula.letters or not (rest := _eliminated(others, [n for n in names if n != name])):
                return None
            return Assignments(tuple(_completed(rest.each, name, formula)), is_whole=rest.is_whole)
    return None


def _completed(assignments: Sequence[Assignment], name: str, formula: Term) -> list[Assignment]:
    found = []
    for each in assignments:
        term = formula.replaced({letter: constant(value) for letter, value in each.items()})
        if numeric.evaluator(term)({}) is not None:
            found.append(each | {name: worked_out(term)})
    return found


def _proposed(gaps: list[Term], names: list[str]) -> Assignments:
    values = [exact(gap) for gap in gaps]
    are_linear = all(is_linear(value, *map(symbol, names)) for value in values)
    unknowns = names if are_linear else names[: len(gaps)]
    if len(gaps) == 1:
        roots = next((found for name in names if (found := [{name: r} for r in isolated(gaps[0], name)])), None)
        if roots:
            return Assignments(tuple(roots), is_open=True)
    proposals = attempt(lambda: sympy.solve(values, [symbol(name) for name in unknowns], dict=True))
    found = [{letter.name: value for letter, value in each.items()} for each in proposals or []]
    if any(len(each) < len(names) for each in found):
        return Assignments(tuple(found), is_open=True)
    if are_linear and proposals is not None:
        return Assignments(tuple(found))
    if len(gaps) < len(names):
        raise Refusal(UNCONFIRMED)
    found = [each for each in found if not any(real_of(value).imag for value in each.values())]
    found = [{name: simplest(readable(value)) for name, value in each.items()} for each in found]
    for point in search.common_zeros(gaps[: len(names)], names):
        reals = dict(zip(names, point, strict=True))
        if not any(
            all(abs(real_of(each[name]) - reals[name]) < numeric.ROUGH_AGREEMENT for name in names) for each in found
        ):
            found.append({name: numeric.value_of(real) for name, real in reals.items()})
    if len(found) > _MOST_SHOWN and not all(value.is_polynomial() for value in values):
        found.sort(key=lambda each: sum(abs(real_of(value)) for value in each.values()))
        return Assignments(tuple(found[:_MOST_SHOWN]), is_whole=False)
    return Assignments(tuple(found))
