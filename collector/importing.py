"""Merging collections, other people's formats and paper sheets into one set of class folders."""

import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inkcalc import bitmap
from inkcalc.collector.paper import read_sheet
from inkcalc.data import labelling, manifest, store
from inkcalc.data.dataset import Dataset, Sample, Skipped
from inkcalc.disk.entries import entries
from inkcalc.disk.files import staged, write_whole
from inkcalc.disk.outputs import require_outside
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.loading import load
from inkcalc.progress import Progress, silent
from inkcalc.symbols import TABLE_FILE, builtin


@dataclass
class Imported:
    added: int
    duplicates: int
    skipped: list[Skipped]


def merge(sources: Sequence[Path | str], out: Path | str, progress: Progress = silent) -> Imported:
    """Add the sources' originals to `out`, leaving out those it already has or has rejected."""
    out, paths = Path(out).resolve(), [Path(source) for source in sources]
    require_outside(out, *paths)
    if out.is_file() or (out / manifest.FILE).exists():
        raise InkcalcError(f"{out} is a file or an augmented set; import into a collection or a new folder")
    present = []
    for folder in (out, out / store.REJECTED):
        with suppress(InkcalcError):  # it has no samples yet
            present.append(load(folder, progress))
    data = Dataset.joined([part for path in paths for part in _parts(path, progress)])
    seen: dict[bytes, set[str]] = defaultdict(set)
    for part in present:
        for image, sample in zip(part.images, part.samples, strict=True):
            seen[_identity(image, sample)].add(sample.writer)

    # A new folder appears whole. Into one that exists, whole files are moved, and a second run adds the rest.
    joining = out.is_dir() and any(out.iterdir())
    target, added = out.with_name(f".{out.name}.import") if joining else out, 0
    if joining:
        shutil.rmtree(target, ignore_errors=True)
    with staged(target) as stage:
        for label in data.classes:
            (stage / label).mkdir()
        for done, (image, sample) in enumerate(zip(data.images, data.samples, strict=True), 1):
            writers = seen[identity := _identity(image, sample)]
            # Two people can draw one and the same minus sign.
            if not (writers & {sample.writer, ""} or (writers and not sample.writer)):
                writers.add(sample.writer)
                key = hashlib.sha256(identity + ascii(sample.writer).encode()).hexdigest()[:20]
                record = store.Record(sample.strokes or [], sample.writer, sample.device)
                store.path_of(stage, sample.label, sample.writer, key).write_bytes(store.encode(image, record))
                added += 1
            if done % 200 == 0 or done == len(data):
                progress("Importing", done, len(data))
    if joining:
        for file in list(target.glob("*/*.png")):
            (out / file.parent.name).mkdir(exist_ok=True)
            file.replace(out / file.parent.name / file.name)
        shutil.rmtree(target)
    if additions := Dataset.joined([data.take([]), *(part.take([]) for part in present)]).table.additions():
        write_whole(out / TABLE_FILE, additions)
    return Imported(added, len(data) - added, data.skipped)


def _identity(image: bitmap.Pixels, sample: Sample) -> bytes:
    """Every dot has the same bitmap, so a dot is known by its strokes or its file."""
    content = image.tobytes()
    if content == bitmap.dot().tobytes():
        content = json.dumps(store.listed(sample.strokes)).encode() if sample.strokes else content
    return hashlib.sha256(sample.label.encode() + b"/" + content).digest()


def _parts(path: Path, progress: Progress) -> list[Dataset]:
    """A source's samples. Pictures that lie in no class folder are tried as paper sheets."""
    sheets, problems, loose = [], [], set()
    with entries(path) as files:
        shown = [entry for entry in files if entry.suffix in pictures.SUFFIXES and entry.base != manifest.CONTACT_SHEET]
        labels = {} if path.suffix.lower() in pictures.SUFFIXES else labelling.labels_of(shown, path.stem, builtin())
        for entry in shown:
            if entry.name not in labels:
                loose.add(entry.name)
                try:
                    sheets.append(read_sheet(entry.read(), entry.name, builtin()))
                except InkcalcError as error:
                    problems.append(Skipped(entry.name, str(error)))
    if loose and len(loose) == len(shown) and (sheets or len(files) == len(loose)):
        if not sheets:
            raise InkcalcError(f"no samples in {path} ({problems[0].file}: {problems[0].reason})")
        own = Dataset.of([])
    else:
        own = load(path, progress, variants=False)
    own.skipped = [one for one in own.skipped if one.file not in loose] + problems
    return [own, *sheets]
