"""A SymPy value as a row of symbols, laid out as it is taught."""

import re
from decimal import Context, Decimal

import sympy

from inkcalc.calc.solve.algebra.terms import KINDS, Value
from inkcalc.maths.glyphs import SPACE
from inkcalc.maths.layout import laid_out
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, SUB, SUP, Piece, Row, Token

SHOWN_DIGITS = 10

_CONSTANTS = {sympy.pi: r"\pi", sympy.E: "e", sympy.I: "i", sympy.oo: r"\infty"}
_COMMANDS = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "ln", "min", "max")
_NAME_PART = re.compile(r"\\(?:mathrm|text)\{\w*\}|\\[a-zA-Z]+|\S")
_LONGEST_PLAIN = 15
"""A rounded number that would need more zeros than this is written with a power of ten."""


def signs(*latex: str) -> Row:
    return [Piece(each) for each in latex]


def row_of(value: Value) -> Row:
    if value in _CONSTANTS:
        return signs(_CONSTANTS[value])
    if value.is_Symbol:
        return letter(value.name)
    if value.is_Add:
        return _sum(value)
    if value.could_extract_minus_sign() and (value.is_Number or value.as_coeff_Mul()[0] < 0):
        return [Piece("-"), *_factor(-value)]
    if value.is_Integer:
        return signs(str(value))
    if value.is_Float:
        return rounded(value)
    if value.is_Rational or value.is_Mul or (value.is_Pow and value.exp.is_Rational and value.exp < 0):
        return _quotient(value)
    if value.is_Pow or isinstance(value, sympy.exp):
        return _power(*(value.args if value.is_Pow else (sympy.E, value.exp)))
    return _function(value)


def letter(name: str) -> Row:
    base, _, index = name.partition("_")
    if len(base) > 1 and not base.startswith("\\"):
        row = signs(rf"\mathrm{{{base}}}")
    else:
        row = laid_out([Token(text, 0) for text in _NAME_PART.findall(base)])
    if index:
        row[-1].held[SUB] = signs(*_NAME_PART.findall(index[1:-1]))
    return row


def rounded(value: Value) -> Row:
    number = Context(prec=SHOWN_DIGITS).create_decimal(str(sympy.N(value, SHOWN_DIGITS + 10))).normalize()
    power = number.adjusted()
    if -_LONGEST_PLAIN // 2 < power < SHOWN_DIGITS:
        return digits(number)
    return [*digits(number.scaleb(-power)), Piece(r"\times"), Piece("10", held={SUP: digits(Decimal(power))})]


def digits(number: Decimal) -> Row:
    return signs(*re.findall(r"-|[\d.]+", f"{number:f}"))


def _bracketed(row: Row) -> Row:
    return [Piece("("), *row, Piece(")")]


def _sum(value: Value) -> Row:
    terms = value.as_ordered_terms()
    unknowns = [each for each in value.free_symbols if each.name == "x"]
    if unknowns and len(value.free_symbols) > 1 and value.is_polynomial(*unknowns):
        terms.sort(key=lambda term: -sympy.degree(term, *unknowns))  # mx + c
    if len(terms) == 2 and terms[0].could_extract_minus_sign() and terms[0].free_symbols - terms[1].free_symbols:
        terms.sort(key=lambda term: bool(term.could_extract_minus_sign()))  # b² − 4ac
    if value.is_number and value.has(sympy.I):
        terms.sort(key=lambda term: bool(term.has(sympy.I)))
    row: Row = []
    for term in terms:
        own = row_of(term)
        row += own if not row or own[0].latex == "-" else [Piece("+"), *own]
    return row


def _quotient(value: Value) -> Row:
    above, below = [], []
    for factor in value.as_ordered_factors():
        if factor.is_Rational:
            above.append(sympy.Integer(factor.p))
            below.append(sympy.Integer(factor.q))
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(factor.base if factor.exp == -1 else sympy.Pow(factor.base, -factor.exp, evaluate=False))
        else:
            above.append(factor)
    above, below = ([factor for factor in part if factor != 1] for part in (above, below))
    if not below:
        return _product(above)
    return [Piece(r"\frac", held={ABOVE: _product(above), BELOW: _product(below)})]


def _product(factors: list[Value]) -> Row:
    if len(factors) <= 1:
        return row_of(factors[0]) if factors else signs("1")
    row: Row = []
    for factor in sorted(factors, key=_place_in_a_product):
        own = _factor(factor)
        if row and own[0].latex[:1].isdigit():
            row.append(Piece(r"\cdot"))
        elif row and not row[-1].latex[:1].isdigit() and _could_run_together(row[-1], own[0]):
            row.append(Piece(SPACE))
        row += own
    return row


def _place_in_a_product(factor: Value) -> int:
    """Numbers, π, letters, and then whatever would swallow a letter after it."""
    if factor.is_Number or factor == sympy.pi:
        return int(factor == sympy.pi)
    if factor.is_Symbol or factor == sympy.I or (factor.is_Pow and factor.base.is_Symbol and factor.exp.is_Integer):
        return 2
    return 4 if factor.is_Function and not isinstance(factor, sympy.exp) else 3


def _could_run_together(before: Piece, after: Piece) -> bool:
    has_open_end = SUP in before.held and not (before.held[SUP][-1].latex.isdigit() and before.latex != "e")
    return has_open_end or (len(after.latex) > 2 and after.latex.lstrip("\\") in _COMMANDS) or "mathrm" in after.latex


def _factor(value: Value) -> Row:
    return _bracketed(row_of(value)) if value.is_Add else row_of(value)


def _power(base: Value, exponent: Value) -> Row:
    if exponent.is_Rational and exponent.p == 1:
        index = {} if exponent.q == 2 else {ABOVE: signs(str(exponent.q))}
        return [Piece(r"\sqrt", held={INSIDE: row_of(base), **index})]
    row = row_of(base)
    is_one_thing = base.is_Symbol or base in _CONSTANTS or (base.is_Integer and base >= 0)
    if not (is_one_thing or (base.is_Function and not isinstance(base, sympy.exp))):
        row = _bracketed(row)
    row[-1].held[SUP] = row_of(exponent)
    return row


def _function(value: Value) -> Row:
    name, first = KINDS.get(value.func, value.func.__name__), value.args[0]
    if name == "abs":
        return [Piece("|"), *row_of(first), Piece("|")]
    if name in ("!", "!!"):
        return [*(row_of(first) if first.is_Atom else _bracketed(row_of(first))), *signs(*name)]
    if name == "ln" and isinstance(first, sympy.Abs):
        return [Piece(r"\ln"), *row_of(first)]
    name = re.sub("^a(?=sin|cos|tan)", "arc", name)
    arguments = [piece for argument in value.args for piece in (Piece(","), *row_of(argument))][1:]
    return [Piece(f"\\{name}" if name in _COMMANDS else rf"\mathrm{{{name}}}"), *_bracketed(arguments)]
