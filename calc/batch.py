"""Answering many inputs in order, on all cores once there are enough files to pay for starting processes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from inkcalc.calc.calculator import Calculator
from inkcalc.calc.reading import Line
from inkcalc.errors import InkcalcError, explain

_FILES_A_WORKER = 6
"""A worker takes about as long to start as this many photos take to read."""
_AHEAD = 500
"""The most answers that wait behind a slow file. The other workers carry on for that long."""


@dataclass(frozen=True)
class Setup:
    """What a `Calculator` is made from."""

    model: Path | None
    grouping: str
    degrees: bool


@dataclass
class Answered:
    """One input's lines, or why it has none. If its annotated picture could not be written, it has both."""

    lines: list[Line] = field(default_factory=list)
    error: str | None = None
    annotated: Path | None = None


def answers(setup: Setup, texts: Sequence[str], files: Sequence[tuple[Path, Path | None]]) -> Iterator[Answered]:
    """For the texts and then the files. Each file comes with the place for its annotated picture, if one is wanted."""
    workers = 0
    if len(files) >= 2 * _FILES_A_WORKER:
        from inkcalc.loading.workers import worker_count

        workers = min(worker_count(), len(files) // _FILES_A_WORKER)
    jobs = (partial(_answered, setup, file, target) for file, target in files)
    if workers > 1:
        from inkcalc.calc.read.reader import Reader
        from inkcalc.loading.workers import in_workers

        if setup.model or setup.grouping != "learned":
            Reader(setup.model, setup.grouping)  # a wrong model folder is reported once, not for every file
        results = in_workers(jobs, workers, _AHEAD)
    else:
        if files:
            _calculator(setup).ink([])  # likewise
        results = (job() for job in jobs)
    yield from (_answered(setup, text, None) for text in texts)
    yield from results


@cache
def _calculator(setup: Setup) -> Calculator:
    return Calculator(setup.model, setup.grouping, setup.degrees)


def _answered(setup: Setup, source: Path | str, target: Path | None) -> Answered:
    calculator, found = _calculator(setup), Answered()
    try:
        found.lines = calculator.text(source) if isinstance(source, str) else calculator.file(source)
        if target and _annotate(Path(source), found.lines, calculator, target):
            found.annotated = target
    except (InkcalcError, OSError) as error:
        found.error = getattr(error, "strerror", None) or explain(error)
    return found


def _annotate(source: Path, lines: list[Line], calculator: Calculator, target: Path) -> bool:
    """Whether it was a picture."""
    from inkcalc.calc.annotate import annotated
    from inkcalc.calc.photo.picture import open_photo
    from inkcalc.disk.files import write_whole
    from inkcalc.formats import inkml

    if inkml.is_xml(content := source.read_bytes()):
        return False
    colours, shrunk = open_photo(content)
    write_whole(target, annotated(colours, lines, calculator.reader.table, shrunk))
    return True
