"""The layout of a line that is known only by its LaTeX tokens, as a typed one is."""

from collections.abc import Sequence

from inkcalc.maths.glyphs import ACCENTS
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, SUB, SUP, Piece, Row, Token

_ARGUMENTS = {r"\frac": (ABOVE, BELOW), r"\binom": (ABOVE, BELOW), r"\sqrt": (INSIDE,)}
_ARGUMENTS |= dict.fromkeys(ACCENTS, (INSIDE,))
_SCRIPTS = {"^": SUP, "_": SUB}
_DEEPEST = 100
"""Braces nested deeper stay as they are, which keeps every writer within Python's recursion limit."""


def laid_out(tokens: Sequence[Token]) -> Row:
    """Never fails: an unpaired brace, or a `^` with no braces after it, is a symbol like any other."""
    rows: list[Row] = [[]]
    for token in tokens:
        if token.text == "{" and len(rows) < _DEEPEST:
            rows.append([])
        elif token.text == "}" and len(rows) > 1:
            _attach(rows[-2], rows.pop(), token.at)
        else:
            rows[-1].append(Piece(token.text, token.at))
    line = rows[0]
    for unclosed in rows[1:]:
        line += [Piece("{"), *unclosed]
    return line


def _attach(row: Row, braced: Row, at: int) -> None:
    """Hang what stood in braces from the symbol that was waiting for it."""
    _take_index(row)
    last = row[-1] if row else Piece("")
    waiting = [relation for relation in _ARGUMENTS.get(last.latex, ()) if relation not in last.held]
    if waiting:
        last.held[waiting[0]] = braced
    elif last.latex in _SCRIPTS and len(row) > 1 and _SCRIPTS[last.latex] not in row[-2].held:
        row.pop()
        row[-1].held[_SCRIPTS[last.latex]] = braced
    else:
        row.append(Piece("", at, {INSIDE: braced}))


def _take_index(row: Row) -> None:
    """Hang the `[3]` that ends a row from the root before it."""
    if not row or row[-1].latex != "]":
        return
    opener = max((index for index, piece in enumerate(row) if piece.latex == "["), default=0)
    if opener and row[opener - 1].latex == r"\sqrt" and not row[opener - 1].held:
        row[opener - 1].held[ABOVE] = row[opener + 1 : -1]
        del row[opener:]
