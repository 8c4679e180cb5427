"""Answering a page of lines: values, checks, definitions, equations, systems and plots."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import sympy

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve.values import Scope, Value, holds, letter, value_of
from inkcalc.calc.solve.wording import Phrase, equals, exact, listed, number, phrase
from inkcalc.calc.syntax.parser import Node, Refusal, parse
from inkcalc.maths.tree import Token

_COMPARISONS = {"=": sympy.Eq, "<": sympy.Lt, ">": sympy.Gt, r"\leq": sympy.Le, r"\geq": sympy.Ge, r"\neq": sympy.Ne}
_PLOT_REACH = 10
_PLOT_POINTS = 161


class Page:
    """Takes lines from top to bottom, and remembers what they define."""

    def __init__(self, degrees: bool) -> None:
        self._scope = Scope(degrees)
        self._system: dict[int, list[Value]] = {}
        """Equations, by line, that have not yet fixed all their letters."""
        self._plots: dict[int, list[list[float | None]] | None] = {}

    def answers(self, index: int, tokens: Sequence[Token]) -> Iterator[tuple[int, Answer]]:
        """This line's answer, after new ones for the earlier lines of any system that it completes."""
        try:
            answer, earlier = self._answer(index, parse(tokens)[0])
        except Refusal as refusal:
            answer, earlier = Answer(error=str(refusal), error_at=refusal.at), []
        except (MemoryError, OverflowError, RecursionError):
            answer, earlier = Answer(error="this is too large to work out"), []
        except Exception:  # SymPy gives up with errors of any type
            answer, earlier = Answer(error="no answer was found for this"), []
        for line in [*earlier, index]:
            yield line, replace(answer, plot=self._plots.get(line))

    def _answer(self, index: int, chain: Node) -> tuple[Answer, list[int]]:
        links = [link for link in chain.parts if link.kind != "?"]
        nodes, relations = [link.parts[0] for link in links], [link.kind for link in links[1:]]
        if not relations or holds(chain, r"\pm") or (len(links) < len(chain.parts) and set(relations) == {"="}):
            return self._worked_out(nodes, relations), []
        head = nodes[0]
        if relations == ["="] and head.kind == "call" and (argument := head.parts[0].parts[0]).kind == "letter":
            return self._defined(index, head.text, letter(argument.text), nodes[1]), []
        self._scope.divisors = []
        sides = [value_of(node, self._scope) for node in nodes]
        if head.kind == "letter" and set(relations) == {"="}:
            if len(sides) == 2 and not sides[1].free_symbols:
                sides[0] = letter(head.text)
                self._scope.letters[sides[0]] = sides[1]
            elif sides[0].is_Symbol and len(free := sides[1].free_symbols) == 1 and sides[0] not in free:
                self._plots[index] = _curve(sides[1], *free)
        if not any(side.free_symbols for side in sides):
            return _checked(sides, relations, head.kind == "number"), []
        if set(relations) != {"="}:
            return _inequality(sides, relations).answer(), []
        return self._equation(index, sides)

    def _worked_out(self, nodes: list[Node], relations: list[str]) -> Answer:
        if set(relations) - {"="} or (relations and nodes[0].kind != "letter" and holds(nodes[-1], r"\pm")):
            raise Refusal("± can only be worked out on its own, or after a letter and =", nodes[-1].at)
        signs = [1, -1] if holds(nodes[-1], r"\pm") else [1]
        values = dict.fromkeys(_simplest(value_of(nodes[-1], replace(self._scope, sign=sign))) for sign in signs)
        shown = listed((number(value, holds(nodes[-1], "frac")) for value in values), "or")
        return shown.answer(*values if len(values) == 1 else [])

    def _defined(self, index: int, name: str, argument: Value, node: Node) -> Answer:
        body = value_of(node, replace(self._scope, letters=self._scope.letters | {argument: argument}))
        self._scope.functions[name] = sympy.Lambda(argument, body)
        if body.free_symbols <= {argument}:
            self._plots[index] = _curve(body, argument)
        return phrase(exact(sympy.Function(name)(argument)), "=", exact(body)).answer()

    def _equation(self, index: int, sides: list[Value]) -> tuple[Answer, list[int]]:
        zeros = [left - right for left, right in pairwise(sides)]
        own = _letters(zeros)
        if not set(own) & set(_letters([zero for each in self._system.values() for zero in each])):
            self._system = {}
        system, self._system = self._system | {index: zeros}, {}
        zeros = [zero for each in system.values() for zero in each]
        letters, earlier = _letters(zeros), list(system)[:-1]
        if all(sympy.simplify(zero) == 0 for zero in zeros):
            return phrase("always true").answer(correct=True), earlier
        if len(letters) == len(zeros) == 1:
            return _roots(zeros[0], letters[0], self._scope.divisors), earlier
        if len(zeros) == 1 and sides[0].is_Symbol and sides[0] not in sides[1].free_symbols:
            solutions = [{sides[0]: sides[1]}]
        else:
            solutions = sympy.solve(zeros, letters, dict=True)
        if any(len(solution) < len(letters) for solution in solutions):
            self._system = system
        each = [listed((equals(name, found[name]) for name in letters if name in found), ",") for found in solutions]
        return (listed(each, "or") if each else phrase("no solution")).answer(), earlier


