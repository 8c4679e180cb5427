"""The layout of an expression: each symbol hangs from a parent symbol by one relation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from inkcalc.symbols import SymbolTable

RELATIONS = ("right", "superscript", "subscript", "above", "below", "inside")
RIGHT, SUP, SUB, ABOVE, BELOW, INSIDE = range(len(RELATIONS))
ROOT = -1

Edge = tuple[int, int]
"""(parent, relation). The first symbol of each line has (`ROOT`, `RIGHT`)."""

LIMITED = ("sum", "prod", "int", "lim")
"""Their limits count as subscripts and superscripts, whether written beside or under and over them."""

AS_ACCENT = {"minus": r"\overline", "caret": r"\hat", "sim": r"\tilde", "cdot": r"\dot", "rightarrow": r"\vec"}
"""A symbol with a row `BELOW` it and none `ABOVE` is an accent. Like a fraction bar, it stands for the whole."""

_LATEX_ORDER = (ABOVE, BELOW, INSIDE, SUB, SUP)


@dataclass(frozen=True)
class Token:
    """A piece of LaTeX, and where it came from: a symbol's index, or a column of typed text."""

    text: str
    at: int


@dataclass
class Piece:
    """A symbol with the rows that hang from it, by relation. Text, LaTeX and MathML are all written from these.

    A piece with no `latex` is a pair of braces round its `INSIDE` row.
    """

    latex: str
    at: int = 0
    held: dict[int, "Row"] = field(default_factory=dict)


Row = list[Piece]
"""The symbols on one baseline."""


def roots(edges: Sequence[Edge]) -> list[int]:
    """The first symbol of each line."""
    return [index for index, (parent, _) in enumerate(edges) if parent == ROOT]


def children(edges: Sequence[Edge]) -> dict[Edge, int]:
    """The symbol that hangs from each (parent, relation)."""
    return {edge: index for index, edge in enumerate(edges) if edge[0] != ROOT}


def primes_raised(labels: Sequence[str], edges: Sequence[Edge]) -> list[Edge]:
    """With every prime a superscript. CROHME puts half of them on the baseline."""
    raised = list(edges)
    for prime in (at for at, label in enumerate(labels) if label == "prime"):
        base, relation = raised[prime]
        slots = children(raised)
        held = [how for parent, how in slots if parent == prime]
        free = base != ROOT and (base, SUP) not in slots and labels[base] != "prime"
        if relation == RIGHT and free and set(held) <= {RIGHT}:
            raised = [(base, RIGHT) if edge == (prime, RIGHT) else edge for edge in raised]
            raised[prime] = (base, SUP)
    return raised


def row(slots: dict[Edge, int], first: int | None) -> Iterator[int]:
    """`first` and the symbols that follow it on its baseline."""
    while first is not None:
        yield first
        first = slots.get((first, RIGHT))


def walk(slots: dict[Edge, int], first: int) -> Iterator[tuple[int, str]]:
    """The row from `first` in LaTeX's order: (symbol, "") for a symbol, (its owner, mark) for a brace or sign.

    Every symbol under `first` appears exactly once, however unusual the tree.
    """
    for index in row(slots, first):
        yield index, ""
        for relation in _LATEX_ORDER:
            if (index, relation) in slots:
                *opening, closing = _marks(relation, (index, INSIDE) in slots)
                yield from ((index, mark) for mark in opening)
                yield from walk(slots, slots[index, relation])
                yield index, closing


def _marks(relation: int, is_root: bool) -> list[str]:
    """What LaTeX writes round a row: the last mark closes it."""
    if relation == ABOVE and is_root:
        return ["[", "]"]
    return list({SUB: "_{}", SUP: "^{}"}.get(relation, "{}"))


def pieces(labels: Sequence[str], edges: Sequence[Edge], first: int, table: SymbolTable) -> Row:
    """The line that starts at `first`."""
    slots = children(edges)

    def piece(index: int) -> Piece:
        hanging = [relation for relation in _LATEX_ORDER if (index, relation) in slots]
        held = {relation: [piece(at) for at in row(slots, slots[index, relation])] for relation in hanging}
        if labels[index] == "minus" and ABOVE in held and BELOW in held:
            return Piece(r"\frac", index, held)
        if labels[index] in AS_ACCENT and BELOW in held and ABOVE not in held and INSIDE not in held:
            held[INSIDE] = held.pop(BELOW)
            return Piece(AS_ACCENT[labels[index]], index, held)
        return Piece(table[labels[index]].latex, index, held)

    return [piece(index) for index in row(slots, first)]


def spelled(line: Row) -> list[Token]:
    """A row as LaTeX tokens."""
    found = []
    for piece in line:
        if piece.latex:
            found.append(Token(piece.latex, piece.at))
        for relation in _LATEX_ORDER:
            if relation in piece.held:
                *opening, closing = (Token(mark, piece.at) for mark in _marks(relation, INSIDE in piece.held))
                found += [*opening, *spelled(piece.held[relation]), closing]
            elif relation == INSIDE and piece.latex == r"\sqrt":
                found += [Token("{", piece.at), Token("}", piece.at)]
    return found


def tokens(labels: Sequence[str], edges: Sequence[Edge], first: int, table: SymbolTable) -> list[Token]:
    """The line that starts at `first`, as LaTeX tokens."""
    return spelled(pieces(labels, edges, first, table))


def latex(line: Sequence[Token]) -> str:
    """Tokens joined, with a space only where a command needs one."""
    texts = [token.text for token in line]
    out = []
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        out.append(text)
        if text[0] == "\\" and text[-1].isalpha() and following[:1].isalnum():
            out.append(" ")
    return "".join(out)
