"""The problem that is being worked, and the marking of each further line against it."""

from dataclasses import dataclass, field, replace

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.algebra import numeric, systems
from inkcalc.calc.solve.algebra.conditions import compared, tester
from inkcalc.calc.solve.algebra.exact import exact, worked_out
from inkcalc.calc.solve.algebra.numeric import real_of
from inkcalc.calc.solve.algebra.terms import Value, constant, term_of
from inkcalc.calc.solve.claims import Agreement, Side, checked, is_finished, matches, sides_of
from inkcalc.calc.solve.meaning import Scope
from inkcalc.calc.solve.problems import Problem
from inkcalc.calc.solve.wording import answer, equals, listed, phrase
from inkcalc.calc.solve.worksheet import steps
from inkcalc.calc.syntax.nodes import Syntax
from inkcalc.calc.syntax.parser import Statement

_Claim = tuple[str, Side]
"""An unknown, and the value that a line gives it."""


@dataclass
class Working:
    """`posed` holds the lines that set the problem, by their index on the page."""

    posed: dict[int, Statement] = field(default_factory=dict)
    last: Statement | None = None
    """The latest step, if there has been one."""
    has_strayed: bool = False
    """The latest step has other solutions than the problem."""
    has_ended: bool = False
    """An answer was written, so a further equation is another problem."""
    is_whole: bool = False
    """The answers so far give every solution."""
    is_settled: bool = False
    """They do so in their final form, so another value for x is a definition and not a slip."""
    found: frozenset[tuple[int, str]] = frozenset()
    """The (solution, unknown) pairs that answers have given so far."""
    partial: dict[int, Answer] = field(default_factory=dict)
    """The answers that lines will get once the other solutions have been written too."""

    def copy(self) -> "Working":
        return replace(self, posed=dict(self.posed), partial=dict(self.partial))

    @property
    def letters(self) -> set[str]:
        return {name for line in self.posed.values() for chain in line.chains for name in chain.letters()}

    def problem(self, scope: Scope) -> Problem:
        return Problem(list(self.posed.values()), scope)

    def mark(self, index: int, statement: Statement, scope: Scope) -> Answer | None:
        """None if the line is no step of this problem."""
        if not self.posed or statement.chains[0].holds("derivative", "prime", "int"):
            return None
        if not (problem := self.problem(scope)).unknowns:
            return None
        if claims := _claims(statement, problem, scope):
            is_open = problem.assignments.is_open
            made = None if is_open else self._mark_answer(index, statement, claims, problem, scope)
        elif not (line := self._as_a_step(statement, problem, scope)):
            return None
        elif len(problem.unknowns) == 1:
            made = self._mark_step(statement, line, problem, scope)
        elif problem.assignments.is_open:
            made = self._mark_rearrangement(statement, line, problem)
        else:
            made = self._mark_step_in_a_system(statement, line, problem, scope)
        if made:
            made.step = True
            if made.correct is False and made.wrong_at is None:
                made.wrong_at = statement.chains[0].parts[1].at
        return made

    def _as_a_step(self, statement: Statement, problem: Problem, scope: Scope) -> Problem | None:
        """The line, if the problem is still being worked and the line has only its unknowns."""
        if self.has_ended and not statement.follows:
            return None
        line = Problem([statement], scope)
        return line if line.unknowns and set(line.unknowns) <= set(problem.unknowns) else None

    def _mark_answer(
        self, index: int, statement: Statement, claims: list[_Claim], problem: Problem, scope: Scope
    ) -> Answer | None:
        for chain in statement.chains:
            if len(chain.parts) > 2 and _subject(chain) is chain.sides[0]:
                rest = sides_of(replace(chain, parts=chain.parts[1:]), scope)
                if len(rest) > 1 and not (made := checked(rest)).correct:
                    return made
        found, how = _matched(claims, problem, statement.either)
        if found is None and self.is_settled:
            return None
        if found is None:
            self.has_ended = True
            before = Problem([self.last], scope) if self.last else None
            if before and before.unknowns and _matched(claims, before, statement.either, all_needed=False)[0]:
                if self.has_strayed:
                    return _carried(problem)
                if _matched(claims, problem, statement.either, all_needed=False)[0]:
                    self.has_ended = False
                    return answer(phrase("follows, but the first line allows only ", problem.row()), "→", problem.value)
            return answer(phrase("wrong, it is ", problem.row()), "", problem.value, correct=False)
        self.found |= found
        each = problem.assignments.each
        whole = answer(phrase(f"correct{how}: ", problem.row()), "", _only_value(claims, problem), correct=True)
        missing = [one for number, one in enumerate(each) if not any(number == at for at, _ in self.found)]
        self.has_ended = self.is_whole = len(self.found) >= len(each) * len(problem.unknowns)
        is_final = all(is_finished(chain.sides[-1]) for chain in statement.chains)
        self.is_settled = self.is_whole and is_final and problem.assignments.is_whole
        if not missing or len(problem.unknowns) > 1 or not problem.assignments.is_whole:
            return whole
        self.partial[index] = replace(whole, step=True)
        others = listed((equals(n, v, n in problem.angles) for one in missing for n, v in one.items()), " or ")
        return answer(phrase(f"correct{how}, but incomplete: also ", others), "", correct=True)

    def _mark_step(self, statement: Statement, line: Problem, problem: Problem, scope: Scope) -> Answer | None:
        name, before = problem.unknowns[0], Problem([self.last], scope) if self.last else problem
        if line.is_identity and not problem.is_identity:
            return None
        if not line.is_equation and len(statement.chains) > 1 and not line.solution.spans:
            line = Problem([replace(statement, either=True)], scope)  # x<-2, x>2
        is_posed_solved = all(_subject(chain) for each in self.posed.values() for chain in each.chains)
        is_answer = all(_subject(chain) for chain in statement.chains) and not (problem.is_equation or is_posed_solved)
        is_attempt = statement.follows or is_answer or _is_an_attempt(before, line, name)
        loses_none, adds_none = compared(problem.cases, line.cases, name)
        if loses_none and adds_none and (problem.solution.spans or is_attempt):
            self.last, self.has_strayed, self.has_ended = statement, False, is_answer
            return _correct(problem)
        if line.is_equation != problem.is_equation:
            return None
        if self.last and all(compared(before.cases, line.cases, name)) and self.has_strayed:
            self.last, self.has_ended = statement, is_answer
            return _carried(problem)
        if loses_none and problem.is_equation and not _is_polynomial(problem) and _keeps_to(before, line):
            self.last, self.has_strayed = statement, False  # both sides were squared, or multiplied by a divisor
            return answer(phrase("correct, but the first line allows only ", problem.row()), "", problem.value, True)
        is_a_case = is_attempt or any(exact(side.term) == 0 for side in line.sides[0])
        if adds_none and is_a_case and problem.is_equation and line.solution.spans and not self.has_strayed:
            return answer(phrase("correct for ", line.row(), "; ", "in all, ", problem.row()), "", correct=True)
        if not is_attempt:
            return None
        self.last, self.has_strayed, self.has_ended = statement, True, is_answer
        return _wrong(problem)

    def _mark_step_in_a_system(
        self, statement: Statement, line: Problem, problem: Problem, scope: Scope
    ) -> Answer | None:
        holds, solutions = tester(line.cases), problem.assignments.each
        if any(holds({name: real_of(value) for name, value in each.items()}) for each in solutions):
            self.last, self.has_strayed = statement, False
            return _correct(problem)
        if self.has_strayed and self.last and len(line.unknowns) == 1:
            before = Problem([self.last], scope)
            if before.unknowns == line.unknowns and all(compared(before.cases, line.cases, line.unknowns[0])):
                self.last = statement
                return _carried(problem)
        if len(line.unknowns) == 1:
            values = [exact(side.term) for side in line.sides[0]]
            is_attempt = all(len(sympy.Add.make_args(value)) == 1 for value in values) or _substitutes(line, problem)
        else:
            is_attempt = any(steps.rewrites(sides, line.sides[0]) for sides in problem.sides)
        if not (is_attempt and line.is_equation) and not statement.follows:
            return None
        self.last, self.has_strayed = statement, True
        return _wrong(problem)

    def _mark_rearrangement(self, statement: Statement, line: Problem, problem: Problem) -> Answer | None:
        """Of one equation in several letters. Any other equation makes a system with it."""
        if len(problem.sides) > 1 or len(line.sides) > 1 or line.unknowns != problem.unknowns or not line.is_equation:
            return None
        old, new = problem.cases[0][0].gap, line.cases[0][0].gap
        subjects = [_subject(each.chains[0]) for each in (statement, *self.posed.values())]
        for name in [subjects[0].text] if subjects[0] and subjects[0].text in line.unknowns else line.unknowns[:1]:
            right = [term_of(root) for root in systems.isolated(old, name)]
            given = [term_of(root) for root in systems.isolated(new, name)]
            row = listed((equals(name, exact(root)) for root in right), " or ")
            if given and all(any(numeric.are_equal(one, other) for other in right) for one in given):
                return answer(phrase("correct: ", row), "", correct=True)
            changes_subject = subjects[0] and subjects[1] and subjects[0].text != subjects[1].text
            if right and (statement.follows or (changes_subject and len(line.unknowns) > 2)):
                return answer(phrase("wrong, it is ", row), "", correct=False)
        return None


