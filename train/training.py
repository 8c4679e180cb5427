"""From class folders to a model folder."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inkcalc import __version__, model
from inkcalc.data import splits
from inkcalc.data.dataset import Dataset, Skipped
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free
from inkcalc.errors import InkcalcError
from inkcalc.progress import Progress, silent
from inkcalc.train import corpus, measuring
from inkcalc.train.classifier import mnist
from inkcalc.train.reports import pages
from inkcalc.train.scoring import drawings_digest, score

if TYPE_CHECKING:
    from inkcalc.train.classifier.learner import Learner

REPORT = "report.html"


@dataclass(frozen=True)
class Plan:
    """How to train. `mnist` is a folder of IDX files or an mnist.npz; None downloads it, and False leaves it out."""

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
    base = model.named(plan.start) if plan.start else None
    own = corpus.own_samples(paths, bool(plan.reader_steps), progress)
    on_skipped(own.skipped)
    run = _Run(plan, own, base, progress)

    with staged(out, resume=True) as stage:
        work = _checkpoint_folder(stage, repr(run.facts()))
        folds = run.cross_validate(work)
        parts = corpus.divided(run.data, run.extra, plan.held_out, plan.seed)
        started = time.perf_counter()
        learner = run.learner(len(parts.final) - len(run.extra), work)
        measured = measuring.learn_and_measure(learner, parts)
        facts = run.facts() | {
            "prior": (learner.prior / learner.prior.sum()).tolist(),
            "training_seconds": round(time.perf_counter() - started, 1),
            "data": Counter(sample.source for sample in parts.final.samples),
            "skipped": len(own.skipped),
            "scores": measured.figures() | ({"folds": folds} if folds else {}),
        }
        run.save(learner, parts.final, stage, facts)
        run.add_reader(paths, parts.final, stage, work)
        page = pages.training(out.resolve().name, facts, learner.curve, measured.own, own.skipped)
        (stage / REPORT).write_text(page, "utf-8")
        shutil.rmtree(work)
    return model.Model(out)


class _Run:
    """A plan applied to its data. TensorFlow is imported here, once the user's own mistakes have been ruled out."""

    def __init__(self, plan: Plan, own: Dataset, base: model.Model | None, progress: Progress) -> None:
        from inkcalc.train.classifier.recipes import recipe_named

        name = str(base.facts.get("recipe")) if base else plan.recipe.lower()
        recipe = recipe_named(name)
        self.plan = replace(plan, recipe=name, epochs=plan.epochs or recipe.epochs)
        self.recipe = replace(recipe, epochs=plan.epochs or recipe.epochs)
        self.own, self.base, self.progress = own, base, progress
        self.data, self.extra = own, own.take([])
        if base:
            own.table = base.table.extended(own.table.additions())
            self.classes = base.classes + [label for label in own.classes if label not in base.classes]
        else:
            if plan.mnist is not False:
                self.data = Dataset.joined([own, mnist.load(plan.mnist or None, progress)])
            if not recipe.classic:
                self.extra = corpus.synthetic(self.data, bool(plan.reader_steps), plan.seed)
            self.classes = self.data.table.ordered([*self.data.classes, *self.extra.classes])
        if len(self.classes) < 2:
            raise InkcalcError("training needs at least two classes")

    def facts(self) -> dict[str, Any]:
        """What it takes to repeat the run. A model gets shared, so of a path only the last name is kept."""
        from inkcalc.train.backend import tf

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
            "tensorflow": tf.__version__,
            "settings": settings,
            "fingerprint": self.data.fingerprint(),
            "drawings": drawings_digest(self.own),
        }

    def learner(self, samples: int, work: Path) -> "Learner":
        from inkcalc.train.classifier.adapt import Adapting
        from inkcalc.train.classifier.fit import Fitting

        if self.base:
            return Adapting(self.base, self.recipe, self.classes, self.plan.seed, self.progress)
        return Fitting(self.recipe, self.classes, samples, self.plan.seed, work, self.progress)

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

    def save(self, learner: "Learner", taught: Dataset, folder: Path, facts: dict[str, Any]) -> None:
        from inkcalc.train.classifier import adapt, saving

        saving.save(learner.network, folder, self.data.table, facts)
        adapt.remember(folder, taught, self.base)

    def add_reader(self, paths: Sequence[Path], taught: Dataset, folder: Path, work: Path) -> None:
        """Train the networks that group and place strokes if the plan says so, or else keep the base model's."""
        plan, base = self.plan, self.base
        if plan.reader_steps:
            from inkcalc.train.reader.training import train_reader

            train_reader(paths, taught, folder / model.READER, work, plan.reader_steps, plan.seed, base, self.progress)
        elif base and (base.folder / model.READER).is_dir():
            shutil.copytree(base.folder / model.READER, folder / model.READER, dirs_exist_ok=True)


def _checkpoint_folder(stage: Path, run: str) -> Path:
    """What another run left in the stage is cleared away."""
    work = stage / "checkpoints"
    note = work / "run.txt"
    if not note.is_file() or note.read_text("utf-8") != run:
        shutil.rmtree(stage)
        work.mkdir(parents=True)
        note.write_text(run, "utf-8")
    return work
