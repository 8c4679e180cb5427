"""From class folders to a model folder."""

import logging
import shutil
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import __version__, model
from inkcalc.data import splits
from inkcalc.data.dataset import Dataset, Skipped
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free
from inkcalc.errors import InkcalcError
from inkcalc.model import backbone
from inkcalc.model.instant import INSTANT
from inkcalc.progress import Progress, silent
from inkcalc.symbols import TABLE_FILE
from inkcalc.train import corpus, measuring
from inkcalc.train.classifier import mnist
from inkcalc.train.classifier.learner import Learner
from inkcalc.train.classifier.solving import Solving, useful
from inkcalc.train.reports import pages
from inkcalc.train.scoring import drawings_digest, score

REPORT = "report.html"


@dataclass(frozen=True)
class Plan:
    """How to train. `mnist` is a folder of IDX files or an mnist.npz; None downloads it, and False leaves it out.

    The instant recipe has its digits with it, so there only False makes a difference.
    """

    recipe: str = "default"
    epochs: float | None = None
    seed: int = 0
    mnist: Path | str | bool | None = None
    held_out: float = 0.1
    """The share kept for validation, and again for testing, until the model has been scored on it."""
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
    base = model.Model(plan.start) if plan.start else None
    if base and plan.recipe.lower() == INSTANT and base.facts.get("recipe") != INSTANT:
        raise InkcalcError(f"{plan.start} is no instant model; an adapted model keeps the recipe that it was made by")
    own = corpus.own_samples(paths, bool(plan.reader_steps), progress)
    on_skipped(own.skipped)
    plan = replace(plan, recipe=str(base.facts.get("recipe")) if base else plan.recipe.lower())
    run = (_InstantRun if plan.recipe == INSTANT else _KerasRun)(plan, own, base, progress)
    if len(run.classes) < 2:
        raise InkcalcError("training needs at least two classes")

    with staged(out, resume=True) as stage:
        work = _checkpoint_folder(stage, repr(run.facts()))
        folds = run.cross_validate(work)
        parts = corpus.divided(run.data, run.extra, plan.held_out, plan.seed)
        started = time.perf_counter()
        learner = run.learner(len(parts.final) - len(run.extra), work)
        measured = measuring.learn_and_measure(learner, parts)
        facts = run.facts() | {
            "training_seconds": round(time.perf_counter() - started, 1),
            "data": Counter(sample.source for sample in run.used(parts.final).samples),
            "skipped": len(own.skipped),
            "scores": measured.figures() | ({"folds": folds} if folds else {}),
        }
        facts |= learner.save(stage, parts.final)
        model.write_manifest(stage / model.MANIFEST, **facts)
        if additions := run.data.table.additions():
            (stage / TABLE_FILE).write_bytes(additions)
        run.add_reader(paths, parts.final, stage, work)
        page = pages.training(out.resolve().name, facts, learner.curve, measured.own, own.skipped)
        (stage / REPORT).write_text(page, "utf-8")
        shutil.rmtree(work)
    return model.Model(out)


