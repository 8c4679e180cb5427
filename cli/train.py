"""The command that trains."""

from pathlib import Path
from typing import Annotated

import typer

from inkcalc.cli.common import AsJson, HeldOut, Out, Seed, finish, name_skipped, progress_bars

Mnist = Annotated[Path | None, typer.Option(help="MNIST's IDX files or mnist.npz.  [default: Keras' download]")]

_NEXT = "`inkcalc advise DATA` says what to collect next."


def train(
    data: Annotated[list[Path], typer.Argument(help="Class folders, zips or data files.")],
    out: Out,
    mnist: Mnist = None,
    no_mnist: Annotated[bool, typer.Option("--no-mnist", help="Train on DATA alone.")] = False,
    recipe: Annotated[str, typer.Option(help="instant, default, best, lenet, small-cnn or deep-cnn.")] = "default",
    epochs: Annotated[float | None, typer.Option(help="In place of the recipe's own number.")] = None,
    start: Annotated[str | None, typer.Option("--from", help="A model folder, or 'shipped', to adapt to DATA.")] = None,
    folds: Annotated[int, typer.Option(help="Also cross-validate by writer, in this many folds.")] = 0,
    reader: Annotated[bool, typer.Option("--reader", help="Also train the networks that read expressions.")] = False,
    reader_steps: Annotated[int, typer.Option(min=1, help="How long --reader trains.")] = 12_000,
    held_out: HeldOut = 0.1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Train a network on DATA mixed with MNIST. Run it again to resume.

    Example: inkcalc train my-data-40k -o my-model

    Example: inkcalc train my-data -o my-model --recipe instant
    """
    from inkcalc.train import headline, training

    plan = training.Plan(
        recipe, epochs, seed, False if no_mnist else mnist, held_out, folds, start, reader_steps if reader else 0
    )
    with progress_bars() as progress:
        made = training.train(data, out, plan, progress, name_skipped)
    lines = headline.of_training(made.facts["scores"], made.table)
    lines.append(f"Trained {len(made.classes)} classes in {made.facts['training_seconds']:.1f} s")
    finish(as_json, made.facts, *lines, f"Report: {out / training.REPORT}", _NEXT)
