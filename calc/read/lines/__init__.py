"""Finding the lines of a page. White space comes first; what it leaves in doubt is settled by reading.

May import: the core, `syntax`, the calculator's results, and the reader's `block` and `gaps`.
"""

from dataclasses import replace

import numpy as np

from inkcalc import limits
from inkcalc.calc.read import gaps
from inkcalc.calc.read.block import Block, Writing
from inkcalc.calc.read.lines import braces, frames, matrices
from inkcalc.calc.read.lines.column_sums import column_sums
from inkcalc.calc.read.lines.memory import BlockMemory, Read, ReadBlock
from inkcalc.calc.read.lines.shapes import Extents
from inkcalc.calc.read.lines.underlines import underlines
from inkcalc.calc.reading import Line, Reading
from inkcalc.calc.syntax import unanswered
from inkcalc.calc.syntax.nodes import COMPARISONS, is_letter
from inkcalc.errors import InkcalcError
from inkcalc.maths import tree
from inkcalc.maths.tree import Token
from inkcalc.strokes import Ints, resample, unit_length
from inkcalc.symbols import builtin

__all__ = ["BlockMemory", "read_lines"]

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
_LINE_MARGIN = 0.2
"""In units of the writing: a point that lies this far outside a line's symbols may still be part of it."""


def read_lines(writing: Writing, read_block: ReadBlock, memory: BlockMemory | None = None) -> list[Line]:
    """The lines from the top down, and those of one row from left to right."""

    def read_afresh(indices: list[int], one_line: bool) -> Line:
        return read_block(Block(writing, indices, one_line))

    read = memory.recalling(writing, read_afresh) if memory else read_afresh
    page, framed = _Page(writing, read), frames.frames(writing.strokes, writing.boxes)
    borders = [stroke for frame in framed for stroke in frame.border]
    rest = np.setdiff1d(np.arange(len(writing.strokes)), borders)
    for column_sum in column_sums(writing.boxes, rest, read):
        page.leave_unread(column_sum, unanswered.COLUMN_SUM)
        rest = np.setdiff1d(rest, column_sum)
    rows, found = page.rows(rest), []
    for at, row in enumerate(rows):
        found += _columns(row, rows[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1], read)
    found = _without_smudges(found, writing.traced)
    if len(found) > 1:
        found = _with_shared_letters(writing, found, read)
    found = [frames.with_ringed_numbers(line, framed) for line in found]
    for line in page.unread:
        found.insert(_place_of(line, found), line)
    return _with_ignored(writing, found, {*borders, *page.underlines})


class _Page:
    """Cuts strokes into rows. What has a layout that is not read is kept apart, in `unread`."""

    def __init__(self, writing: Writing, read: Read) -> None:
        self._boxes, self._read = writing.boxes, read
        self.unread: list[Line] = []
        self.underlines: list[int] = []

    def rows(self, indices: Ints, braced: bool = False) -> list[Line]:
        found: list[Line] = []
        for part in gaps.blocks(self._boxes[indices]) if len(indices) else ():
            block = indices[part]
            system = None if braced else self._behind_a_brace(block)
            found += self._block_rows(block, braced) if system is None else system
        return found

    def leave_unread(self, indices: Ints, kind: str) -> None:
        """Its symbols are named, for whoever looks at them, but its only token says what it is."""
        line, tokens = self._whole(indices, one_line=True), [Token(kind, 0)]
        self.unread.append(replace(line, tokens=tokens, readings=[Reading(tokens, 1.0, {})]))

    def _whole(self, indices: Ints, one_line: bool) -> Line:
        if len(indices) > limits.LINE_STROKES:
            raise InkcalcError(f"more than {limits.LINE_STROKES} strokes with no gap between lines")
        return self._read(indices.tolist(), one_line)

    def _behind_a_brace(self, block: Ints) -> list[Line] | None:
        """The equations of a system, after any sum that stands before its brace. None if the block is no such thing."""
        if not (brace := braces.brace(self._boxes[block])):
            return None
        unread = len(self.unread)
        rows = self.rows(block[brace.behind], braced=True)
        # An integral sign stands before several rows too, but those are not equations.
        equations = sum(map(_compares, rows))
        before = self.rows(block[brace.before], braced=True) if len(rows) > 1 and equations else []
        if before and before[-1].tokens[-1].text == "=":
            del self.unread[unread:]
            self.leave_unread(block, unanswered.CASES)
            return []
        if equations < 2:
            del self.unread[unread:]
            return None
        return [*filter(_is_a_sum, before), *rows]

    def _block_rows(self, block: Ints, braced: bool) -> list[Line]:
        whole = self._whole(block, one_line=False)
        if under := underlines(whole, self._boxes):
            self.underlines += under
            return self.rows(np.setdiff1d(block, under), braced)
        if matrix := matrices.matrix(whole, self._boxes):
            if matrix.holds_equations:
                return self.rows(np.setdiff1d(block, matrix.brackets), braced=True)
            self.leave_unread(np.array(matrix.line), unanswered.MATRIX)
            return self.rows(np.setdiff1d(whole.strokes, matrix.line), braced)
        return self._untangled(whole)

    def _untangled(self, whole: Line) -> list[Line]:
        """The lines of a block that no clear gap divides. The layout network says which strokes belong to which."""
        firsts, slots = tree.roots(whole.edges), tree.children(whole.edges)
        if len(firsts) == 1:
            return [whole]
        parts = [sorted({s for at, _ in tree.walk(slots, first) for s in whole.marks[at].strokes}) for first in firsts]
        parts.sort(key=lambda part: np.median(self._boxes[part, 1]))
        return [self._read(part, True) for part in parts]


