"""Between layout trees and presentation MathML, which InkML files also keep their truth in."""

from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from inkcalc.maths import tree
from inkcalc.maths.glyphs import ACCENTS, glyph_of
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, RIGHT, ROOT, SUB, SUP, Edge, Piece, Row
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
        if element.get("accent") == "true":
            own = symbols[parts[1].attrib[XML_ID]]
            hang(span(parts[0])[0], (own, BELOW))
            return own, own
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
    """MathML for a page of ink. Symbol number n has the id `sn`."""
    glyphs = [table[label].glyph for label in labels]
    return written([tree.pieces(labels, edges, first, table) for first in tree.roots(edges)], glyphs)


def markup(line: Row) -> str:
    return tostring(written([line]), "unicode")


def written(lines: Sequence[Row], glyphs: Sequence[str] | None = None) -> Element:
    """With `glyphs`, one for each symbol of some ink, every symbol stays an element of its own and has an id."""

    def row(pieces: Row) -> Element:
        element = Element("mrow")
        element.extend(scripted(piece) for piece in (pieces if glyphs else _whole_numbers(pieces)))
        return element

    def scripted(piece: Piece) -> Element:
        scripts = tuple(relation for relation in (SUB, SUP) if relation in piece.held)
        if not scripts:
            return plain(piece)
        element = Element(next(tag for tag, relations in _SCRIPTS.items() if relations == scripts))
        element.extend([plain(piece), *(row(piece.held[relation]) for relation in scripts)])
        return element

    def plain(piece: Piece) -> Element:
        held = [relation for relation in (ABOVE, BELOW, INSIDE) if relation in piece.held]
        named = {XML_ID: f"s{piece.at}"} if glyphs else {}
        if not piece.latex:
            return row(piece.held.get(INSIDE, []))
        if piece.latex in ACCENTS and held == [INSIDE]:
            element = Element("mover", accent="true")
            element.append(row(piece.held[INSIDE]))
            SubElement(element, "mo", named).text = ACCENTS[piece.latex]
            return element
        if piece.latex == r"\binom":
            stack = Element("mfrac", linethickness="0")
            stack.extend(row(piece.held.get(relation, [])) for relation in (ABOVE, BELOW))
            element = row([Piece("("), Piece(")")])
            element.insert(1, stack)
            return element
        for tag, relations in {**_HOLDERS, "msqrt": (INSIDE,)}.items():
            if set(held) == set(relations) and (glyphs or piece.latex in (r"\frac", r"\sqrt")):
                element = Element(tag, named)
                element.extend(row(piece.held[relation]) for relation in relations)
                return element
        glyph = glyphs[piece.at] if glyphs else glyph_of(piece.latex)
        element = Element(_tag_of(piece.latex, glyph), named)
        element.text = glyph.replace(" ", "\N{NO-BREAK SPACE}")  # MathML trims plain spaces
        return element

    math = Element("math", xmlns="http://www.w3.org/1998/Math/MathML")
    if len(lines) == 1:
        math.append(row(lines[0]))
    else:
        rows = SubElement(math, "mtable")
        for line in lines:
            SubElement(SubElement(rows, "mtr"), "mtd").append(row(line))
    return math


def _tag_of(latex: str, glyph: str) -> str:
    if latex.startswith(r"\text"):
        return "mtext"
    if glyph[:1].isdigit():
        return "mn"
    return "mi" if glyph.isalpha() else "mo"


def _whole_numbers(pieces: Row) -> Row:
    """The digits of each number as one piece."""
    joined: Row = []
    for piece in pieces:
        in_number = joined and joined[-1].latex[:1].isdigit() and not joined[-1].held
        if in_number and (piece.latex.isdigit() or piece.latex == "."):
            joined[-1] = Piece(joined[-1].latex + piece.latex, joined[-1].at, piece.held)
        else:
            joined.append(piece)
    return joined
