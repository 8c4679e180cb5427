"""What was loaded, in figures and in one line."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from textwrap import fill

from inkcalc.data.dataset import PARTS, Dataset, Skipped

_CLASSES_NAMED = 20
_LISTED = 50
_WIDTH = 100


@dataclass
class Summary:
    """The dictionaries count samples. Those of unknown writer or part are in none."""

    count: int
    formats: dict[str, int]
    classes: dict[str, int]
    writers: dict[str, int]
    parts: dict[str, int]
    variants: int
    polarity: dict[str, int]
    skipped: list[Skipped]
    notes: list[str]

    @classmethod
    def of(cls, data: Dataset) -> "Summary":
        labels = Counter(sample.label for sample in data.samples)
        parts = Counter(sample.split for sample in data.samples)
        return cls(
            len(data),
            dict(+data.about.formats),
            {name: labels[name] for name in data.table.ordered(labels)},
            dict(Counter(sample.writer for sample in data.samples if sample.writer).most_common()),
            {name: parts[name] for name in PARTS if parts[name]},
            sum(bool(sample.parent) for sample in data.samples),
            dict(+data.about.polarity),
            data.skipped,
            data.about.notes,
        )

    def line(self) -> str:
        names = list(self.classes)
        shown = " ".join(names if len(names) <= _CLASSES_NAMED else [*names[: _CLASSES_NAMED - 1], "..."])
        said = [
            f"{counted(self.count, 'sample')} ({', '.join([*self.formats, *self.polarity])})",
            f"{counted(len(names), 'class', 'classes')} ({shown})",
            counted(len(self.writers), "writer") if self.writers else "writers unknown",
            *(f"{count:,} {part}" for part, count in self.parts.items()),
        ]
        if self.variants:
            said.append(counted(self.variants, "variant"))
        if self.skipped:
            said.append(f"{len(self.skipped):,} skipped")
        return ", ".join(said)

    def lines(self) -> list[str]:
        """All of it, for a terminal."""
        unsigned = self.count - sum(self.writers.values())
        writers = f"{len(self.writers):,}: {_listing(self.writers)}" if self.writers else "unknown"
        rows = [
            ("Samples", f"{self.count:,}"),
            ("Format", _listing(self.formats)),
            ("Ink", _listing(self.polarity)),
            ("Classes", f"{len(self.classes):,}: {_listing(self.classes)}"),
            ("Writers", f"{writers}; {unsigned:,} samples have none" if self.writers and unsigned else writers),
            ("Parts", _listing(self.parts) or "none given"),
            ("Variants", f"{self.variants:,}"),
            ("Skipped", f"{len(self.skipped):,}"),
            *(("", f"{one.file}: {one.reason}") for one in self.skipped[:_LISTED]),
            *(("Note", note) for note in self.notes),
        ]
        return [
            fill(text, _WIDTH, initial_indent=f"{name:10}", subsequent_indent=" " * 10, break_on_hyphens=False)
            for name, text in rows
        ]


def _listing(counts: dict[str, int]) -> str:
    shown = ", ".join(f"{name} ({count:,})" for name, count in islice(counts.items(), _LISTED))
    return shown if len(counts) <= _LISTED else f"{shown} and {len(counts) - _LISTED:,} more; --json lists them all"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
