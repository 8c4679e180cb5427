"""The commands that check, change and convert data sets."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from inkcalc.augment.settings import Settings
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
    from inkcalc.files import write_whole
    from inkcalc.loading import load
    from inkcalc.train import audit as auditing
    from inkcalc.train.audit_report import audit_page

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


def augment(
    data: Data,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The folder to write.")] = None,
    count: Annotated[int | None, typer.Option(help="Files in all.  [default: 40000; 1000 expressions]")] = None,
    seed: Seed = 0,
    workers: Annotated[int, typer.Option(min=0, max=256, help="Threads; 0 means one for each core.")] = 0,
    rotation: Annotated[float, typer.Option(help="Degrees, within each class's own limit.")] = Settings.rotation,
    elastic: Annotated[float, typer.Option(help="Pixels.")] = Settings.elastic,
    noise: Annotated[float, typer.Option(help="A share of each pixel's value.")] = Settings.noise,
    scale: Annotated[float, typer.Option(help="A share of the size.")] = Settings.scale,
    shear: Annotated[float, typer.Option(help="Slant per unit of height.")] = Settings.shear,
    shift: Annotated[float, typer.Option(help="Pixels.")] = Settings.shift,
    pen: Annotated[float, typer.Option(help="Pixels of width on each side, up to 1.")] = Settings.pen,
    preview: Annotated[bool, typer.Option("--preview", help="Write only the contact sheet.")] = False,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Write only one part of the run.")] = None,
    strokes: Annotated[bool, typer.Option("--strokes", help="Vary the strokes, where samples have them.")] = False,
    expressions: Annotated[bool, typer.Option("--expressions", help="Write synthetic labelled InkML.")] = False,
    as_json: AsJson = False,
) -> None:
    """Grow a data set into balanced class folders.

    Example: inkcalc augment my-data -o my-data-40k
    """
    settings = Settings(rotation, shear, scale, shift, elastic, pen, noise)
    if preview:
        _preview(data, out, settings, seed, as_json)
        return
    if not out:
        raise InkcalcError("say where the files go, with -o FOLDER")
    if expressions:
        from inkcalc.augment.synthesise import synthesise

        count = 1000 if count is None else count
        with progress_bars() as progress:
            synthesise(data, out, count, seed, progress)
        finish(as_json, {"files": count}, f"Wrote {count:,} synthetic expressions to {out}")
        return
    from inkcalc.augment.grow import grow

    part = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard or "")
    if shard and not part:
        raise InkcalcError("a shard is I/N, such as 2/8")
    with progress_bars() as progress:
        which = (int(part[1]), int(part[2])) if part else None
        done = grow(data, out, 40_000 if count is None else count, settings, seed, workers, which, strokes, progress)
    name_skipped(done.skipped)
    wrote = f"Wrote {done.files:,} files in {len(done.classes)} classes to {out}, from {done.originals:,} originals"
    left = f"{done.left_out:,} originals did not fit in their class's share; a larger --count takes them"
    finish(as_json, asdict(done), wrote, left * bool(done.left_out))


def _preview(data: Path, out: Path | None, settings: Settings, seed: int, as_json: bool) -> None:
    """`out` may name the picture or its folder. A preview replaces only the one before it."""
    from inkcalc.augment.contact_sheet import contact_sheet
    from inkcalc.files import require_outside, write_whole
    from inkcalc.loading import load

    file = out if out and out.suffix.lower() == ".png" else (out or Path()) / "inkcalc-preview.png"
    require_outside(file, data)
    if file.exists() and file == out:
        raise InkcalcError(f"{file} already exists; choose another name or move it away")
    with progress_bars() as progress:
        write_whole(file, contact_sheet(load(data, progress, variants=False), settings, seed))
    finish(as_json, {"preview": str(file)}, f"Wrote {file}")
