"""The command that rebuilds the backbone."""

import sys
from pathlib import Path

import typer

from inkcalc.train import checkpoint
from inkcalc.train.backbone import finishing, fit, lessons, sources
from inkcalc.train.classifier.recipes import SMALL_BACKBONE, below_classes

_SYMBOLS, _DRAWINGS = 3000, 6
"""The features' projection is worked out from this many drawings of this many symbols."""
_SHOWN_EVERY = 100


def main(data: Path, out: Path, steps: int = 9000, small_steps: int = 3000, seed: int = 0) -> None:
    """Train the backbone on the sets in DATA, and write its files into OUT. Run it again to resume."""
    work = out / "checkpoints"
    work.mkdir(parents=True, exist_ok=True)
    digits = sources.mnist(data, _progress)
    taught = lessons.Lessons(lessons.gathered(data, digits, seed, _progress), seed)

    small = fit.untrained_small(seed)
    fit.teach(small, taught, small_steps, work / "small.npz", _progress)
    checkpoint.save(out / SMALL_BACKBONE, below_classes(small), half=True)

    network = fit.untrained(seed)
    fit.teach(network, taught, steps, work / "backbone.npz", _progress)
    finishing.write_digit_model(out, network, taught.sample(_SYMBOLS, _DRAWINGS), digits, seed)
    finishing.write_foreign(out, seed)


def _progress(task: str, done: int, total: int) -> None:
    if done == total or (task.startswith("Training") and done % _SHOWN_EVERY == 0):
        print(f"{task}: {done:,} of {total:,}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    typer.run(main)
