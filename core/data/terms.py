"""Who collects a data set, what for, and on what terms. Contributors read this, and it goes into the data card."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError

FILE = "terms.json"


@dataclass(frozen=True)
class Terms:
    """Each is the owner's own text, or empty."""

    asker: str = ""
    purpose: str = ""
    terms: str = ""


def terms_of(data: Path) -> Terms:
    file = data / FILE
    if not file.is_file():
        return Terms()
    try:
        given = json.loads(file.read_bytes())
        return Terms(*(str(given.get(field.name) or "") for field in fields(Terms)))
    except (ValueError, AttributeError, RecursionError) as error:
        raise InkcalcError(f"{file} is not a JSON object with an asker, a purpose and terms") from error


def set_terms(data: Path, **given: str | None) -> None:
    """Change the fields that are given and not None."""
    if changes := {name: text for name, text in given.items() if text is not None}:
        content = json.dumps(asdict(terms_of(data)) | changes, ensure_ascii=False, indent=1)
        write_whole(data / FILE, f"{content}\n".encode(errors="replace"))


def copy(data: Path, to: Path) -> None:
    """Give a set that is made from `data` its terms, if it has any."""
    if (data / FILE).is_file():
        (to / FILE).write_bytes((data / FILE).read_bytes())
