"""Finding the lines of a page. White space comes first; what it leaves in doubt is settled by reading."""

from collections.abc import Callable

import numpy as np

from inkcalc import limits
from inkcalc.calc.read import gaps
from inkcalc.calc.read.block import Block, Writing
from inkcalc.calc.reading import Line
from inkcalc.calc.syntax.parser import COMPARISONS
from inkcalc.errors import InkcalcError
from inkcalc.maths import tree
from inkcalc.strokes import Ints, unit_length

ReadBlock = Callable[[Block], Line]
"""The result has several roots if the block is a tangle of lines."""

_SURE = 0.9
"""A symbol this sure teaches its letter to the page, and a line this sure is not read again."""
_NEIGHBOURS = 4
"""The rows on each side that can share a gap between columns."""
_SMUDGE_MARKS = 2
"""The most symbols that a smudge is read as."""
_SMUDGE_SIZE = 0.25
"""In units of the writing. Nothing that a pen means is a line of marks this small."""
_PICTURE_SMUDGE_HEIGHT = 0.6
_PICTURE_SMUDGE_CONFIDENCE = 0.7
"""A picture has stains as large as symbols, so a short line there must also be tall and read well."""


def read_lines(writing: Writing, read: ReadBlock) -> list[Line]:
    """The lines from the top down, and those of one row from left to right."""
    rows = _rows(writing, np.arange(len(writing.strokes)), read)
    found = []
    for at, row in enumerate(rows):
        found += _columns(writing, row, rows[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1], read)
    found = _without_smudges(found, writing.traced)
    return _with_shared_letters(writing, found, read) if len(found) > 1 else found


def _rows(writing: Writing, indices: Ints, read: ReadBlock, braced: bool = False) -> list[Line]:
    found = []
    for part in gaps.blocks(writing.boxes[indices]):
        block = indices[part]
        system = [] if braced else _system(writing, block, read)
        found += system or _untangled(writing, block.tolist(), read)
    return found


def _system(writing: Writing, block: Ints, read: ReadBlock) -> list[Line]:
    """The equations behind a brace; none if the block is no such thing."""
    brace = gaps.brace(writing.boxes[block])
    if brace is None:
        return []
    rows = _rows(writing, block[~brace], read, braced=True)
    # An integral sign stands before several rows too, but those are not equations.
    if sum(any(token.text in COMPARISONS for token in row.tokens) for row in rows) < 2:
        return []
    rows[0].ignore(block[brace].tolist())
    return rows


def _untangled(writing: Writing, indices: list[int], read: ReadBlock) -> list[Line]:
    """The lines of a block that no clear gap divides. The layout network says which strokes belong to which."""
    if len(indices) > limits.LINE_STROKES:
        raise InkcalcError(f"more than {limits.LINE_STROKES} strokes with no gap between lines")
    whole = read(Block(writing, indices, one_line=False))
    firsts, slots = tree.roots(whole.edges), tree.children(whole.edges)
    if len(firsts) == 1:
        return [whole]
    parts = [sorted({s for at, _ in tree.walk(slots, first) for s in whole.marks[at].strokes}) for first in firsts]
    parts.sort(key=lambda part: np.median(writing.boxes[part, 1]))
    found = [read(Block(writing, part, one_line=True)) for part in parts]
    found[0].ignore(whole.ignored)
    return found


def _columns(writing: Writing, row: Line, neighbours: list[Line], read: ReadBlock) -> list[Line]:
    pieces = gaps.columns(row, [other for other in neighbours if other is not row])
    if len(pieces) == 1:
        return [row]
    found = [read(Block(writing, piece, one_line=True)) for piece in pieces]
    found[0].ignore(row.ignored)
    return found


def _without_smudges(lines: list[Line], traced: bool) -> list[Line]:
    """Beside real lines, a line of a speck or two is set aside."""
    real = [line for line in lines if len(line.marks) > _SMUDGE_MARKS]
    if not real:
        return lines
    unit = unit_length(np.array([mark.box for line in real for mark in line.marks]))
    kept = []
    for line in lines:
        if len(line.marks) <= _SMUDGE_MARKS and _is_smudge(line, unit, traced):
            real[0].ignore([*line.strokes, *line.ignored])
        else:
            kept.append(line)
    return kept


def _is_smudge(line: Line, unit: float, traced: bool) -> bool:
    width, height = np.max([mark.box[2:] - mark.box[:2] for mark in line.marks], 0) / unit
    if traced:
        reads_well = line.confidence >= _PICTURE_SMUDGE_CONFIDENCE and line.text.isalnum()
        return height < _PICTURE_SMUDGE_HEIGHT or not reads_well
    return bool(max(width, height) < _SMUDGE_SIZE)


def _with_shared_letters(writing: Writing, lines: list[Line], read: ReadBlock) -> list[Line]:
    """Lines of one page share their letters, so doubtful lines are read again knowing those of the sure ones."""
    writing.familiar = {mark.label for line in lines for mark in line.marks if mark.confidence > _SURE}
    found = []
    for line in lines:
        again = line if line.confidence >= _SURE else read(Block(writing, line.strokes, one_line=True))
        again.ignore(line.ignored)
        found.append(again)
    return found
