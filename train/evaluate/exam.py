"""Scoring one model or several on just the same symbols and expressions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.calc.read.reader import Reader
from inkcalc.data.dataset import Dataset, part_of
from inkcalc.disk.entries import entries
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.model import READER, Model
from inkcalc.progress import Progress
from inkcalc.symbols import table_of
from inkcalc.train import headline
from inkcalc.train.evaluate import robustness
from inkcalc.train.evaluate.expressions import LabelledExpression, problems_in, score_expressions
from inkcalc.train.scoring import Classifier, Scored, drawings_digest, score

_NAMED = 20
_AT_ONCE = 512


@dataclass
class Examined:
    """How one model did."""

    summary: dict[str, Any]
    """What `evaluate --json` prints."""
    scored: Scored | None = None
    """Its answers on single symbols, if there were any."""
    problems: Sequence[LabelledExpression] = ()
    """The expressions that it read."""


def examine(
    source: Path, judges: Sequence[Classifier], spoiled: bool, grouping: str, progress: Progress
) -> list[Examined]:
    """Score each of `judges` on what all of them have the classes for. With `spoiled`, on spoiled pictures too."""
    models = [judge for judge in judges if isinstance(judge, Model)]
    with entries(source) as files:
        problems = problems_in(files, table_of(source)) if len(models) == len(judges) else []
        problems = [problem for problem in problems if part_of(problem.file) == "test"] or problems
        results = [Examined({}) for _ in judges]
        if not problems or any(problem.ink and problem.ink.groups for problem in problems):
            results = _on_symbols(load(source, progress, variants=False, strokes=bool(problems)), judges)
        readers = [Reader(model.folder, grouping) for model in models] if problems else []
        readable, left_out = _readable(problems, readers)
        if problems and not readable and not results[0].scored:
            lacking = " ".join(list(left_out["unknown_classes"])[:_NAMED])
            raise InkcalcError(f"every expression holds a symbol that {_a_model(judges)} has no class for: {lacking}")
        for result, reader in zip(results, readers, strict=False):
            result.problems = readable
            result.summary = _with_expressions(result, reader, left_out, progress)
        for at, result in enumerate(results):
            if spoiled and readable:
                result.summary["robustness"] = robustness.of_expressions(readable, readers[at], progress)
            elif spoiled and result.scored:
                result.summary["robustness"] = robustness.of_symbols(result.scored.data, judges[at], progress)
    return results


def _a_model(judges: Sequence[Classifier]) -> str:
    return "the model" if len(judges) == 1 else "one of the models"


def _on_symbols(data: Dataset, judges: Sequence[Classifier]) -> list[Examined]:
    """Of a set that has a test part, only that is scored: models are trained on the rest."""
    tested = data.where(lambda sample: sample.split == "test")
    has_test_part = bool(len(tested))
    shared = set(judges[0].classes).intersection(*(judge.classes for judge in judges))
    if len(judges) > 1 and shared.isdisjoint((tested or data).classes):
        raise InkcalcError("no class of the data is known to all of the models, so there is nothing to compare them on")
    digest, results = drawings_digest(data), []
    for judge in judges:
        scored = score(tested or data, judge, only=shared)
        summary = headline.of(scored) | scored.summary()
        summary["among_all_classes"] = headline.of(scored.among_all())
        learned = isinstance(judge, Model) and judge.facts.get("drawings") == digest
        summary["learned_from"] = learned and not has_test_part
        results.append(Examined(summary, scored))
    return results


def _readable(
    problems: Sequence[LabelledExpression], readers: Sequence[Reader]
) -> tuple[list[LabelledExpression], dict[str, Any]]:
    """The expressions that every reader has the classes for; and of the rest, how many need each missing class."""
    known = [(set(reader.classes), reader.table) for reader in readers]
    lacking = [set[str]().union(*(problem.lacking(*each) for each in known)) for problem in problems]
    readable = [problem for problem, names in zip(problems, lacking, strict=True) if not names]
    unknown = Counter(name for names in lacking for name in sorted(names))
    return readable, {"left_out": len(problems) - len(readable), "unknown_classes": dict(unknown.most_common())}


def _with_expressions(result: Examined, reader: Reader, left_out: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """The summary, with its `expressions`. Where there are no single symbols, `accuracy` is of whole expressions."""
    if not result.problems:
        return result.summary | {"expressions": {"count": 0, "misread": []} | left_out}
    found = score_expressions(result.problems, reader, progress) | left_out
    if result.scored and (reader.model.folder / READER).is_dir():
        found["isolated_symbols"] = _isolated(result.scored.data, reader)
    return {"accuracy": found["whole_expressions"], "count": found["count"]} | result.summary | {"expressions": found}


def _isolated(data: Dataset, reader: Reader) -> float:
    """Each symbol on its own, with no context and no size, by its strokes and its bitmap."""
    data = data.take([at for at, sample in enumerate(data.samples) if sample.strokes])
    # CROHME's 101 classes have one dot, for the decimal point and for · alike.
    names = np.array(["dot" if name == "cdot" else name for name in reader.classes])
    truth = np.array(["dot" if sample.label == "cdot" else sample.label for sample in data.samples])
    held, right = np.isin(names, truth), 0
    for start in range(0, len(data), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        scores = reader.isolated([sample.strokes or [] for sample in data.samples[part]], data.images[part])
        right += int((names[held][scores[:, held].argmax(1)] == truth[part]).sum())
    return right / len(data)
