"""Results as a person would write them. A phrase is a row of symbols, from which text, LaTeX and MathML all come."""

import math
from collections.abc import Collection, Iterable
from decimal import Context, Decimal

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.algebra.conditions import Solution, Span
from inkcalc.calc.solve.algebra.numeric import real_of
from inkcalc.calc.solve.algebra.systems import Assignments
from inkcalc.calc.solve.algebra.terms import Value
from inkcalc.calc.solve.printing import digits, letter, rounded, row_of, signs
from inkcalc.maths import mathml, notation, tree
from inkcalc.maths.glyphs import DEGREE
from inkcalc.maths.tree import Piece, Row

ABOUT = r"\approx"

_ROUGHLY = Piece(ABOUT)
"""The ≈ before a number that has no exact form."""
_LONGEST_DECIMAL = 24
_LONGEST_EXACT = 60
_LARGEST_IN_BASES = 1 << 256
_BREAKS = (r"\text{ or }", r"\text{, }", r"\text{; }")


def phrase(*parts: Row | str) -> Row:
    """The parts in a row. A string is some words, with the spaces that they need."""
    return [piece for part in parts for piece in ([Piece(rf"\text{{{part}}}")] if isinstance(part, str) else part)]


def listed(rows: Iterable[Row], between: str) -> Row:
    return phrase(*[part for row in rows for part in (between, row)][1:])


def said(row: Row) -> str:
    return notation.airy_text(row)


def answer(row: Row, sign: str, value: Value | None = None, correct: bool | None = None) -> Answer:
    """`sign` is that of a line that is not marked."""
    if correct is not None:
        sign = "✓" if correct else "✗"
    elif row[0].latex == ABOUT:
        sign = ""
    made = Answer(said(row), _latex(row), mathml.markup(row), correct=correct, sign=sign)
    parts: list[Row] = [[]]
    for piece in row:
        parts[-1].append(piece)
        if piece.latex in _BREAKS:
            parts.append([])
    made.parts = [(said(part), _latex(part)) for part in parts if part]
    made.approximate = any(piece is _ROUGHLY or piece.latex == r"\ldots" for piece in row)
    if value is not None and value.is_number and not (real := real_of(value)).imag and math.isfinite(real):
        made.value = int(value) if value.is_Integer else float(real)
        if value.is_Integer and abs(value) < _LARGEST_IN_BASES:
            made.bases = {"binary": bin(int(value)), "octal": oct(int(value)), "hexadecimal": hex(int(value))}
    return made


def number(value: Value, as_fraction: bool = False, in_degrees: bool = False) -> Row:
    """Exactly, and as a decimal too where that says more."""
    unit = signs(DEGREE) if in_degrees else []
    if value.has(sympy.Float):
        return [_ROUGHLY, *row_of(value.evalf()), *unit]
    if not value.is_number or value.is_Integer or value.is_infinite or real_of(value).imag:
        return row_of(value) + unit if value.is_number else row_of(value)
    exactly = row_of(value) if value.is_Rational or not unit else [*signs("("), *row_of(value), *signs(")")]
    if value.is_Rational and 10**_LONGEST_DECIMAL % value.q == 0:
        decimal = digits(Context(prec=5000).divide(Decimal(int(value.p)), Decimal(int(value.q)))) + unit
        return [*exactly, Piece("="), *decimal] if as_fraction and not unit else decimal
    if len(said(exactly)) > _LONGEST_EXACT or unit:
        return [_ROUGHLY, *rounded(value), *unit]
    return [*exactly, Piece(ABOUT), *rounded(value)]


def brief(value: Value, in_degrees: bool = False) -> Row:
    """One form only, to stand inside a sentence or an inequality."""
    row = number(value, in_degrees=in_degrees)
    cut = next((index for index, piece in enumerate(row) if piece.latex == ABOUT), len(row))
    return row[:cut] or row[1:]


def equals(name: str, value: Value, in_degrees: bool = False) -> Row:
    return named(name, number(value, in_degrees=in_degrees))


def named(name: str, shown: Row) -> Row:
    return letter(name) + shown if shown[0].latex == ABOUT else [*letter(name), Piece("="), *shown]


def solution_set(solution: Solution, name: str, in_degrees: bool, is_equation: bool) -> Row:
    if not solution.spans:
        return phrase("no real solution" if is_equation else "no solution")
    left_out = _left_out(solution)
    if left_out is None:
        row = listed((_span(span, name, in_degrees) for span in solution.spans), " or ")
    elif left_out:
        row = listed(([*letter(name), Piece(r"\neq"), *brief(point, in_degrees)] for point in left_out), ", ")
    else:
        return phrase("always true")
    if solution.period:
        return phrase(row, ", ", "repeating every ", brief(solution.period, in_degrees))
    return row if solution.is_whole else phrase(row, ", ", "and others")


def assignments(found: Assignments, in_degrees: Collection[str]) -> Row:
    each = [listed((equals(name, v, name in in_degrees) for name, v in one.items()), ", ") for one in found.each]
    if not each:
        return phrase("no solution")
    return listed(each, " or ") if found.is_whole else phrase(listed(each, " or "), ", ", "and others")


def _left_out(solution: Solution) -> list[Value] | None:
    """The only points that are no solutions; None if there are more than points."""
    spans = solution.spans
    ends = [span.high for span in spans]
    starts = [span.low for span in spans[1:]]
    if solution.period:
        if ends != [*starts, spans[0].low + solution.period]:
            return None
        return [span.low for span in spans if not span.has_low]
    return starts if spans[0].low == -sympy.oo and ends == [*starts, sympy.oo] else None


def _span(span: Span, name: str, in_degrees: bool) -> Row:
    if span.is_point:
        return equals(name, span.low, in_degrees)
    below = [*signs(r"\leq" if span.has_high else "<"), *_end(span.high, in_degrees)] if span.high != sympy.oo else []
    if span.low == -sympy.oo:
        return letter(name) + below
    if not below:
        return [*letter(name), *signs(r"\geq" if span.has_low else ">"), *_end(span.low, in_degrees)]
    return [*_end(span.low, in_degrees), *signs(r"\leq" if span.has_low else "<"), *letter(name), *below]


def _end(value: Value, in_degrees: bool) -> Row:
    """A rounded end shows that it goes on."""
    is_rounded = number(value, in_degrees=in_degrees)[0].latex == ABOUT
    row = brief(value, in_degrees)
    return [*row, Piece(r"\ldots")] if is_rounded and not in_degrees else row


def _latex(row: Row) -> str:
    return tree.latex(tree.spelled(row))
