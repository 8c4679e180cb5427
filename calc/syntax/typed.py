"""Typed text, plain or LaTeX, as the tokens that the reader also gives."""

import re
import unicodedata

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.maths.glyphs import DEGREE
from inkcalc.maths.tree import Token
from inkcalc.symbols import builtin

_PIECE = re.compile(
    r"\^\\circ|\^\{\\circ\}|\\mathrm\{abs\}|\\[a-zA-Z]+|\\.|\*\*|[<>!=]=|->|\+/-|(?<=\d)[eE][-+]?\d{1,9}(?![\d.])|\S"
)
_SPACING = re.compile(r"\\(left|right|[bB]igg?[lr]?|limits|displaystyle|mathrm|operatorname|q?quad|[,;!: ()\[\]])|[$~]")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SPELLINGS = {
    "**": "^", "^": "^", "{": "{", "}": "}", "<=": r"\leq", ">=": r"\geq", "!=": r"\neq", "==": "=", "+/-": r"\pm",
    "->": r"\rightarrow", "°": DEGREE, r"^\circ": DEGREE, "%": r"\%", r"\dfrac": r"\frac", r"\tfrac": r"\frac",
    "⁄": "/", r"\mathrm{abs}": r"\abs", "—": "-", "•": r"\cdot", "✕": r"\times", "∕": "/",
}  # fmt: skip


def lines_of(text: str) -> list[list[Token]]:
    """The tokens of each line. A semicolon also ends a line. A token's `at` is its column in `text`."""
    if len(text) > 50 * limits.EXPRESSION_TOKENS:
        raise InkcalcError(f"longer than {50 * limits.EXPRESSION_TOKENS:,} characters")
    lines: list[list[Token]] = [[]]
    plain, end = "\\" not in text, 0
    for match in _PIECE.finditer(text):
        piece, at = match[0], match.start()
        if "\n" in text[end:at] or piece in (";", "\\\\"):
            lines.append([])
        line = lines[-1]
        # A space inside a number separates thousands; anywhere else, it separates two numbers.
        if at > end and piece.isdigit() and line and line[-1].text.isdigit():
            script = len(line) > 1 and line[-2].text in "_^"
            if script or (plain and not re.fullmatch(r"\d{3}\D?", text[at : at + 4])):
                line.append(Token(r"\ ", end))
        if _RAISED.fullmatch(piece):
            line += [Token(mark, at) for mark in "^{" * (not _RAISED.fullmatch(text[at - 1 : at]))]
            line += [
                Token(mark, at) for mark in _spelled(piece) + ["}"] * (not _RAISED.fullmatch(text[at + 1 : at + 2]))
            ]
        elif piece not in (";", "\\\\", "\ufeff") and not _SPACING.fullmatch(piece):
            line += [Token(spelling, at) for spelling in _spelled(piece)]
        end = match.end()
    return [line for line in lines if line]


def _spelled(piece: str) -> list[str]:
    if piece in _SPELLINGS:
        return [_SPELLINGS[piece]]
    if (plain := unicodedata.normalize("NFKC", piece)) != piece:
        if "⁄" in plain:  # ½ and its kind
            return [r"\frac", *("{" + plain.replace("⁄", "}{") + "}")]
        return [spelling for character in plain for spelling in _spelled(character)]
    symbol = builtin().find(piece) if piece.startswith("\\") or not piece.isascii() else None
    return [symbol.latex if symbol else piece]
