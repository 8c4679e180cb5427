"""Reading a page of strokes: find its lines and columns, and read each."""

from collections.abc import Mapping

import numpy as np

from inkcalc.calc.read import lines
from inkcalc.calc.read.block_reader import BlockReader, Writing
from inkcalc.calc.read.grouping import Group
from inkcalc.calc.reading import Line
from inkcalc.calc.syntax.parser import RELATIONS
from inkcalc.strokes import Ints, Strokes, boxes, unit_length

_SURE = 0.9


class Reader(BlockReader):
    def read(self, strokes: Strokes, traced: bool = False, fixed: Mapping[Group, str] | None = None) -> list[Line]:
        """The lines, from the top down. `fixed` holds the user's corrections: these strokes are this symbol."""
        if not strokes:
            return []
        page = Writing(strokes, boxes(strokes), traced, fixed or {})
        rows, found = self._rows(page, np.arange(len(strokes))), []
        for at, row in enumerate(rows):
            unit = unit_length(np.array([mark.box for mark in row.marks]))
            pieces = lines.columns(row, rows[max(at - 4, 0) : at + 5], unit)
            split = [row] if len(pieces) == 1 else [self._block_lines(page, piece, True)[0] for piece in pieces]
            split[0].ignored = tuple(sorted({*split[0].ignored, *row.ignored}))
            found += split
        found = lines.without_smudges(found, traced)
        # Lines of one page share their letters, so doubtful lines are read again knowing those of the sure ones.
        page.familiar = {mark.label for line in found for mark in line.marks if mark.confidence > _SURE}
        for at, line in enumerate(found if len(found) > 1 else []):
            if line.confidence < _SURE:
                found[at] = again = self._block_lines(page, line.strokes, True)[0]
                again.ignored = tuple(sorted({*again.ignored, *line.ignored}))
        return found

    def _rows(self, page: Writing, indices: Ints, braced: bool = False) -> list[Line]:
        found = []
        for block in (indices[part] for part in lines.blocks(page.boxes[indices])):
            brace = None if braced else lines.brace(page.boxes[block])
            system = [] if brace is None else self._rows(page, block[~brace], True)
            # An integral sign stands before several rows too, but those are not equations.
            if brace is not None and sum(any(t.text in RELATIONS for t in line.tokens) for line in system) > 1:
                system[0].ignored += tuple(block[brace].tolist())
                found += system
            else:
                found += self._block_lines(page, block.tolist(), False)
        return found
