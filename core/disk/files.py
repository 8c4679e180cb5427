"""Writing files and folders so that a kill or a full disk never leaves half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inkcalc.errors import InkcalcError


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that is on disk, whole, when this returns, and absent or unchanged if it does not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def staged(out: Path, resume: bool = False) -> Iterator[Path]:
    """A hidden folder that becomes `out` when the block ends well. `out` must be absent or empty.

    With `resume`, an interrupted block leaves its folder for the next one to carry on in.
    """
    from filelock import FileLock, Timeout

    out = out.resolve()
    require_free(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    stage = out.with_name(f".{out.name}.partial")
    lock_file = out.with_name(f".{out.name}.lock")
    try:
        lock = FileLock(lock_file, timeout=0).acquire()
    except Timeout as error:
        raise InkcalcError(f"another run is writing {out}") from error
    try:
        with lock:
            if not resume:
                shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir(exist_ok=True)
            try:
                yield stage
            except BaseException:
                if not resume or not any(stage.iterdir()):
                    shutil.rmtree(stage, ignore_errors=True)
                raise
            if out.exists():
                out.rmdir()
            stage.rename(out)
    finally:
        lock_file.unlink(missing_ok=True)


def require_free(out: Path, *sources: Path) -> None:
    """Refuse an output that would replace someone's files or land inside its own input."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InkcalcError(f"{out} already exists and is not an empty folder; choose another name or move it away")
    require_outside(out, *sources)


def require_outside(out: Path, *sources: Path) -> None:
    for source in sources:
        if out.resolve().is_relative_to(source.resolve()):
            raise InkcalcError(f"{out} is inside {source}; choose a place outside the data")
