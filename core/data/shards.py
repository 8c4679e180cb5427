"""An augmented set written in parts by separate jobs. Until all parts are in, marker files say so."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inkcalc.data import manifest
from inkcalc.disk.files import locked, make_folder, rename, staged, sync_folder, sync_tree
from inkcalc.disk.outputs import OWN_PREFIX, require_free
from inkcalc.errors import InkcalcError

_MARKER = re.compile(r"shard-(\d{1,5})-of-(\d{1,5})\.(done|begun)")
_MOST = 10_000


def checked(part: int, parts: int) -> tuple[int, int]:
    """Part 0 is part N, so that schedulers which count from 0 and from 1 both cover the run."""
    if not (0 < parts <= _MOST and 0 <= part <= parts):
        raise InkcalcError(f"a shard is I/N, with I from 1 to N and N at most {_MOST:,}")
    return part or parts, parts


def missing(names: Iterable[str]) -> list[str]:
    """The shards, as I/N, that a folder with these files still waits for."""
    markers = [match.groups() for name in names if (match := _MARKER.fullmatch(name))]
    done = {f"{part}/{parts}" for part, parts, state in markers if state == "done"}
    totals = {int(parts) for _, parts, _ in markers}
    waiting = [[name for part in range(1, n + 1) if (name := f"{part}/{n}") not in done] for n in totals]
    return min(waiting, key=len, default=[])


@contextmanager
def staged_part(out: Path, part: int, parts: int, header: str) -> Iterator[Path]:
    """A folder whose files join `out` when the block ends well. `out` is new, or holds parts of the same run."""
    out, marker = out.resolve(), f"shard-{part}-of-{parts}"
    own, lock = out / f"{OWN_PREFIX}{marker}", out / f"{OWN_PREFIX}shards.lock"
    if out.is_file():
        require_free(out)
    make_folder(out)
    with locked(lock):
        _require_parts_of(out, header)
    shutil.rmtree(own, ignore_errors=True)
    with staged(own) as stage:
        yield stage
    with locked(lock):
        _require_parts_of(out, header)
        (out / f"{marker}.begun").touch()
        rename(own / manifest.FILE, out / manifest.FILE)
        for path in sorted(own.rglob("*")):
            if path.is_dir():
                (out / path.name).mkdir(exist_ok=True)
            else:
                rename(path, out / path.relative_to(own))
        shutil.rmtree(own)
        sync_tree(out)
        rename(out / f"{marker}.begun", out / f"{marker}.done")
        if not missing(path.name for path in out.iterdir()):
            for path in out.glob("shard-*-of-*.*"):
                path.unlink()
        sync_folder(out)


def _require_parts_of(out: Path, header: str) -> None:
    names = [path.name for path in out.iterdir()] if out.is_dir() else []
    if not missing(names):
        require_free(out)
    elif manifest.FILE in names:
        with (out / manifest.FILE).open(encoding="utf-8") as listing:
            if listing.readline() != header:
                raise InkcalcError(f"{out} holds shards of a run with other data or settings")