def _correct(problem: Problem) -> Answer:
    return answer(phrase("correct: ", problem.row()), "", problem.value, correct=True)


def _wrong(problem: Problem) -> Answer:
    row = phrase("wrong: it does not follow from the line above", "; ", problem.row())
    return answer(row, "", problem.value, correct=False)


def _carried(problem: Problem) -> Answer:
    return answer(phrase("follows from the wrong step above", "; ", "it should be ", problem.row()), "→", problem.value)


def _subject(chain: Syntax) -> Syntax | None:
    """The lone letter of x=…, …=x or 1<x<2."""
    return next((side for side in chain.sides if side.is_a_name and side.text not in ("e", "i")), None)


def _claims(statement: Statement, problem: Problem, scope: Scope) -> list[_Claim]:
    """Empty unless the line only gives numbers for unknowns. x₁ and x₂ are two values of x."""
    found = []
    for chain in statement.chains:
        subject, links = _subject(chain), [link for link in chain.parts if link.parts]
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


def _matched(
    claims: list[_Claim], problem: Problem, either: bool, all_needed: bool = True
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


def _agreement(value: Value, side: Side, problem: Problem) -> Agreement:
    period = problem.solution.period if len(problem.unknowns) == 1 and not value.has(sympy.I) else None
    if period and not (claimed := real_of(worked_out(side.term))).imag:
        value += period * round((claimed - real_of(value)) / real_of(period))
    return matches(value, side, side.sign)


def _solves(name: str, side: Side, problem: Problem) -> bool:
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


def _only_value(claims: list[_Claim], problem: Problem) -> Value | None:
    return problem.only_solution.get(claims[0][0]) if len(claims) == 1 else None


def _is_an_attempt(before: Problem, line: Problem, name: str) -> bool:
    if len(line.cases) > 1 and len(before.solution.spans) > 1:  # the factors are set to zero one by one
        return True
    if not line.is_equation and not before.is_equation and before.solution.cuts == line.solution.cuts:
        return True
    return len(before.sides) == len(line.sides) == 1 and steps.is_an_attempt(before.sides[0], line.sides[0], name)


def _is_polynomial(problem: Problem) -> bool:
    parts = [part for case in problem.cases for condition in case for part in condition.gap.walk() if part.letters]
    return all(
        part.kind in ("letter", "add", "mul") or (part.kind == "power" and exact(part).is_polynomial())
        for part in parts
    )


def _keeps_to(before: Problem, line: Problem) -> bool:
    """Whether a line that loses no solution is a step. Where there was none to lose, that says little."""
    if before.solution.spans:
        return True
    gaps = [exact(each.cases[0][0].gap) for each in (before, line)]
    sides = [exact(side.term) for side in before.sides[0]]
    cleared = (sympy.numer(sympy.together(gaps[0])), sides[0] ** 2 - sides[1] ** 2)
    return any(sympy.cancel(gaps[1] / each).is_number for each in cleared if each != 0)


def _substitutes(line: Problem, problem: Problem) -> bool:
    """Whether a line in one letter keeps the plain side of one of the equations, as 6 + y = 10 does."""
    plain = {exact(side.term) for sides in problem.sides for side in sides if not side.term.letters}
    return any(exact(side.term) in plain for side in line.sides[0])
