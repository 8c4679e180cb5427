"""Deciding what kind of line this is, and answering it."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve import claims
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.meaning import meaning
from inkcalc.calc.solve.problems import Equations
from inkcalc.calc.solve.wording import answer, equals, listed
from inkcalc.calc.solve.worksheet import definitions, equations, sums
from inkcalc.calc.solve.worksheet.sheet import OpenSum, Worksheet
from inkcalc.calc.solve.worksheet.working import Working
from inkcalc.calc.syntax.nodes import Refusal
from inkcalc.calc.syntax.parser import Statement

Outcome = tuple[Answer, Worksheet]
"""A line's answer, and the worksheet after it."""


def outcome_of(sheet: Worksheet, index: int, statement: Statement) -> Outcome:
    """The worksheet that is given stays as it was. Raises `Refusal`."""
    if sheet.refuted and (outcome := _as_new_working(sheet, index, statement)):
        return outcome
    after = sheet.copy()
    made = _answer(after, index, statement)
    if after.refuted == sheet.refuted:
        after.refuted = ()
    made.echo |= (made.result or "").replace(" ", "") == statement.explicit.replace(" ", "")
    return made, after


def _as_new_working(sheet: Worksheet, index: int, statement: Statement) -> Outcome | None:
    """After `x=3`, `5x=20` is marked wrong. If `x=4` comes next, it was a new problem."""
    after = replace(sheet.copy(), refuted=())
    after.forget(*(name for _, line in sheet.refuted for name in after.given_in(*line.chains[0].sides)))
    revised = {}
    with suppress(Refusal):
        for earlier, line in sheet.refuted:
            revised[earlier] = _answer(after, earlier, line)
            revised |= after.revised
        made = _answer(after, index, statement)
        if made.step and made.correct:
            after.revised = revised
            return made, after
    return None


def _answer(sheet: Worksheet, index: int, statement: Statement) -> Answer:
    if statement.numbered:
        sheet.working, sheet.open_sum, sheet.pending = Working(), None, None
    if statement.step_starts:
        return _step_by_step(sheet, index, statement)
    if len(statement.chains) > 1 and not _is_one_statement(sheet, statement):
        return _one_by_one(sheet, index, statement)
    chain = statement.chains[0]
    if chain.sides[0].kind == "above":
        if sheet.open_sum and (made := sums.continued(sheet, sheet.open_sum, statement)):
            return made
        chain = replace(chain, parts=chain.parts[1:])  # it stands alone, as =2+3 does in a spreadsheet
        statement = replace(statement, chains=(chain,))
    sides = statement.chains[-1].sides
    if not sides:
        raise Refusal("there is nothing to work out", chain.at)
    sheet.open_sum, pending, sheet.pending = OpenSum(sides[-1], sides[-1]), sheet.pending, None
    if len(sides) == 1:
        return sums.worked(sheet, statement)
    if sides[-1].kind == "remainder":
        return claims.checked_remainder(chain, sheet.scope(statement))
    return (
        definitions.of_a_function(sheet, statement)
        or equations.as_a_step(sheet, index, statement)
        or definitions.as_a_result(sheet, pending, statement)
        or definitions.of_a_letter(sheet, index, statement)
        or equations.as_a_claim(sheet, index, statement)
        or equations.posed(sheet, index, statement)
    )


def _step_by_step(sheet: Worksheet, index: int, statement: Statement) -> Answer:
    """`2x+3=11 ⇒ 2x=8 ⇒ x=4` gets the mark of its first wrong step, or else of its last."""
    answers = []
    for start, end in pairwise([0, *dict.fromkeys(statement.step_starts), len(statement.chains)]):
        chains = statement.chains[start:end]
        step = replace(statement, chains=chains, step_starts=(), numbered=False, follows=statement.follows or start > 0)
        answers.append(_answer(sheet, index, replace(step, either=statement.either and len(chains) > 1)))
    return next((each for each in answers if each.correct is False), answers[-1])


def _is_one_statement(sheet: Worksheet, statement: Statement) -> bool:
    """Whether its chains are a system, cases or answers; and not definitions or sums that share a line."""
    chains, scope = statement.chains, sheet.equation_scope(statement)
    if any(len(chain.sides) == 1 or chain.holds("above") for chain in chains):
        return False
    heads = [chain.sides[0] for chain in chains]
    if any(head.kind == "call" and head.text not in sheet.functions for head in heads):
        return False
    if all(head.is_a_name for head in heads) and all(chain.is_all_equals for chain in chains):
        if statement.either or len({head.text for head in heads}) < len(heads):
            return True
        if not any(side.letters() - set(sheet.given) for chain in chains for side in chain.sides[1:]):
            return sheet.working.copy().mark(0, statement, scope) is not None
    return bool(Equations([statement], scope).unknowns)


def _one_by_one(sheet: Worksheet, index: int, statement: Statement) -> Answer:
    """Definitions first, as in `2x+1 where x=3`."""
    chains = sorted(statement.chains, key=lambda chain: not (chain.sides[0].is_a_name and len(chain.sides) > 1))
    answers = [_answer(sheet, index, replace(statement, chains=(chain,), numbered=False)) for chain in chains]
    if wrong := next((each for each in answers if each.correct is False), None):
        return wrong
    if not all(chain.sides[0].is_a_name and len(chain.sides) > 1 for chain in chains):
        return answers[-1]
    scope = sheet.scope(statement)
    rows = [equals(chain.sides[0].text, worked_out(meaning(chain.sides[0], scope))) for chain in chains]
    return replace(answer(listed(rows, ", "), "→"), notes=answers[-1].notes)
