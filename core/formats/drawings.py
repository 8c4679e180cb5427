"""Drawings as JSON records, one a line or in one array: Quick Draw's, Detexify's, and plain `label` and `strokes`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample, part_named
from inkcalc.data.pen import Pen
from inkcalc.disk import tables
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.formats import classlist
from inkcalc.formats.batch import STROKES, Batch, Context, Job
from inkcalc.formats.facts import LABEL_COLUMNS, WRITER_COLUMNS, by_column, first_of
from inkcalc.strokes import Stroke, checked

_JOB_RECORDS = 500
_NOT_A_DRAWING = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def holds_drawings(entry: Entry) -> bool:
    if entry.suffix == ".json":
        start = entry.read()[: 1 << 16].replace(b"\0", b"").lower()
        return b'"drawing"' in start or b'"strokes"' in start
    return entry.suffix in (".jsonl", ".ndjson")


def read(entry: Entry, context: Context) -> Iterator[Job]:
    numbered = enumerate(_records(entry), 1)
    while some := list(islice(numbered, _JOB_RECORDS)):
        yield partial(_read_records, entry.name, some, replace(context, beside={}))


def write(parts: Mapping[str, Dataset], classes: list[str], out: Path) -> None:
    """Quick Draw's NDJSON: each stroke is a row of x, a row of y and, where they are known, a row of times."""
    for name, part in parts.items():
        with (out / f"{name}.ndjson").open("w", encoding="utf-8", newline="\n") as file:
            for image, sample in part.whole_samples():
                fields = store.Record.of(image, sample).fields()
                drawing = [list(zip(*stroke, strict=True)) for stroke in fields.pop("strokes")]
                for rows, times in zip(drawing, fields.pop("times", ()), strict=False):
                    rows.append(times)
                record = {"word": sample.label, "writer": sample.writer, "split": name, "drawing": drawing} | fields
                if text := store.bitmap_text(image, sample):
                    record["bitmap"] = text
                print(json.dumps(record, separators=(",", ":")), file=file)


def _records(entry: Entry) -> Iterator[Any]:
    """The items of an array, or lines that are yet to be parsed."""
    content = entry.read()
    if entry.suffix == ".json" or content.lstrip().startswith(b"["):
        with suppress(ValueError, RecursionError):  # many a .json file is JSON Lines
            whole = json.loads(content)
            return iter(whole if isinstance(whole, list) else [whole])
    return tables.lines(content, entry.name)


def _read_records(file: str, records: list[tuple[int, Any]], context: Context) -> Batch:
    batch = Batch()
    for number, record in records:
        if isinstance(record, str) and not record.strip():
            continue
        with batch.skipping(f"{file}#{number}"):
            try:
                fields = by_column(json.loads(record.rstrip().removesuffix(",")) if isinstance(record, str) else record)
                sample = _sample(fields, f"{file}#{number}", context.y_up)
            except _NOT_A_DRAWING as error:
                raise InkcalcError("not a JSON record with a label and strokes") from error
            sample.split = part_named(sample.split) or context.part
            if "drawing_id" in fields and isinstance(fields.get("bitmap"), str):
                batch.add(store.bitmap_from(fields["bitmap"]), sample, STROKES)
            else:
                if isinstance(fields.get("label"), int) or sample.label not in context.classes.values():
                    sample.label = classlist.name_of(sample.label, context.classes) or sample.label
                batch.add_strokes(sample, context.table[sample.label].name)
    return batch


def _sample(fields: dict[str, Any], file: str, y_up: bool) -> Sample:
    if "drawing" in fields:
        points = [list(zip(*rows, strict=True)) for rows in fields["drawing"]]
    else:
        points = [[_point(point) for point in stroke] for stroke in fields["strokes"]]
    label = first_of(fields, ("word", *LABEL_COLUMNS)) or fields["symbolid"].rpartition(":")[2]
    strokes = checked(points)
    if y_up:
        strokes = [stroke * (1, -1) for stroke in strokes]
    record = store.Record.from_fields({name: fields.get(name) for name in ("split", "drawing_id", "variant", "device")})
    pen = _pen(strokes, points, fields)
    return replace(record, strokes=strokes, writer=first_of(fields, WRITER_COLUMNS), pen=pen).sample(file, label)


def _point(point: Any) -> Any:
    if isinstance(point, dict):
        return [point["x"], point["y"], *([point["t"]] if "t" in point else [])]
    return point


def _pen(strokes: list[Stroke], points: list[Any], fields: dict[str, Any]) -> Pen | None:
    """A point's third value is its time, if it runs as a clock does: forwards, and further than a pressure can."""
    times = [np.array([point[2] for point in stroke], float) for stroke in points if stroke and len(stroke[0]) > 2]
    is_clock = len(times) == len(strokes) > 0 and all((np.diff(stroke) >= 0).all() for stroke in times)
    known = "drawing" in fields or (is_clock and max(stroke[-1] for stroke in times) > 1)
    try:
        return Pen.checked(strokes, times if known else None, fields.get("pressures"), fields.get("pad"))
    except InkcalcError:  # fields of those names that mean something else
        return None
