"""The problem that is being worked, and the marking of each further line against it."""

from dataclasses import dataclass, field, replace

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.algebra import numeric, systems
from inkcalc.calc.solve.algebra.conditions import compared, tester
from inkcalc.calc.solve.algebra.exact import exact
from inkcalc.calc.solve.algebra.numeric import real_of
from inkcalc.calc.solve.algebra.terms import term_of
from inkcalc.calc.solve.claims import checked, is_finished, sides_of
from inkcalc.calc.solve.meaning import Scope
from inkcalc.calc.solve.problems import Equations
from inkcalc.calc.solve.wording import answer, equals, listed, phrase
from inkcalc.calc.solve.worksheet import steps
from inkcalc.calc.solve.worksheet.solutions import Claim, claims_in, matched, only_value, subject_of
from inkcalc.calc.syntax.parser import Statement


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

    def problem(self, scope: Scope) -> Equations:
        return Equations(list(self.posed.values()), scope)

    def mark(self, index: int, statement: Statement, scope: Scope) -> Answer | None:
        """None if the line is no step of this problem."""
        if not self.posed or statement.chains[0].holds("derivative", "prime", "int"):
            return None
        if not (problem := self.problem(scope)).unknowns:
            return None
        if claims := claims_in(statement, problem, scope):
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

    def _as_a_step(self, statement: Statement, problem: Equations, scope: Scope) -> Equations | None:
        """The line, if the problem is still being worked and the line has only its unknowns."""
        if self.has_ended and not statement.follows:
            return None
        line = Equations([statement], scope)
        return line if line.unknowns and set(line.unknowns) <= set(problem.unknowns) else None

    def _mark_answer(
        self, index: int, statement: Statement, claims: list[Claim], problem: Equations, scope: Scope
    ) -> Answer | None:
        for chain in statement.chains:
            if len(chain.parts) > 2 and subject_of(chain) is chain.sides[0]:
                rest = sides_of(replace(chain, parts=chain.parts[1:]), scope)
                if len(rest) > 1 and not (made := checked(rest)).correct:
                    return made
        found, how = matched(claims, problem, statement.either)
        if found is None and self.is_settled:
            return None
        if found is None:
            self.has_ended = True
            before = Equations([self.last], scope) if self.last else None
            if before and before.unknowns and matched(claims, before, statement.either, all_needed=False)[0]:
                if self.has_strayed:
                    return _carried(problem)
                if matched(claims, problem, statement.either, all_needed=False)[0]:
                    self.has_ended = False
                    return answer(phrase("follows, but the first line allows only ", problem.row()), "→", problem.value)
            return answer(phrase("wrong, it is ", problem.row()), "", problem.value, correct=False)
        self.found |= found
        each = problem.assignments.each
        whole = answer(phrase(f"correct{how}: ", problem.row()), "", only_value(claims, problem), correct=True)
        missing = [one for number, one in enumerate(each) if not any(number == at for at, _ in self.found)]
        self.has_ended = self.is_whole = len(self.found) >= len(each) * len(problem.unknowns)
        is_final = all(is_finished(chain.sides[-1]) for chain in statement.chains)
        self.is_settled = self.is_whole and is_final and problem.assignments.is_whole
        if not missing or len(problem.unknowns) > 1 or not problem.assignments.is_whole:
            return whole
        self.partial[index] = replace(whole, step=True)
        others = listed((equals(n, v, n in problem.angles) for one in missing for n, v in one.items()), " or ")
        return answer(phrase(f"correct{how}, but incomplete: also ", others), "", correct=True)

    def _mark_step(self, statement: Statement, line: Equations, problem: Equations, scope: Scope) -> Answer | None:
        name, before = problem.unknowns[0], Equations([self.last], scope) if self.last else problem
        if line.is_identity and not problem.is_identity:
            return None
        if not line.is_equation and len(statement.chains) > 1 and not line.solution.spans:
            line = Equations([replace(statement, either=True)], scope)  # x<-2, x>2
        is_posed_solved = all(subject_of(chain) for each in self.posed.values() for chain in each.chains)
        is_answer = all(subject_of(chain) for chain in statement.chains) and not (
            problem.is_equation or is_posed_solved
        )
        is_attempt = statement.follows or is_answer or steps.is_an_attempt(before, line, name)
        loses_none, adds_none = compared(problem.cases, line.cases, name)
        if loses_none and adds_none and (problem.solution.spans or is_attempt):
            self.last, self.has_strayed, self.has_ended = statement, False, is_answer
            return _correct(problem)
        if line.is_equation != problem.is_equation:
            return None
        if self.last and all(compared(before.cases, line.cases, name)) and self.has_strayed:
            self.last, self.has_ended = statement, is_answer
            return _carried(problem)
        if loses_none and problem.is_equation and not steps.is_polynomial(problem) and steps.keeps_to(before, line):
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
        self, statement: Statement, line: Equations, problem: Equations, scope: Scope
    ) -> Answer | None:
        holds, solutions = tester(line.cases), problem.assignments.each
        if any(holds({name: real_of(value) for name, value in each.items()}) for each in solutions):
            self.last, self.has_strayed = statement, False
            return _correct(problem)
        if self.has_strayed and self.last and len(line.unknowns) == 1:
            before = Equations([self.last], scope)
            if before.unknowns == line.unknowns and all(compared(before.cases, line.cases, line.unknowns[0])):
                self.last = statement
                return _carried(problem)
        if len(line.unknowns) == 1:
            values = [exact(side.term) for side in line.sides[0]]
            is_attempt = all(len(sympy.Add.make_args(value)) == 1 for value in values) or steps.substitutes(
                line, problem
            )
        else:
            is_attempt = any(steps.rewrites(sides, line.sides[0]) for sides in problem.sides)
        if not (is_attempt and line.is_equation) and not statement.follows:
            return None
        self.last, self.has_strayed = statement, True
        return _wrong(problem)

    def _mark_rearrangement(self, statement: Statement, line: Equations, problem: Equations) -> Answer | None:
        """Of one equation in several letters. Any other equation makes a system with it."""
        if len(problem.sides) > 1 or len(line.sides) > 1 or line.unknowns != problem.unknowns or not line.is_equation:
            return None
        old, new = problem.cases[0][0].gap, line.cases[0][0].gap
        subjects = [subject_of(each.chains[0]) for each in (statement, *self.posed.values())]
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


def _correct(problem: Equations) -> Answer:
    return answer(phrase("correct: ", problem.row()), "", problem.value, correct=True)


def _wrong(problem: Equations) -> Answer:
    row = phrase("wrong: it does not follow from the line above", "; ", problem.row())
    return answer(row, "", problem.value, correct=False)


def _carried(problem: Equations) -> Answer:
    return answer(phrase("follows from the wrong step above", "; ", "it should be ", problem.row()), "→", problem.value)
