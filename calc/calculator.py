"""The calculator as a library: ink, a picture or typed text in; lines with their answers out."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from inkcalc.calc.answer import Answer
from inkcalc.calc.reading import Group, Line, Reading
from inkcalc.calc.solve import solver
from inkcalc.calc.syntax import typed
from inkcalc.calc.syntax.parser import Refusal, parse
from inkcalc.disk.entries import read_file
from inkcalc.errors import InkcalcError

if TYPE_CHECKING:
    from inkcalc.bitmap import Pixels
    from inkcalc.calc.read.lines import BlockMemory
    from inkcalc.calc.read.reader import Reader
    from inkcalc.strokes import Strokes

_NOT_MARKED = "not marked"
_RESTS_ON_DOUBT = "it rests on a line whose reading is unsure"


class Calculator:
    """`model` is a model folder that names the symbols in place of the shipped one. Angles are radians by default."""

    def __init__(self, model: Path | str | None = None, grouping: str = "learned", degrees: bool = False) -> None:
        self._solver, self._model, self._grouping, self.degrees = solver.shared(), model, grouping, degrees
        self._memories: WeakKeyDictionary[Reader, BlockMemory] = WeakKeyDictionary()

    @cached_property
    def reader(self) -> "Reader":
        from inkcalc.calc.read.reader import Reader

        return Reader(self._model, self._grouping)

    @property
    def memory(self) -> "BlockMemory":
        """What the present `reader` read lately. A page that is being written is asked about after every stroke."""
        from inkcalc.calc.read.lines import BlockMemory

        return self._memories.setdefault(self.reader, BlockMemory())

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

    def ink(
        self, strokes: "Strokes", fixed: Mapping[Group, str] | None = None, chosen: Mapping[Group, str] | None = None
    ) -> list[Line]:
        """Pen strokes, each a sequence of (x, y) with y pointing down.

        `fixed` names groups of strokes. `chosen` picks one of a line's readings by its LaTeX, under all its strokes.
        """
        from inkcalc.strokes import checked

        return self.solve(self.reader.read(checked(strokes), fixed=fixed, chosen=chosen, memory=self.memory))

    def picture(self, colours: "Pixels") -> list[Line]:
        """An RGB array. The symbols' boxes are in its pixels."""
        from inkcalc.calc.photo.picture import read_picture

        return self.solve(read_picture(colours, self.reader))

    def file(self, path: Path | str) -> list[Line]:
        """An InkML file or a picture, whatever its name. Boxes are in the file's own coordinates."""
        from inkcalc.formats import inkml
        from inkcalc.strokes import checked

        content = read_file(path)
        if inkml.is_xml(content):
            strokes = inkml.read(content).strokes
            if not strokes:
                raise InkcalcError("it holds no strokes")
            return self.solve(self.reader.read(checked(strokes)))
        from inkcalc.calc.photo.picture import open_photo

        colours, shrunk = open_photo(content)
        lines = self.picture(colours)
        for mark in (mark for line in lines for mark in line.marks):
            mark.box = mark.box * shrunk
        return lines

    def solve(self, lines: list[Line]) -> list[Line]:
        """The same lines, each with its answer. No line is marked wrong on the strength of an unsure reading."""
        for line, answer in zip(lines, self._answers(lines), strict=True):
            line.answer = answer
        for line in lines:
            if line.unsure and line.answer.correct is False:
                line.answer = Answer(_NOT_MARKED, value=line.answer.value)
        sure = [line for line in lines if not line.unsure]
        if len(sure) < len(lines) and any(line.answer.correct is False for line in sure):
            for line, unaided in zip(sure, self._answers(sure), strict=True):
                if line.answer.correct is False and unaided.correct is not False:
                    line.answer = Answer(_NOT_MARKED, value=line.answer.value, notes=[_RESTS_ON_DOUBT])
        return lines

    def _answers(self, lines: list[Line]) -> list[Answer]:
        return self._solver.solve([line.tokens for line in lines], self.degrees)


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
    readings = [
        _spellings(one) | {"symbols": [{"label": label, "strokes": list(group)} for group, label in one.labels.items()]}
        for one in line.readings
    ]
    answer = asdict(line.answer) | {"verdict": line.verdict, "notes": line.notes}
    ink = {"unsure": line.unsure, "symbols": symbols, "readings": readings, "ignored": list(line.ignored)}
    return _spellings(line) | answer | ink


def _spellings(read: Line | Reading) -> dict[str, Any]:
    return {"latex": read.latex, "text": read.text, "mathml": read.mathml, "confidence": round(read.confidence, 4)}
