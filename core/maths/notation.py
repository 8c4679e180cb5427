"""A line as plain text that can be typed back in, such as `(3+2)/4`, and as MathML."""

import re
from collections.abc import Sequence

from inkcalc.maths.glyphs import glyph_of
from inkcalc.maths.layout import laid_out
from inkcalc.maths.mathml import markup
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, SUB, SUP, Piece, Row, Token

_BRACKETED = r"\([^()]*\)"
_ONE_THING = rf"[\d.]+|[^\W\d]|{_BRACKETED}"
_BEFORE_A_TERM = "+-=(<>×·*"
_AFTER_A_TERM = ("+", "-", "=", ")", "<", ">")


def text(tokens: Sequence[Token]) -> str:
    return row_text(laid_out(tokens))


def mathml(tokens: Sequence[Token]) -> str:
    return markup(laid_out(tokens))


def row_text(row: Row) -> str:
    out = ""
    for index, piece in enumerate(row):
        following = row[index + 1].latex if index + 1 < len(row) else None
        out += _symbol(piece, out[-1:], following)
        for mark, relation in (("_", SUB), ("^", SUP)):
            if relation in piece.held:
                out += mark + _script(piece.held[relation], following)
    return out


def _symbol(piece: Piece, before: str, following: str | None) -> str:
    if piece.latex == r"\frac":
        shown = "/".join(_unit(piece.held.get(relation, [])) for relation in (ABOVE, BELOW))
        if before.isdigit() and re.fullmatch(r"\d+/\d+", shown):
            return "{" + shown + "}"
        alone = before in _BEFORE_A_TERM and following in (None, *_AFTER_A_TERM) and SUP not in piece.held
        return shown if alone else f"({shown})"
    if piece.latex == r"\sqrt":
        index = f"[{row_text(piece.held[ABOVE])}]" if ABOVE in piece.held else ""
        return "√" + index + _unit(piece.held.get(INSIDE, []), _BRACKETED)
    return glyph_of(piece.latex) + (_unit(piece.held[INSIDE]) if INSIDE in piece.held else "")


def _script(row: Row, following: str | None) -> str:
    is_limit = any(piece.latex in ("=", r"\rightarrow") for piece in row)
    if is_limit or (following or "").isdigit():
        return "{" + row_text(row) + "}"
    return _unit(row)


def _unit(row: Row, needs_none: str = _ONE_THING) -> str:
    """In brackets, unless it needs none."""
    shown = row_text(row)
    return shown if re.fullmatch(needs_none, shown) else f"({shown})"
