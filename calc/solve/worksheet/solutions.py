"""Comparing the values that a line gives for the unknowns with a problem's solutions."""

from dataclasses import replace

import sympy

from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.algebra.numeric import real_of
from inkcalc.calc.solve.algebra.terms import Value, constant
from inkcalc.calc.solve.claims import Agreement, Side, matches, sides_of
from inkcalc.calc.solve.meaning import Scope
from inkcalc.calc.solve.problems import Equations
from inkcalc.calc.syntax.nodes import Syntax
from inkcalc.calc.syntax.parser import Statement

Claim = tuple[str, Side]
"""An unknown, and the value that a line gives it."""


def subject_of(chain: Syntax) -> Syntax | None:
    """The lone letter of x=…, …=x or 1<x<2."""
    return next((side for side in chain.sides if side.is_a_name and side.text not in ("e", "i")), None)


def claims_in(statement: Statement, problem: Equations, scope: Scope) -> list[Claim]:
    """Empty unless the line only gives numbers for unknowns. x₁ and x₂ are two values of x."""
    found = []
    for chain in statement.chains:
        subject, links = subject_of(chain), [link for link in chain.parts if link.parts]
        if not subject or len(links) < 2 or not chain.is_all_equals:
            return []
        name = subject.text if subject.text in problem.unknowns else subject.text.partition("_")[0]
        claim = next(link for link in links if link.parts[0] is not subject)
        if name not in problem.unknowns or claim.parts[0].letters() & set(problem.unknowns):
            return []
        for sign in claim.signs:
            (side,) = sides_of(replace(chain, parts=(claim,)), replace(scope, sign=sign))
            if side.term.letters:
                return []
            found.append((name, replace(side, sign=links[1].kind)))
    return found


def matched(
    claims: list[Claim], problem: Equations, either: bool, all_needed: bool = True
) -> tuple[frozenset[tuple[int, str]] | None, str]:
    """The (solution, unknown) pairs that the claims give, or None if one is wrong; and how closely they hold."""
    solutions, found, how = problem.assignments.each, set(), ""
    hits_by_claim = []
    for name, side in claims:
        agreements = [_agreement(each[name], side, problem) if name in each else Agreement(False) for each in solutions]
        hits = {number for number, agreement in enumerate(agreements) if agreement.holds}
        if not hits and all_needed and not _solves(name, side, problem):
            return None, ""
        how = how or next((agreement.how for agreement in agreements if agreement.holds), "")
        found |= {(number, name) for number in hits}
        hits_by_claim.append(hits)
    names = [name for name, _ in claims]
    if len(names) == len(set(names)) > 1 and not either and all_needed and not set.intersection(*hits_by_claim):
        return None, ""
    return frozenset(found), how


def _agreement(value: Value, side: Side, problem: Equations) -> Agreement:
    period = problem.solution.period if len(problem.unknowns) == 1 and not value.has(sympy.I) else None
    if period and not (claimed := real_of(worked_out(side.term))).imag:
        value += period * round((claimed - real_of(value)) / real_of(period))
    return matches(value, side, side.sign)


def _solves(name: str, side: Side, problem: Equations) -> bool:
    """For solutions that are not listed: complex ones, and those of an endless family."""
    value = worked_out(side.term)
    if (
        problem.unknowns != [name]
        or not problem.is_equation
        or not (real_of(value).imag or not problem.assignments.is_whole)
    ):
        return False
    gaps = [condition.gap.replaced({name: constant(value)}) for condition in problem.cases[0]]
    return all(numeric.evaluator(gap)({}) == 0 for gap in gaps)


def only_value(claims: list[Claim], problem: Equations) -> Value | None:
    return problem.only_solution.get(claims[0][0]) if len(claims) == 1 else None
