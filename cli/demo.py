"""The whole job in one command."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from inkcalc.cli.common import Seed, progress_bars
from inkcalc.cli.train import Mnist
from inkcalc.errors import InkcalcError

_SUM = ("lp", "3", "add", "2", "rp", "div", "2")


def demo(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to work in.")] = Path("inkcalc-demo"),
    train: Annotated[bool, typer.Option("--train", help="Train with TensorFlow, not by the instant recipe.")] = False,
    mnist: Mnist = None,
    count: Annotated[int, typer.Option(help="How many samples to grow the starter set to.")] = 40_000,
    seed: Seed = 0,
) -> None:
    """Run the whole job on a synthetic starter set, with no display.

    Example: inkcalc demo -o demo
    """
    from inkcalc.augment import starter
    from inkcalc.augment.grow import grow
    from inkcalc.calc.calculator import Calculator
    from inkcalc.disk.files import write_whole
    from inkcalc.formats import inkml
    from inkcalc.model import Model
    from inkcalc.model.instant import INSTANT
    from inkcalc.train import headline, training

    collected, grown, model, drawing = (out / name for name in ("starter", "augmented", "model", "sum.inkml"))
    # Each step's folder appears only when it is whole, so a second run carries on after the first.
    own = {path.name for path in (collected, grown, model, drawing)}
    if out.exists() and any(path.name not in own and not path.name.startswith(".") for path in out.iterdir()):
        raise InkcalcError(f"{out} holds other files; choose another folder with -o")
    if not collected.exists():
        starter.write_starter_set(collected, seed=seed)
    print(f"1. Collect: a synthetic starter set is in {collected}", flush=True)
    if not grown.exists():
        with progress_bars() as progress:
            grow(collected, grown, count, seed=seed, progress=progress)
    print(f"2. Augment: the grown set and its contact-sheet.png are in {grown}", flush=True)
    if train and model.exists() and Model(model).facts["recipe"] == INSTANT:
        shutil.rmtree(model)  # an earlier demo's
    if not model.exists():
        with progress_bars() as progress:
            source, recipe = (grown, "default") if train else (collected, INSTANT)  # which needs no variants
            training.train(source, model, training.Plan(recipe, mnist=mnist, seed=seed), progress)
    made = Model(model)
    print(f"3. Train: the {made.facts['recipe']} model and its report.html are in {model}")
    for sentence in headline.of_training(made.facts["scores"], made.table):
        print(f"   {sentence}")
    if not drawing.exists():
        write_whole(drawing, inkml.write(inkml.Ink(starter.row(_SUM, seed), notes={"source": "synthetic"})))
    for line in Calculator(model).file(drawing):
        print(f"4. Calculate: {drawing} reads {line.text} {line.verdict}")
