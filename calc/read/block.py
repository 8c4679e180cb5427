"""The reader's input: all the writing, and the blocks of it that are read together."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from inkcalc.calc.read.teaching import Corrections
from inkcalc.calc.read.weights import PEN, Weights
from inkcalc.calc.reading import Group
from inkcalc.strokes import Floats, Strokes, boxes, standardise


@dataclass
class Found:
    """Whole symbols that were found in a picture's pixels. A stroke in no group is a symbol with no such evidence."""

    groups: Sequence[Group]
    classes: Sequence[str]
    scores: Floats
    """(groups, classes): log-probabilities."""
    relations: Floats
    """(groups, relations): the chance that each hangs from its parent so. The first of a line hangs to the right."""
    holds: Floats
    """(groups, relations): the chance that another symbol hangs from it so."""


@dataclass
class Writing:
    strokes: Strokes
    traced: bool = False
    """Whether the strokes were traced from a picture."""
    fixed: Mapping[Group, str] = field(default_factory=dict)
    """The user's word that these strokes are this symbol."""
    chosen: Mapping[Group, str] = field(default_factory=dict)
    """The user's word that the line of these strokes is this LaTeX."""
    found: Found | None = None
    weights: Weights = PEN
    corrections: Corrections | None = None
    """The looks of the `fixed` symbols."""
    familiar: Container[str] = ()
    """Letters that have been read for sure elsewhere in it."""

    def __post_init__(self) -> None:
        self.boxes = boxes(self.strokes)


class Block:
    """A line, or a tangle of lines. Its groups number its strokes from 0; `indices` are their places in `writing`."""

    def __init__(self, writing: Writing, indices: list[int], one_line: bool) -> None:
        self.writing, self.indices, self.one_line = writing, indices, one_line
        self.weights = writing.weights
        self.strokes = [writing.strokes[index] for index in indices]
        self.boxes = writing.boxes[indices]
        self.points = standardise(self.strokes)
        place = {index: at for at, index in enumerate(indices)}
        self.fixed = {
            tuple(place[index] for index in group): label
            for group, label in writing.fixed.items()
            if place.keys() >= set(group)
        }
        self.found = {
            tuple(place[index] for index in sorted(group)): number
            for number, group in enumerate(writing.found.groups if writing.found else ())
            if place.keys() >= set(group)
        }
        """The number of each group in `writing.found`."""
        self.votes: dict[Group, Floats] = {}
        """What the bitmap network said of each group so far. Regrouping asks about most of them again."""

    def in_writing(self, group: Iterable[int]) -> Group:
        return tuple(self.indices[at] for at in group)

    def box_of(self, group: Group) -> Floats:
        """(left, top, right, bottom)."""
        own = self.boxes[list(group)]
        return np.concatenate([own[:, :2].min(0), own[:, 2:].max(0)])
