"""What a row of someone's table says about a sample, under any of the usual column names."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from inkcalc.data.dataset import UNKNOWN_PARENT, part_named
from inkcalc.disk import tables

FILE_COLUMNS = ("file_name", "file", "filename", "path", "file_path", "image_path", "image")
LABEL_COLUMNS = ("label", "class", "labels")
WRITER_COLUMNS = ("writer", "writer_id", "user_id")


class Facts(NamedTuple):
    """Each is empty where it is unknown. `parent` is a file, or `UNKNOWN_PARENT`."""

    label: str = ""
    writer: str = ""
    split: str = ""
    parent: str = ""
    drawing_id: str = ""
    finished: bool = False
    """Whether inkcalc wrote the picture, so that it needs no cleaning."""

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Facts":
        """From a row whose keys are `column_name`s."""
        variant = str(row.get("augmented")).lower() in ("true", "1", "yes")
        return cls(
            sys.intern(first_of(row, LABEL_COLUMNS)),
            sys.intern(first_of(row, WRITER_COLUMNS)),
            part_named(first_of(row, ("split",))),
            UNKNOWN_PARENT if variant else "",
            first_of(row, ("drawing_id",)),
        )


def first_of(row: Mapping[str, Any], columns: tuple[str, ...]) -> str:
    """The first of the columns that is filled, as text."""
    for column in columns:
        if (value := row.get(column)) is not None and value != "":
            return tables.cell_text(str(value))
    return ""


def by_column(record: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON record with its keys as `column_name`s."""
    return {
        key if key.islower() and key.isidentifier() else tables.column_name(key): value for key, value in record.items()
    }
