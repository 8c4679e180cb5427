"""Random expressions of the kinds that people write, from school sums to limits, as trees of class names."""

import random
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field

from inkcalc.augment.synthesise.letters import Letters
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, SUB, SUP

_SCHOOL = {"add": 30, "minus": 24, "mul": 18, "div": 9, "slash": 16, "cdot": 5, "ast": 9, "colon": 4, "pm": 1}
_ALGEBRA = {
    "add": 45, "minus": 36, "mul": 5, "slash": 6, "cdot": 4, "pm": 3, "ast": 1.5, "dot": 1.5, "div": 1, "union": 0.5,
    "intersection": 0.4, "semicolon": 0.7,
}  # fmt: skip
_RELATIONS = {"eq": 70, "lt": 6, "gt": 6, "leq": 5, "geq": 5, "neq": 4, "approx": 3}
_ALGEBRA_RELATIONS = _RELATIONS | {
    "rightarrow": 2, "in": 2, "equiv": 2, "sim": 1, "subset": 1.5, "notin": 1.5, "leftarrow": 1.5,
    "leftrightarrow": 1.5, "cap_rightarrow": 1.5, "cap_leftrightarrow": 1.5,
}  # fmt: skip
_BRACKETS = {("lp", "rp"): 78, ("lbracket", "rbracket"): 10, ("bar", "bar"): 8, ("lbrace", "rbrace"): 4}


@dataclass
class Node:
    """A symbol, and the rows that hang from it by relation."""

    label: str
    rows: dict[int, "Row"] = field(default_factory=dict)


Row = list[Node]


def size(row: Row) -> int:
    return sum(1 + sum(map(size, node.rows.values())) for node in row)


def drawable(row: Row, available: Container[str]) -> bool:
    return all(node.label in available and all(drawable(r, available) for r in node.rows.values()) for node in row)


