"""Test mode: expressions to write, and the score of the model that reads them."""

import random
from collections.abc import Container, Sequence

from inkcalc.calc.reading import Line
from inkcalc.calc.syntax import typed
from inkcalc.maths import notation, tree
from inkcalc.symbols import builtin

_FORMS = ("#o#", "#o#o#", "(#o#)o#", "#o(#o#)", "#.#o#", "#o#=#", r"\frac{#}{#}o#", r"#^{2}o#", r"\sqrt{#}o#", "#x+#=#")
_TRIES = 200
"""Sums that are made up before a model is taken to know none, and is asked for single symbols."""


class Quiz:
    """Asks only for what a model with these `classes` can name."""

    def __init__(self, classes: Container[str]) -> None:
        self._classes, self._rng = classes, random.Random()
        self.right = self.asked = 0
        self.prompt = self._made_up()

    @property
    def text(self) -> str:
        return notation.text(typed.lines_of(self.prompt)[0])

    def mark(self, lines: Sequence[Line]) -> bool:
        """Score a reading of the prompt, and move on."""
        right = self.is_right(lines)
        self.right, self.asked, self.prompt = self.right + right, self.asked + 1, self._made_up()
        return right

    def is_right(self, lines: Sequence[Line]) -> bool:
        return [line.latex for line in lines] == [self.prompt]

    def _made_up(self) -> str:
        rng, table = self._rng, builtin()
        for _ in range(_TRIES):
            fill = {"#": lambda: str(rng.randint(1, rng.choice([9, 99]))), "o": lambda: rng.choice("+-×÷")}
            tokens = typed.lines_of("".join(fill[c]() if c in fill else c for c in rng.choice(_FORMS)))[0]
            named = [table.find("-" if t.text == r"\frac" else t.text) for t in tokens if t.text not in "^{}"]
            if all(symbol and symbol.name in self._classes for symbol in named):
                return tree.latex(tokens)
        return table[rng.choice([name for name in table.symbols if name in self._classes] or ["0"])].latex
