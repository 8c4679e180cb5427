"""Hugging Face's image folders: pictures, `metadata.jsonl`, and a data card whose header names the classes."""

import copy
import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from inkcalc.data.dataset import Dataset
from inkcalc.data.terms import Terms, terms_of
from inkcalc.formats import folders
from inkcalc.formats.facts import LABEL_COLUMNS

CARD_FILE = "README.md"
METADATA_FILE = "metadata.jsonl"

_HEADER = re.compile(r"---\r?\n(.*?)\n---", re.DOTALL)
_CARD = """\
---
{header}---

# Handwritten math symbols

Each picture is 28×28 and grey, light ink on black, as in MNIST. Exported by inkcalc.

Classes: {classes}

| Split | Samples | Augmented variants | Synthetic originals | Known writers |
|---|---|---|---|---|
{rows}
Where the set has at least three known writers, whole writers are held out. Variants and duplicates
stay with their originals, and only `train` has variants.

## Source and licence

{terms}
"""
_NO_TERMS = "To be filled in by the publisher: who wrote and labelled the samples, their consent, and the terms of use."


def classes_in(card: bytes) -> dict[int, str]:
    """The names of the `ClassLabel` in a data card's header; empty if it has none."""
    import yaml

    try:
        header = _HEADER.match(card.decode("utf-8-sig"))
        info = yaml.safe_load(header[1])["dataset_info"] if header else None
        features = (info[0] if isinstance(info, list) else info)["features"]  # type: ignore[index]
        names = next(one["dtype"]["class_label"]["names"] for one in features if one["name"] in LABEL_COLUMNS)
        return {int(at): str(name) for at, name in (names.items() if isinstance(names, dict) else enumerate(names))}
    except (yaml.YAMLError, LookupError, TypeError, ValueError, StopIteration, RecursionError):
        return {}


def write(parts: Mapping[str, Dataset], classes: list[str], out: Path) -> None:
    """The card has the terms that lie in `out`."""
    import yaml

    splits, rows = {name.replace("val", "validation"): part for name, part in parts.items()}, []
    for name, part in splits.items():
        files = folders.write_part(part, classes, out / name, dark=False)
        with (out / name / METADATA_FILE).open("w", encoding="utf-8", newline="\n") as metadata:
            for file, sample in zip(files, part.samples, strict=True):
                row = {"file_name": file, "label": sample.label, "writer": sample.writer}
                print(
                    json.dumps(row | {"augmented": bool(sample.parent), "drawing_id": sample.drawing_id}), file=metadata
                )
        kinds = Counter("variant" if sample.parent else sample.device for sample in part.samples)
        writers = len({sample.writer for sample in part.samples} - {""})
        rows.append(f"| {name} | {len(part)} | {kinds['variant']} | {kinds['synthetic']} | {writers} |\n")
    card = _CARD.format(
        header=yaml.safe_dump(_header(list(splits), classes), sort_keys=False),
        classes=" ".join(f"`{name}`" for name in classes),
        rows="".join(rows),
        terms=_terms(terms_of(out)),
    )
    (out / CARD_FILE).write_bytes(card.encode())


def _terms(terms: Terms) -> str:
    """The owner's words stay text: neither HTML nor Markdown in them takes effect."""
    said = {"Collected by": terms.asker, "Purpose": terms.purpose, "Terms shown to contributors": terms.terms}
    escaped = {name: re.sub(r"([\\`*_\[\]<>|#&~])", r"\\\1", " ".join(text.split())) for name, text in said.items()}
    return "\n".join(f"- **{name}:** {text}" for name, text in escaped.items() if text) or _NO_TERMS


def _header(splits: list[str], classes: list[str]) -> dict[str, Any]:
    class_label = {"class_label": {"names": {str(at): name for at, name in enumerate(classes)}}}
    kinds = {"image": "image", "label": class_label, "writer": "string", "augmented": "bool", "drawing_id": "string"}
    features = [{"name": name, "dtype": kind} for name, kind in kinds.items()]
    files = [{"split": name, "path": f"{name}/**"} for name in splits]
    return {
        "task_categories": ["image-classification"],
        "tags": ["handwriting", "mathematics"],
        # `datasets` takes an image folder's features from its config, and the Hub from `dataset_info`.
        "configs": [{"config_name": "default", "data_files": files, "features": copy.deepcopy(features)}],
        "dataset_info": {"features": features},
    }
