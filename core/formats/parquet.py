"""Parquet, as Hugging Face keeps its sets: a column of picture files and a column of labels."""

import io
import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from inkcalc.disk.entries import Entry, allowance
from inkcalc.errors import InkcalcError
from inkcalc.formats import classlist, folders
from inkcalc.formats.batch import Batch, Context, Job
from inkcalc.formats.facts import LABEL_COLUMNS, Facts, by_column

_JOB_ROWS = 500


def read(entry: Entry, context: Context) -> Iterator[Job]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise InkcalcError("reading Parquet needs PyArrow: pip install 'inkcalc[parquet]'") from error
    content, first = entry.read(), 0
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        if sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)) > allowance(
            len(content)
        ):
            raise InkcalcError("unpacks to more than a data file plausibly does")
        holding = [column.name for column in file.schema_arrow if "binary" in str(column.type)]
        if not holding:
            raise InkcalcError("has no column of picture files")
        classes = _class_label(file.schema_arrow.metadata or {}) or context.classes
        for rows in file.iter_batches(_JOB_ROWS):
            yield partial(
                _read_rows,
                entry.name,
                first,
                rows.to_pylist(),
                holding[0],
                Context(context.table, classes=classes, part=context.part),
            )
            first += len(rows)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InkcalcError("not a readable Parquet file") from error


def _class_label(metadata: Mapping[bytes, bytes]) -> dict[int, str]:
    """The names of the `ClassLabel` that `datasets` stored with the table."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return next(dict(enumerate(map(str, features[name]["names"]))) for name in LABEL_COLUMNS if name in features)
    except (KeyError, TypeError, ValueError, StopIteration):
        return {}


def _read_rows(file: str, first: int, rows: list[dict[str, Any]], column: str, context: Context) -> Batch:
    batch, split, classes = Batch(), context.part, context.classes
    for number, row in enumerate(rows, first):
        with batch.skipping(f"{file}#{number}"):
            picture, facts = row.pop(column), Facts.of(by_column(row))
            content = picture.get("bytes") if isinstance(picture, dict) else picture
            if not isinstance(content, bytes) or facts.label in ("", "-1"):
                raise InkcalcError("a row needs a picture and a label")
            label = classlist.name_of(facts.label, classes) or facts.label
            folders.add_file(
                batch, content, f"{file}#{number}", facts._replace(label=label, split=facts.split or split)
            )
    return batch
