"""Evaluating models on whatever a data set holds: single symbols, labelled InkML, labelled photos.

May import: the core, `augment`, `calc`, `scoring`, `headline`, `paired` and `reports`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from inkcalc.disk.files import write_whole
from inkcalc.disk.outputs import require_replaceable
from inkcalc.errors import InkcalcError
from inkcalc.model import Model
from inkcalc.progress import Progress, silent
from inkcalc.symbols import table_of
from inkcalc.train.evaluate import comparison
from inkcalc.train.evaluate.exam import examine
from inkcalc.train.evaluate.morphology import Morphology
from inkcalc.train.reports import pages
from inkcalc.train.scoring import Classifier

MORPHOLOGY = "morphology"


def evaluate(
    source: Path | str,
    model: Path | str | None = None,
    report_file: Path | str | None = None,
    robustness: bool = False,
    grouping: str = "learned",
    progress: Progress = silent,
) -> dict[str, Any]:
    """The figures that `inkcalc evaluate --json` prints. `model` is a model folder, "shipped" or "morphology"."""
    source = Path(source)
    if report_file:
        require_replaceable(Path(report_file), source)
    (result,) = examine(source, [_judge(model or "shipped")], robustness, grouping, progress)
    if report_file:
        page = pages.evaluation(source.resolve().name, result.scored, result.summary, table_of(source))
        write_whole(Path(report_file), page.encode())
    return result.summary


def compare(
    source: Path | str,
    models: Sequence[Path | str],
    report_file: Path | str | None = None,
    robustness: bool = False,
    grouping: str = "learned",
    progress: Progress = silent,
) -> dict[str, Any]:
    """Score `models` on the samples that all of them have the classes for, and say whether the best leads by chance."""
    source, names = Path(source), [str(model) for model in models]
    if not 2 <= len(set(names)) == len(names):
        raise InkcalcError("a comparison needs two or more models, each named once")
    if report_file:
        require_replaceable(Path(report_file), source)
    results = examine(source, [_judge(model) for model in models], robustness, grouping, progress)
    found = comparison.of(dict(zip(names, results, strict=True)))
    if report_file:
        table = results[0].scored.data.table if results[0].scored else table_of(source)
        write_whole(Path(report_file), pages.comparison(source.resolve().name, found, table).encode())
    return found


def _judge(name: Path | str) -> Classifier:
    return Morphology() if str(name).lower() == MORPHOLOGY else Model(name)
