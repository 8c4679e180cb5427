"""A place in a line's tokens, and a record of what the parser assumed on its way there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from inkcalc import limits
from inkcalc.calc.syntax.nodes import ARGUMENT_COUNTS, COMPARISONS, FUNCTIONS, OVER, SIGNS, TIMES, Refusal, is_letter
from inkcalc.maths import notation
from inkcalc.maths.glyphs import SPACE, glyph_of
from inkcalc.maths.tree import Token

LETTER = r"[^\W\d_π]"
"""Matches a letter in `Cursor.shape`."""
CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", "|": "|", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}

_SHAPES = {r"\frac": "⁄", r"\dot": "˙", r"\overline": "‾", r"\hat": "⌃", r"\tilde": "˜", r"\{": "❴", r"\}": "❵"}
_LATEX_NAMES = "sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln lg exp gcd min max"
_UPRIGHT = {f"\\{n}": rf"\mathrm{{{n}}}" for n in (*FUNCTIONS, *ARGUMENT_COUNTS) if n not in _LATEX_NAMES.split()}
_UPRIGHT[r"\total"] = r"\mathrm{sum}"


class Cursor:
    """`other_habit` is the one habit, if any, that is to be read against its default."""

    def __init__(self, tokens: list[Token], other_habit: str | None) -> None:
        self.tokens, self.index = tokens, 0
        self.shape = "".join(_shape_of(token.text) for token in tokens)
        """A character for each token, for regular expressions to look ahead in: ⁄ is a fraction bar, ¤ any name."""
        self.open: list[str] = []
        """The brackets and integrals that are waiting for their end."""
        self.in_angle = False
        self.habits: list[str] = []
        self.notes: list[str] = []
        self._remark: list[Token] = []
        self._other_habit, self._depth = other_habit, 0
        self._before = defaultdict[int, list[str]](list)
        self._after = defaultdict[int, list[str]](list)
        """By token, the braces that LaTeX needs, and whatever else shows an assumption."""
        self._hidden: set[int] = set()

    def peek(self, ahead: int = 0) -> str:
        index = self.index + ahead
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    @property
    def at(self) -> int:
        return self.tokens[min(self.index, len(self.tokens) - 1)].at if self.tokens else 0

    def take(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def skip(self, *texts: str) -> bool:
        """Take the next token if it is one of these."""
        if self.peek() not in texts:
            return False
        self.index += 1
        return True

    def sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.shape, self.index)

    def takes(self, pattern: str) -> re.Match[str] | None:
        if match := self.sees(pattern):
            self.index = match.end()
        return match

    def set_aside(self, start: int) -> None:
        """The tokens from there on are a remark, to be shown but not read."""
        self.tokens, self.shape, self._remark = self.tokens[:start], self.shape[:start], self.tokens[start:]

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.EXPRESSION_NESTING:
            raise Refusal(f"nested more than {limits.EXPRESSION_NESTING} deep", self.at)
        yield
        self._depth -= 1

    def assumes(self, habit: str, usually: bool) -> bool:
        """Decide something that people write in more than one way."""
        if habit not in self.habits:
            self.habits.append(habit)
        return usually != (habit == self._other_habit)

    def brace(self, first: int, script: str = "") -> None:
        """Give braces to what was read since `first`, as LaTeX needs them, and the `script` mark if it lacks one."""
        self.show(first, "{", "}")
        self._before[first].insert(0, script)

    def show(self, first: int, before: str = "(", after: str = ")") -> None:
        """Show an assumption by writing round what was read since `first`."""
        self._before[first].insert(0, before)
        self._after[self.index - 1].append(after)

    def show_instead(self, first: int, text: str) -> None:
        self._hidden.update(range(first, self.index))
        self.show(first, "", text)

    def show_after_the_next(self, text: str) -> None:
        self._after[self.index].append(text)

    def text_of(self, first: int, end: int) -> str:
        return notation.text(self.tidied(first, end))

    def tidied(self, first: int = 0, end: int | None = None, explicit: bool = False) -> list[Token]:
        """As well-formed LaTeX; if `explicit`, with all that was assumed."""
        found = []
        for index, token in enumerate(self.tokens[first:end], first):
            before, after = self._before.get(index, []), self._after.get(index, [])
            if not explicit:
                before, after = [text for text in before if text in "{_^"], [text for text in after if text == "}"]
            own = "" if explicit and index in self._hidden else upright(token.text)
            found += [Token(text, token.at) for text in (*before, own, *after) if text]
        return found if explicit or end is not None else found + self._remark

    def unexpected(self) -> Refusal:
        text, before = self.peek(), self.peek(-1)
        if before == "{" and self.peek(-2) == "^":
            before = "^"
        shown = glyph_of(text).strip()
        if text == SPACE:
            return Refusal("an operator is missing between two numbers", self.at)
        if text == r"\ldots":
            return Refusal("… cannot be filled in; write out every term, or use ∑", self.at)
        if text == "," and self.open:
            return Refusal("points and lists cannot be worked out", self.at)
        if text in CLOSERS.values() and not self.open:
            return Refusal(f"the bracket {shown} was never opened", self.at)
        if before and (not text or text in CLOSERS.values()):
            return Refusal(f"something is missing after {glyph_of(before).strip()}", self.tokens[self.index - 1].at)
        if text in (*SIGNS, *TIMES, *OVER, *COMPARISONS, "^"):
            return Refusal(f"the sign {shown} needs a number before it", self.at)
        return Refusal(f"{shown} does not belong here" if text else "there is nothing to work out", self.at)


def upright(text: str) -> str:
    """A token as valid LaTeX, which has no command for some functions: `\\lcm` is `\\mathrm{lcm}`."""
    return _UPRIGHT.get(text, text)


@lru_cache(maxsize=1024)
def _shape_of(text: str) -> str:
    glyph = _SHAPES.get(text) or glyph_of(text)
    if len(glyph) == 1:
        return glyph
    return "ª" if is_letter(text) else "¤"
