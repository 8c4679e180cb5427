"""The syntax tree, and the signs and names that it is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from inkcalc.errors import InkcalcError
from inkcalc.maths.glyphs import glyph_of

COMPARISONS = ("=", "<", ">", r"\leq", r"\geq", r"\neq", r"\approx", r"\equiv")
SIGNS = ("+", "-", r"\pm", r"\mp")
TIMES = (r"\times", r"\cdot", "*")
OVER = (r"\div", "/", ":")
BLANK = "?"
"""The letter that stands for every blank to fill in."""

TRIGONOMETRY = ("sin", "cos", "tan", "cot", "sec", "csc")
INVERTIBLE = (*TRIGONOMETRY, "sinh", "cosh", "tanh")
FUNCTIONS = (*INVERTIBLE, *(f"arc{name}" for name in INVERTIBLE), "log", "ln", "lg", "exp", "abs")
"""Their argument needs no brackets."""
MANY = 1_000
ARGUMENT_COUNTS = {
    "floor": (1, 1), "ceil": (1, 1), "sgn": (1, 1), "round": (1, 2), "cbrt": (1, 1), "pow": (2, 2), "mod": (2, 2),
    "nCr": (2, 2), "nPr": (2, 2), "factorial": (1, 1), "gcd": (2, MANY), "lcm": (2, MANY), "min": (2, MANY),
    "max": (2, MANY), "mean": (2, MANY), "median": (2, MANY), "total": (2, MANY),
}  # fmt: skip
"""The functions that need brackets, with the least and the most arguments that each takes."""


class Refusal(InkcalcError):
    """Why a line has no answer. `at` is that of the token to blame."""

    def __init__(self, message: str, at: int | None = None) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True)
class Syntax:
    """`kind` is `number`, `letter` or `word` (spelled in `text`), an operator, or a function's name.

    A `chain` of comparisons, a `terms` and a `factors` hold one node for each link, whose kind is its operator.
    """

    kind: str
    at: int
    parts: tuple["Syntax", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Syntax"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def holds(self, *kinds: str) -> bool:
        return any(node.kind in kinds for node in self.walk())

    def letters(self) -> set[str]:
        return {node.text for node in self.walk() if node.is_a_name}

    @property
    def is_a_name(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def signs(self) -> tuple[int, ...]:
        """What ± has to stand for in turn."""
        return (1, -1) if self.holds(r"\pm", r"\mp") else (1,)

    @property
    def sides(self) -> list["Syntax"]:
        """Of a chain."""
        return [link.parts[0] for link in self.parts if link.parts]

    @property
    def is_all_equals(self) -> bool:
        """Of a chain."""
        return all(link.kind in ("=", r"\approx", "?") for link in self.parts[1:])


def joined(kind: str, *links: tuple[str, Syntax]) -> Syntax:
    """A `terms`, `factors` or `chain` from (operator, operand) pairs."""
    return Syntax(kind, links[0][1].at, tuple(Syntax(sign, node.at, (node,)) for sign, node in links))


def numeral(text: str, at: int) -> Syntax:
    return Syntax("number", at, text=text)


@lru_cache(maxsize=1024)
def is_letter(text: str) -> bool:
    return text.startswith(r"\mathrm{") or (text != r"\pi" and len(glyph := glyph_of(text)) == 1 and glyph.isalpha())


def is_digit(text: str) -> bool:
    return len(text) == 1 and "0" <= text <= "9"
