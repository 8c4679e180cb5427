"""The points of InkML's traces: which column is which, in what units, and the compact ways to write them."""

import re
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

import numpy as np

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.maths.mathml import XML_ID
from inkcalc.strokes import Floats

_VALUE = re.compile(r"""\s*([!'"]?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[*?TF])""")
_MILLIMETRES = {"m": 1000, "cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "himetric": 0.01}
_REFERENCES = ("contextRef", "inkSourceRef", "traceFormatRef")


@dataclass(frozen=True)
class Channel:
    """Where a point has this value, and what brings it to inkcalc's units."""

    column: int
    factor: float = 1.0


@dataclass(frozen=True)
class Format:
    """The channels X, Y, T and F, as far as a trace has them."""

    channels: dict[str, Channel] = field(default_factory=lambda: {"X": Channel(0), "Y": Channel(1)})
    stretch: float = 1.0
    """What y is multiplied by, where its resolution is not that of x."""


def id_of(element: Element) -> str:
    return element.get(XML_ID) or element.get("id") or ""


def formats_of(root: Element) -> dict[Element, Format]:
    """Each trace's format: that of the context it or its group refers to, else the last one before it."""
    named = {id_of(element): element for element in root.iter() if id_of(element)}
    first = next((element for element in root.iter() if element.tag in ("inksource", "traceformat")), None)
    found: dict[Element, Format] = {}
    resolved: dict[Element, Format | None] = {}

    def declared(element: Element, depth: int = 0) -> Format | None:
        """What a context, source or format says, itself or through those that it refers to."""
        if element not in resolved:
            resolved[element] = None  # so that a ring of references ends
            if depth > limits.INKML_NESTING:
                raise InkcalcError(f"contexts that refer to each other more than {limits.INKML_NESTING} deep")
            inherited = [named.get(element.get(name, "").lstrip("#")) for name in _REFERENCES]
            own = [child for child in element if child.tag in ("inksource", "traceformat")]
            result = _format(element) if element.tag == "traceformat" else None
            for other in [*inherited, *own]:
                if other is not None and (said := declared(other, depth + 1)):
                    result = replace(said, stretch=result.stretch) if result and said.stretch == 1 else said
            if result and element.tag == "inksource":
                result = replace(result, stretch=_stretch(element))
            resolved[element] = result
        return resolved[element]

    def visit(parent: Element, current: Format) -> None:
        for element in parent:
            if element.tag in ("context", "traceformat", "inksource"):
                current = declared(element) or current
                continue
            context = named.get(element.get("contextRef", "").lstrip("#"))
            own = (declared(context) if context is not None else None) or current
            if element.tag == "trace":
                found[element] = own
            visit(element, own)

    visit(root, (declared(first) if first is not None else None) or Format())
    return found


def values_of(text: str, form: Format) -> dict[str, Floats]:
    """Each channel's values, shape (points,). A time or pressure that the points lack is left out."""
    points = [point for point in text.split(",") if point.strip()]
    if len(points) > limits.POINTS:
        raise InkcalcError(f"more than {limits.POINTS:,} points")
    try:
        table = np.array([point.split() for point in points], np.float64).T
    except ValueError:
        table = np.empty((0, 0))
    values = {}
    for name, channel in form.channels.items():
        try:
            column = table[channel.column] if channel.column < len(table) else _expanded(points, channel.column)
        except InkcalcError:
            if name in "XY":
                raise
        else:
            values[name] = column * (channel.factor * form.stretch if name == "Y" else channel.factor)
    return values


def _format(trace_format: Element) -> Format:
    channels = {}
    for column, element in enumerate(trace_format.findall("channel")):
        name = element.get("name", "").upper()
        if name in ("X", "Y"):
            channels[name] = Channel(column, -1 if element.get("orientation") == "-ve" else 1)
        elif name == "T":
            channels[name] = Channel(column, 1000 if element.get("units") == "s" else 1)
        elif name == "F":
            channels[name] = Channel(column, 1 / (_positive(element.get("max")) or 1))
    if "X" not in channels or "Y" not in channels:
        raise InkcalcError("the traceFormat has no X and Y channels")
    return Format(channels)


def _stretch(source: Element) -> float:
    steps_a_millimetre = {
        one.get("channel"): _positive(one.get("value")) / _MILLIMETRES.get(one.get("units", "").removeprefix("1/"), 1)
        for one in source.iter("channelproperty")
        if one.get("name") == "resolution"
    }
    across, down = steps_a_millimetre.get("X"), steps_a_millimetre.get("Y")
    return across / down if across and down else 1.0


def _positive(text: str | None) -> float:
    """An attribute's number; 0 where it has no usable one."""
    try:
        return number if 1 / limits.COORDINATE < (number := float(text or "")) < limits.COORDINATE else 0.0
    except ValueError:
        return 0.0


def _expanded(points: list[str], column: int) -> Floats:
    """One channel of a trace that uses InkML's compact forms: ' for a difference, " for a second difference."""
    mode, value, step, number = "!", 0.0, 0.0, 0.0
    values = []
    for point in points:
        at = 0
        for _ in range(column + 1):
            if not (match := _VALUE.match(point, at)):
                raise InkcalcError(f"a trace has a point that is not an x and a y: {point.strip()[:40]!r}")
            at = match.end()
        assert match
        mode = match[1] or mode
        number = number if match[2] in "*?TF" else float(match[2])
        step = number - value if mode == "!" else number if mode == "'" else step + number
        value += step
        values.append(value)
    return np.array(values)
