"""Lines that give a letter a value or a formula, or define a function. Each call gives None for any other line."""

from contextlib import suppress
from dataclasses import replace

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.terms import Term, variable
from inkcalc.calc.solve.claims import agreement, checked, is_finished, shown, sides_of
from inkcalc.calc.solve.meaning import CONSTANT_OF_INTEGRATION, Definition, meaning
from inkcalc.calc.solve.printing import letter, signs
from inkcalc.calc.solve.wording import answer, listed, named
from inkcalc.calc.solve.worksheet import equations, plots
from inkcalc.calc.solve.worksheet.sheet import Worksheet, values_text
from inkcalc.calc.solve.worksheet.sums import holes
from inkcalc.calc.solve.worksheet.working import Working
from inkcalc.calc.syntax.nodes import BLANK, Refusal
from inkcalc.calc.syntax.parser import Statement


def of_a_function(sheet: Worksheet, statement: Statement) -> Answer | None:
    chain = statement.chains[0]
    head, body = chain.sides[:2]
    if head.kind != "call" or not chain.is_all_equals or any(part.kind != "letter" for part in head.parts):
        return None
    name, arguments = head.text, tuple(part.text for part in head.parts)
    is_known = name in sheet.functions or name in sheet.formulas
    if is_known and (body.holds("call", "prime") or not body.letters() & set(arguments)):
        return None  # f(x)=0 and f(x)=g(x) are equations
    scope = sheet.scope(statement).binding({argument: variable(argument) for argument in arguments})
    term = meaning(body, replace(scope, within=(name,)))
    forms = sides_of(replace(chain, parts=chain.parts[1:]), scope)
    sets_a_value = bool(term.letters) and not forms[-1].term.letters  # f(x)=x²-4=0 also asks for x
    is_alike = name in sheet.functions and len(arguments) == len(sheet.functions[name].arguments)
    if is_alike and not sets_a_value and numeric.are_equal(meaning(head, scope), term):
        return replace(checked(sides_of(chain, scope)), step=True)
    sheet.forget(name)
    sheet.functions[name], sheet.working = Definition(arguments, body), Working()
    if any(form.term.letters != term.letters for form in forms):
        return None
    call = [*letter(name), *signs("("), *listed(map(letter, arguments), ", "), *signs(")", "=")]
    made = checked(forms) if len(forms) > 1 else answer(call + shown(term)[0], "→")
    made.plot = plots.curve(term) if term.letters <= set(arguments) else None
    made.notes += holes(term)
    return made


def as_a_result(sheet: Worksheet, pending: str | None, statement: Statement) -> Answer | None:
    """`A=12` right under `A=3×4` is its result, and no new definition."""
    chain = statement.chains[0]
    if len(statement.chains) > 1 or chain.sides[0].text != pending or not chain.is_all_equals:
        return None
    sides = sides_of(chain, sheet.scope(statement))
    if any(side.term.letters for side in sides):
        return None
    made = replace(checked(sides, names_the_first=True), step=True)
    if is_finished(chain.sides[-1]):
        return made
    sheet.pending = pending
    return made if made.correct else None


def of_a_letter(sheet: Worksheet, index: int, statement: Statement) -> Answer | None:
    chain = statement.chains[0]
    head, body = chain.sides[:2]
    name, scope = head.text, sheet.scope(statement)
    if len(statement.chains) > 1 or not head.is_a_name or name == BLANK or not chain.is_all_equals:
        return None
    if len(chain.signs) > 1 or name in body.letters():
        return None
    scope = replace(scope, letters={key: node for key, node in scope.letters.items() if key != name})
    rest = replace(chain, parts=chain.parts[1:])
    forms = sides_of(rest, scope)
    term = forms[0].term
    if name == "e" and not term.letters and (made := checked(sides_of(chain, scope))).correct:
        return made
    if name in term.letters:  # a=b+1; b=2a
        return equations.posed(sheet, index, statement)
    if len(forms) > 1 and term.letters and not agreement(forms[0], forms[1]).holds:
        if forms[1].term.letters or (len(forms) == 2 and is_finished(forms[1].written) and not sheet.solved_in(term)):
            return None  # y=2x+1=3x-2 and y=x²=4 are equations
        if term.letters <= set(sheet.solved):
            forms = sides_of(rest, scope.binding(sheet.solved_in(term)))
        else:  # A=bh/2=4×3/2=6 puts in values that the page does not have
            forms = forms[1:]
            body, term = forms[0].written, forms[0].term
    row, value = shown(term)
    made = checked(forms) if len(forms) > 1 else answer(named(name, row), "→", value)
    if sheet.working.is_settled and name in sheet.problem().unknowns:
        sheet.working = Working()
    sheet.forget(name)
    if not term.letters and not is_finished(chain.sides[-1]):
        sheet.pending = name
    if term.letters or body.letters() - {"e", "i"}:
        sheet.formulas[name] = body
        return _with_formula(sheet, index, statement, term, made) if term.letters else made
    sheet.given[name] = body
    if name in sheet.working.letters:
        made.notes += equations.solved_again(sheet)
    return made


def _with_formula(sheet: Worksheet, index: int, statement: Statement, term: Term, made: Answer) -> Answer:
    """A formula is also an equation, which may complete a system."""
    made.plot, chain = plots.curve(term), statement.chains[0]
    if CONSTANT_OF_INTEGRATION in term.letters or len(chain.sides) > 2:
        return made
    solved, earlier = dict(sheet.solved), sheet.working
    try:
        together = equations.posed(sheet, index, statement)
        if len(sheet.working.posed) > 1 and not sheet.problem().is_open:
            return replace(together, plot=made.plot, notes=[])
    except Refusal:
        sheet.working = earlier
    sheet.revised, sheet.solved = {}, solved
    made.notes += holes(term)
    if set(used := sheet.solved_in(term)) == term.letters:
        with suppress(Refusal):
            value = meaning(chain.sides[1], sheet.scope(statement).binding(used))
            made.notes.append(f"with {values_text(used)}, {values_text({chain.sides[0].text: value})}")
    return made
