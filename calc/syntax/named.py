"""Letters and words, the functions that a page defines, and those that have a name of their own."""

import re
from typing import TYPE_CHECKING

from inkcalc.calc.syntax import operators
from inkcalc.calc.syntax.cursor import LETTER, Cursor
from inkcalc.calc.syntax.nodes import (
    ARGUMENT_COUNTS,
    FUNCTIONS,
    INVERTIBLE,
    MANY,
    TRIGONOMETRY,
    Refusal,
    Syntax,
    is_digit,
    joined,
    numeral,
)
from inkcalc.calc.syntax.words import PREFIXES, is_word
from inkcalc.maths.glyphs import ACCENTS, DEGREE, SPACE, glyph_of
from inkcalc.maths.tree import Token, latex

if TYPE_CHECKING:
    from inkcalc.calc.syntax.expressions import ExpressionParser

USUAL_FUNCTIONS = ("f", "g", "h", r"\Gamma", r"\zeta", r"\delta", r"\phi", r"\Phi", r"\psi", r"\Psi")
"""Before a bracket these are never a factor."""

_COUNTING = (
    r"(?<![\^_])(?P<n>\d+|n) ?(?P<how>[CP])(?P<r>\d+)(?![.,]?\d)",
    r"(?P<n>\d+)(?P<how>[CP])_\{(?P<r>\d+)\}",
    r"[\^_]\{?(?P<n>\d+|n)\}? ?(?P<how>[CP])_(?:\{(?P<r>\d+)\}|(?P<bare>\d+))",
    r"(?P<how>[CP])\((?P<n>\d+), ?(?P<r>\d+)\)",
    r"(?P<how>[CP])(?:_\{?(?P<n>\d+)\}?\^|\^\{?(?P<m>\d+)\}?_)(?:\{(?P<r>\d+)\}|(?P<bare>\d+))",
)
_CALCULUS = r"∫|′|d/d|⁄\{d\w?\}|\+C$"
"""Where many books write log for ln."""
_MINUS_ONE = r"\^(?:\{-1\}|\(-1\)|-1(?=\())"


def counting(cursor: Cursor) -> Syntax | None:
    """`5C2`, `⁵C₂`, `C(5,2)` and `C_5^2`, and the same with P."""
    if not re.search("[CPcp]", cursor.shape):
        return None
    at = cursor.at
    # A handwritten C is hard to tell from c.
    small = cursor.sees(r"(?<![\^_])(\d+)([cp])(\d+)(?![.,]?\d)")
    if small and int(small[1]) >= int(small[3]) and cursor.shape.count(small[2]) == 1:
        cursor.index = small.end()
        cursor.notes.append(f"{small[0]} is read as {small[0].upper()}")
        return Syntax(f"n{small[2].upper()}r", at, (numeral(small[1], at), numeral(small[3], at)))
    for pattern in _COUNTING:
        if match := cursor.takes(pattern):
            found = match.groupdict()
            numbers = [text for name in ("n", "m", "r", "bare") if (text := found.get(name))]
            if match[0][:2] in ("C_", "C^", "P_", "P^"):  # countries differ on which number is raised
                numbers.sort(key=int, reverse=True)
            if "(" in match[0] and int(numbers[0]) < int(numbers[1]):
                raise Refusal("points and lists cannot be worked out", at)
            parts = (numeral(text, at) if text.isdigit() else Syntax("letter", at, text=text) for text in numbers)
            return Syntax(f"n{match['how']}r", at, tuple(parts))
    return None


def letter(grammar: "ExpressionParser") -> Syntax:
    cursor, token = grammar.cursor, grammar.cursor.take()
    if is_word(token.text):
        return Syntax("word", token.at, text=glyph_of(token.text))
    name = _whole_name(cursor, token)
    if cursor.peek() == "_":
        cursor.take()
        first = cursor.index
        if not cursor.takes(r"\{[^{}]+\}"):
            if not cursor.takes(r"\d+|[\w¤]|\([^()]+\)"):
                raise cursor.unexpected()
            cursor.brace(first)
        name += "_{" + "".join(t.text for t in cursor.tokens[first : cursor.index] if t.text not in "{}()") + "}"
    return Syntax("letter", token.at, text=name)


