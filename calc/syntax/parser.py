"""From tokens to a syntax tree, with school precedence. Read and typed input both come through here."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.maths.glyphs import DEGREE, glyph_of
from inkcalc.maths.tree import Token

FUNCTIONS = ("arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "sin", "cos", "tan", "cot", "log", "ln", "lg", "exp")
COMPARISONS = ("=", "<", ">", r"\leq", r"\geq", r"\neq")
RELATIONS = COMPARISONS
SIGNS = ("+", "-", r"\pm")
TIMES = (r"\times", r"\cdot", "*")
OVER = (r"\div", "/", ":")

_WORDS = {word: word for word in (*FUNCTIONS, "sqrt", "abs", "sum", "int", "lim", "infty", "pi")}
_WORDS |= {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "inf": "infty"}
_WORD = re.compile("|".join(sorted(_WORDS, key=len, reverse=True)), re.IGNORECASE | re.ASCII)
_CLOSERS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", "|": "|"}
_STARTERS = {*_CLOSERS, ".", r"\frac", *(f"\\{word}" for word in _WORDS.values())}
_AS_LATEX = {r"\abs": r"\mathrm{abs}"}
_EXPONENT = re.compile(r"[eE][-+]?\d+")


class Refusal(InkcalcError):
    """Why a line has no answer. `at` is that of the token to blame."""

    def __init__(self, message: str, at: int | None = None) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True)
class Node:
    """`kind` is `number` or `letter` (spelled in `text`), an operator, or a function's name.

    A `chain` of relations, a `terms` and a `factors` hold one node for each link, whose kind is its operator.
    """

    kind: str
    at: int
    parts: tuple["Node", ...] = ()
    text: str = ""


def parse(tokens: Sequence[Token]) -> tuple[Node, list[Token]]:
    """The line's `chain`, and its tokens as well-formed LaTeX: `2^10` becomes `2^{10}`. Raises `Refusal`."""
    if len(tokens) > limits.EXPRESSION_TOKENS:
        raise Refusal(f"longer than {limits.EXPRESSION_TOKENS:,} symbols")
    parser = _Parser(_with_words(tokens))
    return parser.line(), parser.tidied()


@lru_cache(maxsize=1024)
def is_letter(text: str) -> bool:
    return text.startswith(r"\mathrm") or (text != r"\pi" and len(glyph := glyph_of(text)) == 1 and glyph.isalpha())


