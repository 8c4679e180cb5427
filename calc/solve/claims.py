"""Marking a line that states its own result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve import angles
from inkcalc.calc.solve.algebra import calculus, numeric
from inkcalc.calc.solve.algebra.conditions import TESTS
from inkcalc.calc.solve.algebra.exact import order, worked_out
from inkcalc.calc.solve.algebra.terms import Term, Value, constant, in_order, symbol
from inkcalc.calc.solve.meaning import CONSTANT_OF_INTEGRATION, Scope, meaning
from inkcalc.calc.solve.printing import row_of, signs
from inkcalc.calc.solve.wording import ABOUT, answer, brief, number, phrase
from inkcalc.calc.syntax.nodes import Refusal, Syntax
from inkcalc.maths.tree import Row

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_ESTIMATE = 0.1
"""After ≈, a sum such as 50×20 or 22/7 may be off by this share."""
_SCHOOL_PIS = {text: sympy.Rational(text) for text in ("3.14", "22/7", "3.142", "3.1416")}
_CONSTANT_NAMES = {"C", "c", "K", "k", "C_{1}", "c_{1}"}


@dataclass(frozen=True)
class Side:
    """One side of a line, with the sign that stands before it."""

    sign: str
    at: int
    written: Syntax
    term: Term


@dataclass(frozen=True)
class Agreement:
    """`how` qualifies a link that holds only loosely: " to 2 decimal places"."""

    holds: bool
    how: str = ""


def sides_of(chain: Syntax, scope: Scope) -> list[Side]:
    links = [link for link in chain.parts if link.kind != "?"]
    terms = angles.in_one_unit([meaning(link.parts[0], scope) for link in links])
    return [Side(link.kind, link.at, link.parts[0], term) for link, term in zip(links, terms, strict=True)]


def shown(term: Term, as_fraction: bool = False) -> tuple[Row, Value | None]:
    """A term worked out, and its value if that is all there is to it."""
    value, unknown = worked_out(term), symbol(CONSTANT_OF_INTEGRATION)
    if value.has(unknown) or (CONSTANT_OF_INTEGRATION in term.letters and value == 0 and term.kind == "add"):
        if sympy.diff(value, unknown).is_number:
            return [*row_of(value.subs(unknown, 0)), *signs("+", "C")], None
        value = value.subs(unknown, symbol("C"))
    return number(angles.as_written(value, term), as_fraction, angles.is_in_degrees(term)), value


def checked(sides: Sequence[Side], names_the_first: bool = False) -> Answer:
    """Link by link. With letters, each side must be the one before in another form.

    The result gives the value of the sum and not that of the plain number, unless it `names_the_first` side.
    """
    links = [agreement(before, side) for before, side in pairwise(sides)]
    wrong = next((index for index, link in enumerate(links) if not link.holds), None)
    if not {side.sign for side in sides[1:]} <= {"=", ABOUT}:
        made = answer(phrase("true" if wrong is None else "false"), "", correct=wrong is None)
    else:
        is_claim_first = len(sides) == 2 and is_plain(sides[0].written) and not is_plain(sides[1].written)
        row, value = shown(sides[1 if is_claim_first and not names_the_first else wrong or 0].term)
        if wrong is None:
            how = next((link.how for link in reversed(links) if link.how), "")
            return answer(phrase(f"correct{how}: ", row), "", value, correct=True)
        if len(links) == 1:
            made = answer(phrase("wrong, it is ", row), "", value, correct=False)
        else:
            which = f"the {_ORDINALS[wrong]} equals sign" if wrong < len(_ORDINALS) else f"equals sign {wrong + 1}"
            after = worked_out(sides[wrong + 1].term)
            other = brief(after, angles.is_in_degrees(sides[wrong + 1].term))
            made = answer(phrase(f"wrong at {which}: it is ", row, ", ", "not ", other), "", value, correct=False)
    made.wrong_at = None if wrong is None else sides[wrong + 1].at
    return made


def agreement(before: Side, side: Side) -> Agreement:
    if CONSTANT_OF_INTEGRATION in before.term.letters | side.term.letters:
        return _up_to_a_constant(before.term, side.term)
    if before.term.letters or side.term.letters:
        worked_out(side.term)  # refuses what has no value
        if _has_a_constant(before) and _has_a_constant(side):
            return _up_to_a_constant(before.term, side.term)
        return Agreement(numeric.are_equal(before.term, side.term))
    left, right = worked_out(before.term), worked_out(side.term)
    if side.sign in ("=", ABOUT):
        forwards = matches(left, side, side.sign, may_estimate=not is_plain(before.written))
        if forwards.holds or is_plain(side.written):
            return forwards
        if is_plain(before.written):
            return matches(right, before, side.sign)
        return Agreement(_has_rounded_numbers(left, before, side), " with rounded numbers")
    if (comparison := order(left, right)) is None and side.sign != r"\neq":
        raise Refusal("complex numbers have no order", side.at)
    return Agreement(TESTS[side.sign](comparison, 0))


def matches(value: Value, claim: Side, sign: str, may_estimate: bool = True) -> Agreement:
    """Whether a claim is the value, or the value rounded to the places that were written."""
    found = _rounds_to(value, claim, sign, may_estimate)
    if found.holds or not value.has(sympy.pi) or value == sympy.pi or value.atoms(sympy.Function):
        return found
    for written, stand_in in _SCHOOL_PIS.items():
        if _rounds_to(value.subs(sympy.pi, stand_in), claim, "=", False).holds:
            return Agreement(True, f" with π as {written}")
    return found


def _has_rounded_numbers(value: Value, before: Side, side: Side) -> bool:
    """Whether the side is within what its new decimals could have lost, as 2.83×2 is of √8×2."""
    if _terminates(value):
        return False
    decimals = {node.text for node in side.written.walk() if node.kind == "number" and "." in node.text[:-2]}
    decimals -= {node.text for node in before.written.walk()}
    written, leeway = numeric.real_of(worked_out(side.term)), 0
    for text in decimals:
        number, half = sympy.Rational(text), sympy.Rational(1, 2 * 10 ** len(text.partition(".")[2]))
        moved = numeric.evaluator(_with_number(side.term, number, number + half))({})
        leeway += 0 if moved is None else abs(moved - written)
    return bool(abs(numeric.real_of(value) - written) <= leeway)


def _with_number(term: Term, old: Value, new: Value) -> Term:
    if term.kind == "number":
        return constant(new) if term.value == old else term
    return replace(term, parts=tuple(_with_number(part, old, new) for part in term.parts))


def _terminates(value: Value) -> bool:
    return bool(value.is_Rational and pow(10, value.q.bit_length(), value.q) == 0)


def _rounds_to(value: Value, claim: Side, sign: str, may_estimate: bool) -> Agreement:
    claimed = worked_out(claim.term)
    if order(value, claimed) == 0:
        return Agreement(True)
    truth, written = numeric.real_of(value), numeric.real_of(claimed)
    if truth.imag or written.imag or value.is_infinite or claimed.is_infinite:
        return Agreement(False)
    if not (literal := _literal(claim.written)):
        if sign == ABOUT and abs(truth - written) <= _ESTIMATE * abs(truth):
            return Agreement(True, f" to within {float(100 * abs(truth - written) / abs(truth)):.2g}%")
        return Agreement(False)
    whole, _, decimals = literal.text.partition(".")
    places = len(decimals) or len(whole.rstrip("0")) - len(whole)
    size = numeric.precise().number(literal.text)
    last_place = (abs(written) / size if size else 1) * numeric.precise().number(10) ** -places
    is_rounded = abs(truth - written) <= last_place * (0.5 + numeric.ROUGH_AGREEMENT)
    if literal.kind == "cut off":
        is_rounded = is_rounded or (0 <= abs(truth) - abs(written) < last_place and truth * written >= 0)
    elif sign != ABOUT:
        # 1.2×1.2=1.4 is a slip, while 2/3=0.7 and 2.5×1.25=3.13 are rounded.
        is_rounded = is_rounded and bool(size) and places >= (2 if _terminates(value) else 1)
    if (
        may_estimate
        and sign == ABOUT
        and not is_rounded
        and places < 0
        and abs(truth - written) <= _ESTIMATE * abs(truth)
    ):
        return Agreement(True, " as an estimate")
    return Agreement(is_rounded, " to the places written")


def checked_remainder(chain: Syntax, scope: Scope) -> Answer:
    """`17÷5=3r2`."""
    division, claim = chain.parts[-2].parts[0], chain.parts[-1].parts[0]
    if division.kind == "factors" and len(division.parts) == 2 and division.parts[1].kind == "/":
        operands = [link.parts[0] for link in division.parts]
    else:
        operands = list(division.parts) if division.kind == "frac" else []
    values = [worked_out(meaning(operand, scope)) for operand in operands]
    if not values or not all(value.is_Integer for value in values):
        raise Refusal("a remainder belongs after a division of whole numbers", claim.at)
    value = worked_out(meaning(division, scope))
    quotient, remainder = divmod(values[0], values[1])
    is_right = [quotient, remainder] == [int(part.text) for part in claim.parts]
    row = phrase("correct: " if is_right else "wrong, it is ", row_of(quotient), " r ", row_of(remainder))
    made = answer(row, "", value, is_right)
    made.wrong_at = None if is_right else chain.parts[-1].at
    return made


def _has_a_constant(side: Side) -> bool:
    return side.written.kind == "terms" and side.written.parts[-1].parts[0].text == "C"


def _up_to_a_constant(one: Term, other: Term) -> Agreement:
    constants = {CONSTANT_OF_INTEGRATION} | ((one.letters ^ other.letters) & _CONSTANT_NAMES) | {"C"}
    bare = [term.replaced(dict.fromkeys(constants, constant(0))) for term in (one, other)]
    names = in_order(bare[0].letters | bare[1].letters)
    holds = all(numeric.are_equal(*(calculus.derivative(term, name) for term in bare)) for name in names)
    says_so = all(term.letters & constants for term in (one, other))
    return Agreement(holds, "" if says_so else ", up to a constant")


def _literal(node: Syntax) -> Syntax | None:
    """The digits of a plain number, which may have a sign, %, ° or a power of ten."""
    if node.kind in ("number", "cut off"):
        return node
    if node.kind in ("%", "°", "group", "+", "-", r"\pm") or (node.kind == "terms" and len(node.parts) == 1):
        return _literal(node.parts[0])
    if node.kind == "factors" and [link.kind for link in node.parts] == ["*", "*"]:
        digits, scale = (link.parts[0] for link in node.parts)
        return _literal(digits) if scale.kind == "^" and scale.parts[0].text == "10" else None
    return None


def is_finished(node: Syntax) -> bool:
    """Whether a value is written as answers are: 4, 2/3, 2√3 or π/2, but not 3×4 or 20/4."""
    numbers = [part.text for part in node.walk() if part.kind == "number"]
    if is_plain(node):
        return True
    if node.letters() - {"e", "i"} or any(part.kind == "terms" and len(part.parts) > 1 for part in node.walk()):
        return False
    if node.holds("sqrt", "pi") or len(numbers) < 2:
        return not node.holds("^")
    is_a_fraction = len(numbers) == 2 and node.holds("frac", "/") and all(map(str.isdigit, numbers))
    return is_a_fraction and math.gcd(*map(int, numbers)) == 1


def is_plain(node: Syntax) -> bool:
    return _literal(node) is not None