def _whole_name(cursor: Cursor, token: Token) -> str:
    """The LaTeX of the name that starts with the token just taken. x̄, ∠ABC and Δx are each one name."""
    first = cursor.index - 1
    if token.text == r"\dot":
        raise Refusal("a dot over a symbol is worked out only in a repeating decimal; write dx/dt", token.at)
    if token.text in ACCENTS:
        accented = cursor.takes(rf"\{{({LETTER})\}}|({LETTER})")
        if not accented:
            raise Refusal("an accent is worked out only over one letter, or in a repeating decimal", token.at)
        if token.text == r"\hat" and accented[0].strip("{}") in "ijk":
            raise Refusal("vectors cannot be worked out (a hat over i, j or k)", token.at)
        if accented[2]:
            cursor.brace(first + 1)
        return f"{token.text}{{{cursor.tokens[accented.start(accented.lastindex or 0)].text}}}"
    if token.text == r"\angle" and not cursor.takes(rf"[A-Z]{{3}}|\d(?!\d)|{LETTER}"):
        raise Refusal("∠ needs the name of an angle after it", token.at)
    if token.text in PREFIXES and token.text != r"\angle":
        cursor.takes(r"[A-Z]{3}|[a-zA-Zθ]")
    return latex(cursor.tokens[first : cursor.index])


def letter_or_call(grammar: "ExpressionParser") -> Syntax:
    """A `call` holds its arguments. It stands in a `prime` or an `inverse` for `f'(2)` and `f⁻¹(2)`."""
    cursor, first = grammar.cursor, grammar.cursor.index
    node = letter(grammar)
    name, at, count = node.text, node.at, grammar.functions.get(node.text)
    is_function = name in USUAL_FUNCTIONS if count is None else count > 0
    if order := operators.primes(cursor, is_function):
        arguments = grammar.listed(commas_separate=False) if cursor.peek() == "(" else ()
        return Syntax("prime", at, (Syntax("call", at, arguments, name), numeral(str(order), at)))
    if is_function and cursor.takes(rf"{_MINUS_ONE}(?=\()"):
        if cursor.peek(-1) == "1":
            cursor.brace(cursor.index - len("-1"))
        return Syntax("inverse", at, (Syntax("call", at, grammar.listed(commas_separate=False), name),))
    if is_function and count and cursor.sees(r"\^\{?\d\}?\("):
        raise Refusal(f"a power on {name} could mean {name}(x)·{name}(x) or {name}({name}(x)); write one of those", at)
    if count is None and name in ("g", "h") and re.search(rf"(?:{LETTER}|[\d)}}=]){name}\([^()]*[-+]", cursor.shape):
        is_function = False  # the height in A=h(a+b)/2
    if cursor.peek() == "(" and (is_function or (count == 0 and cursor.sees(rf"\((-?[\d.]+|{LETTER})\)"))):
        return Syntax("call", at, grammar.listed(commas_separate=count != 1), name)
    if node.kind == "word" and cursor.peek() == "(" and count is None:
        raise Refusal(f"{name} is not a function that is known here", at)
    if cursor.index == first + 1 and node.kind == "letter" and cursor.sees(r"\d(?![\d.])"):
        return _with_lost_power(cursor, node)
    return node


def _with_lost_power(cursor: Cursor, node: Syntax) -> Syntax:
    """`x2` is x times 2, or an x² that lost its layout."""
    if not cursor.assumes("lost power", usually=False):
        cursor.show(cursor.index - 1, "", r"\times")
        return node
    power = cursor.take()
    cursor.brace(cursor.index - 1, script="^")
    return Syntax("^", power.at, (node, numeral(power.text, power.at)))