def _compares(line: Line) -> bool:
    return any(token.text in COMPARISONS for token in line.tokens)


def _is_a_sum(line: Line) -> bool:
    """As a dash, an arrow or a question's number is not."""
    return any(token.text in gaps.OPERATORS for token in line.tokens[1:-1])


def _columns(row: Line, neighbours: list[Line], read: Read) -> list[Line]:
    pieces = gaps.columns(row, [other for other in neighbours if other is not row])
    return [row] if len(pieces) == 1 else [read(piece, True) for piece in pieces]


def _without_smudges(lines: list[Line], traced: bool) -> list[Line]:
    """Beside real lines, a line of a speck or two is set aside."""
    real = [line for line in lines if len(line.marks) > _SMUDGE_MARKS]
    if not real:
        return lines
    unit = unit_length(np.array([mark.box for line in real for mark in line.marks]))
    return [line for line in lines if len(line.marks) > _SMUDGE_MARKS or not _is_smudge(line, unit, traced)]


def _is_smudge(line: Line, unit: float, traced: bool) -> bool:
    width, height = np.max([mark.box[2:] - mark.box[:2] for mark in line.marks], 0) / unit
    if traced:
        reads_well = line.confidence >= _PICTURE_SMUDGE_CONFIDENCE and line.text.isalnum()
        return height < _PICTURE_SMUDGE_HEIGHT or not reads_well
    return bool(max(width, height) < _SMUDGE_SIZE)


def _with_shared_letters(writing: Writing, lines: list[Line], read: Read) -> list[Line]:
    """Lines of one page share their letters, so doubtful lines are read again knowing those of the sure ones.

    Each is told only of the letters that it might hold, so that any other letter leaves its reading as remembered.
    """
    sure = {mark.label for line in lines for mark in line.marks if mark.confidence > _SURE}
    letters = {label for label in sure if is_letter(builtin()[label].latex)}
    found = []
    for line in lines:
        possible = {label for mark in line.marks for label in (mark.label, *dict(mark.alternatives))}
        writing.familiar = frozenset(letters & possible)
        found.append(read(line.strokes, True) if writing.familiar and line.confidence < _SURE else line)
    return found


def _place_of(line: Line, lines: list[Line]) -> int:
    """Before the first that is lower down, or beside it on the right."""
    left, top, _, bottom = line.box
    for at, other in enumerate(lines):
        middle = (other.box[1] + other.box[3]) / 2
        if middle > bottom or (middle > top and other.box[0] > left):
            return at
    return len(lines)


def _with_ignored(writing: Writing, lines: list[Line], decoration: set[int]) -> list[Line]:
    """Each stroke that is in no symbol goes to the nearest line, which counts those that lie inside it.

    A frame or an underline has been understood, and is not counted.
    """
    unused = sorted(set(range(len(writing.strokes))).difference(*(line.strokes for line in lines)))
    lines = [replace(line, ignored=()) for line in lines]
    if not unused:
        return lines
    each = Extents(np.array([line.box for line in lines]))
    for stroke, points in zip(unused, resample([writing.strokes[at] for at in unused]), strict=True):
        line = lines[int(each.distances(writing.boxes[stroke]).argmin())]
        line.ignore([stroke])
        margin = _LINE_MARGIN * unit_length(np.array([mark.box for mark in line.marks]))
        inside = ((points > line.box[:2] - margin) & (points < line.box[2:] + margin)).all(1)
        if inside.mean() > 0.5 and stroke not in decoration:
            line.passed_over += 1
    return lines
