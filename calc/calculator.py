"""The calculator as a library: ink, a picture or typed text in; lines with their answers out."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkcalc.calc.reading import Line
from inkcalc.calc.solve import solver
from inkcalc.calc.syntax import typed
from inkcalc.calc.syntax.parser import Refusal, parse
from inkcalc.disk.entries import read_file
from inkcalc.errors import InkcalcError

if TYPE_CHECKING:
    from inkcalc.bitmap import Pixels
    from inkcalc.calc.read.reader import Reader
    from inkcalc.strokes import Strokes


class Calculator:
    """`model` is a model folder that names the symbols in place of the shipped one. Angles are radians by default."""

    def __init__(self, model: Path | str | None = None, grouping: str = "learned", degrees: bool = False) -> None:
        self._solver, self._model, self._grouping, self.degrees = solver.shared(), model, grouping, degrees

    @cached_property
    def reader(self) -> "Reader":
        from inkcalc.calc.read.reader import Reader

        return Reader(self._model, self._grouping)

    def text(self, text: str) -> list[Line]:
        """Typed input, plain or LaTeX."""
        lines = [Line(tokens) for tokens in typed.lines_of(text)]
        if not lines:
            raise InkcalcError("there is nothing to work out")
        self.solve(lines)
        for line in lines:
            with suppress(Refusal):
                line.tokens = parse(line.tokens)[1]
        return lines

    def ink(self, strokes: "Strokes", fixed: Mapping[tuple[int, ...], str] | None = None) -> list[Line]:
        """Pen strokes, each a sequence of (x, y) with y pointing down. `fixed` names groups of strokes."""
        from inkcalc.strokes import checked

        return self.solve(self.reader.read(checked(strokes), fixed=fixed))

    def picture(self, colours: "Pixels") -> list[Line]:
        """An RGB array. The symbols' boxes are in its pixels."""
        from inkcalc.calc.photo.picture import read_picture

        return self.solve(read_picture(colours, self.reader))

    def file(self, path: Path | str) -> list[Line]:
        """An InkML file or a picture, whatever its name. Boxes are in the file's own coordinates."""
        from inkcalc.formats import inkml

        content = read_file(path)
        if inkml.is_xml(content):
            strokes = inkml.read(content).strokes
            if not strokes:
                raise InkcalcError("it holds no strokes")
            return self.ink(strokes)
        from inkcalc.calc.photo.picture import open_photo

        colours, shrunk = open_photo(content)
        lines = self.picture(colours)
        for mark in (mark for line in lines for mark in line.marks):
            mark.box = mark.box * shrunk
        return lines

    def solve(self, lines: list[Line]) -> list[Line]:
        """The same lines, each with its answer."""
        for line, answer in zip(lines, self._solver.solve([line.tokens for line in lines], self.degrees), strict=True):
            line.answer = answer
        return lines


def record_of(line: Line) -> dict[str, Any]:
    """A line as `inkcalc calc --json` prints it."""
    symbols = [
        {
            "label": mark.label,
            "confidence": round(mark.confidence, 4),
            "strokes": list(mark.strokes),
            "box": [float(f"{side:.7g}") for side in mark.box],
            "alternatives": {label: round(chance, 4) for label, chance in mark.alternatives[:3]},
        }
        for mark in line.marks
    ]
    readings = [{"latex": one.latex, "confidence": round(one.confidence, 4)} for one in line.readings]
    read = {"latex": line.latex, "text": line.text, "mathml": line.mathml, "confidence": round(line.confidence, 4)}
    return read | asdict(line.answer) | {"symbols": symbols, "readings": readings, "ignored": list(line.ignored)}
