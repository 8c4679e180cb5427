"""Derivatives, integrals, sums and limits. The parts of each are its body, its letter, and its order or limits."""

import re
from typing import TYPE_CHECKING

from inkcalc.calc.syntax.cursor import LETTER, Cursor
from inkcalc.calc.syntax.nodes import Refusal, Syntax, joined, numeral
from inkcalc.maths.glyphs import SPACE

if TYPE_CHECKING:
    from inkcalc.calc.syntax.expressions import ExpressionParser

DIFFERENTIAL = rf"[·*]?d{LETTER}"
SIDE = r"\^[{(][-+][})]|\^?[-+](?=[})])|(?<=→\d)\^[-+]"
"""The mark on the 0 of x→0⁺."""

_ORDER = r"(?:\^(?P<brace>\{)?(?P<order>\d)(?(brace)\}) ?)?"
_BY = rf"[d∂](?P<by>{LETTER})(?:\^\{{\d\}}|\^\d)?"
_OF = rf"(?P<of>{LETTER})?"
_DERIVATIVES = (rf"⁄\{{[d∂]{_ORDER}{_OF}\}}\{{{_BY}\}}", rf"[d∂]{_ORDER}{_OF}/(?:\((?=[d∂]\w[^()]*\)))?{_BY}")
_IN_BRACKETS = rf"\([d∂]{_ORDER}{_OF}/{_BY}\)"
_WITH_A_BODY = (rf"⁄\{{[d∂]{_ORDER}(?=.+?\}}\{{{_BY}\}})", rf"[d∂]{_ORDER}(?=\((?:[^()]|\([^()]*\))*\)/{_BY})")


def primes(cursor: Cursor, is_function: bool = False) -> int:
    """How many times what was just read is differentiated: `f''`, and for a function `f^{(4)}`."""
    if marks := cursor.takes(r"′+|\^\{′+\}|\^′"):
        return marks[0].count("′")
    order = cursor.takes(r"\^\{\((\d)\)\}") if is_function else None
    return int(order[1]) if order else 0


def derivative(grammar: "ExpressionParser") -> Syntax | None:
    """`d/dx`, `dy/dx` and `d(x²)/dx`, with a slash or a bar, of any order."""
    cursor, at = grammar.cursor, grammar.cursor.at
    if not cursor.sees(r"(⁄\{|\()?[d∂]"):
        return None
    if match := cursor.takes(_DERIVATIVES[0]) or cursor.takes(_DERIVATIVES[1]) or cursor.takes(_IN_BRACKETS):
        if "/(" in match[0]:
            cursor.skip(")")
        by = _letter_at(cursor, match.start("by"))
        if match["of"]:
            body = Syntax("dependent", at, text=_letter_at(cursor, match.start("of")).text)
        else:
            body = _body(grammar, by, ends_with_its_bracket=True)
    elif match := cursor.takes(_WITH_A_BODY[0]) or cursor.takes(_WITH_A_BODY[1]):
        cursor.open.append("{")
        by, body = _letter_at(cursor, match.start("by")), grammar.factors() if "⁄" in match[0] else grammar.bracketed()
        cursor.open.pop()
        if not cursor.takes(rf"\}}\{{{_BY}\}}" if "⁄" in match[0] else f"/{_BY}"):
            raise cursor.unexpected()
    else:
        return None
    return Syntax("derivative", at, (body, by, numeral(match["order"] or "1", at)))


def operator(grammar: "ExpressionParser") -> Syntax:
    token = grammar.cursor.take()
    if token.text == r"\int":
        return _integral(grammar, token.at)
    if token.text == r"\lim":
        return _limit(grammar, token.at)
    return _series(grammar, token.text[1:], token.at)


def scripts(grammar: "ExpressionParser") -> dict[str, Syntax]:
    cursor = grammar.cursor
    found: dict[str, Syntax] = {}
    while cursor.peek() in ("_", "^") and cursor.peek() not in found:
        mark = cursor.take().text
        found[mark] = grammar.argument(lambda: _script(grammar))
        cursor.skip(SPACE)
    return found


def between_limits(grammar: "ExpressionParser", bracket: Syntax) -> Syntax:
    """`[x²]_0^3`, as a definite integral is worked by hand."""
    cursor, at = grammar.cursor, grammar.cursor.at
    if cursor.peek(-1) != "]" or not cursor.sees(r"_|\^(\{[^{}]*\}|\w+)_"):
        return bracket
    ends = scripts(grammar)
    if len(ends) != 2:
        raise Refusal("[ ] needs both limits or neither", at)
    return Syntax("between", at, (bracket, Syntax("letter", at), ends["_"], ends["^"]))


