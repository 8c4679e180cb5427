"""One side of a line, with school precedence."""

import math
import re
from collections.abc import Callable, Mapping

from inkcalc.calc.syntax import named, operators
from inkcalc.calc.syntax.cursor import CLOSERS, LETTER, Cursor
from inkcalc.calc.syntax.nodes import (
    ARGUMENT_COUNTS,
    BLANK,
    COMPARISONS,
    FUNCTIONS,
    OVER,
    SIGNS,
    TIMES,
    Refusal,
    Syntax,
    is_digit,
    is_letter,
    joined,
    numeral,
)
from inkcalc.calc.syntax.numerals import STARTS_A_NUMBER, number
from inkcalc.calc.syntax.words import MOD, OF, is_word
from inkcalc.maths.glyphs import ACCENTS, DEGREE, SPACE, glyph_of

_NAMED = {f"\\{name}" for name in (*FUNCTIONS, *ARGUMENT_COUNTS)}
_OPERATORS = (r"\sum", r"\prod", r"\int", r"\lim")
_STARTERS = {*CLOSERS, *_NAMED, *_OPERATORS, r"\frac", r"\sqrt", r"\binom", r"\pi", r"\infty", r"\partial"}
_STARTERS |= {*ACCENTS, r"\angle"}
_ENCLOSED = {"|": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_MOST_SUFFIXES = 10
_X_BETWEEN_NUMBERS = r"(?<=[\d)}%!°])[xX](?=[\d(⁄√π])"
_A_POINT = r"[(\[{❴]-?\d+,\d+[)\]}❵]"


class ExpressionParser:
    """`functions` gives the number of arguments of each that the page defined: 0 for a formula, -1 for a value."""

    def __init__(self, cursor: Cursor, functions: Mapping[str, int]) -> None:
        self.cursor, self.functions = cursor, functions
        self._x_is_a_letter = bool(re.search(LETTER, re.sub(_X_BETWEEN_NUMBERS, "", cursor.shape)))

    def terms(self, goes_on: Callable[[], bool] = lambda: True) -> Syntax:
        cursor, first = self.cursor, self.cursor.index
        links = [Syntax("+", cursor.at, (self.factors(),))]
        while cursor.peek() in SIGNS and goes_on():
            sign_index, sign = cursor.index, cursor.take()
            links.append(Syntax(sign.text, sign.at, (self.factors(),)))
            if links[-1].parts[0].kind == "%" and not any(_is_a_share(link.parts[0]) for link in links[:-1]):
                links = self._with_share(links, first, sign_index)
        return _folded("terms", links)

    def _with_share(self, links: list[Syntax], first: int, sign_index: int) -> list[Syntax]:
        """`50+10%` adds a tenth of 50."""
        cursor, whole, at = self.cursor, _folded("terms", links[:-1]), links[-1].at
        if not cursor.assumes("per cent", usually=True):
            cursor.show_instead(cursor.index - 1, "/100")
            return links
        base = cursor.text_of(first, sign_index)
        cursor.show(sign_index, "", f" of {base}" if whole.kind in ("number", "letter") else f" of ({base})")
        scale = Syntax("terms", at, (Syntax("+", at, (numeral("1", at),)), links[-1]))
        earlier = whole.parts if whole.kind == "factors" else (Syntax("*", whole.at, (whole,)),)
        return [Syntax("+", at, (Syntax("factors", whole.at, (*earlier, Syntax("*", at, (scale,)))),))]

    def factors(self) -> Syntax:
        cursor, first = self.cursor, self.cursor.index
        links = [Syntax("*", cursor.at, (self.signed(),))]
        while True:
            text, at = cursor.peek(), cursor.at
            if text in OVER:
                cursor.take()
                links.append(Syntax("/", at, (self._divisor(text, first, links),)))
            elif cursor.skip(MOD):
                links = [Syntax("*", at, (Syntax("mod", at, (_folded("factors", links), self.signed())),))]
            elif self._takes_times() or self.starts_a_factor():
                links.append(Syntax("*", at, (self.signed(),)))
            else:
                return _folded("factors", links)

    def _takes_times(self) -> bool:
        cursor = self.cursor
        if cursor.open[-1:] == [r"\int"] and cursor.sees(operators.DIFFERENTIAL):
            return False
        if cursor.sees(r"\.[^. ]"):  # a.b, as some countries write it
            return cursor.skip(".")
        return cursor.skip(*TIMES, OF) or self._takes_a_cross()

    def _takes_a_cross(self) -> bool:
        """An x between numbers is ×."""
        cursor = self.cursor
        if not cursor.sees(_X_BETWEEN_NUMBERS):
            return False
        if is_digit(cursor.peek(1)):
            is_cross = cursor.shape.lower().count("x") == len(re.findall(_X_BETWEEN_NUMBERS, cursor.shape))
            is_cross = is_cross or not cursor.assumes("lost power", usually=False)
        else:
            is_cross = not self._x_is_a_letter and cursor.assumes("cross", usually=True)
        if is_cross:
            cursor.take()
            cursor.show_instead(cursor.index - 1, r"\times")
        return is_cross

    def _divisor(self, sign: str, first: int, links: list[Syntax]) -> Syntax:
        """After ÷, a whole slash fraction."""
        cursor, start = self.cursor, self.cursor.index
        divisor = self._monomial(first, sign, links[-1].parts[0])
        if sign == "/" or cursor.peek() != "/":
            return divisor
        if "/" not in cursor.shape[first:start] and not cursor.assumes("slash", usually=True):
            cursor.show(first)
            return divisor
        at = cursor.take().at
        below = self._monomial(start, "/", divisor)
        cursor.show(start)
        return Syntax("frac", at, (divisor, below))

    def _monomial(self, first: int, sign: str, dividend: Syntax) -> Syntax:
        """`6x²÷2x` divides by 2x, but `6÷2(1+2)` and `1/2x` by 2."""
        cursor, start = self.cursor, self.cursor.index
        links = [("*", self.signed())]
        if not self.starts_a_factor() or cursor.sees(_X_BETWEEN_NUMBERS):
            return links[0][1]
        is_a_number = not links[0][1].letters()
        if cursor.peek() in (*_NAMED, *_OPERATORS):
            ends_here = True
        elif sign == "/":
            ends_here = is_a_number and (dividend.kind == "number" or cursor.peek() in CLOSERS)
        else:
            ends_here = is_a_number and cursor.peek() in CLOSERS and not cursor.sees(rf"\([^()]*{LETTER}")
        if not cursor.assumes("divisor", usually=not ends_here):
            cursor.show(first)
            return links[0][1]
        while self.starts_a_factor() and not cursor.sees(r"(?<=\d)[xX]\d"):
            links.append(("*", self.signed()))
        cursor.show(start)
        return joined("factors", *links)

    def starts_a_factor(self) -> bool:
        cursor = self.cursor
        if not cursor.sees(r"(?<=\d) [\d.]"):
            cursor.skip(SPACE)
        text, inside = cursor.peek(), cursor.open[-1] if cursor.open else ""
        if text == inside == "|" or (inside == r"\int" and cursor.sees(operators.DIFFERENTIAL)):
            return False
        return is_digit(text) or is_letter(text) or is_word(text) or text in _STARTERS

    def signed(self, unsigned: Callable[[], Syntax] | None = None) -> Syntax:
        cursor = self.cursor
        with cursor.deeper():
            doubled = cursor.peek() == "+" and cursor.peek(-1) in (*SIGNS, *TIMES, *OVER)
            if cursor.peek() in SIGNS and not doubled:
                sign = cursor.take()
                return Syntax("terms", sign.at, (Syntax(sign.text, sign.at, (self.signed(unsigned),)),))
            if unsigned:
                return unsigned()
            first = cursor.index
            return self.suffixed(self.atom(), first)

    def suffixed(self, node: Syntax, first: int) -> Syntax:
        cursor = self.cursor
        for _ in range(_MOST_SUFFIXES):
            text, at = cursor.peek(), cursor.at
            if node.kind == "group" and (order := operators.primes(cursor)):
                node = Syntax("derivative", at, (node, Syntax("letter", at), numeral(str(order), at)))
            elif node.kind == "number" and self._takes_a_raised_zero(node):
                node = Syntax("°", at, (node,))
            elif not cursor.sees(operators.SIDE) and cursor.skip("^", r"\wedge"):
                node = Syntax("^", at, (node, self._exponent(node, first)))
            elif cursor.skip("!"):
                node = Syntax("!!", at, node.parts) if node.kind == "!" else Syntax("!", at, (node,))
            elif cursor.skip(r"\%", DEGREE):
                if text == r"\%" and is_digit(cursor.peek()):
                    raise Refusal("% means per cent, and needs an operator after it", at)
                if text == DEGREE and cursor.sees(r"[CF]"):
                    raise Refusal("° is for angles; leave out the unit of a temperature", at)
                node = Syntax(glyph_of(text), at, (self._with_minutes(node) if text == DEGREE else node,))
            else:
                return node
        raise Refusal("too many signs in a row", cursor.at)

    def _takes_a_raised_zero(self, base: Syntax) -> bool:
        """With a pen, 30° is hard to tell from 30⁰."""
        cursor = self.cursor
        raised = cursor.sees(r"\^(\{0\}|0(?![\d.,]))" if cursor.in_angle else r"\^\{0\}")
        if not raised or len(base.text) < 2:
            return False
        if not cursor.assumes("raised zero", usually=cursor.in_angle):
            return False
        cursor.index = raised.end()
        cursor.show_instead(raised.start(), DEGREE)
        return True

    def _with_minutes(self, degrees: Syntax) -> Syntax:
        links, at = [("+", degrees)], degrees.at
        for pattern, per_degree in ((r"(\d+)(?:′(?!′)|\^\{′\})", "60"), (r"(\d+)(?:′′|\^\{′′\})", "3600")):
            if part := self.cursor.takes(pattern):
                links.append(("+", Syntax("frac", at, (numeral(part[1], at), numeral(per_degree, at)))))
        return joined("terms", *links) if len(links) > 1 else degrees

    def _exponent(self, base: Syntax, first: int) -> Syntax:
        """Typed without braces, `e^2x` and `8^1/3` may mean more than the first number."""
        cursor, start = self.cursor, self.cursor.index
        if cursor.peek() == "{":
            return self.bracketed()
        is_e = base.text == "e"
        takes_a_letter = (is_e or base.kind == "number") and cursor.sees(rf"-?[\d.]+{LETTER}(?!\d)")
        takes_a_letter = takes_a_letter or (is_e and cursor.sees(r"-?[ik][πxtθ]"))
        takes_a_divisor = cursor.sees(r"-?1/\d")
        exponent = self.signed()
        if takes_a_letter and cursor.peek() != "d" and cursor.assumes("exponent", usually=is_e):
            exponent = joined("factors", ("*", exponent), ("*", self.signed()))
        elif takes_a_divisor and cursor.assumes("exponent", usually=False):
            exponent = Syntax("frac", cursor.take().at, (exponent, self.signed()))
        elif takes_a_letter or takes_a_divisor:
            cursor.brace(start)
            cursor.show(first)
            return exponent
        cursor.brace(start)
        return exponent

    def argument(self, otherwise: Callable[[], Syntax] | None = None) -> Syntax:
        """What LaTeX keeps in braces. One typed without braces is given them."""
        if self.cursor.peek() == "{":
            return self.bracketed()
        first, node = self.cursor.index, self.signed(otherwise or self.atom)
        self.cursor.brace(first)
        return node

    def bracketed(self) -> Syntax:
        opener = self.cursor.tokens[self.cursor.index]
        return Syntax(_ENCLOSED.get(opener.text, "group"), opener.at, self.listed(commas_separate=False))

    def listed(self, commas_separate: bool = True) -> tuple[Syntax, ...]:
        """What stands in the brackets that open here."""
        cursor = self.cursor
        if not commas_separate and (pair := cursor.sees(r"[(\[](-?[1-9]\d*,[1-9]\d*)[)\]]")):
            cursor.notes.append(f"{pair[1]} is read as one number, {pair[1].replace(',', '.')}")
        opener = cursor.take()
        cursor.open.append("list" if commas_separate else opener.text)
        found = [self.terms()]
        while commas_separate and cursor.skip(","):
            cursor.skip(SPACE)
            found.append(self.terms())
        if cursor.peek() != CLOSERS[opener.text]:
            if cursor.peek() in ("", *CLOSERS.values(), *COMPARISONS):
                raise Refusal(f"the bracket {glyph_of(opener.text)} is not closed", opener.at)
            raise cursor.unexpected()
        cursor.open.pop()
        cursor.take()
        return tuple(found)

    def atom(self) -> Syntax:
        cursor = self.cursor
        text, at = cursor.peek(), cursor.at
        if found := named.counting(cursor) or operators.derivative(self):
            return found
        if cursor.sees(STARTS_A_NUMBER):
            return number(cursor, in_a_list=cursor.open[-1:] == ["list"])
        is_short_sum = text == r"\ldots" and "=" in cursor.shape and len(re.findall(r"[\w.]+", cursor.shape)) == 2
        if cursor.takes(r"\?+|□|_+(?![{\w])|\[\]|\(\)") or (is_short_sum and cursor.takes("…+")):
            return Syntax("letter", at, text=BLANK)
        if text in CLOSERS:
            self._refuse_points()
            return operators.between_limits(self, self.bracketed())
        if is_letter(text) or is_word(text) or text in (*ACCENTS, r"\angle"):
            return named.letter_or_call(self)
        if text in _NAMED:
            return named.function(self)
        if text in _OPERATORS:
            return operators.operator(self)
        if cursor.skip(r"\pi", r"\infty"):
            return Syntax(text[1:], at)
        if cursor.skip(r"\frac", r"\binom"):
            parts = (self.argument(self._one_digit), self.argument(self._one_digit))
            return Syntax("frac" if text == r"\frac" else "nCr", at, parts)
        if text == r"\sqrt":
            return self._root()
        raise cursor.unexpected()

    def _refuse_points(self) -> None:
        """`(3,4)` is a decimal only beside other numbers, or under a root."""
        cursor = self.cursor
        if not (point := cursor.sees(_A_POINT)) or cursor.sees(r"(?<=√)|(?<=√\{)"):
            return
        if not re.search(r"\d", re.sub(_A_POINT.replace(",", ",-?"), "", cursor.shape)):
            decimal = point[0][1:-1].replace(",", ".")
            message = f"({point[0][1:-1]}) could be a point or {decimal}; write {decimal} for the number"
            raise Refusal(message, cursor.at)

    def _one_digit(self) -> Syntax:
        """LaTeX's `\\frac12`."""
        cursor = self.cursor
        if cursor.peek(-1) != r"\frac":
            cursor.skip(SPACE)
        return numeral(cursor.peek(), cursor.take().at) if is_digit(cursor.peek()) else self.atom()

    def _root(self) -> Syntax:
        cursor, at = self.cursor, self.cursor.take().at
        index = (self.bracketed(),) if cursor.peek() == "[" else ()
        if cursor.peek() == "{":
            return Syntax("sqrt", at, (self.bracketed(), *index))
        start, is_bracketed = cursor.index, cursor.peek() == "("
        inside = self.signed(self.atom)
        is_before_a_letter = inside.kind == "number" and cursor.sees(rf"(?![dxX]\w|i){LETTER}")
        # A typed √ has no bar to show where it ends. The word sqrt ends with its bracket, as in any program.
        is_a_call = is_bracketed and cursor.tokens[start].at - at >= len("sqrt") and not index
        if cursor.peek() == "^" and not is_a_call and cursor.assumes("power in a root", usually=True):
            inside = self.suffixed(inside, start)
        elif is_before_a_letter and cursor.assumes("letter in a root", usually=False):
            inside = joined("factors", ("*", inside), ("*", self.signed()))
        elif _is_a_square_over_a_square(inside, cursor) and cursor.assumes("divisor in a root", usually=False):
            inside = Syntax("frac", cursor.take().at, (inside, self.signed()))
        cursor.brace(start)
        return Syntax("sqrt", at, (inside, *index))


def _folded(kind: str, links: list[Syntax]) -> Syntax:
    return links[0].parts[0] if len(links) == 1 else Syntax(kind, links[0].at, tuple(links))


def _is_a_square_over_a_square(above: Syntax, cursor: Cursor) -> bool:
    """`√9/16` may be 3/4. No one takes `√3/2` for the root of a fraction."""
    below = cursor.sees(r"/(\d+)")
    texts = (above.text, below[1] if below else "")
    return all(text.isdigit() and math.isqrt(int(text)) ** 2 == int(text) for text in texts)


def _is_a_share(node: Syntax) -> bool:
    return node.kind == "%" or (node.kind in ("terms", "group") and node.holds("%"))
