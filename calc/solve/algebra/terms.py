"""An expression as it was written, with every name looked up and nothing worked out.

SymPy cancels x²/x on sight. A `Term` does not, so it still knows where the line has no value.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import sympy

from inkcalc.calc.syntax.nodes import Refusal

Value = Any
"""A SymPy expression."""

CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
SMOOTH = (*CIRCULAR, "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh")
SPECIAL = ("erf", "erfi", "Si", "Ci", "Ei", "li")
"""They cannot be written, but integrals give them."""
STEPPED = ("floor", "ceil", "round", "mod", "gcd", "lcm")
COUNTING = ("!", "!!", "nCr", "nPr")

SYMPY_FUNCTIONS = {name: getattr(sympy, name) for name in (*SMOOTH, *SPECIAL)} | {
    "ln": sympy.log, "abs": sympy.Abs, "sgn": sympy.sign, "floor": sympy.floor, "ceil": sympy.ceiling,
    "min": sympy.Min, "max": sympy.Max, "mod": sympy.Mod, "!": sympy.factorial, "!!": sympy.factorial2,
    "nCr": sympy.binomial, "add": sympy.Add, "mul": sympy.Mul,
}  # fmt: skip
KINDS = {function: kind for kind, function in SYMPY_FUNCTIONS.items()}


@dataclass(frozen=True)
class Term:
    """`kind` is `number` or `letter` (held in `value`), `add`, `mul`, `over` (1/x), `power`, or a function's name.

    A `°` is its part, marked as a number of degrees. A `where` is its first part, wherever the second has a value.
    """

    kind: str
    parts: tuple["Term", ...] = ()
    value: Value = None
    at: int | None = field(default=None, compare=False)

    def __add__(self, other: "Term") -> "Term":
        return Term("add", (self, other))

    def __mul__(self, other: "Term") -> "Term":
        return Term("mul", (self, other))

    def __neg__(self) -> "Term":
        return constant(-1) * self

    def __sub__(self, other: "Term") -> "Term":
        return self + -other

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @cached_property
    def letters(self) -> frozenset[str]:
        own = [self.value] if self.kind == "letter" else []
        return frozenset(own).union(*(part.letters for part in self.parts))

    @cached_property
    def is_complex(self) -> bool:
        return self.value.has(sympy.I) if self.kind == "number" else any(part.is_complex for part in self.parts)

    def depends_through(self, *kinds: str) -> bool:
        return any(term.kind in kinds and term.letters for term in self.walk())

    def replaced(self, terms: Mapping[str, "Term"]) -> "Term":
        if self.letters.isdisjoint(terms):
            return self
        if self.kind == "letter":
            return terms[self.value]
        return replace(self, parts=tuple(part.replaced(terms) for part in self.parts))


def constant(value: Value) -> Term:
    return Term("number", value=sympy.Integer(value) if isinstance(value, int) else value)


def variable(name: str) -> Term:
    return Term("letter", value=name)


def symbol(name: str) -> Value:
    return sympy.Symbol(name, real=True)


def divided(above: Term, below: Term, at: int | None = None) -> Term:
    return above * Term("over", (below,), at=at)


def term_of(value: Value) -> Term:
    """A SymPy result, to be checked or used further."""
    if value.is_Symbol:
        return variable(value.name)
    if value.is_number and not value.has(sympy.nan, sympy.zoo, sympy.AccumBounds, sympy.Integral, sympy.Sum):
        return constant(value)
    if value.is_Pow or isinstance(value, sympy.exp):
        base, exponent = value.args if value.is_Pow else (sympy.E, value.exp)
        return Term("power", (term_of(base), term_of(exponent)))
    if value.func not in KINDS:
        raise Refusal("no answer was found that can be written with the usual functions")
    return Term(KINDS[value.func], tuple(term_of(part) for part in value.args))


def edges(term: Term) -> list[Term]:
    """Terms at whose zeros this one may lose its value, jump or have a corner."""
    found = [edge for part in term.walk() if part.letters for edge in _own_edges(part)]
    return [edge for edge in dict.fromkeys(found) if edge.letters]


def _own_edges(term: Term) -> list[Term]:
    match term.kind, term.parts:
        case "over" | "ln" | "abs" | "sgn", (inner,):
            return [inner]
        case "power", (base, exponent):
            is_whole = exponent.kind == "number" and exponent.value.is_Integer and exponent.value > 0
            return [] if is_whole else [base]
        case "tan" | "sec", parts:
            return [Term("cos", parts)]
        case "cot" | "csc", parts:
            return [Term("sin", parts)]
        case "asin" | "acos" | "acosh" | "atanh", (inner,):
            return [inner - constant(1), inner + constant(1)]
        case "min" | "max", parts:
            return [one - other for one, other in combinations(parts, 2)]
    return []


def in_order(letters: frozenset[str] | set[str]) -> list[str]:
    """In the order in which they are solved for: x, y and z first."""
    return sorted(letters, key=lambda name: (name[0] not in "?xyz", name))
