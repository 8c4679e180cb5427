"""How well the samples so far read a writer whom the model has not seen, and that in plain words."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from inkcalc.collector.words import counted
from inkcalc.intervals import wilson
from inkcalc.model.head import Head
from inkcalc.strokes import Floats
from inkcalc.symbols import SymbolTable

_MOST_FOLDS = 8
"""More writers than this are left out in groups, so that the cost stops growing."""
_LEAST_TESTED = 20
_FEW_WRITERS = 5
_LEAST_OF_A_WRITER = 10
"""The figure is rough until `_FEW_WRITERS` people have this many drawings tested."""
_ALIKE = 0.1
"""The correlation of one writer's mistakes, by which many drawings from one hand count as fewer. Set on UNIPEN."""
_Z = 1.645
"""For a range that holds nine times in ten."""
_PAIRS_SHOWN = 4
_LEAST_MIX_UPS = 2
"""One mistake is as likely to be a slip of the pen."""
_CLASSES_NAMED = 12


@dataclass(frozen=True)
class Pair:
    """Two classes, and how many of their `tested` drawings were read as the other."""

    names: tuple[str, str]
    mixed: int
    tested: int


@dataclass(frozen=True)
class Outlook:
    """`accuracy` is the mean over the classes in `recalls`, and None until enough people have drawn."""

    writers: int = 0
    samples: int = 0
    accuracy: float | None = None
    likely: tuple[float, float] = (0, 1)
    """The range in which the accuracy on strangers lies."""
    recalls: dict[str, float] = field(default_factory=dict)
    pairs: list[Pair] = field(default_factory=list)
    rough: bool = True

    @classmethod
    def of(
        cls, features: Floats, labels: Sequence[str], writers: Sequence[str], rest: Callable[[], None] = lambda: None
    ) -> "Outlook":
        """Each sample is read by a head that has seen nothing of its writer. `rest` is called after each head.

        `features` has shape (samples, features). A sample whose class no one else has drawn is not tested.
        """
        truths, people = np.array(labels), np.unique(writers, return_inverse=True)[1]
        readings, by_writer, folds = Counter[tuple[str, str]](), Counter[int](), people % _MOST_FOLDS
        for fold in np.unique(folds):
            taught = folds != fold
            tested = ~taught & np.isin(truths, truths[taught])
            if tested.any() and len(np.unique(truths[taught])) > 1:
                head = Head.fit(features[taught], truths[taught].tolist())
                read = np.array(head.classes)[head.judge(features[tested]).argmax(1)]
                readings.update(zip(truths[tested].tolist(), read.tolist(), strict=True))
                by_writer.update(people[tested].tolist())
                rest()
        if readings.total() < _LEAST_TESTED:
            return cls(len(set(writers)), len(labels))
        by_class = Counter(truth for truth, _ in readings.elements())
        recalls = {name: readings[name, name] / count for name, count in by_class.items()}
        accuracy = sum(recalls.values()) / len(recalls)
        likely = wilson(accuracy, _worth(by_class, by_writer), _Z)
        rough = sum(count >= _LEAST_OF_A_WRITER for count in by_writer.values()) < _FEW_WRITERS
        return cls(len(set(writers)), len(labels), accuracy, likely, recalls, _pairs(readings, by_class), rough)

    @property
    def headline(self) -> str:
        if self.accuracy is None:
            return "Too early to tell how well a model would read a new writer"
        percent = min(round(100 * self.accuracy), 99)  # no test can show that nothing will ever be misread
        return f"{'Rough guess:' if self.rough else 'So far,'} a model reads {percent}% of a new writer's symbols"

    def notes(self, wanted: Sequence[str], table: SymbolTable) -> list[str]:
        """Sentences that say how far to trust the headline. `wanted` are the classes being collected."""
        if self.accuracy is None:
            return ["At least two people have to draw the same symbols, about a dozen each."]
        low, high = math.floor(100 * self.likely[0]), math.ceil(100 * self.likely[1])
        notes = [
            f"The true figure is likely between {low} and {high}%.",
            f"Each person's drawings were read by a quick model that had learned only from the others: "
            f"{counted(self.samples, 'sample')} from {self.writers:,} people in all.",
        ]
        if self.rough:
            notes.append("So few people cannot show how differently others write. Ask more people.")
        if untested := [table[name].glyph for name in wanted if name not in self.recalls]:
            named = " ".join(untested[:_CLASSES_NAMED]) + (" and more" if len(untested) > _CLASSES_NAMED else "")
            notes.append(f"Not counted yet, as too few people have drawn them: {named}")
        return notes

    def mix_ups(self, table: SymbolTable) -> list[tuple[str, str]]:
        """The most confused pairs: which, and how often."""
        return [
            (" and ".join(table[name].glyph for name in pair.names), f"{pair.mixed} of {pair.tested:,} drawings")
            for pair in self.pairs
        ]


def _pairs(readings: Counter[tuple[str, str]], by_class: Counter[str]) -> list[Pair]:
    mixed = Counter((min(names), max(names)) for names in readings.elements() if names[0] != names[1])
    pairs = [
        Pair(names, count, by_class[names[0]] + by_class[names[1]])
        for names, count in sorted(mixed.items())
        if count >= _LEAST_MIX_UPS
    ]
    return sorted(pairs, key=lambda pair: -pair.mixed / pair.tested)[:_PAIRS_SHOWN]


def _worth(by_class: Counter[str], by_writer: Counter[int]) -> float:
    """As how many independent drawings the tested ones count, given that classes weigh alike and writers recur."""
    balanced = len(by_class) ** 2 / sum(1 / count for count in by_class.values())
    from_one_hand = sum(count**2 for count in by_writer.values()) / by_writer.total()
    return balanced / (1 + _ALIKE * (from_one_hand - 1))
