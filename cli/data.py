"""The commands that check, change and convert data sets."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from inkcalc.cli.common import AsJson, Data, HeldOut, Out, Report, Seed, finish, name_skipped, progress_bars
from inkcalc.errors import InkcalcError

_LISTED = 10


def import_(
    sources: Annotated[list[Path], typer.Argument(help="Folders, zips, IDX, NPZ, InkML, NDJSON, or photos of sheets.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The collection to add to; made if it is missing.")],
    as_json: AsJson = False,
) -> None:
    """Merge samples into one collection, without duplicates.

    Example: inkcalc import class-a class-b.zip sheet.jpg -o my-data
    """
    from inkcalc.collector.importing import merge

    with progress_bars() as progress:
        done = merge(sources, out, progress)
    name_skipped(done.skipped)
    finish(as_json, asdict(done), f"Added {done.added:,} samples to {out}; left out {done.duplicates:,} duplicates")


def export(
    data: Data,
    out: Out,
    form: Annotated[str, typer.Option("--format", help="npz, idx, inkml, ndjson, folders or huggingface.")] = "npz",
    held_out: HeldOut = 0.1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write a data set in another format, split by writer.

    Example: inkcalc export my-data -o shared --format huggingface
    """
    from inkcalc.train import export as exporting

    with progress_bars() as progress:
        counts = exporting.export(data, out, form, held_out, seed, progress)
    said = (
        f"{'' if name in ('train', 'val', 'test') else 'left out, '}{name.replace('_', ' ')}: {n:,}"
        for name, n in counts.items()
    )
    finish(as_json, counts, f"Wrote {out}", *said)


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
        loaded = load(data, progress, variants=False)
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

    removed = {str(folder): withdrawing.withdraw(writer, folder) for folder in folders}
    if not any(removed.values()):
        raise InkcalcError(f"no sample there is by {writer}")
    finish(as_json, {"removed": removed}, *(f"Deleted {count:,} files from {name}" for name, count in removed.items()))
