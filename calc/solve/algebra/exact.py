"""A term's exact value, by SymPy. Nothing here parses text, and what would not finish is refused."""

import math
from fractions import Fraction
from functools import lru_cache

import sympy

from inkcalc import limits
from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.patience import attempt
from inkcalc.calc.solve.algebra.terms import (
    CIRCULAR,
    COUNTING,
    KINDS,
    SPECIAL,
    SYMPY_FUNCTIONS,
    Term,
    Value,
    symbol,
    term_of,
)
from inkcalc.calc.syntax.nodes import Refusal

UNCONFIRMED = "no answer was found that could be confirmed"

_TOO_LARGE = f"the result would have more than {limits.RESULT_DIGITS:,} digits"
_MOST_TERMS = 30
"""A polynomial is multiplied out only up to this length."""
_CHECK_DIGITS = (numeric.DIGITS, 600, 3 * limits.RESULT_DIGITS)
"""A check that fails is tried again with more digits, since 10⁵⁰ + 1 − 10⁵⁰ needs them."""
_SPARE_BITS = 20
_SURE_DIGITS = 300
"""Two numbers that agree to this many digits are taken as equal."""
_LARGEST_DENOMINATOR = 1_000
_DOMAINS = {"asin": "from -1 to 1", "acos": "from -1 to 1", "acosh": "of 1 or more", "atanh": "between -1 and 1"}


@lru_cache(maxsize=2048)
def worked_out(term: Term) -> Value:
    """In its simplest form, and confirmed by arithmetic on the term as it was written."""
    value = exact(term)
    for form in (simplest(value), value):
        if _is_confirmed(term, form):
            return form
    if term.letters and not any(numeric.samples(term)):
        raise Refusal("this has no real value")
    raise Refusal(UNCONFIRMED)


def exact(term: Term) -> Value:
    if term.kind in ("number", "letter"):
        return symbol(term.value) if term.kind == "letter" else term.value
    value = _applied(term, [exact(part) for part in term.parts])
    if value.has(sympy.nan, sympy.zoo, sympy.AccumBounds):
        raise Refusal(f"{term.kind if term.kind in CIRCULAR else 'this'} has no value here", term.at)
    if value.is_Rational and max(abs(value.p), value.q).bit_length() > limits.RESULT_DIGITS * math.log2(10):
        raise Refusal(_TOO_LARGE, term.at)
    return value


def simplest(value: Value) -> Value:
    if value.is_Atom or value.has(sympy.CRootOf):
        return value
    if value.is_number and (plain := _plain_number(value)) is not None:
        return plain
    if value.free_symbols and value.is_polynomial() and all(f.is_number for f in value.atoms(sympy.Function)):
        expanded = attempt(lambda: sympy.expand(value))
        return expanded if expanded is not None and len(expanded.args) <= _MOST_TERMS else value
    forms = attempt(lambda: _forms(value)) or []
    if value.has(sympy.log):  # SymPy turns 2000 ln 3 into the logarithm of a number with a thousand digits
        forms = [form for form in forms if _most_bits(form) <= 2 * _most_bits(value) + _SPARE_BITS]
    return min(forms, key=lambda form: (not _is_tidy(form), sympy.count_ops(form)), default=value)


def readable(value: Value) -> Value:
    """A real number as it is, or as a decimal if it is written with things that are not taught."""
    functions = {each.func for each in value.atoms(sympy.Function)} - {sympy.exp}
    is_odd = value.has(sympy.I, sympy.CRootOf, sympy.Float) or value.atoms(sympy.NumberSymbol) - {sympy.pi, sympy.E}
    if is_odd or any(KINDS.get(function) in (None, *SPECIAL) for function in functions):
        return numeric.value_of(numeric.real_of(value).real)
    return value


def is_linear(value: Value, *letters: Value) -> bool:
    return all(sympy.diff(value, letter).is_number for letter in letters)


def order(one: Value, other: Value) -> int | None:
    """-1, 0 or 1 as the first number is less than, equal to or more than the other; None for unequal complex ones."""
    if one == other:
        return 0
    gap = one - other
    if gap.is_Rational:
        return int(sympy.sign(gap))
    is_rough = one.has(sympy.Float) or other.has(sympy.Float)
    digits = numeric.DIGITS if is_rough or gap.has(sympy.CRootOf) else _SURE_DIGITS
    first, second = numeric.real_of(one, digits), numeric.real_of(other, digits)
    if numeric.are_close(first, second, numeric.ROUGH_AGREEMENT if is_rough else numeric.precise(digits).noise):
        return 0
    if first.imag or second.imag:
        return None
    return 1 if first > second else -1


def _forms(value: Value) -> list[Value]:
    if value.is_number:
        expanded = sympy.expand(sympy.radsimp(sympy.sqrtdenest(value)))
        if not value.atoms(sympy.Function):
            return [expanded, value]
        return [value, expanded] if sympy.count_ops(value) < 4 else [value, expanded, sympy.simplify(value)]
    simplified = sympy.simplify(value)
    if simplified.has(sympy.log) and (plain := sympy.cancel(sympy.expand_log(simplified, force=True))).is_Rational:
        return [plain]
    expanded = sympy.expand(simplified)
    return [expanded] if expanded.is_polynomial() and len(expanded.args) <= _MOST_TERMS else [simplified]


