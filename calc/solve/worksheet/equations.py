"""Lines with a comparison in them that define nothing: steps, claims and new problems."""

from contextlib import suppress
from dataclasses import replace

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.claims import Side, agreement, checked, sides_of
from inkcalc.calc.solve.meaning import CALCULUS, CONSTANT_OF_INTEGRATION, meaning
from inkcalc.calc.solve.problems import Equations
from inkcalc.calc.solve.wording import said
from inkcalc.calc.solve.worksheet import plots
from inkcalc.calc.solve.worksheet.sheet import Worksheet, values_text
from inkcalc.calc.solve.worksheet.working import Working
from inkcalc.calc.syntax.nodes import BLANK, Refusal
from inkcalc.calc.syntax.parser import Statement

_LARGEST_SYSTEM = 3
"""Of lines that were marked wrong and may yet turn out to pose a problem."""


def as_a_step(sheet: Worksheet, index: int, statement: Statement) -> Answer | None:
    scope, working = sheet.equation_scope(statement), sheet.working
    if not (made := working.mark(index, statement, scope)):
        return None
    if working.is_whole:
        sheet.revised, working.partial = working.partial, {}
    head, body = statement.chains[0].sides[:2]
    if head.kind == "letter" and made.correct and len(statement.chains) == 1 and statement.chains[0].is_all_equals:
        term, problem = meaning(body, scope), working.problem(scope)
        is_solved = head.text in problem.only_solution
        if term.letters and head.text not in term.letters and not is_solved:
            sheet.formulas[head.text], made.plot = body, plots.curve(term)
        elif not term.letters and len(body.signs) == 1 and not is_solved:
            sheet.solved |= problem.terms_of({head.text: worked_out(term)})  # the root that was chosen
    return made


def as_a_claim(sheet: Worksheet, index: int, statement: Statement) -> Answer | None:
    """A line with nothing unknown in it, or one that states what an expression comes to."""
    chain, scope = statement.chains[0], sheet.equation_scope(statement)
    if len(statement.chains) > 1:
        return None
    sides = sides_of(chain, scope)
    if any(side.term.letters for side in sides):
        return checked(sides) if len(chain.signs) == 1 and _states_a_form(sides) else None
    if len(chain.signs) > 1:
        raise Refusal("± can only be worked out on its own, or in an equation", chain.at)
    made = checked(sides)
    if made.correct or not (given := sheet.given_in(*chain.sides)):
        return made
    if statement.numbered or set(given) <= sheet.unknowns:
        sheet.forget(*given)
        return None
    made.notes.append(f"with {values_text(given)}")
    sheet.refuted = (*sheet.refuted, (index, statement))[-_LARGEST_SYSTEM:]
    return made


def posed(sheet: Worksheet, index: int, statement: Statement) -> Answer:
    """A new problem, or one more equation of a system."""
    line = Equations([statement], sheet.equation_scope(statement))
    if not line.unknowns:
        return checked(line.sides[0])
    if line.is_identity:
        return line.answer()
    earlier = sheet.working.posed if _joins(sheet, line) else {}
    sheet.working = Working(earlier | {index: statement})
    problem = sheet.problem()
    made = problem.answer()
    sheet.revised = {number: replace(made) for number in earlier}
    for name in set(problem.unknowns) - _subjects(sheet):
        sheet.formulas.pop(name, None)
    if problem.is_open:
        made.notes = [*made.notes, *_with_solved(sheet, problem)]
    else:
        _remember(sheet, problem)
    return made


def solved_again(sheet: Worksheet) -> list[str]:
    """A value may be all that the problem above was waiting for. Gives a note of the solution, if so."""
    sheet.working = Working(sheet.working.posed)
    with suppress(Refusal):
        problem = sheet.problem()
        if problem.unknowns and not problem.is_open:
            _remember(sheet, problem)
            return [f"so {said(problem.row())}"]
        if problem.unknowns:
            return []
    sheet.working = Working()
    return []


def _joins(sheet: Worksheet, line: Equations) -> bool:
    """Whether the equation makes a system with those above. Under `y=x²−4`, one in x alone does not."""
    if not sheet.working.posed or not line.is_equation or not (problem := sheet.problem()).is_open:
        return False
    subjects = _subjects(sheet)
    if len(line.unknowns) == 1 and len(subjects) == len(sheet.working.posed):
        return line.unknowns[0] in subjects
    return bool(set(line.unknowns) & set(problem.unknowns))


def _subjects(sheet: Worksheet) -> set[str]:
    """The letters whose formulas are part of the problem."""
    chains = [chain for line in sheet.working.posed.values() for chain in line.chains]
    return {chain.sides[0].text for chain in chains if sheet.formulas.get(chain.sides[0].text) is chain.sides[1]}


def _with_solved(sheet: Worksheet, problem: Equations) -> list[str]:
    """A note of what the last solution makes of an equation with one letter more."""
    known = {name: sheet.solved[name] for name in problem.unknowns if name in sheet.solved}
    if len(problem.unknowns) - len(known) != 1:
        return []
    with suppress(Refusal):
        rest = sheet.working.problem(sheet.equation_scope().binding(known))
        sheet.solved |= rest.terms_of(rest.only_solution)
        return [f"with {values_text(known)}, {said(rest.row())}"]
    return []


def _remember(sheet: Worksheet, problem: Equations) -> None:
    if BLANK in problem.unknowns:  # each blank is another number
        sheet.working = Working()
        return
    for name in problem.unknowns:
        sheet.solved.pop(name, None)
    sheet.solved |= problem.terms_of(problem.only_solution)
    sheet.unknowns |= set(problem.unknowns)


def _states_a_form(sides: list[Side]) -> bool:
    """`d/dx x³=3x²` and `2(x+1)=2x+2=2+2x` say what something is. `f'(x)=0` asks for x."""
    if any(side.sign != "=" for side in sides[1:]):
        return False
    if any(CONSTANT_OF_INTEGRATION in side.term.letters for side in sides):
        return True
    first, letters = sides[0], [side.term.letters for side in sides]
    if first.written.holds(*CALCULUS, "inverse") and not any(side.written.holds("call") for side in sides[1:]):
        is_spelled_out = first.written.kind == "derivative" and not first.written.holds("call", "dependent")
        if is_spelled_out and sides[-1].written.text != "0":
            return all(each <= first.written.letters() for each in letters[1:])
        return all(each and each <= letters[0] | first.written.letters() for each in letters[1:])
    return len(sides) > 2 and all(each == letters[0] for each in letters) and agreement(first, sides[1]).holds