def _script(grammar: "ExpressionParser") -> Syntax:
    """A lone letter takes no subscript or argument here: the a of `∫_a^b(x+1)dx`."""
    cursor = grammar.cursor
    if cursor.takes(LETTER):
        return _letter_at(cursor, cursor.index - 1)
    return grammar.atom()


def _letter_at(cursor: Cursor, index: int) -> Syntax:
    return Syntax("letter", cursor.tokens[index].at, text=cursor.tokens[index].text)


def _body(grammar: "ExpressionParser", letter: Syntax, ends_with_its_bracket: bool = False) -> Syntax:
    """The next product. `d/dx x²+3x` goes on over terms that have the letter, though books would not."""
    cursor, first = grammar.cursor, grammar.cursor.index
    cursor.skip(SPACE)
    if ends_with_its_bracket and cursor.sees(r"[(\[]"):
        return grammar.factors()

    def goes_on() -> bool:
        rest = re.split(r"[=≈∫∑∏]|[d∂]/|⁄\{[d∂]|¤_\{\w→", cursor.shape[cursor.index :])[0]
        if len(rest) == 1 or (ends_with_its_bracket and len(rest) < len(cursor.shape[cursor.index :].split("=")[0])):
            return False
        has_the_letter = any(token.text == letter.text for token in cursor.tokens[cursor.index :][: len(rest)])
        has_gone_on = bool(re.search(r"\w[-+]", cursor.shape[first : cursor.index])) and "reach" in cursor.habits
        return cursor.assumes("reach", usually=has_the_letter or has_gone_on)

    body = grammar.terms(goes_on)
    cursor.show(first)
    return body


def _integral(grammar: "ExpressionParser", at: int) -> Syntax:
    cursor, ends = grammar.cursor, scripts(grammar)
    one = numeral("1", at)
    cursor.open.append(r"\int")
    if over := cursor.takes(rf"⁄\{{(?=[^{{}}]*d({LETTER})\}}\{{)"):  # ∫ dx/x, with the dx over the bar
        above = one if cursor.sees(DIFFERENTIAL) else grammar.terms()
        cursor.takes(rf"{DIFFERENTIAL}\}}")
        body, letter = Syntax("frac", at, (above, grammar.argument())), _letter_at(cursor, over.start(1))
    else:
        body = one if cursor.sees(DIFFERENTIAL) else grammar.terms()
        if not cursor.takes(DIFFERENTIAL):
            raise Refusal("∫ needs an ending such as dx", at)
        letter = _letter_at(cursor, cursor.index - 1)
        if body is one and cursor.skip("/"):
            body = joined("factors", ("*", one), ("/", grammar.factors()))
    cursor.open.pop()
    if len(ends) == 1:
        raise Refusal("∫ needs both limits or neither", at)
    return Syntax("int", at, (body, letter, *(ends[mark] for mark in "_^" if ends)))


def _limit(grammar: "ExpressionParser", at: int) -> Syntax:
    """The node's text is the side that the letter comes from, if only one."""
    cursor = grammar.cursor
    if not (start := cursor.takes(rf"_?([{{(]?)({LETTER})→")):
        raise Refusal("lim needs x→0 or the like", at)
    letter = _letter_at(cursor, start.start(2))
    cursor.open.append("{")
    target = grammar.terms(lambda: not cursor.sees(SIDE)) if start[1] else grammar.signed(lambda: _script(grammar))
    cursor.open.pop()
    side = cursor.takes(SIDE)
    if start[1] and not cursor.skip("}" if start[1] == "{" else ")"):
        raise cursor.unexpected()
    cursor.skip(SPACE)
    return Syntax("lim", at, (_body(grammar, letter), letter, target), side[0].strip("^{}()") if side else "")


def _series(grammar: "ExpressionParser", name: str, at: int) -> Syntax:
    cursor = grammar.cursor
    refusal = Refusal(f"{'∑' if name == 'sum' else '∏'} needs limits such as k=1 and 10", at)
    end = grammar.argument(lambda: _script(grammar)) if cursor.skip("^") else None
    if not (start := cursor.takes(rf"_[{{(]({LETTER})=")):
        raise refusal
    cursor.open.append("{")
    begin = grammar.terms()
    cursor.open.pop()
    if not cursor.skip("}", ")"):
        raise cursor.unexpected()
    if not (end := end or scripts(grammar).get("^")):
        raise refusal
    letter = _letter_at(cursor, start.start(1))
    return Syntax(name, at, (_body(grammar, letter), letter, begin, end))
