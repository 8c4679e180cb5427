"""Reading strokes: find the lines, group the strokes of each, name the symbols, lay them out and rank the readings."""

import copy
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from inkcalc import limits
from inkcalc.bitmap import Pixels
from inkcalc.calc.read import alignment, lines, naming, ranking, structure
from inkcalc.calc.read.block import Block, Found, Writing
from inkcalc.calc.read.evidence import Networks
from inkcalc.calc.read.grouping import GroupingSearch
from inkcalc.calc.reading import Group, Line
from inkcalc.calc.syntax import typed
from inkcalc.errors import InkcalcError
from inkcalc.formats.inkml import Ink
from inkcalc.model.head import Head
from inkcalc.strokes import Floats, Strokes
from inkcalc.symbols import SymbolTable

GROUPINGS = ("learned", "projection")


class Reader:
    """With a `folder`, that model names the symbols. The shipped networks group and place them, if it has none."""

    def __init__(self, folder: Path | str | None = None, grouping: str = "learned") -> None:
        if grouping not in GROUPINGS:
            raise InkcalcError(f"the grouping is {' or '.join(GROUPINGS)}")
        self.grouping, self._networks = grouping, Networks(folder)
        self.model, self.classes = self._networks.model, self._networks.classes
        self.table = self.model.table

    def naming_with(self, head: Head, table: SymbolTable) -> "Reader":
        """A reader in which `head` alone names the symbols. It loads nothing, and so costs next to nothing to make."""
        other = copy.copy(self)
        other._networks = self._networks.naming_with(head, table)
        other.classes, other.table = other._networks.classes, table
        return other

    def read(
        self,
        strokes: Strokes,
        traced: bool = False,
        fixed: Mapping[Group, str] | None = None,
        chosen: Mapping[Group, str] | None = None,
        found: Found | None = None,
        memory: lines.BlockMemory | None = None,
    ) -> list[Line]:
        """The lines, from the top down. A `memory` spares reading the same line twice. See `Writing` for the rest."""
        if not strokes:
            return []
        weights = self._networks.picture_weights if traced else self._networks.pen_weights
        writing = Writing(strokes, traced, fixed or {}, chosen or {}, found, weights)
        writing.corrections = self._networks.corrections(writing)
        return lines.read_lines(writing, self._read_block, memory)

    def align(self, strokes: Strokes, latex: str) -> Ink | None:
        """The strokes cut into the symbols of `latex`, which they are known to say; None if the match is doubtful."""
        try:
            truth = alignment.truth_of(typed.lines_of(latex), self.table)
        except RecursionError:
            return None
        if not truth.whole or not 0 < len(truth.labels) <= len(strokes) <= limits.LINE_STROKES:
            return None
        writing = Writing(strokes, weights=self._networks.pen_weights)
        block = Block(writing, list(range(len(strokes))), one_line=False)
        groups = alignment.groups_for(truth, block, self._networks)
        if groups is None:
            return None
        return Ink(list(strokes), [list(group) for group in groups], truth.labels, truth.edges, {"truth": latex})

    def likeness(self, strokes: Strokes, latex: str) -> float:
        """From 0 to 1: the share of their symbols that `latex` and the unaided reading have in common, in order."""
        wanted = alignment.truth_of(typed.lines_of(latex), self.table)
        found = alignment.truth_of([line.tokens for line in self.read(strokes)], self.table)
        return SequenceMatcher(None, wanted.labels, found.labels, autojunk=False).ratio()

    def isolated(self, symbols: Sequence[Strokes], images: Pixels) -> Floats:
        """(symbols, classes): log-probabilities for symbols seen one at a time, by their strokes and their bitmaps."""
        return self._networks.isolated(symbols, images)

    def _read_block(self, block: Block) -> Line:
        networks, guesses = self._networks, []
        search = GroupingSearch(block, networks.together(block) if self.grouping == "learned" else None)
        for groups, cost in search:
            evidence = networks.evidence(block, groups)
            symbols = naming.symbols_of(evidence, block, networks.classes)
            trees = structure.trees(evidence.parents, evidence.children, symbols.kept, block.one_line)
            found = ranking.guesses_of(symbols, trees, cost, block, networks)
            search.report(max(guess.score for guess in found))
            guesses += found
        return ranking.best_line(guesses, block, networks)
