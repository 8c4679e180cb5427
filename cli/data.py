"""The commands that check, change and convert data sets."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkcalc.cli.common import AsJson, Data, HeldOut, Report, Seed, finish, name_skipped, note, progress_bars
from inkcalc.errors import InkcalcError, explain

if TYPE_CHECKING:
    from inkcalc.calc.read.reader import Reader
    from inkcalc.formats.inkml import Ink
    from inkcalc.strokes import Strokes

_LISTED = 10

ClassFrom = Annotated[
    str, typer.Option(help="What names a picture's class, where that is in doubt: folder, parent, path or file.")
]
YUp = Annotated[bool, typer.Option("--y-up", help="The strokes' y points up, as in a graph.")]


def info(
    data: Data,
    sheet: Annotated[Path | None, typer.Option(help="Draw some samples of each class into this PNG file.")] = None,
    class_from: ClassFrom = "",
    y_up: YUp = False,
    as_json: AsJson = False,
) -> None:
    """Show how a data set is read: its classes, writers, parts and variants.

    Example: inkcalc info my-data --sheet classes.png
    """
    from inkcalc import loading
    from inkcalc.disk.files import write_whole
    from inkcalc.disk.outputs import require_outside, require_replaceable
    from inkcalc.loading.overview import class_sheet
    from inkcalc.loading.summary import Summary

    if sheet:
        require_replaceable(sheet, data)
        require_outside(sheet, data)
    with progress_bars() as progress:
        loaded = loading.read(data, progress, strokes=False, class_from=class_from, y_up=y_up)
    loading.require_samples(loaded, data)
    summary = Summary.of(loaded)
    if sheet:
        write_whole(sheet, class_sheet(loaded))
        note(f"Wrote {sheet}")
    finish(as_json, asdict(summary), *summary.lines())


def import_(
    sources: Annotated[list[Path], typer.Argument(help="Data sets in any format, or photos and scans of sheets.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The collection to add to; made if it is missing.")],
    writer: Annotated[list[str] | None, typer.Option(help="Take only this writer's samples; repeat for more.")] = None,
    classes: Annotated[str, typer.Option(help="Take only these: a set's name, a list, or a .txt file.")] = "",
    variants: Annotated[
        bool | None,
        typer.Option("--variants/--originals", help="[default: variants too, except from `augment`'s own folders]"),
    ] = None,
    class_from: ClassFrom = "",
    y_up: YUp = False,
    as_json: AsJson = False,
) -> None:
    """Merge samples into one collection, without duplicates.

    Example: inkcalc import class-a class-b.zip sheet.jpg -o my-data
    """
    from inkcalc.collector.importing import merge
    from inkcalc.symbols import words_of

    wanted = words_of(classes) if classes else []
    with progress_bars() as progress:
        done = merge(
            sources,
            out,
            progress,
            writers=writer or (),
            classes=wanted,
            variants=variants,
            class_from=class_from,
            y_up=y_up,
            align=_align,
        )
    name_skipped(done.skipped)
    finish(as_json, asdict(done), f"Added {done.added:,} samples to {out}; left out {done.duplicates:,} duplicates")


def _align(strokes: "Strokes", latex: str) -> "Ink | None":
    return _reader().align(strokes, latex)


@cache
def _reader() -> "Reader":
    """Most imports need no reader, and do not wait for one."""
    from inkcalc.calc.read.reader import Reader

    return Reader()


def export(
    source: Annotated[Path, typer.Argument(help="A data set, a model folder, or 'shipped'.")],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The folder to write.  [default for a model: MODEL-FORMAT]")
    ] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="For data: npz (default), idx, inkml, ndjson, folders or huggingface. "
            "For a model: onnx (default), keras or litert.",
        ),
    ] = None,
    header: Annotated[bool, typer.Option("--header", "--c-header", help="For litert: also write it as C.")] = False,
    check: Annotated[
        Path | None, typer.Option(metavar="DATA", help="For a model: score the export beside the original.")
    ] = None,
    held_out: HeldOut = 0.1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write a data set in another format, split by writer; or a model for another runtime.

    Example: inkcalc export my-data -o shared --format huggingface

    Example: inkcalc export my-model -o for-phone --format litert
    """
    from inkcalc.train import export as exporting
    from inkcalc.train.export import models

    if header or check or models.is_meant(source, form):
        with progress_bars() as progress:
            found = models.export_model(source, out, form, header, check, progress)
        finish(as_json, found, *_exported(found))
        return
    if not out:
        raise InkcalcError("say where the data set goes, with -o FOLDER")
    with progress_bars() as progress:
        counts = exporting.export(source, out, form or "npz", held_out, seed, progress)
    said = (
        f"{'' if name in ('train', 'val', 'test') else 'left out, '}{name.replace('_', ' ')}: {n:,}"
        for name, n in counts.items()
    )
    finish(as_json, counts, f"Wrote {out}", *said)


def _exported(found: dict[str, Any]) -> Iterator[str]:
    yield f"Wrote {found['file']}: {found['bytes'] / 1000:,.0f} kB, {len(found['classes']):,} classes"
    if check := found.get("check"):
        accuracies = f"{check['exported']['accuracy']:.2%}, and the original's {check['original']['accuracy']:.2%}"
        yield f"On {check['count']:,} samples its accuracy is {accuracies}"
    elif found["format"] == "litert":
        yield "To see what rounding to eight bits costs on your own samples, add --check DATA"
    yield f"How to use it, with the bitmap rule and test vectors: {Path(found['folder'], 'README.md')}"


def audit(data: Data, report: Report = Path("inkcalc-audit.html"), as_json: AsJson = False) -> None:
    """Find wrong labels, scribbles, duplicates and short classes.

    Example: inkcalc audit my-data
    """
    from inkcalc.disk.files import write_whole
    from inkcalc.disk.outputs import require_replaceable
    from inkcalc.loading import load
    from inkcalc.train import audit as auditing
    from inkcalc.train.audit.report import audit_page

    require_replaceable(report, data)
    with progress_bars() as progress:
        loaded = load(data, progress, variants=False, strokes=False)
        progress("Checking", 0, 1)
        found = auditing.audit(loaded)
    write_whole(report, audit_page(data.resolve().name, loaded, found).encode())
    worst = (f"  {suspect.file}: {suspect.reason}" for suspect in found.suspects[:_LISTED])
    headline = f"{found.count:,} samples, {len(found.suspects):,} suspects"
    finish(as_json, asdict(found), headline, *worst, *found.advice, f"Report: {report}")


def withdraw(
    writer: Annotated[str, typer.Argument(help="The writer's id.")],
    folders: Annotated[list[Path], typer.Argument(help="The collection, and any sets augmented from it.")],
    as_json: AsJson = False,
) -> None:
    """Delete a writer's samples, and every variant of them.

    Example: inkcalc withdraw w1a2b3c4d my-data my-data-40k
    """
    from inkcalc.collector import withdraw as withdrawing

    removed, failures = {}, []
    for folder in folders:
        try:
            removed[str(folder)] = withdrawing.withdraw(writer, folder)
        except (InkcalcError, OSError) as error:  # the other folders are still cleared
            failures.append(explain(error))
    if failures:
        raise InkcalcError("\n".join([*failures, *(f"deleted {n:,} files from {name}" for name, n in removed.items())]))
    if not any(removed.values()):
        raise InkcalcError(f"no sample there is by {writer}")
    finish(as_json, {"removed": removed}, *(f"Deleted {count:,} files from {name}" for name, count in removed.items()))
