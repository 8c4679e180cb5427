"""Writing files and folders so that a kill, a full disk or a power cut never leaves half of one."""

import ctypes
import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from inkcalc.disk.outputs import OWN_PREFIX, require_free
from inkcalc.errors import InkcalcError

MOVING = f"{OWN_PREFIX}moving"
"""A finished stage has this name while its contents move up into the output folder."""

_HELD_OPEN = (5, 32)
"""Windows's errors for a file that another program, usually a virus scanner, has open."""
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.5, 1, 2, 4, 8)
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.EBADF, errno.EACCES, errno.ENOTTY)
"""Network and FUSE disks answer so when they have no way to sync a folder."""
_SYNC_THREADS = 16
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file that is on disk, whole, when this returns, and absent or unchanged if it does not."""
    with drafted(path) as draft:
        draft.write_bytes(content)


def write_together(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files, given by their paths in `folder`, each as `write_whole` would, at half the cost.

    All are written before any is synced, so one commit of the disk's journal serves them, and each subfolder is synced
    once. After a failure, some of the files may be there, whole.
    """
    homes = {file: file.rpartition("/")[0] for file in files}
    subfolders = {home: folder / home for home in set(homes.values())}
    drafts: dict[str, str] = {}
    try:
        for subfolder in subfolders.values():
            make_folder(subfolder)
        for file, content in files.items():
            drafts[file] = f"{subfolders[homes[file]]}/{_draft_name()}"
            create(drafts[file], content)
        for draft in drafts.values():
            _sync_file(draft)
        for file in files:
            rename(drafts[file], f"{folder}/{file}")
            del drafts[file]
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                Path(draft).unlink()
    for subfolder in subfolders.values():
        sync_folder(subfolder)


def create(path: str, content: bytes) -> None:
    """Write a new file in a stage. Three system calls, where `open` makes seven: that counts for 40,000 files."""
    descriptor = os.open(path, _NEW_FILE, 0o666)
    try:
        while content:
            content = content[os.write(descriptor, content) :]
    finally:
        os.close(descriptor)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A hidden file that becomes `path`, on disk, when the block ends well."""
    make_folder(path.parent)
    draft = path.with_name(_draft_name())
    try:
        yield draft
        _sync_file(draft)
        with suppress(OSError):  # there is no earlier file, or the disk has no modes
            shutil.copymode(path, draft)
        rename(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


@contextmanager
def staged(out: Path, resume: bool = False) -> Iterator[Path]:
    """A hidden folder whose contents become `out`, on disk, when the block ends well. `out` must be absent or empty.

    With `resume`, an interrupted block leaves its folder for the next one to carry on in.
    """
    out = out.resolve()
    require_free(out)
    # A folder that exists may be a mount point, someone's working directory or private, so it stays, and is filled.
    existing = out.is_dir()
    home, prefix = (out, OWN_PREFIX) if existing else (out.parent, f".{out.name.lstrip('.')}.")
    make_folder(home)
    stage = home / f"{prefix}partial"
    with locked(home / f"{prefix}lock", busy=f"another run is writing {out}"):
        if not resume:
            shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir(exist_ok=True)
        try:
            yield stage
            sync_tree(stage)
        except BaseException:
            if not resume or not any(stage.iterdir()):
                shutil.rmtree(stage, ignore_errors=True)
            raise
        if existing:
            require_free(out)
            rename(stage, out / MOVING)
            for item in list((out / MOVING).iterdir()):
                rename(item, out / item.name)
            (out / MOVING).rmdir()
        else:
            rename(stage, out)
        sync_folder(home)


@contextmanager
def locked(file: Path, busy: str = "") -> Iterator[None]:
    """Hold a lock file, and remove it afterwards. Waits for its turn, or fails with the message `busy`."""
    from filelock import FileLock, Timeout

    lock = FileLock(file, timeout=0 if busy else -1)
    try:
        lock.acquire()
    except Timeout as error:
        raise InkcalcError(busy) from error
    try:
        yield
    finally:
        # Removed while it is held, so that no one can hold a file that has lost its name. Windows does it on release.
        with suppress(OSError):
            file.unlink()
        lock.release()


def rename(source: Path | str, target: Path | str) -> None:
    """Move a file or folder over `target`, waiting for a program that holds part of it open."""
    for seconds in _RETRY_SECONDS:
        try:
            os.replace(source, target)  # noqa: PTH105  (a Path each would cost more than the call)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
        time.sleep(seconds)
    os.replace(source, target)  # noqa: PTH105


def make_folder(folder: Path) -> None:
    """Make a folder and its parents, on disk."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Put the folder's list of names on disk. Windows does that itself."""
    if sys.platform == "win32":
        return
    try:
        with _opened(folder, os.O_RDONLY) as descriptor:
            os.fsync(descriptor)
            if sys.platform == "darwin":
                import fcntl

                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # there, fsync leaves data in the drive's own cache
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def sync_tree(folder: Path) -> None:
    """Put everything under a folder on disk."""
    if sys.platform == "linux":
        # One call for the whole disk is far quicker than one for each of 40,000 files.
        with _opened(folder, os.O_RDONLY) as descriptor:
            if ctypes.CDLL(None, use_errno=True).syncfs(descriptor) == 0:
                return
    with ThreadPoolExecutor(_SYNC_THREADS) as pool:
        for parent, _, names in os.walk(folder):
            list(pool.map(_sync_file, [Path(parent, name) for name in names]))
            sync_folder(Path(parent))


def _draft_name() -> str:
    return f".{secrets.token_hex(8)}.partial"


def _sync_file(file: Path | str) -> None:
    with _opened(file, os.O_RDWR) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path | str, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
