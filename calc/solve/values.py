"""From a syntax tree to exact SymPy objects. Nothing here parses text, and what would not finish is refused."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy

from inkcalc import limits
from inkcalc.calc.syntax.parser import Node, Refusal

Value = Any

_TRIGONOMETRY = {"sin": sympy.sin, "cos": sympy.cos, "tan": sympy.tan, "cot": sympy.cot}
_INVERSES = {"arcsin": sympy.asin, "arccos": sympy.acos, "arctan": sympy.atan}
_PLAIN = {"sinh": sympy.sinh, "cosh": sympy.cosh, "tanh": sympy.tanh, "abs": sympy.Abs}
_TOO_LARGE = f"the result would have more than {limits.RESULT_DIGITS:,} digits"


@dataclass
class Scope:
    """What earlier lines defined. `sign` is what ± stands for."""

    degrees: bool = False
    letters: dict[Value, Value] = field(default_factory=dict)
    functions: dict[str, Value] = field(default_factory=dict)
    sign: int = 1
    divisors: list[Value] = field(default_factory=list)
    """What the line divides by. SymPy cancels x²/x, but x = 0 still cannot be its solution."""


def letter(name: str) -> Value:
    return sympy.Symbol(name, real=True)


def holds(node: Node, kind: str) -> bool:
    return node.kind == kind or any(holds(part, kind) for part in node.parts)


def value_of(node: Node, scope: Scope) -> Value:
    value = _value(node, scope)
    if value.has(sympy.nan, sympy.zoo):
        raise Refusal(f"{node.kind if node.kind in _TRIGONOMETRY else 'this'} has no value here", node.at)
    if value.is_Rational and max(abs(value.p), value.q).bit_length() > limits.RESULT_DIGITS * math.log2(10):
        raise Refusal(_TOO_LARGE, node.at)
    return value


def _value(node: Node, scope: Scope) -> Value:
    kind, at = node.kind, node.at
    match kind:
        case "number":
            return sympy.Rational(*Fraction(node.text).as_integer_ratio())
        case "letter":
            return scope.letters.get(letter(node.text), sympy.E if node.text == "e" else letter(node.text))
        case "pi" | "infty":
            return sympy.pi if kind == "pi" else sympy.oo
        case "terms":
            signs = {"+": 1, "-": -1, r"\pm": scope.sign}
            return sympy.Add(*(signs[link.kind] * value_of(link.parts[0], scope) for link in node.parts))
        case "factors":
            factors = [(link, value_of(link.parts[0], scope)) for link in node.parts]
            return sympy.Mul(
                *(_inverse(value, link.at, scope) if link.kind == "/" else value for link, value in factors)
            )
        case "sum" | "int" | "lim" | "derivative":
            return _calculus(node, scope)
        case "raised" if node.parts[0].kind in ("sin", "cos", "tan") and value_of(node.parts[1], scope) == -1:
            return value_of(replace(node.parts[0], kind="arc" + node.parts[0].kind), scope)
    first, *rest = (value_of(part, scope) for part in node.parts)
    degree = sympy.pi / 180 if scope.degrees else 1
    match kind:
        case "frac":
            return first * _inverse(rest[0], at, scope)
        case "^" | "raised":
            return _power(first, rest[0], at)
        case "exp":
            return _power(sympy.E, first, at)
        case "sqrt":
            return _power(first, _inverse(rest[0] if rest else sympy.Integer(2), at, scope), at)
        case "!" | "!!":
            if first.is_number and not (first.is_integer and first >= 0):
                raise Refusal("! needs a whole number that is not negative", at)
            if first.is_number and first > limits.RESULT_DIGITS:
                raise Refusal(_TOO_LARGE, at)
            return sympy.factorial(first) if kind == "!" else sympy.factorial2(first)
        case "%":
            return first / 100
        case "°":
            return first * sympy.pi / 180 / degree
        case "log" | "lg" | "ln":
            base = rest[0] if rest else sympy.E if kind == "ln" else sympy.Integer(10)
            if first.is_nonpositive or base.is_nonpositive or base == 1:
                raise Refusal(f"{kind} needs a number above 0, and a base above 0 that is not 1", at)
            return sympy.log(first, base)
        case "call":
            return scope.functions.get(node.text, sympy.Function(node.text))(first)
        case _ if kind in _TRIGONOMETRY:
            return _TRIGONOMETRY[kind](first * degree)
        case _ if kind in _INVERSES:
            return _INVERSES[kind](first) / degree
        case _ if kind in _PLAIN:
            return _PLAIN[kind](first)
    return first


def _inverse(value: Value, at: int, scope: Scope) -> Value:
    if value.is_zero or (value.is_number and not value.is_Rational and sympy.simplify(value) == 0):
        raise Refusal("division by zero", at)
    scope.divisors.append(value)
    return 1 / value


def _power(base: Value, exponent: Value, at: int) -> Value:
    if base.is_zero and exponent.is_negative:
        raise Refusal("division by zero", at)
    if exponent.is_number and exponent.is_finite and base not in (0, 1, -1):
        size = max(abs(base.p), base.q) if base.is_Rational else abs(base) if base.is_number else 10
        if size != sympy.oo and abs(sympy.N(exponent * sympy.log(size, 10))) > limits.RESULT_DIGITS:
            raise Refusal(_TOO_LARGE, at)
    if base.is_negative and exponent.is_Rational and exponent.q % 2:  # an odd root is the real one
        return (-1) ** (exponent.p % 2) * (-base) ** exponent
    return base**exponent


def _calculus(node: Node, scope: Scope) -> Value:
    bound = letter(node.parts[1].text)
    running = sympy.Dummy(integer=True) if node.kind == "sum" else bound
    body = value_of(node.parts[0], replace(scope, letters=scope.letters | {bound: running}))
    ends = [value_of(part, scope) for part in node.parts[2:]]
    if node.kind == "derivative":
        return sympy.diff(body, bound).subs(scope.letters)
    if node.kind == "lim":
        sides = "+-" if ends[0].is_finite else "+"
        value, *others = {sympy.limit(body, bound, ends[0], side) for side in sides}
        if others or value.has(sympy.AccumBounds):
            raise Refusal("this limit does not exist", node.at)
    else:
        value = (sympy.summation if node.kind == "sum" else sympy.integrate)(body, (running, *ends))
    if value.has(sympy.Integral, sympy.Sum, sympy.Limit):
        raise Refusal("no exact answer was found for this", node.at)
    return value