class _Run(ABC):
    """A plan applied to its data. `extra` is only ever learned from."""

    def __init__(self, plan: Plan, own: Dataset, base: model.Model | None, progress: Progress) -> None:
        self.plan, self.own, self.base, self.progress = plan, own, base, progress
        self.data, self.extra, self.classes = own, own.take([]), own.classes
        if base:
            own.table = base.table.extended(own.table.additions())
            self.classes = base.classes + [label for label in own.classes if label not in base.classes]

    @abstractmethod
    def learner(self, samples: int, work: Path) -> Learner:
        """A learner whose epoch is `samples` long, and whose checkpoints go into the folder `work`."""

    def used(self, taught: Dataset) -> Dataset:
        """What a learner takes of `taught`."""
        return taught

    def facts(self) -> dict[str, Any]:
        """What it takes to repeat the run. A model gets shared, so of a path only the last name is kept."""
        settings = asdict(self.plan)
        for name in ("mnist", "start"):
            if isinstance(settings[name], Path | str):
                settings[name] = Path(settings[name]).resolve().name
        return {
            "classes": self.classes,
            "recipe": self.plan.recipe,
            "seed": self.plan.seed,
            "adapted": bool(self.base),
            "version": __version__,
            "settings": settings,
            "fingerprint": self.data.fingerprint(),
            "drawings": drawings_digest(self.own),
        }

    def cross_validate(self, work: Path) -> list[float]:
        """The accuracy on each fold of the user's samples, of a network that has learned from the other folds."""
        if not self.plan.folds:
            return []
        fold, accuracies = splits.folds(self.own, self.plan.folds, self.plan.seed), []
        others = self.data.take(np.arange(len(self.own), len(self.data)))
        always = others.take([at for at, sample in enumerate(others.samples) if sample.split != "test"])
        for number in range(self.plan.folds):
            held_out = self.own.take(np.flatnonzero(fold == number)).originals()
            taught = Dataset.joined([self.own.take(np.flatnonzero(fold != number)), always, self.extra])
            learner = self.learner(len(taught) - len(self.extra), work / f"fold{number}")
            learner.learn(taught, held_out, final=True)
            accuracies.append(score(held_out, learner, narrow=False).accuracy)
        return accuracies

    def add_reader(self, paths: Sequence[Path], taught: Dataset, folder: Path, work: Path) -> None:
        """Train the networks that group and place strokes if the plan says so, or else keep the base model's."""
        plan, base = self.plan, self.base
        if plan.reader_steps:
            from inkcalc.train.reader.training import train_reader

            train_reader(paths, taught, folder / model.READER, work, plan.reader_steps, plan.seed, base, self.progress)
        elif base and (base.folder / model.READER).is_dir():
            shutil.copytree(base.folder / model.READER, folder / model.READER, dirs_exist_ok=True)


class _InstantRun(_Run):
    """A new instant model is the backbone's own adapted to the data, with or without its digits."""

    def __init__(self, plan: Plan, own: Dataset, base: model.Model | None, progress: Progress) -> None:
        if plan.epochs or plan.reader_steps:
            raise InkcalcError("an instant model is solved in one step: it has no epochs, and trains no reader")
        super().__init__(plan, own, base, progress)
        self._start, self._keep = base or backbone.digit_model(), bool(base) or plan.mnist is not False
        if self._keep and not base:
            self.classes = own.table.ordered([*own.classes, *self._start.classes])
        if isinstance(plan.mnist, Path | str):
            logging.getLogger("inkcalc").info("%s is not read: an instant model has its digits with it", plan.mnist)

    def learner(self, samples: int, work: Path) -> Learner:
        return Solving(self._start, self._keep, self.classes, self.progress)

    def used(self, taught: Dataset) -> Dataset:
        return useful(taught)


class _KerasRun(_Run):
    """TensorFlow is imported here, once the user's own mistakes have been ruled out."""

    def __init__(self, plan: Plan, own: Dataset, base: model.Model | None, progress: Progress) -> None:
        from inkcalc.train.classifier.recipes import recipe_named

        recipe = recipe_named(plan.recipe)
        self._recipe = replace(recipe, epochs=plan.epochs or recipe.epochs)
        super().__init__(replace(plan, epochs=self._recipe.epochs), own, base, progress)
        if not base:
            if plan.mnist is not False:
                self.data = Dataset.joined([own, mnist.load(plan.mnist or None, progress)])
            if not recipe.classic:
                self.extra = corpus.synthetic(self.data, bool(plan.reader_steps), plan.seed)
            self.classes = self.data.table.ordered([*self.data.classes, *self.extra.classes])

    def facts(self) -> dict[str, Any]:
        from inkcalc.train.backend import tf

        return super().facts() | {"tensorflow": tf.__version__}

    def learner(self, samples: int, work: Path) -> Learner:
        from inkcalc.train.classifier.adapt import Adapting
        from inkcalc.train.classifier.fit import Fitting

        if self.base:
            return Adapting(self.base, self._recipe, self.classes, self.plan.seed, self.progress)
        return Fitting(self._recipe, self.classes, samples, self.plan.seed, work, self.progress)


def _checkpoint_folder(stage: Path, run: str) -> Path:
    """What another run left in the stage is cleared away."""
    work = stage / "checkpoints"
    note = work / "run.txt"
    if not note.is_file() or note.read_text("utf-8") != run:
        shutil.rmtree(stage)
        work.mkdir(parents=True)
        note.write_text(run, "utf-8")
    return work
