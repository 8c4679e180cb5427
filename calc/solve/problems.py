"""Equations and inequalities, alone or as a system, and their solutions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve import angles, wording
from inkcalc.calc.solve.algebra import numeric, systems
from inkcalc.calc.solve.algebra.conditions import Cases, Condition, Solution, letters_of, solved
from inkcalc.calc.solve.algebra.exact import exact, simplest
from inkcalc.calc.solve.algebra.systems import Assignment, Assignments
from inkcalc.calc.solve.algebra.terms import Term, Value, constant, in_order
from inkcalc.calc.solve.claims import Side, sides_of
from inkcalc.calc.solve.meaning import Scope
from inkcalc.calc.solve.printing import row_of, signs
from inkcalc.calc.solve.wording import answer, equals, listed, phrase, said
from inkcalc.calc.syntax.nodes import Refusal
from inkcalc.calc.syntax.parser import Statement
from inkcalc.maths.tree import Row

_MOST_LISTED = 6
"""Of solutions that have no end and no pattern, those nearest zero."""


class Equations:
    """What some lines say together, in one scope."""

    def __init__(self, statements: Sequence[Statement], scope: Scope) -> None:
        self.sides: list[list[Side]] = []
        """Those of each chain, with ± as +."""
        cases: Cases = ((),)
        for statement in statements:
            own = self._cases_of(statement, scope)
            cases = tuple(earlier + case for earlier in cases for case in own)
        self.cases = cases
        self.unknowns = in_order(letters_of(cases))
        self.angles = set().union(*(angles.letters_in_degrees([side.term for side in each]) for each in self.sides))
        self.is_equation = all(condition.is_equation for case in cases for condition in case)

    def _cases_of(self, statement: Statement, scope: Scope) -> Cases:
        found: list[tuple[Condition, ...]] = []
        for sign in max((chain.signs for chain in statement.chains), key=len):
            chains = [sides_of(chain, replace(scope, sign=sign)) for chain in statement.chains]
            if sign == 1:
                self.sides += chains
            each = [tuple(Condition(b.sign, a.term - b.term) for a, b in pairwise(sides)) for sides in chains]
            # x−2=0, x−3=0 lists the cases, whereas x+y=3, x−y=1 is one system.
            lists_cases = len(letters_of(tuple(each))) == 1 and all(c.is_equation for case in each for c in case)
            found += each if statement.either or lists_cases else [sum(each, ())]
        return tuple(found)

    @cached_property
    def solution(self) -> Solution:
        """Of a problem with one unknown."""
        return solved(self.cases, self.unknowns[0])

    @cached_property
    def assignments(self) -> Assignments:
        """Open if the solutions are not separate points."""
        if self._is_complex:
            roots = systems.complex_roots(self.cases[0][0].gap, self.unknowns[0])
            if not roots:
                raise Refusal("with i in it, only a polynomial equation in one letter can be solved")
            return Assignments(tuple({self.unknowns[0]: root} for root in roots))
        if len(self.unknowns) == 1:
            points = self.solution.points
            each = tuple({self.unknowns[0]: point} for point in points or [])
            return Assignments(each, points is None, self.solution.is_whole and not self.solution.period)
        found = [systems.solved_together(case) for case in self.cases]
        each = tuple(one for case in found for one in case.each)
        return Assignments(each, any(case.is_open for case in found), all(case.is_whole for case in found))

    @property
    def _is_complex(self) -> bool:
        gaps = [condition.gap for case in self.cases for condition in case]
        if not any(gap.is_complex for gap in gaps):
            return False
        if len(gaps) > 1 or len(self.unknowns) > 1 or not self.is_equation:
            raise Refusal("with i in it, only a polynomial equation in one letter can be solved")
        return True

    @property
    def is_identity(self) -> bool:
        if len(self.cases) > 1 or not self.is_equation:
            return False
        if len(self.unknowns) == 1 and not self._is_complex:
            return self.solution.is_identity
        return all(numeric.are_equal(a.term, b.term) for sides in self.sides for a, b in pairwise(sides))

    @property
    def is_open(self) -> bool:
        """Whether it would take more equations to fix its unknowns."""
        return len(self.unknowns) > 1 and self.assignments.is_open

    @property
    def only_solution(self) -> Assignment:
        """Empty unless there is exactly one."""
        found = self.assignments
        return found.each[0] if len(found.each) == 1 and found.is_whole and not found.is_open else {}

    def terms_of(self, assignment: Assignment) -> dict[str, Term]:
        terms = {name: constant(value) for name, value in assignment.items()}
        return {name: Term("°", (term,)) if name in self.angles else term for name, term in terms.items()}

    def row(self) -> Row:
        """The solution, in words and symbols."""
        if len(self.unknowns) > 1 or self._is_complex:
            return wording.assignments(self.assignments, self.angles)
        name, solution = self.unknowns[0], self.solution
        if not solution.is_whole and not solution.is_identity:
            nearest = sorted(solution.spans, key=lambda span: abs(numeric.real_of(span.low)))[:_MOST_LISTED]
            solution = replace(solution, spans=tuple(span for span in solution.spans if span in nearest))
        gaps = [condition.gap for case in self.cases for condition in case]
        if not solution.spans and self.is_equation and len(gaps) == 1:
            if not exact(gaps[0]).free_symbols or not simplest(exact(gaps[0])).free_symbols:
                return phrase("no solution")
            if len(pair := systems.complex_roots(gaps[0], name)) == 2:
                return phrase("no real solution", "; ", listed((equals(name, root) for root in pair), " or "))
        return wording.solution_set(solution, name, name in self.angles, self.is_equation)

    def answer(self) -> Answer:
        if self.is_identity:
            row = self.row() if len(self.unknowns) == 1 and not self._is_complex else phrase("always true")
            if said(row) != "always true":
                is_listed = not self.solution.period and len(self.solution.spans) <= _MOST_LISTED
                row = phrase("always true, for ", row) if is_listed else phrase("always true where it has a value")
            return answer(row, "", correct=True)
        made = answer(self.row(), "→", self.value)
        made.notes += self._provisos()
        return made

    @property
    def value(self) -> Value | None:
        only = self.only_solution
        return next(iter(only.values())) if len(only) == 1 else None

    def _provisos(self) -> list[str]:
        """What a formula divides by that the problem did not."""
        if len(self.unknowns) == 1 or not self.assignments.is_open:
            return []
        written = {
            exact(part.parts[0])
            for each in self.sides
            for side in each
            for part in side.term.walk()
            if part.kind == "over"
        }
        below = {sympy.denom(sympy.together(value)) for each in self.assignments.each for value in each.values()}
        factors = {factor.as_base_exp()[0] for product in below - written for factor in sympy.Mul.make_args(product)}
        needed = sorted(
            (factor for factor in factors - written if factor.free_symbols and not factor.is_positive), key=str
        )
        return [said(phrase("if ", row_of(factor), signs(r"\neq", "0"))) for factor in needed]
