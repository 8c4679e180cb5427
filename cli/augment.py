"""The command that grows a data set."""

import re
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from inkcalc.augment.settings import Settings, checked_size
from inkcalc.cli.common import AsJson, Data, Seed, finish, name_skipped, progress_bars
from inkcalc.errors import InkcalcError

_NAMED = 20


def augment(
    data: Data,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The folder, or .npz file, to write.")] = None,
    count: Annotated[
        int | None, typer.Option(help="Files in all.  [default: 40000; 1000 expressions or photos]")
    ] = None,
    seed: Seed = 0,
    workers: Annotated[int, typer.Option(min=0, max=256, help="Threads; 0 means one for each core.")] = 0,
    size: Annotated[int, typer.Option(help="Pixels a side, from 16 to 128.")] = 28,
    strength: Annotated[float, typer.Option(help="Multiplies all the changes below; 0 to 3.")] = Settings.strength,
    hand: Annotated[float, typer.Option(help="How freely the pen's movement varies; 0 to 3.")] = Settings.hand,
    rotation: Annotated[
        float | None, typer.Option(help=f"Degrees, within each class's own limit.  [default: {Settings.rotation}]")
    ] = None,
    elastic: Annotated[float, typer.Option(help="Pixels of smooth bending.")] = Settings.elastic,
    noise: Annotated[float, typer.Option(help="A share of each pixel's value.")] = Settings.noise,
    scale: Annotated[float, typer.Option(help="Width against height, as a logarithm.")] = Settings.scale,
    shear: Annotated[float, typer.Option(help="Slant per unit of height.")] = Settings.shear,
    shift: Annotated[float, typer.Option(help="Pixels off centre.")] = Settings.shift,
    pen: Annotated[float, typer.Option(help="Pixels of width on each side, up to 1.")] = Settings.pen,
    preview: Annotated[bool, typer.Option("--preview", help="Write only the contact sheet.")] = False,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Write only one part of the run.")] = None,
    strokes: Annotated[bool, typer.Option("--strokes", help="Keep each variant's strokes in its file.")] = False,
    expressions: Annotated[bool, typer.Option("--expressions", help="Write synthetic labelled InkML.")] = False,
    photos: Annotated[bool, typer.Option("--photos", help="Write synthetic labelled photos.")] = False,
    as_json: AsJson = False,
) -> None:
    """Grow a data set into balanced class folders.

    Example: inkcalc augment my-data -o my-data-40k
    """
    settings = Settings(
        Settings.rotation if rotation is None else rotation, shear, scale, shift, elastic, pen, noise, hand, strength
    )
    # Numba imports SciPy, if it is there, to look for routines that we do not use. That is a tenth of a whole run.
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    if preview:
        file, capped = _preview(data, out, settings, seed, size)
        finish(as_json, {"preview": str(file), "capped": capped}, f"Wrote {file}", _capping(capped, rotation))
        return
    if not out:
        raise InkcalcError("say where the files go, with -o FOLDER or -o FILE.npz")
    if expressions and photos:
        raise InkcalcError("choose --expressions or --photos")
    if expressions or photos:
        from inkcalc.augment.photos.writing import write_photos
        from inkcalc.augment.synthesise import synthesise

        write, kind = (write_photos, "photos") if photos else (synthesise, "expressions")
        count = 1000 if count is None else count
        with progress_bars() as progress:
            write(data, out, count, seed, progress)
        finish(as_json, {"files": count}, f"Wrote {count:,} synthetic {kind} to {out}")
        return
    from inkcalc.augment.grow import grow

    count = 40_000 if count is None else count
    with progress_bars() as progress:
        done = grow(data, out, count, settings, seed, workers, _shard(shard), strokes, progress, size)
    name_skipped(done.skipped)
    lines = [f"Wrote {done.files:,} samples in {len(done.classes)} classes to {out}, from {done.originals:,} originals"]
    if done.left_out:
        lines.append(f"{done.left_out:,} originals did not fit in their class's share; a larger --count takes them")
    finish(as_json, asdict(done), *lines, _capping(done.capped, rotation))


def _shard(text: str | None) -> tuple[int, int] | None:
    if not text:
        return None
    if not (match := re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)):
        raise InkcalcError("a shard is I/N, such as 2/8")
    return int(match[1]), int(match[2])


def _capping(capped: dict[str, float], rotation: float | None) -> str:
    """A line for the user whose own --rotation was not followed."""
    if rotation is None or not capped:
        return ""
    named = ", ".join(f"{name} {limit:g}°" for name, limit in islice(capped.items(), _NAMED))
    more = f" and {len(capped) - _NAMED:,} more" if len(capped) > _NAMED else ""
    return (
        f"--rotation {rotation:g} was capped by these classes' own limits: {named}{more}. "
        "To raise one, give the class a rotation in your data's symbols.tsv"
    )


def _preview(data: Path, out: Path | None, settings: Settings, seed: int, size: int) -> tuple[Path, dict[str, float]]:
    """Write the contact sheet. `out` may name the picture or its folder. Returns the file and the capped classes."""
    from inkcalc.augment.contact_sheet import contact_sheet
    from inkcalc.augment.grow import augmenter_for
    from inkcalc.disk.files import write_whole
    from inkcalc.disk.outputs import require_outside, require_replaceable
    from inkcalc.loading import load

    file = out if out and out.suffix.lower() == ".png" else (out or Path()) / "inkcalc-preview.png"
    require_outside(file, data)
    require_replaceable(file, data)
    with progress_bars() as progress:
        loaded = load(data, progress, variants=False)
    augmenter = augmenter_for(data, loaded, settings, seed, checked_size(size))
    write_whole(file, contact_sheet(augmenter, loaded.table, seed))
    return file, augmenter.capped
