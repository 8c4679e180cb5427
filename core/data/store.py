"""A stored sample: one PNG in its class folder, with its strokes, writer and lineage in a text chunk."""

import base64
import json
import re
import secrets
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import bitmap
from inkcalc.data.dataset import DECIMALS, Sample, drawing_id_of
from inkcalc.data.pen import Pen
from inkcalc.disk.files import make_folder, rename, sync_folder, write_whole
from inkcalc.errors import InkcalcError
from inkcalc.formats import png
from inkcalc.strokes import Floats, Stroke, Strokes, checked

FORMAT = 2
WRITER = r"w[0-9a-f]{8}"
REJECTED = ".rejected"
"""Rejected samples keep their paths under this folder, which loading passes over."""


@dataclass(frozen=True, slots=True)
class Record:
    """What a sample's text chunk says. The fields are those of `Sample`."""

    strokes: list[Stroke]
    writer: str
    device: str
    pen: Pen | None = None
    split: str = ""
    drawing_id: str = ""
    variant: bool = False

    @classmethod
    def of(cls, image: bitmap.Pixels, sample: Sample) -> "Record":
        """The record that stores a sample as it is."""
        drawing_id = sample.drawing_id or drawing_id_of(image, sample.strokes)
        strokes = sample.strokes or []
        return cls(strokes, sample.writer, sample.device, sample.pen, sample.split, drawing_id, bool(sample.parent))

    def varied(self, strokes: Strokes = ()) -> "Record":
        """The record of a variant of this sample, with the variant's own strokes if it is to keep any."""
        return replace(self, strokes=list(strokes), pen=None, variant=True)

    def sample(self, file: str, label: str) -> Sample:
        """The inverse of `of`. A variant's `parent` is left for `link_variants` to find."""
        parent = self.drawing_id if self.variant else ""
        strokes = self.strokes or None
        return Sample(file, label, "", self.writer, parent, self.split, strokes, self.device, self.pen, self.drawing_id)

    def fields(self) -> dict[str, Any]:
        """For JSON, without what is unknown."""
        fields = {
            "writer": self.writer,
            "device": self.device,
            "split": self.split,
            "drawing_id": self.drawing_id,
            "variant": self.variant,
            "strokes": listed(self.strokes),
        }
        if self.pen:
            fields |= {"times": listed(self.pen.times), "pressures": listed(self.pen.pressures), "pad": self.pen.pad}
        return {name: value for name, value in fields.items() if value}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Record":
        """The inverse of `fields`, for untrusted values."""
        strokes = checked(fields.get("strokes") or ())
        pen = Pen.checked(strokes, fields.get("times"), fields.get("pressures"), fields.get("pad"))
        writer, device, split, drawing_id = (
            str(fields.get(name) or "") for name in ("writer", "device", "split", "drawing_id")
        )
        return cls(strokes, writer, device, pen, split, drawing_id, bool(drawing_id) and fields.get("variant") is True)


def new_writer() -> str:
    """An anonymous writer id: random, so that it says nothing about the person or the machine."""
    return "w" + secrets.token_hex(4)


def save(data: Path, label: str, record: Record, unit: float = 0.0, key: str = "") -> Path:
    """Store a drawing under `data/label`. Saving again with the same `key` replaces it, and adds nothing."""
    path = path_of(data, label, record.writer, key or secrets.token_hex(8))
    write_whole(path, encode(bitmap.of_class(label, record.strokes, unit), record))
    return path


def path_of(data: Path, label: str, writer: str, key: str) -> Path:
    return data / label / name_of(writer, key)


def name_of(writer: str, key: str) -> str:
    """Only inkcalc's own writer ids go into file names; others' may be any text."""
    return f"{writer if re.fullmatch(WRITER, writer) else 'sample'}-{key}.png"


def move(data: Path, file: str, to: str) -> str:
    """Move a sample within a data set, never over another. Returns where it went."""
    target = data / to
    while target.exists():
        target = target.with_stem(f"{target.stem}-{secrets.token_hex(2)}")
    make_folder(target.parent)
    rename(data / file, target)
    sync_folder(target.parent)
    return target.relative_to(data).as_posix()


def encode(pixels: bitmap.Pixels, record: Record) -> bytes:
    """The PNG file of a sample."""
    return png.write(pixels, chunk(record))


def chunk(record: Record) -> bytes:
    """The text chunk for `png.write`. All the variants of one original can share theirs."""
    return png.text_chunk(json.dumps({"format": FORMAT} | record.fields(), separators=(",", ":")))


def listed(arrays: Sequence[Floats]) -> list[Any]:
    """Strokes, or their times or pressures, as nested lists for JSON."""
    return [array.tolist() for array in rounded(arrays)]


def rounded(arrays: Sequence[Floats]) -> list[Floats]:
    """Strokes as exact as they are stored."""
    return [array.astype(np.float64).round(DECIMALS) for array in arrays]


def bitmap_text(image: bitmap.Pixels, sample: Sample) -> str:
    """For a format of strokes: the bitmap as text, if drawing the stored strokes would give other pixels."""
    if np.array_equal(image, bitmap.of_class(sample.label, rounded(sample.strokes or []))):
        return ""
    return base64.b64encode(zlib.compress(image.tobytes())).decode()


def bitmap_from(text: str) -> bitmap.Pixels:
    """The inverse of `bitmap_text`."""
    try:
        pixels = zlib.decompressobj().decompress(base64.b64decode(text), bitmap.SIZE**2 + 1)
        return np.frombuffer(pixels, np.uint8).reshape(bitmap.SIZE, bitmap.SIZE)
    except (ValueError, zlib.error) as error:
        raise InkcalcError("its bitmap is damaged") from error


def record_in(content: bytes) -> Record | None:
    """The record in a file that inkcalc saved; None for any other file."""
    text = png.text_in(content)
    if text is None:
        return None
    return parsed(text) if b'"strokes"' in text else _parsed_once(text)


def parsed(text: bytes) -> Record:
    """The record that a chunk's text spells."""
    try:
        fields = json.loads(text)
        if fields["format"] > FORMAT:
            raise InkcalcError(f"saved in format {fields['format']} by a newer inkcalc; upgrade to open it")
        return Record.from_fields(fields)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InkcalcError("its inkcalc text chunk is damaged") from error


_parsed_once = lru_cache(maxsize=4096)(parsed)
"""An original's variants all have the same text."""
