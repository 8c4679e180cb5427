"""Degrees stay degrees. A term marked `°` counts them, and becomes radians only inside a sine or its kind."""

from collections.abc import Sequence

import sympy

from inkcalc.calc.solve.algebra.terms import CIRCULAR, SYMPY_FUNCTIONS, Term, Value, constant

_ONE_DEGREE = constant(sympy.pi / 180)


def is_in_degrees(term: Term) -> bool:
    return _power_of_degrees(term) == 1


def in_degrees(radians: Term) -> Term:
    return Term("°", (radians * constant(180 / sympy.pi),))


def in_radians(angle: Term) -> Term:
    """Where angles are degrees, one with π in it is still radians."""
    return angle if _is_in_radians(angle) else angle * _ONE_DEGREE


def as_written(value: Value, term: Term) -> Value:
    """The term's value to be shown. Where x counts degrees, sin(πx/180) is sin(x) again."""
    if not any(part == _ONE_DEGREE for part in term.walk()):
        return value
    waves = [each for each in value.atoms(*(SYMPY_FUNCTIONS[name] for name in CIRCULAR)) if each.free_symbols]
    inside = {each: sympy.expand(each.args[0] / _ONE_DEGREE.value) for each in waves}
    if any(angle.has(sympy.pi) or angle.as_coeff_Add()[0] for angle in inside.values()):
        return value
    return value.xreplace({each: each.func(angle) for each, angle in inside.items()})


def in_one_unit(terms: Sequence[Term]) -> list[Term]:
    """Terms that are added or compared: beside 30°, π/2 is 90°."""
    if not any(map(is_in_degrees, terms)):
        return list(terms)
    return [in_degrees(term) if _is_in_radians(term) else term for term in terms]


def letters_in_degrees(sides: Sequence[Term]) -> set[str]:
    """The unknowns that are angles: the x of x + 50° = 180°, but not the n of (n − 2)·180° = 720°."""
    inside = [part.parts[0] for side in sides for part in side.walk() if part.kind in CIRCULAR]
    angles = [angle.parts[0] for angle in inside if angle.kind == "mul" and angle.parts[-1] == _ONE_DEGREE]
    if any(map(is_in_degrees, sides)):
        angles += sides
    return set().union(*map(_unmarked_letters, angles))


def _unmarked_letters(term: Term) -> set[str]:
    if term.kind == "letter":
        return {term.value}
    if term.kind not in ("add", "mul", "abs"):
        return set()
    marked = [part for part in term.parts if _power_of_degrees(part)]
    return set().union(*map(_unmarked_letters, marked if marked and term.kind == "mul" else term.parts))


def _is_in_radians(term: Term) -> bool:
    return not is_in_degrees(term) and _has_pi(term)


def _has_pi(term: Term) -> bool:
    if term.kind == "number":
        return term.value != 0 and bool((term.value / sympy.pi).is_Rational)
    return term.kind in ("add", "mul") and any(map(_has_pi, term.parts))


def _power_of_degrees(term: Term) -> int:
    """1 for an angle, and 0 for a ratio of angles or for 30°·π/180."""
    match term.kind:
        case "°":
            return 1
        case "over":
            return -_power_of_degrees(term.parts[0])
        case "mul":
            power = sum(map(_power_of_degrees, term.parts))
            return 0 if _has_pi(term) else power
        case "add" | "abs" | "min" | "max" | "round" | "mod":
            return max(map(_power_of_degrees, term.parts))
    return 0
