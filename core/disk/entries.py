"""The files of a data set, whether it is a folder, a zip archive or a single file."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inkcalc import limits
from inkcalc.errors import InkcalcError


@dataclass(slots=True)
class Entry:
    """One file. `name` is its path inside the data set, with forward slashes."""

    name: str
    _read: Callable[[], bytes]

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
            content = self._read()
            if not self.name.lower().endswith(".gz"):
                return content
            unpacked = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_allowance(len(content)) + 1)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise InkcalcError(f"cannot be read ({getattr(error, 'strerror', None) or error})") from error
        if len(unpacked) > min(_allowance(len(content)), limits.FILE_BYTES):
            raise InkcalcError("unpacks to more than a data file plausibly does")
        return unpacked


@contextmanager
def entries(path: Path) -> Iterator[list[Entry]]:
    """The files under `path` in name order, without hidden files and folders."""
    if path.is_dir():
        yield sorted(_folder(path), key=lambda entry: entry.name)
    elif not path.exists():
        raise InkcalcError(f"{path} does not exist")
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            raise InkcalcError(f"{path} is not a readable zip archive") from error
        with archive:
            yield sorted(_archive(archive, path), key=lambda entry: entry.name)
    else:
        yield [Entry(path.name, partial(read_file, path))]


def read_file(path: Path | str) -> bytes:
    """A file's content, refused if it is over the limit."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        if os.fstat(file.fileno()).st_size > limits.FILE_BYTES:
            raise InkcalcError(f"larger than {limits.FILE_BYTES >> 20} MB")
        return file.readall()


def _allowance(packed: int) -> int:
    return max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_RATIO * packed)


def _hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def _folder(root: Path) -> Iterator[Entry]:
    todo, seen = [(str(root), "")], {root.resolve()}
    while todo:
        folder, prefix = todo.pop()
        with os.scandir(folder) as listing:
            for item in listing:
                if _hidden(item.name):
                    continue
                if item.is_file():
                    yield Entry(prefix + item.name, partial(read_file, item.path))
                elif item.is_dir() and (real := Path(item.path).resolve()) not in seen:
                    seen.add(real)
                    todo.append((item.path, f"{prefix}{item.name}/"))


def _archive(archive: zipfile.ZipFile, path: Path) -> Iterator[Entry]:
    members = archive.infolist()
    sizes = [member.file_size for member in members]
    if sum(sizes) > _allowance(path.stat().st_size) or max(sizes, default=0) > limits.FILE_BYTES:
        raise InkcalcError(f"{path} unpacks to more than a data set plausibly does")
    for member in members:
        parts = [part for part in member.filename.replace("\\", "/").split("/") if part != "."]
        if ".." in parts or member.filename.startswith(("/", "\\")):
            raise InkcalcError(f"{path} holds a path that leaves the archive: {member.filename[:80]!r}")
        if parts and parts[-1] and not any(map(_hidden, parts)):
            yield Entry("/".join(parts), partial(_member, archive, member))


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