def function(grammar: "ExpressionParser") -> Syntax:
    cursor, token = grammar.cursor, grammar.cursor.take()
    name, at = token.text[1:], token.at
    if name not in FUNCTIONS:
        return Syntax(name, at, _arguments(grammar, name, at))
    scripts = operators.scripts(grammar)
    if name == "log" and "_" not in scripts and (base := _unlowered_base(cursor)):
        scripts["_"] = base
    is_in_calculus = name == "log" and not scripts and re.search(_CALCULUS, cursor.shape)
    if is_in_calculus and cursor.assumes("natural logarithm", usually=False):
        name = "ln"
        cursor.show_instead(cursor.index - 1, r"\ln")
    if "_" in scripts and name != "log":
        raise Refusal(f"{name} takes no base", at)
    if _is_minus_one(scripts.get("^")) or (name in INVERTIBLE and _takes_an_unraised_minus_one(cursor)):
        if name not in INVERTIBLE:
            raise Refusal(f"the inverse of {name} has to be written out", at)
        name = f"arc{name}"
        scripts.pop("^", None)
    if name == "log" and not scripts and _base_follows_a_comma(cursor):
        first, parts = cursor.index, grammar.listed()
        value, base_text = (text.strip() for text in cursor.text_of(first + 1, cursor.index - 1).rsplit(",", 1))
        cursor.notes.append(f"read as the logarithm of {value} to base {base_text}")
    else:
        was_in_angle, cursor.in_angle = cursor.in_angle, name in TRIGONOMETRY
        parts = (_argument(grammar), *([scripts["_"]] if "_" in scripts else []))
        cursor.in_angle = was_in_angle
    node = Syntax(name, at, parts)
    return Syntax("^", at, (node, scripts["^"])) if "^" in scripts else node


def _arguments(grammar: "ExpressionParser", name: str, at: int) -> tuple[Syntax, ...]:
    least, most = ARGUMENT_COUNTS[name]
    found = grammar.listed(commas_separate=most > 1) if grammar.cursor.sees(r"[(\[{❴]") else ()
    if not least <= len(found) <= most:
        wanted = {least: str(least), MANY: f"{least} or more"}.get(most, f"{least} or {most}")
        raise Refusal(f"{name} needs {wanted} in brackets, with commas between them", at)
    return found


def _unlowered_base(cursor: Cursor) -> Syntax | None:
    """The 2 of `log2(8)` and `log2 8`."""
    first, at = cursor.index, cursor.at
    if not (base := cursor.takes(r"\d+(?=[( ])")):
        return None
    cursor.brace(first, script="_")
    cursor.skip(SPACE)
    return numeral(base[0], at)


def _base_follows_a_comma(cursor: Cursor) -> bool:
    """`log(8,2)`, but not `log(0,01)`."""
    return bool(cursor.sees(r"\((?!0,\d)[^(),]+,(?!0\d)[^(),]+\)"))


def _is_minus_one(power: Syntax | None) -> bool:
    while power and power.kind == "group":
        power = power.parts[0]
    return power is not None and [(node.kind, node.text) for node in power.walk()] == [
        ("terms", ""), ("-", ""), ("number", "1")
    ]  # fmt: skip


def _takes_an_unraised_minus_one(cursor: Cursor) -> bool:
    first = cursor.index
    if not cursor.takes(r"-1(?=\()"):
        return False
    cursor.brace(first, script="^")
    return True


def _argument(grammar: "ExpressionParser") -> Syntax:
    """Without brackets, an implied product up to the next function: the 2x of `sin 2x cos x`."""
    cursor, first = grammar.cursor, grammar.cursor.index
    if cursor.peek() in ("(", "[", "{"):
        return grammar.bracketed()
    links = [("*", grammar.signed())]
    while grammar.starts_a_factor() and _goes_on(cursor, first, links):
        links.append(("*", grammar.signed()))
    if cursor.sees(r"/\d") and _takes_the_divisor(cursor, first):
        cursor.take()
        links.append(("/", grammar.signed()))
    cursor.show(first)
    return joined("factors", *links) if len(links) > 1 else links[0][1]


def _goes_on(cursor: Cursor, first: int, links: list[tuple[str, Syntax]]) -> bool:
    if cursor.sees("[¤∫∑]|(?<=[\\d°])[xX]\\d") or cursor.peek(-1) in (DEGREE, "|"):
        return False
    if not any(node.letters() for _, node in links):
        return True
    if cursor.peek() == "(":
        return cursor.assumes("argument", usually=False)
    is_repeated = cursor.shape[cursor.index] in cursor.shape[first : cursor.index]
    return not (is_repeated or is_digit(cursor.peek()) or cursor.sees(r"e\^|[√⁄|]"))


def _takes_the_divisor(cursor: Cursor, first: int) -> bool:
    """`sin π/2` and `ln 1/2` do; `sin x/2` does not."""
    written = cursor.shape[first : cursor.index]
    return written.endswith("π") or cursor.assumes("argument", usually=written in ("1", "-1"))
