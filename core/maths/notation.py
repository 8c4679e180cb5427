"""LaTeX tokens as plain text and as MathML."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

from inkcalc.maths.tree import Token
from inkcalc.symbols import builtin

_Item = str | list["_Item"]
"""A token, or what stands between a pair of braces."""

DEGREE = r"^{\circ}"

_DEEPEST = 100


def glyph_of(latex: str) -> str:
    """How one token is shown: `\\times` is ×."""
    return _glyphs().get(latex) or re.sub(r"^\\(mathrm\{(.*)\}$)?", r"\2", latex)


def text(tokens: Sequence[Token]) -> str:
    """One line that can be typed back in, such as `(3+2)/4`."""
    return _text(_nested(tokens))


def mathml(tokens: Sequence[Token]) -> str:
    return math_element(_mathml(_nested(tokens)))


def math_element(content: str) -> str:
    return f'<math xmlns="http://www.w3.org/1998/Math/MathML">{content}</math>'


@cache
def _glyphs() -> dict[str, str]:
    special = {"-": "-", DEGREE: "°", r"\frac": "the fraction bar"}
    return {symbol.latex: symbol.glyph for symbol in builtin().symbols.values()} | special


def _nested(tokens: Sequence[Token]) -> list[_Item]:
    """Unpaired braces, and those nested past reason, stay as tokens."""
    rows: list[list[_Item]] = [[]]
    for token in tokens:
        if token.text == "{" and len(rows) < _DEEPEST:
            rows.append([])
        elif token.text == "}" and len(rows) > 1:
            rows[-2].append(rows.pop())
        else:
            rows[-1].append(token.text)
    return [item for depth, row in enumerate(rows) for item in ["{"] * (depth > 0) + row]


def _arguments(todo: list[_Item], count: int) -> list[_Item]:
    return [todo.pop() if todo and isinstance(todo[-1], list) else [] for _ in range(count)]


def _index(todo: list[_Item]) -> list[_Item]:
    """A root's index, taken from between its square brackets."""
    if todo[-1:] != ["["] or "]" not in todo[-20:]:
        return []
    taken = list(iter(todo.pop, "]"))
    return taken[1:]


def _text(item: _Item) -> str:
    if isinstance(item, str):
        return glyph_of(item)

    def unit(part: _Item, plain: str = r"[\d.]+|[^\W\d]|\([^()]*\)") -> str:
        shown = _text(part)
        return shown if re.fullmatch(plain, shown) else f"({shown})"

    out, todo = "", item[::-1]
    while todo:
        first = todo.pop()
        if first == r"\frac":
            shown = "/".join(map(unit, _arguments(todo, 2)))
            if out[-1:].isdigit() and re.fullmatch(r"\d+/\d+", shown):
                out += "{" + shown + "}"
            else:
                alone = out[-1:] in "+-=(<>×·*" and (not todo or todo[-1] in list("+-=)<>"))
                out += shown if alone else f"({shown})"
        elif first == r"\sqrt":
            index = _index(todo)
            out += "√" + (f"[{_text(index)}]" if index else "") + unit(_arguments(todo, 1)[0], r"\([^()]*\)")
        elif first in ("^", "_") and todo and isinstance(todo[-1], list):
            script = todo.pop()
            limits = "=" in script or r"\rightarrow" in script
            followed = todo and isinstance(todo[-1], str) and todo[-1].isdigit()
            out += str(first) + ("{" + _text(script) + "}" if limits or followed else unit(script))
        else:
            out += unit(first) if isinstance(first, list) else glyph_of(first)
    return out


def _mathml(item: _Item) -> str:
    if isinstance(item, str):
        kind = "mn" if item[0].isdigit() else "mi" if glyph_of(item).isalpha() else "mo"
        return f"<{kind}>{escape(glyph_of(item))}</{kind}>"
    out: list[str] = []
    todo = item[::-1]
    while todo:
        first = todo.pop()
        if first == r"\frac":
            out.append(f"<mfrac>{''.join(map(_mathml, _arguments(todo, 2)))}</mfrac>")
        elif first == r"\sqrt":
            index, inside = _index(todo), _mathml(*_arguments(todo, 1))
            out.append(f"<mroot>{inside}{_mathml(index)}</mroot>" if index else f"<msqrt>{inside}</msqrt>")
        elif first in ("^", "_") and todo and out:
            kind = "msup" if first == "^" else "msub"
            out.append(f"<{kind}>{out.pop()}{_mathml(todo.pop())}</{kind}>")
        else:
            while isinstance(first, str) and first[0].isdigit() and todo and todo[-1] in list("0123456789."):
                first += str(todo.pop())
            out.append(_mathml(first))
    return f"<mrow>{''.join(out)}</mrow>"