class Grammar:
    """Makes expressions out of the `available` classes."""

    def __init__(self, available: Container[str], letters: Letters, rng: random.Random) -> None:
        self._available, self._alphabet, self._rng = available, letters, rng
        self._letters: list[str] = []

    def expression(self, algebra: bool, largest: int = 30) -> Row:
        """A sum of numbers, or with `algebra` one that has letters too."""
        while True:
            count = self._rng.randint(1, 4) if algebra and self._alphabet.names and self._chance(0.98) else 0
            self._letters = [self._alphabet.any() for _ in range(count)]
            row = self._sum(0)
            if self._chance(0.5):
                row += [Node(self._pick(_ALGEBRA_RELATIONS if self._letters else _RELATIONS)), *self._sum(1)]
            elif self._chance(0.25):
                row += [Node("eq"), Node("question_mark")] if self._chance(0.12) else [Node("eq")]
            if self._letters and self._chance(0.03):
                row = [Node(self._rng.choice(["forall", "exists"])), self._letter(), Node("comma"), *row]
            if size(row) <= largest and drawable(row, self._available):
                return row

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _pick(self, weights: Mapping[str, float]) -> str:
        return self._rng.choices(list(weights), list(weights.values()))[0]

    def _sum(self, depth: int, least: int = 1) -> Row:
        row = [Node("minus")] if self._chance(0.08) else []
        terms = self._rng.choice(
            [1, 2, 2, 2, 3, 3, 4] if depth == 0 else [1, 1, 1, 2, 2, 3] if depth < 2 else [1, 1, 2]
        )
        for number in range(max(terms, least)):
            if number:
                row.append(Node(self._pick(_ALGEBRA if self._letters else _SCHOOL)))
            row += self._term(depth)
        if self._letters and terms > 1 and depth == 0 and self._chance(0.05):
            row += [Node("add"), Node("ldots"), Node("add"), *self._term(depth + 1)]
        return row

    def _term(self, depth: int) -> Row:
        if not self._letters:
            return self._factor(depth) + (self._bracketed(depth) if self._chance(0.03) else [])
        row = self._number() if self._chance(0.3) else []
        if row and self._chance(0.4):
            return row
        for _ in range(self._rng.choice([1, 1, 1, 2, 2, 3] if depth < 2 else [1, 1, 2])):
            row += self._factor(depth)
        return row

    def _factor(self, depth: int) -> Row:
        nested = 0.6**depth
        kinds: list[tuple[Callable[[int], Row], float]] = [
            (self._atom, 1), (self._fraction, 0.2 * nested), (self._root, 0.11 * nested),
            (self._bracketed, 0.17 * nested),
        ]  # fmt: skip
        if self._letters:
            kinds += [(self._function, 0.14 * nested), (self._operator, 0.07 * nested**2)]
        return self._rng.choices([kind for kind, _ in kinds], [weight for _, weight in kinds])[0](depth)

    def _number(self) -> Row:
        lengths = [1] * 6 + [2, 2, 3] if self._letters else [1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6]
        row = [Node(self._rng.choice("00123456789" if at else "123456789")) for at in range(self._rng.choice(lengths))]
        if self._chance(0.13):
            row = [Node("0")] if self._chance(0.3) else row[:3]
            row.append(Node("dot" if self._chance(0.75) else "comma"))
            row += [Node(self._rng.choice("0123456789")) for _ in range(self._rng.randint(1, 4))]
        return [Node("0")] if self._chance(0.03) else row

    def _letter(self) -> Node:
        return Node(self._rng.choice(self._letters))

    def _script(self, depth: int) -> Row:
        if self._chance(0.7):
            digit = Node(self._rng.choice("0112222334456789"))
            return [self._letter() if self._letters and self._chance(0.4) else digit]
        return self._sum(depth + 2)

    def _atom(self, depth: int) -> Row:
        if self._letters:
            node = self._letter()
            if self._chance(0.2 * 0.7**depth):
                node.rows[SUB] = self._script(depth + 1)
            if self._chance(0.04):
                node.rows[SUP] = [Node("prime")]
                return [node]
            return self._raised([node], depth, 0.25)
        if self._chance(0.03):
            return [Node("pi")]
        if self._chance(0.06):
            return [*self._number(), Node("percent" if self._chance(0.6) else "factorial")]
        if self._chance(0.015):
            return [*self._number()[:2], Node(self._rng.choice("05"), {SUP: [Node("degree")]})]
        return self._raised(self._number(), depth, 0.1)

    def _raised(self, row: Row, depth: int, probability: float) -> Row:
        if self._chance(probability * 0.7**depth):
            if self._chance(0.06 if self._letters else 0.25):
                return [*row, Node("caret"), *self._number()[:1]]
            row[-1].rows[SUP] = self._script(depth)
        return row

    def _fraction(self, depth: int) -> Row:
        return [Node("minus", {ABOVE: self._sum(depth + 1), BELOW: self._sum(depth + 1)})]

    def _root(self, depth: int) -> Row:
        index = {ABOVE: self._script(9)[:1]} if self._chance(0.15) else {}
        return [Node("sqrt", {INSIDE: self._sum(depth + 1), **index})]

    def _bracketed(self, depth: int) -> Row:
        left, right = self._rng.choices(list(_BRACKETS), list(_BRACKETS.values()))[0]
        inner = self._sum(depth + 1, 1 if self._chance(0.2) else 2)
        return self._raised([Node(left), *inner, Node(right)], depth, 0.25)

    def _function(self, depth: int) -> Row:
        if self._chance(0.35):
            name = Node(self._rng.choice(["f", "f", "g", "cap_f", "cap_p", self._letter().label]))
            more = [Node("comma"), *self._term(depth + 2)] if self._chance(0.3) else []
            return [name, Node("lp"), *self._term(depth + 2), *more, Node("rp")]
        name = Node(self._rng.choice(["sin", "cos", "tan", "log"]))
        if self._chance(0.25):
            name.rows[SUB if name.label == "log" else SUP] = self._script(9)
        if self._chance(0.5):
            return [name, Node("lp"), *self._sum(depth + 1), Node("rp")]
        return [name, *self._term(depth + 2)]

    def _operator(self, depth: int) -> Row:
        letter = self._letter().label
        end = [Node("infty")] if self._chance(0.35) else self._script(9)
        kind = self._pick({"sum": 4, "int": 4, "lim": 3, "prod": 1})
        if kind == "lim":
            return [Node(kind, {SUB: [Node(letter), Node("rightarrow"), *end]}), *self._term(depth + 1)]
        start = [Node(letter), Node("eq"), *self._script(9)] if kind != "int" else self._script(9)
        head = Node(kind, {SUB: start, SUP: end} if self._chance(0.65) else {})
        return [head, *self._term(depth + 1), *([Node("d"), Node(letter)] if kind == "int" else [])]
