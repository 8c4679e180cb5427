"""Lines that are only to be worked out, and the lines starting with = that continue them."""

from dataclasses import replace

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve import claims
from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.algebra.terms import Term, term_of
from inkcalc.calc.solve.algebra.zeros import zeros_of
from inkcalc.calc.solve.claims import checked, shown, sides_of
from inkcalc.calc.solve.meaning import CALCULUS, CONSTANT_OF_INTEGRATION, meaning
from inkcalc.calc.solve.printing import letter, signs
from inkcalc.calc.solve.wording import answer, brief, listed, phrase, said
from inkcalc.calc.solve.worksheet.sheet import OpenSum, Worksheet, values_text
from inkcalc.calc.solve.worksheet.working import Working
from inkcalc.calc.syntax.nodes import Syntax
from inkcalc.calc.syntax.parser import Statement


def worked(sheet: Worksheet, statement: Statement) -> Answer:
    node, scope = statement.chains[0].sides[0], sheet.scope(statement)
    terms = [meaning(node, replace(scope, sign=sign)) for sign in node.signs]
    if node.is_a_name and node.text not in sheet.solved and sheet.working.posed and terms[0].kind == "letter":
        problem = sheet.problem()
        if problem.unknowns == [node.text]:
            return problem.answer()
    if terms[0].letters and not node.is_a_name:
        sheet.working = Working()
    solved = {} if statement.numbered or scope.holds(node, *CALCULUS) else sheet.solved_in(terms[0])
    filled_in = [meaning(node, replace(scope.binding(solved), sign=sign)) for sign in node.signs] if solved else terms
    distinct = {worked_out(term): term for term in filled_in}
    each = [shown(term, as_fraction=node.holds("frac")) for term in distinct.values()]
    made = answer(listed((row for row, _ in each), " or "), "=", each[0][1] if len(each) == 1 else None)
    if solved:
        made.notes.append(f"with {values_text(solved)}")
        general = said(shown(terms[0])[0])
        if _bare(general) != _bare(statement.explicit) and not node.is_a_name:
            made.notes.append(f"in general {general}")
    elif scope.holds(node, "derivative", "prime") and (given := sheet.given_in(node)):
        made.notes.append(f"with {values_text(given)}")
    elif not scope.holds(node, *CALCULUS):
        made.notes += holes(terms[0])
    return made


def holes(term: Term) -> list[str]:
    """A note of where the term has no value though its simplest form has one, as x²/x has at 0."""
    divisors = [part.parts[0] for part in term.walk() if part.kind == "over" and part.letters]
    if len(term.letters) != 1 or not divisors:
        return []
    (name,), evaluate = term.letters, numeric.evaluator(term_of(worked_out(term)))
    zeros = attempt(lambda: [zeros_of(divisor, name) for divisor in divisors]) or []
    points = dict.fromkeys(point for each in zeros if each.are_all and not each.period for point in each.points)
    lost = [point for point in points if evaluate({name: numeric.real_of(point)}) is not None]
    return [said(phrase("for ", letter(name), signs(r"\neq"), brief(point))) for point in lost]


def continued(sheet: Worksheet, open_sum: OpenSum, statement: Statement) -> Answer | None:
    """None if the line cannot be compared with the one above."""
    chain = statement.chains[0]

    def against(node: Syntax) -> Answer:
        joined = replace(chain, parts=(Syntax("", chain.at, (node,)), *chain.parts[1:]))
        scope = sheet.scope(replace(statement, chains=(joined,)))
        if chain.sides[-1].kind == "remainder":
            return claims.checked_remainder(joined, scope)
        made = checked(sides_of(joined, scope), names_the_first=True)
        puts_values_in = not meaning(chain.sides[-1], scope).letters and not scope.holds(joined, *CALCULUS)
        if not made.correct and puts_values_in:
            made = checked(sides_of(joined, scope.binding(sheet.solved_in(meaning(node, scope)))), names_the_first=True)
        return replace(made, step=True)

    made = against(open_sum.latest)
    if not made.correct and _puts_in_unknown_values(sheet, open_sum, statement):
        return None
    whole = made if open_sum.latest is open_sum.first else against(open_sum.first)
    is_right = whole.correct or (made.correct and not open_sum.has_strayed)
    sheet.open_sum = OpenSum(open_sum.first, chain.sides[-1], has_strayed=not is_right)
    if whole.correct:
        return whole
    if not open_sum.has_strayed:
        return made
    if not made.correct:
        return whole
    row, value = shown(meaning(open_sum.first, sheet.scope(statement)))
    return replace(
        answer(phrase("follows from the wrong step above", "; ", "it should be ", row), "→", value), step=True
    )


def _puts_in_unknown_values(sheet: Worksheet, open_sum: OpenSum, statement: Statement) -> bool:
    """As `=2(3+4)` does under `P=2(l+w)`."""
    scope, written = sheet.scope(statement), statement.chains[0].sides[1]
    unknown = meaning(open_sum.latest, scope).letters - set(sheet.solved) - {CONSTANT_OF_INTEGRATION}
    return bool(unknown) and written.kind != "remainder" and not written.letters() and not claims.is_finished(written)


def _bare(text: str) -> str:
    return "".join(character for character in text if character not in " ×·*=")
