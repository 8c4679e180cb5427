"""Writing synthetic labelled expressions as InkML.

May import: the core and `augment`.
"""

from pathlib import Path

from inkcalc import limits
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.augment.synthesise.formula import Formula, formulas_in, single_symbols
from inkcalc.data.dataset import Sample
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.progress import Progress, silent
from inkcalc.symbols import SymbolTable


def synthesise(
    source: Path | str, out: Path | str, count: int = 1000, seed: int = 0, progress: Progress = silent
) -> None:
    """Write `count` expressions built from the source's symbols and from any labelled InkML that it holds."""
    out = Path(out)
    formulas, samples, table = ingredients(Path(source), out, count, progress)
    supply = FormulaSupply(formulas, samples, table, seed)
    with staged(out) as stage:
        for number in range(count):
            ink = supply.one().ink(table)
            ink.notes["source"] = "synthetic"
            (stage / f"synthetic-{number:06d}.inkml").write_bytes(inkml.write(ink, table))
            progress("Writing expressions", number + 1, count)


def ingredients(
    source: Path, out: Path, count: int, progress: Progress
) -> tuple[list[Formula], list[Sample], SymbolTable]:
    """The labelled expressions of a data set, its single symbols that have strokes, and its classes.

    A job that could not write `count` files into `out` is refused before anything is loaded.
    """
    if not 0 < count <= limits.AUGMENT_COUNT:
        raise InkcalcError(f"the count must be from 1 to {limits.AUGMENT_COUNT:,}")
    require_free(out, source)
    data = load(source, progress, variants=False)
    formulas = formulas_in(source, data.table)
    samples = single_symbols(data) if formulas else [sample for sample in data.samples if sample.strokes]
    if not formulas and not samples:
        raise InkcalcError(f"expressions are built from strokes, and the samples in {source} are only pictures")
    return formulas, samples, data.table
