"""Reading and writing InkML, with the stroke groups and MathML truth that CROHME's files carry."""

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.maths import mathml, tree
from inkcalc.strokes import Floats, Stroke, checked
from inkcalc.symbols import SymbolTable, builtin, folder_name

_VALUE = re.compile(r"""\s*([!'"]?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[*?TF])""")
_DOTS = re.compile(r"\\cdots|\\cdot|(?<!\\right)(?<!\\left)\.(?:\s*\.\s*\.)?")

_Axes = tuple[list[int], list[int]]
"""The columns that hold x and y, and the sign of each."""


@dataclass
class Ink:
    """Strokes, and whatever truth is known: the strokes of each symbol, its class, and the layout."""

    strokes: list[Stroke]
    groups: list[list[int]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    edges: list[tree.Edge] | None = None
    notes: dict[str, str] = field(default_factory=dict)
    """The file's annotations by type, such as `truth` and `writer`."""


def read(content: bytes, table: SymbolTable | None = None) -> Ink:
    """Parse an InkML file."""
    root = _document(content)
    traces = [trace for trace in root.iter("trace") if trace.get("type", "").lower() != "penup"]
    if len(traces) > limits.STROKES:
        raise InkcalcError(f"more than {limits.STROKES:,} strokes")
    traces = [trace for trace in traces if (trace.text or "").strip(", \t\r\n")]
    axes = _axes_of_traces(root)
    ink = Ink(checked(_points(trace.text or "", axes[trace]) for trace in traces))
    ink.notes = {note.get("type", ""): (note.text or "").strip() for note in root.findall("annotation")}
    _read_truth(root, traces, ink, table or builtin())
    return ink


def is_xml(content: bytes) -> bool:
    """Whether a file is worth reading as InkML, rather than as a picture."""
    return not content.strip() or content[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def write(ink: Ink, table: SymbolTable | None = None) -> bytes:
    """An InkML file that `read`, and tools made for CROHME, understand."""
    table = table or builtin()
    root = Element("ink", xmlns="http://www.w3.org/2003/InkML")
    channels = SubElement(root, "traceFormat")
    for name in "XY":
        SubElement(channels, "channel", name=name, type="decimal")
    for kind, text in ink.notes.items():
        SubElement(root, "annotation", type=kind).text = text
    if ink.edges:
        truth = SubElement(root, "annotationXML", type="truth", encoding="Presentation-MathML")
        truth.append(mathml.element_of(ink.labels, ink.edges, table))
    for index, stroke in enumerate(ink.strokes):
        SubElement(root, "trace", id=str(index)).text = ", ".join(f"{x:.7g} {y:.7g}" for x, y in stroke.tolist())
    if ink.groups:
        outer = SubElement(root, "traceGroup")
        SubElement(outer, "annotation", type="truth").text = "Segmentation"
        for index, (group, label) in enumerate(zip(ink.groups, ink.labels, strict=True)):
            element = SubElement(outer, "traceGroup")
            SubElement(element, "annotation", type="truth").text = table[label].latex if table.find(label) else label
            for member in group:
                SubElement(element, "traceView", traceDataRef=str(member))
            if ink.edges:
                SubElement(element, "annotationXML", href=f"s{index}")
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _document(content: bytes) -> Element:
    """The XML with namespaces dropped and tags in lower case."""
    if len(content) > limits.INKML_BYTES:
        raise InkcalcError(f"InkML larger than {limits.INKML_BYTES >> 20} MB")
    try:
        root: Element = fromstring(content.lstrip())
    except DefusedXmlException as error:
        raise InkcalcError("InkML that defines XML entities is refused") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InkcalcError(f"not well-formed XML ({error})" if content.strip() else "empty file") from error
    level = [root]
    for _ in range(limits.INKML_NESTING):
        for element in level:
            element.tag = element.tag.rpartition("}")[2].lower()
        level = [child for element in level for child in element]
    if level:
        raise InkcalcError(f"XML nested deeper than {limits.INKML_NESTING}")
    if root.tag != "ink" and root.find(".//ink") is None:
        raise InkcalcError("XML, but not InkML")
    return root


def _id(element: Element) -> str:
    return element.get(mathml.XML_ID) or element.get("id") or ""


def _axes_of_traces(root: Element) -> dict[Element, _Axes]:
    """Each trace's format: that of the context it or its group refers to, else the last one before it."""
    named = {"#" + _id(element): element for element in root.iter() if _id(element)}
    found: dict[Element, _Axes] = {}
    parsed = {element: _axes(element) for element in root.iter("traceformat")}
    within = {
        element: parsed[inner]
        for element in root.iter()
        if element.tag in ("context", "traceformat", "inksource")
        for inner in element.iter("traceformat")
    }

    def visit(parent: Element, axes: _Axes) -> None:
        for element in parent:
            target = named.get(element.get("contextRef", ""), element)
            target = named.get(target.get("traceFormatRef") or target.get("inkSourceRef", ""), target)
            own = within.get(target, axes)
            if element.tag == "trace":
                found[element] = own
            elif element.tag in ("context", "traceformat"):
                axes = own
            visit(element, own)

    visit(root, next(iter(parsed.values()), ([0, 1], [1, 1])))
    return found


def _axes(trace_format: Element) -> _Axes:
    channels = trace_format.findall("channel")
    names = [channel.get("name", "").upper() for channel in channels]
    if "X" not in names or "Y" not in names:
        raise InkcalcError("the traceFormat has no X and Y channels")
    columns = [names.index("X"), names.index("Y")]
    return columns, [-1 if channels[column].get("orientation") == "-ve" else 1 for column in columns]


def _points(text: str, axes: _Axes) -> Floats:
    columns, signs = axes
    points = [point for point in text.split(",") if point.strip()]
    if len(points) > limits.POINTS:
        raise InkcalcError(f"more than {limits.POINTS:,} points")
    try:
        values = np.array([point.split() for point in points], np.float64)[:, columns]
    except (ValueError, IndexError):
        values = np.array([_decoded_channel(points, column) for column in columns]).T
    return np.asarray(values * signs)


def _decoded_channel(points: list[str], column: int) -> list[float]:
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
    return values


def _read_truth(root: Element, traces: list[Element], ink: Ink, table: SymbolTable) -> None:
    by_id = {_id(trace): index for index, trace in enumerate(traces)}
    by_element = {trace: index for index, trace in enumerate(traces)}
    symbols: dict[str, int] = {}
    for group in root.iter("tracegroup"):
        references = [view.get("traceDataRef", "").lstrip("#") for view in group.findall("traceview")]
        members = [by_id[name] for name in references if name in by_id]
        members += [by_element[trace] for trace in group.findall("trace") if trace in by_element]
        label = group.findtext("annotation[@type='truth']", "").strip()
        if members and 0 < len(folder_name(label)) <= limits.NAME_LENGTH:
            if (link := group.find("annotationxml")) is not None:
                symbols[link.get("href", "").lstrip("#")] = len(ink.groups)
            ink.groups.append(sorted(set(members)))
            ink.labels.append(table[label].name)
    if ink.groups and (math := root.find("annotationxml/math")) is not None:
        ink.edges = mathml.edges_of(math, symbols, len(ink.groups))
    if ink.edges:
        _tell_dots_apart(ink, ink.edges)


def _tell_dots_apart(ink: Ink, edges: list[tree.Edge]) -> None:
    """CROHME labels both the decimal point and · as `.`; its LaTeX says which is which."""
    slots = tree.children(edges)
    in_order = [index for first in tree.roots(edges) for index, mark in tree.walk(slots, first) if not mark]
    dots = [index for index in in_order if ink.labels[index] == "dot"]
    written = [text for text in _DOTS.findall(ink.notes.get("truth", "")) if text in (".", r"\cdot")]
    if len(written) == len(dots):
        for index, text in zip(dots, written, strict=True):
            ink.labels[index] = "dot" if text == "." else "cdot"
