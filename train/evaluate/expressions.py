"""Scoring the reader on labelled InkML and on labelled photos."""

import csv
import time
from collections import Counter
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from inkcalc import limits
from inkcalc.augment import photos
from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.picture import open_photo, read_picture
from inkcalc.calc.read.reader import Reader
from inkcalc.calc.reading import Line
from inkcalc.calc.syntax import typed
from inkcalc.calc.syntax.handwritten import as_meant
from inkcalc.calc.syntax.nodes import FUNCTIONS, Syntax
from inkcalc.calc.syntax.parser import Refusal, parse
from inkcalc.calc.syntax.words import with_words
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml, pictures
from inkcalc.maths import tree
from inkcalc.maths.glyphs import DEGREE, SPACE, glyph_of
from inkcalc.maths.tree import Token
from inkcalc.progress import Progress
from inkcalc.symbols import SymbolTable, decoded, folder_name

_ONLY_LAYOUT = ("{", "}", "^", "_", SPACE, r"\mathrm")
_DRAWN_AS: dict[str, Sequence[str]] = {r"\frac": "-", "*": "*×·", "/": "/÷-", DEGREE: "°o"} | {
    accent: [name] for name, accent in tree.AS_ACCENT.items()
}
"""Any one of these may be what was written where a typed truth has the token."""


@dataclass
class LabelledExpression:
    """A file and what it says. `ink` is None for a photo."""

    file: str
    truth: list[list[Token]]
    picture: Callable[[], Pixels]
    ink: inkml.Ink | None = None

    def solved_by(self, lines: Sequence[Line]) -> bool:
        """Ink must be read symbol for symbol. A photo's truth is typed, so `*` stands for × and `/` for a bar."""
        spell = _spelling if self.ink and self.ink.edges else _meaning
        return [spell(line.tokens) for line in lines] == [spell(tokens) for tokens in self.truth]

    def lacking(self, classes: Container[str], table: SymbolTable) -> set[str]:
        """The classes, beyond these, that it would take to read it."""
        if self.ink and self.ink.labels:
            return {label for label in self.ink.labels if label not in classes}
        texts = (text for tokens in self.truth for text in _written(tokens))
        return {name for text in texts for name in _lacking(text, classes, table)}


def problems_in(files: Sequence[Entry], table: SymbolTable) -> list[LabelledExpression]:
    """InkML files that state their truth, and pictures listed in a labels.tsv with `file` and `truth` columns."""
    named, found = {entry.name: entry for entry in files}, []
    for entry in files:
        with suppress(InkcalcError):  # loading the symbols names the files that cannot be read
            if entry.suffix == ".inkml" and (ink := inkml.read(entry.read(), table)).strokes:
                truth = [
                    tree.tokens(ink.labels, ink.edges or [], first, table) for first in tree.roots(ink.edges or [])
                ]
                if truth := truth or typed.lines_of(ink.notes.get("truth", "")):
                    found.append(LabelledExpression(entry.name, truth, partial(photos.rendered, ink.strokes), ink))
        if entry.base == "labels.tsv":
            for row in csv.DictReader(decoded(entry.read(), entry.name).splitlines(), delimiter="\t"):
                shown = named.get(f"{entry.folder}/{row.get('file')}".lstrip("/"))
                if shown and shown.suffix in pictures.SUFFIXES and row.get("truth"):
                    found.append(LabelledExpression(shown.name, typed.lines_of(row["truth"]), partial(_colours, shown)))
    return found


def lines_in(picture: Callable[[], Pixels], reader: Reader) -> list[Line]:
    try:
        return read_picture(picture(), reader)
    except InkcalcError:
        return []


def score_expressions(problems: Sequence[LabelledExpression], reader: Reader, progress: Progress) -> dict[str, Any]:
    """Shares that are right: of symbols (grouped; grouped and named), and of expressions (tree; everything)."""
    tally, misread, seconds = Counter[str](), [], []
    for done, problem in enumerate(problems, 1):
        started, ink, lines = time.perf_counter(), problem.ink, []
        with suppress(InkcalcError):
            lines = reader.read(ink.strokes) if ink else lines_in(problem.picture, reader)
        seconds.append(time.perf_counter() - started)
        if not problem.solved_by(lines):
            misread.append(
                [problem.file, " ; ".join(map(tree.latex, problem.truth)), " ; ".join(x.latex for x in lines)]
            )
        if ink and ink.groups:
            read = {mark.strokes: mark.label for line in lines for mark in line.marks}
            tally["all symbols"] += len(ink.groups)
            tally["grouping"] += sum(tuple(group) in read for group in ink.groups)
            tally["symbols"] += sum(
                read.get(tuple(g)) == label for g, label in zip(ink.groups, ink.labels, strict=True)
            )
        if ink and ink.edges:
            links = set().union(*(_links([mark.strokes for mark in line.marks], line.edges) for line in lines))
            tally["all trees"] += 1
            tally["structure"] += links == _links([tuple(group) for group in ink.groups], ink.edges)
        progress("Reading", done, len(problems))
    totals = {"grouping": "all symbols", "symbols": "all symbols", "structure": "all trees"}
    shares = {name: tally[name] / tally[total] for name, total in totals.items() if tally[total]}
    whole = {"whole_expressions": 1 - len(misread) / len(problems), "count": len(problems)}
    return shares | whole | {"p95_ms": round(1000 * float(np.percentile(seconds, 95))), "misread": misread}


def _written(tokens: Sequence[Token]) -> list[str]:
    """The tokens of a typed truth that stand for ink. The brackets round a root's index do not."""
    texts, in_index = [""], False
    for token in with_words(tokens, ())[0]:
        if token.text == "[" and texts[-1] == r"\sqrt":
            in_index = True
        elif token.text == "]" and in_index:
            in_index = False
        elif token.text not in _ONLY_LAYOUT:
            texts.append(token.text)
    return texts[1:]


def _lacking(text: str, classes: Container[str], table: SymbolTable) -> list[str]:
    """The classes, beyond these, that one token takes. A word, such as ln, can be read letter by letter."""

    def class_of(spelling: str) -> str:
        symbol = table.find(spelling)
        return symbol.name if symbol else folder_name(spelling)[: limits.NAME_LENGTH]

    ways = [class_of(spelling) for spelling in _DRAWN_AS.get(text, [text])]
    if any(name in classes for name in ways):
        return []
    is_command = text.startswith("\\") and not text.startswith(r"\text{") and text[1:] not in FUNCTIONS
    if is_command or text in _DRAWN_AS:
        return ways[:1]
    return [name for name in map(class_of, glyph_of(text).replace(" ", "")) if name not in classes]


def _colours(entry: Entry) -> Pixels:
    return open_photo(entry.read())[0]


def _links(groups: Sequence[tuple[int, ...]], edges: Sequence[tree.Edge]) -> set[Any]:
    return {
        (group, parent != tree.ROOT and groups[parent], how) for group, (parent, how) in zip(groups, edges, strict=True)
    }


def _spelling(tokens: Sequence[Token]) -> object:
    return [token.text for token in as_meant(list(tokens))]


def _meaning(tokens: Sequence[Token]) -> object:
    def shape(node: Syntax) -> Any:
        parts = [shape(part) for part in node.parts if part.kind != "?"]
        if node.kind == "frac":
            return ["factors", "", ["*", "", parts[0]], ["/", "", parts[1]]]
        return parts[0] if node.kind == "group" else [node.kind, node.text, *parts]

    try:
        return shape(parse(tokens)[0])
    except Refusal:
        return _spelling(tokens)
