"""The files of a data set, whether it is a folder, an archive or a single file."""

import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

from inkcalc import limits
from inkcalc.disk.files import MOVING
from inkcalc.errors import InkcalcError

_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_OF_THE_SYSTEM = ("__MACOSX", "@eaDir", "lost+found", "$RECYCLE.BIN", "System Volume Information")
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)
_ZIP_UTF8_FLAG = 0x800
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SMALL_BYTES = 1 << 16


@dataclass(slots=True)
class Entry:
    """One file. `name` is its path inside the data set, with forward slashes."""

    name: str
    _fetch: Callable[[str], bytes]
    """Gives the content of any of the set's files by name, so that the entries share it."""

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def base(self) -> str:
        """The file's own name in lower case, without any `.gz`."""
        return self.name.rpartition("/")[2].lower().removesuffix(".gz")

    @property
    def suffix(self) -> str:
        return "." + self.base.rpartition(".")[2]

    def read(self) -> bytes:
        """The content, unpacked."""
        try:
            content = self._fetch(self.name)
            return _gunzipped(content) if self.name[-3:].lower() == ".gz" else content
        except _DAMAGE as error:
            raise InkcalcError(f"cannot be read ({getattr(error, 'strerror', None) or error})") from error

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process can open a file for itself, but needs to be sent the member of an archive."""
        if isinstance(self._fetch, _InFolder):
            return Entry, (self.name, self._fetch)
        return Entry, (self.name, {self.name: self._fetch(self.name)}.__getitem__)


@dataclass(frozen=True)
class _InFolder:
    folder: str

    def __call__(self, name: str) -> bytes:
        return read_file(f"{self.folder}/{name}")


@contextmanager
def entries(path: Path, hidden: bool = False) -> Iterator[list[Entry]]:
    """The files under `path` in name order. With `hidden`, a folder's hidden files and folders are among them."""
    with ExitStack() as opened:
        if not path.exists():
            raise InkcalcError(f"{path} does not exist")
        if path.is_dir():
            found = list(_folder(path, hidden))
        elif path.name.lower().endswith((".zip", *_TAR_SUFFIXES)):
            try:
                found = (_zip if path.suffix.lower() == ".zip" else _tar)(path, opened)
            except (*_DAMAGE, NotImplementedError, UnicodeDecodeError) as error:
                raise InkcalcError(f"{path} is not a readable archive ({error})") from error
        else:
            found = [single(path)]
        found.sort(key=attrgetter("name"))
        yield found


def single(path: Path) -> Entry:
    """A file on its own, under its own name."""
    return Entry(path.name, _InFolder(str(path.parent)))


def read_file(path: Path | str) -> bytes:
    """A file's content, refused if it is over the limit."""
    descriptor = os.open(path, _READ_ONLY)  # half the system calls of `open`, which counts for 400,000 small files
    try:
        size = os.fstat(descriptor).st_size
        if size > limits.FILE_BYTES:
            raise InkcalcError(f"larger than {limits.FILE_BYTES >> 20} MB")
        if 0 < size < _SMALL_BYTES:
            return os.read(descriptor, size)
        with io.FileIO(descriptor, closefd=False) as file:
            return file.readall()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        os.close(descriptor)


def allowance(packed_bytes: int) -> int:
    """How many bytes something of this size may unpack to."""
    return max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_RATIO * packed_bytes)


def _gunzipped(content: bytes) -> bytes:
    most = min(allowance(len(content)), limits.FILE_BYTES)
    unpacked = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most + 1)
    if len(unpacked) > most:
        raise InkcalcError("unpacks to more than a data file plausibly does")
    return unpacked


def _folder(root: Path, hidden: bool) -> Iterator[Entry]:
    if (root / MOVING).is_dir():
        raise InkcalcError(f"{root} is unfinished: move what is in its folder {MOVING} up into it, and delete that")
    fetch, todo, seen = _InFolder(str(root.absolute())), [(str(root), "")], {root.resolve()}
    while todo:
        folder, prefix = todo.pop()
        with os.scandir(folder) as listing:
            for item in listing:
                if item.name in _OF_THE_SYSTEM or (item.name.startswith(".") and not hidden):
                    continue
                if item.is_file():
                    yield Entry(prefix + item.name, fetch)
                elif item.is_dir() and (real := Path(item.path).resolve()) not in seen:
                    seen.add(real)
                    todo.append((item.path, f"{prefix}{item.name}/"))


def _zip(path: Path, opened: ExitStack) -> list[Entry]:
    archive = opened.enter_context(zipfile.ZipFile(path))
    sizes = [member.file_size for member in archive.infolist()]
    _require_plausible(path, sum(sizes), max(sizes, default=0))
    members = {}
    for member in archive.infolist():
        spelt = member.filename
        if not member.flag_bits & _ZIP_UTF8_FLAG:
            with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so
                spelt = spelt.encode("cp437").decode()
        if name := _member_name(path, spelt):
            members[name] = member

    def fetch(name: str) -> bytes:
        with archive.open(members[name]) as file:
            return file.read(members[name].file_size + 1)

    return [Entry(name, fetch) for name in members]


def _tar(path: Path, opened: ExitStack) -> list[Entry]:
    """A packed tar can be read only from its start, so its files are copied end to end into a scratch file."""
    scratch, places = opened.enter_context(tempfile.TemporaryFile()), {}  # noqa: SIM115
    with tarfile.open(path, "r:*") as archive:
        while member := archive.next():
            _require_plausible(path, max(member.offset_data, scratch.tell()) + member.size, member.size)
            name = _member_name(path, member.name)
            if name and member.isfile() and (content := archive.extractfile(member)):
                places[name] = (scratch.tell(), member.size)
                shutil.copyfileobj(content, scratch)
            elif name and member.islnk() and (first := places.get(_member_name(path, member.linkname))):
                places[name] = first
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps half a kilobyte for each
    fetch = partial(_from_scratch, scratch, places)
    return [Entry(name, fetch) for name in places]


def _from_scratch(scratch: IO[bytes], places: dict[str, tuple[int, int]], name: str) -> bytes:
    start, size = places[name]
    scratch.seek(start)
    return scratch.read(size)


def _require_plausible(path: Path, total: int, largest: int) -> None:
    if total > allowance(path.stat().st_size) or largest > limits.FILE_BYTES:
        raise InkcalcError(f"{path} unpacks to more than a data set plausibly does")


def _member_name(archive: Path, spelt: str) -> str:
    """An entry's name; empty for a folder or a hidden file."""
    parts = [part for part in spelt.replace("\\", "/").split("/") if part != "."]
    if ".." in parts or spelt.startswith(("/", "\\")):
        raise InkcalcError(f"{archive} holds a path that leaves the archive: {spelt[:80]!r}")
    if not parts or not parts[-1] or any(part.startswith(".") or part in _OF_THE_SYSTEM for part in parts):
        return ""
    return "/".join(parts)
