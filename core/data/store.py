"""A collected sample on disk: one PNG in its class folder, with its strokes and writer in a text chunk."""

import io
import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from inkcalc import bitmap
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Stroke, Strokes, checked

FORMAT = 1
CHUNK = "inkcalc"
WRITER = r"w[0-9a-f]{8}"
REJECTED = ".rejected"
"""Rejected samples keep their paths under this folder, which loading passes over."""


@dataclass
class Record:
    """What a sample's text chunk says."""

    strokes: list[Stroke]
    writer: str
    device: str


def new_writer() -> str:
    """An anonymous writer id: random, so that it says nothing about the person or the machine."""
    return "w" + secrets.token_hex(4)


def save(data: Path, label: str, record: Record, unit: float = 0.0, key: str = "") -> Path:
    """Store a drawing under `data/label`. Saving again with the same `key` replaces it, and adds nothing."""
    path = path_of(data, label, record.writer, key or secrets.token_hex(8))
    write_whole(path, encode(bitmap.of_class(label, record.strokes, unit), record))
    return path


def path_of(data: Path, label: str, writer: str, key: str) -> Path:
    """Only inkcalc's own writer ids go into file names; others' may be any text."""
    return data / label / f"{writer if re.fullmatch(WRITER, writer) else 'sample'}-{key}.png"


def move(data: Path, file: str, to: str) -> str:
    """Move a sample within a data set, never over another. Returns where it went."""
    target = data / to
    while target.exists():
        target = target.with_stem(f"{target.stem}-{secrets.token_hex(2)}")
    target.parent.mkdir(parents=True, exist_ok=True)
    (data / file).rename(target)
    return target.relative_to(data).as_posix()


def encode(pixels: bitmap.Pixels, record: Record) -> bytes:
    """The PNG file of a sample."""
    fields = {"format": FORMAT, "writer": record.writer, "device": record.device, "strokes": listed(record.strokes)}
    info = PngImagePlugin.PngInfo()
    info.add_text(CHUNK, json.dumps(fields, separators=(",", ":")))
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "PNG", pnginfo=info)
    return content.getvalue()


def listed(strokes: Strokes) -> list[list[list[float]]]:
    """Strokes as nested lists for JSON."""
    return [np.round(stroke.astype(np.float64), 4).tolist() for stroke in strokes]


def record_of(picture: Image.Image) -> Record | None:
    """The record in a picture that inkcalc saved; None for any other picture."""
    if CHUNK not in picture.info:
        return None
    try:
        fields = json.loads(picture.info[CHUNK])
        if fields["format"] > FORMAT:
            raise InkcalcError(f"saved in format {fields['format']} by a newer inkcalc; upgrade to open it")
        return Record(checked(fields["strokes"]), str(fields["writer"]), str(fields["device"]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InkcalcError("its inkcalc text chunk is damaged") from error
