"""Writing a model for another runtime, with all that a program needs to use it without inkcalc."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.disk.files import staged, write_whole
from inkcalc.disk.outputs import require_free, require_outside
from inkcalc.errors import InkcalcError
from inkcalc.formats import classlist
from inkcalc.loading import load
from inkcalc.model import MANIFEST, NETWORK, Model
from inkcalc.progress import Progress, silent
from inkcalc.strokes import Floats
from inkcalc.train import headline
from inkcalc.train.export import companions, probes
from inkcalc.train.scoring import score

VECTORS = "test-vectors.json"

_FORMER_NAME = "tflite"
"""Of LiteRT."""
_LEAST_CHANCE = 1e-9
_BATCH = 256
_MOST_DIFFERENCE = 0.2
"""Of a drawing's probabilities from the original's, on average. Rounding to eight bits gives far less."""


@dataclass
class Converted:
    """A model in another format. It is scored as a `Model` is."""

    content: bytes
    classes: list[str]
    run: Callable[[Pixels], Floats]
    """Runs the content on a batch of bitmaps."""
    operators: Sequence[str] = ()
    """Those that a program for a microcontroller has to register."""

    def probabilities(self, images: Pixels) -> Floats:
        """Shape (images, classes)."""
        return np.concatenate([self.run(images[start : start + _BATCH]) for start in range(0, len(images), _BATCH)])

    def scores(self, images: Pixels) -> Floats:
        return np.asarray(np.log(self.probabilities(images) + _LEAST_CHANCE))


@dataclass(frozen=True)
class _Target:
    suffix: str
    converter: str
    """Imported only when it is used, as some need TensorFlow."""
    tolerance: float
    """How far a probability may differ between runtimes. Integer kernels each round in their own way."""


TARGETS = {
    "onnx": _Target(".onnx", "onnx_file", 1e-3),
    "keras": _Target(".keras", "keras_file", 1e-3),
    "litert": _Target(".tflite", "litert_file", 0.1),
}


def is_meant(source: Path, form: str | None) -> bool:
    """Whether an export of `source` as `form` is that of a model, and not of a data set."""
    is_a_model = (source / MANIFEST).is_file() and (source / NETWORK).is_file()
    if is_a_model or (str(source) == "shipped" and not source.exists()):
        return True
    return (form or "").lower() in (*TARGETS, _FORMER_NAME)


def export_model(
    model: Path | str,
    out: Path | str | None = None,
    form: str | None = None,
    header: bool = False,
    check: Path | str | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Write a model folder, or "shipped", as `form`. Returns what `inkcalc export MODEL --json` prints.

    `out` is a folder; or a file with the format's suffix, and then its companions go into a folder beside it.
    With `header`, a LiteRT file also comes as C. `check` is a data set on which to score it beside the original.
    """
    original = Model(model)
    form = _form(form, Path(out or "").suffix.lower(), header)
    target = TARGETS[form]
    file, folder = _places(Path(out or f"{original.folder.resolve().name}-{form}"), target.suffix)
    require_free(folder, original.folder, *([Path(check)] if check else []))
    require_outside(file, original.folder)
    if file.exists():
        raise InkcalcError(f"{file} already exists; choose another name or move it away")
    scored = score(load(check, progress, variants=False, strokes=False), original) if check else None

    progress("Converting", 0, 1)
    drawings = probes.drawings()
    expected = np.exp(original.scores(drawings.images))
    convert = resolve_name(f"{__package__}.{target.converter}:convert")
    converted: Converted = convert(original, drawings.images)
    if np.abs(converted.probabilities(drawings.images) - expected).max(1).mean() > _MOST_DIFFERENCE:
        raise InkcalcError(
            f"the export does not answer as {original.folder} does; are that folder's files of one model?"
        )
    vectors = probes.vectors(drawings, expected, converted.classes, converted.probabilities)
    found: dict[str, Any] = {"format": form, "file": str(file), "folder": str(folder)}
    found |= {"bytes": len(converted.content), "classes": original.classes}
    if scored:
        found["check"] = _checked(scored.data, original, converted)

    with staged(folder) as stage:
        place = file.name if file.parent == folder else f"../{file.name}"
        classlist.write(original.classes, stage)
        listed = {"classes": original.classes, "tolerance": target.tolerance, "vectors": vectors}
        (stage / VECTORS).write_text(json.dumps(listed) + "\n", "utf-8")
        companions.write_bitmap_rule(stage)
        companions.write_guides(stage, form, place, original, header, converted.operators)
        if header:
            companions.write_header(stage, converted.content, original, vectors, target.tolerance)
        write_whole(stage / file.name if file.parent == folder else file, converted.content)
    progress("Converting", 1, 1)
    return found


def _form(given: str | None, suffix: str, header: bool) -> str:
    """The format that is asked for, or else the one that the output's name or the header implies."""
    by_suffix = next((name for name, target in TARGETS.items() if target.suffix == suffix), None)
    form = (given or by_suffix or ("litert" if header else "onnx")).lower()
    if form == _FORMER_NAME:
        form = "litert"
    if form not in TARGETS:
        raise InkcalcError(f"a model's format is one of {', '.join(TARGETS)}")
    if by_suffix not in (None, form):
        raise InkcalcError(f"a {form} file ends in {TARGETS[form].suffix}, not {suffix}")
    if header and form != "litert":
        raise InkcalcError("a C header holds a LiteRT file, so it needs the format litert")
    return form


def _places(out: Path, suffix: str) -> tuple[Path, Path]:
    """The model's file, and the folder of its companions."""
    if out.suffix.lower() == suffix:
        return out.with_suffix(suffix), out.with_name(f"{out.stem}-{suffix[1:]}")
    return out / f"model{suffix}", out


def _checked(data: Dataset, original: Model, converted: Converted) -> dict[str, Any]:
    found: dict[str, Any] = {"count": len(data)}
    for name, scored in (("original", score(data, original, False)), ("exported", score(data, converted, False))):
        found[name] = {"accuracy": scored.accuracy, "mean_recall": headline.of(scored)["mean_recall"]}
    return found
