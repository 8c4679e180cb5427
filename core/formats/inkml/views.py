"""Which points of an InkML file are ink, and which of them a `traceView` selects."""

from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.formats.inkml.traces import id_of

_TRACE_DATA = ("trace", "tracegroup", "traceview")


class TracePart(NamedTuple):
    """The points from `start` up to `stop` of a trace."""

    trace: Element
    start: int
    stop: int


class Views:
    """`lengths` has the number of points of each trace that is ink where it stands or where a view shows it."""

    def __init__(self, root: Element, lengths: dict[Element, int]) -> None:
        self._root, self._lengths = root, lengths
        self._named = {id_of(element): element for element in root.iter() if element.tag in _TRACE_DATA}
        self._named |= {id_of(trace): trace for trace in lengths}  # CROHME's groups and traces share their ids
        self._named.pop("", None)
        self._steps = 0

    def strokes(self) -> list[TracePart]:
        """The ink in the file's order, cut wherever a view begins or ends inside a trace."""
        defined = {element for block in self._root.iter("definitions") for element in block.iter()}
        standing = [element for tag in ("trace", "traceview") for element in self._root.iter(tag)]
        shown = [piece for element in standing if element not in defined for piece in self.pieces(element)]
        by_trace: dict[Element, set[TracePart]] = {}
        for piece in shown:
            by_trace.setdefault(piece.trace, set()).add(piece)
        strokes: list[TracePart] = []
        for trace, pieces in by_trace.items():
            cuts = sorted({at for piece in pieces for at in (piece.start, piece.stop)})
            if len(strokes) + len(cuts) - 1 > limits.STROKES:
                raise InkcalcError(f"more than {limits.STROKES:,} strokes")
            between = (TracePart(trace, start, stop) for start, stop in pairwise(cuts))
            strokes += [one for one in between if any(covers(piece, one) for piece in pieces)]
        return strokes

    def pieces(
        self, element: Element, first: tuple[int, ...] = (), last: tuple[int, ...] = (), depth: int = 0
    ) -> list[TracePart]:
        """The points of a trace, group or view. `first` and `last` count from 1, a number for each level."""
        self._steps += 1
        if depth > limits.INKML_NESTING or self._steps > limits.POINTS:
            raise InkcalcError("its trace views refer to each other without end")
        if element.tag == "trace":
            length = self._lengths.get(element, 0)
            start, stop = first[0] - 1 if first else 0, min(last[0], length) if last else length
            return [TracePart(element, start, stop)] if start < stop else []
        if element.tag == "traceview" and "traceDataRef" in element.attrib:
            target = self._named.get(element.attrib["traceDataRef"].lstrip("#"))
            if target is None or (target.tag != "trace" and element in target):
                return []
            return self.pieces(target, first or _path(element, "from"), last or _path(element, "to"), depth + 1)
        children = [child for child in element if child.tag in _TRACE_DATA]
        low, high = first[0] if first else 1, last[0] if last else len(children)
        return [
            piece
            for number, child in enumerate(children[low - 1 : high], low)
            for piece in self.pieces(
                child, first[1:] if number == low else (), last[1:] if number == high else (), depth + 1
            )
        ]


def covers(outer: TracePart, inner: TracePart) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _path(view: Element, attribute: str) -> tuple[int, ...]:
    text = view.get(attribute, "")
    numbers = [part.strip() for part in text.split(":")] if text else []
    if not all(number.isdecimal() and len(number) < 10 and int(number) > 0 for number in numbers):
        raise InkcalcError(f"a traceView's {attribute} is not a position counted from 1: {text[:40]!r}")
    return tuple(map(int, numbers))
