"""The command that grows a data set."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from inkcalc.augment.settings import Settings
from inkcalc.cli.common import AsJson, Data, Seed, finish, name_skipped, progress_bars
from inkcalc.errors import InkcalcError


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
    from inkcalc.disk.files import write_whole
    from inkcalc.disk.outputs import require_outside
    from inkcalc.loading import load

    file = out if out and out.suffix.lower() == ".png" else (out or Path()) / "inkcalc-preview.png"
    require_outside(file, data)
    if file.exists() and file == out:
        raise InkcalcError(f"{file} already exists; choose another name or move it away")
    with progress_bars() as progress:
        write_whole(file, contact_sheet(load(data, progress, variants=False), settings, seed))
    finish(as_json, {"preview": str(file)}, f"Wrote {file}")