def _most_bits(value: Value) -> int:
    return max((max(abs(each.p), each.q).bit_length() for each in value.atoms(sympy.Rational)), default=0)


def _is_tidy(value: Value) -> bool:
    """With no root or i in a denominator, and no product of sums left to multiply out."""
    powers = [power for power in value.atoms(sympy.Pow) if power.base.is_Add and power.exp.is_Integer]
    products = [each for each in value.atoms(sympy.Mul) if any(part.is_Add for part in each.args)]
    return bool(value.atoms(sympy.Function)) or not (powers or products)


def _plain_number(value: Value) -> Value | None:
    """The small fraction that a number equals, as log 2 + log 5 does, if there is one."""
    if value.has(sympy.Float):
        return None
    real = numeric.real_of(value)
    if real.imag or not abs(real) * numeric.FLOAT_ROUNDING < 1:
        return None
    if not real:
        return sympy.Integer(0)
    fraction = sympy.Rational(*Fraction(float(real)).limit_denominator(_LARGEST_DENOMINATOR).as_integer_ratio())
    if fraction == 0:
        return fraction if numeric.evaluator(_taken_apart(value), numeric.precise(_SURE_DIGITS))({}) == 0 else None
    return (
        fraction
        if numeric.are_close(real, float(fraction), numeric.FLOAT_ROUNDING) and order(value, fraction) == 0
        else None
    )


def _taken_apart(value: Value) -> Term:
    return Term("add", tuple(term_of(part) for part in sympy.Add.make_args(sympy.expand(value))))


def _is_confirmed(term: Term, value: Value) -> bool:
    try:
        found = term_of(value)
    except Refusal:
        return False
    if term.letters:
        evaluate = numeric.evaluator(found)
        return all(evaluate(point) is not None for point, _ in numeric.samples(term)) and numeric.are_equal(term, found)
    for digits in _CHECK_DIGITS:
        written = numeric.evaluator(term, numeric.precise(digits), real=False)({})
        if written is not None and numeric.are_close(written, numeric.real_of(value, digits), numeric.AGREEMENT):
            return True
    return False


def _applied(term: Term, values: list[Value]) -> Value:
    kind, at, first = term.kind, term.at, values[0]
    if kind in ("°", "where"):
        return first
    if kind == "over":
        if first.is_number and simplest(first) == 0:
            raise Refusal("division by zero", at)
        return 1 / first
    if kind == "power":
        return _power(first, values[1], at)
    if kind == "ln" and first.is_number and (first.is_nonpositive or not first.is_extended_real):
        raise Refusal("a logarithm needs a number above 0, and a base above 0 that is not 1", at)
    if kind in (*COUNTING, "gcd", "lcm"):
        return _counted(kind, values, at)
    if kind == "round":
        if not all(place.is_Integer and abs(place) < limits.RESULT_DIGITS for place in values[1:]):
            raise Refusal("round needs a whole number of places", at)
        scale = sympy.Integer(10) ** sum(values[1:])
        return sympy.sign(first) * sympy.floor(abs(first) * scale + sympy.S.Half) / scale
    if kind == "mod" and values[1].is_zero:
        raise Refusal("division by zero", at)
    if kind in _DOMAINS and first.is_number and numeric.evaluator(term)({}) is None:
        raise Refusal(f"arc{kind[1:]} needs a number {_DOMAINS[kind]}", at)
    return SYMPY_FUNCTIONS[kind](*values)


def _counted(kind: str, values: list[Value], at: int | None) -> Value:
    numbers = [value for value in values if value.is_number]
    if kind in ("gcd", "lcm"):
        if not all(value.is_Integer for value in values):
            raise Refusal(f"{kind} needs whole numbers", at)
        return sympy.Integer(getattr(math, kind)(*map(int, values)))
    if not all(number.is_Integer and number >= 0 for number in numbers):
        raise Refusal(f"{kind.replace('!!', '!')} needs a whole number that is not negative", at)
    if values[-1].is_number and values[-1] > limits.RESULT_DIGITS:
        raise Refusal(_TOO_LARGE, at)
    if kind == "nPr":
        return sympy.binomial(*values) * sympy.factorial(values[1])
    return SYMPY_FUNCTIONS[kind](*values)


def _power(base: Value, exponent: Value, at: int | None) -> Value:
    if base.is_zero and exponent.is_negative:
        raise Refusal("division by zero", at)
    if exponent.is_number and exponent.is_finite and base not in (0, 1, -1):
        size = max(abs(base.p), base.q) if base.is_Rational else abs(base) if base.is_number else 10
        if size != sympy.oo and abs(sympy.N(exponent * sympy.log(size, 10))) > limits.RESULT_DIGITS:
            raise Refusal(_TOO_LARGE, at)
    if base.is_negative and exponent.is_Rational and exponent.q % 2:  # an odd root is the real one
        return (-1) ** (exponent.p % 2) * (-base) ** exponent
    return base**exponent
