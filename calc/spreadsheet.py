"""Readings as CSV that a spreadsheet shows as it is."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from inkcalc.calc.reading import OFFERED
from inkcalc.disk.files import drafted

_HEADER = (
    "file", "line", "text", "latex", "result", "value", "correct", "confidence", "error", "unsure", "other_readings",
    "notes",
)  # fmt: skip


def write_csv(path: Path, records: Iterable[dict[str, Any]]) -> None:
    """A row for each line of each record that `inkcalc calc --json` prints, and for each file that failed."""
    # Excel needs the byte order mark to read × and ÷.
    with drafted(path) as draft, draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_HEADER)
        for record in records:
            rows = [_row(line) | {"file": record["file"], "line": at} for at, line in enumerate(record["lines"], 1)]
            writer.writerows([_cell(row.get(column)) for column in _HEADER] for row in rows or [record])


def _row(line: dict[str, Any]) -> dict[str, Any]:
    others = line["readings"][1:OFFERED] if line["unsure"] else []
    return line | {"other_readings": "; ".join(one["text"] for one in others), "notes": "; ".join(line["notes"])}


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula, or turn into a date as it does 1/3, gets a leading apostrophe."""
    if not isinstance(value, str):
        return value
    dated = value.strip("0123456789") and not value.strip("0123456789/-: ") and value[0].isdigit()
    return "'" + value if dated or value.lstrip().startswith(tuple("=+-@")) or value[:1] in ("\t", "\r") else value
