"""A line as plain text that can be typed back in, such as `(3+2)/4`, and as MathML."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from inkcalc.maths.glyphs import ACCENTS, glyph_of
from inkcalc.maths.layout import laid_out
from inkcalc.maths.mathml import markup
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, SUB, SUP, Piece, Row, Token

COMBINING = {r"\dot": "\u0307", r"\overline": "\u0305", r"\hat": "\u0302", r"\tilde": "\u0303", r"\vec": "\u20d7"}
"""The character that puts each accent over the one before it."""

_BRACKETED = r"\([^()]*\)"
_ONE_THING = rf"[\d.]+|[^\W\d]|{_BRACKETED}"
_ONE_POWER = rf"(?:√?[\d.]+|√?[^\W\d]|√?{_BRACKETED}|[a-z]+{_BRACKETED}|\|[^|]*\|)(?:\^(?:{_ONE_THING}))?"
_LOOK_BACK = 24
"""Characters of the text so far that decide how the next symbol is written."""
_BEFORE_A_TERM = "+-=(<>×·*"
_AFTER_A_TERM = ("+", "-", "=", ")", "<", ">")
_SPACED = ("+", "-", "=", "<", ">", r"\leq", r"\geq", r"\neq", r"\approx")
_UNRAISED = {r"\circ": "°", r"\prime": "′"}
"""LaTeX raises these, but their characters are high already."""
_WORD = re.compile(r"\\text\{\w+\}")
_NAME = re.compile(r"\\(?:mathrm\{)?[a-z]{2,}\}?")


def text(tokens: Sequence[Token]) -> str:
    return _text(laid_out(tokens), airy=False)


def mathml(tokens: Sequence[Token]) -> str:
    return markup(laid_out(tokens))


def airy_text(row: Row) -> str:
    """For results: with spaces round the signs, and only the brackets that are needed."""
    return " ".join(_text(row, airy=True).split())


def _text(row: Row, airy: bool) -> str:
    out = ""
    for index, piece in enumerate(row):
        following = row[index + 1].latex if index + 1 < len(row) else None
        if airy and piece.latex in _SPACED and (piece.latex != "-" or out[-1:] not in " (,"):
            out += f" {glyph_of(piece.latex)} "
        else:
            out += _symbol(piece, out[-_LOOK_BACK:], following, airy)
        for mark, relation in (("_", SUB), ("^", SUP)):
            script = piece.held.get(relation)
            if script and relation == SUP and all(part.latex in _UNRAISED and not part.held for part in script):
                out += "".join(_UNRAISED[part.latex] for part in script)
            elif script is not None:
                out += mark + _script(script, following, airy)
    return out


def _symbol(piece: Piece, before: str, following: str | None, airy: bool) -> str:
    if piece.latex == r"\frac":
        return _fraction(piece, before, following, airy)
    if piece.latex == r"\sqrt":
        index = f"[{_text(piece.held[ABOVE], airy)}]" if ABOVE in piece.held else ""
        root = (
            "√" + index + _unit(piece.held.get(INSIDE, []), airy, r"\d+|[^\W\d]" if airy and not index else _BRACKETED)
        )
        return f"({root})" if SUP in piece.held else root
    if piece.latex == r"\binom":
        return f"nCr({','.join(_text(piece.held.get(relation, []), airy) for relation in (ABOVE, BELOW))})"
    inside = piece.held.get(INSIDE, [])
    if piece.latex in ACCENTS:
        shown = _text(inside, airy)
        if len(shown) == 1 or shown.isdigit():
            return "".join(character + COMBINING[piece.latex] for character in shown)
        return f"{piece.latex}{{{shown}}}"
    if not piece.latex:  # braces
        if [part.latex for part in inside] == [r"\frac"] and not inside[0].held.keys() & {SUB, SUP}:
            return _fraction(replace(inside[0], held=inside[0].held | piece.held), before, following, airy)
        return f"({_text(inside, airy)})" if before[-1:].isdigit() else _unit(inside, airy)
    glyph = glyph_of(piece.latex)
    if _WORD.fullmatch(piece.latex) and re.match(r"\w|\\text", following or ""):
        return glyph + " "
    if _NAME.fullmatch(piece.latex) and len(glyph) > 1 and INSIDE not in piece.held:
        lead = " " if before[-1:].isalpha() else ""  # a sin t, which is not asin t
        return lead + glyph + (" " if not piece.held and (following or "").isalpha() else "")
    return glyph + _unit(inside, airy) if INSIDE in piece.held else glyph


def _fraction(piece: Piece, before: str, following: str | None, airy: bool) -> str:
    above, below = (piece.held.get(relation, []) for relation in (ABOVE, BELOW))
    top, bottom = _text(above, airy), _text(below, airy)
    if airy:
        depths = accumulate((part.latex == "(") - (part.latex == ")") for part in above)
        is_a_sum = any(part.latex in ("+", "-") and not depth for part, depth in zip(above, depths, strict=True))
        return f"{f'({top})' if is_a_sum else top}/{_bracketed(bottom, _ONE_POWER)}"
    if re.fullmatch(r"[d∂]\w(\^\d)?", bottom) and re.fullmatch(rf"[d∂](\^\d)?(\w|{_BRACKETED})?", top):
        return f"{top}/{bottom} " if following else f"{top}/{bottom}"
    if before.endswith("∫") and re.fullmatch(r"d\w", top):
        return f"{top}/{_bracketed(bottom)}"
    shown = f"{_bracketed(top)}/{_bracketed(bottom)}"
    if re.search(r"(?<![\d.,^_])\d+$", before) and re.fullmatch(r"\d+/\d+", shown):  # a mixed number
        could_be_thousands = len(top) == 3 and int(top) > int(bottom)
        return "{" + shown + "}" if could_be_thousands or (following or "").isdigit() else f" {shown}"
    alone = before[-1:] in _BEFORE_A_TERM and following in (None, *_AFTER_A_TERM) and SUP not in piece.held
    return shown if alone else f"({shown})"


def _script(row: Row, following: str | None, airy: bool) -> str:
    is_limit = any(piece.latex in ("=", r"\rightarrow") for piece in row)
    if is_limit or (following or "").isdigit():
        return "{" + _text(row, airy) + "}"
    return _unit(row, airy)


def _unit(row: Row, airy: bool, needs_none: str = _ONE_THING) -> str:
    return _bracketed(_text(row, airy), needs_none)


def _bracketed(shown: str, needs_none: str = _ONE_THING) -> str:
    return shown if re.fullmatch(needs_none, shown) else f"({shown})"
