"""The layout of an expression: each symbol hangs from a parent symbol by one relation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inkcalc.symbols import SymbolTable

RELATIONS = ("right", "superscript", "subscript", "above", "below", "inside")
RIGHT, SUP, SUB, ABOVE, BELOW, INSIDE = range(len(RELATIONS))
ROOT = -1

Edge = tuple[int, int]
"""(parent, relation). The first symbol of each line has (`ROOT`, `RIGHT`)."""

LIMITED = ("sum", "int", "lim")
"""Their limits count as subscripts and superscripts, whether written beside or under and over them."""


@dataclass(frozen=True)
class Token:
    """A piece of LaTeX, and where it came from: a symbol's index, or a column of typed text."""

    text: str
    at: int


def roots(edges: Sequence[Edge]) -> list[int]:
    """The first symbol of each line."""
    return [index for index, (parent, _) in enumerate(edges) if parent == ROOT]


def children(edges: Sequence[Edge]) -> dict[Edge, int]:
    """The symbol that hangs from each (parent, relation)."""
    return {edge: index for index, edge in enumerate(edges) if edge[0] != ROOT}


def row(slots: dict[Edge, int], first: int | None) -> Iterator[int]:
    """`first` and the symbols that follow it on its baseline."""
    while first is not None:
        yield first
        first = slots.get((first, RIGHT))


def walk(slots: dict[Edge, int], first: int) -> Iterator[tuple[int, str]]:
    """The row from `first` in LaTeX's order: (symbol, "") for a symbol, (its owner, mark) for a brace or sign.

    Every symbol under `first` appears exactly once, however unusual the tree.
    """

    def enclosed(owner: int, relation: int, *marks: str) -> Iterator[tuple[int, str]]:
        if (owner, relation) in slots:
            yield from ((owner, mark) for mark in marks[:-1])
            yield from walk(slots, slots[owner, relation])
            yield owner, marks[-1]

    for index in row(slots, first):
        yield index, ""
        yield from enclosed(index, ABOVE, *("[]" if (index, INSIDE) in slots else "{}"))
        yield from enclosed(index, BELOW, "{", "}")
        yield from enclosed(index, INSIDE, "{", "}")
        yield from enclosed(index, SUB, "_", "{", "}")
        yield from enclosed(index, SUP, "^", "{", "}")


def tokens(labels: Sequence[str], edges: Sequence[Edge], first: int, table: SymbolTable) -> list[Token]:
    """The line that starts at `first`, as LaTeX tokens."""
    slots = children(edges)
    found = []
    for index, mark in walk(slots, first):
        if mark:
            found.append(Token(mark, index))
        elif labels[index] == "minus" and (index, ABOVE) in slots and (index, BELOW) in slots:
            found.append(Token(r"\frac", index))
        else:
            found.append(Token(table[labels[index]].latex, index))
            if labels[index] == "sqrt" and (index, INSIDE) not in slots:
                found += [Token("{", index), Token("}", index)]
    return found


def latex(line: Sequence[Token]) -> str:
    """Tokens joined, with a space only where a command needs one."""
    texts = [token.text for token in line]
    out = []
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        spaced = text[0] == "\\" and text[-1].isalpha() and following[:1].isalnum()
        out.append(text + " " * spaced)
    return "".join(out)
