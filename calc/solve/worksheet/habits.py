"""Answering a line that people would read in more than one way: say what was assumed, and give the other value."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.meaning import CALCULUS
from inkcalc.calc.solve.worksheet.lines import Outcome, outcome_of
from inkcalc.calc.solve.worksheet.sheet import Worksheet
from inkcalc.calc.syntax.nodes import TRIGONOMETRY, Refusal
from inkcalc.calc.syntax.parser import Statement, statements
from inkcalc.maths.tree import Token

_ONLY_TO_ACQUIT = ("list of roots", "cut off")
"""These other readings are too rare to mention, but a line that is right by one of them is not marked wrong."""
_INVERSES = tuple(f"arc{name}" for name in TRIGONOMETRY)


def answered(sheet: Worksheet, index: int, tokens: Sequence[Token]) -> Outcome:
    """The answer, and the worksheet as it is after the line. The one given is left as it was. Raises `Refusal`."""
    usual, *others = statements(tokens, sheet.argument_counts)
    made, after = outcome_of(sheet, index, usual)
    if usual.identity and made.correct is None:
        raise Refusal("≡ says that both sides are the same for every value, and they were not found to be")
    notes = list(usual.notes)
    for other, outcome in _other_outcomes(sheet, index, others, made.correct is False):
        if outcome and made.correct is False and outcome[0].correct:
            outcome[0].notes += [*other.notes, f"read as {other.explicit}", f"as {usual.explicit} it would be wrong"]
            return outcome
        if other.habit in _ONLY_TO_ACQUIT or (outcome and outcome[0].result == made.result):
            continue
        notes.append(f"read as {usual.explicit}")
        if outcome and made.correct is None:
            notes.append(f"{other.explicit} would give {outcome[0].result}")
    if (made.correct is False or _is_a_bare_angle(sheet, usual)) and _has_angles(sheet, usual):
        unit = "radians" if sheet.degrees else "degrees"
        if outcome := attempt(lambda: outcome_of(replace(sheet, degrees=not sheet.degrees), index, usual)):
            if made.correct is False and outcome[0].correct:
                return _qualified(outcome[0], f" in {unit}"), replace(outcome[1], degrees=sheet.degrees)
            if outcome[0].result != made.result and not sheet.degrees:
                notes.append(f"in radians; in degrees: {outcome[0].result}")
    made.notes = list(dict.fromkeys([*notes, *made.notes]))
    return made, after


def _other_outcomes(
    sheet: Worksheet, index: int, others: list[Statement], is_wrong: bool
) -> Iterator[tuple[Statement, Outcome | None]]:
    for other in others:
        if is_wrong or other.habit not in _ONLY_TO_ACQUIT:
            yield other, attempt(lambda: outcome_of(sheet, index, other))  # noqa: B023


def _has_angles(sheet: Worksheet, statement: Statement) -> bool:
    scope = sheet.scope()
    nodes = [chain for line in (statement, *sheet.working.posed.values()) for chain in line.chains]
    if sheet.open_sum:
        nodes += [sheet.open_sum.first, sheet.open_sum.latest]
    return any(scope.holds(node, *TRIGONOMETRY, *_INVERSES) for node in nodes)


def _is_a_bare_angle(sheet: Worksheet, statement: Statement) -> bool:
    """Whether the line has something like sin 30, which was more likely meant in degrees."""
    scope = sheet.scope()
    for chain in statement.chains:
        angles = [node.parts[0] for node in chain.walk() if node.kind in TRIGONOMETRY]
        if chain.holds(*CALCULUS) or scope.holds(chain, "°"):
            continue
        if any(angle.letters() <= set(sheet.given) and not scope.holds(angle, "pi", *_INVERSES) for angle in angles):
            return True
    return False


def _qualified(made: Answer, how: str) -> Answer:
    """With some words after its "correct"."""
    wordings = {name: getattr(made, name).replace("correct", f"correct{how}", 1)
                for name in ("result", "result_latex", "result_mathml")}  # fmt: skip
    first, *rest = made.parts
    text, latex = (each.replace("correct", f"correct{how}", 1) for each in first)
    return replace(made, parts=[(text, latex), *rest], **wordings)
