"""Training the reader from labelled InkML and samples that have strokes, and writing its folder."""

from collections.abc import Sequence
from pathlib import Path

from inkcalc import model, seeds
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.augment.synthesise.formula import Formula, formulas_in, single_symbols
from inkcalc.calc.read.features import JUNK, STRAY
from inkcalc.calc.read.prior import Prior
from inkcalc.calc.read.reader import Reader
from inkcalc.data.dataset import Dataset
from inkcalc.progress import Progress
from inkcalc.symbols import SymbolTable
from inkcalc.train import checkpoint
from inkcalc.train.backend import export_onnx, seed_keras
from inkcalc.train.reader import fit
from inkcalc.train.reader.examples import Examples, batches
from inkcalc.train.reader.networks import Grouping, Layout
from inkcalc.train.reader.traced import traced_bitmaps, traced_formula, traced_sample

_GROUPING_SHARE = 0.62
_PRIOR_EXPRESSIONS = 12_000


def train_reader(
    sources: Sequence[Path],
    data: Dataset,
    out: Path,
    work: Path,
    steps: int,
    seed: int,
    base: model.Model | None,
    progress: Progress,
) -> None:
    """Train the layout network for `steps`, and the grouping network for about two thirds as many.

    `data` holds the single symbols to train on. The networks start from those of `base`, if it has a reader.
    """
    align = Reader().align
    formulas = [formula for source in sources for formula in formulas_in(source, data.table, align)]
    samples, rng = single_symbols(data), seeds.generator(seed)
    progress("Tracing the training ink", 0, 1)
    traced = [made for formula in formulas if (made := traced_formula(formula, rng))]
    pen = FormulaSupply(formulas, samples, data.table, seed)
    glyphs = [traced_sample(sample, rng) for sample in samples] + traced_bitmaps(data, rng)
    # People photograph school sums far more than CROHME has them.
    pictured = FormulaSupply(traced, glyphs, data.table, seed + 1, made_up=0.45)
    progress("Tracing the training ink", 1, 1)
    classes = [*data.table.ordered(pen.bank.glyphs), STRAY, JUNK]
    start = base.folder / model.READER if base and (base.folder / model.READER).is_dir() else None
    if start:
        classes = model.read_manifest(start / model.MANIFEST)["classes"]
    examples = Examples(pen, pictured, classes, seed)
    out.mkdir(exist_ok=True)
    seed_keras(seed)
    for name, network, loss, example, count in (
        ("grouping", Grouping, fit.grouping_loss, examples.grouping, max(round(steps * _GROUPING_SHARE), 1)),
        ("layout", Layout, fit.layout_loss, examples.layout, steps),
    ):
        built = fit.build(network(len(classes)))
        if start:
            checkpoint.restore(start / f"{name}.npz", built.trainable_variables)
        fit.fit(built, loss, batches(example, fit.BATCH), count, work / f"{name}.npz", progress)
        save_network(built, out, name)
    if start:
        (out / Prior.FILE).write_bytes((start / Prior.FILE).read_bytes())
    else:
        save_prior(formulas, pen, classes, data.table, out, min(_PRIOR_EXPRESSIONS, 20 * steps))
    model.write_manifest(out / model.MANIFEST, classes=classes, steps=steps, seed=seed, expressions=len(formulas))


def save_network(network: Grouping | Layout, out: Path, name: str) -> None:
    export_onnx(lambda *inputs: network(*inputs), network.INPUTS, out / f"{name}.onnx")
    checkpoint.save(out / f"{name}.npz", network.trainable_variables, half=True)


def save_prior(
    formulas: Sequence[Formula], supply: FormulaSupply, classes: list[str], table: SymbolTable, out: Path, made: int
) -> None:
    """Each distinct real expression counts once, beside `made` augmented and synthetic ones."""
    distinct = {formula.ink(table).notes["truth"]: formula for formula in formulas}
    every = [*distinct.values(), *(supply.one() for _ in range(made))]
    Prior.learn(classes, [(formula.labels, formula.edges) for formula in every]).save(out)