def _letters(values: Sequence[Value]) -> list[Value]:
    """In the order in which they are solved for: x, y and z first."""
    return sorted(set().union(*(value.free_symbols for value in values)), key=lambda s: (s.name not in "xyz", s.name))


def _simplest(value: Value) -> Value:
    if value.is_Rational:
        return value
    simplified = sympy.simplify(value)
    expanded = sympy.expand(simplified)
    return expanded if expanded.is_polynomial() and len(expanded.args) <= 30 else simplified


def _checked(sides: list[Value], relations: list[str], claim_first: bool) -> Answer:
    gaps = [_simplest(left - right) if left != right else sympy.Integer(0) for left, right in pairwise(sides)]
    gaps = [gap if gap.is_Rational or not gap.equals(0) else sympy.Integer(0) for gap in gaps]
    right = all(bool(_COMPARISONS[relation](gap, 0)) for relation, gap in zip(relations, gaps, strict=True))
    if set(relations) != {"="}:
        return phrase("true" if right else "false").answer(correct=right)
    value = _simplest(sides[claim_first])
    return phrase("correct:" if right else "wrong, it is", number(value)).answer(value, right)


def _roots(zero: Value, unknown: Value, divisors: list[Value]) -> Answer:
    top, bottom = sympy.fraction(sympy.together(zero))
    polynomial = top.as_poly(unknown) if bottom.is_polynomial(unknown) else None
    if polynomial is not None and (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
        roots = list(dict.fromkeys(polynomial.real_roots()))
        if not roots and polynomial.degree() == 2 and (pair := [r for r in sympy.roots(polynomial) if not r.is_real]):
            return phrase("no real solution;", listed((equals(unknown, root) for root in pair), "or")).answer()
    elif (found := sympy.solveset(zero, unknown, sympy.S.Reals)).is_FiniteSet or found is sympy.S.EmptySet:
        roots = list(found)
    elif isinstance(found, sympy.Interval):
        return _interval(found, unknown).answer()
    else:
        roots = [root for root in sympy.solve(zero, unknown) if root.is_real]
        period = sympy.periodicity(zero, unknown)
        if not roots:
            raise Refusal("no exact solution was found")
        more = ["repeating every", exact(period)] if period else ["and perhaps others"]
        return phrase(listed((equals(unknown, root) for root in roots), "or"), ",", *more).answer()
    roots = [root for root in roots if all(divisor.subs(unknown, root) != 0 for divisor in (bottom, *divisors))]
    if not roots:
        return phrase("no real solution").answer()
    roots = sorted((root if root.has(sympy.CRootOf) else _simplest(root) for root in roots), key=float)
    return listed((equals(unknown, root) for root in roots), "or").answer(*roots if len(roots) == 1 else [])


def _inequality(sides: list[Value], relations: list[str]) -> Phrase:
    unknown, *others = _letters(sides)
    if others:
        raise Refusal("an inequality can be solved for one letter only")
    found = sympy.S.Reals
    for relation, (left, right) in zip(relations, pairwise(sides), strict=True):
        if sympy.periodicity(left - right, unknown):
            raise Refusal("inequalities that repeat cannot be solved")
        found &= sympy.solveset(_COMPARISONS[relation](left, right, evaluate=False), unknown, sympy.S.Reals)
    if found is sympy.S.EmptySet:
        return phrase("no solution")
    return listed((_interval(part, unknown) for part in (found.args if found.is_Union else [found])), "or")


def _interval(part: Value, unknown: Value) -> Phrase:
    if part.is_FiniteSet:
        return listed((equals(unknown, point) for point in part), "or")
    low = [exact(part.start), "<" if part.left_open else "≤"] if part.start.is_finite else []
    high = ["<" if part.right_open else "≤", exact(part.end)] if part.end.is_finite else []
    if low and not high:
        return phrase(exact(unknown), ">" if part.left_open else "≥", low[0])
    return phrase(*low, exact(unknown), *high) if high else phrase("always true")


def _curve(body: Value, argument: Value) -> list[list[float | None]] | None:
    """Each point by substitution: `lambdify` would generate code and run it."""
    points: list[list[float | None]] = []
    for step in range(_PLOT_POINTS):
        x = 2 * _PLOT_REACH * step / (_PLOT_POINTS - 1) - _PLOT_REACH
        y = body.xreplace({argument: sympy.Float(x)}).evalf()
        points.append([x, float(y) if y.is_Number and y.is_finite and math.isfinite(float(y)) else None])
    return points if any(y is not None for _, y in points) else None
