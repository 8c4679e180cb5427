"""Reading and writing InkML, with the stroke groups and MathML truth that CROHME's files carry.

May import: what `formats` may.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from inkcalc import limits
from inkcalc.data.pen import Pen
from inkcalc.errors import InkcalcError
from inkcalc.formats.inkml.traces import formats_of, values_of
from inkcalc.formats.inkml.views import TracePart, Views, covers
from inkcalc.maths import mathml, tree
from inkcalc.strokes import Floats, Stroke, checked
from inkcalc.symbols import SymbolTable, builtin, folder_name

_DOTS = re.compile(r"\\cdots|\\cdot|(?<!\\right)(?<!\\left)\.(?:\s*\.\s*\.)?")
_MATHBRUSH_WRITER = re.compile(r"\d{6,7}-\d+(?=-\d+\.inkml)")


@dataclass
class Ink:
    """Strokes, and whatever truth is known: the strokes of each symbol, its class, and the layout."""

    strokes: list[Stroke]
    groups: list[list[int]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    edges: list[tree.Edge] | None = None
    notes: dict[str, str] = field(default_factory=dict)
    """The file's annotations by type, such as `truth` and `writer`."""
    pen: Pen | None = None


def read(content: bytes, table: SymbolTable | None = None) -> Ink:
    """Parse an InkML file. MathWriting's `normalizedLabel`, or else its `label`, is its truth."""
    root = _document(content)
    traces = [trace for trace in root.iter("trace") if trace.get("type", "").lower() != "penup"]
    if len(traces) > limits.STROKES:
        raise InkcalcError(f"more than {limits.STROKES:,} strokes")
    formats = formats_of(root)
    values = {
        trace: values_of(trace.text or "", formats[trace])
        for trace in traces
        if trace in formats and (trace.text or "").strip(", \t\r\n")
    }
    views = Views(root, {trace: len(channels["X"]) for trace, channels in values.items()})
    pieces = views.strokes()
    strokes = [{name: row[start:stop] for name, row in values[trace].items()} for trace, start, stop in pieces]
    ink = Ink(checked(np.array([stroke["X"], stroke["Y"]]).T.copy() for stroke in strokes))
    ink.notes = _notes(root)
    if truth := ink.notes.get("normalizedLabel") or ink.notes.get("label"):
        ink.notes.setdefault("truth", truth)
    ink.pen = _pen(ink, strokes)
    _read_truth(root, views, pieces, ink, table or builtin())
    return ink


def writer_of(ink: Ink, file: str) -> str:
    """Who wrote a file. CROHME's MathBrush files say so only in their names."""
    named = _MATHBRUSH_WRITER.search(file)
    return ink.notes.get("writer") or (named[0] if named else "")


def writer_in(content: bytes, file: str) -> str:
    """As `writer_of`, without reading the strokes."""
    return writer_of(Ink([], notes=_notes(_document(content))), file)


def is_xml(content: bytes) -> bool:
    """Whether a file is worth reading as InkML, rather than as a picture."""
    return not content.strip() or content[:1000].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def write(ink: Ink, table: SymbolTable | None = None) -> bytes:
    """An InkML file that `read`, and tools made for CROHME, understand."""
    table = table or builtin()
    root = Element("ink", xmlns="http://www.w3.org/2003/InkML")
    _write_traces(root, ink)
    if ink.edges:
        truth = SubElement(root, "annotationXML", type="truth", encoding="Presentation-MathML")
        truth.append(mathml.element_of(ink.labels, ink.edges, table))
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


def _notes(root: Element) -> dict[str, str]:
    return {note.get("type", ""): (note.text or "").strip() for note in root.findall("annotation")}


def _pen(ink: Ink, strokes: list[dict[str, Floats]]) -> Pen | None:
    times, pressures = (
        [stroke[name] for stroke in strokes] if all(name in stroke for stroke in strokes) else None for name in "TF"
    )
    try:
        return Pen.checked(ink.strokes, times, pressures, ink.notes.pop("pad").split() if "pad" in ink.notes else None)
    except InkcalcError:  # the ink is good without them
        return None


def _write_traces(root: Element, ink: Ink) -> None:
    pen = ink.pen or Pen()
    channels = SubElement(root, "traceFormat")
    for name in "XY":
        SubElement(channels, "channel", name=name, type="decimal")
    if pen.times:
        SubElement(channels, "channel", name="T", type="decimal", units="ms")
    if pen.pressures:
        SubElement(channels, "channel", name="F", type="decimal", min="0", max="1")
    notes = ink.notes | ({"pad": " ".join(map(str, pen.pad))} if pen.pad else {})
    for kind, text in notes.items():
        SubElement(root, "annotation", type=kind).text = text
    for index, stroke in enumerate(ink.strokes):
        points = np.column_stack([stroke, *(channel[index] for channel in (pen.times, pen.pressures) if channel)])
        text = ", ".join(" ".join(f"{value:.10g}" for value in point) for point in points.tolist())
        SubElement(root, "trace", id=str(index)).text = text


def _read_truth(root: Element, views: Views, strokes: list[TracePart], ink: Ink, table: SymbolTable) -> None:
    of_trace = defaultdict(list)
    for index, stroke in enumerate(strokes):
        of_trace[stroke.trace].append(index)
    symbols: dict[str, int] = {}
    for group in root.iter("tracegroup"):
        label = group.findtext("annotation[@type='truth']", "").strip()
        if not 0 < len(folder_name(label)) <= limits.NAME_LENGTH:
            continue
        pieces = [piece for child in group if child.tag in ("trace", "traceview") for piece in views.pieces(child)]
        if members := [at for piece in pieces for at in of_trace[piece.trace] if covers(piece, strokes[at])]:
            if (link := group.find("annotationxml")) is not None:
                symbols[link.get("href", "").lstrip("#")] = len(ink.groups)
            ink.groups.append(sorted(set(members)))
            ink.labels.append(table[label].name)
    if ink.groups and (math := root.find("annotationxml/math")) is not None:
        ink.edges = mathml.edges_of(math, symbols, len(ink.groups))
    if ink.edges:
        ink.edges = tree.primes_raised(ink.labels, ink.edges)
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
