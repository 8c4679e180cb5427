"""Stored drawings as the pages show them."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from inkcalc.collector.collection import Collection
from inkcalc.collector.prompts import Prompt
from inkcalc.collector.review import is_set_aside
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml

PAGEFUL = 60
"""Cards in one reply. Each costs a file to read."""


def cards(collection: Collection, files: Iterable[str]) -> list[dict[str, Any]]:
    """Files that have gone or are damaged are left out."""
    found = []
    for file in files:
        with suppress(InkcalcError, FileNotFoundError):
            found.append(_card(collection, file))
    return found


def prompt_of(collection: Collection, file: str) -> Prompt:
    """What a stored drawing is of."""
    if file.endswith(".inkml"):
        return _sum_prompt(collection, inkml.read((collection.data / file).read_bytes()))
    return collection.prompt_of([PurePosixPath(file).parent.name])


def data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _card(collection: Collection, file: str) -> dict[str, Any]:
    content = (collection.data / file).read_bytes()
    if file.endswith(".inkml"):
        ink = inkml.read(content)
        prompt, strokes, picture = _sum_prompt(collection, ink), ink.strokes, None
    else:
        record = store.record_in(content)
        prompt, strokes, picture = prompt_of(collection, file), record.strokes if record else [], data_url(content)
    writer, key = PurePosixPath(file).stem.split("-")[:2]
    drawing = {"label": prompt.name, "glyph": prompt.glyph, "strokes": store.listed(strokes), "picture": picture}
    return drawing | {"file": file, "writer": writer, "key": key, "rejected": is_set_aside(file)}


def _sum_prompt(collection: Collection, ink: inkml.Ink) -> Prompt:
    return collection.prompt_of(ink.notes.get("prompt", "sum").split())
