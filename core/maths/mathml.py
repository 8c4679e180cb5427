"""Between layout trees and the presentation MathML that InkML files keep their truth in."""

from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement

from inkcalc.maths import tree
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, RIGHT, ROOT, SUB, SUP, Edge
from inkcalc.symbols import SymbolTable

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_SCRIPTS = {
    "msup": (SUP,), "mover": (SUP,), "msub": (SUB,), "munder": (SUB,), "msubsup": (SUB, SUP), "munderover": (SUB, SUP),
}  # fmt: skip
_HOLDERS = {"mfrac": (ABOVE, BELOW), "mroot": (INSIDE, ABOVE)}


class _MismatchError(Exception):
    pass


def edges_of(math: Element, symbols: dict[str, int], count: int) -> list[Edge] | None:
    """The tree over `count` symbols, found by their ids; None if the MathML does not describe exactly those."""
    edges: dict[int, Edge] = {}

    def hang(child: int, edge: Edge) -> None:
        if child in edges:
            raise _MismatchError
        edges[child] = edge

    def sequence(elements: Sequence[Element]) -> tuple[int, int]:
        spans = [span(element) for element in elements]
        for (_, last), (first, _) in pairwise(spans):
            hang(first, (last, RIGHT))
        return spans[0][0], spans[-1][1]

    def span(element: Element) -> tuple[int, int]:
        """The first and last symbol on the element's baseline."""
        parts = list(element)
        if element.tag in _SCRIPTS:
            first, last = span(parts[0])
            for part, relation in zip(parts[1:], _SCRIPTS[element.tag], strict=True):
                hang(span(part)[0], (last, relation))
            return first, last
        if parts and element.tag not in (*_HOLDERS, "msqrt"):
            return sequence(parts)
        own = symbols[element.get(XML_ID) or element.attrib["id"]]
        if element.tag == "msqrt":
            hang(sequence(parts)[0], (own, INSIDE))
        elif parts:
            for part, relation in zip(parts, _HOLDERS[element.tag], strict=True):
                hang(span(part)[0], (own, relation))
        return own, own

    try:
        for line in math.findall("mtable/mtr") or [math]:
            hang(span(line)[0], (ROOT, RIGHT))
        found = [edges[index] for index in range(count)]
    except (_MismatchError, KeyError, IndexError, ValueError):
        return None
    slots = tree.children(found)
    reached = sum(not mark for first in tree.roots(found) for _, mark in tree.walk(slots, first))
    return found if reached == count else None


def element_of(labels: Sequence[str], edges: Sequence[Edge], table: SymbolTable) -> Element:
    """MathML for a tree. Symbol number n has the id `sn`."""
    slots = tree.children(edges)

    def row(first: int) -> Element:
        element = Element("mrow")
        element.extend(scripted(index) for index in tree.row(slots, first))
        return element

    def scripted(index: int) -> Element:
        scripts = tuple(relation for relation in (SUB, SUP) if (index, relation) in slots)
        if not scripts:
            return plain(index)
        element = Element("m" + "sub" * (SUB in scripts) + "sup" * (SUP in scripts))
        element.extend([plain(index), *(row(slots[index, relation]) for relation in scripts)])
        return element

    def plain(index: int) -> Element:
        held = {relation for relation in (ABOVE, BELOW, INSIDE) if (index, relation) in slots}
        for tag, relations in {**_HOLDERS, "msqrt": (INSIDE,)}.items():
            if held == set(relations):
                element = Element(tag, {XML_ID: f"s{index}"})
                element.extend(row(slots[index, relation]) for relation in relations)
                return element
        glyph = table[labels[index]].glyph
        element = Element("mn" if glyph.isdigit() else "mi" if glyph.isalpha() else "mo", {XML_ID: f"s{index}"})
        element.text = glyph
        return element

    math = Element("math", xmlns="http://www.w3.org/1998/Math/MathML")
    lines = [row(first) for first in tree.roots(edges)]
    if len(lines) == 1:
        math.extend(lines)
    else:
        rows = SubElement(math, "mtable")
        for line in lines:
            SubElement(SubElement(rows, "mtr"), "mtd").append(line)
    return math