def _with_words(tokens: Sequence[Token]) -> list[Token]:
    """Letters that spell a function become its token."""
    spelled = "".join(token.text if len(token.text) == 1 else "?" for token in tokens)
    joined, end = [], 0
    for match in _WORD.finditer(spelled):
        joined += [*tokens[end : match.start()], Token("\\" + _WORDS[match[0].lower()], tokens[match.start()].at)]
        end = match.end()
    return [*joined, *tokens[end:]]


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens, self._next, self._depth = tokens, 0, 0
        self._open: list[str] = []
        """The brackets and integrals that are waiting for their end."""
        self._opens, self._closes = Counter[int](), Counter[int]()

    def tidied(self) -> list[Token]:
        return [
            Token(text, token.at)
            for index, token in enumerate(self._tokens)
            for text in (*"{" * self._opens[index], _AS_LATEX.get(token.text, token.text), *"}" * self._closes[index])
        ]

    def line(self) -> Node:
        links = [Node("", self._at(), (self._terms(),))]
        while self._peek() in COMPARISONS:
            token = self._take()
            if token.text == "=" and self._peek() in ("", "?"):
                self._next += self._peek() == "?"
                links.append(Node("?", token.at))
                break
            links.append(Node(token.text, token.at, (self._terms(),)))
        if self._peek():
            raise self._unexpected()
        return Node("chain", links[0].at, tuple(links))

    def _peek(self, ahead: int = 0) -> str:
        index = self._next + ahead
        return self._tokens[index].text if 0 <= index < len(self._tokens) else ""

    def _at(self) -> int:
        return self._tokens[min(self._next, len(self._tokens) - 1)].at if self._tokens else 0

    def _take(self) -> Token:
        self._next += 1
        return self._tokens[self._next - 1]

    def _unexpected(self) -> Refusal:
        text, before = self._peek(), self._peek(-1)
        shown, operators = glyph_of(text), (*SIGNS, *TIMES, *OVER, *COMPARISONS, "^")
        if text == r"\ ":
            return Refusal("an operator is missing between two numbers", self._at())
        if text in _CLOSERS.values() and not self._open:
            return Refusal(f"the bracket {shown} was never opened", self._at())
        if before and (not text or text in _CLOSERS.values()):
            return Refusal(f"something is missing after {glyph_of(before)}", self._tokens[self._next - 1].at)
        if text in operators:
            return Refusal(f"the sign {shown} needs a number before it", self._at())
        return Refusal(f"{shown} does not belong here" if text else "there is nothing to work out", self._at())

    def _terms(self) -> Node:
        links = [Node("+", self._at(), (self._factors(),))]
        while self._peek() in SIGNS:
            token = self._take()
            links.append(Node(token.text, token.at, (self._factors(),)))
        return links[0].parts[0] if len(links) == 1 else Node("terms", links[0].at, tuple(links))

    def _factors(self, tight: bool = False) -> Node:
        """`tight` takes only implied products, up to the next function: the argument in `sin 2x cos x`."""
        links = [Node("*", self._at(), (self._signed(),))]
        while True:
            text, at = self._peek(), self._at()
            crossed = text in ("x", "X") and self._peek(-1).isdigit() and self._peek(1).isdigit()
            crossed |= text == "." and self._peek(1) != "." and bool(self._peek(1))  # a.b, as some countries write it
            angle = text == "/" and self._peek(-1) == r"\pi"
            if (angle or not tight) and (text in TIMES + OVER or crossed):
                self._take()
                links.append(Node("/" if text in OVER else "*", at, (self._signed(),)))
            elif self._starts_a_factor() and not (tight and text[1:] in FUNCTIONS):
                links.append(Node("*", at, (self._signed(),)))
            else:
                return links[0].parts[0] if len(links) == 1 else Node("factors", links[0].at, tuple(links))

    def _starts_a_factor(self) -> bool:
        text, inside = self._peek(), self._open[-1] if self._open else ""
        if text == inside == "|" or (inside == r"\int" and text == "d" and is_letter(self._peek(1))):
            return False
        return text.isdigit() or is_letter(text) or (text in _STARTERS and text != ".")

    def _signed(self) -> Node:
        self._depth += 1
        if self._depth > limits.EXPRESSION_NESTING:
            raise Refusal(f"nested more than {limits.EXPRESSION_NESTING} deep", self._at())
        if self._peek() in SIGNS and not (self._peek() == "+" and self._peek(-1) in (*SIGNS, *TIMES, *OVER)):
            token = self._take()
            node = Node("terms", token.at, (Node(token.text, token.at, (self._signed(),)),))
        else:
            node = self._suffixed(self._atom())
        self._depth -= 1
        return node

    def _suffixed(self, node: Node) -> Node:
        for _ in range(limits.EXPRESSION_NESTING // 6):
            text, at = self._peek(), self._at()
            if text in ("^", r"\wedge"):
                self._take()
                node = Node("^", at, (node, self._braced(self._signed)))
            elif text in ("!", r"\%", DEGREE):
                self._take()
                if text == r"\%" and _is_digit(self._peek()):
                    raise Refusal("% means per cent, and needs an operator after it", at)
                double = text == "!" and node.kind == "!"
                node = Node("!!", at, node.parts) if double else Node(glyph_of(text), at, (node,))
            else:
                return node
        raise Refusal("too many signs in a row", self._at())

    def _braced(self, otherwise: Callable[[], Node]) -> Node:
        """An argument. One typed without braces is given them."""
        if self._peek() == "{":
            return self._bracketed()
        first, node = self._next, otherwise()
        self._opens[first] += 1
        self._closes[self._next - 1] += 1
        return node

    def _bracketed(self) -> Node:
        opener = self._take()
        self._open.append(opener.text)
        inner = self._terms()
        if self._peek() != _CLOSERS[opener.text]:
            if self._peek() in ("", *_CLOSERS.values(), *COMPARISONS):
                raise Refusal(f"the bracket {glyph_of(opener.text)} is not closed", opener.at)
            raise self._unexpected()
        self._open.pop()
        self._take()
        return Node("abs" if opener.text == "|" else "group", opener.at, (inner,))

    def _atom(self) -> Node:
        text, at = self._peek(), self._at()
        if _is_digit(text) or (text == "." and _is_digit(self._peek(1))):
            return self._number()
        if text in _CLOSERS:
            return self._bracketed()
        if is_letter(text):
            letter = self._letter()
            called = letter.text in ("f", "g", "h") and self._peek() == "("
            return Node("call", at, (self._bracketed(),), letter.text) if called else letter
        if text not in _STARTERS or text == ".":
            raise self._unexpected()
        name = self._take().text[1:]
        if name in ("pi", "infty"):
            return Node(name, at)
        if name == "frac":
            return self._fraction(at)
        if name == "sqrt":
            index = (self._bracketed(),) if self._peek() == "[" else ()
            return Node(name, at, (self._braced(self._atom_below), *index))
        if name in ("sum", "int", "lim"):
            return self._operator(name, at)
        scripts = self._scripts()
        argument = self._bracketed() if self._peek() in ("(", "[", "{") else self._factors(tight=True)
        if "_" in scripts and name != "log":
            raise Refusal(f"{name} takes no base", at)
        node = Node(name, at, (argument, *[scripts[mark] for mark in "_" if mark in scripts]))
        return Node("raised", at, (node, scripts["^"])) if "^" in scripts else node

    def _atom_below(self) -> Node:
        """An atom, counted towards the nesting limit."""
        self._depth += 1
        if self._depth > limits.EXPRESSION_NESTING:
            raise Refusal(f"nested more than {limits.EXPRESSION_NESTING} deep", self._at())
        node = self._atom()
        self._depth -= 1
        return node

    def _number(self) -> Node:
        at, text = self._at(), ""
        while _is_digit(self._peek()) or (self._peek() in (".", ",") and _is_digit(self._peek(1))):
            text += self._take().text
        self._next += self._peek() == "." and "." not in text
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise Refusal(
                f"{text} could be {text.replace(',', '')} or {text.replace(',', '.')}; write one of those", at
            )
        if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+|,\d{3})", text):
            text = text.replace(",", "")
        elif re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+|\.\d{3})", text):
            text = text.replace(".", "")
        if not re.fullmatch(r"\d*[.,]?\d+", text):
            raise Refusal(f"{text} has more than one decimal point", at)
        number = Node("number", at, text=text.replace(",", "."))
        if _EXPONENT.fullmatch(self._peek()):
            power = Node("^", at, (Node("number", at, text="10"), Node("number", at, text=self._take().text[1:])))
            return Node("factors", at, (Node("*", at, (number,)), Node("*", at, (power,))))
        ahead = "".join(token.text for token in self._tokens[self._next : self._next + 16])
        if text.isdigit() and (mixed := re.match(r"\\frac\{(\d+)\}\{(\d+)\}|\{(\d+)/(\d+)\}", ahead, re.ASCII)):
            above, below = (int(part) for part in mixed.groups() if part)
            if above < below and self._peek(-len(text) - 1) != "^":
                return Node("terms", at, (Node("+", at, (number,)), Node("+", at, (self._atom(),))))
        return number

    def _letter(self) -> Node:
        token = self._take()
        name = token.text
        if self._peek() == "_":
            self._take()
            first = self._next
            self._braced(self._atom_below)
            name += "_{" + "".join(t.text for t in self._tokens[first : self._next] if t.text not in "{}") + "}"
        return Node("letter", token.at, text=name)

    def _fraction(self, at: int) -> Node:
        def digit() -> Node:
            return Node("number", at, text=self._take().text) if _is_digit(self._peek()) else self._atom_below()

        if [self._peek(ahead) for ahead in (0, 1, 2, 3, 4, 6)] == list("{d}{d}") and is_letter(self._peek(5)):
            letter = Node("letter", at, text=self._peek(5))
            self._next += 7
            return Node("derivative", at, (self._factors(), letter))
        return Node("frac", at, (self._braced(digit), self._braced(digit)))

    def _scripts(self) -> dict[str, Node]:
        scripts: dict[str, Node] = {}
        while self._peek() in ("_", "^") and self._peek() not in scripts:
            mark = self._take().text
            scripts[mark] = self._braced(self._atom_below)
            self._next += self._peek() == r"\ "
        return scripts

    def _operator(self, name: str, at: int) -> Node:
        """The parts are the body, the letter, and whatever limits there are."""
        if name == "int":
            ends = self._scripts()
            self._open.append(r"\int")
            bare = self._peek() == "d" and is_letter(self._peek(1))
            body = Node("number", at, text="1") if bare else self._terms()
            self._open.pop()
            if self._peek() != "d" or not is_letter(self._peek(1)) or len(ends) == 1:
                raise Refusal("∫ needs both limits or neither, and an ending such as dx", at)
            self._take()
            return Node(name, at, (body, self._letter(), *(ends[mark] for mark in "_^" if ends)))
        link, example = (
            ("=", "∑ needs limits such as k=1 and 10")
            if name == "sum"
            else (r"\rightarrow", "lim needs x→0 or the like")
        )
        if [self._peek(), self._peek(1), self._peek(3)] != ["_", "{", link] or not is_letter(self._peek(2)):
            raise Refusal(example, at)
        self._next += 2
        letter = self._letter()
        self._take()
        self._open.append("{")
        start = self._terms()
        self._open.pop()
        if self._peek() != "}":
            raise self._unexpected()
        self._take()
        ends = self._scripts()
        if list(ends) != ["^"] * (name == "sum"):
            raise Refusal(example, at)
        return Node(name, at, (self._factors(), letter, start, *ends.values()))


def _is_digit(text: str) -> bool:
    return len(text) == 1 and "0" <= text <= "9"
