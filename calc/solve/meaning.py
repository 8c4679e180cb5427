"""From syntax to terms: names are looked up, angles get their unit, and calculus is carried out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy

from inkcalc.calc.solve import angles, printing
from inkcalc.calc.solve.algebra import calculus, numeric, series
from inkcalc.calc.solve.algebra.conditions import Condition, solved
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.algebra.systems import isolated
from inkcalc.calc.solve.algebra.terms import Term, constant, divided, in_order, term_of, variable
from inkcalc.calc.syntax.nodes import TRIGONOMETRY, Refusal, Syntax
from inkcalc.calc.syntax.words import UNITS
from inkcalc.maths.notation import airy_text

CONSTANT_OF_INTEGRATION = "C_{∫}"
CALCULUS = ("derivative", "prime", "int", "lim", "sum", "prod")

_CONSTANTS = {"e": sympy.E, "i": sympy.I}
_RECIPROCAL_INVERSES = {"arccot": "atan", "arcsec": "acos", "arccsc": "asin"}


@dataclass(frozen=True)
class Definition:
    arguments: tuple[str, ...]
    body: Syntax


@dataclass(frozen=True)
class Scope:
    """What the names mean. `bound` letters, such as a function's argument, hide the page's `letters`."""

    letters: Mapping[str, Syntax] = field(default_factory=dict)
    functions: Mapping[str, Definition] = field(default_factory=dict)
    formulas: Mapping[str, Syntax] = field(default_factory=dict)
    """Letters that are looked up only to be differentiated or called, as the y of dy/dx is in an equation."""
    bound: Mapping[str, Term] = field(default_factory=dict)
    degrees: bool = False
    sign: int = 1
    """What ± stands for."""
    within: tuple[str, ...] = ()
    """The definitions that are being looked up, so that none refers to itself."""

    def binding(self, terms: Mapping[str, Term]) -> "Scope":
        has_degrees = any(map(angles.is_in_degrees, terms.values()))
        return replace(self, bound={**self.bound, **terms}, degrees=self.degrees or has_degrees)

    def holds(self, node: Syntax, *kinds: str) -> bool:
        """Whether the node, or any definition that it uses, has one of these kinds."""
        known = {**self.formulas, **self.letters} | {name: each.body for name, each in self.functions.items()}
        todo = [node]
        while todo:
            if (current := todo.pop()).holds(*kinds):
                return True
            todo += [known.pop(part.text) for part in current.walk() if part.text in known]
        return False


def meaning(node: Syntax, scope: Scope) -> Term:
    kind, at = node.kind, node.at
    match kind:
        case "number":
            return constant(sympy.Rational(*Fraction(node.text).as_integer_ratio()))
        case "cut off":
            return constant(sympy.Float(node.text, numeric.DIGITS))
        case "pi" | "infty":
            return constant(sympy.pi if kind == "pi" else sympy.oo)
        case "letter" | "word":
            return _looked_up(node, scope)
        case "terms":
            signs = {"+": 1, "-": -1, r"\pm": scope.sign, r"\mp": -scope.sign}
            terms = angles.in_one_unit([meaning(link.parts[0], scope) for link in node.parts])
            signed = [term if signs[link.kind] > 0 else -term for link, term in zip(node.parts, terms, strict=True)]
            return Term("add", tuple(signed), at=at)
        case "factors":
            factors = [(link, meaning(link.parts[0], scope)) for link in node.parts]
            parts = (Term("over", (term,), at=link.at) if link.kind == "/" else term for link, term in factors)
            return Term("mul", tuple(parts), at=at)
        case "call":
            return _called(node, [meaning(part, scope) for part in node.parts], scope)
        case "inverse":
            return _inverted(node.parts[0], scope)
        case "prime":
            return _primed(node, scope)
        case "derivative" | "int" | "lim" | "sum" | "prod" | "between":
            return _calculus(node, scope)
        case "remainder":
            raise Refusal("a remainder belongs after a division of whole numbers", at)
    return _applied(kind, [meaning(part, scope) for part in node.parts], at, scope.degrees)


def _applied(kind: str, terms: list[Term], at: int, degrees: bool) -> Term:
    first = terms[0]
    match kind:
        case "group":
            return first
        case "frac":
            return divided(first, terms[1], at)
        case "^" | "pow":
            return Term("power", tuple(terms), at=at)
        case "exp":
            return Term("power", (constant(sympy.E), first), at=at)
        case "sqrt" | "cbrt":
            index = terms[1] if len(terms) > 1 else constant(2 if kind == "sqrt" else 3)
            return Term("power", (first, Term("over", (index,), at=at)), at=at)
        case "%":
            return divided(first, constant(100))
        case "log" | "lg":
            base = terms[1] if len(terms) > 1 else constant(10)
            if not base.letters and worked_out(base) == 1:
                raise Refusal("a logarithm needs a base that is not 1", at)
            return divided(Term("ln", (first,), at=at), Term("ln", (base,), at=at), at)
        case "factorial":
            return Term("!", (first,), at=at)
        case "total" | "mean":
            return divided(Term("add", tuple(terms)), constant(len(terms) if kind == "mean" else 1))
        case "median":
            return _median(terms, at)
        case _ if kind in TRIGONOMETRY:
            return Term(kind, (angles.in_radians(first) if degrees else first,), at=at)
        case _ if kind.startswith("arc"):
            inner = Term("over", (first,), at=at) if kind in _RECIPROCAL_INVERSES else first
            if kind == "arccot" and not first.letters and worked_out(first) == 0:
                inner = constant(sympy.oo)
            angle = Term(_RECIPROCAL_INVERSES.get(kind, f"a{kind[3:]}"), (inner,), at=at)
            return angles.in_degrees(angle) if degrees and not kind.endswith("h") else angle
    return Term(kind, tuple(terms), at=at)


def _median(terms: list[Term], at: int) -> Term:
    if any(term.letters for term in terms):
        raise Refusal("median needs numbers", at)
    ranked = sorted(terms, key=lambda term: numeric.real_of(worked_out(term)))
    return divided(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2], constant(2))


def _looked_up(node: Syntax, scope: Scope) -> Term:
    name = node.text
    if name in scope.bound:
        return scope.bound[name]
    if name in scope.letters and name not in scope.within:
        return meaning(scope.letters[name], replace(scope, within=(*scope.within, name)))
    if node.kind == "letter":
        return constant(_CONSTANTS[name]) if name in _CONSTANTS else variable(name)
    if name in scope.formulas:
        return variable(name)
    if all(letter in scope.letters for letter in name):
        return Term("mul", tuple(_looked_up(Syntax("letter", node.at, text=letter), scope) for letter in name))
    if name in UNITS:
        raise Refusal(f"{name} is a unit; write the numbers without it", node.at)
    raise Refusal(f"the word {name} is not known; for a product, write {'·'.join(name)}", node.at)


def _definition(node: Syntax, scope: Scope) -> tuple[Definition, Scope]:
    """The function that a name stands for, and the scope of its body. A formula in one letter is one too."""
    name = node.text
    if name in scope.within:
        raise Refusal(f"{name} is defined by itself", node.at)
    inner = replace(scope, within=(*scope.within, name))
    if name in scope.functions:
        return scope.functions[name], inner
    if body := scope.formulas.get(name) or scope.letters.get(name):
        letters = in_order(meaning(body, replace(inner, letters=scope.formulas)).letters)
        if letters and (len(letters) == 1 or letters[0] == "x" or "t" in letters):
            return Definition(("t" if "t" in letters and letters[0] != "x" else letters[0],), body), inner
    raise Refusal(f"{airy_text(printing.letter(name))} is not defined as a function above this line", node.at)


def _called(node: Syntax, arguments: list[Term], scope: Scope) -> Term:
    definition, inner = _definition(node, scope)
    if len(arguments) != len(definition.arguments):
        raise Refusal(f"{node.text} takes {len(definition.arguments)} in its brackets", node.at)
    term = meaning(definition.body, inner.binding(dict(zip(definition.arguments, arguments, strict=True))))
    return _blaming(term, node.at)


def _blaming(term: Term, at: int) -> Term:
    """An error inside a definition is that of the place where it is used."""
    return replace(term, at=at, parts=tuple(_blaming(part, at) for part in term.parts))


def _inverted(call: Syntax, scope: Scope) -> Term:
    unknown, wanted = "inverse", meaning(call.parts[0], scope)
    gap = _called(call, [variable(unknown)], scope) - wanted
    if gap.letters == {unknown}:
        solution = solved(((Condition("=", gap),),), unknown)
        roots = None if solution.period and solution.spans else solution.points
    else:
        roots = isolated(gap, unknown) or None
    if roots == []:
        raise Refusal(f"{call.text} never takes that value", call.at)
    if roots is None or len(roots) > 1:
        raise Refusal(f"no inverse of {call.text} was found; it may take a value more than once", call.at)
    return term_of(roots[0])


def _primed(node: Syntax, scope: Scope) -> Term:
    call, order = node.parts
    name = _definition(call, scope)[0].arguments[0]
    term = _called(call, [variable(name)], _for_calculus(node, scope))
    for _ in range(int(order.text)):
        term = calculus.derivative(term, name)
    place = call.parts[0] if call.parts else Syntax("letter", node.at, text=name)
    return _blaming(term.replaced({name: meaning(place, scope)}), node.at)


def _for_calculus(node: Syntax, scope: Scope) -> Scope:
    """Formulas count, and angles are radians unless marked."""
    return replace(scope, letters={**scope.formulas, **scope.letters}, degrees=scope.holds(node, "°"))


def _calculus(node: Syntax, scope: Scope) -> Term:
    written, letter, *rest = node.parts
    name = letter.text or next(iter(in_order(written.letters() - set(_CONSTANTS))), "x")
    inner = _for_calculus(node, scope).binding({name: variable(name)})
    if node.kind in ("sum", "prod", "lim"):
        inner = replace(inner, degrees=scope.degrees and node.kind != "lim")
    body = _dependent(written, name, inner) if written.kind == "dependent" else meaning(written, inner)
    ends = [meaning(part, scope) for part in rest]
    outside = {name: _looked_up(Syntax("letter", node.at, text=name), scope)}
    try:
        match node.kind, ends:
            case "derivative", [order]:
                for _ in range(order.value):
                    body = calculus.derivative(body, name)
                return body.replaced(outside)
            case "int", []:
                return _indefinite(body, name, scope)
            case "int", [low, high]:
                return calculus.integral(body, name, low, high)
            case "between", [low, high]:
                return body.replaced({name: high}) - body.replaced({name: low})
            case "lim", [target]:
                return series.limit(body, name, target, node.text)
        return series.series("add" if node.kind == "sum" else "mul", body, name, *ends)
    except Refusal as refusal:
        raise Refusal(str(refusal), node.at) from None


def _indefinite(body: Term, name: str, scope: Scope) -> Term:
    """A function's argument is put in afterwards. A value that the page gave the letter is not."""
    constant_name = CONSTANT_OF_INTEGRATION
    if constant_name in body.letters:
        body = body.replaced({constant_name: variable("D")})
    found = calculus.antiderivative(body, name) + variable(constant_name)
    return found.replaced({name: scope.bound[name]}) if name in scope.bound else found


def _dependent(node: Syntax, name: str, scope: Scope) -> Term:
    """The y of dy/dx."""
    if node.text in scope.functions:
        return _called(node, [variable(argument) for argument in scope.functions[node.text].arguments], scope)
    term = _looked_up(Syntax("letter", node.at, text=node.text), scope)
    if name not in term.letters and (term.letters or node.text not in scope.letters):
        raise Refusal(f"{node.text} is not defined in terms of {name} above this line", node.at)
    return term
