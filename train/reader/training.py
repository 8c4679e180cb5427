"""Training the reader from labelled InkML and samples that have strokes, and writing its folder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inkcalc import model, seeds
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.augment.synthesise.formula import Formula, formulas_in, single_symbols
from inkcalc.calc.read import weights
from inkcalc.calc.read.features import JUNK, STRAY
from inkcalc.calc.read.prior import Prior
from inkcalc.calc.read.reader import Reader
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.progress import Progress
from inkcalc.symbols import SymbolTable
from inkcalc.train.backend import seed_keras
from inkcalc.train.reader import fit, saving
from inkcalc.train.reader.examples import Examples, batches
from inkcalc.train.reader.networks import Grouping, Layout
from inkcalc.train.reader.traced import traced_bitmaps, traced_formula, traced_samples

_GROUPING_SHARE, _NEW_GROUPING_SHARE = 0.3, 0.6
"""Of the layout network's steps. A grouping network that is already trained has little to add."""
_RATE, _NEW_RATE = 1.6e-3, 8e-3
_PRIOR_EXPRESSIONS = 20_000
_PICTURE_STYLES = {"sums": 35, "algebra": 15, "school": 40, "science": 10}
"""People photograph school work far more than CROHME has it."""


@dataclass
class Material:
    """What a reader learns from."""

    formulas: Sequence[Formula]
    pen: Sequence[Sample]
    """Single symbols, as a pen drew them."""
    paper: Sequence[Sample]
    """Single symbols whose strokes were traced from pictures."""
    table: SymbolTable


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
    """`data` holds the single symbols to train on. The networks start from those of `base`, if it has a reader."""
    align = Reader().align
    formulas = [formula for source in sources for formula in formulas_in(source, data.table, align)]
    material = Material(formulas, single_symbols(data), traced_bitmaps(data, seeds.generator(seed)), data.table)
    start = base.folder / model.READER if base and (base.folder / model.READER).is_dir() else None
    fit_reader(material, out, work, steps, seed, start, progress)
    if start:  # a user's few expressions say less of notation than those that the base has seen
        shutil.copyfile(start / Prior.FILE, out / Prior.FILE)
    shutil.copyfile(model.SHIPPED / model.READER / weights.FILE, out / weights.FILE)


def fit_reader(
    material: Material, out: Path, work: Path, steps: int, seed: int, start: Path | None, progress: Progress
) -> None:
    """Train the layout network for `steps` and the grouping network for fewer, from the reader folder `start`."""
    pen, pictured = _supplies(material, seed, progress)
    old = model.read_manifest(start / model.MANIFEST)["classes"] if start else []
    classes = [*material.table.ordered({*pen.bank.glyphs, *pictured.bank.glyphs, *old[:-2]}), STRAY, JUNK]
    examples = Examples(pen, pictured, classes, seed)
    out.mkdir(exist_ok=True)
    seed_keras(seed)
    share, rate = (_GROUPING_SHARE, _RATE) if start else (_NEW_GROUPING_SHARE, _NEW_RATE)
    for name, network, loss, example, count in (
        ("grouping", Grouping, fit.grouping_loss, examples.grouping, max(round(steps * share), 1)),
        ("layout", Layout, fit.layout_loss, examples.layout, steps),
    ):
        built = fit.build(network(len(classes)))
        if start:
            saving.start_from(start / f"{name}.npz", built, old, classes)
        fit.fit(built, loss, batches(example, fit.BATCH), count, rate, work / f"{name}.npz", progress)
        saving.save(built, out, name)
    _prior(material, pen, classes, min(_PRIOR_EXPRESSIONS, 20 * steps)).save(out)
    facts = {"classes": classes, "steps": steps, "seed": seed, "expressions": len(material.formulas)}
    model.write_manifest(out / model.MANIFEST, **facts)


def _supplies(material: Material, seed: int, progress: Progress) -> tuple[FormulaSupply, FormulaSupply]:
    """Expressions as a pen gives them, and as they are traced from pictures."""
    rng = seeds.generator(seed)
    progress("Tracing the training ink", 0, 1)
    traced = [made for formula in material.formulas if (made := traced_formula(formula, rng))]
    glyphs = [*traced_samples(material.pen, rng), *material.paper]
    pictured = FormulaSupply(traced, glyphs, material.table, seed + 1, made_up=0.6, styles=_PICTURE_STYLES, cramped=0.7)
    progress("Tracing the training ink", 1, 1)
    return FormulaSupply(material.formulas, material.pen, material.table, seed), pictured


def _prior(material: Material, supply: FormulaSupply, classes: list[str], made: int) -> Prior:
    """Each distinct real expression counts once, beside `made` augmented and synthetic ones."""
    distinct = {formula.ink(material.table).notes["truth"]: formula for formula in material.formulas}
    every = [*distinct.values(), *(supply.one() for _ in range(made))]
    return Prior.learn(classes, [(formula.labels, formula.edges) for formula in every])
