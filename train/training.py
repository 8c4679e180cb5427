"""From class folders to a model folder."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from inkcalc import model
from inkcalc.augment import starter
from inkcalc.data import splits
from inkcalc.data.dataset import Dataset, Skipped
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.progress import Progress, silent
from inkcalc.symbols import DIGITS
from inkcalc.train.classifier import mnist
from inkcalc.train.reports import pages
from inkcalc.train.scoring import Scored, score

REPORT = "report.html"
_PEN_DIGITS = 300


@dataclass(frozen=True)
class Plan:
    """How to train. `mnist` is a folder of IDX files or an mnist.npz; None downloads it, and False leaves it out."""

    recipe: str = "default"
    epochs: float | None = None
    seed: int = 0
    mnist: Path | str | bool | None = None
    held_out: float = 0.1
    """The share kept for validation, and again for testing."""
    folds: int = 0
    start: Path | str | None = None
    """A model folder, or "shipped", to adapt in place of training a new network."""
    reader_steps: int = 0
    """Above 0, the networks that group and place strokes are trained too."""

    def __post_init__(self) -> None:
        if self.epochs is not None and not 0 < self.epochs <= 10_000:
            raise InkcalcError("epochs must be above 0 and at most 10,000")
        if not 0 <= self.held_out <= 0.25:
            raise InkcalcError("the held-out share must be from 0 to 0.25")
        if self.folds and not 2 <= self.folds <= 100:
            raise InkcalcError("folds must be from 2 to 100")


def train(
    sources: Sequence[Path | str] | Path | str,
    out: Path | str,
    plan: Plan | None = None,
    progress: Progress = silent,
    on_skipped: Callable[[list[Skipped]], object] = len,
) -> model.Model:
    """Train on `sources` mixed with MNIST, and write the model folder `out` with its report.

    An interrupted run carries on when it is called again with the same data and plan.
    `on_skipped` is told which files gave no sample.
    """
    paths = [Path(sources)] if isinstance(sources, Path | str) else [Path(source) for source in sources]
    out, plan = Path(out), plan or Plan()
    require_free(out, *paths)
    base = None if plan.start is None else model.shipped() if plan.start == "shipped" else model.Model(plan.start)
    own = _joined(paths, progress)
    on_skipped(own.skipped)

    from inkcalc.train.classifier import adapt, recipes, saving
    from inkcalc.train.classifier.fit import fit, weights_of

    name = str(base.facts.get("recipe")) if base else plan.recipe.lower()
    recipe = recipes.recipe_named(name)
    recipe = replace(recipe, epochs=plan.epochs or recipe.epochs)
    data = own if base or plan.mnist is False else Dataset.joined([own, mnist.load(plan.mnist or None, progress)])
    extra = [] if base or recipe.classic else _synthetic(data, plan)
    classes = Dataset.joined([data, *extra]).classes
    if base:
        classes = base.classes + [label for label in classes if label not in base.classes]
        data.table = base.table.extended(data.table.additions())
    if len(classes) < 2:
        raise InkcalcError("training needs at least two classes")

    def learn(taught: Dataset, val: Dataset, saved: Path, folder: Path) -> tuple[dict[str, Any], list[list[float]]]:
        """Fit a network and write it to `folder`. Returns its manifest's facts and its loss curves."""
        taught, started = Dataset.joined([taught, *extra]), time.perf_counter()
        if base:
            network, history, prior = adapt.adapt(base, recipe, taught, val, classes, plan.seed, progress)
        else:
            network, history = fit(recipe, taught, val, classes, plan.seed, saved, progress)
            prior = np.bincount(taught.labels(classes), weights_of(taught, recipe), len(classes)) + 1
        facts = {"classes": classes, "prior": (prior / prior.sum()).tolist(), "recipe": name, "seed": plan.seed}
        facts |= {"adapted": bool(base), "training_seconds": round(time.perf_counter() - started, 1)}
        facts |= {"data": Counter(sample.source for sample in taught.samples)}
        saving.save(network, folder, data.table, facts)
        adapt.remember(folder, taught, base)
        return facts, history

    with staged(out, resume=True) as stage:
        work = _workshop(stage, repr((data.fingerprint(), asdict(plan))))
        by_fold = []
        fold = splits.folds(own, plan.folds, plan.seed) if plan.folds else np.zeros(0, int)
        for number in range(plan.folds):
            inside = np.flatnonzero(fold == number)
            rest = np.setdiff1d(np.arange(len(data)), inside)
            rest = rest[(rest < len(own)) | [data.samples[index].split != "test" for index in rest]]
            with TemporaryDirectory() as scratch:
                learn(data.take(rest), data.take(inside).originals(), work / f"fold{number}.npz", Path(scratch))
                by_fold.append(score(data.take(inside), model.Model(scratch)).summary()["accuracy_all_classes"])

        # The few samples that someone corrects by hand are all needed for adapting.
        parts = splits.split(data, plan.seed, 0 if base and len(data) < 500 else plan.held_out)
        taught, val, test = (data.take(np.flatnonzero(parts == part)) for part in range(3))
        facts, history = learn(taught, val.originals(), work / "symbols.npz", stage)
        if plan.reader_steps:
            from inkcalc.train.reader.training import train_reader

            train_reader(paths, taught, stage / model.READER, work, plan.reader_steps, plan.seed, base, progress)
        elif base and (base.folder / model.READER).is_dir():
            shutil.copytree(base.folder / model.READER, stage / model.READER, dirs_exist_ok=True)

        scored: dict[str, Scored] = {
            title: score(part, model.Model(stage), narrow=False)
            for title, part in (("validation", val.originals()), ("test", test.originals()))
            if len(part)
        }
        facts["scores"] = {title: found.brief() for title, found in scored.items()}
        facts["scores"] |= {"folds": by_fold} if by_fold else {}
        facts["skipped"] = len(data.skipped)
        model.write_manifest(stage / model.MANIFEST, **facts)
        page = pages.training(out.resolve().name, facts, history, scored, data.skipped)
        (stage / REPORT).write_text(page, "utf-8")
        shutil.rmtree(work)
    return model.Model(out)


def _joined(paths: Sequence[Path], progress: Progress) -> Dataset:
    """The sources as one data set, each under a name of its own."""
    parts, seen = [load(path, progress) for path in paths], Counter[str]([mnist.SOURCE])
    for part in parts:
        name = part.samples[0].source
        seen[name] += 1
        for sample in part.samples if seen[name] > 1 else []:
            sample.source = f"{name} ({seen[name]})"
    return Dataset.joined(parts)


def _synthetic(data: Dataset, plan: Plan) -> list[Dataset]:
    """Pen-style digits: with MNIST's alone, a network learns that whatever a pen drew is no digit."""
    present = set(data.classes)
    wanted = [digit for digit in DIGITS if digit in present]
    if plan.reader_steps:
        wanted += [label for label in starter.paths() if label not in present]
    return [starter.samples(wanted, _PEN_DIGITS, plan.seed, writers=60)] if wanted else []


def _workshop(stage: Path, run: str) -> Path:
    """The folder for checkpoints. What another run left in the stage is cleared away."""
    work = stage / "checkpoints"
    note = work / "run.txt"
    if not note.is_file() or note.read_text("utf-8") != run:
        shutil.rmtree(stage)
        work.mkdir(parents=True)
        note.write_text(run, "utf-8")
    return work
